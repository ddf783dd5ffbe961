#include "config.h"

#include "app/capture/notices.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"
#include "catalog/units.h"

#define MAX_LINES 4

struct _PlbNotices
{
  GtkBox parent_instance;

  GtkWidget *of_target; /* these bars are nullable */
  GtkWidget *of_cut;
  GtkWidget *of_saving;
  GtkWidget *remark;
  gconstpointer told_capture; /* only compared */
  char *told_save_error;
};

G_DEFINE_FINAL_TYPE (PlbNotices, plb_notices, GTK_TYPE_BOX)

static void
on_response (GtkInfoBar *bar, int response)
{
  if (response == GTK_RESPONSE_CLOSE)
    gtk_info_bar_set_revealed (bar, FALSE);
}

static void
take_down (PlbNotices *self, GtkWidget **slot)
{
  if (*slot != NULL)
    gtk_box_remove (GTK_BOX (self), g_steal_pointer (slot));
}

static void
add_button (GtkWidget *bar, const char *label, const char *action)
{
  GtkWidget *button = gtk_info_bar_add_button (GTK_INFO_BAR (bar), label, GTK_RESPONSE_ACCEPT);

  g_object_set (button, "valign", GTK_ALIGN_CENTER, "action-name", action, NULL);
  plb_name_controls (button);
}

/* @button_label: (nullable) */
static void
put_up (PlbNotices *self, GtkWidget **slot, GtkMessageType type, const char *text, const char *button_label,
        const char *action)
{
  GtkInfoBar *bar = g_object_new (GTK_TYPE_INFO_BAR, "message-type", type, "show-close-button", TRUE, NULL);
  GtkWidget *label = plb_paragraph_new (text, NULL);

  if (button_label != NULL)
    add_button (GTK_WIDGET (bar), button_label, action);
  g_object_set (label, "hexpand", TRUE, "margin-start", 6, "lines", MAX_LINES, "ellipsize",
                PANGO_ELLIPSIZE_END, "tooltip-text", text, NULL);
  gtk_info_bar_add_child (bar, label);
  g_signal_connect (bar, "response", G_CALLBACK (on_response), NULL);
  gtk_box_prepend (GTK_BOX (self), GTK_WIDGET (bar));
  *slot = GTK_WIDGET (bar);
}

static void
tell_of_target (PlbNotices *self, PlbCapture *capture, const PlbCaptureInfo *info)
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
  put_up (self, &self->of_target, info->target_crashed ? GTK_MESSAGE_ERROR : GTK_MESSAGE_INFO, text,
          _ ("Show _Log"), "capture.show-log");
}

static gboolean
has_warning (PlbCapture *capture, const char *code)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);

  for (guint i = 0; i < warnings->len; i++)
    if (g_str_equal (g_array_index (warnings, PlbWarning, i).code, code))
      return TRUE;
  return FALSE;
}

static void
tell_of_cut (PlbNotices *self, PlbDocument *document, const PlbCaptureInfo *info)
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
        put_up (self, &self->of_cut, GTK_MESSAGE_WARNING, text, _ ("_New Capture"), "win.new-capture");
      else
        put_up (self, &self->of_cut, GTK_MESSAGE_WARNING, text, _ ("Capture _Again"), "win.capture-again");
    }
  else if (!info->complete)
    {
      text = has_warning (plb_document_get_capture (document), "capture-damaged")
                 ? g_strdup (_ ("Incomplete: part of the file is damaged"))
                 : g_strdup_printf (_ ("Incomplete: the data ends at %s"), duration);
      put_up (self, &self->of_cut, GTK_MESSAGE_WARNING, text, _ ("Show _Warnings"), "win.warnings");
    }
}

static void
tell_of_saving (PlbNotices *self, PlbDocument *document)
{
  const GError *error = plb_document_get_save_error (document);
  g_autofree char *cause = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL;
  g_autofree char *text = NULL;

  if (g_strcmp0 (cause, self->told_save_error) == 0)
    return;

  take_down (self, &self->of_saving);
  g_free (self->told_save_error);
  self->told_save_error = g_strdup (cause);
  if (cause == NULL)
    return;
  /* Translators: sentences on the cause and the fix. */
  text = g_strdup_printf (_ ("Your changes are not saved. %s"), cause);
  put_up (self, &self->of_saving, GTK_MESSAGE_WARNING, text, _ ("_Retry"), "capture.save");
  if (!plb_document_is_stale (document) && g_file_query_exists (plb_document_get_file (document), NULL))
    add_button (self->of_saving, _ ("Save a _Copy…"), "capture.save-copy");
}

void
plb_notices_update (PlbNotices *self, PlbDocument *document)
{
  PlbCapture *capture = plb_document_get_capture (document);

  if (!plb_document_is_live (document) && capture != self->told_capture)
    {
      PlbCaptureInfo info = plb_capture_get_info (capture);

      /* A bar that the user has closed stays closed when the file is read again. */
      if (self->of_target == NULL)
        tell_of_target (self, capture, &info);
      take_down (self, &self->of_cut);
      tell_of_cut (self, document, &info);
      self->told_capture = capture;
    }
  tell_of_saving (self, document);
}

void
plb_notices_set_remark (PlbNotices *self, const char *text)
{
  take_down (self, &self->remark);
  if (text != NULL)
    put_up (self, &self->remark, GTK_MESSAGE_INFO, text, NULL, NULL);
}

static void
plb_notices_finalize (GObject *object)
{
  g_free (PLB_NOTICES (object)->told_save_error);
  G_OBJECT_CLASS (plb_notices_parent_class)->finalize (object);
}

static void
plb_notices_class_init (PlbNoticesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_notices_finalize;
}

static void
plb_notices_init (PlbNotices *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}
