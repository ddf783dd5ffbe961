/* An excerpt's file, its streams and its records. */
#include "config.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "capture/edits.h"
#include "capture/page.h"
#include "catalog/decimal.h"
#include "exchange/chunks.h"
#include "exchange/walk/excerpt-private.h"

static void
stream_free (gpointer data)
{
  PlbExcerptStream *stream = data;

  plb_buffer_clear (&stream->records);
  plb_event_encoder_free (stream->rows);
  plb_copy_encoder_free (stream->copies);
  g_free (stream);
}

PlbExcerptStream *
plb_excerpt_get_stream (PlbExcerpt *self, guint32 id)
{
  PlbExcerptStream *stream = g_hash_table_lookup (self->streams, GUINT_TO_POINTER (id));

  if (stream == NULL)
    {
      stream = g_new (PlbExcerptStream, 1);
      *stream = (PlbExcerptStream){ self, id, .rows = plb_event_encoder_new (),
                                    .copies = plb_copy_encoder_new () };
      if (stream->rows == NULL || stream->copies == NULL)
        g_error ("out of memory");
      g_hash_table_insert (self->streams, GUINT_TO_POINTER (id), stream);
    }
  return stream;
}

static void
send_buffer (PlbExcerptStream *stream, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  PlbExcerpt *self = stream->excerpt;
  PlbChunk chunk = plb_chunk_over (type, stream->id, stream->sequence++, payload, extent);

  if (self->error == NULL)
    (stream->id == PLB_HOST_STREAM ? plb_sink_add_host_chunk : plb_sink_add_chunk) (self->sink, &chunk,
                                                                                    &self->error);
  plb_buffer_reset (payload);
}

void
plb_excerpt_send (PlbExcerptStream *stream, PlbChunkType type, PlbExtent extent)
{
  send_buffer (stream, type, &stream->excerpt->payload, extent);
}

void
plb_excerpt_send_rows (PlbExcerptStream *stream, PlbChunkType type, gsize min_size)
{
  if (plb_event_encoder_get_size (stream->rows) >= min_size)
    plb_excerpt_send (stream, type, plb_event_encoder_finish (stream->rows, &stream->excerpt->payload));
}

static void
flush_rows (gpointer id, gpointer stream, gpointer type)
{
  plb_excerpt_send_rows (stream, GPOINTER_TO_UINT (type), 1);
}

void
plb_excerpt_flush_rows (PlbExcerpt *self, PlbChunkType type)
{
  g_hash_table_foreach (self->streams, flush_rows, GUINT_TO_POINTER (type));
}

static void
flush_records (gpointer id, gpointer data, gpointer unused)
{
  PlbExcerptStream *stream = data;

  if (stream->records.size > 0)
    send_buffer (stream, PLB_CHUNK_RECORDS, &stream->records, (PlbExtent){ 0 });
}

void
plb_excerpt_put_record (PlbExcerpt *self, guint32 id, const PlbRecord *record)
{
  PlbExcerptStream *stream = plb_excerpt_get_stream (self, id);

  plb_record_encode (&stream->records, record);
  if (stream->records.size >= PLB_EXCERPT_CHUNK_SIZE)
    flush_records (NULL, stream, NULL);
}

gboolean
plb_excerpt_go_on (gpointer excerpt)
{
  PlbExcerpt *self = excerpt;

  return self->error == NULL
         && !g_cancellable_set_error_if_cancelled (self->export->cancellable, &self->error);
}

/* Returns: the device's time, within the excerpt */
static gint64
confine (const PlbExcerpt *self, gint64 device_ns)
{
  return CLAMP (device_ns, self->zero_ns + self->bounds.start_ns, self->zero_ns + self->bounds.end_ns);
}

/* When in its interval something was lost is not known, so a part of that gets its share. */
static gboolean
cut_loss (const PlbExcerpt *self, PlbLossRecord *loss)
{
  gint64 *counts[] = { &loss->points, &loss->slices, &loss->samples, &loss->lines };
  gint64 start_ns = plb_clamp_time (loss->start_ns);
  gint64 end_ns = MAX (plb_clamp_time (loss->end_ns), start_ns);

  if (start_ns - self->zero_ns >= self->range.end_ns || end_ns - self->zero_ns < self->range.start_ns)
    return FALSE;
  loss->start_ns = confine (self, start_ns);
  loss->end_ns = confine (self, end_ns);
  if (self->range.start_ns <= start_ns - self->zero_ns && self->range.end_ns >= end_ns - self->zero_ns)
    return TRUE;

  double share = (double) (loss->end_ns - loss->start_ns) / (double) (end_ns - start_ns);
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    *counts[i] = (gint64) ceil ((double) plb_clamp_time (*counts[i]) * share);
  return loss->end_ns > loss->start_ns;
}

