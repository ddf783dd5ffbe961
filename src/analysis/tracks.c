#include "config.h"

#include "analysis/tracks.h"

#include <glib/gi18n.h>

#include "analysis/sorting.h"
#include "catalog/template.h"
#include "format/ids.h"

/* From here on, a process or a thread has a number only because its importer had to make one up. */

typedef struct
{
  guint asked; /* the first id or glob that matches */
  guint seen;  /* among the capture's counters */
} Rank;

static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer ranks)
{
  const PlbTrack *first = *(const PlbTrack *const *) a;
  const PlbTrack *second = *(const PlbTrack *const *) b;
  const Rank *first_rank = g_hash_table_lookup (ranks, first->counter);
  const Rank *second_rank = g_hash_table_lookup (ranks, second->counter);

  if (first_rank->asked != second_rank->asked)
    return PLB_COMPARE (first_rank->asked, second_rank->asked);
  if (first_rank->seen != second_rank->seen)
    return PLB_COMPARE (first_rank->seen, second_rank->seen);
  if (first->has_instance != second->has_instance)
    return first->has_instance ? 1 : -1;
  return PLB_COMPARE (first->instance, second->instance);
}

gboolean
plb_track_matches (const PlbTrack *track, const char *pattern)
{
  while (track->parent != NULL)
    track = track->parent;
  return plb_counter_matches (pattern, track->counter);
}

GPtrArray *
plb_tracks_dup_ordered (PlbCapture *capture)
{
  GPtrArray *tracks = plb_capture_dup_tracks (capture);
  const char *note = plb_capture_get_note (capture, PLB_NOTE_COUNTERS);
  g_auto (GStrv) asked = g_strsplit (note != NULL ? note : "", ",", -1);
  g_autoptr (GHashTable) ranks = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      Rank rank = { 0, g_hash_table_size (ranks) };

      if (g_hash_table_contains (ranks, track->counter))
        continue;
      while (asked[rank.asked] != NULL && !plb_track_matches (track, asked[rank.asked]))
        rank.asked++;
      g_hash_table_insert (ranks, (char *) track->counter, g_memdup2 (&rank, sizeof rank));
    }
  g_ptr_array_sort_with_data (tracks, compare_tracks, ranks);
  return tracks;
}

gboolean
plb_capture_is_import (PlbCapture *capture)
{
  return plb_capture_get_note (capture, PLB_NOTE_IMPORT_FORMAT) != NULL;
}

gboolean
plb_capture_is_timeless (PlbCapture *capture)
{
  PlbCaptureInfo info = plb_capture_get_info (capture);

  return info.samples > 0 && info.duration_ns <= 1 && plb_capture_is_import (capture);
}

/* A thread whose number was used before has "~2" in its id. */
gboolean
plb_track_is_of_thread (const PlbTrack *track)
{
  return track->kind == PLB_TRACK_SLICES && track->has_instance
         && g_str_has_prefix (track->counter, "thread.slices");
}

/* Such a group is named "NAME (PID)" or "Process PID", in the language of whoever imported it. */
gboolean
plb_track_is_under_process (PlbCapture *capture, const PlbTrack *track)
{
  char pid[16];
  PlbOwner owner;

  if (!plb_capture_get_owner (capture, track->owner, &owner))
    return FALSE;
  g_snprintf (pid, sizeof pid, "%d", owner.pid);
  return plb_track_is_of_thread (track) || g_str_equal (track->group, _ ("Other Threads"))
         || owner.pid >= PLB_FIRST_MADE_UP_ID || strstr (track->group, pid) != NULL;
}

const char *
plb_track_get_title (const PlbTrack *track)
{
  return track->title[0] != '\0' ? track->title : track->counter;
}

char *
plb_track_dup_instance_name (PlbCapture *capture, const PlbTrack *track)
{
  PlbOwner owner;

  if (!track->has_instance)
    return g_strdup (track->label);
  if (plb_capture_get_owner (capture, track->owner, &owner) && owner.name[0] != '\0')
    return track->instance >= PLB_FIRST_MADE_UP_ID
               ? g_strdup (owner.name)
               : g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", owner.name, track->instance);
  if (track->label[0] != '\0')
    return g_strdup (track->label);
  if (plb_track_is_of_thread (track))
    return g_strdup_printf (_ ("Thread %d"), (int) track->instance);
  return g_strdup_printf ("%" G_GINT64_FORMAT, track->instance);
}

char *
plb_track_dup_full_name (PlbCapture *capture, const PlbTrack *track)
{
  g_autofree char *instance = track->has_instance ? plb_track_dup_instance_name (capture, track) : NULL;

  if (plb_track_is_of_thread (track))
    return g_steal_pointer (&instance);
  return g_strjoin (": ", plb_track_get_title (track), instance, NULL);
}

GArray *
plb_track_dup_losses (PlbCapture *capture, const PlbTrack *track)
{
  GArray *losses = plb_capture_dup_losses (capture, track);

  for (track = track->parent; track != NULL && !plb_track_is_counter (track); track = track->parent)
    {
      g_autoptr (GArray) more = plb_capture_dup_losses (capture, track);

      g_array_append_vals (losses, more->data, more->len);
    }
  return losses;
}

guint64
plb_tracks_count (PlbCapture *capture, PlbTrackKind kind)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  guint64 count = 0;

  for (guint i = 0; i < tracks->len; i++)
    if (((const PlbTrack *) tracks->pdata[i])->kind == kind)
      count += plb_capture_count (capture, tracks->pdata[i]);
  return count;
}
