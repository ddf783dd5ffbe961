#include "config.h"

#include "render/charts.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"
#include "capture/lanes.h"
#include "format/frames.h"
#include "render/groups.h"
#include "render/palette.h"

/* Over a range this long, an estimate reads only the tops of the summaries. */
#define MAX_TIME_NS (G_GINT64_CONSTANT (1) << 60)

static const char *const style_names[]
    = { "line", "filled", "stacked", "heat", "slices", "log", "activity", "frames" };

const char *
plb_style_get_name (PlbStyle style)
{
  return style_names[style];
}

gboolean
plb_style_from_name (const char *name, PlbStyle *out_style)
{
  for (PlbStyle style = 0; style < PLB_N_COUNTER_STYLES; style++)
    if (g_strcmp0 (name, style_names[style]) == 0)
      {
        *out_style = style;
        return TRUE;
      }
  return FALSE;
}

static void
clear_series (gpointer data)
{
  g_free (((PlbChartSeries *) data)->name);
  g_free (((PlbChartSeries *) data)->process);
}

static void
free_chart (gpointer data)
{
  PlbChart *self = data;

  g_free (self->key);
  g_free (self->group_key);
  g_free (self->title);
  g_array_unref (self->series);
  g_array_unref (self->all_series);
  g_free (self);
}

gboolean
plb_chart_is_counter (const PlbChart *self)
{
  return plb_track_is_counter (self->track);
}

gboolean
plb_chart_is_heat_map (const PlbChart *self)
{
  return self->style == PLB_STYLE_HEAT;
}

gboolean
plb_chart_is_activity (const PlbChart *self)
{
  return self->style == PLB_STYLE_ACTIVITY;
}

gboolean
plb_chart_counts_samples (const PlbChart *self)
{
  return plb_chart_is_counter (self) && self->track->parent != NULL
         && self->track->parent->kind == PLB_TRACK_SAMPLES;
}

static gboolean
is_series (const PlbTrack *track)
{
  return plb_track_is_counter (track) || plb_track_is_activity_lane (track);
}

gboolean
plb_chart_has_legend (const PlbChart *self)
{
  return is_series (self->track);
}

gboolean
plb_chart_starts_folded (const PlbChart *self)
{
  return plb_chart_has_legend (self) || self->starts_folded;
}

gboolean
plb_chart_has_series_lanes (const PlbChart *self)
{
  return plb_chart_is_heat_map (self) || plb_chart_is_activity (self);
}

gboolean
plb_chart_allows_style (const PlbChart *self, PlbStyle style)
{
  if (!plb_chart_is_counter (self) || style >= PLB_N_COUNTER_STYLES)
    return FALSE;
  if (self->series->len > PLB_N_SERIES_COLORS)
    return style == PLB_STYLE_HEAT;
  return style != PLB_STYLE_STACKED || (self->series->len > 1 && !g_str_equal (self->track->unit, "°C"));
}

const PlbChartSeries *
plb_chart_get_series (const PlbChart *self, guint index)
{
  return &g_array_index (self->series, PlbChartSeries, index);
}

static int
find_track (GArray *series, const PlbTrack *track)
{
  /* All of a thread's states are in one lane. */
  if (track != NULL && track->parent != NULL && plb_track_is_activity_lane (track->parent))
    track = track->parent;
  for (guint i = 0; i < series->len; i++)
    if (g_array_index (series, PlbChartSeries, i).track == track)
      return (int) i;
  return -1;
}

int
plb_chart_find_series (const PlbChart *self, const PlbTrack *track)
{
  return find_track (self->series, track);
}

gboolean
plb_chart_has_track (const PlbChart *self, const PlbTrack *track)
{
  return find_track (self->all_series, track) >= 0;
}

static const char *
group_of (const PlbChart *self)
{
  const PlbChart *whole = self->total != NULL ? self->total : self;

  if (self->frames != NULL)
    return _ ("Frames");
  return whole->is_input ? _ ("Inputs of Derived Counters") : whole->track->group;
}

