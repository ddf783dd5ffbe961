#include "config.h"

#include "render/draw.h"

#include <glib/gi18n.h>

#include "render/drawing.h"

#define FOCUS_WIDTH 2
#define SELECTION_PERCENT 15
#define MIN_HATCH_WIDTH 3
#define DASH 4

static void
free_trace (gpointer trace)
{
  plb_trace_clear (trace);
  g_free (trace);
}

void
plb_draw_cache_free (PlbDrawCache *self)
{
  plb_painter_clear (&self->painter);
  g_ptr_array_unref (self->traces);
  g_clear_pointer (&self->runs, g_array_unref);
  g_string_free (self->names, TRUE);
  g_free (self->sketch);
  g_free (self->scratch);
  g_free (self->frame_sums);
  g_clear_pointer (&self->links, g_array_unref);
  g_free (self);
}

static PlbDrawCache *
ensure_cache (PlbTimeline *timeline)
{
  if (timeline->draw_cache == NULL)
    {
      timeline->draw_cache = g_new0 (PlbDrawCache, 1);
      timeline->draw_cache->traces = g_ptr_array_new_with_free_func (free_trace);
      timeline->draw_cache->names = g_string_new (NULL);
    }
  return timeline->draw_cache;
}

static void
make_room (PlbDrawing *self)
{
  PlbDrawCache *cache = self->cache;

  if (self->n_columns > cache->n_columns)
    {
      cache->n_columns = self->n_columns;
      cache->sketch = g_renew (PlbSketch, cache->sketch, self->n_columns);
      cache->frame_sums = g_renew (PlbFrameSum, cache->frame_sums, self->n_columns);
      cache->scratch = g_renew (int, cache->scratch, (gsize) PLB_N_SCRATCH_ROWS * self->n_columns);
    }
  for (int i = 0; i < PLB_N_SCRATCH_ROWS; i++)
    self->rows[i] = cache->scratch + i * self->n_columns;
}

void
plb_drawing_set_range (PlbDrawing *self, PlbRange range)
{
  self->range = range;
  self->measured = plb_timeline_close_range (self->timeline, range);
  self->columns_per_ns = self->n_columns / (double) (range.end_ns - range.start_ns);
  self->ticks = plb_ticks_for (range.start_ns, range.end_ns - range.start_ns, self->width);
}

int
plb_drawing_get_x (const PlbDrawing *self, gint64 time_ns)
{
  int column = plb_drawing_get_column (self, time_ns);

  /* What happened at the capture's last instant still shows. */
  if (time_ns == self->range.end_ns)
    column--;
  return self->left + (column + self->n_columns) / self->scale - self->width;
}

PlbTrace *
plb_drawing_get_trace (const PlbDrawing *self, guint index)
{
  while (self->cache->traces->len <= index)
    g_ptr_array_add (self->cache->traces, g_new0 (PlbTrace, 1));
  return self->cache->traces->pdata[index];
}

const PlbTrace *
plb_drawing_trace (const PlbDrawing *self, guint index, const PlbTrack *track)
{
  PlbTrace *trace = plb_drawing_get_trace (self, index);

  plb_trace_fill (trace, self->timeline->capture, track, self->measured, self->n_columns,
                  plb_drawing_get_haste (self), self->cache->sketch);
  return trace;
}

PlbColor
plb_drawing_get_hatch_color (const PlbDrawing *self)
{
  return plb_color_mix (self->palette->ground, self->palette->text, 45);
}

void
plb_drawing_hatch (const PlbDrawing *self, const guint8 *missing, PlbColor color, int top, int height)
{
  const guint8 *end = missing + self->n_columns;
  int least = MIN_HATCH_WIDTH * self->scale;
  int drawn_to = 0;

  for (const guint8 *from = missing, *to; (from = memchr (from, TRUE, end - from)) != NULL; from = to)
    {
      int spare;
      int left;
      int right;

      to = memchr (from, FALSE, end - from);
      to = to != NULL ? to : end;
      /* Hatching needs some width to look like hatching. */
      spare = MAX (least - (int) (to - from), 0);
      left = MAX ((int) (from - missing) - spare / 2, drawn_to);
      right = drawn_to = MIN ((int) (to - missing) + spare - spare / 2, self->n_columns);
      plb_painter_fill_pixels (self->painter, color, 10, self->left * self->scale + left, top * self->scale,
                               right - left, height * self->scale);
      plb_painter_hatch (self->painter, color, self->left * self->scale + left, top * self->scale,
                         right - left, height * self->scale);
    }
}

