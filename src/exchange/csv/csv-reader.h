/* The rows of a CSV file, read as a stream. It tells the separator from the file's first lines. Messages give
 * the line, but not the file. */
#pragma once

#include "exchange/front/input.h"

typedef struct PlbCsvReader PlbCsvReader;

/* It lasts until the next read. */
typedef struct
{
  char **cells;     /* unquoted and trimmed; not checked for UTF-8 */
  guint n_cells;    /* 0 after the last row */
  guint n_filled;   /* rows that have none are passed over */
  guint64 line;     /* where it begins, from 1 */
  gboolean is_open; /* no line end closes it */
  gboolean is_cut;  /* the file ends inside it for certain */
} PlbCsvRow;

/* @input must outlive it. */
PlbCsvReader *plb_csv_reader_new (PlbInput *input);
/* Returns: (transfer full): a reader of the rows that @self has at hand, to look ahead with */
PlbCsvReader *plb_csv_reader_fork (const PlbCsvReader *self);
void plb_csv_reader_free (PlbCsvReader *self);

gboolean plb_csv_reader_next (PlbCsvReader *self, PlbCsvRow *out_row, GError **error);
char plb_csv_reader_get_separator (const PlbCsvReader *self);
/* Returns: whether the rows ended because the file is cut off */
gboolean plb_csv_reader_is_cut (const PlbCsvReader *self);

/* Sets a G_IO_ERROR_INVALID_DATA about a cell. @column counts from 0. Returns: FALSE */
gboolean plb_csv_refuse (guint64 line, guint column, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
/* Returns: (transfer full): @cell made short and valid, for a message */
char *plb_csv_excerpt (const char *cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbCsvReader, plb_csv_reader_free)
