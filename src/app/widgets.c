#include "config.h"

#include "app/widgets.h"

#include <glib/gi18n.h>

#include "app/library/chooser.h"

void
plb_class_add_signal (gpointer klass, const char *name)
{
  g_signal_new (name, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void
plb_class_add_signal_with (gpointer klass, const char *name, GType argument)
{
  g_signal_new (name, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                argument);
}

void
plb_set_accessible_name (gpointer widget, const char *name)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *
plb_row_button_new (const char *icon, const char *tooltip)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "has-frame", FALSE, "valign",
                                    GTK_ALIGN_CENTER, "tooltip-text", tooltip, NULL);

  plb_set_accessible_name (button, tooltip);
  return button;
}

/* Returns: (transfer full) (nullable): the words on a row or a button */
static char *
dup_caption (GtkWidget *widget)
{
  const char *caption = NULL;
  gboolean has_mnemonic = FALSE;
  GString *plain;

  if (ADW_IS_PREFERENCES_ROW (widget))
    caption = adw_preferences_row_get_title (ADW_PREFERENCES_ROW (widget));
  else if (GTK_IS_BUTTON (widget))
    caption = gtk_button_get_label (GTK_BUTTON (widget));
  else if (GTK_IS_CHECK_BUTTON (widget))
    caption = gtk_check_button_get_label (GTK_CHECK_BUTTON (widget));
  if (caption == NULL || caption[0] == '\0')
    return NULL;

  plain = g_string_new (caption);
  g_object_get (widget, "use-underline", &has_mnemonic, NULL);
  if (has_mnemonic)
    g_string_replace (plain, "_", "", 1);
  return g_string_free (plain, FALSE);
}

static void
name_after (GtkWidget *widget, const char *outer_caption)
{
  g_autofree char *own_caption = dup_caption (widget);
  const char *caption = own_caption != NULL ? own_caption : outer_caption;
  gboolean borrows = GTK_IS_LIST_BOX_ROW (widget) || GTK_IS_SWITCH (widget) || GTK_IS_CHECK_BUTTON (widget)
                     || GTK_IS_SPIN_BUTTON (widget);

  if (own_caption != NULL || (caption != NULL && borrows))
    {
      gtk_accessible_reset_relation (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
      plb_set_accessible_name (widget, caption);
    }
  for (GtkWidget *at = gtk_widget_get_first_child (widget); at != NULL; at = gtk_widget_get_next_sibling (at))
    name_after (at, caption);
}

void
plb_name_controls (gpointer widget)
{
  name_after (widget, NULL);
}

void
plb_row_set_subtitle (gpointer row, const char *text)
{
  adw_preferences_row_set_use_markup (row, FALSE);
  adw_action_row_set_subtitle (row, text != NULL ? text : "");
}

void
plb_status_page_set_text (AdwStatusPage *page, const char *title, const char *description)
{
  g_autofree char *markup = description != NULL ? g_markup_escape_text (description, -1) : NULL;

  adw_status_page_set_title (page, title);
  adw_status_page_set_description (page, markup);
}

void
plb_stack_show_only (GtkStack *stack, const char *name)
{
  GtkWidget *page = gtk_stack_get_child_by_name (stack, name);

  gtk_widget_set_visible (page, TRUE);
  gtk_stack_set_visible_child (stack, page);
  for (GtkWidget *at = gtk_widget_get_first_child (GTK_WIDGET (stack)); at != NULL;
       at = gtk_widget_get_next_sibling (at))
    gtk_widget_set_visible (at, at == page);
}

void
plb_label_show_text (GtkLabel *label, const char *text)
{
  gtk_label_set_text (label, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL);
}

void
plb_editable_set_text (gpointer editable, const char *text)
{
  gtk_editable_set_text (editable, text != NULL ? text : "");
}

char *
plb_editable_dup_stripped (gpointer editable)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (editable)));

  return text[0] != '\0' ? g_steal_pointer (&text) : NULL;
}

