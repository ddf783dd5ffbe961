/* Stack samples, taken on the cycle counter or else on a timer. */
#include "core/pmus.h"
#include "core/stacks.h"
#include "core/trigger.h"
#include "sources/sources.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>

#define POLL_PERIOD_NS (100 * PLB_MS)
#define AWAIT_PERIOD_NS (10 * PLB_MS)
#define TALLY_STEP_NS (10 * PLB_MS)
#define MIN_RING_SIZE (512u << 10)
#define MAX_RING_SIZE (8u << 20)
#define MAX_TOTAL_RING_SIZE (64u << 20)
#define USUAL_CHAIN_SIZE 512u
#define MIN_COPY_SIZE (8u << 10)
#define MAX_COPY_SIZE (60u << 10)
/* A ring should hold the samples of this many milliseconds, and must hold those of the second. */
#define WANTED_RING_MS 128
#define NEEDED_RING_MS 16

static const PlbCounterInfo counters[] = {
  { PLB_SAMPLES_ID, PLB_TRACK_SAMPLES, "", N_ ("Stack Samples"),
    N_ ("Where the running code was, and what had called it, many times a second."), true },
};

typedef struct
{
  PlbTrigger trigger;
  PlbPmus pmus;
  PlbTap *tap;
  PlbSpaces spaces;
  PlbStacks stacks;
  PlbSinkTrack *tally;
  int64_t n_taken;
  int64_t tally_ns; /* the end of the step that is being counted */
} Sampling;

static void
warn_of_error (PlbSource *source, const char *what, int error)
{
  const PlbObstacle *obstacle = plb_trigger_explain (source->context, error);

  plb_sink_warn (source->context->sink, obstacle->code, obstacle->fix, "%s: %s.", what, obstacle->cause);
  source->explained[0] = true;
}

static void
sampling_probe (PlbSource *source)
{
  Sampling *self = source->state;
  int error = plb_trigger_probe (&self->trigger, source->context);

  if (error != 0)
    plb_source_refuse_for (source, 0, plb_trigger_explain (source->context, error));
}

/* Records */

/* The timeline draws the samples' lane from this count. A stretch without samples is one point. */
static void
advance_tally (Sampling *self, int64_t time_ns)
{
  if (time_ns <= self->tally_ns)
    return;
  plb_track_put_total (self->tally, self->tally_ns, self->n_taken);
  self->tally_ns += (time_ns - self->tally_ns - 1) / TALLY_STEP_NS * TALLY_STEP_NS;
  plb_track_put_total (self->tally, self->tally_ns, self->n_taken);
  self->tally_ns += TALLY_STEP_NS;
}

static void
on_sample (PlbSource *source, const PlbTapRecord *record)
{
  Sampling *self = source->state;
  PlbStackCopy copy;
  PlbStackResult result = plb_stacks_read (&self->stacks, record, &copy);

  if (result == PLB_READ_NOTHING)
    return;
  advance_tally (self, record->time_ns);
  self->n_taken++;
  copy.sample.owner
      = plb_owners_get_thread (source->context->owners, record->pid, record->tid, record->time_ns);
  copy.sample.core = record->core;
  copy.sample.time_ns = record->time_ns;
  copy.sample.event = plb_trigger_get_name (&self->trigger);
  if (result == PLB_READ_COPY)
    plb_track_put_copy (source->tracks[0], &copy);
  else
    plb_track_put_sample (source->tracks[0], &copy.sample);
}

static void
on_record (const PlbTapRecord *record, void *user_data)
{
  PlbSource *source = user_data;
  Sampling *self = source->state;

  if (record->type == PERF_RECORD_THROTTLE)
    plb_sink_warn (source->context->sink, "sampling-throttled",
                   "Choose a lower sample rate, or raise kernel.perf_event_max_sample_rate and "
                   "kernel.perf_cpu_time_max_percent.",
                   "The kernel found sampling too costly and paused it at times, so there are fewer than "
                   "%lld samples a second.",
                   (long long) self->trigger.rate_hz);
  else if (record->type != PERF_RECORD_SAMPLE)
    plb_spaces_update (&self->spaces, record);
  else if (record->time_ns >= source->context->start_ns)
    on_sample (source, record);
}

static void
on_loss (int core, int64_t start_ns, int64_t end_ns, uint64_t count, void *user_data)
{
  const PlbSource *source = user_data;
  PlbLossRecord loss = { start_ns, end_ns, plb_track_get_id (source->tracks[0]), .samples = (int64_t) count };

  plb_sink_record (source->context->sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = loss });
}

