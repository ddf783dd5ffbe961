#include "render/viewport.h"

/* Leaves room for sums of times, whatever a damaged file claims. */
#define MAX_END_NS (G_MAXINT64 / 8)

static gint64
widest_span (const PlbViewport *self)
{
  return MAX (self->end_ns, self->live ? PLB_VIEWPORT_LIVE_SPAN_NS : PLB_VIEWPORT_MIN_SPAN_NS);
}

static gint64
last_start (const PlbViewport *self)
{
  return MAX (self->end_ns - self->span_ns, 0);
}

static void
settle (PlbViewport *self)
{
  if (self->mode == PLB_VIEWPORT_FIT)
    self->span_ns = MAX (self->end_ns, PLB_VIEWPORT_MIN_SPAN_NS);
  self->span_ns = CLAMP (self->span_ns, PLB_VIEWPORT_MIN_SPAN_NS, widest_span (self));
  self->from_ns
      = self->mode == PLB_VIEWPORT_FREE ? CLAMP (self->from_ns, 0, last_start (self)) : last_start (self);
}

void
plb_viewport_set_capture (PlbViewport *self, gint64 end_ns, gboolean live)
{
  if (live != self->live)
    {
      self->mode = live ? PLB_VIEWPORT_FOLLOW : PLB_VIEWPORT_FIT;
      self->span_ns = PLB_VIEWPORT_LIVE_SPAN_NS;
    }
  self->live = live;
  self->end_ns = CLAMP (end_ns, 0, MAX_END_NS);
  settle (self);
}

void
plb_viewport_fit (PlbViewport *self)
{
  self->mode = PLB_VIEWPORT_FIT;
  settle (self);
}

void
plb_viewport_move_to (PlbViewport *self, double from_ns)
{
  gboolean at_end = from_ns >= (double) last_start (self);

  if (self->mode == PLB_VIEWPORT_FIT)
    return;

  self->from_ns = (gint64) (CLAMP (from_ns, 0, (double) last_start (self)) + 0.5);
  self->mode = self->live && (at_end || last_start (self) == 0) ? PLB_VIEWPORT_FOLLOW : PLB_VIEWPORT_FREE;
  settle (self);
}

void
plb_viewport_zoom_at (PlbViewport *self, double factor, double anchor)
{
  double fixed_ns = (double) self->from_ns + anchor * (double) self->span_ns;
  double span_ns = (double) self->span_ns / factor;

  if (span_ns >= (double) self->end_ns && self->end_ns == widest_span (self))
    {
      plb_viewport_fit (self);
      return;
    }

  self->mode = PLB_VIEWPORT_FREE;
  self->span_ns = (gint64) (CLAMP (span_ns, PLB_VIEWPORT_MIN_SPAN_NS, (double) widest_span (self)) + 0.5);
  plb_viewport_move_to (self, fixed_ns - anchor * (double) self->span_ns);
}

void
plb_viewport_zoom (PlbViewport *self, double factor)
{
  gboolean following = plb_viewport_is_following (self);

  plb_viewport_zoom_at (self, factor, 0.5);
  if (following)
    plb_viewport_set_following (self, TRUE);
}

void
plb_viewport_pan (PlbViewport *self, double widths)
{
  plb_viewport_move_to (self, (double) self->from_ns + widths * (double) self->span_ns);
}

void
plb_viewport_set_following (PlbViewport *self, gboolean following)
{
  if (!self->live || following == plb_viewport_is_following (self))
    return;

  self->mode = following ? PLB_VIEWPORT_FOLLOW : PLB_VIEWPORT_FREE;
  settle (self);
}

gboolean
plb_viewport_is_following (const PlbViewport *self)
{
  return self->live && self->mode != PLB_VIEWPORT_FREE;
}

gboolean
plb_viewport_can_zoom_out (const PlbViewport *self)
{
  return self->span_ns < widest_span (self);
}
