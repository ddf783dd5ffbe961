#include "config.h"

#include "render/timeline.h"

#include <glib/gi18n.h>
#include <math.h>

#include "render/plot.h"

/* How often a recording's threads are ranked and named again. */
#define RELIST_NS 1000000000
/* A single point of a fast counter is mostly noise, so its latest rate is taken over this long. */
#define LATEST_NS 250000000

typedef struct
{
  double min;
  double max;
} Extremes;

static void
list_charts (PlbTimeline *self)
{
  plb_layout_take_charts (&self->layout, plb_charts_list (self->capture, self->filter));
  self->listed_at_ns = self->viewport.end_ns;
}

PlbTimeline *
plb_timeline_new (PlbCapture *capture)
{
  PlbTimeline *self = g_new0 (PlbTimeline, 1);

  self->capture = g_object_ref (capture);
  self->filter = g_strdup ("");
  self->live_extremes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->revision = plb_capture_get_revision (capture) - 1;
  plb_layout_init (&self->layout);
  plb_timeline_update (self, FALSE);
  return self;
}

void
plb_timeline_free (PlbTimeline *self)
{
  plb_layout_clear (&self->layout);
  g_hash_table_unref (self->live_extremes);
  g_free (self->focus_key);
  g_free (self->filter);
  g_object_unref (self->capture);
  g_free (self);
}

gboolean
plb_timeline_update (PlbTimeline *self, gboolean live)
{
  guint revision = plb_capture_get_revision (self->capture);
  g_autoptr (GPtrArray) tracks = NULL;

  if (revision == self->revision && live == self->viewport.live)
    return FALSE;

  tracks = plb_capture_dup_tracks (self->capture);
  plb_viewport_set_capture (&self->viewport, plb_capture_get_info (self->capture).duration_ns, live);
  if (!live || tracks->len != self->n_tracks || self->viewport.end_ns - self->listed_at_ns >= RELIST_NS)
    list_charts (self);
  self->n_tracks = tracks->len;
  self->revision = revision;
  return TRUE;
}

void
plb_timeline_set_filter (PlbTimeline *self, const char *filter)
{
  g_free (self->filter);
  self->filter = g_strdup (filter);
  self->layout.scroll = 0;
  list_charts (self);
}

static int
find_focus (const PlbTimeline *self)
{
  return plb_layout_find_row (&self->layout, self->focus_key, self->focus_is_group);
}

const PlbRow *
plb_timeline_get_focus (const PlbTimeline *self)
{
  return plb_layout_get_row (&self->layout, find_focus (self));
}

void
plb_timeline_set_focus (PlbTimeline *self, const PlbRow *row)
{
  g_free (self->focus_key);
  self->focus_key = g_strdup (plb_row_get_key (row));
  self->focus_is_group = row->is_group;
}

void
plb_timeline_move_focus (PlbTimeline *self, int steps)
{
  int index = MIN (MAX (find_focus (self) + steps, 0), (int) self->layout.rows->len - 1);
  const PlbRow *row = plb_layout_get_row (&self->layout, index);

  if (row == NULL)
    return;
  plb_timeline_set_focus (self, row);
  plb_layout_scroll_to_row (&self->layout, row);
}

static double
pixel_ns (const PlbTimeline *self)
{
  return (double) self->viewport.span_ns / plb_layout_get_plot_width (&self->layout);
}

PlbRange
plb_timeline_get_range (const PlbTimeline *self)
{
  gint64 from_ns = self->viewport.from_ns;

  if (self->viewport.mode == PLB_VIEWPORT_FOLLOW)
    from_ns = llround (floor ((double) from_ns / pixel_ns (self)) * pixel_ns (self));
  return (PlbRange){ from_ns, from_ns + self->viewport.span_ns };
}

