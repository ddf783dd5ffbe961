/* Taking in a capture's log lines, slices and stack samples. Their chunks stay where they are, on a shelf;
 * lanes get only what drawing needs. */
#include <string.h>

#include "capture/block-codec.h"
#include "capture/capture-private.h"
#include "format/copies.h"

/* In lanes, so that a page of names, even repaired ones, fits in a chunk. */
#define MAX_NAME_SIZE 4096

typedef struct
{
  PlbCapture *capture;
  PlbStream *stream;
  guint64 number;
} Context;

/* Android gives nobody an app's exit status, but its runtime and its libc both report a crash. */
static gboolean
is_crash_report (const PlbLogLine *line)
{
  return (g_str_equal (line->tag, "libc") && g_str_has_prefix (line->text, "Fatal signal"))
         || (g_str_equal (line->tag, "AndroidRuntime") && g_str_has_prefix (line->text, "FATAL EXCEPTION"));
}

static PlbTrackState *
ensure_lanes (Context *context, guint32 track)
{
  PlbTrackState *state = plb_capture_ensure_track (context->capture, context->stream, track);

  if (state->stacker == NULL)
    state->stacker = plb_stacker_new (context->capture->store);
  return state;
}

static void
take_line (const PlbLogLine *line, void *user_data)
{
  Context *context = user_data;
  PlbTrackState *state = ensure_lanes (context, line->track);

  state->n_events++;
  state->has_lines = TRUE;
  plb_stacker_add_line (state->stacker, line, context->number++);
  if (!context->capture->saw_crash_report && is_crash_report (line))
    {
      context->capture->saw_crash_report = TRUE;
      context->capture->crash_ns = plb_clamp_time (line->time_ns);
    }
}

static void
take_slice (const PlbSlice *slice, void *user_data)
{
  Context *context = user_data;
  PlbTrackState *state = ensure_lanes (context, slice->track);
  gsize length = strnlen (slice->name, MAX_NAME_SIZE + 1);
  gboolean is_sound = length <= MAX_NAME_SIZE && g_utf8_validate_len (slice->name, length, NULL);
  g_autofree char *repaired
      = is_sound ? NULL : g_utf8_make_valid (slice->name, (gssize) MIN (length, MAX_NAME_SIZE));
  PlbSlice copy = *slice;

  if (repaired != NULL)
    copy.name = repaired;
  state->n_events += slice->phase != PLB_SLICE_END;
  plb_stacker_add_slice (state->stacker, &copy, context->number++);
}

static void
take_sample (const PlbSample *sample, void *user_data)
{
  Context *context = user_data;

  plb_capture_ensure_track (context->capture, context->stream, sample->track)->n_events++;
  context->capture->info.samples++;
  context->number++;
}

static gboolean
take_block (Context *context, const guint8 *data, gsize size)
{
  g_auto (PlbBlockDecoder) decoder = { 0 };

  if (!plb_block_decoder_begin (&decoder, context->capture, context->stream->id, data, size)
      || !plb_block_decoder_read_samples (&decoder))
    return FALSE;

  for (guint i = 0; i < decoder.block->samples->len; i++)
    {
      const PlbBlockSample *row = &g_array_index (decoder.block->samples, PlbBlockSample, i);
      const PlbSampleOrigin *origin = &g_array_index (decoder.block->origins, PlbSampleOrigin, row->origin);

      take_sample (&(PlbSample){ origin->track, origin->owner, origin->core, row->time_ns, origin->event,
                                 row->weight },
                   context);
    }
  return TRUE;
}

gboolean
plb_capture_take_events (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data,
                         gsize size, PlbRef ref)
{
  PlbShelf *shelf = plb_capture_get_shelf (self, type);
  Context context = { self, stream, shelf->n_rows };
  gboolean ok;

  if (type == PLB_CHUNK_LOGS)
    ok = plb_logs_decode (data, size, take_line, &context);
  else if (type == PLB_CHUNK_SLICES)
    ok = plb_slices_decode (data, size, take_slice, &context);
  else if (type == PLB_CHUNK_SAMPLE_BLOCK)
    ok = take_block (&context, data, size);
  else if (type == PLB_CHUNK_COPIES)
    ok = plb_copies_decode_samples (data, size, take_sample, &context);
  else
    ok = plb_samples_decode (data, size, take_sample, &context);

  if (context.number > shelf->n_rows)
    plb_shelf_add (shelf, ref != 0 ? ref : plb_store_add (self->store, type, data, size, TRUE), stream->id,
                   context.number - shelf->n_rows);
  return ok;
}
