/* The GPU's workloads by cost, with its counters over each. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/counter-columns.h"
#include "analysis/slice-walk.h"
#include "analysis/sorting.h"
#include "analysis/tallies.h"
#include "analysis/tracks.h"
#include "analysis/views.h"
#include "catalog/units.h"

#define N_SHOWN_COUNTERS 4
/* Each takes decoding a chunk, so only the costliest rows have their kind. */
#define MAX_KINDS 2000

/* A layer and the driver each tell of the same work, so the two are kept apart. */
typedef enum
{
  FROM_LAYER,
  FROM_DRIVER,
  N_ORIGINS,
} Origin;

static const char *const origin_prefixes[N_ORIGINS] = { "gpu.workload", "gpu.stage" };
static const char *const counter_prefixes[]
    = { "gpu.", "mali.", "adreno.", "kgsl.", "kbase.", "drm.gpu", "devfreq.gpu" };
/* Of those in a line, the first that the capture has. */
static const char *const favourites[][4] = {
  { "mali.busy_cycles", "adreno.busy_cycles", "gpu.usage" },
  { "mali.read_bandwidth", "adreno.read_bandwidth", "gpu.bandwidth" },
  { "mali.write_bandwidth", "adreno.write_bandwidth" },
  { "mali.pixels", "adreno.fragments" },
};
static const char *const kinds[][2] = {
  { "render_pass", N_ ("Render pass") }, { "dispatch", N_ ("Dispatch") }, { "transfer", N_ ("Transfer") },
  { "data_graph", N_ ("Data graph") },   { "kernel", N_ ("Kernel") },     { "stage", N_ ("Render stage") },
};

/* clang-format off */
#define COLUMNS(queue_title)                                                                                 \
  {                                                                                                          \
    { "name", N_ ("Name"), PLB_COLUMN_TEXT },                                                                \
    { "kind", N_ ("Kind"), PLB_COLUMN_TEXT, 11 },                                                            \
    { "track", queue_title, PLB_COLUMN_TEXT, 14 },                                                           \
    { "count", N_ ("Count"), PLB_COLUMN_INTEGER, 6 },                                                        \
    { "total_ns", N_ ("Total"), PLB_COLUMN_INTEGER, 7 },                                                     \
    { "mean_ns", N_ ("Mean"), PLB_COLUMN_INTEGER, 7 },                                                       \
    { "max_ns", N_ ("Max"), PLB_COLUMN_INTEGER, 7 },                                                         \
    { "overlap_ns", NULL, PLB_COLUMN_INTEGER },                                                              \
    { "estimated", NULL, PLB_COLUMN_INTEGER },                                                               \
  }
/* clang-format on */

/* People see the queue only if there are several. */
static const PlbColumn columns[] = COLUMNS (NULL);
static const PlbColumn queue_columns[] = COLUMNS (N_ ("Queue"));

/* The slices of one name on one queue. */
typedef struct
{
  const char *name;
  const PlbTrack *track;
  const char *queue;
  const char *kind; /* nullable */
  Origin origin;
  guint set;   /* in its origin's tallies */
  guint place; /* in `values` */
  guint64 count;
  gint64 total_ns;
  gint64 overlap_ns;
  PlbRange longest;
  guint64 longest_number;
} Workload;

typedef struct
{
  GArray *workloads;
  GStringChunk *strings;
  PlbCounterColumns counters;
  PlbTally *values; /* for each workload, one for each counter */
  gint64 period_ns; /* of the slowest counter that people see */
} Timeline;

#define WORKLOAD(self, index) (&g_array_index ((self)->workloads, Workload, index))

static void
free_timeline (gpointer data)
{
  Timeline *self = data;

  g_array_unref (self->workloads);
  g_string_chunk_free (self->strings);
  plb_counter_columns_clear (&self->counters);
  g_free (self->values);
  g_free (self);
}

static gint64
get_mean (const Workload *workload)
{
  return workload->total_ns / (gint64) workload->count;
}

