/* Asks what to export, and then where to. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"
#include "app/capture/capture-view-private.h"
#include "app/messages.h"
#include "app/widgets.h"

typedef struct
{
  PlbCaptureView *view;
  AdwMessageDialog *dialog;
  GtkBuilder *builder;
  GtkCheckButton *formats[PLB_N_EXPORT_FORMATS];
  GtkLabel *summaries[PLB_N_EXPORT_FORMATS];
} Choices;

static void
free_choices (gpointer data)
{
  g_object_unref (((Choices *) data)->builder);
  g_free (data);
}

static Choices *
get_choices (GObject *dialog)
{
  return g_object_get_data (dialog, "plb-choices");
}

static GtkToggleButton *
get_toggle (const Choices *self, const char *name)
{
  return GTK_TOGGLE_BUTTON (gtk_builder_get_object (self->builder, name));
}

/* Returns: an empty range for the whole capture */
static PlbRange
get_range (const Choices *self)
{
  const PlbTimeline *timeline = plb_capture_view_get_timeline (self->view);

  if (gtk_toggle_button_get_active (get_toggle (self, "selection")))
    return timeline->selection;
  if (gtk_toggle_button_get_active (get_toggle (self, "view")) && timeline->viewport.mode != PLB_VIEWPORT_FIT)
    return plb_timeline_get_range (timeline);
  return (PlbRange){ 0, 0 };
}

static PlbExportFormat
get_format (const Choices *self)
{
  PlbExportFormat format = 0;

  while (format + 1 < PLB_N_EXPORT_FORMATS && !gtk_check_button_get_active (self->formats[format]))
    format++;
  return format;
}

static void
on_path_chosen (gpointer owner, const char *path)
{
  PlbCaptureView *self = owner;
  const PlbExporter *typed = plb_exporter_find_for_path (path);

  /* Nobody wants one format under another's suffix. */
  plb_export_begin (owner, plb_capture_view_get_timeline (self), gtk_editable_get_text (self->filter),
                    self->export_range, typed != NULL ? typed->format : self->export_format, path);
}

static void
choose_path (PlbCaptureView *self, const char *heading, PlbExportFormat format, PlbPathFunc on_chosen)
{
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (self->document));
  const char *suffix = plb_exporters[format].suffixes[0];
  g_autofree char *name = format == PLB_EXPORT_CAPTURE
                              /* Translators: a capture's name, then “.plumb”. */
                              ? g_strdup_printf (_ ("%s (part)%s"), title, suffix)
                              : g_strconcat (title, suffix, NULL);

  plb_choose_file (self, heading, GTK_FILE_CHOOSER_ACTION_SAVE, name, on_chosen);
}

static void
on_accepted (PlbCaptureView *self, const char *response, GObject *dialog)
{
  self->export_format = get_format (get_choices (dialog));
  self->export_range = get_range (get_choices (dialog));
  choose_path (self, _ ("Export To"), self->export_format, on_path_chosen);
}

/* Returns: (nullable) */
static const char *
find_obstacle (PlbCaptureView *view, const PlbExporter *exporter, PlbHolds holds)
{
  if (exporter->format == PLB_EXPORT_CAPTURE && plb_document_is_live (view->document))
    return _ ("Stop the recording first.");
  if (exporter->write == NULL && plb_capture_is_timeless (plb_capture_view_get_timeline (view)->capture))
    return _ ("There is no timeline. Export the flame graph from its page.");
  return plb_exporter_explain (exporter, holds);
}

/* A format that has nothing to hold says so in place of its summary. */
static void
update_formats (GObject *dialog)
{
  Choices *self = get_choices (dialog);
  PlbRange range = get_range (self);
  PlbHolds holds
      = plb_export_survey (plb_capture_view_get_timeline (self->view)->capture,
                           range.end_ns > range.start_ns ? range : (PlbRange){ G_MININT64, G_MAXINT64 });

  for (PlbExportFormat format = 0; format < PLB_N_EXPORT_FORMATS; format++)
    {
      const char *obstacle = find_obstacle (self->view, &plb_exporters[format], holds);
      const char *text = obstacle != NULL ? obstacle : _ (plb_exporters[format].summary);

      gtk_label_set_text (self->summaries[format], text);
      gtk_widget_set_sensitive (GTK_WIDGET (self->formats[format]), obstacle == NULL);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->formats[format]),
                                      GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
      /* An insensitive row is dim already. */
      (obstacle == NULL ? gtk_widget_add_css_class
                        : gtk_widget_remove_css_class) (GTK_WIDGET (self->summaries[format]), "dim-label");
    }

  /* Without a timeline there are samples, so one is always left. */
  for (PlbExportFormat format = 0; !gtk_widget_get_sensitive (GTK_WIDGET (self->formats[get_format (self)]));
       format++)
    gtk_check_button_set_active (self->formats[format], TRUE);
}

