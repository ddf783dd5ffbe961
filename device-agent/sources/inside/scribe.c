#include "sources/inside/scribe.h"

/* A range that has been open this long is sent as open, so that it shows while recording. */
#define LONG_RANGE_NS (100 * PLB_MS)
/* A GPU's clock is matched to the CPU's only so well. */
#define GPU_LEAD_NS (100 * PLB_MS)
#define MAX_WARNINGS 16
#define MAX_NOTES_SIZE (64u << 20)
#define NOTE_OVERHEAD 64
#define FLOW_BITS 40

struct PlbOpenRange
{
  int64_t start_ns;
  uint64_t cookie; /* 0 until it has been sent as open */
  char name[PLUMBLINE_MAX_NAME + 1];
};

static const PlbContext *
context_of (const PlbScribe *self)
{
  return self->guest->all->source->context;
}

/* Frame marks are kept for either counter. */
static bool
is_wanted (const PlbScribe *self)
{
  return plb_source_records (self->guest->all->source,
                             self->inlet.is_layer ? PLB_INSIDE_GPU : PLB_INSIDE_ANNOTATIONS);
}

PlbScribe *
plb_scribe_new (PlbInlet inlet, PlbGuest *guest)
{
  PlbScribe *self = plb_alloc (sizeof *self);

  *self = (PlbScribe){ .inlet = inlet, .guest = guest, .serial = ++guest->all->n_scribes };
  guest->n_rings++;
  return self;
}

void
plb_scribe_free (PlbScribe *self)
{
  self->guest->n_rings--;
  plb_inlet_close (&self->inlet);
  free (self->ranges);
  free (self);
}

/* Returns: text of up to @limit bytes, in place; "" on failure */
static const char *
take_text (PlbCursor *cursor, size_t limit)
{
  size_t length = cursor->left > 0 ? strnlen ((const char *) cursor->at, cursor->left) : 0;
  const uint8_t *text = plb_cursor_take (cursor, length <= limit ? length + 1 : UINT64_MAX);

  return text != NULL ? (const char *) text : "";
}

static void
take_bytes (PlbCursor *cursor, void *out, size_t size)
{
  const uint8_t *at = plb_cursor_take (cursor, size);

  if (at != NULL)
    memcpy (out, at, size);
  else
    memset (out, 0, size);
}

/* The thread may be gone before its name can be read from /proc. */
static void
name_thread (PlbScribe *self, int64_t time_ns)
{
  if (!self->is_named && self->inlet.thread_name[0] != '\0')
    plb_owners_rename (context_of (self)->owners, self->inlet.pid, self->inlet.tid, self->inlet.thread_name,
                       time_ns);
  self->is_named = true;
}

/* Annotations */

/* Returns: (nullable) */
static PlbSinkTrack *
get_track (PlbScribe *self, int64_t time_ns)
{
  if (self->track == NULL)
    self->track = plb_guest_get_thread (self->guest, PLB_GUEST_THREAD, self->inlet.tid, time_ns);
  return self->track;
}

static void
put_slice (PlbScribe *self, PlbSlice *slice)
{
  if (get_track (self, slice->time_ns) == NULL)
    self->lost[PLUMBLINE_LOST_SLICES] += slice->phase != PLB_SLICE_END;
  plb_track_put_slice (self->track, slice);
}

static void
begin_range (PlbScribe *self, int64_t time_ns, const char *name)
{
  if (self->depth == self->ranges_capacity)
    {
      self->ranges_capacity = PLB_MAX (4, 2 * self->ranges_capacity);
      self->ranges = plb_resize (self->ranges, self->ranges_capacity, sizeof *self->ranges);
    }

  PlbOpenRange *range = &self->ranges[self->depth++];
  range->start_ns = time_ns;
  range->cookie = 0;
  memcpy (range->name, name, strlen (name) + 1);
}

