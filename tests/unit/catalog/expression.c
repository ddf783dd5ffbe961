#include <math.h>

#include "catalog/program.h"

static const struct
{
  const char *id;
  double value;
  PlbQuantity quantity;
} counters[] = {
  { "a", 6, { TRUE, "" } },
  { "b", 4, { TRUE, "" } },
  { "zero", 0, { TRUE, "" } },
  { "gap", NAN, { FALSE, "" } },
  { "read", 10, { TRUE, "bytes" } },
  { "written", 30, { TRUE, "bytes" } },
  { "cpu_time", 5e8, { TRUE, "ns" } },
  { "rss", 100, { FALSE, "bytes" } },
  { "free", 300, { FALSE, "bytes" } },
  { "threads", 2, { FALSE, "" } },
  { "volts", 4, { FALSE, "V" } },
  { "amps", 0.5, { FALSE, "A" } },
  { "cpu.usage[3]", 25, { FALSE, "%" } },
  { "frame \"time\" (ms)", 16, { FALSE, "" } },
  { "min", 9, { FALSE, "" } },
  { "größe", 8, { FALSE, "" } },
};

static PlbProgram *
compile (const char *expression, GPtrArray *others, PlbSpot *out_spot, GError **error)
{
  return plb_program_new (&(PlbDefinition){ "x", (char *) expression }, others, out_spot, error);
}

static double
run (PlbProgram *program, PlbQuantity *out_quantity)
{
  const char *const *ids = plb_program_get_inputs (program);
  double values[G_N_ELEMENTS (counters)] = { 0 };
  PlbQuantity quantities[G_N_ELEMENTS (counters)] = { 0 };

  for (guint i = 0; ids[i] != NULL; i++)
    {
      guint j = 0;

      while (j + 1 < G_N_ELEMENTS (counters) && !g_str_equal (counters[j].id, ids[i]))
        j++;
      g_assert_cmpstr (counters[j].id, ==, ids[i]);
      values[i] = counters[j].value;
      quantities[i] = counters[j].quantity;
    }
  *out_quantity = plb_program_describe (program, quantities);
  return plb_program_run (values, program);
}

static void
assert_same (double value, double expected)
{
  if (isnan (expected))
    g_assert_true (isnan (value));
  else
    g_assert_cmpfloat (value, ==, expected);
}

static void
test_values_kinds_and_units (void)
{
  static const struct
  {
    const char *expression;
    double value;
    gboolean accumulates;
    const char *unit;
  } cases[] = {
    { "a + b * 2", 14, TRUE, "" },
    { "(a + b) * 2", 20, TRUE, "" },
    { "a - b - b", -2, TRUE, "" },
    { "a / 2 / 3", 1, TRUE, "" },
    { "-a*-.5e+1", 30, TRUE, "" },
    { "a / b", 1.5, FALSE, "" },
    { "a * b", 24, FALSE, "" },
    { "a * b / a", 4, TRUE, "" },
    { "a + 1", 7, FALSE, "" },
    { "a + threads", 8, FALSE, "" },
    { "a / max(b, 1)", 1.5, FALSE, "" },
    { "read + written", 40, TRUE, "bytes" },
    { "MAX(read - written, 0)", 0, TRUE, "bytes" },
    { "read * 8", 80, TRUE, "" },
    { "read / b", 2.5, FALSE, "bytes" },
    { "cpu_time / threads", 2.5e8, TRUE, "ns" },
    { "cpu_time / read", 5e7, FALSE, "" },
    { "100 * rss / (rss + free)", 25, FALSE, "%" },
    { "read / written * 100", 10.0 / 30 * 100, FALSE, "%" },
    { "rss / 4", 25, FALSE, "" },
    { "rss + threads", 102, FALSE, "" },
    { "volts * amps", 2, FALSE, "W" },
    { "100 - cpu.usage[3]", 75, FALSE, "%" },
    { "min(free, rss, 200)", 100, FALSE, "bytes" },
    { "min(min, größe)", 8, FALSE, "" },
    { "\"frame \"\"time\"\" (ms)\" + 'frame \"time\" (ms)'", 32, FALSE, "" },
    { "a / zero", NAN, FALSE, "" },
    { "1 / (a / zero)", NAN, FALSE, "" },
    { "min(a / zero, 1)", NAN, FALSE, "" },
    { "max(1, gap)", NAN, FALSE, "" },
    { "gap * 0", NAN, FALSE, "" },
    { "1 / (rss * 1e308)", NAN, FALSE, "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PlbProgram) program = compile (cases[i].expression, NULL, NULL, NULL);
      PlbQuantity quantity;

      g_test_message ("%s", cases[i].expression);
      assert_same (run (program, &quantity), cases[i].value);
      g_assert_cmpint (quantity.accumulates, ==, cases[i].accumulates);
      g_assert_cmpstr (quantity.unit, ==, cases[i].unit);
    }
}

static void
assert_refused (const char *expression, GPtrArray *others, int start, int length, const char *says)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *position = g_strdup_printf ("Position %d: ", start + 1);
  PlbSpot spot = { -1, -1 };

  g_assert_null (compile (expression, others, &spot, &error));
  g_test_message ("%s", error->message);
  g_assert_nonnull (strstr (error->message, says));
  g_assert_true (g_str_has_prefix (error->message, position));
  g_assert_cmpint (spot.start, ==, start);
  g_assert_cmpint (spot.length, ==, length);
}

