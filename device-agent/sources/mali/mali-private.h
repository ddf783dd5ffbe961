/* What mali.c, which finds and sets up the GPU, shares with samples.c, which records from it. */
#pragma once

#include "sources/gpu-counters.h"
#include "sources/mali/reader.h"

typedef struct
{
  PlbSinkTrack *track;
  const uint64_t *sum;
  unsigned shift;
  bool is_neural;
} PlbMaliOutput;

typedef struct
{
  PlbKbase kbase;
  PlbMaliReader reader;
  const PlbMaliReaderOps *ops; /* NULL if no reader is to be had */
  const PlbObstacle *obstacle; /* NULL unless nothing is */
  PlbGpuTrouble trouble;
  char product[48];

  /* The source's counters are these, and then the facts. */
  const PlbGpuCounter *places;
  size_t n_places;
  PlbCounterInfo *counters;
  void *unnamed; /* places and names, for a GPU that the catalogue lacks */

  PlbMaliOutput *outputs;
  size_t n_outputs;
  bool is_running;
  bool has_failed;
  bool is_next_partial;
  int64_t raw_to_capture_ns;
  int64_t last_raw_ns; /* the end of the last sample that counted, or 0 */
  int64_t last_ns;
  int64_t facts_ns;
  unsigned n_stretched;
  unsigned n_samples[PLB_SAMPLE_HIDDEN + 1]; /* by verdict */
} PlbMali;

/* Returns: the value of a fact such as mali.cores, or 0 if it is not known */
int64_t plb_mali_get_fact (const PlbMali *self, const char *id);
void plb_mali_poll (PlbSource *source, int64_t now_ns);
