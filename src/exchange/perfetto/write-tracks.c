/* Descriptors of processes, threads and tracks. A track lies under its owner, or else under its group. */
#include "capture/keys.h"
#include "exchange/perfetto/writer-private.h"
#include "exchange/system/system.h"
#include "exchange/walk/facts.h"

/* A loss that is of no one track is repeated for each. */
#define MAX_LOSSES 50000

void
plb_pf_written_track_free (gpointer track)
{
  g_free (((PfWrittenTrack *) track)->name);
  g_free (track);
}

void
plb_pf_send_descriptor (PfWriter *self, Pf__TrackDescriptor *descriptor)
{
  Pf__Packet packet = PF__PACKET__INIT;

  packet.track_descriptor = descriptor;
  plb_pf_send (self, &packet);
}

PfOwner *
plb_pf_find_owner (PfWriter *self, guint64 key)
{
  return g_hash_table_lookup (self->owners_by_key, &key);
}

/* Tracers that number their own threads begin at 0. */
static gboolean
is_thread_0 (const PlbOwner *owner)
{
  return owner->tid == 0 && owner->process != 0;
}

static PfOwner *
add_owner (PfWriter *self, GHashTable *latest, PlbOwner owner)
{
  guint64 ids
      = (guint64) (guint32) owner.pid << 32 | (is_thread_0 (&owner) ? G_MAXUINT32 : (guint32) owner.tid);
  PfOwner *earlier = g_hash_table_lookup (latest, &ids);

  if (earlier != NULL && owner.start_ns < earlier->owner.end_ns)
    {
      earlier->owner.end_ns = MAX (earlier->owner.end_ns, owner.end_ns);
      earlier->owner.name = *earlier->owner.name != '\0' ? earlier->owner.name : owner.name;
      return earlier;
    }

  /* A thread's id may come back in another process, or in one that is not known. */
  guint64 tid = (guint32) owner.tid;
  PfOwner *namesake = tid != 0 ? g_hash_table_lookup (latest, &tid) : NULL;
  if (namesake != NULL && namesake->owner.end_ns <= owner.start_ns)
    earlier = namesake;

  PfOwner *added = g_new (PfOwner, 1);
  *added = (PfOwner){ owner, ++self->last_uuid, earlier != NULL ? earlier->uuid : 0, earlier != NULL };
  if (earlier != NULL)
    earlier->is_ambiguous = TRUE;
  g_ptr_array_add (self->owners, added);
  g_hash_table_insert (latest, g_memdup2 (&ids, sizeof ids), added);
  if (tid != 0)
    g_hash_table_insert (latest, g_memdup2 (&tid, sizeof tid), added);
  return added;
}

static void
gather_owners (PfWriter *self)
{
  g_autoptr (GArray) keys = plb_walk_dup_owners (self->capture);
  g_autoptr (GHashTable) latest = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  PlbOwner owner;

  for (guint i = 0; i < keys->len; i++)
    if (plb_capture_get_owner (self->capture, g_array_index (keys, guint64, i), &owner))
      g_hash_table_insert (self->owners_by_key,
                           g_memdup2 (&g_array_index (keys, guint64, i), sizeof (guint64)),
                           add_owner (self, latest, owner));
}

/* @track: (nullable): the thread's own slices */
static void
write_owner (PfWriter *self, const PfOwner *given, Pf__OwnTrack *track)
{
  const PlbOwner *owner = &given->owner;
  Pf__Process process = PF__PROCESS__INIT;
  Pf__Thread thread = PF__THREAD__INIT;
  Pf__OwnDescriptor own = PF__OWN_DESCRIPTOR__INIT;
  Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;

  PF_SET (process, pid, owner->pid);
  /* Perfetto keeps process 0 for the idle threads. */
  PF_SET (thread, pid, owner->pid != 0 ? owner->pid : owner->tid);
  PF_SET (thread, tid, owner->tid);
  process.name = thread.name = *owner->name != '\0' ? (char *) owner->name : NULL;
  if (is_thread_0 (owner))
    {
      const PfOwner *parent = plb_pf_find_owner (self, owner->process);

      descriptor.name = thread.name;
      if (parent != NULL)
        PF_SET (descriptor, parent_uuid, parent->uuid);
      PF_SET (own, thread_0_of, owner->pid);
    }
  else if (owner->tid != 0 || owner->pid == 0)
    descriptor.thread = &thread;
  else
    descriptor.process = &process;

  own.has_lacks_process = own.lacks_process = owner->pid == 0;
  own.has_is_scheduled = own.is_scheduled = given->is_scheduled;
  if (given->replaces != 0)
    PF_SET (own, replaces, given->replaces);
  if (owner->end_ns != G_MAXINT64)
    PF_SET (own, end_ns, plb_wrapping_add (owner->end_ns, self->offset_ns));
  own.track = track;
  descriptor.own = &own;
  PF_SET (descriptor, uuid, given->uuid);
  plb_pf_send_descriptor (self, &descriptor);
}

