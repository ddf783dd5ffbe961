#include <config.h>

#include "catalog/json.h"

#include <glib/gi18n.h>

#include "catalog/config.h"

#define MAX_DEPTH 32
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

G_GNUC_PRINTF (2, 3)
static gboolean
invalid (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* json-glib recurses without limit, and reads on after the first value. It also takes comments and single
 * quotes, which could hide brackets from this check. */
static gboolean
check_shape (const char *text, gsize size, GError **error)
{
  gboolean in_string = FALSE;
  gboolean closed = FALSE;
  guint line = 1;
  int depth = 0;

  for (gsize i = 0; i < size; i++)
    {
      char c = text[i];

      line += c == '\n';
      if (in_string)
        {
          in_string = c != '"';
          i += c == '\\';
        }
      else if (g_ascii_isspace (c))
        continue;
      else if (c == '/' || c == '#')
        return invalid (error, _ ("Line %u: JSON has no comments. Remove it."), line);
      else if (c == '\'' || (guchar) c >= 0x80)
        return invalid (error, _ ("Line %u: JSON takes only straight double quotes and plain spaces."), line);
      else if (closed)
        return invalid (error, _ ("Line %u: there is more after the closing brace. Remove it."), line);
      else if (depth == 0 && c != '{')
        return invalid (error, _ ("Line %u: it must be a JSON object, which begins with “{”."), line);
      else if (c == '"')
        in_string = TRUE;
      else if ((c == '{' || c == '[') && ++depth > MAX_DEPTH)
        return invalid (error, _ ("Line %u: it is nested too deeply."), line);
      else if (c == '}' || c == ']')
        closed = --depth == 0;
    }

  if (closed)
    return TRUE;
  return invalid (error, "%s",
                  depth == 0 ? _ ("It is empty.") : _ ("It ends before a closing quote, bracket or brace."));
}

static void
remember_line (JsonParser *parser, gpointer parse_error, gpointer user_data)
{
  *(guint *) user_data = json_parser_get_current_line (parser);
}

JsonObject *
plb_json_parse_object (const char *text, gsize size, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) parse_error = NULL;
  guint line = 1;

  if (size >= strlen (BYTE_ORDER_MARK) && memcmp (text, BYTE_ORDER_MARK, strlen (BYTE_ORDER_MARK)) == 0)
    {
      text += strlen (BYTE_ORDER_MARK);
      size -= strlen (BYTE_ORDER_MARK);
    }

  g_signal_connect (parser, "error", G_CALLBACK (remember_line), &line);
  if (size > PLB_JSON_MAX_SIZE)
    invalid (error, "%s", _ ("It is larger than 1 MiB."));
  else if (!g_utf8_validate_len (text, size, NULL))
    invalid (error, "%s", _ ("It is not UTF-8 text. Save it as UTF-8."));
  else if (!check_shape (text, size, error))
    return NULL;
  else if (!json_parser_load_from_data (parser, text, (gssize) size, &parse_error))
    {
      const char *cause = strstr (parse_error->message, "error: ");

      invalid (error, _ ("Line %u is not valid JSON: %s."), line,
               cause != NULL ? cause + strlen ("error: ") : parse_error->message);
    }
  else
    return json_node_dup_object (json_parser_get_root (parser));
  return NULL;
}

gboolean
plb_json_check_keys (JsonObject *object, const char *const *keys, GError **error)
{
  g_autoptr (GList) members = json_object_get_members (object);

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (keys, member->data))
      {
        g_autofree char *known = g_strjoinv (", ", (GStrv) keys);
        g_autofree char *name = g_utf8_make_valid (member->data, -1);

        return invalid (error, _ ("There is no key “%s”. The keys are: %s."), name, known);
      }
  return TRUE;
}

static JsonNode *
find (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  return node != NULL && !JSON_NODE_HOLDS_NULL (node) ? node : NULL;
}

