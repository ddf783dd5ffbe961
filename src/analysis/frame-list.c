/* The views with a row for each frame. */
#include "config.h"

#include "analysis/counter-columns.h"
#include "analysis/frame-set.h"
#include "analysis/sorting.h"

#define N_SHOWN_COUNTERS 5

static const PlbColumn columns[] = {
  { "index", N_ ("Frame"), PLB_COLUMN_INTEGER, 8 },
  { "start_ns", N_ ("Start"), PLB_COLUMN_INTEGER, 11 },
  { "duration_ns", N_ ("Duration"), PLB_COLUMN_INTEGER, 9 },
  { "verdict", N_ ("Verdict"), PLB_COLUMN_TEXT },
};

typedef struct
{
  PlbFrameSet set;
  PlbCounterColumns counters;
} List;

static const PlbTimedFrame *
get_frame (const List *self, guint row)
{
  return &g_array_index (self->set.frames, PlbTimedFrame, row);
}

static void
free_list (gpointer data)
{
  List *self = data;

  plb_frame_set_clear (&self->set);
  plb_counter_columns_clear (&self->counters);
  g_free (self);
}

static PlbCell
measure (PlbCapture *capture, const PlbTrack *track, const PlbTimedFrame *frame)
{
  PlbStats stats
      = plb_capture_measure (capture, track, frame->start_ns, frame->start_ns + frame->duration_ns);

  /* The total of a part of the frame would pass for the whole's. */
  if (track->kind == PLB_TRACK_ACCUMULATING)
    return (PlbCell){ stats.covered_ns >= MAX (frame->duration_ns, 1), .real = stats.total, track->unit };
  return (PlbCell){ stats.covered_ns > 0, .real = stats.mean, track->unit };
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const List *self = data;
  guint8 decimals = (guint8) plb_time_decimals (self->set.p50_ns);

  for (guint i = 0; i < page->n_rows; i++)
    {
      const PlbTimedFrame *frame = get_frame (self, rows[i]);
      PlbCell *cells = plb_table_page_get_row (page, i);

      cells[0] = (PlbCell){ TRUE, .integer = frame->index };
      cells[1] = (PlbCell){ TRUE, .integer = frame->start_ns, .decimals = decimals };
      cells[2] = (PlbCell){ TRUE, .integer = frame->duration_ns, "ns" };
      cells[3]
          = (PlbCell){ TRUE, .text = plb_verdict_get_name (frame->verdict), .rank = (guint8) frame->verdict,
                       .title = plb_verdict_get_title (frame->verdict) };
    }

  for (guint k = 0; k < self->counters.tracks->len; k++)
    for (guint i = 0; i < page->n_rows; i++)
      plb_table_page_get_row (page, i)[G_N_ELEMENTS (columns) + k]
          = measure (capture, self->counters.tracks->pdata[k], get_frame (self, rows[i]));
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  return plb_frame_locate (get_frame (data, row), ((const List *) data)->set.track);
}

static guint64
identify (gconstpointer data, guint row)
{
  return get_frame (data, row)->index;
}

static int
compare_worst_first (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PLB_COMPARE (((const PlbTimedFrame *) b)->duration_ns, ((const PlbTimedFrame *) a)->duration_ns);
}

/* Takes @counters. */
static PlbTable *
build (PlbCapture *capture, PlbRange range, GPtrArray *counters, gboolean worst_first,
       GCancellable *cancellable)
{
  PlbTableSource source
      = { columns, G_N_ELEMENTS (columns), counters->len > 0, read_rows, locate, identify, free_list };
  List *self = g_new (List, 1);

  self->set = plb_frame_set_read (capture, range, cancellable);
  plb_counter_columns_init (&self->counters, &source, capture, counters, N_SHOWN_COUNTERS);
  if (worst_first)
    plb_array_sort (self->set.frames, compare_worst_first, NULL, cancellable);
  return plb_table_take_summary (plb_table_new (&self->counters.source, capture, self, self->set.frames->len),
                                 plb_frame_set_describe (&self->set, capture));
}

static PlbTable *
build_in_order (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  return build (capture, range, g_ptr_array_new (), FALSE, cancellable);
}

static PlbTable *
build_worst_first (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  return build (capture, range, g_ptr_array_new (), TRUE, cancellable);
}

static PlbTable *
build_with_counters (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  return build (capture, range, plb_counters_dup_whole (capture), FALSE, cancellable);
}

#define VIEW(view_name, view_title, builder)                                                                 \
  {                                                                                                          \
    view_name, view_title, PLB_WHY_NO_FRAMES, PLB_NO_FRAME_IN_RANGE, builder,                                \
        .has_rows = plb_capture_has_frames                                                                   \
  }

const PlbView plb_frames_view = VIEW ("frames", N_ ("Frames"), build_in_order);
const PlbView plb_worst_frames_view = VIEW ("worst-frames", N_ ("Frames"), build_worst_first);
const PlbView plb_frame_counters_view
    = VIEW ("frame-counters", N_ ("Frames with Counters"), build_with_counters);
