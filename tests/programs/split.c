/* A program whose profile is known: work() spends 60% of its time in sixty(), 30% in thirty() and 10% in
 * ten(), each of which does its own computing.
 *
 *   --seconds S  CPU time for each worker (default 1)
 *   --depth N    reach work() through N nested calls of recurse()
 *   --threads N  N workers, named split-0, split-1, ..., in place of the main thread
 *   --child      one more worker, in a child process named split-child
 *   --wait       start the workers, print "ready", and hold them until SIGUSR1
 */
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 64
#ifdef __clang__
#define WHOLE __attribute__ ((noinline))
#else
#define WHOLE __attribute__ ((noipa))
#endif

/* The variable is on the stack, which gives each function a frame of its own. */
#define SPIN(steps)                                                                                          \
  volatile uint32_t result = 1;                                                                              \
  uint32_t state = result;                                                                                   \
  for (uint32_t i = 0; i < (steps); i++)                                                                     \
    state = (state ^ state >> 7) * 2654435761u + i;                                                          \
  result = state

static double seconds = 1;
static int depth;
static int gate[2];
static volatile int returns;

WHOLE static void
sixty (uint32_t unit)
{
  SPIN (6 * unit);
}

WHOLE static void
thirty (uint32_t unit)
{
  SPIN (3 * unit);
}

WHOLE static void
ten (uint32_t unit)
{
  SPIN (unit);
}

static double
thread_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

/* Rounds last several milliseconds, so that few samples fall near a change of function, and their lengths
 * vary, so that they cannot keep step with a timer. */
WHOLE static void
work (void)
{
  double end = thread_seconds () + seconds;

  for (uint32_t round = 0; thread_seconds () < end; round++)
    {
      uint32_t unit = 500000 + round * 61803 % 200000;

      sixty (unit);
      thirty (unit);
      ten (unit);
    }
}

WHOLE static void
recurse (int left) /* NOLINT(misc-no-recursion) */
{
  if (left > 1)
    recurse (left - 1);
  else
    work ();
  returns++;
}

WHOLE static void *
run_worker (void *name)
{
  char byte;

  if (name != NULL)
    prctl (PR_SET_NAME, name, 0L, 0L, 0L);
  if (read (gate[0], &byte, 1) != 1)
    exit (1);
  if (depth > 0)
    recurse (depth);
  else
    work ();
  returns++;
  return NULL;
}

int
main (int argc, char **argv)
{
  static const struct option options[] = {
    { "seconds", required_argument, NULL, 's' }, { "depth", required_argument, NULL, 'd' },
    { "threads", required_argument, NULL, 't' }, { "child", no_argument, NULL, 'c' },
    { "wait", no_argument, NULL, 'w' },          { NULL, 0, NULL, 0 },
  };
  static char names[MAX_THREADS][24];
  static char tickets[MAX_THREADS + 1];
  pthread_t threads[MAX_THREADS];
  int n_threads = 0;
  bool has_child = false;
  bool waits = false;
  sigset_t go;
  int number;

  for (int option; (option = getopt_long (argc, argv, "", options, NULL)) != -1;)
    if (option == 's')
      seconds = strtod (optarg, NULL);
    else if (option == 'd')
      depth = (int) strtol (optarg, NULL, 10);
    else if (option == 't')
      n_threads = (int) strtol (optarg, NULL, 10);
    else if (option == 'c')
      has_child = true;
    else if (option == 'w')
      waits = true;
    else
      return 2;
  if (n_threads > MAX_THREADS || pipe (gate) != 0)
    return 2;

  sigemptyset (&go);
  sigaddset (&go, SIGUSR1);
  sigprocmask (SIG_BLOCK, &go, NULL);
  if (has_child && fork () == 0)
    {
      close (gate[1]);
      run_worker ((char[]){ "split-child" });
      return 0;
    }
  for (int i = 0; i < n_threads; i++)
    {
      snprintf (names[i], sizeof names[i], "split-%d", i);
      if (pthread_create (&threads[i], NULL, run_worker, names[i]) != 0)
        return 1;
    }
  if (waits && (puts ("ready") < 0 || fflush (stdout) != 0 || sigwait (&go, &number) != 0))
    return 1;
  if (write (gate[1], tickets, sizeof tickets) < 0)
    return 1;

  if (n_threads == 0)
    run_worker (NULL);
  for (int i = 0; i < n_threads; i++)
    pthread_join (threads[i], NULL);
  if (has_child)
    wait (NULL);
  return 0;
}
