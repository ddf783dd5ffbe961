/* What is mapped where, in a process or in the kernel. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

#define MAX_MAPPINGS_IN_SPACE (1u << 17)
#define MAX_MAPPINGS (1u << 22)

/* Returns: the index of the first that ends after @address */
static guint
search (const PlbPerfSpace *space, guint64 address)
{
  const PlbPerfMapping *mappings = (PlbPerfMapping *) space->mappings->data;
  guint low = 0;

  for (guint high = space->mappings->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (mappings[middle].end <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

const PlbPerfMapping *
plb_perf_search_space (PlbPerfSpace *space, guint64 address)
{
  guint index = search (space, address);
  const PlbPerfMapping *mapping = (PlbPerfMapping *) space->mappings->data + index;

  if (index == space->mappings->len || mapping->start > address)
    return NULL;
  space->last_hit = index;
  return mapping;
}

void
plb_perf_release_space (PlbPerf *self, PlbPerfSpace **space)
{
  if (*space != NULL && --(*space)->n_users == 0)
    {
      self->n_mappings -= (*space)->mappings->len;
      g_array_unref ((*space)->mappings);
      g_free (*space);
    }
  *space = NULL;
}

static PlbPerfSpace *
make_private (PlbPerf *self, PlbPerfSpace **space)
{
  if (*space != NULL && (*space)->n_users == 1)
    return *space;

  PlbPerfSpace *own = g_new (PlbPerfSpace, 1);

  *own = (PlbPerfSpace){ *space != NULL ? g_array_copy ((*space)->mappings)
                                        : g_array_new (FALSE, FALSE, sizeof (PlbPerfMapping)),
                         1 };
  self->n_mappings += own->mappings->len;
  plb_perf_release_space (self, space);
  return *space = own;
}

void
plb_perf_map (PlbPerf *self, PlbPerfSpace **place, PlbPerfMapping mapping)
{
  if (mapping.end <= mapping.start)
    return;
  if (self->n_mappings >= MAX_MAPPINGS
      || (*place != NULL && (*place)->mappings->len >= MAX_MAPPINGS_IN_SPACE))
    {
      plb_builder_skip (self->builder, _ ("mappings of code past the limit"), 1);
      return;
    }

  PlbPerfSpace *space = make_private (self, place);
  const PlbPerfMapping *old = (PlbPerfMapping *) space->mappings->data;
  guint first = search (space, mapping.start);
  guint end = first;
  PlbPerfMapping pieces[3];
  guint n_pieces = 0;

  while (end < space->mappings->len && old[end].start < mapping.end)
    end++;
  if (end > first && old[first].start < mapping.start)
    {
      pieces[n_pieces] = old[first];
      pieces[n_pieces++].end = mapping.start;
    }
  mapping.serial = ++self->serial;
  pieces[n_pieces++] = mapping;
  if (end > first && old[end - 1].end > mapping.end)
    {
      pieces[n_pieces] = old[end - 1];
      pieces[n_pieces].offset += mapping.end - old[end - 1].start;
      pieces[n_pieces++].start = mapping.end;
    }

  g_array_remove_range (space->mappings, first, end - first);
  g_array_insert_vals (space->mappings, first, pieces, n_pieces);
  self->n_mappings = self->n_mappings + n_pieces - (end - first);
  space->last_hit = first;
  space->serial = mapping.serial;
}
