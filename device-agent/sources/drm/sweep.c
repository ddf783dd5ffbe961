#include "sources/drm/sweep.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TARGET_PERIOD_NS (500 * PLB_MS)
/* In descriptors. */
#define COST_OF_FOLDER 4

void
plb_sweep_init (PlbSweep *self, const PlbContext *context)
{
  *self = (PlbSweep){ .context = context };
  if (context->family == NULL)
    plb_census_init (&self->census, context->root);
}

static void
keep (void *value)
{
}

void
plb_sweep_clear (PlbSweep *self)
{
  if (self->context != NULL && self->context->family == NULL)
    plb_census_clear (&self->census);
  if (self->folder != NULL)
    closedir (self->folder);
  plb_table_clear (&self->due, keep);
  free (self->stack);
}

/* The census asks about a process ever more rarely as it ages. The newest, which are the likeliest to have
 * opened something, end up on top. */
static PlbVerdict
push (int pid, void *user_data)
{
  PlbSweep *self = user_data;

  if (plb_table_get (&self->due, (uint32_t) pid) != self && (self->folder == NULL || pid != self->pid))
    {
      plb_table_set (&self->due, (uint32_t) pid, self);
      self->stack = plb_resize (self->stack, self->n_due + 1, sizeof *self->stack);
      self->stack[self->n_due++] = pid;
    }
  return PLB_VERDICT_NOT_YET;
}

/* Parents go first, so that what a child has inherited is its parent's. */
static void
push_family (PlbSweep *self)
{
  for (const PlbMember *member = self->context->family->members; member != NULL; member = member->next)
    push (member->pid, self);
  for (size_t i = 0; i < self->n_due / 2; i++)
    {
      int other = self->stack[self->n_due - 1 - i];

      self->stack[self->n_due - 1 - i] = self->stack[i];
      self->stack[i] = other;
    }
}

/* The folders of kernel threads and of processes that are ending belong to root. */
static void
note_failure (PlbSweep *self)
{
  PlbStat stat;

  if (plb_is_denial (errno) && !self->is_denied
      && plb_parse_stat (
          plb_file_take (plb_file_open (self->context->root, "/proc/%d/stat", self->pid), NULL), &stat))
    self->is_denied = stat.rss_bytes > 0;
}

static void
open_next (PlbSweep *self, bool from_bottom)
{
  self->n_due--;
  self->pid = self->stack[from_bottom ? 0 : self->n_due];
  if (from_bottom)
    memmove (self->stack, self->stack + 1, self->n_due * sizeof *self->stack);
  plb_table_set (&self->due, (uint32_t) self->pid, &self->pid);
  if (self->n_due == 0)
    plb_table_clear (&self->due, keep);
  self->folder = plb_folder_open (self->context->root, "/proc/%d/fd", self->pid);
  if (self->folder == NULL)
    note_failure (self);
}

static void
visit_next (PlbSweep *self, PlbSweepFunc func, void *user_data)
{
  int fd = plb_folder_next_number (self->folder, "");
  char name[16], path[256] = "";

  snprintf (name, sizeof name, "%d", fd);
  if (fd >= 0 && readlinkat (dirfd (self->folder), name, path, sizeof path - 1) > 0)
    func (self->pid, fd, path, user_data);
  else if (fd < 0 || errno != ENOENT)
    {
      if (fd >= 0)
        note_failure (self);
      closedir (self->folder);
      self->folder = NULL;
    }
}

void
plb_sweep_step (PlbSweep *self, int64_t now_ns, int budget, bool is_urgent, PlbSweepFunc func,
                void *user_data)
{
  if (self->context->family == NULL)
    plb_census_scan (&self->census, now_ns, push, self);
  else if (self->n_due == 0 && self->folder == NULL
           && (is_urgent || now_ns - self->begun_ns >= TARGET_PERIOD_NS))
    {
      self->begun_ns = now_ns;
      self->is_denied = false;
      push_family (self);
    }

  /* Half goes to those that have waited longest, or a crowd of new processes would shut them out. */
  for (int left = budget; left > 0 && (self->folder != NULL || self->n_due > 0); left--)
    if (self->folder != NULL)
      visit_next (self, func, user_data);
    else
      {
        open_next (self, self->context->family == NULL && left < budget / 2);
        left -= COST_OF_FOLDER;
      }
}
