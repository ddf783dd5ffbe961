/* The widget for one cell of a table. Its size does not depend on its text, so new text costs no layout. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/table.h"

/* Returns: (transfer floating) */
GtkWidget *plb_cell_widget_new (const PlbColumn *column);
/* @cell: (nullable) */
void plb_cell_widget_show (GtkWidget *widget, const PlbCell *cell, PlbColumnType type);

/* Returns: (nullable): the widget of @item's whole row */
GtkWidget *plb_cell_get_row (GtkListItem *item);
/* The focus goes to a row, not to its cells, so that is what a screen reader names. The last cell does it. */
void plb_cell_name_row (GtkListItem *item);

/* A row's place in a tree. */
typedef struct
{
  guint depth;
  int indent; /* in pixels */
  gboolean can_open;
  gboolean is_open;
  gboolean is_match;
} PlbBranch;

/* Returns: (transfer floating): a cell that begins with an arrow, which is its first child */
GtkWidget *plb_cell_widget_new_branch (const PlbColumn *column);
void plb_cell_show_branch (GtkListItem *item, const PlbBranch *branch);
