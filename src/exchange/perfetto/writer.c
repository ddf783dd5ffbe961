/* An export's outline: what it says of the whole, and the order of the rest. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/edits.h"
#include "capture/keys.h"
#include "exchange/perfetto/writer-private.h"
#include "exchange/system/system.h"
#include "exchange/walk/facts.h"

#define WRITE_SIZE (256u << 10)

static void
flush (PfWriter *self)
{
  const PlbExport *export = self->export;

  if (self->out.failed)
    g_error ("out of memory");
  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (export->cancellable, &self->error))
    g_output_stream_write_all (export->stream, self->out.data, self->out.size, NULL, export->cancellable,
                               &self->error);
  if (export->progress != NULL)
    export->progress (MIN ((double) self->n_done / (double) MAX (self->n_events, 1), 1), export->user_data);
  plb_buffer_reset (&self->out);
}

static gboolean
end_packet (PfWriter *self)
{
  if (self->out.size >= WRITE_SIZE)
    flush (self);
  plb_pf_arena_reset (&self->arena);
  return self->error == NULL;
}

gboolean
plb_pf_send (PfWriter *self, Pf__Packet *packet)
{
  if (!packet->has_sequence)
    PF_SET (*packet, sequence, PF_MAIN_SEQUENCE);

  gsize size = pf__packet__get_packed_size (packet);
  plb_buffer_put_varint (&self->out, PF_PACKET_TAG);
  plb_buffer_put_varint (&self->out, size);

  guint8 *room = plb_buffer_grow (&self->out, size);
  if (room != NULL)
    pf__packet__pack (packet, room);
  return end_packet (self);
}

gboolean
plb_pf_send_at (PfWriter *self, Pf__Packet *packet, gint64 time_ns)
{
  PF_SET (*packet, timestamp, (guint64) plb_wrapping_add (time_ns, self->offset_ns));
  return plb_pf_send (self, packet);
}

static gboolean
send_payload (guint field, const guint8 *payload, gsize size, gpointer user_data)
{
  PfWriter *self = user_data;
  PlbBuffer head = { 0 };

  plb_buffer_put_varint (&head, PF_SEQUENCE << 3 | PROTOBUF_C_WIRE_TYPE_VARINT);
  plb_buffer_put_varint (&head, PF_MAIN_SEQUENCE);
  plb_buffer_put_varint (&head, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
  plb_buffer_put_varint (&head, size);
  plb_buffer_put_varint (&self->out, PF_PACKET_TAG);
  plb_buffer_put_varint (&self->out, head.size + size);
  plb_buffer_put (&self->out, head.data, head.size);
  plb_buffer_put (&self->out, payload, size);
  plb_buffer_clear (&head);
  return end_packet (self);
}

static void
write_header (PfWriter *self, gboolean has_clocks)
{
  PlbCaptureInfo info = plb_capture_get_info (self->capture);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  Pf__OwnHeader header = PF__OWN_HEADER__INIT;
  Pf__Extra extra = PF__EXTRA__INIT;
  Pf__Packet packet = PF__PACKET__INIT;

  for (const char *const *key = plb_carried_notes; *key != NULL; key++)
    {
      Pf__OwnNote note = PF__OWN_NOTE__INIT;

      note.key = (char *) *key;
      if ((note.value = (char *) plb_capture_get_note (self->capture, *key)) != NULL)
        g_ptr_array_add (notes, g_memdup2 (&note, sizeof note));
    }
  PF_SET (header, start_ns, plb_wrapping_add (self->span.start_ns, self->offset_ns));
  PF_SET (header, end_ns, plb_wrapping_add (self->span.end_ns, self->offset_ns));
  PF_SET (header, is_incomplete, !info.complete);
  PF_SET (header, has_clocks, has_clocks);
  header.arch = (char *) info.arch;
  header.notes = (Pf__OwnNote **) notes->pdata;
  header.n_notes = notes->len;
  extra.header = &header;
  packet.extra = &extra;
  PF_SET (packet, sequence_flags, PF_CLEARS_STATE);
  plb_pf_send (self, &packet);
}

/* Kernel events can only be on the boot clock, so everything is. With one snapshot, that clock keeps step
 * with the capture's, also across a suspend. */
