/* Shared by capture-view.c, which keeps the widgets in step, and the files that hold its actions. */
#pragma once

#include "app/capture/capture-view.h"
#include "app/capture/export-job.h"
#include "app/capture/notices.h"
#include "app/capture/timeline-view.h"
#include "app/details/details-panel.h"

struct _PlbCaptureView
{
  GtkBox parent_instance;

  PlbNotices *notices;
  GtkEditable *filter;
  GtkMenuButton *templates;
  GtkMenuButton *tracks;
  GtkMenuButton *bookmarks;
  GtkToggleButton *follow;
  GtkToggleButton *details_toggle;
  GtkWidget *toolbar;
  GtkPaned *paned;
  GtkStack *charts;
  GtkScrolledWindow *scroller;
  AdwStatusPage *no_charts;
  GtkWidget *show_hidden;

  PlbDocument *document;
  PlbTimelineView *view;
  PlbDetailsPanel *details;
  GActionMap *actions;
  GtkWidget *menu;      /* nullable: the last one opened on the timeline */
  AdwToast *edit_toast; /* weak */
  char *applied_filter;
  PlbRange selection;       /* as the details know it */
  double timeline_share;    /* of the height, before the details were enlarged */
  gboolean has_made_room;   /* for the profile */
  guint n_hidden;           /* as the Tracks button shows it */
  guint64 current_bookmark; /* 0: the one that the timeline went to */
  PlbExportFormat export_format;
  PlbRange export_range;
};

typedef struct
{
  const char *name;
  void (*run) (PlbCaptureView *self, GVariant *parameter);
  const char *parameter_type; /* nullable */
} PlbCaptureAction;

void plb_capture_view_add_actions (PlbCaptureView *self, const PlbCaptureAction *actions, gsize n_actions);
void plb_capture_view_enable (PlbCaptureView *self, const char *action, gboolean enabled);
/* Returns: (transfer none) */
PlbTimeline *plb_capture_view_get_timeline (PlbCaptureView *self);
/* Tells of the edit just made. The toast goes with the next edit, or when the tab is left.
 * Returns: (transfer none) */
AdwToast *plb_capture_view_toast (PlbCaptureView *self, const char *text);
/* When @popover closes the timeline takes the focus, so that its keys go on working. */
void plb_capture_view_focus_after (PlbCaptureView *self, gpointer popover);
void plb_capture_view_dismiss_toast (PlbCaptureView *self);
/* A toast with Undo. */
void plb_capture_view_offer_undo (PlbCaptureView *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* As plb_timeline_reveal(). */
void plb_capture_view_reveal (PlbCaptureView *self, const PlbTrack *track, PlbRange range);

/* Each of these adds its file's actions, and sets up its button. */
void plb_view_actions_set_up (PlbCaptureView *self);
void plb_track_actions_set_up (PlbCaptureView *self);
void plb_track_menus_set_up (PlbCaptureView *self);
void plb_bookmark_actions_set_up (PlbCaptureView *self);
void plb_export_dialog_set_up (PlbCaptureView *self);
void plb_symbol_actions_set_up (PlbCaptureView *self);
void plb_template_menu_set_up (PlbCaptureView *self);
