/* Selecting, and going to a bookmark or to a table row's place. */
#include "render/timeline-private.h"

#include <math.h>

/* How many times its own length shows on each side of one point of a counter. */
#define POINT_CONTEXT 15
/* And of a frame. */
#define FRAME_CONTEXT 2

static gboolean
is_in_view (const PlbTimeline *self, gint64 time_ns)
{
  PlbRange range = plb_timeline_get_range (self);

  return time_ns >= range.start_ns && time_ns <= range.end_ns;
}

static gint64
get_middle (const PlbTimeline *self)
{
  PlbRange range = plb_timeline_get_range (self);

  return (range.start_ns + MIN (range.end_ns, self->viewport.end_ns)) / 2;
}

void
plb_timeline_select (PlbTimeline *self, gint64 anchor_ns, gint64 moving_ns)
{
  anchor_ns = CLAMP (anchor_ns, 0, self->viewport.end_ns);
  moving_ns = CLAMP (moving_ns, 0, self->viewport.end_ns);
  self->selection = anchor_ns == moving_ns
                        ? (PlbRange){ 0, 0 }
                        : (PlbRange){ MIN (anchor_ns, moving_ns), MAX (anchor_ns, moving_ns) };
  self->start_moved_last = moving_ns < anchor_ns;
  self->has_mark = FALSE;
  self->marked_track = NULL;
}

gboolean
plb_timeline_has_selection (const PlbTimeline *self)
{
  return self->selection.end_ns > self->selection.start_ns;
}

/* To the decimals that are shown, so that typing those gives the same range. */
static gint64
round_time (const PlbTimeline *self, gint64 time_ns)
{
  gint64 unit_ns = 1;

  while (unit_ns < 1000000000 && (double) unit_ns * 10 <= plb_timeline_get_pixel_ns (self))
    unit_ns *= 10;
  return (time_ns + unit_ns / 2) / unit_ns * unit_ns;
}

void
plb_timeline_extend_selection (PlbTimeline *self, double widths)
{
  const PlbBookmark *bookmark = plb_timeline_get_bookmark (self);
  double end_ns = (double) self->viewport.end_ns;
  double step_ns = copysign (MAX (fabs (widths) * (double) self->viewport.span_ns, 1), widths);
  gint64 anchor_ns = bookmark != NULL ? bookmark->time_ns : round_time (self, get_middle (self));
  gint64 moving_ns = anchor_ns;
  PlbRange range = plb_timeline_get_range (self);

  if (plb_timeline_has_selection (self))
    {
      anchor_ns = self->start_moved_last ? self->selection.end_ns : self->selection.start_ns;
      moving_ns = self->start_moved_last ? self->selection.start_ns : self->selection.end_ns;
    }
  moving_ns = CLAMP (round_time (self, moving_ns + llround (CLAMP (step_ns, -end_ns, end_ns))), 0,
                     self->viewport.end_ns);
  plb_timeline_select (self, anchor_ns, moving_ns);

  if (!is_in_view (self, moving_ns))
    plb_viewport_move_to (
        &self->viewport,
        (double) (moving_ns < range.start_ns ? moving_ns : moving_ns - self->viewport.span_ns));
}

void
plb_timeline_fit_selection (PlbTimeline *self)
{
  if (plb_timeline_has_selection (self))
    plb_viewport_frame (&self->viewport, self->selection);
}

static gboolean
shows (const PlbTimeline *self, const PlbChart *chart, const PlbTrack *track)
{
  return plb_layout_lookup (&self->layout, chart->key) != NULL && plb_chart_find_series (chart, track) >= 0;
}

static void
unfold (PlbArrangement *arrangement, const char *key, gboolean folded_at_first)
{
  PlbRowChoices *choices = plb_arrangement_edit (arrangement, key);

  choices->hidden = FALSE;
  choices->folded = folded_at_first ? FALSE : -1;
}

/* Changes no more than it must. Returns: FALSE if that includes the filter */
static gboolean
uncover (PlbTimeline *self, const PlbChart *chart, const PlbTrack *track)
{
  PlbLayout *layout = &self->layout;
  PlbArrangement *arrangement = &layout->arrangement;
  gboolean is_pinned = plb_keys_contain (arrangement->pinned, chart->key);
  gboolean keeps_filter = plb_chart_find_series (chart, track) >= 0 || layout->filter[0] == '\0';

  if (!keeps_filter)
    plb_timeline_set_filter (self, "");
  plb_arrangement_edit (arrangement, chart->key)->hidden = FALSE;
  if (plb_chart_find_series (chart, track) < 0)
    unfold (arrangement, chart->key, TRUE);
  if (!is_pinned && chart->total != NULL)
    {
      unfold (arrangement, chart->total->key, TRUE);
      is_pinned = plb_keys_contain (arrangement->pinned, chart->total->key);
    }
  if (!is_pinned)
    unfold (arrangement, chart->group_key, chart->group_starts_folded);
  plb_layout_rebuild (layout);
  return keeps_filter;
}

