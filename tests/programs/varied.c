/* varied SECONDS: spends that much CPU time as a compiler does, in hundreds of functions that call one
 * another by a fixed graph, along paths that the data chooses. Few of its stacks are alike. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define N_STEPS 512
#define MAX_DEPTH 40

#define EIGHT(X, n) X (n##0) X (n##1) X (n##2) X (n##3) X (n##4) X (n##5) X (n##6) X (n##7)
#define SIXTY_FOUR(X, n)                                                                                     \
  EIGHT (X, n##0)                                                                                            \
  EIGHT (X, n##1)                                                                                            \
  EIGHT (X, n##2) EIGHT (X, n##3) EIGHT (X, n##4) EIGHT (X, n##5) EIGHT (X, n##6) EIGHT (X, n##7)
/* Their numbers are octal. */
#define ALL(X)                                                                                               \
  SIXTY_FOUR (X, 00)                                                                                         \
  SIXTY_FOUR (X, 01)                                                                                         \
  SIXTY_FOUR (X, 02)                                                                                         \
  SIXTY_FOUR (X, 03) SIXTY_FOUR (X, 04) SIXTY_FOUR (X, 05) SIXTY_FOUR (X, 06) SIXTY_FOUR (X, 07)

typedef void Step (int depth);

static Step *steps[N_STEPS];
static volatile uint32_t state = 1;

static inline uint32_t
roll (uint32_t sides)
{
  state = state * 1664525 + 1013904223;
  return (state >> 16) % sides;
}

/* Each has one usual callee and two rare ones. */
#define DEFINE(n)                                                                                            \
  static void step_##n (int depth)                                                                           \
  {                                                                                                          \
    uint32_t choice = depth < MAX_DEPTH ? roll (32) : 0;                                                     \
                                                                                                             \
    if (choice > 5)                                                                                          \
      steps[((n) *5 + 1) % N_STEPS](depth + 1);                                                              \
    else if (choice > 2)                                                                                     \
      steps[((n) *29 + 7) % N_STEPS](depth + 1);                                                             \
    else if (choice > 0)                                                                                     \
      steps[((n) *101 + 3) % N_STEPS](depth + 1);                                                            \
    for (int i = 0; i < 4 + (n) % 16; i++)                                                                   \
      roll (1);                                                                                              \
  }
#define LIST(n) steps[n] = step_##n;

ALL (DEFINE)

int
main (int argc, char **argv)
{
  double seconds = argc > 1 ? strtod (argv[1], NULL) : 1;

  ALL (LIST)
  while ((double) clock () < seconds * CLOCKS_PER_SEC)
    for (int i = 0; i < 10000; i++)
      steps[roll (4)](0);
  return 0;
}
