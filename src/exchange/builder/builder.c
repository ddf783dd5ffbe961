/* A builder's life, and what it says about the whole. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/contents.h"
#include "capture/keys.h"
#include "catalog/decimal.h"
#include "exchange/builder/builder-private.h"

#define SORTER_SIZE (64u << 20)
/* A file chooses the names of what is skipped. */
#define MAX_SKIPPED_KINDS 1000
#define MAX_LISTED_KINDS 12
/* Each takes memory in every reader of the capture. */
#define MAX_POSTPONED 100000
/* Of the names of threads, tracks and code. */
#define MAX_KEPT_SIZE (384u << 20)
#define KEPT_OVERHEAD 24

PlbBuilder *
plb_builder_new (PlbSink *sink, guint32 stream, PlbBuildMode mode, GCancellable *cancellable)
{
  PlbBuilder *self = g_new (PlbBuilder, 1);

  *self = (PlbBuilder){
    sink,
    stream,
    mode,
    cancellable != NULL ? g_object_ref (cancellable) : NULL,
    .strings = g_string_chunk_new (4096),
    .kept = g_hash_table_new (g_str_hash, g_str_equal),
    .max_kept_size = MAX_KEPT_SIZE,
    .span = { PLB_BUILDER_MAX_NS, -PLB_BUILDER_MAX_NS },
    .limit = { G_MININT64, G_MAXINT64 },
    .postponed = g_array_new (FALSE, FALSE, sizeof (PlbRecord)),
    .warned = g_hash_table_new (NULL, NULL),
    .skipped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .sorter = plb_sorter_new (SORTER_SIZE),
    .by_track = mode == PLB_BUILD_WHOLE ? plb_sorter_new (SORTER_SIZE / 2) : NULL,
    .latest_ns = G_MININT64,
    .earliest_ordered_ns = G_MAXINT64,
    .latest_ordered_ns = G_MININT64,
    .late = { G_MAXINT64, G_MININT64 },
    .arguments = g_array_new (FALSE, FALSE, sizeof (PlbArgument)),
    .flows = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .frames = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .owners = g_array_new (FALSE, FALSE, sizeof (PlbBuilderOwner)),
    .processes = g_hash_table_new (NULL, NULL),
    .threads = g_hash_table_new (NULL, NULL),
    .members = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .tracks = g_ptr_array_new_with_free_func (plb_builder_track_free),
    .tracks_by_key = g_hash_table_new_full (plb_builder_track_hash, plb_builder_track_equal, g_free, NULL),
    .track_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .waiting_series = g_ptr_array_new (),
    .cores = g_array_new (FALSE, TRUE, sizeof (PlbBuilderCore)),
    .code = plb_builder_code_new (),
    .slices = plb_event_encoder_new (),
    .lines = plb_event_encoder_new (),
  };
  if (self->slices == NULL || self->lines == NULL)
    g_error ("out of memory");
  plb_builder_init_slices (self);
  return self;
}

void
plb_builder_free (PlbBuilder *self)
{
  plb_builder_clear_slices (self);
  g_clear_object (&self->cancellable);
  g_clear_error (&self->error);
  g_array_unref (self->postponed);
  g_hash_table_unref (self->warned);
  g_hash_table_unref (self->skipped);
  plb_sorter_free (self->sorter);
  g_clear_pointer (&self->by_track, plb_sorter_free);
  plb_buffer_clear (&self->row);
  plb_buffer_clear (&self->scratch);
  g_array_unref (self->arguments);
  g_array_unref (self->flows);
  g_array_unref (self->frames);
  g_array_unref (self->owners);
  g_hash_table_unref (self->processes);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->members);
  g_ptr_array_unref (self->tracks);
  g_hash_table_unref (self->tracks_by_key);
  g_hash_table_unref (self->track_ids);
  g_ptr_array_unref (self->waiting_series);
  g_array_unref (self->cores);
  plb_builder_code_free (self->code);
  plb_buffer_clear (&self->records);
  plb_buffer_clear (&self->payload);
  plb_event_encoder_free (self->slices);
  plb_event_encoder_free (self->lines);
  g_clear_pointer (&self->blocks, plb_block_builder_free);
  g_clear_pointer (&self->mappings, g_array_unref);
  g_clear_pointer (&self->copies, plb_copy_encoder_free);
  g_hash_table_unref (self->kept);
  g_string_chunk_free (self->strings);
  g_free (self);
}

