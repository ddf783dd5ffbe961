/* The device's cores, grouped by their kind: the big ones, the little ones, and any between. */
#pragma once

#include "core/pmus.h"

#define PLB_MAX_CLUSTERS 8

typedef struct
{
  char name[32];     /* of its cores: "Cortex-A55"; "" if they have none */
  char label[96];    /* "Cortex-A55 (0-3)" */
  const PlbPmu *pmu; /* nullable */
  int first_core;
  uint32_t model; /* a PLB_CORE_MODEL(), or 0 */
} PlbCluster;

typedef struct
{
  PlbCluster list[PLB_MAX_CLUSTERS]; /* in order of their first cores */
  size_t count;                      /* at least 1 */
  int n_cores;
  uint8_t of_core[PLB_MAX_CORES];
} PlbClusters;

/* A cluster's cores have one MIDR and one PMU. Either may be all that tells them from the others: many phones
 * have a single PMU for three kinds of core. @pmus must outlive @self. */
void plb_clusters_read (PlbClusters *self, const PlbPmus *pmus);
