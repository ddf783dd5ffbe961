#include "config.h"

#include "exchange/system/text.h"

PlbText
plb_text_cut (PlbText *text, char separator)
{
  const char *end = text->size > 0 ? memchr (text->at, separator, text->size) : NULL;
  PlbText part = { text->at, end != NULL ? (gsize) (end - text->at) : text->size };

  *text = plb_text_after (*text, part.size + 1);
  return part;
}

PlbText
plb_text_cut_word (PlbText *text)
{
  *text = plb_text_trim (*text);
  return plb_text_cut (text, ' ');
}

gsize
plb_text_find (PlbText text, const char *needle)
{
  const char *found = text.size > 0 ? memmem (text.at, text.size, needle, strlen (needle)) : NULL;

  return found != NULL ? (gsize) (found - text.at) : text.size;
}

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\0';
}

PlbText
plb_text_trim (PlbText text)
{
  while (text.size > 0 && is_blank (text.at[text.size - 1]))
    text.size--;
  while (text.size > 0 && is_blank (*text.at))
    text = (PlbText){ text.at + 1, text.size - 1 };
  return text;
}

gboolean
plb_text_eat_integer (PlbText *text, gint64 *out_value)
{
  PlbText rest = *text;
  gboolean is_negative = plb_text_eat (&rest, "-");
  guint64 value = 0;
  gsize i = 0;

  if (plb_text_eat (&rest, "0x"))
    for (; i < rest.size && g_ascii_isxdigit (rest.at[i]); i++)
      value = value * 16 + (guint64) g_ascii_xdigit_value (rest.at[i]);
  else
    for (; i < rest.size && g_ascii_isdigit (rest.at[i]); i++)
      value = value * 10 + (guint64) (rest.at[i] - '0');
  if (i == 0)
    return FALSE;
  *text = plb_text_after (rest, i);
  *out_value = (gint64) (is_negative ? 0 - value : value);
  return TRUE;
}

const char *
plb_text_copy (PlbText text, char *buffer, gsize size)
{
  text.size = MIN (text.size, size - 1);
  if (text.size > 0)
    memcpy (buffer, text.at, text.size);
  buffer[text.size] = '\0';
  return buffer;
}
