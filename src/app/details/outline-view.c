#include "app/details/outline-view.h"

#include "analysis/tree-walk.h"
#include "app/details/outline.h"
#include "app/details/table-view.h"
#include "app/widgets.h"

#define INDENT 16
/* The part of the width that indentation may take. */
#define INDENT_SHARE 0.25

struct _PlbOutlineView
{
  AdwBin parent_instance;

  PlbTableView *table;
  PlbOutline *outline;
  PlbTreeSearch *search; /* nullable */
  GArray *was_chosen;    /* nullable: the trail to the chosen row of the tree before */
  guint first_depth;     /* that is not indented */
  double indent;
  guint fit_source;
};

G_DEFINE_FINAL_TYPE (PlbOutlineView, plb_outline_view, ADW_TYPE_BIN)

static PlbOutlineRow
get_row (PlbOutlineView *self, guint position)
{
  return position < self->outline->rows->len ? g_array_index (self->outline->rows, PlbOutlineRow, position)
                                             : (PlbOutlineRow){ 0 };
}

static int
get_room (PlbOutlineView *self)
{
  return (int) (gtk_widget_get_width (GTK_WIDGET (self)) * INDENT_SHARE);
}

static PlbBranch
get_branch (gpointer owner, guint position)
{
  PlbOutlineView *self = owner;
  PlbOutlineRow row = get_row (self, position);
  PlbCall call = plb_call_tree_get (self->outline->tree, row.node);
  int indent = (int) ((row.depth - MIN (row.depth, self->first_depth)) * self->indent);

  return (PlbBranch){ row.depth, MIN (indent, get_room (self)), call.n_descendants > 0,
                      plb_outline_is_open (self->outline, row.node),
                      plb_tree_search_matches (self->search, call.function) };
}

/* A deep stack would push its names out of sight. So the rows in sight lose the indentation that they share,
 * and then take smaller steps. */
static void
fit_indent (gpointer user_data)
{
  PlbOutlineView *self = user_data;
  guint least = G_MAXUINT;
  guint most = 0;
  guint first;
  guint end;

  self->fit_source = 0;
  plb_table_view_get_sight (self->table, &first, &end);
  for (guint i = first; i < end; i++)
    {
      least = MIN (least, get_row (self, i).depth);
      most = MAX (most, get_row (self, i).depth);
    }
  self->first_depth = MIN (least, most - MIN (most, (guint) get_room (self) / INDENT));
  self->indent = MIN (INDENT, (double) get_room (self) / MAX (most - self->first_depth, 1));
  plb_table_view_refill (self->table);
}

/* It may come during a layout. */
static void
on_scrolled (PlbOutlineView *self)
{
  if (self->fit_source == 0 && self->search != NULL)
    self->fit_source = g_idle_add_once (fit_indent, self);
}

/* @node: the one to choose, or 0 */
static void
show_rows (PlbOutlineView *self, guint node, gboolean scrolls)
{
  g_autoptr (PlbTable) table = plb_outline_dup_table (self->outline);
  g_autoptr (PlbListing) listing = plb_listing_new (table);
  g_autoptr (PlbPageCache) pages = plb_page_cache_new (table, listing->rows);
  guint position = node != 0 ? plb_outline_find (self->outline, node) : 0;
  g_autoptr (GtkBitset) chosen = gtk_bitset_new_range (position, node != 0);

  plb_table_view_move (
      self->table,
      &(PlbMove){ listing, pages, chosen, .to_reveal = scrolls ? position : GTK_INVALID_LIST_POSITION });
  on_scrolled (self);
}

guint
plb_outline_view_get_node (PlbOutlineView *self)
{
  return get_row (self, plb_table_view_get_choice (self->table)).node;
}

static void
note_choice (PlbOutlineView *self)
{
  if (self->search == NULL)
    return;
  g_clear_pointer (&self->was_chosen, g_array_unref);
  self->was_chosen = plb_call_tree_dup_trail (self->outline->tree, plb_outline_view_get_node (self));
}

void
plb_outline_view_release (PlbOutlineView *self, PlbProfile *spared)
{
  if (self->search == NULL || plb_call_tree_get_profile (self->outline->tree) == spared)
    return;
  note_choice (self);
  plb_table_view_release (self->table);
  plb_outline_release (self->outline);
  g_clear_object (&self->search);
}

void
plb_outline_view_set_search (PlbOutlineView *self, PlbTreeSearch *search)
{
  PlbCallTree *tree = plb_tree_search_get_tree (search);
  gboolean had_rows = self->search != NULL;

  if (tree == self->outline->tree)
    {
      if (g_set_object (&self->search, search))
        plb_table_view_refill (self->table);
      return;
    }

  note_choice (self);
  g_set_object (&self->search, search);
  plb_outline_set_tree (self->outline, tree);
  if (self->was_chosen == NULL && self->outline->direction == PLB_TOP_DOWN)
    plb_outline_open_hottest (self->outline, 0);
  show_rows (self, self->was_chosen != NULL ? plb_call_tree_follow (tree, self->was_chosen) : 0, !had_rows);
}

