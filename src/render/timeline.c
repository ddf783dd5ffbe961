#include "config.h"

#include "render/timeline-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/busy-range.h"

/* How often a recording's threads are ranked and named again. */
#define RELIST_NS 1000000000
/* A single point of a fast counter is mostly noise, so its latest rate is taken over this long. */
#define LATEST_NS 250000000
#define FOLD_PIXELS 3

typedef struct
{
  double min;
  double max;
} Extremes;

PlbTimeline *
plb_timeline_new (PlbCapture *capture)
{
  PlbTimeline *self = g_new0 (PlbTimeline, 1);

  self->capture = g_object_ref (capture);
  self->tracks = g_ptr_array_new ();
  self->live_extremes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->revision = plb_capture_get_revision (capture) - 1;
  plb_layout_init (&self->layout);
  plb_arrangement_load (&self->layout.arrangement, plb_capture_get_note (capture, PLB_NOTE_LAYOUT));
  plb_timeline_update (self, FALSE);
  return self;
}

void
plb_timeline_show_first_view (PlbTimeline *self)
{
  PlbRange busy
      = plb_capture_is_import (self->capture) ? plb_capture_find_busy_range (self->capture) : (PlbRange){ 0 };

  if (busy.end_ns > busy.start_ns)
    plb_viewport_show (&self->viewport, busy);
}

void
plb_timeline_free (PlbTimeline *self)
{
  plb_layout_clear (&self->layout);
  g_clear_pointer (&self->draw_cache, plb_draw_cache_free);
  g_hash_table_unref (self->live_extremes);
  g_array_unref (self->bookmarks);
  g_ptr_array_unref (self->tracks);
  g_free (self->focus_key);
  g_object_unref (self->capture);
  g_free (self);
}

static gboolean
charts_are_stale (const PlbTimeline *self, const GPtrArray *tracks)
{
  if (!self->viewport.live || self->viewport.end_ns - self->listed_at_ns >= RELIST_NS
      || tracks->len != self->tracks->len)
    return TRUE;

  for (guint i = 0; i < tracks->len; i++)
    if (tracks->pdata[i] != self->tracks->pdata[i])
      return TRUE;
  for (guint i = 0; i < self->layout.charts->len; i++)
    {
      const PlbChart *chart = self->layout.charts->pdata[i];

      if (chart->style == PLB_STYLE_SLICES
          && chart->n_lanes != plb_capture_count_lanes (self->capture, chart->track))
        return TRUE;
    }
  return FALSE;
}

gboolean
plb_timeline_update (PlbTimeline *self, gboolean live)
{
  guint revision = plb_capture_get_revision (self->capture);
  g_autoptr (GPtrArray) tracks = NULL;

  if (revision == self->revision && live == self->viewport.live)
    return FALSE;

  self->revision = revision;
  g_clear_pointer (&self->bookmarks, g_array_unref);
  self->bookmarks = plb_capture_dup_bookmarks (self->capture);
  tracks = plb_capture_dup_tracks (self->capture);
  plb_viewport_set_capture (&self->viewport, plb_capture_get_info (self->capture).duration_ns, live);
  if (charts_are_stale (self, tracks))
    {
      plb_layout_take_charts (&self->layout, plb_charts_list (self->capture));
      self->listed_at_ns = self->viewport.end_ns;
      g_ptr_array_unref (self->tracks);
      self->tracks = g_steal_pointer (&tracks);
    }
  return TRUE;
}

void
plb_timeline_set_filter (PlbTimeline *self, const char *filter)
{
  g_autofree char *earlier = self->layout.filter;

  self->layout.filter = g_strstrip (g_utf8_casefold (filter, -1));
  if (g_str_equal (earlier, self->layout.filter))
    return;
  self->layout.scroll = 0;
  g_hash_table_remove_all (self->live_extremes);
  plb_layout_rebuild (&self->layout);
}

const PlbRow *
plb_timeline_get_focus (const PlbTimeline *self)
{
  return plb_layout_lookup (&self->layout, self->focus_key);
}

