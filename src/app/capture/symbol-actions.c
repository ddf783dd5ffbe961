#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/capture-view-private.h"
#include "app/capture/images-window.h"
#include "app/capture/symbol-bar.h"
#include "app/widgets.h"

static void
download_images (PlbCaptureView *self, GVariant *unused)
{
  plb_document_symbolize (self->document, PLB_SYMBOLS_FROM_DEVICE, NULL);
}

static void
on_folder_chosen (gpointer owner, const char *folder)
{
  plb_document_symbolize (PLB_CAPTURE_VIEW (owner)->document, PLB_SYMBOLS_FROM_FOLDER, folder);
}

static void
add_symbols (PlbCaptureView *self, GVariant *unused)
{
  plb_choose_file (self, _ ("Add Symbols from a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                   on_folder_chosen);
}

static void
cancel_symbols (PlbCaptureView *self, GVariant *unused)
{
  plb_document_cancel_symbolizing (self->document);
}

static void
show_images (PlbCaptureView *self, GVariant *unused)
{
  plb_images_window_present (GTK_WIDGET (self), self->document);
}

void
plb_symbol_actions_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "download-images", download_images },
    { "add-symbols", add_symbols },
    { "cancel-symbols", cancel_symbols },
    { "images", show_images },
  };

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
  gtk_box_insert_child_after (GTK_BOX (self), plb_symbol_bar_new (self->document),
                              GTK_WIDGET (self->notices));
}
