/* Functions, lines, call trees and calls, from known stacks and against a plain count of random ones. */
#include "analysis/calls.h"
#include "analysis/profile-tables.h"
#include "analysis/table-csv.h"
#include "analysis/views.h"
#include "capture/compact.h"
#include "unit/analysis/stacks.h"

#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void
assert_csv (PlbTable *taken, const char *expected)
{
  g_autoptr (PlbTable) table = taken;
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  plb_table_append_csv_header (table, text);
  for (const PlbCell *cells; (cells = plb_table_iter_next (&iter)) != NULL;)
    plb_table_append_csv_row (table, cells, text);
  g_string_replace (text, "\r", "", 0);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (PlbProfile) profile = stacks_profile (LINES ("main;fib;fib;fib 6", "main;fib;add 3", "main 1"));
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);

  assert_csv (
      plb_functions_table_new (profile),
      "function,image,self,total,self_weight,total_weight,weight_unit,self_percent,total_percent\n"
      "fib,app,6,9,6000,9000,ns,60,90\nadd,app,3,3,3000,3000,ns,30,30\nmain,app,1,10,1000,10000,ns,10,100\n");
  assert_csv (plb_callers_table_new (tree, 0, NULL),
              "function,image,total,total_weight,weight_unit,total_percent\nmain,app,9,9000,ns,90\nfib,app,6,"
              "6000,ns,60\n");
  assert_csv (
      plb_call_paths_table_new (tree, 50),
      "path,self,total,self_weight,total_weight,weight_unit,self_percent,total_percent\n"
      "main,1,10,1000,10000,ns,10,100\n\"main;fib\",0,9,0,9000,ns,0,90\n\"main;fib;fib\",0,6,0,6000,ns,0,60\n"
      "\"main;fib;fib;fib\",6,6,6000,6000,ns,60,60\n");
}

static void
test_unknown_code_is_labelled (void)
{
  g_autoptr (PlbProfile) profile
      = stacks_profile (LINES ("main;? 4", "main;! 3", "lost;!;leaf 2", "~;leaf 1"));
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  const char *const paths[] = { "main", "main;[app]", "main;[unknown]", "[cut off]", "[cut off];leaf" };

  g_assert_cmpuint (plb_call_tree_get_n_nodes (tree), ==, G_N_ELEMENTS (paths) + 1);
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autofree char *path = plb_call_tree_dup_path (tree, i + 1);

      g_assert_cmpstr (path, ==, paths[i]);
    }
  g_assert_cmpuint (plb_call_tree_get (tree, 4).total.samples, ==, 3);
}

static void
test_lines_and_spots (void)
{
  g_autoptr (PlbProfile) profile = stacks_profile (LINES ("f:3;f:03;f:2 5", "f:3;f:7+min:1 4", "f:3;bare 1"));
  guint f = plb_profile_find_function (profile, "f", NULL);
  g_autoptr (GArray) array = plb_profile_dup_spots (profile, f, NULL);
  const PlbHotSpot *spots = (const PlbHotSpot *) array->data;
  const guint64 expected[][4] = { { 3, 0, 10, 10 }, { 3, 0, 5, 10 }, { 2, 5, 5, 5 }, { 7, 4, 4, 4 } };

  g_assert_true (
      plb_profile_get_function (profile, plb_profile_find_function (profile, "min", NULL))->is_inlined);
  g_assert_false (plb_profile_get_function (profile, f)->is_inlined);
  g_assert_cmpuint (array->len, ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < array->len; i++)
    {
      guint64 found[]
          = { spots[i].line, spots[i].self.samples, spots[i].total.samples, spots[i].line_total.samples };

      g_assert_cmpmem (found, sizeof found, expected[i], sizeof expected[i]);
    }
  assert_csv (plb_lines_table_new (profile, NULL),
              "file,line,function,self,self_weight,total_weight,weight_unit,self_percent\n"
              "f.c,2,f,5,5000,5000,ns,50\nmin.c,1,min,4,4000,4000,ns,40\n,,bare,1,1000,1000,ns,10\n");
}

static void
test_range_and_thread (void)
{
  g_autoptr (Tape) tape = stacks_record (LINES ("main;a 10", "run;b 20 2", "main;c 10"));
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  PlbRange range = { 5 * STACKS_STEP_NS, 30 * STACKS_STEP_NS };
  const struct
  {
    const char *thread;
    guint64 samples;
    guint n_functions;
  } cases[] = { { NULL, 25, 4 }, { "main", 5, 2 }, { "102", 20, 2 }, { "nobody", 0, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PlbProfile) profile = plb_profile_new (capture, range, cases[i].thread, NULL);
      g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
      g_autoptr (PlbCallTree) inverted = plb_call_tree_invert (tree, NULL);

      g_assert_cmpuint (plb_call_tree_get (inverted, 0).total.samples, ==, cases[i].samples);
      g_assert_cmpuint (plb_profile_get_n_functions (profile), ==, cases[i].n_functions);
      g_assert_cmpuint (plb_profile_get_threads (profile)->len, ==, 2);
      g_assert_cmpstr (g_array_index (plb_profile_get_threads (profile), PlbSampledThread, 0).owner.name, ==,
                       "worker");
    }
}