static guint64
get_group (PfWriter *self, GHashTable *groups, const char *name)
{
  guint64 uuid = GPOINTER_TO_SIZE (g_hash_table_lookup (groups, name));
  Pf__OwnDescriptor own = PF__OWN_DESCRIPTOR__INIT;
  Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;

  if (uuid != 0 || *name == '\0')
    return uuid;
  PF_SET (descriptor, uuid, ++self->last_uuid);
  PF_SET (descriptor, child_ordering, PF_ORDER_BY_RANK);
  descriptor.name = (char *) name;
  descriptor.own = &own;
  plb_pf_send_descriptor (self, &descriptor);
  g_hash_table_insert (groups, (char *) name, GSIZE_TO_POINTER (descriptor.uuid));
  return descriptor.uuid;
}

/* People look for the title, and queries for the id. */
static char *
name_track (const PlbTrack *track)
{
  if (strstr (track->counter, track->title) != NULL)
    return g_strdup (track->has_instance && track->owner == 0 ? track->id : track->title);
  return g_strdup_printf ("%s%s%s (%s)", track->title, *track->label != '\0' ? ", " : "", track->label,
                          track->id);
}

static void
add_losses (PfWriter *self, const PlbTrack *track, GPtrArray *out, guint *n_losses)
{
  g_autoptr (GArray) losses = *n_losses < MAX_LOSSES ? plb_capture_dup_losses (self->capture, track) : NULL;
  gboolean counts_samples = g_str_equal (track->id, PLB_SAMPLES_ID) && !self->cuts_start && !self->cuts_end;

  for (guint i = 0; losses != NULL && i < losses->len && *n_losses < MAX_LOSSES; i++)
    {
      PlbRange range = g_array_index (losses, PlbRange, i);
      Pf__OwnLoss loss = PF__OWN_LOSS__INIT;

      if (range.end_ns < self->span.start_ns || range.start_ns > self->span.end_ns)
        continue;
      PF_SET (loss, start_ns, plb_wrapping_add (MAX (range.start_ns, self->span.start_ns), self->offset_ns));
      PF_SET (loss, end_ns, plb_wrapping_add (MIN (range.end_ns, self->span.end_ns), self->offset_ns));
      if (counts_samples && out->len == 0)
        PF_SET (loss, samples, plb_capture_get_info (self->capture).lost_samples);
      g_ptr_array_add (out, g_memdup2 (&loss, sizeof loss));
      ++*n_losses;
    }
}

static Pf__OwnTrack
define (PfWriter *self, const PlbTrack *track, const GPtrArray *losses)
{
  const PfWrittenTrack *parent = g_hash_table_lookup (self->tracks, track->parent);
  const PfOwner *owner = plb_pf_find_owner (self, track->owner);
  Pf__OwnTrack own = PF__OWN_TRACK__INIT;

  PF_SET (own, kind, track->kind);
  own.name = (char *) track->counter;
  own.has_instance = track->has_instance;
  own.instance = track->instance;
  own.label = (char *) track->label;
  own.title = (char *) track->title;
  own.description = (char *) track->description;
  own.group = (char *) track->group;
  own.unit = (char *) track->unit;
  PF_SET (own, period_ns, track->period_ns);
  PF_SET (own, parent_uuid, parent != NULL ? parent->uuid : 0);
  PF_SET (own, owner_uuid, owner != NULL ? owner->uuid : 0);
  own.losses = (Pf__OwnLoss **) losses->pdata;
  own.n_losses = losses->len;
  return own;
}

