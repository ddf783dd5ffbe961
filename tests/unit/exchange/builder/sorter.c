#include "exchange/builder/sorter.h"

typedef struct
{
  gint64 time_ns;
  guint64 number;
} Item;

static gboolean
collect (gint64 time_ns, PlbCursor record, gpointer items)
{
  Item item = { time_ns, plb_cursor_varint (&record) };

  g_assert_cmpuint (record.left, ==, item.number % 50);
  g_array_append_val (items, item);
  return TRUE;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (((const Item *) a)->time_ns > ((const Item *) b)->time_ns)
         - (((const Item *) a)->time_ns < ((const Item *) b)->time_ns);
}

/* Times drift upwards, so that draining now and then takes nothing too early. GLib's sort is stable. */
static void
test_agrees_with_a_stable_sort (void)
{
  const gsize memory_sizes[] = { 2000, 100000, 1 << 24 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 2 * G_N_ELEMENTS (memory_sizes); round++)
    {
      g_autoptr (PlbSorter) sorter = plb_sorter_new (memory_sizes[round / 2]);
      g_autoptr (GArray) given = g_array_new (FALSE, FALSE, sizeof (Item));
      g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (Item));
      PlbBuffer record = { 0 };

      for (gint64 i = 0; i < 20000; i++)
        {
          Item item = { i / 10 - 500 + g_rand_int_range (rand, 0, 300), (guint64) i };

          plb_buffer_reset (&record);
          plb_buffer_put_varint (&record, item.number);
          plb_buffer_put (&record, (char[50]){ 0 }, item.number % 50);
          g_assert_true (plb_sorter_add (sorter, item.time_ns, &record, NULL));
          g_array_append_val (given, item);
          if (round % 2 == 1 && i % 1500 == 0)
            g_assert_true (plb_sorter_drain (sorter, i / 10 - 500, collect, taken, NULL));
        }
      g_assert_cmpint (taken->len > 0, ==, round % 2);
      g_assert_true (plb_sorter_drain (sorter, G_MAXINT64, collect, taken, NULL));
      g_array_sort (given, compare_times);
      g_assert_cmpmem (taken->data, taken->len * sizeof (Item), given->data, given->len * sizeof (Item));
      plb_buffer_clear (&record);
    }
}

static void
test_few_keys_keep_their_order (void)
{
  g_autoptr (PlbSorter) sorter = plb_sorter_new (20000);
  g_autoptr (GArray) given = g_array_new (FALSE, FALSE, sizeof (Item));
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (Item));
  PlbBuffer record = { 0 };

  for (guint64 i = 0; i < 5000; i++)
    {
      Item item = { (gint64) (i * i % 37), i };

      plb_buffer_reset (&record);
      plb_buffer_put_varint (&record, item.number);
      plb_buffer_put (&record, (char[50]){ 0 }, item.number % 50);
      g_assert_true (plb_sorter_add (sorter, item.time_ns, &record, NULL));
      g_array_append_val (given, item);
    }
  g_assert_true (plb_sorter_drain (sorter, G_MAXINT64, collect, taken, NULL));
  g_array_sort (given, compare_times);
  g_assert_cmpmem (taken->data, taken->len * sizeof (Item), given->data, given->len * sizeof (Item));
  plb_buffer_clear (&record);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sorter/agrees-with-a-stable-sort", test_agrees_with_a_stable_sort);
  g_test_add_func ("/sorter/few-keys-keep-their-order", test_few_keys_keep_their_order);
  return g_test_run ();
}