static void
test_errors_have_positions (void)
{
  g_autofree char *deep = g_strnfill (4000, '(');
  g_autofree char *negated = g_strnfill (4000, '-');
  g_autofree char *huge = g_strnfill (5000, 'a');

  assert_refused ("  ", NULL, 0, 2, "empty");
  assert_refused ("a +", NULL, 3, 0, "ends too soon");
  assert_refused ("a + * b", NULL, 4, 1, "value is missing");
  assert_refused ("größe größe", NULL, 6, 5, "operator is missing");
  assert_refused ("a * (b + (a)", NULL, 4, 1, "never closed");
  assert_refused ("a + b)", NULL, 5, 1, "closes nothing");
  assert_refused ("a * 0,5", NULL, 5, 1, "comma");
  assert_refused ("a * 1.2.3", NULL, 4, 5, "not a number");
  assert_refused ("2a", NULL, 0, 2, "not a number");
  assert_refused ("a * 1e999", NULL, 4, 5, "too large");
  assert_refused ("a × b", NULL, 2, 1, "no meaning");
  assert_refused ("a[x]", NULL, 1, 1, "instance");
  assert_refused ("a + 'b", NULL, 4, 1, "never closed");
  assert_refused ("a + ''", NULL, 4, 2, "empty");
  assert_refused ("1 + sqrt(a)", NULL, 4, 4, "no function");
  assert_refused ("min(a)", NULL, 0, 6, "two or more");
  assert_refused ("min(a,)", NULL, 6, 1, "value is missing");
  assert_refused ("1 + 2", NULL, 0, 5, "no counter");
  assert_refused ("a + x", NULL, 4, 1, "x → x");
  assert_refused ("a \xff", NULL, 2, 0, "UTF-8");
  assert_refused (deep, NULL, 33, 0, "nested");
  assert_refused (negated, NULL, 33, 0, "nested");
  assert_refused (huge, NULL, 4096, 904, "long");
}

