#include "analysis/views.h"

const PlbView *const plb_views[] = { &plb_counters_view, &plb_threads_view, &plb_log_view, NULL };

const PlbView *
plb_view_find (const char *name)
{
  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    if (g_str_equal ((*view)->name, name))
      return *view;
  return NULL;
}
