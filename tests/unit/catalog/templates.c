#include <ftw.h>
#include <stdio.h>

#include "catalog/json.h"
#include "catalog/template.h"

static const char *const counters[] = { "cpu.usage", "memory.*", NULL };

/* Returns: (transfer full): the file's path */
static char *
write_user_file (const char *title, const char *text)
{
  char *path = plb_template_path_for_title (title);

  g_assert_true (plb_template_save (path, title, counters, NULL, NULL, TRUE, NULL));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static void
test_built_in_text_is_listed_for_translators (void)
{
  g_autoptr (GPtrArray) templates = plb_templates_list (NULL);
  g_autofree char *strings = NULL;
  g_autoptr (GRegex) line_break = g_regex_new ("\"\\s+\"", 0, 0, NULL);

  g_assert_true (g_file_get_contents (g_test_get_filename (G_TEST_DIST, "../data/templates/strings.h", NULL),
                                      &strings, NULL, NULL));

  g_autofree char *joined = g_regex_replace_literal (line_break, strings, -1, 0, "", 0, NULL);
  g_assert_cmpstr (((PlbTemplate *) templates->pdata[0])->name, ==, "default");
  /* The GPUs' come last, and xgettext reads those from the catalogue. */
  for (guint i = 0; i < templates->len - plb_gpu_n_families; i++)
    {
      g_assert_nonnull (strstr (joined, ((PlbTemplate *) templates->pdata[i])->title));
      g_assert_nonnull (strstr (joined, ((PlbTemplate *) templates->pdata[i])->description));
    }
}

static void
test_saved_template_loads_by_name (void)
{
  g_autofree char *path = plb_template_path_for_title ("My \"GPU\"/Set");
  g_autoptr (GPtrArray) derived = plb_definitions_new ();
  g_autoptr (GError) error = NULL;

  plb_definitions_put (derived,
                       &(PlbDefinition){ "idle", "100 - 'cpu.usage'", "Idle", "%", "Time to spare" });
  g_assert_true (plb_template_save (path, "My \"GPU\"/Set", counters, derived, NULL, FALSE, NULL));
  g_assert_false (plb_template_save (path, "Other", counters, NULL, NULL, FALSE, &error));
  g_assert_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST);

  g_autoptr (PlbTemplate) template = plb_template_load ("my-gpu-set", NULL);
  g_assert_cmpstr (template->title, ==, "My \"GPU\"/Set");
  g_assert_true (g_strv_equal ((const char *const *) template->counters, counters));

  const PlbDefinition *idle = plb_definitions_find (template->derived, "idle");
  g_assert_cmpstr (idle->expression, ==, "100 - 'cpu.usage'");
  g_assert_cmpstr (idle->title, ==, "Idle");
  g_assert_cmpstr (idle->unit, ==, "%");
  g_assert_cmpstr (idle->description, ==, "Time to spare");
}

static void
test_users_file_replaces_built_in_and_bad_ones_are_named (void)
{
  g_autoptr (GPtrArray) before = plb_templates_list (NULL);
  g_autofree char *good
      = write_user_file ("cpu", "\xef\xbb\xbf{\r\n\"counters\": [\" x \"], \"rate_hz\": 1e2}\r\n");
  g_autofree char *bad = write_user_file ("broken", "{");
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) after = plb_templates_list (problems);
  g_autoptr (PlbTemplate) cpu = plb_template_load ("cpu", NULL);

  g_assert_cmpuint (after->len, ==, before->len);
  g_assert_cmpstr (cpu->counters[0], ==, "x");
  g_assert_cmpuint (cpu->rate_hz, ==, 100);
  g_assert_cmpuint (problems->len, ==, 1);
  g_assert_nonnull (strstr (problems->pdata[0], bad));
}

