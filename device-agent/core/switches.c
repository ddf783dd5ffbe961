#include "core/switches.h"

#include "core/guard.h"
#include "core/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef char Path[PATH_MAX];

struct PlbSwitch
{
  const char *root;
  int guard_fd;
};

/* An entry's kind is the root that its path is under. */
static bool
locate (const char *root, const char *path, Path out)
{
  errno = EINVAL;
  return strncmp (path, "/sys/", 5) == 0 && strstr (path, "/../") == NULL
         && snprintf (out, sizeof (Path), "%s%s", root, path) < (int) sizeof (Path);
}

/* A switch that went with its driver has no value, and so needs no putting back. */
static bool
get (const char *root, const char *path, PlbSettingText out)
{
  const char *text = plb_file_take (plb_file_open (root, "%s", path), NULL);

  if (text == NULL && errno != ENOENT)
    return false;
  errno = EOVERFLOW;
  return snprintf (out, sizeof (PlbSettingText), "%s", text != NULL ? text : "")
         < (int) sizeof (PlbSettingText);
}

static bool
put (const char *root, const char *path, const char *value, PlbSettingText unused)
{
  Path full;
  int fd = locate (root, path, full) ? open (full, O_WRONLY | O_TRUNC | O_CLOEXEC) : -1;
  bool ok = fd >= 0 && dprintf (fd, "%s\n", value) > 0;
  int error = errno;

  plb_close (&fd);
  errno = error;
  return ok;
}

static const PlbLedgerOps ledger_ops = { .get = get, .put = put };

/* The place depends on nothing but the user, so that captures over any route find one another. Root gets one
 * of the first two, where nobody else can make or move a file; Android has no /run. */
static bool
find_journal (const char *root, Path out)
{
  static const char *const folders[] = { "/run", "/dev", "/data/local/tmp", "/tmp" };

  for (size_t i = 0; i < PLB_COUNT (folders); i++)
    {
      snprintf (out, sizeof (Path), "%s%s", root, folders[i]);
      if (access (out, W_OK) == 0)
        return snprintf (out, sizeof (Path), "%s%s/plumbline-switches-%d", root, folders[i], (int) geteuid ())
               > 0;
    }
  errno = EROFS;
  return false;
}

bool
plb_switch_is_writable (const char *root, const char *path)
{
  Path full;
  /* Only opening asks SELinux too. */
  int fd = locate (root, path, full) ? open (full, O_RDWR | O_CLOEXEC) : -1;
  bool is_writable = fd >= 0;

  plb_close (&fd);
  return is_writable;
}

void
plb_switches_recover (const char *root)
{
  PlbLedger ledger;
  Path journal;

  if (find_journal (root, journal) && access (journal, F_OK) == 0
      && plb_ledger_enter (&ledger, &ledger_ops, root, journal))
    plb_ledger_leave (&ledger);
}

typedef struct
{
  const char *root;
  const char *path;
  const char *value;
} Change;

/* Makes the change, answers with an errno or 0, and waits for the agent's end of @fd to close. */
static void
run_guard (int fd, void *user_data)
{
  const Change *change = user_data;
  PlbSettingText unused;
  PlbLedger ledger;
  Path journal;
  sigset_t all;

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, NULL);

  bool has_entered = find_journal (change->root, journal)
                     && plb_ledger_enter (&ledger, &ledger_ops, change->root, journal);
  int error = has_entered && plb_ledger_change (&ledger, change->root, change->path, change->value, unused)
                  ? 0
                  : errno;

  if (write (fd, &error, sizeof error) == sizeof error)
    while (read (fd, &error, sizeof error) > 0)
      continue;
  if (has_entered)
    plb_ledger_leave (&ledger);
}

PlbSwitch *
plb_switch_set (const char *root, const char *path, const char *value)
{
  int fd = plb_guard_start (run_guard, &(Change){ root, path, value }, NULL, 0);
  int error = ECHILD;

  if (fd < 0)
    return NULL;
  while (read (fd, &error, sizeof error) < 0 && errno == EINTR)
    continue;

  PlbSwitch *self = plb_alloc (sizeof *self);
  *self = (PlbSwitch){ root, fd };
  if (error == 0)
    return self;
  plb_switch_restore (self);
  errno = error;
  return NULL;
}

void
plb_switch_restore (PlbSwitch *self)
{
  if (self == NULL)
    return;

  plb_guard_finish (&self->guard_fd);
  /* The guard may have been killed. */
  plb_switches_recover (self->root);
  free (self);
}