static Pf__Counter
describe_counter (PfWriter *self, const PlbTrack *track)
{
  Pf__Counter counter = PF__COUNTER__INIT;

  if (track->kind == PLB_TRACK_ACCUMULATING && track->expression != NULL)
    counter.unit_name = plb_pf_arena_printf (&self->arena, "%s/s", track->unit);
  else if (g_str_equal (track->unit, "ns") || g_str_equal (track->unit, "bytes"))
    PF_SET (counter, unit, *track->unit == 'n' ? PF_UNIT_NS : PF_UNIT_BYTES);
  else if (*track->unit != '\0')
    counter.unit_name = (char *) track->unit;
  else if (track->kind == PLB_TRACK_ACCUMULATING)
    PF_SET (counter, unit, PF_UNIT_COUNT);
  counter.has_is_incremental = counter.is_incremental
      = track->kind == PLB_TRACK_ACCUMULATING && track->expression == NULL;
  return counter;
}

static void
write_track (PfWriter *self, const PfWrittenTrack *written, guint64 uuid, Pf__OwnDescriptor *own)
{
  const PlbTrack *track = written->track;
  Pf__Counter counter = describe_counter (self, track);
  Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;

  PF_SET (descriptor, uuid, uuid);
  PF_SET (descriptor, rank, written->rank);
  if (written->parent_uuid != 0)
    PF_SET (descriptor, parent_uuid, written->parent_uuid);
  descriptor.name = written->name;
  descriptor.description = *track->description != '\0' ? (char *) track->description : NULL;
  descriptor.own = own;
  if (plb_track_is_counter (track))
    descriptor.counter = &counter;
  else
    {
      /* Perfetto then shows a track's lanes as one, and keeps other tracks of that name apart. */
      PF_SET (descriptor, merging, PF_MERGE_BY_KEY);
      descriptor.merge_key = plb_pf_arena_printf (&self->arena, "%" G_GUINT64_FORMAT, written->uuid);
    }
  plb_pf_send_descriptor (self, &descriptor);
}

guint64
plb_pf_write_lane (PfWriter *self, const PfWrittenTrack *track)
{
  Pf__OwnDescriptor own = PF__OWN_DESCRIPTOR__INIT;

  PF_SET (own, lane_of, track->uuid);
  write_track (self, track, ++self->last_uuid, &own);
  return self->last_uuid;
}

static void
add_track (PfWriter *self, GHashTable *groups, const PlbTrack *track, const GPtrArray *losses)
{
  PfOwner *owner = plb_pf_find_owner (self, track->owner);
  PfWrittenTrack *written = g_new (PfWrittenTrack, 1);
  Pf__OwnTrack definition = define (self, track, losses);
  Pf__OwnDescriptor own = PF__OWN_DESCRIPTOR__INIT;
  gboolean is_thread = owner != NULL && owner->owner.tid != 0 && !owner->has_slices
                       && track->kind == PLB_TRACK_SLICES && g_str_equal (track->counter, "thread.slices");

  *written
      = (PfWrittenTrack){ track, .rank = (int) g_hash_table_size (self->tracks), .name = name_track (track) };
  written->parent_uuid = owner != NULL ? owner->uuid : get_group (self, groups, track->group);
  written->uuid = is_thread ? owner->uuid : ++self->last_uuid;
  g_hash_table_insert (self->tracks, (PlbTrack *) track, written);

  /* A derived counter comes back from its definition. */
  own.has_is_repeated = own.is_repeated = track->expression != NULL;
  own.track = track->expression == NULL ? &definition : NULL;
  if (is_thread)
    {
      owner->has_slices = TRUE;
      write_owner (self, owner, &definition);
    }
  else
    write_track (self, written, written->uuid, &own);
}

void
plb_pf_write_tracks (PfWriter *self, PlbSliceWalk *walk, const GPtrArray *tracks)
{
  g_autoptr (GHashTable) groups = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_losses = 0;

  gather_owners (self);
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      PfOwner *owner = plb_pf_find_owner (self, track->owner);

      if (owner != NULL && plb_system_writes_track (track) && plb_slice_walk_count (walk, track) > 0)
        owner->is_scheduled = TRUE;
    }
  for (guint i = 0; i < self->owners->len; i++)
    write_owner (self, self->owners->pdata[i], NULL);
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autoptr (GPtrArray) losses = g_ptr_array_new_with_free_func (g_free);

      /* A thread's states come back from its switches. */
      if (plb_system_writes_track (track) && track->owner != 0)
        continue;
      if (track->expression == NULL)
        add_losses (self, track, losses, &n_losses);
      add_track (self, groups, track, losses);
    }
}
