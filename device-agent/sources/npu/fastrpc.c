/* Calls to Qualcomm's DSPs, from the tracepoints of the vendor's FastRPC driver. */
#include "core/tracefs.h"
#include "sources/npu/calls.h"
#include "sources/npu/npu.h"
#include "sources/npu/signs.h"

#include <errno.h>

#define PERIOD_NS (50 * PLB_MS)
#define IDLE_FIX                                                                                             \
  "Check that the runtime uses its HTP or DSP backend. If a service makes the calls for the target, as "     \
  "with "                                                                                                    \
  "NNAPI, capture the whole system."

static const PlbCounterInfo counters[] = {
  { "fastrpc.calls", PLB_TRACK_SLICES, "", N_ ("DSP Calls"),
    N_ ("Each call to a Hexagon DSP, for as long as its caller waited, which includes queueing and copying. "
        "With "
        "a target, only its own calls show. Many short calls in one inference mean that the model is split "
        "between the DSP and the CPU: look for operators that the DSP lacks.") },
};

static const PlbObstacle absent = {
  false,
  "counter-not-present",
  "this device has no FastRPC driver, which Qualcomm's DSPs are called through",
  "Leave it out.",
};
static const PlbObstacle untraced = {
  false,
  "counter-not-present",
  "this kernel's FastRPC driver lacks the tracepoints that Plumbline knows",
  "Use Qualcomm's own kernel, or record hexagon.awake instead.",
};
static const PlbObstacle denied = {
  true,
  "counter-denied",
  "this user may not use FastRPC's events in tracefs",
  "Record as root (on Android, on a userdebug build).",
};
static const PlbObstacle unmounted = {
  true,
  "tracefs-unmounted",
  "FastRPC is traced through tracefs, which is not mounted",
  "Run “mount -t tracefs nodev /sys/kernel/tracing” on the device, and record as root.",
};
static const PlbObstacle busy = {
  true,
  "tracefs-busy",
  "this user can have only tracefs's shared buffer, which is in use",
  "Record as root. Or stop other tracers, such as Perfetto, and leave out sched.*.",
};

typedef struct
{
  PlbTraceReader *reader;
  PlbCalls *calls;
} Fastrpc;

static const PlbObstacle *
explain (const char *root, int error, bool has_driver)
{
  if (error == EBUSY)
    return &busy;
  if (error == ENODATA)
    return &untraced;
  if (!has_driver)
    return &absent;
  if (error != ENOENT)
    return &denied;
  return plb_tracefs_try (root, plb_call_kinds[PLB_CALL_NEW_TASK].event) == ENOENT ? &unmounted : &untraced;
}

static void
fastrpc_probe (PlbSource *source)
{
  Fastrpc *self = source->state;
  const char *root = source->context->root;
  bool has_driver = plb_signs_note_fastrpc (source);
  int error = plb_tracefs_try (root, plb_call_kinds[PLB_CALL_ALLOC].event);

  has_driver |= plb_signs_note (source, "/sys/kernel/tracing/events/fastrpc", "fastrpc*");
  if (error == 0 && source->context->request != NULL
      && (self->reader = plb_trace_reader_new (root, plb_call_kinds, PLB_CALL_N_KINDS)) == NULL)
    error = errno;
  if (error != 0)
    plb_source_refuse_for (source, 0, explain (root, error, has_driver));
}

static void
fastrpc_start (PlbSource *source)
{
  Fastrpc *self = source->state;

  source->explained[0] = true;
  source->period_ns = PERIOD_NS;
  source->context->reads_family = true;
  self->calls = plb_calls_new (source->context, source->tracks[0]);
}

static void
fastrpc_poll (PlbSource *source, int64_t now_ns)
{
  const Fastrpc *self = source->state;

  plb_trace_reader_read (self->reader, now_ns, plb_calls_take, self->calls);
  if (!source->context->is_ending)
    return;
  if (plb_calls_finish (self->calls) && plb_track_is_empty (source->tracks[0]))
    plb_sink_warn (source->context->sink, "counter-zero", IDLE_FIX, "Zero throughout: %s.", counters[0].name);
}

static void
fastrpc_stop (PlbSource *source)
{
  Fastrpc *self = source->state;

  if (self->calls != NULL)
    plb_calls_free (self->calls);
  if (self->reader != NULL)
    plb_trace_reader_free (self->reader);
}

const PlbSourceOps plb_fastrpc_source = {
  .group = N_ ("DSP"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .follows_target = true,
  .min_period_ns = PERIOD_NS,
  .state_size = sizeof (Fastrpc),
  .is_optional = true,
  .probe = fastrpc_probe,
  .start = fastrpc_start,
  .poll = fastrpc_poll,
  .stop = fastrpc_stop,
};
