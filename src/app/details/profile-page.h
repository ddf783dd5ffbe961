/* A page of the details panel that shows a profile. The panel makes the profile, and shows a page only while
 * the range and the thread have samples. A page is a widget that handles Ctrl+C itself, and grabbing its
 * focus enters it. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/tree-search.h"

/* What there is to show. All of it is borrowed. */
typedef struct
{
  PlbProfile *profile;     /* another for each range, thread and capture, and as a recording grows */
  PlbCallTree *tree;       /* nullable: the one that the page wants, once that is made */
  guint function;          /* the chosen one; PLB_NO_FUNCTION if none is, or if this profile lacks it */
  gboolean lacks_function; /* one is chosen, and this profile lacks it */
  const char *search;
  PlbTreeSearch *found; /* for a page that searches its tree; else NULL */
  const char *caption;  /* the capture, the range and the thread, in words */
} PlbScene;

#define PLB_TYPE_PROFILE_PAGE (plb_profile_page_get_type ())
G_DECLARE_INTERFACE (PlbProfilePage, plb_profile_page, PLB, PROFILE_PAGE, GtkWidget)

struct _PlbProfilePageInterface
{
  GTypeInterface parent_iface;

  /* Untranslated, for the panel's controls. */
  const char *name;
  const char *title;
  const char *search_hint;  /* "Search code" */
  const char *export_label; /* "Export Code" */

  /* Comes when the page comes into sight, and then whenever any part of @scene may have changed. */
  void (*show) (PlbProfilePage *self, const PlbScene *scene);
  /* Lets go of the profile, which can take hundreds of megabytes. It comes, perhaps often, while the page is
   * out of sight and that profile is out of date. */
  void (*release) (PlbProfilePage *self);
  /* Asks where to, and saves what is shown. @stem: how the suggested name begins */
  void (*export) (PlbProfilePage *self, const char *stem);

  /* The rest may be NULL. */

  gboolean searches_tree; /* so show() waits for the tree, and for the search in it */

  /* Returns: whether show() is to be given a call tree. It is asked again after each show(). */
  gboolean (*wants_tree) (PlbProfilePage *self, PlbDirection *out_direction);
  /* Returns: (transfer none): the page's own controls, for the panel's bar. It is called once. */
  GtkWidget *(*get_controls) (PlbProfilePage *self);
  /* Enter was pressed in the search. Without this, the page takes the focus. */
  void (*find_next) (PlbProfilePage *self);
};

/* Makes @function of @profile the chosen one in every page. show() follows, perhaps at once. */
void plb_profile_page_choose (PlbProfilePage *self, PlbProfile *profile, guint function);
/* Asks for show() again, as wants_tree() has another answer. */
void plb_profile_page_reconsider (PlbProfilePage *self);
/* Sets the few words beside the search, such as "3 matches". @text: (nullable) */
void plb_profile_page_set_status (PlbProfilePage *self, const char *text);
