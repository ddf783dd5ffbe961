/* One JSON value of a bounded size, parsed into a flat tree that the next parse reuses. */
#pragma once

#include <glib.h>

/* What lies deeper is left out. */
#define PLB_JSON_MAX_DEPTH 32

typedef enum
{
  PLB_JSON_NULL,
  PLB_JSON_BOOLEAN,
  PLB_JSON_NUMBER,
  PLB_JSON_STRING,
  PLB_JSON_ARRAY,
  PLB_JSON_OBJECT,
} PlbJsonType;

/* Its members follow it in memory. */
typedef struct
{
  PlbJsonType type;
  guint32 size;     /* 1, and 1 for each value inside it */
  const char *key;  /* "" unless it is an object's member */
  const char *text; /* a number as it was written; "true" or "false"; NULL for the other three types */
} PlbJson;

#define PLB_JSON_FOREACH(member, value)                                                                      \
  for (const PlbJson *member = plb_json_first (value); (member) != NULL;                                     \
       (member) = plb_json_next (value, member))

typedef struct PlbJsonParser PlbJsonParser;

PlbJsonParser *plb_json_parser_new (void);
void plb_json_parser_free (PlbJsonParser *self);
/* It forgives what tracers that print their JSON get wrong: trailing commas, NaN and infinities, and control
 * characters and lone backslashes in strings. Text need not be UTF-8.
 * Returns: (transfer none) (nullable): valid until the next call */
const PlbJson *plb_json_parse (PlbJsonParser *self, const char *text, gsize size);

/* All of these take NULL for a value that is absent. */

static inline const PlbJson *
plb_json_first (const PlbJson *self)
{
  return self != NULL && self->size > 1 ? self + 1 : NULL;
}

static inline const PlbJson *
plb_json_next (const PlbJson *self, const PlbJson *member)
{
  return member != NULL && member + member->size < self + self->size ? member + member->size : NULL;
}

static inline const char *
plb_json_text (const PlbJson *self)
{
  return self != NULL && self->text != NULL ? self->text : "";
}

const PlbJson *plb_json_find (const PlbJson *self, const char *key);
const char *plb_json_find_text (const PlbJson *self, const char *key);
gboolean plb_json_is_true (const PlbJson *self);
/* Reads a number, or a string that holds one, times 10 to the @power. */
gboolean plb_json_read (const PlbJson *self, int power, gint64 *out_value);
gint64 plb_json_integer (const PlbJson *self, gint64 fallback);
gint64 plb_json_find_integer (const PlbJson *self, const char *key, gint64 fallback);