static gboolean
reveal_track (PlbTimeline *self, const PlbTrack *track)
{
  PlbLayout *layout = &self->layout;
  const PlbChart *chart = NULL;
  gboolean keeps_filter;
  const PlbRow *row;

  for (guint i = 0; chart == NULL && i < layout->charts->len; i++)
    if (plb_chart_has_track (layout->charts->pdata[i], track))
      chart = layout->charts->pdata[i];
  if (chart == NULL)
    return TRUE;

  keeps_filter = shows (self, chart, track) || uncover (self, chart, track);
  if (chart->style == PLB_STYLE_SLICES)
    {
      unfold (&layout->arrangement, chart->key, chart->starts_folded);
      plb_layout_rebuild (layout);
    }

  row = plb_layout_lookup (layout, chart->key);
  plb_timeline_set_focus (self, row);
  plb_layout_scroll_to_row (layout, row);
  if (plb_chart_has_series_lanes (chart))
    {
      int offset = plb_layout_get_series_offset (layout, row, plb_chart_find_series (chart, track));

      plb_layout_scroll_to_part (layout, row, offset, MIN (2 * layout->line_height, row->height - offset));
    }
  return keeps_filter;
}

/* A spike is only a spike beside its neighbours. */
static PlbRange
add_context (const PlbTimeline *self, const PlbTrack *track, PlbRange range)
{
  double margin_ns = MIN (POINT_CONTEXT * ((double) range.end_ns - (double) range.start_ns),
                          (double) self->viewport.end_ns);

  if (track != NULL && track == plb_frames_choose_track (self->capture))
    {
      margin_ns *= (double) FRAME_CONTEXT / POINT_CONTEXT;
      return (PlbRange){ range.start_ns - (gint64) margin_ns, range.end_ns + (gint64) margin_ns };
    }
  if (track == NULL || !plb_track_is_counter (track) || range.end_ns > self->viewport.end_ns + 1
      || plb_capture_measure (self->capture, track, range.start_ns, range.end_ns).count > 2)
    return range;
  return (PlbRange){ range.start_ns - (gint64) margin_ns, range.end_ns + (gint64) margin_ns };
}

gboolean
plb_timeline_reveal (PlbTimeline *self, const PlbTrack *track, PlbRange range)
{
  self->marked_track = track;
  self->mark = (PlbRange){ range.start_ns, MAX (range.start_ns, range.end_ns) };
  self->has_mark = range.start_ns >= 0;
  if (self->has_mark && range.end_ns > range.start_ns)
    plb_viewport_frame (&self->viewport, add_context (self, track, range));
  else if (self->has_mark)
    plb_viewport_reveal (&self->viewport, range.start_ns);
  return track == NULL || reveal_track (self, track);
}

const PlbBookmark *
plb_timeline_get_bookmark (const PlbTimeline *self)
{
  for (guint i = 0; self->visited.name != NULL && i < self->bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (self->bookmarks, PlbBookmark, i);

      if (bookmark->id == self->visited.id
          && (bookmark->id != 0 || bookmark->time_ns == self->visited.time_ns))
        return is_in_view (self, CLAMP (bookmark->time_ns, 0, self->viewport.end_ns)) ? bookmark : NULL;
    }
  return NULL;
}

gboolean
plb_timeline_go_to_bookmark (PlbTimeline *self, int direction)
{
  const PlbBookmark *all = (const PlbBookmark *) (gconstpointer) self->bookmarks->data;
  const PlbBookmark *visited = plb_timeline_get_bookmark (self);
  PlbRange range = plb_timeline_get_range (self);
  gint64 count = self->bookmarks->len;
  gint64 index = direction < 0 ? count - 1 : 0;

  /* With none to go on from, those in view come first. */
  if (visited != NULL)
    index = visited - all + (direction < 0 ? -1 : 1);
  else if (direction < 0)
    while (index >= 0 && MIN (all[index].time_ns, self->viewport.end_ns) > range.end_ns)
      index--;
  else
    while (index < count && MAX (all[index].time_ns, 0) < range.start_ns)
      index++;
  if (index < 0 || index >= count)
    return FALSE;

  self->visited = all[index];
  plb_viewport_reveal (&self->viewport, all[index].time_ns);
  return TRUE;
}

gint64
plb_timeline_get_bookmark_time (const PlbTimeline *self)
{
  PlbRange cursor = plb_timeline_get_cursor (self);

  if (plb_viewport_is_following (&self->viewport))
    return self->viewport.end_ns;
  if (cursor.end_ns > 0)
    return cursor.start_ns;
  if (plb_timeline_has_selection (self) && is_in_view (self, self->selection.start_ns))
    return self->selection.start_ns;
  return get_middle (self);
}
