#include "exchange/csv/csv-numbers.h"

#include <string.h>

#include "catalog/decimal.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"

/* Returns: the length of the thousands separator at @at, or 0 */
static gsize
measure_grouping (const char *at, char mark)
{
  /* The last three are a no-break space, a narrow one, and the Swiss apostrophe. */
  const char *const groupings[] = { mark == '.' ? "," : ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "’" };

  for (guint i = 0; i < G_N_ELEMENTS (groupings); i++)
    if (*at == *groupings[i] && g_str_has_prefix (at, groupings[i]))
      return strlen (groupings[i]);
  return 0;
}

static gboolean
read_with (const char *cell, char mark, char *plain, double *out_value)
{
  char *out = plain;

  if (strlen (cell) >= PLB_CSV_NUMBER_SIZE)
    return FALSE;
  if (g_str_has_prefix (cell, MINUS_SIGN))
    {
      *out++ = '-';
      cell += strlen (MINUS_SIGN);
    }
  else if (*cell == '-' || *cell == '+')
    *out++ = *cell++;

  gsize n_digits = strspn (cell, DIGITS);
  gboolean may_be_grouped = n_digits >= 1 && n_digits <= 3 && *cell != '0';

  out = mempcpy (out, cell, n_digits);
  cell += n_digits;
  for (gsize skip; may_be_grouped && (skip = measure_grouping (cell, mark)) > 0; cell += skip + 3)
    {
      if (strspn (cell + skip, DIGITS) != 3)
        return FALSE;
      out = mempcpy (out, cell + skip, 3);
    }

  if (*cell == '.' && mark != '.')
    return FALSE;
  g_strlcpy (out, cell, PLB_CSV_NUMBER_SIZE - (gsize) (out - plain));
  if (*out == mark)
    *out = '.';
  return plb_parse_real (plain, out_value);
}

static gboolean
fits (const char *cell, char mark)
{
  char plain[PLB_CSV_NUMBER_SIZE];
  double value = 0;

  return read_with (cell, mark, plain, &value);
}

void
plb_csv_numbers_learn (PlbCsvNumbers *self, const char *cell)
{
  if (self->mark == 0 && strpbrk (cell, ".,") != NULL && fits (cell, '.') != fits (cell, ','))
    self->mark = fits (cell, '.') ? '.' : ',';
}

PlbCsvVerdict
plb_csv_numbers_read (PlbCsvNumbers *self, const char *cell, const char **out_plain, double *out_value)
{
  plb_csv_numbers_learn (self, cell);
  if (self->mark == 0 && strpbrk (cell, ".,") != NULL && fits (cell, '.'))
    {
      /* Semicolons are the habit of places where 1.234 is over a thousand. */
      if (self->separator == ';' || strchr (cell, ',') != NULL)
        return PLB_CSV_AMBIGUOUS;
      self->mark = '.';
    }

  char mark = self->mark == ',' ? ',' : '.';

  *out_plain = cell;
  if (mark == '.' && plb_parse_real (cell, out_value))
    return PLB_CSV_NUMBER;
  *out_plain = self->plain;
  if (read_with (cell, mark, self->plain, out_value))
    return PLB_CSV_NUMBER;
  return plb_csv_is_number (cell) ? PLB_CSV_OTHER_MARK : PLB_CSV_NO_NUMBER;
}

gboolean
plb_csv_is_number (const char *cell)
{
  return fits (cell, '.') || fits (cell, ',');
}

gboolean
plb_csv_is_gap (const char *cell)
{
  static const char *const words[] = { "nan", "-nan", "na", "n/a", "#n/a", "#div/0!", "null", "none", "-" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (cell, words[i]) == 0)
      return TRUE;
  return FALSE;
}
