#include "symbols/names.h"
#include "symbols/demangle.h"
#include "symbols/name-lists.h"

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\n"
                               "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T startup_64\n"
                               "ffffffff81000100 t helper\n"
                               "ffffffff81000100 t $x\n"
                               "ffffffff81000200 W weak_one\n"
                               "ffffffff81000300 T _etext\n"
                               "ffffffffc0000000 t probe\t[driver]\n"
                               "ffffffffc0000040 d table\t[driver]\n"
                               "nonsense\n"
                               "ffffffffc1000000 t bpf_prog_1\t[bpf]\n"
                               "ffffffffc2000000 t";

static const char *
name_at (PlbNames *names, guint64 address)
{
  const PlbName *name = plb_names_find (names, address);

  return name != NULL ? name->symbol : NULL;
}

static void
test_kernel_functions_end_at_the_next_symbol (void)
{
  g_autoptr (PlbNames) names = plb_names_new_for_kallsyms (g_strdup (kallsyms));

  g_assert_null (name_at (names, 0x10));
  g_assert_cmpstr (name_at (names, 0xffffffff810000ff), ==, "startup_64");
  g_assert_cmpstr (name_at (names, 0xffffffff81000100), ==, "helper");
  g_assert_cmpstr (name_at (names, 0xffffffff810002ff), ==, "weak_one");
  g_assert_null (name_at (names, 0xffffffff81000300));
  g_assert_cmpstr (name_at (names, 0xffffffffc000003f), ==, "probe");
  g_assert_null (name_at (names, 0xffffffffc0000040));
  g_assert_cmpstr (name_at (names, 0xffffffffc1000010), ==, "bpf_prog_1");
  g_assert_null (name_at (names, 0xffffffffc1800000));
}

static void
test_hidden_kernel_addresses_name_nothing (void)
{
  g_autoptr (PlbNames) names
      = plb_names_new_for_kallsyms (g_strdup ("0000000000000000 T _stext\n0000000000000000 t helper\n"));

  g_assert_false (plb_names_are_full (names));
  g_assert_null (name_at (names, 0));
}

static void
test_a_late_kernel_list_names_no_module (void)
{
  g_autofree char *text = g_strdup (kallsyms);
  g_autoptr (PlbNames) names = plb_names_new_for_kallsyms (plb_kallsyms_drop_modules (text));

  g_assert_cmpstr (name_at (names, 0xffffffff81000100), ==, "helper");
  g_assert_null (name_at (names, 0xffffffffc0000000));
  g_assert_null (name_at (names, 0xffffffffc1000000));
}

static void
test_perf_maps_take_free_text (void)
{
  g_autoptr (PlbNames) names = plb_names_new_for_perf_map (
      g_strdup ("1000 20 JS:*fib /a b/c.js:1:2\r\n0x2000 0x10 java.lang.String::hashCode@12\n\n3000 0 empty\n"
                "zz 10 bad\nffffffffffffffff 10 wraps\n4000 10"));

  g_assert_cmpstr (name_at (names, 0x101f), ==, "JS:*fib /a b/c.js:1:2");
  g_assert_null (name_at (names, 0x1020));
  g_assert_cmpstr (name_at (names, 0x2000), ==, "java.lang.String::hashCode@12");
  g_assert_null (name_at (names, 0x3000));
  g_assert_null (name_at (names, 0x4000));
  g_assert_null (name_at (names, G_MAXUINT64));
}

#define N_LINES 12

typedef struct
{
  guint start;
  guint end;
  char name[2];
} Line;

static gboolean
overlap (const Line *a, const Line *b)
{
  return a->start < b->end && b->start < a->end;
}

