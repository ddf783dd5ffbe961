#include "analysis/flows.h"

#include "capture/contents.h"
#include "capture/lanes.h"

/* In slices, to either side. */
#define REACH 16384

typedef struct
{
  PlbCapture *capture;
  guint64 number;
  GArray *flows; /* guint64, in order */
  GArray *links;
} Search;

static int
compare_flows (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

static void
take_flows (const PlbSlice *slice, gpointer user_data)
{
  Search *self = user_data;

  g_array_sort (g_array_append_vals (self->flows, slice->flows, (guint) slice->n_flows), compare_flows);
}

static gboolean
shares_flow (const Search *self, const PlbSlice *slice)
{
  for (gsize i = 0; i < slice->n_flows; i++)
    if (g_array_binary_search (self->flows, &slice->flows[i], compare_flows, NULL))
      return TRUE;
  return FALSE;
}

static void
take_end (const PlbRun *run, gpointer user_data)
{
  PlbSliceLink *link = user_data;

  if (run->number == link->number)
    link->range.end_ns = run->end_ns;
}

static void
consider (guint64 number, guint64 track_key, const PlbSlice *slice, gpointer user_data)
{
  Search *self = user_data;

  if (number == self->number || self->links->len == PLB_MAX_LINKS || !shares_flow (self, slice))
    return;

  PlbSliceLink link = {
    plb_capture_get_track_by_key (self->capture, track_key), 0, { slice->time_ns, G_MININT64 }, number
  };

  for (; link.track != NULL && link.lane < plb_capture_count_lanes (self->capture, link.track); link.lane++)
    {
      plb_capture_fold (self->capture, link.track, link.lane, slice->time_ns, slice->time_ns + 1, 0,
                        PLB_SHARP, take_end, &link);
      if (link.range.end_ns != G_MININT64)
        {
          g_array_append_val (self->links, link);
          return;
        }
    }
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbSliceLink *) a)->range.start_ns, ((const PlbSliceLink *) b)->range.start_ns);
}

GArray *
plb_slice_dup_links (PlbCapture *capture, guint64 number)
{
  g_autoptr (GArray) flows = g_array_new (FALSE, FALSE, sizeof (guint64));
  Search self = { capture, number, flows, g_array_new (FALSE, FALSE, sizeof (PlbSliceLink)) };

  plb_capture_visit_slice (capture, number, take_flows, &self);
  if (flows->len > 0)
    plb_capture_visit_slices (capture, MAX (number, REACH) - REACH, number + REACH, consider, &self);
  g_array_sort (self.links, compare_starts);
  return self.links;
}
