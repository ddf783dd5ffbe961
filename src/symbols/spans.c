#include "symbols/spans.h"

#include "capture/capture.h"

static PlbSpan *
get_span (GArray *spans, guint index)
{
  return (PlbSpan *) (spans->data + (gsize) index * g_array_get_element_size (spans));
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PLB_COMPARE (((const PlbSpan *) a)->start, ((const PlbSpan *) b)->start);
}

void
plb_spans_sort (GArray *spans)
{
  guint64 reach = 0;
  guint n_sorted = 1;

  while (n_sorted < spans->len && get_span (spans, n_sorted - 1)->start <= get_span (spans, n_sorted)->start)
    n_sorted++;
  /* A long list, such as the kernel's, may be out of order only near its end. */
  for (guint i = n_sorted; i < spans->len; i++)
    while (n_sorted > 0 && get_span (spans, n_sorted - 1)->start > get_span (spans, i)->start)
      n_sorted--;
  if (n_sorted < spans->len)
    g_qsort_with_data (get_span (spans, n_sorted), (int) (spans->len - n_sorted),
                       g_array_get_element_size (spans), compare_starts, NULL);
  for (guint i = 0; i < spans->len; i++)
    {
      PlbSpan *span = get_span (spans, i);

      span->reach = reach = MAX (reach, span->end);
    }
}

gpointer
plb_spans_find (GArray *spans, guint64 address)
{
  guint end = 0;

  for (guint high = spans->len; end < high;)
    {
      guint middle = end + (high - end) / 2;

      if (get_span (spans, middle)->start <= address)
        end = middle + 1;
      else
        high = middle;
    }
  for (; end > 0 && get_span (spans, end - 1)->reach > address; end--)
    if (get_span (spans, end - 1)->end > address)
      return get_span (spans, end - 1);
  return NULL;
}