/* Returns: (transfer full): the path of a sample in the first of four instructions */
static char *
follow_link (guint64 link, guint64 caller, PlbReturnPlace place)
{
  static const char *const names[] = { "leaf", "leaf", "parent", "grandparent" };
  g_autoptr (Tape) tape = tape_new ();
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  PlbCapture *capture = plb_sink_get_capture (tape->sink);
  const guint64 frames[] = { 0x100, PLB_FRAME_LINK, 0x100 + link, 0x100 + caller };

  tape_add_record (tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 0, 0, 0, 0x100, 4, 0, "app" } });
  plb_event_encoder_add_sample (tape->events,
                                &(PlbSample){ 1, 1, 0, TAPE_ZERO_NS, "cycles", 1, { frames, 4 } });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 1);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    plb_symbol_table_add (
        table, &(PlbSymbol){ i, i < 2 ? 0 : i, i < 2 ? 2 : 1, place, &(PlbSourceFrame){ names[i], "" }, 1 });
  plb_capture_set_symbols (
      capture, &(PlbImageState){ plb_capture_resolve_frame (capture, 0x100000001, 0, 0x100).image }, table);

  g_autoptr (PlbProfile) profile = plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  return plb_call_tree_dup_path (tree, plb_call_tree_get_n_nodes (tree) - 1);
}

static void
test_link_register (void)
{
  const struct
  {
    guint64 link;
    guint64 caller;
    PlbReturnPlace place;
    const char *path;
  } cases[] = {
    { 2, 3, PLB_RETURN_IN_LINK_REGISTER, "grandparent;parent;leaf" },
    { 1, 1, PLB_RETURN_IN_LINK_REGISTER, "leaf;leaf;leaf" },
    { 3, 2, PLB_RETURN_SAVED, "parent;leaf" },
    { 2, 3, PLB_RETURN_UNKNOWN, "grandparent;parent;leaf" },
    { 2, 2, PLB_RETURN_UNKNOWN, "parent;leaf" },
    { 1, 2, PLB_RETURN_UNKNOWN, "parent;leaf" },
    { 99, 2, PLB_RETURN_IN_LINK_REGISTER, "parent;leaf" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = follow_link (cases[i].link, cases[i].caller, cases[i].place);

      g_assert_cmpstr (path, ==, cases[i].path);
    }
}

static void
test_mixed_events_count_samples (void)
{
  g_autoptr (Tape) tape = tape_new ();

  plb_event_encoder_add_sample (tape->events, &(PlbSample){ 1, 1, 0, TAPE_ZERO_NS, "cycles", 900 });
  plb_event_encoder_add_sample (tape->events, &(PlbSample){ 1, 1, 0, TAPE_ZERO_NS + 1, "cpu-clock", 70 });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 2);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_LIVE);
  g_autoptr (PlbProfile) both = plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
  g_autoptr (PlbProfile) first = plb_profile_new (capture, (PlbRange){ 0, 1 }, NULL, NULL);
  g_assert_cmpstr (plb_profile_get_weight_unit (both), ==, "samples");
  g_assert_cmpuint (plb_profile_get_function (both, 0)->total.weight, ==, 2);
  g_assert_cmpstr (plb_profile_get_weight_unit (first), ==, "cycles");
  g_assert_cmpuint (plb_profile_get_function (first, 0)->self.weight, ==, 900);
}

/* Random stacks have one letter for each function: "abc" is a;b;c. */
static guint64
count_stacks (GPtrArray *stacks, const char *part, gboolean (*matches) (const char *stack, const char *part))
{
  guint64 count = 0;

  for (guint i = 0; i < stacks->len; i++)
    count += matches (stacks->pdata[i], part) ? 1 + i % 3 : 0;
  return count;
}

static gboolean
is_equal (const char *stack, const char *part)
{
  return g_str_equal (stack, part);
}

static gboolean
has_inside (const char *stack, const char *part)
{
  return strstr (stack, part) != NULL;
}

