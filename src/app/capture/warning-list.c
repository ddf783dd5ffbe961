#include "app/capture/warning-list.h"

#include "app/messages.h"

#define TEXT_CHARS 48
#define SHOWN_CAPTURE "plb-shown-capture"

static void
append_text (GtkWidget *box, const char *text, const char *css_class)
{
  GtkWidget *label = plb_paragraph_new (text, css_class);

  /* Fixes hold commands to copy. Without focus the label does not select itself on opening. */
  g_object_set (label, "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE, "max-width-chars", TEXT_CHARS,
                "visible", text[0] != '\0', NULL);
  gtk_box_append (GTK_BOX (box), label);
}

static GtkWidget *
row_new (const PlbWarning *warning)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *icon = gtk_image_new_from_icon_name ("dialog-warning-symbolic");
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "child", box, NULL);

  gtk_widget_add_css_class (row, "roomy");
  gtk_widget_add_css_class (icon, "warning");
  gtk_widget_set_valign (icon, GTK_ALIGN_START);
  append_text (texts, warning->message, NULL);
  append_text (texts, warning->fix, "dim-label");
  gtk_box_append (GTK_BOX (box), icon);
  gtk_box_append (GTK_BOX (box), texts);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, warning->message,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, warning->fix, -1);
  return row;
}

guint
plb_warning_list_fill (GtkListBox *list, PlbCapture *capture)
{
  g_autoptr (GArray) warnings = capture != NULL ? plb_capture_dup_warnings (capture) : NULL;
  guint n_warnings = warnings != NULL ? warnings->len : 0;
  GtkListBoxRow *row;

  if (g_object_get_data (G_OBJECT (list), SHOWN_CAPTURE) != capture)
    {
      while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
        gtk_list_box_remove (list, GTK_WIDGET (row));
      g_object_set_data_full (G_OBJECT (list), SHOWN_CAPTURE, capture != NULL ? g_object_ref (capture) : NULL,
                              capture != NULL ? g_object_unref : NULL);
    }

  for (guint i = 0; i < n_warnings; i++)
    if (gtk_list_box_get_row_at_index (list, (int) i) == NULL)
      gtk_list_box_append (list, row_new (&g_array_index (warnings, PlbWarning, i)));
  return n_warnings;
}
