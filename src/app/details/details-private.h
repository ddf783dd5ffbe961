/* Shared by details-panel.c, which keeps the bar, details-tables.c, which lists the views,
 * details-chooser.c and details-menu.c. */
#pragma once

#include "app/details/details-panel.h"
#include "app/details/profile-pane.h"
#include "app/details/table-view.h"

struct _PlbDetailsPanel
{
  GtkBox parent_instance;

  GtkDropDown *chooser;
  GtkStringList *titles;
  GtkLabel *range_label;
  GtkWidget *clear_button;
  GtkSpinner *spinner;
  GtkBox *filters;
  GtkLabel *loss_label;
  GtkLabel *busy_label;
  GtkLabel *count_label;
  GtkLabel *summary_label;
  GtkEditable *search;
  GtkMenuButton *sort_button;
  GtkBox *controls;
  GtkWidget *export_button;
  GtkStack *stack;
  AdwStatusPage *empty;
  PlbProfilePane *profile;
  GtkWidget *menu; /* nullable: the last one opened */

  PlbDocument *document;
  PlbRange range;
  guint first_page; /* in the chooser, where the profile's pages lie among the views */
  guint n_pages;
  guint last_page;
  gboolean was_chosen; /* so the panel no longer picks a page by itself */
  gboolean is_retitling;
  guint follow_source;

  /* These are the tables'. */
  const PlbView *to_show_end;
  PlbListing *shown;     /* nullable */
  PlbListing *to_export; /* nullable */

  gboolean outdated;      /* it was out of sight when it should have refreshed */
  GCancellable *making;   /* nullable: of the listing that is on its way */
  GtkBitset *chosen_then; /* when that was begun */
  gint64 began_us;
  guint rest_ms;
  guint growth_source;
  guint spinner_source;
};

void plb_details_list_choices (PlbDetailsPanel *self);
/* A view may have another title for this capture. */
void plb_details_retitle_choices (PlbDetailsPanel *self);
void plb_details_choose_view (PlbDetailsPanel *self, const PlbView *view);
void plb_details_choose_page (PlbDetailsPanel *self, const char *name);
void plb_details_choose_first_page (PlbDetailsPanel *self);

/* Just one of these two is not NULL: what the chooser says. */
const PlbView *plb_details_get_view (PlbDetailsPanel *self);
const PlbProfilePageInterface *plb_details_get_page (PlbDetailsPanel *self);
gboolean plb_details_has_selection (PlbDetailsPanel *self);
/* Tells that what is in sight is not yet what the bar speaks of. */
void plb_details_set_busy (PlbDetailsPanel *self, gboolean is_busy);
/* Gives the focus to the table or the page. */
void plb_details_enter (PlbDetailsPanel *self);

void plb_details_tables_set_up (PlbDetailsPanel *self);
/* Lists the chosen view, if it is one and can be seen. */
void plb_details_tables_refresh (PlbDetailsPanel *self);
void plb_details_tables_follow_growth (PlbDetailsPanel *self);
void plb_details_tables_stop (PlbDetailsPanel *self);
/* These two need a chosen view. */
PlbTableView *plb_details_get_table_view (PlbDetailsPanel *self);
void plb_details_tables_export (PlbDetailsPanel *self);

void plb_details_menu_set_up (PlbDetailsPanel *self);
