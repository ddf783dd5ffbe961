#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "catalog/decimal.h"
#include "exchange/csv/csv-header.h"
#include "exchange/csv/csv-numbers.h"
#include "exchange/csv/csv.h"
#include "exchange/csv/gauge-writer.h"

typedef struct
{
  PlbCsvReader *reader;
  PlbCsvHeader header;
  PlbCsvNumbers numbers;
  PlbSink *sink;
  PlbGaugeWriter *writer;
  gboolean is_output_at_fault;
  /* Times as the file has them. */
  gint64 first_ns;
  gint64 last_ns;
  guint64 last_line; /* 0 before the first row */
  guint64 n_values;
  guint64 n_moved;
  guint64 first_moved_line;
  guint64 cut_line; /* 0 unless the file is cut off */
} Import;

static gboolean
is_comment (const PlbCsvRow *row)
{
  /* Not "#VALUE!", which is a spreadsheet's failure to give a time. */
  return *row->cells[0] == '#' && (row->n_filled == 1 || row->cells[0][1] == ' ');
}

/* The first numbers, such as 1,000, may not show which mark is the decimal one. */
static void
learn_decimal_mark (Import *self, PlbCsvRow row)
{
  g_autoptr (PlbCsvReader) fork = plb_csv_reader_fork (self->reader);

  do
    for (guint i = 0; i < row.n_cells && !is_comment (&row); i++)
      plb_csv_numbers_learn (&self->numbers, row.cells[i]);
  while (self->numbers.mark == 0 && plb_csv_reader_next (fork, &row, NULL) && row.n_cells > 0);
}

static gboolean
refuse_cell (const Import *self, const PlbCsvRow *row, guint column, PlbCsvVerdict verdict, GError **error)
{
  g_autofree char *cell = plb_csv_excerpt (row->cells[column]);
  g_autofree char *name = plb_csv_excerpt (self->header.names[column]);

  if (verdict == PLB_CSV_AMBIGUOUS)
    return plb_csv_refuse (row->line, column, error,
                           _ ("“%s” could have decimals or thousands. Say which mark is the decimal one with "
                              "“plumbline-cli import --decimal point” or “--decimal comma”."),
                           cell);
  if (verdict == PLB_CSV_OTHER_MARK)
    return plb_csv_refuse (row->line, column, error,
                           _ ("“%s” does not fit the decimal mark in use, “%c”. Write all numbers alike."),
                           cell, self->numbers.mark);
  if (verdict == PLB_CSV_NUMBER && column == 0)
    return plb_csv_refuse (row->line, column, error,
                           _ ("“%s” is too far off for a time in seconds. If it is in another unit, call the "
                              "column time_ms, time_us or time_ns."),
                           cell);
  if (verdict == PLB_CSV_NUMBER)
    return plb_csv_refuse (row->line, column, error, _ ("“%s” is too large. Numbers go up to 1e308."), cell);
  if (column > 0)
    return plb_csv_refuse (
        row->line, column, error,
        _ ("“%s” under “%s” is not a number. Write a plain number or NaN, empty the cell, or "
           "remove the column."),
        cell, name);
  if (*cell == '\0')
    return plb_csv_refuse (row->line, column, error, _ ("The time is missing. Add it, or remove the row."));
  if (self->last_line == 0 && strpbrk (cell, "0123456789") == NULL
      && (row->n_cells < 2 || !plb_csv_is_number (row->cells[1])))
    return plb_csv_refuse (
        row->line, column, error,
        _ ("“%s” is not a time in seconds. Leave just one header line above the numbers, with "
           "the time in the first column."),
        cell);
  return plb_csv_refuse (
      row->line, column, error,
      _ ("“%s” is not a time in seconds. Write it as a plain number such as 12.5, or remove "
         "the row."),
      cell);
}