static void
on_side_loss (void *user_data)
{
  const PlbSource *source = user_data;

  plb_spaces_distrust (&((Sampling *) source->state)->spaces);
  plb_sink_warn (
      source->context->sink, "mappings-lost", "Record as root, or raise kernel.perf_event_mlock_kb.",
      "Programs started faster than the agent could note, so the code of some brief ones may have no names.");
}

static void
on_attach (int pid, int64_t time_ns, void *user_data)
{
  plb_spaces_load (&((Sampling *) ((PlbSource *) user_data)->state)->spaces, pid, time_ns);
}

/* Setting up */

static bool
is_32_bit_arm (const PlbContext *context)
{
  const PlbMember *member = context->family != NULL ? context->family->members : NULL;
  int fd = -1;
  Elf32_Ehdr header;

  if (context->program != NULL && context->program->path[0] != '/' && context->request->folder[0] != '\0')
    fd = plb_file_open (context->request->folder, "/%s", context->program->path);
  else if (context->program != NULL)
    fd = plb_file_open ("", "%s", context->program->path);
  else if (member != NULL)
    fd = plb_file_open (context->root, "/proc/%d/exe", member->pid);

  bool is_arm = plb_read_fd (0, &header, sizeof header, &fd) && memcmp (header.e_ident, ELFMAG, SELFMAG) == 0
                && header.e_machine == EM_ARM;
  plb_close (&fd);
  return is_arm || strcmp (plb_kernel_arch (), "armv7") == 0;
}

static PlbCallStacks
choose_method (const PlbContext *context)
{
  if (context->request->call_stacks != PLB_STACKS_DEFAULT)
    return (PlbCallStacks) context->request->call_stacks;
  return is_32_bit_arm (context) ? PLB_STACKS_DWARF : PLB_STACKS_FP;
}

static size_t
choose_ring_size (const Sampling *self)
{
  uint64_t sample_size = self->stacks.method == PLB_STACKS_DWARF ? MAX_COPY_SIZE : USUAL_CHAIN_SIZE;
  uint64_t wanted = sample_size * (uint64_t) PLB_MAX (self->trigger.rate_hz * WANTED_RING_MS / 1000, 16);
  size_t limit = PLB_MIN (MAX_RING_SIZE, MAX_TOTAL_RING_SIZE / (size_t) plb_count_cores ());
  size_t size = MIN_RING_SIZE;

  while (size < wanted && 2 * size <= limit)
    size *= 2;
  return size;
}

static void
adapt (struct perf_event_attr *attr, int core, size_t ring_size, void *user_data)
{
  const Sampling *self = ((PlbSource *) user_data)->state;
  size_t room = ring_size / (size_t) PLB_MAX (self->trigger.rate_hz * NEEDED_RING_MS / 1000, 8);

  if (attr->type == PERF_TYPE_HARDWARE)
    plb_pmu_encode_generic (plb_pmus_find (&self->pmus, core), PERF_COUNT_HW_CPU_CYCLES, attr);
  /* A copy takes its full size in the ring, however shallow the stack. */
  if (self->stacks.method == PLB_STACKS_DWARF)
    attr->sample_stack_user = (uint32_t) PLB_MIN (PLB_MAX (room, MIN_COPY_SIZE), MAX_COPY_SIZE) & ~7u;
}

static PlbTap *
open_tap (PlbSource *source)
{
  const Sampling *self = source->state;
  PlbTapSpec spec = {
    .attr = plb_trigger_describe (&self->trigger),
    .ring_size = choose_ring_size (self),
    .adapt = adapt,
    .on_attach = on_attach,
    .on_record = on_record,
    .on_loss = on_loss,
    .on_side_loss = on_side_loss,
    .user_data = source,
  };

  spec.attr.mmap2 = true;
  plb_stacks_ask (&self->stacks, &spec.attr);
  return plb_tap_new (source->context, &spec);
}

static void
load_all_processes (PlbSource *source, int64_t time_ns)
{
  size_t count;
  int *pids = plb_folder_take_numbers (plb_folder_open (source->context->root, "/proc"), "", &count);

  for (size_t i = 0; i < count; i++)
    on_attach (pids[i], time_ns, source);
  free (pids);
}

