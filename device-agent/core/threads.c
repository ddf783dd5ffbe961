#include "core/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define THREADS_PER_PERIOD 250

typedef struct
{
  PlbThreads *table;
  const char *root;
  PlbMember *member;
  int64_t now_ns;
} Scan;

static int
open_file (const Scan *scan, int tid, const char *name)
{
  return plb_file_open (scan->root, "/proc/%d/task/%d/%s", scan->member->pid, tid, name);
}

/* Takes the text of schedstat, or of stat, which stands in for it on kernels without scheduler statistics. */
static bool
parse_cpu_time (const char *text, int64_t *out_ns)
{
  PlbStat stat;

  if (!plb_parse_stat (text, &stat))
    return text != NULL && plb_parse_numbers (&text, out_ns, 1) == 1;
  *out_ns = stat.cpu_ns;
  return true;
}

/* The status file escapes backslashes and newlines. */
static void
unescape_name (const char *text, char *out, size_t size)
{
  for (; size > 1 && *text != '\0' && *text != '\n'; size--, text++)
    if (text[0] == '\\' && (text[1] == '\\' || text[1] == 'n'))
      *out++ = *++text == 'n' ? '\n' : '\\';
    else
      *out++ = *text;
  *out = '\0';
}

static void
read_status (const Scan *scan, PlbThread *thread)
{
  const char *text = plb_file_take (open_file (scan, thread->tid, "status"), NULL);
  const char *name = plb_parse_field (text, "Name:\t");
  int64_t voluntary;
  int64_t forced;

  if (name != NULL)
    {
      unescape_name (name, thread->name, sizeof thread->name);
      thread->named_ns = scan->now_ns;
    }
  if (plb_parse_field_number (text, "voluntary_ctxt_switches:", &voluntary)
      && plb_parse_field_number (text, "nonvoluntary_ctxt_switches:", &forced))
    {
      scan->member->own[PLB_USAGE_SWITCHES] += voluntary + forced - thread->switches;
      thread->switches = voluntary + forced;
    }
}

/* A thread that has not run costs one read. Returns: false if it is gone */
static bool
update (const Scan *scan, PlbThread *thread, bool is_new)
{
  int64_t cpu_ns;

  if (!parse_cpu_time (plb_file_read (thread->fd), &cpu_ns))
    return false;
  if (is_new && scan->table->scanned_ns == 0)
    thread->cpu_baseline_ns = cpu_ns;

  cpu_ns -= thread->cpu_baseline_ns;
  if (is_new || cpu_ns > thread->cpu_ns)
    {
      scan->table->seen_cpu_ns += cpu_ns - thread->cpu_ns;
      thread->cpu_ns = cpu_ns;
      if (thread->has_tail)
        plb_perf_read (&thread->tail);
      read_status (scan, thread);
    }
  return true;
}

static void
free_thread (PlbThreads *self, PlbThread *thread)
{
  if (thread->has_tail)
    plb_perf_close (&thread->tail);
  plb_close (&thread->fd);
  free (thread);
  self->count--;
}

/* /proc forgets a thread as it ends. Its perf event remembers what it used after the last scan. */
static void
end_thread (PlbThreads *self, PlbThread **link, int64_t now_ns)
{
  PlbThread *thread = *link;

  if (thread->has_tail)
    {
      int64_t before = thread->tail.counts[PLB_PERF_CPU_TIME];

      plb_perf_read (&thread->tail);
      thread->cpu_ns += thread->tail.counts[PLB_PERF_CPU_TIME] - before;
      self->seen_cpu_ns += thread->tail.counts[PLB_PERF_CPU_TIME] - before;
    }
  if (self->on_end != NULL)
    self->on_end (thread, now_ns, self->user_data);
  self->changed_ns = now_ns;
  *link = thread->next;
  free_thread (self, thread);
}

static PlbThread *
begin_thread (const Scan *scan, int tid)
{
  PlbThreads *self = scan->table;

  if (self->count == PLB_MAX_THREADS)
    {
      self->overflowed = true;
      return NULL;
    }

  PlbThread *thread = plb_alloc (sizeof *thread);
  self->count++;
  thread->tid = tid;
  thread->pid = scan->member->pid;
  thread->member = scan->member->serial;
  thread->born_ns = self->scanned_ns;
  thread->fd = plb_file_ration (open_file (scan, tid, "schedstat"));
  if (thread->fd < 0)
    thread->fd = plb_file_ration (open_file (scan, tid, "stat"));
  if (thread->fd < 0 && errno == EMFILE)
    self->overflowed = true;
  thread->has_tail
      = self->on_end != NULL && scan->root[0] == '\0' && plb_perf_open (&thread->tail, tid, 0) == 0;

  if (!update (scan, thread, true))
    {
      free_thread (self, thread);
      return NULL;
    }
  self->changed_ns = scan->now_ns;
  self->loses_tails = !thread->has_tail;
  return thread;
}

/* Returns: the link after the member's last thread */
static PlbThread **
scan_member (const Scan *scan, PlbThread **link)
{
  PlbThread **first = link;
  uint64_t serial = scan->member->serial;
  int64_t n_alive = 0;

  while (*link != NULL && (*link)->member == serial)
    if (update (scan, *link, false))
      {
        link = &(*link)->next;
        n_alive++;
      }
    else
      end_thread (scan->table, link, scan->now_ns);

  if (n_alive == scan->member->stat.n_threads)
    return link;

  size_t count;
  int *tids = plb_folder_take_numbers (plb_folder_open (scan->root, "/proc/%d/task", scan->member->pid), "",
                                       &count);
  link = first;
  for (size_t i = 0; i <= count; i++)
    {
      while (*link != NULL && (*link)->member == serial && (i == count || (*link)->tid < tids[i]))
        link = &(*link)->next;
      if (i == count || (*link != NULL && (*link)->member == serial && (*link)->tid == tids[i]))
        continue;

      PlbThread *thread = begin_thread (scan, tids[i]);
      if (thread != NULL)
        {
          thread->next = *link;
          *link = thread;
        }
    }
  free (tids);
  return link;
}

void
plb_threads_scan (PlbThreads *self, PlbFamily *family, int64_t now_ns)
{
  Scan scan = { .table = self, .root = family->root, .now_ns = now_ns };
  PlbThread **link = &self->list;

  if (!self->is_wanted || now_ns == self->scanned_ns)
    return;

  for (scan.member = family->members; scan.member != NULL; scan.member = scan.member->next)
    {
      while (*link != NULL && (*link)->member < scan.member->serial)
        end_thread (self, link, now_ns);
      link = scan_member (&scan, link);
    }
  while (*link != NULL)
    end_thread (self, link, now_ns);
  self->scanned_ns = now_ns;
  plb_family_add_up (family);
}

int64_t
plb_threads_get_period (const PlbThreads *self)
{
  return PLB_THREADS_PERIOD_NS * (int64_t) (1 + self->count / THREADS_PER_PERIOD);
}

int
plb_threads_get_missed_percent (const PlbThreads *self, const PlbFamily *family)
{
  int64_t total_ns = family->totals[PLB_USAGE_CPU_NS];
  int64_t missed_ns = total_ns - self->seen_cpu_ns;

  return missed_ns > 50 * PLB_MS && missed_ns > total_ns / 10 ? (int) (missed_ns / (total_ns / 100)) : 0;
}

void
plb_threads_clear (PlbThreads *self)
{
  for (PlbThread *thread = self->list, *next; thread != NULL; thread = next)
    {
      next = thread->next;
      free_thread (self, thread);
    }
  self->list = NULL;
}
