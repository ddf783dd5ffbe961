#include "config.h"

#include <glib/gi18n.h>

#include "analysis/activity.h"
#include "analysis/sorting.h"
#include "analysis/tracks.h"
#include "analysis/views.h"
#include "capture/lanes.h"

static const PlbColumn columns[] = {
  { "name", N_ ("Name"), PLB_COLUMN_TEXT },         { "track", N_ ("Track"), PLB_COLUMN_TEXT, 22 },
  { "count", N_ ("Count"), PLB_COLUMN_INTEGER, 9 }, { "total_ns", N_ ("Total"), PLB_COLUMN_INTEGER, 9 },
  { "min_ns", N_ ("Min"), PLB_COLUMN_INTEGER, 9 },  { "max_ns", N_ ("Max"), PLB_COLUMN_INTEGER, 9 },
};

/* There may be millions, so it is small and owns nothing. */
typedef struct
{
  const char *name;
  guint track;
  gboolean is_scheduling;
  guint64 count;
  gint64 total_ns;
  gint64 min_ns;
  gint64 max_ns;
  gint64 longest_start_ns;
} Total;

typedef struct
{
  GArray *totals;
  GStringChunk *names;
  GPtrArray *tracks;
  GPtrArray *titles; /* of those tracks */
} Slices;

static void
free_slices (gpointer data)
{
  Slices *self = data;

  g_array_unref (self->totals);
  g_string_chunk_free (self->names);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->titles);
  g_free (self);
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const Slices *self = data;

  for (guint i = 0; i < page->n_rows; i++)
    {
      const Total *total = &g_array_index (self->totals, Total, rows[i]);
      const PlbTrack *track = self->tracks->pdata[total->track];
      const PlbCell cells[G_N_ELEMENTS (columns)] = {
        { TRUE, .text = total->name },
        { TRUE, .text = track->id, .title = self->titles->pdata[total->track] },
        { TRUE, .integer = (gint64) total->count },
        { TRUE, .integer = total->total_ns, "ns" },
        { TRUE, .integer = total->min_ns, "ns" },
        { TRUE, .integer = total->max_ns, "ns" },
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
    }
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  const Slices *self = data;
  const Total *total = &g_array_index (self->totals, Total, row);
  PlbRange longest = { total->longest_start_ns, total->longest_start_ns + total->max_ns };

  return (PlbPlace){ self->tracks->pdata[total->track], longest, TRUE };
}

/* FNV-1a. With 32 bits, two of a million names would share a number. */
static guint64
identify (gconstpointer data, guint row)
{
  const Slices *self = data;
  const Total *total = &g_array_index (self->totals, Total, row);
  guint64 hash = G_GUINT64_CONSTANT (0xcbf29ce484222325);

  for (const char *at = total->name; *at != '\0'; at++)
    hash = (hash ^ (guchar) *at) * G_GUINT64_CONSTANT (0x100000001b3);
  return hash
         + GPOINTER_TO_SIZE (self->tracks->pdata[total->track]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

static const PlbTableSource source = {
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .read = read_rows,
  .locate = locate,
  .identify = identify,
  .free = free_slices,
};

static void
add_track (Slices *self, PlbCapture *capture, const PlbTrack *track, PlbRange range,
           GCancellable *cancellable)
{
  g_autoptr (GPtrArray) found
      = plb_capture_total_slices (capture, track, range.start_ns, range.end_ns, cancellable);

  for (guint i = 0; i < found->len; i++)
    {
      const PlbSliceTotal *from = found->pdata[i];
      Total total = {
        .name = g_string_chunk_insert (self->names, from->name),
        .track = self->tracks->len,
        .is_scheduling = plb_track_is_activity (track),
        .count = from->count,
        .total_ns = from->total_ns,
        .min_ns = from->min_ns,
        .max_ns = from->max_ns,
        .longest_start_ns = from->longest.start_ns,
      };

      g_array_append_val (self->totals, total);
    }
  g_ptr_array_add (self->tracks, (gpointer) track);
  g_ptr_array_add (self->titles, plb_track_dup_full_name (capture, track));
}

static int
compare_longest_first (gconstpointer a, gconstpointer b, gpointer unused)
{
  const Total *first = a;
  const Total *second = b;

  /* Hundreds of sleeping threads would bury the rest. */
  if (first->is_scheduling != second->is_scheduling)
    return first->is_scheduling ? 1 : -1;
  if (first->total_ns != second->total_ns)
    return PLB_COMPARE (second->total_ns, first->total_ns);
  return strcmp (first->name, second->name);
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  Slices *self = g_new (Slices, 1);

  self->totals = g_array_new (FALSE, FALSE, sizeof (Total));
  self->names = g_string_chunk_new (65536);
  self->tracks = g_ptr_array_new ();
  self->titles = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < tracks->len && !g_cancellable_is_cancelled (cancellable); i++)
    if (((const PlbTrack *) tracks->pdata[i])->kind == PLB_TRACK_SLICES)
      add_track (self, capture, tracks->pdata[i], range, cancellable);
  plb_array_sort (self->totals, compare_longest_first, NULL, cancellable);
  return plb_table_new (&source, capture, self, self->totals->len);
}

static gboolean
has_rows (PlbCapture *capture)
{
  return plb_tracks_count (capture, PLB_TRACK_SLICES) > 0;
}

const PlbView plb_slices_view = {
  .name = "slices",
  .title = N_ ("Slices"),
  .why_empty = N_ ("This capture holds no slices: none of its sources records named spans of time."),
  .none_in_range = N_ ("No slice touches this range."),
  .build = build,
  .has_rows = has_rows,
};