/* A counter cannot tell what lies within one of its intervals, nor two things that run at once. */
static gboolean
is_estimated (const Timeline *self, const Workload *workload)
{
  return workload->overlap_ns > workload->total_ns / 100 || get_mean (workload) < self->period_ns;
}

static PlbCell
make_kind_cell (const char *kind)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_strcmp0 (kind, kinds[i][0]) == 0)
      return (PlbCell){ TRUE, .text = kind, .title = _ (kinds[i][1]) };
  return (PlbCell){ kind != NULL, .text = kind };
}

static void
read_counters (const Timeline *self, const Workload *workload, PlbTablePage *page, PlbCell *cells)
{
  const GPtrArray *tracks = self->counters.tracks;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTally *tally = &self->values[(gsize) workload->place * tracks->len + i];

      cells[i] = (PlbCell){ tally->covered_ns > 0, .real = tally->value,
                            ((const PlbTrack *) tracks->pdata[i])->unit };
      if (i < N_SHOWN_COUNTERS && cells[i].is_set && is_estimated (self, workload))
        {
          g_autofree char *figure = plb_cell_format (&cells[i], PLB_COLUMN_REAL);
          g_autofree char *title = g_strconcat ("≈ ", figure, NULL);

          cells[i].title = g_string_chunk_insert (page->strings, title);
        }
    }
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const Timeline *self = data;

  for (guint i = 0; i < page->n_rows; i++)
    {
      const Workload *workload = WORKLOAD (self, rows[i]);
      const PlbCell cells[G_N_ELEMENTS (columns)] = {
        { TRUE, .text = workload->name },
        make_kind_cell (workload->kind),
        { TRUE, .text = workload->track->id, .title = workload->queue },
        { TRUE, .integer = (gint64) workload->count },
        { TRUE, .integer = workload->total_ns, "ns" },
        { TRUE, .integer = get_mean (workload), "ns" },
        { TRUE, .integer = workload->longest.end_ns - workload->longest.start_ns, "ns" },
        { TRUE, .integer = workload->overlap_ns, "ns" },
        { self->counters.tracks->len > 0, .integer = is_estimated (self, workload) },
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
      read_counters (self, workload, page, plb_table_page_get_row (page, i) + G_N_ELEMENTS (cells));
    }
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  const Workload *workload = WORKLOAD ((const Timeline *) data, row);

  return (PlbPlace){ workload->track, workload->longest, TRUE };
}

static guint64
identify (gconstpointer data, guint row)
{
  const Workload *workload = WORKLOAD ((const Timeline *) data, row);

  return (guint64) g_str_hash (workload->name) << 32 | g_direct_hash (workload->track);
}

/* Counters */

static gboolean
is_of_gpu (const PlbTrack *track)
{
  for (gsize i = 0; i < G_N_ELEMENTS (counter_prefixes); i++)
    if (g_str_has_prefix (track->id, counter_prefixes[i]))
      return TRUE;
  return track->expression != NULL
         && (strstr (track->expression, "mali.") != NULL || strstr (track->expression, "adreno.") != NULL
             || strstr (track->expression, "gpu.") != NULL);
}

static gboolean
has_id (gconstpointer track, gconstpointer id)
{
  return g_str_equal (((const PlbTrack *) track)->id, id);
}

/* Returns: (transfer full): the favourites first */
static GPtrArray *
list_counters (PlbCapture *capture)
{
  g_autoptr (GPtrArray) all = plb_counters_dup_whole (capture);
  GPtrArray *chosen = g_ptr_array_new ();
  guint index;

  for (gsize i = 0; i < G_N_ELEMENTS (favourites); i++)
    for (const char *const *id = favourites[i]; *id != NULL; id++)
      if (g_ptr_array_find_with_equal_func (all, *id, has_id, &index))
        {
          g_ptr_array_add (chosen, g_ptr_array_steal_index (all, index));
          break;
        }
  for (guint i = 0; i < all->len; i++)
    if (is_of_gpu (all->pdata[i]))
      g_ptr_array_add (chosen, all->pdata[i]);
  return chosen;
}

