/* What a CSV file's header says: the counters' ids, and the unit of its times. */
#pragma once

#include "exchange/csv/csv-reader.h"

/* A spreadsheet would run text that begins with one of these as a formula, so it is written behind a '. */
#define PLB_CSV_FORMULA_STARTS "=+-@\t\r"

typedef struct
{
  guint64 line;
  GStrv names; /* UTF-8, the time's first; "" for a column that has none */
  guint n_names;
  int time_power;      /* of ten, from the times' unit to nanoseconds */
  guint likelier_time; /* a later column that is called "time" while the first is not; else 0 */
} PlbCsvHeader;

/* Passes over titles and comments, and reads the header. @out_row: the row after it */
gboolean plb_csv_header_read (PlbCsvHeader *self, PlbCsvReader *reader, PlbCsvRow *out_row, GError **error);
void plb_csv_header_clear (PlbCsvHeader *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbCsvHeader, plb_csv_header_clear)
