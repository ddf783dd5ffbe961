#include <math.h>
#include <string.h>

#include "catalog/decimal.h"

static void
test_seconds_are_exact (void)
{
  static const struct
  {
    const char *text;
    gint64 ns;
  } cases[] = {
    { "0", 0 },
    { "-0.0", 0 },
    { ".5", 500000000 },
    { "+5.", 5000000000 },
    { "1e-9", 1 },
    { "2.5E+3", 2500000000000 },
    { "0.00000000049", 0 },
    { "0.0000000005", 1 },
    { "-1.000000001", -1000000001 },
    { "1712345678.123456789", 1712345678123456789 },
    { "1712345678.1234567894999", 1712345678123456789 },
    { "1712345678.1234567895", 1712345678123456790 },
    { "0000000000000000000000001.5", 1500000000 },
    { "1.712345678123456789e9", 1712345678123456789 },
    { "0e999999999999999999999", 0 },
    { "9999999999999999999e-999", 0 },
    { "9223372037", G_MAXINT64 },
    { "-1e30", -G_MAXINT64 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      gint64 ns = 7;

      g_assert_true (plb_parse_scaled (cases[i].text, 9, &ns));
      g_assert_cmpint (ns, ==, cases[i].ns);
    }
}

static void
test_other_text_is_refused (void)
{
  static const char *const cases[]
      = { "", "-", ".", "e5", "1e", "1e+", "1,5", "1.2.3", " 1", "1 ", "0x10", "nan", "inf", "--1", "1s" };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      double value = 0;
      gint64 ns = 0;

      g_assert_false (plb_parse_real (cases[i], &value));
      g_assert_false (plb_parse_scaled (cases[i], 9, &ns));
    }
}

static void
test_numbers_round_trip_and_agree_with_strtod (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (31);

  for (guint round = 0; round < 20000; round++)
    {
      guint64 bits = (guint64) g_rand_int (rand) << 32 | g_rand_int (rand);
      gint64 time_ns = (gint64) bits / ((gint64) 1 << g_rand_int_range (rand, 1, 62));
      char text[PLB_DECIMAL_SIZE];
      double value = 0;
      double parsed = 0;
      gint64 parsed_ns = 0;

      g_assert_cmpuint (plb_print_seconds (text, time_ns), ==, strlen (text));
      g_assert_true (plb_parse_scaled (text, 9, &parsed_ns));
      g_assert_cmpint (parsed_ns, ==, time_ns);
      g_assert_true (plb_parse_real (text, &parsed));
      g_assert_cmpfloat (parsed, ==, g_ascii_strtod (text, NULL));

      memcpy (&value, &bits, sizeof value);
      value = round % 2 == 0 && isfinite (value) ? value : parsed;
      plb_print_real (text, value);
      g_assert_cmpfloat (g_ascii_strtod (text, NULL), ==, value);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/decimal/seconds-are-exact", test_seconds_are_exact);
  g_test_add_func ("/catalog/decimal/other-text-is-refused", test_other_text_is_refused);
  g_test_add_func ("/catalog/decimal/round-trip", test_numbers_round_trip_and_agree_with_strtod);
  return g_test_run ();
}