static void
write_start (PfWriter *self)
{
  gint64 zero_ns = plb_capture_get_zero (self->capture);
  PlbClocksRecord known;
  gboolean has_clocks = plb_capture_read_clocks (self->capture, &known);

  if (!has_clocks)
    known = (PlbClocksRecord){ zero_ns, zero_ns, zero_ns, zero_ns };

  gint64 since_ns = plb_wrapping_sub (zero_ns, known.monotonic_ns);
  const guint ids[] = { PF_BOOTTIME, PF_REALTIME, PF_MONOTONIC, PF_MONOTONIC_RAW };
  const gint64 times[] = { known.boottime_ns, known.realtime_ns, known.monotonic_ns, known.raw_ns };
  Pf__Clock clocks[G_N_ELEMENTS (ids)];
  Pf__Clock *list[G_N_ELEMENTS (ids)];
  Pf__ClockSnapshot snapshot = PF__CLOCK_SNAPSHOT__INIT;
  Pf__Packet packet = PF__PACKET__INIT;

  self->offset_ns = plb_wrapping_add (known.boottime_ns, since_ns);
  self->realtime_ns = plb_wrapping_add (known.realtime_ns, since_ns);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      pf__clock__init (list[i] = &clocks[i]);
      PF_SET (clocks[i], id, ids[i]);
      PF_SET (clocks[i], timestamp, (guint64) times[i]);
    }
  snapshot.clocks = list;
  snapshot.n_clocks = has_clocks ? G_N_ELEMENTS (ids) : 2;
  PF_SET (snapshot, primary, PF_BOOTTIME);
  packet.clock_snapshot = &snapshot;
  write_header (self, has_clocks);
  plb_pf_send (self, &packet);
}

static guint64
write_mark_track (PfWriter *self, gboolean is_of_losses)
{
  Pf__OwnDescriptor own = PF__OWN_DESCRIPTOR__INIT;
  Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;

  PF_SET (own, is_repeated, is_of_losses);
  PF_SET (own, has_bookmarks, !is_of_losses);
  PF_SET (descriptor, uuid, ++self->last_uuid);
  descriptor.name = is_of_losses ? _ ("Lost Data") : _ ("Bookmarks");
  descriptor.own = &own;
  plb_pf_send_descriptor (self, &descriptor);
  return descriptor.uuid;
}

static void
write_bookmarks (PfWriter *self)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (self->capture);
  guint64 uuids[2] = { 0 };

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);
      gboolean is_loss = bookmark->id == 0;
      Pf__TrackEvent event = PF__TRACK_EVENT__INIT;
      Pf__Packet packet = PF__PACKET__INIT;

      if ((self->cuts_start && bookmark->end_ns < self->span.start_ns)
          || (self->cuts_end && bookmark->time_ns >= self->span.end_ns))
        continue;
      if (uuids[is_loss] == 0)
        uuids[is_loss] = write_mark_track (self, is_loss);
      PF_SET (event, type, PF_INSTANT);
      PF_SET (event, track_uuid, uuids[is_loss]);
      event.name = (char *) bookmark->name;
      packet.track_event = &event;
      plb_pf_send_at (self, &packet,
                      is_loss ? MAX (bookmark->time_ns, self->span.start_ns) : bookmark->time_ns);
    }
}

