/* Asynchronous slices. Those with one id nest, on a track that is named after the outermost. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/chrome/import-private.h"

#define MAX_OPEN (1u << 19)
#define MAX_DEPTH 1024
/* Some tracers put a URL or a number in each name. The rest of a process's names share a track. */
#define MAX_TRACKS 200
#define MAX_NAME_SIZE 256

typedef struct
{
  guint64 id;
  guint32 track;
  GArray *cookies; /* of its open slices, which tell their names apart */
} Group;

struct PlbChromeAsync
{
  GHashTable *groups;
  guint n_open;
  GHashTable *tracks;   /* the hashes of the processes' names */
  GHashTable *n_tracks; /* by pid */
};

static void
group_free (gpointer group)
{
  g_array_unref (((Group *) group)->cookies);
  g_free (group);
}

PlbChromeAsync *
plb_chrome_async_new (void)
{
  PlbChromeAsync *self = g_new0 (PlbChromeAsync, 1);

  self->groups = g_hash_table_new_full (plb_hash_key, g_int64_equal, group_free, NULL);
  self->tracks = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  self->n_tracks = g_hash_table_new (NULL, NULL);
  return self;
}

void
plb_chrome_async_free (PlbChromeAsync *self)
{
  g_hash_table_unref (self->groups);
  g_hash_table_unref (self->tracks);
  g_hash_table_unref (self->n_tracks);
  g_free (self);
}

static guint32
get_track (PlbChromeImport *import, int pid, const char *name)
{
  PlbChromeAsync *self = import->async;
  guint64 hash = plb_chrome_hash ((guint64) pid * 0x9e3779b97f4a7c15u, name);
  guint32 track = GPOINTER_TO_UINT (g_hash_table_lookup (self->tracks, &hash));

  if (track != 0)
    return track;

  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->n_tracks, GINT_TO_POINTER (pid)));
  gboolean is_named = *name != '\0' && count < MAX_TRACKS;
  g_autofree char *title = g_strndup (is_named ? name : N_ ("Other Slices"), MAX_NAME_SIZE);
  g_autofree char *id = g_strconcat ("process.async", is_named ? "." : NULL, title, NULL);

  track = plb_builder_get_track (import->builder,
                                 &(PlbTrackRecord){ .owner = plb_builder_get_process (import->builder, pid),
                                                    .kind = PLB_TRACK_SLICES,
                                                    .name = id,
                                                    .has_instance = TRUE,
                                                    .instance = pid,
                                                    .title = title });
  if (track != 0 && is_named)
    {
      g_hash_table_insert (self->tracks, g_memdup2 (&hash, sizeof hash), GUINT_TO_POINTER (track));
      g_hash_table_insert (self->n_tracks, GINT_TO_POINTER (pid), GUINT_TO_POINTER (count + 1));
    }
  return track;
}

static void
begin (PlbChromeImport *import, Group *group, guint64 id, PlbSlice slice)
{
  PlbChromeAsync *self = import->async;

  if (self->n_open >= MAX_OPEN || (group != NULL && group->cookies->len >= MAX_DEPTH))
    {
      plb_builder_skip (import->builder, _ ("slices that began while too many others were open"), 1);
      return;
    }
  if (group == NULL)
    {
      group = g_new (Group, 1);
      *group = (Group){ id, slice.track, g_array_new (FALSE, FALSE, sizeof (guint64)) };
      g_hash_table_add (self->groups, group);
    }
  g_array_append_val (group->cookies, slice.cookie);
  self->n_open++;
  slice.phase = PLB_SLICE_BEGIN;
  plb_builder_add_slice (import->builder, &slice);
}

/* It closes the innermost slice of its name, or else the innermost of all. */
static void
end (PlbChromeImport *import, Group *group, PlbSlice slice)
{
  guint count = group->cookies->len;

  while (count > 0 && g_array_index (group->cookies, guint64, count - 1) != slice.cookie)
    count--;

  guint index = (count > 0 ? count : group->cookies->len) - 1;
  slice.phase = PLB_SLICE_END;
  slice.cookie = g_array_index (group->cookies, guint64, index);
  plb_builder_add_slice (import->builder, &slice);
  import->async->n_open--;
  if (g_array_remove_index (group->cookies, index)->len == 0)
    g_hash_table_remove (import->async->groups, group);
}

void
plb_chrome_async_take (PlbChromeImport *import, const PlbChromeEvent *event)
{
  Group *group = g_hash_table_lookup (import->async->groups, &event->id);
  PlbSlice slice = { .time_ns = event->time_ns, .flows = &event->flow, .n_flows = event->flow != 0 };

  if (event->phase == 'e' && group == NULL)
    {
      plb_builder_skip (import->builder, _ ("ends of slices that began before the trace"), 1);
      return;
    }

  plb_chrome_unpack_body (import, event->body, &slice);
  slice.track = group != NULL ? group->track : get_track (import, event->pid, slice.name);
  slice.cookie = plb_chrome_hash (event->id, slice.name);
  if (event->phase == 'b')
    begin (import, group, event->id, slice);
  else if (event->phase == 'e' && group != NULL)
    end (import, group, slice);
  else
    plb_builder_add_slice (import->builder, &slice);
}
