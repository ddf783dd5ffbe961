/* The Frame Time chart in figures and words. */
#include "config.h"

#include "render/timeline-private.h"

#include <glib/gi18n.h>

#define LATEST_NS 250000000
/* Android's frames come up to a second late. */
#define STALE_NS 2000000000
#define JANK_REACH 4

static PlbFrameSum
sum_touching (const PlbChart *chart, PlbRange range)
{
  PlbFrameSum sum;

  plb_frames_sum_columns (chart->frames, range, 1, &sum);
  return sum;
}

static double
get_mean (PlbFrameSum sum)
{
  return (double) sum.total_ns / MAX (sum.count, 1);
}

char *
plb_timeline_read_frames (const PlbTimeline *self, const PlbChart *chart)
{
  PlbReading reading = plb_timeline_get_reading (self);
  PlbRange range
      = reading == PLB_READING_CURSOR ? plb_timeline_get_cursor (self) : plb_timeline_get_range (self);
  gint64 end_ns = plb_capture_get_span (self->capture, chart->track).end_ns;

  if (reading == PLB_READING_LATEST)
    range = (PlbRange){ MAX (end_ns - LATEST_NS, self->viewport.end_ns - STALE_NS), self->viewport.end_ns };

  PlbFrameSum sum = sum_touching (chart, range);

  if (sum.count == 0)
    return g_strdup ("—");
  return plb_format_value ("ns", FALSE,
                           reading == PLB_READING_CURSOR ? (double) sum.longest.duration_ns : get_mean (sum));
}

guint
plb_timeline_count_janks (const PlbTimeline *self, const PlbChart *chart)
{
  PlbRange range = plb_timeline_get_range (self);
  PlbFrameSum first = sum_touching (chart, (PlbRange){ range.start_ns, range.start_ns + 1 });

  return plb_frames_sum (chart->frames, range).n_janks
         + (first.longest.start_ns < range.start_ns ? first.n_janks : 0);
}

char *
plb_timeline_speak_frames (const PlbTimeline *self, const PlbChart *chart)
{
  plb_frames_follow (chart->frames);

  g_autofree char *value = plb_timeline_read_frames (self, chart);
  g_autofree char *budget = plb_frame_budget_format (plb_frames_get_budget (chart->frames));
  guint n_janks = plb_timeline_count_janks (self, chart);

  /* Translators: a frame's time, a number, and then “16.7 ms budget”. */
  return g_strdup_printf (ngettext ("%s; %u jank in view; %s", "%s; %u janks in view; %s", n_janks), value,
                          n_janks, budget);
}

/* A jank that is too thin to point at has a wider marker. */
PlbFrameSum
plb_timeline_pick_frames (const PlbTimeline *self, const PlbChart *chart, double x)
{
  gint64 from_ns = plb_timeline_get_time_at (self, x);
  PlbFrameSum under = sum_touching (chart, (PlbRange){ from_ns, plb_timeline_get_time_at (self, x + 1) });
  PlbFrameSum near = sum_touching (chart, (PlbRange){ plb_timeline_get_time_at (self, x - JANK_REACH),
                                                      plb_timeline_get_time_at (self, x + JANK_REACH + 1) });
  gboolean is_thin = (double) near.longest.duration_ns < 2 * JANK_REACH * plb_timeline_get_pixel_ns (self);

  return near.n_janks > 0 && is_thin ? near : under;
}

char *
plb_timeline_describe_frames (const PlbTimeline *self, const PlbChart *chart, double x)
{
  PlbFrameSum sum = plb_timeline_pick_frames (self, chart, x);

  if (sum.count == 0)
    return NULL;

  g_autofree char *duration = plb_format_duration (sum.longest.duration_ns);
  g_autofree char *time = plb_timeline_format_time (self, sum.longest.start_ns);
  GString *text = g_string_new (NULL);

  if (sum.count > 1)
    g_string_printf (text,
                     ngettext ("%'u frames, with %'u jank. The longest:\n",
                               "%'u frames, with %'u janks. The longest:\n", sum.n_janks),
                     sum.count, sum.n_janks);
  /* Translators: a frame's number and verdict, then a duration and a time. */
  g_string_append_printf (text, _ ("Frame %u: %s\n%s, from %s"), sum.longest.index,
                          plb_verdict_get_title (sum.longest.verdict), duration, time);
  return g_string_free (text, FALSE);
}

char *
plb_timeline_describe_frames_label (const PlbTimeline *self, const PlbChart *chart)
{
  g_autofree char *stream = plb_track_dup_instance_name (self->capture, chart->track);

  return g_strdup_printf (
      "%s (%s)\n%s: %s\n%s", chart->title, chart->track->id,
      plb_frame_source_get_title (plb_frames_get_source (chart->frames)), stream,
      _ ("Each frame's time, against the display's dashed budget. Janks are red and marked."));
}
