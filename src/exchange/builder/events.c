/* Events on their way into the sorter, and out of it. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/builder/builder-private.h"

#define EVENTS_PER_CHECK 16384

typedef enum
{
  EVENT_POINT,
  EVENT_SLICE,
  EVENT_SAMPLE,
  EVENT_LINE,
  EVENT_SWITCH,
} EventKind;

/* Returns: (nullable): where to encode the event */
static PlbBuffer *
begin_event (PlbBuilder *self, EventKind kind, gint64 time_ns, gint64 duration_ns)
{
  if (time_ns <= -PLB_BUILDER_MAX_NS || time_ns >= PLB_BUILDER_MAX_NS || duration_ns < 0
      || duration_ns >= PLB_BUILDER_MAX_NS - time_ns)
    {
      plb_builder_skip (self, _ ("events with impossible times"), 1);
      return NULL;
    }
  self->span.start_ns = MIN (self->span.start_ns, time_ns);
  self->span.end_ns = MAX (self->span.end_ns, time_ns + duration_ns);
  plb_builder_date_event (self, (PlbRange){ time_ns, time_ns + duration_ns });
  self->latest_ns = MAX (self->latest_ns, time_ns);
  plb_buffer_reset (&self->scratch);
  plb_buffer_put_varint (&self->scratch, kind);
  return &self->scratch;
}

static void
end_event (PlbBuilder *self, gint64 time_ns)
{
  self->n_events++;
  if (self->error == NULL)
    plb_sorter_add (self->sorter, time_ns, &self->scratch, &self->error);
}

static void
note_ordered (PlbBuilder *self, gint64 time_ns)
{
  self->earliest_ordered_ns = MIN (self->earliest_ordered_ns, time_ns);
  self->latest_ordered_ns = MAX (self->latest_ordered_ns, time_ns);
}

/* Returns: (nullable): NULL, once counted, unless it is a track of that kind */
static PlbBuilderTrack *
use_track (PlbBuilder *self, guint32 id, PlbTrackKind kind)
{
  PlbBuilderTrack *track = plb_builder_track (self, id);

  if (track == NULL)
    plb_builder_skip (self, _ ("events on tracks past the limit of 100,000"), 1);
  else if (MAX (track->record.kind, PLB_TRACK_ACCUMULATING) != MAX (kind, PLB_TRACK_ACCUMULATING))
    plb_builder_skip (self, _ ("events on a track of another kind"), 1);
  else
    {
      track->is_used = TRUE;
      return track;
    }
  return NULL;
}

void
plb_builder_add_point (PlbBuilder *self, guint32 id, gint64 time_ns, double value)
{
  PlbBuilderTrack *track = use_track (self, id, PLB_TRACK_GAUGE);
  /* Ranges are half-open, so a gauge's point at the very end would be in no chart. */
  PlbBuffer *out = track != NULL ? begin_event (self, EVENT_POINT, time_ns,
                                                track->record.kind == PLB_TRACK_GAUGE && !isnan (value))
                                 : NULL;

  if (out == NULL)
    return;
  if (isinf (value))
    {
      plb_builder_skip (self, _ ("infinite values, which became gaps"), 1);
      value = NAN;
    }
  track->has_fractions |= !isnan (value) && (value != trunc (value) || fabs (value) > 0x1p53);
  plb_buffer_put_varint (out, id);
  plb_buffer_put_double (out, value);
  end_event (self, time_ns);
}

void
plb_builder_add_slice (PlbBuilder *self, const PlbSlice *slice)
{
  gint64 length_ns = slice->phase == PLB_SLICE_WHOLE && slice->duration_ns != 0 ? slice->duration_ns
                     : slice->phase == PLB_SLICE_END                            ? 0
                                                                                : 1;
  PlbBuffer *out = use_track (self, slice->track, PLB_TRACK_SLICES) != NULL
                       ? begin_event (self, EVENT_SLICE, slice->time_ns, length_ns)
                       : NULL;

  if (out == NULL)
    return;
  if (slice->phase != PLB_SLICE_WHOLE && slice->cookie == 0)
    note_ordered (self, slice->time_ns);
  plb_slice_pack (out, slice);
  end_event (self, slice->time_ns);
}

