/* The catalogue's derived metrics: which of them can be had, and their definitions. */
#pragma once

#include "catalog/definition.h"
#include "gpus/metrics.h"

const PlbGpuTemplate *plb_gpu_family_get_template (const PlbGpuFamily *family);

/* Finds the metrics whose inputs are all in the set @ids, and adds theirs to it. One whose id is there
 * already is left out. @family: (nullable). Returns: (transfer container) (element-type PlbGpuMetric) */
GPtrArray *plb_metrics_choose (const PlbGpuFamily *family, GHashTable *ids);

/* Returns: (transfer full): translated */
PlbDefinition *plb_metric_to_definition (const PlbGpuMetric *metric);
/* Adds to @definitions those of @metrics that they use, directly or not, and lack. */
void plb_metrics_add_used (GPtrArray *definitions, const GPtrArray *metrics);
