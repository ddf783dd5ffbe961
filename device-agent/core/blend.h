/* Makes one running total of CPU time from two witnesses. The perf count is cheap and fine-grained, but
 * misses what ran before it was opened, and runs on while a hypervisor has taken the core away. The kernel's
 * accounting is right, but lags by a scheduler tick and is read rarely. The count gives the shape, and is
 * pulled towards the accounting gently, so that no false peak or dip appears. */
#pragma once

#include "core/base.h"

/* Set `n_cores` and `time_ns` in a zeroed struct to begin. */
typedef struct
{
  int64_t n_cores;
  int64_t time_ns; /* of the last step */
  int64_t total_ns;
  /*< private >*/
  int64_t offset_ns;
  int64_t pending_ns; /* still to add or, if negative, to take off */
  int64_t deducted_ns;
} PlbBlend;

/* Returns: how far @count_ns, as corrected so far, is above @accounted_ns */
int64_t plb_blend_get_excess (const PlbBlend *self, int64_t count_ns, int64_t accounted_ns);
/* Plans to remove an excess, or to make up a negative one. An excess may also be processes that the
 * accounting never showed, so no more than @stolen_ns is ever taken off in all. */
void plb_blend_correct (PlbBlend *self, int64_t excess_ns, int64_t stolen_ns);
/* Advances the total to @time_ns, by no more than all the cores could have done since the last step. */
void plb_blend_step (PlbBlend *self, int64_t count_ns, int64_t time_ns);
/* Applies all that is pending, before the last step. Returns: how long to put that step off, so that what it
 * adds shows as one busy core rather than as a peak */
int64_t plb_blend_settle (PlbBlend *self, int64_t count_ns, int64_t time_ns);
