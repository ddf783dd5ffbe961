#include "layers/opencl/commands.h"

#include "layers/opencl/slices.h"

/* An enqueue looks for finished commands this often at most. */
#define POLL_NS 1000000
/* How many unfinished commands a quick look passes over in an out-of-order queue. */
#define QUICK_MISSES 8
/* How long to wait for another thread that is collecting. */
#define PATIENCE_NS 100000000

/* All commands come from one block, whose pages cost nothing until they are used. */
static _Atomic (PlbClCommand *) pool;
static size_t n_used;
static PlbClCommand *unused;

static _Atomic int64_t next_poll_ns;
static atomic_bool is_closed;

static void
append (PlbClList *list, PlbClList more)
{
  if (more.first == NULL)
    return;
  if (list->first == NULL)
    list->first = more.first;
  else
    list->last->next = more.first;
  list->last = more.last;
}

static void
append_one (PlbClList *list, PlbClCommand *command)
{
  command->next = NULL;
  append (list, (PlbClList){ command, command });
}

static PlbClCommand *
take_command (void)
{
  PlbClCommand *command = NULL;

  pthread_mutex_lock (&plb_cl_lock);
  if (pool == NULL)
    pool = calloc (PLB_CL_MAX_COMMANDS, sizeof *command);
  if (unused != NULL)
    {
      command = unused;
      unused = command->next;
    }
  else if (pool != NULL && n_used < PLB_CL_MAX_COMMANDS)
    command = &pool[n_used++];
  pthread_mutex_unlock (&plb_cl_lock);
  return command;
}

static void
give_back (PlbClList list)
{
  if (list.first == NULL)
    return;
  pthread_mutex_lock (&plb_cl_lock);
  list.last->next = unused;
  unused = list.first;
  pthread_mutex_unlock (&plb_cl_lock);
}

/* Collecting */

/* Returns: whether this thread now owns the queue's waiting list, which then has all its commands */
static bool
claim (PlbClQueue *queue, bool is_patient)
{
  int64_t deadline_ns = is_patient ? plb_report_now () + PATIENCE_NS : 0;

  while (atomic_exchange (&queue->is_collected, true))
    {
      if (!is_patient || plb_report_now () > deadline_ns)
        return false;
      sched_yield ();
    }

  pthread_mutex_lock (&plb_cl_lock);
  append (&queue->waiting, queue->incoming);
  queue->incoming.first = NULL;
  pthread_mutex_unlock (&plb_cl_lock);
  return true;
}

static void
unclaim (PlbClQueue *queue)
{
  atomic_store_explicit (&queue->is_collected, false, memory_order_release);
}

static bool
has_ended (PlbClCommand *command)
{
  cl_int status = CL_INVALID_EVENT;

  plb_cl ()->clGetEventInfo (command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  command->has_failed = status < CL_COMPLETE;
  return status <= CL_COMPLETE;
}

/* In an out-of-order queue the unfinished go to the back, so that they cannot hide the rest for ever. */
static PlbClList
take_ended (PlbClQueue *queue, size_t max_misses)
{
  PlbClList ended = { 0 };
  PlbClList missed = { 0 };
  PlbClCommand *command;

  while (max_misses > 0 && (command = queue->waiting.first) != NULL)
    {
      bool is_ended = has_ended (command);

      if (!is_ended && !queue->is_out_of_order)
        break;
      queue->waiting.first = command->next;
      append_one (is_ended ? &ended : &missed, command);
      max_misses -= !is_ended;
    }
  append (&queue->waiting, missed);
  return ended;
}

static void
collect_queue (PlbClQueue *queue, bool is_thorough)
{
  PlbClList ended;
  int64_t seen_ns;
  unsigned count = 0;

  if (queue->n_commands == 0 || !claim (queue, is_thorough))
    return;

  ended = take_ended (queue, is_thorough ? SIZE_MAX : QUICK_MISSES);
  seen_ns = ended.first != NULL ? plb_report_now () : 0;
  for (PlbClCommand *command = ended.first; command != NULL; command = command->next, count++)
    {
      if (command->capture == plb_report_get_capture ())
        plb_cl_report_work (command, seen_ns);
      plb_cl ()->clReleaseEvent (command->event);
      free (command->long_name);
    }
  queue->n_commands -= count;
  unclaim (queue);
  give_back (ended);
}

/* Returns: how many commands are left */
static unsigned
collect_all (bool is_thorough)
{
  PlbClQueue *queue;
  unsigned n_left = 0;

  for (size_t i = 0; (queue = plb_cl_queue_get (i)) != NULL; i++)
    {
      collect_queue (queue, is_thorough);
      n_left += queue->n_commands;
    }
  return n_left;
}

void
plb_cl_collect (void)
{
  collect_all (false);
}

void
plb_cl_flush (void)
{
  if (!is_closed)
    collect_all (true);
}

void
plb_cl_close (void)
{
  if (!atomic_exchange (&is_closed, true) && collect_all (true) > 0)
    plb_report_warn ("opencl-work-unfinished",
                     "The program exited before all of its OpenCL work had finished. That work is not shown.",
                     "Call clFinish on each queue before exiting.");
}

cl_int
plb_cl_count_references (cl_event event, size_t size, void *out, size_t *out_size)
{
  PlbClQueue *queue;

  for (size_t i = 0; out != NULL && (queue = plb_cl_queue_get (i)) != NULL; i++)
    if (queue->n_commands > 0 && claim (queue, true))
      {
        PlbClCommand *command = queue->waiting.first;
        cl_int status = CL_SUCCESS;

        while (command != NULL && command->event != event)
          command = command->next;
        if (command != NULL)
          status = plb_cl ()->clGetEventInfo (event, CL_EVENT_REFERENCE_COUNT, size, out, out_size);
        unclaim (queue);
        if (command != NULL && status == CL_SUCCESS)
          --*(cl_uint *) out;
        if (command != NULL)
          return status;
      }
  return plb_cl ()->clGetEventInfo (event, CL_EVENT_REFERENCE_COUNT, size, out, out_size);
}

/* Exit and fork */

static void
lock (void)
{
  pthread_mutex_lock (&plb_cl_lock);
}

static void
unlock (void)
{
  pthread_mutex_unlock (&plb_cl_lock);
}

/* The commands are the parent's to report, and in the child the driver may not even answer. */
static void
forget_commands (void)
{
  PlbClQueue *queue;

  for (size_t i = 0; (queue = plb_cl_queue_get (i)) != NULL; i++)
    {
      queue->incoming.first = queue->waiting.first = NULL;
      queue->n_commands = 0;
      unclaim (queue);
    }
  unlock ();
}

static void
add_handlers (void)
{
  atexit (plb_cl_close);
  pthread_atfork (lock, unlock, forget_commands);
}

void
plb_cl_watch_process (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, add_handlers);
}

