#include "core/family.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

PlbMember *
plb_family_find (const PlbFamily *self, int pid)
{
  PlbMember *member = self->members;

  while (member != NULL && member->pid != pid)
    member = member->next;
  return member;
}

bool
plb_family_claims (const PlbFamily *self, int pid)
{
  for (size_t i = 0; i < PLB_MIN (self->n_departures, PLB_COUNT (self->recent_pids)); i++)
    if (self->recent_pids[i] == pid)
      return true;
  return plb_family_find (self, pid) != NULL;
}

bool
plb_family_is_founder (const PlbFamily *self, const PlbMember *member)
{
  return member->is_root && !plb_family_claims (self, member->stat.parent);
}

bool
plb_family_is_awaited (const PlbFamily *self)
{
  return !self->has_had_root;
}

bool
plb_family_has_ended (const PlbFamily *self)
{
  for (const PlbMember *member = self->members; member != NULL; member = member->next)
    if (member->is_root && !member->has_ended)
      return false;
  return self->has_had_root;
}

static int64_t
total_of (const PlbMember *member, PlbUsage usage)
{
  return member->own[usage] + PLB_MAX (member->reaped[usage], member->reaped_floor[usage]);
}

static void
read_io (PlbFamily *self, PlbMember *member)
{
  if (member->io_fd < 0)
    member->io_fd = plb_file_open (self->root, "/proc/%d/io", member->pid);

  const char *text = plb_file_read (member->io_fd);
  if (text == NULL)
    {
      /* One failure proves nothing: the file belongs to root while its process starts a program or ends. */
      if (member->stat.rss_bytes > 0 && member->io_failed)
        self->io_denied |= errno == EACCES || errno == EPERM;
      member->io_failed = true;
      return;
    }

  member->io_failed = false;
  self->has_io = true;

  /* The kernel folds dead children into these numbers, so they go where the children's share goes. */
  plb_parse_field_number (text, "rchar:", &member->reaped[PLB_USAGE_READ_BYTES]);
  plb_parse_field_number (text, "wchar:", &member->reaped[PLB_USAGE_WRITTEN_BYTES]);
}

static bool
read_member (PlbFamily *self, PlbMember *member)
{
  clockid_t clock;

  /* The process's CPU clock counts nanoseconds, where its stat file counts hundredths of a second. It is read
   * first: the open file then proves that the pid had not been reused. */
  bool has_clock = self->root[0] == '\0' && clock_getcpuclockid (member->pid, &clock) == 0;
  int64_t cpu_ns = has_clock ? plb_clock_read (clock) : -1;

  /* State X: its parent is reaping it, and may already hold its totals. */
  if (!plb_parse_stat (plb_file_read (member->stat_fd), &member->stat) || member->stat.state == 'X')
    return false;

  /* A main thread that has exited is a zombie while the others go on. */
  member->has_ended = member->stat.state == 'Z' && member->stat.n_threads <= 1;
  self->may_lose_children |= member->stat.ignores_children;
  member->own[PLB_USAGE_CPU_NS] = PLB_MAX (cpu_ns, member->stat.cpu_ns);
  member->own[PLB_USAGE_FAULTS] = member->stat.faults;
  member->reaped[PLB_USAGE_CPU_NS] = member->stat.children_cpu_ns;
  member->reaped[PLB_USAGE_FAULTS] = member->stat.children_faults;
  if (self->wants_io)
    read_io (self, member);
  return true;
}

static void
free_member (PlbMember *member)
{
  plb_close (&member->stat_fd);
  plb_close (&member->io_fd);
  free (member);
}

/* A parent that waits for a child takes over its totals; one that ignores SIGCHLD does not. Raising the
 * parent's floor is right in both cases. */
