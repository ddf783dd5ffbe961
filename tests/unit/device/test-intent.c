#include "adb/shell.h"
#include "device/android/intent.h"
#include "unit/adb/samples.h"

#define UNITY "com.acme/com.unity3d.player.UnityPlayerActivity"

static void
test_activity_forms (void)
{
  static const char *const cases[][2] = {
    { "Main", "com.acme/.Main" },
    { " .Main ", "com.acme/.Main" },
    { ".ui.Main", "com.acme/.ui.Main" },
    { "com.acme.Main", "com.acme/com.acme.Main" },
    { "org.engine.Player", "com.acme/org.engine.Player" },
    { "com.acme/.Main", "com.acme/.Main" },
    { "com.acme/Main", "com.acme/.Main" },
    { "Main$Inner", "com.acme/.Main$Inner" },
    { ".Écran", "com.acme/.Écran" },
    { "" },
    { "." },
    { "com.acme/" },
    { "/.Main" },
    { "com.other/.Main" },
    { "com.acme/a/b" },
    { "Main Two" },
    { "Main;reboot" },
    { "a..b" },
    { "\xff" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *component = plb_intent_resolve_component ("com.acme", cases[i][0], &error);

      g_assert_cmpstr (component, ==, cases[i][1]);
      if (component == NULL)
        g_assert_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ACTIVITY);
    }
}

static void
test_options_are_split_without_expansion (void)
{
  static const char *const cases[][2] = {
    { NULL, "" },
    { "  ", "" },
    { "--es scene 'night city' --ei laps -3", "--es|scene|night city|--ei|laps|-3" },
    { "--es a \"$HOME `id` *\" --es b ''", "--es|a|$HOME `id` *|--es|b|" },
    { "--es colour #ff0000 --ei mask #ff", "--es|colour|#ff0000|--ei|mask|#ff" },
    { "--es unity -force-vulkan", "--es|unity|-force-vulkan" },
    { "--es -n -S", "--es|-n|-S" },
    { "-W --activity-clear-task --ez on TRUE --ef x -.5e3f --esn k",
      "-W|--activity-clear-task|--ez|on|TRUE|--ef|x|-.5e3f|--esn|k" },
    { "-a android.intent.action.VIEW racer://track?a=1&b=2",
      "-a|android.intent.action.VIEW|racer://track?a=1&b=2" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_auto (GStrv) words = plb_intent_parse_arguments (cases[i][0], NULL, NULL, &error);
      g_autofree char *joined = words == NULL ? NULL : g_strjoinv ("|", words);

      g_assert_no_error (error);
      g_assert_cmpstr (joined, ==, cases[i][1]);
    }
}

static void
test_faults_are_named (void)
{
  static const char *const cases[][2] = {
    { "--es a 'b", "quote" },         { "--es a", "--es needs a key and a value" },
    { "-d", "-d needs a value" },     { "--ei laps many", "whole number, not “many”" },
    { "--ef x fast", "a number" },    { "--ez on yes", "true or false" },
    { "-n a/.B", "Remove -n" },       { "-S", "Remove -S" },
    { "--user 10", "Remove --user" }, { "--es a \xff", "UTF-8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      char *suggestion = "unset";

      g_assert_null (plb_intent_parse_arguments (cases[i][0], UNITY, &suggestion, &error));
      g_assert_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
      g_assert_null (suggestion);
    }
}

static void
test_bare_words_get_the_engine_form (void)
{
  static const char *const cases[][3] = {
    { "-force-vulkan", UNITY, "--es unity -force-vulkan" },
    { "-force-vulkan", NULL, "--es unity -force-vulkan" },
    { "level3", UNITY, "--es unity level3" },
    { "-screen-width 1920 --ei laps 3 -logFile 'a b'", UNITY,
      "--ei laps 3 --es unity '-screen-width 1920 -logFile \"a b\"'" },
    { "--es unity -a -force-gles", UNITY, "--es unity '-a -force-gles'" },
    { "-server tcp:7", UNITY, "--es unity '-server tcp:7'" },
    { "-vulkan", "com.acme/com.epicgames.unreal.GameActivity", "--es cmdline -vulkan" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *suggestion = NULL;

      g_assert_null (plb_intent_parse_arguments (cases[i][0], cases[i][1], &suggestion, &error));
      g_assert_cmpstr (suggestion, ==, cases[i][2]);
      g_assert_nonnull (strstr (error->message, cases[i][2]));
    }
}

static void
test_any_value_comes_back_whole (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 1000; i++)
    {
      g_auto (GStrv) values = plb_sample_hostile_words (rand);
      const char *const expected[] = { "--es", "key", values[0], NULL };
      g_autofree char *typed = plb_adb_quote (expected);
      g_auto (GStrv) words = plb_intent_parse_arguments (typed, NULL, NULL, NULL);

      g_assert_cmpstrv (words, expected);
    }
}

static void
test_any_suggestion_is_accepted (void)
{
  static const char *const pieces[] = {
    " --es", " unity", " --ei", " 3",   " -d", " -W",    " -x", " ''",
    "'",     "\"",     "\\",    " a:b", " #",  " 'a b'", NULL,
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  int n_suggestions = 0;

  for (int i = 0; i < 2000; i++)
    {
      g_autofree char *typed = plb_sample_shuffle (rand, pieces, 8);
      g_autofree char *suggestion = NULL;
      g_autoptr (GError) error = NULL;
      g_auto (GStrv) words = plb_intent_parse_arguments (typed, UNITY, &suggestion, &error);

      g_assert_true ((words == NULL) == (error != NULL));
      if (suggestion == NULL)
        continue;
      words = plb_intent_parse_arguments (suggestion, UNITY, NULL, NULL);
      g_assert_nonnull (words);
      n_suggestions++;
    }
  g_assert_cmpint (n_suggestions, >, 100);
}

static void
test_preview_quotes_only_where_needed (void)
{
  g_autofree char *plain = plb_intent_preview (0, "com.acme/.Main", NULL);
  g_autofree char *quoted
      = plb_intent_preview (10, "com.acme/.Main$Inner", (const char *const[]){ "--es", "a", "b c", NULL });

  g_assert_cmpstr (plain, ==, "am start --user 0 -n com.acme/.Main");
  g_assert_cmpstr (quoted, ==, "am start --user 10 -n 'com.acme/.Main$Inner' --es a 'b c'");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/intent/activity-forms", test_activity_forms);
  g_test_add_func ("/intent/options-are-split-without-expansion", test_options_are_split_without_expansion);
  g_test_add_func ("/intent/faults-are-named", test_faults_are_named);
  g_test_add_func ("/intent/bare-words-get-the-engine-form", test_bare_words_get_the_engine_form);
  g_test_add_func ("/intent/any-value-comes-back-whole", test_any_value_comes_back_whole);
  g_test_add_func ("/intent/any-suggestion-is-accepted", test_any_suggestion_is_accepted);
  g_test_add_func ("/intent/preview-quotes-only-where-needed", test_preview_quotes_only_where_needed);
  return g_test_run ();
}
