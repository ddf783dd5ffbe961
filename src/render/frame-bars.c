/* The Frame Time chart: a bar for each frame, as wide and as tall as it is long, against the budget. */
#include "config.h"

#include "render/drawing.h"

#include <glib/gi18n.h>

#define PLOT_PADDING 3
#define MIN_HEIGHT_WITH_STRIP 48
#define DASH 4
#define MIN_PARTED_WIDTH 4
#define JANK_WIDTH 2
#define MARKER_GAP 7
/* One frame of seconds would flatten the rest, so the scale ends at this many budgets, or usual frames. */
#define MOST_BUDGETS 6
#define MOST_MEANS 3
/* Frames that take under this part of the budget have a scale of their own. */
#define LEAST_SHARE 4
/* Three refreshes are a hair over 50 ms. */
#define SCALE_SLACK 1.01

typedef struct
{
  const PlbDrawing *drawing;
  const PlbFrameSum *columns;
  double top_ns;
  int bottom; /* in device pixels */
  int height;
} Bars;

static int
find_top (const Bars *self, double time_ns)
{
  int height = (int) (MIN (time_ns / self->top_ns, 1) * self->height + 0.5);

  return self->bottom - MAX (height, self->drawing->scale);
}

static const PlbFrameSum *
sum_columns (const PlbDrawing *drawing, const PlbChart *chart)
{
  PlbDrawCache *cache = drawing->cache;

  cache->is_unfinished |= !plb_frames_follow (chart->frames);
  plb_frames_sum_columns (chart->frames, drawing->range, (guint) drawing->n_columns, cache->frame_sums);
  return cache->frame_sums;
}

/* Returns: the longest time that the scale should hold */
static double
find_extent (const PlbDrawing *drawing, const PlbFrameSum *columns, gint64 budget_ns)
{
  double longest_ns = 0;
  double total_ns = 0;
  double count = 0;

  for (int x = 0; x < drawing->n_columns; x++)
    if (columns[x].count > 0
        && (x == 0 || columns[x - 1].count == 0 || columns[x - 1].longest.index != columns[x].longest.index))
      {
        longest_ns = MAX (longest_ns, (double) columns[x].longest.duration_ns);
        total_ns += (double) columns[x].total_ns;
        count += columns[x].count;
      }
  longest_ns /= SCALE_SLACK;
  if (count == 0 || longest_ns * LEAST_SHARE >= (double) budget_ns)
    longest_ns = MAX (longest_ns, (double) budget_ns);
  return MIN (longest_ns, MAX (MOST_BUDGETS * (double) budget_ns, MOST_MEANS * total_ns / MAX (count, 1)));
}

/* A sliver of the ground tells one wide bar from the next. */
static gboolean
is_parting (const Bars *self, int x)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbFrameSum *column = &self->columns[x];

  return x + 1 < drawing->n_columns && column[1].count > 0 && column[1].longest.index != column->longest.index
         && (double) column->longest.duration_ns * drawing->columns_per_ns
                >= MIN_PARTED_WIDTH * drawing->scale
         && column->count == 1;
}

/* Where a column has several frames, the solid bar is their mean and the pale or red one the longest. */
static void
draw_bars (const Bars *self)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbPalette *palette = drawing->palette;
  PlbColor solid = plb_color_mix (palette->ground, palette->series[0], 65);
  PlbColor pale = plb_color_mix (palette->ground, palette->series[0], 30);
  int *peaks = drawing->rows[0];
  int *means = drawing->rows[1];
  PlbColor *peak_colors = (PlbColor *) drawing->rows[2];
  PlbColor *mean_colors = (PlbColor *) drawing->rows[3];
  PlbBars bars = { drawing->left * drawing->scale, drawing->n_columns, peaks, self->bottom, peak_colors };

  for (int x = 0; x < drawing->n_columns; x++)
    {
      const PlbFrameSum *column = &self->columns[x];
      gboolean shows = column->count > 0 && !is_parting (self, x);

      peaks[x] = shows ? find_top (self, (double) column->longest.duration_ns) : self->bottom;
      means[x] = shows && column->n_janks < column->count
                     ? find_top (self, (double) column->total_ns / column->count)
                     : self->bottom;
      peak_colors[x] = column->n_janks > 0 ? palette->error : pale;
      mean_colors[x] = solid;
    }
  plb_painter_fill_bars (drawing->painter, &bars);
  bars.tops = means;
  bars.colors = mean_colors;
  plb_painter_fill_bars (drawing->painter, &bars);
}

/* Returns: the column after the last of the jank at @x */
static int
find_jank_end (const Bars *self, int x)
{
  int end = x + 1;

  while (end < self->drawing->n_columns && self->columns[end].n_janks > 0
         && self->columns[end].longest.index == self->columns[x].longest.index)
    end++;
  return end;
}

static gboolean
has_jank_beside (const Bars *self, int x, int end)
{
  return (x > 0 && self->columns[x - 1].n_janks > 0)
         || (end < self->drawing->n_columns && self->columns[end].n_janks > 0);
}

