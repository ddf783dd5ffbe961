#include "sources/npu/calls.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* Every client keeps a call to this handle waiting, for the DSP to call back through. It is not work. */
#define LISTENER_HANDLE 3
#define METHOD_OF(scalars) ((scalars) >> 24 & 0x1f)
/* Newer drivers number a DSP as its type times this, plus its index. */
#define DOMAINS_PER_TYPE 1000
#define NO_DOMAIN (-1)
#define CALL_FIELDS "common_pid", "smq_ctx", "handle", "sc"

const PlbTraceKind plb_call_kinds[PLB_CALL_N_KINDS] = {
  [PLB_CALL_ALLOC] = { "fastrpc/fastrpc_context_alloc", { CALL_FIELDS } },
  [PLB_CALL_SEND] = { "fastrpc/fastrpc_transport_send", { CALL_FIELDS, "cid" }, .is_optional = true },
  [PLB_CALL_SEND_RPMSG] = { "fastrpc/fastrpc_rpmsg_send", { CALL_FIELDS, "cid" }, .is_optional = true },
  [PLB_CALL_SEND_IPCMSG]
  = { "fastrpc/fastrpc_transport_send_ipcmsg", { CALL_FIELDS, "cid" }, .is_optional = true },
  [PLB_CALL_REPLY] = { "fastrpc/fastrpc_context_complete", { CALL_FIELDS, "cid", "retval" } },
  [PLB_CALL_FREE] = { "fastrpc/fastrpc_context_free", { CALL_FIELDS } },
  [PLB_CALL_NEW_TASK] = { "task/task_newtask", { "common_pid", "pid", "clone_flags" } },
};

typedef struct
{
  bool is_open;
  bool has_start;   /* otherwise it began before the capture, or among lost records */
  int64_t sent_ns;  /* 0 if not seen */
  int64_t reply_ns; /* of the last reply; likewise */
  int64_t start_ns;
  int tid; /* 0 while only replies have been seen */
  PlbCaller caller;
  int domain;
  uint32_t handle;
  uint32_t scalars;
  int32_t result;
} Call;

struct PlbCalls
{
  const PlbContext *context;
  PlbSinkTrack *track;
  PlbCallers callers;
  PlbNumberTable calls; /* by context; those that have returned stay until the next sweep */
  size_t n_swept;       /* how many were left then */
  PlbLossRecord loss;   /* yet to be written, if it has an end */
  bool has_lost;
  int64_t lost_until_ns;
  uint64_t last_cookie;
  int64_t n_unattributed;
};

PlbCalls *
plb_calls_new (const PlbContext *context, PlbSinkTrack *track)
{
  PlbCalls *self = plb_alloc (sizeof *self);

  self->context = self->callers.context = context;
  self->track = track;
  return self;
}

void
plb_calls_free (PlbCalls *self)
{
  plb_table_clear (&self->calls, free);
  plb_callers_clear (&self->callers);
  free (self);
}

static void
report_loss (PlbCalls *self)
{
  if (self->loss.end_ns == 0)
    return;
  self->loss.track = plb_track_get_id (self->track);
  plb_sink_record (self->context->sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = self->loss });
  plb_sink_warn (
      self->context->sink, "fastrpc-lost", "Record fewer counters, or use a faster connection.",
      "Calls to the DSP came faster than their records could be read or sent. They are unknown where "
      "the track is hatched.");
  self->loss = (PlbLossRecord){ 0 };
  self->has_lost = true;
}

static void
widen_loss (PlbCalls *self, int64_t start_ns, int64_t end_ns, uint64_t count)
{
  self->loss.start_ns = self->loss.end_ns != 0 ? PLB_MIN (self->loss.start_ns, start_ns) : start_ns;
  self->loss.end_ns = PLB_MAX (self->loss.end_ns, PLB_MAX (end_ns, start_ns + 1));
  self->loss.slices += (int64_t) count;
}