static void
check_reuse (const Line *lines, PlbNames *fresh, PlbNames *late, guint address)
{
  const char *latest = NULL;

  for (const Line *line = lines; line < lines + N_LINES; line++)
    {
      gboolean is_replaced = FALSE;
      gboolean is_alone = TRUE;

      if (address < line->start || address >= line->end)
        continue;
      for (const Line *other = lines; other < lines + N_LINES; other++)
        {
          is_replaced |= other > line && overlap (line, other);
          is_alone &= other == line || !overlap (line, other);
        }
      latest = is_replaced ? latest : line->name;
      /* Whichever of the lines the capture saw, a late name is right for it. */
      if (is_alone || name_at (late, address) != NULL)
        g_assert_cmpstr (name_at (late, address), ==, line->name);
    }
  g_assert_cmpstr (name_at (fresh, address), ==, latest);
}

static void
test_reused_addresses (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (guint round = 0; round < 400; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      Line lines[N_LINES];

      for (Line *line = lines; line < lines + N_LINES; line++)
        {
          *line = (Line){ (guint) g_rand_int_range (random, 0, 80),
                          0,
                          { (char) g_rand_int_range (random, 'a', 'd') } };
          line->end = line->start + (guint) g_rand_int_range (random, 1, 12);
          g_string_append_printf (text, "%x %x %s\n", line->start, line->end - line->start, line->name);
        }

      g_autoptr (PlbNames) fresh = plb_names_new_for_perf_map (g_strdup (text->str));
      g_autoptr (PlbNames) late = plb_names_new_for_perf_map (plb_perf_map_drop_reused (text->str));
      for (guint address = 0; address < 92; address++)
        check_reuse (lines, fresh, late, address);
    }
}

static void
test_demangles_cpp_and_rust (void)
{
  static const char *const pairs[][2] = {
    { "main", "main" },
    { "i", "i" },
    { "_Z", "_Z" },
    { "_Random", "_Random" },
    { "_ZN4game5World4stepEd", "game::World::step(double)" },
    { "_ZN4game5World4stepEd.cold", "game::World::step(double) [clone .cold]" },
    { "_Znwm@plt", "operator new(unsigned long)@plt" },
    { "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE", "core::ptr::drop_in_place<u8>" },
    { "_ZN4game4step17h0123456789abcdefE.llvm.123", "game::step" },
    { "_RNvNtCs1234_4game5world4step", "game::world::step" },
    { "_RINvCs1234_4game4sortmE", "game::sort::<u32>" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      g_autofree char *name = plb_demangle (pairs[i][0]);

      g_assert_cmpstr (name, ==, pairs[i][1]);
    }
}

static void
test_a_name_that_doubles_at_each_step_is_cut (void)
{
  g_autoptr (GString) symbol = g_string_new ("_Z1f1pIiiE");

  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit != '\0'; digit++)
    g_string_append_printf (symbol, "S_IS%c_S%c_E", *digit, *digit);

  g_autofree char *name = plb_demangle (symbol->str);
  g_assert_true (g_str_has_prefix (name, "f(p<int, int>, p<p<int, int>, p<int, int> >"));
  g_assert_true (g_str_has_suffix (name, "…"));
  g_assert_cmpuint (strlen (name), <, 10000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/symbols/kernel/functions-end-at-the-next-symbol",
                   test_kernel_functions_end_at_the_next_symbol);
  g_test_add_func ("/symbols/kernel/hidden-addresses-name-nothing",
                   test_hidden_kernel_addresses_name_nothing);
  g_test_add_func ("/symbols/kernel/a-late-list-names-no-module", test_a_late_kernel_list_names_no_module);
  g_test_add_func ("/symbols/perf-map/takes-free-text", test_perf_maps_take_free_text);
  g_test_add_func ("/symbols/perf-map/reused-addresses", test_reused_addresses);
  g_test_add_func ("/symbols/demangle/cpp-and-rust", test_demangles_cpp_and_rust);
  g_test_add_func ("/symbols/demangle/a-name-that-doubles-is-cut",
                   test_a_name_that_doubles_at_each_step_is_cut);
  return g_test_run ();
}
