/* tangle SECONDS: spends that much CPU time in each of the places that are hard to unwind from. Every
 * function whose name starts with "via_" is called by visit(), and all but via_clock() end in spin(). */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#ifdef __clang__
#define WHOLE __attribute__ ((noinline))
#else
#define WHOLE __attribute__ ((noipa))
#endif

static double seconds;
static volatile unsigned result;
static volatile sig_atomic_t is_awaited;
static volatile sig_atomic_t has_come;
static volatile sig_atomic_t is_handled;

/* A leaf with no frame. */
WHOLE static void
spin (void)
{
  for (unsigned i = 0; i < 200000; i++)
    result = result * 31 + i;
}

WHOLE static int
compare (const void *a, const void *b)
{
  spin ();
  return *(const int *) a - *(const int *) b;
}

WHOLE static void
via_library (void)
{
  int numbers[] = { 5, 3, 8, 1, 4 };

  qsort (numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
  result += numbers[0];
}

WHOLE static void
via_alloca (void)
{
  volatile char *room = alloca (100 + result % 400);

  room[0] = 1;
  spin ();
  result += room[0];
}

WHOLE static void
via_realigned (void)
{
  _Alignas(128) volatile char block[1500];
  volatile char *room = alloca (1 + result % 64);
  double kept = result * 0.5;

  block[0] = room[0] = 1;
  spin ();
  result += (unsigned) (kept * block[0] + room[0]);
}

WHOLE static void
handle (int number)
{
  for (int i = 0; is_awaited && i < 10; i++)
    spin ();
  is_handled = is_awaited;
  has_come = 1;
}

WHOLE static void
await_signal (void)
{
  is_awaited = 1;
  while (!has_come)
    continue;
  is_awaited = 0;
}

/* On a slow machine the signal may come before setitimer() returns. */
WHOLE static void
via_signal (void)
{
  is_handled = 0;
  for (long delay_us = 500; !is_handled; delay_us *= delay_us < 100000 ? 2 : 1)
    {
      has_come = 0;
      setitimer (ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = delay_us }, NULL);
      await_signal ();
    }
  result++;
}

WHOLE static void
via_clock (void)
{
  struct timespec now;

  for (int i = 0; i < 1000; i++)
    clock_gettime (CLOCK_MONOTONIC, &now);
}

/* More than any sample copies. */
WHOLE static void
via_huge_frame (void)
{
  volatile char block[80000];

  block[0] = 1;
  spin ();
  result += block[0];
}

WHOLE static void
visit (void (*place) (void))
{
  for (double end = (double) clock () + seconds * CLOCKS_PER_SEC; (double) clock () < end;)
    place ();
}

WHOLE static void
via_thread (void)
{
  spin ();
  result++;
}

WHOLE static void *
run_thread (void *unused)
{
  visit (via_thread);
  return NULL;
}

int
main (int argc, char **argv)
{
  void (*const places[]) (void)
      = { via_library, via_alloca, via_realigned, via_signal, via_clock, via_huge_frame };
  pthread_t thread;

  seconds = argc > 1 ? strtod (argv[1], NULL) : 0.1;
  signal (SIGALRM, handle);
  for (size_t i = 0; i < sizeof places / sizeof *places; i++)
    visit (places[i]);
  return pthread_create (&thread, NULL, run_thread, NULL) != 0 || pthread_join (thread, NULL) != 0;
}
