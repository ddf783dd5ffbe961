/* The menu of the chosen function or thread, which leads to the other pages. */
#include "config.h"

#include <glib/gi18n.h>

#include "app/details/details-private.h"
#include "app/menus.h"

#define MAX_NAME_CHARS 40

static void
add_function_items (PlbDetailsPanel *self, GMenu *menu)
{
  const char *function = plb_profile_pane_get_function (self->profile);
  const PlbProfilePageInterface *page;

  if (function == NULL)
    return;

  g_autofree char *start = g_utf8_substring (function, 0, MIN (g_utf8_strlen (function, -1), MAX_NAME_CHARS));
  g_autofree char *heading = g_strconcat (start, strlen (start) < strlen (function) ? "…" : "", NULL);
  GMenu *section = plb_menu_add_section (menu, heading);

  for (guint i = 0; (page = plb_profile_pane_get_page (self->profile, i)) != NULL; i++)
    if (page != plb_details_get_page (self))
      {
        g_autofree char *label = g_strdup_printf (_ ("Show in %s"), _ (page->title));

        plb_menu_add_text (section, label, "details.show-page", page->name);
      }
  plb_menu_add (plb_menu_add_section (menu, NULL), _ ("_Copy Name"), "details.copy-function", NULL);
}

/* Returns: the id in the chosen row, if the table has threads' ids; else 0 */
static int
get_chosen_thread (PlbDetailsPanel *self)
{
  PlbTableView *table = plb_details_get_table_view (self);
  PlbListing *listing = plb_table_view_get_seat (table).listing;
  const PlbCell *cells = plb_table_view_peek_choice (table);

  for (guint i = 0; cells != NULL && i < plb_table_get_n_columns (listing->table); i++)
    if (g_str_equal (plb_table_get_column (listing->table, i)->key, "tid") && cells[i].is_set)
      return (int) cells[i].integer;
  return 0;
}

void
plb_details_add_thread_item (GMenu *menu, PlbCapture *capture, int tid)
{
  if (tid > 0 && plb_capture_get_info (capture).samples > 0)
    plb_menu_add_for (plb_menu_add_section (menu, NULL), _ ("Show This _Thread’s Profile"),
                      "capture.profile-thread", g_variant_new_int32 (tid));
}

static gboolean
pop_up (PlbDetailsPanel *self, GtkWidget *widget, double x, double y)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  if (plb_details_get_page (self) != NULL)
    add_function_items (self, menu);
  else if (self->shown != NULL)
    plb_details_add_thread_item (menu, self->shown->query.capture, get_chosen_thread (self));
  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) == 0)
    return FALSE;

  g_clear_pointer (&self->menu, gtk_widget_unparent);
  gtk_widget_translate_coordinates (widget, GTK_WIDGET (self), x, y, &x, &y);
  self->menu = plb_menu_new_at (menu, GTK_WIDGET (self), x, y);
  g_signal_connect_object (self->menu, "closed", G_CALLBACK (plb_details_enter), self, G_CONNECT_SWAPPED);
  gtk_popover_popup (GTK_POPOVER (self->menu));
  return TRUE;
}

static void
on_pressed (PlbDetailsPanel *self, int n_presses, double x, double y)
{
  pop_up (self, GTK_WIDGET (self->stack), x, y);
}

static gboolean
on_key (GtkWidget *stack, GVariant *unused, gpointer self)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (stack));

  return pop_up (self, focus, gtk_widget_get_width (focus) / 4.0, gtk_widget_get_height (focus) / 2.0);
}

void
plb_details_menu_set_up (PlbDetailsPanel *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();

  /* Both come after the pages, which choose what was clicked, or have a menu of their own. */
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self->stack), GTK_EVENT_CONTROLLER (click));
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys), gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                                                        gtk_callback_action_new (on_key, self, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self->stack), keys);
}
