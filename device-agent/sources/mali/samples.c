/* Turns a Mali reader's samples into points on the capture's clock. */
#include "sources/mali/mali-private.h"

#include <errno.h>

#define FACTS_PERIOD_NS (100 * PLB_MS)
/* Two readings of a clock that are further apart than this were interrupted. */
#define MAX_CLOCK_WINDOW_NS 20000
#define N_CLOCK_TRIES 8
/* However fast the ring fills, the other sources get their turn. */
#define MAX_SAMPLES_AT_ONCE 128

/* The driver's clock is not steered by NTP, so the two drift apart. */
static void
align_clocks (PlbMali *self)
{
  int64_t best_ns = self->is_running ? MAX_CLOCK_WINDOW_NS : INT64_MAX;

  for (int i = 0; i < N_CLOCK_TRIES; i++)
    {
      int64_t before_ns = plb_now ();
      int64_t raw_ns = plb_clock_read (CLOCK_MONOTONIC_RAW);
      int64_t window_ns = plb_now () - before_ns;

      if (window_ns >= best_ns)
        continue;
      best_ns = window_ns;
      self->raw_to_capture_ns = before_ns - raw_ns;
      if (window_ns < MAX_CLOCK_WINDOW_NS)
        break;
    }
}

/* Times only rise, or a point would be dropped with its count. */
static int64_t
advance (PlbMali *self, int64_t raw_ns)
{
  return self->last_ns = PLB_MAX (plb_wrapping_add (raw_ns, self->raw_to_capture_ns), self->last_ns + 1);
}

static void
put_sample (PlbMali *self, const PlbMaliSample *sample)
{
  const PlbMaliOutput *end = self->outputs + self->n_outputs;

  bool is_partial = self->is_next_partial;

  /* A dump that failed has no times. The next claims the time of both, but has only its own counts. */
  self->is_next_partial = sample->verdict == PLB_SAMPLE_FAULTY && sample->end_ns == 0;
  self->n_samples[sample->verdict]++;
  self->n_stretched += sample->is_stretched;
  if (sample->verdict != PLB_SAMPLE_COUNTED || is_partial || sample->end_ns <= sample->start_ns)
    return;

  if (sample->start_ns > self->last_raw_ns)
    {
      int64_t start_ns = advance (self, sample->start_ns);

      for (const PlbMaliOutput *output = self->outputs; output < end; output++)
        plb_track_put_gap (output->track, start_ns);
    }

  int64_t end_ns = advance (self, sample->end_ns);
  for (const PlbMaliOutput *output = self->outputs; output < end; output++)
    plb_track_put_int (output->track, end_ns, (int64_t) (*output->sum << output->shift));
  self->last_raw_ns = sample->end_ns;
}

static bool
drain (PlbMali *self)
{
  PlbMaliSample sample;

  for (int i = 0; i < MAX_SAMPLES_AT_ONCE; i++)
    {
      if (!self->ops->next (&self->reader, &sample))
        return errno == EAGAIN;
      put_sample (self, &sample);
    }
  return true;
}

static bool
read_counters (PlbMali *self, int64_t now_ns, bool is_ending)
{
  align_clocks (self);
  if (!self->is_running)
    {
      self->is_running = true;
      self->last_ns = now_ns - 1;
      if (!self->ops->start (&self->reader))
        return false;
    }
  else if (!drain (self))
    return false;
  /* vinstr has no room for a last sample if the ring has filled again. */
  return !is_ending || ((self->ops->stop (&self->reader) || errno == EBUSY) && drain (self));
}

static bool
is_neural_idle (const PlbMali *self)
{
  bool has_neural = false;
  bool has_other_work = false;

  for (const PlbMaliOutput *output = self->outputs; output < self->outputs + self->n_outputs; output++)
    if (!output->is_neural)
      has_other_work |= plb_track_has_moved (output->track);
    else if (plb_track_has_moved (output->track))
      return false;
    else
      has_neural = true;
  return has_neural && has_other_work;
}

static void
review (const PlbMali *self, PlbSink *sink)
{
  if (self->n_stretched > 0)
    plb_sink_warn (sink, "gpu-samples-stretched", "Lower the rate, or record as root for a higher priority.",
                   "Some samples of the Mali counters are longer than the rest, because the driver's buffer "
                   "was full (%u in all). No counts were lost.",
                   self->n_stretched);
  if (self->n_samples[PLB_SAMPLE_FAULTY] > 0)
    plb_sink_warn (sink, "gpu-samples-faulty",
                   "Look in the kernel's log for a fault or a reset of the GPU. At a low rate, raise it.",
                   "The Mali counters have gaps, where samples were faulty or overflowed (%u in all).",
                   self->n_samples[PLB_SAMPLE_FAULTY]);
  if (self->n_samples[PLB_SAMPLE_HIDDEN] > 0)
    plb_sink_warn (sink, "gpu-samples-hidden", "Profile content that is not protected.",
                   "The Mali counters have gaps, where the GPU worked on protected content or for another "
                   "virtual machine, and counted nothing (samples: %u).",
                   self->n_samples[PLB_SAMPLE_HIDDEN]);
  if (is_neural_idle (self))
    plb_sink_warn (sink, "counter-zero",
                   "If a model should have run there, check that it is dispatched as a Vulkan data graph: "
                   "other work runs on the shader cores.",
                   "Zero throughout: the counters of the Mali neural accelerator.");
}

void
plb_mali_poll (PlbSource *source, int64_t now_ns)
{
  PlbMali *self = source->state;
  bool is_ending = source->context->is_ending;

  if (self->has_failed)
    return;
  if (self->n_outputs > 0 && !read_counters (self, now_ns, is_ending))
    {
      self->has_failed = true;
      plb_gpu_source_give_up (source, self->kbase.path, self->kbase.step, errno);
    }
  else if (self->facts_ns == 0 || now_ns - self->facts_ns >= FACTS_PERIOD_NS || is_ending)
    {
      /* At a sample's own time, so that what is derived from both has no extra intervals. */
      int64_t time_ns = self->facts_ns != 0 && self->last_raw_ns != 0 ? self->last_ns : now_ns;

      self->facts_ns = now_ns;
      for (size_t i = self->n_places; i < source->n_counters; i++)
        plb_track_put_int (source->tracks[i], time_ns, plb_mali_get_fact (self, source->counters[i].name));
    }
  if (is_ending || self->has_failed)
    review (self, source->context->sink);
}
