/* The half of the catalogue that only the host needs: derived metrics, and each family's template. */
#pragma once

#include "gpus/gpus.h"

typedef struct
{
  const char *id;
  const char *expression; /* over counters, facts and the metrics before it */
  const char *title;
  const char *description;
  const char *group;
  const char *chart; /* nullable: the title of a chart that it shares with others of its group and unit */
  const char *unit;
} PlbGpuMetric;

typedef struct
{
  const char *description;
  const char *const *counters; /* ids, in the order of the charts; NULL-terminated */
  const PlbGpuMetric *metrics; /* all of the family's, charted or not; ends with a NULL id */
} PlbGpuTemplate;

/* In the order of plb_gpu_families. */
extern const PlbGpuTemplate plb_gpu_templates[];

/* gpu.usage and the like, which mean the same on every device. Entries with one id are adjacent, the best
 * first: a device gets the first that it has the inputs for. Ends with a NULL id. */
extern const PlbGpuMetric plb_portable_metrics[];
