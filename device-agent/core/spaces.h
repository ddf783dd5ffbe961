/* The code in each process's memory. A mapping is told to the host only once a sample needs it. */
#pragma once

#include "core/images.h"
#include "core/tap.h"

typedef struct
{
  uint64_t start;
  uint64_t end;
  /*< private >*/
  uint64_t offset;
  const PlbCodeImage *image; /* NULL for generated code */
  int64_t time_ns;
  int maker; /* the pid that mapped it */
  bool is_told;
} PlbCodeRange;

typedef struct
{
  bool is_starting; /* it is in the midst of an exec; clear this once it is seen in its own code */
  /*< private >*/
  int pid;
  uint32_t owner;
  PlbCodeRange *ranges; /* ascending and apart */
  size_t count;
  bool is_all_told;
  bool is_stale;
  bool is_hidden;
  bool has_exited; /* its main thread, at least */
  bool is_gone;
} PlbSpace;

/* Begin with plb_spaces_init(). */
typedef struct
{
  /*< private >*/
  PlbContext *context;
  PlbImages images;
  PlbNumberTable table;
  int64_t swept_ns;
  bool has_told_kernel;
} PlbSpaces;

void plb_spaces_init (PlbSpaces *self, PlbContext *context);
/* Does nothing to a zeroed struct. */
void plb_spaces_clear (PlbSpaces *self);

/* Reads from /proc what a process that already runs has had mapped since @time_ns. */
void plb_spaces_load (PlbSpaces *self, int pid, int64_t time_ns);
/* The process is about to run a new program, all of whose mappings a tap will tell. */
void plb_spaces_restart (PlbSpaces *self, int pid);
/* Takes in a tap's record of a mapping, fork, exec or exit, and ignores any other. */
void plb_spaces_update (PlbSpaces *self, const PlbTapRecord *record);
/* Some such records were lost, so each process is read from /proc again when it is next sampled. */
void plb_spaces_distrust (PlbSpaces *self);

/* Returns: the memory of a process that has been sampled, valid until the next update */
PlbSpace *plb_spaces_get (PlbSpaces *self, int pid, int64_t time_ns);
/* Returns: (nullable): the code at @address, of which the host then knows; valid until the next update */
const PlbCodeRange *plb_spaces_use (PlbSpaces *self, PlbSpace *space, uint64_t address);
/* For a stack that the host will unwind, which may run through any of them. */
void plb_spaces_use_all (PlbSpaces *self, PlbSpace *space);
void plb_spaces_use_kernel (PlbSpaces *self);
