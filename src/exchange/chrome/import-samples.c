/* Stack samples, in either form: V8's profiles, and the samples that refer to "stackFrames". */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/profile.h"
#include "capture/keys.h"
#include "capture/sample-block.h"
#include "exchange/chrome/import-private.h"

#define MAX_PROFILES 100000
/* Stands for the profile whose nodes are "stackFrames". */
#define STACK_FRAMES 0

typedef enum
{
  NODE_UNKNOWN, /* only its parent has named it so far */
  NODE_FRAME,
  NODE_ROOT,
  NODE_IDLE,
} NodeKind;

typedef struct
{
  guint64 key;
  guint64 parent; /* 0 for none */
  guint64 frame;
  NodeKind kind;
} Node;

/* A sample weighs the time until the next, so the last one waits here. */
typedef struct
{
  guint64 key;
  guint32 thread;
  gint64 time_ns;
  guint64 node; /* 0 before the first */
  guint64 weight;
} Profile;

struct PlbChromeSamples
{
  GHashTable *nodes;
  guint n_roots; /* that were left when nodes were last forgotten */
  GHashTable *profiles;
  guint64 frames[PLB_MAX_STACK_DEPTH];
};

PlbChromeSamples *
plb_chrome_samples_new (void)
{
  PlbChromeSamples *self = g_new0 (PlbChromeSamples, 1);

  self->nodes = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  self->profiles = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  return self;
}

void
plb_chrome_samples_free (PlbChromeSamples *self)
{
  g_hash_table_unref (self->nodes);
  g_hash_table_unref (self->profiles);
  g_free (self);
}

static guint64
make_key (guint64 profile, const char *id)
{
  return *id != '\0' ? plb_chrome_hash (profile * 0x9e3779b97f4a7c15u, id) : 0;
}

/* Returns: (nullable) */
static Node *
get_node (PlbChromeImport *import, guint64 key)
{
  GHashTable *nodes = import->samples->nodes;
  Node *node = g_hash_table_lookup (nodes, &key);

  if (node == NULL && g_hash_table_size (nodes) >= PLB_CHROME_MAX_NODES)
    plb_builder_skip (import->builder, _ ("stack frames past the limit of 2,097,152"), 1);
  else if (node == NULL && key != 0)
    g_hash_table_add (nodes, node = g_memdup2 (&(Node){ key }, sizeof *node));
  return node;
}

static gboolean
is_below_root (gpointer node, gpointer value, gpointer user_data)
{
  return ((Node *) node)->kind != NODE_ROOT;
}

void
plb_chrome_forget_nodes (PlbChromeImport *import)
{
  if (g_hash_table_size (import->samples->nodes) - import->samples->n_roots < PLB_CHROME_MAX_NODES / 8)
    return;
  g_hash_table_foreach_remove (import->samples->nodes, is_below_root, NULL);
  import->samples->n_roots = g_hash_table_size (import->samples->nodes);
}

void
plb_chrome_take_stack_frame (PlbChromeImport *import, const char *id, const PlbJson *frame)
{
  Node *node = frame != NULL ? get_node (import, make_key (STACK_FRAMES, id)) : NULL;

  if (node == NULL)
    return;
  node->kind = NODE_FRAME;
  node->parent = make_key (STACK_FRAMES, plb_json_find_text (frame, "parent"));
  node->frame = plb_builder_get_named_frame (import->builder, plb_json_find_text (frame, "category"),
                                             &(PlbSourceFrame){ plb_json_find_text (frame, "name") });
}

