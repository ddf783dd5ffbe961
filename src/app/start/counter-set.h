/* The counters chosen out of those that a device offers, in the order of their charts. It holds available
 * ones only, and the derived counters that came with them. Signal: "changed". */
#pragma once

#include "catalog/definition.h"
#include "device/queries.h"

#define PLB_TYPE_COUNTER_SET (plb_counter_set_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterSet, plb_counter_set, PLB, COUNTER_SET, GObject)

/* @offers: (element-type PlbCounterOffer): the set takes a reference */
PlbCounterSet *plb_counter_set_new (GPtrArray *offers);
/* Returns: (transfer none) */
GPtrArray *plb_counter_set_get_offers (PlbCounterSet *self);

guint plb_counter_set_get_size (PlbCounterSet *self);
gboolean plb_counter_set_has (PlbCounterSet *self, const PlbCounterOffer *offer);
/* Whether any of them can be recorded with no target. A derived counter may be: only recording tells. */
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

/* Lists of derived counters are (element-type PlbDefinition), and nullable as arguments.
 * Returns: (transfer none): a list that never changes, so a reference keeps it as it is now */
GPtrArray *plb_counter_set_get_derived (PlbCounterSet *self);
gboolean plb_counter_set_derived_equal (PlbCounterSet *self, const GPtrArray *derived);
/* Returns: how many ids were not there before */
guint plb_counter_set_add_derived (PlbCounterSet *self, const GPtrArray *derived);
void plb_counter_set_replace_derived (PlbCounterSet *self, const GPtrArray *derived);

/* Says what @patterns ask for and the device cannot give. A glob that matches nothing asks for nothing.
 * Returns: (transfer full): one line for each counter, with the reason */
GStrv plb_counter_set_explain_missing (PlbCounterSet *self, const char *const *patterns);
