#include "catalog/config.h"
#include "catalog/words.h"

static char *
make_word (GRand *rand)
{
  static const char *const pieces[]
      = { "a", " ", "'", "\"", "$(x)", "\\", "\n", "\x1f", "é", "{[", "#", "*", "--", "/" };
  GString *word = g_string_new (NULL);

  for (int n = g_rand_int_range (rand, 0, 6); n > 0; n--)
    g_string_append (word, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
  return g_string_free (word, FALSE);
}

static void
test_any_command_survives_json_and_the_shell (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  for (guint round = 0; round < 300; round++)
    {
      g_autoptr (PlbConfig) config = plb_config_new ();
      g_auto (GStrv) words = NULL;

      config->target = PLB_TARGET_PROGRAM;
      config->command = g_new0 (char *, 5);
      for (guint i = 0; i < 4; i++)
        config->command[i] = make_word (rand);

      g_autofree char *json = plb_config_to_json (config);
      g_autoptr (PlbConfig) read = plb_config_from_json (json, NULL);
      g_assert_cmpstrv (read->command, config->command);
      g_assert_null (strchr (json, '\x1f'));

      g_autofree char *line = plb_config_to_command (read);
      g_assert_true (g_shell_parse_argv (line, NULL, &words, NULL));
      g_assert_cmpstrv (words + 3, config->command);
    }
}

static void
test_every_field_reaches_the_command (void)
{
  g_autoptr (PlbConfig) config = plb_config_from_json (
      "{\"device\": \"a b\", \"target\": \"package\", \"package\": \"com.acme.racer\", \"activity\": "
      "\"Main$Inner\","
      " \"arguments\": \"--es scene city\", \"templates\": [\"cpu\", \"io\"], \"counters\": [\"a.*\", \"b\"],"
      " \"rate_hz\": 50, \"duration_ns\": 2500000000, \"from_a_later_version\": 1}",
      NULL);
  g_autoptr (PlbConfig) copy = plb_config_copy (config);
  g_autofree char *json = plb_config_to_json (copy);
  g_autoptr (PlbConfig) read = plb_config_from_json (json, NULL);
  g_autofree char *line = plb_config_to_command (read);
  g_autofree char *name = plb_config_dup_short_name (read);

  g_assert_cmpstr (line, ==,
                   "plumbline-cli record -d 'a b' -t cpu -t io -C 'a.*,b' --rate 50 --duration 2.5 "
                   "--package com.acme.racer --activity 'Main$Inner' --args '--es scene city'");
  g_assert_cmpstr (name, ==, "racer");
}

static void
test_file_words_stay_in_their_folder (void)
{
  static const char *const cases[][2]
      = { { "../a b/ü.sh", "a-b-ü-sh" }, { "..", "none" }, { "-rf", "rf" }, { "\xff", "none" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *word = plb_make_file_word (cases[i][0], "none");

      g_assert_cmpstr (word, ==, cases[i][1]);
    }
}

static void
test_closest_word_is_found (void)
{
  static const char *const words[] = { "process.rss", "cpu.usage", "process.cpu_time", NULL };

  g_assert_cmpstr (plb_find_closest ("cpu.useage", words), ==, "cpu.usage");
  g_assert_cmpstr (plb_find_closest ("CPU.Usage", words), ==, "cpu.usage");
  g_assert_cmpstr (plb_find_closest ("cpu_time", words), ==, "process.cpu_time");
  g_assert_null (plb_find_closest ("gpu.frequency", words));
  g_assert_null (plb_find_closest ("log", (const char *[]){ "io", NULL }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/config/any-command-survives", test_any_command_survives_json_and_the_shell);
  g_test_add_func ("/catalog/config/every-field-reaches-the-command", test_every_field_reaches_the_command);
  g_test_add_func ("/catalog/words/file-words-stay-in-their-folder", test_file_words_stay_in_their_folder);
  g_test_add_func ("/catalog/words/closest-is-found", test_closest_word_is_found);
  return g_test_run ();
}
