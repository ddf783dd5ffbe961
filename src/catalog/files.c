#include <config.h>

#include "catalog/files.h"

#include <glib/gi18n.h>
#include <math.h>

#include "catalog/config.h"
#include "catalog/expression.h"
#include "catalog/json.h"
#include "format/file-counter.h"

#define INVALID(error, ...)                                                                                  \
  (g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, __VA_ARGS__), FALSE)

gboolean
plb_file_counter_check (const char *id, GError **error)
{
  PlbFileCounter counter;
  const char *problem = plb_file_counter_parse (id, &counter);

  /* Translators: a file's path, and what is wrong with it. */
  return problem == NULL || INVALID (error, _ ("“%s” cannot be a counter. %s"), id, _ (problem));
}

static void
append_escaped (GString *id, const char *text)
{
  for (; *text != '\0'; text++)
    if (strchr (PLB_FILE_COUNTER_ESCAPED, *text) != NULL || g_ascii_iscntrl (*text))
      g_string_append_printf (id, "%%%02X", (guchar) *text);
    else
      g_string_append_c (id, *text);
}

/* Returns: (nullable): the member, unless it is absent or null */
static JsonNode *
get_member (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  return node != NULL && !JSON_NODE_HOLDS_NULL (node) ? node : NULL;
}

static gboolean
read_input (JsonObject *object, GString *id, GError **error)
{
  g_autofree char *path = NULL;
  g_autofree char *key = NULL;
  JsonNode *total = get_member (object, "total");
  gint64 field = 1;
  gint64 wrap = 0;

  if (!plb_json_get_string (object, "path", &path, error) || !plb_json_get_string (object, "key", &key, error)
      || !plb_json_get_integer (object, "field", 1, PLB_FILE_COUNTER_MAX_FIELD, &field, error)
      || !plb_json_get_integer (object, "wrap", 1, G_GINT64_CONSTANT (1) << 53, &wrap, error))
    return FALSE;
  if (path == NULL)
    return INVALID (error, _ ("It needs a \"path\", such as /sys/class/hwmon/hwmon0/power1_input."));
  if (total != NULL && json_node_get_value_type (total) != G_TYPE_BOOLEAN)
    return INVALID (error, _ ("“total” must be true or false, with no quotes."));

  append_escaped (id, g_strstrip (path));
  if (key != NULL && *g_strstrip (key) != '\0')
    append_escaped (g_string_append (id, "#key="), key);
  if (field != 1)
    g_string_append_printf (id, "#field=%" G_GINT64_FORMAT, field);
  if (wrap != 0)
    g_string_append_printf (id, "#wrap=%" G_GINT64_FORMAT, wrap);
  else if (total != NULL && json_node_get_boolean (total))
    g_string_append (id, "#total");
  return plb_file_counter_check (id->str, error);
}

/* Returns: (transfer full) (nullable) */
static char *
read_expression (JsonObject *object, GError **error)
{
  g_autoptr (GString) id = g_string_new (NULL);
  JsonNode *node = get_member (object, "scale");
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_NONE;
  double scale = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double (node) : node == NULL;
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  if (!read_input (object, id, error))
    return NULL;
  if (!isnormal (scale))
    {
      g_set_error_literal (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
                           _ ("“scale” must be a number other than 0, with no quotes, such as 0.001."));
      return NULL;
    }

  g_autofree char *input = plb_expression_quote (id->str);
  /* A thousandth has no exact double, but a thousand has. */
  gboolean divides = fabs (scale) < 1 && fabs (round (1 / scale) * scale - 1) < 1e-14;
  g_ascii_formatd (number, sizeof number, "%.15g", divides ? round (1 / scale) : scale);
  return scale == 1 ? g_steal_pointer (&input) : g_strconcat (input, divides ? " / " : " * ", number, NULL);
}

static gboolean
read_file (GPtrArray *definitions, JsonObject *object, GError **error)
{
  static const char *const keys[] = { "id",    "path", "key",         "field", "total", "wrap", "scale",
                                      "title", "unit", "description", "group", "chart", NULL };
  g_autoptr (PlbDefinition) self = g_new0 (PlbDefinition, 1);

  if (!plb_json_check_keys (object, keys, error) || !plb_definition_read_labels (self, object, error)
      || (self->expression = read_expression (object, error)) == NULL)
    return FALSE;
  if (self->group == NULL)
    self->group = g_strdup (_ ("Files"));
  return plb_definitions_add (definitions, self, error);
}

gboolean
plb_files_read (GPtrArray *definitions, JsonObject *object, GError **error)
{
  JsonNode *node = get_member (object, "files");
  JsonArray *array = node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  gboolean is_list = node == NULL || array != NULL;

  for (guint i = 0; array != NULL && is_list && i < json_array_get_length (array); i++)
    {
      is_list = JSON_NODE_HOLDS_OBJECT (json_array_get_element (array, i));
      if (is_list && !read_file (definitions, json_array_get_object_element (array, i), error))
        {
          g_prefix_error (error, _ ("In file number %u: "), i + 1);
          return FALSE;
        }
      /* The check that follows says so. */
      if (definitions->len > PLB_MAX_DEFINITIONS)
        break;
    }
  return is_list
         || INVALID (error, _ ("“files” must be a list such as [{\"id\": \"board.fan\", \"path\": "
                               "\"/sys/class/hwmon/hwmon0/fan1_input\"}]."));
}
