/* bare-loop COMMAND...: the least that counting a program at 1 kHz can cost. It wakes each millisecond and
 * reads one group of three perf events, until the program exits, and prints how many reads it made. */
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PERIOD_NS 1000000

static volatile sig_atomic_t exited;

static void
on_exit_signal (int number)
{
  exited = 1;
}

static int
open_event (int pid, int leader, uint64_t config)
{
  struct perf_event_attr attr = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attr,
    .config = config,
    .read_format = PERF_FORMAT_GROUP,
    .inherit = 1,
  };

  return (int) syscall (SYS_perf_event_open, &attr, pid, -1, leader, 0);
}

int
main (int argc, char **argv)
{
  int gate[2];
  char byte;

  if (argc < 2 || pipe (gate) != 0)
    return 2;
  signal (SIGCHLD, on_exit_signal);

  int pid = fork ();
  close (gate[pid == 0]);
  if (pid == 0)
    _exit (read (gate[0], &byte, 1) == 0 ? execvp (argv[1], argv + 1) : 1);

  int leader = open_event (pid, -1, PERF_COUNT_SW_TASK_CLOCK);
  if (leader < 0 || open_event (pid, leader, PERF_COUNT_SW_PAGE_FAULTS) < 0
      || open_event (pid, leader, PERF_COUNT_SW_CONTEXT_SWITCHES) < 0)
    {
      perror ("perf_event_open");
      return 1;
    }
  prctl (PR_SET_TIMERSLACK, 1L, 0L, 0L, 0L);
  close (gate[1]);

  long n_reads = 0;
  for (uint64_t counts[4]; !exited; n_reads += read (leader, counts, sizeof counts) > 0)
    {
      struct timespec wake;

      clock_gettime (CLOCK_MONOTONIC, &wake);
      wake.tv_nsec += PERIOD_NS - wake.tv_nsec % PERIOD_NS;
      wake.tv_sec += wake.tv_nsec / 1000000000;
      wake.tv_nsec %= 1000000000;
      clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
    }
  printf ("%ld\n", n_reads);
  return 0;
}
