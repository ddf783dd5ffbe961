/* Samples are written as V8's profiles, which the most viewers read: one for each thread and event. */
#include "analysis/profile.h"
#include "capture/keys.h"
#include "exchange/chrome/export-private.h"

#define CATEGORY "disabled-by-default-v8.cpu_profiler"
#define ROOT 1
#define IDLE 2
#define CHUNK_SIZE (256u << 10)
#define MAX_WAITING_SIZE (16u << 20)
#define MAX_NODES (PLB_CHROME_MAX_NODES / 4)

typedef struct
{
  const PlbTrack *track;
  guint64 owner;
  const char *event;
  guint number;
  PlbChromePlace place;
  guint32 last_node;
  gint64 last_us;
  gint64 busy_until_ns; /* G_MAXINT64 if the weights are no times */
  /* The insides of the next chunk's arrays. */
  GString *nodes;
  GString *samples;
  GString *deltas;
  GString *rows;
} Profile;

typedef struct
{
  guint profile;
  guint32 parent;
  guint32 frame;
  guint32 id;
} Node;

typedef struct
{
  PlbChromeExport *export;
  GStringChunk *events;
  GPtrArray *profiles;
  GHashTable *by_origin;
  GHashTable *nodes;
  GHashTable *places; /* that have a profile */
  gsize waiting_size;
} Samples;

static guint
hash_profile (gconstpointer key)
{
  return plb_hash_key (&((const Profile *) key)->owner) + g_str_hash (((const Profile *) key)->event);
}

static gboolean
profiles_equal (gconstpointer a, gconstpointer b)
{
  const Profile *first = a;
  const Profile *second = b;

  return first->track == second->track && first->owner == second->owner
         && g_str_equal (first->event, second->event);
}

static guint
hash_node (gconstpointer key)
{
  const Node *node = key;

  return (node->profile * 65599 + node->parent) * 0x9e3779b1u + node->frame;
}

static gboolean
nodes_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, G_STRUCT_OFFSET (Node, id)) == 0;
}

static void
clear_chunk (Profile *profile)
{
  GString **texts[] = { &profile->nodes, &profile->samples, &profile->deltas, &profile->rows };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (*texts[i] != NULL)
      g_string_free (g_steal_pointer (texts[i]), TRUE);
}

static void
profile_free (gpointer profile)
{
  clear_chunk (profile);
  g_free (profile);
}

static gsize
measure_chunk (const Profile *profile)
{
  return profile->nodes->len + profile->samples->len + profile->deltas->len + profile->rows->len;
}

static void
begin_chunk (Profile *profile)
{
  clear_chunk (profile);
  profile->nodes = g_string_new (NULL);
  profile->samples = g_string_new (NULL);
  profile->deltas = g_string_new (NULL);
  profile->rows = g_string_new (NULL);
}

static void
begin_event (Samples *self, const Profile *profile, const char *name, gint64 time_us)
{
  GString *out = self->export->out;

  plb_chrome_begin_event (self->export, "P", CATEGORY, name, profile->place, time_us * 1000);
  g_string_append_printf (out, ",\"id\":\"0x%x\"", profile->number);
  plb_json_open (out, "args", '{');
  plb_json_open (out, "data", '{');
}

static void
put_array (GString *out, const char *key, const GString *inside)
{
  plb_json_open (out, key, '[');
  g_string_append (g_string_append_len (out, inside->str, (gssize) inside->len), "]");
}

static void
write_chunk (Samples *self, Profile *profile)
{
  GString *out = self->export->out;

  if (profile->samples->len == 0)
    return;
  begin_event (self, profile, "ProfileChunk", profile->last_us);
  plb_json_open (out, "cpuProfile", '{');
  put_array (out, "nodes", profile->nodes);
  put_array (out, "samples", profile->samples);
  g_string_append_c (out, '}');
  put_array (out, "timeDeltas", profile->deltas);
  g_string_append (out, "}}");
  plb_chrome_begin_own (self->export, profile->track);
  plb_chrome_put_owner (self->export, profile->owner);
  plb_json_put_text (out, "event", profile->event);
  put_array (out, "samples", profile->rows);
  plb_chrome_end_event (self->export);
  self->waiting_size -= MIN (measure_chunk (profile), self->waiting_size);
  begin_chunk (profile);
}

static void
write_chunks (Samples *self)
{
  for (guint i = 0; i < self->profiles->len; i++)
    write_chunk (self, self->profiles->pdata[i]);
  self->waiting_size = 0;
}

/* Leaves the node's "callFrame" open. */
static void
begin_node (Profile *profile, guint32 parent, const char *function, const char *file, guint line)
{
  GString *out = profile->nodes;

  plb_json_open (out, NULL, '{');
  plb_json_put_integer (out, "id", ++profile->last_node);
  if (parent != 0)
    plb_json_put_integer (out, "parent", parent);
  plb_json_open (out, "callFrame", '{');
  plb_json_put_text (out, "functionName", function);
  plb_json_put_text (out, "url", file);
  plb_json_put_integer (out, "scriptId", 0);
  plb_json_put_integer (out, "lineNumber", (gint64) line - 1);
}

/* DevTools keeps one profile for a thread, so a second event, or a second thread with that id, gets its own.
 */
static PlbChromePlace
place_profile (Samples *self, const PlbWalkSample *sample)
{
  PlbChromePlace place = plb_chrome_place_thread (self->export, sample->owner, sample->track);

  if (g_hash_table_add (self->places, g_memdup2 (&place, sizeof place)))
    return place;

  g_autofree char *name = g_strdup_printf ("%d: %s", place.tid, sample->event);
  place.tid = self->export->next_made_up_id++;
  plb_chrome_write_name (self->export, "thread_name", place, name);
  return place;
}

