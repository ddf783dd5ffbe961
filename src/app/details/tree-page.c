#include "config.h"

#include "app/details/tree-page.h"

#include <glib/gi18n.h>

#include "app/widgets.h"

typedef struct
{
  GtkBox *controls;
  GtkToggleButton *bottom_up;
  PlbTreeSearch *search; /* nullable: as shown */
  PlbDirection direction;
  gboolean was_away; /* so the function may have been chosen elsewhere */
  guint next_match;
} PlbTreePagePrivate;

static void plb_tree_page_iface_init (PlbProfilePageInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (PlbTreePage, plb_tree_page, ADW_TYPE_BIN,
                                  G_ADD_PRIVATE (PlbTreePage)
                                      G_IMPLEMENT_INTERFACE (PLB_TYPE_PROFILE_PAGE, plb_tree_page_iface_init))

static PlbTreePagePrivate *
private_of (gpointer self)
{
  return plb_tree_page_get_instance_private (self);
}

PlbCallTree *
plb_tree_page_get_tree (PlbTreePage *self)
{
  return private_of (self)->search != NULL ? plb_tree_search_get_tree (private_of (self)->search) : NULL;
}

void
plb_tree_page_choose (PlbTreePage *self, guint node)
{
  PlbCallTree *tree = plb_tree_page_get_tree (self);

  if (node != 0)
    plb_profile_page_choose (PLB_PROFILE_PAGE (self), plb_call_tree_get_profile (tree),
                             plb_call_tree_get (tree, node).function);
}

void
plb_tree_page_show_code (PlbTreePage *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "details.show-page", "s", "code");
}

static gboolean
wants_tree (PlbProfilePage *page, PlbDirection *out_direction)
{
  *out_direction = gtk_toggle_button_get_active (private_of (page)->bottom_up) ? PLB_BOTTOM_UP : PLB_TOP_DOWN;
  return TRUE;
}

static void
find_next (PlbProfilePage *page)
{
  PlbTreePagePrivate *priv = private_of (page);
  guint n_matches = priv->search != NULL ? plb_tree_search_get_n_matches (priv->search) : 0;

  if (n_matches == 0)
    return;

  guint node = plb_tree_search_get_match (priv->search, priv->next_match++ % n_matches);

  PLB_TREE_PAGE_GET_CLASS (page)->go_to (PLB_TREE_PAGE (page), node);
  plb_tree_page_choose (PLB_TREE_PAGE (page), node);
}

static void
show (PlbProfilePage *page, const PlbScene *scene)
{
  PlbTreePage *self = PLB_TREE_PAGE (page);
  PlbTreePagePrivate *priv = private_of (self);
  PlbTreePageClass *klass = PLB_TREE_PAGE_GET_CLASS (self);
  PlbDirection before = priv->direction;
  gboolean is_new_text
      = !g_str_equal (scene->search, priv->search != NULL ? plb_tree_search_get_text (priv->search) : "");
  g_autofree char *status = plb_tree_search_describe (scene->found);

  wants_tree (page, &priv->direction);
  g_set_object (&priv->search, scene->found);
  klass->show_tree (self, scene, priv->direction);
  plb_profile_page_set_status (page, status);

  gboolean has_arrived = priv->was_away || priv->direction != before;

  priv->was_away = FALSE;
  if (is_new_text || has_arrived)
    priv->next_match = 0;
  if (has_arrived && scene->function != PLB_NO_FUNCTION)
    {
      if (plb_call_tree_get (scene->tree, klass->get_node (self)).function != scene->function)
        (klass->arrive != NULL ? klass->arrive
                               : klass->go_to) (self, plb_tree_search_locate (scene->found, scene->function));
    }
  else if (is_new_text && klass->goes_to_matches)
    find_next (page);
}

static void
release (PlbProfilePage *page)
{
  g_clear_object (&private_of (page)->search);
  PLB_TREE_PAGE_GET_CLASS (page)->release (PLB_TREE_PAGE (page));
}

static GtkWidget *
get_controls (PlbProfilePage *page)
{
  return GTK_WIDGET (private_of (page)->controls);
}

static void
plb_tree_page_iface_init (PlbProfilePageInterface *iface)
{
  iface->search_hint = N_ ("Search functions");
  iface->searches_tree = TRUE;
  iface->show = show;
  iface->release = release;
  iface->wants_tree = wants_tree;
  iface->get_controls = get_controls;
  iface->find_next = find_next;
}

GtkWidget *
plb_tree_page_add_button (PlbTreePage *self, const char *icon, const char *name, GCallback on_clicked)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "focus-on-click", FALSE, NULL);

  plb_set_accessible_name (button, name);
  g_signal_connect_object (button, "clicked", on_clicked, self, G_CONNECT_SWAPPED);
  gtk_box_append (private_of (self)->controls, button);
  return button;
}

static void
plb_tree_page_unmap (GtkWidget *widget)
{
  private_of (widget)->was_away = TRUE;
  GTK_WIDGET_CLASS (plb_tree_page_parent_class)->unmap (widget);
}

static void
plb_tree_page_finalize (GObject *object)
{
  g_object_unref (private_of (object)->controls);
  g_clear_object (&private_of (object)->search);
  G_OBJECT_CLASS (plb_tree_page_parent_class)->finalize (object);
}

static void
plb_tree_page_class_init (PlbTreePageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_tree_page_finalize;
  GTK_WIDGET_CLASS (klass)->unmap = plb_tree_page_unmap;
}

static void
plb_tree_page_init (PlbTreePage *self)
{
  PlbTreePagePrivate *priv = private_of (self);

  priv->was_away = TRUE;
  priv->controls = g_object_ref_sink (g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL));
  priv->bottom_up
      = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ ("Bottom-Up"), "focus-on-click", FALSE,
                      "tooltip-text", _ ("Begin where the samples fell, and go on to the callers"), NULL);
  gtk_widget_add_css_class (GTK_WIDGET (priv->bottom_up), "flat");
  gtk_box_append (priv->controls, GTK_WIDGET (priv->bottom_up));
  plb_name_controls (priv->bottom_up);
  g_signal_connect_object (priv->bottom_up, "toggled", G_CALLBACK (plb_profile_page_reconsider), self,
                           G_CONNECT_SWAPPED);
}