gboolean
plb_json_get_string (JsonObject *object, const char *name, char **out_value, GError **error)
{
  JsonNode *node = find (object, name);

  if (node == NULL)
    return TRUE;
  if (json_node_get_value_type (node) != G_TYPE_STRING)
    return invalid (error, _ ("“%s” must be text in double quotes."), name);
  g_free (*out_value);
  *out_value = g_utf8_make_valid (json_node_get_string (node), -1);
  return TRUE;
}

gboolean
plb_json_get_strings (JsonObject *object, const char *name, GStrv *out_value, GError **error)
{
  JsonNode *node = find (object, name);

  if (node == NULL)
    return TRUE;

  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();
  JsonArray *array = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  gboolean ok = array != NULL;

  for (guint i = 0; ok && i < json_array_get_length (array); i++)
    {
      ok = json_node_get_value_type (json_array_get_element (array, i)) == G_TYPE_STRING;
      if (ok)
        {
          g_autofree char *string = g_utf8_make_valid (json_array_get_string_element (array, i), -1);

          g_strv_builder_add (strings, string);
        }
    }
  if (!ok)
    return invalid (error, _ ("“%s” must be a list of texts, such as [\"a\", \"b\"]."), name);
  g_strfreev (*out_value);
  *out_value = g_strv_builder_end (strings);
  return TRUE;
}

gboolean
plb_json_get_integer (JsonObject *object, const char *name, gint64 min, gint64 max, gint64 *out_value,
                      GError **error)
{
  JsonNode *node = find (object, name);

  if (node == NULL)
    return TRUE;

  GType type = json_node_get_value_type (node);
  double number = type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double (node) : 0;

  if ((type != G_TYPE_INT64 && type != G_TYPE_DOUBLE) || !(number >= (double) min && number <= (double) max)
      || number != (double) json_node_get_int (node))
    return invalid (error, _ ("“%s” must be a whole number from %lld to %lld, without quotes."), name,
                    (long long) min, (long long) max);
  *out_value = json_node_get_int (node);
  return TRUE;
}

static void
add_text (JsonBuilder *builder, const char *value)
{
  g_autofree char *valid = g_utf8_make_valid (value, -1);

  json_builder_add_string_value (builder, valid);
}

void
plb_json_add_string (JsonBuilder *builder, const char *name, const char *value)
{
  if (value != NULL)
    add_text (json_builder_set_member_name (builder, name), value);
}

void
plb_json_add_strings (JsonBuilder *builder, const char *name, const char *const *values)
{
  if (values == NULL)
    return;
  json_builder_begin_array (json_builder_set_member_name (builder, name));
  for (; *values != NULL; values++)
    add_text (builder, *values);
  json_builder_end_array (builder);
}

void
plb_json_add_integer (JsonBuilder *builder, const char *name, gint64 value)
{
  json_builder_add_int_value (json_builder_set_member_name (builder, name), value);
}

void
plb_json_add_boolean (JsonBuilder *builder, const char *name, gboolean value)
{
  json_builder_add_boolean_value (json_builder_set_member_name (builder, name), value);
}

void
plb_json_add_nullable (JsonBuilder *builder, const char *name, const char *value)
{
  if (value != NULL)
    plb_json_add_string (builder, name, value);
  else
    json_builder_add_null_value (json_builder_set_member_name (builder, name));
}

static char *
serialize (JsonNode *root, gboolean pretty)
{
  g_autofree char *lenient = json_to_string (root, pretty);
  GString *text = g_string_new (lenient);

  /* json-glib 1.6 leaves this one control character bare, which strict parsers refuse. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_free (text, FALSE);
}

char *
plb_json_finish (JsonBuilder *builder, gboolean pretty)
{
  g_autoptr (JsonNode) root = json_builder_get_root (builder);

  return serialize (root, pretty);
}

char *
plb_json_quote (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), valid);

  return serialize (node, FALSE);
}
