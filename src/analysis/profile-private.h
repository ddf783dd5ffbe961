/* What the analyses of a profile share. */
#pragma once

#include "analysis/sites.h"

#define PLB_STACK_ENDS 0x8000u

/* Stacks that share their beginnings, as nodes listed depth first. */
typedef struct
{
  guint n_nodes;
  guint32 *sites;
  guint16 *depths; /* from 0, with PLB_STACK_ENDS where one does */
  PlbCost *costs;  /* one for each such end */
  guint n_costs;
} PlbStacks;

struct _PlbProfile
{
  GObject parent_instance;

  PlbCapture *capture;
  PlbSites sites;
  GArray *stacks; /* PlbStacks, one for each block; equal stacks may be in several */
  GArray *threads;
  PlbCost total;
  const char *weight_unit;
};

static inline void
plb_cost_add (PlbCost *self, PlbCost other)
{
  self->samples += other.samples;
  self->weight += other.weight;
}

/* Orders the heavier first. */
static inline int
plb_cost_compare (PlbCost a, PlbCost b)
{
  return a.weight != b.weight ? PLB_COMPARE (b.weight, a.weight) : PLB_COMPARE (b.samples, a.samples);
}

/* @keys: for each step, a number below @n_keys.
 * Returns: (transfer full): for each key, the samples with such a step; a sample counts once */
PlbCost *plb_profile_sum (PlbProfile *self, const guint32 *keys, guint n_keys, GCancellable *cancellable);
