#include "core/blend.h"

int64_t
plb_blend_get_excess (const PlbBlend *self, int64_t count_ns, int64_t accounted_ns)
{
  return count_ns + self->offset_ns - accounted_ns;
}

void
plb_blend_correct (PlbBlend *self, int64_t excess_ns, int64_t stolen_ns)
{
  self->pending_ns = -PLB_MIN (excess_ns, PLB_MAX (0, stolen_ns - self->deducted_ns));
}

static void
apply (PlbBlend *self, int64_t part_ns)
{
  self->offset_ns += part_ns;
  self->pending_ns -= part_ns;
  self->deducted_ns -= PLB_MIN (part_ns, 0);
}

int64_t
plb_blend_settle (PlbBlend *self, int64_t count_ns, int64_t time_ns)
{
  int64_t interval_ns = time_ns - self->time_ns;
  int64_t counted_ns = PLB_MIN (count_ns + self->offset_ns - self->total_ns, interval_ns * self->n_cores);

  apply (self, self->pending_ns);
  return PLB_MAX (0, count_ns + self->offset_ns - self->total_ns - PLB_MAX (counted_ns, interval_ns));
}

void
plb_blend_step (PlbBlend *self, int64_t count_ns, int64_t time_ns)
{
  int64_t interval_ns = time_ns - self->time_ns;
  int64_t growth_ns = PLB_MAX (0, count_ns + self->offset_ns - self->total_ns);

  /* Time is added where it fits: while under one core is busy, or else 2% of a core at a time. */
  int64_t room_ns = PLB_MAX (interval_ns / 50, PLB_MIN (interval_ns - growth_ns, interval_ns / 4));

  apply (self, PLB_MAX (-growth_ns / 2, PLB_MIN (self->pending_ns, room_ns)));

  int64_t wanted_ns = PLB_MAX (self->total_ns, count_ns + self->offset_ns);
  self->total_ns = PLB_MIN (wanted_ns, self->total_ns + interval_ns * self->n_cores);
  self->time_ns = time_ns;
}
