#include "config.h"

#include "analysis/frame-set.h"

#include <math.h>

#include "analysis/tracks.h"
#include "catalog/units.h"

#define FRAME(self, index) (&g_array_index ((self)->frames, PlbTimedFrame, index))
#define DIGIT_BITS 11

/* Finds the duration of a rank digit by digit, in a few passes whatever the durations are. */
static gint64
find_percentile (const PlbFrameSet *self, guint percent)
{
  guint64 rank = ((guint64) self->frames->len * percent + 99) / 100;
  guint64 found = 0;
  int shift = 0;

  while (self->worst.duration_ns >> shift >> DIGIT_BITS != 0)
    shift += DIGIT_BITS;
  for (; shift >= 0; shift -= DIGIT_BITS)
    {
      guint counts[1 << DIGIT_BITS] = { 0 };
      guint digit = 0;

      for (guint i = 0; i < self->frames->len; i++)
        {
          guint64 head = (guint64) FRAME (self, i)->duration_ns >> shift;

          counts[head % G_N_ELEMENTS (counts)] += head >> DIGIT_BITS == found;
        }
      while (rank > counts[digit])
        rank -= counts[digit++];
      found = found << DIGIT_BITS | digit;
    }
  return (gint64) found;
}

static gint64
measure_losses (PlbCapture *capture, const PlbTrack *track, PlbRange range)
{
  g_autoptr (GArray) losses = plb_capture_dup_losses (capture, track);
  double lost_ns = 0;

  for (guint i = 0; i < losses->len; i++)
    {
      PlbRange loss = g_array_index (losses, PlbRange, i);

      lost_ns
          += MAX ((double) MIN (loss.end_ns, range.end_ns) - (double) MAX (loss.start_ns, range.start_ns), 0);
    }
  return (gint64) MIN (lost_ns, 0x1p62);
}

static void
measure (PlbFrameSet *self, PlbCapture *capture)
{
  PlbRange span = { FRAME (self, 0)->start_ns, FRAME (self, 0)->start_ns };
  double total_ns = 0;

  self->worst = *FRAME (self, 0);
  for (guint i = 0; i < self->frames->len; i++)
    {
      const PlbTimedFrame *frame = FRAME (self, i);

      total_ns += (double) frame->duration_ns;
      span.end_ns = MAX (span.end_ns, frame->start_ns + frame->duration_ns);
      self->n_janks += plb_frame_is_jank (frame);
      self->n_over_budget += frame->verdict == PLB_VERDICT_OVER_BUDGET;
      if (frame->duration_ns > self->worst.duration_ns)
        self->worst = *frame;
    }

  /* The frames of an app that draws on demand do not fill the time. */
  double time_ns
      = plb_frame_source_judges (self->source)
            ? MAX ((double) (span.end_ns - span.start_ns - measure_losses (capture, self->track, span)),
                   (double) self->budget.refresh_ns)
            : total_ns;

  self->fps = time_ns > 0 ? self->frames->len * 1e9 / time_ns : NAN;
  self->mean_ns = llround (total_ns / self->frames->len);
  self->p50_ns = find_percentile (self, 50);
  self->p95_ns = find_percentile (self, 95);
  self->p99_ns = find_percentile (self, 99);
}

PlbFrameSet
plb_frame_set_read (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  PlbFrameSet self = { plb_frames_choose_track (capture) };

  if (self.track == NULL)
    return (PlbFrameSet){ .frames = g_array_new (FALSE, FALSE, sizeof (PlbTimedFrame)) };

  PlbFrames *frames = plb_frames_get (capture, self.track);

  plb_frames_catch_up (frames, cancellable);
  self.source = plb_frames_get_source (frames);
  self.budget = plb_frames_get_budget (frames);
  self.frames = plb_frames_dup (frames, range);
  if (self.frames->len > 0)
    {
      measure (&self, capture);
      self.lost_ns = measure_losses (capture, self.track, range);
    }
  return self;
}

void
plb_frame_set_clear (PlbFrameSet *self)
{
  g_clear_pointer (&self->frames, g_array_unref);
}

static void
append_time (GString *text, const char *name, gint64 time_ns)
{
  g_autofree char *time = plb_format_value ("ns", FALSE, (double) time_ns);

  g_string_append_printf (text, " · %s %s", name, time);
}

char *
plb_frame_set_describe (const PlbFrameSet *self, PlbCapture *capture)
{
  if (self->frames->len == 0)
    return NULL;

  g_autofree char *budget = plb_frame_budget_format (self->budget);
  g_autofree char *stream = plb_track_dup_instance_name (capture, self->track);
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("%.1f FPS"), isfinite (self->fps) ? self->fps : 0);
  append_time (text, _ ("median"), self->p50_ns);
  append_time (text, "p95", self->p95_ns);
  append_time (text, "p99", self->p99_ns);
  g_string_append (text, " · ");
  g_string_append_printf (text, ngettext ("%'u jank", "%'u janks", self->n_janks), self->n_janks);
  if (self->lost_ns > 0)
    append_time (text, _ ("frames lost for"), self->lost_ns);
  g_string_append_printf (text, " · %s · %s%s%s", budget, plb_frame_source_get_title (self->source),
                          stream[0] != '\0' ? ": " : "", stream);
  return g_string_free (text, FALSE);
}

PlbPlace
plb_frame_locate (const PlbTimedFrame *frame, const PlbTrack *track)
{
  return (PlbPlace){ track, { frame->start_ns, frame->start_ns + frame->duration_ns }, TRUE };
}

gboolean
plb_capture_has_frames (PlbCapture *capture)
{
  return plb_frames_choose_track (capture) != NULL;
}
