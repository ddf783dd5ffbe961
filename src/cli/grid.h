/* Aligned columns of text, for people. */
#pragma once

#include <glib.h>

typedef struct PlbGrid PlbGrid;

/* @alignments has a letter for each column: l for left, r for right. */
PlbGrid *plb_grid_new (const char *alignments);
void plb_grid_free (PlbGrid *self);
/* Fills the next cell, row by row. Takes NULL for "". */
void plb_grid_add (PlbGrid *self, const char *text);
/* Takes one text for each column. */
void plb_grid_add_row (PlbGrid *self, ...);
/* Prints the rows added so far, and forgets them. */
void plb_grid_print (PlbGrid *self);
/* Forgets the rows but keeps their widths, so that a grid too large to hold can be measured, then printed. */
void plb_grid_forget (PlbGrid *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbGrid, plb_grid_free)
