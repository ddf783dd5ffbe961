/* Track descriptors, and the builder's tracks for them. Programs make a track for each request or frame, so
 * those of one name and owner become one, where each uuid is a cookie. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_DEPTH 16
#define MAX_NAME 512
/* Names of events may hold a serial number. */
#define MAX_EVENT_NAMED 4096
/* A track is old once a new one has been made for each so many bytes of the limit. */
#define SIZE_PER_RECENT 1024

static void
clear_text (char **text)
{
  g_clear_pointer (text, g_ref_string_release);
}

static void
set_text (char **place, const char *text)
{
  g_autofree char *cut = g_strndup (text, text != NULL ? strnlen (text, MAX_NAME) : 0);

  clear_text (place);
  if (cut != NULL && *cut != '\0')
    *place = g_ref_string_new_intern (cut);
}

void
plb_pf_track_free (gpointer data)
{
  PfTrack *track = data;

  clear_text (&track->name);
  clear_text (&track->description);
  clear_text (&track->unit);
  g_clear_pointer (&track->early_ends, g_array_unref);
  g_free (track);
}

static gsize
weigh (const PfTrack *track)
{
  return sizeof *track + 32 + strlen (plb_pf_text (track->name)) + strlen (plb_pf_text (track->description))
         + strlen (plb_pf_text (track->unit))
         + (track->early_ends != NULL ? track->early_ends->len * sizeof (gint64) : 0);
}

PfTrack *
plb_pf_find_track (PlbPerfettoReader *self, guint64 uuid)
{
  PfTrack *track = g_hash_table_lookup (self->tracks, &uuid);

  if (track != NULL)
    track->used_at = self->n_tracks_made;
  return track;
}

PfTrack *
plb_pf_get_track (PlbPerfettoReader *self, guint64 uuid)
{
  PfTrack *track = plb_pf_find_track (self, uuid);

  if (track == NULL)
    {
      track = g_new (PfTrack, 1);
      *track = (PfTrack){ uuid, .used_at = ++self->n_tracks_made, .multiplier = 1 };
      g_hash_table_add (self->tracks, track);
      self->tracks_size += weigh (track);
    }
  return track;
}

void
plb_pf_name_track (PlbPerfettoReader *self, PfTrack *track, const char *name)
{
  set_text (&track->name, name);
  self->tracks_size += strlen (plb_pf_text (track->name));
}

/* The higher, the sooner it is forgotten. */
static guint
rate_staleness (const PlbPerfettoReader *self, const PfTrack *track)
{
  gboolean is_old = track->used_at + self->max_tracks_size / SIZE_PER_RECENT < self->n_tracks_made;

  if (track->role != PF_TRACK_PLAIN || track->is_own)
    return 0;
  return 1 + is_old + (is_old && track->depth == 0);
}

static void
forget (PlbPerfettoReader *self, guint staleness)
{
  GHashTableIter iter;
  PfTrack *track;

  self->tracks_size = 0;
  g_hash_table_iter_init (&iter, self->tracks);
  while (g_hash_table_iter_next (&iter, (gpointer *) &track, NULL))
    if (rate_staleness (self, track) < staleness)
      self->tracks_size += weigh (track);
    else
      {
        if (track->early_ends != NULL && self->mode == PLB_BUILD_WHOLE)
          plb_builder_skip (self->builder, _ ("ends of slices that began before the trace"),
                            track->early_ends->len);
        if (track->end_ns != 0)
          plb_builder_end_owner (self->builder, track->owner, track->end_ns);
        g_hash_table_iter_remove (&iter);
      }
}

void
plb_pf_trim_tracks (PlbPerfettoReader *self)
{
  if (self->tracks_size > self->max_tracks_size)
    for (guint staleness = 3; self->tracks_size > self->max_tracks_size / 4 * 3; staleness--)
      forget (self, staleness);
}

void
plb_pf_forget_tracks (PlbPerfettoReader *self)
{
  forget (self, 0);
}

void
plb_pf_describe_process (PlbPerfettoReader *self, const Pf__Process *process)
{
  if (process->pid != 0)
    plb_builder_name_owner (self->builder, plb_builder_get_process (self->builder, process->pid),
                            process->name == NULL && process->n_command > 0 ? process->command[0]
                                                                            : process->name);
}