/* Enqueueing */

/* A driver may make one kind of enqueue out of another, and a preloaded layer then sees both. */
static bool
is_drivers_own (const cl_event *out_event)
{
  return pool != NULL
         && (uintptr_t) out_event - (uintptr_t) pool < PLB_CL_MAX_COMMANDS * sizeof (PlbClCommand);
}

/* Clearing all of it would cost as much as the driver's calls. */
static void
prepare (PlbClCommand *command, PlbClQueue *queue, const char *name)
{
  command->queue = queue;
  command->event = NULL;
  command->capture = plb_report_get_capture ();
  command->name = name;
  command->long_name = NULL;
  command->bytes = 0;
  command->n_dimensions = 0;
}

PlbClCall
plb_cl_begin (const char *name, cl_command_queue handle, cl_bool is_blocking, cl_event *out_event)
{
  PlbClCall call = { .name = name, .event = out_event, .out_event = out_event, .is_blocking = is_blocking };
  PlbClQueue *queue;

  plb_cl ();
  if (!plb_report_poll ())
    {
      plb_cl_collect ();
      return call;
    }
  if (is_drivers_own (out_event))
    return call;

  queue = plb_cl_queue_find_profiled (handle);
  call.command = queue != NULL ? take_command () : NULL;
  if (call.command != NULL)
    {
      prepare (call.command, queue, name);
      call.event = &call.command->event;
    }
  else if (queue != NULL)
    plb_report_loss (1);
  call.called_ns = plb_report_now ();
  return call;
}

PlbClCommand *
plb_cl_accept (PlbClCall *call, cl_int status)
{
  PlbClCommand *command = call->command;

  if (call->called_ns != 0)
    call->returned_ns = plb_report_now ();
  if (command == NULL)
    return NULL;

  /* A blocking call can fail and still give an event. */
  if (command->event != NULL && call->out_event != NULL)
    *call->out_event = command->event;
  else if (command->event != NULL && status != CL_SUCCESS)
    plb_cl ()->clReleaseEvent (command->event);

  if (status == CL_SUCCESS && command->event != NULL)
    return command;
  give_back ((PlbClList){ command, command });
  return call->command = NULL;
}

static void
submit (const PlbClCall *call, PlbClKind kind, uint64_t flow)
{
  PlbClCommand *command = call->command;

  if (call->out_event != NULL)
    plb_cl ()->clRetainEvent (command->event);
  command->kind = kind;
  command->flow = flow;
  command->called_ns = call->called_ns;
  command->returned_ns = call->returned_ns;

  command->queue->n_commands++;
  pthread_mutex_lock (&plb_cl_lock);
  append_one (&command->queue->incoming, command);
  pthread_mutex_unlock (&plb_cl_lock);
}

cl_int
plb_cl_end (PlbClCall *call, PlbClKind kind, cl_int status)
{
  uint64_t flow = 0;

  if (call->called_ns == 0)
    return status;

  if (call->command != NULL)
    submit (call, kind, flow = plb_report_new_flow ());
  if (call->is_blocking || call->returned_ns >= next_poll_ns)
    {
      atomic_store_explicit (&next_poll_ns, call->returned_ns + POLL_NS, memory_order_relaxed);
      plb_cl_collect ();
    }
  plb_cl_report_call (call, flow, status);
  return status;
}
