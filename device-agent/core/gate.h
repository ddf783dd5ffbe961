/* Admits the connections that prove the server's secret. Until then one costs a slot and no process. */
#pragma once

#include "core/base.h"

typedef struct
{
  int network_fd;
  int local_fd; /* -1 without one; only root and the server's own user may come this way */
  const char *token;
  const char *ticket;   /* the secret for local_fd */
  char *const *program; /* nullable: all that a host may launch */
} PlbGate;

/* Returns at SIGINT or SIGTERM. Sessions end with the process. */
void plb_gate_run (const PlbGate *self);

/* Fills @out with random bytes, or ends the agent. */
void plb_gate_draw (uint8_t *out, size_t size);
