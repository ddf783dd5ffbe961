#include "config.h"

#include "cli/cli.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "capture/reader.h"
#include "catalog/config.h"
#include "device/android/intent.h"

gboolean
plb_cli_misuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
plb_cli_parse (int *argc, char ***argv, PlbOperands operands, const GOptionEntry *entries,
               const char *summary, GError **error)
{
  static const char *const synopses[] = { NULL, N_ ("FILE"), N_ ("[--] [COMMAND ARG...]") };
  g_autoptr (GOptionContext) context = g_option_context_new (synopses[operands]);

  g_option_context_set_translation_domain (context, GETTEXT_PACKAGE);
  g_option_context_set_summary (context, summary);
  g_option_context_set_strict_posix (context, operands == PLB_OPERANDS_COMMAND);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, argc, argv, error))
    return FALSE;

  if (*argc > 1 && g_str_equal ((*argv)[1], "--"))
    {
      (*argc)--;
      (*argv)++;
    }

  int n_allowed = operands == PLB_OPERANDS_FILE;
  if (operands != PLB_OPERANDS_COMMAND && *argc - 1 > n_allowed)
    return plb_cli_misuse (error, _ ("“%s” is one argument too many."), (*argv)[n_allowed + 1]);
  if (*argc - 1 < n_allowed)
    return plb_cli_misuse (error, _ ("Name the capture file to read."));
  return TRUE;
}

gboolean
plb_cli_parse_seconds (const char *option, const char *text, gint64 *out_ns, GError **error)
{
  char *end = NULL;

  if (text == NULL)
    return TRUE;

  double ns = g_ascii_strtod (text, &end) * 1e9;
  if (end == text || *end != '\0' || !(ns >= 0 && ns <= (double) PLB_MAX_DURATION_NS))
    return plb_cli_misuse (
        error, _ ("%s takes a number of seconds such as 2.5, from 0 up to a year, not “%s”."), option, text);
  *out_ns = llround (ns);
  return TRUE;
}

PlbCapture *
plb_cli_open (const char *path, GError **error)
{
  PlbCapture *capture = plb_capture_open (path, PLB_OPEN_ALL, NULL, NULL, NULL, error);

  if (capture == NULL)
    g_prefix_error (error, _ ("Could not open %s: "), path);
  return capture;
}

char *
plb_cli_defuse (const char *text, gboolean keep_newlines)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *safe = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (!g_unichar_iscntrl (c) || (c == '\n' && keep_newlines))
        g_string_append_unichar (safe, c);
      else if (c == '\t')
        g_string_append_c (safe, ' ');
      else
        g_string_append_printf (safe, "\\x%02x", c);
    }
  return g_string_free (safe, FALSE);
}

void
plb_cli_tell (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *safe = plb_cli_defuse (text, TRUE);
  fflush (stdout);
  fprintf (stderr, "%s\n", safe);
}

int
plb_cli_fail (const GError *error)
{
  plb_cli_tell ("plumbline-cli: %s", error->message);
  if (error->domain == G_OPTION_ERROR)
    plb_cli_tell (_ ("See “%s --help”."), g_get_prgname ());

  gboolean is_usage = error->domain == G_OPTION_ERROR || error->domain == PLB_CONFIG_ERROR
                      || error->domain == PLB_INTENT_ERROR
                      || g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_AMBIGUOUS);
  return is_usage ? PLB_EXIT_USAGE : PLB_EXIT_FAILED;
}

guint
plb_cli_tell_warnings (PlbCapture *capture, guint first)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);

  for (guint i = first; i < warnings->len; i++)
    {
      const PlbWarning *warning = &g_array_index (warnings, PlbWarning, i);

      plb_cli_tell (_ ("Warning (%s): %s\n  %s"), warning->code, warning->message, warning->fix);
    }
  return warnings->len;
}

void
plb_cli_print_json (JsonBuilder *builder)
{
  g_autofree char *json = plb_json_finish (builder, TRUE);

  puts (json);
}
