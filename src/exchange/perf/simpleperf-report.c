/* What "simpleperf report-sample --protobuf" writes. Its files and threads follow the samples that refer to
 * them, so samples and switches wait in a sorter until the end. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/sorter.h"
#include "exchange/formats.h"
#include "exchange/perf/outlet.h"
#include "exchange/perf/perf-private.h"
#include "exchange/perf/simpleperf.pb-c.h"
#include "exchange/perfetto/wire.h"

#define MAGIC "SIMPLEPERF"
#define HEADER_SIZE 12
#define VERSION 1
#define SORTER_SIZE (32u << 20)
#define MAX_SILENT_PERIODS 20
#define MAX_FRAMES (1u << 22)

typedef struct
{
  const char *name;
  guint32 track;
  gboolean is_leaving;
} Event;

typedef struct
{
  PlbBuilder *builder;
  PfArena arena;
  PlbPerfOutlet outlet;
  PlbSorter *sorter;
  GStringChunk *strings;
  GArray *events;
  GHashTable *files; /* id → GArray of frames: that of unnamed code, then one for each symbol */
  gsize n_frames;
  GArray *stack;
  GHashTable *running; /* thread → when it was last seen on a core */
  gint64 period_ns;    /* between samples, if a clock sets them off */
  guint64 n_lost;
  PlbRange span;
} Report;

static void
report_clear (Report *self)
{
  plb_pf_arena_clear (&self->arena);
  plb_perf_outlet_clear (&self->outlet);
  plb_sorter_free (self->sorter);
  g_string_chunk_free (self->strings);
  g_array_unref (self->events);
  g_hash_table_unref (self->files);
  g_array_unref (self->stack);
  g_hash_table_unref (self->running);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, report_clear)

/* Returns: (transfer none) (nullable): valid until the next call */
static const Plb__Simpleperf__Record *
unpack (Report *self, PlbCursor bytes)
{
  plb_pf_arena_reset (&self->arena);
  return plb_pf_arena_unpack (&self->arena, &plb__simpleperf__record__descriptor, bytes);
}

static void
take_file (Report *self, const Plb__Simpleperf__File *file)
{
  const char *path = plb_perf_get_shown_path (file->path != NULL ? file->path : "");

  /* simpleperf's word for an address in no mapping. */
  if (*path == '\0' || g_str_equal (path, "unknown"))
    return;
  if (self->n_frames + file->n_symbols >= MAX_FRAMES)
    {
      plb_builder_skip (self->builder, _ ("names of code past the limit of 4,194,304"), file->n_symbols + 1);
      return;
    }

  GArray *frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 frame = plb_builder_get_frame (
      self->builder, plb_builder_get_image (self->builder, path, PLB_BUILD_ID_NAMES_ONLY), 0);

  g_array_append_val (frames, frame);
  for (gsize i = 0; i < file->n_symbols; i++)
    {
      frame = plb_builder_get_named_frame (self->builder, path, &(PlbSourceFrame){ file->symbols[i] });
      g_array_append_val (frames, frame);
    }
  self->n_frames += frames->len;
  g_hash_table_insert (self->files, GUINT_TO_POINTER (file->id), frames);
}

static void
take_about (Report *self, const Plb__Simpleperf__About *about)
{
  for (gsize i = 0; i < about->n_events && self->events->len < PLB_PERF_MAX_EVENTS; i++)
    {
      g_autofree char *name = plb_perf_dup_event_name (about->events[i]);
      gboolean is_leaving = about->traces_off_cpu && g_str_equal (name, PLB_PERF_SWITCH_EVENT);
      Event event = { is_leaving ? PLB_PERF_OFF_CPU_EVENT : g_string_chunk_insert (self->strings, name),
                      .is_leaving = is_leaving };

      g_array_append_val (self->events, event);
    }
  if (about->app != NULL && *about->app != '\0')
    plb_builder_note (self->builder, PLB_NOTE_TARGET_NAME, about->app);
}

