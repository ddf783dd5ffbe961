#include "config.h"

#include "app/details/functions-page.h"

#include <glib/gi18n.h>

#include "analysis/profile-tables.h"
#include "app/details/function-table.h"
#include "app/details/profile-page.h"
#include "app/details/row-actions.h"
#include "app/widgets.h"

/* From this height on the callees lie under the callers, and not beside them. */
#define STACKING_HEIGHT 160
/* The two sides share the width in this proportion. */
#define FUNCTIONS_WIDTH 620
#define CALLS_WIDTH 380

G_DECLARE_FINAL_TYPE (PlbFunctionsPage, plb_functions_page, PLB, FUNCTIONS_PAGE, AdwBin)

struct _PlbFunctionsPage
{
  AdwBin parent_instance;

  PlbFunctionTable *functions;
  GtkWidget *calls;
  PlbFunctionTable *callers;
  PlbFunctionTable *callees;
  GtkMenuButton *sort_button;
  gboolean has_function;
  gboolean wants_focus; /* once there are rows */
};

static void plb_functions_page_iface_init (PlbProfilePageInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbFunctionsPage, plb_functions_page, ADW_TYPE_BIN,
                               G_IMPLEMENT_INTERFACE (PLB_TYPE_PROFILE_PAGE, plb_functions_page_iface_init))

static PlbTable *
make_functions (PlbProfile *profile, PlbCallTree *tree, guint function, GCancellable *cancellable)
{
  return plb_functions_table_new (profile);
}

static PlbTable *
make_callers (PlbProfile *profile, PlbCallTree *tree, guint function, GCancellable *cancellable)
{
  return plb_callers_table_new (tree, function, cancellable);
}

static PlbTable *
make_callees (PlbProfile *profile, PlbCallTree *tree, guint function, GCancellable *cancellable)
{
  return plb_callees_table_new (tree, function, cancellable);
}

static void
show_count (PlbFunctionsPage *self)
{
  const PlbListing *listing = plb_function_table_get_listing (self->functions);
  guint n_all = listing != NULL ? plb_table_get_n_rows (listing->table) : 0;
  g_autofree char *status = NULL;

  if (listing != NULL && listing->rows->len < n_all)
    status = g_strdup_printf (ngettext ("%'u of %'u function", "%'u of %'u functions", n_all),
                              listing->rows->len, n_all);
  plb_profile_page_set_status (PLB_PROFILE_PAGE (self), status);
}

static void
show (PlbProfilePage *page, const PlbScene *scene)
{
  PlbFunctionsPage *self = PLB_FUNCTIONS_PAGE (page);
  gboolean had_function = self->has_function;

  self->has_function = scene->function != PLB_NO_FUNCTION;
  plb_function_table_list (self->functions, &(PlbRecipe){ make_functions, scene->profile }, scene->search,
                           scene->function);
  show_count (self);
  (self->has_function && scene->tree == NULL ? gtk_widget_add_css_class
                                             : gtk_widget_remove_css_class) (self->calls, "stale");
  if (!self->has_function)
    {
      plb_function_table_say (self->callers, _ ("Choose a function to see its callers"));
      plb_function_table_say (self->callees, _ ("Choose a function to see its callees"));
    }
  else if (scene->tree != NULL)
    {
      PlbRecipe recipe = { make_callers, scene->profile, scene->tree, scene->function };

      plb_function_table_list (self->callers, &recipe, "", PLB_NO_FUNCTION);
      recipe.make = make_callees;
      plb_function_table_list (self->callees, &recipe, "", PLB_NO_FUNCTION);
    }
  else if (!had_function)
    {
      plb_function_table_say (self->callers, _ ("Finding the callers…"));
      plb_function_table_say (self->callees, _ ("Finding the callees…"));
    }
}

static void
release (PlbProfilePage *page)
{
  PlbFunctionsPage *self = PLB_FUNCTIONS_PAGE (page);

  self->has_function = FALSE;
  plb_function_table_say (self->functions, "");
  plb_function_table_say (self->callers, "");
  plb_function_table_say (self->callees, "");
}

static gboolean
wants_tree (PlbProfilePage *page, PlbDirection *out_direction)
{
  *out_direction = PLB_TOP_DOWN;
  return PLB_FUNCTIONS_PAGE (page)->has_function;
}

static GtkWidget *
get_controls (PlbProfilePage *page)
{
  return GTK_WIDGET (PLB_FUNCTIONS_PAGE (page)->sort_button);
}

static void
on_export_chosen (gpointer owner, const char *path)
{
  plb_listing_export (plb_function_table_get_listing (PLB_FUNCTIONS_PAGE (owner)->functions), path, owner);
}

