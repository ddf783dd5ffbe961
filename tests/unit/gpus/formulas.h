/* The catalogue's metrics, run by the engine that runs them in a capture. */
#pragma once

#include "catalog/program.h"
#include "gpus/metrics.h"

const PlbGpuTemplate *template_of (const PlbGpuFamily *family);

/* @metric may use @family's metrics. Returns: (transfer full) */
PlbProgram *compile_metric (const PlbGpuFamily *family, const PlbGpuMetric *metric);

/* @values: an object with a number for each input */
double run_with (PlbProgram *program, JsonObject *values);
