#include "analysis/table.h"

#include "catalog/units.h"

struct _PlbTable
{
  GObject parent_instance;

  const PlbColumn *columns;
  guint n_columns;
  GArray *cells;
  GStringChunk *strings;
};

G_DEFINE_FINAL_TYPE (PlbTable, plb_table, G_TYPE_OBJECT)

static void
plb_table_finalize (GObject *object)
{
  PlbTable *self = PLB_TABLE (object);

  g_array_unref (self->cells);
  g_string_chunk_free (self->strings);

  G_OBJECT_CLASS (plb_table_parent_class)->finalize (object);
}

static void
plb_table_class_init (PlbTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_table_finalize;
}

static void
plb_table_init (PlbTable *self)
{
  self->cells = g_array_new (FALSE, FALSE, sizeof (PlbCell));
  self->strings = g_string_chunk_new (4096);
}

PlbTable *
plb_table_new (const PlbColumn *columns, guint n_columns)
{
  PlbTable *self = g_object_new (PLB_TYPE_TABLE, NULL);

  self->columns = columns;
  self->n_columns = n_columns;
  return self;
}

static const char *
keep (PlbTable *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

void
plb_table_add_row (PlbTable *self, const PlbCell *cells)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      PlbCell cell = cells[i];

      if (cell.is_set && self->columns[i].type == PLB_COLUMN_TEXT)
        cell.text = keep (self, cell.text);
      cell.unit = keep (self, cell.unit);
      cell.title = keep (self, cell.title);
      g_array_append_val (self->cells, cell);
    }
}

guint
plb_table_get_n_columns (PlbTable *self)
{
  return self->n_columns;
}

guint
plb_table_get_n_rows (PlbTable *self)
{
  return self->cells->len / self->n_columns;
}

const PlbColumn *
plb_table_get_column (PlbTable *self, guint column)
{
  g_return_val_if_fail (column < self->n_columns, NULL);

  return &self->columns[column];
}

const PlbCell *
plb_table_get_cell (PlbTable *self, guint row, guint column)
{
  g_return_val_if_fail (column < self->n_columns && row < plb_table_get_n_rows (self), NULL);

  return &g_array_index (self->cells, PlbCell, row * self->n_columns + column);
}

char *
plb_table_format_cell (PlbTable *self, guint row, guint column)
{
  const PlbCell *cell = plb_table_get_cell (self, row, column);
  PlbColumnType type = self->columns[column].type;

  if (!cell->is_set)
    return g_strdup ("");
  if (cell->title != NULL)
    return g_strdup (cell->title);
  if (type == PLB_COLUMN_TEXT)
    return g_strdup (cell->text);
  if (cell->unit != NULL)
    return plb_format_value (cell->unit, cell->per_second,
                             type == PLB_COLUMN_REAL ? cell->real : (double) cell->integer);
  if (type == PLB_COLUMN_INTEGER)
    return g_strdup_printf ("%" G_GINT64_FORMAT, cell->integer);
  return g_strdup_printf ("%g", cell->real);
}