static guint64
find_frame (Report *self, const Plb__Simpleperf__Sample__Frame *frame)
{
  GArray *frames = g_hash_table_lookup (self->files, GUINT_TO_POINTER (frame->file));
  guint index = (guint) frame->symbol + 1;

  if (frames == NULL)
    return plb_builder_get_frame (self->builder, 0, frame->address);
  return g_array_index (frames, guint64, index < frames->len ? index : 0);
}

static void
add_sample (Report *self, gint64 time_ns, const Plb__Simpleperf__Sample *sample)
{
  Event unnamed = { "samples" };
  Event *event
      = sample->event < self->events->len ? &g_array_index (self->events, Event, sample->event) : &unnamed;
  guint depth = (guint) MIN (sample->n_frames, PLB_MAX_STACK_DEPTH);
  guint64 *frames = (guint64 *) g_array_set_size (self->stack, depth + 1)->data;

  if (event->track == 0)
    event->track = plb_perf_outlet_get_track (&self->outlet, event->name);
  for (guint i = 0; i < depth; i++)
    frames[i] = find_frame (self, sample->frames[i]);
  if (sample->unwinding != NULL && sample->unwinding->error != 0)
    frames[depth++] = PLB_FRAME_CUT_OFF;

  PlbStackCopy copy = { { event->track,
                          plb_builder_get_thread (self->builder, 0, sample->tid),
                          -1,
                          time_ns,
                          event->name,
                          sample->has_weight ? sample->weight : 1,
                          { frames, depth } } };
  gint64 *seen_ns = g_hash_table_lookup (self->running, GUINT_TO_POINTER (copy.sample.owner));

  if (seen_ns != NULL)
    *seen_ns = time_ns;
  if (g_str_has_suffix (event->name, "-clock"))
    self->period_ns = (gint64) MIN (sample->weight, G_MAXINT32);
  plb_perf_outlet_add (&self->outlet, &copy, event->is_leaving);
}

static void
add_switch (Report *self, gint64 time_ns, const Plb__Simpleperf__Switch *change)
{
  guint32 thread = plb_builder_get_thread (self->builder, 0, change->tid);

  if (!change->is_in)
    {
      g_hash_table_remove (self->running, GUINT_TO_POINTER (thread));
      plb_builder_switch_out (self->builder, time_ns, PLB_LEFT_SLEEPING, thread);
      return;
    }
  g_hash_table_insert (self->running, GUINT_TO_POINTER (thread), g_memdup2 (&time_ns, sizeof time_ns));
  plb_perf_outlet_resume (&self->outlet, thread, time_ns);
  plb_builder_switch_in (self->builder, time_ns, -1, thread);
}

/* A report has no record of an exit, nor of the switch that follows it. But a thread that runs is sampled. */
static void
end_if_silent (gpointer thread, gpointer value, gpointer user_data)
{
  Report *self = user_data;
  gint64 seen_ns = *(gint64 *) value;

  if (self->period_ns > 0 && self->span.end_ns - seen_ns > MAX_SILENT_PERIODS * self->period_ns)
    plb_builder_switch_out (self->builder, seen_ns, PLB_LEFT_DEAD, GPOINTER_TO_UINT (thread));
}

static gboolean
take_in_order (gint64 time_ns, PlbCursor bytes, gpointer user_data)
{
  Report *self = user_data;
  const Plb__Simpleperf__Record *record = unpack (self, bytes);

  if (record != NULL && record->sample != NULL)
    add_sample (self, time_ns, record->sample);
  else if (record != NULL && record->context_switch != NULL)
    add_switch (self, time_ns, record->context_switch);
  return plb_builder_check (self->builder, NULL);
}

