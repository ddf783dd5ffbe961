/* A capture's log lines, slices and stack samples. */
#include "capture/capture-private.h"

typedef struct
{
  PlbCapture *capture;
  PlbStream *stream;
} Context;

static gpointer
keep_block (PlbCapture *self, gconstpointer data, gsize size)
{
  gpointer copy = g_memdup2 (data, size);

  if (copy != NULL)
    g_ptr_array_add (self->blocks, copy);
  return copy;
}

static PlbStack
keep_stack (PlbCapture *self, PlbStack stack)
{
  return (PlbStack){ keep_block (self, stack.frames, stack.depth * sizeof *stack.frames), stack.depth };
}

static void
append_line (PlbCapture *self, PlbLogLine line)
{
  g_autofree char *tag = g_utf8_make_valid (line.tag, -1);
  g_autofree char *text = g_utf8_make_valid (line.text, -1);

  line.tag = g_string_chunk_insert_const (self->log_strings, tag);
  line.text = g_string_chunk_insert (self->log_strings, text);
  g_array_append_val (self->log, line);
}

/* Android gives nobody an app's exit status, but its runtime and its libc both report a crash. */
static gboolean
is_crash_report (const PlbLogLine *line)
{
  return (g_str_equal (line->tag, "libc") && g_str_has_prefix (line->text, "Fatal signal"))
         || (g_str_equal (line->tag, "AndroidRuntime") && g_str_has_prefix (line->text, "FATAL EXCEPTION"));
}

static void
take_line (const PlbLogLine *line, void *user_data)
{
  Context *context = user_data;
  PlbLogLine copy = *line;

  plb_capture_ensure_track (context->capture, context->stream, line->track)->n_events++;
  copy.track = 0;
  copy.time_ns = plb_clamp_time (line->time_ns);
  append_line (context->capture, copy);
  if (!context->capture->saw_crash_report && is_crash_report (line))
    {
      context->capture->saw_crash_report = TRUE;
      context->capture->crash_ns = copy.time_ns;
    }
}

static void
end_slice (PlbTrackState *state, const PlbSlice *end)
{
  gpointer index = NULL;

  if (!g_hash_table_lookup_extended (state->open_slices, &end->cookie, NULL, &index))
    return;

  PlbSlice *slice = &g_array_index (state->slices, PlbSlice, GPOINTER_TO_UINT (index));
  slice->phase = PLB_SLICE_WHOLE;
  slice->duration_ns = MAX (plb_clamp_time (end->time_ns) - slice->time_ns, 0);
  g_hash_table_remove (state->open_slices, &end->cookie);
}

static void
take_slice (const PlbSlice *slice, void *user_data)
{
  Context *context = user_data;
  PlbCapture *self = context->capture;
  PlbTrackState *state = plb_capture_ensure_track (self, context->stream, slice->track);

  if (state->slices == NULL)
    {
      state->slices = g_array_new (FALSE, FALSE, sizeof (PlbSlice));
      state->open_slices = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
    }
  if (slice->phase == PLB_SLICE_END)
    {
      end_slice (state, slice);
      return;
    }

  PlbArgument *arguments = keep_block (self, slice->arguments, slice->n_arguments * sizeof *arguments);
  for (size_t i = 0; i < slice->n_arguments; i++)
    {
      arguments[i].name = plb_capture_keep_text (self, arguments[i].name);
      if (arguments[i].type == PLB_ARGUMENT_STRING)
        arguments[i].string = plb_capture_keep_text (self, arguments[i].string);
    }

  PlbSlice copy = *slice;
  copy.time_ns = plb_clamp_time (slice->time_ns);
  copy.duration_ns = CLAMP (slice->duration_ns, 0, PLB_TIME_LIMIT);
  copy.name = plb_capture_keep_text (self, slice->name);
  copy.arguments = arguments;
  copy.flows = keep_block (self, slice->flows, slice->n_flows * sizeof *slice->flows);
  copy.stack = keep_stack (self, slice->stack);

  if (slice->phase == PLB_SLICE_BEGIN)
    g_hash_table_replace (state->open_slices, g_memdup2 (&slice->cookie, sizeof slice->cookie),
                          GUINT_TO_POINTER (state->slices->len));
  g_array_append_val (state->slices, copy);
  state->n_events++;
}

static void
take_sample (const PlbSample *sample, void *user_data)
{
  Context *context = user_data;
  PlbCapture *self = context->capture;
  PlbTrackState *state = plb_capture_ensure_track (self, context->stream, sample->track);
  PlbStackSample copy = {
    .time_ns = plb_clamp_time (sample->time_ns),
    .owner = plb_stream_key (context->stream, sample->owner),
    .core = sample->core,
    .event = plb_capture_keep_text (self, sample->event),
    .weight = sample->weight,
    .stack = keep_stack (self, sample->stack),
  };

  if (state->samples == NULL)
    state->samples = g_array_new (FALSE, FALSE, sizeof (PlbStackSample));
  g_array_append_val (state->samples, copy);
  state->n_events++;
  self->info.samples++;
}

