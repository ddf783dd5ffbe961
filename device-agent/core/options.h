/* The command line of an agent that a person runs. */
#pragma once

#include "core/base.h"

typedef enum
{
  PLB_MODE_NONE,
  PLB_MODE_HELP,
  PLB_MODE_VERSION,
  PLB_MODE_CAPTURE,
  PLB_MODE_PRINT,
  PLB_MODE_START_SERVER,
  PLB_MODE_STOP_SERVER,
  PLB_MODE_CONFIGURE,
  PLB_MODE_WAIT, /* a server in the foreground */
} PlbMode;

/* Strings and lists are nullable. */
typedef struct
{
  PlbMode mode;
  char **program;
  const char *topic; /* of --print */

  const char *output;
  bool force;
  bool live;
  PlbBuffer counters; /* each with its NUL; to be cleared, even after a failure */
  /* Its numbers alone: target, pid, rates, call stacks and duration. */
  PlbRequestRecord request;

  const char *address;
  int64_t port; /* -1 if not given */
} PlbOptions;

/* Prints what is wrong, if anything is. */
bool plb_options_parse (PlbOptions *self, int argc, char **argv);
