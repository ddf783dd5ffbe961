#include "app/details/listing.h"

#include "analysis/sorting.h"
#include "app/details/pace.h"

#define MANY_ROWS 100000

typedef struct
{
  PlbListing *spare;
  PlbSeat seat;
  PlbMove move;
} Job;

PlbListing *
plb_listing_new (PlbTable *table)
{
  PlbListing *self = g_atomic_rc_box_new0 (PlbListing);

  self->table = g_object_ref (table);
  self->rows = plb_rows_search (table, "", NULL);
  return self;
}

PlbListing *
plb_listing_ref (PlbListing *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_listing (gpointer data)
{
  PlbListing *self = data;

  g_clear_object (&self->query.capture);
  g_clear_object (&self->query.recipe.profile);
  g_clear_object (&self->query.recipe.tree);
  g_free (self->query.search);
  g_clear_object (&self->table);
  g_clear_pointer (&self->rows, g_array_unref);
}

void
plb_listing_unref (PlbListing *self)
{
  g_atomic_rc_box_release_full (self, clear_listing);
}

GArray *
plb_listing_dup_rows (PlbListing *self, const GtkBitset *positions)
{
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (guint), (guint) gtk_bitset_get_size (positions));
  GtkBitsetIter iter;
  guint position;

  for (gboolean more = gtk_bitset_iter_init_first (&iter, positions, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    g_array_append_val (rows, g_array_index (self->rows, guint, position));
  return rows;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->spare, plb_listing_unref);
  g_clear_pointer (&job->seat.listing, plb_listing_unref);
  g_clear_pointer (&job->seat.chosen, gtk_bitset_unref);
  plb_listing_unref (job->move.listing);
  g_clear_object (&job->move.pages);
  gtk_bitset_unref (job->move.chosen);
  g_free (job);
}

static gboolean
has_same_table (const PlbQuery *a, const PlbQuery *b)
{
  return a->view == b->view && a->capture == b->capture && a->revision == b->revision
         && a->range.start_ns == b->range.start_ns && a->range.end_ns == b->range.end_ns
         && a->max_newest == b->max_newest && a->recipe.make == b->recipe.make
         && a->recipe.profile == b->recipe.profile && a->recipe.function == b->recipe.function;
}

static gboolean
has_same_sort (const PlbQuery *a, const PlbQuery *b)
{
  return a->sort.column == b->sort.column && a->sort.descending == b->sort.descending;
}

static void
fill_listing (PlbListing *self, const PlbListing *spare, GCancellable *cancellable)
{
  const PlbQuery *query = &self->query;
  gboolean reuses_table = spare != NULL && has_same_table (query, &spare->query);

  if (reuses_table)
    self->table = g_object_ref (spare->table);
  else if (query->view == NULL)
    self->table
        = query->recipe.make (query->recipe.profile, query->recipe.tree, query->recipe.function, cancellable);
  else if (query->max_newest > 0)
    self->table = query->view->build_newest (query->capture, query->max_newest);
  else if ((self->table = plb_view_build (query->view, query->capture, query->range, cancellable)) == NULL)
    return;

  self->has_rows_elsewhere = plb_table_get_n_rows (self->table) == 0 && query->view != NULL
                             && query->view->has_rows != NULL && query->view->has_rows (query->capture);
  if (reuses_table && has_same_sort (query, &spare->query)
      && g_str_equal (query->search, spare->query.search))
    self->rows = g_array_ref (spare->rows);
  else
    {
      self->rows = plb_rows_search (self->table, query->search, cancellable);
      /* The column may have gone with its counter. */
      if (query->sort.column < (int) plb_table_get_n_columns (self->table))
        plb_rows_sort (self->table, self->rows, query->sort, cancellable);
    }
}

static guint64
identify (const PlbListing *self, guint position)
{
  return plb_table_identify (self->table, g_array_index (self->rows, guint, position));
}

static int
compare_identities (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

/* Adds to @found where the rows at @positions of @from are in @to. */
static void
find_again (PlbListing *from, const GtkBitset *positions, PlbListing *to, GtkBitset *found,
            GCancellable *cancellable)
{
  if (gtk_bitset_is_empty (positions) || from->query.capture != to->query.capture)
    return;

  g_autoptr (GArray) rows = plb_listing_dup_rows (from, positions);
  g_autoptr (GArray) wanted = g_array_sized_new (FALSE, FALSE, sizeof (guint64), rows->len);

  for (guint i = 0; i < rows->len; i++)
    g_array_append_vals (wanted,
                         &(guint64){ plb_table_identify (from->table, g_array_index (rows, guint, i)) }, 1);
  g_array_sort (wanted, compare_identities);

  for (guint i = 0; i < to->rows->len && !g_cancellable_is_cancelled (cancellable); i++)
    if (g_array_binary_search (wanted, &(guint64){ identify (to, i) }, compare_identities, NULL))
      gtk_bitset_add (found, i);
}

/* In a list of events, the same ones stay in sight if they can. In a ranking, the same places do. */
static void
choose_view (PlbMove *move, const PlbSeat *seat, GCancellable *cancellable)
{
  const PlbQuery *query = &move->listing->query;
  const PlbQuery *before = seat->listing != NULL ? &seat->listing->query : NULL;
  gboolean follows = query->max_newest > 0 && query->sort.column < 0;

  if (seat->wants_end || (follows && (before == NULL || seat->is_at_end)))
    move->to_reveal = move->listing->rows->len - 1;
  else if (before == NULL || !has_same_sort (query, before)
           || query->recipe.function != before->recipe.function)
    move->to_reveal = 0;
  else if (!g_str_equal (query->search, before->search))
    /* Someone who finds a line and then clears the search wants to see what is around it. */
    move->to_reveal = gtk_bitset_is_empty (move->chosen) ? 0 : gtk_bitset_get_minimum (move->chosen);
  else if (query->view != NULL && query->view->build_newest != NULL && seat->top < seat->listing->rows->len
           && (seat->top > 0 || before->max_newest > 0))
    {
      g_autoptr (GtkBitset) top = gtk_bitset_new_range (seat->top, 1);
      g_autoptr (GtkBitset) found = gtk_bitset_new_empty ();

      find_again (seat->listing, top, move->listing, found, cancellable);
      if (gtk_bitset_is_empty (found))
        move->to_reveal = 0;
      else
        move->shift = (int) gtk_bitset_get_minimum (found) - (int) seat->top;
    }
}

static void
make_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;
  PlbMove *move = &job->move;

  fill_listing (move->listing, job->spare, cancellable);
  if (g_task_return_error_if_cancelled (task))
    return;

  move->pages = plb_page_cache_new (move->listing->table, move->listing->rows);
  if (move->listing->rows->len > 0)
    {
      if (job->seat.listing != NULL)
        find_again (job->seat.listing, job->seat.chosen, move->listing, move->chosen, cancellable);
      choose_view (move, &job->seat, cancellable);
      plb_page_cache_warm (move->pages, move->to_reveal != GTK_INVALID_LIST_POSITION
                                            ? move->to_reveal
                                            : (guint) ((int) job->seat.top + move->shift));
    }
  if (plb_table_get_n_rows (move->listing->table) > MANY_ROWS)
    plb_return_freed_memory ();
  g_task_return_boolean (task, TRUE);
}

void
plb_listing_make_async (const PlbQuery *query, PlbListing *spare, const PlbSeat *seat,
                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  PlbListing *listing = g_atomic_rc_box_new0 (PlbListing);
  Job *job = g_new0 (Job, 1);

  listing->query = *query;
  listing->query.capture = g_object_ref (query->capture);
  listing->query.search = g_strdup (query->search);
  if (query->recipe.profile != NULL)
    g_object_ref (query->recipe.profile);
  if (query->recipe.tree != NULL)
    g_object_ref (query->recipe.tree);

  job->spare = spare != NULL ? plb_listing_ref (spare) : NULL;
  job->seat = *seat;
  job->seat.listing = seat->listing != NULL ? plb_listing_ref (seat->listing) : NULL;
  job->seat.chosen = seat->listing != NULL ? gtk_bitset_copy (seat->chosen) : NULL;
  job->move = (PlbMove){ listing, .chosen = gtk_bitset_new_empty (), .to_reveal = GTK_INVALID_LIST_POSITION };
  g_task_set_task_data (task, job, free_job);
  g_task_run_in_thread (task, make_in_thread);
}

const PlbMove *
plb_listing_make_finish (GAsyncResult *result)
{
  Job *job = g_task_get_task_data (G_TASK (result));

  return g_task_propagate_boolean (G_TASK (result), NULL) ? &job->move : NULL;
}
