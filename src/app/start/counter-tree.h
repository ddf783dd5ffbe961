/* Counters by group: either all that a device offers, with check boxes, or the chosen ones, with buttons that
 * remove them. Signal: "pointed" (const PlbCounterOffer *), when a counter's row is selected. */
#pragma once

#include <adwaita.h>

#include "app/start/counter-set.h"

#define PLB_TYPE_COUNTER_TREE (plb_counter_tree_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterTree, plb_counter_tree, PLB, COUNTER_TREE, AdwBin)

/* Call one of these, once. @search: the entry from which Down enters the tree */
void plb_counter_tree_show_offered (PlbCounterTree *self, PlbCounterSet *set, GtkWidget *search);
void plb_counter_tree_show_chosen (PlbCounterTree *self, PlbCounterSet *set);

/* @query is looked for in titles, ids, groups and descriptions. */
void plb_counter_tree_filter (PlbCounterTree *self, const char *query, gboolean available_only);
