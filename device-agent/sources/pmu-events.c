#include "sources/pmu-events.h"

#include "core/midr.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LISTED_PREFIX "pmu.event."

static const struct
{
  const char *id;
  uint64_t generic;
  /* Preferred where it is listed. Arm's generic branch events differ from one kernel to the next. */
  const char *arm_name;
  const char *title;
  const char *description;
} common[PLB_N_COMMON_EVENTS] = {
  { "pmu.cycles", PERF_COUNT_HW_CPU_CYCLES, "cpu_cycles", N_ ("Cycles"),
    N_ ("Clock cycles for which the cores ran.") },
  { "pmu.instructions", PERF_COUNT_HW_INSTRUCTIONS, "inst_retired", N_ ("Instructions"),
    N_ ("Instructions that the cores completed.") },
  { "pmu.branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "br_retired", N_ ("Branches"),
    N_ ("Branch instructions that the cores completed.") },
  { "pmu.branch_misses", PERF_COUNT_HW_BRANCH_MISSES, "br_mis_pred_retired", N_ ("Branch Misses"),
    N_ ("Branches that were predicted wrongly. Each throws away the work begun after it.") },
  { "pmu.cache_accesses", PERF_COUNT_HW_CACHE_REFERENCES, "l1d_cache", N_ ("Cache Accesses"),
    N_ ("Accesses to the level 1 data cache on Arm, and to the last level on Intel.") },
  { "pmu.cache_misses", PERF_COUNT_HW_CACHE_MISSES, "l1d_cache_refill", N_ ("Cache Misses"),
    N_ ("Those of the cache accesses that had to go further for their data.") },
  { "pmu.frontend_stalls", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stall_frontend", N_ ("Front-End Stalls"),
    N_ ("Cycles in which a core had no instruction to issue, as after a branch miss or while code is "
        "fetched.") },
  { "pmu.backend_stalls", PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stall_backend", N_ ("Back-End Stalls"),
    N_ ("Cycles in which a core could not issue its instructions, mostly while waiting for memory.") },
};

static void
add_listed (const char *name, void *user_data)
{
  PlbPmuEvents *self = user_data;
  struct PlbListedEvent event;
  size_t n_listed = self->count - PLB_N_COMMON_EVENTS;

  if (n_listed == PLB_COUNT (self->listed) || strlen (name) >= sizeof event.name)
    return;

  snprintf (event.name, sizeof event.name, "%s", name);
  snprintf (event.id, sizeof event.id, LISTED_PREFIX "%s", name);
  for (char *at = event.id + strlen (LISTED_PREFIX); *at != '\0'; at++)
    *at = (char) (isalnum ((unsigned char) *at) ? tolower ((unsigned char) *at) : '_');
  for (size_t i = 0; i < n_listed; i++)
    if (strcmp (self->listed[i].id, event.id) == 0)
      return;
  self->listed[n_listed] = event;
  self->count++;
}

static int
compare_listed (const void *a, const void *b)
{
  return strcmp (((const struct PlbListedEvent *) a)->id, ((const struct PlbListedEvent *) b)->id);
}

void
plb_pmu_events_list (PlbPmuEvents *self, const PlbPmus *pmus)
{
  self->count = PLB_N_COMMON_EVENTS;
  plb_pmus_list_events (pmus, add_listed, self);
  qsort (self->listed, self->count - PLB_N_COMMON_EVENTS, sizeof *self->listed, compare_listed);

  for (size_t i = 0; i < PLB_N_COMMON_EVENTS; i++)
    self->counters[i] = (PlbCounterInfo){ common[i].id,    PLB_TRACK_ACCUMULATING, "",
                                          common[i].title, common[i].description,  true };
  for (size_t i = PLB_N_COMMON_EVENTS; i < self->count; i++)
    {
      const struct PlbListedEvent *event = &self->listed[i - PLB_N_COMMON_EVENTS];

      self->counters[i]
          = (PlbCounterInfo){ event->id,
                              PLB_TRACK_ACCUMULATING,
                              "",
                              event->name,
                              N_ ("An event that the PMU lists. The core's manual says what it counts."),
                              true };
    }
}

bool
plb_pmu_events_encode (const PlbPmuEvents *self, size_t index, const PlbPmus *pmus, const PlbCluster *cluster,
                       struct perf_event_attr *attr)
{
  const PlbPmu *pmu = cluster->pmu;

  if (index >= PLB_N_COMMON_EVENTS)
    return pmu != NULL && plb_pmu_encode (pmus, pmu, self->listed[index - PLB_N_COMMON_EVENTS].name, attr);
  if (pmu != NULL && plb_pmu_encode (pmus, pmu, common[index].arm_name, attr))
    return true;

  uint64_t generic = common[index].generic;
  PlbArmBranchEvent raw
      = generic == PERF_COUNT_HW_BRANCH_MISSES ? PLB_ARM_BR_MIS_PRED_RETIRED : PLB_ARM_BR_RETIRED;

  plb_pmu_encode_generic (pmu, generic, attr);
  /* Most kernels' generic branches are an event that big cores lack, and their misses include speculation. */
  if (pmu == NULL && pmus->is_hidden && plb_core_has_branch_event (cluster->model, raw)
      && (generic == PERF_COUNT_HW_BRANCH_INSTRUCTIONS || generic == PERF_COUNT_HW_BRANCH_MISSES))
    {
      attr->type = PERF_TYPE_RAW;
      attr->config = raw;
    }
  return true;
}
