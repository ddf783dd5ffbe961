#include "config.h"

#include <glib/gi18n.h>

#include "analysis/views.h"
#include "cli/cli.h"
#include "cli/table-formats.h"

static const PlbView *
find_view (const char *name, GError **error)
{
  const PlbView *view = name != NULL ? plb_view_find (name) : &plb_counters_view;
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; plb_views[i] != NULL; i++)
    g_string_append_printf (names, i > 0 ? ", %s" : "%s", plb_views[i]->name);
  if (view == NULL)
    plb_cli_misuse (error, _ ("There is no view “%s”. Choose one of: %s."), name, names->str);
  return view;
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

static gboolean
parse_range (const char *from, const char *to, PlbRange *range, GError **error)
{
  if (!plb_cli_parse_seconds ("--from", from, &range->start_ns, error)
      || !plb_cli_parse_seconds ("--to", to, &range->end_ns, error))
    return FALSE;
  return MAX (range->start_ns, 0) < range->end_ns
         || plb_cli_misuse (error, _ ("--to must be later than --from."));
}

int
plb_cli_report (int argc, char **argv)
{
  g_autofree char *view_name = NULL;
  g_autofree char *format_name = NULL;
  g_autofree char *from = NULL;
  g_autofree char *to = NULL;
  const GOptionEntry entries[] = {
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &view_name, N_ ("counters (the default), threads or log"),
      N_ ("VIEW") },
    { "from", 0, 0, G_OPTION_ARG_FILENAME, &from, N_ ("Begin this long after the capture's start"),
      N_ ("SECONDS") },
    { "to", 0, 0, G_OPTION_ARG_FILENAME, &to, N_ ("End this long after the capture's start"),
      N_ ("SECONDS") },
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, N_ ("text (the default), csv, json or html"),
      N_ ("FORMAT") },
    G_OPTION_ENTRY_NULL,
  };
  PlbRange range = { G_MININT64, G_MAXINT64 };
  const PlbView *view = NULL;
  const PlbTableFormat *format = NULL;
  g_autoptr (PlbCapture) capture = NULL;
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_FILE, entries, _ ("Prints a table from a capture."), &error)
      || (view = find_view (view_name, &error)) == NULL
      || (format = find_format (format_name, &error)) == NULL || !parse_range (from, to, &range, &error)
      || (capture = plb_cli_open (argv[1], &error)) == NULL)
    return plb_cli_fail (error);

  g_autoptr (PlbTable) table = view->build (capture, range.start_ns, range.end_ns);
  g_autofree char *name = g_filename_display_basename (argv[1]);
  g_autofree char *title = g_strdup_printf ("%s: %s", name, _ (view->title));
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;

  format->print (table, title);
  if (range.start_ns > duration_ns)
    plb_cli_tell (_ ("The capture ends at %.3f s, before --from."), (double) duration_ns / 1e9);
  else if (plb_table_get_n_rows (table) == 0 && from == NULL && to == NULL)
    plb_cli_tell ("%s", _ (view->why_empty));
  plb_cli_tell_warnings (capture, 0);
  return PLB_EXIT_DONE;
}