static void
name_domain (int domain, char *out, size_t size)
{
  static const char *const numbered[] = { "aDSP", "mDSP", "sDSP", "cDSP", "cDSP1", "gDSP0", "gDSP1" };
  static const char *const types[] = { NULL, "cDSP", "aDSP", "sDSP" };
  int type = domain / DOMAINS_PER_TYPE;

  if (domain >= 0 && domain < (int) PLB_COUNT (numbered))
    snprintf (out, size, "%s", numbered[domain]);
  else if (type > 0 && type < (int) PLB_COUNT (types))
    snprintf (out, size, "%s%.0d", types[type], domain % DOMAINS_PER_TYPE);
  else
    snprintf (out, size, domain == NO_DOMAIN ? "DSP" : "DSP %d", domain);
}

/* @cut: (nullable): how the call's end was missed */
static void
write_slice (PlbCalls *self, const Call *call, PlbSlice slice, const char *cut)
{
  PlbArgument arguments[8];
  PlbArgument *next = arguments;
  char domain[24];
  char name[64];

  name_domain (call->domain, domain, sizeof domain);
  snprintf (name, sizeof name, "%s 0x%x method %u", domain, call->handle, METHOD_OF (call->scalars));
  *next++ = (PlbArgument){ "tid", PLB_ARGUMENT_INT, .integer = call->tid };
  if (call->caller.pid != 0)
    *next++ = (PlbArgument){ "pid", PLB_ARGUMENT_INT, .integer = call->caller.pid };
  if (call->caller.name[0] != '\0')
    *next++ = (PlbArgument){ "thread", PLB_ARGUMENT_STRING, .string = call->caller.name };
  if (call->reply_ns != 0 && cut == NULL)
    *next++ = (PlbArgument){ "result", PLB_ARGUMENT_INT, .integer = call->result };
  if (call->sent_ns != 0 && call->reply_ns > call->sent_ns && cut == NULL)
    *next++ = (PlbArgument){ "remote_ns", PLB_ARGUMENT_INT, .integer = call->reply_ns - call->sent_ns };
  if (!call->has_start || call->start_ns < slice.time_ns)
    *next++ = (PlbArgument){ "start", PLB_ARGUMENT_STRING, .string = "earlier" };
  if (cut != NULL)
    *next++ = (PlbArgument){ "end", PLB_ARGUMENT_STRING, .string = cut };

  slice.name = name;
  slice.arguments = arguments;
  slice.n_arguments = (size_t) (next - arguments);
  plb_track_put_slice (self->track, &slice);
}

/* @end_ns is INT64_MAX for a call that outlasts the capture. */
static void
close_call (PlbCalls *self, Call *call, int64_t end_ns, const char *cut)
{
  int64_t start_ns = PLB_MAX (call->start_ns, self->context->start_ns);

  call->is_open = false;
  if (call->tid == 0 || call->handle == LISTENER_HANDLE || end_ns <= start_ns)
    return;
  if (!plb_callers_is_wanted (&self->callers, &call->caller))
    self->n_unattributed += call->caller.pid == 0;
  else if (end_ns == INT64_MAX)
    write_slice (self, call, (PlbSlice){ .phase = PLB_SLICE_BEGIN, .cookie = ++self->last_cookie, start_ns },
                 cut);
  else if (plb_sink_is_crowded (self->context->sink))
    widen_loss (self, start_ns, end_ns, 1);
  else
    {
      report_loss (self);
      write_slice (self, call, (PlbSlice){ .time_ns = start_ns, .duration_ns = end_ns - start_ns }, cut);
    }
}

typedef struct
{
  PlbCalls *calls;
  int64_t end_ns;
  const char *reason;
} Cut;

static bool
cut_call (void *value, void *user_data)
{
  Call *call = value;
  const Cut *cut = user_data;

  if (call->is_open)
    close_call (cut->calls, call, cut->end_ns, cut->reason);
  free (call);
  return false;
}

static bool
keep_open (void *value, void *unused)
{
  bool is_open = ((Call *) value)->is_open;

  if (!is_open)
    free (value);
  return is_open;
}