const char *
plb_chart_get_group (const PlbChart *self)
{
  return group_of (self)[0] != '\0' ? group_of (self) : _ ("Other");
}

/* A recorded group's title is stored with it, but these two are in the reader's language. */
static char *
dup_group_key (const PlbChart *self)
{
  gboolean is_derived = self->track->expression != NULL && !self->track->has_own_group;

  if (self->frames != NULL)
    return g_strdup (PLB_FRAMES_GROUP_KEY);
  return g_strconcat ("group:", self->is_input ? "Inputs" : is_derived ? "Derived" : group_of (self), NULL);
}

/* Its group names the process already. */
static gboolean
is_owned_by_group (PlbCapture *capture, const PlbTrack *track)
{
  PlbOwner owner;

  return plb_track_is_under_process (capture, track) && plb_capture_get_owner (capture, track->owner, &owner)
         && owner.tid == 0 && track->instance == owner.pid;
}

static char *
dup_title (PlbCapture *capture, const PlbTrack *track)
{
  const char *title = plb_track_get_title (track);

  if (is_owned_by_group (capture, track))
    return g_strdup (title);
  /* Under the heading GPU Workloads, a queue's name needs the room. */
  if (!is_series (track) && track->label[0] != '\0' && g_str_equal (title, track->group))
    return plb_track_dup_instance_name (capture, track);
  if (!is_series (track))
    return plb_track_dup_full_name (capture, track);
  if (!track->has_instance || track->parent == NULL || !plb_track_is_counter (track)
      || !g_str_equal (track->title, track->parent->title))
    return g_strdup (title);
  if (g_str_has_prefix (track->counter, PLB_PMU_PREFIX) || track->expression != NULL)
    /* Translators: %s is a chart's title, such as “Cycles”. */
    return g_strdup_printf (_ ("%s by Cluster"), title);
  if (g_str_has_prefix (track->counter, "cpu."))
    /* Translators: %s is a chart's title, such as “CPU Usage”. */
    return g_strdup_printf (_ ("%s by Core"), title);
  /* Translators: %s is the title of a chart that shows a total; this one shows its parts. */
  return g_strdup_printf (_ ("%s in Detail"), title);
}

/* Series with one id share a chart, unless each is under its process. Other tracks cannot, and ids repeat
 * when a thread's number does. */
static char *
dup_key (GHashTable *by_key, PlbCapture *capture, const PlbTrack *track)
{
  gboolean shares = is_series (track) && !plb_track_is_under_process (capture, track);
  g_autofree char *stem
      = g_strconcat (shares ? track->counter : track->id, shares && track->has_instance ? "[]" : "", NULL);
  char *key = g_strdup (stem);
  const PlbChart *taken;

  for (guint n = 2; (taken = g_hash_table_lookup (by_key, key)) != NULL
                    && !(shares && plb_chart_has_legend (taken)
                         && plb_chart_is_counter (taken) == plb_track_is_counter (track));
       n++)
    {
      g_free (key);
      key = g_strdup_printf ("%s#%u", stem, n);
    }
  return key;
}

/* Derived counters can share an axis only if they are alike. */
static char *
dup_shared_key (const PlbTrack *track)
{
  return g_strdup_printf ("chart:%s/%s/%s/%d", track->group, track->chart, track->unit, track->kind);
}

static PlbChart *
new_chart (PlbCapture *capture, const PlbTrack *track, const char *key, gboolean is_shared)
{
  PlbChart *self = g_new0 (PlbChart, 1);

  self->key = g_strdup (key);
  self->title = is_shared ? g_strdup (track->chart) : dup_title (capture, track);
  self->track = track;
  self->is_of_process = plb_track_is_under_process (capture, track);
  self->max_owners = PLB_CHART_MAX_OWNERS;
  self->series = g_array_new (FALSE, FALSE, sizeof (PlbChartSeries));
  self->all_series = g_array_new (FALSE, FALSE, sizeof (PlbChartSeries));
  g_array_set_clear_func (self->all_series, clear_series);
  if (!is_series (track))
    self->n_lanes = plb_capture_count_lanes (capture, track);
  return self;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  double first = ((const PlbChartSeries *) a)->weight;
  double second = ((const PlbChartSeries *) b)->weight;

  return (first < second) - (first > second);
}

