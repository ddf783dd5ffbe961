/* What lies under a point. */
#include "config.h"

#include "render/timeline-private.h"

#include <glib/gi18n.h>
#include <math.h>

/* How near the pointer must be, in pixels. */
#define HANDLE_REACH 4
#define BOOKMARK_REACH 6
#define RUN_REACH 5
#define MIN_WINDOW_WIDTH 3
#define MAX_ARGUMENTS 20
#define MAX_LINKS 4
#define MAX_TEXT_LENGTH 400

static gint64
time_at (const PlbTimeline *self, PlbRange range, double x)
{
  double fraction
      = (x - plb_layout_get_label_width (&self->layout)) / plb_layout_get_plot_width (&self->layout);
  double offset_ns = fraction * (double) (range.end_ns - range.start_ns);

  return range.start_ns + llround (CLAMP (offset_ns, -0x1p61, 0x1p61));
}

static double
x_of (const PlbTimeline *self, PlbRange range, gint64 time_ns)
{
  double offset_ns = (double) time_ns - (double) range.start_ns;

  return plb_layout_get_label_width (&self->layout)
         + offset_ns * plb_layout_get_plot_width (&self->layout) / (double) (range.end_ns - range.start_ns);
}

gint64
plb_timeline_get_time_at (const PlbTimeline *self, double x)
{
  return time_at (self, plb_timeline_get_range (self), x);
}

double
plb_timeline_get_x (const PlbTimeline *self, gint64 time_ns)
{
  return x_of (self, plb_timeline_get_range (self), time_ns);
}

PlbRange
plb_timeline_get_whole (const PlbTimeline *self)
{
  return (PlbRange){ 0, MAX (self->viewport.end_ns, self->viewport.from_ns + self->viewport.span_ns) };
}

gint64
plb_timeline_get_overview_time_at (const PlbTimeline *self, double x)
{
  return time_at (self, plb_timeline_get_whole (self), x);
}

void
plb_timeline_get_overview_window (const PlbTimeline *self, int *out_left, int *out_right)
{
  PlbRange whole = plb_timeline_get_whole (self);
  int left = (int) lround (x_of (self, whole, self->viewport.from_ns));
  int right = (int) lround (x_of (self, whole, self->viewport.from_ns + self->viewport.span_ns));

  if (right - left < MIN_WINDOW_WIDTH)
    {
      left = MAX (MIN (left - 1, self->layout.width - MIN_WINDOW_WIDTH),
                  plb_layout_get_label_width (&self->layout));
      right = left + MIN_WINDOW_WIDTH;
    }
  *out_left = left;
  *out_right = right;
}

static PlbZone
overview_zone (const PlbTimeline *self, double x)
{
  int left;
  int right;

  plb_timeline_get_overview_window (self, &left, &right);
  /* A window too narrow for three zones can still be moved. */
  if (right - left >= 4 * HANDLE_REACH && fabs (x - left) <= HANDLE_REACH)
    return PLB_ZONE_OVERVIEW_START;
  if (right - left >= 4 * HANDLE_REACH && fabs (x - right) <= HANDLE_REACH)
    return PLB_ZONE_OVERVIEW_END;
  return x >= left - HANDLE_REACH && x <= right + HANDLE_REACH ? PLB_ZONE_OVERVIEW_WINDOW : PLB_ZONE_OVERVIEW;
}

static void
hit_bookmark (const PlbTimeline *self, double x, PlbHit *hit)
{
  double nearest = BOOKMARK_REACH;

  for (guint i = 0; i < self->bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (self->bookmarks, PlbBookmark, i);
      double distance = fabs (plb_timeline_get_x (self, bookmark->time_ns) - x);
      gboolean is_own = bookmark->id != 0;
      gboolean has_own = hit->bookmark.id != 0;

      /* The user's own are drawn on top. */
      if (distance >= BOOKMARK_REACH || (is_own == has_own ? distance >= nearest : has_own))
        continue;
      nearest = distance;
      hit->zone = PLB_ZONE_BOOKMARK;
      hit->bookmark = *bookmark;
    }
}

static void
hit_handle (const PlbTimeline *self, double x, PlbHit *hit)
{
  double start = plb_timeline_get_x (self, self->selection.start_ns);
  double end = plb_timeline_get_x (self, self->selection.end_ns);

  if (plb_timeline_has_selection (self) && MIN (fabs (x - start), fabs (x - end)) <= HANDLE_REACH)
    hit->zone = x < (start + end) / 2 ? PLB_ZONE_SELECTION_START : PLB_ZONE_SELECTION_END;
}

PlbHit
plb_timeline_hit (const PlbTimeline *self, double x, double y)
{
  PlbHit hit = plb_layout_hit (&self->layout, x, y);

  if (hit.zone == PLB_ZONE_OVERVIEW)
    hit.zone = overview_zone (self, x);
  if (hit.zone == PLB_ZONE_RULER)
    hit_bookmark (self, x, &hit);
  if (hit.zone == PLB_ZONE_RULER || hit.zone == PLB_ZONE_PLOT)
    hit_handle (self, x, &hit);
  return hit;
}