/* Any call may have ended among the lost records, and another have begun with its context. */
static void
take_loss (PlbCalls *self, const PlbTraceRecord *record)
{
  int64_t start_ns = PLB_MAX (record->time_ns, self->context->start_ns);

  plb_table_sift (&self->calls, cut_call, &(Cut){ self, start_ns, "lost" });
  self->lost_until_ns = PLB_MAX (self->lost_until_ns, record->loss.end_ns);
  if (record->loss.end_ns > self->context->start_ns)
    {
      /* Most calls make four records. */
      widen_loss (self, start_ns, record->loss.end_ns, (record->loss.count + 3) / 4);
      if (!plb_sink_is_crowded (self->context->sink))
        report_loss (self);
    }
}

static Call *
obtain_call (PlbCalls *self, const PlbTraceRecord *record)
{
  Call *call = plb_table_get (&self->calls, record->numbers[PLB_CALL_CONTEXT]);

  if (call == NULL)
    {
      if (self->calls.count > 2 * self->n_swept + 64)
        {
          plb_table_sift (&self->calls, keep_open, NULL);
          self->n_swept = self->calls.count;
        }
      call = plb_alloc (sizeof *call);
      plb_table_set (&self->calls, record->numbers[PLB_CALL_CONTEXT], call);
    }
  if (!call->is_open || record->kind == PLB_CALL_ALLOC)
    *call = (Call){
      .is_open = true,
      .has_start = record->kind == PLB_CALL_ALLOC,
      .start_ns = record->kind == PLB_CALL_ALLOC ? record->time_ns : self->lost_until_ns,
      .domain = NO_DOMAIN,
    };
  return call;
}

static void
take_step (PlbCalls *self, const PlbTraceRecord *record)
{
  Call *call = obtain_call (self, record);

  call->handle = (uint32_t) record->numbers[PLB_CALL_HANDLE];
  call->scalars = (uint32_t) record->numbers[PLB_CALL_SCALARS];
  if (call->tid == 0 && record->kind != PLB_CALL_REPLY)
    {
      call->tid = (int) record->numbers[PLB_CALL_TID];
      call->caller = plb_callers_get (&self->callers, call->tid);
    }
  if (record->kind != PLB_CALL_ALLOC && record->kind != PLB_CALL_FREE)
    call->domain = (int) record->numbers[PLB_CALL_DOMAIN];

  if (record->kind == PLB_CALL_FREE)
    close_call (self, call, record->time_ns, NULL);
  else if (record->kind == PLB_CALL_REPLY)
    {
      call->reply_ns = record->time_ns;
      call->result = (int32_t) record->numbers[PLB_CALL_RESULT];
    }
  else if (record->kind != PLB_CALL_ALLOC)
    call->sent_ns = record->time_ns;
}

void
plb_calls_take (const PlbTraceRecord *record, void *calls)
{
  PlbCalls *self = calls;
  const uint64_t *numbers = record->numbers;

  if (record->kind == PLB_TRACE_LOSS)
    take_loss (self, record);
  else if (record->kind == PLB_CALL_NEW_TASK)
    plb_callers_begin (&self->callers, (int) numbers[PLB_CALL_NEW_TID], (int) numbers[PLB_CALL_TID],
                       (numbers[PLB_CALL_CLONE_FLAGS] & CLONE_THREAD) != 0);
  else if (record->time_ns >= self->lost_until_ns)
    take_step (self, record);
}

bool
plb_calls_finish (PlbCalls *self)
{
  plb_table_sift (&self->calls, cut_call, &(Cut){ self, INT64_MAX, "later" });
  report_loss (self);
  if (self->n_unattributed > 0)
    plb_sink_warn (
        self->context->sink, "fastrpc-unattributed", "Capture the whole system to see them.",
        "Some calls to the DSP (%lld) were left out: their threads ended before it was known whether "
        "they were the target's.",
        (long long) self->n_unattributed);
  return !self->has_lost && self->n_unattributed == 0;
}