static void
add_format (Choices *self, PlbExportFormat format)
{
  GtkWidget *lines = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkCheckButton *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "child", lines, "focus-on-click", FALSE,
                                         "group", self->formats[0], NULL);

  self->formats[format] = button;
  self->summaries[format] = GTK_LABEL (plb_paragraph_new ("", "caption"));
  gtk_widget_set_margin_start (lines, 8);
  gtk_box_append (GTK_BOX (lines), plb_paragraph_new (_ (plb_exporters[format].title), NULL));
  gtk_box_append (GTK_BOX (lines), GTK_WIDGET (self->summaries[format]));
  gtk_box_append (GTK_BOX (gtk_builder_get_object (self->builder, "formats")), GTK_WIDGET (button));
  plb_set_accessible_name (button, _ (plb_exporters[format].title));
}

static void
set_up_ranges (Choices *self)
{
  static const char *const names[] = { "selection", "view", "whole" };
  const PlbTimeline *timeline = plb_capture_view_get_timeline (self->view);
  gboolean has_selection = plb_timeline_has_selection (timeline);

  gtk_widget_set_sensitive (GTK_WIDGET (get_toggle (self, "selection")), has_selection);
  gtk_toggle_button_set_active (get_toggle (self, has_selection                                 ? "selection"
                                                  : timeline->viewport.mode == PLB_VIEWPORT_FIT ? "whole"
                                                                                                : "view"),
                                TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_signal_connect_object (get_toggle (self, names[i]), "toggled", G_CALLBACK (update_formats),
                             self->dialog, G_CONNECT_SWAPPED);
}

static void
ask (PlbCaptureView *view, GVariant *unused)
{
  Choices *self = g_new0 (Choices, 1);
  AdwMessageDialog *dialog = plb_question_new (GTK_WIDGET (view), _ ("Export"), NULL, _ ("Cancel"),
                                               _ ("_Export…"), ADW_RESPONSE_SUGGESTED);

  self->view = view;
  self->dialog = dialog;
  self->builder = gtk_builder_new_from_resource ("/org/plumbline/Plumbline/export-dialog.ui");
  g_object_set_data_full (G_OBJECT (dialog), "plb-choices", self, free_choices);
  /* The tab may close under it, as when its file is deleted. */
  g_signal_connect_object (view, "unrealize", G_CALLBACK (gtk_window_destroy), dialog, G_CONNECT_SWAPPED);

  adw_message_dialog_set_extra_child (dialog, GTK_WIDGET (gtk_builder_get_object (self->builder, "choices")));
  adw_message_dialog_set_default_response (dialog, "accept");
  plb_name_controls (dialog);
  for (PlbExportFormat format = 0; format < PLB_N_EXPORT_FORMATS; format++)
    add_format (self, format);
  gtk_check_button_set_active (self->formats[view->export_format], TRUE);
  set_up_ranges (self);
  update_formats (G_OBJECT (dialog));

  g_signal_connect_object (dialog, "response::accept", G_CALLBACK (on_accepted), view, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  /* On a toggle, Enter would only choose it again. */
  gtk_window_set_focus (GTK_WINDOW (dialog), gtk_window_get_default_widget (GTK_WINDOW (dialog)));
}

static void
on_capture_path_chosen (gpointer owner, const char *path)
{
  PlbCaptureView *self = owner;

  plb_export_begin (owner, plb_capture_view_get_timeline (self), "", self->export_range, PLB_EXPORT_CAPTURE,
                    path);
}

static void
save_selection (PlbCaptureView *self, GVariant *unused)
{
  const PlbTimeline *timeline = plb_capture_view_get_timeline (self);

  if (!plb_timeline_has_selection (timeline))
    {
      plb_capture_view_toast (self, _ ("Drag over the charts to select a range first"));
      return;
    }
  self->export_range = timeline->selection;
  choose_path (self, _ ("Save Selection As"), PLB_EXPORT_CAPTURE, on_capture_path_chosen);
}

void
plb_export_dialog_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = { { "export", ask }, { "save-selection", save_selection } };

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
}
