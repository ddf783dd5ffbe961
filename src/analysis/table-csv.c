#include "analysis/table-csv.h"

#include <math.h>

#include "catalog/decimal.h"

gboolean
plb_cell_append_number (const PlbCell *self, PlbColumnType type, GString *text)
{
  char digits[PLB_DECIMAL_SIZE];

  if (!self->is_set || (type == PLB_COLUMN_REAL && !isfinite (self->real)))
    return FALSE;

  if (type == PLB_COLUMN_INTEGER)
    plb_print_integer (digits, self->integer);
  else
    plb_print_real (digits, self->real);
  g_string_append (text, digits);
  return TRUE;
}

static void
append_field (GString *text, const char *field)
{
  const char *quote = strpbrk (field, ",;\"\t\r\n") != NULL ? "\"" : "";

  g_string_append (text, quote);
  /* A spreadsheet would run these as a formula. */
  if (*field != '\0' && strchr ("=+-@\t\r", *field) != NULL)
    g_string_append_c (text, '\'');
  for (; *field != '\0'; field++)
    {
      if (*field == '"')
        g_string_append_c (text, '"');
      g_string_append_c (text, *field);
    }
  g_string_append (text, quote);
}

void
plb_table_append_csv_header (PlbTable *table, GString *text)
{
  guint n_columns = plb_table_get_n_columns (table);

  for (guint i = 0; i < n_columns; i++)
    g_string_append_printf (text, "%s%c", plb_table_get_column (table, i)->key,
                            i + 1 < n_columns ? ',' : '\n');
}

void
plb_table_append_csv_row (PlbTable *table, const PlbCell *cells, GString *text)
{
  guint n_columns = plb_table_get_n_columns (table);

  for (guint i = 0; i < n_columns; i++)
    {
      PlbColumnType type = plb_table_get_column (table, i)->type;

      if (type != PLB_COLUMN_TEXT)
        plb_cell_append_number (&cells[i], type, text);
      else if (cells[i].is_set)
        append_field (text, cells[i].text);
      g_string_append_c (text, i + 1 < n_columns ? ',' : '\n');
    }
}
