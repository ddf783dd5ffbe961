#include "core/attach.h"

#include <errno.h>
#include <stdlib.h>

#define MAX_ATTEMPTS 4

/* Both lists ascend. */
static bool
covers (const int *known, size_t n_known, const int *tids, size_t count)
{
  for (size_t i = 0, k = 0; i < count; i++)
    {
      while (k < n_known && known[k] < tids[i])
        k++;
      if (k == n_known || known[k] != tids[i])
        return false;
    }
  return true;
}

/* Events reach only the threads made after they were opened, so each existing thread needs its own. A thread
 * that appears meanwhile may or may not have inherited some; starting over is the only way to be sure. */
static int
open_process (PlbAttacher *self, const char *root, int pid)
{
  int *known = NULL;
  size_t n_known = 0;
  int error = 0;

  for (int attempt = 0; error == 0 && attempt < MAX_ATTEMPTS; attempt++)
    {
      size_t count;
      int *tids = plb_folder_take_numbers (plb_folder_open (root, "/proc/%d/task", pid), "", &count);
      bool is_settled = covers (known, n_known, tids, count);

      free (known);
      known = tids;
      n_known = count;
      if (is_settled)
        break;
      if (attempt > 0)
        self->close (self->user_data, pid);
      for (size_t i = 0; i < count && error == 0; i++)
        if ((error = self->open (self->user_data, pid, tids[i])) == ESRCH)
          error = 0;
    }
  free (known);

  self->pids = plb_resize (self->pids, self->n_pids + 1, sizeof *self->pids);
  self->pids[self->n_pids++] = pid;
  return error;
}

static void
close_departed (PlbAttacher *self, const PlbFamily *family)
{
  size_t kept = 0;

  for (size_t i = 0; i < self->n_pids; i++)
    if (plb_family_find (family, self->pids[i]) != NULL)
      self->pids[kept++] = self->pids[i];
    else
      self->close (self->user_data, self->pids[i]);
  self->n_pids = kept;
}

int
plb_attacher_follow (PlbAttacher *self, const PlbContext *context)
{
  const PlbFamily *family = context->family;
  bool is_first = context->start_ns == 0;
  int error = 0;

  if (family->last_serial == self->last_serial)
    return 0;
  if (context->request->target == PLB_TARGET_PACKAGE)
    close_departed (self, family);

  for (const PlbMember *member = family->members; member != NULL && error == 0; member = member->next)
    if (member->serial > self->last_serial && (is_first || plb_family_is_founder (family, member)))
      error = open_process (self, context->root, member->pid);
  self->last_serial = family->last_serial;
  return error;
}

void
plb_attacher_clear (PlbAttacher *self)
{
  free (self->pids);
}
