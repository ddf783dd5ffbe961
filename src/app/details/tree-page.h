/* What the pages that show a call tree share: the choice of a direction, the walk through a search's matches,
 * and keeping to the chosen function. */
#pragma once

#include <adwaita.h>

#include "app/details/profile-page.h"

#define PLB_TYPE_TREE_PAGE (plb_tree_page_get_type ())
G_DECLARE_DERIVABLE_TYPE (PlbTreePage, plb_tree_page, PLB, TREE_PAGE, AdwBin)

/* A subclass implements PlbProfilePage again, for its words and its export. */
struct _PlbTreePageClass
{
  AdwBinClass parent_class;

  gboolean goes_to_matches; /* as a search is typed, and not only on Enter */

  /* Shows the tree of @scene's search. */
  void (*show_tree) (PlbTreePage *self, const PlbScene *scene, PlbDirection direction);
  /* Lets go of every tree. */
  void (*release) (PlbTreePage *self);
  /* Returns: the node that the user is at, or 0 */
  guint (*get_node) (PlbTreePage *self);
  void (*go_to) (PlbTreePage *self, guint node);
  /* The page has come into sight with the function of @node chosen. By default it goes there. */
  void (*arrive) (PlbTreePage *self, guint node);
};

/* Adds an icon button to the page's controls. Returns: (transfer none) */
GtkWidget *plb_tree_page_add_button (PlbTreePage *self, const char *icon, const char *name,
                                     GCallback on_clicked);
/* Returns: (transfer none) (nullable): the one that is shown */
PlbCallTree *plb_tree_page_get_tree (PlbTreePage *self);
/* Makes @node's function the chosen one. */
void plb_tree_page_choose (PlbTreePage *self, guint node);
void plb_tree_page_show_code (PlbTreePage *self);
