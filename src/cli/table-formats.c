#include "config.h"

#include "cli/table-formats.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "analysis/table-csv.h"
#include "cli/cli.h"
#include "cli/grid.h"

static gboolean
is_text (PlbTable *table, guint column)
{
  return plb_table_get_column (table, column)->type == PLB_COLUMN_TEXT;
}

static gboolean
is_for_people (PlbTable *table, guint column)
{
  return plb_table_get_column (table, column)->title != NULL;
}

/* On a terminal, ids serve better than titles: they are what the other commands take.
 * @cells: (nullable): NULL for the row of titles */
static char *
format_for_terminal (PlbTable *table, const PlbCell *cells, guint column)
{
  if (cells == NULL)
    return g_strdup (_ (plb_table_get_column (table, column)->title));
  if (cells[column].is_set && is_text (table, column) && !plb_table_get_column (table, column)->is_long)
    return g_strdup (cells[column].text);
  return plb_cell_format (&cells[column], plb_table_get_column (table, column)->type);
}

/* Returns: (transfer full) (element-type guint) */
static GArray *
order_for_people (PlbTable *table)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (guint));

  for (gboolean is_long = FALSE; is_long <= TRUE; is_long++)
    for (guint column = 0; column < plb_table_get_n_columns (table); column++)
      if (is_for_people (table, column) && plb_table_get_column (table, column)->is_long == is_long)
        g_array_append_val (columns, column);
  return columns;
}

static void
fill_grid (PlbGrid *grid, PlbTable *table, const GArray *columns, void (*after_row) (PlbGrid *grid))
{
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  const PlbCell *cells = NULL;

  do
    {
      for (guint i = 0; i < columns->len; i++)
        {
          guint column = g_array_index (columns, guint, i);
          g_autofree char *text = format_for_terminal (table, cells, column);

          plb_grid_add (grid, text);
        }
      after_row (grid);
    }
  while ((cells = plb_table_iter_next (&iter)) != NULL);
}

static void
print_text (PlbTable *table, const char *title)
{
  g_autoptr (GString) alignments = g_string_new (NULL);
  g_autoptr (GArray) columns = order_for_people (table);

  for (guint i = 0; i < columns->len; i++)
    g_string_append_c (alignments, is_text (table, g_array_index (columns, guint, i)) ? 'l' : 'r');

  g_autoptr (PlbGrid) grid = plb_grid_new (alignments->str);
  fill_grid (grid, table, columns, plb_grid_forget);
  fill_grid (grid, table, columns, plb_grid_print);
}

static void
print_and_empty (GString *text)
{
  fputs (text->str, stdout);
  g_string_truncate (text, 0);
}

static void
print_csv (PlbTable *table, const char *title)
{
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) line = g_string_new (NULL);
  const PlbCell *cells;

  plb_table_append_csv_header (table, line);
  print_and_empty (line);
  while ((cells = plb_table_iter_next (&iter)) != NULL)
    {
      plb_table_append_csv_row (table, cells, line);
      print_and_empty (line);
    }
}

/* Most text is, and json-glib would build a generator for each piece. */
static gboolean
is_plain_json (const char *text)
{
  return plb_cli_is_plain (text) && strpbrk (text, "\"\\") == NULL;
}

static void
append_json_cell (GString *line, const PlbColumn *column, const PlbCell *cell)
{
  g_string_append (g_string_append (g_string_append_c (line, '"'), column->key), "\": ");
  if (cell->is_set && column->type == PLB_COLUMN_TEXT && is_plain_json (cell->text))
    g_string_append_c (g_string_append (g_string_append_c (line, '"'), cell->text), '"');
  else if (cell->is_set && column->type == PLB_COLUMN_TEXT)
    {
      g_autofree char *string = plb_json_quote (cell->text);

      g_string_append (line, string);
    }
  else if (!plb_cell_append_number (cell, column->type, line))
    g_string_append (line, "null");
}

/* Row by row, since a tree of nodes would take many times the table's memory. */
static void
print_json (PlbTable *table, const char *title)
{
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) line = g_string_new (NULL);
  const PlbCell *cells;

  putchar ('[');
  for (guint row = 0; (cells = plb_table_iter_next (&iter)) != NULL; row++)
    {
      g_string_append (line, row > 0 ? ",\n  {" : "\n  {");
      for (guint column = 0; column < plb_table_get_n_columns (table); column++)
        {
          g_string_append (line, column > 0 ? ", " : "");
          append_json_cell (line, plb_table_get_column (table, column), &cells[column]);
        }
      print_and_empty (g_string_append_c (line, '}'));
    }
  puts (plb_table_get_n_rows (table) > 0 ? "\n]" : "]");
}

static void
print_element (const char *name, const char *attributes, const char *text)
{
  gboolean is_plain = plb_cli_is_plain (text) && strpbrk (text, "&<>'\"") == NULL;
  g_autofree char *safe = is_plain ? NULL : plb_cli_defuse (text, TRUE);
  g_autofree char *escaped = is_plain ? NULL : g_markup_escape_text (safe, -1);

  printf ("<%s%s>%s</%s>", name, attributes, is_plain ? text : escaped, name);
}

static void
print_html (PlbTable *table, const char *title)
{
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GArray) columns = order_for_people (table);
  const PlbCell *cells = NULL;

  puts ("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<meta name=\"color-scheme\" content=\"light dark\">");
  print_element ("title", "", title);
  puts ("\n<style>\n"
        "body { font: 15px system-ui, sans-serif; margin: 2em }\n"
        "table { border-collapse: collapse }\n"
        "th, td { padding: .3em .8em; text-align: left; white-space: pre-wrap; border-bottom: 1px solid "
        "#8884 }\n"
        ".number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }\n"
        "</style>");
  print_element ("h1", "", title);
  puts ("\n<table>");
  do
    {
      fputs ("<tr>", stdout);
      for (guint i = 0; i < columns->len; i++)
        {
          guint column = g_array_index (columns, guint, i);
          g_autofree char *text = format_for_terminal (table, cells, column);

          print_element (cells != NULL ? "td" : "th", is_text (table, column) ? "" : " class=\"number\"",
                         text);
        }
      puts ("</tr>");
    }
  while ((cells = plb_table_iter_next (&iter)) != NULL);
  puts ("</table>");
}

const PlbTableFormat plb_table_formats[] = {
  { "text", print_text }, { "csv", print_csv }, { "json", print_json }, { "html", print_html }, { NULL },
};
