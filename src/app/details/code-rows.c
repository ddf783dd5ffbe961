#include "app/details/code-rows.h"

#define COMMENT_COLUMN 44
/* A generated file can have megabytes on a line, which Pango would lay out whole. */
#define MAX_ROW_CHARS 1000

static void
add_row (GArray *rows, GString *text, PlbCodeRow row, const char *line)
{
  gsize start = text->len + (rows->len > 0);

  if (rows->len > 0)
    g_string_append_c (text, '\n');
  if (g_utf8_strlen (line, -1) > MAX_ROW_CHARS)
    g_string_append (g_string_append_len (text, line, g_utf8_offset_to_pointer (line, MAX_ROW_CHARS) - line),
                     "…");
  else
    g_string_append (text, line);
  /* A name in a capture could hold what GTK takes for the end of a line. */
  g_strdelimit (text->str + start, "\r\n", ' ');
  for (char *at = text->str + start; (at = strstr (at, "\u2029")) != NULL;)
    memset (at, ' ', strlen ("\u2029"));
  g_array_append_val (rows, row);
}

GArray *
plb_code_rows_of_source (const PlbCodeFile *file, GString *text)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PlbCodeRow));

  for (guint i = 0; i < file->n_text_lines; i++)
    add_row (rows, text, (PlbCodeRow){ i + 1 }, file->text[i]);
  for (guint i = 0; i < file->lines->len; i++)
    {
      const PlbCodeLine *line = &g_array_index (file->lines, PlbCodeLine, i);
      PlbCodeRow row = { line->number, line->self, line->total };

      if (line->number <= file->n_text_lines)
        g_array_index (rows, PlbCodeRow, line->number - 1) = row;
      else if (line->total.samples > 0)
        add_row (rows, text, row, " ");
    }
  return rows;
}

GArray *
plb_code_rows_of_disassembly (const PlbFunctionCode *code, GString *text, GPtrArray *instructions)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PlbCodeRow));
  g_autoptr (GString) line = g_string_new (NULL);
  const char *host = code->function->name;

  for (guint i = 0; i < code->instructions->len; i++)
    {
      const PlbCodeInstruction *at = &g_array_index (code->instructions, PlbCodeInstruction, i);
      gboolean enters_host = !g_str_equal (at->host, host);

      if (enters_host || (at->follows_gap && i > 0))
        {
          g_string_printf (line, "; %s", enters_host ? at->host : "…");
          add_row (rows, text, (PlbCodeRow){ 0 }, line->str);
          g_ptr_array_add (instructions, NULL);
          host = at->host;
        }
      g_string_printf (line, "%" G_GINT64_MODIFIER "x  %s", at->address, at->text);
      if (at->inlined[0] != '\0')
        g_string_append_printf (line, "%*s ; %s", (int) MAX (COMMENT_COLUMN - (gssize) line->len, 0), "",
                                at->inlined);
      add_row (rows, text, (PlbCodeRow){ at->line, at->self, at->total }, line->str);
      g_ptr_array_add (instructions, (gpointer) at);
    }
  return rows;
}
