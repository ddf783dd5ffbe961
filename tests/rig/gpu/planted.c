#include "planted.h"
#include "calls.h"
#include "settings.h"

#include <math.h>

/* Counts move in whole steps, so that a steady counter's values are exact multiples of its rate. */
#define STEP_NS 10000
#define STEPS_PER_S 1e5
#define FRAME_HZ 60
#define SCENE_HZ 0.3

static int64_t first_step;
static bool is_game, is_idle;
/* For each instance and step; negative where the test has not said. */
static double rates[MAX_BLOCKS][MAX_INDICES];

void
plant_values (void)
{
  first_step = read_clock (CLOCK_MONOTONIC_RAW) / STEP_NS;
  is_game = get_setting ("game", 0);
  is_idle = get_setting ("idle", 0);
  for (size_t i = 0; i < MAX_BLOCKS * (size_t) MAX_INDICES; i++)
    rates[i / MAX_INDICES][i % MAX_INDICES] = -1;
  for (size_t i = 0; i < count_setting ("rates"); i += 3)
    {
      uint64_t block = get_setting ("rates", i), index = get_setting ("rates", i + 1);

      require (block < MAX_BLOCKS && index < MAX_INDICES, "a rate for no counter");
      rates[block][index] = get_setting ("rates", i + 2) / STEPS_PER_S;
    }
}

/* Returns: the integral of a wave, in steps */
static double
swing (double steps, double depth, double hz)
{
  double turn = 2 * M_PI * hz / STEPS_PER_S;

  return depth * (1 - cos (turn * steps)) / turn;
}

uint64_t
count_planted (unsigned block, unsigned instance, unsigned index, int64_t raw_ns)
{
  int64_t whole_steps = raw_ns / STEP_NS - first_step;
  double steps = whole_steps, rate = index < MAX_INDICES ? rates[block][index] : 0;

  /* No two counters have the same rate, and no two instances. */
  if (rate < 0)
    rate = is_idle ? 0 : 1 + index + 131 * block + 7 * instance;
  /* All follow the frames and the scene together, and each wanders a little. An Adreno's clock does not. */
  if (is_game && (block != 0 || index != 0))
    steps += swing (steps, 0.2, FRAME_HZ) + swing (steps, 0.15, SCENE_HZ)
             + swing (steps, 0.06, 0.2 + (block * 5 + index) % 13 * 0.07);
  return rate * steps;
}
