/* One half of the Code page: text that cannot be edited, with the samples of each row in its margin.
 *
 * "row-chosen" comes when the user moves the cursor to another row; "matches-changed" when a search has been
 * counted; "expand-toggled" when the user asks for the whole page, or gives it back. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/profile.h"

#define PLB_NO_ROW G_MAXUINT

typedef struct
{
  guint line; /* in the source; 0 for none */
  PlbCost self;
  PlbCost total;
} PlbCodeRow;

#define PLB_TYPE_CODE_PANE (plb_code_pane_get_type ())
G_DECLARE_FINAL_TYPE (PlbCodePane, plb_code_pane, PLB, CODE_PANE, GtkBox)

/* Call once. @name: what a screen reader calls the text. @title: a widget for its header */
void plb_code_pane_set_up (PlbCodePane *self, const char *name, GtkWidget *title);

/* The place stays when the text is the same as before. @file: (nullable): its name tells the language;
 * NULL for assembly. @rows: (element-type PlbCodeRow): one for each line of @text; it is kept.
 * @whole: the weight that is 100%. Returns: whether the text is new */
gboolean plb_code_pane_set_rows (PlbCodePane *self, const char *text, const char *file, GArray *rows,
                                 guint64 whole);
/* Shows @problem unless its code is "". @button_label: (nullable): of a button for @action */
void plb_code_pane_set_problem (PlbCodePane *self, const PlbWarning *problem, const char *button_label,
                                const char *action);

/* Returns: (transfer none) (element-type PlbCodeRow) */
const GArray *plb_code_pane_get_rows (PlbCodePane *self);
/* Returns: the cursor's row, or PLB_NO_ROW without rows */
guint plb_code_pane_get_cursor (PlbCodePane *self);
/* Highlights @rows, and no others. */
void plb_code_pane_mark (PlbCodePane *self, const GtkBitset *rows);
/* Moves the cursor to the hottest of @rows, or with NULL of all, and scrolls to it. */
void plb_code_pane_go_to_hottest (PlbCodePane *self, const GtkBitset *rows);
gboolean plb_code_pane_is_expanded (PlbCodePane *self);

void plb_code_pane_search (PlbCodePane *self, const char *text);
guint plb_code_pane_count_matches (PlbCodePane *self);
/* Chooses the row of the next match. Returns: FALSE if there is none */
gboolean plb_code_pane_find_next (PlbCodePane *self);
