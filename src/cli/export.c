#include "config.h"

#include "cli/export.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "analysis/tracks.h"
#include "catalog/decimal.h"
#include "cli/profile-views.h"
#include "cli/progress.h"
#include "cli/signals.h"

#define FORMAT_NAMES "perfetto, json, csv, folded, pprof, png, svg, plumb"

typedef struct
{
  char *format;
  char *view;
  char *width;
  char *height;
  char *scale;
  char *theme;
} Typed;

static void
clear_typed (Typed *self)
{
  g_free (self->format);
  g_free (self->view);
  g_free (self->width);
  g_free (self->height);
  g_free (self->scale);
  g_free (self->theme);
}

static void
clear_options (PlbExportOptions *self)
{
  plb_selection_clear (&self->selection);
  g_free (self->path);
  g_free (self->filter);
  g_free (self->thread);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Typed, clear_typed)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbExportOptions, clear_options)

static gboolean
is_picture (const PlbExportOptions *self)
{
  return self->exporter->write == NULL;
}

static gboolean
choose_format (PlbExportOptions *self, const char *name, GError **error)
{
  self->exporter = name != NULL         ? plb_exporter_find (name)
                   : self->path != NULL ? plb_exporter_find_for_path (self->path)
                                        : NULL;
  if (self->exporter == NULL)
    {
      if (name != NULL)
        plb_cli_misuse (error, _ ("There is no format “%s”. Choose one of %s."), name, FORMAT_NAMES);
      else
        plb_cli_misuse (error,
                        _ ("Give --format, one of %s; or a name for -o that ends in .pftrace, .json, .csv, "
                           ".folded, .pb.gz, .png, .svg or .plumb."),
                        FORMAT_NAMES);
      return FALSE;
    }
  if (self->path == NULL && self->exporter->is_binary && isatty (STDOUT_FILENO))
    return plb_cli_misuse (error, _ ("The format %s cannot be shown on a terminal. Name a file with -o."),
                           self->exporter->name);
  self->picture.format = self->exporter->format == PLB_EXPORT_SVG ? PLB_PICTURE_SVG : PLB_PICTURE_PNG;
  return TRUE;
}

static gboolean
choose_view (PlbExportOptions *self, const char *view, GError **error)
{
  self->has_view = view != NULL;
  self->is_flame = g_strcmp0 (view, "flame-graph") == 0;
  if (view != NULL && !self->is_flame && !g_str_equal (view, "timeline"))
    return plb_cli_misuse (
        error, _ ("export cannot draw “%s”. Choose timeline or flame-graph; report prints the tables."),
        view);
  if (self->is_flame && !is_picture (self))
    return plb_cli_misuse (
        error,
        _ ("A flame graph is a picture. Choose png or svg; for its stacks, leave out --view and choose "
           "folded."));
  if (!self->is_flame && self->is_bottom_up)
    return plb_cli_misuse (error, _ ("--bottom-up goes with --view flame-graph."));
  if (!self->is_flame && self->thread != NULL && (self->exporter->needs & PLB_HOLDS_SAMPLES) == 0)
    return plb_cli_misuse (error,
                           _ ("--thread goes with --view flame-graph, folded, pprof, perfetto and json."));
  return TRUE;
}

static gboolean
choose_picture (PlbExportOptions *self, const Typed *typed, GError **error)
{
  PlbPictureOptions *picture = &self->picture;

  if (!is_picture (self))
    return (typed->width == NULL && typed->height == NULL && typed->scale == NULL && typed->theme == NULL
            && self->filter == NULL)
           || plb_cli_misuse (error,
                              _ ("--width, --height, --scale, --theme and --filter go with png and svg."));
  if (typed->theme != NULL && !g_strv_contains ((const char *[]){ "light", "dark", NULL }, typed->theme))
    return plb_cli_misuse (error, _ ("--theme takes light or dark, not “%s”."), typed->theme);
  if (self->filter != NULL && !g_utf8_validate (self->filter, -1, NULL))
    return plb_cli_misuse (error, _ ("--filter takes UTF-8 text."));

  picture->dark = g_strcmp0 (typed->theme, "dark") == 0;
  return plb_cli_parse_integer ("--width", typed->width, PLB_PICTURE_MIN_WIDTH, PLB_PICTURE_MAX_SIZE,
                                &picture->width, error)
         && plb_cli_parse_integer ("--height", typed->height, PLB_PICTURE_MIN_HEIGHT, PLB_PICTURE_MAX_SIZE,
                                   &picture->height, error)
         && plb_cli_parse_integer ("--scale", typed->scale, 1, PLB_PICTURE_MAX_SCALE, &picture->scale, error);
}

