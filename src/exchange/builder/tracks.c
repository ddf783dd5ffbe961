/* A builder's tracks. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/builder-private.h"
#include "format/ids.h"

/* A track that lies deeper, or in a loop of parents, is put at the top. */
#define MAX_DEPTH 32
/* Tracks are found by their ids, so one of this length is kept however many names there are. */
#define MAX_SURE_ID 256

void
plb_builder_track_free (gpointer data)
{
  PlbBuilderTrack *track = data;

  if (track->series != NULL)
    plb_series_clear (track->series);
  g_free (track->series);
  g_free (track);
}

guint
plb_builder_track_hash (gconstpointer key)
{
  const PlbTrackRecord *record = key;

  return g_str_hash (record->name) + (guint) record->instance * 0x9e3779b1u + (guint) record->owner * 65599;
}

gboolean
plb_builder_track_equal (gconstpointer a, gconstpointer b)
{
  const PlbTrackRecord *first = a;
  const PlbTrackRecord *second = b;

  return first->owner == second->owner && !first->has_instance == !second->has_instance
         && first->instance == second->instance && g_str_equal (first->name, second->name);
}

static void
define (PlbBuilder *self, PlbBuilderTrack *track, const PlbTrackRecord *definition)
{
  PlbTrackRecord record = *definition;
  const char **texts[]
      = { &record.name, &record.label, &record.title, &record.description, &record.group, &record.unit };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    *texts[i] = plb_builder_keep (self, *texts[i]);
  record.id = track->record.id;
  track->record = record;
}

guint32
plb_builder_add_track (PlbBuilder *self, const PlbTrackRecord *definition)
{
  if (self->tracks->len >= PLB_BUILDER_MAX_TRACKS)
    return 0;

  PlbBuilderTrack *track = g_new0 (PlbBuilderTrack, 1);
  g_ptr_array_add (self->tracks, track);
  track->record.id = self->tracks->len;
  if (definition->name != NULL && strnlen (definition->name, MAX_SURE_ID) < MAX_SURE_ID)
    plb_builder_keep_anyway (self, definition->name);
  define (self, track, definition);
  return self->tracks->len;
}

guint32
plb_builder_get_track (PlbBuilder *self, const PlbTrackRecord *definition)
{
  PlbTrackRecord key = *definition;

  key.name = key.name != NULL ? key.name : "";

  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (self->tracks_by_key, &key));
  if (id == 0 && (id = plb_builder_add_track (self, definition)) != 0)
    g_hash_table_insert (self->tracks_by_key, g_memdup2 (&plb_builder_track (self, id)->record, sizeof key),
                         GUINT_TO_POINTER (id));
  return id;
}

void
plb_builder_redefine_track (PlbBuilder *self, guint32 id, const PlbTrackRecord *definition)
{
  PlbBuilderTrack *track = plb_builder_track (self, id);

  if (track == NULL || track->is_written)
    return;

  gint64 kind = track->record.kind;
  define (self, track, definition);
  if (track->is_used && (kind > PLB_TRACK_ACCUMULATING || definition->kind > PLB_TRACK_ACCUMULATING))
    track->record.kind = kind;
}

void
plb_builder_keep_id (PlbBuilder *self, guint32 id)
{
  PlbBuilderTrack *track = plb_builder_track (self, id);

  if (track != NULL)
    track->keeps_id = TRUE;
}

void
plb_builder_keep_track (PlbBuilder *self, guint32 id)
{
  PlbBuilderTrack *track = plb_builder_track (self, id);

  if (track != NULL)
    track->is_used = TRUE;
}

guint32
plb_builder_get_thread_track (PlbBuilder *self, guint32 id)
{
  PlbBuilderOwner *thread = plb_builder_owner (self, id);

  if (thread != NULL && thread->track == 0)
    thread->track = plb_builder_get_track (self, &(PlbTrackRecord){ .owner = id,
                                                                    .kind = PLB_TRACK_SLICES,
                                                                    .name = "thread.slices",
                                                                    .has_instance = TRUE,
                                                                    .instance = thread->record.tid,
                                                                    .title = N_ ("Slices") });
  return thread != NULL ? thread->track : 0;
}

static const char *
name_group (PlbBuilder *self, const PlbBuilderOwner *owner)
{
  guint32 process = (guint32) (owner->record.parent != 0 ? owner->record.parent : owner->record.id);

  if (owner->record.pid == 0 && owner->record.tid != 0)
    return N_ ("Other Threads");

  const char *name = plb_builder_get_owner_name (self, process);
  if (*name != '\0' && owner->record.pid >= PLB_FIRST_MADE_UP_ID)
    return name;

  g_autofree char *group = *name != '\0' ? g_strdup_printf ("%s (%d)", name, (int) owner->record.pid)
                                         : g_strdup_printf (_ ("Process %d"), (int) owner->record.pid);
  return plb_builder_keep (self, group);
}

/* Views find a thread's tracks by name, so one whose id was reused keeps those, as in a recording. */
static void
make_unique (PlbBuilder *self, PlbTrackRecord *record, gboolean keeps_id)
{
  const char *name = record->name;
  const PlbBuilderOwner *owner = plb_builder_owner (self, (guint32) record->owner);

  if (owner != NULL && (owner->has_start || g_str_has_prefix (name, PLB_SCHED_THREADS)))
    return;
  for (;;)
    {
      char *id = record->has_instance
                     ? g_strdup_printf ("%s[%" G_GINT64_FORMAT "]", record->name, record->instance)
                     : g_strdup (record->name);
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->track_ids, id)) + 1;
      gboolean is_free = count == 1
                         && (self->mode == PLB_BUILD_WHOLE
                             || plb_capture_find_track (plb_sink_get_capture (self->sink), id) == NULL);

      count += count == 1 && !is_free;
      g_hash_table_insert (self->track_ids, id, GUINT_TO_POINTER (count));
      if (is_free || keeps_id)
        return;

      g_autofree char *other = g_strdup_printf ("%.4000s~%u", record->name, count);
      if (*record->title == '\0')
        record->title = name;
      record->name = plb_builder_keep (self, other);
    }
}

static void
write_track (PlbBuilder *self, PlbBuilderTrack *track, guint depth)
{
  PlbBuilderTrack *parent = plb_builder_track (self, (guint32) track->record.parent);
  const PlbBuilderOwner *owner = plb_builder_owner (self, (guint32) track->record.owner);

  if (!track->is_written && parent != NULL && depth < MAX_DEPTH)
    write_track (self, parent, depth + 1);
  if (track->is_written)
    return;

  if (parent == NULL || !parent->is_written)
    track->record.parent = 0;
  if (*track->record.group == '\0' && owner != NULL)
    track->record.group = name_group (self, owner);
  else if (*track->record.group == '\0' && parent != NULL)
    track->record.group = parent->record.group;
  make_unique (self, &track->record, track->keeps_id);
  track->is_written = TRUE;
  plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_TRACK, .track = track->record });
}

void
plb_builder_write_track (PlbBuilder *self, guint32 id)
{
  if (id != 0)
    write_track (self, plb_builder_track (self, id), 0);
}

void
plb_builder_write_tracks (PlbBuilder *self, gboolean again)
{
  for (guint i = 0; i < self->tracks->len; i++)
    {
      PlbBuilderTrack *track = self->tracks->pdata[i];

      if (track->is_written && again)
        plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_TRACK, .track = track->record });
      else if (track->is_used)
        write_track (self, track, 0);
    }
}
