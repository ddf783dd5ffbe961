/* What an annotation costs, beside clock_gettime(). Run it alone, and under `plumbline-cli record -C
 * app.annotations`. The batches are small and spaced, so that the agent keeps up and nothing is dropped. */
#include <plumbline-annotate.h>

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define N_BATCHES 101
#define BATCH 2000

#define MEASURE(function, n_calls, statements)                                                               \
  static double function (void)                                                                              \
  {                                                                                                          \
    int64_t start_ns = read_clock ();                                                                        \
    for (int i = 0; i < BATCH; i++)                                                                          \
      {                                                                                                      \
        statements;                                                                                          \
        __asm__ volatile("" ::: "memory");                                                                   \
      }                                                                                                      \
    return (double) (read_clock () - start_ns) / (BATCH * (n_calls));                                        \
  }

static int64_t
read_clock (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

MEASURE (measure_clock, 1, read_clock ())
MEASURE (measure_range, 2, PLUMBLINE_SCOPE ("Update physics"))
MEASURE (measure_mark, 1, plumbline_mark ("Level loaded"))
MEASURE (measure_counter, 1, plumbline_counter ("bodies", i))
MEASURE (measure_frame, 1, plumbline_frame ("Main loop"))

static int
compare (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

int
main (void)
{
  static struct
  {
    const char *name;
    double (*measure) (void);
    double ns[N_BATCHES];
  } cases[] = { { "clock_gettime", measure_clock },
                { "begin or end", measure_range },
                { "mark", measure_mark },
                { "counter", measure_counter },
                { "frame", measure_frame } };
  const size_t n_cases = sizeof cases / sizeof *cases;

  for (int batch = 0; batch < N_BATCHES; batch++)
    {
      for (size_t i = 0; i < n_cases; i++)
        cases[i].ns[batch] = cases[i].measure ();
      usleep (30000);
    }

  puts (plumbline_a_thread_1.ring != NULL ? "Recording" : "Not recording");
  for (size_t i = 0; i < n_cases; i++)
    {
      qsort (cases[i].ns, N_BATCHES, sizeof (double), compare);
      printf ("%-14s %6.2f ns  %.2f x\n", cases[i].name, cases[i].ns[N_BATCHES / 2],
              cases[i].ns[N_BATCHES / 2] / cases[0].ns[N_BATCHES / 2]);
    }
  return 0;
}
