/* A capture of seeded random counters, threads, slices and log lines, with the plain lists that it was made
 * of. */
#pragma once

#include "analysis/views.h"

#define SAMPLE_END_NS G_GINT64_CONSTANT (2000000000)
#define SAMPLE_N_THREADS 5
#define SAMPLE_GAUGE SAMPLE_N_THREADS

typedef struct
{
  const char *track; /* its id */
  gint64 time_ns;
  gint64 duration_ns;
  PlbLogLevel level;
  char text[400];
} SampleEvent;

typedef struct
{
  PlbCapture *capture;
  GRand *random;
  guint32 sequence;
  GArray *points[SAMPLE_N_THREADS + 1]; /* PlbCounterPoint: each thread's CPU time, then the track "level" */
  GArray *slices;                       /* SampleEvent */
  GArray *lines;                        /* SampleEvent, in order of arrival */
} Sample;

/* Thread i has the id 100 + i. */
Sample *sample_new (guint32 seed);
void sample_free (Sample *self);
/* Adds lines at random times in the range. */
void sample_add_lines (Sample *self, guint n_lines, PlbRange range);
/* Its ends often fall exactly on an event or a point, and its length may be anything from 1 ns. */
PlbRange sample_draw_range (Sample *self);
/* Returns: (transfer full): all of @table */
PlbTablePage *sample_read_table (PlbTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sample, sample_free)