void
plb_field_set_invalid (gpointer field, gboolean invalid)
{
  (invalid ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (field, "error");
  gtk_accessible_update_state (field, GTK_ACCESSIBLE_STATE_INVALID,
                               invalid ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
}

GtkLabel *
plb_list_label_new (const char *style)
{
  GtkLabel *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0f, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "single-line-mode", TRUE, NULL);

  if (style != NULL)
    gtk_widget_add_css_class (GTK_WIDGET (label), style);
  return label;
}

static gboolean
leave_list (GtkWidget *list, GVariant *unused, gpointer direction)
{
  gtk_widget_set_can_focus (list, FALSE);
  g_signal_emit_by_name (gtk_widget_get_root (list), "move-focus", GPOINTER_TO_INT (direction));
  gtk_widget_set_can_focus (list, TRUE);
  return TRUE;
}

static gboolean
enter_list (GtkWidget *search, GVariant *unused, gpointer list)
{
  return gtk_widget_get_mapped (list) && gtk_widget_child_focus (list, GTK_DIR_TAB_FORWARD);
}

void
plb_catch_key (GtkWidget *widget, const char *trigger, GtkShortcutFunc callback, gpointer data)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller),
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (trigger),
                                                          gtk_callback_action_new (callback, data, NULL)));
  gtk_widget_add_controller (widget, controller);
}

void
plb_list_set_up_keys (GtkListView *list, GtkWidget *search)
{
  plb_catch_key (GTK_WIDGET (list), "Tab", leave_list, GINT_TO_POINTER (GTK_DIR_TAB_FORWARD));
  plb_catch_key (GTK_WIDGET (list), "<Shift>Tab", leave_list, GINT_TO_POINTER (GTK_DIR_TAB_BACKWARD));
  if (search != NULL)
    plb_catch_key (search, "Down", enter_list, list);
}

AdwToast *
plb_show_toast (gpointer widget, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast = adw_toast_new (markup);

  /* The latest one matters most: an Undo must belong to the last change. */
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY)),
                               toast);
  return toast;
}

void
plb_show_error (gpointer widget, const char *heading, const GError *error)
{
  GtkWidget *dialog
      = adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)), heading, error->message);

  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  plb_name_controls (dialog);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
plb_copy_text (gpointer widget, const char *text, const char *toast)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  plb_show_toast (widget, toast);
}

static void
on_chooser_response (GtkFileChooser *chooser, int response, gpointer owner)
{
  PlbPathFunc on_chosen = (PlbPathFunc) g_object_get_data (G_OBJECT (chooser), "on-chosen");
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL)
    on_chosen (owner, g_file_peek_path (file));
  else if (file != NULL)
    {
      g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                                                      _ ("Choose a place on this computer."));

      plb_show_error (owner, _ ("Cannot Use a Remote Location"), error);
    }
  g_object_set_data (owner, "chooser", NULL);
}

void
plb_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, const char *start,
                 PlbPathFunc on_chosen)
{
  GtkFileChooserNative *chooser
      = gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);

  /* GTK holds no reference to a native dialog. */
  g_object_set_data_full (owner, "chooser", chooser, g_object_unref);
  g_object_set_data (G_OBJECT (chooser), "on-chosen", (gpointer) on_chosen);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chooser_response), owner);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  if (start != NULL && action == GTK_FILE_CHOOSER_ACTION_SAVE)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), start);
  else if (start != NULL)
    {
      g_autoptr (GFile) folder = g_file_new_for_path (start);

      gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (chooser), folder, NULL);
    }
  plb_chooser_show (chooser);
}

void
plb_present_over (gpointer dialog, gpointer widget)
{
  gtk_window_set_transient_for (dialog, GTK_WINDOW (gtk_widget_get_root (widget)));
  gtk_window_present (dialog);
}
