#include "render/viewport.h"

#include <math.h>

/* Of a framed range's length, on each side. */
#define FRAME_MARGIN 0.05
/* Of the width: a time this near an edge is not well in view. */
#define REVEAL_MARGIN 0.02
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
  self->carry_ns = 0;
  settle (self);
}

void
plb_viewport_move_to (PlbViewport *self, double from_ns)
{
  gboolean at_end = from_ns >= (double) last_start (self);

  if (self->mode == PLB_VIEWPORT_FIT)
    return;

  from_ns = from_ns > 0 ? MIN (from_ns, (double) last_start (self)) : 0;
  self->from_ns = llround (from_ns);
  self->carry_ns = from_ns - (double) self->from_ns;
  self->mode = self->live && (at_end || last_start (self) == 0) ? PLB_VIEWPORT_FOLLOW : PLB_VIEWPORT_FREE;
  settle (self);
}

static void
show (PlbViewport *self, double from_ns, double to_ns)
{
  double middle_ns = (from_ns + to_ns) / 2;

  from_ns = MAX (from_ns, 0);
  to_ns = MIN (to_ns, (double) self->end_ns);
  if (from_ns == 0 && to_ns == (double) self->end_ns)
    {
      plb_viewport_fit (self);
      return;
    }

  if (to_ns >= from_ns)
    middle_ns = (from_ns + to_ns) / 2;
  self->span_ns = llround (MAX (to_ns - from_ns, PLB_VIEWPORT_MIN_SPAN_NS));
  self->mode = PLB_VIEWPORT_FREE;
  plb_viewport_move_to (self, middle_ns - (double) self->span_ns / 2);
  /* What was asked for stays in view, even if it is the newest data. */
  self->mode = PLB_VIEWPORT_FREE;
}

void
plb_viewport_show (PlbViewport *self, PlbRange range)
{
  show (self, (double) range.start_ns, (double) range.end_ns);
}

void
plb_viewport_frame (PlbViewport *self, PlbRange range)
{
  double margin_ns = ceil (((double) range.end_ns - (double) range.start_ns) * FRAME_MARGIN);

  show (self, (double) range.start_ns - margin_ns, (double) range.end_ns + margin_ns);
}

void
plb_viewport_reveal (PlbViewport *self, gint64 time_ns)
{
  double place = ((double) time_ns - (double) self->from_ns) / (double) self->span_ns;

  if (place < REVEAL_MARGIN || place > 1 - REVEAL_MARGIN)
    plb_viewport_move_to (self, (double) time_ns - (double) self->span_ns / 2);
  if (self->mode == PLB_VIEWPORT_FOLLOW)
    self->mode = PLB_VIEWPORT_FREE;
}

void
plb_viewport_zoom_at (PlbViewport *self, double factor, double anchor)
{
  double fixed_ns = (double) self->from_ns + self->carry_ns + anchor * (double) self->span_ns;
  double span_ns = (double) self->span_ns / factor;

  /* A touchpad's small steps would otherwise be rounded away for good at the deepest zoom. */
  if (factor != 1 && fabs (span_ns - (double) self->span_ns) < 1)
    span_ns = (double) self->span_ns + (factor > 1 ? -1 : 1);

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
  plb_viewport_move_to (self, (double) self->from_ns + self->carry_ns + widths * (double) self->span_ns);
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
plb_viewport_can_zoom_in (const PlbViewport *self)
{
  return self->span_ns > PLB_VIEWPORT_MIN_SPAN_NS;
}

gboolean
plb_viewport_can_zoom_out (const PlbViewport *self)
{
  return self->span_ns < widest_span (self);
}
