#include "config.h"

#include "cli/table-formats.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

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

/* On a terminal, ids serve better than titles: they are what the other commands take. */
static char *
format_for_terminal (PlbTable *table, guint row, guint column)
{
  const PlbCell *cell = plb_table_get_cell (table, row, column);

  return cell->is_set && is_text (table, column) ? g_strdup (cell->text)
                                                 : plb_table_format_cell (table, row, column);
}

static void
print_text (PlbTable *table, const char *title)
{
  g_autoptr (GString) alignments = g_string_new (NULL);

  for (guint column = 0; column < plb_table_get_n_columns (table); column++)
    if (is_for_people (table, column))
      g_string_append_c (alignments, is_text (table, column) ? 'l' : 'r');

  g_autoptr (PlbGrid) grid = plb_grid_new (alignments->str);
  for (guint line = 0; line <= plb_table_get_n_rows (table); line++)
    for (guint column = 0; column < plb_table_get_n_columns (table); column++)
      if (is_for_people (table, column))
        {
          g_autofree char *text = line > 0 ? format_for_terminal (table, line - 1, column) : NULL;

          plb_grid_add (grid, line > 0 ? text : _ (plb_table_get_column (table, column)->title));
        }
  plb_grid_print (grid);
}

/* Prints the same digits for CSV and JSON, in every locale. Returns: FALSE if the cell has no number */
static gboolean
print_number (PlbTable *table, guint row, guint column)
{
  const PlbCell *cell = plb_table_get_cell (table, row, column);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (plb_table_get_column (table, column)->type == PLB_COLUMN_INTEGER)
    printf ("%" G_GINT64_FORMAT, cell->integer);
  else if (!isfinite (cell->real))
    return FALSE;
  else if (g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, "%.15g", cell->real), NULL) == cell->real)
    fputs (digits, stdout);
  else
    fputs (g_ascii_dtostr (digits, sizeof digits, cell->real), stdout);
  return TRUE;
}

static void
print_csv_text (const char *text)
{
  g_autoptr (GString) field = g_string_new (text);

  /* A spreadsheet would run these as a formula. */
  if (*text != '\0' && strchr ("=+-@\t\r", *text) != NULL)
    g_string_prepend_c (field, '\'');
  g_string_replace (field, "\"", "\"\"", 0);
  printf (strpbrk (text, ",;\"\t\r\n") != NULL ? "\"%s\"" : "%s", field->str);
}

static void
print_csv (PlbTable *table, const char *title)
{
  guint n_columns = plb_table_get_n_columns (table);

  for (guint line = 0; line <= plb_table_get_n_rows (table); line++)
    for (guint column = 0; column < n_columns; column++)
      {
        const PlbCell *cell = line > 0 ? plb_table_get_cell (table, line - 1, column) : NULL;

        if (cell == NULL)
          fputs (plb_table_get_column (table, column)->key, stdout);
        else if (cell->is_set && is_text (table, column))
          print_csv_text (cell->text);
        else if (cell->is_set)
          print_number (table, line - 1, column);
        putchar (column + 1 < n_columns ? ',' : '\n');
      }
}

static void
print_json_cell (PlbTable *table, guint row, guint column)
{
  const PlbCell *cell = plb_table_get_cell (table, row, column);

  printf ("\"%s\": ", plb_table_get_column (table, column)->key);
  if (cell->is_set && is_text (table, column))
    {
      g_autofree char *string = plb_json_quote (cell->text);

      fputs (string, stdout);
    }
  else if (!cell->is_set || !print_number (table, row, column))
    fputs ("null", stdout);
}

/* Row by row, since a tree of nodes would take many times the table's memory. */
static void
print_json (PlbTable *table, const char *title)
{
  putchar ('[');
  for (guint row = 0; row < plb_table_get_n_rows (table); row++)
    {
      fputs (row > 0 ? ",\n  {" : "\n  {", stdout);
      for (guint column = 0; column < plb_table_get_n_columns (table); column++)
        {
          fputs (column > 0 ? ", " : "", stdout);
          print_json_cell (table, row, column);
        }
      putchar ('}');
    }
  puts (plb_table_get_n_rows (table) > 0 ? "\n]" : "]");
}

static void
print_element (const char *name, const char *attributes, const char *text)
{
  g_autofree char *safe = plb_cli_defuse (text, TRUE);
  g_autofree char *escaped = g_markup_escape_text (safe, -1);

  printf ("<%s%s>%s</%s>", name, attributes, escaped, name);
}

static void
print_html (PlbTable *table, const char *title)
{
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
  for (guint line = 0; line <= plb_table_get_n_rows (table); line++)
    {
      fputs ("<tr>", stdout);
      for (guint column = 0; column < plb_table_get_n_columns (table); column++)
        if (is_for_people (table, column))
          {
            g_autofree char *text = line > 0 ? format_for_terminal (table, line - 1, column) : NULL;

            print_element (line > 0 ? "td" : "th", is_text (table, column) ? "" : " class=\"number\"",
                           line > 0 ? text : _ (plb_table_get_column (table, column)->title));
          }
      puts ("</tr>");
    }
  puts ("</table>");
}

const PlbTableFormat plb_table_formats[] = {
  { "text", print_text }, { "csv", print_csv }, { "json", print_json }, { "html", print_html }, { NULL },
};
