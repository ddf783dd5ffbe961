/* What came of a build, or why there is nothing to show.
 * Signal: "line-chosen" (const PlbBuildLine *), for a line of the log that has a place in the source. */
#pragma once

#include <adwaita.h>

#include "kernels/report.h"

#define PLB_TYPE_KERNEL_RESULTS (plb_kernel_results_get_type ())
G_DECLARE_FINAL_TYPE (PlbKernelResults, plb_kernel_results, PLB, KERNEL_RESULTS, AdwBin)

/* @description: (nullable) */
void plb_kernel_results_show_status (PlbKernelResults *self, const char *title, const char *description);
/* Shows only the outcome of @report, which failed. */
void plb_kernel_results_show_failure (PlbKernelResults *self, const PlbKernelReport *report);
/* @report is borrowed until something else is shown. */
void plb_kernel_results_show (PlbKernelResults *self, const PlbKernelReport *report, const char *source_name);
/* Says that the report is of an earlier text. */
void plb_kernel_results_set_stale (PlbKernelResults *self);