static void
put_busiest_first (PlbChart *self, PlbCapture *capture)
{
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;

  for (guint i = 0; i < self->all_series->len; i++)
    {
      PlbChartSeries *series = &g_array_index (self->all_series, PlbChartSeries, i);
      PlbStats stats = plb_capture_measure (capture, series->track, 0, duration_ns);

      series->weight
          = plb_chart_is_counter (self)
                ? stats.mean * (double) stats.covered_ns
                : (double) plb_activity_estimate (capture, series->track, (PlbRange){ 0, MAX_TIME_NS });
    }
  g_array_sort (self->all_series, compare_weights);
}

static void
find_total (PlbChart *self, GHashTable *by_key)
{
  const PlbTrack *parent = self->track->parent;
  PlbChart *total = g_hash_table_lookup (by_key, parent != NULL ? parent->counter : self->track->counter);

  if (plb_chart_is_counter (self) && !self->is_of_process && self->track->has_instance && total != NULL
      && plb_chart_is_counter (total) && !total->track->has_instance && total->parts == NULL)
    {
      self->total = total;
      total->parts = self;
    }
}

static gboolean
gets_chart (PlbCapture *capture, const PlbTrack *track)
{
  /* Most programs print nothing, and an empty row would only take room. */
  if (track->kind == PLB_TRACK_LOG)
    return plb_capture_count (capture, track) > 0;
  /* In a recording, an empty row says that what was asked for never happened. */
  if (plb_capture_is_import (capture) && track->expression == NULL && plb_capture_count (capture, track) == 0)
    return FALSE;
  return is_series (track) || (track->kind == PLB_TRACK_SLICES && !plb_track_is_activity (track));
}

/* Returns: (transfer full) (nullable) */
static char *
dup_process_name (PlbCapture *capture, const PlbTrack *track)
{
  PlbOwner thread;
  PlbOwner process;

  return plb_capture_get_owner (capture, track->owner, &thread)
                 && plb_capture_get_owner (capture, thread.process, &process)
             ? g_strdup (process.name)
             : NULL;
}

static PlbChart *
new_frames_chart (PlbCapture *capture, const PlbTrack *track)
{
  PlbChart *self = new_chart (capture, track, "frames", FALSE);

  g_free (self->title);
  self->title = g_strdup (_ ("Frame Time"));
  self->frames = plb_frames_get (capture, track);
  self->is_of_process = FALSE;
  self->n_lanes = 1;
  g_array_append_vals (self->all_series, &(PlbChartSeries){ track, g_strdup ("") }, 1);
  return self;
}

