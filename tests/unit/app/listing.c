/* What survives when the details panel's rows are replaced. */
#include "app/details/captions.h"
#include "app/details/places.h"
#include "unit/analysis/sample.h"

#define NO_SCROLL GTK_INVALID_LIST_POSITION

static void
keep_result (GObject *source, GAsyncResult *result, gpointer out_result)
{
  *(GAsyncResult **) out_result = g_object_ref (result);
}

/* Returns: (transfer none) (nullable): it lives until the test ends */
static const PlbMove *
make (PlbQuery query, PlbSeat seat, GCancellable *cancellable)
{
  g_autoptr (GtkBitset) none = gtk_bitset_new_empty ();
  GAsyncResult *result = NULL;

  seat.chosen = seat.chosen != NULL ? seat.chosen : none;
  query.revision = plb_capture_get_revision (query.capture);
  plb_listing_make_async (&query, seat.listing, &seat, cancellable, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_test_queue_unref (result);
  return plb_listing_make_finish (result);
}

static PlbQuery
ask (Sample *sample, const PlbView *view)
{
  return (PlbQuery){ view, sample->capture, .range = PLB_WHOLE_CAPTURE, .search = (char *) "",
                     .sort = { -1 } };
}

static guint64
identify (const PlbMove *move, guint position)
{
  return plb_table_identify (move->listing->table, g_array_index (move->listing->rows, guint, position));
}

static void
test_chosen_rows_follow_a_sort_and_a_new_range (void)
{
  g_autoptr (Sample) sample = sample_new (1);
  g_autoptr (GtkBitset) chosen = gtk_bitset_new_range (3, 1);
  PlbQuery query = ask (sample, &plb_slices_view);
  const PlbMove *first = make (query, (PlbSeat){ 0 }, NULL);
  const PlbCell *cells = plb_page_cache_peek (first->pages, 3);

  query.sort = (PlbSort){ 0, TRUE };
  const PlbMove *sorted = make (query, (PlbSeat){ first->listing, chosen, .top = 9 }, NULL);
  g_assert_true (sorted->listing->table == first->listing->table);
  g_assert_cmpuint (sorted->to_reveal, ==, 0);

  query.range = (PlbRange){ 0, SAMPLE_END_NS / 2 };
  const PlbMove *narrowed = make (query, (PlbSeat){ sorted->listing, sorted->chosen, .top = 9 }, NULL);
  const PlbCell *again = plb_page_cache_peek (narrowed->pages, gtk_bitset_get_minimum (narrowed->chosen));
  g_assert_cmpuint (gtk_bitset_get_size (narrowed->chosen), ==, 1);
  g_assert_cmpstr (again[0].text, ==, cells[0].text);
  g_assert_cmpstr (again[1].text, ==, cells[1].text);
  g_assert_cmpint (again[2].integer, <, cells[2].integer);
  g_assert_true (narrowed->to_reveal == NO_SCROLL && narrowed->shift == 0);
}

static void
test_clearing_a_search_shows_the_chosen_line (void)
{
  g_autoptr (Sample) sample = sample_new (2);
  g_autoptr (GtkBitset) chosen = gtk_bitset_new_range (200, 1);
  PlbQuery query = ask (sample, &plb_log_view);

  query.search = (char *) "load";
  const PlbMove *found = make (query, (PlbSeat){ 0 }, NULL);
  const PlbMove *all = make (ask (sample, &plb_log_view), (PlbSeat){ found->listing, chosen }, NULL);

  g_assert_cmpuint (identify (all, all->to_reveal), ==, identify (found, 200));
  g_assert_nonnull (strstr (plb_page_cache_peek (all->pages, all->to_reveal)[5].text, "load"));
}

static void
test_live_log_follows_its_end_or_holds_still (void)
{
  g_autoptr (Sample) sample = sample_new (3);
  PlbQuery query = ask (sample, &plb_log_view);

  query.max_newest = 500;
  const PlbMove *first = make (query, (PlbSeat){ 0 }, NULL);
  g_autofree char *count = plb_caption_count (first->listing);
  g_assert_cmpuint (first->to_reveal, ==, 499);
  g_assert_cmpstr (count, ==, "Only the newest 500 rows while recording");

  sample_add_lines (sample, 500, (PlbRange){ SAMPLE_END_NS, 2 * SAMPLE_END_NS });
  const PlbMove *second = make (query, (PlbSeat){ first->listing, .top = 490, .is_at_end = TRUE }, NULL);
  g_assert_cmpuint (second->listing->rows->len, ==, 500);
  g_assert_cmpuint (second->to_reveal, ==, 499);

  g_autoptr (GtkBitset) none = gtk_bitset_new_empty ();
  sample_add_lines (sample, 40, (PlbRange){ 2 * SAMPLE_END_NS, 3 * SAMPLE_END_NS });
  guint top = 250;
  while (identify (second, top) < sample->lines->len - 500)
    top++;
  const PlbMove *third = make (query, (PlbSeat){ second->listing, none, top }, NULL);
  g_assert_cmpuint (third->to_reveal, ==, NO_SCROLL);
  g_assert_cmpint (third->shift, <, 0);
  g_assert_cmpuint (identify (third, (guint) ((int) top + third->shift)), ==, identify (second, top));
}

static void
test_cancelled_listing_is_not_given (void)
{
  g_autoptr (Sample) sample = sample_new (4);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  g_assert_null (make (ask (sample, &plb_log_view), (PlbSeat){ 0 }, cancellable));
}

static void
test_pages_come_in_any_order (void)
{
  g_autoptr (Sample) sample = sample_new (5);
  PlbQuery query = ask (sample, &plb_log_view);

  query.sort.column = 5;
  const PlbMove *move = make (query, (PlbSeat){ 0 }, NULL);
  for (int i = 0; i < 100; i++)
    {
      guint position = (guint) g_rand_int_range (sample->random, 0, (int) sample->lines->len);
      const PlbCell *cells;

      while ((cells = plb_page_cache_peek (move->pages, position)) == NULL)
        g_main_context_iteration (NULL, TRUE);
      g_assert_cmpstr (cells[5].text, ==,
                       g_array_index (sample->lines, SampleEvent, identify (move, position)).text);
    }
  g_assert_null (plb_page_cache_peek (move->pages, sample->lines->len));
}

static void
assert_emptiness (PlbQuery query, gboolean is_live, const char *expected)
{
  g_autofree char *reason = NULL;
  g_autofree char *title
      = plb_caption_emptiness (make (query, (PlbSeat){ 0 }, NULL)->listing, is_live, &reason);

  g_assert_cmpstr (title, ==, expected);
}

static void
test_emptiness_says_why (void)
{
  g_autoptr (Sample) sample = sample_new (6);
  g_autoptr (PlbCapture) empty = plb_capture_new ();

  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    {
      PlbQuery query = ask (sample, *view);
      gboolean has_rows = (*view)->has_rows == NULL || (*view)->has_rows (sample->capture);

      query.search = (char *) "<none>";
      assert_emptiness (query, FALSE, has_rows ? "No Results for “<none>”" : "Nothing in This Capture");
      query.range = (PlbRange){ 3 * SAMPLE_END_NS, 4 * SAMPLE_END_NS };
      if (*view != &plb_counters_view && has_rows)
        assert_emptiness (query, FALSE, "Nothing in This Selection");
      query.capture = empty;
      assert_emptiness (query, FALSE, "Nothing in This Capture");
      assert_emptiness (query, TRUE, "Nothing So Far");
    }
}

static void
test_range_has_the_digits_it_needs (void)
{
  g_autofree char *wide = plb_caption_range (&(PlbRange){ 12800000000, 13280000000 });
  g_autofree char *narrow = plb_caption_range (&(PlbRange){ 1800000000001, 1800000000043 });

  g_assert_cmpstr (wide, ==, "12.800 to 13.280 s (480 ms)");
  g_assert_cmpstr (narrow, ==, "1800.000000001 to 1800.000000043 s (42 ns)");
}

static void
test_places_are_chosen_without_objects (void)
{
  g_autoptr (PlbPlaces) places = plb_places_new ();
  GtkSelectionModel *model = GTK_SELECTION_MODEL (places);
  g_autoptr (GtkBitset) some = gtk_bitset_new_range (5, 10);

  plb_places_reset (places, 100000000, 0, some);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (places)), <, 100);
  while (g_list_model_get_n_items (G_LIST_MODEL (places)) < 100000000)
    g_main_context_iteration (NULL, TRUE);
  gtk_selection_model_select_all (model);
  g_assert_cmpuint (gtk_bitset_get_size (plb_places_get_chosen (places)), ==, 100000000);
  gtk_selection_model_select_item (model, 7, TRUE);
  gtk_selection_model_select_range (model, 20, 2, FALSE);
  g_assert_cmpuint (gtk_bitset_get_size (plb_places_get_chosen (places)), ==, 3);

  plb_places_reset (places, 8, -3, some);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (places)), ==, 8);
  g_assert_cmpuint (gtk_bitset_get_size (plb_places_get_chosen (places)), ==, 3);
  g_assert_true (gtk_selection_model_is_selected (model, 5));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/listing/chosen-rows-follow", test_chosen_rows_follow_a_sort_and_a_new_range);
  g_test_add_func ("/listing/clearing-a-search", test_clearing_a_search_shows_the_chosen_line);
  g_test_add_func ("/listing/live-log", test_live_log_follows_its_end_or_holds_still);
  g_test_add_func ("/listing/cancelled", test_cancelled_listing_is_not_given);
  g_test_add_func ("/listing/pages", test_pages_come_in_any_order);
  g_test_add_func ("/listing/emptiness-says-why", test_emptiness_says_why);
  g_test_add_func ("/listing/range-digits", test_range_has_the_digits_it_needs);
  g_test_add_func ("/listing/places", test_places_are_chosen_without_objects);
  return g_test_run ();
}
