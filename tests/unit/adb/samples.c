#include "unit/adb/samples.h"

char *
plb_sample_read (const char *name)
{
  const char *shared = g_getenv ("PLB_SHARED_DIR");
  g_autofree char *path = g_build_filename (shared != NULL ? shared : ".", "android-outputs", name, NULL);
  char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    g_test_skip_printf ("%s is absent", path);
  return text;
}

char *
plb_sample_shuffle (GRand *rand, const char *const *pieces, int max_pieces)
{
  GString *text = g_string_new (NULL);

  for (int i = g_rand_int_range (rand, 0, max_pieces + 1); i > 0; i--)
    g_string_append (text, pieces[g_rand_int_range (rand, 0, g_strv_length ((GStrv) pieces))]);
  return g_string_free (text, FALSE);
}

GStrv
plb_sample_hostile_words (GRand *rand)
{
  static const char *const pieces[] = {
    "a",     "Z9", "é", " ",   "\t", "\n", "'", "\"", "\\", "$", "$HOME", "$(echo x)",
    "`",     "*",  "?", "[a]", "~",  "#",  ";", "&",  "|",  "<", "(",     ")",
    "{a,b}", "=",  "!", "%s",  "-",  "/",  ".", ":",  ",",  "@", NULL,
  };
  int n_words = g_rand_int_range (rand, 1, 6);
  GStrv words = g_new0 (char *, n_words + 1);

  for (int i = 0; i < n_words; i++)
    words[i] = plb_sample_shuffle (rand, pieces, 4);
  return words;
}
