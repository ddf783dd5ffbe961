#include "config.h"

#include "app/header.h"

#include <glib/gi18n.h>

#include "app/capture/warning-list.h"
#include "app/messages.h"
#include "app/widgets.h"

/* Figures that change ten times a second cannot be read, and each change lays the bar out again. */
#define LIVE_REFRESH_US 500000

struct _PlbHeader
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  GtkWidget *open;
  GtkWidget *new_capture;
  GtkWidget *capture_tools;
  GtkWidget *stop;
  GtkWidget *again;
  GtkMenuButton *warnings;
  GtkWidget *warnings_icon;
  GtkLabel *warnings_label;
  GtkListBox *warning_list;
  GtkWidget *no_warnings;

  GSignalGroup *document_signals;
  gint64 updated_us;
};

G_DEFINE_FINAL_TYPE (PlbHeader, plb_header, ADW_TYPE_BIN)

static void
update_warnings (PlbHeader *self, PlbCapture *capture)
{
  guint n_warnings = plb_warning_list_fill (self->warning_list, capture);
  g_autofree char *label
      = n_warnings > 0 ? g_strdup_printf (ngettext ("%u Warning", "%u Warnings", n_warnings), n_warnings)
                       : g_strdup (_ ("No Warnings"));

  gtk_label_set_label (self->warnings_label, label);
  gtk_widget_set_visible (self->warnings_icon, n_warnings > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->warning_list), n_warnings > 0);
  gtk_widget_set_visible (self->no_warnings, n_warnings == 0);
}

static void
update (PlbHeader *self, PlbDocument *document)
{
  gboolean live = document != NULL && plb_document_is_live (document);
  gboolean ready = document != NULL && plb_document_get_state (document) == PLB_DOCUMENT_READY;
  g_autofree char *title = document != NULL ? plb_file_dup_title (plb_document_get_file (document)) : NULL;
  g_autofree char *summary = document != NULL ? plb_document_dup_summary (document) : NULL;
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));

  adw_window_title_set_title (self->title, title != NULL ? title : g_get_application_name ());
  adw_window_title_set_subtitle (self->title, summary != NULL ? summary : "");
  if (g_strcmp0 (gtk_window_get_title (window), adw_window_title_get_title (self->title)) != 0)
    gtk_window_set_title (window, adw_window_title_get_title (self->title));

  gtk_widget_set_visible (self->open, document == NULL);
  gtk_widget_set_visible (self->new_capture, document != NULL);
  gtk_widget_set_visible (self->capture_tools, live || ready);
  gtk_widget_set_visible (self->stop, live);
  gtk_widget_set_visible (
      self->again,
      ready && plb_capture_get_note (plb_document_get_capture (document), PLB_NOTE_CONFIG) != NULL);
  update_warnings (self, live || ready ? plb_document_get_capture (document) : NULL);
  self->updated_us = g_get_monotonic_time ();
}

static void
on_grown (PlbHeader *self, PlbDocument *document)
{
  if (g_get_monotonic_time () - self->updated_us >= LIVE_REFRESH_US)
    update (self, document);
}

void
plb_header_set_document (PlbHeader *self, PlbDocument *document)
{
  g_signal_group_set_target (self->document_signals, document);
  update (self, document);
}

void
plb_header_show_warnings (PlbHeader *self)
{
  gtk_menu_button_popup (self->warnings);
}

static void
plb_header_dispose (GObject *object)
{
  g_clear_object (&PLB_HEADER (object)->document_signals);
  G_OBJECT_CLASS (plb_header_parent_class)->dispose (object);
}

static void
plb_header_class_init (PlbHeaderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_header_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/header.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, title);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, open);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, new_capture);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, capture_tools);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, stop);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, again);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, warnings);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, warnings_icon);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, warnings_label);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, warning_list);
  gtk_widget_class_bind_template_child (widget_class, PlbHeader, no_warnings);
  gtk_widget_class_bind_template_callback (widget_class, gtk_popover_popdown);
}

static void
plb_header_init (PlbHeader *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  /* A signal group can only name the signals of a class that exists. */
  g_type_class_unref (g_type_class_ref (PLB_TYPE_DOCUMENT));
  self->document_signals = g_signal_group_new (PLB_TYPE_DOCUMENT);
  g_signal_group_connect_swapped (self->document_signals, "changed", G_CALLBACK (update), self);
  g_signal_group_connect_swapped (self->document_signals, "grown", G_CALLBACK (on_grown), self);
}
