#include "cli/grid.h"

#include <stdio.h>

#include "cli/cli.h"

struct PlbGrid
{
  char *alignments;
  guint n_columns;
  int *widths;
  guint n_cells;
  GString *cells; /* each ends with a NUL */
  GString *line;
};

PlbGrid *
plb_grid_new (const char *alignments)
{
  PlbGrid *self = g_new0 (PlbGrid, 1);

  self->alignments = g_strdup (alignments);
  self->n_columns = (guint) strlen (alignments);
  self->widths = g_new0 (int, self->n_columns);
  self->cells = g_string_new (NULL);
  self->line = g_string_new (NULL);
  return self;
}

void
plb_grid_free (PlbGrid *self)
{
  g_free (self->alignments);
  g_free (self->widths);
  g_string_free (self->cells, TRUE);
  g_string_free (self->line, TRUE);
  g_free (self);
}

static int
measure (const char *text)
{
  int width = 0;

  if (plb_cli_is_plain (text))
    return (int) strlen (text);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      width += c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

void
plb_grid_add (PlbGrid *self, const char *text)
{
  int *width = &self->widths[self->n_cells++ % self->n_columns];
  g_autofree char *defused = text == NULL || plb_cli_is_plain (text) ? NULL : plb_cli_defuse (text, FALSE);
  const char *safe = defused != NULL ? defused : text != NULL ? text : "";

  *width = MAX (*width, measure (safe));
  g_string_append_len (self->cells, safe, (gssize) strlen (safe) + 1);
}

void
plb_grid_add_row (PlbGrid *self, ...)
{
  va_list texts;

  va_start (texts, self);
  for (guint i = 0; i < self->n_columns; i++)
    plb_grid_add (self, va_arg (texts, const char *));
  va_end (texts);
}

void
plb_grid_print (PlbGrid *self)
{
  int pending = 0; /* spaces, written only when text follows */
  const char *text = self->cells->str;

  for (guint i = 0; i < self->n_cells; i++, text += strlen (text) + 1)
    {
      guint column = i % self->n_columns;
      int padding = self->widths[column] - measure (text);
      gboolean is_right = self->alignments[column] == 'r';

      pending += is_right ? padding : 0;
      for (; *text != '\0' && pending > 0; pending--)
        g_string_append_c (self->line, ' ');
      g_string_append (self->line, text);
      pending += 2 + (is_right ? 0 : padding);
      if (column == self->n_columns - 1)
        {
          puts (self->line->str);
          g_string_truncate (self->line, 0);
          pending = 0;
        }
    }
  plb_grid_forget (self);
}

void
plb_grid_forget (PlbGrid *self)
{
  self->n_cells = 0;
  g_string_truncate (self->cells, 0);
}
