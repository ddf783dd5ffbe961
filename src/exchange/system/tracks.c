#include "config.h"

#include "exchange/system/tracks.h"

#include <glib/gi18n.h>
#include <math.h>

#include "capture/keys.h"

/* A track's last reading. */
typedef struct
{
  gboolean is_known;
  gboolean is_open; /* a mean was added, whose end is time_ns */
  gint64 time_ns;
  guint64 total;
  guint64 base;
} Reading;

struct PlbSystemTracks
{
  PlbBuilder *builder;
  GHashTable *named;    /* the topic as a byte, then the name → track */
  GHashTable *numbered; /* the topic over the number → track */
  guint32 plain[PLB_N_TOPICS];
  GArray *readings; /* by track */
};

G_STATIC_ASSERT (PLB_N_TOPICS <= G_MAXINT8);

/* Tracks come in the order in which they were made, and one without events does not come at all. */
static void
put_chief_tracks_first (PlbSystemTracks *self)
{
  PlbText none = plb_text_of (NULL);

  plb_system_tracks_get_named (self, PLB_TOPIC_CPU_USAGE, none);
  plb_system_tracks_get_numbered (self, PLB_TOPIC_CPU_FREQUENCY, 0, none);
  plb_system_tracks_get_numbered (self, PLB_TOPIC_GPU_FREQUENCY, 0, none);
  plb_system_tracks_get_named (self, PLB_TOPIC_MEMORY_AVAILABLE, none);
  plb_system_tracks_get_named (self, PLB_TOPIC_BATTERY_POWER, none);
  plb_system_tracks_get_named (self, PLB_TOPIC_BATTERY_CURRENT, none);
}

PlbSystemTracks *
plb_system_tracks_new (PlbBuilder *builder)
{
  PlbSystemTracks *self = g_new0 (PlbSystemTracks, 1);

  self->builder = builder;
  self->named = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->numbered = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  self->readings = g_array_new (FALSE, TRUE, sizeof (Reading));
  put_chief_tracks_first (self);
  return self;
}

void
plb_system_tracks_free (PlbSystemTracks *self)
{
  g_hash_table_unref (self->named);
  g_hash_table_unref (self->numbered);
  g_array_unref (self->readings);
  g_free (self);
}

PlbTrackRecord
plb_topic_define (PlbTopic topic)
{
  const PlbTopicInfo *info = &plb_topics[topic];

  return (PlbTrackRecord){ .kind = info->kind,
                           .name = info->id,
                           .title = info->title,
                           .description = info->description,
                           .group = info->group,
                           .unit = info->unit };
}

char *
plb_system_make_id (const char *prefix, const char *name)
{
  GString *id = g_string_append_c (g_string_new (prefix), '.');
  gsize start = id->len;
  gboolean is_apart = FALSE;

  for (const char *c = name; *c != '\0'; c++)
    {
      gboolean is_kept = g_ascii_isalnum (*c) || *c == '%';

      if (is_kept && id->len > start && (is_apart || *c == '%'))
        g_string_append_c (id, '_');
      if (*c == '%')
        g_string_append (id, "percent");
      else if (is_kept)
        g_string_append_c (id, g_ascii_tolower (*c));
      is_apart = !g_ascii_isalnum (*c);
    }
  if (id->len == start)
    g_string_append (id, "unnamed");
  return g_string_free (id, FALSE);
}

guint32
plb_system_tracks_get_named (PlbSystemTracks *self, PlbTopic topic, PlbText name)
{
  char key[1 + PLB_NAME_SIZE];

  key[0] = (char) topic;

  const char *label = plb_text_copy (name, key + 1, PLB_NAME_SIZE);
  guint32 track = GPOINTER_TO_UINT (g_hash_table_lookup (self->named, key));
  if (track != 0)
    return track;

  PlbTrackRecord definition = plb_topic_define (topic);
  g_autofree char *id = *label != '\0' ? plb_system_make_id (definition.name, label) : NULL;
  if (id != NULL)
    definition.name = id;
  if (definition.title != NULL)
    definition.label = label;
  else
    definition.title = label;
  track = plb_builder_add_track (self->builder, &definition);
  if (track != 0)
    g_hash_table_insert (self->named, g_strdup (key), GUINT_TO_POINTER (track));
  if (id == NULL)
    self->plain[topic] = track;
  return track;
}

