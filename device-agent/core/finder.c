#include "core/finder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Up to here, asking each thread for its children costs less than listing /proc. */
#define FEW_THREADS 16
#define MAX_CHILDREN 256

static bool
descends (const PlbFinder *self, int pid)
{
  const PlbFamily *family = self->family;
  PlbStat stat;

  if (pid == getpid () || (self->program != NULL && pid == self->program->guard_pid)
      || !plb_parse_stat (plb_file_take (plb_file_open (family->root, "/proc/%d/stat", pid), NULL), &stat))
    return false;

  /* The agent inherits a launched program's orphans. */
  return plb_family_find (family, stat.parent) != NULL || (self->program != NULL && stat.parent == getpid ());
}

/* Another Android user may run the same app. The agent's own user cannot be such a one. */
static bool
has_app_uid (const PlbFinder *self, int pid)
{
  struct stat status;
  int64_t uid = self->request->uid;
  int fd = plb_file_open (self->family->root, "/proc/%d", pid);
  bool known = fd >= 0 && fstat (fd, &status) == 0;

  plb_close (&fd);
  return known && (uid == 0 || status.st_uid == uid || status.st_uid == getuid ());
}

static PlbVerdict
consider (int pid, void *user_data)
{
  PlbFinder *self = user_data;
  PlbFamily *family = self->family;

  if ((family->members != NULL || self->program != NULL) && plb_family_find (family, pid) == NULL
      && descends (self, pid))
    plb_family_adopt (family, pid, false);
  if (self->request->target != PLB_TARGET_PACKAGE)
    return PLB_VERDICT_SETTLED;

  const char *name = plb_file_take (plb_file_open (family->root, "/proc/%d/cmdline", pid), NULL);
  size_t length = strlen (self->request->package);
  if (name == NULL)
    return PLB_VERDICT_NOT_YET;

  if (strncmp (name, self->request->package, length) == 0 && (name[length] == '\0' || name[length] == ':')
      && has_app_uid (self, pid))
    {
      plb_family_adopt (family, pid, true);
      return PLB_VERDICT_SETTLED;
    }

  /* Android may fork processes long before it knows which app they will be. */
  bool is_blank = strncmp (name, "usap", 4) == 0 || strcmp (name, "<pre-initialized>") == 0;
  return is_blank ? PLB_VERDICT_ANY_MOMENT : PLB_VERDICT_NOT_YET;
}

/* Returns: false if there were too many to take this way */
static bool
adopt_children (PlbFinder *self, int pid, int tid)
{
  int fd = plb_file_open (self->family->root, "/proc/%d/task/%d/children", pid, tid);
  const char *text = plb_file_take (fd, NULL);
  int64_t children[MAX_CHILDREN];
  size_t count = text != NULL ? plb_parse_numbers (&text, children, MAX_CHILDREN) : 0;

  for (size_t i = 0; i < count; i++)
    if (children[i] != getpid () && (self->program == NULL || children[i] != self->program->guard_pid))
      plb_family_adopt (self->family, (int) children[i], false);
  return count < MAX_CHILDREN;
}

/* New members join the end of the list, so their own children are found in the same pass. */
static bool
walk_children (PlbFinder *self)
{
  bool is_whole = self->program == NULL || adopt_children (self, getpid (), getpid ());

  for (const PlbMember *member = self->family->members; member != NULL; member = member->next)
    {
      size_t count = 0;
      int *tids = NULL;

      if (member->stat.n_threads > 1)
        tids = plb_folder_take_numbers (plb_folder_open (self->family->root, "/proc/%d/task", member->pid),
                                        "", &count);
      else
        is_whole &= adopt_children (self, member->pid, member->pid);
      for (size_t i = 0; i < count; i++)
        is_whole &= adopt_children (self, member->pid, tids[i]);
      free (tids);
    }
  return is_whole;
}

static void
search (PlbFinder *self, int64_t now_ns)
{
  if (self->request->target == PLB_TARGET_PACKAGE || !self->kernel_lists_children
      || self->family->n_threads > FEW_THREADS || !walk_children (self))
    plb_census_scan (&self->census, now_ns, consider, self);
}

void
plb_finder_scan (PlbFinder *self, int64_t now_ns)
{
  if (now_ns == self->scanned_ns)
    return;
  self->scanned_ns = now_ns;
  plb_family_refresh (self->family, now_ns);
  search (self, now_ns);
  plb_family_add_up (self->family);
}

static bool
attach (PlbFinder *self, long long pid, PlbProblem *problem)
{
  const char *root = self->family->root;
  const char *status = plb_file_take (plb_file_open (root, "/proc/%lld/status", pid), NULL);
  int64_t process = pid;

  if (plb_parse_field_number (status, "Tgid:", &process) && process != pid)
    return plb_problem_set (problem, "no-such-process", "Give the id of the process.",
                            "%lld is a thread of process %lld.", pid, (long long) process);

  const PlbMember *member = status != NULL ? plb_family_adopt (self->family, (int) pid, true) : NULL;
  if (member == NULL || member->has_ended)
    return plb_problem_set (problem, "no-such-process", "Check the id; the process may have ended.",
                            "No running process with the id %lld is visible on the device.", pid);

  int fd = plb_file_open (root, "/proc/%lld/task/%lld/children", pid, pid);
  self->kernel_lists_children = fd >= 0;
  plb_close (&fd);
  return true;
}

bool
plb_finder_init (PlbFinder *self, PlbFamily *family, const PlbRequestRecord *request, const PlbChild *program,
                 PlbProblem *problem)
{
  *self = (PlbFinder){ .family = family, .request = request, .program = program };
  plb_census_init (&self->census, family->root);
  if (request->target != PLB_TARGET_PACKAGE
      && !attach (self, program != NULL ? program->pid : request->pid, problem))
    return false;

  /* Once pids have wrapped around, a child comes before its parent in /proc. */
  for (int pass = 0; pass < 4; pass++)
    {
      uint64_t known = family->last_serial;

      plb_census_forget (&self->census);
      search (self, plb_now ());
      if (family->last_serial == known)
        break;
    }
  return true;
}

void
plb_finder_clear (PlbFinder *self)
{
  if (self->family != NULL)
    plb_census_clear (&self->census);
}
