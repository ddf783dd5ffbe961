/* A table with a function in each row, which is made, searched and sorted off the GTK thread.
 *
 * "chosen" and "activated" (guint function) speak of the listing's profile. "listed" comes with each listing.
 */
#pragma once

#include "app/details/table-view.h"

#define PLB_TYPE_FUNCTION_TABLE (plb_function_table_get_type ())
G_DECLARE_FINAL_TYPE (PlbFunctionTable, plb_function_table, PLB, FUNCTION_TABLE, AdwBin)

/* @when_empty: what it says when its table has no rows. Returns: (transfer floating) */
PlbFunctionTable *plb_function_table_new (const char *accessible_name, const char *when_empty);
/* Returns: (transfer none) */
PlbTableView *plb_function_table_get_view (PlbFunctionTable *self);
/* Returns: (transfer none) (nullable) */
PlbListing *plb_function_table_get_listing (PlbFunctionTable *self);

/* The old rows stay until the new ones are made. @chosen: the function to go to; may be PLB_NO_FUNCTION */
void plb_function_table_list (PlbFunctionTable *self, const PlbRecipe *recipe, const char *search,
                              guint chosen);
/* Shows @text in place of any rows, and lets go of their profile. */
void plb_function_table_say (PlbFunctionTable *self, const char *text);
