/* The table holds only the lines' numbers. Their text stays in the capture until a page is read. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/sorting.h"
#include "analysis/tracks.h"
#include "analysis/views.h"
#include "capture/lanes.h"

/* Lines that are wanted are fetched as one block when it has no more than these, and skips no more at once.
 */
#define MAX_BLOCK_LINES 4096
#define MAX_SKIPPED_LINES 256
/* Times tell this many parts of a range apart, however few lines it has. */
#define MIN_TIME_STEPS 1000

static const PlbColumn columns[] = {
  { "time_ns", N_ ("Time"), PLB_COLUMN_INTEGER, 15 },
  { "level", N_ ("Level"), PLB_COLUMN_TEXT, 8 },
  { "pid", NULL, PLB_COLUMN_INTEGER },
  { "tid", N_ ("Thread"), PLB_COLUMN_INTEGER, 8 },
  { "tag", N_ ("Tag"), PLB_COLUMN_TEXT, 16 },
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

typedef struct
{
  GArray *numbers; /* guint64 */
  guint8 decimals;
  const char *level_titles[G_N_ELEMENTS (levels)];
} Log;

/* A line that a page wants, and where it goes. */
typedef struct
{
  guint64 number;
  guint index;
} Wanted;

static void
free_log (gpointer data)
{
  g_array_unref (((Log *) data)->numbers);
  g_free (data);
}

static guint64
get_number (gconstpointer data, guint row)
{
  return g_array_index (((const Log *) data)->numbers, guint64, row);
}

static void
fill_row (const Log *self, PlbTablePage *page, guint index, const PlbLogLine *line)
{
  PlbLogLevel level = CLAMP (line->level, PLB_LOG_VERBOSE, PLB_LOG_FATAL);
  const PlbCell cells[G_N_ELEMENTS (columns)] = {
    { TRUE, .integer = line->time_ns, .decimals = self->decimals },
    { TRUE, .text = levels[level].word, .rank = level, .title = self->level_titles[level] },
    { line->pid > 0, .integer = line->pid },
    { line->tid > 0, .integer = line->tid },
    { TRUE, .text = g_string_chunk_insert (page->strings, line->tag) },
    { TRUE, .text = g_string_chunk_insert (page->strings, line->text) },
  };

  memcpy (plb_table_page_get_row (page, index), cells, sizeof cells);
}

static int
compare_wanted (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PLB_COMPARE (((const Wanted *) a)->number, ((const Wanted *) b)->number);
}

static gboolean
read_block (const Log *self, PlbCapture *capture, const Wanted *wanted, guint n_wanted, PlbTablePage *page)
{
  guint64 first = wanted[0].number;
  guint64 n_lines = wanted[n_wanted - 1].number - first + 1;
  g_autoptr (GArray) lines = plb_capture_dup_lines (capture, first, n_lines);

  for (guint i = 0; lines->len == n_lines && i < n_wanted; i++)
    fill_row (self, page, wanted[i].index, &g_array_index (lines, PlbLogLine, wanted[i].number - first));
  return lines->len == n_lines;
}

/* In the order in which the lines are stored, so that no part of the file is decoded twice. */
static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  g_autoptr (GArray) list = g_array_sized_new (FALSE, FALSE, sizeof (Wanted), page->n_rows);

  for (guint i = 0; i < page->n_rows; i++)
    g_array_append_vals (list, &(Wanted){ get_number (data, rows[i]), i }, 1);
  plb_array_sort (list, compare_wanted, NULL, NULL);

  for (guint next = 0; next < list->len;)
    {
      const Wanted *wanted = (const Wanted *) (gpointer) list->data;
      guint64 first = wanted[next].number;
      guint end = next + 1;

      while (end < list->len && wanted[end].number - first < MAX_BLOCK_LINES
             && wanted[end].number - wanted[end - 1].number <= MAX_SKIPPED_LINES)
        end++;

      /* Where some lines are damaged, only asking one by one tells which. */
      if (!read_block (data, capture, &wanted[next], end - next, page))
        for (guint i = next; i < end; i++)
          read_block (data, capture, &wanted[i], 1, page);
      next = end;
    }
}

