#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/tracks.h"
#include "analysis/views.h"
#include "capture/computed.h"

/* clang-format off */
#define COLUMNS(counted_title)                                                                               \
  {                                                                                                          \
    { "id", N_ ("Name"), PLB_COLUMN_TEXT },                                                                  \
    { "unit", NULL, PLB_COLUMN_TEXT },                                                                       \
    { "count", N_ ("Points"), PLB_COLUMN_INTEGER, 10 },                                                      \
    { "min", N_ ("Min"), PLB_COLUMN_REAL, 14 },                                                              \
    { "mean", N_ ("Mean"), PLB_COLUMN_REAL, 14 },                                                            \
    { "max", N_ ("Max"), PLB_COLUMN_REAL, 14 },                                                              \
    { "total", N_ ("Total"), PLB_COLUMN_REAL, 10 },                                                          \
    { "scaled_from_percent", counted_title, PLB_COLUMN_REAL, 11 },                                           \
  }
/* clang-format on */

/* People see the last column only if some counter is scaled. */
static const PlbColumn columns[] = COLUMNS (NULL);
static const PlbColumn scaled_columns[] = COLUMNS (N_ ("Scaled From"));

typedef struct
{
  const PlbTrack *track;
  char *title;
  PlbRange range;
  PlbStats stats;
  double counted_percent;
} Counter;

#define COUNTER(data, row) (&g_array_index ((const GArray *) (data), Counter, row))

static void
clear_counter (gpointer data)
{
  g_free (((Counter *) data)->title);
}

/* A gauge's very last point has a value, but no length. */
static gboolean
is_known (const PlbTrack *track, const PlbStats *stats)
{
  return stats->covered_ns > 0 || (track->kind != PLB_TRACK_ACCUMULATING && stats->count > 0);
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const Counter *counter = COUNTER (data, rows[i]);
      const PlbTrack *track = counter->track;
      gboolean accumulates = track->kind == PLB_TRACK_ACCUMULATING;
      gboolean known = is_known (track, &counter->stats);
      const PlbCell cells[G_N_ELEMENTS (columns)] = {
        { TRUE, .text = track->id, .title = counter->title },
        { TRUE, .text = track->unit },
        { TRUE, .integer = (gint64) counter->stats.count },
        { known, .real = counter->stats.min, track->unit, accumulates },
        { known, .real = counter->stats.mean, track->unit, accumulates },
        { known, .real = counter->stats.max, track->unit, accumulates },
        { known && accumulates, .real = counter->stats.total, track->unit },
        { counter->counted_percent < 100, .real = counter->counted_percent, "%" },
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
    }
}

static double
measure_max (PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  PlbStats stats = plb_capture_measure (capture, track, from_ns, to_ns);

  return is_known (track, &stats) ? stats.max : -INFINITY;
}

/* Returns: the first nanosecond of @range at which @track is at its highest */
static gint64
find_peak (PlbCapture *capture, const PlbTrack *track, PlbRange range)
{
  while (range.end_ns - range.start_ns > 1)
    {
      gint64 middle_ns = range.start_ns + (range.end_ns - range.start_ns) / 2;

      if (measure_max (capture, track, range.start_ns, middle_ns)
          >= measure_max (capture, track, middle_ns, range.end_ns))
        range.end_ns = middle_ns;
      else
        range.start_ns = middle_ns;
    }
  return range.start_ns;
}

/* Returns: when the value that @track has at the start of @range gives way to another, or to a gap */
static gint64
find_change (PlbCapture *capture, const PlbTrack *track, PlbRange range)
{
  gint64 held_ns = range.start_ns;

  while (held_ns < range.end_ns)
    {
      gint64 middle_ns = range.end_ns - (range.end_ns - held_ns) / 2;
      PlbStats stats = plb_capture_measure (capture, track, range.start_ns, middle_ns);

      if (stats.min == stats.max && stats.covered_ns == middle_ns - range.start_ns)
        held_ns = middle_ns;
      else
        range.end_ns = middle_ns - 1;
    }
  return held_ns;
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  const Counter *counter = COUNTER (data, row);
  PlbRange span = plb_capture_get_span (capture, counter->track);
  PlbRange range
      = { MAX (counter->range.start_ns, span.start_ns), MIN (counter->range.end_ns, span.end_ns + 1) };

  if (!is_known (counter->track, &counter->stats) || range.start_ns >= range.end_ns)
    return (PlbPlace){ counter->track };

  range.start_ns = find_peak (capture, counter->track, range);
  range.end_ns = find_change (capture, counter->track, range);
  return (PlbPlace){ counter->track, range, TRUE };
}

static guint64
identify (gconstpointer data, guint row)
{
  return GPOINTER_TO_SIZE (COUNTER (data, row)->track);
}

#define SOURCE(list)                                                                                         \
  {                                                                                                          \
    list, G_N_ELEMENTS (list), FALSE, read_rows, locate, identify, (GDestroyNotify) g_array_unref            \
  }

static const PlbTableSource source = SOURCE (columns);
static const PlbTableSource scaled_source = SOURCE (scaled_columns);

static char *
dup_title (PlbCapture *capture, const PlbTrack *track, gboolean is_scaled)
{
  g_autofree char *name = plb_track_dup_full_name (capture, track);

  /* Translators: a hardware counter that was counted for only part of the time. */
  return is_scaled ? g_strdup_printf (_ ("%s (scaled)"), name) : g_steal_pointer (&name);
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  GArray *counters = g_array_new (FALSE, FALSE, sizeof (Counter));
  gboolean has_scaled = FALSE;

  g_array_set_clear_func (counters, clear_counter);
  /* Without this, a derived counter would give its mean for its minimum and maximum. */
  plb_capture_catch_up (capture, cancellable);
  for (guint i = 0; i < tracks->len && !g_cancellable_is_cancelled (cancellable); i++)
    if (plb_track_is_counter (tracks->pdata[i]))
      {
        const PlbTrack *track = tracks->pdata[i];
        double percent = plb_capture_get_counted_percent (capture, track);
        Counter counter = { track, dup_title (capture, track, percent < 100), range,
                            plb_capture_measure (capture, track, range.start_ns, range.end_ns), percent };

        has_scaled |= percent < 100;
        g_array_append_val (counters, counter);
      }
  return plb_table_new (has_scaled ? &scaled_source : &source, capture, counters, counters->len);
}

const PlbView plb_counters_view = {
  .name = "counters",
  .title = N_ ("Counters"),
  .why_empty = N_ ("This capture holds no counters. If some were asked for, its warnings say why."),
  .build = build,
};