/* A jank is never too thin to see, and has a marker so that it does not depend on its colour. */
static void
stress_janks (const Bars *self, gboolean has_markers)
{
  const PlbDrawing *drawing = self->drawing;
  int scale = drawing->scale;

  for (int pass = 0; pass <= has_markers; pass++)
    for (int x = 0, end, free_from = 0; x < drawing->n_columns; x = end)
      {
        end = x + 1;
        if (self->columns[x].n_janks == 0)
          continue;

        int top = find_top (self, (double) self->columns[x].longest.duration_ns);

        end = find_jank_end (self, x);
        int middle = CLAMP ((x + end) / 2 / scale, PLB_SHAPE_SIZE / 2, drawing->width - PLB_SHAPE_SIZE / 2);
        int y = MAX (top / scale - MARKER_GAP, (self->bottom - self->height) / scale + MARKER_GAP);

        if (pass == 0 && end - x < JANK_WIDTH * scale && !has_jank_beside (self, x, end))
          plb_painter_fill_pixels (drawing->painter, drawing->palette->error, 100,
                                   drawing->left * scale + MIN (x, drawing->n_columns - JANK_WIDTH * scale),
                                   top, JANK_WIDTH * scale, self->bottom - top);
        if (pass == 0 || middle < free_from)
          continue;
        /* Against a bar that reaches the top, it needs a patch of the ground. */
        if (y + MARKER_GAP > top / scale)
          plb_painter_fill (drawing->painter, drawing->palette->ground, drawing->left + middle - MARKER_GAP,
                            y - MARKER_GAP, 2 * MARKER_GAP, 2 * MARKER_GAP);
        plb_painter_stamp (drawing->painter, PLB_SHAPE_WARNING, drawing->palette->error,
                           drawing->left + middle, y);
        free_from = middle + PLB_SHAPE_SIZE - 2;
      }
}

static void
draw_dashes (const PlbDrawing *drawing, int from_x, int to_x, int y)
{
  for (int x = from_x; x < to_x; x += 2 * DASH)
    plb_painter_fill (drawing->painter, drawing->palette->text, x, y, MIN (DASH, to_x - x),
                      drawing->palette->line_width);
}

static void
write_scale (const PlbDrawing *drawing, const PlbTrack *track, const PlbAxis *axis, PlbFrameBudget budget,
             int middle)
{
  g_autofree char *figure = plb_axis_format (axis);
  g_autofree char *words = plb_frame_budget_format (budget);
  g_autofree char *stream = plb_track_dup_instance_name (drawing->timeline->capture, track);
  int x = plb_drawing_write_tag (drawing, drawing->left, middle, figure) + PLB_LABEL_MARGIN;

  if ((double) budget.refresh_ns <= axis->top)
    {
      draw_dashes (drawing, x, x + 5 * DASH, middle);
      x += 5 * DASH;
    }
  x = plb_drawing_write_tag (drawing, x, middle, words);
  plb_drawing_write_tag (drawing, x + PLB_LABEL_MARGIN, middle,
                         drawing->cache->is_unfinished ? _ ("Reading the frames…") : stream);
}

void
plb_draw_frames (const PlbDrawing *drawing, const PlbRow *row, int top)
{
  const PlbFrameSum *columns = sum_columns (drawing, row->chart);
  const PlbTrace *trace = plb_drawing_trace (drawing, 0, row->chart->track);
  PlbFrameBudget budget = plb_frames_get_budget (row->chart->frames);
  PlbAxis axis = plb_timeline_fit_axis (drawing->timeline, row->chart, 0,
                                        find_extent (drawing, columns, budget.refresh_ns));
  int strip = row->height >= MIN_HEIGHT_WITH_STRIP ? drawing->layout->line_height : 2;
  int height = row->height - strip - PLOT_PADDING;
  Bars self
      = { drawing, columns, axis.top, (top + strip + height) * drawing->scale, height * drawing->scale };

  write_scale (drawing, row->chart->track, &axis, budget, top + drawing->layout->line_height / 2);
  if (trace->has_missing)
    plb_drawing_hatch (drawing, trace->missing, plb_drawing_get_hatch_color (drawing), top + strip, height);
  draw_bars (&self);
  if ((double) budget.refresh_ns <= axis.top)
    draw_dashes (drawing, drawing->left, drawing->layout->width,
                 find_top (&self, (double) budget.refresh_ns) / drawing->scale);
  stress_janks (&self, TRUE);
}

void
plb_draw_frames_sparkline (const PlbDrawing *drawing, const PlbChart *chart, int top, int height)
{
  const PlbFrameSum *columns = sum_columns (drawing, chart);
  double extent_ns = find_extent (drawing, columns, plb_frames_get_budget (chart->frames).refresh_ns);
  Bars self
      = { drawing, columns, MAX (extent_ns, 1), (top + height) * drawing->scale, height * drawing->scale };

  draw_bars (&self);
  stress_janks (&self, FALSE);
}
