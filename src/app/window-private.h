/* Shared by window.c, which keeps the tabs, and window-actions.c, which acts on them. */
#pragma once

#include "app/capture/capture-tab.h"
#include "app/header.h"
#include "app/library/sidebar.h"
#include "app/start/start-view.h"
#include "app/window.h"

struct _PlbWindow
{
  AdwApplicationWindow parent_instance;

  PlbHeader *header;
  AdwFlap *flap;
  PlbSidebar *sidebar;
  GtkWidget *tab_bar;
  AdwTabView *tabs;

  PlbStartView *start;
  AdwTabPage *start_page;
  GSettings *settings;
  GtkFileChooserNative *chooser;
  AdwMessageDialog *stop_question; /* while it is asked */
  /* The sidebar shows beside Start and makes way for charts, until the user says otherwise. */
  gboolean sidebar_beside_start;
  gboolean sidebar_beside_capture;
};

/* Both are (transfer none) (nullable), and for the selected tab. */
PlbDocument *plb_window_get_document (PlbWindow *self);
PlbCaptureView *plb_window_get_capture_view (PlbWindow *self);
/* @device may be NULL, to look up the config's. */
void plb_window_record (PlbWindow *self, PlbDevice *device, const PlbConfig *config, const char *path);

void plb_window_add_actions (PlbWindow *self);
/* Enables those that suit the selected tab. */
void plb_window_update_actions (PlbWindow *self);
