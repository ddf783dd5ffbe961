/* What the hardware counts. A block is a Mali's block type or an Adreno's group. */
#pragma once

#include <stdint.h>

#define MAX_BLOCKS 64
#define MAX_INDICES 256

void plant_values (void);
/* Returns: the running total at @raw_ns, a time on CLOCK_MONOTONIC_RAW */
uint64_t count_planted (unsigned block, unsigned instance, unsigned index, int64_t raw_ns);
