#include "cli/grid.h"

#include <stdio.h>

#include "cli/cli.h"

struct PlbGrid
{
  char *alignments;
  guint n_columns;
  int *widths;
  GPtrArray *cells;
};

PlbGrid *
plb_grid_new (const char *alignments)
{
  PlbGrid *self = g_new0 (PlbGrid, 1);

  self->alignments = g_strdup (alignments);
  self->n_columns = (guint) strlen (alignments);
  self->widths = g_new0 (int, self->n_columns);
  self->cells = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
plb_grid_free (PlbGrid *self)
{
  g_free (self->alignments);
  g_free (self->widths);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

static int
measure (const char *text)
{
  int width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      width += g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

void
plb_grid_add (PlbGrid *self, const char *text)
{
  int *width = &self->widths[self->cells->len % self->n_columns];
  char *safe = plb_cli_defuse (text != NULL ? text : "", FALSE);

  *width = MAX (*width, measure (safe));
  g_ptr_array_add (self->cells, safe);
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

  for (guint i = 0; i < self->cells->len; i++)
    {
      const char *text = self->cells->pdata[i];
      guint column = i % self->n_columns;
      int padding = self->widths[column] - measure (text);
      gboolean is_right = self->alignments[column] == 'r';

      pending += is_right ? padding : 0;
      if (*text != '\0')
        {
          printf ("%*s%s", pending, "", text);
          pending = 0;
        }
      pending += 2 + (is_right ? 0 : padding);
      if (column == self->n_columns - 1)
        {
          putchar ('\n');
          pending = 0;
        }
    }
}
