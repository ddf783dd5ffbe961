#include "catalog/decimal.h"
#include "exchange/csv/text-input.h"
#include "exchange/formats.h"
#include "exchange/stacks/folded.h"

#define MILLION 1000000
/* A line that is longer than all that is looked at must have this many frames. */
#define MIN_FRAMES_OF_LONG_LINE 50

static gboolean
is_space (char c)
{
  return c == ' ' || c == '\t';
}

static char *
trim_end (const char *text, char *end)
{
  while (end > text && is_space (end[-1]))
    end--;
  *end = '\0';
  return end;
}

/* Returns: (nullable): the last word, if it is a number after a space */
static char *
find_count (const char *text, char *end, gint64 *out_count)
{
  while (end > text && !is_space (end[-1]))
    end--;
  return end > text && g_ascii_isdigit (*end) && plb_parse_scaled (end, 0, out_count) ? end : NULL;
}

PlbFoldedKind
plb_folded_parse_line (char *text, gsize size, PlbFoldedLine *out_line)
{
  char *end = trim_end (text, text + size);

  if (end == text || (text[0] == '#' && (text[1] == '\0' || is_space (text[1]))))
    return PLB_FOLDED_BLANK;

  char *count = strlen (text) == (gsize) (end - text) ? find_count (text, end, &out_line->count) : NULL;
  if (count == NULL)
    return text[0] == '#' ? PLB_FOLDED_BLANK : PLB_FOLDED_OTHER;

  plb_parse_scaled (count, 6, &out_line->millionths);
  out_line->has_fraction = out_line->millionths != G_MAXINT64 && out_line->millionths % MILLION != 0;
  end = trim_end (text, count - 1);
  out_line->has_two_counts = find_count (text, end, &(gint64){ 0 }) != NULL;
  /* Some profilers write a space for a function that has no name. */
  if (end > text && end[-1] == ';' && end < count - 1)
    memcpy (end, " ", 2);
  out_line->stack = text + strspn (text, " \t");
  return PLB_FOLDED_STACK;
}

/* A table's row, too, may have semicolons and end in a number; but it has no words. */
static gboolean
is_like_a_stack (const char *stack)
{
  gsize length = strlen (stack);

  for (gsize i = 0; i < length; i++)
    if (g_ascii_iscntrl (stack[i]))
      return FALSE;
  while (length > 0 && stack[length - 1] == ' ')
    length--;
  return strspn (stack, "0123456789.,:;|/+-eETZ\" ") < length ? strchr (",;|", stack[length - 1]) == NULL
                                                              : g_ascii_isalpha (*stack);
}

/* So that the reader, and not a table's, says what is wrong with it. */
static gboolean
has_comma_in_count (const char *text)
{
  const char *space = strrchr (text, ' ');

  return space != NULL && space > text && space[-1] != ';' && g_ascii_isalpha (*text)
         && strchr (text, ';') != NULL && g_ascii_isdigit (space[1]) && strchr (space, ',') != NULL
         && space[1 + strspn (space + 1, "0123456789,.")] == '\0';
}

static guint
count_semicolons (const char *text)
{
  guint count = 0;

  for (; *text != '\0'; text++)
    count += *text == ';';
  return count;
}

gboolean
plb_folded_recognises (const guint8 *head, gsize size)
{
  g_autoptr (GString) text = plb_text_decode_head (head, size);
  guint n_stacks = 0;
  guint n_others = 0;
  gboolean has_callers = FALSE;

  if (strlen (text->str) < text->len)
    return FALSE;
  for (char *at = text->str, *end; at < text->str + text->len; at = end + 1)
    {
      PlbFoldedLine line;

      end = at + strcspn (at, "\r\n");
      if (*end == '\0' && at == text->str && size >= PLB_SNIFF_SIZE)
        return count_semicolons (at) >= MIN_FRAMES_OF_LONG_LINE && is_like_a_stack (at);

      /* The last line may be cut. */
      gboolean is_whole = *end != '\0';
      PlbFoldedKind kind = plb_folded_parse_line (at, (gsize) (end - at), &line);
      if (kind == PLB_FOLDED_STACK && is_like_a_stack (line.stack))
        {
          n_stacks++;
          has_callers |= strchr (line.stack, ';') != NULL;
        }
      else if (kind == PLB_FOLDED_OTHER && has_comma_in_count (at))
        n_stacks++;
      else if (kind != PLB_FOLDED_BLANK && (kind != PLB_FOLDED_STACK || *line.stack != '\0'))
        n_others += is_whole;
    }
  return n_stacks > 0 && (n_others == 0 || (has_callers && n_others <= n_stacks / 2));
}
