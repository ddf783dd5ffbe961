/* The hardware events that pmu.c offers: those that most cores have, and then all that this device lists. */
#pragma once

#include "core/clusters.h"
#include "core/source.h"

#define PLB_MAX_PMU_EVENTS 256
#define PLB_N_COMMON_EVENTS 8

typedef struct
{
  PlbCounterInfo counters[PLB_MAX_PMU_EVENTS];
  size_t count;
  /*< private >*/
  struct PlbListedEvent
  {
    char id[PLB_PMU_NAME_SIZE + 16];
    char name[PLB_PMU_NAME_SIZE];
  } listed[PLB_MAX_PMU_EVENTS - PLB_N_COMMON_EVENTS];
} PlbPmuEvents;

void plb_pmu_events_list (PlbPmuEvents *self, const PlbPmus *pmus);
/* Sets @attr's type and configs for counter @index. Returns: false if @cluster has no such event */
bool plb_pmu_events_encode (const PlbPmuEvents *self, size_t index, const PlbPmus *pmus,
                            const PlbCluster *cluster, struct perf_event_attr *attr);
