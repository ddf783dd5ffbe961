/* What each counter comes to in a frame: on average, in the janks, and in the worst. */
#include "config.h"

#include "analysis/counter-columns.h"
#include "analysis/frame-set.h"
#include "analysis/tallies.h"
#include "analysis/tracks.h"

typedef enum
{
  ALL,
  JANKS,
  WORST,
  N_KINDS,
} Kind;

static const PlbColumn columns[] = {
  { "id", N_ ("Name"), PLB_COLUMN_TEXT },
  { "unit", NULL, PLB_COLUMN_TEXT },
  { "per_frame", N_ ("Per Frame"), PLB_COLUMN_REAL, 14 },
  { "per_jank", N_ ("Per Jank"), PLB_COLUMN_REAL, 14 },
  { "worst_frame", N_ ("Worst Frame"), PLB_COLUMN_REAL, 14 },
};

typedef struct
{
  const PlbTrack *track;
  char *title;
  PlbCell cells[N_KINDS];
  PlbTimedFrame worst;
} Row;

#define ROW(data, row) (&g_array_index ((const GArray *) (data), Row, row))

static void
clear_row (gpointer data)
{
  g_free (((Row *) data)->title);
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const Row *row = ROW (data, rows[i]);
      PlbCell *cells = plb_table_page_get_row (page, i);

      cells[0] = (PlbCell){ TRUE, .text = row->track->id, .title = row->title };
      cells[1] = (PlbCell){ TRUE, .text = row->track->unit };
      memcpy (cells + 2, row->cells, sizeof row->cells);
    }
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  return plb_frame_locate (&ROW (data, row)->worst, ROW (data, row)->track);
}

static guint64
identify (gconstpointer data, guint row)
{
  return GPOINTER_TO_SIZE (ROW (data, row)->track);
}

static const PlbTableSource source
    = { columns, G_N_ELEMENTS (columns), FALSE, read_rows, locate, identify, (GDestroyNotify) g_array_unref };

/* A count is shared among the frames' worth of time in which it is known. */
static PlbCell
make_cell (const PlbTrack *track, PlbTally tally, gint64 length_ns, guint n_frames)
{
  if (tally.covered_ns <= 0)
    return (PlbCell){ FALSE };
  if (track->kind == PLB_TRACK_ACCUMULATING)
    tally.value *= (double) length_ns / tally.covered_ns / n_frames;
  return (PlbCell){ TRUE, .real = tally.value, track->unit };
}

static void
add_frames (PlbTallies *tallies, const PlbFrameSet *set)
{
  plb_tallies_add (tallies, WORST, plb_frame_locate (&set->worst, NULL).range);
  for (guint i = 0; i < set->frames->len; i++)
    {
      const PlbTimedFrame *frame = &g_array_index (set->frames, PlbTimedFrame, i);
      PlbRange range = plb_frame_locate (frame, NULL).range;

      plb_tallies_add (tallies, ALL, range);
      if (plb_frame_is_jank (frame))
        plb_tallies_add (tallies, JANKS, range);
    }
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_auto (PlbFrameSet) set = plb_frame_set_read (capture, range, cancellable);
  g_autoptr (GPtrArray) tracks = plb_counters_dup_whole (capture);
  g_autoptr (PlbTallies) tallies = plb_tallies_new (capture, cancellable);
  const guint counts[N_KINDS] = { set.frames->len, set.n_janks, 1 };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));

  g_array_set_clear_func (rows, clear_row);
  add_frames (tallies, &set);
  for (guint i = 0; i < tracks->len && set.frames->len > 0 && !g_cancellable_is_cancelled (cancellable); i++)
    {
      Row row = { tracks->pdata[i], plb_track_dup_full_name (capture, tracks->pdata[i]), .worst = set.worst };

      for (Kind kind = 0; kind < N_KINDS; kind++)
        row.cells[kind] = make_cell (row.track, plb_tallies_measure (tallies, row.track)[kind],
                                     plb_tallies_get_lengths (tallies)[kind], counts[kind]);
      g_array_append_val (rows, row);
    }
  return plb_table_take_summary (plb_table_new (&source, capture, rows, rows->len),
                                 plb_frame_set_describe (&set, capture));
}

static gboolean
has_rows (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_counters_dup_whole (capture);

  return tracks->len > 0 && plb_capture_has_frames (capture);
}

const PlbView plb_per_frame_view = {
  .name = "per-frame",
  .title = N_ ("Counters per Frame"),
  .why_empty = N_ ("This takes both frames and counters. Record frame.times together with a template."),
  .none_in_range = PLB_NO_FRAME_IN_RANGE,
  .build = build,
  .has_rows = has_rows,
};
