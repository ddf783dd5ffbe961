#include "config.h"

#include "exchange/system/ftrace-text.h"

#include <glib/gi18n.h>

#include "exchange/system/ftrace-line.h"
#include "exchange/system/kernel.h"

/* The lists that systrace puts before a trace. */
typedef enum
{
  IN_EVENTS,
  IN_PROCESSES, /* USER PID PPID VSZ RSS WCHAN PC S NAME COMM */
  IN_THREADS,   /* USER PID TID CMD */
  IN_OTHER_LIST,
} Section;

struct PlbFtraceText
{
  PlbKernel *kernel;
  Section section;
};

PlbFtraceText *
plb_ftrace_text_new (PlbBuilder *builder)
{
  PlbFtraceText *self = g_new0 (PlbFtraceText, 1);

  self->kernel = plb_kernel_new (builder);
  return self;
}

void
plb_ftrace_text_free (PlbFtraceText *self)
{
  plb_kernel_free (self->kernel);
  g_free (self);
}

static void
set_value (PlbKernelEvent *event, PlbText key, PlbText text)
{
  PlbKernelValue *value = plb_kernel_find_value (event, key);

  if (value == NULL)
    return;
  text = plb_text_trim (text);
  if (text.size > 0 && text.at[text.size - 1] == ',')
    text.size--;
  *value = (PlbKernelValue){ TRUE, .text = text };
  value->is_number = plb_text_eat_integer (&text, &value->number);
}

static void
set (PlbKernelEvent *event, const char *key, PlbText text)
{
  set_value (event, plb_text_of (key), text);
}

/* "KEY=VALUE KEY=VALUE". A value lasts until the next key, since names have spaces. Of two equal keys the
 * later wins, so a name cannot pass for the fields after it. What comes before the first key is the field
 * "name". */
static void
parse_pairs (PlbKernelEvent *event, PlbText text)
{
  PlbText key = plb_text_of ("name");
  gsize value = 0;
  gsize word = 0;
  gboolean is_key = TRUE;

  for (gsize i = 0; i < text.size; i++)
    if (text.at[i] == ' ')
      {
        word = i + 1;
        is_key = TRUE;
      }
    else if (is_key && text.at[i] == '=' && i > word)
      {
        if (word > 0)
          set_value (event, key, (PlbText){ text.at + value, word - value });
        key = (PlbText){ text.at + word, i - word };
        value = i + 1;
        is_key = FALSE;
      }
    else if (!g_ascii_isalnum (text.at[i]) && text.at[i] != '_')
      is_key = FALSE;
  set_value (event, key, plb_text_after (text, value));
}

/* Takes off the end of @text from the last @separator. Returns: what followed that */
static PlbText
cut_last (PlbText *text, char separator)
{
  const char *found = text->size > 0 ? memrchr (text->at, separator, text->size) : NULL;
  PlbText tail = plb_text_after (*text, found != NULL ? (gsize) (found - text->at) + 1 : text->size);

  if (found != NULL)
    text->size = (gsize) (found - text->at);
  return tail;
}

/* trace-cmd's "NAME:TID [PRIORITY] REST". Returns: REST */
static PlbText
parse_task (PlbKernelEvent *event, PlbText text, const char *name_key, const char *tid_key)
{
  PlbText rest = cut_last (&text, '[');

  plb_text_cut (&rest, ']');
  set (event, tid_key, cut_last (&text, ':'));
  set (event, name_key, text);
  return rest;
}

static void
parse_fields (PlbKernelEvent *event, PlbText text)
{
  const char *name = event->type->name;

  if (g_str_equal (name, "print"))
    event->values[0] = (PlbKernelValue){ TRUE, .text = text };
  else if (g_str_equal (name, "sched_switch") && !plb_text_starts (text, "prev_comm="))
    {
      gsize arrow = plb_text_find (text, " ==> ");

      set (event, "prev_state", parse_task (event, (PlbText){ text.at, arrow }, "prev_comm", "prev_pid"));
      parse_task (event, plb_text_after (text, arrow + strlen (" ==> ")), "next_comm", "next_pid");
    }
  else if (g_str_has_prefix (name, "sched_wak") && !plb_text_starts (text, "comm="))
    parse_task (event, text, "comm", "pid");
  else if (g_str_equal (name, "suspend_resume") && plb_text_find (text, "=") == text.size)
    {
      set (event, "start", plb_text_of (plb_text_is (cut_last (&text, ' '), "begin") ? "1" : "0"));
      cut_last (&text, '[');
      set (event, "action", text);
    }
  else if (g_str_equal (name, "clk_set_rate") && plb_text_find (text, "=") == text.size)
    {
      set (event, "rate", cut_last (&text, ' '));
      set (event, "name", text);
    }
  else
    parse_pairs (event, text);
}

/* A marker is named for the function that wrote it, or for that one's address. */
static gboolean
is_marker (PlbText name)
{
  return plb_text_find (name, "tracing_mark_write") < name.size || plb_text_is (name, "0")
         || plb_text_starts (name, "0x");
}

