/* A timeline in words: for tooltips and for screen readers. */
#include "config.h"

#include "render/timeline-private.h"

#include <glib/gi18n.h>

/* Nobody listens to more, and each costs a measurement. */
#define MAX_SPOKEN_SERIES 32
#define MAX_SPOKEN_ROWS 200
#define MAX_SPOKEN_BOOKMARKS 20

char *
plb_format_count (const PlbTrack *track, guint64 count)
{
  g_autofree char *number = g_strdup_printf ("%'" G_GUINT64_FORMAT, count);

  if (track->kind == PLB_TRACK_LOG)
    return g_strdup_printf (ngettext ("%s line", "%s lines", count), number);
  return g_strdup_printf (ngettext ("%s slice", "%s slices", count), number);
}

char *
plb_timeline_dup_caveat (const PlbTimeline *self, const PlbChart *chart)
{
  guint64 n_lost = plb_chart_counts_samples (chart) ? plb_capture_get_info (self->capture).lost_samples : 0;
  double percent = 100;
  g_autofree char *figure = NULL;

  if (n_lost > 0)
    {
      figure = g_strdup_printf ("%'" G_GUINT64_FORMAT, n_lost);
      return g_strdup_printf (
          ngettext ("%s sample was lost, where hatched", "%s samples were lost, where hatched", n_lost),
          figure);
    }

  for (guint i = 0; i < chart->series->len && chart->track->owner == 0; i++)
    percent = MIN (percent,
                   plb_capture_get_counted_percent (self->capture, plb_chart_get_series (chart, i)->track));
  if (percent == 100)
    return NULL;
  figure = plb_format_value ("%", FALSE, percent);
  /* Translators: a hardware counter that took turns with others; %s is a percentage. */
  return g_strdup_printf (_ ("Estimate: scaled from %s of the time"), figure);
}

static char *
describe_bookmark (const PlbTimeline *self, const PlbBookmark *bookmark)
{
  g_autofree char *time = plb_timeline_format_time (self, bookmark->time_ns);
  g_autofree char *length = plb_format_duration (bookmark->end_ns - bookmark->time_ns);

  if (bookmark->end_ns > bookmark->time_ns)
    /* Translators: a bookmark's name, a time and a duration. */
    return g_strdup_printf (_ ("%s at %s, for %s"), bookmark->name, time, length);
  return g_strdup_printf (_ ("%s at %s"), bookmark->name, time);
}

static char *
describe_label (const PlbHit *hit)
{
  const PlbTrack *track = hit->row->chart->track;

  if (hit->row->is_group)
    return g_strdup (hit->row->title);
  if (hit->series != NULL && hit->series->track->chart != NULL)
    track = hit->series->track;
  else if (hit->series != NULL && hit->series->name[0] != '\0')
    return g_strdup_printf ("%s\n%s", hit->series->name, hit->series->track->id);
  return g_strchomp (g_strdup_printf ("%s (%s)\n%s%s%s",
                                      track->chart != NULL ? track->title : hit->row->title, track->counter,
                                      track->expression != NULL ? track->expression : "",
                                      track->expression != NULL ? "\n" : "", track->description));
}

static const char *
describe_arrow (const PlbRow *row)
{
  if (!plb_chart_has_legend (row->chart))
    return row->folded ? _ ("Show every depth") : _ ("Show only the outermost slices");
  if (row->chart->parts != NULL)
    return row->folded ? _ ("Show the parts of this total") : _ ("Show only the total");
  return row->folded ? _ ("Show all") : _ ("Show only the busiest");
}