static void
end_range (PlbScribe *self, int64_t time_ns)
{
  const PlbOpenRange *range = &self->ranges[--self->depth];
  int64_t end_ns = PLB_MAX (time_ns, range->start_ns);

  if (range->cookie != 0)
    put_slice (self, &(PlbSlice){ .phase = PLB_SLICE_END, .cookie = range->cookie, .time_ns = end_ns });
  else /* With no length it would be a marker. */
    put_slice (self, &(PlbSlice){ .time_ns = range->start_ns,
                                  .duration_ns = PLB_MAX (1, end_ns - range->start_ns),
                                  .name = range->name });
}

static void
show_open_ranges (PlbScribe *self, int64_t before_ns)
{
  for (size_t i = 0; i < self->depth; i++)
    {
      PlbOpenRange *range = &self->ranges[i];

      if (range->cookie != 0 || range->start_ns > before_ns)
        continue;
      range->cookie = ++self->guest->all->last_cookie;
      put_slice (self, &(PlbSlice){ .phase = PLB_SLICE_BEGIN,
                                    .cookie = range->cookie,
                                    range->start_ns,
                                    .name = range->name });
    }
}

void
plb_scribe_finish (PlbScribe *self, int64_t end_ns)
{
  if (end_ns == 0)
    show_open_ranges (self, INT64_MAX);
  while (end_ns != 0 && self->depth > 0)
    end_range (self, end_ns);
}

static void
read_annotation (PlbScribe *self, const PlumblineRecord *record, PlbCursor *cursor)
{
  int64_t time_ns = record->time_ns;
  double value = record->type == PLUMBLINE_RECORD_COUNTER ? plb_cursor_double (cursor) : 0;
  const char *name = record->type != PLUMBLINE_RECORD_END ? take_text (cursor, PLUMBLINE_MAX_NAME) : "";

  if (cursor->failed)
    return;
  if (record->type == PLUMBLINE_RECORD_BEGIN && self->depth < PLUMBLINE_MAX_DEPTH)
    begin_range (self, time_ns, name);
  else if (record->type == PLUMBLINE_RECORD_END && self->depth > 0)
    end_range (self, time_ns);
  else if (record->type == PLUMBLINE_RECORD_MARK)
    put_slice (self, &(PlbSlice){ .time_ns = time_ns, .name = name });
  else if (record->type == PLUMBLINE_RECORD_COUNTER)
    self->lost[PLUMBLINE_LOST_POINTS] += !plb_guest_count (self->guest, name, time_ns, value);
  else if (record->type == PLUMBLINE_RECORD_THREAD_NAME && *name != '\0')
    plb_owners_label (context_of (self)->owners, self->inlet.pid, self->inlet.tid, name, time_ns);
}

static void
read_frame (PlbScribe *self, const PlumblineRecord *record, PlbCursor *cursor)
{
  int64_t budget_ns;

  take_bytes (cursor, &budget_ns, sizeof budget_ns);

  const char *stream = take_text (cursor, PLUMBLINE_MAX_NAME);
  if (record->lost_frames != self->lost_frames)
    plb_guest_break_frames (self->guest, record->time_ns);
  self->lost_frames = record->lost_frames;
  if (!cursor->failed)
    self->lost[PLUMBLINE_LOST_FRAMES]
        += !plb_guest_mark_frame (self->guest, self->inlet.is_layer, stream, record->time_ns, budget_ns);
}

/* Layers */

static PlbArgument
take_argument (PlbCursor *cursor)
{
  uint8_t type;

  take_bytes (cursor, &type, sizeof type);

  PlbArgument argument = { .name = take_text (cursor, PLB_REPORT_MAX_TEXT) };
  if (type == PLB_REPORT_TYPE_STRING)
    {
      argument.type = PLB_ARGUMENT_STRING;
      argument.string = take_text (cursor, PLB_REPORT_MAX_TEXT);
    }
  else
    {
      argument.type = type == PLB_REPORT_TYPE_DOUBLE ? PLB_ARGUMENT_DOUBLE : PLB_ARGUMENT_INT;
      take_bytes (cursor, &argument.integer, sizeof argument.integer);
    }
  return argument;
}

