#include "config.h"

#include "app/details/table-view.h"

#include <glib/gi18n.h>

#include "app/details/places.h"
#include "app/widgets.h"

#define COLUMN_INDEX "plb-column"
#define NUMBER_CHARS 10
/* No cell is wide enough for more, and Pango would lay out all of it. */
#define MAX_CELL_CHARS 500

struct _PlbTableView
{
  AdwBin parent_instance;

  GtkColumnView *columns;
  PlbPlaces *places;
  GHashTable *bound_items; /* GtkListItem */
  PlbTable *table;
  GArray *order;
  PlbSort sort;
  guint wide_column;
};

G_DEFINE_FINAL_TYPE (PlbTableView, plb_table_view, ADW_TYPE_BIN)

static guint sort_changed_signal;

static guint
column_of (gpointer object)
{
  return GPOINTER_TO_UINT (g_object_get_data (object, COLUMN_INDEX));
}

static char *
dup_cell (PlbTableView *self, guint position, guint column)
{
  if (position >= self->order->len)
    return g_strdup ("");
  return plb_table_format_cell (self->table, g_array_index (self->order, guint, position), column);
}

static void
fill_item (PlbTableView *self, GtkListItem *item)
{
  GtkLabel *label = GTK_LABEL (gtk_list_item_get_child (item));
  g_autofree char *text = dup_cell (self, gtk_list_item_get_position (item), column_of (label));

  if (g_utf8_strlen (text, -1) > MAX_CELL_CHARS)
    *g_utf8_offset_to_pointer (text, MAX_CELL_CHARS) = '\0';
  if (!g_str_equal (text, gtk_label_get_text (label)))
    gtk_label_set_text (label, text);
}

static gboolean
on_query_tooltip (GtkLabel *label, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  gtk_tooltip_set_text (tooltip, gtk_label_get_text (label));
  return pango_layout_is_ellipsized (gtk_label_get_layout (label));
}

static void
on_setup (PlbTableView *self, GtkListItem *item, GtkListItemFactory *factory)
{
  GtkWidget *label = GTK_WIDGET (plb_list_label_new (NULL));

  if (plb_table_get_column (self->table, column_of (factory))->type == PLB_COLUMN_TEXT)
    {
      g_object_set (label, "width-chars", column_of (factory) == self->wide_column ? 24 : 8,
                    "max-width-chars", 30, "has-tooltip", TRUE, NULL);
      g_signal_connect (label, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
    }
  else
    {
      g_object_set (label, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_NONE, "width-chars", NUMBER_CHARS,
                    NULL);
      gtk_widget_add_css_class (label, "numeric");
    }
  g_object_set_data (G_OBJECT (label), COLUMN_INDEX, GUINT_TO_POINTER (column_of (factory)));
  gtk_list_item_set_child (item, label);
}

static void
on_bind (PlbTableView *self, GtkListItem *item)
{
  g_hash_table_add (self->bound_items, item);
  fill_item (self, item);
}

static void
on_unbind (PlbTableView *self, GtkListItem *item)
{
  g_hash_table_remove (self->bound_items, item);
}

/* GTK 4.8 does not tell which header was clicked. So the view's sorter is made to compare two things: the
 * column that is asked gives itself away, and a reversed answer shows the direction. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer column)
{
  *(int *) g_object_get_data ((GObject *) a, COLUMN_INDEX) = GPOINTER_TO_INT (column);
  return -1;
}

static void
on_sorter_changed (PlbTableView *self, GtkSorterChange change, GtkSorter *sorter)
{
  g_autoptr (GObject) first = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GObject) second = g_object_new (G_TYPE_OBJECT, NULL);

  self->sort.column = -1;
  g_object_set_data (first, COLUMN_INDEX, &self->sort.column);
  self->sort.descending = gtk_sorter_compare (sorter, first, second) == GTK_ORDERING_LARGER;
  gtk_selection_model_unselect_all (gtk_column_view_get_model (self->columns));
  g_signal_emit (self, sort_changed_signal, 0);
}

/* GTK has no call to align a title. The newest is the last child of the view's first. */
static void
align_last_title (PlbTableView *self)
{
  GtkWidget *title = gtk_widget_get_last_child (gtk_widget_get_first_child (GTK_WIDGET (self->columns)));
  GtkWidget *content = title != NULL ? gtk_widget_get_first_child (title) : NULL;

  if (content == NULL)
    return;
  /* This also puts the sort arrow before the words. */
  gtk_widget_set_direction (content, GTK_TEXT_DIR_RTL);
}

static void
add_column (PlbTableView *self, guint index)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (note_column, GUINT_TO_POINTER (index), NULL);
  g_autoptr (GtkColumnViewColumn) column = NULL;

  g_object_set_data (G_OBJECT (factory), COLUMN_INDEX, GUINT_TO_POINTER (index));
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (on_setup), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (on_bind), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (on_unbind), self);
  column = gtk_column_view_column_new (_ (plb_table_get_column (self->table, index)->title), factory);
  g_object_set (column, "sorter", sorter, "resizable", TRUE, "expand", index == self->wide_column, NULL);
  gtk_column_view_append_column (self->columns, column);
  if (plb_table_get_column (self->table, index)->type != PLB_COLUMN_TEXT)
    align_last_title (self);
}

