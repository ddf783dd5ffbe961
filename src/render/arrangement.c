/* The stored form, in which every member may be absent:
 *
 *   {"order": [KEY, ...], "pinned": [KEY, ...],
 *    "rows": {KEY: {"hidden": true, "folded": false, "height": 120, "style": "stacked"}, ...}}
 */
#include "render/arrangement.h"

#include "catalog/json.h"

/* No screen is as tall. */
#define MAX_HEIGHT 10000

static const PlbRowChoices unchanged = { .folded = -1, .style = -1 };

void
plb_arrangement_init (PlbArrangement *self)
{
  self->order = g_ptr_array_new_with_free_func (g_free);
  self->pinned = g_ptr_array_new_with_free_func (g_free);
  self->rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

void
plb_arrangement_clear (PlbArrangement *self)
{
  g_clear_pointer (&self->order, g_ptr_array_unref);
  g_clear_pointer (&self->pinned, g_ptr_array_unref);
  g_clear_pointer (&self->rows, g_hash_table_unref);
}

PlbRowChoices
plb_arrangement_get (const PlbArrangement *self, const char *key)
{
  const PlbRowChoices *choices = g_hash_table_lookup (self->rows, key);

  return choices != NULL ? *choices : unchanged;
}

PlbRowChoices *
plb_arrangement_edit (PlbArrangement *self, const char *key)
{
  if (!g_hash_table_contains (self->rows, key))
    g_hash_table_insert (self->rows, g_strdup (key), g_memdup2 (&unchanged, sizeof unchanged));
  return g_hash_table_lookup (self->rows, key);
}

gboolean
plb_keys_contain (GPtrArray *keys, const char *key)
{
  return g_ptr_array_find_with_equal_func (keys, key, g_str_equal, NULL);
}

void
plb_keys_remove (GPtrArray *keys, const char *key)
{
  guint index;

  if (g_ptr_array_find_with_equal_func (keys, key, g_str_equal, &index))
    g_ptr_array_remove_index (keys, index);
}

void
plb_keys_put_last (GPtrArray *keys, const char *key)
{
  char *copy = g_strdup (key);

  plb_keys_remove (keys, copy);
  g_ptr_array_add (keys, copy);
}

static void
add_keys (JsonBuilder *builder, const char *name, GPtrArray *keys)
{
  if (keys->len == 0)
    return;

  json_builder_set_member_name (builder, name);
  json_builder_begin_array (builder);
  for (guint i = 0; i < keys->len; i++)
    json_builder_add_string_value (builder, keys->pdata[i]);
  json_builder_end_array (builder);
}

static void
add_choices (JsonBuilder *builder, const char *key, PlbRowChoices choices)
{
  json_builder_set_member_name (builder, key);
  json_builder_begin_object (builder);
  if (choices.hidden)
    plb_json_add_boolean (builder, "hidden", TRUE);
  if (choices.folded >= 0)
    plb_json_add_boolean (builder, "folded", choices.folded);
  if (choices.height > 0)
    plb_json_add_integer (builder, "height", choices.height);
  if (choices.style >= 0)
    plb_json_add_string (builder, "style", plb_style_get_name (choices.style));
  json_builder_end_object (builder);
}

char *
plb_arrangement_to_json (const PlbArrangement *self)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autoptr (GList) keys = NULL;
  GHashTableIter iter;
  gpointer key;
  gpointer choices;

  g_hash_table_iter_init (&iter, self->rows);
  while (g_hash_table_iter_next (&iter, &key, &choices))
    if (memcmp (choices, &unchanged, sizeof unchanged) != 0)
      keys = g_list_prepend (keys, key);
  keys = g_list_sort (keys, (GCompareFunc) strcmp);

  json_builder_begin_object (builder);
  add_keys (builder, "order", self->order);
  add_keys (builder, "pinned", self->pinned);
  if (keys != NULL)
    {
      json_builder_set_member_name (builder, "rows");
      json_builder_begin_object (builder);
      for (GList *link = keys; link != NULL; link = link->next)
        add_choices (builder, link->data, plb_arrangement_get (self, link->data));
      json_builder_end_object (builder);
    }
  json_builder_end_object (builder);
  return plb_json_finish (builder, FALSE);
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

static void
load_keys (GPtrArray *keys, JsonNode *node)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  JsonArray *array = holds (node, JSON_TYPE_ARRAY) ? json_node_get_array (node) : NULL;

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    {
      JsonNode *element = json_array_get_element (array, i);
      const char *key = holds (element, G_TYPE_STRING) ? json_node_get_string (element) : NULL;

      if (key != NULL && g_utf8_validate (key, -1, NULL) && g_hash_table_add (seen, (char *) key))
        g_ptr_array_add (keys, g_strdup (key));
    }
}

static int
get_boolean (JsonObject *object, const char *name, int fallback)
{
  JsonNode *node = json_object_get_member (object, name);

  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}

static void
load_choices (JsonObject *rows, const char *key, JsonNode *node, gpointer user_data)
{
  g_autofree char *style_name = NULL;
  gint64 height = 0;
  JsonObject *object;
  PlbStyle style;

  if (!holds (node, JSON_TYPE_OBJECT) || !g_utf8_validate (key, -1, NULL))
    return;

  object = json_node_get_object (node);
  plb_json_get_string (object, "style", &style_name, NULL);
  *plb_arrangement_edit (user_data, key) = (PlbRowChoices){
    .hidden = get_boolean (object, "hidden", FALSE),
    .folded = get_boolean (object, "folded", -1),
    .height = plb_json_get_integer (object, "height", 1, MAX_HEIGHT, &height, NULL) ? (int) height : 0,
    .style = plb_style_from_name (style_name, &style) ? (int) style : -1,
  };
}

void
plb_arrangement_load (PlbArrangement *self, const char *json)
{
  g_autoptr (JsonObject) object = json != NULL ? plb_json_parse_object (json, strlen (json), NULL) : NULL;

  plb_arrangement_clear (self);
  plb_arrangement_init (self);
  if (object == NULL)
    return;

  load_keys (self->order, json_object_get_member (object, "order"));
  load_keys (self->pinned, json_object_get_member (object, "pinned"));
  if (holds (json_object_get_member (object, "rows"), JSON_TYPE_OBJECT))
    json_object_foreach_member (json_object_get_object_member (object, "rows"), load_choices, self);
}