/* What can be edited comes from the capture itself, which knows of the edits that are not yet saved. */
static gboolean
take_record (guint32 stream, const PlbRecord *original, gpointer user_data)
{
  PlbExcerpt *self = user_data;
  PlbRecord record = *original;
  gboolean is_kept = record.kind == PLB_RECORD_TRACK || record.kind == PLB_RECORD_OWNER
                     || record.kind == PLB_RECORD_CLOCKS || record.kind == PLB_RECORD_JOURNAL
                     || record.kind == PLB_RECORD_SCALING;

  if (record.kind == PLB_RECORD_START)
    {
      record.start.time_ns = confine (self, record.start.time_ns);
      is_kept = TRUE;
    }
  else if (record.kind == PLB_RECORD_MAPPING)
    is_kept = plb_clamp_time (record.mapping.start_ns) - self->zero_ns <= self->range.end_ns;
  else if (record.kind == PLB_RECORD_LOSS)
    is_kept = cut_loss (self, &record.loss);
  else if (record.kind == PLB_RECORD_EXIT)
    {
      is_kept = plb_clamp_time (record.exit.time_ns) - self->zero_ns <= self->range.end_ns;
      record.exit.time_ns = confine (self, record.exit.time_ns);
    }

  if (is_kept)
    plb_excerpt_put_record (self, stream != PLB_INDEX_STREAM ? stream : PLB_HOST_STREAM, &record);
  return plb_excerpt_go_on (self);
}

static void
copy_notes (PlbExcerpt *self)
{
  g_autoptr (GPtrArray) keys = plb_capture_dup_note_keys (self->capture);

  for (guint i = 0; i < keys->len; i++)
    {
      PlbNoteRecord note = { keys->pdata[i], plb_capture_get_note (self->capture, keys->pdata[i]) };
      char origin[PLB_DECIMAL_SIZE];
      gint64 origin_ns = 0;

      if (g_str_equal (note.key, PLB_NOTE_TIME_ORIGIN) && plb_parse_scaled (note.value, 9, &origin_ns))
        {
          plb_print_seconds (origin, plb_wrapping_add (origin_ns, self->bounds.start_ns));
          note.value = origin;
        }
      plb_excerpt_put_record (self, PLB_HOST_STREAM, &(PlbRecord){ PLB_RECORD_NOTE, .note = note });
    }
}

/* Readers work out the warnings of losses and of images again, from those that the excerpt has. */
static void
copy_warnings (PlbExcerpt *self)
{
  static const char *const of_losses[] = { "data-lost", "lines-lost", "samples-lost", NULL };
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (self->capture);
  g_autoptr (GArray) of_images = plb_capture_dup_image_warnings (self->capture);

  for (guint i = 0; i < warnings->len; i++)
    {
      PlbWarning warning = g_array_index (warnings, PlbWarning, i);
      gboolean is_own = !g_strv_contains (of_losses, warning.code);

      for (guint k = 0; k < of_images->len; k++)
        is_own &= g_array_index (of_images, PlbWarning, k).message != warning.message;
      if (is_own)
        plb_excerpt_put_record (
            self, PLB_HOST_STREAM,
            &(PlbRecord){ PLB_RECORD_WARNING, .warning = { warning.code, warning.message, warning.fix } });
    }
}

static void
copy_bookmarks (PlbExcerpt *self)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (self->capture);

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *each = &g_array_index (bookmarks, PlbBookmark, i);
      PlbBookmarkRecord record = { (gint64) each->id, each->time_ns - self->bounds.start_ns, each->name };

      /* A selection is often made from one bookmark to another. */
      if (each->id != 0 && each->time_ns >= self->range.start_ns && each->time_ns <= self->range.end_ns)
        plb_excerpt_put_record (self, PLB_HOST_STREAM,
                                &(PlbRecord){ PLB_RECORD_BOOKMARK, .bookmark = record });
    }
}

/* The first start record in a file is its time zero. */
static void
begin_file (PlbExcerpt *self)
{
  gint64 start_ns = self->zero_ns + self->bounds.start_ns;

  plb_record_encode (&self->payload, &(PlbRecord){ PLB_RECORD_START, .start.time_ns = start_ns });
  plb_excerpt_send (plb_excerpt_get_stream (self, PLB_HOST_STREAM), PLB_CHUNK_RECORDS,
                    (PlbExtent){ .start_ns = start_ns, .end_ns = self->zero_ns + self->bounds.end_ns });
}

