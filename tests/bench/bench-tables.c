/* Times the details panel's tables in a real window, at a million rows and at a thousand. Run it under
 * `xvfb-run` with GSK_RENDERER=cairo, or on a desktop. A stall is the longest that one turn of the GTK
 * thread's main loop took, drawing included. */
#include <glib/gstdio.h>
#include <malloc.h>
#include <stdio.h>

#include "app/details/table-view.h"
#include "bench/synthesis.h"
#include "capture/reader.h"

#define N_JUMPS 20

typedef struct
{
  PlbTableView *view;
  PlbQuery query;
  gboolean is_done;
} Bench;

typedef struct
{
  double ms;
  double stall_ms;
  double peak_mb;
  double kept_mb;
} Cost;

static gint64 woke_us;
static gint64 stall_us;

static int
timed_poll (GPollFD *fds, guint n_fds, int timeout)
{
  stall_us = MAX (stall_us, g_get_monotonic_time () - woke_us);

  int n_ready = g_poll (fds, n_fds, timeout);
  woke_us = g_get_monotonic_time ();
  return n_ready;
}

static double
read_mb (const char *field)
{
  g_autofree char *status = NULL;

  g_file_get_contents ("/proc/self/status", &status, NULL, NULL);
  return g_ascii_strtod (strstr (status, field) + strlen (field), NULL) / 1024;
}

static void
reset_peak (void)
{
  FILE *file = fopen ("/proc/self/clear_refs", "we");

  g_assert (file != NULL);
  fputs ("5", file);
  fclose (file);
}

static void
set_done (gpointer bench)
{
  ((Bench *) bench)->is_done = TRUE;
}

static void
wait_until_done (Bench *self)
{
  for (self->is_done = FALSE; !self->is_done;)
    g_main_context_iteration (NULL, TRUE);
}

static void
let_draw (Bench *self)
{
  g_timeout_add_once (100, set_done, self);
  wait_until_done (self);
}

static void
on_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  plb_table_view_move (((Bench *) user_data)->view, plb_listing_make_finish (result));
  set_done (user_data);
}

static void
build (Bench *self)
{
  PlbSeat seat = plb_table_view_get_seat (self->view);

  plb_listing_make_async (&self->query, seat.listing, &seat, NULL, on_made, self);
  wait_until_done (self);
}

static void
select_half (Bench *self)
{
  gint64 duration_ns = plb_capture_get_info (self->query.capture).duration_ns;

  self->query.range = (PlbRange){ duration_ns / 4, duration_ns / 4 * 3 };
  build (self);
}

static void
search (Bench *self, const char *text)
{
  self->query.search = (char *) text;
  self->query.sort.column = -1;
  build (self);
}

static void
search_word (Bench *self)
{
  search (self, self->query.view == &plb_log_view ? "took" : "task");
}

static void
search_number (Bench *self)
{
  search (self, "12");
}

static void
sort (Bench *self, int column)
{
  self->query.search = (char *) "";
  self->query.sort = (PlbSort){ column, TRUE };
  build (self);
}

static void
sort_numbers (Bench *self)
{
  sort (self, 3);
}

static void
sort_text (Bench *self)
{
  sort (self, self->query.view == &plb_log_view ? 5 : 0);
}

static GtkScrolledWindow *
get_scroller (Bench *self)
{
  return GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (self->view)));
}

static void
scroll (Bench *self)
{
  GtkAdjustment *rows = gtk_scrolled_window_get_vadjustment (get_scroller (self));

  for (int i = 1; i <= N_JUMPS; i++)
    {
      gtk_adjustment_set_value (rows, gtk_adjustment_get_upper (rows) * (i * 7 % N_JUMPS) / N_JUMPS);
      let_draw (self);
    }
}

static void
choose_all (Bench *self)
{
  GtkWidget *columns = gtk_scrolled_window_get_child (get_scroller (self));

  gtk_selection_model_select_all (gtk_column_view_get_model (GTK_COLUMN_VIEW (columns)));
}

static const struct
{
  const char *name;
  void (*run) (Bench *self);
} steps[] = {
  { "build", build },
  { "scroll", scroll },
  { "search a word", search_word },
  { "search a number", search_number },
  { "sort numbers", sort_numbers },
  { "sort text", sort_text },
  { "scroll, sorted", scroll },
  { "choose all", choose_all },
  { "new range, sorted", select_half },
};

static PlbCapture *
make_capture (const PlbView *view, int n_rows)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, &error);
  g_autofree char *path = g_build_filename (folder, "tables.plumb", NULL);
  Synthesis plan = view == &plb_log_view ? (Synthesis){ .n_lines = n_rows }
                                         : (Synthesis){ .n_slices = n_rows, .n_names = n_rows };

  synthesis_write (&plan, path, &error);
  g_assert_no_error (error);

  PlbCapture *capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  g_unlink (path);
  g_rmdir (folder);
  return capture;
}

static void
run (GtkWindow *window, const PlbView *view, int n_rows, Cost *costs)
{
  g_autoptr (PlbCapture) capture = make_capture (view, n_rows);
  Bench bench = {
    plb_table_view_new (view->title),
    { view, capture, .range = PLB_WHOLE_CAPTURE, .search = (char *) "", .sort = { -1 } },
  };

  gtk_window_set_child (window, GTK_WIDGET (bench.view));
  let_draw (&bench);
  malloc_trim (0);

  double empty_mb = read_mb ("VmRSS:");
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      reset_peak ();

      gint64 began_us = woke_us = g_get_monotonic_time ();
      stall_us = 0;
      steps[i].run (&bench);
      costs[i].ms = (double) (g_get_monotonic_time () - began_us) / 1e3;
      let_draw (&bench);
      costs[i].stall_ms = (double) stall_us / 1e3;
      costs[i].peak_mb = read_mb ("VmHWM:") - empty_mb;
      costs[i].kept_mb = read_mb ("VmRSS:") - empty_mb;
    }
  gtk_window_set_child (window, NULL);
}

int
main (void)
{
  adw_init ();
  g_main_context_set_poll_func (NULL, timed_poll);

  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "default-width", 1280, "default-height", 300, NULL);
  const PlbView *views[] = { &plb_log_view, &plb_slices_view };

  gtk_window_present (window);
  for (gsize view = 0; view < G_N_ELEMENTS (views); view++)
    {
      Cost small[G_N_ELEMENTS (steps)];
      Cost large[G_N_ELEMENTS (steps)];

      /* The first run loads the fonts and the theme. */
      for (int i = view == 0 ? 2 : 1; i > 0; i--)
        run (window, views[view], 1000, small);
      run (window, views[view], 1000000, large);

      printf ("%-18s %17s  %23s  %15s\n", views[view]->title, "time, ms", "stall, ms", "1M rows, MB");
      printf ("%-18s %8s %8s  %7s %7s %7s  %7s %7s\n", "", "1k", "1M", "1k", "1M", "ratio", "peak", "after");
      for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
        printf ("%-18s %8.0f %8.0f  %7.1f %7.1f %7.2f  %7.0f %7.0f\n", steps[i].name, small[i].ms,
                large[i].ms, small[i].stall_ms, large[i].stall_ms, large[i].stall_ms / small[i].stall_ms,
                large[i].peak_mb, large[i].kept_mb);
    }
  gtk_window_destroy (window);
  return 0;
}
