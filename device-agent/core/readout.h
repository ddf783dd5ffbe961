/* The agent's chunks, as text for the person who ran it. */
#pragma once

#include "core/base.h"

typedef struct PlbReadout PlbReadout;

/* With @live it prints the counters too, and keeps stdout for them. */
PlbReadout *plb_readout_new (bool live);
void plb_readout_free (PlbReadout *self);
/* Prints the warnings and failures in @chunk, and the program's output. */
void plb_readout_add (PlbReadout *self, const PlbChunk *chunk);
/* Returns: whether the program's output on stdout lacks its last newline */
bool plb_readout_is_in_line (const PlbReadout *self);

/* Returns: the exit status */
int plb_readout_print_counters (void);