static gboolean
take_record (Report *self, const Plb__Simpleperf__Record *record, const PlbBuffer *bytes, GError **error)
{
  if (record->sample != NULL || record->context_switch != NULL)
    {
      guint64 time = record->sample != NULL ? record->sample->time : record->context_switch->time;

      if (time < PLB_PERF_MAX_TIME)
        {
          self->span = (PlbRange){ MIN (self->span.start_ns, (gint64) time),
                                   MAX (self->span.end_ns, (gint64) time) };
          return plb_sorter_add (self->sorter, (gint64) time, bytes, error);
        }
      plb_builder_skip (self->builder, _ ("events with impossible times"), 1);
    }
  else if (record->file != NULL)
    take_file (self, record->file);
  else if (record->thread != NULL)
    plb_builder_name_owner (self->builder,
                            plb_builder_get_thread (self->builder, record->thread->pid, record->thread->tid),
                            record->thread->name);
  else if (record->about != NULL)
    take_about (self, record->about);
  else if (record->totals != NULL)
    self->n_lost = record->totals->lost;
  else
    plb_builder_skip (self->builder, _ ("records of unknown kinds"), 1);
  return plb_builder_check (self->builder, error);
}

static gboolean
read_records (Report *self, PlbInput *input, GError **error)
{
  for (;;)
    {
      gsize left;
      const guint8 *at = plb_input_peek (input, 4, &left);
      gsize size = left >= 4 ? plb_load_le (at, 4) : G_MAXUINT32;
      const Plb__Simpleperf__Record *record = NULL;

      if (size == 0)
        return TRUE;
      if (size <= PLB_INPUT_MAX_RECORD - 4
          && (at = plb_input_peek (input, size + 4, &left), left >= size + 4))
        record = unpack (self, plb_cursor_over (at + 4, size));
      if (record == NULL)
        break;
      if (!take_record (self, record, &(PlbBuffer){ (guint8 *) at + 4, size }, error))
        return FALSE;
      plb_input_skip (input, size + 4);
    }

  g_autofree char *message = g_strdup_printf (_ ("The report is cut off or damaged at byte %llu. It has its "
                                                 "functions’ and threads’ names at its end."),
                                              (unsigned long long) plb_input_tell (input));
  plb_builder_mark_cut (self->builder, message);
  return plb_input_check (input, error);
}

static gboolean
recognises (const guint8 *head, gsize size)
{
  /* The version's high byte keeps text out. */
  return size >= HEADER_SIZE && memcmp (head, MAGIC, strlen (MAGIC)) == 0 && head[HEADER_SIZE - 1] == 0;
}

static gboolean
read_report (PlbInput *input, PlbBuilder *builder, GError **error)
{
  gsize size;
  const guint8 *head = plb_input_peek (input, HEADER_SIZE, &size);

  if (!plb_input_check (input, error))
    return FALSE;
  if (!recognises (head, size) || head[strlen (MAGIC)] != VERSION)
    return plb_perf_refuse (error,
                            _ ("It is not version 1 of simpleperf’s report. Open the perf.data that it "
                               "was made from."));
  plb_input_skip (input, HEADER_SIZE);

  g_auto (Report) self = {
    builder,
    .sorter = plb_sorter_new (SORTER_SIZE),
    .strings = g_string_chunk_new (256),
    .events = g_array_new (FALSE, FALSE, sizeof (Event)),
    .files = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
    .stack = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .running = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .span = { G_MAXINT64, 0 },
  };

  plb_perf_outlet_init (&self.outlet, builder);
  if (!read_records (&self, input, error)
      || !plb_sorter_drain (self.sorter, G_MAXINT64, take_in_order, &self, error))
    return FALSE;
  g_hash_table_foreach (self.running, end_if_silent, &self);
  plb_perf_outlet_finish (&self.outlet, self.span.end_ns);
  /* It does not say when. */
  plb_perf_outlet_lose (&self.outlet, self.span.end_ns, self.span.end_ns, self.n_lost);
  return plb_builder_check (builder, error);
}

const PlbImporter plb_simpleperf_report_importer
    = { "simpleperf-report", N_ ("simpleperf report"), recognises, read_report };
