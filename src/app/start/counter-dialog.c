#include "config.h"

#include "app/start/counter-dialog.h"

#include <glib/gi18n.h>

#include "app/menus.h"
#include "app/start/counter-tree.h"
#include "app/start/template-dialog.h"
#include "app/widgets.h"
#include "catalog/template.h"
#include "record/gpu-offers.h"

struct _PlbCounterDialog
{
  AdwWindow parent_instance;

  GtkWidget *save;
  AdwToastOverlay *toasts;
  GtkEditable *search;
  GtkCheckButton *available_only;
  PlbCounterTree *offered;
  GtkMenuButton *templates_button;
  GtkLabel *heading;
  PlbCounterTree *collected;
  GtkLabel *detail_title;
  GtkLabel *detail_id;
  GtkLabel *detail_text;
  GtkLabel *detail_reason;

  PlbCounterSet *set;
  PlbSampling sampling;
  AdwToast *undo_toast; /* weak */
  GStrv undo_ids;
  GPtrArray *undo_derived;
};

G_DEFINE_FINAL_TYPE (PlbCounterDialog, plb_counter_dialog, ADW_TYPE_WINDOW)

static void
on_set_changed (PlbCounterDialog *self)
{
  static const char *const need_counters[]
      = { "counters.clear", "counters.save-template", "counters.export" };
  guint size = plb_counter_set_get_size (self->set);
  guint n_derived = plb_counter_set_get_derived (self->set)->len;
  g_autofree char *heading
      = n_derived > 0 ? g_strdup_printf (ngettext ("Events to Collect (%u, and %u derived)",
                                                   "Events to Collect (%u, and %u derived)", n_derived),
                                         size, n_derived)
                      : g_strdup_printf (_ ("Events to Collect (%u)"), size);

  gtk_label_set_text (self->heading, heading);
  gtk_widget_set_sensitive (self->save, size + n_derived > 0);
  for (gsize i = 0; i < G_N_ELEMENTS (need_counters); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_counters[i], size + n_derived > 0);

  /* Undoing now would take this change away too. */
  if (self->undo_toast != NULL)
    adw_toast_dismiss (self->undo_toast);
  g_clear_weak_pointer (&self->undo_toast);
}

static void
on_undo (PlbCounterDialog *self)
{
  g_clear_weak_pointer (&self->undo_toast);
  plb_counter_set_replace (self->set, (const char *const *) self->undo_ids);
  plb_counter_set_replace_derived (self->set, self->undo_derived);
}

/* Notes what Undo goes back to. */
static void
remember (PlbCounterDialog *self)
{
  g_strfreev (self->undo_ids);
  g_clear_pointer (&self->undo_derived, g_ptr_array_unref);
  self->undo_ids = plb_counter_set_dup_ids (self->set);
  self->undo_derived = g_ptr_array_ref (plb_counter_set_get_derived (self->set));
}

static void
offer_undo (PlbCounterDialog *self, const char *text)
{
  g_set_weak_pointer (&self->undo_toast, plb_show_toast (self->toasts, text));
  adw_toast_set_button_label (self->undo_toast, _ ("_Undo"));
  adw_toast_set_timeout (self->undo_toast, 10);
  g_signal_connect_object (self->undo_toast, "button-clicked", G_CALLBACK (on_undo), self, G_CONNECT_SWAPPED);
}

static void
add_template (gpointer owner, const char *name_or_path)
{
  PlbCounterDialog *self = owner;
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbTemplate) template = plb_template_load (name_or_path, &error);
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (GStrv) missing = NULL;
  guint n_added, n_missing;

  if (template == NULL)
    {
      plb_show_error (self, _ ("Could Not Read the Template"), error);
      return;
    }

  remember (self);
  n_added = plb_counter_set_add_derived (self->set, template->derived);
  missing = plb_counter_set_explain_missing (self->set, (const char *const *) template->counters);
  n_missing = g_strv_length (missing);
  n_added += plb_counter_set_add (self->set, (const char *const *) template->counters);
  g_string_printf (text, ngettext ("Added %u counter", "Added %u counters", n_added), n_added);
  if (n_missing > 0)
    /* Translators: follows "Added 62 counters". */
    g_string_append_printf (text, ngettext ("; %u unavailable", "; %u unavailable", n_missing), n_missing);
  if (n_added > 0 || !plb_counter_set_derived_equal (self->set, self->undo_derived))
    offer_undo (self, text->str);
  else
    plb_show_toast (self->toasts, text->str);
}

static void
on_add_template (GtkWidget *widget, const char *action, GVariant *name)
{
  add_template (widget, g_variant_get_string (name, NULL));
}

static void
list_templates (PlbCounterDialog *self)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  plb_menu_add_templates (menu, "counters.add-template",
                          plb_offers_get_family (plb_counter_set_get_offers (self->set)));
  gtk_menu_button_set_menu_model (self->templates_button, G_MENU_MODEL (menu));
}

static void
on_clear (GtkWidget *widget, const char *action, GVariant *unused)
{
  PlbCounterDialog *self = PLB_COUNTER_DIALOG (widget);

  remember (self);
  plb_counter_set_replace_derived (self->set, NULL);
  plb_counter_set_replace (self->set, NULL);
  offer_undo (self, _ ("Removed all counters"));
}

static void
on_template_saved (PlbCounterDialog *self, const char *title)
{
  g_autofree char *text = g_strdup_printf (_ ("Saved the template “%s”"), title);

  list_templates (self);
  plb_show_toast (self->toasts, text);
  g_signal_emit_by_name (self, "template-saved");
}

