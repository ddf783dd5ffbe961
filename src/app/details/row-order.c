#include "app/details/row-order.h"

typedef struct
{
  PlbTable *table;
  PlbSort sort;
} Sorting;

static gboolean
row_matches (PlbTable *table, guint row, const char *folded_search)
{
  for (guint column = 0; column < plb_table_get_n_columns (table); column++)
    {
      g_autofree char *text = plb_table_format_cell (table, row, column);
      g_autofree char *folded = g_utf8_casefold (text, -1);

      if (plb_table_get_column (table, column)->title != NULL && strstr (folded, folded_search) != NULL)
        return TRUE;
    }
  return FALSE;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Sorting *sorting = user_data;
  const PlbCell *first = plb_table_get_cell (sorting->table, *(const guint *) a, sorting->sort.column);
  const PlbCell *second = plb_table_get_cell (sorting->table, *(const guint *) b, sorting->sort.column);
  PlbColumnType type = plb_table_get_column (sorting->table, sorting->sort.column)->type;
  int order;

  if (!first->is_set || !second->is_set)
    return !first->is_set - !second->is_set;

  if (type == PLB_COLUMN_TEXT)
    order = g_utf8_collate (first->text, second->text);
  else if (type == PLB_COLUMN_INTEGER)
    order = (first->integer > second->integer) - (first->integer < second->integer);
  else
    order = (first->real > second->real) - (first->real < second->real);
  return sorting->sort.descending ? -order : order;
}

GArray *
plb_row_order (PlbTable *table, const char *search, PlbSort sort)
{
  g_autofree char *folded_search = g_strstrip (g_utf8_casefold (search, -1));
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint row = 0; row < plb_table_get_n_rows (table); row++)
    if (folded_search[0] == '\0' || row_matches (table, row, folded_search))
      g_array_append_val (order, row);
  if (sort.column >= 0)
    g_array_sort_with_data (order, compare_rows, &(Sorting){ table, sort });
  return order;
}
