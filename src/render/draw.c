#include "config.h"

#include "render/draw.h"

#include <glib/gi18n.h>
#include <math.h>

#include "render/labels.h"
#include "render/plot.h"

#define PLOT_PADDING 5
#define TEXT_GAP 5
#define HEAT_KEY_WIDTH 64
#define FOCUS_WIDTH 2

typedef struct
{
  PlbTimeline *timeline;
  const PlbLayout *layout;
  const PlbPalette *palette;
  PlbPainter *painter;
  cairo_surface_t *image;
  PlbRange range;
  PlbTicks ticks;
  int scale;
  int left; /* of the plot */
  int width;
  PlbStats *columns; /* room for PLB_N_SERIES_COLORS series */
} Frame;

/* Returns: logical pixels from the plot's left edge, kept near enough to fit an int */
static double
offset_of (const Frame *self, gint64 time_ns)
{
  double fraction = ((double) time_ns - (double) self->range.start_ns)
                    / (double) (self->range.end_ns - self->range.start_ns);

  return CLAMP (fraction, -2, 2) * self->width;
}

static PlbPlot
plot_at (const Frame *self, int top, int height)
{
  return (PlbPlot){
    .pixels = (guint32 *) (void *) cairo_image_surface_get_data (self->image) + self->left * self->scale,
    .stride = cairo_image_surface_get_stride (self->image) / 4,
    .width = self->width * self->scale,
    .top = top * self->scale,
    .height = height * self->scale,
    .clip_top = PLB_RULER_HEIGHT * self->scale,
    .clip_bottom = cairo_image_surface_get_height (self->image),
  };
}

static PlbStats *
columns_of (const Frame *self, guint slot)
{
  return self->columns + (gsize) slot * self->width * self->scale;
}

static const PlbStats *
measure (const Frame *self, const PlbTrack *track, guint slot)
{
  plb_capture_measure_columns (self->timeline->capture, track, self->range.start_ns, self->range.end_ns,
                               self->width * self->scale, columns_of (self, slot));
  return columns_of (self, slot);
}

static void
hatch_losses (const Frame *self, const PlbPlot *plot, const PlbTrack *track)
{
  g_autoptr (GArray) losses = plb_capture_dup_losses (self->timeline->capture, track);

  for (guint i = 0; i < losses->len; i++)
    {
      const PlbRange *loss = &g_array_index (losses, PlbRange, i);
      int from = (int) floor (offset_of (self, loss->start_ns) * self->scale);
      int to = (int) ceil (offset_of (self, loss->end_ns) * self->scale);

      plb_plot_hatch (plot, from, MAX (to, from + 1), self->palette->secondary_text, self->scale);
    }
}

static void
plot_lines (const Frame *self, const PlbChart *chart, guint n_series, const PlbAxis *axis, PlbPlot plot)
{
  cairo_surface_flush (self->image);
  for (guint i = 0; i < n_series; i++)
    {
      const PlbChartSeries *series = plb_chart_get_series (chart, i);

      hatch_losses (self, &plot, series->track);
      plb_plot_envelope (&plot, measure (self, series->track, i), axis, self->palette->series[series->color]);
    }
  for (guint i = 0; i < n_series; i++)
    plb_plot_line (&plot, columns_of (self, i), axis,
                   self->palette->series[plb_chart_get_series (chart, i)->color],
                   self->palette->line_width * self->scale);
  cairo_surface_mark_dirty (self->image);
}

static void
plot_lanes (const Frame *self, const PlbRow *row, const PlbAxis *axis)
{
  cairo_surface_flush (self->image);
  for (guint i = 0; i < row->chart->series->len; i++)
    {
      const PlbTrack *track = plb_chart_get_series (row->chart, i)->track;
      int offset = plb_layout_get_series_offset (self->layout, row, i);
      int height = plb_layout_get_series_offset (self->layout, row, i + 1) - offset;
      PlbPlot plot
          = plot_at (self, plb_layout_get_row_top (self->layout, row) + offset, height - (height > 4));

      if (plot.top >= plot.clip_bottom || plot.top + plot.height <= plot.clip_top)
        continue;
      plb_plot_heat (&plot, measure (self, track, 0), axis);
      hatch_losses (self, &plot, track);
    }
  cairo_surface_mark_dirty (self->image);
}

/* Small text on a patch of the ground, so that the grid does not cross it. Returns: where it ends */
static int
write_tag (const Frame *self, int x, int middle, const char *text)
{
  int room = self->layout->width - x - 2 * TEXT_GAP;
  int width = MIN (plb_painter_measure (self->painter, PLB_FONT_SMALL, text), room);
  int height = self->layout->line_height - 2;

  if (width <= 0)
    return x;
  plb_painter_fill (self->painter, self->palette->ground, x + 2, middle - height / 2,
                    width + 2 * TEXT_GAP - 4, height);
  plb_painter_write (self->painter, PLB_FONT_SMALL, self->palette->secondary_text, x + TEXT_GAP, middle, room,
                     text);
  return x + width + 2 * TEXT_GAP;
}

