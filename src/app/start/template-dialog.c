#include "config.h"

#include "app/start/template-dialog.h"

#include <glib/gi18n.h>

#include "app/widgets.h"
#include "catalog/template.h"

struct _PlbTemplateDialog
{
  AdwMessageDialog parent_instance;

  GtkEditable *name;
  GtkWidget *taken;

  GtkWindow *parent; /* kept, since the dialog has closed by the time it responds */
  GStrv counters;
  GPtrArray *derived;
  PlbSampling sampling;
  gboolean replaces;
};

G_DEFINE_FINAL_TYPE (PlbTemplateDialog, plb_template_dialog, ADW_TYPE_MESSAGE_DIALOG)

/* A user's template also takes the place of a built-in one that has its file's name. */
static gboolean
is_taken (const char *title)
{
  g_autofree char *path = plb_template_path_for_title (title);
  g_autofree char *name = g_path_get_basename (path);
  g_autoptr (PlbTemplate) existing = NULL;

  *strrchr (name, '.') = '\0';
  existing = plb_template_load (name, NULL);
  return (existing != NULL && g_str_equal (existing->name, name)) || g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
check (PlbTemplateDialog *self)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (self);
  g_autofree char *title = plb_editable_dup_stripped (self->name);

  self->replaces = title != NULL && is_taken (title);
  gtk_widget_set_visible (self->taken, self->replaces);
  adw_message_dialog_set_response_enabled (dialog, "accept", title != NULL);
  adw_message_dialog_set_response_label (dialog, "accept", self->replaces ? _ ("_Replace") : _ ("_Save"));
  adw_message_dialog_set_response_appearance (
      dialog, "accept", self->replaces ? ADW_RESPONSE_DESTRUCTIVE : ADW_RESPONSE_SUGGESTED);
  plb_name_controls (self);
}

static void
on_accept (PlbTemplateDialog *self)
{
  g_autofree char *title = plb_editable_dup_stripped (self->name);
  g_autofree char *path = plb_template_path_for_title (title);
  g_autoptr (GError) error = NULL;

  if (plb_template_save (path, title, (const char *const *) self->counters, self->derived, &self->sampling,
                         self->replaces, &error))
    g_signal_emit_by_name (self, "saved", title);
  else
    plb_show_error (self->parent, _ ("Could Not Save the Template"), error);
}

static void
plb_template_dialog_finalize (GObject *object)
{
  g_strfreev (PLB_TEMPLATE_DIALOG (object)->counters);
  g_ptr_array_unref (PLB_TEMPLATE_DIALOG (object)->derived);
  G_OBJECT_CLASS (plb_template_dialog_parent_class)->finalize (object);
}

static void
plb_template_dialog_class_init (PlbTemplateDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_template_dialog_finalize;
  plb_class_add_signal_with (klass, "saved", G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/template-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbTemplateDialog, name);
  gtk_widget_class_bind_template_child (widget_class, PlbTemplateDialog, taken);
  gtk_widget_class_bind_template_callback (widget_class, check);
  gtk_widget_class_bind_template_callback (widget_class, on_accept);
}

static void
plb_template_dialog_init (PlbTemplateDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self, "map", G_CALLBACK (gtk_widget_grab_focus), self->name);
  check (self);
}

GtkWindow *
plb_template_dialog_new (GtkWindow *parent, const char *const *counters, GPtrArray *derived,
                         const PlbSampling *sampling)
{
  PlbTemplateDialog *self = g_object_new (PLB_TYPE_TEMPLATE_DIALOG, "transient-for", parent, NULL);

  self->parent = parent;
  self->counters = g_strdupv ((GStrv) counters);
  self->derived = g_ptr_array_ref (derived);
  self->sampling = *sampling;
  return GTK_WINDOW (self);
}