guint32
plb_builder_get_samples_track (PlbBuilder *self)
{
  if (self->samples_track == 0)
    self->samples_track = plb_builder_get_track (
        self,
        &(PlbTrackRecord){
            .kind = PLB_TRACK_SAMPLES,
            .name = PLB_SAMPLES_ID,
            .title = N_ ("Stack Samples"),
            .description = N_ ("Where the running code was, and what had called it, many times a second."),
            .group = N_ ("CPU Activity"),
        });
  return self->samples_track;
}

static void
add_sample (PlbBuilder *self, const PlbSample *sample, const PlbStackCopy *copy)
{
  guint32 track = sample->track != 0 ? sample->track : plb_builder_get_samples_track (self);
  gsize depth = MIN (sample->stack.depth, PLB_MAX_STACK_DEPTH);
  PlbBuffer *out = use_track (self, track, PLB_TRACK_SAMPLES) != NULL
                       ? begin_event (self, EVENT_SAMPLE, sample->time_ns, 1)
                       : NULL;

  if (out == NULL)
    return;
  plb_buffer_put_varint (out, track);
  plb_buffer_put_varint (out, sample->owner);
  plb_buffer_put_signed (out, sample->core);
  plb_buffer_put_varint (out, sample->weight);
  plb_pack_text (out, sample->event);
  plb_buffer_put_varint (out, depth);
  plb_buffer_put_deltas (out, sample->stack.frames, depth);
  if (copy != NULL)
    plb_copy_pack (out, copy);
  self->tally.n_samples++;
  end_event (self, sample->time_ns);
}

void
plb_builder_add_sample (PlbBuilder *self, const PlbSample *sample)
{
  add_sample (self, sample, NULL);
}

void
plb_builder_add_copy (PlbBuilder *self, const PlbStackCopy *copy)
{
  add_sample (self, &copy->sample, copy);
}

static void
take_sample (PlbBuilder *self, gint64 time_ns, PlbCursor in)
{
  PlbSample sample = { .time_ns = time_ns };
  gint64 frame = 0;

  sample.track = (guint32) plb_cursor_varint (&in);
  sample.owner = (guint32) plb_cursor_varint (&in);
  sample.core = (gint32) plb_cursor_signed (&in);
  sample.weight = plb_cursor_varint (&in);
  sample.event = plb_cursor_string (&in);
  g_array_set_size (self->frames, (guint) plb_cursor_varint (&in));
  for (guint i = 0; i < self->frames->len; i++)
    g_array_index (self->frames, gint64, i) = frame = plb_wrapping_add (frame, plb_cursor_signed (&in));
  sample.stack = (PlbStack){ (guint64 *) self->frames->data, self->frames->len };
  plb_builder_tally (self, &sample);
  if (in.left > 0)
    plb_builder_write_copy (self, sample, in);
  else
    plb_builder_write_sample (self, sample);
}

void
plb_builder_add_log (PlbBuilder *self, const PlbLogLine *line)
{
  PlbBuffer *out = use_track (self, line->track, PLB_TRACK_LOG) != NULL
                       ? begin_event (self, EVENT_LINE, line->time_ns, 1)
                       : NULL;

  if (out == NULL)
    return;
  plb_buffer_put_varint (out, line->track);
  plb_buffer_put_varint (out, CLAMP (line->level, PLB_LOG_VERBOSE, PLB_LOG_FATAL));
  plb_buffer_put_signed (out, line->pid);
  plb_buffer_put_signed (out, line->tid);
  plb_buffer_put_varint (out, line->continues);
  plb_pack_text (out, line->tag);
  plb_pack_text (out, line->text);
  end_event (self, line->time_ns);
}

static void
take_line (PlbBuilder *self, gint64 time_ns, PlbCursor in)
{
  PlbLogLine line = { .time_ns = time_ns };

  line.track = (guint32) plb_cursor_varint (&in);
  line.level = (PlbLogLevel) plb_cursor_varint (&in);
  line.pid = (gint32) plb_cursor_signed (&in);
  line.tid = (gint32) plb_cursor_signed (&in);
  line.continues = plb_cursor_varint (&in) != 0;
  line.tag = plb_cursor_string (&in);
  line.text = plb_cursor_string (&in);
  plb_builder_write_line (self, line);
}

