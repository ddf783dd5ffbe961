/* What all events have, and the processes and threads that viewers show them under. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"
#include "exchange/chrome/export-private.h"

#define WRITE_SIZE (128u << 10)

/* The members that Perfetto looks for before it parses an event come first. */
void
plb_chrome_begin_event (PlbChromeExport *self, const char *phase, const char *category, const char *name,
                        PlbChromePlace place, gint64 time_ns)
{
  g_string_append (self->out, self->n_events++ > 0 ? ",\n{" : "\n{");
  plb_json_put_microseconds (self->out, "ts", time_ns);
  plb_json_put_text (self->out, "ph", phase);
  plb_json_put_integer (self->out, "pid", place.pid);
  plb_json_put_integer (self->out, "tid", place.tid);
  plb_json_put_text (self->out, "cat", category);
  plb_json_put_text (self->out, "name", name);
}

void
plb_chrome_put_number (PlbChromeExport *self, const char *key, GHashTable *numbers, gconstpointer thing)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, thing));

  if (number != 0)
    plb_json_put_integer (self->out, key, number);
}

void
plb_chrome_put_owner (PlbChromeExport *self, guint64 owner)
{
  plb_chrome_put_number (self, "owner", self->owner_numbers, &owner);
}

void
plb_chrome_begin_own (PlbChromeExport *self, const PlbTrack *track)
{
  plb_json_open (self->out, PLB_CHROME_OWN, '{');
  plb_chrome_put_number (self, "track", self->track_numbers, track);
}

void
plb_chrome_begin_metadata (PlbChromeExport *self, const char *name, gint64 time_ns, const PlbTrack *track)
{
  plb_chrome_begin_event (self, "M", "__metadata", name, (PlbChromePlace){ 0 }, time_ns);
  plb_json_put (self->out, "args", "{}");
  plb_chrome_begin_own (self, track);
}

void
plb_chrome_flush (PlbChromeExport *self)
{
  const PlbExport *request = self->request;

  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (request->cancellable, &self->error))
    g_output_stream_write_all (request->stream, self->out->str, self->out->len, NULL, request->cancellable,
                               &self->error);
  g_string_truncate (self->out, 0);
  if (request->progress != NULL)
    request->progress (MIN ((double) self->n_done / (double) MAX (self->n_to_do, 1), 1), request->user_data);
}

void
plb_chrome_keep_error (PlbChromeExport *self, GError **error)
{
  if (self->error == NULL)
    self->error = g_steal_pointer (error);
}

gboolean
plb_chrome_end_event (PlbChromeExport *self)
{
  g_string_append (self->out, "}}");
  if (self->out->len >= WRITE_SIZE)
    plb_chrome_flush (self);
  return self->error == NULL;
}

void
plb_chrome_write_name (PlbChromeExport *self, const char *kind, PlbChromePlace place, const char *name)
{
  plb_chrome_begin_event (self, "M", "__metadata", kind, place, 0);
  plb_json_open (self->out, "args", '{');
  plb_json_put_text (self->out, "name", name);
  g_string_append_c (self->out, '}');
  plb_chrome_begin_own (self, NULL);
  plb_chrome_end_event (self);
}

/* A thread whose process is unknown stands for one. */
PlbChromePlace
plb_chrome_place_owner (const PlbOwner *owner)
{
  return (PlbChromePlace){ owner->pid != 0 ? owner->pid : owner->tid, owner->tid };
}

int
plb_chrome_place_counter (PlbChromeExport *self, const PlbTrack *track)
{
  const char *group = track != NULL && *track->group != '\0' ? track->group : _ ("Device");
  int pid = GPOINTER_TO_INT (g_hash_table_lookup (self->group_pids, group));
  PlbOwner owner;

  if (track != NULL && plb_capture_get_owner (self->capture, track->owner, &owner))
    return plb_chrome_place_owner (&owner).pid;
  if (pid == 0)
    {
      g_hash_table_insert (self->group_pids, (char *) group, GINT_TO_POINTER (pid = self->next_made_up_id++));
      plb_chrome_write_name (self, "process_name", (PlbChromePlace){ pid, pid }, group);
    }
  return pid;
}

/* A thread's first track has the thread's lane. Any other gets a lane of its own, which its states share. */
PlbChromePlace
plb_chrome_place_track (PlbChromeExport *self, const PlbTrack *track)
{
  gboolean is_state = track != NULL && g_str_has_prefix (track->counter, PLB_SCHED_THREADS);
  PlbOwner owner;

  if (is_state && track->parent != NULL && track->parent->owner == track->owner && track->owner != 0)
    track = track->parent;

  PlbChromePlace place = { plb_chrome_place_counter (self, track) };
  gpointer tid = NULL;

  if (g_hash_table_lookup_extended (self->tids, track, NULL, &tid))
    return (PlbChromePlace){ place.pid, GPOINTER_TO_INT (tid) };
  if (track != NULL && track->kind == PLB_TRACK_SLICES && !is_state
      && plb_capture_get_owner (self->capture, track->owner, &owner) && (owner.tid != 0 || owner.process != 0)
      && g_hash_table_add (self->taken_threads, (gpointer) &track->owner))
    place.tid = owner.tid;
  else
    {
      g_autofree char *name = track != NULL ? plb_track_dup_full_name (self->capture, track) : NULL;

      place.tid = self->next_made_up_id++;
      plb_chrome_write_name (self, "thread_name", place, name != NULL ? name : _ ("Other"));
    }
  g_hash_table_insert (self->tids, (gpointer) track, GINT_TO_POINTER (place.tid));
  return place;
}

PlbChromePlace
plb_chrome_place_thread (PlbChromeExport *self, guint64 id, const PlbTrack *track)
{
  PlbOwner owner;

  return plb_capture_get_owner (self->capture, id, &owner) ? plb_chrome_place_owner (&owner)
                                                           : plb_chrome_place_track (self, track);
}