PlbRange
plb_timeline_get_cursor (const PlbTimeline *self)
{
  PlbZone zone = plb_layout_hit (&self->layout, self->pointer_x, self->pointer_y).zone;
  double column = floor (self->pointer_x) - plb_layout_get_label_width (&self->layout);
  gint64 start_ns;

  if (!self->has_pointer || (zone != PLB_ZONE_PLOT && zone != PLB_ZONE_RULER))
    return (PlbRange){ 0, 0 };

  start_ns = plb_timeline_get_range (self).start_ns + (gint64) (column * pixel_ns (self));
  /* A pointer that rests ahead of a young recording should not blank the legends. */
  if (start_ns >= self->viewport.end_ns)
    return (PlbRange){ 0, 0 };
  return (PlbRange){ start_ns, start_ns + MAX ((gint64) pixel_ns (self), 1) };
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
  gint64 end_ns = plb_capture_get_span (self->capture, track).end_ns;
  double age_ns = (double) self->viewport.end_ns - (double) end_ns;

  /* A thread that has ended, or a core that went offline, has no latest value. */
  if (end_ns <= 0 || age_ns > 2.0 * (double) track->period_ns + 2 * LATEST_NS)
    return (PlbRange){ 0, 0 };
  return (PlbRange){ end_ns - (track->kind == PLB_TRACK_ACCUMULATING ? LATEST_NS : 1), end_ns };
}

PlbStats
plb_timeline_read (const PlbTimeline *self, const PlbTrack *track)
{
  PlbReading reading = plb_timeline_get_reading (self);
  PlbRange range = reading == PLB_READING_CURSOR   ? plb_timeline_get_cursor (self)
                   : reading == PLB_READING_LATEST ? latest_range (self, track)
                                                   : plb_timeline_get_range (self);

  if (range.end_ns <= range.start_ns)
    return (PlbStats){ 0 };
  return plb_capture_measure (self->capture, track, range.start_ns, range.end_ns);
}

/* Returns: min above max when nothing is known */
static Extremes
measure_extremes (const PlbTimeline *self, const PlbChart *chart, PlbRange range)
{
  Extremes extremes = { INFINITY, -INFINITY };

  for (guint i = 0; i < chart->series->len; i++)
    {
      PlbStats stats = plb_capture_measure (self->capture, plb_chart_get_series (chart, i)->track,
                                            range.start_ns, range.end_ns);

      if (plb_stats_are_known (&stats))
        extremes = (Extremes){ MIN (extremes.min, stats.min), MAX (extremes.max, stats.max) };
    }
  return extremes;
}

/* One point of a rate can be many times its neighbours', and an axis that held it would flatten all else. So
 * the axis holds the mean line, and such an envelope runs into the top edge. */
static Extremes
measure_mean_line (const PlbTimeline *self, const PlbChart *chart, PlbRange range)
{
  guint n_columns = plb_layout_get_plot_width (&self->layout);
  g_autofree PlbStats *columns = g_new (PlbStats, n_columns);
  Extremes extremes = { INFINITY, -INFINITY };

  for (guint i = 0; i < chart->series->len; i++)
    {
      plb_capture_measure_columns (self->capture, plb_chart_get_series (chart, i)->track, range.start_ns,
                                   range.end_ns, n_columns, columns);
      for (guint x = 0; x < n_columns; x++)
        if (plb_stats_are_known (&columns[x]))
          extremes = (Extremes){ MIN (extremes.min, columns[x].mean), MAX (extremes.max, columns[x].mean) };
    }
  return extremes;
}

PlbAxis
plb_timeline_get_axis (PlbTimeline *self, const PlbChart *chart)
{
  PlbRange range = plb_timeline_get_range (self);
  Extremes extremes = chart->track->kind == PLB_TRACK_ACCUMULATING ? measure_mean_line (self, chart, range)
                                                                   : measure_extremes (self, chart, range);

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
  /* A low line still shows its shape, but a heat map's dark colours all look alike. */
  return plb_axis_for (chart->track, extremes.min, extremes.max, plb_chart_is_heat_map (chart));
}

