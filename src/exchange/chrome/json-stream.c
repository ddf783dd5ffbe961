#include "exchange/chrome/json-stream.h"

#include <stdbool.h>

#define BUFFER_SIZE (256u << 10)

/* How far into a value the search for its end has come. */
typedef struct
{
  guint64 depth;
  gboolean is_in_string;
  gboolean is_escaped;
} Search;

void
plb_json_stream_init (PlbJsonStream *self, PlbInput *input)
{
  *self = (PlbJsonStream){ plb_text_input_new (input), g_malloc (BUFFER_SIZE), .line = 1,
                           .text = g_string_new (NULL) };
}

void
plb_json_stream_clear (PlbJsonStream *self)
{
  plb_text_input_free (self->input);
  g_free (self->buffer);
  g_string_free (self->text, TRUE);
}

static inline gboolean
has_more (PlbJsonStream *self)
{
  if (self->at == self->end)
    {
      self->at = self->buffer;
      self->end = self->buffer + plb_text_input_read (self->input, self->buffer, BUFFER_SIZE);
    }
  return self->at != self->end;
}

/* A file that was made at its full size, or lost its end to a power cut, has NULs there. */
static gboolean
is_filler (char c)
{
  return (guchar) c <= ' ' || c == ',';
}

int
plb_json_stream_peek (PlbJsonStream *self)
{
  for (; has_more (self); self->line += *self->at++ == '\n')
    if (!is_filler (*self->at))
      return (guchar) *self->at;
  return PLB_JSON_END;
}

gboolean
plb_json_stream_pass (PlbJsonStream *self, char c)
{
  if (plb_json_stream_peek (self) != c)
    return FALSE;
  self->at++;
  return TRUE;
}

/* Returns: whether it stopped at the end of a string, array or object, and not of the buffer */
static gboolean
search_on (PlbJsonStream *self, Search *search)
{
  static const bool matters[256]
      = { ['"'] = 1, ['\\'] = 1, ['\n'] = 1, ['{'] = 1, ['}'] = 1, ['['] = 1, [']'] = 1 };
  const char *at = self->at + search->is_escaped;
  const char *end = self->end;
  Search now = { search->depth, search->is_in_string };
  gboolean is_found = FALSE;

  while (at < end && !is_found)
    {
      char c = *at++;

      if (!matters[(guchar) c])
        continue;
      if (c == '"')
        now.is_in_string = !now.is_in_string;
      else if (c == '\n')
        self->line++;
      else if (c == '\\')
        {
          now.is_escaped = now.is_in_string && at == end;
          at += now.is_in_string && at < end;
        }
      else if (!now.is_in_string)
        now.depth = c == '{' || c == '[' ? now.depth + 1 : now.depth - 1;
      is_found = now.depth == 0 && !now.is_in_string;
    }
  self->at = at;
  *search = now;
  return is_found;
}

static gboolean
cut_word (PlbJsonStream *self)
{
  do
    if (self->text->len < PLB_JSON_MAX_VALUE_SIZE)
      g_string_append_c (self->text, *self->at);
  while (self->at++, has_more (self) && !is_filler (*self->at) && strchr ("{}[]\":", *self->at) == NULL);
  return has_more (self);
}

gboolean
plb_json_stream_cut_value (PlbJsonStream *self)
{
  int first = plb_json_stream_peek (self);
  Search search = { 0 };
  gboolean is_found = FALSE;
  guint64 size = 0;

  g_string_truncate (self->text, 0);
  if (first != '{' && first != '[' && first != '"')
    return first != PLB_JSON_END && cut_word (self);

  while (!is_found && has_more (self))
    {
      const char *start = self->at;

      is_found = search_on (self, &search);
      size += (guint64) (self->at - start);
      if (size <= PLB_JSON_MAX_VALUE_SIZE)
        g_string_append_len (self->text, start, self->at - start);
      else
        g_string_truncate (self->text, 0);
    }
  return is_found;
}

int
plb_json_stream_cut_line (PlbJsonStream *self, gsize max_size)
{
  gboolean is_escaped = FALSE;

  g_string_assign (self->text, "\"");
  while (has_more (self))
    {
      char c = *self->at++;

      self->line += c == '\n';
      if (c == '\n' || c == (is_escaped ? 'n' : '"'))
        {
          if (self->text->len > max_size)
            g_string_truncate (self->text, 0);
          else
            g_string_append_c (g_string_truncate (self->text, self->text->len - (is_escaped != 0)), '"');
          return c == '"' ? c : '\n';
        }
      if (self->text->len <= max_size)
        g_string_append_c (self->text, c);
      is_escaped = c == '\\' && !is_escaped;
    }
  return PLB_JSON_END;
}
