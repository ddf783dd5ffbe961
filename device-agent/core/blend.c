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

void
plb_blend_settle (PlbBlend *self)
{
  apply (self, self->pending_ns);
}

int64_t
plb_blend_step (PlbBlend *self, int64_t count_ns, int64_t time_ns)
{
  int64_t interval_ns = time_ns - self->time_ns;
  int64_t growth_ns = PLB_MAX (0, count_ns + self->offset_ns - self->total_ns);

  /* At most a quarter of a core is added, or half of the growth taken off. */
  apply (self, PLB_MAX (-growth_ns / 2, PLB_MIN (self->pending_ns, interval_ns / 4)));

  int64_t wanted_ns = PLB_MAX (self->total_ns, count_ns + self->offset_ns);
  self->total_ns = PLB_MIN (wanted_ns, self->total_ns + interval_ns * self->n_cores);
  self->time_ns = time_ns;
  return (wanted_ns - self->total_ns + self->n_cores - 1) / self->n_cores;
}
