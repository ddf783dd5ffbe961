#include "config.h"

#include "analysis/views.h"

#include <glib/gi18n.h>

const PlbView *const plb_views[] = {
  &plb_counters_view,  &plb_threads_view,      &plb_slices_view,
  &plb_log_view,       &plb_worst_frames_view, &plb_frame_counters_view,
  &plb_per_frame_view, &plb_gpu_timeline_view, NULL,
};
const PlbView *const plb_script_views[] = { &plb_frames_view, &plb_frame_stats_view, NULL };

static const PlbView *
find_in (const PlbView *const *views, const char *name)
{
  for (const PlbView *const *view = views; *view != NULL; view++)
    if (g_str_equal ((*view)->name, name))
      return *view;
  return NULL;
}

const PlbView *
plb_view_find (const char *name)
{
  const PlbView *view = find_in (plb_views, name);

  return view != NULL ? view : find_in (plb_script_views, name);
}

const char *
plb_view_get_title (const PlbView *self, PlbCapture *capture)
{
  const char *title = self->get_title != NULL && capture != NULL ? self->get_title (capture) : NULL;

  return _ (title != NULL ? title : self->title);
}

PlbTable *
plb_view_build (const PlbView *self, PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (PlbTable) table = self->build (capture, range, cancellable);

  /* A view that is cancelled just stops adding rows. */
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&table);
}
