#include "analysis/views.h"
#include "unit/capture/example.h"

static void
assert_table (const char *view, gint64 from_ns, gint64 to_ns, const char *expected)
{
  g_autoptr (GBytes) file = example_make ();
  g_autoptr (PlbCapture) capture
      = example_open (g_bytes_get_data (file, NULL), g_bytes_get_size (file), PLB_OPEN_ALL, NULL);
  g_autoptr (PlbTable) table
      = plb_view_build (plb_view_find (view), capture, (PlbRange){ from_ns, to_ns }, NULL);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (const PlbCell *cells; (cells = plb_table_iter_next (&iter)) != NULL;)
    for (guint column = 0; column < plb_table_get_n_columns (table); column++)
      {
        g_autofree char *cell = plb_cell_format (&cells[column], plb_table_get_column (table, column)->type);

        g_string_append_printf (text, "%s%c", cell,
                                column + 1 < plb_table_get_n_columns (table) ? '|' : '\n');
      }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_counters_leave_the_unknown_blank (void)
{
  assert_table (
      "counters", 100 * MS, 300 * MS,
      "thread.cpu_time: Loader (41)|ns|1|||||\n"
      "thread.cpu_time: Render\uFFFD (41)|ns|0|50.0 % of a core|50.0 % of a core|50.0 % of a core|50.0 ms|\n"
      "CPU Usage|%|20|10.5 %|20.0 %|29.5 %||\n"
      "CPU Usage: Core 3|%|20|25.0 %|25.0 %|25.0 %||\n"
      "Page Faults||20|700 /s|700 /s|700 /s|140|\n");
}

static void
test_threads_with_one_id_stay_apart (void)
{
  assert_table ("threads", G_MININT64, G_MAXINT64, "41|40|Render\uFFFD|100 ms|||\n41|40|Loader|30.0 ms|||\n");
  assert_table ("threads", 0, 150 * MS, "41|40|Loader|30.0 ms|||\n");
}

static void
test_log_is_in_order_and_half_open (void)
{
  assert_table ("log", 21 * MS, 491 * MS, "0.490000 s|Fatal|40|41|libc|Fatal signal 11\n");
  assert_table ("log", 20 * MS, 490 * MS, "0.020000 s|Info|40|40|Racer|=1+1, \"<b>\"\x1b[2J\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/counters/leave-the-unknown-blank", test_counters_leave_the_unknown_blank);
  g_test_add_func ("/analysis/threads/with-one-id-stay-apart", test_threads_with_one_id_stay_apart);
  g_test_add_func ("/analysis/log/is-in-order-and-half-open", test_log_is_in_order_and_half_open);
  return g_test_run ();
}
