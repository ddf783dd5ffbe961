/* The bodies of counters' charts. */
#include "config.h"

#include "render/drawing.h"

#include <glib/gi18n.h>
#include <math.h>

#define PLOT_PADDING 5
/* A lower chart has no strip for its scale, and draws over that instead. */
#define MIN_HEIGHT_WITH_STRIP 48
#define ENVELOPE_PERCENT 25
#define FILL_PERCENT 40
#define LAYER_PERCENT 60
#define SPIKE_PERCENT 60
/* A spike may show in two columns, so its neighbours are looked for beyond that. */
#define SPIKE_WIDTH 3
#define N_HEATS 256
#define HEAT_KEY_WIDTH 64
/* A heat map's lanes that are out of view still count for its scale. */
#define UNSEEN_COLUMNS 16

/* Heights are in device pixels here. A level is a height above the plot's last row. */
typedef struct
{
  const PlbDrawing *drawing;
  PlbPainter *painter;
  int count;
  int x;
  int floor; /* the row of level 0 */
  int steps;
  int thickness;
  PlbAxis axis;
  int *lows;
  int *means;
  int *highs;
  int *bases;
  int *tops;
  int *bottoms;
} Plot;

static Plot
plot_at (const PlbDrawing *drawing, PlbAxis axis, int top, int height)
{
  int scale = drawing->scale;
  int thickness = drawing->palette->line_width * scale;

  return (Plot){
    drawing,
    drawing->painter,
    drawing->n_columns,
    drawing->left * scale,
    (top + height) * scale - thickness,
    MAX (height * scale - thickness, 1),
    thickness,
    axis,
    drawing->rows[0],
    drawing->rows[1],
    drawing->rows[2],
    drawing->rows[3],
    drawing->rows[4],
    drawing->rows[5],
  };
}

static void
find_levels (const Plot *self, int *levels, const float *values)
{
  plb_levels_from_values (levels, values, self->count, self->axis.bottom, self->axis.top, self->steps);
}

static void
take_trace (const Plot *self, const PlbTrace *trace)
{
  find_levels (self, self->lows, trace->min);
  find_levels (self, self->means, trace->mean);
  find_levels (self, self->highs, trace->max);
}

static void
fill (const Plot *self, PlbColor color, int percent)
{
  plb_painter_fill_band (self->painter, color, percent,
                         &(PlbBand){ self->x, self->count, self->tops, self->bottoms });
}

/* Fills from one level to another, in either order. Where they are equal it draws nothing. */
static void
fill_between (const Plot *self, const int *restrict one, const int *restrict other, PlbColor color,
              int percent)
{
  int *restrict tops = self->tops;
  int *restrict bottoms = self->bottoms;
  int floor = self->floor;
  int thickness = self->thickness;

  for (int x = 0, count = self->count; x < count; x++)
    {
      int low = MIN (one[x], other[x]);
      int high = MAX (one[x], other[x]);

      tops[x] = floor - high;
      bottoms[x] = low < 0 || low == high ? floor - high : floor - low + thickness;
    }
  fill (self, color, percent);
}

static void
draw_line (const Plot *self, const int *restrict levels, PlbColor color)
{
  int *restrict tops = self->tops;
  int *restrict bottoms = self->bottoms;
  int floor = self->floor;
  int thickness = self->thickness;
  int count = self->count;

  for (int x = 0; x < count; x++)
    {
      tops[x] = floor - levels[x];
      bottoms[x] = floor - levels[x] + (levels[x] >= 0 ? thickness : 0);
    }
  /* A step's riser is as thick as its treads, and never stands in a gap. */
  for (int back = 1; back <= thickness; back++)
    for (int x = back; x < count; x++)
      {
        int earlier = (levels[x] | levels[x - back]) < 0 ? levels[x] : levels[x - back];

        tops[x] = MIN (tops[x], floor - earlier);
        bottoms[x] = MAX (bottoms[x], floor - earlier + (levels[x] >= 0 ? thickness : 0));
      }
  fill (self, color, 100);
}