static gboolean
parse (PlbExportOptions *self, int *argc, char ***argv, GError **error)
{
  g_auto (Typed) typed = { 0 };
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &typed.format,
      N_ ("perfetto, json, csv, folded, pprof, png, svg or plumb; by default, as -o ends"), N_ ("FORMAT") },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->path,
      N_ ("The file to write, in place of stdout; .gz compresses it"), N_ ("FILE") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &self->force, N_ ("Let the format plumb overwrite a file"), NULL },
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &typed.view,
      N_ ("What to draw: timeline (the default) or flame-graph"), N_ ("VIEW") },
    PLB_SELECTION_OPTIONS (&self->selection),
    PLB_THREAD_OPTION (&self->thread),
    { "bottom-up", 0, 0, G_OPTION_ARG_NONE, &self->is_bottom_up,
      N_ ("Begin the flame graph where the samples fell"), NULL },
    { "width", 0, 0, G_OPTION_ARG_FILENAME, &typed.width, N_ ("The picture's width, by default 1600"),
      N_ ("PIXELS") },
    { "height", 0, 0, G_OPTION_ARG_FILENAME, &typed.height,
      N_ ("Its height, by default that of its contents"), N_ ("PIXELS") },
    { "scale", 0, 0, G_OPTION_ARG_FILENAME, &typed.scale,
      N_ ("Enlarge a PNG 1 to 4 times, for dense screens"), N_ ("FACTOR") },
    { "theme", 0, 0, G_OPTION_ARG_FILENAME, &typed.theme, N_ ("light (the default) or dark"), N_ ("THEME") },
    { "filter", 0, 0, G_OPTION_ARG_FILENAME, &self->filter,
      N_ ("Draw only the tracks that mention this; in a flame graph, light such functions"), N_ ("TEXT") },
    G_OPTION_ENTRY_NULL,
  };

  if (!plb_cli_parse (
          argc, argv, PLB_OPERANDS_FILE, entries,
          _ ("Writes a capture, or a range of it, for another tool, as a picture, or as a capture "
             "of its own."),
          error))
    return FALSE;
  if (g_strcmp0 (self->path, "") == 0)
    return plb_cli_misuse (error, _ ("-o takes a file, or - for stdout."));
  if (g_strcmp0 (self->path, "-") == 0)
    g_clear_pointer (&self->path, g_free);
  self->capture_path = (*argv)[1];
  return choose_format (self, typed.format, error) && choose_view (self, typed.view, error)
         && choose_picture (self, &typed, error) && plb_selection_parse (&self->selection, error);
}

static gboolean
check_range (const PlbExportOptions *self, PlbCapture *capture, GError **error)
{
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  char end[PLB_DECIMAL_SIZE];

  plb_print_seconds (end, duration_ns);
  return self->selection.range.start_ns < MAX (duration_ns, 1)
         || plb_cli_misuse (error, _ ("The capture ends at %s s. Give an earlier --from."), end);
}

/* For its error, which lists the threads that there are. */
static gboolean
check_thread (const PlbExportOptions *self, PlbCapture *capture, GError **error)
{
  g_autoptr (PlbProfile) profile
      = self->thread != NULL ? plb_cli_make_profile (capture, self->selection.range, self->thread, error)
                             : NULL;

  return self->thread == NULL || profile != NULL;
}

static gpointer
draw (PlbCapture *capture, gpointer user_data, GError **error)
{
  PlbExportOptions *self = user_data;

  self->is_flame |= !self->has_view && plb_capture_is_timeless (capture);
  return check_range (self, capture, error) ? plb_export_options_draw (self, capture, error) : NULL;
}

