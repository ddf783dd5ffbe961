#include "config.h"

#include "app/start/counter-tree.h"

#include <glib/gi18n.h>

#include "app/start/fields.h"
#include "app/widgets.h"

/* A row of the tree: a group, or one counter. */
#define PLB_TYPE_COUNTER_NODE (plb_counter_node_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterNode, plb_counter_node, PLB, COUNTER_NODE, GObject)

struct _PlbCounterNode
{
  GObject parent_instance;

  GPtrArray *offers;    /* borrowed from the set */
  GListStore *children; /* NULL for a counter */
};

struct _PlbCounterTree
{
  AdwBin parent_instance;

  GtkStack *pages;
  GtkListView *list;
  AdwStatusPage *status;

  PlbCounterSet *set;
  guint n_offers; /* in the tree */
  gboolean chosen_only;
  gboolean available_only;
  char *query;
  GtkTreeListModel *tree;
  GtkFilter *filter;
  GtkSingleSelection *selection;
};

G_DEFINE_FINAL_TYPE (PlbCounterNode, plb_counter_node, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE (PlbCounterTree, plb_counter_tree, ADW_TYPE_BIN)

static void
plb_counter_node_finalize (GObject *object)
{
  PlbCounterNode *node = PLB_COUNTER_NODE (object);

  g_ptr_array_unref (node->offers);
  g_clear_object (&node->children);
  G_OBJECT_CLASS (plb_counter_node_parent_class)->finalize (object);
}

static void
plb_counter_node_class_init (PlbCounterNodeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_counter_node_finalize;
}

static void
plb_counter_node_init (PlbCounterNode *node)
{
  node->offers = g_ptr_array_new ();
}

/* Returns: (transfer none): @parent holds it */
static PlbCounterNode *
append_node (GListStore *parent)
{
  g_autoptr (PlbCounterNode) node = g_object_new (PLB_TYPE_COUNTER_NODE, NULL);

  g_list_store_append (parent, node);
  return node;
}

/* Returns: (transfer full): the groups, in the order in which they first occur */
static GListModel *
group_offers (GPtrArray *offers)
{
  GListStore *groups = g_list_store_new (PLB_TYPE_COUNTER_NODE);
  g_autoptr (GHashTable) by_title = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < offers->len; i++)
    {
      PlbCounterOffer *offer = offers->pdata[i];
      PlbCounterNode *group = g_hash_table_lookup (by_title, offer->group);

      if (group == NULL)
        {
          group = append_node (groups);
          group->children = g_list_store_new (PLB_TYPE_COUNTER_NODE);
          g_hash_table_insert (by_title, offer->group, group);
        }
      g_ptr_array_add (group->offers, offer);
      g_ptr_array_add (append_node (group->children)->offers, offer);
    }
  return G_LIST_MODEL (groups);
}

static GListModel *
dup_children (gpointer item, gpointer unused)
{
  PlbCounterNode *node = item;

  return node->children != NULL ? g_object_ref (G_LIST_MODEL (node->children)) : NULL;
}

/* Returns: (transfer none): the tree holds it */
static PlbCounterNode *
node_of (GtkTreeListRow *row)
{
  g_autoptr (PlbCounterNode) node = gtk_tree_list_row_get_item (row);

  return node;
}

/* Returns: (transfer container): those counters of @row that pass the filters */
static GPtrArray *
dup_shown (PlbCounterTree *self, GtkTreeListRow *row)
{
  PlbCounterNode *node = node_of (row);
  GPtrArray *shown = g_ptr_array_new ();

  for (guint i = 0; node != NULL && i < node->offers->len; i++)
    {
      PlbCounterOffer *offer = node->offers->pdata[i];
      const char *texts[] = { offer->title, offer->id, offer->group, offer->description, NULL };

      if ((!self->chosen_only || plb_counter_set_has (self->set, offer))
          && (!self->available_only || offer->available) && plb_field_search_matches (self->query, texts))
        g_ptr_array_add (shown, offer);
    }
  return shown;
}

