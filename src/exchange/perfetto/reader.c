/* A packet's time, and where its payload goes. A packet that needs a clock or a track which has not been
 * described waits, with all that follow it, while those are searched for the description. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/perfetto/reader-private.h"

#define MAX_HELD_SIZE (48u << 20)
#define MAX_SEQUENCES 65536
#define MAX_STATE_SIZE (128u << 20)
#define MAX_TRACKS_SIZE (64u << 20)

typedef struct
{
  PfPacket packet;
  gsize size;
  guint8 data[];
} Held;

static gint64
convert (guint clock, gint64 time_ns, gpointer user_data)
{
  return plb_pf_clocks_convert (((PlbPerfettoReader *) user_data)->clocks, clock, time_ns);
}

PlbPerfettoReader *
plb_perfetto_reader_new (PlbBuilder *builder, PlbBuildMode mode)
{
  PlbPerfettoReader *self = g_new (PlbPerfettoReader, 1);

  *self = (PlbPerfettoReader){
    builder,
    mode,
    .clocks = plb_pf_clocks_new (mode == PLB_BUILD_JOINED ? PF_MONOTONIC : 0),
    .max_sequences = MAX_SEQUENCES,
    .max_state_size = MAX_STATE_SIZE,
    .max_tracks_size = MAX_TRACKS_SIZE,
    .sequences = g_hash_table_new_full (NULL, NULL, NULL, plb_pf_sequence_free),
    .tracks = g_hash_table_new_full (plb_hash_key, g_int64_equal, NULL, plb_pf_track_free),
    .thread_totals = g_hash_table_new_full (plb_hash_key, g_int64_equal, NULL, g_free),
    .arguments = g_array_new (FALSE, FALSE, sizeof (PlbArgument)),
    .flows = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .frames = plb_pf_frames_new (),
  };
  self->system = plb_system_reader_new (builder, convert, self);
  return self;
}

void
plb_perfetto_reader_free (PlbPerfettoReader *self)
{
  plb_system_reader_free (self->system);
  plb_pf_clocks_free (self->clocks);
  plb_pf_arena_clear (&self->arena);
  g_queue_clear_full (&self->held, g_free);
  g_hash_table_unref (self->sequences);
  g_hash_table_unref (self->tracks);
  g_hash_table_unref (self->thread_totals);
  g_array_unref (self->arguments);
  g_array_unref (self->flows);
  plb_pf_frames_free (self->frames);
  g_free (self);
}

static gboolean
is_there (PlbPerfettoReader *self, PfWait wait)
{
  if (plb_pf_is_sequence_clock (wait.clock))
    return plb_pf_find_sequence_clock (plb_pf_get_sequence (self, wait.sequence), wait.clock) != NULL;
  if (wait.clock != 0)
    return plb_pf_clocks_know (self->clocks, wait.clock);
  return plb_pf_find_track (self, wait.uuid) != NULL;
}

static gboolean
is_waiting (const PlbPerfettoReader *self)
{
  return self->wait.clock != 0 || self->wait.uuid != 0;
}

gboolean
plb_pf_wait_for (PlbPerfettoReader *self, PfWait wait)
{
  /* A live trace is held up only for what all its packets need. */
  if (!self->may_wait || (self->mode == PLB_BUILD_JOINED && wait.clock != PF_BOOTTIME)
      || is_there (self, wait))
    return FALSE;
  self->wait = wait;
  return TRUE;
}

gboolean
plb_pf_accept_clock (PlbPerfettoReader *self, guint clock)
{
  plb_pf_clocks_propose (self->clocks, clock);
  if (plb_pf_clocks_know (self->clocks, clock))
    return TRUE;

  guint target = plb_pf_clocks_get_target (self->clocks);
  if (MIN (clock, target) < PF_MONOTONIC || MAX (clock, target) > PF_BOOTTIME)
    return FALSE;
  plb_builder_warn (
      self->builder, "import-clocks",
      _ ("The trace uses several clocks and does not say how they differ, so they were taken to "
         "agree. Its tracks may be shifted against each other."),
      _ ("Record it with its clock snapshots turned on."));
  return TRUE;
}

