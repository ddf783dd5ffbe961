/* The chunks of one type of event, in order of arrival, with their rows numbered from 0. It is a tree of
 * events whose "times" are row numbers. */
#pragma once

#include "capture/tree.h"

typedef struct
{
  PlbTree tree;
  guint64 n_rows;
} PlbShelf;

typedef struct
{
  PlbRef ref;
  guint32 stream;
  guint64 first_row;
} PlbShelved;

void plb_shelf_add (PlbShelf *self, PlbRef ref, guint32 stream, guint64 n_rows);
/* Returns: (transfer full) (element-type PlbShelved): the chunks with any row from @first to before @end */
GArray *plb_shelf_find (const PlbShelf *self, guint64 first, guint64 end);

/* As plb_tree_save() and plb_tree_load(). */
void plb_shelf_save (PlbShelf *self, PlbBuffer *index);
void plb_shelf_load (PlbShelf *self, PlbCursor *index);