static gboolean
read_time (Import *self, const PlbCsvRow *row, gint64 *out_ns, GError **error)
{
  const char *plain = NULL;
  double value = 0;
  gint64 time_ns = 0;
  PlbCsvVerdict verdict = plb_csv_numbers_read (&self->numbers, row->cells[0], &plain, &value);

  if (verdict != PLB_CSV_NUMBER || !plb_parse_scaled (plain, self->header.time_power, &time_ns)
      || ABS (time_ns) == G_MAXINT64)
    return refuse_cell (self, row, 0, verdict, error);

  if (self->last_line == 0)
    self->first_ns = time_ns;
  else if (time_ns < self->last_ns)
    {
      g_autofree char *cell = plb_csv_excerpt (row->cells[0]);

      return plb_csv_refuse (
          row->line, 0, error,
          _ ("The time %s is before that of line %llu. Sort the rows by time, earliest first."), cell,
          (unsigned long long) self->last_line);
    }
  if ((guint64) time_ns - (guint64) self->first_ns > PLB_GAUGE_WRITER_MAX_NS)
    return refuse_cell (self, row, 0, verdict, error);

  self->last_ns = time_ns;
  self->last_line = row->line;
  *out_ns = time_ns - self->first_ns;
  return TRUE;
}

static gboolean
read_value (Import *self, const PlbCsvRow *row, guint column, gint64 time_ns, GError **error)
{
  const char *plain = NULL;
  double value = 0;
  PlbCsvVerdict verdict = plb_csv_numbers_read (&self->numbers, row->cells[column], &plain, &value);

  if (verdict == PLB_CSV_NO_NUMBER && plb_csv_is_gap (row->cells[column]))
    value = NAN;
  else if (verdict != PLB_CSV_NUMBER || isinf (value))
    return refuse_cell (self, row, column, verdict, error);

  self->n_values += !isnan (value);
  if (!plb_gauge_writer_add (self->writer, column - 1, time_ns, value) && self->n_moved++ == 0)
    self->first_moved_line = row->line;
  return TRUE;
}

/* Separators at the end of a line do no harm, in the header or in a row. */
static gboolean
check_shape (const Import *self, const PlbCsvRow *row, GError **error)
{
  const PlbCsvHeader *header = &self->header;

  for (guint i = 1; i < MAX (row->n_cells, header->n_names); i++)
    {
      gboolean has_name = i < header->n_names && *header->names[i] != '\0';

      if (has_name && i >= row->n_cells)
        return plb_csv_refuse (row->line, i, error,
                               _ ("The row ends before “%s”: the header on line %llu has %u columns. Add the "
                                  "missing cells, even if empty, or remove the row."),
                               header->names[i], (unsigned long long) header->line, header->n_names);
      if (!has_name && i < row->n_cells && *row->cells[i] != '\0')
        return plb_csv_refuse (
            row->line, i, error,
            _ ("This cell has no header on line %llu. Name the column, or remove the cell; a "
               "number with the separator in it needs quotes."),
            (unsigned long long) header->line);
    }
  return TRUE;
}

static gboolean
read_row (Import *self, const PlbCsvRow *row, GError **error)
{
  gint64 time_ns = 0;

  if (!read_time (self, row, &time_ns, error))
    {
      guint likelier = self->header.likelier_time;

      if (likelier != 0)
        g_prefix_error (error, _ ("The time must be the first column, but “%s” is column %u. Move it. "),
                        self->header.names[likelier], likelier + 1);
      return FALSE;
    }
  if (!check_shape (self, row, error))
    return FALSE;
  for (guint i = 1; i < row->n_cells; i++)
    if (*row->cells[i] != '\0' && !read_value (self, row, i, time_ns, error))
      return FALSE;

  self->is_output_at_fault = !plb_gauge_writer_end_row (self->writer, time_ns, error);
  return !self->is_output_at_fault;
}

/* Whether more digits would make @cell a number, as they would "1e" or "1,23". */
static gboolean
is_part_of_a_number (const Import *self, const char *cell)
{
  PlbCsvNumbers numbers = self->numbers;
  const char *plain = NULL;
  double value = 0;

  for (int n_added = 0; n_added <= 3; n_added++)
    {
      g_autofree char *longer = g_strdup_printf ("%s%.*s", cell, n_added, "000");

      if (plb_csv_numbers_read (&numbers, longer, &plain, &value) == PLB_CSV_NUMBER)
        return n_added > 0;
    }
  return g_str_has_prefix ("NaN", cell);
}

/* Many writers leave out the last line end, so that alone proves nothing. */
static gboolean
is_cut_off (const Import *self, const PlbCsvRow *row)
{
  if (!row->is_open || row->is_cut)
    return row->is_cut;

  const char *last = row->cells[row->n_cells - 1];
  for (guint i = row->n_cells; i < self->header.n_names; i++)
    if (*self->header.names[i] != '\0')
      return plb_csv_is_number (row->cells[0]) || is_part_of_a_number (self, row->cells[0]);
  return *last != '\0' && !plb_csv_is_gap (last) && is_part_of_a_number (self, last);
}