typedef struct
{
  double time_ns;
  double reach_ns;
  double distance_ns;
  guint lane;
  PlbRun run; /* its count is 0 until one is found, and its name is not valid */
  char name[MAX_TEXT_LENGTH];
} Pick;

static void
consider_run (const PlbRun *run, gpointer user_data)
{
  Pick *self = user_data;
  double distance_ns
      = MAX (MAX ((double) run->start_ns - self->time_ns, self->time_ns - (double) run->end_ns), 0);
  gboolean nearer = distance_ns < self->distance_ns
                    || (distance_ns == self->distance_ns && run->longest_ns < self->run.longest_ns);

  /* A grave line's mark is wider than its neighbours', and covers them. */
  if (self->run.count > 0 && run->level != self->run.level
      && MAX (run->level, self->run.level) >= PLB_LOG_WARNING)
    nearer = run->level > self->run.level;
  if (distance_ns > self->reach_ns || (self->run.count > 0 && !nearer))
    return;
  self->distance_ns = distance_ns;
  self->run = *run;
  g_strlcpy (self->name, run->name, sizeof self->name);
}

/* Returns: (nullable): the track of what it found */
static const PlbTrack *
pick (const PlbTimeline *self, double x, double y, Pick *out_pick)
{
  PlbHit hit = plb_layout_hit (&self->layout, x, y);
  double pixel_ns = plb_timeline_get_pixel_ns (self);
  int pitch;
  int lane;

  if (hit.zone != PLB_ZONE_PLOT || hit.row == NULL || plb_chart_has_legend (hit.row->chart)
      || hit.row->chart->frames != NULL || (lane = plb_layout_find_series (&self->layout, hit.row, y)) < 0)
    return NULL;

  pitch = plb_layout_get_series_offset (&self->layout, hit.row, 1)
          - plb_layout_get_series_offset (&self->layout, hit.row, 0);
  *out_pick = (Pick){
    .time_ns = (double) plb_timeline_get_range (self).start_ns
               + (x - plb_layout_get_label_width (&self->layout)) * pixel_ns,
    .reach_ns = RUN_REACH * pixel_ns,
    .lane = (guint) lane,
  };
  plb_capture_fold (self->capture, hit.row->chart->track, lane,
                    plb_timeline_get_time_at (self, x - RUN_REACH) - 1,
                    plb_timeline_get_time_at (self, x + RUN_REACH) + 2,
                    plb_get_fold_resolution (pixel_ns, pitch), PLB_SHARP, consider_run, out_pick);
  return out_pick->run.count > 0 ? hit.row->chart->track : NULL;
}

gboolean
plb_timeline_pick_slice (const PlbTimeline *self, double x, double y, PlbSliceLink *out_slice)
{
  Pick found;
  const PlbTrack *track = pick (self, x, y, &found);

  if (track == NULL || track->kind != PLB_TRACK_SLICES)
    return FALSE;
  *out_slice
      = (PlbSliceLink){ track, found.lane, { found.run.start_ns, found.run.end_ns }, found.run.number };
  return TRUE;
}

gboolean
plb_timeline_pick (const PlbTimeline *self, double x, double y, PlbRange *out_range)
{
  PlbHit hit = plb_layout_hit (&self->layout, x, y);
  Pick found;

  if (hit.zone == PLB_ZONE_PLOT && hit.series != NULL && plb_chart_is_activity (hit.row->chart))
    return plb_timeline_pick_activity (self, hit.series, x, out_range);
  if (hit.zone == PLB_ZONE_PLOT && hit.row != NULL && !hit.row->is_group && hit.row->chart->frames != NULL)
    {
      PlbFrameSum sum = plb_timeline_pick_frames (self, hit.row->chart, x);

      *out_range = (PlbRange){ sum.longest.start_ns, sum.longest.start_ns + sum.longest.duration_ns };
      return sum.count > 0;
    }
  if (pick (self, x, y, &found) == NULL)
    return FALSE;
  *out_range = (PlbRange){ found.run.start_ns, found.run.end_ns };
  return TRUE;
}

/* Text from a device can be of any length, and need not be UTF-8. */
static void
append_text (GString *text, const char *more)
{
  g_autofree char *start = g_strndup (more, 4 * MAX_TEXT_LENGTH + 1);
  g_autofree char *valid = g_strchomp (g_utf8_make_valid (start, -1));

  if (g_utf8_strlen (valid, -1) > MAX_TEXT_LENGTH)
    g_string_append_printf (text, "%.*s…", (int) (g_utf8_offset_to_pointer (valid, MAX_TEXT_LENGTH) - valid),
                            valid);
  else
    g_string_append (text, valid);
}