static void
export_table (PlbProfilePage *page, const char *stem)
{
  g_autofree char *name = g_strconcat (stem, "-functions.csv", NULL);

  if (plb_function_table_get_listing (PLB_FUNCTIONS_PAGE (page)->functions) != NULL)
    plb_choose_file (page, _ ("Export Table"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_export_chosen);
}

static void
plb_functions_page_iface_init (PlbProfilePageInterface *iface)
{
  iface->name = "functions";
  iface->title = N_ ("Functions");
  iface->search_hint = N_ ("Search functions");
  iface->export_label = N_ ("Export Table");
  iface->show = show;
  iface->release = release;
  iface->export = export_table;
  iface->wants_tree = wants_tree;
  iface->get_controls = get_controls;
}

static void
on_listed (PlbFunctionsPage *self)
{
  if (gtk_menu_button_get_menu_model (self->sort_button) == NULL)
    plb_table_view_lend_sorting (plb_function_table_get_view (self->functions), self->sort_button);
  show_count (self);
  if (self->wants_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self->functions));
  self->wants_focus = FALSE;
}

static void
choose (PlbFunctionsPage *self, guint function, PlbFunctionTable *table)
{
  plb_profile_page_choose (PLB_PROFILE_PAGE (self),
                           plb_function_table_get_listing (table)->query.recipe.profile, function);
}

static void
show_code (PlbFunctionsPage *self, guint function, PlbFunctionTable *table)
{
  choose (self, function, table);
  gtk_widget_activate_action (GTK_WIDGET (self), "details.show-page", "s", "code");
}

static void
measure_calls (GtkWidget *calls, GtkOrientation orientation, int for_size, int *minimum, int *natural,
               int *minimum_baseline, int *natural_baseline)
{
  *minimum = 0;
  for (GtkWidget *at = gtk_widget_get_first_child (calls); at != NULL; at = gtk_widget_get_next_sibling (at))
    {
      int own;

      gtk_widget_measure (at, orientation, -1, &own, NULL, NULL, NULL);
      *minimum = MAX (*minimum, orientation == GTK_ORIENTATION_HORIZONTAL ? 2 * own : own);
    }
  *natural = *minimum;
}

static void
allocate_calls (GtkWidget *calls, int width, int height, int baseline)
{
  GtkAllocation first = { 0, 0, width / 2, height };
  GtkAllocation second = { width / 2, 0, width - width / 2, height };

  if (height >= STACKING_HEIGHT)
    {
      first = (GtkAllocation){ 0, 0, width, height / 2 };
      second = (GtkAllocation){ 0, height / 2, width, height - height / 2 };
    }
  gtk_widget_size_allocate (gtk_widget_get_first_child (calls), &first, -1);
  gtk_widget_size_allocate (gtk_widget_get_last_child (calls), &second, -1);
}

static PlbFunctionTable *
add_calls (PlbFunctionsPage *self, const char *name, const char *when_empty)
{
  static const char *const keys[] = { "function", "total_percent", NULL };
  PlbFunctionTable *table = plb_function_table_new (name, when_empty);

  plb_table_view_set_style (plb_function_table_get_view (table), &(PlbTableStyle){ keys });
  g_signal_connect_swapped (table, "activated", G_CALLBACK (choose), self);
  gtk_box_append (GTK_BOX (self->calls), GTK_WIDGET (table));
  return table;
}

static gboolean
plb_functions_page_grab_focus (GtkWidget *widget)
{
  PlbFunctionsPage *self = PLB_FUNCTIONS_PAGE (widget);

  self->wants_focus = plb_function_table_get_listing (self->functions) == NULL;
  return gtk_widget_grab_focus (GTK_WIDGET (self->functions));
}

static void
plb_functions_page_finalize (GObject *object)
{
  g_object_unref (PLB_FUNCTIONS_PAGE (object)->sort_button);
  G_OBJECT_CLASS (plb_functions_page_parent_class)->finalize (object);
}

static void
plb_functions_page_class_init (PlbFunctionsPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_functions_page_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_functions_page_grab_focus;
}

static void
plb_functions_page_init (PlbFunctionsPage *self)
{
  self->sort_button
      = g_object_ref_sink (g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-sort-descending-symbolic",
                                         "tooltip-text", _ ("Sort Table"), "focus-on-click", FALSE, NULL));
  plb_set_accessible_name (self->sort_button, _ ("Sort Table"));

  self->functions = plb_function_table_new (_ ("Functions"), "");
  gtk_widget_set_size_request (GTK_WIDGET (self->functions), FUNCTIONS_WIDTH, -1);
  g_signal_connect_swapped (self->functions, "chosen", G_CALLBACK (choose), self);
  g_signal_connect_swapped (self->functions, "activated", G_CALLBACK (show_code), self);
  g_signal_connect_swapped (self->functions, "listed", G_CALLBACK (on_listed), self);

  self->calls = g_object_new (GTK_TYPE_BOX, "width-request", CALLS_WIDTH, NULL);
  gtk_widget_add_css_class (self->calls, "calls");
  self->callers = add_calls (self, _ ("Callers"), _ ("No callers: its stacks begin here"));
  self->callees = add_calls (self, _ ("Callees"), _ ("No callees were sampled"));
  gtk_widget_set_layout_manager (self->calls, gtk_custom_layout_new (NULL, measure_calls, allocate_calls));
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_PANED, "start-child", self->functions,
                                                   "end-child", self->calls, NULL));
}

GtkWidget *
plb_functions_page_new (void)
{
  return g_object_new (plb_functions_page_get_type (), NULL);
}
