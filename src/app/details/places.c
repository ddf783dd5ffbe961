#include "app/details/places.h"

struct _PlbPlaces
{
  GObject parent_instance;

  guint n_places;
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

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbPlaces, plb_places, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, plb_places_model_init))

static void
plb_places_class_init (PlbPlacesClass *klass)
{
}

static void
plb_places_init (PlbPlaces *self)
{
}

PlbPlaces *
plb_places_new (void)
{
  return g_object_new (PLB_TYPE_PLACES, NULL);
}

void
plb_places_resize (PlbPlaces *self, guint n_places)
{
  guint before = self->n_places;
  guint kept = MIN (before, n_places);

  self->n_places = n_places;
  if (before != n_places)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, before - kept, n_places - kept);
}
