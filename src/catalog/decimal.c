#include "catalog/decimal.h"

#include <math.h>
#include <string.h>

#define MAX_DIGITS 19 /* fit in 64 bits */
#define MAX_EXPONENT 100000

/* digits × 10^exponent */
typedef struct
{
  gboolean is_negative;
  guint64 digits;
  int n_digits;      /* from the first that is not 0; it goes on counting past those kept */
  int first_dropped; /* the digit after the last that was kept */
  gint64 exponent;
} Decimal;

static const char *
scan_digits (const char *at, gboolean is_fraction, Decimal *self)
{
  for (; *at >= '0' && *at <= '9'; at++)
    if (self->n_digits < MAX_DIGITS)
      {
        self->digits = self->digits * 10 + (guint64) (*at - '0');
        self->n_digits += self->digits != 0;
        self->exponent -= is_fraction;
      }
    else
      {
        if (self->n_digits == MAX_DIGITS)
          self->first_dropped = *at - '0';
        self->n_digits = MAX_DIGITS + 1;
        self->exponent += !is_fraction;
      }
  return at;
}

static gboolean
scan (const char *text, Decimal *self)
{
  const char *start = text + (*text == '-' || *text == '+');
  const char *at = scan_digits (start, FALSE, self);
  gboolean has_point = *at == '.';

  self->is_negative = *text == '-';
  if (has_point)
    at = scan_digits (at + 1, TRUE, self);
  if (at == start + has_point)
    return FALSE;

  if (*at == 'e' || *at == 'E')
    {
      int sign = at[1] == '-' ? -1 : 1;
      gint64 exponent = 0;

      at += 1 + (at[1] == '-' || at[1] == '+');
      if (!g_ascii_isdigit (*at))
        return FALSE;
      for (; g_ascii_isdigit (*at); at++)
        exponent = MIN (exponent * 10 + (*at - '0'), MAX_EXPONENT);
      self->exponent += sign * exponent;
    }
  return *at == '\0';
}

gboolean
plb_parse_real (const char *text, double *out_value)
{
  static const double powers[] = { 1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18 };
  Decimal decimal = { 0 };

  if (!scan (text, &decimal))
    return FALSE;

  /* One division of two exact doubles rounds as strtod() does, in a fraction of its time. */
  if (decimal.n_digits <= 15 && decimal.exponent <= 0 && -decimal.exponent < (gint64) G_N_ELEMENTS (powers))
    *out_value = (decimal.is_negative ? -1.0 : 1.0) * (double) decimal.digits / powers[-decimal.exponent];
  else
    *out_value = g_ascii_strtod (text, NULL);
  return TRUE;
}

gboolean
plb_parse_scaled (const char *text, int power, gint64 *out_value)
{
  Decimal decimal = { 0 };

  if (!scan (text, &decimal))
    return FALSE;

  guint64 value = decimal.digits;
  gint64 exponent = decimal.exponent + power;
  int next_digit = decimal.first_dropped;

  for (; exponent > 0 && value != 0 && value < G_MAXINT64; exponent--)
    value = value > G_MAXINT64 / 10 ? G_MAXINT64 : value * 10;
  for (exponent = MAX (exponent, -MAX_DIGITS - 1); exponent < 0; exponent++, value /= 10)
    next_digit = (int) (value % 10);

  value = MIN (value + (next_digit >= 5), (guint64) G_MAXINT64);
  *out_value = decimal.is_negative ? -(gint64) value : (gint64) value;
  return TRUE;
}

static gsize
print_fixed (char *buffer, gint64 value, int n_decimals)
{
  char digits[PLB_DECIMAL_SIZE];
  char *end = digits + sizeof digits;
  char *at = end;
  guint64 rest = value < 0 ? -(guint64) value : (guint64) value;

  *--at = '\0';
  for (int i = 0; i <= n_decimals || rest != 0; i++, rest /= 10)
    {
      if (i == n_decimals && i > 0)
        *--at = '.';
      *--at = (char) ('0' + rest % 10);
    }
  if (value < 0)
    *--at = '-';
  memcpy (buffer, at, (gsize) (end - at));
  return (gsize) (end - at) - 1;
}

gsize
plb_print_real (char *buffer, double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  double billionths = round (value * 1e9);
  double parsed = NAN;

  if (fabs (value) < 0x1p53 && value == (double) (gint64) value)
    return print_fixed (buffer, (gint64) value, 0);

  /* Most measurements have few decimals, and printf() takes ten times as long. */
  if (fabs (billionths) < 1e15 && billionths / 1e9 == value)
    {
      gsize length = print_fixed (buffer, (gint64) billionths, 9);

      while (buffer[length - 1] == '0')
        buffer[--length] = '\0';
      return length;
    }

  for (guint i = 0; i < G_N_ELEMENTS (formats) && parsed != value; i++)
    plb_parse_real (g_ascii_formatd (buffer, PLB_DECIMAL_SIZE, formats[i], value), &parsed);
  return strlen (buffer);
}

gsize
plb_print_integer (char *buffer, gint64 value)
{
  return print_fixed (buffer, value, 0);
}

gsize
plb_print_seconds (char *buffer, gint64 time_ns)
{
  return print_fixed (buffer, time_ns, 9);
}
