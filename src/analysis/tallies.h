/* Counters over sets of times that lie apart, such as all the runs of one kernel. One thread at a time; it
 * blocks. */
#pragma once

#include "capture/capture.h"

/* A counter over one set. With covered_ns 0 nothing is known. */
typedef struct
{
  double value; /* a count's total; a gauge's mean, weighted by time */
  double covered_ns;
} PlbTally;

typedef struct PlbTallies PlbTallies;

/* Borrows @capture and @cancellable. */
PlbTallies *plb_tallies_new (PlbCapture *capture, GCancellable *cancellable);
void plb_tallies_free (PlbTallies *self);
/* Adds @range to a set. They are numbered from 0, and time that is in one set twice counts once. */
void plb_tallies_add (PlbTallies *self, guint set, PlbRange range);

/* Nothing may be added after these. Each returns (transfer none) an item for each set. */

/* A derived counter is computed from its inputs' tallies. */
const PlbTally *plb_tallies_measure (PlbTallies *self, const PlbTrack *track);
/* The time in each set, and how much of that is in another set too. */
const gint64 *plb_tallies_get_lengths (PlbTallies *self);
const gint64 *plb_tallies_get_overlaps (PlbTallies *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTallies, plb_tallies_free)
