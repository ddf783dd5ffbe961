/* Numbers for people: three significant figures and a unit, in the user's locale. */
#pragma once

#include <glib.h>

/* One way to show values, so that a whole chart can use one unit. */
typedef struct
{
  double divisor;
  char suffix[24]; /* "MiB", "k/s", "% of a core"; may be empty */
} PlbScale;

/* Chooses the scale that suits @magnitude. @unit is a track's; @per_second is for the rate of an
 * accumulating counter. Nanoseconds per second show as a percentage of one core. */
PlbScale plb_scale_for (const char *unit, gboolean per_second, double magnitude);

/* All of these return (transfer full). */
char *plb_scale_format (const PlbScale *scale, double value);
char *plb_format_value (const char *unit, gboolean per_second, double value);
/* Returns: "480 ms", "31.2 s", "12 min 5 s" */
char *plb_format_duration (gint64 duration_ns);