static void
test_derived_counters_use_each_other (void)
{
  g_autoptr (GPtrArray) others = plb_definitions_new ();
  PlbQuantity quantity;

  plb_definitions_put (others, &(PlbDefinition){ "sum", "a + b" });
  plb_definitions_put (others, &(PlbDefinition){ "lines", "a * 64", .unit = "bytes" });
  plb_definitions_put (others, &(PlbDefinition){ "load", "cpu_time / 1e7", .unit = "%" });
  plb_definitions_put (others, &(PlbDefinition){ "loop", "1 + x" });
  plb_definitions_put (others, &(PlbDefinition){ "broken", "1 +" });

  g_autoptr (PlbProgram) bytes = compile ("lines + read * sum / sum", others, NULL, NULL);
  g_assert_cmpfloat (run (bytes, &quantity), ==, 394);
  g_assert_true (quantity.accumulates);
  g_assert_true (g_strv_equal (plb_program_get_inputs (bytes), (const char *[]){ "a", "read", "b", NULL }));
  g_assert_cmpint (plb_program_locate_input (bytes, 2).start, ==, 15);

  g_autoptr (PlbProgram) level = compile ("100 - load", others, NULL, NULL);
  g_assert_cmpfloat (run (level, &quantity), ==, 50);
  g_assert_false (quantity.accumulates);
  g_assert_cmpstr (quantity.unit, ==, "%");

  assert_refused ("a + loop", others, 4, 4, "x → loop → x");
  assert_refused ("a + broken", others, 4, 6, "“broken” is faulty");

  /* Written out, the last would have 2^30 terms. */
  for (int i = 0; i < 30; i++)
    {
      g_autofree char *id = g_strdup_printf ("d%d", i + 1);
      g_autofree char *expression = g_strdup_printf ("d%d + d%d", i, i);

      plb_definitions_put (others, &(PlbDefinition){ id, expression });
    }
  assert_refused ("d30", others, 0, 3, "too large");
}

/* Writes a random expression with no more brackets than @rank (0 sum, 1 product, 2 value) calls for. */
static double
grow (GRand *rand, GString *text, int depth, int rank)
{
  int choice = depth > 0 ? g_rand_int_range (rand, 0, 8) : 7;

  if (choice == 7)
    {
      int index = g_rand_int_range (rand, 0, G_N_ELEMENTS (counters));
      g_autofree char *spelling = plb_expression_quote (counters[index].id);

      g_string_append (text, spelling);
      return counters[index].value;
    }
  if (choice == 6)
    return -grow (rand, g_string_append_c (text, '-'), depth - 1, 2);

  int own_rank = choice / 2;
  gboolean is_call = own_rank == 2;
  gboolean has_brackets = is_call || own_rank < rank;

  g_string_append (text, is_call ? (choice == 4 ? "min (" : "max(") : has_brackets ? "(" : "");
  double left = grow (rand, text, depth - 1, is_call ? 0 : own_rank);
  g_string_append_printf (text, g_rand_boolean (rand) ? " %c " : "%c", "+-*/,,"[choice]);
  double right = grow (rand, text, depth - 1, is_call ? 0 : own_rank + 1);
  g_string_append (text, has_brackets ? ")" : "");

  const double results[]
      = { left + right,       left - right,      left * right, right != 0 ? left / right : NAN,
          fmin (left, right), fmax (left, right) };
  return isnan (left) || isnan (right) || !isfinite (results[choice]) ? NAN : results[choice];
}

static void
test_random_expressions (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (17);

  for (guint round = 0; round < 4000; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      double expected = grow (rand, text, 4, 0);
      g_autoptr (PlbProgram) program = compile (text->str, NULL, NULL, NULL);
      g_autoptr (GError) error = NULL;
      PlbQuantity quantity;
      PlbSpot spot = { 0 };

      assert_same (run (program, &quantity), expected);

      static const char symbols[] = "()[]+-*/,.'\"e1 \xc3";
      text->str[g_rand_int_range (rand, 0, (int) text->len)]
          = symbols[g_rand_int_range (rand, 0, sizeof symbols)];

      g_autoptr (PlbProgram) garbled = compile (text->str, NULL, &spot, &error);
      g_assert_true ((garbled == NULL) == (error != NULL));
      g_assert_cmpint (spot.start, >=, 0);
      g_assert_cmpint (spot.start + spot.length, <=, (int) strlen (text->str));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/expression/values-kinds-and-units", test_values_kinds_and_units);
  g_test_add_func ("/catalog/expression/errors-have-positions", test_errors_have_positions);
  g_test_add_func ("/catalog/expression/use-each-other", test_derived_counters_use_each_other);
  g_test_add_func ("/catalog/expression/random", test_random_expressions);
  return g_test_run ();
}
