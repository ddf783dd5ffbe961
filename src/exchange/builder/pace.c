#include "exchange/builder/pace.h"

#include "exchange/builder/builder-private.h"

#define MAX_HOLD_US (30 * G_TIME_SPAN_SECOND)
/* A longer silence is a stall, which may have cut a round of the cores in two. */
#define MAX_PAUSE_US G_TIME_SPAN_SECOND
#define BATCH_US (G_TIME_SPAN_SECOND / 10)

typedef struct
{
  gint64 arrived_us;
  gint64 earliest_ns;
} Batch;

struct PlbPace
{
  PlbBuilder *builder;
  GArray *batches; /* those that are held, oldest first */
  gint64 hold_us;
  gint64 last_us;
  gint64 flowed_us; /* the time less the stalls */
  gint64 allowed_ns;
  gint64 allowed_hold_us; /* the hold that allowed it */
};

PlbPace *
plb_pace_new (PlbBuilder *builder)
{
  PlbPace *self = g_new (PlbPace, 1);

  *self = (PlbPace){ builder, g_array_new (FALSE, FALSE, sizeof (Batch)), PLB_PACE_HOLD_US,
                     .allowed_ns = G_MININT64 };
  return self;
}

void
plb_pace_free (PlbPace *self)
{
  g_array_unref (self->batches);
  g_free (self);
}

void
plb_pace_note_arrival (PlbPace *self, gint64 now_us)
{
  gint64 earliest_ns = self->builder->earliest_ordered_ns;

  self->builder->earliest_ordered_ns = G_MAXINT64;
  self->flowed_us += MIN (now_us - self->last_us, MAX_PAUSE_US);
  self->last_us = now_us;
  if (earliest_ns < self->allowed_ns)
    {
      gint64 needed_us = self->allowed_hold_us + (self->allowed_ns - earliest_ns) / 1000 + MAX_PAUSE_US;

      self->hold_us = CLAMP (needed_us, self->hold_us, MAX_HOLD_US);
    }

  while (self->batches->len > 0
         && self->flowed_us - g_array_index (self->batches, Batch, 0).arrived_us > self->hold_us)
    g_array_remove_index (self->batches, 0);

  Batch *last = self->batches->len > 0 ? &g_array_index (self->batches, Batch, self->batches->len - 1) : NULL;
  if (last != NULL && self->flowed_us - last->arrived_us < BATCH_US)
    last->earliest_ns = MIN (last->earliest_ns, earliest_ns);
  else
    g_array_append_vals (self->batches, &(Batch){ self->flowed_us, earliest_ns }, 1);
}

gint64
plb_pace_allow (PlbPace *self, gint64 wanted_ns)
{
  for (guint i = 0; i < self->batches->len; i++)
    wanted_ns = MIN (wanted_ns, g_array_index (self->batches, Batch, i).earliest_ns);

  /* Past the last of those events, a flush has put none of them out of reach of an earlier one. */
  gint64 allowed_ns = MIN (wanted_ns, self->builder->latest_ordered_ns);
  if (allowed_ns > self->allowed_ns)
    {
      self->allowed_ns = allowed_ns;
      self->allowed_hold_us = self->hold_us;
    }
  return wanted_ns;
}
