/* The performance monitoring units of the cores, and the events that they list in sysfs. */
#pragma once

#include "core/base.h"

#include <linux/perf_event.h>

#define PLB_MAX_CORES 1024
#define PLB_MAX_PMUS 8
#define PLB_PMU_NAME_SIZE 64

typedef struct
{
  char name[PLB_PMU_NAME_SIZE];
  uint32_t type;
  bool cores[PLB_MAX_CORES];
} PlbPmu;

typedef struct
{
  const char *root;
  PlbPmu list[PLB_MAX_PMUS];
  size_t count;
  bool is_hidden; /* there may be others, which this user cannot read, as on Android */
} PlbPmus;

/* Leaves out the units of caches, interconnects and the like. @root must outlive @self. */
void plb_pmus_read (PlbPmus *self, const char *root);
/* Returns: (nullable): the unit of @core */
const PlbPmu *plb_pmus_find (const PlbPmus *self, int core);
/* Calls @func with the name of each unit's each event, in no order. */
void plb_pmus_list_events (const PlbPmus *self, void (*func) (const char *name, void *user_data),
                           void *user_data);

/* Sets @attr's type and configs. Returns: false if @pmu lacks the event, or needs a parameter for it */
bool plb_pmu_encode (const PlbPmus *pmus, const PlbPmu *pmu, const char *event, struct perf_event_attr *attr);
/* The same for one of the kernel's PERF_COUNT_HW_… events. @pmu is nullable. */
void plb_pmu_encode_generic (const PlbPmu *pmu, uint64_t event, struct perf_event_attr *attr);
