#include <config.h>

#include "catalog/expression.h"

#include <glib/gi18n.h>
#include <math.h>

#include "catalog/config.h"
#include "catalog/decimal.h"

#define MAX_LENGTH 4096
#define MAX_DEPTH 32

typedef struct
{
  const char *text;
  const char *at;
  guint depth;
  GArray *terms;
  PlbSpot *out_spot;
  GError **error;
} Parser;

static gboolean parse_sum (Parser *self);

gboolean
plb_expression_fail (PlbSpot spot, PlbSpot *out_spot, GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, _ ("Position %d: %s"), spot.start + 1,
               text);
  if (out_spot != NULL)
    *out_spot = spot;
  return FALSE;
}

static PlbSpot
locate (const Parser *self, const char *start, const char *end)
{
  return (PlbSpot){ (int) g_utf8_pointer_to_offset (self->text, start),
                    (int) g_utf8_pointer_to_offset (start, end) };
}

#define FAIL(self, start, end, ...)                                                                          \
  plb_expression_fail (locate (self, start, end), (self)->out_spot, (self)->error, __VA_ARGS__)

static gboolean
begins_word (const char *at)
{
  return *at == '_' || g_unichar_isalpha (g_utf8_get_char (at));
}

static const char *
skip_word (const char *at)
{
  while (*at == '.' || *at == '_' || g_unichar_isalnum (g_utf8_get_char (at))
         || g_unichar_ismark (g_utf8_get_char (at)))
    at = g_utf8_next_char (at);
  return at;
}

/* Returns: the end of the "[3]" at @at, or @at if there is none */
static const char *
skip_instance (const char *at)
{
  gsize n_digits = *at == '[' ? strspn (at + 1, "0123456789") : 0;

  return n_digits > 0 && at[n_digits + 1] == ']' ? at + n_digits + 2 : at;
}

char *
plb_expression_quote (const char *id)
{
  if (begins_word (id) && *skip_instance (skip_word (id)) == '\0')
    return g_strdup (id);

  g_autoptr (GString) inner = g_string_new (id);
  g_string_replace (inner, "\"", "\"\"", 0);
  return g_strdup_printf ("\"%s\"", inner->str);
}

/* Returns: the next character that is not a space, without taking it */
static char
peek (Parser *self)
{
  while (g_unichar_isspace (g_utf8_get_char (self->at)))
    self->at = g_utf8_next_char (self->at);
  return *self->at;
}

static gboolean
emit (Parser *self, PlbTerm term)
{
  g_array_append_val (self->terms, term);
  return TRUE;
}

static gboolean
begins_value (const char *at)
{
  return begins_word (at) || g_ascii_isdigit (*at) || (*at != '\0' && strchr ("(.\"'", *at) != NULL);
}

/* Explains why what comes next cannot. @wants_value: else an operator is due */
static gboolean
refuse_next (Parser *self, gboolean wants_value)
{
  const char *at = self->at;
  const char *end = *at == '\0' ? at : skip_word (at) > at ? skip_word (at) : g_utf8_next_char (at);
  g_autofree char *found = g_strndup (at, (gsize) (end - at));

  if (*at == '\0')
    return FAIL (self, at, end, _ ("The expression ends too soon. Add a counter or a number."));
  if (wants_value && strchr ("*/),", *at) != NULL)
    return FAIL (self, at, end, _ ("A value is missing before “%s”. Add a counter or a number."), found);
  if (begins_value (at))
    return FAIL (self, at, end,
                 _ ("An operator is missing before “%s”. Add +, -, * or /. If it is part of a counter's id, "
                    "put the whole id in quotes."),
                 found);
  if (*at == ')')
    return FAIL (self, at, end, _ ("This “)” closes nothing. Remove it, or add a “(”."));
  if (*at == ',')
    return FAIL (self, at, end,
                 _ ("A comma only parts the values of min() and max(). Write numbers as 1234.5."));
  if (*at == '[')
    return FAIL (
        self, at, end,
        _ ("Square brackets hold an instance's number, as in cpu.usage[3]. Group with “(” and “)”."));
  return FAIL (
      self, at, end,
      _ ("“%s” has no meaning here. Use + - * /, min(), max() and round brackets, and put an unusual "
         "id in straight quotes."),
      found);
}

static gboolean
parse_number (Parser *self)
{
  const char *start = self->at;
  const char *end = skip_word (start);
  double number = 0;

  if (g_ascii_tolower (end[-1]) == 'e' && (*end == '+' || *end == '-'))
    end = skip_word (end + 1);
  self->at = end;

  g_autofree char *text = g_strndup (start, (gsize) (end - start));
  if (!plb_parse_real (text, &number))
    return FAIL (self, start, end,
                 _ ("“%s” is not a number. Write one as 64, 0.5 or 1e9; if it is an id, put it in quotes."),
                 text);
  if (!isfinite (number))
    return FAIL (self, start, end, _ ("“%s” is too large. Numbers go up to 1e308."), text);
  return emit (self, (PlbTerm){ PLB_OP_NUMBER, number });
}

static gboolean
parse_quoted (Parser *self)
{
  const char *start = self->at++;
  g_autoptr (GString) id = g_string_new (NULL);

  for (; *self->at != *start || *++self->at == *start; self->at++)
    {
      if (*self->at == '\0')
        return FAIL (self, start, start + 1, _ ("This quote is never closed. Add a %c after the id."),
                     *start);
      g_string_append_c (id, *self->at);
    }
  if (id->len == 0)
    return FAIL (self, start, self->at, _ ("These quotes are empty. Put a counter's id in them."));
  return emit (self,
               (PlbTerm){ PLB_OP_COUNTER, .id = g_strdup (id->str), .spot = locate (self, start, self->at) });
}

