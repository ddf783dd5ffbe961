#include "config.h"

#include "kernels/source.h"

#include <glib/gi18n.h>
#include <string.h>

#include "exchange/csv/text-input.h"
#include "layers/analyzer/protocol.h"

static gboolean
check_size (gsize size, GError **error)
{
  if (size > PLB_ANALYZER_MAX_SOURCE)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("The source is larger than %u MiB. Split it, and compile the parts."),
                 PLB_ANALYZER_MAX_SOURCE >> 20);
  return size <= PLB_ANALYZER_MAX_SOURCE;
}

static gboolean
read_text (PlbTextInput *input, GString *text, GError **error)
{
  char buffer[16384];
  const char *problem = NULL;

  for (gsize count; problem == NULL && (count = plb_text_input_read (input, buffer, sizeof buffer)) > 0;)
    {
      g_string_append_len (text, buffer, (gssize) count);
      if (memchr (buffer, '\0', count) != NULL)
        problem
            = _ ("It is not text, or is UTF-16 without a byte order mark. Give OpenCL C source, in UTF-8.");
      else if (!check_size (text->len, error))
        return FALSE;
    }
  if (problem == NULL && plb_text_input_is_cut (input))
    problem = _ ("It is cut off. Save or copy it again.");
  if (problem != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, problem);
  return problem == NULL && plb_text_input_check (input, error);
}

static void
unify_line_ends (char *text)
{
  char *to = text;

  for (const char *at = text; *at != '\0'; at++)
    if (at[0] != '\r' || at[1] != '\n')
      *to++ = *at == '\r' ? '\n' : *at;
  *to = '\0';
}

char *
plb_kernel_source_read (const char *path, gboolean *out_has_crlf, GError **error)
{
  g_autoptr (PlbInput) bytes = plb_input_open (path, NULL, error);
  g_autoptr (PlbTextInput) input = bytes != NULL ? plb_text_input_new (bytes) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (input == NULL || !read_text (input, text, error))
    return NULL;
  if (out_has_crlf != NULL)
    *out_has_crlf = strstr (text->str, "\r\n") != NULL;
  unify_line_ends (text->str);
  return g_string_free (g_steal_pointer (&text), FALSE);
}

gboolean
plb_kernel_source_check (const char *source, GError **error)
{
  if (source[strspn (source, " \t\r\n")] != '\0')
    return check_size (strlen (source), error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("The source is empty. It needs a function marked __kernel."));
  return FALSE;
}

gboolean
plb_kernel_source_check_encoding (const char *source, GError **error)
{
  const char *end = NULL;
  guint line = 1;

  if (g_utf8_validate (source, -1, &end))
    return TRUE;
  for (const char *at = source; at < end; at++)
    line += *at == '\n';
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("Line %u is not UTF-8. Save the file as UTF-8, and open it again."), line);
  return FALSE;
}

GStrv
plb_kernel_source_guess_names (const char *source)
{
  g_autoptr (GRegex) regex
      = g_regex_new ("\\b(?:__)?kernel\\s[^;{}]{0,200}?\\bvoid\\s+(\\w+)\\s*\\(", G_REGEX_RAW, 0, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, source, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *name = g_match_info_fetch (match, 1);

      g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}