static int
write_value (const Frame *self, int x, int middle, const PlbAxis *axis, double value)
{
  g_autofree char *text = plb_scale_format (&axis->scale, value);

  return write_tag (self, x, middle, text);
}

static void
draw_heat_key (const Frame *self, const PlbChart *chart, const PlbAxis *axis, int middle)
{
  int x = write_value (self, self->left, middle, axis, axis->bottom);

  for (int i = 0; i < HEAT_KEY_WIDTH; i++)
    plb_painter_fill (self->painter, plb_color_heat (i / (HEAT_KEY_WIDTH - 1.0)), x + i, middle - 4, 1, 8);
  x = write_value (self, x + HEAT_KEY_WIDTH, middle, axis, axis->top);
  if (chart->n_left_out > 0)
    {
      /* Translators: threads, as in “The 10 busiest of 340”. */
      g_autofree char *text = g_strdup_printf (_ ("The %u busiest of %u"), chart->series->len,
                                               chart->series->len + chart->n_left_out);

      write_tag (self, x + PLB_LABEL_MARGIN, middle, text);
    }
}

static void
draw_chart (const Frame *self, const PlbRow *row, int top)
{
  const PlbChart *chart = row->chart;
  const char *hint = plb_timeline_get_hint (self->timeline, chart);
  PlbAxis axis = plb_timeline_get_axis (self->timeline, chart);
  int strip = self->layout->line_height;
  g_autofree char *figure = plb_axis_format (&axis);

  plb_label_draw_chart (self->painter, self->timeline, row);
  if (plb_chart_is_heat_map (chart))
    {
      plot_lanes (self, row, &axis);
      draw_heat_key (self, chart, &axis, top + PLB_ROW_PADDING + strip / 2);
      return;
    }

  /* Text has a strip of its own, so that it hides no data. */
  write_tag (self, self->left, top + strip / 2, hint != NULL ? hint : figure);
  plot_lines (self, chart, chart->series->len, &axis,
              plot_at (self, top + strip, row->height - strip - PLOT_PADDING));
}

static void
draw_group (const Frame *self, const PlbRow *row, int top)
{
  plb_painter_fill (self->painter, self->palette->band, 0, top, self->layout->width, row->height);
  plb_label_draw_group (self->painter, self->timeline, row);
  if (row->folded)
    {
      PlbAxis axis = plb_timeline_get_axis (self->timeline, row->chart);

      plot_lines (self, row->chart, 1, &axis, plot_at (self, top + 3, row->height - 7));
    }
}

static void
draw_rows (const Frame *self)
{
  const PlbRow *focus = self->timeline->show_focus ? plb_timeline_get_focus (self->timeline) : NULL;
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (self->layout, i)) != NULL; i++)
    {
      int top = plb_layout_get_row_top (self->layout, row);

      if (top + row->height <= PLB_RULER_HEIGHT || top >= self->layout->height)
        continue;
      if (row->is_group)
        draw_group (self, row, top);
      else
        draw_chart (self, row, top);
      plb_painter_fill (self->painter, self->palette->grid, 0, top + row->height - 1, self->layout->width, 1);
      if (row == focus)
        {
          cairo_rectangle (self->painter->cr, 1, top + 1, self->left - FOCUS_WIDTH,
                           row->height - 1 - FOCUS_WIDTH);
          cairo_set_line_width (self->painter->cr, FOCUS_WIDTH);
          plb_color_use (self->painter->cr, plb_color_mix (self->palette->ground, self->palette->accent, 60));
          cairo_stroke (self->painter->cr);
        }
    }
}

static void
draw_grid (const Frame *self, int top, int height)
{
  for (gint64 time_ns = self->ticks.first_ns; time_ns < self->range.end_ns; time_ns += self->ticks.step_ns)
    if (time_ns >= self->range.start_ns)
      plb_painter_fill (self->painter, self->palette->grid, self->left + (int) offset_of (self, time_ns), top,
                        1, height);
}