int
plb_drawing_write_tag (const PlbDrawing *self, int x, int middle, const char *text)
{
  int room = self->layout->width - x - 2 * PLB_TEXT_GAP;
  int width = MIN (plb_painter_measure (self->painter, PLB_FONT_SMALL, text), room);
  int height = self->layout->line_height - 2;

  if (width <= 0)
    return x;
  if (self->cache->tags.width == 0)
    self->cache->tags = (cairo_rectangle_int_t){ x + 2, middle - height / 2, 0, height };
  self->cache->tags.width = x + width + 2 * PLB_TEXT_GAP - 2 - self->cache->tags.x;
  plb_painter_fill (self->painter, self->palette->ground, x + 2, middle - height / 2,
                    width + 2 * PLB_TEXT_GAP - 4, height);
  plb_painter_write (self->painter, PLB_FONT_SMALL, self->palette->secondary_text, x + PLB_TEXT_GAP, middle,
                     room, text);
  return x + width + 2 * PLB_TEXT_GAP;
}

void
plb_drawing_write_left_out (const PlbDrawing *self, const PlbChart *chart, int x, int middle)
{
  if (chart->n_left_out == 0)
    return;

  /* Translators: threads, as in “The 10 busiest of 340”. */
  g_autofree char *text = g_strdup_printf (_ ("The %u busiest of %u"), chart->series->len,
                                           chart->series->len + chart->n_left_out);
  plb_drawing_write_tag (self, x + PLB_LABEL_MARGIN, middle, text);
}

void
plb_drawing_draw_grid (const PlbDrawing *self, int top, int height)
{
  for (gint64 time_ns = self->ticks.first_ns; time_ns < self->range.end_ns; time_ns += self->ticks.step_ns)
    if (time_ns >= self->range.start_ns)
      plb_painter_fill (self->painter, self->palette->grid, plb_drawing_get_x (self, time_ns), top, 1,
                        height);
}

/* Gives the part of the plot that @range covers, at least a pixel wide. Returns: FALSE if it is out of view
 */
static gboolean
find_stretch (const PlbDrawing *self, PlbRange range, int *out_left, int *out_width)
{
  int left = MAX (plb_drawing_get_x (self, range.start_ns), self->left);

  *out_left = left;
  *out_width = MAX (MIN (plb_drawing_get_x (self, range.end_ns) + 1, self->layout->width) - left, 1);
  return range.end_ns >= self->range.start_ns && range.start_ns <= self->range.end_ns;
}

/* It passes behind a scale's figures, in which it would read as a 1. */
static void
draw_line_at (const PlbDrawing *self, gint64 time_ns, PlbColor color, int top, int height)
{
  const cairo_rectangle_int_t *tags = &self->cache->tags;
  int x = plb_drawing_get_x (self, time_ns);
  int bottom = top + height;

  if (time_ns < self->range.start_ns || time_ns > self->range.end_ns)
    return;
  if (x >= tags->x && x < tags->x + tags->width)
    {
      plb_painter_fill (self->painter, color, x, top, 1, CLAMP (tags->y, top, bottom) - top);
      top = CLAMP (tags->y + tags->height, top, bottom);
    }
  plb_painter_fill (self->painter, color, x, top, 1, bottom - top);
}

