#include "checks.h"

const PlbTrack *
get_track (const Imported *imported, const char *id)
{
  const PlbTrack *track = plb_capture_find_track (imported->capture, id);

  if (track == NULL)
    g_error ("there is no track %s", id);
  return track;
}

char *
describe_owner (const Imported *imported, const char *track)
{
  PlbOwner owner;

  g_assert_true (plb_capture_get_owner (imported->capture, get_track (imported, track)->owner, &owner));
  return g_strdup_printf ("%s %d/%d", owner.name, owner.pid, owner.tid);
}

guint64
count_events (const Imported *imported, const char *prefix)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported->capture);
  guint64 count = 0;

  for (guint i = 0; i < tracks->len; i++)
    if (g_str_has_prefix (((const PlbTrack *) tracks->pdata[i])->id, prefix))
      count += plb_capture_count (imported->capture, tracks->pdata[i]);
  return count;
}