/* A colour is hard to read as a number, and a thin lane has no legend. */
static char *
describe_heat (const PlbTimeline *self, const PlbHit *hit, double x)
{
  gint64 from_ns = plb_timeline_get_time_at (self, x);
  PlbStats stats = plb_capture_measure (self->capture, hit->series->track, from_ns,
                                        MAX (plb_timeline_get_time_at (self, x + 1), from_ns + 1));
  g_autofree char *mean = plb_reading_format (hit->row->chart, &stats, stats.mean);
  g_autofree char *peak = plb_reading_format (hit->row->chart, &stats, stats.max);
  const char *name = hit->series->name[0] != '\0' ? hit->series->name : hit->row->title;

  if (g_str_equal (mean, peak))
    return g_strdup_printf ("%s\n%s", name, plb_stats_are_known (&stats) ? mean : _ ("No data"));
  /* Translators: a core's or a thread's name, then two values. */
  return g_strdup_printf (_ ("%s\nMean %s, peak %s"), name, mean, peak);
}

char *
plb_timeline_dup_tooltip (const PlbTimeline *self, double x, double y)
{
  PlbHit hit = plb_timeline_hit (self, x, y);

  if (hit.zone == PLB_ZONE_BOOKMARK)
    return describe_bookmark (self, &hit.bookmark);
  if (hit.row == NULL)
    return NULL;
  if (hit.zone == PLB_ZONE_ARROW && !hit.row->is_group)
    return g_strdup (describe_arrow (hit.row));
  if (hit.zone == PLB_ZONE_LABEL && hit.row->chart->frames != NULL)
    return plb_timeline_describe_frames_label (self, hit.row->chart);
  if (hit.zone == PLB_ZONE_PLOT && !hit.row->is_group && hit.row->chart->frames != NULL)
    return plb_timeline_describe_frames (self, hit.row->chart, x);
  if (hit.zone == PLB_ZONE_ARROW || hit.zone == PLB_ZONE_LABEL)
    return describe_label (&hit);
  if (hit.zone == PLB_ZONE_PLOT && hit.series != NULL && plb_chart_is_heat_map (hit.row->chart))
    return describe_heat (self, &hit, x);
  if (hit.zone == PLB_ZONE_PLOT && hit.series != NULL && plb_chart_is_activity (hit.row->chart))
    return plb_timeline_describe_activity (self, hit.series, x);
  return plb_timeline_describe_point (self, x, y);
}

static void
append_values (const PlbTimeline *self, const PlbChart *chart, GString *text)
{
  guint n_spoken = MIN (chart->series->len, MAX_SPOKEN_SERIES);
  guint n_more = chart->series->len + chart->n_left_out - n_spoken;

  for (guint i = 0; i < n_spoken; i++)
    {
      const PlbChartSeries *series = plb_chart_get_series (chart, i);
      PlbStats stats = plb_timeline_read (self, series->track);
      g_autofree char *value = plb_format_value (plb_chart_is_activity (chart) ? "%" : series->track->unit,
                                                 series->track->kind == PLB_TRACK_ACCUMULATING, stats.mean);

      g_string_append_printf (text, "%s%s%s%s", i > 0 ? "; " : "", series->name,
                              series->name[0] != '\0' ? " " : "",
                              plb_stats_are_known (&stats) ? value : _ ("no data"));
    }
  if (n_more > 0)
    g_string_append_printf (text, ngettext ("; and %u more", "; and %u more", n_more), n_more);
}

/* The name and the values come first, since they are what a listener is after. */
static void
append_state (const PlbRow *row, GString *text)
{
  static const char *const styles[] = { N_ ("line chart"),
                                        N_ ("filled chart"),
                                        N_ ("stacked chart"),
                                        N_ ("heat map"),
                                        N_ ("slices"),
                                        N_ ("log"),
                                        N_ ("share of the time spent running"),
                                        N_ ("frame times") };

  g_string_append_printf (text, " (%s", _ (styles[row->chart->style]));
  if (row->pinned)
    g_string_append_printf (text, ", %s", _ ("pinned"));
  if (row->can_fold)
    g_string_append_printf (text, ", %s", row->folded ? _ ("folded") : _ ("unfolded"));
  g_string_append_c (text, ')');
}