static gboolean
is_shown (gpointer row, gpointer self)
{
  g_autoptr (GPtrArray) shown = dup_shown (self, row);

  return shown->len > 0;
}

static void
count (PlbCounterTree *self, GPtrArray *offers, guint *out_chosen, guint *out_available)
{
  *out_chosen = *out_available = 0;
  for (guint i = 0; i < offers->len; i++)
    {
      *out_chosen += plb_counter_set_has (self->set, offers->pdata[i]) ? 1 : 0;
      *out_available += ((PlbCounterOffer *) offers->pdata[i])->available ? 1 : 0;
    }
}

static void
toggle (PlbCounterTree *self, GtkTreeListRow *row)
{
  g_autoptr (GPtrArray) shown = dup_shown (self, row);
  guint n_chosen, n_available;

  count (self, shown, &n_chosen, &n_available);
  plb_counter_set_choose (self->set, shown, n_chosen < n_available);
}

static void
on_control_used (GtkWidget *control, PlbCounterTree *self)
{
  GtkWidget *expander = gtk_widget_get_ancestor (control, GTK_TYPE_TREE_EXPANDER);
  g_autoptr (GtkTreeListRow) row
      = g_object_ref (gtk_tree_expander_get_list_row (GTK_TREE_EXPANDER (expander)));

  if (!self->chosen_only && node_of (row)->children == NULL)
    g_signal_emit_by_name (self, "pointed", node_of (row)->offers->pdata[0]);
  toggle (self, row);
}

static void
show_check (PlbCounterTree *self, GtkCheckButton *check, guint n_chosen, guint n_available)
{
  g_signal_handlers_block_by_func (check, on_control_used, self);
  gtk_check_button_set_active (check, n_chosen > 0 && n_chosen == n_available);
  gtk_check_button_set_inconsistent (check, n_chosen > 0 && n_chosen < n_available);
  gtk_widget_set_sensitive (GTK_WIDGET (check), n_available > 0);
  g_signal_handlers_unblock_by_func (check, on_control_used, self);
}

static void
update_row (GtkTreeExpander *expander)
{
  PlbCounterTree *self = g_object_get_data (G_OBJECT (expander), "tree");
  GtkWidget *title = g_object_get_data (G_OBJECT (expander), "title");
  GtkLabel *note = g_object_get_data (G_OBJECT (expander), "note");
  GtkWidget *control = g_object_get_data (G_OBJECT (expander), "control");
  GtkTreeListRow *row = gtk_tree_expander_get_list_row (expander);
  g_autoptr (GPtrArray) shown = row != NULL ? dup_shown (self, row) : NULL;
  const PlbCounterOffer *offer = shown != NULL && shown->len > 0 ? shown->pdata[0] : NULL;
  g_autofree char *remark = NULL;
  g_autofree char *removal = NULL;
  guint n_chosen, n_available;
  gboolean is_group;
  const char *name;

  if (offer == NULL)
    return;

  is_group = node_of (row)->children != NULL;
  name = is_group ? offer->group : offer->title;
  count (self, shown, &n_chosen, &n_available);
  if (self->chosen_only)
    remark = is_group ? g_strdup_printf ("%u", n_chosen) : g_strdup ("");
  else if (is_group)
    /* Translators: how many counters of a group are chosen. */
    remark = g_strdup_printf (_ ("%u of %u"), n_chosen, shown->len);
  else if (offer->available)
    remark = g_strdup (offer->unit);
  else
    /* Of "Denied: needs root", the details pane has room for the rest. */
    remark = g_strndup (offer->reason, strcspn (offer->reason, ":"));

  gtk_label_set_text (GTK_LABEL (title), name);
  gtk_widget_set_css_classes (title, (const char *[]){ is_group ? "heading" : NULL, NULL });
  if (n_available == 0)
    gtk_widget_add_css_class (title, "dim-label");
  plb_label_show_text (note, remark[0] != '\0' ? remark : NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (expander), is_group || offer->available ? NULL : offer->reason);
  gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_parent (GTK_WIDGET (expander))),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  remark, -1);
  removal = g_strdup_printf (_ ("Remove %s"), name);
  plb_set_accessible_name (control, self->chosen_only ? removal : name);
  if (!self->chosen_only)
    show_check (self, GTK_CHECK_BUTTON (control), n_chosen, n_available);
}

