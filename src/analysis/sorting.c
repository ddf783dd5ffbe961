#include "analysis/sorting.h"

#define COMPARISONS_PER_LOOK 4096

typedef struct
{
  GCompareDataFunc compare;
  gpointer user_data;
  GCancellable *cancellable;
  guint n_comparisons;
  gboolean is_cancelled;
} Sorting;

/* A merge sort comes to no harm from answers that disagree, and these cost it next to nothing. */
static int
compare_unless_cancelled (gconstpointer a, gconstpointer b, gpointer user_data)
{
  Sorting *self = user_data;

  if (self->n_comparisons++ % COMPARISONS_PER_LOOK == 0)
    self->is_cancelled = g_cancellable_is_cancelled (self->cancellable);
  return self->is_cancelled ? 0 : self->compare (a, b, self->user_data);
}

void
plb_array_sort (GArray *array, GCompareDataFunc compare, gpointer user_data, GCancellable *cancellable)
{
  if (!g_cancellable_is_cancelled (cancellable))
    g_array_sort_with_data (array, compare_unless_cancelled, &(Sorting){ compare, user_data, cancellable });
}