static void
read_slice (PlbScribe *self, int64_t end_ns, PlbCursor *cursor)
{
  PlbArgument arguments[PLB_REPORT_MAX_ARGUMENTS];
  uint64_t flows[PLB_REPORT_MAX_FLOWS];
  PlbSlice slice = { .arguments = arguments, .flows = flows };
  PlbWireSlice head;

  take_bytes (cursor, &head, sizeof head);
  if (head.n_flows > PLB_COUNT (flows) || head.n_arguments > PLB_COUNT (arguments))
    plb_cursor_fail (cursor);
  /* Each layer of each process counts its flows from 1. */
  for (; !cursor->failed && slice.n_flows < head.n_flows; slice.n_flows++)
    {
      take_bytes (cursor, &flows[slice.n_flows], sizeof *flows);
      flows[slice.n_flows] ^= self->serial << FLOW_BITS;
    }

  const char *label = take_text (cursor, PLB_REPORT_MAX_TEXT);
  slice.name = take_text (cursor, PLB_REPORT_MAX_TEXT);
  while (!cursor->failed && slice.n_arguments < head.n_arguments)
    arguments[slice.n_arguments++] = take_argument (cursor);
  if (cursor->failed || end_ns == context_of (self)->start_ns)
    return;

  slice.time_ns = PLB_MIN (PLB_MAX (head.start_ns, context_of (self)->start_ns), end_ns);
  slice.duration_ns = end_ns - slice.time_ns;

  PlbSinkTrack *track
      = head.queue != 0
            ? plb_guest_get_queue (self->guest, self->serial << 32 | head.queue, label)
            : plb_guest_get_thread (self->guest, PLB_GUEST_CALLS, PLB_MAX (head.tid, 1), slice.time_ns);
  self->lost[PLUMBLINE_LOST_SLICES] += track == NULL;
  plb_track_put_slice (track, &slice);
}

/* Other keys steer the host. */
static void
read_note (PlbScribe *self, PlbCursor *cursor)
{
  PlbGuests *all = self->guest->all;
  size_t size = cursor->left + NOTE_OVERHEAD;
  const char *key = take_text (cursor, PLB_REPORT_MAX_TEXT);
  const char *value = take_text (cursor, PLB_REPORT_MAX_NOTE);

  if (cursor->failed || (strncmp (key, "opencl.", 7) != 0 && strncmp (key, "vulkan.", 7) != 0))
    return;
  if (all->notes_size + size > MAX_NOTES_SIZE)
    {
      self->lost[PLUMBLINE_LOST_NOTES]++;
      return;
    }
  all->notes_size += size;
  plb_sink_record (context_of (self)->sink, &(PlbRecord){ .kind = PLB_RECORD_NOTE, .note = { key, value } });
}

