#include "config.h"

#include <glib/gi18n.h>

#include "app/details/table-view-private.h"

#define COLUMN_INDEX "plb-column"
#define NARROW_CHARS 10

static guint
column_of (gpointer object)
{
  return GPOINTER_TO_UINT (g_object_get_data (object, COLUMN_INDEX));
}

static void
fill_item (PlbTableView *self, GtkListItem *item)
{
  const PlbCell *cells = plb_page_cache_peek (self->pages, gtk_list_item_get_position (item));
  guint column = column_of (item);

  plb_cell_widget_show (gtk_list_item_get_child (item), cells != NULL ? &cells[column] : NULL,
                        plb_table_get_column (self->listing->table, column)->type);
  if (column == 0 && self->style.get_branch != NULL && cells != NULL)
    {
      PlbBranch branch = self->style.get_branch (self->style.owner, gtk_list_item_get_position (item));

      plb_cell_show_branch (item, &branch);
    }
}

void
plb_table_view_refill (PlbTableView *self)
{
  GHashTableIter iter;
  gpointer item;

  if (self->listing == NULL)
    return;
  g_hash_table_iter_init (&iter, self->bound_items);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    fill_item (self, item);
  for (g_hash_table_iter_init (&iter, self->bound_items); g_hash_table_iter_next (&iter, &item, NULL);)
    plb_cell_name_row (item);
}

static void
on_setup (PlbTableView *self, GtkListItem *item, GtkListItemFactory *factory)
{
  PlbColumn column = *plb_table_get_column (self->listing->table, column_of (factory));
  gboolean is_branch = column_of (factory) == 0 && self->style.get_branch != NULL;

  /* A profile's tables share the width. */
  if (self->listing->query.view == NULL && column.n_chars == 0)
    column.n_chars = NARROW_CHARS;
  g_object_set_data (G_OBJECT (item), COLUMN_INDEX, GUINT_TO_POINTER (column_of (factory)));
  gtk_list_item_set_child (item, (is_branch ? plb_cell_widget_new_branch : plb_cell_widget_new) (&column));
}

static void
on_bind (PlbTableView *self, GtkListItem *item)
{
  g_hash_table_add (self->bound_items, item);
  if (self->is_moving)
    return;
  fill_item (self, item);
  plb_cell_name_row (item);
}

static void
on_unbind (PlbTableView *self, GtkListItem *item)
{
  g_hash_table_remove (self->bound_items, item);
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
  const PlbColumn *about = plb_table_get_column (self->listing->table, index);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = NULL;

  g_object_set_data (G_OBJECT (factory), COLUMN_INDEX, GUINT_TO_POINTER (index));
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (on_setup), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (on_bind), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (on_unbind), self);
  column = gtk_column_view_column_new (_ (about->title), factory);
  g_object_set (column, "resizable", TRUE, "expand", about->n_chars == 0, NULL);
  if (self->style.get_branch == NULL)
    plb_column_sort_add (self->sort, column, index);
  gtk_column_view_append_column (self->columns, column);
  if (about->type != PLB_COLUMN_TEXT)
    align_last_title (self);
}

void
plb_table_view_add_columns (PlbTableView *self)
{
  for (guint i = 0; i < plb_table_get_n_columns (self->listing->table); i++)
    {
      const PlbColumn *column = plb_table_get_column (self->listing->table, i);

      if (column->title != NULL
          && (self->style.keys == NULL || g_strv_contains (self->style.keys, column->key)))
        add_column (self, i);
    }
}

static gboolean
is_at_position (gpointer item, gpointer unused, gpointer position)
{
  return column_of (item) == 0 && gtk_list_item_get_position (item) == GPOINTER_TO_UINT (position);
}

GtkListItem *
plb_table_view_find_item (PlbTableView *self, guint position)
{
  return g_hash_table_find (self->bound_items, is_at_position, GUINT_TO_POINTER (position));
}

static gboolean
is_in_row (gpointer item, gpointer unused, gpointer row)
{
  return column_of (item) == 0 && plb_cell_get_row (item) == row;
}

GtkListItem *
plb_table_view_pick_item (PlbTableView *self, double x, double y)
{
  GtkWidget *row = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);

  while (row != NULL && gtk_widget_get_parent (row) != self->list)
    row = gtk_widget_get_parent (row);
  return row != NULL ? g_hash_table_find (self->bound_items, is_in_row, row) : NULL;
}