static void
draw_bookmark_lines (const PlbDrawing *self, int top, int height)
{
  const GArray *bookmarks = self->timeline->bookmarks;
  PlbColor color = plb_color_mix (self->palette->ground, self->palette->text, 45);
  int last_x = -1;

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);
      int x = bookmark->id != 0 ? plb_drawing_get_x (self, bookmark->time_ns) : -1;

      if (x < self->left || x >= self->layout->width || x == last_x)
        continue;
      last_x = x;
      for (int y = top - top % (2 * DASH); y < top + height; y += 2 * DASH)
        plb_painter_fill (self->painter, color, x, MAX (y, top), 1,
                          MIN (y + DASH, top + height) - MAX (y, top));
    }
}

/* Each row does this for itself, while its pixels are still in the processor's cache. */
static void
draw_ground (const PlbDrawing *self, PlbColor color, int top, int height)
{
  self->cache->tags.width = 0;
  plb_painter_fill (self->painter, color, 0, top, self->layout->width, height);
  if (color == self->palette->ground)
    plb_drawing_draw_grid (self, top, height);
  draw_bookmark_lines (self, top, height);
}

static void
draw_overlays (const PlbDrawing *self, int top, int height)
{
  const PlbTimeline *timeline = self->timeline;
  int left;
  int width;

  plb_painter_fill (self->painter, self->palette->edge, self->left - 1, top, 1, height);
  if (plb_timeline_has_selection (timeline) && find_stretch (self, timeline->selection, &left, &width))
    {
      plb_painter_tint (self->painter, self->palette->accent, SELECTION_PERCENT, left, top, width, height);
      draw_line_at (self, timeline->selection.start_ns, self->palette->accent, top, height);
      draw_line_at (self, timeline->selection.end_ns, self->palette->accent, top, height);
    }
  if (self->reading == PLB_READING_CURSOR)
    plb_painter_fill (self->painter, self->palette->secondary_text, (int) timeline->pointer_x, top, 1,
                      height);
}

/* Where a table's row led: a box in its track, or two lines through all when it has none. */
static void
draw_mark (const PlbDrawing *self, const PlbRow *row, int top)
{
  const PlbTimeline *timeline = self->timeline;
  int left;
  int width;

  if (!timeline->has_mark || !find_stretch (self, timeline->mark, &left, &width))
    return;
  if (timeline->marked_track == NULL)
    {
      draw_line_at (self, timeline->mark.start_ns, self->palette->text, top, row->height);
      draw_line_at (self, timeline->mark.end_ns, self->palette->text, top, row->height);
    }
  else if (!row->is_group && plb_chart_find_series (row->chart, timeline->marked_track) >= 0)
    {
      int spare = width < PLB_SHAPE_SIZE ? PLB_SHAPE_SIZE / 2 : FOCUS_WIDTH;
      int from = MAX (left - spare, self->left);

      plb_painter_outline (self->painter, self->palette->accent, FOCUS_WIDTH, from, top,
                           MIN (left + width + spare, self->layout->width) - from, row->height - 1);
    }
}

static void
draw_row (PlbDrawing *self, const PlbRow *row, int top)
{
  const PlbPalette *palette = self->palette;
  const PlbTimeline *timeline = self->timeline;

  self->n_traced = 0;
  draw_ground (self, row->is_group ? palette->band : palette->ground, top, row->height);
  if (row->is_group && row->folded)
    plb_draw_sparkline (self, row->chart, top + 3, row->height - 7);
  else if (!row->is_group && plb_chart_is_counter (row->chart))
    plb_draw_counters (self, row, top);
  else if (!row->is_group && plb_chart_is_activity (row->chart))
    plb_draw_activity (self, row, top);
  else if (!row->is_group && row->chart->frames != NULL)
    plb_draw_frames (self, row, top);
  else if (!row->is_group)
    plb_draw_lanes (self, row, top);
  plb_draw_label (self, row, top);
  plb_painter_fill (self->painter, palette->grid, 0, top + row->height - 1, self->layout->width, 1);

  draw_overlays (self, top, row->height);
  draw_mark (self, row, top);
  if (g_strcmp0 (row->key, timeline->dragged_key) == 0)
    plb_painter_tint (self->painter, palette->ground, 50, 0, top, self->layout->width, row->height);
  if (timeline->show_focus && g_strcmp0 (row->key, timeline->focus_key) == 0)
    plb_painter_outline (self->painter, plb_color_mix (palette->ground, palette->accent, 60), FOCUS_WIDTH, 0,
                         top, self->left - 1, row->height - 1);
}