static void
append_arguments (const PlbSlice *slice, void *user_data)
{
  GString *text = user_data;

  for (gsize i = 0; i < MIN (slice->n_arguments, MAX_ARGUMENTS); i++)
    {
      const PlbArgument *argument = &slice->arguments[i];

      g_string_append_c (text, '\n');
      append_text (text, argument->name);
      g_string_append (text, ": ");
      if (argument->type == PLB_ARGUMENT_INT)
        g_string_append_printf (text, "%" G_GINT64_FORMAT, argument->integer);
      else if (argument->type == PLB_ARGUMENT_DOUBLE)
        g_string_append_printf (text, "%g", argument->real);
      else
        append_text (text, argument->string);
    }
  if (slice->n_arguments > MAX_ARGUMENTS)
    g_string_append (text, "\n…");
}

static void
append_name (const PlbSlice *slice, void *text)
{
  append_text (text, slice->name);
}

static void
append_links (const PlbTimeline *self, const PlbRun *run, GString *text)
{
  g_autoptr (GArray) links = plb_slice_dup_links (self->capture, run->number);

  for (guint i = 0; i < MIN (links->len, MAX_LINKS); i++)
    {
      const PlbSliceLink *link = &g_array_index (links, PlbSliceLink, i);
      g_autoptr (GString) name = g_string_new (NULL);
      g_autofree char *lead = plb_format_duration (ABS (link->range.start_ns - run->start_ns));

      plb_capture_visit_slice (self->capture, link->number, append_name, name);
      g_string_append_c (text, '\n');
      g_string_append_printf (text,
                              /* Translators: a slice's name, then a duration. */
                              link->range.start_ns < run->start_ns ? _ ("From %s, %s earlier")
                                                                   : _ ("Leads to %s, %s later"),
                              name->str, lead);
    }
  if (links->len > MAX_LINKS)
    g_string_append (text, "\n…");
}

static void
describe_slice (const PlbTimeline *self, const Pick *found, const char *time, GString *text)
{
  g_autofree char *duration = plb_format_duration (found->run.longest_ns);

  append_text (text, found->name);
  g_string_append_c (text, '\n');
  if (found->run.count > 1)
    g_string_append (text, duration);
  else if (found->run.is_open)
    /* Translators: a duration, then a time. */
    g_string_append_printf (text, _ ("At least %s, from %s: it has not ended"), duration, time);
  else if (found->run.longest_ns == 0)
    g_string_append_printf (text, _ ("An instant at %s"), time);
  else
    /* Translators: a duration, then a time. */
    g_string_append_printf (text, _ ("%s, from %s"), duration, time);
  plb_capture_visit_slice (self->capture, found->run.number, append_arguments, text);
  append_links (self, &found->run, text);
}

static const char *
get_level_name (int level)
{
  static const char *const names[]
      = { N_ ("Verbose"), N_ ("Debug"), N_ ("Info"), N_ ("Warning"), N_ ("Error"), N_ ("Fatal") };

  return _ (names[CLAMP (level, PLB_LOG_VERBOSE, PLB_LOG_FATAL) - PLB_LOG_VERBOSE]);
}

static void
describe_line (const PlbTimeline *self, const Pick *found, GString *text)
{
  g_autoptr (GArray) lines = plb_capture_dup_lines (self->capture, found->run.number, 1);
  g_autofree char *time = NULL;
  const PlbLogLine *line;

  if (lines->len == 0)
    return;

  line = &g_array_index (lines, PlbLogLine, 0);
  time = plb_timeline_format_time (self, line->time_ns);
  /* Translators: a log line's level, such as “Warning”, then a time. */
  g_string_append_printf (text, _ ("%s at %s"), get_level_name (line->level), time);
  g_string_append_c (text, '\n');
  append_text (text, line->tag);
  g_string_append (text, line->tag[0] != '\0' ? ": " : "");
  append_text (text, line->text);
}

char *
plb_timeline_describe_point (const PlbTimeline *self, double x, double y)
{
  Pick found;
  const PlbTrack *track = pick (self, x, y, &found);
  g_autofree char *time = NULL;
  GString *text;

  if (track == NULL)
    return NULL;

  text = g_string_new (NULL);
  time = plb_timeline_format_time (self, found.run.start_ns);
  if (found.run.count > 1)
    {
      g_autofree char *count = plb_format_count (track, found.run.count);

      /* Translators: “12 lines” or “12 slices”, then a time. One of them follows. */
      g_string_append_printf (text,
                              track->kind == PLB_TRACK_LOG ? _ ("%s from %s. The gravest:")
                                                           : _ ("%s from %s. The longest:"),
                              count, time);
      g_string_append_c (text, '\n');
    }
  if (track->kind == PLB_TRACK_LOG)
    describe_line (self, &found, text);
  else
    describe_slice (self, &found, time, text);
  return g_string_free (text, FALSE);
}