/* A gauge's last value holds until its stream ends. Returns: whether the host's stream is whole */
static gboolean
end_streams (PlbExcerpt *self, const GArray *states)
{
  gboolean is_whole = TRUE;

  for (guint i = 0; i < states->len; i++)
    {
      const PlbStreamState *state = &g_array_index (states, PlbStreamState, i);
      PlbEndRecord end = { state->end_ns != G_MININT64 ? confine (self, self->zero_ns + state->end_ns) : 0,
                           state->is_whole ? PLB_END_DONE : PLB_END_CUT_SHORT };

      if (state->id == PLB_HOST_STREAM || state->id == PLB_INDEX_STREAM)
        is_whole &= state->is_whole;
      else
        {
          plb_record_encode (&self->payload, &(PlbRecord){ PLB_RECORD_END, .end = end });
          plb_excerpt_send (plb_excerpt_get_stream (self, state->id), PLB_CHUNK_END,
                            (PlbExtent){ .start_ns = end.time_ns, .end_ns = end.time_ns });
        }
    }
  return is_whole;
}

static void
write_excerpt (PlbExcerpt *self)
{
  char start[PLB_DECIMAL_SIZE];
  char end[PLB_DECIMAL_SIZE];
  g_autoptr (GError) error = NULL;

  begin_file (self);
  if (!plb_capture_scan_records (self->capture, take_record, self, self->export->cancellable, &error)
      && self->error == NULL)
    self->error = g_steal_pointer (&error);
  g_hash_table_foreach (self->streams, flush_records, NULL);

  plb_excerpt_copy_tracks (self);
  plb_excerpt_copy_log (self);
  plb_excerpt_copy_samples (self);
  plb_excerpt_copy_symbols (self);

  /* Reading may have met damage, which adds a warning. */
  copy_notes (self);
  copy_warnings (self);
  copy_bookmarks (self);
  g_hash_table_foreach (self->streams, flush_records, NULL);
  plb_print_seconds (start, self->bounds.start_ns);
  plb_print_seconds (end, self->bounds.end_ns);
  plb_sink_log (self->sink, _ ("Saved from another capture, where this runs from %s s to %s s"), start, end);

  g_autoptr (GArray) states = plb_capture_dup_streams (self->capture);
  gboolean is_whole = end_streams (self, states);
  if (plb_excerpt_go_on (self))
    plb_sink_close_and_keep (self->sink, !is_whole, &self->error);
}

gboolean
plb_excerpt_save (const PlbExport *export, const char *path, gboolean overwrite, GError **error)
{
  gint64 duration_ns = plb_capture_get_info (export->capture).duration_ns;
  gint64 start_ns = CLAMP (export->range.start_ns, 0, duration_ns);
  PlbExcerpt self = {
    export,
    export->capture,
    export->range,
    { start_ns, CLAMP (export->range.end_ns, start_ns, duration_ns) },
    plb_capture_get_zero (export->capture),
    plb_sink_new (),
    g_hash_table_new_full (NULL, NULL, NULL, stream_free),
  };

  if (plb_capture_is_at (export->capture, path))
    {
      g_autofree char *name = g_filename_display_name (path);

      g_set_error (&self.error, G_IO_ERROR, G_IO_ERROR_FAILED,
                   _ ("%s is the capture that is being exported. Choose another name."), name);
    }
  else if (plb_sink_open (self.sink, path, overwrite, &self.error))
    write_excerpt (&self);

  plb_sink_free (self.sink);
  g_hash_table_unref (self.streams);
  plb_buffer_clear (&self.payload);
  if (self.error != NULL)
    g_propagate_error (error, self.error);
  return self.error == NULL;
}

gboolean
plb_excerpt_export (const PlbExport *export, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("plumbline-XXXXXX", error);

  if (folder == NULL)
    return FALSE;

  g_autoptr (GFile) file = g_file_new_build_filename (folder, "range" PLB_CAPTURE_SUFFIX, NULL);
  g_autoptr (GFileInputStream) saved = plb_excerpt_save (export, g_file_peek_path (file), FALSE, error)
                                           ? g_file_read (file, export->cancellable, error)
                                           : NULL;

  g_file_delete (file, NULL, NULL);
  g_rmdir (folder);
  return saved != NULL
         && g_output_stream_splice (export->stream, G_INPUT_STREAM (saved), G_OUTPUT_STREAM_SPLICE_NONE,
                                    export->cancellable, error)
                >= 0;
}