void
plb_timeline_set_focus (PlbTimeline *self, const PlbRow *row)
{
  g_free (self->focus_key);
  self->focus_key = row != NULL ? g_strdup (row->key) : NULL;
}

void
plb_timeline_move_focus (PlbTimeline *self, int steps)
{
  const PlbRow *row = plb_timeline_get_focus (self);
  gint64 index = row != NULL ? row - plb_layout_get_row (&self->layout, 0) : -1;

  row = plb_layout_get_row (&self->layout,
                            (int) MIN (MAX (index + steps, 0), (gint64) self->layout.rows->len - 1));
  if (row == NULL)
    return;
  plb_timeline_set_focus (self, row);
  plb_layout_scroll_to_row (&self->layout, row);
}

double
plb_timeline_get_pixel_ns (const PlbTimeline *self)
{
  return (double) self->viewport.span_ns / plb_layout_get_plot_width (&self->layout);
}

/* Thin lanes have wider bars, so that a screen of them costs no more than a screen of tall ones. */
gint64
plb_get_fold_resolution (double pixel_ns, int pitch)
{
  return (gint64) (pixel_ns
                   * CLAMP (FOLD_PIXELS * PLB_SLICE_LANE_HEIGHT / pitch, FOLD_PIXELS, 3 * FOLD_PIXELS));
}

char *
plb_timeline_format_time (const PlbTimeline *self, gint64 time_ns)
{
  return plb_format_time (time_ns, (gint64) plb_timeline_get_pixel_ns (self));
}

PlbRange
plb_timeline_get_range (const PlbTimeline *self)
{
  double pixel_ns = plb_timeline_get_pixel_ns (self);
  gint64 from_ns = self->viewport.from_ns;

  if (self->viewport.mode == PLB_VIEWPORT_FOLLOW)
    from_ns = llround (floor ((double) from_ns / pixel_ns) * pixel_ns);
  return (PlbRange){ from_ns, from_ns + self->viewport.span_ns };
}

PlbRange
plb_timeline_close_range (const PlbTimeline *self, PlbRange range)
{
  return (PlbRange){ range.start_ns, range.end_ns + (range.end_ns == self->viewport.end_ns) };
}

PlbRange
plb_timeline_get_cursor (const PlbTimeline *self)
{
  double pixel_ns = plb_timeline_get_pixel_ns (self);
  double column = floor (self->pointer_x) - plb_layout_get_label_width (&self->layout);
  gint64 start_ns;

  if (!self->has_pointer || column < 0 || self->pointer_x >= self->layout.width
      || self->pointer_y < PLB_OVERVIEW_HEIGHT || self->pointer_y >= self->layout.height)
    return (PlbRange){ 0, 0 };

  start_ns = plb_timeline_get_range (self).start_ns + (gint64) (column * pixel_ns);
  /* A pointer that rests ahead of a young recording should not blank the legends. */
  if (start_ns >= self->viewport.end_ns)
    return (PlbRange){ 0, 0 };
  return (PlbRange){ start_ns, start_ns + MAX ((gint64) pixel_ns, 1) };
}

gboolean
plb_stats_are_known (const PlbStats *stats)
{
  return stats->covered_ns > 0 && isfinite (stats->min) && isfinite (stats->mean) && isfinite (stats->max);
}

PlbReading
plb_timeline_get_reading (const PlbTimeline *self)
{
  if (plb_timeline_get_cursor (self).end_ns > 0)
    return PLB_READING_CURSOR;
  return plb_viewport_is_following (&self->viewport) ? PLB_READING_LATEST : PLB_READING_IN_VIEW;
}

static PlbRange
latest_range (const PlbTimeline *self, const PlbTrack *track)
{
  gint64 end_ns = plb_track_is_counter (track) ? plb_capture_get_span (self->capture, track).end_ns
                                               : self->viewport.end_ns - LATEST_NS;
  double age_ns = (double) self->viewport.end_ns - (double) end_ns;

  /* A thread that has ended, or a core that went offline, has no latest value. */
  if (end_ns <= 0 || age_ns > 2.0 * (double) track->period_ns + 2 * LATEST_NS)
    return (PlbRange){ 0, 0 };
  return (PlbRange){ end_ns - (track->kind != PLB_TRACK_GAUGE ? LATEST_NS : 1), end_ns };
}

