/* A stand-in app's native library. It needs no relocation, so android-app.c can map it straight from an APK,
 * which glibc's loader cannot. Only its entry point has a name once it is stripped. */

void game_frame (void);

static __attribute__ ((noinline)) unsigned
collide (unsigned seed)
{
  volatile unsigned state = seed;

  for (unsigned i = 0; i < 3000000; i++)
    state = state * 31 + i;
  return state;
}

static __attribute__ ((noinline)) unsigned
simulate (unsigned seed)
{
  volatile unsigned result = collide (seed);

  return result;
}

void
game_frame (void)
{
  volatile unsigned state = 1;

  state = simulate (state);
}