static void
on_row_setup (PlbCounterTree *self, GtkListItem *item)
{
  GtkWidget *expander = g_object_new (GTK_TYPE_TREE_EXPANDER, "can-focus", FALSE, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkLabel *title = plb_list_label_new (NULL);
  GtkLabel *note = plb_list_label_new ("dim-label");
  GtkWidget *control;

  gtk_widget_set_hexpand (GTK_WIDGET (title), TRUE);
  gtk_widget_set_margin_end (GTK_WIDGET (note), 6);
  gtk_box_append (box, GTK_WIDGET (title));
  gtk_box_append (box, GTK_WIDGET (note));
  if (self->chosen_only)
    {
      control = g_object_new (GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic", "has-frame", FALSE,
                              "tooltip-text", _ ("Remove"), NULL);
      gtk_box_append (box, control);
    }
  else
    {
      control = gtk_check_button_new ();
      gtk_box_prepend (box, control);
    }
  g_signal_connect (control, self->chosen_only ? "clicked" : "toggled", G_CALLBACK (on_control_used), self);
  g_signal_connect_object (self->set, "changed", G_CALLBACK (update_row), expander, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->filter, "changed", G_CALLBACK (update_row), expander, G_CONNECT_SWAPPED);

  g_object_set_data (G_OBJECT (expander), "tree", self);
  g_object_set_data (G_OBJECT (expander), "title", title);
  g_object_set_data (G_OBJECT (expander), "note", note);
  g_object_set_data (G_OBJECT (expander), "control", control);
  gtk_tree_expander_set_child (GTK_TREE_EXPANDER (expander), GTK_WIDGET (box));
  gtk_list_item_set_child (item, expander);
}

static void
on_row_bind (PlbCounterTree *self, GtkListItem *item)
{
  GtkTreeExpander *expander = GTK_TREE_EXPANDER (gtk_list_item_get_child (item));

  gtk_tree_expander_set_list_row (expander, gtk_list_item_get_item (item));
  update_row (expander);
}

static void
on_row_unbind (PlbCounterTree *self, GtkListItem *item)
{
  gtk_tree_expander_set_list_row (GTK_TREE_EXPANDER (gtk_list_item_get_child (item)), NULL);
}

static void
on_row_activated (PlbCounterTree *self, guint position)
{
  g_autoptr (GtkTreeListRow) row = g_list_model_get_item (G_LIST_MODEL (self->selection), position);

  if (gtk_tree_list_row_is_expandable (row))
    gtk_tree_list_row_set_expanded (row, !gtk_tree_list_row_get_expanded (row));
  else if (!self->chosen_only)
    toggle (self, row);
}

static gboolean
on_toggle_key (GtkWidget *list, GVariant *unused, gpointer data)
{
  PlbCounterTree *self = data;
  GtkWidget *focused = gtk_widget_get_focus_child (list);

  if (focused != NULL)
    on_control_used (g_object_get_data (G_OBJECT (gtk_widget_get_first_child (focused)), "control"), self);
  return TRUE;
}

static void
on_selected (PlbCounterTree *self)
{
  GtkTreeListRow *row = gtk_single_selection_get_selected_item (self->selection);

  if (row != NULL && node_of (row) != NULL && node_of (row)->children == NULL)
    g_signal_emit_by_name (self, "pointed", node_of (row)->offers->pdata[0]);
}

/* An imported template may have named files. */
static void
follow_offers (PlbCounterTree *self)
{
  GPtrArray *offers = plb_counter_set_get_offers (self->set);
  GListStore *root = G_LIST_STORE (gtk_tree_list_model_get_model (self->tree));

  if (offers->len == self->n_offers)
    return;

  g_autoptr (GListModel) groups = group_offers (offers);
  self->n_offers = offers->len;
  g_list_store_remove_all (root);
  for (guint i = 0; i < g_list_model_get_n_items (groups); i++)
    {
      g_autoptr (GObject) group = g_list_model_get_item (groups, i);

      g_list_store_append (root, group);
    }
}

static void
refilter (PlbCounterTree *self)
{
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), self->query);

  follow_offers (self);
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  plb_status_page_set_text (self->status, self->query[0] != '\0' ? no_results : _ ("No Counters"),
                            self->chosen_only ? _ ("Tick some in the list, or add a template’s.") : NULL);
  plb_stack_show_only (self->pages,
                       g_list_model_get_n_items (G_LIST_MODEL (self->selection)) > 0 ? "list" : "status");
}