static void
read_warning (PlbScribe *self, PlbCursor *cursor)
{
  PlbGuests *all = self->guest->all;
  const char *code = take_text (cursor, PLB_REPORT_MAX_TEXT);
  const char *message = take_text (cursor, PLB_REPORT_MAX_TEXT);
  const char *fix = take_text (cursor, PLB_REPORT_MAX_TEXT);

  if (!cursor->failed && *code != '\0' && code[strspn (code, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0'
      && all->n_warnings < MAX_WARNINGS)
    all->n_warnings += plb_sink_warn (context_of (self)->sink, code, fix, "%s", message);
}

static void
read_report (PlbScribe *self, const PlumblineRecord *record, PlbCursor *cursor)
{
  if (record->type == PLB_WIRE_API)
    self->guest->all->has_gpu_api = true;
  else if (record->type == PLB_WIRE_SLICE)
    read_slice (self, record->time_ns, cursor);
  else if (record->type == PLB_WIRE_NOTE)
    read_note (self, cursor);
  else if (record->type == PLB_WIRE_WARNING)
    read_warning (self, cursor);
}

/* The ring */

void
plb_scribe_read (PlbScribe *self, int64_t now_ns)
{
  PlbBuffer *scratch = &self->guest->all->scratch;
  int64_t start_ns = context_of (self)->start_ns;
  int64_t latest_ns = now_ns + (self->inlet.is_layer ? GPU_LEAD_NS : 0);
  bool keeps_all = is_wanted (self);
  PlumblineRecord record;

  while (!self->has_ended && plb_inlet_next (&self->inlet, &record, scratch))
    {
      PlbCursor cursor = plb_cursor_over (scratch->data, scratch->size);

      record.time_ns = PLB_MIN (PLB_MAX (record.time_ns, start_ns), latest_ns);
      name_thread (self, record.time_ns);
      if (record.type != PLUMBLINE_RECORD_END && record.type != PLUMBLINE_RECORD_THREAD_END)
        self->written_ns = record.time_ns;
      self->has_ended = record.type == PLUMBLINE_RECORD_THREAD_END;
      if (self->has_ended)
        plb_scribe_finish (self, record.time_ns);
      else if (record.type == PLUMBLINE_RECORD_FRAME)
        read_frame (self, &record, &cursor);
      else if (keeps_all)
        (self->inlet.is_layer ? read_report : read_annotation) (self, &record, &cursor);
      self->inlet.is_damaged |= cursor.failed;
    }
  show_open_ranges (self, now_ns - LONG_RANGE_NS);

  /* A full ring loses what comes after its last record. Other losses may be from any time since it was read.
   */
  if (!plb_inlet_release (&self->inlet, self->lost))
    self->written_ns = PLB_MAX (self->read_ns, start_ns);
  self->read_ns = now_ns;
}

static void
mark_loss (PlbScribe *self, PlbGuestTrackKind kind, PlbLossRecord loss)
{
  PlbSink *sink = context_of (self)->sink;

  if (loss.slices + loss.points == 0)
    return;
  loss.end_ns = plb_now ();
  loss.start_ns = PLB_MIN (PLB_MAX (self->written_ns, context_of (self)->start_ns), loss.end_ns - 1);
  if (kind != PLB_GUEST_THREAD)
    plb_guest_mark_loss (self->guest, kind, &loss);
  if (kind == PLB_GUEST_QUEUE)
    plb_guest_mark_loss (self->guest, PLB_GUEST_CALLS, &loss);

  /* With no track to bear it, it is the whole stream's. */
  if (loss.slices + loss.points > 0)
    {
      if (!self->inlet.is_layer && get_track (self, loss.start_ns) != NULL)
        loss.track = plb_track_get_id (self->track);
      plb_sink_record (sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = loss });
    }
  if (self->inlet.is_layer)
    plb_sink_warn (
        sink, "gpu-timeline-lost", "Record fewer counters, or use a faster connection.",
        "Some of the GPU's work could not be recorded. It is unknown where the tracks are hatched.");
  else
    plb_sink_warn (sink, "annotations-lost",
                   "Annotate less often, nest less deeply, or use a faster connection.",
                   "Some annotations did not fit in their thread's buffer. They are unknown where the tracks "
                   "are hatched.");
}

void
plb_scribe_mark_losses (PlbScribe *self)
{
  mark_loss (self, PLB_GUEST_FRAMES, (PlbLossRecord){ .slices = self->lost[PLUMBLINE_LOST_FRAMES] });
  if (is_wanted (self))
    {
      mark_loss (self, self->inlet.is_layer ? PLB_GUEST_QUEUE : PLB_GUEST_THREAD,
                 (PlbLossRecord){ .slices = self->lost[PLUMBLINE_LOST_SLICES] });
      mark_loss (self, PLB_GUEST_COUNTER, (PlbLossRecord){ .points = self->lost[PLUMBLINE_LOST_POINTS] });
      if (self->lost[PLUMBLINE_LOST_NOTES] > 0)
        plb_sink_warn (
            context_of (self)->sink, "gpu-notes-lost", "Open the sources from their own files.",
            "Some of the programs' sources, or of the layer's warnings, did not fit in the capture.");
    }
  memset (self->lost, 0, sizeof self->lost);
}