/* One pale column is easy to miss, so a lone spike or dip gets a stronger stem and a cap. */
static void
stress_spikes (const Plot *self, const int *levels, int sign, PlbColor color)
{
  int scale = self->drawing->scale;
  int near = SPIKE_WIDTH * scale;
  int least = sign * MAX (self->steps / 10, 4 * scale);

  for (int x = 0;
       (x = plb_levels_find_spike (levels, self->means, self->count, x, near, least)) < self->count;
       x += near)
    {
      int tip = self->floor - levels[x];
      int root = self->floor - self->means[x];

      plb_painter_fill_pixels (self->painter, color, SPIKE_PERCENT, self->x + x, MIN (tip, root), scale,
                               ABS (tip - root));
      plb_painter_fill_pixels (self->painter, color, 100, self->x + MAX (x - scale, 0),
                               sign > 0 ? tip : tip + self->thickness - 2 * scale, 3 * scale, 2 * scale);
    }
}

static void
draw_under_line (const Plot *self, PlbColor color, gboolean filled)
{
  if (filled)
    {
      int zero;

      plb_levels_from_values (&zero, &(float){ 0 }, 1, self->axis.bottom, self->axis.top, self->steps);
      /* Only what every point reaches is filled, so that a dip shows too. */
      for (int x = 0; x < self->count; x++)
        {
          int edge = CLAMP (zero, self->lows[x], self->highs[x]);

          self->tops[x] = self->floor - MAX (edge, zero);
          self->bottoms[x] = edge < 0 ? 0 : self->floor - MIN (edge, zero) + self->thickness;
        }
      fill (self, color, FILL_PERCENT);
    }
  fill_between (self, self->lows, self->highs, color, ENVELOPE_PERCENT);
  stress_spikes (self, self->highs, 1, color);
  stress_spikes (self, self->lows, -1, color);
}

static PlbColor
color_of (const PlbDrawing *drawing, const PlbChart *chart, guint index)
{
  return drawing->palette->series[plb_chart_get_series (chart, index)->color];
}

static void
draw_lines (const Plot *self, const PlbChart *chart, guint n_series, gboolean filled)
{
  for (guint i = 0; i < n_series; i++)
    {
      take_trace (self, plb_drawing_get_trace (self->drawing, i));
      draw_under_line (self, color_of (self->drawing, chart, i), filled);
    }
  for (guint i = 0; i < n_series; i++)
    {
      if (n_series > 1)
        find_levels (self, self->means, plb_drawing_get_trace (self->drawing, i)->mean);
      draw_line (self, self->means, color_of (self->drawing, chart, i));
    }
}

/* Makes a trace's min and max distances from its mean, less what its neighbours' means account for. Where one
 * series steps up within a column and another steps down, the stack has no peak. */
static void
keep_excursions (const PlbTrace *trace, int count)
{
  const float *restrict means = trace->mean;
  float *restrict mins = trace->min;
  float *restrict maxes = trace->max;

  for (int x = 0; x < count; x++)
    {
      float before = means[x - (x > 0)];
      float after = means[x + (x < count - 1)];
      float high = before > means[x] ? before : means[x];
      float low = before < means[x] ? before : means[x];

      high = after > high ? after : high;
      low = after < low ? after : low;
      maxes[x] = maxes[x] < high ? 0 : maxes[x] - high;
      mins[x] = mins[x] > low ? 0 : mins[x] - low;
    }
}

/* Moves each trace up onto those before it. Its min then stays within its own layer, and its max becomes what
 * the whole stack comes to while it is at its peak. Returns: the extremes of all that */
static PlbStats
stack_traces (const PlbDrawing *drawing, guint n_series)
{
  float *restrict sums = (float *) (void *) drawing->cache->sketch;
  int count = drawing->n_columns;
  float least = 0;
  float most = 0;

  memset (sums, 0, count * sizeof *sums);
  for (guint i = 0; i < n_series; i++)
    {
      const PlbTrace trace = *plb_drawing_get_trace (drawing, i);

      keep_excursions (&trace, count);
      for (int x = 0; x < count; x++)
        {
          float own = trace.mean[x];

          trace.min[x] += own + sums[x];
          trace.mean[x] += sums[x];
          sums[x] += isnan (own) ? 0 : own;
        }
    }
  for (guint i = 0; i < n_series; i++)
    {
      const PlbTrace trace = *plb_drawing_get_trace (drawing, i);

      for (int x = 0; x < count; x++)
        {
          trace.max[x] += sums[x];
          least = trace.min[x] < least ? trace.min[x] : least;
          most = trace.max[x] > most ? trace.max[x] : most;
          most = trace.mean[x] > most ? trace.mean[x] : most;
        }
    }
  return (PlbStats){ .min = least, .max = most };
}