static gboolean
write_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  PfWriter *self = user_data;
  const PfWrittenTrack *written = g_hash_table_lookup (self->tracks, track);
  Pf__LogEvent event = PF__LOG_EVENT__INIT;
  Pf__LogPacket log = PF__LOG_PACKET__INIT;
  Pf__Packet packet = PF__PACKET__INIT;

  PF_SET (event, pid, line->pid);
  PF_SET (event, tid, line->tid);
  PF_SET (event, realtime_ns, (guint64) plb_wrapping_add (line->time_ns, self->realtime_ns));
  PF_SET (event, priority, line->level);
  event.tag = (char *) line->tag;
  event.message = (char *) line->text;
  event.has_own_continues = event.own_continues = line->continues;
  log.events = &(Pf__LogEvent *){ &event };
  log.n_events = 1;
  PF_SET (log, own_track_uuid, written != NULL ? written->uuid : 0);
  packet.android_log = &log;
  self->n_done++;
  return plb_pf_send_at (self, &packet, line->time_ns);
}

void
plb_pf_fail (PfWriter *self, GError **error)
{
  if (self->error == NULL)
    self->error = g_steal_pointer (error);
}

static void
write_events (PfWriter *self, const GPtrArray *tracks)
{
  const PlbExport *export = self->export;
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbSliceWalk) walk
      = plb_slice_walk_new (self->capture, export->range, export->cancellable, &error);
  g_autoptr (PfInterner) interner = plb_pf_interner_new (self, NULL);

  plb_pf_fail (self, &error);
  if (walk == NULL)
    return;
  plb_pf_write_tracks (self, walk, tracks);
  write_bookmarks (self);
  for (guint i = 0; i < tracks->len && self->error == NULL; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (plb_track_is_counter (track))
        plb_pf_write_counter (self, g_hash_table_lookup (self->tracks, track));
      else if (track->kind == PLB_TRACK_SLICES && !plb_system_writes_track (track))
        plb_pf_write_slices (self, interner, walk, g_hash_table_lookup (self->tracks, track));
    }
  if (self->error == NULL
      && plb_system_write_scheduling (self->capture, walk, self->offset_ns, send_payload, self, &error))
    plb_walk_log (self->capture, export->range, write_line, self, export->cancellable, &error);
  plb_pf_fail (self, &error);
  if (self->error == NULL)
    plb_pf_write_samples (self);
}

static void
write_end (PfWriter *self)
{
  Pf__Extra extra = PF__EXTRA__INIT;
  Pf__Packet packet = PF__PACKET__INIT;

  PF_SET (extra, is_last, TRUE);
  packet.extra = &extra;
  plb_pf_send (self, &packet);
  self->n_done = self->n_events;
  flush (self);
}

gboolean
plb_perfetto_export (const PlbExport *export, GError **error)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (export->capture);
  gint64 duration_ns = plb_capture_get_info (export->capture).duration_ns;
  gint64 start_ns = CLAMP (export->range.start_ns, 0, duration_ns);
  PfWriter self = {
    export,
    export->capture,
    { start_ns, CLAMP (export->range.end_ns, start_ns, duration_ns) },
    export->range.start_ns > 0,
    export->range.end_ns < duration_ns,
    .last_sequence = PF_MAIN_SEQUENCE,
    .owners = g_ptr_array_new_with_free_func (g_free),
    .owners_by_key = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .tracks = g_hash_table_new_full (NULL, NULL, NULL, plb_pf_written_track_free),
    .symbols = plb_pf_symbols_new (export->capture),
  };

  for (guint i = 0; i < tracks->len; i++)
    if (!plb_system_writes_track (tracks->pdata[i]))
      self.n_events += plb_capture_count (self.capture, tracks->pdata[i]);
  write_start (&self);
  write_events (&self, tracks);
  plb_pf_write_symbols (&self);
  write_end (&self);

  plb_buffer_clear (&self.out);
  plb_pf_arena_clear (&self.arena);
  g_ptr_array_unref (self.owners);
  g_hash_table_unref (self.owners_by_key);
  g_hash_table_unref (self.tracks);
  plb_pf_symbols_free (self.symbols);
  if (self.error != NULL)
    g_propagate_error (error, self.error);
  return self.error == NULL;
}
