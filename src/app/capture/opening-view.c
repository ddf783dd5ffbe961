#include "config.h"

#include "app/capture/opening-view.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"

struct _PlbOpeningView
{
  AdwBin parent_instance;

  AdwStatusPage *page;
  GtkWidget *waiting;
  GtkProgressBar *progress;
  GtkWidget *open_another;
};

G_DEFINE_FINAL_TYPE (PlbOpeningView, plb_opening_view, ADW_TYPE_BIN)

static void
update (PlbOpeningView *self, PlbDocument *document)
{
  const GError *error = plb_document_get_error (document);
  g_autofree char *name = plb_file_dup_title (plb_document_get_file (document));
  g_autofree char *title
      = g_strdup_printf (error != NULL ? _ ("Could Not Open %s") : _ ("Opening %s…"), name);

  plb_status_page_set_text (self->page, title, error != NULL ? error->message : "");
  adw_status_page_set_icon_name (self->page, error != NULL ? "dialog-warning-symbolic" : NULL);
  gtk_progress_bar_set_fraction (self->progress, plb_document_get_progress (document));
  gtk_widget_set_visible (self->waiting, error == NULL);
  gtk_widget_set_visible (self->open_another, error != NULL);
}

static void
plb_opening_view_class_init (PlbOpeningViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/opening-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbOpeningView, page);
  gtk_widget_class_bind_template_child (widget_class, PlbOpeningView, waiting);
  gtk_widget_class_bind_template_child (widget_class, PlbOpeningView, progress);
  gtk_widget_class_bind_template_child (widget_class, PlbOpeningView, open_another);
}

static void
plb_opening_view_init (PlbOpeningView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

GtkWidget *
plb_opening_view_new (PlbDocument *document)
{
  PlbOpeningView *self = g_object_new (PLB_TYPE_OPENING_VIEW, NULL);

  g_signal_connect_object (document, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self, document);
  return GTK_WIDGET (self);
}
