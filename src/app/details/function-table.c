#include "config.h"

#include "app/details/function-table.h"

#include <glib/gi18n.h>

#include "analysis/profile-tables.h"
#include "app/messages.h"
#include "app/widgets.h"

struct _PlbFunctionTable
{
  AdwBin parent_instance;

  GtkStack *stack;
  PlbTableView *view;
  GtkLabel *message;
  char *when_empty;

  PlbRecipe recipe; /* its profile is NULL while there is nothing to list */
  char *search;
  guint chosen;
  GCancellable *making; /* nullable */
};

G_DEFINE_FINAL_TYPE (PlbFunctionTable, plb_function_table, ADW_TYPE_BIN)

PlbTableView *
plb_function_table_get_view (PlbFunctionTable *self)
{
  return self->view;
}

PlbListing *
plb_function_table_get_listing (PlbFunctionTable *self)
{
  return plb_table_view_get_seat (self->view).listing;
}

static guint
get_function (const PlbListing *listing, guint position)
{
  return plb_profile_table_get_function (listing->table, g_array_index (listing->rows, guint, position));
}

static void
go_to_chosen (PlbFunctionTable *self)
{
  PlbSeat seat = plb_table_view_get_seat (self->view);

  for (guint i = 0; self->chosen != PLB_NO_FUNCTION && i < seat.listing->rows->len; i++)
    if (get_function (seat.listing, i) == self->chosen && !gtk_bitset_contains (seat.chosen, i))
      {
        plb_table_view_choose (self->view, i);
        return;
      }
}

static void
show_message (PlbFunctionTable *self, const char *text)
{
  gtk_label_set_text (self->message, text);
  plb_stack_show_only (self->stack, "message");
}

static void make_listing (PlbFunctionTable *self);

static void
on_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (PlbFunctionTable) self = user_data;
  const PlbMove *move = plb_listing_make_finish (result);

  g_clear_object (&self->making);
  if (move == NULL)
    {
      make_listing (self);
      return;
    }

  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), self->search);

  plb_table_view_move (self->view, move);
  if (move->listing->rows->len > 0)
    plb_stack_show_only (self->stack, "rows");
  else
    show_message (self, plb_table_get_n_rows (move->listing->table) > 0 ? no_results : self->when_empty);
  go_to_chosen (self);
  g_signal_emit_by_name (self, "listed");
}

/* One at a time: a cancelled one comes back here when it has stopped. */
static void
make_listing (PlbFunctionTable *self)
{
  g_cancellable_cancel (self->making);
  if (self->making != NULL || self->recipe.profile == NULL)
    return;

  PlbSeat seat = plb_table_view_get_seat (self->view);
  PlbQuery query = { .capture = plb_profile_get_capture (self->recipe.profile),
                     .search = self->search,
                     .sort = plb_table_view_get_sort (self->view),
                     .recipe = self->recipe };

  self->making = g_cancellable_new ();
  plb_listing_make_async (&query, seat.listing, &seat, self->making, on_made, g_object_ref (self));
}

void
plb_function_table_list (PlbFunctionTable *self, const PlbRecipe *recipe, const char *search, guint chosen)
{
  self->chosen = chosen;
  if (recipe->profile == self->recipe.profile && recipe->function == self->recipe.function
      && g_strcmp0 (search, self->search) == 0)
    {
      if (self->making == NULL)
        go_to_chosen (self);
      return;
    }

  g_set_object (&self->recipe.profile, recipe->profile);
  g_set_object (&self->recipe.tree, recipe->tree);
  self->recipe = *recipe;
  g_free (self->search);
  self->search = g_strdup (search);
  make_listing (self);
}

static void
stop (PlbFunctionTable *self)
{
  g_clear_object (&self->recipe.profile);
  g_clear_object (&self->recipe.tree);
  g_cancellable_cancel (self->making);
}

void
plb_function_table_say (PlbFunctionTable *self, const char *text)
{
  stop (self);
  show_message (self, text);
  plb_table_view_release (self->view);
}

static void
on_chosen (PlbFunctionTable *self, guint position)
{
  g_signal_emit_by_name (self, "chosen", get_function (plb_function_table_get_listing (self), position));
}

static void
on_activated (PlbFunctionTable *self, guint position)
{
  g_signal_emit_by_name (self, "activated", get_function (plb_function_table_get_listing (self), position));
}

static gboolean
plb_function_table_grab_focus (GtkWidget *widget)
{
  GtkWidget *view = GTK_WIDGET (PLB_FUNCTION_TABLE (widget)->view);

  return gtk_widget_get_visible (view) && gtk_widget_grab_focus (view);
}

static void
plb_function_table_dispose (GObject *object)
{
  PlbFunctionTable *self = PLB_FUNCTION_TABLE (object);

  stop (self);
  g_clear_pointer (&self->search, g_free);
  g_clear_pointer (&self->when_empty, g_free);
  G_OBJECT_CLASS (plb_function_table_parent_class)->dispose (object);
}

/* A listing on its way keeps this alive, though what it tells of has gone. */
static void
plb_function_table_unroot (GtkWidget *widget)
{
  stop (PLB_FUNCTION_TABLE (widget));
  GTK_WIDGET_CLASS (plb_function_table_parent_class)->unroot (widget);
}

static void
plb_function_table_class_init (PlbFunctionTableClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_function_table_dispose;
  GTK_WIDGET_CLASS (klass)->grab_focus = plb_function_table_grab_focus;
  GTK_WIDGET_CLASS (klass)->unroot = plb_function_table_unroot;
  plb_class_add_signal_with (klass, "chosen", G_TYPE_UINT);
  plb_class_add_signal_with (klass, "activated", G_TYPE_UINT);
  plb_class_add_signal (klass, "listed");
}

static void
plb_function_table_init (PlbFunctionTable *self)
{
  self->stack = GTK_STACK (gtk_stack_new ());
  self->message = GTK_LABEL (plb_paragraph_new ("", "dim-label"));
  g_object_set (self->message, "xalign", 0.5f, "justify", GTK_JUSTIFY_CENTER, "margin-start", 12,
                "margin-end", 12, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_stack_add_named (self->stack, GTK_WIDGET (self->message), "message");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->stack));
}

PlbFunctionTable *
plb_function_table_new (const char *accessible_name, const char *when_empty)
{
  PlbFunctionTable *self = g_object_new (PLB_TYPE_FUNCTION_TABLE, NULL);

  self->when_empty = g_strdup (when_empty);
  self->view = plb_table_view_new (accessible_name);
  g_signal_connect_swapped (self->view, "sort-changed", G_CALLBACK (make_listing), self);
  g_signal_connect_swapped (self->view, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->view, "activated", G_CALLBACK (on_activated), self);
  gtk_stack_add_named (self->stack, GTK_WIDGET (self->view), "rows");
  show_message (self, "");
  return self;
}
