#include "app/details/places.h"

/* A list view makes widgets for about this many rows, and takes a tenth of a second if it makes all at once.
 */
#define VIEW_ROWS 224
#define STEP_ROWS 32

struct _PlbPlaces
{
  GObject parent_instance;

  guint n_places;
  guint n_wanted;
  guint grow_source;
  GtkBitset *chosen; /* of those wanted */
};

static GType
plb_places_get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
plb_places_get_n_items (GListModel *model)
{
  return ((PlbPlaces *) model)->n_places;
}

static gpointer
plb_places_get_item (GListModel *model, guint position)
{
  return position < plb_places_get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
plb_places_model_init (GListModelInterface *iface)
{
  iface->get_item_type = plb_places_get_item_type;
  iface->get_n_items = plb_places_get_n_items;
  iface->get_item = plb_places_get_item;
}

static gboolean
plb_places_is_selected (GtkSelectionModel *model, guint position)
{
  return gtk_bitset_contains (((PlbPlaces *) model)->chosen, position);
}

static GtkBitset *
plb_places_get_selection_in_range (GtkSelectionModel *model, guint position, guint n_items)
{
  return gtk_bitset_copy (((PlbPlaces *) model)->chosen);
}

static void
choose (PlbPlaces *self, const GtkBitset *chosen)
{
  g_autoptr (GtkBitset) changes = self->chosen;

  self->chosen = gtk_bitset_new_range (0, self->n_wanted);
  gtk_bitset_intersect (self->chosen, chosen);
  gtk_bitset_difference (changes, self->chosen);
  gtk_bitset_remove_range_closed (changes, self->n_places, G_MAXUINT);
  if (!gtk_bitset_is_empty (changes))
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), gtk_bitset_get_minimum (changes),
                                           gtk_bitset_get_maximum (changes) - gtk_bitset_get_minimum (changes)
                                               + 1);
}

static gboolean
plb_places_set_selection (GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask)
{
  PlbPlaces *self = (PlbPlaces *) model;
  g_autoptr (GtkBitset) chosen = gtk_bitset_copy (self->chosen);
  g_autoptr (GtkBitset) added = gtk_bitset_copy (selected);

  gtk_bitset_intersect (added, mask);
  gtk_bitset_subtract (chosen, mask);
  gtk_bitset_union (chosen, added);
  choose (self, chosen);
  return TRUE;
}

static void
plb_places_selection_init (GtkSelectionModelInterface *iface)
{
  iface->is_selected = plb_places_is_selected;
  iface->get_selection_in_range = plb_places_get_selection_in_range;
  iface->set_selection = plb_places_set_selection;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbPlaces, plb_places, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, plb_places_model_init)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL,
                                                          plb_places_selection_init))

static void
plb_places_finalize (GObject *object)
{
  g_clear_handle_id (&PLB_PLACES (object)->grow_source, g_source_remove);
  gtk_bitset_unref (PLB_PLACES (object)->chosen);
  G_OBJECT_CLASS (plb_places_parent_class)->finalize (object);
}

static void
plb_places_class_init (PlbPlacesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_places_finalize;
}

static void
plb_places_init (PlbPlaces *self)
{
  self->chosen = gtk_bitset_new_empty ();
}

PlbPlaces *
plb_places_new (void)
{
  return g_object_new (PLB_TYPE_PLACES, NULL);
}

static void
splice (PlbPlaces *self, guint position, guint n_removed, guint n_added)
{
  if (n_removed == 0 && n_added == 0)
    return;
  self->n_places = self->n_places - n_removed + n_added;
  g_list_model_items_changed (G_LIST_MODEL (self), position, n_removed, n_added);
}

static void
grow (gpointer user_data)
{
  PlbPlaces *self = user_data;
  guint n_missing = self->n_wanted - self->n_places;

  self->grow_source = 0;
  splice (self, self->n_places, 0, self->n_places < VIEW_ROWS ? MIN (n_missing, STEP_ROWS) : n_missing);
  if (self->n_places < self->n_wanted)
    self->grow_source = g_idle_add_once (grow, self);
}

void
plb_places_reset (PlbPlaces *self, guint n_places, int shift, const GtkBitset *chosen)
{
  g_autoptr (GtkBitset) none = gtk_bitset_new_empty ();

  /* GtkBitset would shift its members one by one. */
  if (shift != 0)
    choose (self, none);
  splice (self, 0, MIN ((guint) MAX (-shift, 0), self->n_places), (guint) MAX (shift, 0));

  self->n_wanted = n_places;
  if (self->n_places > n_places)
    splice (self, n_places, self->n_places - n_places, 0);
  g_clear_handle_id (&self->grow_source, g_source_remove);
  grow (self);
  choose (self, chosen);
}

void
plb_places_complete (PlbPlaces *self)
{
  g_clear_handle_id (&self->grow_source, g_source_remove);
  splice (self, self->n_places, 0, self->n_wanted - self->n_places);
}

GtkBitset *
plb_places_get_chosen (PlbPlaces *self)
{
  return self->chosen;
}
