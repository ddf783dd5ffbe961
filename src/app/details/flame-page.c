#include "config.h"

#include "app/details/flame-page.h"

#include <glib/gi18n.h>

#include "analysis/tree-walk.h"
#include "app/capture/export-job.h"
#include "app/details/flame-view.h"
#include "app/details/tree-page.h"
#include "app/widgets.h"

#define TRUNK_PERCENT 90
/* A call with this share can be seen without zooming. */
#define VISIBLE_PERCENT 1

G_DECLARE_FINAL_TYPE (PlbFlamePage, plb_flame_page, PLB, FLAME_PAGE, PlbTreePage)

struct _PlbFlamePage
{
  PlbTreePage parent_instance;

  PlbFlameView *view;
  PlbFlame *flame; /* the view's */
  GtkWidget *reset_button;
  char *caption;   /* NULL until it is first shown */
  guint unvisited; /* the chosen function's node, if going there would have taken a zoom; else 0 */
};

static void plb_flame_page_iface_init (PlbProfilePageInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbFlamePage, plb_flame_page, PLB_TYPE_TREE_PAGE,
                               G_IMPLEMENT_INTERFACE (PLB_TYPE_PROFILE_PAGE, plb_flame_page_iface_init))

/* Nearly all stacks begin with the same few calls, which would fill a low panel. */
static guint
find_first_fork (PlbCallTree *tree)
{
  guint node = 0;

  while (plb_call_tree_get_first_child (tree, node) != 0
         && plb_profile_get_percent (plb_call_tree_get_profile (tree), plb_call_tree_get (tree, node).total)
                > TRUNK_PERCENT)
    node = plb_call_tree_get_first_child (tree, node);
  return node;
}

static void
show_tree (PlbTreePage *page, const PlbScene *scene, PlbDirection direction)
{
  PlbFlamePage *self = PLB_FLAME_PAGE (page);
  gboolean is_fresh = self->caption == NULL || direction != self->flame->direction;
  gboolean is_new_text = is_fresh || self->flame->search == NULL
                         || !g_str_equal (scene->search, plb_tree_search_get_text (self->flame->search));

  g_free (self->caption);
  self->caption = g_strdup (scene->caption);
  if (scene->tree != self->flame->tree || scene->function != self->flame->function)
    self->unvisited = 0;
  self->flame->direction = direction;
  self->flame->function = scene->function;
  plb_flame_set_search (self->flame, scene->found);
  if (is_fresh)
    {
      plb_flame_zoom_to (self->flame, 0);
      plb_flame_set_cursor (self->flame, 0);
      gtk_adjustment_set_value (plb_flame_view_get_scroll (self->view), 0);
    }
  plb_flame_view_refresh (self->view);
  if (is_new_text && plb_tree_search_get_n_matches (scene->found) > 0)
    plb_flame_view_scroll_to (self->view, plb_tree_search_get_match (scene->found, 0));
  else if (is_fresh)
    plb_flame_view_scroll_to (self->view, find_first_fork (scene->tree));
}

static void
release (PlbTreePage *page)
{
  plb_flame_release (PLB_FLAME_PAGE (page)->flame);
}

static guint
get_node (PlbTreePage *page)
{
  return PLB_FLAME_PAGE (page)->flame->cursor;
}

static void
go_to (PlbTreePage *page, guint node)
{
  PlbFlamePage *self = PLB_FLAME_PAGE (page);

  if (plb_flame_find_box (self->flame, node) == NULL)
    plb_flame_zoom_to (self->flame, 0);
  plb_flame_set_cursor (self->flame, node);
  plb_flame_view_reveal_cursor (self->view);
}

/* Whoever only opens the page wants the whole graph. A jump from another page also gives it the focus. */
static void
arrive (PlbTreePage *page, guint node)
{
  PlbCallTree *tree = plb_tree_page_get_tree (page);

  if (plb_profile_get_percent (plb_call_tree_get_profile (tree), plb_call_tree_get (tree, node).total)
      >= VISIBLE_PERCENT)
    go_to (page, node);
  else
    PLB_FLAME_PAGE (page)->unvisited = node;
}

static void
on_view_changed (PlbFlamePage *self)
{
  gtk_widget_set_sensitive (self->reset_button, self->flame->span < 1);
}

static void
on_reset_clicked (PlbFlamePage *self)
{
  plb_flame_zoom_to (self->flame, 0);
  plb_flame_view_refresh (self->view);
}

static void
on_export_chosen (gpointer owner, const char *path)
{
  plb_export_flame (owner, PLB_FLAME_PAGE (owner)->flame, PLB_FLAME_PAGE (owner)->caption, path);
}

static void
export_picture (PlbProfilePage *page, const char *stem)
{
  g_autofree char *name = g_strconcat (stem, "-flame-graph.svg", NULL);

  plb_choose_file (page, _ ("Export as SVG or PNG"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_export_chosen);
}

static void
plb_flame_page_iface_init (PlbProfilePageInterface *iface)
{
  iface->name = "flame-graph";
  iface->title = N_ ("Flame Graph");
  iface->export_label = N_ ("Export Flame Graph");
  iface->export = export_picture;
}

static gboolean
plb_flame_page_grab_focus (GtkWidget *widget)
{
  PlbFlamePage *self = PLB_FLAME_PAGE (widget);

  if (self->unvisited != 0)
    go_to (PLB_TREE_PAGE (self), self->unvisited);
  self->unvisited = 0;
  return gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
plb_flame_page_finalize (GObject *object)
{
  g_free (PLB_FLAME_PAGE (object)->caption);
  G_OBJECT_CLASS (plb_flame_page_parent_class)->finalize (object);
}

static void
plb_flame_page_class_init (PlbFlamePageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_flame_page_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_flame_page_grab_focus;
  PLB_TREE_PAGE_CLASS (klass)->show_tree = show_tree;
  PLB_TREE_PAGE_CLASS (klass)->release = release;
  PLB_TREE_PAGE_CLASS (klass)->get_node = get_node;
  PLB_TREE_PAGE_CLASS (klass)->go_to = go_to;
  PLB_TREE_PAGE_CLASS (klass)->arrive = arrive;
}

static void
plb_flame_page_init (PlbFlamePage *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));

  self->view = plb_flame_view_new ();
  self->flame = plb_flame_view_get_flame (self->view);
  self->reset_button = plb_tree_page_add_button (PLB_TREE_PAGE (self), "zoom-fit-best-symbolic",
                                                 _ ("Reset Zoom"), G_CALLBACK (on_reset_clicked));
  g_signal_connect_swapped (self->view, "chosen", G_CALLBACK (plb_tree_page_choose), self);
  g_signal_connect_swapped (self->view, "activated", G_CALLBACK (plb_tree_page_show_code), self);
  g_signal_connect_swapped (self->view, "changed", G_CALLBACK (on_view_changed), self);
  gtk_box_append (box, GTK_WIDGET (self->view));
  gtk_box_append (box, gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, plb_flame_view_get_scroll (self->view)));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
}

GtkWidget *
plb_flame_page_new (void)
{
  return g_object_new (plb_flame_page_get_type (), NULL);
}
