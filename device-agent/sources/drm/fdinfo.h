/* What a DRM driver says of one of its clients in /proc/PID/fdinfo/N. The kernel's
 * Documentation/gpu/drm-usage-stats.rst gives the format. */
#pragma once

#include "core/base.h"

#define PLB_DRM_MAX_ENGINES 16
#define PLB_DRM_ABSENT (-1)

typedef char PlbDrmName[48];

/* Each number here and below is PLB_DRM_ABSENT unless the driver gives it. */
typedef struct
{
  PlbDrmName name;
  int64_t busy_ns;
  int64_t cycles;       /* busy ones */
  int64_t total_cycles; /* busy or not */
  int64_t max_hz;
  int64_t hz;
  int64_t capacity; /* how many such engines there are; at least 1 */
} PlbDrmEngine;

typedef struct
{
  PlbDrmName driver;
  int64_t client_id;
  int64_t memory_bytes; /* in all regions: what is resident, or else what is allocated */
  int64_t hz;           /* of the fastest engine */
  bool has_usage;       /* some engine has what it takes to tell how busy it is */
  PlbDrmEngine engines[PLB_DRM_MAX_ENGINES];
  size_t n_engines;
} PlbDrmInfo;

/* @text is nullable, so that a read can be passed straight in. Returns: false unless it is a DRM client's */
bool plb_drm_parse (const char *text, PlbDrmInfo *out);
/* Returns: whether the engine's time or cycles can be turned into a share of its time */
bool plb_drm_engine_has_usage (const PlbDrmEngine *engine);
