#include "config.h"

#include <glib/gi18n.h>

#include "app/details/captions.h"
#include "app/details/details-private.h"
#include "app/details/pace.h"
#include "app/details/row-actions.h"
#include "app/messages.h"
#include "app/widgets.h"

#define MAX_LIVE_ROWS 5000

static void make_listing (PlbDetailsPanel *self, PlbListing *spare);
static void add_table_view (PlbDetailsPanel *self, const PlbView *view);

void
plb_details_tables_refresh (PlbDetailsPanel *self)
{
  make_listing (self, NULL);
}

PlbTableView *
plb_details_get_table_view (PlbDetailsPanel *self)
{
  return PLB_TABLE_VIEW (gtk_stack_get_child_by_name (self->stack, plb_details_get_view (self)->name));
}

/* Takes NULL when there is none to show yet. */
static void
show_listing (PlbDetailsPanel *self, PlbListing *listing)
{
  g_autoptr (PlbListing) before = self->shown;
  g_autofree char *count = listing != NULL ? plb_caption_count (listing) : NULL;
  const char *summary = listing != NULL ? plb_table_get_summary (listing->table) : NULL;
  gboolean has_rows = listing != NULL && listing->rows->len > 0;

  self->shown = listing != NULL ? plb_listing_ref (listing) : NULL;
  if (listing != NULL && (before == NULL || before->query.view != listing->query.view))
    plb_table_view_lend_sorting (plb_details_get_table_view (self), self->sort_button);
  if (listing != NULL && !has_rows)
    {
      g_autofree char *reason = NULL;
      g_autofree char *title
          = plb_caption_emptiness (listing, plb_document_is_live (self->document), &reason);

      plb_status_page_set_text (self->empty, title, reason);
    }
  plb_label_show_text (self->count_label, count);
  plb_label_show_text (self->summary_label, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary_label), summary);
  gtk_widget_set_sensitive (GTK_WIDGET (self->sort_button), has_rows);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "details.export", has_rows);
  plb_stack_show_only (self->stack, has_rows          ? plb_details_get_view (self)->name
                                    : listing != NULL ? "empty"
                                                      : "waiting");
}

/* What was there stays until now, so that a quick change does not flicker. */
static void
on_late (gpointer user_data)
{
  PlbDetailsPanel *self = user_data;

  self->spinner_source = 0;
  if (self->shown != NULL && self->shown->query.view != plb_details_get_view (self))
    show_listing (self, NULL);
  plb_details_set_busy (self, self->shown != NULL);
}

static void
on_growth_due (gpointer user_data)
{
  PlbDetailsPanel *self = user_data;

  self->growth_source = 0;
  plb_details_tables_refresh (self);
  /* The rows in sight are not wrong, only a little old. */
  g_clear_handle_id (&self->spinner_source, g_source_remove);
}

/* Growth waits for the listing on its way, or a slow one would never be finished. */
void
plb_details_tables_follow_growth (PlbDetailsPanel *self)
{
  PlbCapture *capture = plb_document_get_capture (self->document);

  if (self->making != NULL || self->growth_source != 0 || self->outdated || self->shown == NULL
      || capture == NULL)
    return;
  if (capture != self->shown->query.capture
      || plb_capture_get_revision (capture) != self->shown->query.revision)
    self->growth_source = g_timeout_add_once (
        plb_document_is_live (self->document) ? self->rest_ms : PLB_FOLLOW_MS, on_growth_due, self);
}

/* A table view keeps its first columns, but those of counters come and go. Returns: whether it did anything
 */
static gboolean
renew_table_view (PlbDetailsPanel *self, PlbTable *table)
{
  PlbTableView *old = plb_details_get_table_view (self);
  const PlbListing *listing = plb_table_view_get_seat (old).listing;

  if (listing == NULL || plb_table_looks_like (table, listing->table))
    return FALSE;
  show_listing (self, NULL);
  gtk_stack_remove (self->stack, GTK_WIDGET (old));
  add_table_view (self, plb_details_get_view (self));
  return TRUE;
}