static void
read_call_frame (PlbChromeImport *import, const PlbJson *call, Node *node)
{
  const PlbJson *own = plb_json_find (call, PLB_CHROME_OWN);
  /* Its lines count from 0. */
  gint64 line = plb_json_find_integer (call, "lineNumber", -1);
  PlbSourceFrame source = { plb_json_find_text (call, "functionName"), plb_json_find_text (call, "url"),
                            line >= 0 && line < G_MAXUINT ? (guint) line + 1 : 0 };

  node->kind = own != NULL                               ? NODE_FRAME
               : g_str_equal (source.function, "(root)") ? NODE_ROOT
               : g_str_equal (source.function, "(idle)") ? NODE_IDLE
                                                         : NODE_FRAME;
  if (*source.function == '\0')
    source.function = "(anonymous)";
  if (plb_json_is_true (plb_json_find (own, "cut_off")))
    node->frame = PLB_FRAME_CUT_OFF;
  else if (own != NULL && plb_json_find (own, "image") == NULL
           && g_str_equal (source.function, PLB_UNKNOWN_FUNCTION))
    node->frame = plb_builder_get_frame (import->builder, 0, 0);
  else if (node->kind == NODE_FRAME)
    node->frame = plb_builder_get_named_frame (
        import->builder, own != NULL ? plb_json_find_text (own, "image") : source.file, &source);
}

void
plb_chrome_take_nodes (PlbChromeImport *import, guint64 profile, const PlbJson *nodes)
{
  PLB_JSON_FOREACH (given, nodes)
    {
      Node *node = get_node (import, make_key (profile, plb_json_find_text (given, "id")));
      const PlbJson *children = plb_json_find (given, "children");

      if (node == NULL)
        continue;
      read_call_frame (import, plb_json_find (given, "callFrame"), node);
      if (plb_json_find (given, "parent") != NULL)
        node->parent = make_key (profile, plb_json_find_text (given, "parent"));
      PLB_JSON_FOREACH (id, children)
        {
          Node *child = get_node (import, make_key (profile, plb_json_text (id)));

          if (child != NULL)
            child->parent = node->key;
        }
    }
}

static void
add_sample (PlbChromeImport *import, guint64 key, PlbSample sample)
{
  PlbChromeSamples *self = import->samples;
  const Node *node = g_hash_table_lookup (self->nodes, &key);
  gsize depth = 0;

  if (node == NULL || node->kind == NODE_UNKNOWN || node->kind == NODE_IDLE)
    {
      plb_builder_skip (import->builder,
                        node != NULL && node->kind == NODE_IDLE
                            ? _ ("samples of idle threads")
                            : _ ("samples whose stack is not in the file"),
                        1);
      return;
    }

  /* Parents may form a loop. */
  for (; key != 0 && (node == NULL || node->kind != NODE_ROOT);
       node = g_hash_table_lookup (self->nodes, &key))
    if (node == NULL || node->kind != NODE_FRAME || (depth == PLB_MAX_STACK_DEPTH))
      {
        depth = MIN (depth + 1, PLB_MAX_STACK_DEPTH);
        self->frames[depth - 1] = PLB_FRAME_CUT_OFF;
        break;
      }
    else
      {
        self->frames[depth++] = node->frame;
        key = node->parent;
      }
  sample.stack = (PlbStack){ self->frames, depth };
  plb_builder_add_sample (import->builder, &sample);
}

void
plb_chrome_add_sample (PlbChromeImport *import, guint64 profile, const PlbJson *node, PlbSample sample)
{
  add_sample (import, make_key (profile, plb_json_text (node)), sample);
}

static void
add_waiting_sample (PlbChromeImport *import, const Profile *profile)
{
  if (profile->node != 0)
    add_sample (import, profile->node,
                (PlbSample){ 0, profile->thread, -1, profile->time_ns, "cpu-clock", profile->weight });
}