static void
draw_stack (const Plot *self, const PlbChart *chart)
{
  int zero;

  plb_levels_from_values (&zero, &(float){ 0 }, 1, self->axis.bottom, self->axis.top, self->steps);
  for (int x = 0; x < self->count; x++)
    self->bases[x] = zero;

  for (guint i = 0; i < chart->series->len; i++)
    {
      const PlbTrace *trace = plb_drawing_get_trace (self->drawing, i);
      PlbColor color = color_of (self->drawing, chart, i);

      find_levels (self, self->lows, trace->min);
      find_levels (self, self->means, trace->mean);
      fill_between (self, self->bases, self->means,
                    plb_color_mix (self->drawing->palette->ground, color, LAYER_PERCENT), 100);
      stress_spikes (self, self->lows, -1, self->drawing->palette->ground);
      for (int x = 0; x < self->count; x++)
        self->bases[x] = self->means[x] >= 0 ? self->means[x] : self->bases[x];
    }
  /* From the top down, or an idle layer's line would cover the one below and take the credit for its work. */
  for (guint i = chart->series->len; i-- > 0;)
    {
      find_levels (self, self->means, plb_drawing_get_trace (self->drawing, i)->mean);
      draw_line (self, self->means, color_of (self->drawing, chart, i));
    }

  memcpy (self->means, self->bases, self->count * sizeof (int));
  for (guint i = 0; i < chart->series->len; i++)
    {
      find_levels (self, self->highs, plb_drawing_get_trace (self->drawing, i)->max);
      fill_between (self, self->means, self->highs, color_of (self->drawing, chart, i), ENVELOPE_PERCENT);
      stress_spikes (self, self->highs, 1, color_of (self->drawing, chart, i));
    }
}

/* Where only some series lack data, the hatching has the colour of one of those. */
static void
hatch_series (const PlbDrawing *drawing, const PlbChart *chart, guint n_series, int top, int height)
{
  guint8 *counts = (guint8 *) drawing->rows[0];
  guint8 *mask = (guint8 *) drawing->rows[1];
  guint n_affected = 0;

  for (guint i = 0; i < n_series; i++)
    n_affected += plb_drawing_get_trace (drawing, i)->has_missing;
  if (n_affected == 0)
    return;

  memset (counts, 0, drawing->n_columns);
  for (guint i = 0; i < n_series; i++)
    {
      const guint8 *missing = plb_drawing_get_trace (drawing, i)->missing;

      for (int x = 0, count = drawing->n_columns; x < count; x++)
        counts[x] += missing[x];
    }
  for (int x = 0, count = drawing->n_columns; x < count; x++)
    {
      mask[x] = counts[x] == n_series;
      counts[x] = mask[x] ? 0 : counts[x];
    }
  plb_drawing_hatch (drawing, mask, plb_drawing_get_hatch_color (drawing), top, height);

  for (guint i = 0; n_series > 1 && i < n_series; i++)
    {
      const guint8 *missing = plb_drawing_get_trace (drawing, i)->missing;

      for (int x = 0, count = drawing->n_columns; x < count; x++)
        {
          mask[x] = missing[x] & (counts[x] > 0);
          counts[x] = mask[x] ? 0 : counts[x];
        }
      plb_drawing_hatch (drawing, mask,
                         plb_color_mix (drawing->palette->ground, color_of (drawing, chart, i), 55), top,
                         height);
    }
}

static const PlbColor *
get_heats (void)
{
  /* The first is for level -1. */
  static PlbColor heats[N_HEATS + 1];
  static gsize once;

  if (g_once_init_enter (&once))
    {

      for (int i = 0; i < N_HEATS; i++)
        heats[i + 1] = plb_color_heat (i / (N_HEATS - 1.0));
      g_once_init_leave (&once, 1);
    }
  return heats + 1;
}