guint32
plb_system_tracks_get_numbered (PlbSystemTracks *self, PlbTopic topic, guint32 number, PlbText label)
{
  guint64 key = (guint64) topic << 32 | number;
  guint32 track = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbered, &key));
  char buffer[PLB_NAME_SIZE];

  if (track != 0)
    return track;

  PlbTrackRecord definition = plb_topic_define (topic);
  definition.parent = self->plain[topic];
  definition.has_instance = TRUE;
  definition.instance = number;
  definition.label = plb_text_copy (label, buffer, sizeof buffer);
  if (label.size == 0 && plb_topics[topic].numbered != NULL)
    g_snprintf (buffer, sizeof buffer, "%s %u", plb_topics[topic].numbered, number);
  track = plb_builder_add_track (self->builder, &definition);
  if (track != 0)
    g_hash_table_insert (self->numbered, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (track));
  return track;
}

/* Returns: (nullable): NULL, once counted, unless a reading at @time_ns can follow the last */
static Reading *
get_reading (PlbSystemTracks *self, guint32 track, gint64 time_ns)
{
  if (self->readings->len <= track)
    g_array_set_size (self->readings, track + 1);

  Reading *last = &g_array_index (self->readings, Reading, track);
  if (track == 0)
    plb_builder_add_point (self->builder, 0, time_ns, 0);
  else if (last->is_known && time_ns < last->time_ns)
    plb_builder_skip (self->builder, _ ("counter values that arrived late"), 1);
  else
    return last;
  return NULL;
}

void
plb_system_tracks_add_mean (PlbSystemTracks *self, guint32 track, gint64 time_ns, double value)
{
  Reading *last = get_reading (self, track, time_ns);

  if (last == NULL)
    return;
  plb_builder_add_point (self->builder, track, last->is_known ? last->time_ns : plb_wrapping_sub (time_ns, 1),
                         value);
  *last = (Reading){ TRUE, TRUE, time_ns };
}

void
plb_system_tracks_add_total (PlbSystemTracks *self, guint32 track, gint64 time_ns, guint64 total)
{
  Reading *last = get_reading (self, track, time_ns);

  if (last == NULL)
    return;
  plb_builder_add_point (self->builder, track, time_ns,
                         last->is_known && total >= last->total ? (double) (total - last->total) : NAN);
  *last = (Reading){ TRUE, FALSE, time_ns, total };
}

void
plb_system_tracks_add_ratio (PlbSystemTracks *self, guint32 track, gint64 time_ns, guint64 total,
                             guint64 base, double scale)
{
  Reading *last = get_reading (self, track, time_ns);

  /* A meter that is slower than its reader repeats itself. */
  if (last == NULL || (last->is_known && base == last->base))
    return;
  if (last->is_known)
    plb_builder_add_point (self->builder, track, last->time_ns,
                           total >= last->total && base > last->base
                               ? scale * (double) (total - last->total) / (double) (base - last->base)
                               : NAN);
  *last = (Reading){ TRUE, last->is_known, time_ns, total, base };
}

void
plb_system_tracks_break (PlbSystemTracks *self, guint32 track)
{
  if (track >= self->readings->len)
    return;

  Reading *last = &g_array_index (self->readings, Reading, track);
  if (last->is_open)
    plb_builder_add_point (self->builder, track, last->time_ns, NAN);
  *last = (Reading){ 0 };
}

void
plb_system_tracks_finish (PlbSystemTracks *self)
{
  for (guint32 track = 1; track < self->readings->len; track++)
    plb_system_tracks_break (self, track);
}