static void
plb_counter_tree_finalize (GObject *object)
{
  PlbCounterTree *self = PLB_COUNTER_TREE (object);

  g_clear_object (&self->selection);
  g_clear_object (&self->set);
  g_free (self->query);
  G_OBJECT_CLASS (plb_counter_tree_parent_class)->finalize (object);
}

static void
plb_counter_tree_class_init (PlbCounterTreeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_counter_tree_finalize;
  plb_class_add_signal_with (klass, "pointed", G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/counter-tree.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCounterTree, pages);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterTree, list);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterTree, status);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
plb_counter_tree_init (PlbCounterTree *self)
{
  self->query = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
show (PlbCounterTree *self, PlbCounterSet *set, const char *name, const char *toggle_key)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkFilterListModel) shown = NULL;

  self->set = g_object_ref (set);
  self->n_offers = plb_counter_set_get_offers (set)->len;
  self->tree = gtk_tree_list_model_new (group_offers (plb_counter_set_get_offers (set)), FALSE, TRUE,
                                        dup_children, NULL, NULL);
  self->filter = GTK_FILTER (gtk_custom_filter_new (is_shown, self, NULL));
  shown = gtk_filter_list_model_new (G_LIST_MODEL (self->tree), self->filter);
  self->selection = g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", shown, NULL);
  g_signal_connect_swapped (self->selection, "selection-changed", G_CALLBACK (on_selected), self);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (on_row_setup), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (on_row_bind), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (on_row_unbind), self);
  gtk_list_view_set_factory (self->list, factory);
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (self->selection));
  plb_set_accessible_name (self->list, name);
  plb_catch_key (GTK_WIDGET (self->list), toggle_key, on_toggle_key, self);
  refilter (self);
}

void
plb_counter_tree_show_offered (PlbCounterTree *self, PlbCounterSet *set, GtkWidget *search)
{
  show (self, set, _ ("Counters"), "space");
  plb_list_set_up_keys (self->list, search);
}

void
plb_counter_tree_show_chosen (PlbCounterTree *self, PlbCounterSet *set)
{
  self->chosen_only = TRUE;
  g_signal_connect_object (set, "changed", G_CALLBACK (refilter), self, G_CONNECT_SWAPPED);
  show (self, set, _ ("Events to Collect"), "Delete");
  plb_list_set_up_keys (self->list, NULL);
}

void
plb_counter_tree_filter (PlbCounterTree *self, const char *query, gboolean available_only)
{
  guint n_groups = g_list_model_get_n_items (gtk_tree_list_model_get_model (self->tree));

  g_free (self->query);
  self->query = g_strdup (query);
  self->available_only = available_only;
  /* A match must not hide in a folded group. */
  for (guint i = 0; query[0] != '\0' && i < n_groups; i++)
    {
      g_autoptr (GtkTreeListRow) group = gtk_tree_list_model_get_child_row (self->tree, i);

      gtk_tree_list_row_set_expanded (group, TRUE);
    }
  refilter (self);
}
