/* Viewers hold a counter's value until its next event, and know neither gaps nor counts. So an event shows
 * the value from its time on, and carries the stored point beside it where that differs. */
#include <math.h>

#include "exchange/chrome/export-private.h"

#define POINTS_AT_HAND 4096

typedef struct
{
  PlbChromeExport *export;
  const PlbTrack *track;
  gboolean counts;
  int pid;
  const char *series;
  gboolean has_last;
  PlbCounterPoint last;
} Counter;

/* @shown: NAN where nothing is known */
static void
write_point (const Counter *self, PlbCounterPoint point, double shown)
{
  PlbChromeExport *export = self->export;

  if (isfinite (shown))
    {
      plb_chrome_begin_event (export, "C", "counter", self->track->id,
                              (PlbChromePlace){ self->pid, self->pid }, point.time_ns);
      plb_json_open (export->out, "args", '{');
      plb_json_put_real (export->out, self->series, shown);
      g_string_append_c (export->out, '}');
      plb_chrome_begin_own (export, self->track);
    }
  else if (self->track->expression == NULL)
    plb_chrome_begin_metadata (export, "plumbline_point", point.time_ns, self->track);
  else
    return;
  if (self->counts)
    plb_json_put_real (export->out, "value", point.value);
  plb_chrome_end_event (export);
}

/* A count belongs to the time before its point, so the point before it shows its rate. */
static void
add_point (Counter *self, PlbCounterPoint point)
{
  if (!self->counts)
    write_point (self, point, point.value);
  else if (self->has_last)
    write_point (self, self->last, point.value * 1e9 / (double) (point.time_ns - self->last.time_ns));
  self->has_last = TRUE;
  self->last = point;
  self->export->n_done++;
}

static double
measure (const Counter *self, gint64 from_ns, gint64 to_ns)
{
  PlbStats stats = plb_capture_measure (self->export->capture, self->track, from_ns, to_ns);

  return stats.covered_ns == 0 ? NAN : self->counts ? stats.total : stats.max;
}

/* Returns: whether the range begins between two of the counter's points, or after the last */
static gboolean
open_range (Counter *self)
{
  gint64 start_ns = self->export->range.start_ns;
  PlbRange span = plb_capture_get_span (self->export->capture, self->track);
  PlbCounterPoint first = { G_MAXINT64 };

  if (start_ns <= span.start_ns || start_ns >= span.end_ns)
    return FALSE;
  plb_capture_read_points (self->export->capture, self->track, start_ns, 1, &first);
  if (first.time_ns == start_ns)
    return FALSE;
  add_point (self,
             (PlbCounterPoint){ start_ns, self->counts ? NAN : measure (self, start_ns, start_ns + 1) });
  return TRUE;
}

/* Counts that reach over the range's edges are prorated. */
static void
write_points (Counter *self)
{
  PlbChromeExport *export = self->export;
  PlbRange range = export->range;
  g_autofree PlbCounterPoint *points = g_new (PlbCounterPoint, POINTS_AT_HAND);
  gboolean is_partial = open_range (self);
  guint count = POINTS_AT_HAND;

  for (gint64 from_ns = MAX (range.start_ns, -PLB_BUILDER_MAX_NS);
       count == POINTS_AT_HAND && export->error == NULL; from_ns = self->last.time_ns + 1)
    {
      count = plb_capture_read_points (export->capture, self->track, from_ns, POINTS_AT_HAND, points);
      for (guint i = 0; i < count; i++, is_partial = FALSE)
        {
          PlbCounterPoint point = { MIN (points[i].time_ns, range.end_ns), points[i].value };

          if (point.time_ns == range.end_ns && !(self->counts && self->has_last))
            return;
          if (self->counts && !self->has_last)
            point.value = NAN;
          else if (self->counts && (is_partial || points[i].time_ns > range.end_ns))
            point.value = measure (self, self->last.time_ns, point.time_ns);
          add_point (self, point);
          if (point.time_ns == range.end_ns)
            return;
        }
    }
}

void
plb_chrome_write_counter (PlbChromeExport *export, const PlbTrack *track)
{
  gboolean is_rate = track->kind == PLB_TRACK_ACCUMULATING;
  g_autofree char *series = g_strconcat (*track->unit != '\0' ? track->unit
                                         : is_rate            ? "count"
                                                              : "value",
                                         is_rate ? "/s" : "", NULL);
  /* A derived counter's points are rates already. */
  Counter self = { export, track, is_rate && track->expression == NULL,
                   plb_chrome_place_counter (export, track), series };
  gint64 end_ns = plb_capture_get_span (export->capture, track).end_ns;

  write_points (&self);
  if (self.has_last && self.counts)
    write_point (&self, self.last, NAN);
  /* A gauge ends with its stream, which may be before the capture does. */
  else if (self.has_last && !isnan (self.last.value) && end_ns > self.last.time_ns && end_ns < export->end_ns)
    write_point (&self, (PlbCounterPoint){ end_ns, NAN }, NAN);
}
