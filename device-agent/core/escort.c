#include "core/escort.h"

#include "core/base.h"
#include "core/files.h"
#include "format/escort.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MS 50
#define SILENCE_NS (10000 * PLB_MS)
/* For the tool to end by itself once the host is gone. */
#define GRACE_NS (1000 * PLB_MS)
#define CANNOT_RUN 127

typedef struct
{
  int pid; /* 0 once it has ended */
  int status;
} Child;

static Child
start (char **argv, int in_fd, int out_fd)
{
  int pid = fork ();

  if (pid == 0)
    signal (SIGHUP, SIG_DFL);
  if (pid == 0 && dup2 (in_fd, STDIN_FILENO) >= 0 && dup2 (out_fd, STDOUT_FILENO) >= 0)
    execvp (argv[0], argv);
  if (pid <= 0)
    fprintf (stderr, "%s: %s\n", argv[0], strerror (errno));
  if (pid == 0)
    _exit (CANNOT_RUN);
  return (Child){ PLB_MAX (pid, 0), CANNOT_RUN };
}

static bool
is_running (Child *child)
{
  int status;

  if (child->pid != 0 && waitpid (child->pid, &status, WNOHANG) == child->pid)
    *child = (Child){ 0, WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status) };
  return child->pid != 0;
}

static void
tell (const Child *child, int number)
{
  if (child->pid != 0)
    kill (child->pid, number);
}

/* Half of `simpleperf --app` runs as the app's user, out of kill()'s reach, and heeds no stop until the app
 * has started. But once this session has a terminal, its end hangs up on all that runs there, as the end of
 * an `adb shell` does. Until then it has none, so the tool does not depend on what policy says of terminals.
 */
static void
take_terminal (void)
{
  int fd = posix_openpt (O_RDWR | O_NOCTTY);
  const char *name = fd >= 0 && unlockpt (fd) == 0 ? ptsname (fd) : NULL;

  if (name == NULL || open (name, O_RDWR) < 0)
    plb_close (&fd);
}

/* Returns: false once the host is gone */
static bool
serve (Child *tool, Child *relay, int *input_fd, size_t input_size)
{
  for (int64_t heard_ns = plb_now (); is_running (tool) || is_running (relay);)
    {
      char bytes[4096];

      if (input_size == 0)
        plb_close (input_fd);
      if (poll (&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, POLL_MS) <= 0)
        {
          if (plb_now () - heard_ns > SILENCE_NS)
            return false;
          continue;
        }

      ssize_t count
          = read (STDIN_FILENO, bytes, input_size > 0 ? PLB_MIN (input_size, sizeof bytes) : sizeof bytes);
      if (count <= 0)
        return false;
      heard_ns = plb_now ();
      if (input_size > 0)
        {
          input_size -= (size_t) count;
          if (write (*input_fd, bytes, (size_t) count) != count)
            plb_close (input_fd);
        }
      else if (memchr (bytes, PLB_ESCORT_STOP, (size_t) count) != NULL)
        tell (tool, SIGTERM);
    }
  return true;
}

int
plb_escort_run (size_t input_size, char **argv)
{
  int input[2];
  int output[2];

  setsid ();
  signal (SIGHUP, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
  if (pipe2 (input, O_CLOEXEC) != 0 || pipe2 (output, O_CLOEXEC) != 0)
    {
      perror ("plumbline-agent");
      return CANNOT_RUN;
    }

  /* Android's policy lets the tracing service write to the shell's pipes, but not to adbd's socket. */
  Child tool = start (argv, input[0], output[1]);
  Child relay = start ((char *[]){ "cat", NULL }, output[0], STDOUT_FILENO);
  plb_close (&input[0]);
  plb_close (&output[0]);
  plb_close (&output[1]);
  if (serve (&tool, &relay, &input[1], input_size))
    return tool.status;

  /* On a link that fell silent the relay is stuck, and the tool behind it. */
  tell (&relay, SIGKILL);
  tell (&tool, SIGTERM);
  for (int64_t end_ns = plb_now () + GRACE_NS; is_running (&tool) && plb_now () < end_ns;)
    poll (NULL, 0, POLL_MS);
  tell (&tool, SIGHUP);
  take_terminal ();
  return PLB_ESCORT_HOST_LOST;
}
