#include "render/plot.h"

#include <math.h>

#define OPAQUE 0xff000000u
#define ENVELOPE_PERCENT 25
#define HATCH_PITCH 6

gboolean
plb_stats_are_known (const PlbStats *stats)
{
  return stats->covered_ns > 0 && isfinite (stats->min) && isfinite (stats->mean) && isfinite (stats->max);
}

static double
fraction_of (const PlbAxis *axis, double value)
{
  return CLAMP ((value - axis->bottom) / (axis->top - axis->bottom), 0, 1);
}

/* Returns: the first row of a mark @thickness tall, such that marks at both ends of the axis stay inside */
static int
row_of (const PlbPlot *self, const PlbAxis *axis, double value, int thickness)
{
  return self->top + (int) lround ((1 - fraction_of (axis, value)) * (self->height - thickness));
}

/* Paints rows @from to @to, half-open, of one column. */
static void
paint (const PlbPlot *self, int x, int from, int to, PlbColor color, guint percent)
{
  guint32 under = 0;
  guint32 mixed = OPAQUE | plb_color_mix (under, color, percent);

  for (int y = MAX (from, self->clip_top); y < MIN (to, self->clip_bottom); y++)
    {
      guint32 *pixel = self->pixels + (gsize) y * self->stride + x;

      /* Most of a column lies on one colour, so a mix serves many rows. */
      if (*pixel != under && percent < 100)
        {
          under = *pixel;
          mixed = OPAQUE | plb_color_mix (under, color, percent);
        }
      *pixel = mixed;
    }
}

void
plb_plot_envelope (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis, PlbColor color)
{
  for (int x = 0; x < self->width; x++)
    if (plb_stats_are_known (&columns[x]))
      paint (self, x, row_of (self, axis, columns[x].max, 1), row_of (self, axis, columns[x].min, 1) + 1,
             color, ENVELOPE_PERCENT);
}

void
plb_plot_line (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis, PlbColor color,
               int thickness)
{
  for (int x = 0; x < self->width; x++)
    {
      int row;
      int previous_row;

      if (!plb_stats_are_known (&columns[x]))
        continue;

      row = row_of (self, axis, columns[x].mean, thickness);
      previous_row = x > 0 && plb_stats_are_known (&columns[x - 1])
                         ? row_of (self, axis, columns[x - 1].mean, thickness)
                         : row;
      /* A step's riser is as thick as its treads, but never leans into a gap. */
      for (int at = x; at < MIN (x + thickness, self->width) && plb_stats_are_known (&columns[at]); at++)
        paint (self, at, MIN (row, previous_row), MAX (row, previous_row) + thickness, color, 100);
    }
}

void
plb_plot_heat (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis)
{
  for (int x = 0; x < self->width; x++)
    if (plb_stats_are_known (&columns[x]))
      paint (self, x, self->top, self->top + self->height,
             plb_color_heat (fraction_of (axis, columns[x].mean)), 100);
}

void
plb_plot_hatch (const PlbPlot *self, int from, int to, PlbColor color, int scale)
{
  int pitch = HATCH_PITCH * scale;
  int bottom = self->top + self->height;

  for (int x = MAX (from, 0); x < MIN (to, self->width); x++)
    for (int y = self->top - x % pitch; y < bottom; y += pitch)
      paint (self, x, MAX (y, self->top), MIN (y + scale, bottom), color, 100);
}
