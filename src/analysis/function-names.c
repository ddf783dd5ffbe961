#include "analysis/function-names.h"

#include <string.h>

static gboolean
is_in_word (char c)
{
  return g_ascii_isalnum (c) || c == '_';
}

/* Returns: the length of an operator's name at @at, whose brackets open and close nothing; or 0 */
static gsize
measure_operator (const char *name, const char *at)
{
  const gsize length = strlen ("operator");

  if (!g_str_has_prefix (at, "operator") || (at > name && is_in_word (at[-1])) || is_in_word (at[length]))
    return 0;
  if (at[length] == ' ')
    return strcspn (at, "(<");
  return length + (g_str_has_prefix (at + length, "()") ? 2 : strspn (at + length, "<>=!+-*/%&|^~[],"));
}

/* Returns: the length of what follows parameters at @at, such as " const &" */
static gsize
measure_qualifiers (const char *at)
{
  static const char *const qualifiers[] = { " const", " volatile", " &&", " &" };
  gsize length = 0;

  for (guint i = 0; i < G_N_ELEMENTS (qualifiers); i++)
    if (g_str_has_prefix (at + length, qualifiers[i]) && !is_in_word (at[length + strlen (qualifiers[i])]))
      length += strlen (qualifiers[i]);
  return length;
}

char *
plb_function_dup_bare_name (const char *name)
{
  GString *bare = g_string_new (NULL);
  guint depth = 0;

  for (const char *at = name; *at != '\0'; at++)
    {
      gsize length = measure_operator (name, at);

      if (length > 0)
        {
          g_string_append_len (bare, at, depth == 0 ? (gssize) length : 0);
          at += length - 1;
        }
      else if (strchr ("<([{", *at) != NULL)
        g_string_append (bare, depth++ == 0 && *at == '{' ? "{}" : "");
      else if (strchr (">)]}", *at) != NULL && depth > 0 && (*at != '>' || at[-1] != '-'))
        at += --depth == 0 && *at == ')' ? measure_qualifiers (at + 1) : 0;
      else if (depth == 0 && *at == ' ' && at[1] != '<' && at[1] != '[')
        g_string_truncate (bare, 0); /* that was the return type */
      /* A scope that was all in brackets leaves no separator behind. */
      else if (depth == 0 && *at != ' '
               && (*at != ':' || (bare->len > 0 && !g_str_has_suffix (bare->str, "::"))))
        g_string_append_c (bare, *at);
    }
  return g_string_free (bare, FALSE);
}

gboolean
plb_function_is_called (const char *name, const char *typed)
{
  if (*typed == '\0')
    return FALSE;
  if (g_str_has_prefix (name, typed) && name[strlen (typed)] == '('
      && strstr (name + strlen (typed), "::{") == NULL)
    return TRUE;

  g_autofree char *bare = plb_function_dup_bare_name (name);
  g_autofree char *scoped = g_strconcat ("::", typed, NULL);
  return g_str_equal (bare, typed) || g_str_has_suffix (bare, scoped);
}