static void
test_bad_files_say_what_is_wrong (void)
{
  g_autofree char *brackets = g_strnfill (200000, '[');
  g_autofree char *deep = g_strconcat ("{\"counters\": ", brackets, NULL);
  g_autofree char *huge = g_strnfill (PLB_JSON_MAX_SIZE + 5, ' ');
  const char *const cases[][2] = {
    { "", "empty" },
    { "[]", "JSON object" },
    { "{}", "no counters" },
    { "{\"counters\": \"a\"}", "list of texts" },
    { "{\"counters\": [\"a\", null]}", "list of texts" },
    { "{\"counters\": [\"a\"], \"rate\": 5}", "rate_hz" },
    { "{\"counters\": [\"a\"], \"rate_hz\": 0}", "from 1 to 10000" },
    { "{\"counters\": [\"a\"], \"rate_hz\": 2.5}", "whole number" },
    { "{\"counters\": [\"a\"], \"title\": 3}", "must be text" },
    { "{\n\n\"counters\": [\"a\",]}", "Line 3" },
    { "{\n// why\n}", "Line 2: JSON has no comments" },
    { "{“counters”: []}", "straight double quotes" },
    { "{\"counters\": [\"a\"]} {}", "after the closing brace" },
    { "{\"title\": \"caf\xe9\"}", "UTF-8" },
    { "{\"derived\": {\"a\": \"b\"}}", "must be a list such as" },
    { "{\"derived\": [{\"expression\": \"b\"}]}", "number 1: It needs an id" },
    { "{\"derived\": [{\"id\": \"a\"}]}", "needs an \"expression\"" },
    { "{\"derived\": [{\"id\": \"a\", \"formula\": \"b\"}]}", "no key “formula”" },
    { "{\"derived\": [{\"id\": \"a\", \"expression\": \"b\"}, {\"id\": \"a\", \"expression\": \"b\"}]}",
      "defined twice" },
    { "{\"derived\": [{\"id\": \"a\", \"expression\": \"b\"}, {\"id\": \"b\", \"expression\": \"c +* 2\"}]}",
      "bad.json: In the derived counter “b” = c +* 2: Position 4" },
    { "{\"derived\": [{\"id\": \"a\", \"expression\": \"b\"}, {\"id\": \"b\", \"expression\": \"a\"}]}",
      "a → b → a" },
    { deep, "nested too deeply" },
    { huge, "larger than" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = write_user_file ("bad", cases[i][0]);
      g_autoptr (GError) error = NULL;

      g_assert_null (plb_template_load (path, &error));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_garbled_json_is_read_or_refused (void)
{
  static const char whole[]
      = "{\"title\": \"A \\u00e9 \\\"b\\\"\", \"counters\": [\"cpu.*\", \"x\"], \"rate_hz\": 100}";
  static const char symbols[] = "{}[]\",:\\u0-e.ntf ";
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);

  for (guint round = 0; round < 3000; round++)
    {
      g_autofree char *text = g_strdup (whole);
      g_autoptr (GError) error = NULL;

      for (int n = g_rand_int_range (rand, 1, 4); n > 0; n--)
        text[g_rand_int_range (rand, 0, sizeof whole - 1)]
            = symbols[g_rand_int_range (rand, 0, sizeof symbols - 1)];

      g_autoptr (JsonObject) object = plb_json_parse_object (text, strlen (text), &error);
      g_assert_true ((object == NULL) == (error != NULL));
    }
}

static void
test_patterns (void)
{
  g_assert_true (plb_counter_matches ("cpu.*", "cpu.usage"));
  g_assert_true (plb_counter_matches ("cpu.usage[12]", "cpu.usage"));
  g_assert_false (plb_counter_matches ("cpu", "cpu.usage"));
  g_assert_false (plb_counter_matches ("cpu.*", "process.cpu_time"));
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
test_system_trace_ids_select_their_tracks_but_no_other_offers (void)
{
  g_assert_true (plb_counter_matches (PLB_GPU_COUNTERS_ID, "gpu.counter.clocks"));
  g_assert_false (plb_offer_matches (PLB_GPU_COUNTERS_ID, "gpu.counter.clocks"));
  g_assert_true (plb_counter_matches ("atrace.gfx", "thread.slices"));
  g_assert_false (plb_counter_matches (PLB_RAILS_ID, "power.suspend"));

  g_assert_true (plb_offer_matches ("*", PLB_ATRACE_APP_ID));
  g_assert_false (plb_offer_matches ("*", "atrace.gfx"));
  g_assert_true (plb_offer_matches ("atrace.*", "atrace.gfx"));
}

static void
test_frames_workloads_and_annotations_select_their_tracks (void)
{
  g_assert_true (plb_counter_matches (PLB_GPU_TIMELINE_ID, "gpu.workload"));
  g_assert_true (plb_counter_matches (PLB_GPU_TIMELINE_ID, "gpu.calls"));
  g_assert_true (plb_counter_matches (PLB_FRAME_TIMES_ID, "frame.interval"));
  g_assert_true (plb_counter_matches (PLB_ANNOTATIONS_ID, "app.counter.enemies"));
  g_assert_false (plb_counter_matches (PLB_GPU_TIMELINE_ID, "gpu.usage"));
  g_assert_false (plb_counter_matches (PLB_FRAMES_ID, "frame.interval"));

  g_assert_true (plb_counter_matches ("gpu.*", "gpu.workload"));
  g_assert_false (plb_offer_matches ("gpu.*", PLB_GPU_TIMELINE_ID));
}

int
main (int argc, char **argv)
{
  /* G_TEST_OPTION_ISOLATE_DIRS leaks, which LeakSanitizer would hold against us. */
  g_autofree char *folder = g_dir_make_tmp ("plumbline-XXXXXX", NULL);

  g_setenv ("XDG_CONFIG_HOME", folder, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/templates/built-in-text-is-listed",
                   test_built_in_text_is_listed_for_translators);
  g_test_add_func ("/catalog/templates/saved-one-loads-by-name", test_saved_template_loads_by_name);
  g_test_add_func ("/catalog/templates/users-files",
                   test_users_file_replaces_built_in_and_bad_ones_are_named);
  g_test_add_func ("/catalog/templates/bad-files-say-what-is-wrong", test_bad_files_say_what_is_wrong);
  g_test_add_func ("/catalog/templates/garbled-json-is-read-or-refused",
                   test_garbled_json_is_read_or_refused);
  g_test_add_func ("/catalog/templates/system-trace-ids",
                   test_system_trace_ids_select_their_tracks_but_no_other_offers);
  g_test_add_func ("/catalog/templates/ids-from-inside",
                   test_frames_workloads_and_annotations_select_their_tracks);
  g_test_add_func ("/catalog/templates/patterns", test_patterns);

  int status = g_test_run ();
  nftw (folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  return status;
}
