/* The counters chosen out of those that a device offers, in the order of their charts. It holds available
 * ones only. Signal: "changed". */
#pragma once

#include "device/queries.h"

#define PLB_TYPE_COUNTER_SET (plb_counter_set_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterSet, plb_counter_set, PLB, COUNTER_SET, GObject)

/* @offers: (element-type PlbCounterOffer): the set takes a reference */
PlbCounterSet *plb_counter_set_new (GPtrArray *offers);
/* Returns: (transfer none) */
GPtrArray *plb_counter_set_get_offers (PlbCounterSet *self);

guint plb_counter_set_get_size (PlbCounterSet *self);
gboolean plb_counter_set_has (PlbCounterSet *self, const PlbCounterOffer *offer);
/* Whether any of them can be recorded with no target. */
gboolean plb_counter_set_covers_system (PlbCounterSet *self);
/* Whether it holds just what @patterns select, in their order. */
gboolean plb_counter_set_equals (PlbCounterSet *self, const char *const *patterns);
/* Returns: (transfer full) */
GStrv plb_counter_set_dup_ids (PlbCounterSet *self);

/* @offers: (element-type PlbCounterOffer): some of the set's own */
void plb_counter_set_choose (PlbCounterSet *self, GPtrArray *offers, gboolean chosen);
/* Adds what @patterns (ids or globs) select. Returns: how many were not there before */
guint plb_counter_set_add (PlbCounterSet *self, const char *const *patterns);
/* @patterns: (nullable) */
void plb_counter_set_replace (PlbCounterSet *self, const char *const *patterns);

/* Says what @patterns ask for and the device cannot give. A glob that matches nothing asks for nothing.
 * Returns: (transfer full): one line for each counter, with the reason */
GStrv plb_counter_set_explain_missing (PlbCounterSet *self, const char *const *patterns);