const char *
plb_builder_keep_anyway (PlbBuilder *self, const char *text)
{
  char *kept = g_hash_table_lookup (self->kept, text);

  if (kept == NULL)
    {
      self->kept_size += strlen (text) + KEPT_OVERHEAD;
      g_hash_table_add (self->kept, kept = g_string_chunk_insert (self->strings, text));
    }
  return kept;
}

const char *
plb_builder_keep (PlbBuilder *self, const char *text)
{
  g_autofree char *cut = text != NULL && strnlen (text, PLB_BUILDER_MAX_TEXT) == PLB_BUILDER_MAX_TEXT
                             ? g_strndup (text, PLB_BUILDER_MAX_TEXT)
                             : NULL;

  text = cut != NULL ? cut : text != NULL ? text : "";

  /* What is said of the whole comes last, and must still fit. */
  if (self->kept_size > self->max_kept_size && !self->is_finishing && *text != '\0'
      && !g_hash_table_contains (self->kept, text))
    {
      plb_builder_skip (self, _ ("names past the limit of 384 MB"), 1);
      return "?";
    }
  return plb_builder_keep_anyway (self, text);
}

gboolean
plb_builder_check (PlbBuilder *self, GError **error)
{
  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

guint64
plb_builder_count_events (PlbBuilder *self)
{
  return self->n_events;
}

gint64
plb_builder_get_latest_time (PlbBuilder *self)
{
  return self->latest_ns;
}

void
plb_builder_cover (PlbBuilder *self, gint64 start_ns, gint64 end_ns)
{
  if (start_ns <= -PLB_BUILDER_MAX_NS || end_ns >= PLB_BUILDER_MAX_NS || start_ns > end_ns)
    return;
  self->span = (PlbRange){ MIN (self->span.start_ns, start_ns), MAX (self->span.end_ns, end_ns) };
}

PlbRange
plb_builder_get_span (PlbBuilder *self)
{
  return self->span;
}

gboolean
plb_builder_fix_span (PlbBuilder *self, PlbRange span)
{
  /* Events that lie far outside would not survive the shift to the capture's times. */
  gboolean is_near
      = self->span.start_ns > self->span.end_ns
        || (self->span.start_ns > -PLB_BUILDER_MAX_NS / 8 && self->span.end_ns < PLB_BUILDER_MAX_NS / 8);

  plb_builder_cover (self, span.start_ns, span.end_ns);
  self->is_span_fixed = self->mode == PLB_BUILD_WHOLE && is_near && span.start_ns > 0
                        && span.start_ns <= span.end_ns && span.end_ns < PLB_BUILDER_MAX_NS / 8;
  if (self->is_span_fixed)
    self->span = span;
  return self->is_span_fixed;
}

void
plb_builder_limit (PlbBuilder *self, PlbRange range)
{
  self->limit = range;
}

static void
postpone (PlbBuilder *self, PlbRecord record)
{
  g_array_append_val (self->postponed, record);
}

void
plb_builder_set_machine (PlbBuilder *self, const char *arch, const char *kernel, guint n_cores)
{
  self->start = (PlbStartRecord){ .arch = plb_builder_keep (self, arch),
                                  .kernel = plb_builder_keep (self, kernel),
                                  .n_cores = n_cores };
}

void
plb_builder_set_clocks (PlbBuilder *self, const PlbClocksRecord *clocks)
{
  if (self->mode == PLB_BUILD_WHOLE && self->postponed->len < MAX_POSTPONED)
    postpone (self, (PlbRecord){ PLB_RECORD_CLOCKS, .clocks = *clocks });
}

void
plb_builder_note (PlbBuilder *self, const char *key, const char *value)
{
  if (self->mode == PLB_BUILD_WHOLE && self->postponed->len < MAX_POSTPONED)
    postpone (self, (PlbRecord){ PLB_RECORD_NOTE,
                                 .note = { plb_builder_keep (self, key), plb_builder_keep (self, value) } });
}

void
plb_builder_add_bookmark (PlbBuilder *self, gint64 time_ns, const char *name)
{
  if (self->postponed->len >= MAX_POSTPONED || self->mode != PLB_BUILD_WHOLE)
    plb_builder_skip (self, _ ("bookmarks"), 1);
  else
    postpone (self, (PlbRecord){ PLB_RECORD_BOOKMARK, .bookmark = { self->postponed->len + 1, time_ns,
                                                                    plb_builder_keep (self, name) } });
}

void
plb_builder_add_loss (PlbBuilder *self, const PlbLossRecord *loss)
{
  /* In place of a reader's own, which is about a recording's link. */
  if (self->mode == PLB_BUILD_WHOLE && loss->slices > 0)
    plb_builder_warn (self, "data-lost", _ ("The trace lacks some events. The timeline marks where."),
                      _ ("Give the tracer a larger buffer, or trace fewer kinds of event."));
  plb_builder_keep_track (self, (guint32) loss->track);
  if (self->postponed->len >= MAX_POSTPONED)
    plb_builder_skip (self, _ ("marks of lost data"), 1);
  else
    postpone (self, (PlbRecord){ PLB_RECORD_LOSS, .loss = *loss });
}

void
plb_builder_warn (PlbBuilder *self, const char *code, const char *message, const char *fix)
{
  code = plb_builder_keep (self, code);
  if (g_hash_table_add (self->warned, (char *) code))
    postpone (self, (PlbRecord){ PLB_RECORD_WARNING, .warning = { code, plb_builder_keep (self, message),
                                                                  plb_builder_keep (self, fix) } });
}

void
plb_builder_mark_cut (PlbBuilder *self, const char *message)
{
  self->is_cut = TRUE;
  plb_builder_warn (
      self, "import-incomplete", message,
      _ ("What could be read is here. Copy the file again, or stop the tracer before copying it."));
}

void
plb_builder_skip (PlbBuilder *self, const char *what, guint64 count)
{
  guint64 *total = g_hash_table_lookup (self->skipped, what);

  if (count == 0)
    return;
  if (total == NULL && g_hash_table_size (self->skipped) >= MAX_SKIPPED_KINDS)
    total = g_hash_table_lookup (self->skipped, what = _ ("other items"));
  if (total == NULL)
    g_hash_table_insert (self->skipped, g_strndup (what, 200), total = g_new0 (guint64, 1));
  *total += count;
}

static guint64
get_skipped (PlbBuilder *self, const char *what)
{
  return *(guint64 *) g_hash_table_lookup (self->skipped, what);
}

static int
compare_most_first (gconstpointer a, gconstpointer b, gpointer self)
{
  int order = PLB_COMPARE (get_skipped (self, b), get_skipped (self, a));

  return order != 0 ? order : strcmp (a, b);
}

/* The warning has the largest counts, and the Capture Log all. */
static void
tell_skipped (PlbBuilder *self)
{
  g_autoptr (GList) kinds
      = g_list_sort_with_data (g_hash_table_get_keys (self->skipped), compare_most_first, self);
  g_autoptr (GString) list = g_string_new (NULL);
  unsigned long long n_others = 0;
  guint n_kinds = 0;

  for (GList *kind = kinds; kind != NULL; kind = kind->next)
    {
      unsigned long long count = get_skipped (self, kind->data);

      plb_sink_log (self->sink, _ ("Left out: %s (%llu)"), (char *) kind->data, count);
      if (n_kinds++ < MAX_LISTED_KINDS)
        g_string_append_printf (list, "%s%s (%llu)", list->len > 0 ? "; " : "", (char *) kind->data, count);
      else
        n_others += count;
    }
  if (n_others > 0)
    g_string_append_printf (list, "; %s (%llu)", _ ("others, which the Capture Log lists"), n_others);

  g_autofree char *message = g_strdup_printf (_ ("Some of the trace was left out: %s."), list->str);
  if (kinds != NULL)
    plb_builder_warn (self, "import-skipped", message, _ ("To see those, use the tracer's own viewer."));
}

void
plb_builder_count_late (PlbBuilder *self, gint64 time_ns)
{
  self->n_late++;
  self->late = (PlbRange){ MIN (self->late.start_ns, time_ns), MAX (self->late.end_ns, time_ns) };
}

static void
tell_late (PlbBuilder *self)
{
  if (self->n_late == 0 || self->mode != PLB_BUILD_JOINED)
    return;

  double zero_ns = (double) plb_capture_get_zero (plb_sink_get_capture (self->sink));
  g_autofree char *message = g_strdup_printf (_ ("Events from %.1f s to %.1f s arrived too late to be put in "
                                                 "order (%llu). Scheduling and counters lack "
                                                 "those, and markers from then on may be nested wrongly."),
                                              MAX ((double) self->late.start_ns - zero_ns, 0) / 1e9,
                                              MAX ((double) self->late.end_ns - zero_ns, 0) / 1e9,
                                              (unsigned long long) self->n_late);
  plb_builder_warn (self, "trace-late", message, _ ("Record again, with fewer sources if it recurs."));
}

static void
write_postponed (PlbBuilder *self)
{
  for (guint i = 0; i < self->postponed->len; i++)
    {
      PlbRecord record = g_array_index (self->postponed, PlbRecord, i);

      if (record.kind == PLB_RECORD_BOOKMARK)
        record.bookmark.time_ns = plb_builder_shift (self, record.bookmark.time_ns) - self->start.time_ns;
      else if (record.kind == PLB_RECORD_CLOCKS)
        record.clocks.monotonic_ns = plb_builder_shift (self, record.clocks.monotonic_ns);
      else if (record.kind == PLB_RECORD_LOSS)
        {
          if (record.loss.start_ns >= self->limit.end_ns || record.loss.end_ns < self->limit.start_ns)
            continue;
          record.loss.start_ns = plb_builder_shift (self, record.loss.start_ns);
          record.loss.end_ns = plb_builder_shift (self, record.loss.end_ns);
        }
      plb_builder_write_record (self, &record);
    }
  g_array_set_size (self->postponed, 0);
}

static void
write_events (PlbBuilder *self, gint64 time_ns, PlbProgressFunc progress, gpointer user_data)
{
  plb_builder_begin_stream (self);
  plb_builder_write_owners (self, FALSE);
  plb_builder_write_tracks (self, FALSE);
  plb_builder_write_mappings (self);
  plb_builder_drain (self, time_ns, progress, user_data);
  if (time_ns > self->limit.start_ns)
    plb_builder_put_early_points (self);
  plb_builder_release_slices (self);
}

gboolean
plb_builder_flush (PlbBuilder *self, gint64 time_ns, GError **error)
{
  g_return_val_if_fail (self->mode == PLB_BUILD_JOINED, FALSE);

  write_events (self, time_ns, NULL, NULL);
  write_postponed (self);
  plb_builder_send_all (self);
  return plb_builder_check (self, error);
}

static void
note_origin (PlbBuilder *self)
{
  char origin[PLB_DECIMAL_SIZE];

  plb_print_seconds (origin, self->span.start_ns);
  plb_builder_note (self, PLB_NOTE_TIME_ORIGIN, origin);
}

/* Returns: 0 for a stream that has no time */
static gint64
find_end (PlbBuilder *self)
{
  if (self->mode == PLB_BUILD_JOINED && self->limit.end_ns != G_MAXINT64)
    return self->limit.end_ns;
  return self->span.start_ns <= self->span.end_ns ? MIN (self->span.end_ns, self->limit.end_ns) : 0;
}

gboolean
plb_builder_finish (PlbBuilder *self, PlbProgressFunc progress, gpointer user_data, GError **error)
{
  if (!plb_builder_check (self, error))
    return FALSE;

  self->is_finishing = TRUE;
  write_events (self, G_MAXINT64, progress, user_data);
  plb_builder_end_switches (self, find_end (self));
  plb_builder_end_tally (self, find_end (self));
  plb_builder_send_all (self);
  plb_builder_send_by_track (self, progress, user_data);
  plb_builder_write_symbols (self);
  note_origin (self);
  tell_skipped (self);
  tell_late (self);
  write_postponed (self);
  /* The second copy of the definitions outlives damage to the first. */
  plb_builder_write_owners (self, TRUE);
  plb_builder_write_tracks (self, TRUE);
  plb_builder_send_all (self);

  PlbEndRecord end
      = { plb_builder_shift (self, find_end (self)), self->is_cut ? PLB_END_CUT_SHORT : PLB_END_DONE };
  plb_record_encode (&self->payload, &(PlbRecord){ PLB_RECORD_END, .end = end });
  plb_builder_send (self, PLB_CHUNK_END, (PlbExtent){ 0 });
  return plb_builder_check (self, error);
}
