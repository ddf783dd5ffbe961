/* Enqueued commands, from the call until the driver has their times. The layer holds an event for each, and
 * asks after them during the program's own calls: it has no callback and no thread, and never waits for the
 * device. Any thread may call these. */
#pragma once

#include "layers/opencl/queues.h"

#define PLB_CL_MAX_COMMANDS 65536

typedef enum
{
  PLB_CL_KERNEL,
  PLB_CL_TRANSFER,
} PlbClKind;

struct PlbClCommand
{
  PlbClCommand *next;
  PlbClQueue *queue;
  cl_event event;
  uint32_t capture;
  PlbClKind kind;
  bool has_failed;
  uint64_t flow;
  int64_t called_ns;
  int64_t returned_ns;
  const char *name; /* the call's, or one of the next two */
  char *long_name;
  char short_name[64];
  uint64_t bytes; /* 0 if unknown */
  cl_uint n_dimensions;
  size_t sizes[3][3]; /* global, local and offset; all zeros for those not given */
};

/* A call that enqueues, on its hook's stack. */
typedef struct
{
  const char *name;
  cl_event *event;       /* what to pass to the driver */
  cl_event *out_event;   /* what the program passed */
  PlbClCommand *command; /* NULL if it is not timed */
  int64_t called_ns;     /* 0 if it is not recorded at all */
  int64_t returned_ns;
  bool is_blocking;
} PlbClCall;

/* @name is static. */
PlbClCall plb_cl_begin (const char *name, cl_command_queue queue, cl_bool is_blocking, cl_event *out_event);
/* Call it as soon as the driver returns.
 * Returns: (nullable): the command to describe, if it is timed. Its arguments have then proved valid. */
PlbClCommand *plb_cl_accept (PlbClCall *call, cl_int status);
/* Returns: @status */
cl_int plb_cl_end (PlbClCall *call, PlbClKind kind, cl_int status);

/* Reports the commands that have finished. It may leave some for later, where finding them would be slow. */
void plb_cl_collect (void);
/* Reports them all, as a capture stops. */
void plb_cl_flush (void);
/* Reports them all, before the driver goes. */
void plb_cl_close (void);
/* Arranges for exit and fork. Call it once the driver is at work, so that its own exit handlers run later. */
void plb_cl_watch_process (void);
/* As clGetEventInfo for CL_EVENT_REFERENCE_COUNT, but without the layer's reference. */
cl_int plb_cl_count_references (cl_event event, size_t size, void *out, size_t *out_size);
