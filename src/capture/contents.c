#include "capture/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "capture/block-codec.h"
#include "capture/capture-private.h"
#include "capture/scanner.h"

gint64
plb_capture_get_zero (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->zero_ns;
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

GArray *
plb_capture_dup_owners (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *owners = g_array_new (FALSE, FALSE, sizeof (guint64));
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->owners);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    g_array_append_vals (owners, key, 1);
  g_array_sort (owners, compare_keys);
  return owners;
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
plb_capture_dup_note_keys (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GPtrArray *keys = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->notes);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    g_ptr_array_add (keys, key);
  g_ptr_array_sort (keys, compare_texts);
  return keys;
}

gboolean
plb_capture_is_at (PlbCapture *self, const char *path)
{
  PLB_CAPTURE_LOCK (self);
  struct stat ours;
  struct stat named;

  return fstat (plb_store_get_file (self->store), &ours) == 0 && stat (path, &named) == 0
         && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino;
}

GArray *
plb_capture_dup_streams (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *states = g_array_new (FALSE, FALSE, sizeof (PlbStreamState));
  GHashTableIter iter;
  PlbStream *stream;

  g_hash_table_iter_init (&iter, self->streams);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &stream))
    {
      PlbStreamState state = { stream->id, stream->has_time ? stream->end_ns - self->zero_ns : G_MININT64,
                               stream->ended && !stream->cut_short && !self->damaged };

      g_array_append_val (states, state);
    }
  return states;
}

guint64
plb_track_get_key (const PlbTrack *track)
{
  return track->expression == NULL ? ((const PlbTrackState *) track)->key : 0;
}

const PlbTrack *
plb_capture_get_track_by_key (PlbCapture *self, guint64 key)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = g_hash_table_lookup (self->track_states, &key);

  return state != NULL && state->is_defined ? &state->track : NULL;
}

typedef struct
{
  PlbStoredRecordFunc func;
  gpointer user_data;
  guint32 stream;
  gboolean is_stopped;
} RecordScan;

static void
take_record (const PlbRecord *record, void *user_data)
{
  RecordScan *scan = user_data;

  scan->is_stopped = scan->is_stopped || !scan->func (scan->stream, record, scan->user_data);
}

static int
get_file (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return plb_store_get_file (self->store);
}

gboolean
plb_capture_scan_records (PlbCapture *self, PlbStoredRecordFunc func, gpointer user_data,
                          GCancellable *cancellable, GError **error)
{
  g_auto (PlbScanner) scanner = { .fd = fcntl (get_file (self), F_DUPFD_CLOEXEC, 0),
                                  .offset = PLB_FILE_HEADER_SIZE,
                                  .cancellable = cancellable };
  RecordScan scan = { func, user_data };
  PlbPacker packer = { 0 };
  gboolean ok = TRUE;
  struct stat status;

  if (scanner.fd < 0 || fstat (scanner.fd, &status) != 0)
    return plb_fail_to_read (errno, error);
  scanner.size = (guint64) status.st_size;

  for (gsize step = 0; ok && scanner.offset < scanner.size && !scan.is_stopped; scanner.offset += step)
    {
      PlbParseResult result;
      PlbChunk chunk;
      gsize size = 0;

      ok = plb_scanner_peek_chunk (&scanner, FALSE, &chunk, &result, &step, error);
      if (!ok || result != PLB_PARSE_OK || (chunk.type != PLB_CHUNK_RECORDS && chunk.type != PLB_CHUNK_END))
        continue;

      const guint8 *data = plb_packer_unpack (&packer, &chunk, &size);
      scan.stream = chunk.stream;
      if (data != NULL)
        plb_records_decode (data, size, take_record, &scan);
    }
  plb_packer_clear (&packer);
  return ok;
}

static gboolean
take_clocks (guint32 stream, const PlbRecord *record, gpointer user_data)
{
  if (record->kind == PLB_RECORD_CLOCKS)
    *(PlbRecord *) user_data = *record;
  return record->kind != PLB_RECORD_CLOCKS;
}

gboolean
plb_capture_read_clocks (PlbCapture *self, PlbClocksRecord *out_clocks)
{
  PlbRecord found = { PLB_RECORD_START };

  if (!plb_capture_scan_records (self, take_clocks, &found, NULL, NULL) || found.kind != PLB_RECORD_CLOCKS)
    return FALSE;
  *out_clocks = found.clocks;
  return TRUE;
}

#define N_RECENT_TRACKS 1024

typedef struct
{
  PlbCapture *capture;
  const PlbRowScanner *scanner;
  gpointer user_data;
  gint64 zero_ns;
  guint32 stream;
  const PlbTrack *recent[N_RECENT_TRACKS]; /* spares taking the lock for each row */
} RowScan;

static const PlbTrack *
find_track (RowScan *scan, guint32 id)
{
  const PlbTrack **track = &scan->recent[id % N_RECENT_TRACKS];
  guint64 key = (guint64) scan->stream << 32 | id;

  if (*track == NULL || plb_track_get_key (*track) != key)
    *track = plb_capture_get_track_by_key (scan->capture, key);
  return *track;
}

