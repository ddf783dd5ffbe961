#include "exchange/csv/gauge-writer.h"

#include <math.h>

#include "exchange/chunks.h"
#include "format/counters.h"

#define STREAM 1
/* In the format, a time of 0 means none. */
#define ZERO_NS 1000000000
/* The index points at chunks of up to 256 KiB, and has to copy the points of larger ones. */
#define POINTS_PER_CHUNK 15000
#define ROWS_PER_CHUNK 4000
/* Reading one gauge walks past the others in its chunk, so a wide table is cut into bands of columns. */
#define GAUGES_PER_CHUNK 128

struct PlbGaugeWriter
{
  PlbSink *sink;
  guint32 sequence;
  guint n_gauges;
  PlbSeries *series;
  PlbSeries **all_series;
  gint64 *free_ns; /* for each gauge, the earliest time that its next point can have */
  gint64 end_ns;
  guint *n_points; /* for each band, since the last flush */
  gboolean is_full;
  guint n_rows;
  PlbBuffer definitions;
  PlbBuffer payload;
};

/* Returns: (transfer full): "cpu.usage" for "cpu.usage[3]"; @out_instance is -1 if there is none */
static char *
split_id (const char *id, gint64 *out_instance)
{
  const char *bracket = strrchr (id, '[');

  *out_instance = -1;
  if (bracket == NULL || bracket == id
      || !g_regex_match_simple ("^\\[(0|[1-9][0-9]{0,9})\\]$", bracket, 0, 0))
    return g_strdup (id);
  *out_instance = g_ascii_strtoll (bracket + 1, NULL, 10);
  return g_strndup (id, (gsize) (bracket - id));
}

static void
define (PlbGaugeWriter *self, const char *const *ids, guint gauge, GHashTable *tracks, const char *group)
{
  gint64 instance = 0;
  g_autofree char *name = split_id (ids[gauge], &instance);
  guint parent = instance >= 0 ? GPOINTER_TO_UINT (g_hash_table_lookup (tracks, name)) : 0;

  if (*name == '\0' || self->series[gauge].track != 0)
    return;
  /* A total has to be defined before its parts. */
  if (parent != 0 && !g_str_has_suffix (name, "]"))
    define (self, ids, parent - 1, tracks, group);

  self->series[gauge].track = gauge + 1;
  plb_record_encode (&self->definitions, &(PlbRecord){ PLB_RECORD_TRACK, .track = {
                                                                             .id = gauge + 1,
                                                                             .parent = parent,
                                                                             .kind = PLB_TRACK_GAUGE,
                                                                             .name = name,
                                                                             .has_instance = instance >= 0,
                                                                             .instance = MAX (instance, 0),
                                                                             .group = group,
                                                                         } });
}

PlbGaugeWriter *
plb_gauge_writer_new (PlbSink *sink, const char *const *ids, const char *group)
{
  PlbGaugeWriter *self = g_new0 (PlbGaugeWriter, 1);
  g_autoptr (GHashTable) tracks = g_hash_table_new (g_str_hash, g_str_equal);

  self->sink = sink;
  self->n_gauges = g_strv_length ((GStrv) ids);
  self->series = g_new0 (PlbSeries, self->n_gauges);
  self->all_series = g_new (PlbSeries *, self->n_gauges);
  self->n_points = g_new0 (guint, self->n_gauges / GAUGES_PER_CHUNK + 1);
  self->free_ns = g_new0 (gint64, self->n_gauges);
  for (guint i = 0; i < self->n_gauges; i++)
    {
      self->all_series[i] = &self->series[i];
      g_hash_table_insert (tracks, (char *) ids[i], GUINT_TO_POINTER (i + 1));
    }

  for (guint i = 0; i < self->n_gauges; i++)
    define (self, ids, i, tracks, group);
  return self;
}

void
plb_gauge_writer_free (PlbGaugeWriter *self)
{
  for (guint i = 0; i < self->n_gauges; i++)
    plb_series_clear (&self->series[i]);
  g_free (self->series);
  g_free (self->all_series);
  g_free (self->free_ns);
  g_free (self->n_points);
  plb_buffer_clear (&self->definitions);
  plb_buffer_clear (&self->payload);
  g_free (self);
}

gboolean
plb_gauge_writer_add (PlbGaugeWriter *self, guint gauge, gint64 time_ns, double value)
{
  gint64 used_ns = MAX (time_ns, self->free_ns[gauge]);

  if (isnan (value))
    plb_series_add_gap (&self->series[gauge], ZERO_NS + used_ns);
  else
    plb_series_add_double (&self->series[gauge], ZERO_NS + used_ns, value);
  self->free_ns[gauge] = used_ns + 1;
  /* Ranges are half-open, so a point at the very end would be in no chart. */
  self->end_ns = MAX (self->end_ns, used_ns + 1);
  self->is_full |= ++self->n_points[gauge / GAUGES_PER_CHUNK] >= POINTS_PER_CHUNK;
  return used_ns == time_ns;
}

static gboolean
send_chunk (PlbGaugeWriter *self, PlbChunkType type, const PlbBuffer *payload, PlbExtent extent,
            GError **error)
{
  PlbChunk chunk = plb_chunk_over (type, STREAM, self->sequence++, payload, extent);

  return plb_sink_add_chunk (self->sink, &chunk, error);
}

static gboolean
send_record (PlbGaugeWriter *self, PlbChunkType type, const PlbRecord *record, GError **error)
{
  plb_buffer_reset (&self->payload);
  plb_record_encode (&self->payload, record);
  return send_chunk (self, type, &self->payload, (PlbExtent){ 0 }, error);
}

static gboolean
send_definitions (PlbGaugeWriter *self, GError **error)
{
  return send_chunk (self, PLB_CHUNK_RECORDS, &self->definitions, (PlbExtent){ 0 }, error);
}

static gboolean
flush (PlbGaugeWriter *self, GError **error)
{
  if (self->sequence == 0
      && (!send_record (self, PLB_CHUNK_RECORDS, &(PlbRecord){ PLB_RECORD_START, .start.time_ns = ZERO_NS },
                        error)
          || !send_definitions (self, error)))
    return FALSE;

  for (guint first = 0; first < self->n_gauges; first += GAUGES_PER_CHUNK)
    {
      if (self->n_points[first / GAUGES_PER_CHUNK] == 0)
        continue;
      self->n_points[first / GAUGES_PER_CHUNK] = 0;
      plb_buffer_reset (&self->payload);

      PlbExtent extent = plb_counters_encode (&self->payload, self->all_series + first,
                                              MIN (self->n_gauges - first, GAUGES_PER_CHUNK));
      if (!send_chunk (self, PLB_CHUNK_COUNTERS, &self->payload, extent, error))
        return FALSE;
    }
  self->n_rows = 0;
  self->is_full = FALSE;
  return TRUE;
}

gboolean
plb_gauge_writer_end_row (PlbGaugeWriter *self, gint64 time_ns, GError **error)
{
  self->end_ns = MAX (self->end_ns, time_ns);
  return (++self->n_rows < ROWS_PER_CHUNK && !self->is_full) || flush (self, error);
}

gboolean
plb_gauge_writer_finish (PlbGaugeWriter *self, gboolean is_cut, GError **error)
{
  PlbEndRecord end = { ZERO_NS + self->end_ns, is_cut ? PLB_END_CUT_SHORT : PLB_END_DONE };

  /* The second copy of the definitions outlives damage to the first. */
  return flush (self, error) && send_definitions (self, error)
         && send_record (self, PLB_CHUNK_END, &(PlbRecord){ PLB_RECORD_END, .end = end }, error);
}
