#include "format/file-counter.h"

#include <glib.h>
#include <math.h>

/* Returns: NAN if there is no such number */
static double
find (const char *options, const char *text)
{
  g_autofree char *id = g_strconcat ("/proc/x", options, NULL);
  PlbFileCounter counter;
  PlbFileValue value;

  g_assert_null (plb_file_counter_parse (id, &counter));
  return plb_file_counter_find (&counter, text, &value) ? value.real : NAN;
}

static void
test_numbers_are_found_as_drivers_write_them (void)
{
  static const struct
  {
    const char *options;
    const char *text;
    double expected;
  } cases[] = {
    { "", "42\n", 42 },
    { "", "  -3500\n", -3500 },
    { "", "0x1F\n", 31 },
    { "", "37 %", 37 },
    { "", "1.5e-3", 0.0015 },
    { "", "2E+06", 2e6 },
    { "", "-.5", -0.5 },
    { "", "no.5", 5 },
    { "#field=2", "0.52 1.25 0.07 1/200 999", 1.25 },
    { "#field=2", "45@800000000Hz", 800000000 },
    { "#field=2", "0-3", 3 },
    { "#field=3", "1\n2\n3\n", 3 },
    { "#field=2", "NPU load:  Core0: 37%, Core1:  5%,", 5 },
    { "#key=Core1", "NPU load:  Core0: 37%, Core1:  5%,", 5 },
    { "#key=Cached", "SwapCached: 1 kB\nCached: 2 kB\n", 2 },
    { "#key=cpu1#field=2", "cpu12 1 2\ncpu1 3 4\n", 4 },
    { "#key=temp=", "temp=-4.5'C", -4.5 },
    { "#key=a%2Cb%23", "a,b#7", 7 },
    { "#key=Busy", "Busy: none\nIdle: 4\n", NAN },
    { "#key=Nope", "1", NAN },
    { "#field=2", "1\n", NAN },
    { "", "", NAN },
    { "", "enabled\n", NAN },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      double found = find (cases[i].options, cases[i].text);

      if (isnan (cases[i].expected) ? !isnan (found) : found != cases[i].expected)
        g_error ("%s in “%s” gave %g", cases[i].options, cases[i].text, found);
    }
}

static void
test_bad_ids_are_refused (void)
{
  static const char *const ids[] = {
    "/etc/passwd",    "/system/x",
    "/sys/../etc/x",  "/sys/%2E%2E/etc/x",
    "/sys/x%",        "/sys/x%00",
    "/sys/x#",        "/sys/x#field=0",
    "/sys/x#field=",  "/sys/x#field=1.5",
    "/sys/x#totals",  "/sys/a,b",
    "/sys/x#wrap=-1", "/sys/x#wrap=99999999999999999999999",
  };
  g_autofree char *filler = g_strnfill (PLB_FILE_COUNTER_MAX_ID, 'a');
  g_autofree char *long_id = g_strconcat ("/sys/", filler, NULL);
  PlbFileCounter counter;

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    if (plb_file_counter_parse (ids[i], &counter) == NULL)
      g_error ("%s was taken", ids[i]);
  g_assert_nonnull (plb_file_counter_parse (long_id, &counter));
}

static void
test_any_whole_number_is_exact (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  PlbFileCounter counter;
  PlbFileValue value;

  g_assert_null (plb_file_counter_parse ("/sys/x#key=n#field=2#wrap=9", &counter));
  g_assert_true (counter.is_total);
  for (int i = 0; i < 2000; i++)
    {
      guint64 number = ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) >> i % 64;
      g_autofree char *text = g_strdup_printf (
          i % 3 == 0 ? "m 1\nn: 5 0x%" G_GINT64_MODIFIER "x" : "n\t5,%" G_GUINT64_FORMAT "kB", number);

      g_assert_true (plb_file_counter_find (&counter, text, &value) && value.is_whole);
      g_assert_cmpuint (value.whole, ==, number);
    }
}

static void
test_any_text_gives_a_finite_number_or_none (void)
{
  static const char *const pieces[]
      = { "#key=", "#field=", "#total", "#wrap=", "%", "%41", "0x", "9", "1", "-", ".", "a", " ", "\n", "/" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);
  g_autofree char *huge = g_strnfill (400, '9');
  guint n_found = 0;

  g_assert_true (isnan (find ("", huge)));
  for (int i = 0; i < 20000; i++)
    {
      g_autoptr (GString) id = g_string_new ("/sys/");
      g_autoptr (GString) text = g_string_new (NULL);
      PlbFileCounter counter;
      PlbFileValue value;

      for (int k = 0; k < 16; k++)
        g_string_append (k < 4 ? id : text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
      if (plb_file_counter_parse (id->str, &counter) != NULL
          || !plb_file_counter_find (&counter, text->str, &value))
        continue;
      g_assert_true (isfinite (value.real));
      n_found++;
    }
  g_assert_cmpuint (n_found, >, 1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/file-counter/formats", test_numbers_are_found_as_drivers_write_them);
  g_test_add_func ("/file-counter/bad-ids", test_bad_ids_are_refused);
  g_test_add_func ("/file-counter/exact", test_any_whole_number_is_exact);
  g_test_add_func ("/file-counter/any-text", test_any_text_gives_a_finite_number_or_none);
  return g_test_run ();
}