GPtrArray *
plb_charts_list (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) threads = plb_activity_find_threads (tracks);
  const char *note = plb_capture_get_note (capture, PLB_NOTE_INPUTS);
  g_auto (GStrv) inputs = g_strsplit (note != NULL ? note : "", ",", -1);
  GPtrArray *charts = g_ptr_array_new_with_free_func (free_chart);
  const PlbTrack *frames = plb_frames_choose_track (capture);

  if (frames != NULL)
    g_ptr_array_add (charts, new_frames_chart (capture, frames));

  for (guint i = 0; i < tracks->len; i++)
    {
      PlbChartSeries series = { .track = tracks->pdata[i] };

      /* The frame timeline's slices have more to tell than their length. */
      if (!gets_chart (capture, series.track)
          || (series.track == frames && g_str_equal (frames->counter, PLB_FRAME_INTERVAL_ID)))
        continue;

      const PlbThreadActivity *activity = g_hash_table_lookup (threads, series.track);
      gboolean is_input = g_strv_contains ((const char *const *) inputs, series.track->counter);
      gboolean shares = series.track->chart != NULL && !is_input;
      g_autofree char *key = shares ? dup_shared_key (series.track) : dup_key (by_key, capture, series.track);
      PlbChart *chart = g_hash_table_lookup (by_key, key);

      if (activity != NULL)
        {
          series.activity = *activity;
          series.process = dup_process_name (capture, series.track);
        }
      if (chart == NULL)
        {
          chart = new_chart (capture, series.track, key, shares);
          chart->is_input = is_input;
          g_hash_table_insert (by_key, chart->key, chart);
          g_ptr_array_add (charts, chart);
        }
      series.name = shares ? g_strdup (plb_track_get_title (series.track))
                    : is_owned_by_group (capture, series.track)
                        ? g_strdup ("")
                        : plb_track_dup_instance_name (capture, series.track);
      series.color = chart->all_series->len;
      g_array_append_val (chart->all_series, series);
    }

  for (guint i = 0; i < charts->len; i++)
    {
      PlbChart *chart = charts->pdata[i];

      find_total (chart, by_key);
      chart->group_key = dup_group_key (chart);
      if (chart->track->owner != 0 && chart->all_series->len > PLB_N_SERIES_COLORS)
        put_busiest_first (chart, capture);
    }
  plb_charts_rank (charts, capture);
  return charts;
}

static gboolean
mentions (const char *text, const char *folded_filter)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);

  return strstr (folded, folded_filter) != NULL;
}

static PlbStyle
usual_style (const PlbChart *self)
{
  if (self->frames != NULL)
    return PLB_STYLE_FRAMES;
  if (plb_track_is_activity_lane (self->track))
    return PLB_STYLE_ACTIVITY;
  if (plb_chart_counts_samples (self))
    return PLB_STYLE_FILLED;
  if (!plb_chart_is_counter (self))
    return self->track->kind == PLB_TRACK_LOG ? PLB_STYLE_LOG : PLB_STYLE_SLICES;
  if (self->series->len > PLB_N_SERIES_COLORS)
    return PLB_STYLE_HEAT;
  /* Counts add up to something that means something; clocks, temperatures and different counters do not. */
  if (self->series->len > 1)
    return self->track->kind == PLB_TRACK_ACCUMULATING && self->track->chart == NULL ? PLB_STYLE_STACKED
                                                                                     : PLB_STYLE_LINE;
  return self->track->kind == PLB_TRACK_GAUGE && g_str_equal (self->track->unit, "bytes") ? PLB_STYLE_FILLED
                                                                                          : PLB_STYLE_LINE;
}

void
plb_chart_choose (PlbChart *self, const char *filter, gboolean all_owners, int style)
{
  guint n_all = self->all_series->len;
  gboolean is_named = filter[0] == '\0' || mentions (self->title, filter)
                      || mentions (self->track->counter, filter)
                      || mentions (plb_chart_get_group (self), filter);

  g_array_set_size (self->series, 0);
  for (guint i = 0; i < n_all; i++)
    {
      PlbChartSeries series = g_array_index (self->all_series, PlbChartSeries, i);

      if (!is_named && !mentions (series.name, filter)
          && (series.process == NULL || !mentions (series.process, filter)))
        continue;
      /* A series keeps the colour of its place among all, as long as there are enough colours. */
      if (n_all == 1)
        series.color = plb_palette_index_for_counter (series.track->counter);
      else if (n_all > PLB_N_SERIES_COLORS)
        series.color = self->series->len % PLB_N_SERIES_COLORS;
      g_array_append_val (self->series, series);
    }

  self->has_many = self->track->owner != 0 && self->series->len > self->max_owners;
  self->n_left_out = self->has_many && !all_owners ? self->series->len - self->max_owners : 0;
  g_array_set_size (self->series, self->series->len - self->n_left_out);
  self->style = style >= 0 && plb_chart_allows_style (self, style) ? (PlbStyle) style : usual_style (self);
}
