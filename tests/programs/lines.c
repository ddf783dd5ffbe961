/* A program whose lines have known costs. Tests compile a copy of it, and find the lines by their comments.
 * Its argument is the seconds of CPU time to use. */
#include <stdlib.h>
#include <time.h>

#define STEP(state, i) (state) = ((state) ^ (state) >> 7) * 2654435761u + (i)
#define SPIN(state, steps)                                                                                   \
  for (unsigned i = 0; i < (steps); i++)                                                                     \
  STEP (state, i)

static volatile unsigned sink;

__attribute__ ((always_inline)) static inline unsigned
mix (unsigned state, unsigned steps)
{
  SPIN (state, steps); /* inside */
  return state;
}

__attribute__ ((noinline)) static void
grind (unsigned unit)
{
  unsigned state = sink;

  SPIN (state, unit);            /* light */
  state = mix (state, 3 * unit); /* heavy */
  sink = state;
}

__attribute__ ((noinline)) static unsigned
fork_twice (unsigned depth, unsigned unit) /* NOLINT(misc-no-recursion) */
{
  if (depth > 0)
    return fork_twice (depth - 1, unit) ^ fork_twice (depth - 1, unit + 1); /* both */
  grind (unit);
  return sink;
}

int
main (int argc, char **argv)
{
  double seconds = argc > 1 ? strtod (argv[1], NULL) : 1;

  for (unsigned round = 0; (double) clock () < seconds * CLOCKS_PER_SEC; round++)
    sink = fork_twice (4, 50000 + round * 6181 % 20000);
  return 0;
}