gboolean
plb_capture_take_events (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data,
                         gsize size)
{
  Context context = { self, stream };

  if (type == PLB_CHUNK_LOGS)
    return plb_logs_decode (data, size, take_line, &context);
  if (type == PLB_CHUNK_SLICES)
    return plb_slices_decode (data, size, take_slice, &context);
  return plb_samples_decode (data, size, take_sample, &context);
}

static guint
find_line (PlbCapture *self, guint64 number)
{
  return (guint) MIN (number - MIN (number, self->n_forgotten_lines), self->log->len);
}

void
plb_capture_forget_log (PlbCapture *self, guint64 n_lines)
{
  guint first = find_line (self, n_lines);

  if (first == 0)
    return;

  g_autoptr (GArray) old_log = self->log;
  GStringChunk *old_strings = self->log_strings;

  self->log = g_array_new (FALSE, FALSE, sizeof (PlbLogLine));
  self->log_strings = g_string_chunk_new (4096);
  self->n_forgotten_lines += first;
  for (guint i = first; i < old_log->len; i++)
    append_line (self, g_array_index (old_log, PlbLogLine, i));
  g_string_chunk_free (old_strings);
}

GArray *
plb_capture_dup_log (PlbCapture *self, guint64 first)
{
  PLB_CAPTURE_LOCK (self);
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (PlbLogLine));

  for (guint i = find_line (self, first); i < self->log->len; i++)
    {
      PlbLogLine line = g_array_index (self->log, PlbLogLine, i);

      line.time_ns -= self->zero_ns;
      g_array_append_val (lines, line);
    }
  return lines;
}

static int
compare_times (gint64 a, gint64 b)
{
  return (a > b) - (a < b);
}

static int
compare_slices (gconstpointer a, gconstpointer b)
{
  return compare_times (((const PlbSlice *) a)->time_ns, ((const PlbSlice *) b)->time_ns);
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return compare_times (((const PlbStackSample *) a)->time_ns, ((const PlbStackSample *) b)->time_ns);
}

GArray *
plb_capture_dup_slices (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  GArray *stored = ((const PlbTrackState *) track)->slices;
  GArray *slices = stored != NULL ? g_array_copy (stored) : g_array_new (FALSE, FALSE, sizeof (PlbSlice));

  for (guint i = 0; i < slices->len; i++)
    {
      PlbSlice *slice = &g_array_index (slices, PlbSlice, i);

      if (slice->phase == PLB_SLICE_BEGIN)
        slice->duration_ns = MAX (self->end_ns - slice->time_ns, 0);
      slice->time_ns -= self->zero_ns;
    }
  g_array_sort (slices, compare_slices);
  return slices;
}

GArray *
plb_capture_dup_samples (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  GArray *stored = ((const PlbTrackState *) track)->samples;
  GArray *samples
      = stored != NULL ? g_array_copy (stored) : g_array_new (FALSE, FALSE, sizeof (PlbStackSample));

  for (guint i = 0; i < samples->len; i++)
    g_array_index (samples, PlbStackSample, i).time_ns -= self->zero_ns;
  g_array_sort (samples, compare_samples);
  return samples;
}

gboolean
plb_capture_resolve_frame (PlbCapture *self, guint64 owner, gint64 time_ns, guint64 address,
                           PlbFrame *out_frame)
{
  PLB_CAPTURE_LOCK (self);
  const PlbOwner *thread = g_hash_table_lookup (self->owners, &owner);
  guint64 process = thread != NULL && thread->tid != 0 ? thread->process : owner;
  gint64 device_ns = plb_clamp_time (time_ns) + self->zero_ns;
  const PlbMapping *best = NULL;

  /* A mapping replaces those it covers. Of two records of one mapping, the later knows its end. */
  for (guint i = 0; i < self->mappings->len; i++)
    {
      const PlbMapping *mapping = &g_array_index (self->mappings, PlbMapping, i);

      if (mapping->owner == process && address - mapping->address < mapping->length
          && mapping->life.start_ns <= device_ns
          && (best == NULL || mapping->life.start_ns >= best->life.start_ns))
        best = mapping;
    }
  if (best == NULL || device_ns >= best->life.end_ns)
    return FALSE;

  *out_frame = best->start;
  out_frame->file_offset += address - best->address;
  return TRUE;
}