static void
add_switch (PlbBuilder *self, gint64 time_ns, PlbSwitchKind kind, gint64 core, PlbLeaving leaving,
            guint32 thread)
{
  PlbBuffer *out;

  if (core >= PLB_BUILDER_MAX_CORES)
    plb_builder_skip (self, _ ("switches on cores past the limit of 4,096"), 1);
  else if ((out = begin_event (self, EVENT_SWITCH, time_ns, 0)) != NULL)
    {
      plb_builder_expect_switches (self);
      note_ordered (self, time_ns);
      plb_buffer_put_varint (out, kind << 2 | leaving);
      plb_buffer_put_signed (out, MAX (core, -1));
      plb_buffer_put_varint (out, thread);
      end_event (self, time_ns);
    }
}

static void
take_switch (PlbBuilder *self, gint64 time_ns, PlbCursor in)
{
  guint64 bits = plb_cursor_varint (&in);
  PlbSwitch change = { .kind = (PlbSwitchKind) (bits >> 2), .leaving = (PlbLeaving) (bits & 3) };

  change.core = (int) plb_cursor_signed (&in);
  change.thread = (guint32) plb_cursor_varint (&in);
  plb_builder_put_switch (self, time_ns, change);
}

void
plb_builder_switch (PlbBuilder *self, gint64 time_ns, guint core, PlbLeaving previous, guint32 next)
{
  add_switch (self, time_ns, PLB_SWITCH_CORE, core, previous, next);
}

void
plb_builder_wake (PlbBuilder *self, gint64 time_ns, guint32 thread)
{
  add_switch (self, time_ns, PLB_SWITCH_WAKE, -1, 0, thread);
}

void
plb_builder_switch_in (PlbBuilder *self, gint64 time_ns, int core, guint32 thread)
{
  add_switch (self, time_ns, PLB_SWITCH_IN, core, 0, thread);
}

void
plb_builder_switch_out (PlbBuilder *self, gint64 time_ns, PlbLeaving leaving, guint32 thread)
{
  add_switch (self, time_ns, PLB_SWITCH_OUT, -1, leaving, thread);
}

void
plb_builder_lose_switches (PlbBuilder *self, gint64 time_ns, guint core)
{
  add_switch (self, time_ns, PLB_SWITCH_LOST, core, 0, 0);
}

typedef struct
{
  PlbBuilder *builder;
  PlbProgressFunc progress;
  gpointer user_data;
} Drain;

static gboolean
take_event (gint64 time_ns, PlbCursor in, gpointer user_data)
{
  Drain *drain = user_data;
  PlbBuilder *self = drain->builder;
  EventKind kind = (EventKind) plb_cursor_varint (&in);

  if (plb_builder_is_stray (self, time_ns))
    plb_builder_skip (self, _ ("events that are dated years from the rest"), 1);
  else if (time_ns >= self->limit.end_ns)
    return TRUE;
  else if (kind == EVENT_POINT)
    {
      guint32 track = (guint32) plb_cursor_varint (&in);

      plb_builder_put_point (self, track, time_ns, plb_cursor_double (&in));
    }
  else if (kind == EVENT_SLICE)
    plb_builder_put_slice (self, time_ns, in);
  else if (kind == EVENT_SWITCH)
    take_switch (self, time_ns, in);
  else if (time_ns >= self->limit.start_ns)
    (kind == EVENT_SAMPLE ? take_sample : take_line) (self, time_ns, in);

  if (++self->n_drained % EVENTS_PER_CHECK != 0)
    return TRUE;
  if (drain->progress != NULL)
    drain->progress ((self->by_track != NULL ? PLB_BUILDER_SORTING_SHARE : 1) * (double) self->n_drained
                         / (double) self->n_events,
                     drain->user_data);
  return plb_builder_check (self, NULL);
}

void
plb_builder_drain (PlbBuilder *self, gint64 time_ns, PlbProgressFunc progress, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!plb_sorter_drain (self->sorter, time_ns, take_event, &(Drain){ self, progress, user_data }, &error)
      && self->error == NULL)
    self->error = g_steal_pointer (&error);
}