static const char *
explain_emptiness (const PlbDrawing *self)
{
  if (self->layout->charts->len == 0)
    return self->timeline->viewport.live ? _ ("Waiting for data") : _ ("This capture has nothing to chart");
  return self->layout->filter[0] != '\0' ? _ ("No tracks match the filter") : _ ("Every track is hidden");
}

static void
draw_rows (PlbDrawing *self)
{
  const PlbLayout *layout = self->layout;
  int scrolling_top = PLB_HEADER_HEIGHT + layout->pinned_height;
  int bottom = scrolling_top;
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    {
      int top = plb_layout_get_row_top (layout, row);
      int clip_top = row->sticks ? PLB_HEADER_HEIGHT : scrolling_top;

      if (top >= layout->height)
        break;
      if (top + row->height <= clip_top)
        continue;
      plb_painter_clip (self->painter, MAX (top, clip_top), top + row->height);
      draw_row (self, row, top);
      bottom = MAX (bottom, top + row->height);
    }

  plb_painter_clip (self->painter, PLB_HEADER_HEIGHT, layout->height);
  bottom = MIN (bottom, layout->height);
  draw_ground (self, self->palette->ground, bottom, layout->height - bottom);
  if (layout->rows->len == 0)
    plb_drawing_write_tag (self, self->left + PLB_LABEL_MARGIN, bottom + PLB_CHART_MIN_HEIGHT,
                           explain_emptiness (self));
  draw_overlays (self, bottom, layout->height - bottom);
  plb_draw_links (self);
  if (layout->pinned_height > 0)
    plb_painter_fill (self->painter, self->palette->edge, 0, scrolling_top - 2, layout->width, 2);
}

gboolean
plb_timeline_draw (PlbTimeline *timeline, cairo_surface_t *surface, PangoContext *context,
                   const PlbPalette *palette)
{
  const PlbLayout *layout = &timeline->layout;
  PlbDrawCache *cache = ensure_cache (timeline);
  PlbDrawing self = {
    .timeline = timeline,
    .layout = layout,
    .palette = palette,
    .painter = &cache->painter,
    .cache = cache,
    .reading = plb_timeline_get_reading (timeline),
    .left = plb_layout_get_label_width (layout),
    .width = plb_layout_get_plot_width (layout),
  };
  int drop_line = plb_timeline_get_drop_line (timeline, timeline->dragged_key, timeline->pointer_y);

  plb_painter_begin (self.painter, surface, layout->width, layout->height, context);
  self.scale = self.painter->scale;
  self.n_columns = self.width * self.scale;
  plb_drawing_set_range (&self, plb_timeline_get_range (timeline));
  self.is_moving
      = cache->last_range.end_ns > 0 && memcmp (&cache->last_range, &self.range, sizeof self.range) != 0;
  cache->last_range = self.range;
  cache->is_unfinished = FALSE;
  make_room (&self);

  plb_painter_fill (self.painter, palette->ground, 0, 0, layout->width,
                    layout->width > self.left ? PLB_HEADER_HEIGHT : layout->height);
  if (layout->width > self.left)
    {
      plb_draw_overview (&self);
      plb_drawing_draw_grid (&self, PLB_OVERVIEW_HEIGHT, PLB_RULER_HEIGHT);
      draw_overlays (&self, PLB_OVERVIEW_HEIGHT, PLB_RULER_HEIGHT);
      plb_draw_ruler (&self);
      draw_rows (&self);
    }
  if (drop_line >= 0)
    plb_painter_fill (self.painter, palette->accent, 0, MAX (drop_line - 2, PLB_HEADER_HEIGHT), layout->width,
                      3);
  plb_painter_end (self.painter);
  return !self.is_moving && !cache->is_unfinished;
}
