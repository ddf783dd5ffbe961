#include "exchange/chrome/json-value.h"

#include <yajl/yajl_parse.h>

#include "catalog/decimal.h"

#define MAX_VALUES (1u << 22)

struct PlbJsonParser
{
  yajl_handle handle;
  PlbJson *values;
  guint n_values;
  guint capacity;
  guint open[PLB_JSON_MAX_DEPTH];
  guint depth;
  const char *key;
  /* No text grows by being parsed, so this never moves during a parse. */
  char *texts;
  gsize texts_size;
  char *free_text;
};

static const char *
keep (PlbJsonParser *self, const void *text, gsize size)
{
  char *copy = memcpy (self->free_text, text, size);

  copy[size] = '\0';
  self->free_text += size + 1;
  return copy;
}

static int
add (PlbJsonParser *self, PlbJsonType type, const char *text)
{
  if (self->depth > PLB_JSON_MAX_DEPTH)
    return TRUE;
  if (self->n_values == MAX_VALUES)
    return FALSE;
  if (self->n_values == self->capacity)
    self->values = g_renew (PlbJson, self->values, self->capacity = MAX (self->capacity * 2, 256));
  self->values[self->n_values++] = (PlbJson){ type, 1, self->key, text };
  self->key = "";
  return TRUE;
}

static int
on_null (void *self)
{
  return add (self, PLB_JSON_NULL, NULL);
}

static int
on_boolean (void *self, int value)
{
  return add (self, PLB_JSON_BOOLEAN, value ? "true" : "false");
}

static int
on_number (void *self, const char *text, size_t size)
{
  return add (self, PLB_JSON_NUMBER, keep (self, text, size));
}

static int
on_string (void *self, const unsigned char *text, size_t size)
{
  return add (self, PLB_JSON_STRING, keep (self, text, size));
}

static int
on_key (void *data, const unsigned char *text, size_t size)
{
  PlbJsonParser *self = data;

  if (self->depth <= PLB_JSON_MAX_DEPTH)
    self->key = keep (self, text, size);
  return TRUE;
}

static int
begin (PlbJsonParser *self, PlbJsonType type)
{
  if (self->depth < PLB_JSON_MAX_DEPTH)
    self->open[self->depth] = self->n_values;

  int ok = add (self, type, NULL);
  self->depth++;
  return ok;
}

static int
on_object (void *self)
{
  return begin (self, PLB_JSON_OBJECT);
}

static int
on_array (void *self)
{
  return begin (self, PLB_JSON_ARRAY);
}

static int
on_end (void *data)
{
  PlbJsonParser *self = data;

  if (--self->depth < PLB_JSON_MAX_DEPTH)
    self->values[self->open[self->depth]].size = self->n_values - self->open[self->depth];
  return TRUE;
}

static gboolean
parse (PlbJsonParser *self, const char *text, gsize size)
{
  static const yajl_callbacks callbacks = { on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
                                            on_object, on_key,     on_end, on_array, on_end };

  if (self->handle == NULL)
    {
      self->handle = yajl_alloc (&callbacks, NULL, self);
      yajl_config (self->handle, yajl_allow_multiple_values, 1);
      yajl_config (self->handle, yajl_dont_validate_strings, 1);
    }
  if (self->texts_size <= 2 * size)
    self->texts = g_realloc (self->texts, self->texts_size = 2 * size + 1);
  self->free_text = self->texts;
  self->n_values = self->depth = 0;
  self->key = "";

  /* Completing it ends a bare number, and refuses a value that is still open. */
  if (yajl_parse (self->handle, (const unsigned char *) text, size) == yajl_status_ok
      && yajl_complete_parse (self->handle) == yajl_status_ok && self->n_values > 0 && self->depth == 0)
    return TRUE;
  g_clear_pointer (&self->handle, yajl_free);
  return FALSE;
}

static gboolean
is_escape (const char *at, const char *end)
{
  if (at + 1 < end && at[1] != '\0' && strchr ("\"\\/bfnrt", at[1]) != NULL)
    return TRUE;
  return end - at > 5 && at[1] == 'u' && g_ascii_isxdigit (at[2]) && g_ascii_isxdigit (at[3])
         && g_ascii_isxdigit (at[4]) && g_ascii_isxdigit (at[5]);
}

