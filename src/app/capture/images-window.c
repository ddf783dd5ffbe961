#include "config.h"

#include "app/capture/images-window.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"
#include "capture/images.h"

#define MAX_ROWS 500

struct _PlbImagesWindow
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkListBox *list;
  GtkWidget *spinner;
  GtkWidget *buttons;
  GtkWidget *download;

  GtkWidget *view; /* weak */
  PlbDocument *document;
  PlbCapture *capture;
  GCancellable *reading;
};

G_DEFINE_FINAL_TYPE (PlbImagesWindow, plb_images_window, ADW_TYPE_WINDOW)

static const char *const details[] = {
  [PLB_DETAIL_UNTRIED] = N_ ("Not looked for yet"),  [PLB_DETAIL_NONE] = N_ ("No symbols"),
  [PLB_DETAIL_EXPORTS] = N_ ("Exported names only"), [PLB_DETAIL_NAMES] = N_ ("Names without lines"),
  [PLB_DETAIL_LINES] = N_ ("Names and lines"),
};

static char *
describe (const PlbImageState *state)
{
  if (state->detail <= PLB_DETAIL_NONE || state->origin[0] == '\0')
    return g_strdup (_ (details[state->detail]));
  /* Translators: words such as “Names and lines”, then a path or “the image cache”. */
  return g_strdup_printf (_ ("%s, from %s"), _ (details[state->detail]), state->origin);
}

static void
append_text (GtkWidget *box, const char *text, const char *css_class)
{
  GtkWidget *label = plb_paragraph_new (text, css_class);

  g_object_set (label, "selectable", TRUE, "focusable", FALSE, "visible", text[0] != '\0', NULL);
  gtk_box_append (GTK_BOX (box), label);
}

static GtkWidget *
row_new (PlbCapture *capture, const PlbImageUse *use)
{
  PlbImageState state = plb_capture_get_image_state (capture, use->image);
  gboolean is_fine = state.detail > PLB_DETAIL_NONE && state.problem.code[0] == '\0';
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 3,
                                   "hexpand", TRUE, NULL);
  GtkWidget *icon = gtk_image_new_from_icon_name (is_fine ? "emblem-ok-symbolic" : "dialog-warning-symbolic");
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "child", box, NULL);
  g_autofree char *share
      = g_strdup_printf (_ ("In %.1f %% of stacks"),
                         100.0 * (double) use->samples / (double) plb_capture_get_info (capture).samples);
  GtkWidget *share_label = g_object_new (GTK_TYPE_LABEL, "label", share, "valign", GTK_ALIGN_START, NULL);
  g_autofree char *detail = describe (&state);
  g_autofree char *problem = g_strstrip (g_strjoin (" ", state.problem.message, state.problem.fix, NULL));
  g_autofree char *identity
      = use->image->build_id[0] != '\0'
            ? g_strdup_printf (_ ("%s, build id %s"), use->image->path, use->image->build_id)
            : g_strdup (use->image->path);

  gtk_widget_add_css_class (row, "roomy");
  gtk_widget_add_css_class (icon, is_fine ? "success" : "warning");
  gtk_widget_add_css_class (share_label, "numeric");
  gtk_widget_set_valign (icon, GTK_ALIGN_START);
  append_text (texts, use->image->name, "heading");
  append_text (texts, detail, NULL);
  append_text (texts, problem, NULL);
  append_text (texts, identity, "caption");
  gtk_widget_add_css_class (gtk_widget_get_last_child (texts), "dim-label");
  gtk_box_append (GTK_BOX (box), icon);
  gtk_box_append (GTK_BOX (box), texts);
  gtk_box_append (GTK_BOX (box), share_label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, use->image->name,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, detail, -1);
  return row;
}

static void
read_in_thread (GTask *task, gpointer source, gpointer unused, GCancellable *cancellable)
{
  g_task_return_pointer (task, plb_capture_dup_image_uses (source, cancellable),
                         (GDestroyNotify) g_array_unref);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GArray) uses = g_task_propagate_pointer (G_TASK (result), NULL);
  PlbImagesWindow *self = user_data;
  g_autofree char *count = NULL;
  GtkListBoxRow *row;

  /* It was cancelled, and the window may be gone. */
  if (uses == NULL)
    return;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; i < MIN (uses->len, MAX_ROWS); i++)
    gtk_list_box_append (self->list, row_new (self->capture, &g_array_index (uses, PlbImageUse, i)));
  count = uses->len > MAX_ROWS ? g_strdup_printf (_ ("The %u most sampled of %u"), MAX_ROWS, uses->len)
                               : g_strdup_printf (ngettext ("%u image", "%u images", uses->len), uses->len);
  adw_window_title_set_subtitle (self->heading, count);
  gtk_widget_set_visible (self->spinner, FALSE);
}

static void
follow_document (PlbImagesWindow *self)
{
  gtk_widget_set_sensitive (self->buttons, plb_document_can_symbolize (self->document));
  if (!g_set_object (&self->capture, plb_document_get_capture (self->document)))
    return;

  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  self->reading = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (self->capture, self->reading, on_read, self);

  g_task_run_in_thread (task, read_in_thread);
}

static void
pass_to_view (GtkWidget *widget, const char *action, GVariant *name)
{
  GtkWidget *view = PLB_IMAGES_WINDOW (widget)->view;

  gtk_window_close (GTK_WINDOW (widget));
  if (view != NULL)
    gtk_widget_activate_action (view, g_variant_get_string (name, NULL), NULL);
}

static void
plb_images_window_dispose (GObject *object)
{
  PlbImagesWindow *self = PLB_IMAGES_WINDOW (object);

  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  g_clear_object (&self->capture);
  g_clear_object (&self->document);
  g_clear_weak_pointer (&self->view);
  G_OBJECT_CLASS (plb_images_window_parent_class)->dispose (object);
}

static void
plb_images_window_class_init (PlbImagesWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_images_window_dispose;
  gtk_widget_class_install_action (widget_class, "images.pass", "s", pass_to_view);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/images-window.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbImagesWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, PlbImagesWindow, list);
  gtk_widget_class_bind_template_child (widget_class, PlbImagesWindow, spinner);
  gtk_widget_class_bind_template_child (widget_class, PlbImagesWindow, buttons);
  gtk_widget_class_bind_template_child (widget_class, PlbImagesWindow, download);
}

static void
plb_images_window_init (PlbImagesWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

void
plb_images_window_present (GtkWidget *view, PlbDocument *document)
{
  PlbImagesWindow *self = g_object_new (PLB_TYPE_IMAGES_WINDOW, NULL);

  g_set_weak_pointer (&self->view, view);
  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (follow_document), self, G_CONNECT_SWAPPED);
  gtk_widget_set_visible (self->download, plb_document_knows_device (document));
  follow_document (self);
  plb_present_over (self, view);
}