static gboolean
read_rows (Import *self, PlbCsvRow row, GError **error)
{
  learn_decimal_mark (self, row);
  while (row.n_cells > 0 && !is_cut_off (self, &row))
    if ((!is_comment (&row) && !read_row (self, &row, error))
        || !plb_csv_reader_next (self->reader, &row, error))
      return FALSE;
  if (row.n_cells > 0 || plb_csv_reader_is_cut (self->reader))
    self->cut_line = row.line;

  if (self->n_values == 0 && self->cut_line != 0)
    return plb_csv_refuse (row.line, MAX (row.n_cells, 1) - 1, error,
                           _ ("The file ends here, before its first whole row of values. Copy it again, or "
                              "complete the row."));
  if (self->n_values == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("There are no values under the header on line %llu. Add rows with a time and numbers."),
                 (unsigned long long) self->header.line);
  return self->n_values > 0;
}

/* Whatever was not taken just as the file has it. */
static void
warn (const Import *self)
{
  static const char *const units[] = { [0] = "ns", [3] = "µs", [6] = "ms" };
  const PlbCsvHeader *header = &self->header;

  if (header->time_power != 9)
    {
      g_autofree char *message = g_strdup_printf (_ ("The times were read as %s, as their header “%s” says."),
                                                  units[header->time_power], header->names[0]);

      plb_sink_warn (self->sink, "import-time-unit", message,
                     _ ("If they are seconds, call the column time and import it again."));
    }
  if (header->likelier_time != 0)
    {
      g_autofree char *message
          = g_strdup_printf (_ ("The first column was read as the time, although column %u is called “%s”."),
                             header->likelier_time + 1, header->names[header->likelier_time]);

      plb_sink_warn (self->sink, "import-time-column", message,
                     _ ("If that one is the time, put it first and import it again."));
    }
  if (self->cut_line != 0)
    {
      g_autofree char *message = g_strdup_printf (_ ("The file is cut off in line %llu, which was left out."),
                                                  (unsigned long long) self->cut_line);

      plb_sink_warn (self->sink, "import-incomplete", message,
                     _ ("The rows before it are here. Copy the file again, or complete that row."));
    }
  if (self->n_moved > 0)
    {
      g_autofree char *message = g_strdup_printf (
          _ ("Some rows repeat a time, first on line %llu. Their values, %llu in all, were put 1 ns apart."),
          (unsigned long long) self->first_moved_line, (unsigned long long) self->n_moved);

      plb_sink_warn (
          self->sink, "import-times-repeated", message,
          _ ("Each is in the count, min and max, but the mean follows the last. Write the times with "
             "more digits."));
    }
}

static void
describe (const Import *self)
{
  char origin[PLB_DECIMAL_SIZE];

  plb_print_seconds (origin, self->first_ns);
  plb_sink_note (self->sink, PLB_NOTE_TIME_ORIGIN, origin);
  plb_sink_log (self->sink, _ ("The header is on line %llu. The file's time %s s is 0 here."),
                (unsigned long long) self->header.line, origin);
  warn (self);
}

static gboolean
run (Import *self, GError **error)
{
  PlbCsvRow row;

  self->numbers.separator = plb_csv_reader_get_separator (self->reader);
  if (!plb_csv_header_read (&self->header, self->reader, &row, error))
    return FALSE;
  self->writer
      = plb_gauge_writer_new (self->sink, (const char *const *) self->header.names + 1, N_ ("Imported"));
  if (!read_rows (self, row, error))
    return FALSE;

  describe (self);
  self->is_output_at_fault = !plb_gauge_writer_finish (self->writer, self->cut_line != 0, error);
  return !self->is_output_at_fault;
}

gboolean
plb_csv_read (PlbInput *input, PlbSink *sink, char decimal_mark, gboolean *out_is_sink_at_fault,
              GError **error)
{
  g_autoptr (PlbCsvReader) reader = plb_csv_reader_new (input);
  Import self = { reader, .numbers.mark = decimal_mark, .sink = sink };
  gboolean ok = run (&self, error);

  *out_is_sink_at_fault = self.is_output_at_fault;
  g_clear_pointer (&self.writer, plb_gauge_writer_free);
  plb_csv_header_clear (&self.header);
  return ok;
}
