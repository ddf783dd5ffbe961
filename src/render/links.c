/* Flows: the slice under the pointer, or else the one that a table's row led to, and those that it is linked
 * with. */
#include "render/drawing.h"

#define OUTLINE 2

static void
take_marked (const PlbRun *run, gpointer user_data)
{
  PlbSliceLink *link = user_data;

  /* A range may have cut the slice that a row stands for. */
  if (run->start_ns <= link->range.start_ns && run->end_ns >= link->range.end_ns
      && (run->start_ns == link->range.start_ns || run->end_ns == link->range.end_ns))
    link->number = run->number;
}

static gboolean
find_marked (const PlbTimeline *self, PlbSliceLink *out_link)
{
  const PlbTrack *track = self->marked_track;

  if (!self->has_mark || track == NULL || track->kind != PLB_TRACK_SLICES)
    return FALSE;
  for (guint lane = 0; lane < plb_capture_count_lanes (self->capture, track); lane++)
    {
      *out_link = (PlbSliceLink){ track, lane, self->mark, G_MAXUINT64 };
      plb_capture_fold (self->capture, track, lane, self->mark.start_ns, self->mark.start_ns + 1, 0,
                        PLB_SHARP, take_marked, out_link);
      if (out_link->number != G_MAXUINT64)
        return TRUE;
    }
  return FALSE;
}

/* While the view moves, a new slice comes under the pointer with each frame. */
static gboolean
has_links (const PlbDrawing *drawing, const PlbSliceLink *origin)
{
  PlbDrawCache *cache = drawing->cache;
  guint revision = drawing->timeline->revision;

  if (cache->links != NULL && cache->linked_number == origin->number
      && (cache->linked_revision == revision || drawing->is_moving))
    return cache->links->len > 0;
  if (drawing->is_moving)
    return FALSE;

  g_clear_pointer (&cache->links, g_array_unref);
  cache->links = plb_slice_dup_links (drawing->timeline->capture, origin->number);
  cache->linked_number = origin->number;
  cache->linked_revision = revision;
  return cache->links->len > 0;
}

/* Returns: FALSE if it has no row. A row that is scrolled out of sight gives a box that is out of sight too.
 */
static gboolean
find_box (const PlbDrawing *drawing, const PlbSliceLink *link, cairo_rectangle_int_t *out_box)
{
  const PlbLayout *layout = drawing->layout;
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    if (!row->is_group && row->chart->track == link->track && row->chart->style == PLB_STYLE_SLICES)
      {
        guint lane = MIN (link->lane, plb_row_count_lanes (row) - 1);
        int offset = plb_layout_get_series_offset (layout, row, lane);
        int top = plb_layout_get_row_top (layout, row) + offset;
        int left = plb_drawing_get_x (drawing, link->range.start_ns);

        if (!row->sticks && top < PLB_HEADER_HEIGHT + layout->pinned_height)
          top = MIN (top, layout->pinned_height > 0 ? -row->height : top);
        *out_box
            = (cairo_rectangle_int_t){ left, top,
                                       MAX (plb_drawing_get_x (drawing, link->range.end_ns) - left, OUTLINE),
                                       plb_layout_get_series_offset (layout, row, lane + 1) - offset - 1 };
        return TRUE;
      }
  return FALSE;
}

static void
fill_in_plot (const PlbDrawing *drawing, int x, int y, int width, int height)
{
  int left = MAX (x, drawing->left);

  if (x + width > left)
    plb_painter_fill (drawing->painter, drawing->palette->text, left, y, x + width - left, height);
}

static void
outline (const PlbDrawing *drawing, cairo_rectangle_int_t box)
{
  fill_in_plot (drawing, box.x, box.y, box.width, OUTLINE);
  fill_in_plot (drawing, box.x, box.y + box.height - OUTLINE, box.width, OUTLINE);
  fill_in_plot (drawing, box.x, box.y, OUTLINE, box.height);
  fill_in_plot (drawing, box.x + box.width - OUTLINE, box.y, OUTLINE, box.height);
}

/* From the earlier one's start to the edge of the later one's lane, and along that, clear of any text. */
static void
join (const PlbDrawing *drawing, cairo_rectangle_int_t from, cairo_rectangle_int_t to)
{
  int from_y = to.y > from.y ? from.y + from.height : from.y;
  int to_y = to.y > from.y ? to.y : to.y + to.height - 1;

  fill_in_plot (drawing, from.x, MIN (from_y, to_y), 1, ABS (to_y - from_y));
  fill_in_plot (drawing, from.x, to_y, to.x - from.x, 1);
}

void
plb_draw_links (const PlbDrawing *drawing)
{
  const PlbTimeline *timeline = drawing->timeline;
  PlbSliceLink origin;
  cairo_rectangle_int_t own;
  cairo_rectangle_int_t other;

  if (!(timeline->has_pointer
        && plb_timeline_pick_slice (timeline, timeline->pointer_x, timeline->pointer_y, &origin))
      && !find_marked (timeline, &origin))
    return;
  if (!has_links (drawing, &origin) || !find_box (drawing, &origin, &own))
    return;

  outline (drawing, own);
  for (guint i = 0; i < drawing->cache->links->len; i++)
    {
      const PlbSliceLink *link = &g_array_index (drawing->cache->links, PlbSliceLink, i);

      if (!find_box (drawing, link, &other))
        continue;
      outline (drawing, other);
      join (drawing, other.x < own.x ? other : own, other.x < own.x ? own : other);
    }
}