static void
on_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  const PlbMove *move = plb_listing_make_finish (result);
  g_autoptr (PlbDetailsPanel) self = user_data;
  g_autoptr (GtkBitset) chosen_then = g_steal_pointer (&self->chosen_then);

  g_clear_object (&self->making);
  if (move == NULL)
    {
      plb_details_tables_refresh (self);
      return;
    }
  if (renew_table_view (self, move->listing->table)
      || !gtk_bitset_equals (chosen_then, plb_table_view_get_seat (plb_details_get_table_view (self)).chosen))
    {
      make_listing (self, move->listing);
      return;
    }

  self->to_show_end = NULL;
  self->rest_ms = PLB_REST_MS (g_get_monotonic_time () - self->began_us);
  g_clear_handle_id (&self->spinner_source, g_source_remove);
  plb_table_view_move (plb_details_get_table_view (self), move);
  show_listing (self, move->listing);
  plb_details_set_busy (self, FALSE);
  plb_details_tables_follow_growth (self);
}

static void
stop_making (PlbDetailsPanel *self)
{
  g_cancellable_cancel (self->making);
  g_clear_handle_id (&self->growth_source, g_source_remove);
}

void
plb_details_tables_stop (PlbDetailsPanel *self)
{
  self->outdated |= self->making != NULL || self->growth_source != 0;
  stop_making (self);
  g_clear_handle_id (&self->spinner_source, g_source_remove);
}

/* @spare: (nullable): a listing that is newer than the one in sight */
static void
make_listing (PlbDetailsPanel *self, PlbListing *spare)
{
  stop_making (self);
  self->outdated = !gtk_widget_get_mapped (GTK_WIDGET (self))
                   || plb_document_get_capture (self->document) == NULL
                   || plb_details_get_view (self) == NULL;
  if (plb_details_get_view (self) == NULL)
    {
      g_clear_handle_id (&self->spinner_source, g_source_remove);
      g_clear_pointer (&self->shown, plb_listing_unref);
    }
  else if (self->shown == NULL)
    show_listing (self, NULL);
  /* One at a time, since not every step stops at once: the cancelled one comes back here when it has. */
  if (self->outdated || self->making != NULL)
    return;

  PlbSeat seat = plb_table_view_get_seat (plb_details_get_table_view (self));
  PlbQuery query = {
    .view = plb_details_get_view (self),
    .capture = plb_document_get_capture (self->document),
    .range = self->range,
    .search = (char *) gtk_editable_get_text (self->search),
    .sort = plb_table_view_get_sort (plb_details_get_table_view (self)),
  };

  query.revision = spare != NULL ? spare->query.revision : plb_capture_get_revision (query.capture);
  if (query.view->build_newest != NULL && plb_document_is_live (self->document)
      && !plb_details_has_selection (self))
    query.max_newest = MAX_LIVE_ROWS;
  seat.wants_end = query.view == self->to_show_end;

  self->making = g_cancellable_new ();
  self->chosen_then = gtk_bitset_copy (seat.chosen);
  self->began_us = g_get_monotonic_time ();
  if (self->spinner_source == 0)
    self->spinner_source = g_timeout_add_once (PLB_SPINNER_DELAY_MS, on_late, self);
  plb_listing_make_async (&query, spare != NULL ? spare : seat.listing, &seat, self->making, on_made,
                          g_object_ref (self));
}

static void
on_export_chosen (gpointer owner, const char *path)
{
  g_autoptr (PlbListing) listing = g_steal_pointer (&PLB_DETAILS_PANEL (owner)->to_export);

  plb_listing_export (listing, path, owner);
}

void
plb_details_tables_export (PlbDetailsPanel *self)
{
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (self->document));
  g_autofree char *name = g_strdup_printf ("%s-%s.csv", title, self->shown->query.view->name);

  g_clear_pointer (&self->to_export, plb_listing_unref);
  self->to_export = plb_listing_ref (self->shown);
  plb_choose_file (self, _ ("Export Table"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_export_chosen);
}

static void
on_jump (PlbDetailsPanel *self, const PlbPlace *place, PlbTableView *table)
{
  /* The track must be of the capture that the timeline has. */
  if (plb_table_view_get_seat (table).listing->query.capture == plb_document_get_capture (self->document))
    g_signal_emit_by_name (self, "jump", place);
}

static void
add_table_view (PlbDetailsPanel *self, const PlbView *view)
{
  PlbTableView *table = plb_table_view_new (_ (view->title));

  g_signal_connect_swapped (table, "sort-changed", G_CALLBACK (plb_details_tables_refresh), self);
  g_signal_connect_swapped (table, "jump", G_CALLBACK (on_jump), self);
  gtk_stack_add_named (self->stack, GTK_WIDGET (table), view->name);
}

void
plb_details_tables_set_up (PlbDetailsPanel *self)
{
  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    add_table_view (self, *view);
  show_listing (self, NULL);
}
