#include <config.h>

#include "catalog/words.h"

#include <glib/gi18n.h>

#include <string.h>

void
plb_append_word (GString *line, const char *word)
{
  gboolean is_plain = *word != '\0';

  for (const char *c = word; *c != '\0'; c++)
    is_plain &= g_ascii_isalnum (*c) || strchr ("_-+=.,/:@%", *c) != NULL;

  g_autofree char *quoted = is_plain ? g_strdup (word) : g_shell_quote (word);
  g_string_append_printf (line, line->len > 0 ? " %s" : "%s", quoted);
}

char *
plb_join_words (const char *const *words)
{
  GString *line = g_string_new (NULL);

  for (; words != NULL && *words != NULL; words++)
    plb_append_word (line, *words);
  return g_string_free (line, FALSE);
}

char *
plb_join_some (const char *const *words, guint most)
{
  GString *list = g_string_new (NULL);
  guint count = g_strv_length ((GStrv) words);

  /* "and 1 more" would be no shorter. */
  most += count == most + 1;
  for (guint i = 0; i < MIN (count, most); i++)
    g_string_append_printf (list, i > 0 ? ", %s" : "%s", words[i]);
  if (count > most)
    /* Translators: follows a list. */
    g_string_append_printf (list, ngettext (" and %u more", " and %u more", count - most), count - most);
  return g_string_free (list, FALSE);
}

char *
plb_make_file_word (const char *text, const char *fallback)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *word = g_string_new (NULL);
  gboolean needs_hyphen = FALSE;

  for (const char *at = valid; *at != '\0' && word->len < 64; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);
      gboolean is_kept = g_unichar_isalnum (c) || g_unichar_ismark (c) || c == '_' || c == '+';

      if (is_kept)
        g_string_append_unichar (needs_hyphen ? g_string_append_c (word, '-') : word, c);
      needs_hyphen = word->len > 0 && !is_kept;
    }
  if (word->len == 0)
    g_string_assign (word, fallback);
  return g_string_free (word, FALSE);
}

/* Returns: the fewest letters to add, drop or change to turn @a into @b, ignoring case */
static gsize
measure_distance (const char *a, const char *b)
{
  gsize length = strlen (b);
  g_autofree gsize *row = g_new (gsize, length + 1);

  for (gsize j = 0; j <= length; j++)
    row[j] = j;
  for (; *a != '\0'; a++)
    {
      gsize diagonal = row[0]++;

      for (gsize j = 1; j <= length; j++)
        {
          gsize changed = diagonal + (g_ascii_tolower (*a) != g_ascii_tolower (b[j - 1]));

          diagonal = row[j];
          row[j] = MIN (changed, MIN (row[j], row[j - 1]) + 1);
        }
    }
  return row[length];
}

const char *
plb_find_closest (const char *typed, const char *const *words)
{
  /* Two changes turn any short word into another. */
  gsize limit = strlen (typed) < 4 ? strlen (typed) / 2 : 2 + strlen (typed) / 5;
  const char *closest = NULL;

  for (; *words != NULL; words++)
    {
      gsize distance
          = strlen (typed) > 2 && strstr (*words, typed) != NULL ? 1 : measure_distance (typed, *words);

      if (distance <= limit && (closest == NULL || distance < limit))
        {
          closest = *words;
          limit = distance;
        }
    }
  return closest;
}
