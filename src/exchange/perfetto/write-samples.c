/* Stack samples. Perfetto has one event to a sequence, and weighs by the steps of a count on each core. */
#include "exchange/perfetto/writer-private.h"

typedef struct
{
  const PlbTrack *track;
  char *event;
  Pf__Timebase timebase;
  Pf__SampleDefaults sample_defaults;
  Pf__Defaults defaults;
  PfInterner *interner;
  GHashTable *counts; /* core → guint64 */
} Series;

typedef struct
{
  PfWriter *writer;
  GHashTable *series;
} Samples;

static guint
hash_series (gconstpointer series)
{
  return g_str_hash (((const Series *) series)->event) + g_direct_hash (((const Series *) series)->track);
}

static gboolean
series_equal (gconstpointer a, gconstpointer b)
{
  const Series *first = a;
  const Series *second = b;

  return first->track == second->track && g_str_equal (first->event, second->event);
}

static void
series_free (gpointer data)
{
  Series *series = data;

  plb_pf_interner_free (series->interner);
  g_hash_table_unref (series->counts);
  g_free (series->event);
  g_free (series);
}

static Series *
get_series (Samples *self, const PlbWalkSample *sample)
{
  Series *series = g_hash_table_lookup (self->series, &(Series){ sample->track, (char *) sample->event });

  if (series != NULL)
    return series;

  const PfWrittenTrack *track = g_hash_table_lookup (self->writer->tracks, sample->track);
  series = g_new (Series, 1);
  *series = (Series){ sample->track,
                      g_strdup (sample->event),
                      PF__TIMEBASE__INIT,
                      PF__SAMPLE_DEFAULTS__INIT,
                      PF__DEFAULTS__INIT,
                      plb_pf_interner_new (self->writer, &series->defaults),
                      g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  series->timebase.name = series->event;
  if (plb_pf_find_counter (series->event) != 0)
    PF_SET (series->timebase, counter, plb_pf_find_counter (series->event));
  if (track != NULL)
    PF_SET (series->sample_defaults, own_track_uuid, track->uuid);
  series->sample_defaults.timebase = &series->timebase;
  series->defaults.samples = &series->sample_defaults;
  g_hash_table_add (self->series, series);
  return series;
}

/* A sample whose core is unknown counts as core 0's. */
static guint64
count_up (Series *series, const PlbWalkSample *sample)
{
  guint64 *count = g_hash_table_lookup (series->counts, GINT_TO_POINTER (MAX (sample->core, 0)));

  if (count == NULL)
    g_hash_table_insert (series->counts, GINT_TO_POINTER (MAX (sample->core, 0)),
                         count = g_new0 (guint64, 1));
  return *count += sample->weight;
}

static gboolean
write_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Samples *self = user_data;
  Series *series = get_series (self, sample);
  const PfOwner *owner = plb_pf_find_owner (self->writer, sample->owner);
  Pf__PerfSample message = PF__PERF_SAMPLE__INIT;
  Pf__Packet packet = PF__PACKET__INIT;
  gsize depth = 0;

  plb_pf_interner_begin (series->interner);

  PlbFrame *frames = plb_pf_arena_alloc (&self->writer->arena, sample->n_frames * sizeof *frames);
  for (guint i = 0; i < sample->n_frames; i++)
    if (!sample->frames[i]->is_inlined)
      frames[depth++] = sample->frames[i]->place;
  if (depth > 0)
    PF_SET (message, callstack_iid, plb_pf_intern_stack (series->interner, frames, depth));
  if (sample->core >= 0)
    PF_SET (message, cpu, (guint32) sample->core);
  if (owner != NULL)
    {
      PF_SET (message, pid, (guint32) (owner->owner.pid != 0 ? owner->owner.pid : owner->owner.tid));
      PF_SET (message, tid, (guint32) (owner->owner.tid != 0 ? owner->owner.tid : owner->owner.pid));
      if (owner->is_ambiguous || owner->owner.pid == 0 || owner->owner.tid == 0)
        PF_SET (message, own_thread_uuid, owner->uuid);
    }
  PF_SET (message, count, count_up (series, sample));
  packet.perf_sample = &message;
  self->writer->n_done++;
  return plb_pf_interner_send (series->interner, &packet, sample->time_ns);
}

void
plb_pf_write_samples (PfWriter *self)
{
  const PlbExport *export = self->export;
  g_autoptr (GHashTable) series = g_hash_table_new_full (hash_series, series_equal, series_free, NULL);
  g_autoptr (GError) error = NULL;

  plb_walk_samples (self->capture, export->range, export->thread, write_sample, &(Samples){ self, series },
                    export->cancellable, &error);
  plb_pf_fail (self, &error);
}