/* The last text column takes the spare width. */
static void
add_columns (PlbTableView *self)
{
  guint n_columns = plb_table_get_n_columns (self->table);

  for (guint i = 0; i < n_columns; i++)
    if (plb_table_get_column (self->table, i)->title != NULL
        && plb_table_get_column (self->table, i)->type == PLB_COLUMN_TEXT)
      self->wide_column = i;
  for (guint i = 0; i < n_columns; i++)
    if (plb_table_get_column (self->table, i)->title != NULL)
      add_column (self, i);
}

void
plb_table_view_set_rows (PlbTableView *self, PlbTable *table, GArray *order)
{
  gboolean is_first = self->table == NULL;
  GHashTableIter iter;
  gpointer item;

  g_set_object (&self->table, table);
  g_array_ref (order);
  g_clear_pointer (&self->order, g_array_unref);
  self->order = order;
  if (is_first)
    add_columns (self);

  plb_places_resize (self->places, order->len);
  g_hash_table_iter_init (&iter, self->bound_items);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    fill_item (self, item);
}

/* The rows have no height until they have been laid out, and only a guessed one until they are near. */
static gboolean
scroll_to_end (GtkWidget *columns, GdkFrameClock *clock, gpointer unused)
{
  GtkAdjustment *rows = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (columns));
  double before = gtk_adjustment_get_value (rows);

  gtk_adjustment_set_value (rows, gtk_adjustment_get_upper (rows));
  return gtk_adjustment_get_page_size (rows) == 0 || gtk_adjustment_get_value (rows) != before;
}

void
plb_table_view_show_last_row (PlbTableView *self)
{
  if (self->order != NULL && self->order->len > 0)
    gtk_widget_add_tick_callback (GTK_WIDGET (self->columns), scroll_to_end, NULL, NULL);
}

PlbSort
plb_table_view_get_sort (PlbTableView *self)
{
  return self->sort;
}

static void
append_row (PlbTableView *self, GString *text, guint position)
{
  for (guint column = 0; column < plb_table_get_n_columns (self->table); column++)
    if (plb_table_get_column (self->table, column)->title != NULL)
      {
        g_autofree char *cell = dup_cell (self, position, column);

        g_string_append_printf (text, "%s\t", g_strdelimit (cell, "\t\r\n", ' '));
      }
  if (text->len > 0)
    text->str[text->len - 1] = '\n';
}

static gboolean
on_copy_key (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  PlbTableView *self = PLB_TABLE_VIEW (widget);
  g_autoptr (GtkBitset) selection
      = gtk_selection_model_get_selection (gtk_column_view_get_model (self->columns));
  g_autoptr (GString) text = g_string_new (NULL);
  GtkBitsetIter iter;
  guint position;

  for (gboolean more = gtk_bitset_iter_init_first (&iter, selection, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    append_row (self, text, position);
  if (text->len > 0)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text->str);
  return GDK_EVENT_STOP;
}

static void
plb_table_view_dispose (GObject *object)
{
  PlbTableView *self = PLB_TABLE_VIEW (object);

  if (self->columns != NULL)
    {
      g_signal_handlers_disconnect_by_data (gtk_column_view_get_sorter (self->columns), self);
      gtk_column_view_set_model (g_steal_pointer (&self->columns), NULL);
    }
  G_OBJECT_CLASS (plb_table_view_parent_class)->dispose (object);
}

static void
plb_table_view_finalize (GObject *object)
{
  PlbTableView *self = PLB_TABLE_VIEW (object);

  g_clear_pointer (&self->order, g_array_unref);
  g_clear_object (&self->table);
  g_hash_table_unref (self->bound_items);
  G_OBJECT_CLASS (plb_table_view_parent_class)->finalize (object);
}

static void
plb_table_view_class_init (PlbTableViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_table_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_table_view_finalize;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_c, GDK_CONTROL_MASK, on_copy_key, NULL);
  sort_changed_signal = g_signal_new ("sort-changed", PLB_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                      NULL, G_TYPE_NONE, 0);
}

static void
plb_table_view_init (PlbTableView *self)
{
  GtkSelectionModel *selection;

  self->sort.column = -1;
  self->bound_items = g_hash_table_new (NULL, NULL);
  self->places = plb_places_new ();
  selection = GTK_SELECTION_MODEL (gtk_multi_selection_new (G_LIST_MODEL (self->places)));
  self->columns = GTK_COLUMN_VIEW (gtk_column_view_new (selection));
  plb_list_set_up_keys (GTK_LIST_VIEW (gtk_widget_get_last_child (GTK_WIDGET (self->columns))), NULL);
  gtk_column_view_set_reorderable (self->columns, FALSE);
  gtk_column_view_set_show_row_separators (self->columns, TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self->columns), "data-table");
  g_signal_connect_swapped (gtk_column_view_get_sorter (self->columns), "changed",
                            G_CALLBACK (on_sorter_changed), self);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->columns, NULL));
}

PlbTableView *
plb_table_view_new (const char *accessible_name)
{
  PlbTableView *self = g_object_new (PLB_TYPE_TABLE_VIEW, NULL);

  plb_set_accessible_name (self->columns, accessible_name);
  return self;
}
