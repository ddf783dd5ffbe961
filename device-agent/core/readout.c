#include "core/readout.h"

#include "core/console.h"
#include "core/queries.h"
#include "format/counters.h"
#include "format/events.h"

#include <stdio.h>
#include <stdlib.h>

#define LIVE_PERIOD_NS (500 * PLB_MS)

typedef struct
{
  char name[96];
  char unit[16];
  bool accumulates;
  int64_t last_ns;
  /* Since it was last printed. */
  double sum;
  double weight; /* seconds if it accumulates, else points */
} Counter;

struct PlbReadout
{
  bool live;
  bool is_in_line;
  int64_t zero_ns;
  int64_t printed_ns;
  Counter *counters; /* by track id */
  size_t n_counters;
};

PlbReadout *
plb_readout_new (bool live)
{
  PlbReadout *self = plb_alloc (sizeof *self);

  self->live = live;
  return self;
}

void
plb_readout_free (PlbReadout *self)
{
  free (self->counters);
  free (self);
}

static void
define (PlbReadout *self, const PlbTrackRecord *track)
{
  if ((size_t) track->id >= self->n_counters)
    self->counters = plb_resize (self->counters, (size_t) track->id + 1, sizeof *self->counters);
  while (self->n_counters <= (size_t) track->id)
    self->counters[self->n_counters++] = (Counter){ 0 };

  Counter *counter = &self->counters[track->id];
  if (track->has_instance)
    snprintf (counter->name, sizeof counter->name, "%s[%lld]", track->name, (long long) track->instance);
  else
    snprintf (counter->name, sizeof counter->name, "%s", track->name);
  snprintf (counter->unit, sizeof counter->unit, "%s", track->unit != NULL ? track->unit : "");
  counter->accumulates = track->kind == PLB_TRACK_ACCUMULATING;
}

static void
on_record (const PlbRecord *record, void *user_data)
{
  PlbReadout *self = user_data;

  if (record->kind == PLB_RECORD_START)
    self->zero_ns = self->printed_ns = record->start.time_ns;
  else if (record->kind == PLB_RECORD_TRACK && self->live)
    define (self, &record->track);
  else if (record->kind == PLB_RECORD_FAILURE)
    plb_complain (0, "%s %s", record->warning.message, record->warning.fix);
  else if (record->kind == PLB_RECORD_WARNING)
    fprintf (stderr, "Warning (%s): %s\n  %s\n", record->warning.code, record->warning.message,
             record->warning.fix);
  else if (record->kind == PLB_RECORD_EXIT && record->exit.status != 0 && !record->exit.by_agent)
    fprintf (stderr, "The program ended with status %lld.\n", (long long) record->exit.status);
}

static void
on_series (const PlbSeriesView *series, void *user_data)
{
  PlbReadout *self = user_data;

  for (size_t i = 0; series->track < self->n_counters && i < series->n_points; i++)
    {
      Counter *counter = &self->counters[series->track];
      const PlbPoint *point = &series->points[i];

      if (point->type != PLB_POINT_GAP)
        {
          counter->sum += point->type == PLB_POINT_INT ? (double) point->integer : point->real;
          counter->weight += counter->accumulates ? (double) (point->time_ns - counter->last_ns) / 1e9 : 1;
        }
      counter->last_ns = point->time_ns;
    }
}

static void
print_values (PlbReadout *self, int64_t now_ns)
{
  for (Counter *counter = self->counters; counter < self->counters + self->n_counters; counter++)
    if (counter->weight > 0)
      {
        double value = counter->sum / counter->weight;

        printf ("%9.3f s  %-28s %.*f %s%s\n", (double) (now_ns - self->zero_ns) / 1e9, counter->name,
                value < 1000 ? 2 : 0, value, counter->unit, counter->accumulates ? "/s" : "");
        counter->sum = counter->weight = 0;
      }
  self->printed_ns = now_ns;
}

static void
on_line (const PlbLogLine *line, void *user_data)
{
  PlbReadout *self = user_data;
  bool to_stdout = !self->live && strcmp (line->tag, "stdout") == 0;

  if (to_stdout)
    self->is_in_line = line->continues;
  else
    fflush (stdout);
  fprintf (to_stdout ? stdout : stderr, line->continues ? "%s" : "%s\n", line->text);
}

void
plb_readout_add (PlbReadout *self, const PlbChunk *chunk)
{
  if (chunk->type == PLB_CHUNK_RECORDS)
    plb_records_decode (chunk->payload, chunk->size, on_record, self);
  else if (chunk->type == PLB_CHUNK_LOGS)
    plb_logs_decode (chunk->payload, chunk->size, on_line, self);
  else if (chunk->type == PLB_CHUNK_COUNTERS && self->live)
    plb_counters_decode (chunk->payload, chunk->size, on_series, self);

  if (self->n_counters > 0
      && (chunk->type == PLB_CHUNK_END || plb_now () - self->printed_ns >= LIVE_PERIOD_NS))
    print_values (self, plb_now ());
  fflush (stdout);
}

bool
plb_readout_is_in_line (const PlbReadout *self)
{
  return self->is_in_line;
}

static void
print_offer (const PlbRecord *record, void *unused)
{
  printf ("%-28s %s\n", record->offer.name,
          record->offer.available ? record->offer.title : record->offer.reason);
}

int
plb_readout_print_counters (void)
{
  PlbBuffer offers = { 0 };
  PlbProblem problem;

  plb_query_answer (&(PlbRequestRecord){ .action = PLB_ACTION_LIST_COUNTERS }, "", &offers, &problem);
  plb_records_decode (offers.data, offers.size, print_offer, NULL);
  plb_buffer_clear (&offers);
  return fflush (stdout) != 0;
}
