#include "config.h"

#include "app/capture/capture-tab.h"

#include <glib/gi18n.h>

#include "app/capture/opening-view.h"
#include "app/capture/setup-view.h"
#include "app/messages.h"

struct _PlbCaptureTab
{
  AdwBin parent_instance;

  PlbDocument *document;
};

G_DEFINE_FINAL_TYPE (PlbCaptureTab, plb_capture_tab, ADW_TYPE_BIN)

static void
update_page (AdwTabPage *page, PlbDocument *document)
{
  GFile *file = plb_document_get_file (document);
  gboolean live = plb_document_is_live (document);
  g_autofree char *title = plb_file_dup_title (file);
  g_autofree char *place = g_file_get_parse_name (file);
  g_autofree char *tooltip = g_markup_escape_text (place, -1);
  g_autoptr (GIcon) dot = live ? g_themed_icon_new ("plumbline-recording-symbolic") : NULL;

  adw_tab_page_set_title (page, title);
  adw_tab_page_set_tooltip (page, tooltip);
  adw_tab_page_set_icon (page, dot);
}

static void
update_view (PlbCaptureTab *self)
{
  gboolean has_charts = plb_document_is_live (self->document)
                        || plb_document_get_state (self->document) == PLB_DOCUMENT_READY;
  GtkWidget *view = adw_bin_get_child (ADW_BIN (self));

  if (view != NULL && has_charts == PLB_IS_CAPTURE_VIEW (view))
    return;

  if (has_charts)
    view = GTK_WIDGET (plb_capture_view_new (self->document));
  else if (plb_document_get_recorder (self->document) != NULL)
    view = plb_setup_view_new (self->document);
  else
    view = plb_opening_view_new (self->document);
  adw_bin_set_child (ADW_BIN (self), view);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (view);
}

static void
plb_capture_tab_dispose (GObject *object)
{
  g_clear_object (&PLB_CAPTURE_TAB (object)->document);
  G_OBJECT_CLASS (plb_capture_tab_parent_class)->dispose (object);
}

static void
plb_capture_tab_class_init (PlbCaptureTabClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_capture_tab_dispose;
}

static void
plb_capture_tab_init (PlbCaptureTab *self)
{
}

AdwTabPage *
plb_capture_tab_append (AdwTabView *tabs, PlbDocument *document)
{
  PlbCaptureTab *self = g_object_new (PLB_TYPE_CAPTURE_TAB, NULL);
  AdwTabPage *page;

  self->document = g_object_ref (document);
  update_view (self);
  page = adw_tab_view_append (tabs, GTK_WIDGET (self));
  update_page (page, document);
  g_signal_connect_object (document, "changed", G_CALLBACK (update_view), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "changed", G_CALLBACK (update_page), page, G_CONNECT_SWAPPED);
  return page;
}

PlbDocument *
plb_capture_tab_get_document (PlbCaptureTab *self)
{
  return self->document;
}

PlbCaptureView *
plb_capture_tab_get_view (PlbCaptureTab *self)
{
  GtkWidget *view = adw_bin_get_child (ADW_BIN (self));

  return PLB_IS_CAPTURE_VIEW (view) ? PLB_CAPTURE_VIEW (view) : NULL;
}
