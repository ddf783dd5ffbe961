#include "analysis/table.h"

#include "catalog/decimal.h"
#include "catalog/units.h"

#define PAGE_ROWS 2048
/* A page of rows in no order may read much of the capture, so there had better be few such pages. */
#define SCATTERED_PAGE_ROWS 65536
#define SCATTERED_PAGE_CELLS (8 * SCATTERED_PAGE_ROWS)

struct _PlbTable
{
  GObject parent_instance;

  const PlbTableSource *source;
  PlbCapture *capture;
  gpointer data;
  guint n_rows;
  char *summary;
};

G_DEFINE_FINAL_TYPE (PlbTable, plb_table, G_TYPE_OBJECT)

static void
plb_table_finalize (GObject *object)
{
  PlbTable *self = PLB_TABLE (object);

  self->source->free (self->data);
  g_free (self->summary);
  g_object_unref (self->capture);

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
}

PlbTable *
plb_table_new (const PlbTableSource *source, PlbCapture *capture, gpointer data, guint n_rows)
{
  PlbTable *self = g_object_new (PLB_TYPE_TABLE, NULL);

  self->source = source;
  self->capture = g_object_ref (capture);
  self->data = data;
  self->n_rows = n_rows;
  return self;
}

PlbTable *
plb_table_take_summary (PlbTable *self, char *summary)
{
  self->summary = summary;
  return self;
}

const char *
plb_table_get_summary (PlbTable *self)
{
  return self->summary;
}

gconstpointer
plb_table_get_data (PlbTable *self)
{
  return self->data;
}

guint
plb_table_get_n_columns (PlbTable *self)
{
  return self->source->n_columns;
}

guint
plb_table_get_n_rows (PlbTable *self)
{
  return self->n_rows;
}

const PlbColumn *
plb_table_get_column (PlbTable *self, guint column)
{
  g_assert (column < self->source->n_columns);

  return &self->source->columns[column];
}

static const char *
get_title (PlbTable *self, guint column)
{
  return column < self->source->n_columns ? self->source->columns[column].title : NULL;
}

gboolean
plb_table_looks_like (PlbTable *self, PlbTable *other)
{
  for (guint i = 0; i < MAX (self->source->n_columns, other->source->n_columns); i++)
    if (g_strcmp0 (get_title (self, i), get_title (other, i)) != 0)
      return FALSE;
  return TRUE;
}

gboolean
plb_table_reads_capture (PlbTable *self)
{
  return self->source->reads_capture;
}

PlbTablePage *
plb_table_read (PlbTable *self, const guint *rows, guint n_rows)
{
  PlbTablePage *page = g_new (PlbTablePage, 1);
  guint n_columns = self->source->n_columns;

  *page = (PlbTablePage){ n_rows, n_columns, g_new0 (PlbCell, (gsize) n_rows * n_columns),
                          g_string_chunk_new (16384) };
  self->source->read (self->data, self->capture, rows, page);
  return page;
}

PlbPlace
plb_table_locate (PlbTable *self, guint row)
{
  g_assert (row < self->n_rows);

  return self->source->locate (self->data, self->capture, row);
}

guint64
plb_table_identify (PlbTable *self, guint row)
{
  g_assert (row < self->n_rows);

  return self->source->identify (self->data, row);
}

PlbCell *
plb_table_page_get_row (PlbTablePage *self, guint index)
{
  g_assert (index < self->n_rows);

  return &self->cells[(gsize) index * self->n_columns];
}

void
plb_table_page_free (PlbTablePage *self)
{
  g_free (self->cells);
  g_string_chunk_free (self->strings);
  g_free (self);
}

char *
plb_cell_format (const PlbCell *self, PlbColumnType type)
{
  if (!self->is_set)
    return g_strdup ("");
  if (type == PLB_COLUMN_TEXT || self->title != NULL)
    return g_strdup (self->title != NULL ? self->title : self->text);

  double number = type == PLB_COLUMN_REAL ? self->real : (double) self->integer;
  char digits[PLB_DECIMAL_SIZE];

  if (self->decimals > 0)
    g_snprintf (digits, sizeof digits, "%.*f s", self->decimals, number / 1e9);
  else if (self->unit != NULL)
    return plb_format_value (self->unit, self->per_second, number);
  else if (type == PLB_COLUMN_INTEGER)
    plb_print_integer (digits, self->integer);
  else
    g_snprintf (digits, sizeof digits, "%g", number);
  return g_strdup (digits);
}

guint
plb_time_decimals (gint64 step_ns)
{
  return step_ns >= 1000000 ? 3 : step_ns >= 1000 ? 6 : 9;
}

PlbTableIter
plb_table_iterate (PlbTable *self, const GArray *rows, GCancellable *cancellable)
{
  return (PlbTableIter){ self, rows, cancellable };
}

static gboolean
is_in_order (const guint *rows, guint n_rows)
{
  guint n_rises = 0;

  for (guint i = 1; i < n_rows; i++)
    n_rises += rows[i] > rows[i - 1];
  return n_rises == 0 || n_rises == n_rows - 1;
}

static PlbTablePage *
read_next_page (PlbTableIter *self, guint n_left)
{
  guint n_rows = MIN (n_left, PAGE_ROWS);
  guint run[PAGE_ROWS];

  if (self->rows != NULL)
    {
      const guint *rows = &g_array_index (self->rows, guint, self->next);

      if (plb_table_reads_capture (self->table) && !is_in_order (rows, n_rows))
        n_rows = MIN (n_left,
                      CLAMP (SCATTERED_PAGE_CELLS / self->table->source->n_columns, 1, SCATTERED_PAGE_ROWS));
      return plb_table_read (self->table, rows, n_rows);
    }

  for (guint i = 0; i < n_rows; i++)
    run[i] = self->next + i;
  return plb_table_read (self->table, run, n_rows);
}

const PlbCell *
plb_table_iter_next (PlbTableIter *self)
{
  if (self->page == NULL || self->next == self->page_start + self->page->n_rows)
    {
      guint n_left = (self->rows != NULL ? self->rows->len : self->table->n_rows) - self->next;

      plb_table_iter_clear (self);
      if (n_left == 0 || g_cancellable_is_cancelled (self->cancellable))
        return NULL;
      self->page = read_next_page (self, n_left);
      self->page_start = self->next;
    }
  return plb_table_page_get_row (self->page, self->next++ - self->page_start);
}

void
plb_table_iter_clear (PlbTableIter *self)
{
  g_clear_pointer (&self->page, plb_table_page_free);
}
