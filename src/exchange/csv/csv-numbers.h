/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps with thousands set apart.
 * One file keeps to one decimal mark. */
#pragma once

#include <glib.h>

#define PLB_CSV_NUMBER_SIZE 400 /* holds any double without an exponent */

typedef struct
{
  char separator;
  char mark; /* '.' or ','; 0 until a number shows which */
  char plain[PLB_CSV_NUMBER_SIZE];
} PlbCsvNumbers;

typedef enum
{
  PLB_CSV_NUMBER,
  PLB_CSV_NO_NUMBER,
  PLB_CSV_OTHER_MARK, /* a number, but not with this file's decimal mark */
  PLB_CSV_AMBIGUOUS,  /* 1,234 */
} PlbCsvVerdict;

/* Takes the decimal mark from @cell, if that is still open and @cell leaves no doubt. */
void plb_csv_numbers_learn (PlbCsvNumbers *self, const char *cell);
/* @out_plain: (transfer none): the number as catalog/decimal.h reads it, valid until the next call */
PlbCsvVerdict plb_csv_numbers_read (PlbCsvNumbers *self, const char *cell, const char **out_plain,
                                    double *out_value);

/* Whether @cell is a number with either mark. */
gboolean plb_csv_is_number (const char *cell);
/* Whether @cell is one of the usual ways to say that there is no value: NaN, N/A, null. */
gboolean plb_csv_is_gap (const char *cell);
