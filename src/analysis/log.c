#include "config.h"

#include <glib/gi18n.h>

#include "analysis/views.h"

static const PlbColumn columns[] = {
  { "time_ns", N_ ("Time"), PLB_COLUMN_INTEGER },
  { "level", N_ ("Level"), PLB_COLUMN_TEXT },
  { "pid", NULL, PLB_COLUMN_INTEGER },
  { "tid", N_ ("Thread"), PLB_COLUMN_INTEGER },
  { "tag", N_ ("Tag"), PLB_COLUMN_TEXT },
  { "text", N_ ("Text"), PLB_COLUMN_TEXT },
};

static const struct
{
  const char *word;
  const char *title;
} levels[] = {
  [PLB_LOG_VERBOSE] = { "verbose", N_ ("Verbose") }, [PLB_LOG_DEBUG] = { "debug", N_ ("Debug") },
  [PLB_LOG_INFO] = { "info", N_ ("Info") },          [PLB_LOG_WARNING] = { "warning", N_ ("Warning") },
  [PLB_LOG_ERROR] = { "error", N_ ("Error") },       [PLB_LOG_FATAL] = { "fatal", N_ ("Fatal") },
};

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const PlbLogLine *) a)->time_ns;
  gint64 second = ((const PlbLogLine *) b)->time_ns;

  return (first > second) - (first < second);
}

static void
add_row (PlbTable *table, const PlbLogLine *line)
{
  char time[32];

  /* Three figures would give the same time to a second's worth of lines. */
  g_snprintf (time, sizeof time, "%.3f s", (double) line->time_ns / 1e9);

  const PlbCell cells[G_N_ELEMENTS (columns)] = {
    { TRUE, .integer = line->time_ns, .title = time },
    { TRUE, .text = levels[line->level].word, .title = _ (levels[line->level].title) },
    { line->pid > 0, .integer = line->pid },
    { line->tid > 0, .integer = line->tid },
    { TRUE, .text = line->tag },
    { TRUE, .text = line->text },
  };

  plb_table_add_row (table, cells);
}

static PlbTable *
build (PlbCapture *capture, gint64 from_ns, gint64 to_ns)
{
  PlbTable *table = plb_table_new (columns, G_N_ELEMENTS (columns));
  g_autoptr (GArray) lines = plb_capture_dup_log (capture, 0);

  g_array_sort (lines, compare_lines);
  for (guint i = 0; i < lines->len; i++)
    {
      const PlbLogLine *line = &g_array_index (lines, PlbLogLine, i);

      if (line->time_ns >= from_ns && line->time_ns < to_ns)
        add_row (table, line);
    }
  return table;
}

const PlbView plb_log_view = {
  .name = "log",
  .title = N_ ("Log"),
  .why_empty
  = N_ ("No lines were logged. They come from a launched program's output, or an application's logcat."),
  .build = build,
};