static void
skip_payload (PlbPerfettoReader *self, guint field, const char *reason)
{
  const char *name = plb_pf_name_payload (field);

  if (field == 0 || (name != NULL && *name == '\0'))
    return;
  name = name != NULL ? _ (name)
                      : plb_pf_arena_printf (&self->arena, _ ("packets of the unknown kind %u"), field);
  plb_builder_skip (self->builder,
                    reason != NULL ? plb_pf_arena_printf (&self->arena, "%s %s", name, reason) : name, 1);
}

static gboolean
needs_time (guint field)
{
  return field == PF_TRACK_EVENT || field == PF_PERF_SAMPLE || field == PF_TRIGGER
         || plb_system_reader_wants (field);
}

/* Returns: FALSE if it waits, or its time is of no use */
static gboolean
find_time (PlbPerfettoReader *self, PfSequence *sequence, PfPacket *packet)
{
  guint clock = packet->clock != 0           ? packet->clock
                : sequence->defaults != NULL ? sequence->defaults->clock
                                             : 0;
  gboolean is_needed = needs_time (packet->field) || (packet->extra.at != NULL && packet->has_timestamp);
  gint64 time = (gint64) packet->timestamp;
  PfSequenceClock *own = NULL;

  if (!packet->has_timestamp && (!is_needed || packet->field == PF_TRACK_EVENT))
    return TRUE;
  if (clock == 0 || !packet->has_timestamp)
    clock = PF_BOOTTIME;
  if (plb_pf_is_sequence_clock (clock) && (own = plb_pf_find_sequence_clock (sequence, clock)) == NULL)
    {
      if (is_needed)
        plb_pf_wait_for (self, (PfWait){ clock, sequence->id });
      return !is_needed;
    }

  clock = own != NULL ? own->anchor : clock;
  if (is_needed && clock == PF_BOOTTIME)
    plb_pf_clocks_propose (self->clocks, clock);
  if (is_needed && plb_pf_wait_for (self, (PfWait){ clock }))
    return FALSE;
  if (own != NULL)
    {
      own->last = packet->timestamp + (own->is_incremental ? own->last : 0);
      time = plb_wrapping_add (plb_pf_scale (own->last, own->unit_ns), own->offset_ns);
    }
  packet->has_time = packet->has_timestamp && is_needed;
  if (is_needed && !plb_pf_accept_clock (self, clock))
    return FALSE;
  packet->time_ns = plb_pf_clocks_convert (self->clocks, clock, time);
  return TRUE;
}

static void
take_thread (PlbPerfettoReader *self, PfSequence *sequence, const Pf__Thread *thread)
{
  sequence->pid = thread->pid;
  sequence->tid = (int) thread->tid;
  sequence->legacy_us = thread->reference_us;
  sequence->legacy_cpu_us = thread->reference_cpu_us;
  sequence->legacy_instructions = thread->reference_instructions;
}

static void
take_descriptor (PlbPerfettoReader *self, PfSequence *sequence, const Pf__TrackDescriptor *descriptor)
{
  if (descriptor->own != NULL)
    {
      plb_pf_describe_own_track (self, descriptor);
      return;
    }
  plb_pf_describe_track (self, descriptor);
  if (descriptor->thread != NULL)
    take_thread (self, sequence, descriptor->thread);
}

