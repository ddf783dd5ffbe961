/* What can be done with a listing's rows. The work is done off the GTK thread, and @widget says how it went.
 */
#pragma once

#include "app/details/listing.h"

/* Puts the rows at @positions on the clipboard as they are shown, with tabs between the cells. */
void plb_listing_copy (PlbListing *self, const GtkBitset *positions, GtkWidget *widget);
/* Writes every row, in the order shown, as `plumbline-cli report --format csv` would. */
void plb_listing_export (PlbListing *self, const char *path, GtkWidget *widget);
/* Emits @widget's "jump", with the PlbPlace of the row at @position. */
void plb_listing_jump (PlbListing *self, guint position, GtkWidget *widget);
