/* The actions on a capture view as a whole, and what all of its actions share. */
#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/capture-view-private.h"
#include "app/capture/timeline-input.h"
#include "app/messages.h"
#include "app/widgets.h"

#define UNDO_SECONDS 10

void
plb_capture_view_add_actions (PlbCaptureView *self, const PlbCaptureAction *actions, gsize n_actions)
{
  for (gsize i = 0; i < n_actions; i++)
    {
      g_autoptr (GSimpleAction) action
          = g_simple_action_new (actions[i].name, (const GVariantType *) actions[i].parameter_type);

      g_signal_connect_object (action, "activate", G_CALLBACK (actions[i].run), self, G_CONNECT_SWAPPED);
      g_action_map_add_action (self->actions, G_ACTION (action));
    }
}

void
plb_capture_view_enable (PlbCaptureView *self, const char *action, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, action)), enabled);
}

static void
forget_toast (PlbCaptureView *self, AdwToast *toast)
{
  if (toast == self->edit_toast)
    g_clear_weak_pointer (&self->edit_toast);
}

void
plb_capture_view_dismiss_toast (PlbCaptureView *self)
{
  if (self->edit_toast != NULL)
    adw_toast_dismiss (self->edit_toast);
}

AdwToast *
plb_capture_view_toast (PlbCaptureView *self, const char *text)
{
  plb_capture_view_dismiss_toast (self);
  g_set_weak_pointer (&self->edit_toast, plb_show_toast (self, text));
  g_signal_connect_object (self->edit_toast, "dismissed", G_CALLBACK (forget_toast), self, G_CONNECT_SWAPPED);
  return self->edit_toast;
}

static void
on_undo_clicked (PlbCaptureView *self, AdwToast *toast)
{
  /* The click dismisses it. */
  forget_toast (self, toast);
  plb_document_undo (self->document);
}

void
plb_capture_view_offer_undo (PlbCaptureView *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;
  AdwToast *toast;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  toast = plb_capture_view_toast (self, text);
  adw_toast_set_button_label (toast, _ ("Undo"));
  adw_toast_set_timeout (toast, UNDO_SECONDS);
  g_signal_connect_object (toast, "button-clicked", G_CALLBACK (on_undo_clicked), self, G_CONNECT_SWAPPED);
}

static void
undo (PlbCaptureView *self, GVariant *unused)
{
  if (!plb_document_undo (self->document))
    plb_capture_view_toast (self, _ ("Nothing to undo"));
}

static void
redo (PlbCaptureView *self, GVariant *unused)
{
  if (!plb_document_redo (self->document))
    plb_capture_view_toast (self, _ ("Nothing to redo"));
}

static void
save (PlbCaptureView *self, GVariant *unused)
{
  plb_document_save (self->document);
}

static void
on_copy_chosen (gpointer owner, const char *path)
{
  plb_document_save_copy (PLB_CAPTURE_VIEW (owner)->document, path);
}

static void
save_copy (PlbCaptureView *self, GVariant *unused)
{
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (self->document));
  /* Translators: a capture's name, then “.plumb”. */
  g_autofree char *name = g_strdup_printf (_ ("%s (copy)%s"), title, PLB_CAPTURE_SUFFIX);

  plb_choose_file (self, _ ("Save a Copy"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_copy_chosen);
}

static void
zoom_in (PlbCaptureView *self, GVariant *unused)
{
  plb_viewport_zoom (&plb_capture_view_get_timeline (self)->viewport, PLB_ZOOM_STEP);
  plb_timeline_view_refresh (self->view);
}

static void
zoom_out (PlbCaptureView *self, GVariant *unused)
{
  plb_viewport_zoom (&plb_capture_view_get_timeline (self)->viewport, 1 / PLB_ZOOM_STEP);
  plb_timeline_view_refresh (self->view);
}

static void
fit (PlbCaptureView *self, GVariant *unused)
{
  plb_viewport_fit (&plb_capture_view_get_timeline (self)->viewport);
  plb_timeline_view_refresh (self->view);
}

static void
fit_selection (PlbCaptureView *self, GVariant *unused)
{
  plb_timeline_fit_selection (plb_capture_view_get_timeline (self));
  plb_timeline_view_refresh (self->view);
}

static void
toggle_details (PlbCaptureView *self, GVariant *unused)
{
  gtk_toggle_button_set_active (self->details_toggle, !gtk_toggle_button_get_active (self->details_toggle));
}

static void
show_log (PlbCaptureView *self, GVariant *unused)
{
  plb_details_panel_show_end (self->details, &plb_log_view);
  gtk_toggle_button_set_active (self->details_toggle, TRUE);
}

static void
profile_thread (PlbCaptureView *self, GVariant *tid)
{
  plb_details_panel_show_thread (self->details, g_variant_get_int32 (tid));
  gtk_toggle_button_set_active (self->details_toggle, TRUE);
}

void
plb_view_actions_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "undo", undo },
    { "redo", redo },
    { "save", save },
    { "save-copy", save_copy },
    { "zoom-in", zoom_in },
    { "zoom-out", zoom_out },
    { "fit", fit },
    { "fit-selection", fit_selection },
    { "details", toggle_details },
    { "show-log", show_log },
    { "profile-thread", profile_thread, "i" },
  };

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
}
