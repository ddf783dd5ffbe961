#include "config.h"

#include "cli/cli.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "catalog/config.h"
#include "catalog/decimal.h"
#include "catalog/program.h"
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
  static const char *const synopses[] = {
    NULL, N_ ("FILE"), N_ ("FILE"), N_ ("[PATH]"), N_ ("HOST:PORT CODE"), N_ ("[--] [COMMAND ARG...]")
  };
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

  int n_allowed = operands == PLB_OPERANDS_PAIRING
                      ? 2
                      : operands != PLB_OPERANDS_NONE && operands != PLB_OPERANDS_COMMAND;
  if (operands != PLB_OPERANDS_COMMAND && *argc - 1 > n_allowed)
    return plb_cli_misuse (error, _ ("“%s” is one argument too many."), (*argv)[n_allowed + 1]);
  if (*argc - 1 < n_allowed && operands == PLB_OPERANDS_PAIRING)
    return plb_cli_misuse (error, _ ("Give the address and the code from “Pair device with pairing code”."));
  if (*argc - 1 < n_allowed && operands != PLB_OPERANDS_PATH)
    return plb_cli_misuse (error, "%s",
                           operands == PLB_OPERANDS_TRACE ? _ ("Name the file to import.")
                                                          : _ ("Name the capture file to read."));
  return TRUE;
}

/* Decimals are read exactly. Scripts may also pass what else strtod() takes, such as the output of %a. */
static gboolean
read_seconds (const char *text, gint64 *out_ns)
{
  char *end = NULL;
  double ns = g_ascii_strtod (text, &end) * 1e9;

  if (end == text || *end != '\0' || !(ns >= 0 && ns < 0x1p63))
    return FALSE;
  if (!plb_parse_scaled (text, 9, out_ns))
    *out_ns = llround (ns);
  return TRUE;
}

gboolean
plb_cli_parse_seconds (const char *option, const char *text, gint64 max_ns, gint64 *out_ns, GError **error)
{
  g_autofree char *number = text != NULL ? g_strstrip (g_strdup (text)) : NULL;

  if (text == NULL || (read_seconds (number, out_ns) && *out_ns <= max_ns))
    return TRUE;
  return plb_cli_misuse (error, _ ("%s takes a number of seconds such as 2.5, from 0 to %lld, not “%s”."),
                         option, (long long) (max_ns / 1000000000), text);
}

gboolean
plb_cli_parse_integer (const char *option, const char *text, int min, int max, int *out_value, GError **error)
{
  gint64 value = *out_value;

  if (text != NULL && !g_ascii_string_to_signed (text, 10, min, max, &value, NULL))
    return plb_cli_misuse (error, _ ("%s takes a whole number from %d to %d, not “%s”."), option, min, max,
                           text);
  *out_value = (int) value;
  return TRUE;
}

GPtrArray *
plb_cli_parse_derived (GStrv texts, GError **error)
{
  g_autoptr (GPtrArray) definitions = plb_definitions_new ();

  for (; texts != NULL && *texts != NULL; texts++)
    {
      g_autoptr (PlbDefinition) definition = plb_definition_from_option (*texts, error);

      if (definition == NULL)
        return NULL;
      if (plb_definitions_find (definitions, definition->id) != NULL)
        {
          plb_cli_misuse (error, _ ("“%s” is defined twice. Rename or remove one."), definition->id);
          return NULL;
        }
      plb_definitions_put (definitions, definition);
    }
  return plb_programs_check (definitions, error) ? g_steal_pointer (&definitions) : NULL;
}

gboolean
plb_cli_check_symbol_paths (GStrv paths, GError **error)
{
  for (; paths != NULL && *paths != NULL; paths++)
    if (access (*paths, R_OK) != 0)
      return plb_cli_misuse (
          error, _ ("--symbols takes a folder, an ELF file or an APK, and “%s” cannot be read: %s."), *paths,
          g_strerror (errno));
  return TRUE;
}

gboolean
plb_cli_is_plain (const char *text)
{
  while (*text >= ' ' && *text <= '~')
    text++;
  return *text == '\0';
}

char *
plb_cli_defuse (const char *text, gboolean keep_newlines)
{
  if (plb_cli_is_plain (text))
    return g_strdup (text);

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

static void
on_waiting (PlbDevice *device, gpointer unused)
{
  plb_cli_tell ("%s: %s.", plb_device_get_name (device), plb_device_get_remedy (device));
}

const PlbReach plb_cli_reach = { .on_waiting = on_waiting };

PlbDevice *
plb_cli_find_device (const char *id, GCancellable *cancellable, GError **error)
{
  return plb_devices_reach (id, &plb_cli_reach, cancellable, error);
}

int
plb_cli_fail (const GError *error)
{
  plb_cli_tell ("plumbline-cli: %s", error->message);
  if (error->domain == G_OPTION_ERROR)
    plb_cli_tell (_ ("See “%s --help”."), g_get_prgname ());

  gboolean is_usage = error->domain == G_OPTION_ERROR || error->domain == PLB_CONFIG_ERROR
                      || error->domain == PLB_INTENT_ERROR
                      || g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_AMBIGUOUS)
                      || g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID);
  return is_usage ? PLB_EXIT_USAGE : PLB_EXIT_FAILED;
}

void
plb_cli_tell_warning (const PlbWarning *warning)
{
  plb_cli_tell (_ ("Warning (%s): %s\n  %s"), warning->code, warning->message, warning->fix);
}

guint
plb_cli_tell_warnings (PlbCapture *capture, guint first)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);

  for (guint i = first; i < warnings->len; i++)
    plb_cli_tell_warning (&g_array_index (warnings, PlbWarning, i));
  return warnings->len;
}

void
plb_cli_print_json (JsonBuilder *builder)
{
  g_autofree char *json = plb_json_finish (builder, TRUE);

  puts (json);
}