static gint64
find_period (PlbCapture *capture, const PlbTrack *track)
{
  PlbRange span = plb_capture_get_span (capture, track);

  return track->period_ns > 0
             ? track->period_ns
             : (span.end_ns - span.start_ns) / (gint64) MAX (plb_capture_count (capture, track), 1);
}

static void
measure_counters (Timeline *self, PlbCapture *capture, PlbTallies *const *tallies)
{
  const GPtrArray *tracks = self->counters.tracks;

  self->values = g_new0 (PlbTally, (gsize) self->workloads->len * tracks->len + 1);
  for (guint i = 0; i < MIN (tracks->len, N_SHOWN_COUNTERS); i++)
    self->period_ns = MAX (self->period_ns, find_period (capture, tracks->pdata[i]));

  for (guint row = 0; row < self->workloads->len; row++)
    {
      Workload *workload = WORKLOAD (self, row);

      workload->place = row;
      workload->overlap_ns = plb_tallies_get_overlaps (tallies[workload->origin])[workload->set];
      for (guint i = 0; i < tracks->len; i++)
        self->values[(gsize) row * tracks->len + i]
            = plb_tallies_measure (tallies[workload->origin], tracks->pdata[i])[workload->set];
    }
}

/* Workloads */

typedef struct
{
  Timeline *timeline;
  PlbRange range;
  PlbTallies *tallies;
  Workload next;    /* what a new row begins as */
  GHashTable *rows; /* name -> row + 1, on the track in hand */
} Gathering;

static void
take_slice (const PlbRun *run, gpointer user_data)
{
  Gathering *self = user_data;
  guint row = GPOINTER_TO_UINT (g_hash_table_lookup (self->rows, run->name));
  PlbRange part = { MAX (run->start_ns, self->range.start_ns), MIN (run->end_ns, self->range.end_ns) };

  if (row == 0)
    {
      self->next.name = g_string_chunk_insert (self->timeline->strings, run->name);
      row = g_array_append_val (self->timeline->workloads, self->next)->len;
      g_hash_table_insert (self->rows, (gpointer) self->next.name, GUINT_TO_POINTER (row));
      self->next.set++;
    }

  Workload *workload = WORKLOAD (self->timeline, row - 1);
  gint64 length_ns = part.end_ns - part.start_ns;

  if (workload->count++ == 0 || length_ns > workload->longest.end_ns - workload->longest.start_ns)
    {
      workload->longest = part;
      workload->longest_number = run->number;
    }
  workload->total_ns = MIN (workload->total_ns, G_MAXINT64 - length_ns) + length_ns;
  plb_tallies_add (self->tallies, workload->set, part);
}

static gboolean
is_queue (PlbCapture *capture, const PlbTrack *track, Origin origin)
{
  return track->kind == PLB_TRACK_SLICES && g_str_has_prefix (track->counter, origin_prefixes[origin])
         && plb_capture_count (capture, track) > 0;
}

/* Returns: how many queues there are */
static guint
gather (Gathering *self, PlbCapture *capture, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  guint n_queues = 0;

  for (guint i = 0; i < tracks->len; i++)
    if (is_queue (capture, tracks->pdata[i], self->next.origin))
      {
        const PlbTrack *track = tracks->pdata[i];
        g_autoptr (GHashTable) rows = self->rows = g_hash_table_new (g_str_hash, g_str_equal);

        self->next.track = track;
        self->next.queue = track->label[0] != '\0' ? track->label : plb_track_get_title (track);
        plb_slices_walk (capture, track, self->range, take_slice, self, cancellable);
        n_queues++;
      }
  return n_queues;
}

