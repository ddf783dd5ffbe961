#include "capture/numbering.h"

#include <string.h>

guint32
plb_number_item (GHashTable *numbers, GArray *items, gconstpointer item)
{
  guint32 count = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, item));

  if (count == 0)
    {
      count = g_array_append_vals (items, item, 1)->len;
      g_hash_table_insert (numbers, g_memdup2 (item, g_array_get_element_size (items)),
                           GUINT_TO_POINTER (count));
    }
  return count - 1;
}

typedef struct
{
  const char *items;
  gsize size;
  GCompareFunc compare;
} Sorting;

static int
compare_indexes (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Sorting *self = user_data;

  return self->compare (self->items + *(const guint32 *) a * self->size,
                        self->items + *(const guint32 *) b * self->size);
}

guint32 *
plb_sort_and_rank (GArray *items, GCompareFunc compare)
{
  gsize size = g_array_get_element_size (items);
  g_autofree char *unsorted = g_memdup2 (items->data, items->len * size);
  g_autofree guint32 *order = g_new0 (guint32, items->len + 1);
  guint32 *ranks = g_new0 (guint32, items->len + 1);

  for (guint32 i = 0; i < items->len; i++)
    order[i] = i;
  g_qsort_with_data (order, (int) items->len, sizeof *order, compare_indexes,
                     &(Sorting){ unsorted, size, compare });
  for (guint32 i = 0; i < items->len; i++)
    {
      ranks[order[i]] = i;
      memcpy (items->data + i * size, unsorted + order[i] * size, size);
    }
  return ranks;
}