void
plb_pf_describe_thread (PlbPerfettoReader *self, const Pf__Thread *thread)
{
  if (thread->tid != 0)
    plb_builder_name_owner (
        self->builder, plb_builder_get_thread (self->builder, thread->pid, (int) thread->tid), thread->name);
}

static void
describe_counter (PfTrack *track, const Pf__Counter *counter)
{
  track->is_incremental = counter->is_incremental != 0;
  track->multiplier = counter->multiplier != 0 ? (double) counter->multiplier : 1;
  track->counts = counter->type <= PF_COUNTS_THREAD_INSTRUCTIONS ? (guint8) counter->type : 0;
  set_text (&track->unit, counter->unit == PF_UNIT_NS || counter->type == PF_COUNTS_THREAD_TIME ? "ns"
                          : counter->unit == PF_UNIT_BYTES                                      ? "bytes"
                          : counter->unit == PF_UNIT_COUNT                                      ? NULL
                                                           : counter->unit_name);
}

static const char *
choose_name (const Pf__TrackDescriptor *given)
{
  return given->name != NULL          ? given->name
         : given->static_name != NULL ? given->static_name
                                      : given->atrace_name;
}

void
plb_pf_describe_track (PlbPerfettoReader *self, const Pf__TrackDescriptor *given)
{
  PfTrack *track = plb_pf_get_track (self, given->uuid);
  PfTrack old = *track;
  const char *name = choose_name (given);
  gboolean is_renamed = name != NULL && track->name != NULL && strncmp (name, track->name, MAX_NAME) != 0;

  self->tracks_size -= MIN (weigh (track), self->tracks_size);
  track->role = given->thread != NULL    ? PF_TRACK_THREAD
                : given->process != NULL ? PF_TRACK_PROCESS
                : given->counter != NULL ? PF_TRACK_COUNTER
                                         : PF_TRACK_PLAIN;
  track->pid = given->thread != NULL ? given->thread->pid : given->process != NULL ? given->process->pid : 0;
  track->tid = given->thread != NULL ? (int) given->thread->tid : 0;
  track->parent = given->has_parent_uuid ? given->parent_uuid : track->parent;
  track->stands_alone = given->merging == PF_MERGE_NEVER;
  track->is_described = TRUE;
  track->is_own = FALSE;
  if (name != NULL)
    set_text (&track->name, name);
  if (given->description != NULL)
    set_text (&track->description, given->description);
  if (given->thread != NULL)
    plb_pf_describe_thread (self, given->thread);
  else if (given->process != NULL)
    plb_pf_describe_process (self, given->process);
  else if (given->counter != NULL)
    describe_counter (track, given->counter);
  self->tracks_size += weigh (track);

  /* The uuid now stands for something else, unless slices are open that must end where they began. */
  if (old.is_own || (old.role == PF_TRACK_COUNTER) != (track->role == PF_TRACK_COUNTER)
      || (track->depth <= 0
          && (is_renamed || !old.is_described || old.role != track->role || old.pid != track->pid
              || old.tid != track->tid || old.parent != track->parent)))
    track->track = 0;
}

static const PfTrack *
find_parent (PlbPerfettoReader *self, const PfTrack *track)
{
  return track->parent != 0 ? plb_pf_find_track (self, track->parent) : NULL;
}

static gboolean
is_scope (const PfTrack *track)
{
  return track->pid != 0 || track->tid != 0;
}

const PfTrack *
plb_pf_find_scope (PlbPerfettoReader *self, const PfTrack *track)
{
  for (guint depth = 0; track != NULL && depth < MAX_DEPTH; depth++, track = find_parent (self, track))
    if (is_scope (track))
      return track;
  return NULL;
}

guint64
plb_pf_find_undescribed (PlbPerfettoReader *self, guint64 uuid)
{
  for (guint depth = 0; uuid != 0 && depth < MAX_DEPTH; depth++)
    {
      const PfTrack *track = plb_pf_find_track (self, uuid);

      if (track == NULL)
        return uuid;
      uuid = track->track == 0 && !is_scope (track) ? track->parent : 0;
    }
  return 0;
}

