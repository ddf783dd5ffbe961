/* Turns the records of one ring into slices, points, notes and losses. */
#pragma once

#include "sources/inside/guests.h"

typedef struct PlbOpenRange PlbOpenRange;

typedef struct
{
  PlbInlet inlet;
  PlbGuest *guest;
  bool has_ended; /* its thread has */
  /*< private >*/
  uint64_t serial;
  PlbSinkTrack *track; /* its thread's, once it has needed one */
  bool is_named;
  PlbOpenRange *ranges; /* those that are open, outermost first */
  size_t depth;
  size_t ranges_capacity;
  int64_t read_ns;    /* when the ring was last read */
  int64_t written_ns; /* of the last record that could have been lost */
  uint16_t lost_frames;
  int64_t lost[PLUMBLINE_N_LOSSES];
} PlbScribe;

/* @inlet has been taken. */
PlbScribe *plb_scribe_new (PlbInlet inlet, PlbGuest *guest);
/* Reads up to the inlet's last snap, which was before @now_ns. */
void plb_scribe_read (PlbScribe *self, int64_t now_ns);
/* Records what was lost during that. Call it once the guests have settled, so that their tracks exist. */
void plb_scribe_mark_losses (PlbScribe *self);
/* Ends the open ranges at @end_ns; with 0 they outlast the capture. */
void plb_scribe_finish (PlbScribe *self, int64_t end_ns);
/* Closes the inlet too. */
void plb_scribe_free (PlbScribe *self);
