/* A tree of pages that grows at one end. Only its spine, the newest page at each level, is in memory; a page
 * that fills up is stored, and summarised in the one above. Adding takes constant time on average, and memory
 * grows with the logarithm of the data. */
#pragma once

#include "capture/page-codec.h"

/* Enough for 10^13 points. */
#define PLB_TREE_MAX_LEVELS 18

typedef struct
{
  PlbStore *store;
  PlbPageKind kind;
  gboolean is_scratch; /* its pages stay out of the capture's file */
  guint n_levels;
  PlbPage *spine[PLB_TREE_MAX_LEVELS]; /* each nullable */
  PlbRef stored[PLB_TREE_MAX_LEVELS];  /* in their place, when the tree is put away or comes from an index */
} PlbTree;

void plb_tree_init (PlbTree *self, PlbStore *store, PlbPageKind kind);
void plb_tree_clear (PlbTree *self);

/* Returns: (transfer none): the newest leaf, to add to */
PlbPage *plb_tree_get_tail (PlbTree *self);
/* Stores @leaf, whose data comes before the tail's. @source is as for plb_page_encode(). */
void plb_tree_add_leaf (PlbTree *self, const PlbPage *leaf, const PlbPointSource *source);
/* Undoes the last plb_tree_add_leaf() on a counter's tree. Returns: (transfer full) (nullable): that leaf */
PlbPage *plb_tree_take_last_leaf (PlbTree *self);
/* Adds to a tree of events, copying the name. */
void plb_tree_add_event (PlbTree *self, const PlbNode *event);

/* Returns: (transfer full) (nullable): the page at @ref; NULL if it is damaged */
PlbPage *plb_tree_read (const PlbTree *self, PlbRef ref, guint level);
/* Returns: (transfer full) (nullable) */
PlbPage *plb_tree_get_spine (const PlbTree *self, guint level);

/* Frees the memory of a tree of events. Adding to it again takes that back, and wastes some of the file. */
void plb_tree_put_away (PlbTree *self);
/* Stores the spine, and says where in @index. @source is the tail's. */
void plb_tree_save (PlbTree *self, const PlbPointSource *source, PlbBuffer *index);
/* Nothing may be added to a tree that was loaded. */
void plb_tree_load (PlbTree *self, PlbCursor *index);

typedef struct PlbVisitor PlbVisitor;

/* Is shown, from first to last, the pages that touch its range, both ends included. */
struct PlbVisitor
{
  gint64 from_ns;
  gint64 to_ns;
  /* Nullable. Returns: TRUE if @child's nodes were enough, so that its page need not be read */
  gboolean (*take_child) (PlbVisitor *self, const PlbPage *page, const PlbChild *child);
  void (*take_leaf) (PlbVisitor *self, const PlbPage *leaf);
  /* Nullable: for a child whose page is damaged. */
  void (*miss) (PlbVisitor *self, const PlbChild *child);
  /* For a visitor in a hurry. In place of a page that is not in the cache it is given the nodes above, if
   * they are narrower than @rough_ns. One such page is read all the same, where they are over two pixels
   * wide. */
  void (*take_nodes) (PlbVisitor *self, const PlbNode *nodes, guint n_nodes);
  gint64 rough_ns;
  gboolean has_read;
  gboolean is_done;
};

/* Returns: the `rough_ns` that spares one level of pages */
static inline gint64
plb_roughen (gint64 resolution_ns)
{
  return MIN (resolution_ns, PLB_TIME_LIMIT) * (PLB_PAGE_FANOUT + 1);
}

/* The tail is always shown. */
void plb_tree_visit (const PlbTree *self, PlbVisitor *visitor);
