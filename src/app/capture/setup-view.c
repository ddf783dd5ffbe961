#include "config.h"

#include "app/capture/setup-view.h"

#include <glib/gi18n.h>

#include "app/capture/warning-list.h"
#include "app/messages.h"
#include "app/widgets.h"

struct _PlbSetupView
{
  AdwBin parent_instance;

  AdwStatusPage *page;
  GtkListBox *steps;
  GtkListBox *warnings;
  GtkWidget *lock;
  GtkLabel *lock_label;
  GtkWidget *cancel;
  GtkWidget *remedies;
  GtkWidget *retry;
};

G_DEFINE_FINAL_TYPE (PlbSetupView, plb_setup_view, ADW_TYPE_BIN)

typedef enum
{
  PROGRESS_DONE,
  PROGRESS_RUNNING,
  PROGRESS_FAILED,
  PROGRESS_PENDING,
} Progress;

static GtkWidget *
mark_new (Progress progress)
{
  GtkWidget *mark;

  if (progress == PROGRESS_RUNNING)
    {
      mark = g_object_new (ADW_TYPE_BIN, "child", g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, NULL),
                           NULL);
      gtk_widget_add_css_class (mark, "appears-late");
      return mark;
    }

  mark = gtk_image_new ();
  if (progress == PROGRESS_PENDING)
    return mark;
  gtk_image_set_from_icon_name (GTK_IMAGE (mark), progress == PROGRESS_DONE ? "object-select-symbolic"
                                                                            : "dialog-error-symbolic");
  gtk_widget_add_css_class (mark, progress == PROGRESS_DONE ? "success" : "error");
  return mark;
}

static void
append_step (PlbSetupView *self, const char *text, Progress progress, const GError *error)
{
  static const char *const words[] = { N_ ("Done"), N_ ("In progress"), N_ ("Failed"), N_ ("Not begun") };
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 6, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "child", grid, NULL);

  gtk_grid_attach (grid, mark_new (progress), 0, 0, 1, 1);
  gtk_grid_attach (grid, plb_paragraph_new (text, progress == PROGRESS_PENDING ? "dim-label" : NULL), 1, 0, 1,
                   1);
  gtk_widget_add_css_class (row, "roomy");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, _ (words[progress]), -1);
  if (progress == PROGRESS_FAILED)
    {
      g_autofree char *message = g_utf8_make_valid (error->message, -1);
      GtkWidget *cause = plb_paragraph_new (message, NULL);

      gtk_widget_add_css_class (gtk_grid_get_child_at (grid, 1, 0), "heading");
      gtk_label_set_selectable (GTK_LABEL (cause), TRUE);
      gtk_grid_attach (grid, cause, 1, 1, 1, 1);
    }
  gtk_list_box_append (self->steps, row);
}

static void
list_steps (PlbSetupView *self, PlbRecorder *recorder, const GError *error)
{
  const PlbConfig *config = plb_recorder_get_config (recorder);
  PlbStep reached = plb_recorder_get_step (recorder);
  Progress current = error != NULL ? PROGRESS_FAILED : PROGRESS_RUNNING;
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->steps, 0)) != NULL)
    gtk_list_box_remove (self->steps, GTK_WIDGET (row));

  for (PlbStep step = PLB_STEP_CONNECTING; step < PLB_STEP_RECORDING && (error == NULL || step <= reached);
       step++)
    {
      g_autofree char *text = plb_step_describe (step, config);

      if (plb_recorder_takes_step (recorder, step) || step == reached)
        append_step (self, text,
                     step < reached    ? PROGRESS_DONE
                     : step == reached ? current
                                       : PROGRESS_PENDING,
                     error);
    }
}

static char *
dup_heading (PlbRecorder *recorder, gboolean failed)
{
  g_autofree char *name = plb_config_dup_short_name (plb_recorder_get_config (recorder));

  if (!failed)
    return g_strdup (_ ("Setting Up the Capture"));
  if (plb_recorder_get_step (recorder) == PLB_STEP_LAUNCHING)
    return g_strdup_printf (_ ("Could Not Launch %s"), name);
  return g_strdup (_ ("Could Not Start the Capture"));
}

static void
update (PlbSetupView *self, PlbDocument *document)
{
  PlbRecorder *recorder = plb_document_get_recorder (document);
  const GError *error = plb_document_get_error (document);
  const char *device = plb_document_get_device_name (document);
  g_autofree char *heading = dup_heading (recorder, error != NULL);
  g_autofree char *prompt
      = g_strdup_printf (_ ("Unlock %s to continue"), device[0] != '\0' ? device : _ ("the device"));
  gboolean newly_failed = error != NULL && !gtk_widget_get_visible (self->remedies);

  adw_status_page_set_title (self->page, heading);
  list_steps (self, recorder, error);
  gtk_label_set_text (self->lock_label,
                      plb_recorder_awaits_consent (recorder) ? _ ("Tap Allow on the device") : prompt);
  gtk_widget_set_visible (
      self->lock,
      error == NULL && (plb_recorder_is_locked (recorder) || plb_recorder_awaits_consent (recorder)));
  gtk_widget_set_visible (GTK_WIDGET (self->warnings),
                          plb_warning_list_fill (self->warnings, plb_document_get_capture (document)) > 0);
  gtk_widget_set_visible (self->cancel, error == NULL);
  gtk_widget_set_visible (self->remedies, error != NULL);
  if (newly_failed && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (self->retry);
}

static gboolean
plb_setup_view_grab_focus (GtkWidget *widget)
{
  PlbSetupView *self = PLB_SETUP_VIEW (widget);

  return gtk_widget_grab_focus (gtk_widget_get_visible (self->cancel) ? self->cancel : self->retry);
}

static void
plb_setup_view_class_init (PlbSetupViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = plb_setup_view_grab_focus;
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.back", NULL);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/setup-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, page);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, steps);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, warnings);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, lock);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, lock_label);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, cancel);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, remedies);
  gtk_widget_class_bind_template_child (widget_class, PlbSetupView, retry);
}

static void
plb_setup_view_init (PlbSetupView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

GtkWidget *
plb_setup_view_new (PlbDocument *document)
{
  PlbSetupView *self = g_object_new (PLB_TYPE_SETUP_VIEW, NULL);

  g_signal_connect_object (document, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self, document);
  return GTK_WIDGET (self);
}
