#include "config.h"

#include <glib/gi18n.h>

#include "analysis/frame-sources.h"
#include "analysis/views.h"
#include "cli/profile-views.h"
#include "cli/selection.h"
#include "cli/table-formats.h"

typedef struct
{
  /* One of these is set. */
  const PlbView *view;
  const PlbProfileView *profile_view;
  PlbRange range;
  char *frames_id; /* nullable */
  PlbProfileOptions options;
} Request;

static void
request_clear (Request *self)
{
  g_free (self->frames_id);
  plb_profile_options_clear (&self->options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static gboolean
find_view (Request *request, const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  request->view = name != NULL ? plb_view_find (name) : &plb_counters_view;
  for (guint i = 0; plb_views[i] != NULL; i++)
    g_string_append_printf (names, i > 0 ? ", %s" : "%s", plb_views[i]->name);
  for (guint i = 0; plb_script_views[i] != NULL; i++)
    g_string_append_printf (names, ", %s", plb_script_views[i]->name);
  for (const PlbProfileView *view = plb_profile_views; view->name != NULL; view++)
    {
      g_string_append_printf (names, ", %s", view->name);
      if (g_strcmp0 (view->name, name) == 0)
        request->profile_view = view;
    }
  return request->view != NULL || request->profile_view != NULL
         || plb_cli_misuse (error, _ ("There is no view “%s”. Choose one of: %s."), name, names->str);
}

static const PlbTableFormat *
find_format (const char *name, GError **error)
{
  for (const PlbTableFormat *format = plb_table_formats; format->name != NULL; format++)
    if (name == NULL || g_str_equal (format->name, name))
      return format;
  plb_cli_misuse (error, _ ("There is no format “%s”. Choose text, csv, json or html."), name);
  return NULL;
}

static gpointer
build (PlbCapture *capture, gpointer user_data, GError **error)
{
  const Request *request = user_data;

  if (request->frames_id != NULL && !plb_frames_prefer_track (capture, request->frames_id, error))
    return NULL;
  if (request->profile_view != NULL)
    return plb_profile_view_build (request->profile_view, capture, request->range, &request->options, error);
  return plb_view_build (request->view, capture, request->range, NULL);
}

/* The rows of a log are read as they are printed, when it is too late to start again. */
static PlbTable *
make_table (PlbSelection *selection, const char *path, Request *request, PlbCapture **out_capture,
            GError **error)
{
  request->range = selection->range;
  selection->symbol_paths = request->options.symbol_paths;
  if (request->view != &plb_log_view)
    return plb_selection_run (selection, path, build, request, g_object_unref, out_capture, error);
  *out_capture = plb_selection_open (selection, path, PLB_OPEN_ALL, error);
  return *out_capture != NULL ? build (*out_capture, request, error) : NULL;
}

int
plb_cli_report (int argc, char **argv)
{
  g_autofree char *view_name = NULL;
  g_autofree char *format_name = NULL;
  g_auto (PlbSelection) selection = { 0 };
  g_auto (Request) request = { 0 };
  const GOptionEntry entries[] = {
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &view_name,
      N_ ("counters (the default), threads, slices, log, frames, worst-frames, frame-stats, frame-counters, "
          "per-frame, gpu-timeline, functions, call-paths, bottom-up, callers, callees, lines, source or "
          "disassembly"),
      N_ ("VIEW") },
    PLB_SELECTION_OPTIONS (&selection),
    { "frames", 0, 0, G_OPTION_ARG_STRING, &request.frames_id, N_ ("Take the frames from this track"),
      N_ ("ID") },
    PLB_THREAD_OPTION (&request.options.thread),
    { "function", 0, 0, G_OPTION_ARG_FILENAME, &request.options.function,
      N_ ("The function to show, for a view that needs one"), N_ ("NAME") },
    { "min-percent", 0, 0, G_OPTION_ARG_FILENAME, &request.options.min_percent_text,
      N_ ("Leave out call paths with less than this share"), N_ ("PERCENT") },
    { "source-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.options.source_folders,
      N_ ("Look for source files in this folder; repeatable"), N_ ("FOLDER") },
    { "source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.options.source_maps,
      N_ ("What was compiled under FROM is now under TO; repeatable"), N_ ("FROM=TO") },
    PLB_SYMBOLS_OPTION (&request.options.symbol_paths),
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, N_ ("text (the default), csv, json or html"),
      N_ ("FORMAT") },
    G_OPTION_ENTRY_NULL,
  };
  const PlbTableFormat *format = NULL;
  g_autoptr (PlbCapture) capture = NULL;
  g_autoptr (PlbTable) table = NULL;
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_FILE, entries, _ ("Prints a table from a capture."), &error)
      || !find_view (&request, view_name, &error)
      || !plb_profile_options_parse (&request.options, request.profile_view, &error)
      || (format = find_format (format_name, &error)) == NULL || !plb_selection_parse (&selection, &error)
      || (table = make_table (&selection, argv[1], &request, &capture, &error)) == NULL)
    return plb_cli_fail (error);

  g_autofree char *name = g_filename_display_basename (argv[1]);
  g_autofree char *title = g_strdup_printf ("%s: %s", name,
                                            request.view != NULL ? plb_view_get_title (request.view, capture)
                                                                 : _ (request.profile_view->title));
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;

  format->print (table, title);
  if (selection.range.start_ns > duration_ns)
    plb_cli_tell (_ ("The capture ends at %.3f s, before --from."), (double) duration_ns / 1e9);
  else if (request.profile_view != NULL)
    plb_cli_tell_of_samples (capture);
  else if (plb_table_get_n_rows (table) == 0 && selection.from == NULL && selection.to == NULL)
    plb_cli_tell ("%s", _ (request.view->why_empty));
  else if (plb_table_get_summary (table) != NULL)
    plb_cli_tell ("%s", plb_table_get_summary (table));
  plb_selection_tell (&selection, capture, request.profile_view != NULL);
  return PLB_EXIT_DONE;
}