const char *
plb_timeline_get_hint (const PlbTimeline *self, const PlbChart *chart)
{
  Extremes extremes;

  if (self->viewport.live)
    return NULL;

  extremes = measure_extremes (self, chart, (PlbRange){ 0, MAX (self->viewport.end_ns, 1) });
  if (extremes.min > extremes.max)
    return _ ("No values were recorded");
  if (extremes.min != 0 || extremes.max != 0)
    return NULL;
  /* An idle disk or network is no cause for doubt. */
  if (g_str_equal (chart->key, "process.cpu_time") || g_str_has_prefix (chart->key, "gpu."))
    return _ ("Zero throughout. Did the workload run?");
  return _ ("Zero throughout");
}

char *
plb_reading_format (const PlbChart *chart, const PlbStats *stats, double value)
{
  gboolean is_rate = chart->track->kind == PLB_TRACK_ACCUMULATING;
  PlbScale scale = plb_scale_for (chart->track->unit, is_rate, value);

  if (!plb_stats_are_known (stats))
    return g_strdup ("—");
  /* The names of threads need the room, and the chart's corner says “of a core”. */
  if (is_rate && g_str_equal (chart->track->unit, "ns") && chart->track->has_instance)
    g_strlcpy (scale.suffix, "%", sizeof scale.suffix);
  return plb_scale_format (&scale, value);
}

static void
describe_row (const PlbTimeline *self, const PlbRow *row, GString *text)
{
  const char *hint;

  if (row->is_group)
    {
      g_string_append_printf (text, row->folded ? _ ("%s, folded group") : _ ("%s, group"),
                              plb_row_get_key (row));
      return;
    }

  hint = plb_timeline_get_hint (self, row->chart);

  g_string_append_printf (text, "%s: %s", row->chart->title, hint != NULL ? hint : "");
  for (guint i = 0; hint == NULL && i < row->chart->series->len; i++)
    {
      const PlbChartSeries *series = plb_chart_get_series (row->chart, i);
      PlbStats stats = plb_timeline_read (self, series->track);
      g_autofree char *value
          = plb_format_value (series->track->unit, series->track->kind == PLB_TRACK_ACCUMULATING, stats.mean);

      g_string_append_printf (text, "%s%s%s%s", i > 0 ? "; " : "", series->name,
                              series->name[0] != '\0' ? " " : "",
                              plb_stats_are_known (&stats) ? value : _ ("no data"));
    }
}

char *
plb_timeline_describe (const PlbTimeline *self)
{
  PlbRange range = plb_timeline_get_range (self);
  gint64 precision_ns = (gint64) pixel_ns (self);
  g_autofree char *from = plb_format_time (range.start_ns, precision_ns);
  g_autofree char *to = plb_format_time (range.end_ns, precision_ns);
  g_autofree char *cursor = plb_format_time (plb_timeline_get_cursor (self).start_ns, precision_ns);
  const PlbRow *row = plb_timeline_get_focus (self);
  GString *text = g_string_new (NULL);

  if (row != NULL)
    {
      g_string_append (text, _ ("Chosen: "));
      describe_row (self, row, text);
      g_string_append_c (text, '\n');
    }

  g_string_append_printf (text, _ ("Showing %s to %s."), from, to);
  g_string_append_c (text, ' ');
  if (plb_timeline_get_reading (self) == PLB_READING_CURSOR)
    g_string_append_printf (text, _ ("Values at %s."), cursor);
  else
    g_string_append (text, plb_timeline_get_reading (self) == PLB_READING_LATEST ? _ ("Latest values.")
                                                                                 : _ ("Mean values."));

  for (int i = 0; (row = plb_layout_get_row (&self->layout, i)) != NULL; i++)
    {
      g_string_append_c (text, '\n');
      describe_row (self, row, text);
    }
  return g_string_free (text, FALSE);
}