static void
check_tree (PlbCallTree *tree, GPtrArray *stacks)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_assert_cmpuint (plb_call_tree_get (tree, 0).total.samples, ==, count_stacks (stacks, "", has_inside));
  for (guint node = 0; node < plb_call_tree_get_n_nodes (tree); node++)
    {
      g_autofree char *path = plb_call_tree_dup_path (tree, node);
      GString *letters = g_string_new (path);
      PlbCall call = plb_call_tree_get (tree, node);
      guint64 below = 0;
      guint64 previous = G_MAXUINT64;

      g_string_replace (letters, ";", "", 0);
      g_assert_cmpuint (plb_call_tree_get_depth (tree, node), ==, letters->len);
      g_assert_cmpuint (call.self.samples, ==, count_stacks (stacks, letters->str, is_equal));
      g_assert_cmpuint (call.total.weight, ==,
                        STACKS_WEIGHT * count_stacks (stacks, letters->str, g_str_has_prefix));
      if (node > 0)
        g_assert_cmpstr (plb_profile_get_function (plb_call_tree_get_profile (tree), call.function)->name, ==,
                         letters->str + letters->len - 1);
      g_assert_true (g_hash_table_add (seen, g_string_free (letters, FALSE)));

      for (guint child = node + 1; child <= node + call.n_descendants; child++)
        {
          PlbCall callee = plb_call_tree_get (tree, child);

          g_assert_cmpuint (callee.parent, ==, node);
          g_assert_cmpuint (callee.total.samples, <=, previous);
          below += previous = callee.total.samples;
          child += callee.n_descendants;
        }
      g_assert_cmpuint (below + call.self.samples, ==, call.total.samples);
    }
}

static void
check_functions (PlbCallTree *tree, GPtrArray *stacks)
{
  PlbProfile *profile = plb_call_tree_get_profile (tree);

  for (guint i = 0; i < plb_profile_get_n_functions (profile); i++)
    {
      const PlbFunction *function = plb_profile_get_function (profile, i);
      g_autofree PlbCost *callees = plb_call_tree_sum_calls (tree, i, PLB_TOP_DOWN, NULL);
      g_autofree PlbCost *callers = plb_call_tree_sum_calls (tree, i, PLB_BOTTOM_UP, NULL);

      g_assert_cmpuint (function->self.samples, ==, count_stacks (stacks, function->name, g_str_has_suffix));
      g_assert_cmpuint (function->total.samples, ==, count_stacks (stacks, function->name, has_inside));
      for (guint k = 0; k < plb_profile_get_n_functions (profile); k++)
        {
          char call[] = { *function->name, *plb_profile_get_function (profile, k)->name, '\0' };

          g_assert_cmpuint (callees[k].samples, ==, count_stacks (stacks, call, has_inside));
          g_assert_cmpuint (callers[k].samples, ==, count_stacks (stacks, g_strreverse (call), has_inside));
        }
    }
}

static void
reverse_stack (gpointer stack, gpointer unused)
{
  g_strreverse (stack);
}

static void
test_random_stacks (void)
{
  for (guint seed = 0; seed < 20; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (GPtrArray) stacks = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (0, g_free, TRUE);

      for (guint i = 0; i < 1 + 3 * seed; i++)
        {
          GString *stack = g_string_new (NULL);
          GString *line = g_string_new (NULL);

          for (int left = g_rand_int_range (rand, 1, 9); left > 0; left--)
            {
              g_string_append_c (stack, (char) ('a' + g_rand_int_range (rand, 0, 2 + (int) seed % 4)));
              g_string_append_printf (line, "%c:%d%c", stack->str[stack->len - 1],
                                      g_rand_int_range (rand, 1, 3),
                                      left == 1                            ? ' '
                                      : g_rand_int_range (rand, 0, 4) == 0 ? '+'
                                                                           : ';');
            }
          g_string_append_printf (line, "%u", 1 + i % 3);
          g_ptr_array_add (stacks, g_string_free (stack, FALSE));
          g_ptr_array_add (lines, g_string_free (line, FALSE));
        }

      g_autoptr (Tape) tape = stacks_record ((const char *const *) lines->pdata);
      if (seed % 2 == 0)
        g_assert_true (plb_capture_compact (plb_sink_get_capture (tape->sink), tape->path, NULL, NULL, NULL,
                                            NULL, NULL));

      g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
      g_autoptr (PlbProfile) profile = plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
      g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
      g_autoptr (PlbCallTree) inverted = plb_call_tree_invert (tree, NULL);

      check_functions (tree, stacks);
      check_tree (tree, stacks);
      g_ptr_array_foreach (stacks, reverse_stack, NULL);
      check_tree (inverted, stacks);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profile/recursion-counts-once", test_recursion_counts_once);
  g_test_add_func ("/profile/unknown-code-is-labelled", test_unknown_code_is_labelled);
  g_test_add_func ("/profile/lines-and-spots", test_lines_and_spots);
  g_test_add_func ("/profile/range-and-thread", test_range_and_thread);
  g_test_add_func ("/profile/link-register", test_link_register);
  g_test_add_func ("/profile/mixed-events-count-samples", test_mixed_events_count_samples);
  g_test_add_func ("/profile/random-stacks", test_random_stacks);
  return g_test_run ();
}
