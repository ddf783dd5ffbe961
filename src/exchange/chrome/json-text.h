/* Writing JSON. Each of these appends a member or, with a NULL @key, an element, and the comma before it. */
#pragma once

#include <glib.h>

/* @bracket: '{' or '['. The caller closes it. */
void plb_json_open (GString *out, const char *key, char bracket);
/* @text must be UTF-8, as must keys. */
void plb_json_put_text (GString *out, const char *key, const char *text);
void plb_json_put_integer (GString *out, const char *key, gint64 value);
/* What is not finite is null. */
void plb_json_put_real (GString *out, const char *key, double value);
void plb_json_put_microseconds (GString *out, const char *key, gint64 time_ns);
/* @json is written as it is. */
void plb_json_put (GString *out, const char *key, const char *json);
