/* The program's command queues. During a capture they are made with profiling on, and the program is not
 * told. Any thread may call these. */
#pragma once

#include "layers/opencl/clock.h"
#include "layers/opencl/driver.h"

#define PLB_CL_MAX_QUEUES 256
#define PLB_CL_MAX_PROPERTIES 32

typedef struct PlbClCommand PlbClCommand;

typedef struct
{
  PlbClCommand *first;
  PlbClCommand *last;
} PlbClList;

/* It outlives its queue, whose events the program may still ask about, until its place is needed. */
typedef struct
{
  cl_device_id device;
  PlbReportTrack track;
  bool is_out_of_order;
  atomic_bool is_profiled;
  atomic_bool is_forced;   /* profiled only for the layer's sake */
  atomic_int n_references; /* the program's */
  /* The list that the program gave, if the driver got another; otherwise the size is -1. */
  cl_queue_properties asked[PLB_CL_MAX_PROPERTIES];
  int asked_size;

  /* The rest is for commands.c. */
  atomic_uint n_commands;
  PlbClList incoming;       /* under plb_cl_lock */
  atomic_bool is_collected; /* the thread that sets it owns what follows */
  PlbClList waiting;
  PlbClClock clock;
} PlbClQueue;

/* It is never held across a call to the driver, whose callbacks may call the layer. */
extern pthread_mutex_t plb_cl_lock;

/* Returns: (nullable): the queue, or NULL if its commands cannot be timed */
PlbClQueue *plb_cl_queue_find_profiled (cl_command_queue handle);
/* Returns: (nullable): each queue in turn, and then NULL */
PlbClQueue *plb_cl_queue_get (size_t index);
