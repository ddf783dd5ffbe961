#include <config.h>

#include "catalog/definition.h"

#include <glib/gi18n.h>

#include "catalog/config.h"
#include "catalog/json.h"

#define MEMBER "derived"
#define MAX_ID_LENGTH 128
#define MAX_UNIT_LENGTH 16
#define MAX_QUOTED_LENGTH 100

#define INVALID(error, ...)                                                                                  \
  (g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, __VA_ARGS__), FALSE)

static char *
dup_unless_empty (const char *text)
{
  return text != NULL && *text != '\0' ? g_strdup (text) : NULL;
}

PlbDefinition *
plb_definition_copy (const PlbDefinition *self)
{
  PlbDefinition copy = {
    g_strdup (self->id),
    g_strdup (self->expression),
    dup_unless_empty (self->title),
    dup_unless_empty (self->unit),
    dup_unless_empty (self->description),
    dup_unless_empty (self->group),
    dup_unless_empty (self->chart),
  };

  return g_memdup2 (&copy, sizeof copy);
}

void
plb_definition_free (PlbDefinition *self)
{
  g_free (self->id);
  g_free (self->expression);
  g_free (self->title);
  g_free (self->unit);
  g_free (self->description);
  g_free (self->group);
  g_free (self->chart);
  g_free (self);
}

static gboolean
is_short_line (const char *text, int max_length, const char *forbidden)
{
  if (!g_utf8_validate (text, -1, NULL) || g_utf8_strlen (text, -1) > max_length
      || strpbrk (text, forbidden) != NULL)
    return FALSE;
  for (; *text != '\0'; text = g_utf8_next_char (text))
    if (g_unichar_iscntrl (g_utf8_get_char (text)))
      return FALSE;
  return TRUE;
}

gboolean
plb_definition_check (const PlbDefinition *self, GError **error)
{
  if (self->id == NULL || *self->id == '\0')
    return INVALID (error, _ ("It needs an id. Give it one, such as disk.traffic."));
  /* These would clash with instances, globs, lists of ids and --derive. */
  if (!is_short_line (self->id, MAX_ID_LENGTH, "[]*?,=") || *self->id == ' '
      || g_str_has_suffix (self->id, " "))
    return INVALID (error,
                    _ ("An id has up to %d characters, with no space at either end and none of [ ] * ? , =. "
                       "Choose one such as disk.traffic."),
                    MAX_ID_LENGTH);
  if (self->unit != NULL && !is_short_line (self->unit, MAX_UNIT_LENGTH, "[]="))
    return INVALID (error, _ ("A unit has up to %d characters, and none of [ ] =. Choose one such as bytes."),
                    MAX_UNIT_LENGTH);
  return TRUE;
}

gboolean
plb_definition_blame (const PlbDefinition *self, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (self->expression, -1);
  g_autofree char *start = g_utf8_substring (valid, 0, MIN (g_utf8_strlen (valid, -1), MAX_QUOTED_LENGTH));

  g_prefix_error (error, _ ("In the derived counter “%s” = %s%s: "), self->id, start,
                  strlen (start) < strlen (valid) ? "…" : "");
  return FALSE;
}

PlbDefinition *
plb_definition_from_option (const char *text, GError **error)
{
  g_autoptr (PlbDefinition) self = g_new0 (PlbDefinition, 1);
  const char *equals = strchr (text, '=');

  if (equals == NULL)
    {
      g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
                   _ ("--derive takes ID=EXPRESSION, such as 'disk.traffic=disk.read + disk.written', not "
                      "“%s”."),
                   text);
      return NULL;
    }

  self->id = g_strstrip (g_strndup (text, (gsize) (equals - text)));
  self->expression = g_strstrip (g_strdup (equals + 1));

  char *bracket = strchr (self->id, '[');
  if (bracket != NULL && g_str_has_suffix (bracket, "]") && !g_ascii_isdigit (bracket[1]))
    {
      self->unit = g_strndup (bracket + 1, strlen (bracket) - 2);
      *bracket = '\0';
      g_strchomp (self->id);
    }
  return plb_definition_check (self, error) || plb_definition_blame (self, error) ? g_steal_pointer (&self)
                                                                                  : NULL;
}

char *
plb_definition_to_option (const PlbDefinition *self)
{
  if (self->unit != NULL && *self->unit != '\0')
    return g_strdup_printf ("%s[%s]=%s", self->id, self->unit, self->expression);
  return g_strdup_printf ("%s=%s", self->id, self->expression);
}

GPtrArray *
plb_definitions_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) plb_definition_free);
}

const PlbDefinition *
plb_definitions_find (const GPtrArray *list, const char *id)
{
  for (guint i = 0; list != NULL && i < list->len; i++)
    if (g_str_equal (((const PlbDefinition *) list->pdata[i])->id, id))
      return list->pdata[i];
  return NULL;
}