PlbStats
plb_timeline_read (const PlbTimeline *self, const PlbTrack *track)
{
  PlbReading reading = plb_timeline_get_reading (self);
  PlbRange range = reading == PLB_READING_CURSOR ? plb_timeline_get_cursor (self)
                   : reading == PLB_READING_LATEST
                       ? latest_range (self, track)
                       : plb_timeline_close_range (self, plb_timeline_get_range (self));

  if (range.end_ns <= range.start_ns)
    return (PlbStats){ 0 };
  if (plb_track_is_activity_lane (track))
    return (PlbStats){ .covered_ns = range.end_ns - range.start_ns,
                       .mean = 100.0 * (double) plb_activity_estimate (self->capture, track, range)
                               / (double) (range.end_ns - range.start_ns) };
  return plb_capture_measure (self->capture, track, range.start_ns, range.end_ns);
}

PlbAxis
plb_timeline_fit_axis (PlbTimeline *self, const PlbChart *chart, double min, double max)
{
  Extremes extremes = { min, max };

  if (self->viewport.live)
    {
      const Extremes *earlier = g_hash_table_lookup (self->live_extremes, chart->key);

      if (earlier != NULL)
        extremes = (Extremes){ MIN (extremes.min, earlier->min), MAX (extremes.max, earlier->max) };
      g_hash_table_insert (self->live_extremes, g_strdup (chart->key),
                           g_memdup2 (&extremes, sizeof extremes));
    }
  if (extremes.min > extremes.max)
    extremes = (Extremes){ 0, 0 };
  if (chart->frames != NULL)
    return plb_axis_for (&(PlbTrack){ .unit = "ns" }, 0, extremes.max, TRUE);
  /* A low line still shows its shape, but a heat map's dark colours all look alike. */
  return plb_axis_for (chart->track, extremes.min, extremes.max, plb_chart_is_heat_map (chart));
}

gboolean
plb_timeline_lacks_peaks (const PlbTimeline *self, const PlbChart *chart)
{
  return self->awaits_peaks && chart->track->expression != NULL;
}

const char *
plb_timeline_get_hint (const PlbTimeline *self, const PlbChart *chart)
{
  gboolean has_values = FALSE;

  if (self->viewport.live || plb_chart_is_activity (chart))
    return NULL;
  if (!plb_chart_is_counter (chart))
    return chart->n_lanes == 0 ? _ ("Nothing was recorded") : NULL;

  for (guint i = 0; i < chart->series->len; i++)
    {
      PlbStats stats = plb_capture_measure (self->capture, plb_chart_get_series (chart, i)->track, 0,
                                            self->viewport.end_ns + 1);

      if (!plb_stats_are_known (&stats))
        continue;
      if (stats.min != 0 || stats.max != 0)
        return NULL;
      has_values = TRUE;
    }
  if (!has_values)
    return _ ("No values were recorded");
  /* An idle disk or network is no cause for doubt. */
  if (g_str_equal (chart->key, "process.cpu_time") || g_str_has_prefix (chart->key, "gpu."))
    return _ ("Zero throughout. Did the workload run?");
  return _ ("Zero throughout");
}

char *
plb_reading_format (const PlbChart *chart, const PlbStats *stats, double value)
{
  gboolean is_rate = chart->track->kind == PLB_TRACK_ACCUMULATING;
  PlbScale scale = plb_scale_for (plb_chart_is_activity (chart) ? "%" : chart->track->unit, is_rate, value);

  if (!plb_stats_are_known (stats))
    return g_strdup ("—");
  /* The names of threads need the room, and the chart's corner says “of a core”. */
  if (is_rate && g_str_equal (chart->track->unit, "ns") && chart->track->has_instance)
    g_strlcpy (scale.suffix, "%", sizeof scale.suffix);
  return plb_scale_format (&scale, value);
}
