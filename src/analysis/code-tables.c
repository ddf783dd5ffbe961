#include "config.h"

#include <glib/gi18n.h>

#include "analysis/cost-columns.h"
#include "analysis/function-code.h"

#define TAB_WIDTH 4

/* A path in every row would push the code off a terminal, so people get the file's name with the line. */
#define PLACE_COLUMNS                                                                                        \
  { "file", NULL, PLB_COLUMN_TEXT }, { "line", N_ ("Line"), PLB_COLUMN_INTEGER }

static const PlbColumn source_columns[] = {
  PLACE_COLUMNS,
  { "source", N_ ("Source"), PLB_COLUMN_TEXT, .is_long = TRUE },
  PLB_COST_COLUMNS,
};

static const PlbColumn disassembly_columns[] = {
  { "address", N_ ("Address"), PLB_COLUMN_TEXT },
  { "instruction", N_ ("Instruction"), PLB_COLUMN_TEXT, .is_long = TRUE },
  PLACE_COLUMNS,
  { "inlined", NULL, PLB_COLUMN_TEXT },
  { "host", NULL, PLB_COLUMN_TEXT },
  PLB_COST_COLUMNS,
};

typedef struct
{
  const PlbCodeFile *file;
  PlbCodeLine line;
} SourceRow;

typedef struct
{
  PlbFunctionCode *code;
  GArray *rows; /* SourceRow; NULL for the disassembly */
} Data;

static void
data_free (gpointer data)
{
  Data *self = data;

  plb_function_code_unref (self->code);
  g_clear_pointer (&self->rows, g_array_unref);
  g_free (self);
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  return (PlbPlace){ 0 };
}

static guint64
identify (gconstpointer data, guint row)
{
  const Data *self = data;

  return self->rows != NULL ? g_array_index (self->rows, SourceRow, row).line.number
                            : g_array_index (self->code->instructions, PlbCodeInstruction, row).address;
}

/* Takes @text. */
static const char *
keep (PlbTablePage *page, char *text)
{
  g_autofree char *owned = text;

  return g_string_chunk_insert (page->strings, owned);
}

static void
fill_place (PlbTablePage *page, const char *file, guint line, PlbCell *out_cells)
{
  const char *slash = strrchr (file, '/');

  out_cells[0] = (PlbCell){ file[0] != '\0', .text = file };
  out_cells[1]
      = (PlbCell){ line > 0, .integer = line,
                   .title = keep (page, g_strdup_printf ("%s:%u", slash != NULL ? slash + 1 : file, line)) };
}

/* Most rows have no samples, and the rest are easier to find among blanks than among zeros. */
static void
fill_costs (const Data *self, PlbCost own, PlbCost total, PlbCell *out_cells)
{
  plb_profile_fill_costs (self->code->profile, own, total, out_cells);
  for (guint i = 0; total.samples == 0 && i < PLB_N_COST_COLUMNS; i++)
    out_cells[i].title = "";
}

static char *
expand_tabs (const char *text)
{
  GString *expanded = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (*text == '\t')
      g_string_append_printf (expanded, "%*s", (int) (TAB_WIDTH - expanded->len % TAB_WIDTH), "");
    else
      g_string_append_c (expanded, *text);
  return g_string_free (expanded, FALSE);
}

static void
read_source (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const SourceRow *row = &g_array_index (((const Data *) data)->rows, SourceRow, rows[i]);
      const char *text
          = row->line.number <= row->file->n_text_lines ? row->file->text[row->line.number - 1] : NULL;
      PlbCell *cells = plb_table_page_get_row (page, i);

      fill_place (page, row->file->name, row->line.number, cells);
      if (text != NULL)
        cells[2] = (PlbCell){ TRUE, .text = text, .title = keep (page, expand_tabs (text)) };
      fill_costs (data, row->line.self, row->line.total, cells + 3);
    }
}

static char *
annotate (const PlbFunctionCode *code, const PlbCodeInstruction *at)
{
  g_autofree char *note = g_str_equal (at->host, code->function->name) || !at->follows_gap
                              ? g_strdup (at->inlined)
                              /* Translators: a function that another was inlined into. */
                              : g_strdup_printf (_ ("in %s"), at->host);

  return note[0] != '\0' ? g_strdup_printf ("%-36s ; %s", at->text, note) : g_strdup (at->text);
}

static void
read_disassembly (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const PlbFunctionCode *code = ((const Data *) data)->code;

  for (guint i = 0; i < page->n_rows; i++)
    {
      const PlbCodeInstruction *at = &g_array_index (code->instructions, PlbCodeInstruction, rows[i]);
      PlbCell *cells = plb_table_page_get_row (page, i);

      cells[0] = (PlbCell){ TRUE,
                            .text = keep (page, g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", at->address)) };
      cells[1] = (PlbCell){ TRUE, .text = at->text, .title = keep (page, annotate (code, at)) };
      fill_place (page, at->file, at->line, cells + 2);
      cells[4] = (PlbCell){ at->inlined[0] != '\0', .text = at->inlined };
      cells[5] = (PlbCell){ TRUE, .text = at->host };
      fill_costs (data, at->self, at->total, cells + 6);
    }
}

/* Takes @rows. */
static PlbTable *
make_table (const PlbTableSource *source, PlbFunctionCode *code, GArray *rows)
{
  Data data = { plb_function_code_ref (code), rows };

  return plb_table_new (source, plb_profile_get_capture (code->profile), g_memdup2 (&data, sizeof data),
                        (rows != NULL ? rows : code->instructions)->len);
}

static void
add_file (GArray *rows, const PlbCodeFile *file)
{
  const PlbCodeLine *lines = (const PlbCodeLine *) file->lines->data;

  for (guint i = 0; i < file->lines->len; i++)
    {
      for (guint between = lines[i > 0 ? i - 1 : 0].number;
           between < MIN (lines[i].number - 1, file->n_text_lines);)
        g_array_append_vals (rows, &(SourceRow){ file, { ++between } }, 1);
      if (lines[i].number <= file->n_text_lines || lines[i].total.samples > 0)
        g_array_append_vals (rows, &(SourceRow){ file, lines[i] }, 1);
    }
}

PlbTable *
plb_source_table_new (PlbFunctionCode *code)
{
  static const PlbTableSource source
      = { source_columns, G_N_ELEMENTS (source_columns), FALSE, read_source, locate, identify, data_free };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (SourceRow));

  for (guint i = 0; i < code->files->len; i++)
    add_file (rows, &g_array_index (code->files, PlbCodeFile, i));
  return make_table (&source, code, rows);
}

PlbTable *
plb_disassembly_table_new (PlbFunctionCode *code)
{
  static const PlbTableSource source = { disassembly_columns,
                                         G_N_ELEMENTS (disassembly_columns),
                                         FALSE,
                                         read_disassembly,
                                         locate,
                                         identify,
                                         data_free };

  return make_table (&source, code, NULL);
}
