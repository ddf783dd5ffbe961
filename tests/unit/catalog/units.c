#include "catalog/units.h"

static void
test_values_have_three_figures_and_a_unit (void)
{
  static const struct
  {
    const char *unit;
    gboolean per_second;
    double value;
    const char *expected;
  } cases[] = {
    { "ns", FALSE, 16.6e6, "16.6 ms" },
    { "ns", FALSE, 999.6e6, "1.00 s" },
    { "ns", TRUE, 1.5e9, "150 % of a core" },
    { "Hz", FALSE, 1.2e9, "1.20 GHz" },
    { "bytes", TRUE, 3.41e9, "3.41 GB/s" },
    { "bytes/s", FALSE, 3.41e9, "3.41 GB/s" },
    { "/s", FALSE, 12345, "12.3 k/s" },
    { "bytes", FALSE, 512 << 20, "512 MiB" },
    { "bytes", FALSE, 1000, "0.977 KiB" },
    { "bytes", FALSE, 0, "0 B" },
    { "", FALSE, 3, "3" },
    { "", FALSE, 0.000214, "0.000214" },
    { "", FALSE, -2e-7, "-2e-07" },
    { "%", FALSE, 0.00126, "0.00126 %" },
    { "ms", FALSE, 1.5e300, "1.5e+300 ms" },
    { "", TRUE, 12345, "12.3 k/s" },
    { "%", FALSE, 62.44, "62.4 %" },
    { "%", FALSE, 99.99, "100 %" },
    { "A", FALSE, -0.25, "-250 mA" },
    { "W", FALSE, 0, "0 W" },
    { "J", TRUE, 2, "2.00 W" },
    { "V", FALSE, 4, "4.00 V" },
    { "°C", FALSE, 41, "41.0 °C" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = plb_format_value (cases[i].unit, cases[i].per_second, cases[i].value);

      g_assert_cmpstr (text, ==, cases[i].expected);
    }
}

static void
test_durations (void)
{
  static const struct
  {
    double seconds;
    const char *expected;
  } cases[] = {
    { 0, "0 s" }, { 0.48, "480 ms" }, { 31.2, "31.2 s" }, { 59.99, "1 min 0 s" }, { 7500, "2 h 5 min" }
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = plb_format_duration ((gint64) (cases[i].seconds * 1e9));

      g_assert_cmpstr (text, ==, cases[i].expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/units/values-have-three-figures-and-a-unit",
                   test_values_have_three_figures_and_a_unit);
  g_test_add_func ("/catalog/units/durations", test_durations);
  return g_test_run ();
}