static void
find_kinds (Timeline *self, PlbCapture *capture, GCancellable *cancellable)
{
  for (guint row = 0; row < self->workloads->len && !g_cancellable_is_cancelled (cancellable); row++)
    {
      Workload *workload = WORKLOAD (self, row);
      g_autofree char *kind = workload->origin == FROM_DRIVER ? g_strdup ("stage")
                              : row < MAX_KINDS
                                  ? plb_slice_dup_text (capture, workload->longest_number, "kind")
                                  : NULL;

      workload->kind = kind != NULL ? g_string_chunk_insert_const (self->strings, kind) : NULL;
    }
}

static int
compare_costliest_first (gconstpointer a, gconstpointer b, gpointer unused)
{
  const Workload *first = a;
  const Workload *second = b;

  return first->total_ns != second->total_ns ? PLB_COMPARE (second->total_ns, first->total_ns)
                                             : strcmp (first->name, second->name);
}

static char *
summarise (const Timeline *self)
{
  g_autofree char *period = plb_format_value ("ns", FALSE, (double) self->period_ns);
  gboolean has_estimates = FALSE;

  if (self->workloads->len == 0)
    return NULL;
  if (self->counters.tracks->len == 0)
    return g_strdup (
        _ ("No GPU counters were recorded. To see them over each workload, add the GPU's template."));

  for (guint row = 0; row < self->workloads->len; row++)
    has_estimates |= is_estimated (self, WORKLOAD (self, row));
  if (!has_estimates)
    return g_strdup (_ ("The counters are the whole GPU's, over each workload's time."));
  return g_strdup_printf (_ ("The counters are the whole GPU's, over each workload's time. ≈ marks one that "
                             "overlaps others, or is shorter than the %s between their points."),
                          period);
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (PlbTallies) of_layers = plb_tallies_new (capture, cancellable);
  g_autoptr (PlbTallies) of_driver = plb_tallies_new (capture, cancellable);
  PlbTallies *const tallies[N_ORIGINS] = { of_layers, of_driver };
  PlbTableSource source
      = { columns, G_N_ELEMENTS (columns), FALSE, read_rows, locate, identify, free_timeline };
  Timeline *self = g_new0 (Timeline, 1);
  guint n_queues = 0;

  self->workloads = g_array_new (FALSE, FALSE, sizeof (Workload));
  self->strings = g_string_chunk_new (16384);
  for (Origin origin = 0; origin < N_ORIGINS; origin++)
    n_queues
        += gather (&(Gathering){ self, range, tallies[origin], { .origin = origin } }, capture, cancellable);

  source.columns = n_queues > 1 ? queue_columns : columns;
  plb_counter_columns_init (&self->counters, &source, capture, list_counters (capture), N_SHOWN_COUNTERS);
  measure_counters (self, capture, tallies);
  plb_array_sort (self->workloads, compare_costliest_first, NULL, cancellable);
  find_kinds (self, capture, cancellable);
  return plb_table_take_summary (plb_table_new (&self->counters.source, capture, self, self->workloads->len),
                                 summarise (self));
}

static gboolean
has_rows (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);

  for (guint i = 0; i < tracks->len; i++)
    if (is_queue (capture, tracks->pdata[i], FROM_LAYER) || is_queue (capture, tracks->pdata[i], FROM_DRIVER))
      return TRUE;
  return FALSE;
}

static const char *
get_title (PlbCapture *capture)
{
  const char *family = plb_capture_get_note (capture, PLB_NOTE_GPU);

  return family != NULL && g_str_has_prefix (family, "mali") ? N_ ("Mali Timeline") : NULL;
}

const PlbView plb_gpu_timeline_view = {
  .name = "gpu-timeline",
  .title = N_ ("GPU Timeline"),
  .why_empty
  = N_ ("This capture holds no GPU workloads. Record gpu.timeline with a program or a debuggable "
        "application that uses Vulkan or OpenCL, or gpu.stages on Android. If one was asked for, the "
        "warnings say more."),
  .none_in_range = N_ ("No GPU workload touches this range."),
  .build = build,
  .has_rows = has_rows,
  .get_title = get_title,
};
