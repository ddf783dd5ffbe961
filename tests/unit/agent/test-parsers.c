#include "fixture.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define STAT_TAIL                                                                                            \
  " S 7 8 9 0 -1 4194304 100 2000 3 40 50 6 700 80 20 0 12 0 99 123456 25 18446744073709551615\n"

static void
test_stat_survives_any_name (Fixture *self, gconstpointer unused)
{
  static const char *const names[] = { "cat", "", "a b", "x) R 1 (y", ")\n(", "\xff" };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *text = g_strconcat ("42 (", names[i], ")" STAT_TAIL, NULL);
      PlbStat stat;

      g_assert_true (plb_parse_stat (text, &stat));
      g_assert_cmpstr (stat.name, ==, names[i]);
      g_assert_cmpint (stat.state, ==, 'S');
      g_assert_cmpint (stat.parent, ==, 7);
      g_assert_cmpint (stat.faults, ==, 103);
      g_assert_cmpint (stat.children_faults, ==, 2040);
      g_assert_cmpint (stat.cpu_ns, ==, 560 * PLB_MS);
      g_assert_cmpint (stat.children_cpu_ns, ==, 7800 * PLB_MS);
      g_assert_cmpint (stat.n_threads, ==, 12);
      g_assert_cmpint (stat.rss_bytes, ==, 25 * sysconf (_SC_PAGESIZE));
    }
}

static void
test_mangled_stat_is_refused_or_sane (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int round = 0; round < 20000; round++)
    {
      g_autofree char *text = fixture_mangle (rand, "42 (name)" STAT_TAIL);
      PlbStat stat;

      if (plb_parse_stat (text, &stat))
        g_assert_true (stat.cpu_ns >= 0 && stat.rss_bytes >= 0 && strlen (stat.name) < sizeof stat.name);
    }
}

static void
test_numbers_round_trip_and_stop_at_the_line_end (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int round = 0; round < 5000; round++)
    {
      gint64 a = (gint64) (gint32) g_rand_int (rand) * g_rand_int_range (rand, 0, 1 << 24);
      gint64 b = g_rand_int (rand);
      g_autofree char *text = g_strdup_printf (" %" G_GINT64_FORMAT "\t %" G_GINT64_FORMAT "\n5", a, b);
      const char *at = text;
      int64_t numbers[3];

      g_assert_cmpuint (plb_parse_numbers (&at, numbers, 3), ==, 2);
      g_assert_cmpint (numbers[0], ==, a);
      g_assert_cmpint (numbers[1], ==, b);
      g_assert_cmpstr (at, ==, "\n5");
    }
}

static void
test_damaged_program_always_gets_an_explanation (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  g_autofree char *path = g_build_filename (self->root, "program", NULL);
  g_autofree char *image = NULL;

  g_assert_true (g_file_get_contents ("/bin/sh", &image, NULL, NULL));

  FILE *file = fopen (path, "w");
  for (int round = 0; round < 1000; round++)
    {
      char head[1024];
      PlbProblem problem = { 0 };

      memcpy (head, image, sizeof head);
      for (int edits = 0; edits < 8; edits++)
        head[g_rand_int_range (rand, 4, 200)] = (char) g_rand_int (rand);
      g_assert_cmpint (pwrite (fileno (file), head, sizeof head, 0), ==, sizeof head);
      g_assert_no_errno (ftruncate (fileno (file), g_rand_int_range (rand, 1, sizeof head)));

      plb_program_explain ("program", self->root, round % 2 == 0 ? ENOENT : ENOEXEC, &problem);

      g_assert_nonnull (strstr (problem.message, "“program”"));
      g_assert_nonnull (problem.fix);
    }
  fclose (file);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/parsers/stat-survives-any-name", test_stat_survives_any_name);
  fixture_add ("/agent/parsers/mangled-stat-is-refused-or-sane", test_mangled_stat_is_refused_or_sane);
  fixture_add ("/agent/parsers/numbers-round-trip-and-stop-at-the-line-end",
               test_numbers_round_trip_and_stop_at_the_line_end);
  fixture_add ("/agent/parsers/damaged-program-always-gets-an-explanation",
               test_damaged_program_always_gets_an_explanation);
  return g_test_run ();
}
