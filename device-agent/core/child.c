#include "core/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Holds what the program prints while the agent is busy with something else. */
#define PIPE_SIZE (1 << 20)
/* The default of fs.nr_open. */
#define MOST_FILES (1 << 20)
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin:/system/bin"

static struct rlimit original_file_limit;
static int original_timer_slack;

void
plb_child_tune_agent (void)
{
  /* A board's limit is often 4,096, which is too few for each thread on each core. Root may pass it. */
  if (getrlimit (RLIMIT_NOFILE, &original_file_limit) == 0
      && (original_file_limit.rlim_max >= MOST_FILES
          || setrlimit (RLIMIT_NOFILE, &(struct rlimit){ MOST_FILES, MOST_FILES }) != 0))
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ original_file_limit.rlim_max, original_file_limit.rlim_max });
  original_timer_slack = prctl (PR_GET_TIMERSLACK, 0L, 0L, 0L, 0L);
  prctl (PR_SET_TIMERSLACK, 1L, 0L, 0L, 0L);
}

static void
restore_settings (void)
{
  sigset_t none;

  if (original_file_limit.rlim_max > 0)
    setrlimit (RLIMIT_NOFILE, &original_file_limit);
  if (original_timer_slack > 0)
    prctl (PR_SET_TIMERSLACK, (long) original_timer_slack, 0L, 0L, 0L);
  for (int number = 1; number < NSIG; number++)
    signal (number, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

static const char *
find_search_path (PlbStrings environment)
{
  const char *path = getenv ("PATH");

  for (const char *entry = NULL; (entry = plb_strings_next (environment, entry)) != NULL;)
    if (strncmp (entry, "PATH=", 5) == 0)
      path = entry + 5;
  return path != NULL ? path : DEFAULT_PATH;
}

/* Waits for a byte on @gate_fd, then becomes the program, or answers with the errno. */
_Noreturn static void
run_program (const PlbChild *self, PlbStrings command, PlbStrings environment, int gate_fd,
             const int *outputs)
{
  char **argv = plb_alloc ((command.size + 1) * sizeof *argv);
  size_t argc = 0;
  char go;

  setsid ();
  prctl (PR_SET_PDEATHSIG, (long) SIGKILL, 0L, 0L, 0L);
  restore_settings ();
  dup2 (open ("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2 (outputs[0], STDOUT_FILENO);
  dup2 (outputs[1], STDERR_FILENO);
  for (const char *word = NULL; (word = plb_strings_next (command, word)) != NULL;)
    argv[argc++] = (char *) word;
  for (const char *entry = NULL; (entry = plb_strings_next (environment, entry)) != NULL;)
    putenv ((char *) entry);

  if (read (gate_fd, &go, 1) == 1 && (self->folder[0] == '\0' || chdir (self->folder) == 0))
    execv (self->path, argv);

  int error = errno;
  send (gate_fd, &error, sizeof error, MSG_NOSIGNAL);
  _exit (127);
}

/* The kernel's parent-death signal reaches one process only. The guard sees the agent's end of a pipe close,
 * however the agent died, and kills the whole group. */
static bool
start_guard (PlbChild *self)
{
  int ends[2];
  char byte;

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return false;

  self->guard_pid = fork ();
  if (self->guard_pid == 0)
    {
      setsid ();
      prctl (PR_SET_NAME, "plumbline-guard", 0L, 0L, 0L);
      dup2 (ends[0], STDIN_FILENO);
      for (int fd = STDOUT_FILENO; fd <= PLB_MAX (ends[1], self->output_fds[1]); fd++)
        close (fd);
      while (read (STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
      kill (-self->pid, SIGKILL);
      _exit (0);
    }
  close (ends[0]);
  self->guard_fd = ends[1];
  return self->guard_pid > 0;
}

bool
plb_child_hold (PlbChild *self, PlbStrings command, PlbStrings environment, const char *folder,
                PlbProblem *problem)
{
  const char *name = plb_strings_next (command, NULL);
  int gate[2] = { -1, -1 };
  int out[2] = { -1, -1 };
  int err[2] = { -1, -1 };

  *self = (PlbChild){ .folder = folder, .guard_fd = -1 };
  if (name == NULL || name[0] == '\0')
    return plb_problem_set (problem, "program-missing", "Name a program to launch.", "The command is empty.");
  if (!plb_program_find (name, folder, find_search_path (environment), self->path, problem))
    return false;

  bool has_pipes = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0
                   && pipe2 (out, O_CLOEXEC) == 0 && pipe2 (err, O_CLOEXEC) == 0;
  self->pid = has_pipes ? fork () : -1;
  if (self->pid == 0)
    {
      close (gate[0]);
      run_program (self, command, environment, gate[1], (int[]){ out[1], err[1] });
    }

  int error = errno;
  plb_close (&gate[1]);
  plb_close (&out[1]);
  plb_close (&err[1]);
  self->gate_fd = gate[0];
  self->output_fds[0] = out[0];
  self->output_fds[1] = err[0];

  if (self->pid < 0 || !start_guard (self))
    {
      error = self->pid < 0 ? error : errno;
      plb_child_clear (self);
      return plb_problem_set (problem, "launch-failed", "End some processes on the device, and try again.",
                              "No process could be made for “%s”: %s.", name, strerror (error));
    }
  for (size_t i = 0; i < 2; i++)
    {
      fcntl (self->output_fds[i], F_SETFL, O_NONBLOCK);
      fcntl (self->output_fds[i], F_SETPIPE_SZ, PIPE_SIZE);
    }
  return true;
}

bool
plb_child_release (PlbChild *self, PlbProblem *problem)
{
  int error = 0;

  /* A successful exec closes the other end, and so leaves the error at 0. */
  if (send (self->gate_fd, "", 1, MSG_NOSIGNAL) != 1 || read (self->gate_fd, &error, sizeof error) < 0)
    error = errno;
  plb_close (&self->gate_fd);
  if (error != 0)
    plb_program_explain (self->path, self->folder, error, problem);
  return error == 0;
}

void
plb_child_signal (const PlbChild *self, int number)
{
  /* A held process may not have made its group yet. */
  if (self->pid > 0 && kill (-self->pid, number) != 0 && !self->reaped)
    kill (self->pid, number);
}

void
plb_child_clear (PlbChild *self)
{
  if (self->pid == 0)
    return;

  plb_child_signal (self, SIGKILL);
  if (self->guard_pid > 0)
    {
      kill (self->guard_pid, SIGKILL);
      waitpid (self->guard_pid, NULL, 0);
    }
  /* A process stuck in the kernel must not hold the agent with it. */
  for (int i = 0; i < 1000 && self->pid > 0 && !self->reaped && waitpid (self->pid, NULL, WNOHANG) == 0; i++)
    usleep (1000);

  plb_close (&self->gate_fd);
  plb_close (&self->guard_fd);
  plb_close (&self->output_fds[0]);
  plb_close (&self->output_fds[1]);
  *self = (PlbChild){ 0 };
}
