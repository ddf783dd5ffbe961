#include "config.h"

#include "app/details/thread-chooser.h"

#include <glib/gi18n.h>

#include "app/details/profile-captions.h"
#include "app/menus.h"
#include "app/widgets.h"
#include "catalog/units.h"

/* A menu makes a widget for each item. */
#define MAX_ITEMS 100
#define LABEL_CHARS 20

struct _PlbThreadChooser
{
  AdwBin parent_instance;

  GtkMenuButton *button;
  GtkLabel *label;
  GSimpleAction *action; /* its state is the thread, or "" */
  char *thread;          /* nullable */
  PlbProfile *profile;   /* nullable */
};

G_DEFINE_FINAL_TYPE (PlbThreadChooser, plb_thread_chooser, ADW_TYPE_BIN)

static void
show_label (PlbThreadChooser *self, const char *text)
{
  g_autofree char *name = g_strdup_printf (_ ("Thread: %s"), text);

  gtk_label_set_text (self->label, text);
  plb_set_accessible_name (self->button, name);
}

/* A thread keeps its label in a range that lacks it. */
static void
look_up_label (PlbThreadChooser *self)
{
  g_autoptr (GArray) choices
      = self->profile != NULL && self->thread != NULL ? plb_caption_threads (self->profile) : NULL;

  for (guint i = 0; choices != NULL && i < choices->len; i++)
    if (g_str_equal (g_array_index (choices, PlbThreadChoice, i).thread, self->thread))
      show_label (self, g_array_index (choices, PlbThreadChoice, i).label);
}

void
plb_thread_chooser_set_profile (PlbThreadChooser *self, PlbProfile *profile)
{
  if (g_set_object (&self->profile, profile))
    look_up_label (self);
}

void
plb_thread_chooser_set (PlbThreadChooser *self, const char *thread)
{
  if (g_strcmp0 (thread, self->thread) == 0)
    return;

  g_autofree char *label
      = thread != NULL ? g_strdup_printf (_ ("Thread %s"), thread) : g_strdup (_ ("All Threads"));

  g_free (self->thread);
  self->thread = g_strdup (thread);
  g_simple_action_set_state (self->action, g_variant_new_string (thread != NULL ? thread : ""));
  show_label (self, label);
  look_up_label (self);
  g_signal_emit_by_name (self, "changed");
}

const char *
plb_thread_chooser_get (PlbThreadChooser *self)
{
  return self->thread;
}

const char *
plb_thread_chooser_get_label (PlbThreadChooser *self)
{
  return gtk_label_get_text (self->label);
}

static void
on_chosen (PlbThreadChooser *self, GVariant *value)
{
  const char *thread = g_variant_get_string (value, NULL);

  plb_thread_chooser_set (self, thread[0] != '\0' ? thread : NULL);
}

static void
fill_menu (GtkMenuButton *button, gpointer user_data)
{
  PlbThreadChooser *self = user_data;
  g_autoptr (GArray) choices = self->profile != NULL ? plb_caption_threads (self->profile) : NULL;
  g_autoptr (GMenu) menu = g_menu_new ();
  guint n_choices = choices != NULL ? choices->len : 0;

  plb_menu_add_text (menu, _ ("All Threads"), "thread.choose", "");

  GMenu *section = plb_menu_add_section (
      menu, n_choices > MAX_ITEMS ? _ ("The busiest; choose others in Threads") : NULL);

  for (guint i = 0; i < MIN (n_choices, MAX_ITEMS); i++)
    {
      const PlbThreadChoice *choice = &g_array_index (choices, PlbThreadChoice, i);
      g_autofree char *share = plb_format_value ("%", FALSE, choice->percent);
      g_autofree char *text = g_strdup_printf ("%s · %s", choice->label, share);

      plb_menu_add_text (section, text, "thread.choose", choice->thread);
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
plb_thread_chooser_finalize (GObject *object)
{
  PlbThreadChooser *self = PLB_THREAD_CHOOSER (object);

  g_object_unref (self->action);
  g_clear_object (&self->profile);
  g_free (self->thread);
  G_OBJECT_CLASS (plb_thread_chooser_parent_class)->finalize (object);
}

static void
plb_thread_chooser_class_init (PlbThreadChooserClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_thread_chooser_finalize;
  plb_class_add_signal (klass, "changed");
}

static void
plb_thread_chooser_init (PlbThreadChooser *self)
{
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  self->action = g_simple_action_new_stateful ("choose", G_VARIANT_TYPE_STRING, g_variant_new_string (""));
  g_signal_connect_object (self->action, "change-state", G_CALLBACK (on_chosen), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (self->action));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "thread", G_ACTION_GROUP (actions));

  self->label = plb_list_label_new (NULL);
  gtk_label_set_max_width_chars (self->label, LABEL_CHARS);
  self->button
      = g_object_new (GTK_TYPE_MENU_BUTTON, "child", self->label, "always-show-arrow", TRUE, "has-frame",
                      FALSE, "tooltip-text", _ ("Choose a Thread"), "focus-on-click", FALSE, NULL);
  gtk_menu_button_set_create_popup_func (self->button, fill_menu, self, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->button));
  show_label (self, _ ("All Threads"));
}

PlbThreadChooser *
plb_thread_chooser_new (void)
{
  return g_object_new (PLB_TYPE_THREAD_CHOOSER, NULL);
}
