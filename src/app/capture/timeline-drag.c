#include "app/capture/timeline-drag.h"

#include <math.h>

/* A click moves the pointer by up to this much. */
#define CLICK_SLACK 3
#define MAX_SCROLL_STEP 48

static gint64
farther_end (PlbRange range, gint64 time_ns)
{
  return time_ns - range.start_ns < range.end_ns - time_ns ? range.end_ns : range.start_ns;
}

/* Rounded to the decimals that are shown, so that the same figures on the command line give the same range.
 */
static gint64
round_time_at (const PlbTimeline *timeline, double x)
{
  gint64 pixel_ns = timeline->viewport.span_ns / plb_layout_get_plot_width (&timeline->layout);
  gint64 unit_ns = 1;

  while (unit_ns * 10 <= pixel_ns)
    unit_ns *= 10;
  return (plb_timeline_get_time_at (timeline, x) + unit_ns / 2) / unit_ns * unit_ns;
}

static void
begin_in_overview (PlbDrag *self, PlbTimeline *timeline, PlbZone zone)
{
  PlbRange view = plb_timeline_get_range (timeline);
  gint64 time_ns = plb_timeline_get_overview_time_at (timeline, self->x);

  self->kind = PLB_DRAG_WINDOW_EDGE;
  if (zone == PLB_ZONE_OVERVIEW_START)
    self->anchor_ns = view.end_ns;
  else if (zone == PLB_ZONE_OVERVIEW_END)
    self->anchor_ns = view.start_ns;
  /* A window that fills the overview has nowhere to go, so the drag draws a new one. */
  else if (timeline->viewport.span_ns >= timeline->viewport.end_ns)
    self->anchor_ns = time_ns;
  else
    {
      self->kind = PLB_DRAG_WINDOW;
      self->anchor_ns = zone == PLB_ZONE_OVERVIEW ? timeline->viewport.span_ns / 2 : time_ns - view.start_ns;
      if (zone == PLB_ZONE_OVERVIEW)
        plb_viewport_move_to (&timeline->viewport, (double) (time_ns - self->anchor_ns));
    }
}

static void
begin_selecting (PlbDrag *self, PlbTimeline *timeline, PlbZone zone, gboolean extends)
{
  gint64 time_ns = round_time_at (timeline, self->x);

  self->kind = PLB_DRAG_SELECT;
  if (zone == PLB_ZONE_SELECTION_START)
    self->anchor_ns = timeline->selection.end_ns;
  else if (zone == PLB_ZONE_SELECTION_END)
    self->anchor_ns = timeline->selection.start_ns;
  else if (extends && plb_timeline_has_selection (timeline))
    {
      self->anchor_ns = farther_end (timeline->selection, time_ns);
      self->has_moved = TRUE;
      plb_timeline_select (timeline, self->anchor_ns, time_ns);
    }
  else
    self->anchor_ns = time_ns;
}

void
plb_drag_begin (PlbDrag *self, PlbTimeline *timeline, double x, double y, gboolean pans, gboolean extends)
{
  PlbHit hit = plb_timeline_hit (timeline, x, y);

  plb_drag_clear (self);
  *self = (PlbDrag){ .start_x = x, .start_y = y, .x = x, .y = y, .old_selection = timeline->selection };
  if (pans)
    {
      self->kind = PLB_DRAG_PAN;
      return;
    }

  switch (hit.zone)
    {
    case PLB_ZONE_OVERVIEW:
    case PLB_ZONE_OVERVIEW_WINDOW:
    case PLB_ZONE_OVERVIEW_START:
    case PLB_ZONE_OVERVIEW_END:
      begin_in_overview (self, timeline, hit.zone);
      break;
    case PLB_ZONE_LABEL:
    case PLB_ZONE_ARROW:
    case PLB_ZONE_EDGE:
      self->kind = hit.zone == PLB_ZONE_EDGE ? PLB_DRAG_RESIZE : PLB_DRAG_REORDER;
      self->key = g_strdup (hit.row->key);
      self->old_height = hit.row->height;
      break;
    case PLB_ZONE_BOOKMARK:
      self->kind = PLB_DRAG_SELECT;
      self->anchor_ns = hit.bookmark.time_ns;
      break;
    default:
      if (hit.zone != PLB_ZONE_NONE || x >= plb_layout_get_label_width (&timeline->layout))
        begin_selecting (self, timeline, hit.zone, extends);
    }
}