static void
paint_heat (const Plot *self, const int *levels, int y, int height)
{
  const PlbColor *heats = get_heats ();
  PlbColor *colors = (PlbColor *) self->bottoms;
  int *tops = self->tops;
  int count = self->count;

  for (int x = 0; x < count; x++)
    colors[x] = heats[levels[x]];
  for (int x = 0; x < count; x++)
    tops[x] = levels[x] < 0 ? y + height : y;
  plb_painter_fill_bars (self->painter, &(PlbBars){ self->x, count, tops, y + height, colors });
}

static void
stress_heat (const Plot *self, const int *levels, int sign, int y, int height)
{
  int scale = self->drawing->scale;
  int near = SPIKE_WIDTH * scale;

  for (int x = 0; (x = plb_levels_find_spike (levels, self->means, self->count, x, near, sign * N_HEATS / 5))
                  < self->count;
       x += near)
    plb_painter_fill_pixels (self->painter, get_heats ()[levels[x]], 100, self->x + x, y, 2 * scale, height);
}

/* A lane has the colour of the mean, with that of the peak along its top. */
static void
draw_heat_lane (const PlbDrawing *drawing, const PlbTrace *trace, PlbAxis axis, int top, int height)
{
  Plot self = plot_at (drawing, axis, top, height);
  int y = top * drawing->scale;
  int whole = height * drawing->scale;
  int rim = MAX (whole / 4, 1);

  self.steps = N_HEATS - 1;
  take_trace (&self, trace);
  paint_heat (&self, self.highs, y, rim);
  paint_heat (&self, self.means, y + rim, whole - rim);
  stress_heat (&self, self.lows, -1, y, whole);
  stress_heat (&self, self.highs, 1, y, whole);
  if (trace->has_missing)
    plb_drawing_hatch (drawing, trace->missing, plb_color_mix (0, 0xffffff, 62), top, height);
}

static int
write_value (const PlbDrawing *drawing, int x, int middle, const PlbAxis *axis, double value)
{
  g_autofree char *text = plb_scale_format (&axis->scale, value);

  return plb_drawing_write_tag (drawing, x, middle, text);
}

/* Returns: where it ends */
static int
write_caveat (const PlbDrawing *drawing, const PlbChart *chart, int x, int middle)
{
  g_autofree char *caveat = plb_timeline_dup_caveat (drawing->timeline, chart);

  if (caveat == NULL)
    return x;
  plb_painter_stamp (drawing->painter, PLB_SHAPE_WARNING, drawing->palette->warning, x + PLB_LABEL_MARGIN,
                     middle);
  return plb_drawing_write_tag (drawing, x + PLB_LABEL_MARGIN + PLB_SHAPE_SIZE / 2, middle, caveat);
}

static void
draw_heat_key (const PlbDrawing *drawing, const PlbChart *chart, const PlbAxis *axis, int middle)
{
  int x = write_value (drawing, drawing->left, middle, axis, axis->bottom);

  for (int i = 0; i < HEAT_KEY_WIDTH; i++)
    plb_painter_fill (drawing->painter, get_heats ()[i * (N_HEATS - 1) / (HEAT_KEY_WIDTH - 1)], x + i,
                      middle - 4, 1, 8);
  x = write_value (drawing, x + HEAT_KEY_WIDTH, middle, axis, axis->top);
  plb_drawing_write_left_out (drawing, chart, write_caveat (drawing, chart, x, middle), middle);
}

/* Traces the series that show. Returns: the extremes of all; min is above max when nothing is known */
static PlbStats
trace_series (PlbDrawing *drawing, const PlbRow *row, int top)
{
  PlbStats extremes = { .min = INFINITY, .max = -INFINITY };
  int first = top + plb_layout_get_series_offset (drawing->layout, row, 0);
  int pitch = top + plb_layout_get_series_offset (drawing->layout, row, 1) - first;

  for (guint i = 0; i < row->chart->series->len; i++)
    {
      gboolean shows = !plb_chart_is_heat_map (row->chart)
                       || plb_painter_sees (drawing->painter, first + (int) i * pitch, pitch);
      PlbTrace *trace = plb_drawing_get_trace (drawing, drawing->n_traced);

      plb_trace_fill (trace, drawing->timeline->capture, plb_chart_get_series (row->chart, i)->track,
                      drawing->measured,
                      shows ? drawing->n_columns : MIN (UNSEEN_COLUMNS, drawing->n_columns),
                      plb_drawing_get_haste (drawing), drawing->cache->sketch);
      if (shows && drawing->n_traced++ == 0)
        drawing->first_traced = i;
      if (trace->stats.covered_ns > 0)
        extremes = (PlbStats){ .min = MIN (extremes.min, trace->stats.min),
                               .max = MAX (extremes.max, trace->stats.max) };
    }
  return extremes;
}