/* @out_picture: (transfer full): set for a picture. Returns: (transfer full) (nullable) */
static PlbCapture *
prepare (PlbExportOptions *self, GBytes **out_picture, GError **error)
{
  g_autoptr (PlbCapture) capture = NULL;
  gboolean ok = FALSE;

  /* Only a picture can start again on meeting damage; the rest may have reached a pipe by then. */
  if (is_picture (self))
    ok = (*out_picture = plb_selection_run (&self->selection, self->capture_path, draw, self,
                                            (GDestroyNotify) g_bytes_unref, &capture, error))
         != NULL;
  else
    ok = (capture = plb_selection_open (&self->selection, self->capture_path, PLB_OPEN_ALL, error)) != NULL
         && check_range (self, capture, error)
         && plb_exporter_check (self->exporter, capture, self->selection.range, error)
         && check_thread (self, capture, error);
  return ok ? g_steal_pointer (&capture) : NULL;
}

static gboolean
write_out (const PlbExportOptions *self, PlbCapture *capture, GBytes *picture, GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GOutputStream) standard = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  g_auto (PlbProgress) progress = { _ ("Exporting") };
  gboolean shows_progress = self->path != NULL || !isatty (STDOUT_FILENO);
  PlbExport export = { capture,
                       self->selection.range,
                       self->thread,
                       standard,
                       shows_progress ? plb_progress_show : NULL,
                       &progress,
                       cancellable };

  if (self->path != NULL)
    return plb_export_to_file (self->exporter, &export, picture, self->path, self->force, error);
  return plb_export_to_stream (self->exporter, &export, picture, error);
}

static gboolean
explain (const PlbExportOptions *self, const GError *cause, GError **error)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                         self->path != NULL ? _ ("The export was stopped. No file was written.")
                                            : _ ("The export was stopped."));
  else if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_EXISTS)
           && self->exporter->format == PLB_EXPORT_CAPTURE && !self->force)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("%s Choose another name, or add --force to overwrite it."), cause->message);
  else if (self->path == NULL && !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    g_propagate_prefixed_error (error, g_error_copy (cause), "%s", _ ("Could not write the result: "));
  else
    g_propagate_error (error, g_error_copy (cause));
  return FALSE;
}

static gboolean
run (PlbExportOptions *self, GError **error)
{
  g_autoptr (GBytes) picture = NULL;
  g_autoptr (PlbCapture) capture = prepare (self, &picture, error);
  g_autoptr (GError) cause = NULL;

  if (capture == NULL)
    return FALSE;

  /* Left to itself, a signal would leave the temporary file behind. */
  g_autoptr (GCancellable) cancellable
      = self->path != NULL || self->exporter->format == PLB_EXPORT_CAPTURE ? plb_signals_cancel () : NULL;
  if (!write_out (self, capture, picture, cancellable, &cause))
    return explain (self, cause, error);

  gboolean is_profile = self->is_flame || self->exporter->needs == PLB_HOLDS_SAMPLES;
  if (is_profile)
    plb_cli_tell_of_samples (capture);
  plb_selection_tell (&self->selection, capture, is_profile);
  return TRUE;
}

gboolean
plb_cli_export_file (const char *capture_path, const char *path, GCancellable *cancellable, GError **error)
{
  g_auto (PlbExportOptions) self = { .capture_path = capture_path, .path = g_strdup (path) };
  g_autoptr (GBytes) picture = NULL;
  g_autoptr (PlbCapture) capture
      = choose_format (&self, NULL, error) && plb_selection_parse (&self.selection, error)
            ? prepare (&self, &picture, error)
            : NULL;

  return capture != NULL && write_out (&self, capture, picture, cancellable, error);
}

int
plb_cli_export (int argc, char **argv)
{
  g_auto (PlbExportOptions) self = { 0 };
  g_autoptr (GError) error = NULL;

  return parse (&self, &argc, &argv, &error) && run (&self, &error) ? PLB_EXIT_DONE : plb_cli_fail (error);
}
