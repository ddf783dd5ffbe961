/* What Capture Settings holds. All zeros leaves everything to the template. */
#pragma once

#include "catalog/template.h"

typedef struct
{
  guint rate_hz;
  gint64 duration_ns;
  PlbSampling sampling; /* unlike in a config, call stacks alone do not turn it on */
  PlbGpuLayer gpu_layer;
} PlbCaptureSettings;

/* Returns: what applies to @counters when nothing is set. Both rates are given. */
PlbCaptureSettings plb_capture_settings_get_defaults (const PlbTemplate *template,
                                                      const char *const *counters);
/* Returns: what is recorded. Both rates are given. */
PlbCaptureSettings plb_capture_settings_resolve (const PlbCaptureSettings *self,
                                                 const PlbCaptureSettings *defaults);

/* The command line can name several templates, files and counters at once; here they become one selection.
 * @derived and @settings gain those of the templates. Returns: (transfer full) (nullable) */
GStrv plb_merge_counters (const PlbConfig *config, GPtrArray *derived, PlbCaptureSettings *settings);
/* Takes from @config what @defaults do not give. @templates: the joined rates and stacks of those it names */
PlbCaptureSettings plb_capture_settings_load (const PlbConfig *config, const PlbCaptureSettings *templates,
                                              const PlbCaptureSettings *defaults);
/* @config has its template, or else its counters. */
void plb_capture_settings_store (const PlbCaptureSettings *self, const PlbCaptureSettings *defaults,
                                 PlbConfig *config);

/* These return (transfer full). */
/* Of resolved settings: "1 kHz, stacks at 2 kHz, no limit" */
char *plb_capture_settings_describe (const PlbCaptureSettings *self);
/* "500 Hz", "1 kHz", with nothing rounded away; "Off" for 0 */
char *plb_format_rate (guint rate_hz);
