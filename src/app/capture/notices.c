#include "config.h"

#include "app/capture/notices.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"
#include "catalog/units.h"

static void
on_response (GtkInfoBar *bar, int response)
{
  if (response == GTK_RESPONSE_CLOSE)
    gtk_info_bar_set_revealed (bar, FALSE);
}

static void
prepend_bar (GtkBox *box, GtkMessageType type, const char *text, const char *button_label, const char *action)
{
  GtkInfoBar *bar = g_object_new (GTK_TYPE_INFO_BAR, "message-type", type, "show-close-button", TRUE, NULL);
  GtkWidget *label = plb_paragraph_new (text, NULL);
  GtkWidget *button = gtk_info_bar_add_button (bar, button_label, GTK_RESPONSE_ACCEPT);

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  gtk_widget_set_hexpand (label, TRUE);
  gtk_widget_set_margin_start (label, 6);
  gtk_info_bar_add_child (bar, label);
  g_signal_connect (bar, "response", G_CALLBACK (on_response), NULL);
  plb_name_controls (bar);
  gtk_box_prepend (box, GTK_WIDGET (bar));
}

static void
tell_of_target (GtkBox *box, PlbCapture *capture, const PlbCaptureInfo *info)
{
  const char *note = plb_capture_get_note (capture, PLB_NOTE_TARGET_NAME);
  const char *name = note != NULL ? note : _ ("The program");
  g_autofree char *time = plb_format_duration (info->target_end_ns);
  g_autofree char *text = NULL;

  if (info->target_crashed)
    /* Translators: an application's name, then a time such as “12.4 s”. */
    text = g_strdup_printf (_ ("%s crashed at %s"), name, time);
  else if (info->target_ended && info->exit_status > 0)
    /* Translators: a program's name, its exit status, then a time such as “12.4 s”. */
    text = g_strdup_printf (_ ("%s exited with status %d at %s"), name, info->exit_status, time);
  else
    return;
  prepend_bar (box, info->target_crashed ? GTK_MESSAGE_ERROR : GTK_MESSAGE_INFO, text, _ ("Show _Log"),
               "capture.show-log");
}

static void
tell_of_cut (GtkBox *box, PlbDocument *document, const PlbCaptureInfo *info)
{
  const GError *error = plb_document_get_error (document);
  g_autofree char *duration = plb_format_duration (info->duration_ns);
  g_autofree char *text = NULL;

  if (error != NULL)
    {
      g_autofree char *cause = g_utf8_make_valid (error->message, -1);

      /* Translators: a sentence on why the capture was cut short, then a time such as “12.4 s”. */
      text = g_strdup_printf (_ ("%s The first %s were saved."), cause, duration);
      /* When it was the disk that failed, the same location would fail again. */
      if (error->domain == G_IO_ERROR)
        prepend_bar (box, GTK_MESSAGE_WARNING, text, _ ("_New Capture"), "win.new-capture");
      else
        prepend_bar (box, GTK_MESSAGE_WARNING, text, _ ("Capture _Again"), "win.capture-again");
    }
  else if (!info->complete)
    {
      text = g_strdup_printf (_ ("Incomplete: the data ends at %s"), duration);
      prepend_bar (box, GTK_MESSAGE_WARNING, text, _ ("Show _Warnings"), "win.warnings");
    }
}

void
plb_notices_prepend (GtkBox *box, PlbDocument *document)
{
  PlbCapture *capture = plb_document_get_capture (document);
  PlbCaptureInfo info = plb_capture_get_info (capture);

  tell_of_target (box, capture, &info);
  tell_of_cut (box, document, &info);
}
