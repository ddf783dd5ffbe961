#include "config.h"

#include "exchange/system/ftrace-line.h"

#include "exchange/system/kernel.h"

/* The core's column begins within this. */
#define MAX_TASK_COLUMNS 160
#define MAX_TASK_NAME 16

/* Takes the digits off the end of @text. */
static gboolean
eat_last_number (PlbText *text, int *out_number)
{
  gsize start = text->size;
  gint64 number;

  while (start > 0 && g_ascii_isdigit (text->at[start - 1]))
    start--;

  PlbText digits = plb_text_after (*text, start);
  if (digits.size > 10 || !plb_text_eat_integer (&digits, &number) || number > G_MAXINT)
    return FALSE;
  text->size = start;
  *out_number = (int) number;
  return TRUE;
}

static gboolean
eat_last (PlbText *text, char c)
{
  if (text->size == 0 || text->at[text->size - 1] != c)
    return FALSE;
  text->size--;
  return TRUE;
}

/* From the right, since a name may hold anything. */
static gboolean
parse_task (PlbText text, PlbFtraceLine *line)
{
  line->pid = 0;
  text = plb_text_trim (text);
  if (eat_last (&text, ')'))
    {
      eat_last_number (&text, &line->pid);
      while (eat_last (&text, '-') || eat_last (&text, ' '))
        continue;
      if (!eat_last (&text, '('))
        return FALSE;
      text = plb_text_trim (text);
    }
  if (!eat_last_number (&text, &line->tid) || !eat_last (&text, '-'))
    return FALSE;

  /* trace-cmd puts "INSTANCE: " first. */
  gsize colon = text.size > MAX_TASK_NAME ? plb_text_find (text, ": ") : text.size;
  line->task = colon < text.size ? plb_text_trim (plb_text_after (text, colon + 1)) : text;
  return TRUE;
}

/* "538.802691:" */
static gboolean
parse_time (PlbText word, PlbFtraceLine *line)
{
  guint64 time = 0;
  guint n_digits = 0;
  int n_decimals = -1;

  if (!eat_last (&word, ':') || word.size == 0)
    return FALSE;
  for (gsize i = 0; i < word.size; i++)
    if (word.at[i] == '.' && n_decimals < 0 && n_digits <= 10)
      n_decimals = 0;
    else if (!g_ascii_isdigit (word.at[i]))
      return FALSE;
    else if (n_decimals < 9)
      {
        time = time * 10 + (guint64) (word.at[i] - '0');
        n_digits++;
        n_decimals += n_decimals >= 0;
      }
  line->is_in_ticks = n_decimals < 0;
  for (; n_decimals >= 0 && n_decimals < 9; n_decimals++)
    time *= 10;
  line->time_ns = (gint64) time;
  return n_digits <= 19 && time <= G_MAXINT64;
}

/* @text follows the core's bracket. */
static gboolean
parse_event (PlbText text, PlbFtraceLine *line)
{
  gint64 core;

  if (!plb_text_eat_integer (&text, &core) || !plb_text_eat (&text, "]")
      || (guint64) core >= PLB_KERNEL_MAX_CORES)
    return FALSE;
  line->core = (guint) core;

  gboolean has_time = parse_time (plb_text_cut_word (&text), line);
  if (!has_time && !parse_time (plb_text_cut_word (&text), line))
    return FALSE;

  line->event = plb_text_cut_word (&text);
  line->fields = plb_text_trim (text);
  /* System calls and the function tracers print no name of an event. */
  if (!eat_last (&line->event, ':'))
    line->event = plb_text_of (plb_text_starts (line->event, "sys_") ? "syscall" : "function");
  else if (plb_text_starts (line->event, "sys_") && plb_text_find (line->event, "(") < line->event.size)
    line->event = plb_text_of ("syscall");
  return TRUE;
}

gboolean
plb_ftrace_line_parse (PlbText text, PlbFtraceLine *out_line)
{
  for (gsize i = 0; i < MIN (text.size, MAX_TASK_COLUMNS); i++)
    if (text.at[i] == '[' && parse_task ((PlbText){ text.at, i }, out_line)
        && parse_event (plb_text_after (text, i + 1), out_line))
      return TRUE;
  return FALSE;
}