static void
on_save_template (GtkWidget *widget, const char *action, GVariant *unused)
{
  PlbCounterSet *set = PLB_COUNTER_DIALOG (widget)->set;
  g_auto (GStrv) ids = plb_counter_set_dup_ids (set);
  GtkWindow *dialog
      = plb_template_dialog_new (GTK_WINDOW (widget), (const char *const *) ids,
                                 plb_counter_set_get_derived (set), &PLB_COUNTER_DIALOG (widget)->sampling);

  g_signal_connect_object (dialog, "saved", G_CALLBACK (on_template_saved), widget, G_CONNECT_SWAPPED);
  gtk_window_present (dialog);
}

static void
on_import (GtkWidget *widget, const char *action, GVariant *unused)
{
  plb_choose_file (widget, _ ("Import Counters"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, add_template);
}

static void
export_to (gpointer owner, const char *path)
{
  PlbCounterDialog *self = owner;
  g_auto (GStrv) ids = plb_counter_set_dup_ids (self->set);
  g_autofree char *title = g_filename_display_basename (path);
  g_autofree char *text = g_strdup_printf (_ ("Exported to “%s”"), title);
  g_autoptr (GError) error = NULL;
  char *suffix = strrchr (title, '.');

  if (suffix != NULL && suffix != title)
    *suffix = '\0';
  /* The chooser has asked about replacing. */
  if (plb_template_save (path, title, (const char *const *) ids, plb_counter_set_get_derived (self->set),
                         &self->sampling, TRUE, &error))
    plb_show_toast (self->toasts, text);
  else
    plb_show_error (self, _ ("Could Not Export the Counters"), error);
}

static void
on_export (GtkWidget *widget, const char *action, GVariant *unused)
{
  plb_choose_file (widget, _ ("Export Counters"), GTK_FILE_CHOOSER_ACTION_SAVE, "counters.json", export_to);
}

static void
on_search (GtkWidget *widget, const char *action, GVariant *unused)
{
  gtk_widget_grab_focus (GTK_WIDGET (PLB_COUNTER_DIALOG (widget)->search));
}

static void
on_filter_changed (PlbCounterDialog *self)
{
  plb_counter_tree_filter (self->offered, gtk_editable_get_text (self->search),
                           gtk_check_button_get_active (self->available_only));
}

static void
on_search_stopped (PlbCounterDialog *self)
{
  if (gtk_editable_get_text (self->search)[0] != '\0')
    gtk_editable_set_text (self->search, "");
  else
    gtk_window_close (GTK_WINDOW (self));
}

static void
on_pointed (PlbCounterDialog *self, const PlbCounterOffer *offer)
{
  gtk_label_set_text (self->detail_title, offer->title);
  gtk_label_set_text (self->detail_id, offer->id);
  gtk_label_set_text (self->detail_text, offer->description);
  plb_label_show_text (self->detail_reason, offer->available ? NULL : offer->reason);
}

static void
on_save (PlbCounterDialog *self)
{
  g_signal_emit_by_name (self, "chosen", self->set);
  gtk_window_close (GTK_WINDOW (self));
}

static void
plb_counter_dialog_finalize (GObject *object)
{
  PlbCounterDialog *self = PLB_COUNTER_DIALOG (object);

  g_clear_weak_pointer (&self->undo_toast);
  g_strfreev (self->undo_ids);
  g_clear_pointer (&self->undo_derived, g_ptr_array_unref);
  g_object_unref (self->set);
  G_OBJECT_CLASS (plb_counter_dialog_parent_class)->finalize (object);
}

static void
plb_counter_dialog_class_init (PlbCounterDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_counter_dialog_finalize;
  plb_class_add_signal_with (klass, "chosen", PLB_TYPE_COUNTER_SET);
  plb_class_add_signal (klass, "template-saved");
  gtk_widget_class_install_action (widget_class, "counters.add-template", "s", on_add_template);
  gtk_widget_class_install_action (widget_class, "counters.clear", NULL, on_clear);
  gtk_widget_class_install_action (widget_class, "counters.save-template", NULL, on_save_template);
  gtk_widget_class_install_action (widget_class, "counters.import", NULL, on_import);
  gtk_widget_class_install_action (widget_class, "counters.export", NULL, on_export);
  gtk_widget_class_install_action (widget_class, "counters.search", NULL, on_search);
  g_type_ensure (PLB_TYPE_COUNTER_TREE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/counter-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, save);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, toasts);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, search);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, available_only);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, offered);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, templates_button);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, heading);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, collected);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, detail_title);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, detail_id);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, detail_text);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterDialog, detail_reason);
  gtk_widget_class_bind_template_callback (widget_class, on_save);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_pointed);
}

static void
plb_counter_dialog_init (PlbCounterDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  gtk_window_set_focus (GTK_WINDOW (self), GTK_WIDGET (gtk_editable_get_delegate (self->search)));
}

GtkWindow *
plb_counter_dialog_new (GPtrArray *offers, const char *const *patterns, const GPtrArray *derived,
                        const PlbSampling *sampling)
{
  PlbCounterDialog *self = g_object_new (PLB_TYPE_COUNTER_DIALOG, NULL);

  self->sampling = *sampling;
  self->set = plb_counter_set_new (offers);
  list_templates (self);
  g_signal_connect_object (self->set, "changed", G_CALLBACK (on_set_changed), self, G_CONNECT_SWAPPED);
  plb_counter_set_replace (self->set, patterns);
  plb_counter_set_replace_derived (self->set, derived);
  plb_counter_tree_show_offered (self->offered, self->set, GTK_WIDGET (self->search));
  plb_counter_tree_show_chosen (self->collected, self->set);
  return GTK_WINDOW (self);
}
