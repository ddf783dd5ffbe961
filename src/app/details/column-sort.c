#include "config.h"

#include "app/details/column-sort.h"

#include <glib/gi18n.h>

#include "app/widgets.h"

#define MAX_KEYS 9

struct _PlbColumnSort
{
  GObject parent_instance;

  GtkColumnView *view;
  GPtrArray *columns; /* by the table's index; NULL for one that is not shown */
  GMenu *choices;
  GActionMap *actions;
  PlbSort sort;
};

G_DEFINE_FINAL_TYPE (PlbColumnSort, plb_column_sort, G_TYPE_OBJECT)

/* GTK 4.8 does not tell which header was clicked. So the view's sorter is made to compare two things, the
 * first being us: the column that is asked gives itself away, and a reversed answer shows the direction. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer index)
{
  ((PlbColumnSort *) a)->sort.column = GPOINTER_TO_INT (index);
  return -1;
}

static GSimpleAction *
get_action (PlbColumnSort *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, name));
}

static void
on_sorter_changed (PlbColumnSort *self, GtkSorterChange change, GtkSorter *sorter)
{
  self->sort.column = -1;
  self->sort.descending = gtk_sorter_compare (sorter, self, self->view) == GTK_ORDERING_LARGER;
  g_simple_action_set_state (get_action (self, "column"), g_variant_new_int32 (self->sort.column));
  g_simple_action_set_state (get_action (self, "descending"), g_variant_new_boolean (self->sort.descending));
  g_simple_action_set_enabled (get_action (self, "descending"), self->sort.column >= 0);
  g_signal_emit_by_name (self, "changed");
}

static void
sort_by (PlbColumnSort *self, int index, gboolean descending)
{
  gtk_column_view_sort_by_column (self->view,
                                  (guint) index < self->columns->len ? self->columns->pdata[index] : NULL,
                                  descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void
on_column_chosen (GSimpleAction *action, GVariant *index, gpointer user_data)
{
  PlbColumnSort *self = user_data;

  sort_by (self, g_variant_get_int32 (index), self->sort.descending);
}

static void
on_direction_chosen (GSimpleAction *action, GVariant *descending, gpointer user_data)
{
  PlbColumnSort *self = user_data;

  sort_by (self, self->sort.column, g_variant_get_boolean (descending));
}

/* As a click on the header would. */
static gboolean
on_key (GtkWidget *view, GVariant *unused, gpointer index)
{
  PlbColumnSort *self = g_object_get_data (G_OBJECT (view), "plb-column-sort");

  sort_by (self, GPOINTER_TO_INT (index),
           self->sort.column == GPOINTER_TO_INT (index) && !self->sort.descending);
  return GDK_EVENT_STOP;
}

static void
add_choice (PlbColumnSort *self, const char *title, int index, const char *keys)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (title, NULL);

  g_menu_item_set_action_and_target (item, "sort.column", "i", index);
  if (keys != NULL)
    g_menu_item_set_attribute (item, "accel", "s", keys);
  g_menu_append_item (self->choices, item);
}

void
plb_column_sort_add (PlbColumnSort *self, GtkColumnViewColumn *column, guint index)
{
  g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (note_column, GUINT_TO_POINTER (index), NULL);
  int place = g_menu_model_get_n_items (G_MENU_MODEL (self->choices));
  g_autofree char *keys = place <= MAX_KEYS ? g_strdup_printf ("<Control>%d", place) : NULL;

  gtk_column_view_column_set_sorter (column, GTK_SORTER (sorter));
  g_ptr_array_set_size (self->columns, (int) index);
  g_ptr_array_add (self->columns, column);
  add_choice (self, gtk_column_view_column_get_title (column), (int) index, keys);
  if (keys != NULL)
    plb_catch_key (GTK_WIDGET (self->view), keys, on_key, GUINT_TO_POINTER (index));
}

PlbSort
plb_column_sort_get (PlbColumnSort *self)
{
  return self->sort;
}

void
plb_column_sort_lend_menu (PlbColumnSort *self, GtkMenuButton *button)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (self->choices));
  g_menu_append (menu, _ ("_Descending"), "sort.descending");
  gtk_menu_button_set_menu_model (button, NULL);
  gtk_widget_insert_action_group (GTK_WIDGET (button), "sort", G_ACTION_GROUP (self->actions));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
plb_column_sort_finalize (GObject *object)
{
  PlbColumnSort *self = PLB_COLUMN_SORT (object);

  g_ptr_array_unref (self->columns);
  g_object_unref (self->choices);
  g_object_unref (self->actions);
  G_OBJECT_CLASS (plb_column_sort_parent_class)->finalize (object);
}

static void
plb_column_sort_class_init (PlbColumnSortClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_column_sort_finalize;
  plb_class_add_signal (klass, "changed");
}

static void
plb_column_sort_init (PlbColumnSort *self)
{
  static const GActionEntry entries[] = {
    { "column", NULL, "i", "-1", on_column_chosen },
    { "descending", NULL, NULL, "false", on_direction_chosen },
  };

  self->sort.column = -1;
  self->columns = g_ptr_array_new ();
  self->choices = g_menu_new ();
  self->actions = G_ACTION_MAP (g_simple_action_group_new ());
  g_action_map_add_action_entries (self->actions, entries, G_N_ELEMENTS (entries), self);
  g_simple_action_set_enabled (get_action (self, "descending"), FALSE);
  add_choice (self, _ ("Default Order"), -1, NULL);
}

PlbColumnSort *
plb_column_sort_attach (GtkColumnView *view)
{
  PlbColumnSort *self = g_object_new (PLB_TYPE_COLUMN_SORT, NULL);

  self->view = view;
  g_object_set_data_full (G_OBJECT (view), "plb-column-sort", self, g_object_unref);
  g_signal_connect_object (gtk_column_view_get_sorter (view), "changed", G_CALLBACK (on_sorter_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}
