#include "kernels/build-log.h"

#include <string.h>

#define SEED 20270101
#define WITH_HEADER "#include \"a.h\"\n"

/* How each driver writes a severity, a line, a column and a message. */
static const char *const dialects[] = {
  "<source>:L:C: S: M",                                                     /* Mali */
  "BC-src-code:L:C: S: M",                                                  /* Adreno */
  "1:L:C: S: M",                                                            /* Intel */
  "<kernel>:L:C: S: M",                                                     /* NVIDIA */
  ":L:C: S: M",                                                             /* NVIDIA, older */
  "input.cl:L:C: S: M",                                                     /* Mesa */
  "S: /a b/pocl/tempfile_x1y2z3.cl:L:C: M",                                 /* PoCL */
  "S: /p/tempfile_x1y2z3.cl:L:C <Spelling=/p/tempfile_x1y2z3.cl:77:88>: M", /* PoCL, in a macro */
};

static char *
make_text (GRand *random, const char *const *words, guint n_words, int most)
{
  GString *text = g_string_new (NULL);

  for (int i = g_rand_int_range (random, 0, most); i > 0; i--)
    g_string_append (text, words[g_rand_int_range (random, 0, (int) n_words)]);
  return g_string_free (text, FALSE);
}

static void
append_diagnostic (GString *log, const char *dialect, const PlbBuildLine *line)
{
  for (const char *at = dialect; *at != '\0'; at++)
    if (*at == 'L' || (*at == 'C' && at[-1] == ':'))
      g_string_append_printf (log, "%u", *at == 'L' ? line->line : line->column);
    else if (*at == 'S' && at[1] == ':')
      g_string_append (log, plb_severity_get_word (line->severity));
    else if (*at == 'M')
      g_string_append (log, line->message);
    else
      g_string_append_c (log, *at);
}

static void
test_every_dialect_gives_the_same_places (void)
{
  static const char *const words[]
      = { "use of ", "'é'", ": ", "error: ", "x.cl:9:9: warning: ", ">: ", "%s" };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (guint round = 0; round < 2000; round++)
    {
      g_autofree char *middle = make_text (random, words, G_N_ELEMENTS (words), 6);
      g_autofree char *message = g_strconcat ("<", middle, ">", NULL);
      PlbBuildLine planted
          = { g_rand_int_range (random, PLB_SEVERITY_NOTE, PLB_SEVERITY_ERROR + 1), message, NULL,
              g_rand_int_range (random, 1, 100000), g_rand_int_range (random, 1, 5000) };
      g_autoptr (GString) log = g_string_new ("In file included from <source>:3:\n");

      append_diagnostic (log, dialects[round % G_N_ELEMENTS (dialects)], &planted);
      g_string_append (log, g_rand_boolean (random) ? "\r\n" : "\n");
      g_string_append (log, "  puts (\"a:1:2: error: b\");\n     ^\n\n1 diagnostic(s) generated.");

      g_autoptr (GPtrArray) lines = plb_build_log_parse (log->str, WITH_HEADER);
      const PlbBuildLine *found = lines->pdata[1];
      g_assert_cmpuint (lines->len, ==, 5);
      g_assert_cmpuint (plb_build_log_count (lines, PLB_SEVERITY_NONE), ==, 4);
      g_assert_cmpint (found->severity, ==, planted.severity);
      g_assert_cmpuint (found->line, ==, planted.line);
      g_assert_cmpuint (found->column, ==, planted.column);
      g_assert_cmpstr (found->message, ==, message);
      g_assert_true (plb_build_line_is_in_source (found));
    }
}

static void
test_noise_loses_no_line (void)
{
  static const char *const words[] = { ":",    ": ", "0", "7",          "99999999999", "error", "fatal ",
                                       "note", "é",  " ", "<Spelling=", ">",           "ptxas " };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (guint round = 0; round < 5000; round++)
    {
      g_autofree char *noise = make_text (random, words, G_N_ELEMENTS (words), round % 100 == 0 ? 2000 : 12);
      g_autofree char *log = g_strconcat (noise, "end\n", NULL);
      g_autoptr (GPtrArray) lines = plb_build_log_parse (log, "");
      g_autofree char *shown = plb_build_line_format (lines->pdata[0], "a.cl");

      g_assert_cmpuint (lines->len, ==, 1);
      g_assert_true (g_utf8_validate (shown, -1, NULL));
      g_assert_true (g_str_has_suffix (shown, "end"));
    }
}

static void
test_only_the_sources_own_lines_are_named_after_it (void)
{
  static const char *const cases[][3] = {
    { WITH_HEADER, "./a.h:3:4: fatal error: no", "./a.h:3:4: error: no" },
    { WITH_HEADER, "error: /x/more.cl:3:4: no", "/x/more.cl:3:4: error: no" },
    { "", "BuildGroup_1:3:4: error: no", "mine.cl:3:4: error: no" },
    { "#line 9 \"gen.py\"", "gen.py:9:4: error: no", "gen.py:9:4: error: no" },
    { "", "/usr/include/opencl-c.h:3:4: note: candidate", "/usr/include/opencl-c.h:3:4: note: candidate" },
    { "", "<command line>:1:9: error: no", "<command line>:1:9: error: no" },
    { "", "<source>:12: warning: no column", "mine.cl:12: warning: no column" },
    { "", "ptxas application ptx input, line 16; error   : no", "error: no" },
    { "", "Error: parse error.", "error: parse error." },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) lines = plb_build_log_parse (cases[i][1], cases[i][0]);
      g_autofree char *shown = plb_build_line_format (lines->pdata[0], "mine.cl");

      g_assert_cmpstr (shown, ==, cases[i][2]);
    }
}

static void
test_a_summary_is_no_error_of_its_own (void)
{
  const char *log = "<source>:1:2: error: no\n\nerror: Compiler frontend failed (error code 59)\n";
  g_autoptr (GPtrArray) both = plb_build_log_parse (log, "");
  g_autoptr (GPtrArray) alone = plb_build_log_parse (strchr (log, '\n'), "");

  g_assert_cmpuint (plb_build_log_count (both, PLB_SEVERITY_ERROR), ==, 1);
  g_assert_cmpuint (plb_build_log_count (alone, PLB_SEVERITY_ERROR), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernels/log/every-dialect-gives-the-same-places",
                   test_every_dialect_gives_the_same_places);
  g_test_add_func ("/kernels/log/noise-loses-no-line", test_noise_loses_no_line);
  g_test_add_func ("/kernels/log/only-the-sources-own-lines-are-named-after-it",
                   test_only_the_sources_own_lines_are_named_after_it);
  g_test_add_func ("/kernels/log/a-summary-is-no-error-of-its-own", test_a_summary_is_no_error_of_its_own);
  return g_test_run ();
}
