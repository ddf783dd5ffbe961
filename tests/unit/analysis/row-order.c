#include "analysis/row-order.h"
#include "analysis/sorting.h"
#include "unit/analysis/sample.h"

static int
compare_naturally (const char *a, const char *b)
{
  while (*a != '\0' && *b != '\0')
    if (g_ascii_isdigit (*a) && g_ascii_isdigit (*b))
      {
        guint64 first = g_ascii_strtoull (a, (char **) &a, 10);
        guint64 second = g_ascii_strtoull (b, (char **) &b, 10);

        if (first != second)
          return PLB_COMPARE (first, second);
      }
    else if (*a == *b)
      a++, b++;
    else
      break;
  return PLB_COMPARE ((guchar) *a, (guchar) *b);
}

static int
compare_cells (const PlbCell *a, const PlbCell *b, PlbColumnType type)
{
  if (type == PLB_COLUMN_INTEGER)
    return PLB_COMPARE (a->integer, b->integer);
  if (type == PLB_COLUMN_REAL)
    return PLB_COMPARE (a->real, b->real);
  if (a->rank != b->rank)
    return PLB_COMPARE (a->rank, b->rank);

  g_autofree char *first = g_utf8_casefold (a->title != NULL ? a->title : a->text, -1);
  g_autofree char *second = g_utf8_casefold (b->title != NULL ? b->title : b->text, -1);
  return compare_naturally (first, second);
}

static void
check_sort (PlbTable *table, PlbTablePage *page, const char *search, PlbSort sort)
{
  g_autoptr (GArray) found = plb_rows_search (table, search, NULL);
  g_autoptr (GArray) sorted = g_array_copy (found);
  const guint *rows = (const guint *) (gpointer) sorted->data;
  g_autofree gboolean *is_listed = g_new0 (gboolean, page->n_rows);

  plb_rows_sort (table, sorted, sort, NULL);
  g_assert_cmpuint (sorted->len, ==, found->len);
  for (guint i = 0; i < sorted->len; i++)
    is_listed[rows[i]] = TRUE;
  for (guint i = 0; i < found->len; i++)
    g_assert_true (is_listed[g_array_index (found, guint, i)]);

  for (guint i = 1; i < sorted->len; i++)
    {
      const PlbCell *a = &plb_table_page_get_row (page, rows[i - 1])[sort.column];
      const PlbCell *b = &plb_table_page_get_row (page, rows[i])[sort.column];
      int order = b->is_set - a->is_set;

      if (a->is_set && b->is_set)
        order = compare_cells (a, b, plb_table_get_column (table, sort.column)->type)
                * (sort.descending ? -1 : 1);
      g_assert_true (order < 0 || (order == 0 && rows[i - 1] < rows[i]));
    }
}

static void
test_every_column_sorts_both_ways (void)
{
  g_autoptr (Sample) sample = sample_new (11);

  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    {
      g_autoptr (PlbTable) table
          = plb_view_build (*view, sample->capture, (PlbRange){ 0, SAMPLE_END_NS / 3 }, NULL);
      g_autoptr (PlbTablePage) page = sample_read_table (table);

      for (int column = 0; column < (int) page->n_columns; column++)
        {
          check_sort (table, page, "", (PlbSort){ column, FALSE });
          check_sort (table, page, "e", (PlbSort){ column, TRUE });
        }
    }
}

static void
test_search_ignores_case (void)
{
  g_autoptr (Sample) sample = sample_new (12);
  g_autoptr (PlbTable) table = plb_view_build (&plb_log_view, sample->capture, PLB_WHOLE_CAPTURE, NULL);
  g_autoptr (GArray) found = plb_rows_search (table, " Éclair 1", NULL);
  guint n_found = 0;

  for (guint row = 0; row < plb_table_get_n_rows (table); row++)
    {
      const char *text = g_array_index (sample->lines, SampleEvent, plb_table_identify (table, row)).text;

      if (strstr (text, "éclair 1") != NULL || strstr (text, "ÉCLAIR 1") != NULL)
        g_assert_cmpuint (g_array_index (found, guint, n_found++), ==, row);
    }
  g_assert_cmpuint (n_found, >, 0);
  g_assert_cmpuint (found->len, ==, n_found);
}

static guint
count_found (Sample *sample, const PlbView *view, const char *search)
{
  g_autoptr (PlbTable) table = plb_view_build (view, sample->capture, PLB_WHOLE_CAPTURE, NULL);
  g_autoptr (GArray) found = plb_rows_search (table, search, NULL);

  return found->len;
}

static void
test_search_looks_at_numbers_and_ids (void)
{
  g_autoptr (Sample) sample = sample_new (13);

  g_assert_cmpuint (count_found (sample, &plb_threads_view, "100"), ==, SAMPLE_N_THREADS);
  g_assert_cmpuint (count_found (sample, &plb_threads_view, "ms"), ==, 0);
  g_assert_cmpuint (count_found (sample, &plb_counters_view, "time[103]"), ==, 1);
  g_assert_cmpuint (count_found (sample, &plb_counters_view, "worker (103)"), ==, 1);
}

static void
test_iterating_follows_any_order (void)
{
  g_autoptr (Sample) sample = sample_new (14);
  g_autoptr (PlbTable) table = plb_view_build (&plb_log_view, sample->capture, PLB_WHOLE_CAPTURE, NULL);
  g_autoptr (GArray) rows = plb_rows_search (table, "", NULL);

  for (int column = -1; column < 2; column++)
    {
      g_auto (PlbTableIter) iter = plb_table_iterate (table, rows, NULL);

      plb_rows_sort (table, rows, (PlbSort){ column }, NULL);
      for (guint i = 0; i < rows->len; i++)
        {
          guint64 number = plb_table_identify (table, g_array_index (rows, guint, i));

          g_assert_cmpstr (plb_table_iter_next (&iter)[5].text, ==,
                           g_array_index (sample->lines, SampleEvent, number).text);
        }
      g_assert_null (plb_table_iter_next (&iter));
    }
}

static int
cancel_at_once (gconstpointer a, gconstpointer b, gpointer cancellable)
{
  guint *n_calls = g_object_get_data (cancellable, "calls");

  (*n_calls)++;
  g_cancellable_cancel (cancellable);
  return 1;
}

static void
test_cancelled_sort_stops_comparing (void)
{
  g_autoptr (GArray) array = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint)), 100000);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  guint n_calls = 0;

  g_object_set_data (G_OBJECT (cancellable), "calls", &n_calls);
  plb_array_sort (array, cancel_at_once, cancellable, cancellable);
  g_assert_cmpuint (n_calls, >, 0);
  g_assert_cmpuint (n_calls, <, 10000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/sort/every-column-both-ways", test_every_column_sorts_both_ways);
  g_test_add_func ("/analysis/sort/cancelled-stops-comparing", test_cancelled_sort_stops_comparing);
  g_test_add_func ("/analysis/search/ignores-case", test_search_ignores_case);
  g_test_add_func ("/analysis/search/looks-at-numbers-and-ids", test_search_looks_at_numbers_and_ids);
  g_test_add_func ("/analysis/table/iterating-follows-any-order", test_iterating_follows_any_order);
  return g_test_run ();
}
