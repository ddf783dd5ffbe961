#include "config.h"

#include "exchange/csv/csv-header.h"

#include <glib/gi18n.h>

#include "exchange/csv/csv-numbers.h"

#define MAX_COLUMNS 16384
#define MAX_NAME_SIZE 512

void
plb_csv_header_clear (PlbCsvHeader *self)
{
  g_clear_pointer (&self->names, g_strfreev);
}

static void
take_row (PlbCsvHeader *self, const PlbCsvRow *row)
{
  plb_csv_header_clear (self);
  self->line = row->line;
  self->n_names = row->n_cells;
  self->names = g_new0 (char *, row->n_cells + 1);
  for (guint i = 0; i < row->n_cells; i++)
    {
      const char *cell = row->cells[i];
      gboolean is_guarded
          = *cell == '\'' && cell[1] != '\0' && strchr (PLB_CSV_FORMULA_STARTS, cell[1]) != NULL;
      GString *name = g_string_new (cell + is_guarded);

      g_string_replace (name, "\r\n", " ", 0);
      self->names[i] = g_strdelimit (g_string_free (name, FALSE), "\r\n\t", ' ');
    }
}

static gboolean
refuse_absence (const PlbCsvRow *row, GError **error)
{
  if (row->n_cells == 0 && row->line == 1)
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        _ ("It is empty, or not a table. It needs a header such as time,fps and rows of numbers."));
  else if (row->n_cells < 2)
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        _ ("No line has two columns. It needs the time and at least one counter, with commas, "
           "semicolons or tabs between them."));
  else
    plb_csv_refuse (
        row->line, 0, error,
        _ ("The numbers begin without a header. Add a line above them that names the columns, such "
           "as time,fps."));
  return FALSE;
}

static gboolean
find (PlbCsvHeader *self, PlbCsvReader *reader, PlbCsvRow *row, GError **error)
{
  while (plb_csv_reader_next (reader, row, error))
    {
      if (row->n_cells == 0 || (row->n_cells > 1 && plb_csv_is_number (row->cells[0])))
        return self->names != NULL || refuse_absence (row, error);

      /* NumPy writes its header as a comment, so the last one counts if no other header follows. */
      gboolean is_comment = *row->cells[0] == '#';
      gboolean is_title = row->n_filled == 1 && *row->cells[0] != '\0';

      if (!is_title)
        take_row (self, row);
      if (!is_title && !is_comment)
        return plb_csv_reader_next (reader, row, error);
    }
  return FALSE;
}

static gboolean
check_names (const PlbCsvHeader *self, GError **error)
{
  g_autoptr (GHashTable) columns = g_hash_table_new (g_str_hash, g_str_equal);

  if (self->n_names > MAX_COLUMNS)
    return plb_csv_refuse (self->line, MAX_COLUMNS, error, _ ("There are over %d columns. Split the file."),
                           MAX_COLUMNS);

  for (guint i = 0; i < self->n_names; i++)
    {
      const char *name = self->names[i];
      guint earlier = GPOINTER_TO_UINT (g_hash_table_lookup (columns, name));
      g_autofree char *excerpt = plb_csv_excerpt (name);

      if (!g_utf8_validate (name, -1, NULL))
        return plb_csv_refuse (self->line, i, error,
                               _ ("“%s” is not UTF-8 text. Save the file as CSV in UTF-8."), excerpt);
      if (strlen (name) > MAX_NAME_SIZE)
        return plb_csv_refuse (self->line, i, error, _ ("The header “%s” is over %d bytes long. Shorten it."),
                               excerpt, MAX_NAME_SIZE);
      if (earlier != 0)
        return plb_csv_refuse (self->line, i, error, _ ("Column %u is also called “%s”. Rename one of them."),
                               earlier + 1, excerpt);
      if (*name != '\0')
        g_hash_table_insert (columns, (char *) name, GUINT_TO_POINTER (i));
    }
  return TRUE;
}

/* Whether @name ends in the word for a unit: "time_ms", "Time (ms)", "timeMs". */
static gboolean
ends_in (const char *name, const char *units)
{
  g_autofree char *pattern
      = g_strdup_printf ("(^|[^\\pL]|(?<=\\p{Ll})(?=\\p{Lu}))(?i:%s)[^\\pL\\pN]*$", units);

  return g_regex_match_simple (pattern, name, 0, 0);
}

static gboolean
read_time_unit (PlbCsvHeader *self, GError **error)
{
  const char *name = self->names[0];

  self->time_power = ends_in (name, "ms|msecs?|millis|milliseconds?")           ? 6
                     : ends_in (name, "[uµμ]s|[uµμ]secs?|micros|microseconds?") ? 3
                     : ends_in (name, "ns|nsecs?|nanos|nanoseconds?")           ? 0
                                                                                : 9;
  return !ends_in (name, "mins?|minutes?|h|hrs?|hours?|days?")
         || plb_csv_refuse (self->line, 0, error,
                            _ ("By its header, “%s” is not in seconds. Convert it, and call it time."), name);
}

static gboolean
is_called_time (const char *name)
{
  return g_regex_match_simple (
      "^[# ]*(t|time|time_?stamp|elapsed|seconds)([ _]*[(\\[]?(s|sec|seconds)[)\\]]?)?$", name,
      G_REGEX_CASELESS, 0);
}

gboolean
plb_csv_header_read (PlbCsvHeader *self, PlbCsvReader *reader, PlbCsvRow *out_row, GError **error)
{
  if (!find (self, reader, out_row, error) || !check_names (self, error) || !read_time_unit (self, error))
    return FALSE;

  for (guint i = 1; self->time_power == 9 && i < self->n_names && self->likelier_time == 0; i++)
    if (is_called_time (self->names[i]) && !is_called_time (self->names[0]))
      self->likelier_time = i;
  return TRUE;
}