static void
add_tracks (PlbSource *source)
{
  Sampling *self = source->state;
  PlbTrackRecord definition = plb_source_describe (source, 0);

  definition.period_ns = PLB_SECOND / self->trigger.rate_hz;
  source->tracks[0] = plb_sink_add_track (source->context->sink, &definition);

  definition.parent = plb_track_get_id (source->tracks[0]);
  definition.kind = PLB_TRACK_ACCUMULATING;
  definition.name = PLB_SAMPLES_ID ".taken";
  definition.period_ns = TALLY_STEP_NS;
  self->tally = plb_sink_add_track (source->context->sink, &definition);
}

static void
sampling_start (PlbSource *source)
{
  Sampling *self = source->state;
  PlbContext *context = source->context;
  int64_t time_ns = plb_now ();

  plb_trigger_choose_rate (&self->trigger, context);
  plb_pmus_read (&self->pmus, context->root);
  plb_spaces_init (&self->spaces, context);
  plb_stacks_init (&self->stacks, choose_method (context), plb_kernel_arch (), &self->spaces);

  self->tap = open_tap (source);
  /* Some cluster may lack what the one that was tried has. */
  if (self->tap == NULL && self->trigger.cycles_error == 0)
    {
      self->trigger.cycles_error = errno;
      self->tap = open_tap (source);
    }
  if (self->tap == NULL)
    {
      warn_of_error (source, PLB_SAMPLES_ID " could not be recorded", errno);
      return;
    }

  add_tracks (source);
  source->fds[0] = plb_tap_get_fd (self->tap);
  plb_trigger_warn (&self->trigger, context->sink);
  if (context->family == NULL)
    load_all_processes (source, time_ns);
  /* Its first samples may come before the record of its exec. */
  else if (context->program != NULL)
    plb_spaces_restart (&self->spaces, context->program->pid);
}

static void
warn_of_cut_stacks (const PlbSource *source)
{
  const PlbStacks *stacks = &((const Sampling *) source->state)->stacks;
  /* A program's loader and libraries account for a few of each. */
  uint64_t threshold = PLB_MAX (stacks->n_walked / 10, 10);

  if (stacks->n_broken > threshold)
    plb_sink_warn (source->context->sink, "no-frame-pointers",
                   "Record with --call-stacks dwarf, or build with -fno-omit-frame-pointer.",
                   "%d%% of the stacks have no callers: their code keeps no frame pointers.",
                   (int) (stacks->n_broken * 100 / stacks->n_walked));
  if (stacks->n_too_deep > threshold)
    plb_sink_warn (source->context->sink, "stacks-too-deep",
                   "Raise kernel.perf_event_max_stack on the device, or record with --call-stacks dwarf.",
                   "%d%% of the stacks are cut off at the kernel's limit of %zu frames.",
                   (int) (stacks->n_too_deep * 100 / stacks->n_walked), stacks->max_depth);
}

static void
sampling_read (PlbSource *source, int64_t now_ns)
{
  Sampling *self = source->state;

  plb_tap_read (self->tap, now_ns);
}

static void
sampling_poll (PlbSource *source, int64_t now_ns)
{
  Sampling *self = source->state;
  const PlbContext *context = source->context;

  if (source->fds[0] < 0)
    return;

  int error = plb_tap_follow (self->tap);
  bool is_whole_app = context->request->target == PLB_TARGET_PACKAGE && error == EACCES;
  if (error != 0)
    warn_of_error (source, is_whole_app ? "Stacks are not sampled" : "Some threads are not sampled", error);
  if (self->tally_ns == 0)
    self->tally_ns = context->start_ns;
  plb_tap_read (self->tap, now_ns);
  advance_tally (self, now_ns);

  source->period_ns
      = context->family != NULL && plb_family_is_awaited (context->family) ? AWAIT_PERIOD_NS : POLL_PERIOD_NS;
  if (context->is_ending)
    {
      source->fds[0] = -1;
      plb_track_put_total (self->tally, now_ns, self->n_taken);
      warn_of_cut_stacks (source);
    }
}

static void
sampling_stop (PlbSource *source)
{
  Sampling *self = source->state;

  plb_tap_free (self->tap);
  plb_stacks_clear (&self->stacks);
  plb_spaces_clear (&self->spaces);
}

const PlbSourceOps plb_sampling_source = {
  .group = N_ ("CPU Activity"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .follows_target = true,
  .uses_perf = true,
  .min_period_ns = POLL_PERIOD_NS,
  .state_size = sizeof (Sampling),
  .probe = sampling_probe,
  .start = sampling_start,
  .poll = sampling_poll,
  .read = sampling_read,
  .stop = sampling_stop,
};
