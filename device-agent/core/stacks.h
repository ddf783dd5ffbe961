/* Asks the kernel for a sample's stack, and turns its answer into frames or a stack copy. */
#pragma once

#include "core/spaces.h"

typedef struct
{
  PlbCallStacks method; /* never the default */
  size_t max_depth;     /* of a chain of frame pointers */
  uint64_t n_walked;    /* stacks in the program's own code that were followed by frame pointers */
  uint64_t n_too_deep;  /* those of them that reached `max_depth` */
  uint64_t n_broken;    /* and those that ended at once */
  /*< private >*/
  PlbMachine machine;   /* the kernel's */
  uint64_t registers;   /* those asked for, by the kernel's numbers */
  uint64_t return_mask; /* the bits of a return address that are the address */
  PlbSpaces *spaces;
  uint64_t *frames;
} PlbStacks;

/* @arch is the kernel's. @spaces must outlive @self. */
void plb_stacks_init (PlbStacks *self, PlbCallStacks method, const char *arch, PlbSpaces *spaces);
/* Does nothing to a zeroed struct. */
void plb_stacks_clear (PlbStacks *self);

/* Has @attr's samples carry a weight and a stack. The caller sets the size of a stack copy. */
void plb_stacks_ask (const PlbStacks *self, struct perf_event_attr *attr);

typedef enum
{
  PLB_READ_NOTHING, /* the record is malformed */
  PLB_READ_SAMPLE,  /* only @out's sample is set */
  PLB_READ_COPY,
} PlbStackResult;

/* Sets the weight and the stack of @out's sample, and tells the host of the mappings that they need. What
 * @out points to is valid until the next call, and for no longer than @record. */
PlbStackResult plb_stacks_read (PlbStacks *self, const PlbTapRecord *record, PlbStackCopy *out);
