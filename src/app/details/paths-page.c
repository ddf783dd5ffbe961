#include "config.h"

#include "app/details/paths-page.h"

#include <glib/gi18n.h>

#include "analysis/profile-tables.h"
#include "app/details/outline-view.h"
#include "app/details/row-actions.h"
#include "app/details/tree-page.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE (PlbPathsPage, plb_paths_page, PLB, PATHS_PAGE, PlbTreePage)

struct _PlbPathsPage
{
  PlbTreePage parent_instance;

  GtkStack *stack;
};

static const char *const view_names[] = { [PLB_TOP_DOWN] = "top-down", [PLB_BOTTOM_UP] = "bottom-up" };

static void plb_paths_page_iface_init (PlbProfilePageInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbPathsPage, plb_paths_page, PLB_TYPE_TREE_PAGE,
                               G_IMPLEMENT_INTERFACE (PLB_TYPE_PROFILE_PAGE, plb_paths_page_iface_init))

static PlbOutlineView *
get_view (gpointer self)
{
  return PLB_OUTLINE_VIEW (gtk_stack_get_visible_child (PLB_PATHS_PAGE (self)->stack));
}

/* @spared: (nullable) */
static void
release_all_but (PlbTreePage *page, PlbProfile *spared)
{
  for (guint i = 0; i < G_N_ELEMENTS (view_names); i++)
    plb_outline_view_release (
        PLB_OUTLINE_VIEW (gtk_stack_get_child_by_name (PLB_PATHS_PAGE (page)->stack, view_names[i])), spared);
}

static void
release (PlbTreePage *page)
{
  release_all_but (page, NULL);
}

static void
show_tree (PlbTreePage *page, const PlbScene *scene, PlbDirection direction)
{
  plb_stack_show_only (PLB_PATHS_PAGE (page)->stack, view_names[direction]);
  plb_outline_view_set_search (get_view (page), scene->found);
  release_all_but (page, scene->profile);
}

static guint
get_node (PlbTreePage *page)
{
  return plb_outline_view_get_node (get_view (page));
}

static void
go_to (PlbTreePage *page, guint node)
{
  plb_outline_view_go_to (get_view (page), node);
}

static void
on_hottest_clicked (PlbPathsPage *self)
{
  plb_outline_view_open_hottest (get_view (self), 0);
}

static void
on_export_chosen (gpointer owner, const char *path)
{
  g_autoptr (PlbTable) table = plb_call_paths_table_new (plb_tree_page_get_tree (owner), 0);
  g_autoptr (PlbListing) listing = plb_listing_new (table);

  plb_listing_export (listing, path, owner);
}

static void
export_paths (PlbProfilePage *page, const char *stem)
{
  g_autofree char *name = g_strconcat (stem, "-call-paths.csv", NULL);

  plb_choose_file (page, _ ("Export Call Paths"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_export_chosen);
}

static void
plb_paths_page_iface_init (PlbProfilePageInterface *iface)
{
  iface->name = "call-paths";
  iface->title = N_ ("Call Paths");
  iface->export_label = N_ ("Export Call Paths");
  iface->export = export_paths;
}

static gboolean
plb_paths_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (get_view (widget)));
}

static void
plb_paths_page_class_init (PlbPathsPageClass *klass)
{
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_paths_page_grab_focus;
  PLB_TREE_PAGE_CLASS (klass)->goes_to_matches = TRUE;
  PLB_TREE_PAGE_CLASS (klass)->show_tree = show_tree;
  PLB_TREE_PAGE_CLASS (klass)->release = release;
  PLB_TREE_PAGE_CLASS (klass)->get_node = get_node;
  PLB_TREE_PAGE_CLASS (klass)->go_to = go_to;
}

static void
add_view (PlbPathsPage *self, PlbDirection direction, const char *accessible_name)
{
  PlbOutlineView *view = plb_outline_view_new (direction, accessible_name);

  g_signal_connect_swapped (view, "chosen", G_CALLBACK (plb_tree_page_choose), self);
  g_signal_connect_swapped (view, "activated", G_CALLBACK (plb_tree_page_show_code), self);
  gtk_stack_add_named (self->stack, GTK_WIDGET (view), view_names[direction]);
}

static void
plb_paths_page_init (PlbPathsPage *self)
{
  self->stack = GTK_STACK (gtk_stack_new ());
  add_view (self, PLB_TOP_DOWN, _ ("Call paths, top-down"));
  add_view (self, PLB_BOTTOM_UP, _ ("Call paths, bottom-up"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->stack));
  plb_tree_page_add_button (PLB_TREE_PAGE (self), "plumbline-hot-symbolic", _ ("Open the Hottest Path"),
                            G_CALLBACK (on_hottest_clicked));
}

GtkWidget *
plb_paths_page_new (void)
{
  return g_object_new (plb_paths_page_get_type (), NULL);
}
