#include <config.h>

#include "catalog/units.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct
{
  double divisor;
  const char *suffix;
} Step;

/* Each list rises, and ends with a divisor of 0. */
static const Step time_steps[] = { { 1, "ns" }, { 1e3, "µs" }, { 1e6, "ms" }, { 1e9, "s" }, { 0 } };
static const Step size_steps[]
    = { { 1, "B" }, { 0x1p10, "KiB" }, { 0x1p20, "MiB" }, { 0x1p30, "GiB" }, { 0x1p40, "TiB" }, { 0 } };
static const Step traffic_steps[]
    = { { 1, "B" }, { 1e3, "kB" }, { 1e6, "MB" }, { 1e9, "GB" }, { 1e12, "TB" }, { 0 } };
static const Step large_prefixes[]
    = { { 1, "" }, { 1e3, "k" }, { 1e6, "M" }, { 1e9, "G" }, { 1e12, "T" }, { 0 } };
static const Step all_prefixes[] = { { 1e-6, "µ" }, { 1e-3, "m" }, { 1, "" }, { 1e3, "k" }, { 0 } };
static const Step no_prefix[] = { { 1, "" }, { 0 } };

static const Step *
choose_step (const Step *step, double magnitude)
{
  /* Zero reads best in the unit itself. 999.5 is where three figures round up to the next step. */
  while (step[1].divisor != 0 && (magnitude == 0 ? step->divisor < 1 : magnitude >= 999.5 * step->divisor))
    step++;
  return step;
}

static PlbScale
end_at_whole_character (PlbScale scale)
{
  const char *end = NULL;

  g_utf8_validate (scale.suffix, -1, &end);
  scale.suffix[end - scale.suffix] = '\0';
  return scale;
}

PlbScale
plb_scale_for (const char *unit, gboolean per_second, double magnitude)
{
  static const char *const electrical[] = { "V", "A", "W", "J", NULL };
  const Step *steps = no_prefix;
  const char *base = unit != NULL ? unit : "";
  PlbScale scale = { 0 };

  /* Gauges that are rates already, as GPU counters are. */
  if (!per_second && (g_str_equal (base, "bytes/s") || g_str_equal (base, "/s")))
    return plb_scale_for (*base == 'b' ? "bytes" : "", TRUE, magnitude);

  if (per_second && g_str_equal (base, "J"))
    return plb_scale_for ("W", FALSE, magnitude);

  if (g_str_equal (base, "ns") && per_second)
    {
      scale.divisor = 1e7;
      /* xgettext:no-c-format */
      g_strlcpy (scale.suffix, _ ("% of a core"), sizeof scale.suffix);
      return end_at_whole_character (scale);
    }

  if (g_str_equal (base, "ns") || g_str_equal (base, "bytes"))
    {
      steps = *base == 'n' ? time_steps : per_second ? traffic_steps : size_steps;
      base = "";
    }
  else if (*base == '\0' || g_str_equal (base, "Hz"))
    steps = large_prefixes;
  else if (g_strv_contains (electrical, base))
    steps = all_prefixes;

  const Step *step = choose_step (steps, fabs (magnitude));
  scale.divisor = step->divisor;
  g_snprintf (scale.suffix, sizeof scale.suffix, "%s%s%s", step->suffix, base, per_second ? "/s" : "");
  return end_at_whole_character (scale);
}

char *
plb_scale_format (const PlbScale *scale, double value)
{
  double number = value / scale->divisor;
  double size = fabs (number);
  int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 || size < 0.0005 ? 2 : 3;
  const char *space = *scale->suffix != '\0' ? " " : "";

  /* Ratios and imported values can lie beyond every prefix, and must not read as 0.00 or fill the line. */
  if (size >= 1e15 || (scale->divisor == 1 && size > 0 && size < 0.01))
    return g_strdup_printf ("%.3g%s%s", number, space, scale->suffix);

  /* Whole threads, bytes and nanoseconds have no fraction to show. */
  if (number == 0
      || (scale->divisor == 1 && number == floor (number) && strpbrk (scale->suffix, "%°VAW") == NULL))
    decimals = 0;
  return g_strdup_printf ("%.*f%s%s", decimals, number + 0.0, space, scale->suffix);
}

char *
plb_format_value (const char *unit, gboolean per_second, double value)
{
  PlbScale scale = plb_scale_for (unit, per_second, value);

  return plb_scale_format (&scale, value);
}

char *
plb_format_duration (gint64 duration_ns)
{
  if (duration_ns == 0)
    return g_strdup ("0 s");
  if ((double) duration_ns < 59.95e9)
    return plb_format_value ("ns", FALSE, (double) duration_ns);

  long long seconds = llround ((double) duration_ns / 1e9);
  if (seconds < 3600)
    return g_strdup_printf (_ ("%lld min %lld s"), seconds / 60, seconds % 60);
  return g_strdup_printf (_ ("%lld h %lld min"), seconds / 3600, seconds / 60 % 60);
}
