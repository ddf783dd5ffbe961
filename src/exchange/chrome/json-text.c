#include "exchange/chrome/json-text.h"

#include <math.h>

#include "catalog/decimal.h"

static void
append_quoted (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (const char *at = text;; text = ++at)
    {
      while ((guchar) *at >= ' ' && *at != '"' && *at != '\\')
        at++;
      g_string_append_len (out, text, at - text);
      if (*at == '\0')
        break;
      if (*at == '"' || *at == '\\')
        g_string_append_len (g_string_append (out, "\\"), at, 1);
      else
        g_string_append_printf (out, "\\u%04x", *at);
    }
  g_string_append_c (out, '"');
}

static void
begin (GString *out, const char *key)
{
  const char *last = out->len > 0 ? &out->str[out->len - 1] : "[";

  if (*last != '{' && *last != '[' && *last != '\n')
    g_string_append_c (out, ',');
  if (key != NULL)
    {
      append_quoted (out, key);
      g_string_append_c (out, ':');
    }
}

void
plb_json_open (GString *out, const char *key, char bracket)
{
  begin (out, key);
  g_string_append_c (out, bracket);
}

void
plb_json_put (GString *out, const char *key, const char *json)
{
  begin (out, key);
  g_string_append (out, json);
}

void
plb_json_put_text (GString *out, const char *key, const char *text)
{
  begin (out, key);
  append_quoted (out, text);
}

void
plb_json_put_integer (GString *out, const char *key, gint64 value)
{
  char digits[PLB_DECIMAL_SIZE];

  plb_print_integer (digits, value);
  plb_json_put (out, key, digits);
}

void
plb_json_put_real (GString *out, const char *key, double value)
{
  char digits[PLB_DECIMAL_SIZE] = "null";

  if (isfinite (value))
    plb_print_real (digits, value);
  plb_json_put (out, key, digits);
}

void
plb_json_put_microseconds (GString *out, const char *key, gint64 time_ns)
{
  int rest = ABS ((int) (time_ns % 1000));
  const char decimals[]
      = { '.', (char) ('0' + rest / 100), (char) ('0' + rest / 10 % 10), (char) ('0' + rest % 10) };

  if (time_ns < 0 && time_ns > -1000)
    plb_json_put (out, key, "-0");
  else
    plb_json_put_integer (out, key, time_ns / 1000);
  if (rest != 0)
    g_string_append_len (out, decimals, sizeof decimals);
}
