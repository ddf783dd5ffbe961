#include "app/details/row-actions.h"
#include "app/details/table-view-private.h"
#include "app/widgets.h"

#define ARROW_SLACK 4

G_DEFINE_FINAL_TYPE (PlbTableView, plb_table_view, ADW_TYPE_BIN)

static GtkAdjustment *
get_scroll (PlbTableView *self)
{
  return gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->columns));
}

PlbSeat
plb_table_view_get_seat (PlbTableView *self)
{
  PlbSeat seat = { self->listing, plb_places_get_chosen (self->places), .is_at_end = TRUE };
  double top = gtk_adjustment_get_value (get_scroll (self));
  double height = gtk_adjustment_get_upper (get_scroll (self));
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->places));

  if (self->reveal_tick != 0)
    {
      seat.top = self->to_reveal;
      seat.is_at_end = self->to_reveal + 1 >= n_rows;
    }
  else if (n_rows > 0 && height > 0)
    {
      /* All rows are of one height. */
      seat.top = (guint) (top * n_rows / height);
      seat.is_at_end = top + gtk_adjustment_get_page_size (get_scroll (self)) >= height - 1;
    }
  return seat;
}

void
plb_table_view_get_sight (PlbTableView *self, guint *out_first, guint *out_end)
{
  GtkAdjustment *scroll = get_scroll (self);
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->places));
  double rows_per_pixel = n_rows / MAX (gtk_adjustment_get_upper (scroll), 1);
  double top = gtk_adjustment_get_value (scroll);

  *out_end = MIN ((guint) ((top + gtk_adjustment_get_page_size (scroll)) * rows_per_pixel) + 1, n_rows);
  *out_first = MIN ((guint) (top * rows_per_pixel), *out_end);
}

/* Returns: whether just one row is chosen, and could take the focus */
static gboolean
focus_chosen_row (PlbTableView *self)
{
  GtkListItem *item = plb_table_view_find_item (self, plb_table_view_get_choice (self));

  return item != NULL && gtk_widget_grab_focus (plb_cell_get_row (item));
}

static void
scroll_to_row (PlbTableView *self)
{
  if (self->to_reveal == 0)
    gtk_adjustment_set_value (get_scroll (self), 0);
  else if (self->to_reveal < self->listing->rows->len)
    gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", self->to_reveal);
  /* The arrow keys go on from the row with the focus. */
  if (self->to_reveal == plb_table_view_get_choice (self) && gtk_widget_get_focus_child (self->list) != NULL)
    focus_chosen_row (self);
}

/* New rows have no height until they have been laid out, so a scroll to one is made again after that. */
static gboolean
on_reveal_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer first_frame)
{
  PlbTableView *self = PLB_TABLE_VIEW (widget);
  gint64 *first = first_frame;

  if (*first == 0 || !gtk_widget_get_mapped (widget))
    *first = gdk_frame_clock_get_frame_counter (clock);
  if (gtk_widget_get_mapped (widget) && gdk_frame_clock_get_frame_counter (clock) == *first)
    return G_SOURCE_CONTINUE;

  scroll_to_row (self);
  self->reveal_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
stop_revealing (PlbTableView *self)
{
  if (self->reveal_tick != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->reveal_tick);
  self->reveal_tick = 0;
}

static void
reveal (PlbTableView *self, guint position)
{
  stop_revealing (self);
  self->to_reveal = position;
  if (position > 0)
    plb_places_complete (self->places);
  scroll_to_row (self);
  if (position > 0)
    self->reveal_tick
        = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_reveal_tick, g_new0 (gint64, 1), g_free);
}

static void
drop_listing (PlbTableView *self)
{
  if (self->pages != NULL)
    g_signal_handlers_disconnect_by_data (self->pages, self);
  g_clear_object (&self->pages);
  g_clear_pointer (&self->listing, plb_listing_unref);
}