/* Returns: (nullable) */
static Profile *
get_profile (PlbChromeImport *import, const PlbJson *event, gint64 time_ns)
{
  GHashTable *profiles = import->samples->profiles;
  const PlbJson *pid = plb_json_find (event, "pid");
  const PlbJson *id = plb_json_find (event, "id2") != NULL ? plb_json_first (plb_json_find (event, "id2"))
                                                           : plb_json_find (event, "id");
  guint64 key = plb_chrome_hash (plb_chrome_hash (0, plb_json_text (pid)), plb_json_text (id));
  Profile *profile = g_hash_table_lookup (profiles, &key);

  if (profile == NULL && g_hash_table_size (profiles) < MAX_PROFILES)
    {
      profile = g_new (Profile, 1);
      *profile = (Profile){ key, plb_chrome_get_thread (import, pid, plb_json_find (event, "tid")), time_ns };
      g_hash_table_add (profiles, profile);
    }
  return profile;
}

/* Chunks come from the profiler's thread. Only the first event is from the one that was sampled. */
static void
take_profile (PlbChromeImport *import, const PlbJson *event, gint64 time_ns)
{
  const PlbJson *data = plb_json_find (plb_json_find (event, "args"), "data");
  const PlbJson *part = plb_json_find (data, "cpuProfile");
  const PlbJson *nodes = plb_json_find (part, "samples");
  const PlbJson *deltas = plb_json_find (data, "timeDeltas");
  const PlbJson *delta = plb_json_first (deltas);
  Profile *profile = get_profile (import, event, time_ns);

  if (profile == NULL)
    {
      plb_builder_skip (import->builder, _ ("parts of profiles past the limit of 100,000"), 1);
      return;
    }
  if (plb_json_read (plb_json_find (data, "startTime"), 3, &time_ns))
    {
      add_waiting_sample (import, profile);
      profile->node = 0;
      profile->time_ns = time_ns;
    }

  plb_chrome_take_nodes (import, profile->key, plb_json_find (part, "nodes"));
  PLB_JSON_FOREACH (node, nodes)
    {
      gint64 delta_ns = 0;

      if (plb_json_read (delta, 3, &delta_ns))
        {
          profile->weight = (guint64) MAX (delta_ns, 0);
          add_waiting_sample (import, profile);
          profile->time_ns = plb_wrapping_add (profile->time_ns, delta_ns);
          profile->node = make_key (profile->key, plb_json_text (node));
        }
      else
        plb_builder_skip (import->builder, _ ("events without a time"), 1);
      delta = plb_json_next (deltas, delta);
    }
}

void
plb_chrome_take_samples (PlbChromeImport *import, const PlbJson *event, gint64 time_ns)
{
  const char *name = plb_json_find_text (event, "name");
  const PlbJson *pid = plb_json_find (event, "pid");
  gint64 tid = plb_json_find_integer (event, "tid", 0);
  gint64 core = plb_json_find_integer (event, "cpu", -1);
  gint64 weight = plb_json_find_integer (event, "weight", 1);

  if (g_str_equal (name, "Profile") || g_str_equal (name, "ProfileChunk"))
    {
      take_profile (import, event, time_ns);
      return;
    }

  /* The elements of "samples" name no process. The weights' unit is unknown, whatever the event is called. */
  PlbSample sample = {
    .owner = pid == NULL && tid > 0 && tid < PLB_FIRST_MADE_UP_ID
                 ? plb_builder_get_thread (import->builder, 0, (int) tid)
                 : plb_chrome_get_thread (import, pid, plb_json_find (event, "tid")),
    .core = core >= 0 && core <= G_MAXINT16 ? (gint32) core : -1,
    .time_ns = time_ns,
    .event = *name != '\0' && !g_str_has_suffix (name, "-clock") ? name : "samples",
    .weight = (guint64) MAX (weight, 0),
  };
  plb_chrome_add_sample (import, STACK_FRAMES, plb_json_find (event, "sf"), sample);
}

void
plb_chrome_samples_finish (PlbChromeImport *import)
{
  GHashTableIter iter;
  gpointer profile;

  g_hash_table_iter_init (&iter, import->samples->profiles);
  while (g_hash_table_iter_next (&iter, &profile, NULL))
    add_waiting_sample (import, profile);
}
