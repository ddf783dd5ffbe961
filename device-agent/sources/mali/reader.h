/* The two ways in which kbase hands out hardware counters. Either fills a ring of samples on the kernel's own
 * timer, and when the ring is full lengthens the next sample, so no count is lost. */
#pragma once

#include "gpus/gpus.h"
#include "sources/mali/kbase.h"

#include <string.h>

#define PLB_MALI_HEADER_VALUES 4
#define PLB_MALI_MAX_VALUES 128

/* One type of block. */
typedef struct
{
  /* From survey(): */
  unsigned n_instances; /* 0 if the GPU has none */
  unsigned n_values;
  uint64_t available[2]; /* a bit for each value */
  /* For open(): */
  size_t n_picked;
  uint8_t picked[PLB_MALI_MAX_VALUES];
  /* From next(): each picked value, added up over the instances. */
  uint64_t sums[PLB_MALI_MAX_VALUES];
} PlbMaliBlockState;

typedef enum
{
  PLB_SAMPLE_COUNTED,
  PLB_SAMPLE_FAULTY,
  PLB_SAMPLE_EMPTY,  /* older drivers may end with one that has no blocks */
  PLB_SAMPLE_HIDDEN, /* the GPU ran only protected content, or only for another virtual machine */
} PlbMaliVerdict;

typedef struct
{
  int64_t start_ns; /* on CLOCK_MONOTONIC_RAW */
  int64_t end_ns;
  bool is_stretched;
  PlbMaliVerdict verdict;
} PlbMaliSample;

typedef struct
{
  PlbKbase *kbase;
  PlbMaliBlockState blocks[PLB_MALI_N_BLOCKS];
  unsigned set; /* of counters, which is fixed when the driver is built; the catalogue has set 0 */
  int fd;
  const uint8_t *ring; /* nullable */
  size_t ring_size;
  unsigned n_slots;
  /*< private >*/
  size_t stride;
  int64_t period_ns;
  int64_t last_ns;
  unsigned n_in_a_row;
} PlbMaliReader;

/* Each fails with errno and the kbase's `step` set. */
typedef struct
{
  const char *name;
  bool (*survey) (PlbMaliReader *self);
  /* Sets `fd` and `ring_size`, for the caller to map and close. */
  bool (*open) (PlbMaliReader *self, int64_t period_ns);
  bool (*start) (PlbMaliReader *self);
  /* Adds a last sample to the ring, which should be empty. */
  bool (*stop) (PlbMaliReader *self);
  /* Takes the oldest sample. Fails with EAGAIN if there is none. */
  bool (*next) (PlbMaliReader *self, PlbMaliSample *out_sample);
} PlbMaliReaderOps;

extern const PlbMaliReaderOps plb_kinstr_reader;
extern const PlbMaliReaderOps plb_vinstr_reader;

static inline void
plb_mali_reader_clear_sums (PlbMaliReader *self)
{
  for (PlbMaliBlockState *block = self->blocks; block < self->blocks + PLB_MALI_N_BLOCKS; block++)
    memset (block->sums, 0, block->n_picked * sizeof *block->sums);
}

/* Decodes the kinstr_prfcnt sample whose list of items is at @offset in the ring, whatever the ring holds. */
void plb_kinstr_decode (PlbMaliReader *self, uint64_t offset, PlbMaliSample *out_sample);