/* Returns: what follows the string */
static const char *
mend_string (GString *out, const char *start, const char *end)
{
  const char *close = start + 1;
  gboolean is_raw = FALSE;

  for (; close < end && *close != '"'; close += *close == '\\' && close + 1 < end ? 2 : 1)
    is_raw |= *close == '\\' && !is_escape (close, end);

  /* One wrong escape shows that "C:\Users\tom" has no tab in it either. */
  g_string_append_c (out, '"');
  for (const char *at = start + 1; at < close; at++)
    if ((guchar) *at < ' ')
      g_string_append_printf (out, "\\u%04x", *at);
    else if (*at == '\\' && at + 1 < close && (at[1] == '"' || at[1] == '\\'))
      g_string_append_len (out, at++, 2);
    else
      g_string_append_len (out, *at == '\\' ? "\\\\" : at, *at == '\\' && is_raw ? 2 : 1);
  if (close == end)
    return end;
  g_string_append_c (out, '"');
  return close + 1;
}

/* Returns: what follows the word */
static const char *
mend_word (GString *out, const char *start, const char *end)
{
  static const char *const words[] = { "nan", "inf", "infinity" };
  const char *letters = start + (*start == '-');
  const char *at = letters;
  const char *quote = "";

  while (at < end && g_ascii_isalpha (*at))
    at++;
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (strlen (words[i]) == (gsize) (at - letters)
        && g_ascii_strncasecmp (letters, words[i], strlen (words[i])) == 0)
      quote = "\"";
  g_string_append (g_string_append_len (g_string_append (out, quote), start, at - start), quote);
  return at;
}

static GString *
mend (const char *at, const char *end)
{
  GString *out = g_string_new (NULL);

  while (at < end)
    if (*at == '"')
      at = mend_string (out, at, end);
    else if (*at == '-' || g_ascii_isalpha (*at))
      at = mend_word (out, at, end);
    else
      {
        while ((*at == '}' || *at == ']') && out->len > 0
               && (out->str[out->len - 1] == ',' || g_ascii_isspace (out->str[out->len - 1])))
          g_string_truncate (out, out->len - 1);
        g_string_append_len (out, at++, 1);
      }
  return out;
}

PlbJsonParser *
plb_json_parser_new (void)
{
  return g_new0 (PlbJsonParser, 1);
}

void
plb_json_parser_free (PlbJsonParser *self)
{
  g_clear_pointer (&self->handle, yajl_free);
  g_free (self->values);
  g_free (self->texts);
  g_free (self);
}

const PlbJson *
plb_json_parse (PlbJsonParser *self, const char *text, gsize size)
{
  if (parse (self, text, size))
    return self->values;

  g_autoptr (GString) mended = mend (text, text + size);
  return parse (self, mended->str, mended->len) ? self->values : NULL;
}

const PlbJson *
plb_json_find (const PlbJson *self, const char *key)
{
  PLB_JSON_FOREACH (member, self)
    if (*member->key == *key && g_str_equal (member->key, key))
      return member;
  return NULL;
}

const char *
plb_json_find_text (const PlbJson *self, const char *key)
{
  return plb_json_text (plb_json_find (self, key));
}

gboolean
plb_json_is_true (const PlbJson *self)
{
  return g_str_equal (plb_json_text (self), "true") || plb_json_integer (self, 0) != 0;
}

gboolean
plb_json_read (const PlbJson *self, int power, gint64 *out_value)
{
  return self != NULL && self->text != NULL && plb_parse_scaled (self->text, power, out_value);
}

gint64
plb_json_integer (const PlbJson *self, gint64 fallback)
{
  plb_json_read (self, 0, &fallback);
  return fallback;
}

gint64
plb_json_find_integer (const PlbJson *self, const char *key, gint64 fallback)
{
  return plb_json_integer (plb_json_find (self, key), fallback);
}
