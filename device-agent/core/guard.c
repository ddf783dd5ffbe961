#include "core/guard.h"

#include "core/files.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 3000

/* Holding another guard's socket would hide the agent's end from it, and holding a trace buffer's files would
 * keep the buffer from being removed. */
static void
close_others (int own_fd, const int *kept_fds, size_t n_kept)
{
  size_t count;
  int *fds = plb_folder_take_numbers (plb_folder_open ("", "/proc/self/fd"), "", &count);

  for (size_t i = 0; i < count; i++)
    {
      bool is_kept = fds[i] <= STDERR_FILENO || fds[i] == own_fd;

      for (size_t k = 0; k < n_kept; k++)
        is_kept |= fds[i] == kept_fds[k];
      if (!is_kept)
        close (fds[i]);
    }
  free (fds);
}

int
plb_guard_start (PlbGuardFunc run, void *user_data, const int *kept_fds, size_t n_kept)
{
  int ends[2];
  int adopts_orphans = 0;
  int status = 0;

  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  prctl (PR_GET_CHILD_SUBREAPER, &adopts_orphans, 0L, 0L, 0L);
  prctl (PR_SET_CHILD_SUBREAPER, 0L, 0L, 0L, 0L);

  int middle_pid = fork ();
  if (middle_pid == 0)
    {
      int pid = fork ();

      if (pid != 0)
        _exit (pid < 0);
      setsid ();
      prctl (PR_SET_NAME, "plumbline-guard", 0L, 0L, 0L);
      close (ends[0]);
      close_others (ends[1], kept_fds, n_kept);
      run (ends[1], user_data);
      _exit (0);
    }

  close (ends[1]);
  if (middle_pid > 0)
    waitpid (middle_pid, &status, 0);
  prctl (PR_SET_CHILD_SUBREAPER, (long) adopts_orphans, 0L, 0L, 0L);
  if (middle_pid > 0 && status == 0)
    return ends[0];
  close (ends[0]);
  errno = EAGAIN;
  return -1;
}

void
plb_guard_finish (int *fd)
{
  char byte;

  if (*fd < 0)
    return;
  shutdown (*fd, SHUT_WR);
  while (poll (&(struct pollfd){ *fd, POLLIN, 0 }, 1, PATIENCE_MS) > 0 && read (*fd, &byte, 1) > 0)
    continue;
  plb_close (fd);
}
