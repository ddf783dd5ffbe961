/* plumbline-analyzer compiles OpenCL source with the device's own driver; see protocol.h.
 *
 * The driver runs in a child. This process only watches, so that it can tell how the child ended, end one
 * that hangs, and clear up after either. */

#include "layers/analyzer/answer.h"
#include "layers/analyzer/compile.h"
#include "layers/libc/libc.h"

#define WATCH_INTERVAL_MS 10

static const int ending_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
static volatile int is_told_to_end;

static void
on_signal (int number)
{
  (void) number;
  is_told_to_end = 1;
}

static void
handle_ending_signals (void (*handler) (int))
{
  for (size_t i = 0; i < sizeof ending_signals / sizeof ending_signals[0]; i++)
    signal (ending_signals[i], handler);
}

static bool
make_scratch (char *path, size_t size)
{
  const char *folders[] = { getenv ("TMPDIR"), "/data/local/tmp", "/tmp", "/var/tmp" };

  for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++)
    if (folders[i] != NULL && folders[i][0] == '/'
        && (size_t) snprintf (path, size, "%s/plumbline-analyzer-XXXXXX", folders[i]) < size
        && mkdtemp (path) != NULL)
      return true;
  return false;
}

/* Drivers keep what they compile, in places that these name. A driver's own setting is the user's choice. */
static void
divert_caches (const char *scratch)
{
  setenv ("TMPDIR", scratch, 1);
  setenv ("XDG_CACHE_HOME", scratch, 1);
  setenv ("POCL_CACHE_DIR", scratch, 0);
  setenv ("CUDA_CACHE_PATH", scratch, 0);
}

static _Noreturn void
work (const char *library)
{
  static PlbDriver driver;

  handle_ending_signals (SIG_DFL);
  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  if (plb_driver_find (&driver, library))
    {
      plb_answer ("ready", "");
      if (!plb_serve_request (&driver))
        _exit (EXIT_FAILURE);
    }
  plb_answer ("done", "");
  _exit (EXIT_SUCCESS);
}

/* Only the end of stdin is watched: its bytes are the child's. */
static void
watch (pid_t child)
{
  struct pollfd input = { .fd = STDIN_FILENO, .events = POLLRDHUP };
  int status = 0;
  bool has_ended = false;

  setpgid (child, child);
  while (!has_ended && !is_told_to_end && poll (&input, 1, WATCH_INTERVAL_MS) <= 0)
    has_ended = waitpid (child, &status, WNOHANG) != 0;

  /* The group has any linker that the driver started. */
  kill (-child, SIGKILL);
  if (!has_ended)
    waitpid (child, NULL, 0);
  else if (WIFSIGNALED (status))
    plb_answer_number ("signal", WTERMSIG (status));
  else
    plb_answer_number ("exit", WEXITSTATUS (status));
}

int
main (int argc, char **argv)
{
  char scratch[1024];

  handle_ending_signals (on_signal);
  signal (SIGCHLD, SIG_DFL);
  plb_answer_begin ();

  bool has_scratch = make_scratch (scratch, sizeof scratch);
  if (has_scratch)
    divert_caches (scratch);

  pid_t child = fork ();
  if (child == 0)
    work (argc > 1 ? argv[1] : NULL);
  if (child > 0)
    watch (child);
  else
    plb_answer ("no-process", strerror (errno));

  handle_ending_signals (SIG_IGN);
  if (has_scratch)
    execlp ("rm", "rm", "-rf", scratch, (char *) NULL);
  return EXIT_SUCCESS;
}
