#include "config.h"

#include <glib/gi18n.h>

#include "analysis/activity.h"
#include "catalog/units.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/symbols.h"
#include "exchange/front/import.h"

static gboolean
choose_decimal_mark (const char *word, char *out_mark, GError **error)
{
  if (word == NULL)
    return TRUE;
  *out_mark = g_str_equal (word, "point") ? '.' : g_str_equal (word, "comma") ? ',' : '\0';
  return *out_mark != '\0' || plb_cli_misuse (error, _ ("--decimal takes point or comma, not “%s”."), word);
}

/* Returns: (transfer full) (nullable) */
static char *
choose_path (const char *input, const char *output, GError **error)
{
  g_autofree char *name = plb_import_suggest_name (input);

  if (output == NULL)
    return g_steal_pointer (&name);
  if (*output == '\0' || g_str_equal (output, "-"))
    {
      plb_cli_misuse (error, _ ("-o takes a file or a folder. A capture cannot go to stdout."));
      return NULL;
    }
  if (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR))
    return g_build_filename (output, name, NULL);
  return g_strdup (output);
}

static gboolean
import (const char *input, const char *path, PlbImportOptions options, GCancellable *cancellable,
        GError **error)
{
  g_auto (PlbProgress) progress = { _ ("Importing") };

  options.progress = plb_progress_show;
  options.user_data = &progress;
  if (plb_import_file (input, path, &options, cancellable, error))
    return TRUE;
  g_prefix_error (error, _ ("Could not import %s: "), input);
  return FALSE;
}

/* Returns: (transfer full) (nullable): NULL for a device or a pipe, which cannot be read back */
static PlbCapture *
read_back (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_REGULAR)
             ? plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, NULL)
             : NULL;
}

/* The capture is whole without this, so a failure is only a warning. */
static void
add_symbols (const char *path, GStrv symbol_paths, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *quoted = g_shell_quote (path);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR)
      && !plb_cli_name_import (path, symbol_paths, cancellable, &error))
    plb_cli_tell (
        _ ("Warning (symbols-unfinished): The capture is safe, but lacks some of its symbols. %s\n  To "
           "finish: plumbline-cli symbols %s"),
        g_cancellable_is_cancelled (cancellable) ? _ ("Adding them was stopped.") : error->message, quoted);
}

G_GNUC_PRINTF (3, 4) static void add_count (GString *list, guint64 count, const char *format, ...)
{
  va_list arguments;

  if (count == 0)
    return;
  g_string_append (list, list->len > 0 ? ", " : "");
  va_start (arguments, format);
  g_string_append_vprintf (list, format, arguments);
  va_end (arguments);
}

/* Returns: (transfer full): "2 counters with 80 points, 12 slices" */
static char *
list_contents (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  GString *list = g_string_new (NULL);
  unsigned long long n_counters = 0;
  unsigned long long n_points = 0;
  unsigned long long n_slices = 0;
  unsigned long long n_runs = 0;
  unsigned long long n_lines = 0;
  unsigned long long n_samples = plb_capture_get_info (capture).samples;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      guint64 count = plb_capture_count (capture, track);

      if (plb_track_is_counter (track) && (track->parent == NULL || track->parent->kind != PLB_TRACK_SAMPLES))
        {
          n_counters += count > 0;
          n_points += count;
        }
      else if (track->kind == PLB_TRACK_LOG)
        n_lines += count;
      else if (track->kind == PLB_TRACK_SLICES && plb_track_is_activity (track))
        n_runs += count;
      else if (track->kind == PLB_TRACK_SLICES)
        n_slices += count;
    }
  add_count (list, n_counters, ngettext ("%llu counter", "%llu counters", n_counters), n_counters);
  add_count (list, n_points, ngettext ("%llu point", "%llu points", n_points), n_points);
  add_count (list, n_slices, ngettext ("%llu slice", "%llu slices", n_slices), n_slices);
  add_count (list, n_runs, ngettext ("%llu scheduling slice", "%llu scheduling slices", n_runs), n_runs);
  add_count (list, n_samples, ngettext ("%llu stack sample", "%llu stack samples", n_samples), n_samples);
  add_count (list, n_lines, ngettext ("%llu log line", "%llu log lines", n_lines), n_lines);
  return g_string_free (list, FALSE);
}

static void
tell_result (const char *path)
{
  g_autoptr (PlbCapture) capture = read_back (path);

  if (capture == NULL)
    return;

  g_autofree char *contents = list_contents (capture);
  g_autofree char *duration = plb_format_duration (plb_capture_get_info (capture).duration_ns);
  const char *origin = plb_capture_get_note (capture, PLB_NOTE_TIME_ORIGIN);
  const char *format = plb_import_get_format_title (capture);

  plb_cli_tell_warnings (capture, 0);
  if (origin != NULL && g_ascii_strtod (origin, NULL) != 0)
    plb_cli_tell (_ ("Times, --from and --to count from the first event, which the file has at %s s."),
                  origin);
  plb_cli_tell ("%s: %s", format != NULL ? format : _ ("Capture"), contents);
  if (plb_capture_is_timeless (capture))
    plb_cli_tell (_ ("Imported to %s"), path);
  else
    plb_cli_tell (_ ("Imported %s to %s"), duration, path);
}

int
plb_cli_import (int argc, char **argv)
{
  PlbImportOptions options = { 0 };
  g_autofree char *output = NULL;
  g_autofree char *decimal = NULL;
  g_auto (GStrv) symbol_paths = NULL;
  gboolean no_symbols = FALSE;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      N_ ("The capture to make, or a folder for it; by default NAME.plumb here"), N_ ("FILE|DIR") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &options.overwrite, N_ ("Overwrite the file if it exists"), NULL },
    PLB_SYMBOLS_OPTION (&symbol_paths),
    { "no-symbols", 0, 0, G_OPTION_ARG_NONE, &no_symbols,
      N_ ("Look for no symbols; those in the file are kept"), NULL },
    { "decimal", 0, 0, G_OPTION_ARG_FILENAME, &decimal,
      N_ ("point or comma, for a CSV file whose numbers could mean either"), N_ ("MARK") },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (
          &argc, &argv, PLB_OPERANDS_TRACE, entries,
          _ ("Makes a capture of another tool's file: a Perfetto trace, Chrome JSON, systrace or\n"
             "trace-cmd text, perf.data, a simpleperf report, folded stacks or CSV. It may be\n"
             "compressed, or alone in an archive or a folder."),
          &error)
      || !choose_decimal_mark (decimal, &options.decimal_mark, &error)
      || !plb_cli_check_symbol_paths (symbol_paths, &error)
      || (no_symbols && symbol_paths != NULL
          && !plb_cli_misuse (&error, _ ("Give either --symbols or --no-symbols.")))
      || (path = choose_path (argv[1], output, &error)) == NULL)
    return plb_cli_fail (error);

  g_autoptr (GCancellable) cancellable = plb_signals_cancel ();
  if (!import (argv[1], path, options, cancellable, &error))
    {
      int status = plb_cli_fail (error);

      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
        plb_cli_tell (_ ("Add --force to overwrite it, or name another with -o."));
      return status;
    }
  if (!no_symbols)
    add_symbols (path, symbol_paths, cancellable);
  tell_result (path);
  return PLB_EXIT_DONE;
}