static gboolean
close_bracket (Parser *self, const char *opening)
{
  if (peek (self) == '\0')
    return FAIL (self, opening, opening + 1, _ ("This “(” is never closed. Add a “)”."));
  if (*self->at != ')')
    return refuse_next (self, FALSE);
  self->at++;
  return TRUE;
}

static gboolean
parse_call (Parser *self, const char *start, const char *name)
{
  gboolean is_min = g_ascii_strcasecmp (name, "min") == 0;
  const char *opening = self->at;
  guint n_values = 0;

  if (!is_min && g_ascii_strcasecmp (name, "max") != 0)
    return FAIL (
        self, start, start + strlen (name),
        _ ("There is no function “%s”, only min() and max(). To multiply, add a *. If the bracket is "
           "part of a counter's id, put the whole id in quotes."),
        name);
  do
    {
      self->at++;
      if (!parse_sum (self))
        return FALSE;
      if (++n_values > 1)
        emit (self, (PlbTerm){ is_min ? PLB_OP_MIN : PLB_OP_MAX });
    }
  while (peek (self) == ',');

  if (!close_bracket (self, opening))
    return FALSE;
  return n_values > 1
         || FAIL (self, start, self->at, _ ("%s() compares two or more values. Add one, as in %s(a, 0)."),
                  name, name);
}

static gboolean
parse_word (Parser *self)
{
  const char *start = self->at;
  const char *end = self->at = skip_instance (skip_word (start));
  g_autofree char *word = g_strndup (start, (gsize) (end - start));

  if (peek (self) == '(')
    return parse_call (self, start, word);
  return emit (self,
               (PlbTerm){ PLB_OP_COUNTER, .id = g_steal_pointer (&word), .spot = locate (self, start, end) });
}

static gboolean
parse_value (Parser *self)
{
  char c = peek (self);
  const char *start = self->at;
  gboolean ok = FALSE;

  if (self->depth > MAX_DEPTH)
    return FAIL (self, start, start,
                 _ ("This is nested over %d deep. Move a part into a derived counter of its own."),
                 MAX_DEPTH);

  self->depth++;
  self->at += c == '-' || c == '+' || c == '(';
  if (c == '-' || c == '+')
    ok = parse_value (self) && (c == '+' || emit (self, (PlbTerm){ PLB_OP_NEGATE }));
  else if (c == '(')
    ok = parse_sum (self) && close_bracket (self, start);
  else if (c == '"' || c == '\'')
    ok = parse_quoted (self);
  else if (g_ascii_isdigit (c) || c == '.')
    ok = parse_number (self);
  else
    ok = begins_word (start) ? parse_word (self) : refuse_next (self, TRUE);
  self->depth--;
  return ok;
}

static gboolean
parse_product (Parser *self)
{
  gboolean ok = parse_value (self);

  while (ok && (peek (self) == '*' || *self->at == '/'))
    {
      PlbOp op = *self->at++ == '*' ? PLB_OP_MULTIPLY : PLB_OP_DIVIDE;

      ok = parse_value (self) && emit (self, (PlbTerm){ op });
    }
  return ok;
}

static gboolean
parse_sum (Parser *self)
{
  gboolean ok = parse_product (self);

  while (ok && (peek (self) == '+' || *self->at == '-'))
    {
      PlbOp op = *self->at++ == '+' ? PLB_OP_ADD : PLB_OP_SUBTRACT;

      ok = parse_product (self) && emit (self, (PlbTerm){ op });
    }
  return ok;
}

static void
clear_term (gpointer term)
{
  g_free (((PlbTerm *) term)->id);
}

static gboolean
parse_all (Parser *self)
{
  const char *end = NULL;

  if (!g_utf8_validate (self->text, -1, &end))
    return FAIL (self, end, end, _ ("This is not UTF-8 text. Type it again."));
  if (g_utf8_strlen (self->text, -1) > MAX_LENGTH)
    return FAIL (self, g_utf8_offset_to_pointer (self->text, MAX_LENGTH), end,
                 _ ("The expression is over %d characters long. Split it into several derived counters."),
                 MAX_LENGTH);
  if (peek (self) == '\0')
    return FAIL (self, self->text, end,
                 _ ("The expression is empty. Write one, such as disk.read + disk.written."));
  return parse_sum (self) && (peek (self) == '\0' || refuse_next (self, FALSE));
}

GArray *
plb_expression_parse (const char *text, PlbSpot *out_spot, GError **error)
{
  g_autoptr (GArray) terms = g_array_new (FALSE, FALSE, sizeof (PlbTerm));

  g_array_set_clear_func (terms, clear_term);
  if (!parse_all (&(Parser){ text, text, 0, terms, out_spot, error }))
    return NULL;
  return g_steal_pointer (&terms);
}

GStrv
plb_expression_list_ids (const char *text)
{
  g_autoptr (GArray) terms = plb_expression_parse (text, NULL, NULL);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (guint i = 0; terms != NULL && i < terms->len; i++)
    if (g_array_index (terms, PlbTerm, i).op == PLB_OP_COUNTER)
      g_strv_builder_add (ids, g_array_index (terms, PlbTerm, i).id);
  return g_strv_builder_end (ids);
}
