/* What an Android device's own tracers can give. */
#pragma once

#include "device/device.h"

typedef enum
{
  PLB_SOURCE_FTRACE,
  PLB_SOURCE_FRAMES,
  PLB_SOURCE_RAILS,
  PLB_SOURCE_GPU_COUNTERS,
  PLB_SOURCE_GPU_STAGES,
  PLB_SOURCE_STACKS,
  PLB_N_SOURCES,
} PlbTraceSource;

/* Why a source cannot be had. Its texts are translated. */
typedef struct
{
  const char *code;  /* NULL if nothing is in the way */
  const char *cause; /* to follow a colon */
  const char *fix;
} PlbTraceObstacle;

/* An ATrace category or a GPU counter. */
typedef struct
{
  char *id; /* of its offer */
  char *name;
  char *description;
  char *unit; /* NULL for a category */
  guint32 number;
  gboolean is_default;
} PlbTraceItem;

typedef struct
{
  gboolean is_android;
  int sdk;
  gboolean has_simpleperf;
  gboolean is_tracefs_free; /* the agent could follow every core by itself */
  PlbTraceObstacle obstacles[PLB_N_SOURCES];
  GPtrArray *names[PLB_N_SOURCES]; /* what to ask perfetto for, since vendors add suffixes */
  GPtrArray *categories;           /* PlbTraceItem */
  GPtrArray *gpu_counters;         /* PlbTraceItem */
  guint64 min_gpu_period_ns;
  guint64 max_gpu_period_ns; /* 0 if unknown */
  /*< private >*/
  char *complaint;
} PlbTraceSurvey;

/* Blocks. A tracer that is absent or broken is an obstacle, not a failure. Returns: (transfer full)
 * (nullable) */
PlbTraceSurvey *plb_trace_survey_new (PlbDevice *device, GCancellable *cancellable, GError **error);
void plb_trace_survey_free (PlbTraceSurvey *self);

gboolean plb_trace_survey_has (const PlbTraceSurvey *self, PlbTraceSource source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTraceSurvey, plb_trace_survey_free)
