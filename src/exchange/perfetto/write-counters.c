/* A counter's points. Counts are written as increments, which Perfetto shows as a running total. */
#include <math.h>

#include "exchange/perfetto/writer-private.h"

#define BATCH 4096

typedef struct
{
  PfWriter *writer;
  const PfWrittenTrack *written;
  gboolean accumulates;
  gboolean has_points;
  gboolean is_cut; /* its first point is the range's start, and none of its own */
  PlbCounterPoint last;
} Counter;

/* Perfetto has no gaps. It is told of one only where a count starts again, and holds a gauge's value. */
static gboolean
write_point (Counter *self, gint64 time_ns, double value)
{
  Pf__TrackEvent event = PF__TRACK_EVENT__INIT;
  Pf__Extra extra = PF__EXTRA__INIT;
  Pf__Packet packet = PF__PACKET__INIT;
  double shown = isnan (value) ? 0 : value;

  PF_SET (event, type, PF_COUNTER);
  PF_SET (event, track_uuid, self->written->uuid);
  if (shown == trunc (shown) && fabs (shown) <= 0x1p53)
    PF_SET (event, value, (gint64) shown);
  else
    PF_SET (event, double_value, shown);
  PF_SET (extra, gap_uuid, self->written->uuid);
  packet.extra = isnan (value) ? &extra : NULL;
  packet.track_event = !isnan (value) || self->accumulates ? &event : NULL;
  if (self->accumulates)
    PF_SET (packet, sequence_flags, PF_NEEDS_STATE);

  self->has_points = TRUE;
  self->last = (PlbCounterPoint){ time_ns, value };
  self->writer->n_done++;
  return plb_pf_send_at (self->writer, &packet, time_ns);
}

/* Returns: FALSE once no more are wanted */
static gboolean
take_point (Counter *self, PlbCounterPoint point)
{
  const PfWriter *writer = self->writer;
  gint64 end_ns = writer->cuts_end ? writer->span.end_ns : G_MAXINT64;
  gboolean is_cut = self->is_cut || point.time_ns > end_ns;

  if (!self->accumulates)
    return point.time_ns < end_ns && write_point (self, point.time_ns, point.value);
  if (is_cut && !self->has_points)
    return FALSE;
  if (is_cut)
    {
      /* Of a count that an edge of the range cuts through, the part that lies inside. */
      point.time_ns = MIN (point.time_ns, end_ns);

      PlbStats stats
          = plb_capture_measure (writer->capture, self->written->track, self->last.time_ns, point.time_ns);
      point.value = stats.covered_ns > 0 ? stats.total : NAN;
    }
  self->is_cut = FALSE;
  return write_point (self, point.time_ns, point.value) && point.time_ns < end_ns;
}

/* Returns: where to read on from */
static gint64
write_first (Counter *self)
{
  const PfWriter *writer = self->writer;
  gint64 start_ns = writer->span.start_ns;

  if (!writer->cuts_start)
    return G_MININT64;

  PlbStats first = plb_capture_measure (writer->capture, self->written->track, start_ns, start_ns + 1);
  if (first.covered_ns == 0)
    return start_ns + self->accumulates;
  self->is_cut = self->accumulates;
  write_point (self, start_ns, self->accumulates ? NAN : first.max);
  return start_ns + 1;
}

void
plb_pf_write_counter (PfWriter *writer, const PfWrittenTrack *written)
{
  const PlbTrack *track = written->track;
  Counter self = { writer, written, track->kind == PLB_TRACK_ACCUMULATING && track->expression == NULL };
  g_autofree PlbCounterPoint *batch = g_new (PlbCounterPoint, BATCH);
  gint64 from_ns = write_first (&self);

  for (guint count = BATCH; count == BATCH;)
    {
      count = plb_capture_read_points (writer->capture, track, from_ns, BATCH, batch);
      for (guint i = 0; i < count; i++)
        if (take_point (&self, batch[i]))
          from_ns = batch[i].time_ns + 1;
        else
          count = 0;
    }

  /* A gauge holds to the end of its stream, which may come before the capture's. */
  gint64 end_ns = plb_capture_get_span (writer->capture, track).end_ns;
  if (!self.accumulates && self.has_points && !isnan (self.last.value) && end_ns > self.last.time_ns
      && end_ns < writer->span.end_ns)
    write_point (&self, end_ns, NAN);
}