static Profile *
get_profile (Samples *self, const PlbWalkSample *sample)
{
  Profile wanted = { sample->track, sample->owner, sample->event };
  Profile *profile = g_hash_table_lookup (self->by_origin, &wanted);

  if (profile != NULL)
    return profile;
  profile = g_new (Profile, 1);
  *profile = (Profile){ sample->track,
                        sample->owner,
                        g_string_chunk_insert_const (self->events, sample->event),
                        self->profiles->len + 1,
                        place_profile (self, sample),
                        .last_us = sample->time_ns / 1000,
                        .busy_until_ns = G_MAXINT64 };
  g_ptr_array_add (self->profiles, profile);
  g_hash_table_add (self->by_origin, profile);

  begin_event (self, profile, "Profile", profile->last_us);
  plb_json_put_integer (self->export->out, "startTime", profile->last_us);
  g_string_append (self->export->out, "}}");
  plb_chrome_begin_own (self->export, NULL);
  plb_chrome_end_event (self->export);

  begin_chunk (profile);
  begin_node (profile, 0, "(root)", "", 0);
  g_string_append (profile->nodes, "}}");
  begin_node (profile, ROOT, "(idle)", "", 0);
  g_string_append (profile->nodes, "}}");
  return profile;
}

static guint32
get_node (Samples *self, Profile *profile, guint32 parent, const PlbWalkFrame *frame)
{
  Node wanted = { profile->number, parent, frame->number };
  const Node *node = g_hash_table_lookup (self->nodes, &wanted);

  if (node != NULL)
    return node->id;

  begin_node (profile, parent, frame->function, frame->file, frame->line);
  plb_json_open (profile->nodes, PLB_CHROME_OWN, '{');
  if (frame->place.image != NULL)
    plb_json_put_text (profile->nodes, "image", frame->place.image->path);
  else if (g_str_equal (frame->function, PLB_CUT_OFF_FUNCTION))
    plb_json_put (profile->nodes, "cut_off", "true");
  g_string_append (profile->nodes, "}}}");
  wanted.id = profile->last_node;
  g_hash_table_add (self->nodes, g_memdup2 (&wanted, sizeof wanted));
  return wanted.id;
}

static void
put_sample (Profile *profile, guint32 node, gint64 time_ns)
{
  plb_json_put_integer (profile->samples, NULL, node);
  plb_json_put_integer (profile->deltas, NULL, time_ns / 1000 - profile->last_us);
  profile->last_us = time_ns / 1000;
}

/* To a viewer a sample lasts until the next, even if the thread slept in between. */
static void
put_pause (Profile *profile)
{
  put_sample (profile, IDLE, profile->busy_until_ns);
  plb_json_put (profile->rows, NULL, "null");
}

static gboolean
take_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Samples *self = user_data;
  Profile *profile = get_profile (self, sample);
  gsize old_size = measure_chunk (profile);
  gboolean is_timed = g_str_has_suffix (sample->event, "-clock") && sample->weight < G_MAXUINT32;
  guint32 node = ROOT;
  char weight[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < sample->n_frames; i++)
    node = get_node (self, profile, node, sample->frames[i]);
  if (is_timed && sample->time_ns - (gint64) sample->weight / 2 > profile->busy_until_ns)
    put_pause (profile);
  put_sample (profile, node, sample->time_ns);
  profile->busy_until_ns = is_timed ? sample->time_ns + (gint64) sample->weight : G_MAXINT64;

  g_snprintf (weight, sizeof weight, "%" G_GUINT64_FORMAT, sample->weight);
  plb_json_open (profile->rows, NULL, '[');
  plb_json_put_integer (profile->rows, NULL, sample->time_ns);
  plb_json_put (profile->rows, NULL, weight);
  plb_json_put_integer (profile->rows, NULL, sample->core);
  g_string_append_c (profile->rows, ']');

  self->export->n_done++;
  self->waiting_size += measure_chunk (profile) - old_size;
  if (measure_chunk (profile) >= CHUNK_SIZE)
    write_chunk (self, profile);
  if (self->waiting_size >= MAX_WAITING_SIZE || g_hash_table_size (self->nodes) >= MAX_NODES)
    write_chunks (self);
  if (g_hash_table_size (self->nodes) >= MAX_NODES)
    {
      g_hash_table_remove_all (self->nodes);
      plb_chrome_begin_metadata (self->export, "plumbline_forget_nodes", 0, sample->track);
      plb_chrome_end_event (self->export);
    }
  return self->export->error == NULL;
}

void
plb_chrome_write_samples (PlbChromeExport *export)
{
  g_autoptr (GStringChunk) events = g_string_chunk_new (256);
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (profile_free);
  g_autoptr (GHashTable) by_origin = g_hash_table_new (hash_profile, profiles_equal);
  g_autoptr (GHashTable) nodes = g_hash_table_new_full (hash_node, nodes_equal, g_free, NULL);
  g_autoptr (GHashTable) places = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  g_autoptr (GError) error = NULL;
  Samples self = { export, events, profiles, by_origin, nodes, places };

  plb_walk_samples (export->capture, export->range, export->request->thread, take_sample, &self,
                    export->request->cancellable, &error);
  plb_chrome_keep_error (export, &error);
  write_chunks (&self);
}
