#include "core/switches.h"

#include "core/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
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

/* Others wait for the agent's descriptors to close, and a driver keeps its counters until they do. */
static void
close_all_but (int kept_fd)
{
  size_t count;
  int *fds = plb_folder_take_numbers (plb_folder_open ("", "/proc/self/fd"), "", &count);

  for (size_t i = 0; i < count; i++)
    if (fds[i] != kept_fd)
      close (fds[i]);
  free (fds);
}

static void
await_end (int fd)
{
  char byte;

  while (read (fd, &byte, 1) < 0 && errno == EINTR)
    continue;
}

/* Makes the change, answers with an errno or 0, and waits for the agent's end of @fd to close. */
_Noreturn static void
run_guard (const char *root, const char *path, const char *value, int fd)
{
  PlbSettingText unused;
  PlbLedger ledger;
  Path journal;
  sigset_t all;

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, NULL);
  setsid ();
  prctl (PR_SET_NAME, "plumbline-guard", 0L, 0L, 0L);
  close_all_but (fd);

  bool has_entered = find_journal (root, journal) && plb_ledger_enter (&ledger, &ledger_ops, root, journal);
  int error = has_entered && plb_ledger_change (&ledger, root, path, value, unused) ? 0 : errno;

  if (write (fd, &error, sizeof error) == sizeof error)
    await_end (fd);
  _exit (has_entered && plb_ledger_leave (&ledger) ? 0 : 1);
}

/* The guard is no child of the agent, which would take it for an orphan of the program that it launched. */
static void
start_guard (const char *root, const char *path, const char *value, const int *ends)
{
  int adopts_orphans = 0;

  prctl (PR_GET_CHILD_SUBREAPER, &adopts_orphans, 0L, 0L, 0L);
  prctl (PR_SET_CHILD_SUBREAPER, 0L, 0L, 0L, 0L);

  int pid = fork ();
  if (pid == 0)
    {
      close (ends[0]);
      if (fork () == 0)
        run_guard (root, path, value, ends[1]);
      _exit (0);
    }
  while (pid > 0 && waitpid (pid, NULL, 0) < 0 && errno == EINTR)
    continue;
  prctl (PR_SET_CHILD_SUBREAPER, (long) adopts_orphans, 0L, 0L, 0L);
}

PlbSwitch *
plb_switch_set (const char *root, const char *path, const char *value)
{
  int error = ECHILD;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return NULL;
  start_guard (root, path, value, ends);
  close (ends[1]);
  while (read (ends[0], &error, sizeof error) < 0 && errno == EINTR)
    continue;

  PlbSwitch *self = plb_alloc (sizeof *self);
  *self = (PlbSwitch){ root, ends[0] };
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

  /* Closing is not enough while a later child holds a copy. */
  shutdown (self->guard_fd, SHUT_WR);
  await_end (self->guard_fd);
  close (self->guard_fd);
  /* The guard may have been killed. */
  plb_switches_recover (self->root);
  free (self);
}
