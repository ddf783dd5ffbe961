/* Small JSON documents that people write. Errors are PLB_CONFIG_ERROR_INVALID. */
#pragma once

#include <json-glib/json-glib.h>

#define PLB_JSON_MAX_SIZE (1 << 20)

/* Returns: (transfer full) (nullable): the document's one object */
JsonObject *plb_json_parse_object (const char *text, gsize size, GError **error);

/* Refuses a member that is not one of @keys. */
gboolean plb_json_check_keys (JsonObject *object, const char *const *keys, GError **error);

/* These leave their result alone when the member is absent or null. Results are (transfer full). */
gboolean plb_json_get_string (JsonObject *object, const char *name, char **out_value, GError **error);
gboolean plb_json_get_strings (JsonObject *object, const char *name, GStrv *out_value, GError **error);
gboolean plb_json_get_integer (JsonObject *object, const char *name, gint64 min, gint64 max,
                               gint64 *out_value, GError **error);

/* These leave out a NULL, and make text valid UTF-8. */
void plb_json_add_string (JsonBuilder *builder, const char *name, const char *value);
void plb_json_add_strings (JsonBuilder *builder, const char *name, const char *const *values);
void plb_json_add_integer (JsonBuilder *builder, const char *name, gint64 value);
void plb_json_add_boolean (JsonBuilder *builder, const char *name, gboolean value);
/* Unlike the others, this adds null for a NULL. */
void plb_json_add_nullable (JsonBuilder *builder, const char *name, const char *value);
/* Returns: (transfer full): what @builder holds */
char *plb_json_finish (JsonBuilder *builder, gboolean pretty);
/* Returns: (transfer full): @text as a JSON string */
char *plb_json_quote (const char *text);