/* Returns: (nullable) */
static const ProtobufCMessageDescriptor *
find_type (guint field)
{
  static const ProtobufCMessageDescriptor *const types[] = {
    [PF_CLOCK_SNAPSHOT] = &pf__clock_snapshot__descriptor,
    [PF_TRACK_EVENT] = &pf__track_event__descriptor,
    [PF_TRACE_STATS] = &pf__trace_stats__descriptor,
    [PF_ANDROID_LOG] = &pf__log_packet__descriptor,
    [PF_PROCESS_DESCRIPTOR] = &pf__process__descriptor,
    [PF_THREAD_DESCRIPTOR] = &pf__thread__descriptor,
    [PF_SYSTEM_INFO] = &pf__system_info__descriptor,
    [PF_TRIGGER] = &pf__trigger__descriptor,
    [PF_STREAMING_PROFILE] = &pf__streaming_profile__descriptor,
    [PF_TRACK_DESCRIPTOR] = &pf__track_descriptor__descriptor,
    [PF_MODULE_SYMBOLS] = &pf__module_symbols__descriptor,
    [PF_PERF_SAMPLE] = &pf__perf_sample__descriptor,
    [PF_SERVICE_EVENT] = &pf__service_event__descriptor,
  };

  return field < G_N_ELEMENTS (types) ? types[field] : NULL;
}

static void
take_message (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet, gconstpointer message)
{
  switch (packet->field)
    {
    case PF_TRACK_EVENT:
      plb_pf_take_track_event (self, sequence, packet, message);
      break;
    case PF_TRACK_DESCRIPTOR:
      take_descriptor (self, sequence, message);
      break;
    case PF_THREAD_DESCRIPTOR:
      plb_pf_describe_thread (self, message);
      take_thread (self, sequence, message);
      break;
    case PF_PROCESS_DESCRIPTOR:
      plb_pf_describe_process (self, message);
      break;
    case PF_CLOCK_SNAPSHOT:
      plb_pf_clocks_add (self->clocks, message);
      plb_pf_add_sequence_clocks (self, sequence, message, FALSE);

      plb_pf_take_own_clocks (self, message);
      break;
    case PF_PERF_SAMPLE:
      plb_pf_take_sample (self, sequence, packet, message);
      break;
    case PF_STREAMING_PROFILE:
      plb_pf_take_profile (self, sequence, message);
      break;
    case PF_MODULE_SYMBOLS:
      plb_pf_take_symbols (self, message);
      break;
    case PF_ANDROID_LOG:
      plb_pf_take_log (self, message);
      break;
    case PF_SYSTEM_INFO:
      plb_pf_take_system_info (self, message);
      break;
    case PF_SERVICE_EVENT:
      plb_pf_take_service_event (self, packet, message);
      break;
    case PF_TRACE_STATS:
      plb_pf_take_stats (self, message);
      break;
    default:
      if (packet->has_time)
        plb_builder_add_bookmark (self->builder, packet->time_ns, ((const Pf__Trigger *) message)->name);
      else
        skip_payload (self, packet->field, _ ("without a time"));
    }
}

static void
take_payload (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet)
{
  const ProtobufCMessageDescriptor *type = find_type (packet->field);
  const Pf__Extra *extra = packet->extra.at != NULL ? PF_UNPACK (self, extra, packet->extra) : NULL;
  gboolean is_sound = TRUE;
  gconstpointer message;

  if (extra != NULL && plb_pf_take_extra (self, packet, extra))
    return;
  if (type != NULL
      && (is_sound = (message = plb_pf_arena_unpack (&self->arena, type, packet->payload)) != NULL))
    take_message (self, sequence, packet, message);
  else if (type == NULL && plb_system_reader_wants (packet->field))
    is_sound = plb_system_reader_take (
        self->system, &(PlbSystemPacket){ packet->sequence, FALSE, packet->has_time, packet->time_ns,
                                          .field = packet->field, .payload = packet->payload.at,
                                          .payload_size = packet->payload.left });
  else if (type == NULL)
    skip_payload (self, packet->field, NULL);

  if (!is_sound)
    {
      skip_payload (self, packet->field, _ ("that are damaged"));
      plb_builder_mark_cut (self->builder, _ ("Some of the trace's packets are damaged."));
    }
}

