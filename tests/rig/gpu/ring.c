/* A Mali reader's ring of samples, and the ledger's account of those that the caller took. */
#include "kbase.h"
#include "planted.h"
#include "settings.h"

#include <inttypes.h>
#include <string.h>

#define N_HEADER_VALUES 4
#define GARBAGE 0x5EEDBAD

bool
ring_is_full (File *file, unsigned n_kept)
{
  Ring *ring = file->state;

  if (ring->n_written - ring->n_returned < ring->n_slots - n_kept)
    return false;
  note (file, "full");
  ring->marks |= STRETCHED;
  return true;
}

Sample *
ring_begin (File *file)
{
  Ring *ring = file->state;
  Sample *sample = &ring->samples[ring->n_written % ring->n_slots];

  sample->start_ns = ring->since_ns;
  sample->end_ns = ring->since_ns = read_clock (CLOCK_MONOTONIC_RAW);
  sample->monotonic_ns = read_clock (CLOCK_MONOTONIC);
  sample->marks = ring->marks | (setting_has ("failed", ring->n_written) ? FAILED : 0)
                  | (setting_has ("protected", ring->n_written) ? PROTECTED : 0);
  memset (sample->sums, 0, sizeof sample->sums);
  ring->marks = 0;
  return sample;
}

static bool
is_enabled (const Ring *ring, BlockType type, unsigned index)
{
  return ring->enabled[type][index / 64] >> index % 64 & 1;
}

static void
fill_header (const Ring *ring, BlockType type, uint64_t *values)
{
  values[0] = values[1] = GARBAGE;
  for (unsigned index = 0; index < ring->n_values; index++)
    values[2] |= (uint64_t) is_enabled (ring, type, index) << index / 4;
}

bool
ring_dump_block (File *file, BlockType type, unsigned instance, uint64_t *values)
{
  Ring *ring = file->state;
  Sample *sample = &ring->samples[ring->n_written % ring->n_slots];
  bool is_present = kbase_get_instances (type) >> instance & 1;
  bool has_power = type != SHADER_CORE || !setting_has ("cores-off", instance);

  for (unsigned index = 0; index < ring->n_values; index++)
    values[index] = is_present && (sample->marks & FAILED) == 0 ? 0 : GARBAGE;
  if (!is_present || !has_power || (sample->marks & (FAILED | PROTECTED)) != 0)
    return has_power;

  fill_header (ring, type, values);
  for (unsigned index = N_HEADER_VALUES; index < ring->n_values; index++)
    if (is_enabled (ring, type, index))
      {
        uint64_t count = count_planted (type, instance, index, sample->end_ns)
                         - count_planted (type, instance, index, sample->start_ns);

        values[index] = count < ring->ceiling ? count : ring->ceiling;
        sample->sums[type][index] += values[index];
      }
  return true;
}

void
ring_commit (File *file)
{
  Ring *ring = file->state;

  ring->n_written++;
  file->is_readable = true;
}

void
ring_fetch (File *file)
{
  Ring *ring = file->state;
  const Sample *sample = &ring->samples[ring->n_fetched++ % ring->n_slots];

  for (size_t type = 0; type < N_TYPES; type++)
    for (size_t index = 0; index < MAX_VALUES; index++)
      ring->totals[type][index] += sample->sums[type][index];
  note (file, "sample %" PRId64 " %" PRId64 " %" PRId64 " %u", sample->start_ns, sample->end_ns,
        sample->monotonic_ns, sample->marks);
  file->is_readable = ring->n_fetched != ring->n_written;
}

/* As in the driver, samples fall on multiples of the period, and one that is missed is not made up for. */
void
ring_schedule (File *file)
{
  const Ring *ring = file->state;
  int64_t period_ns = ring->period_ns;

  file->due_ns = period_ns == 0 ? 0 : (read_clock (CLOCK_MONOTONIC_RAW) / period_ns + 1) * period_ns;
  file->is_gone = count_setting ("gone-after") != 0 && ring->n_returned >= get_setting ("gone-after", 0)
                  && ring->n_fetched == ring->n_returned;
}

void
ring_release (File *file)
{
  const Ring *ring = file->state;

  note (file, "unfetched %u", ring->n_written - ring->n_fetched);
  for (unsigned type = 0; type < N_TYPES; type++)
    for (unsigned index = N_HEADER_VALUES; index < ring->n_values; index++)
      if (is_enabled (ring, type, index))
        note (file, "total %u %u %" PRIu64, type, index, ring->totals[type][index]);
}
