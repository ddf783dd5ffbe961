#include "config.h"

#include <glib/gi18n.h>

#include "analysis/views.h"

static const PlbColumn columns[] = {
  { "id", N_ ("Name"), PLB_COLUMN_TEXT },         { "unit", NULL, PLB_COLUMN_TEXT },
  { "count", N_ ("Points"), PLB_COLUMN_INTEGER }, { "min", N_ ("Min"), PLB_COLUMN_REAL },
  { "mean", N_ ("Mean"), PLB_COLUMN_REAL },       { "max", N_ ("Max"), PLB_COLUMN_REAL },
  { "total", N_ ("Total"), PLB_COLUMN_REAL },
};

static char *
dup_title (PlbCapture *capture, const PlbTrack *track)
{
  const char *label = plb_capture_get_label (capture, track);

  if (!track->has_instance)
    return g_strdup (track->title);
  if (*label == '\0')
    return g_strdup_printf ("%s: %" G_GINT64_FORMAT, track->title, track->instance);
  if (track->owner != 0)
    return g_strdup_printf ("%s: %s (%" G_GINT64_FORMAT ")", track->title, label, track->instance);
  return g_strdup_printf ("%s: %s", track->title, label);
}

static void
add_row (PlbTable *table, PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  PlbStats stats = plb_capture_measure (capture, track, from_ns, to_ns);
  gboolean accumulates = track->kind == PLB_TRACK_ACCUMULATING;
  gboolean is_known = stats.covered_ns > 0 || (!accumulates && stats.count > 0);
  g_autofree char *title = dup_title (capture, track);
  const PlbCell cells[G_N_ELEMENTS (columns)] = {
    { TRUE, .text = track->id, .title = title },
    { TRUE, .text = track->unit },
    { TRUE, .integer = (gint64) stats.count },
    { is_known, .real = stats.min, track->unit, accumulates },
    { is_known, .real = stats.mean, track->unit, accumulates },
    { is_known, .real = stats.max, track->unit, accumulates },
    { is_known && accumulates, .real = stats.total, track->unit },
  };

  plb_table_add_row (table, cells);
}

/* In the order asked for, with each counter's tracks together. */
static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer ranks)
{
  const PlbTrack *first = *(const PlbTrack *const *) a;
  const PlbTrack *second = *(const PlbTrack *const *) b;
  int order = GPOINTER_TO_INT (g_hash_table_lookup (ranks, first->counter))
              - GPOINTER_TO_INT (g_hash_table_lookup (ranks, second->counter));

  if (order == 0)
    order = first->has_instance - second->has_instance;
  return order != 0 ? order : (first->instance > second->instance) - (first->instance < second->instance);
}

static void
rank (GHashTable *ranks, const char *counter)
{
  if (!g_hash_table_contains (ranks, counter))
    g_hash_table_insert (ranks, (char *) counter, GUINT_TO_POINTER (g_hash_table_size (ranks)));
}

static PlbTable *
build (PlbCapture *capture, gint64 from_ns, gint64 to_ns)
{
  PlbTable *table = plb_table_new (columns, G_N_ELEMENTS (columns));
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GHashTable) ranks = g_hash_table_new (g_str_hash, g_str_equal);
  const char *note = plb_capture_get_note (capture, PLB_NOTE_COUNTERS);
  g_auto (GStrv) asked = g_strsplit (note != NULL ? note : "", ",", -1);

  for (GStrv counter = asked; *counter != NULL; counter++)
    rank (ranks, *counter);
  for (guint i = 0; i < tracks->len; i++)
    rank (ranks, ((const PlbTrack *) tracks->pdata[i])->counter);
  g_ptr_array_sort_with_data (tracks, compare_tracks, ranks);

  for (guint i = 0; i < tracks->len; i++)
    if (plb_track_is_counter (tracks->pdata[i]))
      add_row (table, capture, tracks->pdata[i], from_ns, to_ns);
  return table;
}

const PlbView plb_counters_view = {
  .name = "counters",
  .title = N_ ("Counters"),
  .why_empty = N_ ("This capture holds no counters. Its warnings say why."),
  .build = build,
};