const char *
plb_pf_get_path (PlbPerfettoReader *self, const PfTrack *track)
{
  const char *path = track->name;

  for (guint depth = 0; depth < MAX_DEPTH && (track = find_parent (self, track)) != NULL && !is_scope (track);
       depth++)
    if (track->name != NULL)
      path = path != NULL ? plb_pf_arena_printf (&self->arena, "%s / %s", track->name, path) : track->name;
  return path;
}

PlbTrackRecord
plb_pf_define_track (PlbPerfettoReader *self, PlbTrackKind kind, const PfTrack *scope, const char *name)
{
  gboolean is_counter = kind != PLB_TRACK_SLICES;
  PlbTrackRecord record
      = { .kind = kind, .title = plb_pf_arena_printf (&self->arena, "%.*s", MAX_NAME, name) };
  const char *prefix = scope == NULL ? "trace" : scope->tid != 0 ? "thread" : "process";

  record.name = plb_pf_arena_printf (&self->arena, "%s.%s.%s", prefix, is_counter ? "counter" : "async",
                                     record.title);
  if (scope == NULL)
    record.group = is_counter ? N_ ("Counters") : N_ ("Events");
  else
    {
      record.has_instance = TRUE;
      record.instance = scope->tid != 0 ? scope->tid : scope->pid;
      record.owner = scope->tid != 0 ? plb_builder_get_thread (self->builder, scope->pid, scope->tid)
                                     : plb_builder_get_process (self->builder, scope->pid);
    }
  return record;
}

/* Returns: 0 if it is named after an event, and this is only an end */
static guint32
make_slice_track (PlbPerfettoReader *self, const PfTrack *track, const PlbSlice *slice)
{
  if (track->role == PF_TRACK_THREAD)
    return plb_builder_get_thread_track (self->builder,
                                         plb_builder_get_thread (self->builder, track->pid, track->tid));

  const char *name = plb_pf_get_path (self, track);
  gboolean is_event_named = name == NULL && track->role == PF_TRACK_PLAIN && track->uuid != 0;

  if (is_event_named && slice->phase == PLB_SLICE_END)
    return 0;
  if (is_event_named && *slice->name != '\0' && self->n_event_named < MAX_EVENT_NAMED)
    name = slice->name;

  PlbTrackRecord record = plb_pf_define_track (self, PLB_TRACK_SLICES, plb_pf_find_scope (self, track),
                                               name != NULL ? name : "Events");
  record.description = track->description;

  guint32 id = (track->stands_alone ? plb_builder_add_track : plb_builder_get_track) (self->builder, &record);
  self->n_event_named += is_event_named && id > self->last_slice_track;
  self->last_slice_track = MAX (self->last_slice_track, id);
  return id;
}

void
plb_pf_add_slice (PlbPerfettoReader *self, PfTrack *track, PlbSlice *slice)
{
  if (track->track == 0)
    track->track = make_slice_track (self, track, slice);
  slice->track = track->track;
  slice->cookie = track->role == PF_TRACK_THREAD ? 0 : track->uuid;
  track->depth
      = (int) ((guint) track->depth + (slice->phase == PLB_SLICE_BEGIN) - (slice->phase == PLB_SLICE_END));

  /* Another thread may have written the beginning, later in the file. */
  if (track->track == 0 && slice->phase == PLB_SLICE_END)
    {
      if (track->early_ends == NULL)
        track->early_ends = g_array_new (FALSE, FALSE, sizeof (gint64));
      g_array_append_val (track->early_ends, slice->time_ns);
      self->tracks_size += sizeof (gint64);
      plb_builder_skip (self->builder, _ ("arguments of ends that precede their slices in the file"),
                        slice->n_arguments);
      return;
    }
  for (guint i = 0; track->early_ends != NULL && i < track->early_ends->len; i++)
    plb_builder_add_slice (self->builder, &(PlbSlice){ slice->track, PLB_SLICE_END, slice->cookie,
                                                       g_array_index (track->early_ends, gint64, i) });
  g_clear_pointer (&track->early_ends, g_array_unref);
  plb_builder_add_slice (self->builder, slice);
}
