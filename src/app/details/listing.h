/* What the details panel shows of one view at one moment: a table, searched and sorted. It is made off the
 * GTK thread, and then never changes. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/call-tree.h"
#include "analysis/row-order.h"
#include "analysis/views.h"
#include "app/details/page-cache.h"

/* A table of a profile. */
typedef struct
{
  PlbTable *(*make) (PlbProfile *profile, PlbCallTree *tree, guint function, GCancellable *cancellable);
  PlbProfile *profile;
  PlbCallTree *tree; /* nullable */
  guint function;
} PlbRecipe;

typedef struct
{
  const PlbView *view; /* NULL for the recipe's table */
  PlbCapture *capture;
  guint revision; /* the capture's */
  PlbRange range;
  guint max_newest; /* above 0: the view's newest rows, in place of the range */
  char *search;
  PlbSort sort;
  PlbRecipe recipe;
} PlbQuery;

/* Counted; any thread may hold one. */
typedef struct
{
  PlbQuery query;
  PlbTable *table;
  GArray *rows;                /* guint: the table's row at each position */
  gboolean has_rows_elsewhere; /* the range has none, but the capture does */
} PlbListing;

/* Where the user is in a listing. */
typedef struct
{
  PlbListing *listing; /* nullable; the rest then means nothing */
  GtkBitset *chosen;   /* positions */
  guint top;           /* the first position in sight */
  gboolean is_at_end;
  gboolean wants_end; /* to be taken there, wherever they are */
} PlbSeat;

/* A new listing, and how to take the user there from their seat in the old one. */
typedef struct
{
  PlbListing *listing;
  PlbPageCache *pages; /* holding the rows that will be in sight */
  GtkBitset *chosen;
  int shift;       /* how many positions further on the rows in sight now are */
  guint to_reveal; /* a position to scroll to, or GTK_INVALID_LIST_POSITION */
} PlbMove;

/* Returns: (transfer full): all of @table's rows, in its own order, at once */
PlbListing *plb_listing_new (PlbTable *table);
PlbListing *plb_listing_ref (PlbListing *self);
void plb_listing_unref (PlbListing *self);

/* Copies its arguments. @spare: (nullable): a listing whose table, and order, are used again if they fit */
void plb_listing_make_async (const PlbQuery *query, PlbListing *spare, const PlbSeat *seat,
                             GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* Returns: (transfer none) (nullable): it lives as long as @result; NULL if cancelled */
const PlbMove *plb_listing_make_finish (GAsyncResult *result);

/* Returns: (transfer full) (element-type guint): the table's rows at @positions */
GArray *plb_listing_dup_rows (PlbListing *self, const GtkBitset *positions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbListing, plb_listing_unref)
