#include "app/messages.h"

#include "app/widgets.h"
#include "capture/capture.h"

GtkWidget *
plb_paragraph_new (const char *text, const char *css_class)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "wrap", TRUE, "wrap-mode",
                                   PANGO_WRAP_WORD_CHAR, NULL);

  if (css_class != NULL)
    gtk_widget_add_css_class (label, css_class);
  return label;
}

AdwMessageDialog *
plb_question_new (GtkWidget *widget, const char *heading, const char *body, const char *cancel_label,
                  const char *accept_label, AdwResponseAppearance appearance)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)), heading, body));

  adw_message_dialog_add_responses (dialog, "cancel", cancel_label, "accept", accept_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "accept", appearance);
  adw_message_dialog_set_default_response (dialog, "cancel");
  adw_message_dialog_set_close_response (dialog, "cancel");
  gtk_window_set_title (GTK_WINDOW (dialog), heading);
  plb_name_controls (dialog);
  return dialog;
}

char *
plb_file_dup_title (GFile *file)
{
  g_autofree char *basename = g_file_get_basename (file);
  char *title = g_filename_display_name (basename != NULL ? basename : "");

  if (g_str_has_suffix (title, PLB_CAPTURE_SUFFIX) && !g_str_equal (title, PLB_CAPTURE_SUFFIX))
    title[strlen (title) - strlen (PLB_CAPTURE_SUFFIX)] = '\0';
  return title;
}
