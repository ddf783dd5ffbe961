/* Shared by window.c, which keeps the frame; window-documents.c and window-kernels.c, which open tabs;
 * window-actions.c, which acts on them; and window-closing.c. */
#pragma once

#include "app/capture/capture-tab.h"
#include "app/header.h"
#include "app/kernels/kernel-page.h"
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
  /* While closing. */
  AdwMessageDialog *question;
  guint n_flushes;
  gboolean may_stop;
  /* The sidebar shows beside Start and makes way for charts, until the user says otherwise. */
  gboolean sidebar_beside_start;
  gboolean sidebar_beside_capture;
};

/* Returns: (transfer none) (nullable): NULL for any tab but a capture's */
PlbDocument *plb_page_get_document (AdwTabPage *page);
gboolean plb_page_is_recording (AdwTabPage *page);
/* Returns: (transfer none) (nullable) */
PlbKernelPage *plb_page_get_kernels (AdwTabPage *page);

/* These three are (transfer none) (nullable), and for the selected tab. */
PlbDocument *plb_window_get_document (PlbWindow *self);
PlbCaptureView *plb_window_get_capture_view (PlbWindow *self);
PlbKernelPage *plb_window_get_kernels (PlbWindow *self);
/* @device may be NULL, to look up the config's. */
void plb_window_record (PlbWindow *self, PlbDevice *device, const PlbConfig *config, const char *path);

void plb_window_show_kernels (PlbWindow *self);
/* Returns: FALSE, having done nothing, unless @file is named as OpenCL source is */
gboolean plb_window_open_kernels (PlbWindow *self, GFile *file);
/* For when the app must end with nobody to ask: unsaved source comes back in its next window. */
void plb_window_keep_drafts (PlbWindow *self);
void plb_window_restore_drafts (PlbWindow *self);

void plb_window_follow_selected_tab (PlbWindow *self);
void plb_window_place_sidebar (PlbWindow *self);

void plb_window_on_file_moved (PlbWindow *self, GFile *from, GFile *to);
gboolean plb_window_on_close_tab (PlbWindow *self, AdwTabPage *page);
gboolean plb_window_close_request (GtkWindow *window);

void plb_window_add_actions (PlbWindow *self);
/* Enables those that suit the selected tab. */
void plb_window_update_actions (PlbWindow *self);