void
plb_table_view_move (PlbTableView *self, const PlbMove *move)
{
  gboolean is_first = g_list_model_get_n_items (gtk_column_view_get_columns (self->columns)) == 0;

  drop_listing (self);
  self->listing = plb_listing_ref (move->listing);
  self->pages = g_object_ref (move->pages);
  g_signal_connect_swapped (self->pages, "loaded", G_CALLBACK (plb_table_view_refill), self);
  if (is_first)
    plb_table_view_add_columns (self);

  /* Until the last step, the positions that GTK binds are not those that will show. */
  self->is_moving = TRUE;
  plb_places_reset (self->places, self->listing->rows->len, move->shift, move->chosen);
  if (move->to_reveal != GTK_INVALID_LIST_POSITION)
    reveal (self, move->to_reveal);
  else if (self->reveal_tick != 0)
    reveal (self, (guint) ((int) self->to_reveal + move->shift));
  self->is_moving = FALSE;
  plb_table_view_refill (self);
}

/* The rows' widgets stay, since GTK takes a tenth of a second to destroy them, and more to make them. */
void
plb_table_view_release (PlbTableView *self)
{
  if (self->listing == NULL)
    return;
  plb_places_complete (self->places);
  stop_revealing (self);
  self->is_moving = TRUE;
  drop_listing (self);
}

guint
plb_table_view_get_choice (PlbTableView *self)
{
  GtkBitset *chosen = plb_places_get_chosen (self->places);

  return gtk_bitset_get_size (chosen) == 1 ? gtk_bitset_get_minimum (chosen) : GTK_INVALID_LIST_POSITION;
}

const PlbCell *
plb_table_view_peek_choice (PlbTableView *self)
{
  return self->pages != NULL ? plb_page_cache_peek (self->pages, plb_table_view_get_choice (self)) : NULL;
}

void
plb_table_view_choose (PlbTableView *self, guint position)
{
  g_autoptr (GtkBitset) chosen = gtk_bitset_new_range (position, 1);
  g_autoptr (PlbListing) listing = plb_listing_ref (self->listing);
  g_autoptr (PlbPageCache) pages = g_object_ref (self->pages);

  plb_table_view_move (self, &(PlbMove){ listing, pages, chosen, .to_reveal = position });
}

static void
on_selection_changed (PlbTableView *self)
{
  if (!self->is_moving && plb_table_view_get_choice (self) != GTK_INVALID_LIST_POSITION)
    g_signal_emit_by_name (self, "chosen", plb_table_view_get_choice (self));
}

static void
on_scrolled (PlbTableView *self)
{
  g_signal_emit_by_name (self, "scrolled");
}

static gboolean
is_on_arrow (PlbTableView *self, GtkListItem *item, double x)
{
  graphene_rect_t arrow;

  return self->style.get_branch != NULL
         && gtk_widget_compute_bounds (gtk_widget_get_first_child (gtk_list_item_get_child (item)),
                                       GTK_WIDGET (self), &arrow)
         && x >= arrow.origin.x - ARROW_SLACK && x < arrow.origin.x + arrow.size.width + ARROW_SLACK;
}

/* A right click chooses the row that its menu will be about. */
static void
on_pressed (PlbTableView *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  GtkListItem *item = plb_table_view_pick_item (self, x, y);
  gboolean is_primary = gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_PRIMARY;

  if (item == NULL || (is_primary && !is_on_arrow (self, item, x)))
    return;

  guint position = gtk_list_item_get_position (item);

  gtk_widget_grab_focus (plb_cell_get_row (item));
  gtk_selection_model_select_item (GTK_SELECTION_MODEL (self->places), position, TRUE);
  if (is_primary)
    {
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit_by_name (self, "toggled", position);
    }
}

PlbSort
plb_table_view_get_sort (PlbTableView *self)
{
  return plb_column_sort_get (self->sort);
}

void
plb_table_view_lend_sorting (PlbTableView *self, GtkMenuButton *button)
{
  plb_column_sort_lend_menu (self->sort, button);
}

static void
on_sort_changed (PlbTableView *self)
{
  g_signal_emit_by_name (self, "sort-changed");
}

