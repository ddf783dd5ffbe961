/* Hardware events, counted for each cluster: for the target's threads and children, or on every core. */
#pragma once

#include "core/attach.h"
#include "core/clusters.h"
#include "core/estimate.h"

/* One event on one cluster. */
typedef struct
{
  bool is_supported;
  struct perf_event_attr attr; /* its type, configs and exclusions */
} PlbMeterSpec;

typedef struct PlbMeters PlbMeters;

/* Call from a source's start. @specs has a row for each of @n_events, with an item for each cluster. All the
 * arguments must outlive the result. */
PlbMeters *plb_meters_new (const PlbContext *context, const PlbClusters *clusters, const PlbMeterSpec *specs,
                           size_t n_events);
void plb_meters_free (PlbMeters *self);

/* Opens the events wherever they are missing: at first, for an app's new processes, and on cores that have
 * come online. Returns: 0 or an errno */
int plb_meters_follow (PlbMeters *self);
/* Returns: about what the reading cost, as a number of threads visited */
int64_t plb_meters_read (PlbMeters *self);
/* Returns: the sums over a cluster, as last read */
PlbEstimate plb_meters_get (const PlbMeters *self, size_t event, size_t cluster);