/* A selection ends at the plot's edge, however far beyond it the pointer is. */
static void
select_to_pointer (PlbDrag *self, PlbTimeline *timeline)
{
  double x = CLAMP (self->x, plb_layout_get_label_width (&timeline->layout), timeline->layout.width);
  PlbHit hit = plb_timeline_hit (timeline, x, self->y);

  plb_viewport_set_following (&timeline->viewport, FALSE);
  plb_timeline_select (timeline, self->anchor_ns,
                       hit.zone == PLB_ZONE_BOOKMARK ? hit.bookmark.time_ns : round_time_at (timeline, x));
}

void
plb_drag_move (PlbDrag *self, PlbTimeline *timeline, double dx, double dy)
{
  double step = self->start_x + dx - self->x;
  gint64 overview_ns;

  self->has_moved |= MAX (fabs (dx), fabs (dy)) > CLICK_SLACK;
  if (!self->has_moved)
    return;

  self->x = self->start_x + dx;
  self->y = self->start_y + dy;
  overview_ns = plb_timeline_get_overview_time_at (timeline, self->x);
  if (self->kind == PLB_DRAG_SELECT)
    select_to_pointer (self, timeline);
  else if (self->kind == PLB_DRAG_PAN && step != 0)
    plb_viewport_pan (&timeline->viewport, -step / plb_layout_get_plot_width (&timeline->layout));
  else if (self->kind == PLB_DRAG_WINDOW)
    plb_viewport_move_to (&timeline->viewport, (double) (overview_ns - self->anchor_ns));
  else if (self->kind == PLB_DRAG_WINDOW_EDGE && overview_ns != self->anchor_ns)
    plb_viewport_show (&timeline->viewport,
                       (PlbRange){ MAX (MIN (overview_ns, self->anchor_ns), 0),
                                   MIN (MAX (overview_ns, self->anchor_ns), timeline->viewport.end_ns) });
  else if (self->kind == PLB_DRAG_RESIZE)
    plb_timeline_resize (timeline, self->key, MAX (self->old_height + (int) dy, PLB_CHART_MIN_HEIGHT));
  else if (self->kind == PLB_DRAG_REORDER)
    timeline->dragged_key = self->key;
}

static double
overshoot (double at, double low, double high)
{
  double beyond = at - CLAMP (at, low, high);

  return CLAMP (beyond, -MAX_SCROLL_STEP, MAX_SCROLL_STEP);
}

gboolean
plb_drag_scroll (PlbDrag *self, PlbTimeline *timeline)
{
  PlbLayout *layout = &timeline->layout;
  /* In a maximized window the pointer cannot get past the right edge. */
  double dx = overshoot (self->x, plb_layout_get_label_width (layout), layout->width - CLICK_SLACK * 4);
  double dy = overshoot (self->y, layout->height - plb_layout_get_page_height (layout), layout->height);

  if (self->has_moved && self->kind == PLB_DRAG_SELECT && dx != 0)
    {
      plb_viewport_pan (&timeline->viewport, dx / plb_layout_get_plot_width (layout));
      select_to_pointer (self, timeline);
      return TRUE;
    }
  if (self->has_moved && self->kind == PLB_DRAG_REORDER && dy != 0)
    {
      layout->scroll = MAX (layout->scroll + (int) dy, 0);
      plb_layout_arrange (layout);
      return TRUE;
    }
  return FALSE;
}

gboolean
plb_drag_finish (PlbDrag *self, PlbTimeline *timeline)
{
  gboolean arranged = self->has_moved && self->key != NULL;

  timeline->dragged_key = NULL;
  if (arranged && self->kind == PLB_DRAG_REORDER)
    plb_timeline_drop (timeline, self->key, self->y);
  plb_drag_clear (self);
  return arranged;
}

void
plb_drag_cancel (PlbDrag *self, PlbTimeline *timeline)
{
  timeline->dragged_key = NULL;
  if (self->has_moved && self->kind == PLB_DRAG_SELECT)
    plb_timeline_select (timeline, self->old_selection.start_ns, self->old_selection.end_ns);
  else if (self->has_moved && self->kind == PLB_DRAG_RESIZE)
    plb_timeline_resize (timeline, self->key, self->old_height);
  plb_drag_clear (self);
}

void
plb_drag_clear (PlbDrag *self)
{
  g_free (self->key);
  *self = (PlbDrag){ 0 };
}
