/* Counters that are worked out from others. They are tracks like any other, but are not stored.
 *
 * The mean over a range is the formula applied to the inputs' totals there, so it is known at once. Count,
 * min and max come from applying it between each two points of the inputs, which plb_capture_catch_up() does;
 * until then, min and max are the mean. */
#pragma once

#include "capture/capture.h"

/* @inputs: a gauge's mean, or an accumulating counter's count per second. It runs with the capture locked.
 * Returns: the value, per second for an accumulating track; anything not finite is a gap */
typedef double (*PlbFormula) (const double *inputs, gpointer user_data);

/* Copies `id`, `kind`, `title`, `description`, `group`, `has_own_group`, `unit`, `expression` and `chart`
 * from @like, and for an instance of another computed track `parent`, `instance` and `label`. There must be
 * at least one input, and all must be recorded counters, not computed ones. Returns: (transfer none): it
 * lives as long as the capture, even once removed */
const PlbTrack *plb_capture_add_computed (PlbCapture *self, const PlbTrack *like,
                                          const PlbTrack *const *inputs, guint n_inputs, PlbFormula formula,
                                          gpointer user_data, GDestroyNotify destroy);
/* Takes @track off the capture's list of tracks. */
void plb_capture_remove_computed (PlbCapture *self, const PlbTrack *track);

/* Returns: (transfer full) (element-type const PlbTrack*): the inputs of the computed @track */
GPtrArray *plb_capture_dup_inputs (PlbCapture *self, const PlbTrack *track);
/* Applies its formula, as a measurement does, to inputs that have these @means for so long. It changes
 * @means. Returns: the time that @out_value stands for; 0 for a gap */
double plb_capture_compute (PlbCapture *self, const PlbTrack *track, double *means, const double *covered_ns,
                            double *out_value);

/* Works through the inputs' points that are new since the last call. Blocks, but lets other threads in. */
void plb_capture_catch_up (PlbCapture *self, GCancellable *cancellable);
