#include <gio/gio.h>
#include <unistd.h>

#include "app/start/fields.h"
#include "catalog/words.h"

static void
test_environment_survives_its_field (void)
{
  static const char alphabet[] = "a =#'\"\\$*~\t\n";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int round = 0; round < 500; round++)
    {
      char first[] = "A=......";
      char second[] = "B=......";
      const char *variables[] = { first, second, "EMPTY=", NULL };

      for (gsize i = 2; first[i] != '\0'; i++)
        {
          first[i] = alphabet[g_rand_int_range (random, 0, sizeof alphabet - 1)];
          second[i] = alphabet[g_rand_int_range (random, 0, sizeof alphabet - 1)];
        }

      g_autofree char *text = plb_join_words (variables);
      g_auto (GStrv) again = plb_field_split_environment (text, NULL);
      g_assert_cmpstrv (again, variables);
    }
}

static void
test_bad_environment_is_named (void)
{
  static const char *const cases[][2]
      = { { "A=two words", "“words”" }, { "=1", "“=1”" }, { "A='1", "quote" } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (plb_field_split_environment (cases[i][0], &error));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
assert_refused (const char *folder, const char *name, const char *reason)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (plb_field_capture_path (folder, name, &error));
  g_assert_nonnull (strstr (error->message, reason));
}

static void
test_capture_path_never_names_what_exists (void)
{
  g_autofree char *folder = g_dir_make_tmp ("plumbline-fields-XXXXXX", NULL);
  g_autofree char *expected = g_build_filename (folder, "lap 1.plumb", NULL);
  g_autofree char *too_long = g_strnfill (250, 'x');

  g_autofree char *bare = plb_field_capture_path (folder, " lap 1 ", NULL);
  g_autofree char *suffixed = plb_field_capture_path (folder, "lap 1.plumb", NULL);
  g_assert_cmpstr (bare, ==, expected);
  g_assert_cmpstr (suffixed, ==, expected);

  g_assert_no_errno (symlink ("nowhere", expected));
  assert_refused (folder, "lap 1", "already exists");
  assert_refused (folder, " ", "a name");
  assert_refused (folder, "../lap", "“/”");
  assert_refused (folder, ".plumb", "hide");
  assert_refused (folder, too_long, "too long");

  g_assert_no_errno (unlink (expected));
  g_assert_no_errno (rmdir (folder));
  assert_refused (folder, "lap 1", "location");
}

static void
test_search_needs_every_word_in_any_case (void)
{
  const char *texts[] = { "com.acme.Racer", "Größe", NULL };

  g_assert_true (plb_field_search_matches ("", texts));
  g_assert_true (plb_field_search_matches (" GRÖSSE  racer", texts));
  g_assert_false (plb_field_search_matches ("racer skyline", texts));
  g_assert_false (plb_field_search_matches ("r.cer", texts));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/app/fields/environment-survives-its-field", test_environment_survives_its_field);
  g_test_add_func ("/app/fields/bad-environment-is-named", test_bad_environment_is_named);
  g_test_add_func ("/app/fields/capture-path-never-names-what-exists",
                   test_capture_path_never_names_what_exists);
  g_test_add_func ("/app/fields/search-needs-every-word-in-any-case",
                   test_search_needs_every_word_in_any_case);
  return g_test_run ();
}
