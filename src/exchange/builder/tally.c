/* The timeline draws stack samples from a counter of them, which the agent records and other tools do not. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/builder/builder-private.h"

#define TALLY_ID PLB_SAMPLES_ID ".taken"
/* The agent's. */
#define JOINED_STEP_NS 10000000
/* With fewer, a steady rate would look ragged. */
#define SAMPLES_PER_STEP 10
#define MIN_STEPS 20
#define MAX_STEPS 20000
/* Samples that are closer together than this have no real times. */
#define MIN_DURATION_NS 1000

void
plb_builder_chart_samples (PlbBuilder *self)
{
  self->tally.is_due = TRUE;
}

static gboolean
is_needed (PlbBuilder *self)
{
  for (guint i = 0; i < self->tracks->len; i++)
    {
      const PlbBuilderTrack *track = self->tracks->pdata[i];

      if (track->is_used && g_str_equal (track->record.name, TALLY_ID))
        return FALSE;
    }
  return self->mode == PLB_BUILD_JOINED || self->span.end_ns - self->span.start_ns >= MIN_DURATION_NS;
}

static void
begin (PlbBuilder *self, const PlbSample *first)
{
  PlbBuilderTally *tally = &self->tally;
  gboolean is_whole = self->mode == PLB_BUILD_WHOLE;

  tally->is_due = FALSE;
  if (!is_needed (self))
    return;
  tally->start_ns = is_whole ? self->span.start_ns : first->time_ns;
  tally->end_ns = is_whole ? MIN (self->span.end_ns, self->limit.end_ns) : self->limit.end_ns;
  tally->step_ns = JOINED_STEP_NS;
  if (is_whole)
    tally->step_ns = MAX ((tally->end_ns - tally->start_ns)
                              / (gint64) CLAMP (tally->n_samples / SAMPLES_PER_STEP, MIN_STEPS, MAX_STEPS),
                          1);
  tally->track = plb_builder_add_track (
      self,
      &(PlbTrackRecord){
          .parent = first->track,
          .kind = PLB_TRACK_ACCUMULATING,
          .name = TALLY_ID,
          .title = N_ ("Stack Samples"),
          .description = N_ ("Where the running code was, and what had called it, many times a second."),
          .period_ns = tally->step_ns,
      });
  plb_builder_write_track (self, tally->track);
  if (tally->track != 0)
    plb_builder_put_point (self, tally->track, tally->start_ns, NAN);
}

static void
end_step (PlbBuilder *self, gint64 time_ns)
{
  plb_builder_put_point (self, self->tally.track, time_ns, (double) self->tally.count);
  self->tally.start_ns = time_ns;
  self->tally.count = 0;
}

/* The last step takes the remainder, since a sliver would show as a spike. */
static gboolean
is_last_step (const PlbBuilderTally *tally)
{
  return tally->start_ns + tally->step_ns > tally->end_ns - tally->step_ns;
}

void
plb_builder_tally (PlbBuilder *self, const PlbSample *sample)
{
  PlbBuilderTally *tally = &self->tally;

  if (tally->is_due)
    begin (self, sample);
  if (tally->track == 0)
    return;
  if (sample->time_ns - tally->start_ns >= tally->step_ns && !is_last_step (tally))
    end_step (self, tally->start_ns + tally->step_ns);

  gint64 idle_ns = MIN (sample->time_ns, tally->end_ns - tally->step_ns) - tally->start_ns;
  if (idle_ns >= tally->step_ns)
    end_step (self, tally->start_ns + idle_ns - idle_ns % tally->step_ns);
  tally->count++;
}

void
plb_builder_end_tally (PlbBuilder *self, gint64 end_ns)
{
  PlbBuilderTally *tally = &self->tally;

  if (tally->track == 0)
    return;
  tally->end_ns = MAX (end_ns, tally->start_ns + 1);
  if (!is_last_step (tally))
    end_step (self, tally->start_ns + tally->step_ns);
  end_step (self, tally->end_ns);
}