/* The hairline, and its time on the ruler. Returns: the part of the ruler that this covers */
static cairo_rectangle_int_t
draw_cursor (const Frame *self)
{
  PlbRange cursor = plb_timeline_get_cursor (self->timeline);
  int x = (int) self->timeline->pointer_x;
  cairo_rectangle_int_t box = { .y = 4, .height = PLB_RULER_HEIGHT - 8 };
  g_autofree char *text = NULL;

  if (cursor.end_ns == 0)
    return box;

  text = plb_format_time (cursor.start_ns, cursor.end_ns - cursor.start_ns);
  box.width = plb_painter_measure (self->painter, PLB_FONT_SMALL, text) + 2 * TEXT_GAP;
  box.x = MAX (self->left, MIN (x - box.width / 2, self->layout->width - box.width));
  plb_painter_fill (self->painter, self->palette->secondary_text, x, box.y, 1, self->layout->height);
  plb_painter_fill_rounded (self->painter, self->palette->text, box.x, box.y, box.width, box.height, 4);
  plb_painter_write_before (self->painter, self->palette->ground, box.x + box.width - TEXT_GAP,
                            PLB_RULER_HEIGHT / 2, text);
  return box;
}

static void
draw_corner (const Frame *self)
{
  static const char *const captions[] = {
    [PLB_READING_CURSOR] = N_ ("Values at the cursor"),
    [PLB_READING_LATEST] = N_ ("Latest values"),
    [PLB_READING_IN_VIEW] = N_ ("Mean values in view"),
  };
  int right = self->left - PLB_LABEL_MARGIN;

  if (self->ticks.base_ns > 0)
    {
      g_autofree char *base
          = plb_format_time (self->ticks.base_ns, self->ticks.step_ns < 1000 ? 1000 : 1000000);

      right = plb_painter_write_before (self->painter, self->palette->text, right, PLB_RULER_HEIGHT / 2, base)
              - TEXT_GAP;
    }
  plb_painter_write (self->painter, PLB_FONT_SMALL, self->palette->secondary_text, PLB_LABEL_MARGIN,
                     PLB_RULER_HEIGHT / 2, right - PLB_LABEL_MARGIN,
                     _ (captions[plb_timeline_get_reading (self->timeline)]));
}

static void
draw_ruler (const Frame *self)
{
  PlbColor edge = plb_color_mix (self->palette->grid, self->palette->text, 8);
  cairo_rectangle_int_t taken;
  int free_from = self->left;

  plb_painter_fill (self->painter, self->palette->ground, 0, 0, self->layout->width, PLB_RULER_HEIGHT);
  draw_grid (self, 0, PLB_RULER_HEIGHT);
  plb_painter_fill (self->painter, edge, 0, PLB_RULER_HEIGHT - 1, self->layout->width, 1);
  plb_painter_fill (self->painter, edge, self->left - 1, 0, 1, self->layout->height);
  draw_corner (self);
  taken = draw_cursor (self);

  for (gint64 time_ns = self->ticks.first_ns; time_ns < self->range.end_ns; time_ns += self->ticks.step_ns)
    {
      g_autofree char *text = plb_ticks_format (&self->ticks, time_ns);
      int x = self->left + (int) offset_of (self, time_ns) + TEXT_GAP;
      int end = x + plb_painter_measure (self->painter, PLB_FONT_SMALL, text);

      if (x < free_from || end > self->layout->width || (end > taken.x && x < taken.x + taken.width))
        continue;
      plb_painter_write_before (self->painter, self->palette->secondary_text, end, PLB_RULER_HEIGHT / 2,
                                text);
      free_from = end + TEXT_GAP;
    }
}

void
plb_timeline_draw (PlbTimeline *timeline, cairo_surface_t *image, PangoContext *context,
                   const PlbPalette *palette)
{
  const PlbLayout *layout = &timeline->layout;
  g_auto (PlbPainter) painter = { 0 };
  g_autofree PlbStats *columns = NULL;
  double scale;
  Frame self = {
    .timeline = timeline,
    .layout = layout,
    .palette = palette,
    .painter = &painter,
    .image = image,
    .range = plb_timeline_get_range (timeline),
    .left = plb_layout_get_label_width (layout),
    .width = plb_layout_get_plot_width (layout),
  };

  cairo_surface_get_device_scale (image, &scale, NULL);
  self.scale = (int) scale;
  g_return_if_fail (cairo_image_surface_get_width (image) == layout->width * self.scale);

  plb_painter_init (&painter, image, context, palette);
  plb_painter_fill (&painter, palette->ground, 0, 0, layout->width, layout->height);
  if (layout->width <= self.left)
    return;

  self.ticks = plb_ticks_for (self.range.start_ns, self.range.end_ns - self.range.start_ns, self.width);
  columns = g_new (PlbStats, (gsize) PLB_N_SERIES_COLORS * self.width * self.scale);
  self.columns = columns;
  draw_grid (&self, 0, layout->height);
  draw_rows (&self);
  draw_ruler (&self);
}