/* Returns: FALSE if it waits */
static gboolean
advance (PlbPerfettoReader *self, PfPacket *packet, gboolean may_wait)
{
  PfSequence *sequence = plb_pf_get_sequence (self, packet->sequence);

  plb_pf_arena_reset (&self->arena);
  plb_pf_trim_tracks (self);
  self->may_wait = may_wait;
  self->wait = (PfWait){ 0 };
  if (!packet->is_applied)
    {
      gboolean is_void = plb_pf_apply_to_sequence (self, sequence, packet);

      if (is_void || packet->interned.left > 0)
        plb_system_reader_take (self->system, &(PlbSystemPacket){ packet->sequence, is_void,
                                                                  .interned = packet->interned.at,
                                                                  .interned_size = packet->interned.left });
      packet->is_applied = TRUE;
    }

  if ((packet->flags & PF_NEEDS_STATE) != 0 && !sequence->is_valid
      && !plb_system_reader_wants (packet->field))
    skip_payload (self, packet->field, _ ("that depend on lost packets"));
  else if (packet->is_timed || (packet->is_timed = find_time (self, sequence, packet)))
    take_payload (self, sequence, packet);
  else if (!is_waiting (self))
    skip_payload (self, packet->field, _ ("on a clock that the trace does not describe"));
  return !is_waiting (self);
}

static void
hold (PlbPerfettoReader *self, const PfPacket *packet, PlbCursor bytes)
{
  Held *held = g_malloc (sizeof (Held) + bytes.left);
  PlbCursor *parts[]
      = { &held->packet.interned, &held->packet.defaults, &held->packet.extra, &held->packet.payload };

  *held = (Held){ *packet, sizeof (Held) + sizeof (GList) + bytes.left };
  memcpy (held->data, bytes.at, bytes.left);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->at != NULL)
      parts[i]->at = held->data + (parts[i]->at - bytes.at);
  g_queue_push_tail (&self->held, held);
  self->held_size += held->size;
}

static void
release (PlbPerfettoReader *self, gsize max_size)
{
  for (Held *held; (held = g_queue_peek_head (&self->held)) != NULL;)
    {
      gboolean may_wait = self->held_size <= max_size;

      if (may_wait && is_waiting (self) && !is_there (self, self->wait))
        return;
      if (advance (self, &held->packet, may_wait))
        {
          self->held_size -= held->size;
          g_free (g_queue_pop_head (&self->held));
        }
    }
}

/* Takes from a packet what earlier ones may be waiting for. It is taken again in its turn. */
static void
look_ahead (PlbPerfettoReader *self, const PfPacket *packet)
{
  const Pf__ClockSnapshot *snapshot;
  const Pf__TrackDescriptor *descriptor;

  plb_pf_arena_reset (&self->arena);
  if (packet->field == PF_CLOCK_SNAPSHOT
      && (snapshot = PF_UNPACK (self, clock_snapshot, packet->payload)) != NULL)
    {
      plb_pf_clocks_add (self->clocks, snapshot);
      plb_pf_add_sequence_clocks (self, plb_pf_get_sequence (self, packet->sequence), snapshot, TRUE);
    }
  else if (packet->field == PF_TRACK_DESCRIPTOR
           && (descriptor = PF_UNPACK (self, track_descriptor, packet->payload)) != NULL
           && descriptor->own == NULL && plb_pf_find_track (self, descriptor->uuid) == NULL)
    plb_pf_describe_track (self, descriptor);
}

void
plb_pf_take_packet (PlbPerfettoReader *self, PfPacket *packet, PlbCursor bytes)
{
  if (self->n_packets++ == 0)
    self->machine = packet->machine;
  if (packet->machine != self->machine)
    plb_builder_skip (self->builder, _ ("packets from other machines"), 1);
  else if (self->held.length > 0 || !advance (self, packet, TRUE))
    {
      hold (self, packet, bytes);
      look_ahead (self, packet);
      release (self, MAX_HELD_SIZE);
    }
}

void
plb_perfetto_reader_finish (PlbPerfettoReader *self)
{
  release (self, 0);
  plb_pf_finish_own (self);
  plb_pf_forget_tracks (self);
  plb_pf_finish_counters (self);
  plb_pf_finish_frames (self);
  plb_system_reader_finish (self->system);
  plb_pf_finish_facts (self);
  plb_builder_skip (self->builder, _ ("arguments of types that their program defines"),
                    self->n_typed_arguments);
  self->n_typed_arguments = 0;
}