typedef struct
{
  guint64 number;
  gboolean is_found;
} Search;

static void
look_for_line (const PlbRun *run, gpointer user_data)
{
  Search *search = user_data;

  search->is_found |= run->number == search->number;
}

/* A line does not say which track it is on. */
static const PlbTrack *
find_track (PlbCapture *capture, guint64 number, gint64 time_ns)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  Search search = { number };

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (track->kind == PLB_TRACK_LOG)
        plb_capture_fold (capture, track, 0, time_ns, time_ns + 1, 0, PLB_SHARP, look_for_line, &search);
      if (search.is_found)
        return track;
    }
  return NULL;
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  guint64 number = get_number (data, row);
  g_autoptr (GArray) lines = plb_capture_dup_lines (capture, number, 1);

  if (lines->len == 0)
    return (PlbPlace){ 0 };

  gint64 time_ns = g_array_index (lines, PlbLogLine, 0).time_ns;
  return (PlbPlace){ find_track (capture, number, time_ns), { time_ns, time_ns }, TRUE };
}

static const PlbTableSource source = {
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .reads_capture = TRUE,
  .read = read_rows,
  .locate = locate,
  .identify = get_number,
  .free = free_log,
};

static PlbTable *
make_table (PlbCapture *capture, GArray *numbers, gint64 step_ns)
{
  Log *self = g_new0 (Log, 1);

  self->numbers = numbers;
  self->decimals = (guint8) plb_time_decimals (step_ns);
  for (int level = PLB_LOG_VERBOSE; level <= PLB_LOG_FATAL; level++)
    self->level_titles[level] = _ (levels[level].title);
  return plb_table_new (&source, capture, self, numbers->len);
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  GArray *numbers = plb_capture_find_lines (capture, range.start_ns, range.end_ns);
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  gint64 length_ns = CLAMP (range.end_ns, 0, duration_ns) - CLAMP (range.start_ns, 0, duration_ns);

  return make_table (capture, numbers,
                     length_ns / MAX (numbers->len, length_ns < duration_ns ? MIN_TIME_STEPS : 1));
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer lines)
{
  return PLB_COMPARE (g_array_index ((GArray *) lines, PlbLogLine, *(const guint64 *) a).time_ns,
                      g_array_index ((GArray *) lines, PlbLogLine, *(const guint64 *) b).time_ns);
}

static PlbTable *
build_newest (PlbCapture *capture, guint max_rows)
{
  guint64 n_lines = plb_tracks_count (capture, PLB_TRACK_LOG);
  guint64 first = n_lines - MIN (n_lines, max_rows);
  g_autoptr (GArray) lines = plb_capture_dup_lines (capture, first, n_lines - first);
  GArray *numbers = g_array_sized_new (FALSE, FALSE, sizeof (guint64), lines->len);

  for (guint64 i = 0; i < lines->len; i++)
    g_array_append_val (numbers, i);
  plb_array_sort (numbers, compare_times, lines, NULL);
  for (guint i = 0; i < numbers->len; i++)
    g_array_index (numbers, guint64, i) += first;
  /* The digits must not come and go with the rate of lines. */
  return make_table (capture, numbers, G_MAXINT64);
}

static gboolean
has_rows (PlbCapture *capture)
{
  return plb_tracks_count (capture, PLB_TRACK_LOG) > 0;
}

const PlbView plb_log_view = {
  .name = "log",
  .title = N_ ("Log"),
  .why_empty
  = N_ ("No lines were logged. They come from a launched program's output, or an application's logcat."),
  .none_in_range = N_ ("No line was logged in this range."),
  .build = build,
  .build_newest = build_newest,
  .has_rows = has_rows,
};
