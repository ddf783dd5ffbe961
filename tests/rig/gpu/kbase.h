/* What kbase's device and its two readers of counters share. */
#pragma once

#include "calls.h"

#define MAX_SLOTS 32
#define MAX_VALUES 128
#define MIN_PERIOD_NS 100000

typedef enum
{
  FRONT_END,
  TILER,
  MEMORY,
  SHADER_CORE,
  FIRMWARE,
  STREAM_GROUP,
  NEURAL,
  N_TYPES,
} BlockType;

/* What the ledger says of a sample. */
enum
{
  STRETCHED = 1,
  FAILED = 2,
  PROTECTED = 4,
  EMPTY = 8,
  LAST = 16,
};

typedef struct
{
  int64_t start_ns, end_ns; /* on CLOCK_MONOTONIC_RAW */
  int64_t monotonic_ns;     /* the end */
  unsigned marks;
  uint64_t sums[N_TYPES][MAX_VALUES];
} Sample;

/* A reader's state begins with one. */
typedef struct
{
  uint64_t enabled[N_TYPES][2];
  uint64_t ceiling; /* of a value */
  unsigned n_values, n_slots;
  uint32_t period_ns;
  int64_t since_ns;
  unsigned marks; /* for the next sample */
  unsigned n_written, n_fetched, n_returned;
  Sample samples[MAX_SLOTS];
  uint64_t totals[N_TYPES][MAX_VALUES];
} Ring;

/* Returns: whether the driver's interface is at least 11.@jm_minor, or 1.@csf_minor */
bool kbase_is_since (unsigned jm_minor, unsigned csf_minor);
/* Returns: a bit for each instance, with holes where a shader core is missing */
uint64_t kbase_get_instances (BlockType type);
/* Returns: the number of blocks that @type takes in a dump, holes included */
unsigned kbase_get_span (BlockType type);

/* Returns: whether there is no room but for @n_kept samples. The ledger says so at once. */
bool ring_is_full (File *file, unsigned n_kept);
/* Ends the present interval, in the next slot. */
Sample *ring_begin (File *file);
/* Fills in a block of the sample that was begun. Returns: whether the block had power */
bool ring_dump_block (File *file, BlockType type, unsigned instance, uint64_t *values);
void ring_commit (File *file);
/* The caller has taken the oldest sample. */
void ring_fetch (File *file);
void ring_schedule (File *file);
void ring_release (File *file);

long kinstr_enumerate (const Call *call);
long kinstr_set_up (const Call *call);
long vinstr_set_up (const Call *call);
