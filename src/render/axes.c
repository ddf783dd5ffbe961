#include "config.h"

#include "render/axes.h"

#include <glib/gi18n.h>
#include <math.h>

#define MICROSECOND 1000
#define MILLISECOND 1000000
#define SECOND 1000000000
#define DEGREES_STEP 10
/* A busy core reads a little over 100% now and then, which should not halve its chart. */
#define PERCENT_SLACK 1.02
/* Keeps rounding up finite. */
#define LARGEST_VALUE 1e300

/* Returns: the least of 1, 2 and 5 times a power of ten that reaches @value, which is above 0 */
static double
round_up (double value)
{
  double power = pow (10, floor (log10 (value)));
  double digit = value / power * (1 - 1e-9);

  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* The same for two figures. */
static double
round_up_snugly (double value)
{
  double power = pow (10, floor (log10 (value)) - 1);

  return ceil (value / power * (1 - 1e-9)) * power;
}

PlbTicks
plb_ticks_for (gint64 from_ns, gint64 span_ns, int width)
{
  double least_ns = (double) span_ns * PLB_TICK_MIN_GAP / MAX (width, PLB_TICK_MIN_GAP);
  PlbTicks self = { .step_ns = llround (round_up (MAX (least_ns, 1))) };

  self.first_ns = from_ns - from_ns % self.step_ns;
  if (self.step_ns < MILLISECOND)
    self.base_ns = self.first_ns - self.first_ns % (self.step_ns < MICROSECOND ? MICROSECOND : MILLISECOND);
  return self;
}

char *
plb_format_time (gint64 time_ns, gint64 precision_ns)
{
  int decimals = 0;

  for (gint64 unit_ns = SECOND; unit_ns > MAX (precision_ns, 1); unit_ns /= 10)
    decimals++;
  /* Translators: a time in seconds. */
  return g_strdup_printf (_ ("%.*f s"), decimals, (double) time_ns / SECOND);
}

char *
plb_ticks_format (const PlbTicks *self, gint64 time_ns)
{
  const char *sign = self->base_ns > 0 ? "+" : "";
  double offset_ns = (double) (time_ns - self->base_ns);

  if (self->step_ns >= MILLISECOND)
    return plb_format_time (time_ns, self->step_ns);
  if (self->step_ns >= MICROSECOND)
    /* Translators: a plus sign or nothing, then a time in microseconds. */
    return g_strdup_printf (_ ("%s%.0f µs"), sign, offset_ns / MICROSECOND);
  /* Translators: a plus sign or nothing, then a time in nanoseconds. */
  return g_strdup_printf (_ ("%s%.0f ns"), sign, offset_ns);
}

/* Returns: the value that stands for 100%, or 0 if the track is not a percentage */
static double
full_scale (const PlbTrack *track)
{
  if (track->kind == PLB_TRACK_ACCUMULATING)
    return g_str_equal (track->unit, "ns") ? SECOND : 0;
  return g_str_equal (track->unit, "%") ? 100 : 0;
}

PlbAxis
plb_axis_for (const PlbTrack *track, double min, double max, gboolean snug)
{
  PlbAxis self = { 0 };
  double divisor;

  min = CLAMP (min, -LARGEST_VALUE, LARGEST_VALUE);
  max = CLAMP (max, -LARGEST_VALUE, LARGEST_VALUE);
  self.scale
      = plb_scale_for (track->unit, track->kind == PLB_TRACK_ACCUMULATING, MAX (fabs (min), fabs (max)));
  divisor = self.scale.divisor;

  if (g_str_equal (track->unit, "°C"))
    {
      self.bottom = floor (min / DEGREES_STEP) * DEGREES_STEP;
      self.top = floor (max / DEGREES_STEP) * DEGREES_STEP + DEGREES_STEP;
      if (self.top > self.bottom)
        return self;
    }

  if (full_scale (track) > 0 && (!snug || max > full_scale (track)))
    max = MAX (max / PERCENT_SLACK, full_scale (track));
  self.bottom = isnormal (min / divisor) && min < 0 ? -round_up (-min / divisor) * divisor : 0;
  self.top = isnormal (max / divisor) && max > 0
                 ? (snug ? round_up_snugly : round_up) (max / divisor) * divisor
                 : 0;
  if (self.top <= self.bottom)
    self.top = divisor;
  return self;
}

char *
plb_axis_format (const PlbAxis *self)
{
  g_autofree char *bottom = plb_scale_format (&self->scale, self->bottom);
  g_autofree char *top = plb_scale_format (&self->scale, self->top);

  /* Translators: the values at a chart's bottom and top. */
  return self->bottom != 0 ? g_strdup_printf (_ ("%s to %s"), bottom, top) : g_steal_pointer (&top);
}
