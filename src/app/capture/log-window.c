#include "config.h"

#include "app/capture/log-window.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"

struct _PlbLogWindow
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkStack *stack;
  GtkTextBuffer *buffer;

  PlbDocument *document; /* weak */
  guint n_lines;
};

G_DEFINE_FINAL_TYPE (PlbLogWindow, plb_log_window, ADW_TYPE_WINDOW)

static void
append_line (PlbLogWindow *self, const PlbJournalLine *line)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (line->realtime_ns / 1000000000);
  g_autofree char *clock = time != NULL ? g_date_time_format (time, "%T") : g_strdup ("");
  g_autofree char *stamp = g_strdup_printf ("%s%s.%03d  ", self->n_lines > 0 ? "\n" : "", clock,
                                            (int) ABS (line->realtime_ns / 1000000 % 1000));
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (self->buffer, &end, stamp, -1, "time", NULL);
  gtk_text_buffer_insert (self->buffer, &end, line->text, -1);
}

static void
catch_up (PlbLogWindow *self, PlbDocument *document)
{
  g_autoptr (GArray) journal = plb_capture_dup_journal (plb_document_get_capture (document));

  for (; self->n_lines < journal->len; self->n_lines++)
    append_line (self, &g_array_index (journal, PlbJournalLine, self->n_lines));
  plb_stack_show_only (self->stack, self->n_lines > 0 ? "log" : "empty");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "log.copy", self->n_lines > 0);
}

static void
on_copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlbLogWindow *self = PLB_LOG_WINDOW (widget);
  g_autofree char *text = NULL;

  g_object_get (self->buffer, "text", &text, NULL);
  plb_copy_text (self->stack, text, _ ("Log copied"));
}

static void
plb_log_window_dispose (GObject *object)
{
  g_clear_weak_pointer (&PLB_LOG_WINDOW (object)->document);
  G_OBJECT_CLASS (plb_log_window_parent_class)->dispose (object);
}

static void
plb_log_window_class_init (PlbLogWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_log_window_dispose;
  gtk_widget_class_install_action (widget_class, "log.copy", NULL, on_copy);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/log-window.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbLogWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, PlbLogWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbLogWindow, buffer);
}

static void
plb_log_window_init (PlbLogWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  gtk_text_buffer_create_tag (self->buffer, "time", "foreground", "#808080", NULL);
}

void
plb_log_window_present (GtkWindow *parent, PlbDocument *document)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *at = windows; at != NULL; at = at->next)
    if (PLB_IS_LOG_WINDOW (at->data) && PLB_LOG_WINDOW (at->data)->document == document)
      {
        gtk_window_present (at->data);
        return;
      }

  PlbLogWindow *self = g_object_new (PLB_TYPE_LOG_WINDOW, "transient-for", parent, NULL);
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (document));

  g_set_weak_pointer (&self->document, document);
  adw_window_title_set_subtitle (self->heading, title);
  g_signal_connect_object (document, "changed", G_CALLBACK (catch_up), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "grown", G_CALLBACK (catch_up), self, G_CONNECT_SWAPPED);
  catch_up (self, document);
  gtk_window_present (GTK_WINDOW (self));
}