void
plb_outline_view_go_to (PlbOutlineView *self, guint node)
{
  plb_outline_reveal (self->outline, node);
  show_rows (self, node, TRUE);
}

static void
choose (PlbOutlineView *self, guint node)
{
  show_rows (self, node, TRUE);
  if (node != 0)
    g_signal_emit_by_name (self, "chosen", plb_outline_view_get_node (self));
}

void
plb_outline_view_open_hottest (PlbOutlineView *self, guint node)
{
  choose (self, plb_outline_open_hottest (self->outline, node));
}

static void
on_toggled (PlbOutlineView *self, guint position)
{
  guint node = get_row (self, position).node;

  (plb_outline_is_open (self->outline, node) ? plb_outline_close : plb_outline_open) (self->outline, node);
  show_rows (self, node, FALSE);
}

static void
on_chosen (PlbOutlineView *self, guint position)
{
  g_signal_emit_by_name (self, "chosen", get_row (self, position).node);
}

static void
on_activated (PlbOutlineView *self, guint position)
{
  on_chosen (self, position);
  g_signal_emit_by_name (self, "activated");
}

static gboolean
on_left (GtkWidget *widget, GVariant *unused, gpointer user_data)
{
  PlbOutlineView *self = user_data;
  guint node = plb_outline_view_get_node (self);

  if (plb_outline_is_open (self->outline, node))
    on_toggled (self, plb_table_view_get_choice (self->table));
  else if (node != 0 && plb_call_tree_get (self->outline->tree, node).parent != 0)
    choose (self, plb_call_tree_get (self->outline->tree, node).parent);
  return GDK_EVENT_STOP;
}

static gboolean
on_right (GtkWidget *widget, GVariant *unused, gpointer user_data)
{
  PlbOutlineView *self = user_data;
  guint node = plb_outline_view_get_node (self);

  if (node == 0 || plb_outline_is_open (self->outline, node))
    choose (self, plb_call_tree_get_first_child (self->outline->tree, node));
  else
    on_toggled (self, plb_table_view_get_choice (self->table));
  return GDK_EVENT_STOP;
}

static gboolean
on_open_hottest (GtkWidget *widget, GVariant *unused, gpointer self)
{
  plb_outline_view_open_hottest (self, plb_outline_view_get_node (self));
  return GDK_EVENT_STOP;
}

static gboolean
on_close_all (GtkWidget *widget, GVariant *unused, gpointer self)
{
  guint node = plb_outline_view_get_node (self);

  plb_outline_close_all (PLB_OUTLINE_VIEW (self)->outline);
  choose (self, node);
  return GDK_EVENT_STOP;
}

static gboolean
plb_outline_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PLB_OUTLINE_VIEW (widget)->table));
}

static void
plb_outline_view_dispose (GObject *object)
{
  G_OBJECT_CLASS (plb_outline_view_parent_class)->dispose (object);
  g_clear_handle_id (&PLB_OUTLINE_VIEW (object)->fit_source, g_source_remove);
}

static void
plb_outline_view_finalize (GObject *object)
{
  plb_outline_free (PLB_OUTLINE_VIEW (object)->outline);
  g_clear_object (&PLB_OUTLINE_VIEW (object)->search);
  g_clear_pointer (&PLB_OUTLINE_VIEW (object)->was_chosen, g_array_unref);
  G_OBJECT_CLASS (plb_outline_view_parent_class)->finalize (object);
}

static void
plb_outline_view_class_init (PlbOutlineViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_outline_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_outline_view_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_outline_view_grab_focus;
  plb_class_add_signal_with (klass, "chosen", G_TYPE_UINT);
  plb_class_add_signal (klass, "activated");
}

static void
plb_outline_view_init (PlbOutlineView *self)
{
  self->indent = INDENT;
  plb_catch_key (GTK_WIDGET (self), "Left|KP_Left", on_left, self);
  plb_catch_key (GTK_WIDGET (self), "Right|KP_Right", on_right, self);
  plb_catch_key (GTK_WIDGET (self), "<Shift>Right|asterisk|KP_Multiply", on_open_hottest, self);
  plb_catch_key (GTK_WIDGET (self), "<Shift>Left", on_close_all, self);
}

PlbOutlineView *
plb_outline_view_new (PlbDirection direction, const char *accessible_name)
{
  PlbOutlineView *self = g_object_new (PLB_TYPE_OUTLINE_VIEW, NULL);

  self->outline = plb_outline_new (direction);
  self->table = plb_table_view_new (accessible_name);
  plb_table_view_set_style (self->table, &(PlbTableStyle){ .get_branch = get_branch, .owner = self });
  g_signal_connect_swapped (self->table, "toggled", G_CALLBACK (on_toggled), self);
  g_signal_connect_swapped (self->table, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->table, "activated", G_CALLBACK (on_activated), self);
  g_signal_connect_swapped (self->table, "scrolled", G_CALLBACK (on_scrolled), self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->table));
  return self;
}