static void
take_slice (const PlbSlice *slice, void *user_data)
{
  RowScan *scan = user_data;
  const PlbTrack *track = find_track (scan, slice->track);
  gint64 start_ns = plb_clamp_time (slice->time_ns);
  PlbSlice copy = *slice;

  copy.time_ns = start_ns - scan->zero_ns;
  copy.duration_ns = MAX (plb_clamp_time (start_ns + plb_clamp_time (slice->duration_ns)) - start_ns, 0);
  if (track != NULL && track->kind == PLB_TRACK_SLICES)
    scan->scanner->take_slice (track, &copy, scan->user_data);
}

static void
take_line (const PlbLogLine *line, void *user_data)
{
  RowScan *scan = user_data;
  const PlbTrack *track = find_track (scan, line->track);
  PlbLogLine copy = *line;

  copy.time_ns = plb_clamp_time (line->time_ns) - scan->zero_ns;
  if (track != NULL)
    scan->scanner->take_line (track, &copy, scan->user_data);
}

static GArray *
find_chunks (PlbCapture *self, PlbChunkType type)
{
  PLB_CAPTURE_LOCK (self);

  return plb_shelf_find (plb_capture_get_shelf (self, type), 0, G_MAXUINT64);
}

static GBytes *
fetch_chunk (PlbCapture *self, PlbRef ref, PlbChunkType type)
{
  PLB_CAPTURE_LOCK (self);

  return plb_store_read (self->store, ref, type);
}

gboolean
plb_capture_scan_rows (PlbCapture *self, PlbChunkType type, const PlbRowScanner *scanner, gpointer user_data)
{
  g_autoptr (GArray) chunks = find_chunks (self, type);
  RowScan scan = { self, scanner, user_data, plb_capture_get_zero (self) };

  for (guint i = 0; i < chunks->len; i++)
    {
      const PlbShelved *chunk = &g_array_index (chunks, PlbShelved, i);
      g_autoptr (GBytes) payload = fetch_chunk (self, chunk->ref, type);
      gsize size = 0;
      const guint8 *data = payload != NULL ? g_bytes_get_data (payload, &size) : NULL;

      scan.stream = chunk->stream;
      if (data != NULL && type == PLB_CHUNK_LOGS)
        plb_logs_decode (data, size, take_line, &scan);
      else if (data != NULL)
        plb_slices_decode (data, size, take_slice, &scan);
      if (!scanner->go_on (user_data))
        return FALSE;
    }
  return TRUE;
}

typedef struct
{
  PlbCapture *capture;
  const PlbSampleScanner *scanner;
  gpointer user_data;
  guint32 stream;
} SampleScan;

static void
take_sample (const PlbSample *sample, void *user_data)
{
  SampleScan *scan = user_data;

  scan->scanner->take_sample (scan->stream, sample, scan->user_data);
}

static void
take_copy (const PlbStackCopy *copy, void *user_data)
{
  SampleScan *scan = user_data;

  scan->scanner->take_copy (scan->stream, copy, scan->user_data);
}

static gboolean
begin_block (SampleScan *scan, PlbBlockDecoder *decoder, const guint8 *data, gsize size)
{
  PLB_CAPTURE_LOCK (scan->capture);

  return plb_block_decoder_begin (decoder, scan->capture, scan->stream, data, size);
}

static void
take_block (SampleScan *scan, const guint8 *data, gsize size)
{
  g_auto (PlbBlockDecoder) decoder = { 0 };

  if (begin_block (scan, &decoder, data, size) && plb_block_decoder_read_samples (&decoder)
      && plb_block_decoder_read_stacks (&decoder))
    scan->scanner->take_block (decoder.block, scan->user_data);
  else
    {
      PLB_CAPTURE_LOCK (scan->capture);

      plb_store_report_damage (scan->capture->store);
    }
}

static gboolean
may_touch (PlbCapture *self, PlbRef ref, PlbRange range, PlbChunk *out_header)
{
  PLB_CAPTURE_LOCK (self);

  return plb_store_peek (self->store, ref, out_header)
         && ((out_header->start_ns == 0 && out_header->end_ns == 0)
             || (out_header->end_ns >= plb_capture_to_device (self, range.start_ns)
                 && out_header->start_ns < plb_capture_to_device (self, range.end_ns)));
}

gboolean
plb_capture_scan_samples (PlbCapture *self, PlbRange range, const PlbSampleScanner *scanner,
                          gpointer user_data)
{
  g_autoptr (GArray) chunks = plb_capture_find_sample_chunks (self);

  for (guint i = 0; i < chunks->len; i++)
    {
      const PlbShelved *chunk = &g_array_index (chunks, PlbShelved, i);
      SampleScan scan = { self, scanner, user_data, chunk->stream };
      PlbChunk header;
      g_autoptr (GBytes) payload
          = may_touch (self, chunk->ref, range, &header) ? fetch_chunk (self, chunk->ref, header.type) : NULL;
      gsize size = 0;
      const guint8 *data = payload != NULL ? g_bytes_get_data (payload, &size) : NULL;

      if (data != NULL && header.type == PLB_CHUNK_SAMPLE_BLOCK)
        take_block (&scan, data, size);
      else if (data != NULL && header.type == PLB_CHUNK_COPIES)
        plb_copies_decode (data, size, take_copy, &scan);
      else if (data != NULL)
        plb_samples_decode (data, size, take_sample, &scan);
      if (!scanner->go_on (user_data))
        return FALSE;
    }
  return TRUE;
}