static void
depart (PlbFamily *self, PlbMember *member, PlbMember *parent)
{
  PlbMember **link = &self->members;

  while (*link != member)
    link = &(*link)->next;
  *link = member->next;

  for (PlbUsage usage = 0; usage < PLB_N_USAGES; usage++)
    (parent != NULL ? parent->reaped_floor : self->departed)[usage] += total_of (member, usage);
  for (PlbMember *child = self->members; child != NULL && parent != NULL; child = child->next)
    if (child->is_gone && child->stat.parent == member->pid)
      child->stat.parent = parent->pid;

  self->recent_pids[self->n_departures++ % PLB_COUNT (self->recent_pids)] = member->pid;
  free_member (member);
}

void
plb_family_add_up (PlbFamily *self)
{
  for (PlbUsage usage = 0; usage < PLB_N_USAGES; usage++)
    {
      int64_t total = self->departed[usage] - self->baseline[usage];

      for (const PlbMember *member = self->members; member != NULL; member = member->next)
        total += total_of (member, usage);
      self->totals[usage] = PLB_MAX (self->totals[usage], total);
    }

  self->rss_bytes = self->n_threads = 0;
  for (const PlbMember *member = self->members; member != NULL; member = member->next)
    if (!member->has_ended)
      {
        self->rss_bytes += member->stat.rss_bytes;
        self->n_threads += member->stat.n_threads;
      }
}

/* Parents are read before their children, so a child reaped meanwhile is not counted in both. */
static void
read_members (PlbFamily *self)
{
  self->io_denied = false;
  for (PlbMember *member = self->members; member != NULL; member = member->next)
    member->is_gone = !read_member (self, member);
  for (PlbMember *member = self->members, *next; member != NULL; member = next)
    {
      next = member->next;
      if (member->is_gone)
        depart (self, member, plb_family_find (self, member->stat.parent));
    }
}

void
plb_family_refresh (PlbFamily *self, int64_t now_ns)
{
  if (now_ns == self->refreshed_ns)
    return;
  self->refreshed_ns = now_ns;
  read_members (self);
  plb_family_add_up (self);
}

void
plb_family_begin (PlbFamily *self)
{
  read_members (self);
  plb_family_add_up (self);
  for (PlbMember *member = self->members; member != NULL; member = member->next)
    memcpy (member->reaped_floor, member->reaped, sizeof member->reaped);
  for (PlbUsage usage = 0; usage < PLB_N_USAGES; usage++)
    {
      self->baseline[usage] += self->totals[usage];
      self->totals[usage] = 0;
    }
}

void
plb_family_settle (PlbFamily *self, int pid, const struct rusage *usage)
{
  PlbMember *member = plb_family_find (self, pid);
  int64_t exact[PLB_N_USAGES] = {
    [PLB_USAGE_CPU_NS] = (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * PLB_SECOND
                         + (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * INT64_C (1000),
    [PLB_USAGE_FAULTS] = usage->ru_minflt + usage->ru_majflt,
    [PLB_USAGE_SWITCHES] = usage->ru_nvcsw + usage->ru_nivcsw,
  };

  for (PlbUsage i = 0; i < PLB_N_USAGES; i++)
    self->departed[i] += PLB_MAX (0, exact[i] - (member != NULL ? total_of (member, i) : 0));
  if (member != NULL)
    depart (self, member, NULL);
  plb_family_add_up (self);
}

PlbMember *
plb_family_adopt (PlbFamily *self, int pid, bool is_root)
{
  PlbMember **link = &self->members;

  while (*link != NULL && (*link)->pid != pid)
    link = &(*link)->next;

  if (*link == NULL)
    {
      PlbMember *member = plb_alloc (sizeof *member);

      member->pid = pid;
      member->io_fd = -1;
      member->stat_fd = plb_file_open (self->root, "/proc/%d/stat", pid);
      if (!read_member (self, member))
        {
          free_member (member);
          return NULL;
        }
      member->serial = ++self->last_serial;
      *link = member;
    }
  (*link)->is_root |= is_root;
  self->has_had_root |= is_root;
  return *link;
}

void
plb_family_clear (PlbFamily *self)
{
  for (PlbMember *member = self->members, *next; member != NULL; member = next)
    {
      next = member->next;
      free_member (member);
    }
  self->members = NULL;
}
