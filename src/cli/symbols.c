#include "config.h"

#include "cli/symbols.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "exchange/front/import.h"
#include "symbols/image-kind.h"
#include "symbols/symbolize.h"

#define MAX_STEP_LENGTH 60

typedef struct
{
  GStrv paths;
  char *device;
  gboolean download;
  gboolean json;
} Options;

static const struct
{
  const char *id;
  const char *title;
} details[] = {
  [PLB_DETAIL_UNTRIED] = { "none", N_ ("none") },
  [PLB_DETAIL_NONE] = { "none", N_ ("none") },
  [PLB_DETAIL_EXPORTS] = { "exports", N_ ("exports only") },
  [PLB_DETAIL_NAMES] = { "names", N_ ("names") },
  [PLB_DETAIL_LINES] = { "lines", N_ ("names and lines") },
};

static void
show_step (const char *step, double fraction, gpointer user_data)
{
  PlbProgress *progress = user_data;
  g_autofree char *safe = plb_cli_defuse (step, FALSE);
  g_autofree char *brief = g_utf8_substring (safe, 0, MIN (g_utf8_strlen (safe, -1), MAX_STEP_LENGTH));
  g_autofree char *verb = g_strconcat ("\033[K", brief, NULL);

  progress->verb = verb;
  plb_progress_show (fraction, progress);
  progress->verb = NULL;
}

/* Many images may have one message, or one fix. */
static void
tell_problems (const GArray *problems)
{
  g_autoptr (GHashTable) told = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < problems->len; i++)
    {
      const PlbWarning *problem = &g_array_index (problems, PlbWarning, i);

      if (*problem->code == '\0' || !g_hash_table_add (told, (gpointer) problem->message))
        continue;
      plb_cli_tell (_ ("Warning (%s): %s"), problem->code, problem->message);
      if (g_hash_table_add (told, (gpointer) problem->fix))
        plb_cli_tell ("  %s", problem->fix);
    }
}

static void
tell_all_problems (PlbCapture *capture)
{
  g_autoptr (GArray) states = plb_capture_dup_image_states (capture);
  g_autoptr (GArray) problems = g_array_new (FALSE, FALSE, sizeof (PlbWarning));

  for (guint i = 0; i < states->len; i++)
    g_array_append_val (problems, g_array_index (states, PlbImageState, i).problem);
  tell_problems (problems);
}

void
plb_cli_tell_image_warnings (const char *path)
{
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, NULL);
  g_autoptr (GArray) warnings = capture != NULL ? plb_capture_dup_image_warnings (capture) : NULL;

  if (warnings != NULL)
    tell_problems (warnings);
}

gboolean
plb_cli_add_symbols (const char *path, GStrv paths, PlbDownloader *downloader, GCancellable *cancellable,
                     GError **error)
{
  const PlbSearch search
      = { (const char *const *) paths, TRUE, downloader != NULL ? plb_downloader_fetch : NULL, downloader };
  PlbProgress progress = { 0 };
  gboolean is_done = plb_symbolize (path, &search, show_step, &progress, cancellable, error);

  plb_progress_clear (&progress);
  return is_done;
}

gboolean
plb_cli_name_import (const char *path, GStrv paths, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, NULL);
  gboolean needs_names
      = capture != NULL && plb_capture_is_import (capture) && plb_capture_get_info (capture).samples > 0;

  g_clear_object (&capture);
  return !needs_names || plb_cli_add_symbols (path, paths, NULL, cancellable, error);
}

static void
print_json (PlbCapture *capture, GArray *uses)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < uses->len; i++)
    {
      const PlbImageUse *use = &g_array_index (uses, PlbImageUse, i);
      PlbImageState state = plb_capture_get_image_state (capture, use->image);

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "image", use->image->name);
      plb_json_add_string (builder, "path", use->image->path);
      plb_json_add_nullable (builder, "build_id",
                             *use->image->build_id != '\0' && !plb_image_has_only_names (use->image)
                                 ? use->image->build_id
                                 : NULL);
      plb_json_add_integer (builder, "samples", (gint64) use->samples);
      plb_json_add_string (builder, "symbols", details[state.detail].id);
      plb_json_add_nullable (builder, "origin", *state.origin != '\0' ? state.origin : NULL);
      json_builder_set_member_name (builder, "problem");
      if (*state.problem.code == '\0')
        json_builder_add_null_value (builder);
      else
        {
          json_builder_begin_object (builder);
          plb_json_add_string (builder, "code", state.problem.code);
          plb_json_add_string (builder, "message", state.problem.message);
          plb_json_add_string (builder, "fix", state.problem.fix);
          json_builder_end_object (builder);
        }
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (PlbCapture *capture, GArray *uses)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("lrll");
  gboolean lacks_lines = FALSE;

  plb_grid_add_row (grid, _ ("Image"), _ ("Samples"), _ ("Symbols"), _ ("From"));
  for (guint i = 0; i < uses->len; i++)
    {
      const PlbImageUse *use = &g_array_index (uses, PlbImageUse, i);
      PlbImageState state = plb_capture_get_image_state (capture, use->image);
      g_autofree char *samples = g_strdup_printf ("%" G_GUINT64_FORMAT, use->samples);
      g_autofree char *code
          = g_strdup_printf (*state.problem.code != '\0' ? "(%s)" : "%s", state.problem.code);
      g_autofree char *from = g_strstrip (g_strconcat (state.origin, " ", code, NULL));

      plb_grid_add_row (grid, use->image->name, samples, _ (details[state.detail].title), from);
      lacks_lines |= plb_image_get_kind (use->image) == PLB_IMAGE_KIND_FILE
                     && !plb_image_has_only_names (use->image)
                     && (state.detail == PLB_DETAIL_EXPORTS || state.detail == PLB_DETAIL_NAMES);
    }
  plb_grid_print (grid);
  if (lacks_lines)
    plb_cli_tell ("%s",
                  _ ("For every name and line, add builds with -g or their debug files (--symbols FOLDER), "
                     "install the system's debug packages, or set DEBUGINFOD_URLS."));
}

