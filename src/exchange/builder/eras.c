/* A capture cannot last for decades, but a trace that counts from 1970 does if one event has the time 0. So
 * events are counted by era, and then the busiest era is kept, with those on either side. */
#include "exchange/builder/builder-private.h"

#define ERA_NS (PLB_BUILDER_MAX_NS / (PLB_BUILDER_N_ERAS / 2))
#define MAX_LENGTH_NS (4 * ERA_NS)

static int
find_era (gint64 time_ns)
{
  return (int) ((time_ns + PLB_BUILDER_MAX_NS) / ERA_NS);
}

void
plb_builder_date_event (PlbBuilder *self, PlbRange event)
{
  PlbBuilderEra *era = &self->eras[find_era (event.start_ns)];

  era->span = era->n_events++ == 0 ? event
                                   : (PlbRange){ MIN (era->span.start_ns, event.start_ns),
                                                 MAX (era->span.end_ns, event.end_ns) };
}

void
plb_builder_choose_era (PlbBuilder *self)
{
  int busiest = 0;

  if (self->n_events == 0 || self->span.end_ns - self->span.start_ns <= MAX_LENGTH_NS)
    return;
  for (int i = 1; i < PLB_BUILDER_N_ERAS; i++)
    if (self->eras[i].n_events >= self->eras[busiest].n_events)
      busiest = i;

  self->span = self->eras[busiest].span;
  for (int i = 0; i < PLB_BUILDER_N_ERAS; i++)
    if (ABS (i - busiest) > 1)
      self->eras[i].is_dropped = TRUE;
    else if (self->eras[i].n_events > 0)
      self->span = (PlbRange){ MIN (self->span.start_ns, self->eras[i].span.start_ns),
                               MAX (self->span.end_ns, self->eras[i].span.end_ns) };
  if (self->span.end_ns - self->span.start_ns > MAX_LENGTH_NS)
    {
      self->span.end_ns = self->span.start_ns + MAX_LENGTH_NS;
      self->limit.end_ns = MIN (self->limit.end_ns, self->span.end_ns);
    }
}

gboolean
plb_builder_is_stray (PlbBuilder *self, gint64 time_ns)
{
  return self->eras[find_era (time_ns)].is_dropped;
}