static void
draw_heat_map (const PlbDrawing *drawing, const PlbRow *row, PlbAxis axis, int top)
{
  for (guint i = 0; i < drawing->n_traced; i++)
    {
      int offset = plb_layout_get_series_offset (drawing->layout, row, drawing->first_traced + i);
      int height
          = plb_layout_get_series_offset (drawing->layout, row, drawing->first_traced + i + 1) - offset;

      draw_heat_lane (drawing, plb_drawing_get_trace (drawing, i), axis, top + offset, height - (height > 4));
    }
}

void
plb_draw_counters (PlbDrawing *drawing, const PlbRow *row, int top)
{
  const PlbChart *chart = row->chart;
  PlbStats extremes = trace_series (drawing, row, top);
  gboolean looks_empty = extremes.min > extremes.max || (extremes.min == 0 && extremes.max == 0);
  const char *hint = looks_empty ? plb_timeline_get_hint (drawing->timeline, chart) : NULL;
  int line_height = drawing->layout->line_height;
  int strip = row->height >= MIN_HEIGHT_WITH_STRIP ? line_height : 2;
  int height = row->height - strip - (row->height >= MIN_HEIGHT_WITH_STRIP ? PLOT_PADDING : 3);
  g_autofree char *figure = NULL;
  Plot plot;

  if (plb_timeline_lacks_peaks (drawing->timeline, chart))
    hint = _ ("Only means so far; finding the peaks…");
  if (chart->style == PLB_STYLE_STACKED)
    extremes = stack_traces (drawing, chart->series->len);
  plot = plot_at (drawing, plb_timeline_fit_axis (drawing->timeline, chart, extremes.min, extremes.max),
                  top + strip, height);
  if (plb_chart_is_heat_map (chart))
    {
      draw_heat_map (drawing, row, plot.axis, top);
      if (hint != NULL)
        plb_drawing_write_tag (drawing, drawing->left, top + PLB_ROW_PADDING + line_height / 2, hint);
      else
        draw_heat_key (drawing, chart, &plot.axis, top + PLB_ROW_PADDING + line_height / 2);
      return;
    }

  /* The text comes before the data, so that it hides none. */
  figure = plb_axis_format (&plot.axis);
  write_caveat (
      drawing, chart,
      plb_drawing_write_tag (drawing, drawing->left, top + line_height / 2, hint != NULL ? hint : figure),
      top + line_height / 2);
  hatch_series (drawing, chart, chart->series->len, top + strip, height);
  if (chart->style == PLB_STYLE_STACKED)
    draw_stack (&plot, chart);
  else
    draw_lines (&plot, chart, chart->series->len, chart->style == PLB_STYLE_FILLED);
}

void
plb_draw_sparkline (const PlbDrawing *drawing, const PlbChart *chart, int top, int height)
{
  const PlbTrack *track = plb_chart_get_series (chart, 0)->track;
  const PlbTrace *trace = plb_drawing_trace (drawing, 0, track);
  Plot plot;

  if (plb_chart_is_activity (chart))
    {
      plb_draw_activity_lane (drawing, plb_chart_get_series (chart, 0), 0, top, height);
      return;
    }
  hatch_series (drawing, chart, 1, top, height);
  if (!plb_chart_is_counter (chart))
    {
      if (chart->frames != NULL)
        plb_draw_frames_sparkline (drawing, chart, top, height);
      else
        plb_draw_lane (drawing, track, 0, top, height);
      return;
    }

  /* With no scale to read, the data may as well use all the height. */
  plot = plot_at (drawing, plb_axis_for (track, trace->stats.min, trace->stats.max, TRUE), top, height);
  if (trace->stats.max > plot.axis.bottom && trace->stats.max > trace->stats.min)
    plot.axis.top = trace->stats.max;
  draw_lines (&plot, chart, 1, FALSE);
}