static gboolean
list_images (const char *path, gboolean as_json, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_cli_open (path, PLB_OPEN_QUICK, error);
  if (capture == NULL)
    return FALSE;

  g_autoptr (GArray) uses = plb_capture_dup_image_uses (capture, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  tell_all_problems (capture);
  (as_json ? print_json : print_text) (capture, uses);
  return TRUE;
}

static gboolean
run (const char *path, PlbCapture *capture, const Options *options, GError **error)
{
  g_autoptr (GCancellable) cancellable = plb_signals_cancel ();
  g_autoptr (PlbDevice) device = NULL;

  if (options->device != NULL && (device = plb_cli_find_device (options->device, cancellable, error)) == NULL)
    return FALSE;

  g_autoptr (PlbDownloader) downloader = plb_downloader_new (capture, device);
  gboolean fetches = options->download || device != NULL || plb_downloader_is_local (downloader);
  g_autoptr (GError) unfinished = NULL;
  if (!plb_cli_add_symbols (path, options->paths, fetches ? downloader : NULL, cancellable, &unfinished))
    {
      if (g_cancellable_is_cancelled (cancellable))
        {
          g_set_error_literal (
              error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
              _ ("Adding symbols was stopped. The capture is safe: run this again to finish."));
          return FALSE;
        }
      /* A capture that cannot be written can still say what it has. */
      list_images (path, options->json, cancellable, NULL);
      g_propagate_prefixed_error (error, g_steal_pointer (&unfinished),
                                  _ ("Could not add all the symbols to “%s”. "), path);
      return FALSE;
    }
  if (!list_images (path, options->json, cancellable, error))
    return FALSE;

  const GError *failure = plb_downloader_get_failure (downloader);
  if (failure != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("The download failed. %s"), failure->message);
  return failure == NULL;
}

/* Symbols are written into the file. Returns: (transfer full) (nullable) */
static char *
locate_capture (const char *path, GError **error)
{
  gboolean is_foreign = FALSE;
  g_autofree char *file = plb_import_locate (path, &is_foreign, NULL, error);
  g_autofree char *quoted = g_shell_quote (path);

  if (file != NULL && !is_foreign)
    return g_steal_pointer (&file);
  if (file != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("Symbols are kept in a plain capture, which this is not. Make one, with its symbols: "
                    "plumbline-cli import %s [--symbols FOLDER]"),
                 quoted);
  g_prefix_error (error, _ ("Could not open %s: "), path);
  return NULL;
}

static void
options_clear (Options *self)
{
  g_strfreev (self->paths);
  g_free (self->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

int
plb_cli_symbols (int argc, char **argv)
{
  g_auto (Options) options = { 0 };
  const GOptionEntry entries[] = {
    PLB_SYMBOLS_OPTION (&options.paths),
    { "download", 0, 0, G_OPTION_ARG_NONE, &options.download,
      N_ ("Fetch missing images from the capture's device, or from the one that -d names"), NULL },
    PLB_DEVICE_OPTION (&options.device),
    PLB_JSON_OPTION (&options.json),
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_FILE, entries,
                      _ ("Adds the symbols that can be found to a capture, and lists its images."), &error)
      || !plb_cli_check_symbol_paths (options.paths, &error))
    return plb_cli_fail (error);

  g_autofree char *path = locate_capture (argv[1], &error);
  g_autoptr (PlbCapture) capture = path != NULL ? plb_cli_open (path, PLB_OPEN_QUICK, &error) : NULL;
  if (capture == NULL)
    return plb_cli_fail (error);
  if (plb_capture_get_info (capture).samples == 0)
    plb_cli_tell ("%s", _ ("The capture has no stack samples. Record with “-t cpu” or --sample-rate."));
  return run (path, capture, &options, &error) ? PLB_EXIT_DONE : plb_cli_fail (error);
}