void
plb_definitions_put (GPtrArray *list, const PlbDefinition *definition)
{
  PlbDefinition *copy = plb_definition_copy (definition);
  guint index = list->len;

  if (g_ptr_array_find (list, plb_definitions_find (list, copy->id), &index))
    g_ptr_array_remove_index (list, index);
  g_ptr_array_insert (list, (int) index, copy);
}

void
plb_definitions_put_all (GPtrArray *list, const GPtrArray *others)
{
  for (guint i = 0; others != NULL && i < others->len; i++)
    plb_definitions_put (list, others->pdata[i]);
}

gboolean
plb_definitions_add (GPtrArray *list, const PlbDefinition *definition, GError **error)
{
  if (plb_definitions_find (list, definition->id) != NULL)
    return INVALID (error, _ ("“%s” is defined twice. Rename or remove one."), definition->id);
  plb_definitions_put (list, definition);
  return TRUE;
}

gboolean
plb_definition_read_labels (PlbDefinition *self, JsonObject *object, GError **error)
{
  if (!plb_json_get_string (object, "id", &self->id, error)
      || !plb_json_get_string (object, "title", &self->title, error)
      || !plb_json_get_string (object, "unit", &self->unit, error)
      || !plb_json_get_string (object, "description", &self->description, error)
      || !plb_json_get_string (object, "group", &self->group, error)
      || !plb_json_get_string (object, "chart", &self->chart, error))
    return FALSE;
  if (self->id != NULL)
    g_strstrip (self->id);
  if (self->unit != NULL)
    g_strstrip (self->unit);
  return plb_definition_check (self, error);
}

static gboolean
read_one (GPtrArray *list, JsonObject *object, gboolean is_strict, GError **error)
{
  static const char *const keys[]
      = { "id", "expression", "title", "unit", "description", "group", "chart", NULL };
  g_autoptr (PlbDefinition) self = g_new0 (PlbDefinition, 1);

  if ((is_strict && !plb_json_check_keys (object, keys, error))
      || !plb_json_get_string (object, "expression", &self->expression, error)
      || !plb_definition_read_labels (self, object, error))
    return FALSE;
  if (self->expression == NULL)
    return INVALID (error, _ ("“%s” needs an \"expression\". Add one."), self->id);
  return plb_definitions_add (list, self, error);
}

static gboolean
read_all (GPtrArray *list, JsonObject *object, gboolean is_strict, GError **error)
{
  JsonNode *node = json_object_get_member (object, MEMBER);

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return TRUE;

  JsonArray *array = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  gboolean is_list = array != NULL;

  if (is_list && json_array_get_length (array) > PLB_MAX_DEFINITIONS)
    return INVALID (error, _ ("It has over %d derived counters. Remove some."), PLB_MAX_DEFINITIONS);
  for (guint i = 0; is_list && i < json_array_get_length (array); i++)
    {
      is_list = JSON_NODE_HOLDS_OBJECT (json_array_get_element (array, i));
      if (is_list && !read_one (list, json_array_get_object_element (array, i), is_strict, error))
        {
          g_prefix_error (error, _ ("In derived counter number %u: "), i + 1);
          return FALSE;
        }
    }
  return is_list
         || INVALID (error, _ ("“derived” must be a list such as [{\"id\": \"disk.traffic\", \"expression\": "
                               "\"disk.read + disk.written\"}]."));
}

gboolean
plb_definitions_read (GPtrArray *list, JsonObject *object, GError **error)
{
  return read_all (list, object, TRUE, error);
}

void
plb_definitions_write (const GPtrArray *list, JsonBuilder *builder)
{
  if (list == NULL || list->len == 0)
    return;

  json_builder_begin_array (json_builder_set_member_name (builder, MEMBER));
  for (guint i = 0; i < list->len; i++)
    {
      const PlbDefinition *definition = list->pdata[i];

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "id", definition->id);
      plb_json_add_string (builder, "expression", definition->expression);
      plb_json_add_string (builder, "title", definition->title);
      plb_json_add_string (builder, "unit", definition->unit);
      plb_json_add_string (builder, "description", definition->description);
      plb_json_add_string (builder, "group", definition->group);
      plb_json_add_string (builder, "chart", definition->chart);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
}

GPtrArray *
plb_definitions_from_note (const char *note)
{
  GPtrArray *list = plb_definitions_new ();
  g_autoptr (JsonObject) object = note != NULL ? plb_json_parse_object (note, strlen (note), NULL) : NULL;

  /* A later release may have added keys. */
  if (object != NULL)
    read_all (list, object, FALSE, NULL);
  return list;
}

char *
plb_definitions_to_note (const GPtrArray *list)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_object (builder);
  plb_definitions_write (list, builder);
  json_builder_end_object (builder);
  return plb_json_finish (builder, FALSE);
}
