/* The details panel's pages that show a profile, and the one profile that they share. It works only while it
 * can be seen. "changed" comes when its part of the panel's bar may have. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"
#include "app/details/profile-page.h"

#define PLB_TYPE_PROFILE_PANE (plb_profile_pane_get_type ())
G_DECLARE_FINAL_TYPE (PlbProfilePane, plb_profile_pane, PLB, PROFILE_PANE, AdwBin)

typedef struct
{
  gboolean is_busy; /* and what is in sight is out of date */
  gboolean can_export;
  const char *status; /* nullable */
  const char *losses; /* nullable */
} PlbProfileState;

/* It puts its thread chooser in @filters, and its pages' buttons in @controls. Returns: (transfer floating)
 */
PlbProfilePane *plb_profile_pane_new (PlbDocument *document, GtkBox *filters, GtkBox *controls);

/* Returns: (nullable): what the page at @index says of itself; NULL past the last */
const PlbProfilePageInterface *plb_profile_pane_get_page (PlbProfilePane *self, guint index);
void plb_profile_pane_set (PlbProfilePane *self, guint page, PlbRange range, const char *search);
/* @thread: (nullable): as for plb_profile_new() */
void plb_profile_pane_set_thread (PlbProfilePane *self, const char *thread);

/* These two are valid until the main loop runs. */
PlbProfileState plb_profile_pane_get_state (PlbProfilePane *self);
/* Returns: (nullable): the chosen function's name */
const char *plb_profile_pane_get_function (PlbProfilePane *self);

void plb_profile_pane_export (PlbProfilePane *self);
/* Goes to the next match, or where the page has no such thing gives it the focus. */
void plb_profile_pane_find_next (PlbProfilePane *self);
