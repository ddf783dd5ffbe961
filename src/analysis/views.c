#include "analysis/views.h"

const PlbView *const plb_views[] = {
  &plb_counters_view, &plb_threads_view, &plb_slices_view, &plb_log_view, NULL,
};

const PlbView *
plb_view_find (const char *name)
{
  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    if (g_str_equal ((*view)->name, name))
      return *view;
  return NULL;
}

PlbTable *
plb_view_build (const PlbView *self, PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (PlbTable) table = self->build (capture, range, cancellable);

  /* A view that is cancelled just stops adding rows. */
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&table);
}