static void
append_row (const PlbTimeline *self, const PlbRow *row, GString *text)
{
  g_autofree char *caveat = NULL;
  const char *hint;

  if (row->is_group)
    {
      g_string_append_printf (text, row->folded ? _ ("%s, folded group") : _ ("%s, group"), row->title);
      return;
    }

  hint = plb_timeline_get_hint (self, row->chart);
  g_string_append_printf (text, "%s: ", row->title);
  if (hint != NULL)
    g_string_append (text, hint);
  else if (plb_chart_has_legend (row->chart))
    append_values (self, row->chart, text);
  else
    {
      g_autofree char *count
          = row->chart->frames != NULL
                ? plb_timeline_speak_frames (self, row->chart)
                : plb_format_count (row->chart->track, plb_capture_count (self->capture, row->chart->track));

      g_string_append (text, count);
    }
  if ((caveat = plb_timeline_dup_caveat (self, row->chart)) != NULL)
    g_string_append_printf (text, ". %s", caveat);
}

static void
append_range (const PlbTimeline *self, GString *text)
{
  PlbRange range = plb_timeline_get_range (self);
  PlbReading reading = plb_timeline_get_reading (self);
  g_autofree char *from = plb_timeline_format_time (self, range.start_ns);
  g_autofree char *to = plb_timeline_format_time (self, range.end_ns);
  g_autofree char *cursor = plb_timeline_format_time (self, plb_timeline_get_cursor (self).start_ns);

  g_string_append_printf (text, _ ("Showing %s to %s."), from, to);
  g_string_append_c (text, ' ');
  if (reading == PLB_READING_CURSOR)
    g_string_append_printf (text, _ ("Values at %s."), cursor);
  else
    g_string_append (text, reading == PLB_READING_LATEST ? _ ("Latest values.") : _ ("Mean values."));
}

static void
append_selection (const PlbTimeline *self, GString *text)
{
  g_autofree char *from = plb_timeline_format_time (self, self->selection.start_ns);
  g_autofree char *to = plb_timeline_format_time (self, self->selection.end_ns);
  g_autofree char *length = plb_format_duration (self->selection.end_ns - self->selection.start_ns);

  g_string_append_c (text, '\n');
  /* Translators: two times, and the duration between them. */
  g_string_append_printf (text, _ ("Selected %s to %s: %s."), from, to, length);
}

static void
append_bookmarks (const PlbTimeline *self, GString *text)
{
  const PlbBookmark *visited = plb_timeline_get_bookmark (self);
  PlbRange range = plb_timeline_get_range (self);
  guint n_spoken = 0;

  for (guint i = 0; i < self->bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (self->bookmarks, PlbBookmark, i);
      g_autofree char *words = NULL;

      if (bookmark != visited
          && (bookmark->end_ns < range.start_ns || bookmark->time_ns > range.end_ns
              || n_spoken++ >= MAX_SPOKEN_BOOKMARKS))
        continue;
      words = describe_bookmark (self, bookmark);
      g_string_append_c (text, '\n');
      g_string_append_printf (text, bookmark == visited ? _ ("Chosen bookmark: %s") : _ ("Bookmark: %s"),
                              words);
    }
}

char *
plb_timeline_describe (const PlbTimeline *self)
{
  g_autoptr (GPtrArray) hidden = plb_timeline_list_hidden (self);
  const PlbRow *row = plb_timeline_get_focus (self);
  GString *text = g_string_new (NULL);

  if (row != NULL)
    {
      g_string_append (text, _ ("Chosen: "));
      append_row (self, row, text);
      if (!row->is_group)
        append_state (row, text);
      g_string_append_c (text, '\n');
    }

  append_range (self, text);
  if (plb_timeline_has_selection (self))
    append_selection (self, text);
  append_bookmarks (self, text);

  for (int i = 0; i < MAX_SPOKEN_ROWS && (row = plb_layout_get_row (&self->layout, i)) != NULL; i++)
    {
      g_string_append_printf (text, "\n%s", row->pinned ? _ ("Pinned: ") : "");
      append_row (self, row, text);
    }
  if (hidden->len > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, ngettext ("%u track is hidden.", "%u tracks are hidden.", hidden->len),
                              hidden->len);
    }
  return g_string_free (text, FALSE);
}