/* A chosen row that a refresh has moved leaves GTK's focus behind. Enter is meant for the one that is lit. */
static void
on_activated (PlbTableView *self, guint position)
{
  if (plb_table_view_get_choice (self) != GTK_INVALID_LIST_POSITION)
    position = plb_table_view_get_choice (self);
  if (self->listing->query.view == NULL)
    g_signal_emit_by_name (self, "activated", position);
  else
    plb_listing_jump (self->listing, position, GTK_WIDGET (self));
}

static gboolean
on_copy_key (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  PlbTableView *self = PLB_TABLE_VIEW (widget);

  plb_listing_copy (self->listing, plb_places_get_chosen (self->places), widget);
  return GDK_EVENT_STOP;
}

static gboolean
plb_table_view_grab_focus (GtkWidget *widget)
{
  PlbTableView *self = PLB_TABLE_VIEW (widget);

  return focus_chosen_row (self) || gtk_widget_child_focus (self->list, GTK_DIR_TAB_FORWARD);
}

static void
plb_table_view_dispose (GObject *object)
{
  PlbTableView *self = PLB_TABLE_VIEW (object);

  if (self->columns != NULL)
    {
      self->is_moving = TRUE;
      g_signal_handlers_disconnect_by_data (get_scroll (self), self);
      g_signal_handlers_disconnect_by_data (gtk_column_view_get_sorter (self->columns), self->sort);
      gtk_column_view_set_model (g_steal_pointer (&self->columns), NULL);
    }
  G_OBJECT_CLASS (plb_table_view_parent_class)->dispose (object);
  drop_listing (self);
}

static void
plb_table_view_finalize (GObject *object)
{
  g_hash_table_unref (PLB_TABLE_VIEW (object)->bound_items);
  G_OBJECT_CLASS (plb_table_view_parent_class)->finalize (object);
}

static void
plb_table_view_class_init (PlbTableViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_table_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_table_view_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_table_view_grab_focus;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_c, GDK_CONTROL_MASK, on_copy_key, NULL);
  plb_class_add_signal (klass, "sort-changed");
  plb_class_add_signal_with (klass, "jump", G_TYPE_POINTER);
  plb_class_add_signal_with (klass, "activated", G_TYPE_UINT);
  plb_class_add_signal_with (klass, "chosen", G_TYPE_UINT);
  plb_class_add_signal_with (klass, "toggled", G_TYPE_UINT);
  plb_class_add_signal (klass, "scrolled");
}

static void
plb_table_view_init (PlbTableView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  self->bound_items = g_hash_table_new (NULL, NULL);
  self->places = plb_places_new ();
  self->columns = GTK_COLUMN_VIEW (gtk_column_view_new (GTK_SELECTION_MODEL (self->places)));
  self->list = gtk_widget_get_last_child (GTK_WIDGET (self->columns));
  self->sort = plb_column_sort_attach (self->columns);
  plb_list_set_up_keys (GTK_LIST_VIEW (self->list), NULL);
  gtk_column_view_set_reorderable (self->columns, FALSE);
  gtk_column_view_set_show_row_separators (self->columns, TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self->columns), "data-table");
  g_signal_connect_swapped (self->sort, "changed", G_CALLBACK (on_sort_changed), self);
  g_signal_connect_swapped (self->columns, "activate", G_CALLBACK (on_activated), self);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->columns, NULL));
  g_signal_connect_object (self->places, "selection-changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_scroll (self), "value-changed", G_CALLBACK (on_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_scroll (self), "changed", G_CALLBACK (on_scrolled), self, G_CONNECT_SWAPPED);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}

PlbTableView *
plb_table_view_new (const char *accessible_name)
{
  PlbTableView *self = g_object_new (PLB_TYPE_TABLE_VIEW, NULL);

  plb_set_accessible_name (self->columns, accessible_name);
  return self;
}

void
plb_table_view_set_style (PlbTableView *self, const PlbTableStyle *style)
{
  self->style = *style;
}
