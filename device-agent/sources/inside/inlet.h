/* The agent's end of one ring. The program can rewrite all of it at any moment, so each value is read once,
 * and each record is copied before it is looked at. */
#pragma once

#include "core/base.h"
#include "layers/common/wire.h"

typedef struct
{
  /* From the kernel: */
  int pid;
  uint32_t uid;
  /* From the program: */
  bool is_layer;
  bool is_held; /* by PLUMBLINE_WAIT */
  int tid;
  int parent;
  int session;
  char thread_name[16];
  int32_t agents[2 * PLUMBLINE_SLOTS]; /* the pids of those that were offered the ring */
  bool is_damaged;
  /*< private >*/
  PlumblineRing *ring;
  uint32_t size;
  uint32_t index;
  uint32_t tail;
  uint32_t head;
  uint32_t lost[PLUMBLINE_N_LOSSES];
} PlbInlet;

/* Maps @fd, which came with the byte @index. Returns: false if it is no ring of this version */
bool plb_inlet_open (PlbInlet *self, int fd, uint32_t index);
/* Returns: whether another agent has taken the ring */
bool plb_inlet_is_taken (const PlbInlet *self);
/* Returns: whether it was offered to another agent that has not refused it */
bool plb_inlet_is_contested (const PlbInlet *self);
/* Returns: false if another agent was quicker */
bool plb_inlet_take (PlbInlet *self);
/* For a ring that was not taken: unmaps it, and leaves it to the other agents, if there are any. */
void plb_inlet_refuse (PlbInlet *self);
/* For one that was: tells the writer, frees the memory and unmaps it. */
void plb_inlet_close (PlbInlet *self);

/* Asks a layer for its last records. */
void plb_inlet_stop (PlbInlet *self);
bool plb_inlet_is_stopping (const PlbInlet *self);

/* Fixes how far plb_inlet_next() will read, and shows the writer that the agent lives. */
void plb_inlet_snap (PlbInlet *self);
/* Copies the next record, and its payload to @scratch. Returns: false after the last, or at damage */
bool plb_inlet_next (PlbInlet *self, PlumblineRecord *out, PlbBuffer *scratch);
/* Gives the writer the room of what has been read, and adds what it has lost since the last call to @lost.
 * Returns: whether the ring had been more than half full */
bool plb_inlet_release (PlbInlet *self, int64_t lost[PLUMBLINE_N_LOSSES]);
