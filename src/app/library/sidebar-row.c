#include "config.h"

#include "app/library/sidebar-row.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "app/library/file-actions.h"
#include "catalog/units.h"

struct _PlbSidebarRow
{
  GtkListBoxRow parent_instance;

  GtkLabel *title;
  GtkLabel *subject;
  GtkLabel *timing;
  GtkLabel *flag;
  GtkMenuButton *menu_button;
  GMenuModel *menu;

  PlbEntry *entry;
  PlbLibrary *library;
};

G_DEFINE_FINAL_TYPE (PlbSidebarRow, plb_sidebar_row, GTK_TYPE_LIST_BOX_ROW)

static void
on_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlbSidebarRow *self = PLB_SIDEBAR_ROW (widget);
  /* The list outlives the row, which most of these replace. */
  GtkWidget *list = gtk_widget_get_parent (widget);

  if (g_str_equal (action, "entry.open"))
    gtk_widget_activate (widget);
  else if (g_str_equal (action, "entry.rename"))
    plb_file_rename (list, self->library, self->entry->file);
  else if (g_str_equal (action, "entry.reveal"))
    plb_file_reveal (list, self->entry->file);
  else if (g_str_equal (action, "entry.trash"))
    plb_file_trash (list, self->library, self->entry->file);
  else if (g_str_equal (action, "entry.forget"))
    plb_library_forget (self->library, self->entry->file);
  else
    gtk_menu_button_popup (self->menu_button);
}

/* Hundreds of rows with a popover each would slow the start. */
static void
create_menu (GtkMenuButton *button, gpointer user_data)
{
  PlbSidebarRow *self = user_data;

  if (gtk_menu_button_get_menu_model (button) != NULL)
    return;
  gtk_menu_button_set_menu_model (button, self->menu);
  /* The row's tooltip would cover the menu. */
  g_object_bind_property (gtk_menu_button_get_popover (button), "visible", self, "has-tooltip",
                          G_BINDING_INVERT_BOOLEAN);
}

static void
on_secondary_click (PlbSidebarRow *self)
{
  gtk_menu_button_popup (self->menu_button);
}

static void
plb_sidebar_row_finalize (GObject *object)
{
  g_object_unref (PLB_SIDEBAR_ROW (object)->entry);
  g_object_unref (PLB_SIDEBAR_ROW (object)->library);
  G_OBJECT_CLASS (plb_sidebar_row_parent_class)->finalize (object);
}

static void
plb_sidebar_row_class_init (PlbSidebarRowClass *klass)
{
  static const char *const actions[]
      = { "entry.open", "entry.rename", "entry.reveal", "entry.trash", "entry.forget", "entry.menu" };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_sidebar_row_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i], NULL, on_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F2, 0, "entry.rename", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Menu, 0, "entry.menu", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, "entry.menu", NULL);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/sidebar-row.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, title);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, subject);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, timing);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, flag);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebarRow, menu);
  gtk_widget_class_bind_template_callback (widget_class, on_secondary_click);
}

/* On release, since a held key would repeat, and go on down the list. */
static void
on_key_released (GtkWidget *row, guint key, guint code, GdkModifierType modifiers)
{
  if (key == GDK_KEY_Delete && (modifiers & gtk_accelerator_get_default_mod_mask ()) == 0)
    gtk_widget_activate_action (row, "entry.trash", NULL);
}

static void
plb_sidebar_row_init (PlbSidebarRow *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (keys, "key-released", G_CALLBACK (on_key_released), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->menu_button, create_menu, self, NULL);
}

static void
show_text (GtkLabel *label, const char *first, const char *second, GString *spoken)
{
  g_autofree char *text = g_strjoin (first[0] != '\0' && second[0] != '\0' ? " · " : "", first, second, NULL);

  gtk_label_set_text (label, text);
  gtk_widget_set_visible (GTK_WIDGET (label), text[0] != '\0');
  if (text[0] != '\0')
    g_string_append_printf (spoken, "%s\n", text);
}

static void
describe_entry (PlbSidebarRow *self, PlbEntry *entry)
{
  static const struct
  {
    const char *text;
    const char *css_class;
  } flags[] = {
    [PLB_ENTRY_COMPLETE] = { NULL, "dim-label" },
    [PLB_ENTRY_INCOMPLETE] = { N_ ("Incomplete"), "warning" },
    [PLB_ENTRY_RECORDING] = { N_ ("Recording"), "error" },
    [PLB_ENTRY_UNREADABLE] = { N_ ("Cannot be read"), "warning" },
    [PLB_ENTRY_MISSING] = { N_ ("File not found"), "warning" },
  };
  gboolean has_duration = entry->state == PLB_ENTRY_COMPLETE || entry->state == PLB_ENTRY_INCOMPLETE;
  g_autofree char *duration = has_duration ? plb_format_duration (entry->duration_ns) : g_strdup ("");
  /* Translators: the time of day of a capture; see g_date_time_format(). */
  g_autofree char *time = entry->date != NULL ? g_date_time_format (entry->date, _ ("%H:%M")) : NULL;
  g_autofree char *place = g_file_get_parse_name (entry->file);
  g_autoptr (GString) spoken = g_string_new (NULL);

  gtk_label_set_text (self->title, entry->title);
  show_text (self->subject, entry->target, entry->device, spoken);
  show_text (self->timing, time != NULL ? time : "", duration, spoken);
  show_text (self->flag, flags[entry->state].text != NULL ? _ (flags[entry->state].text) : "", "", spoken);
  gtk_widget_add_css_class (GTK_WIDGET (self->flag), flags[entry->state].css_class);

  g_string_append (spoken, place);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), spoken->str);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, entry->title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, spoken->str, -1);
}

GtkWidget *
plb_sidebar_row_new (PlbEntry *entry, PlbLibrary *library)
{
  PlbSidebarRow *self = g_object_new (PLB_TYPE_SIDEBAR_ROW, NULL);
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean exists = entry->state != PLB_ENTRY_MISSING;
  gboolean at_rest = entry->state != PLB_ENTRY_RECORDING;

  self->entry = g_object_ref (entry);
  self->library = g_object_ref (library);
  describe_entry (self, entry);
  gtk_widget_action_set_enabled (widget, "entry.reveal", exists);
  gtk_widget_action_set_enabled (widget, "entry.rename", exists && at_rest);
  gtk_widget_action_set_enabled (widget, "entry.trash", exists && at_rest);
  gtk_widget_action_set_enabled (widget, "entry.forget", at_rest);
  return widget;
}

PlbEntry *
plb_sidebar_row_get_entry (PlbSidebarRow *self)
{
  return self->entry;
}
