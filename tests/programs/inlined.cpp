// Code to name: classes, templates, inlining three deep, a cold part, calls through the PLT, and a large
// function that nothing calls, for the linker to drop. It runs for about 0.3 s.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define INLINE inline __attribute__ ((always_inline))
#define APART __attribute__ ((noinline))
#define TIMES_8(code) code code code code code code code code

volatile unsigned sink;

void
unused ()
{
  TIMES_8 (TIMES_8 (TIMES_8 (sink = sink * 3 + 1; sink = sink / 5;)))
  sink = 0;
}

namespace game
{
INLINE unsigned
mix (unsigned state)
{
  return (state ^ state >> 7) * 2654435761u;
}

template <int N>
INLINE unsigned
stir (unsigned state)
{
  for (int i = 0; i < N; i++)
    state = mix (state) + i;
  return state;
}

struct World
{
  unsigned state;
  APART void step (double seconds);
};

void
World::step (double seconds)
{
  state = stir<100000> (state);
  if (__builtin_expect (seconds < 0, 0))
    abort ();
}
}

namespace
{
APART void
report (const game::World &world, int count)
{
  printf ("%u %d\n", world.state, count);
}
}

int
main (int argc, char **)
{
  game::World world = { sink };

  while (clock () < CLOCKS_PER_SEC * 3 / 10)
    world.step (argc);
  report (world, argc);
}