static void
take_event (PlbFtraceText *self, PlbFtraceLine *line)
{
  PlbKernel *kernel = self->kernel;
  PlbText rest = line->fields;

  if (plb_text_is (line->event, "print") && is_marker (plb_text_cut (&rest, ':'))
      && plb_text_eat (&rest, " "))
    line->fields = rest;
  else if (is_marker (line->event))
    line->event = plb_text_of ("print");
  if (line->is_in_ticks)
    plb_builder_warn (kernel->builder, "ftrace-clock",
                      _ ("The trace's clock counts ticks, and each is shown as a nanosecond."),
                      _ ("Write \"mono\" or \"boot\" to trace_clock before tracing."));

  plb_kernel_advance (kernel, line->core, line->time_ns);
  plb_tasks_place (kernel->tasks, line->tid, line->pid, line->time_ns, PLB_CLAIMED);
  /* The column has the name from when the text was made, or "<...>". */
  if (!plb_text_starts (line->task, "<"))
    plb_tasks_get_thread (kernel->tasks, line->tid, PLB_TIME_UNKNOWN, line->task);

  PlbKernelEvent event = { plb_kernel_find_type (kernel, line->event), line->time_ns, line->core, line->tid };
  if (event.type == NULL)
    plb_kernel_skip (kernel, line->event, 1);
  else
    {
      parse_fields (&event, line->fields);
      plb_kernel_take (kernel, &event);
    }
}

/* "CPU:3 [LOST 120 EVENTS]"; from trace-cmd, "CPU:3 [120 EVENTS DROPPED]". Either may lack the count. */
static gboolean
take_loss (PlbFtraceText *self, PlbText text)
{
  gint64 core = 0;
  gint64 count = 0;

  if (!plb_text_eat (&text, "CPU:") || !plb_text_eat_integer (&text, &core) || !plb_text_eat (&text, " [")
      || (guint64) core >= PLB_KERNEL_MAX_CORES || plb_text_find (text, "EVENTS") == text.size)
    return FALSE;
  plb_text_eat (&text, "LOST ");
  plb_text_eat_integer (&text, &count);
  plb_kernel_lose (self->kernel, (guint) core, (guint64) MAX (count, 0));
  return TRUE;
}

static void
take_comment (PlbFtraceText *self, PlbText text)
{
  gint64 kept;
  gint64 written;

  if (plb_text_starts (text, "# tracer:"))
    self->section = IN_EVENTS;
  if (plb_text_eat (&text, "# entries-in-buffer/entries-written: ") && plb_text_eat_integer (&text, &kept)
      && plb_text_eat (&text, "/") && plb_text_eat_integer (&text, &written) && kept >= 0 && written > kept)
    plb_kernel_report_lost (self->kernel, (guint64) (written - kept));
}

static void
take_list_row (PlbFtraceText *self, PlbText text)
{
  PlbKernel *kernel = self->kernel;
  PlbText user = plb_text_cut_word (&text);
  PlbText second = plb_text_cut_word (&text);
  PlbText third = plb_text_cut_word (&text);
  char name[PLB_NAME_SIZE];
  gint64 pid;
  gint64 tid;

  if (plb_text_is (user, "USER"))
    self->section = plb_text_is (third, "TID") ? IN_THREADS : IN_PROCESSES;
  else if (!plb_text_eat_integer (&second, &pid) || !plb_text_eat_integer (&third, &tid))
    return;
  else if (self->section == IN_THREADS)
    {
      plb_tasks_place (kernel->tasks, (int) tid, (int) pid, PLB_TIME_UNKNOWN, PLB_STATED);
      plb_tasks_get_thread (kernel->tasks, (int) tid, PLB_TIME_UNKNOWN, plb_text_trim (text));
    }
  else if (self->section == IN_PROCESSES)
    {
      for (guint i = 0; i < 5; i++)
        plb_text_cut_word (&text);
      plb_tasks_name_process (kernel->tasks, (int) pid, PLB_TIME_UNKNOWN,
                              plb_text_copy (plb_text_cut_word (&text), name, sizeof name));
    }
}

/* What atrace and trace-cmd print before the events. */
static gboolean
is_preamble (PlbText text)
{
  static const char *const starts[] = { "TRACE:", "capturing trace", "version = ", "cpus=", "CPU " };

  for (guint i = 0; i < G_N_ELEMENTS (starts); i++)
    if (plb_text_starts (text, starts[i]))
      return TRUE;
  return text.size == 0 || plb_text_is (text, "done");
}

void
plb_ftrace_text_take_line (PlbFtraceText *self, const char *line, gsize size)
{
  PlbText text = { line, MIN (size, PLB_FTRACE_MAX_LINE) };
  PlbFtraceLine parsed;

  plb_text_eat (&text, "\xef\xbb\xbf");
  text = plb_text_trim (text);
  if (plb_ftrace_line_parse (text, &parsed))
    {
      self->section = IN_EVENTS;
      take_event (self, &parsed);
    }
  else if (plb_text_starts (text, "#"))
    take_comment (self, text);
  else if (plb_text_is (text, "PROCESS DUMP") || plb_text_is (text, "CGROUP DUMP"))
    self->section = IN_OTHER_LIST;
  else if (self->section != IN_EVENTS)
    take_list_row (self, text);
  else if (!take_loss (self, text) && !is_preamble (text))
    plb_builder_skip (self->kernel->builder, _ ("lines that are not trace events"), 1);
}

void
plb_ftrace_text_finish (PlbFtraceText *self)
{
  plb_kernel_finish (self->kernel);
}
