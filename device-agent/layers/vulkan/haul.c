#include "layers/vulkan/haul.h"

#include "layers/vulkan/device.h"

/* Calibration is far better than this, so a time further out is the driver's mistake. */
#define MAX_ERROR_NS 100000000

static void
count_untimed (PlbTally *tally, PlbObstacle obstacle, uint32_t count)
{
  tally->n_untimed += count;
  plb_obstacle_report (obstacle);
  if (obstacle == PLB_OBSTACLE_NO_ROOM)
    plb_report_loss (count);
}

static void
close_item (PlbHaulBuilder *self, PlbObstacle obstacle, PlbTally *tally)
{
  if (!self->is_open)
    return;
  self->is_open = false;
  if (self->open_obstacle != PLB_OBSTACLE_NONE)
    obstacle = self->open_obstacle;
  if (obstacle == PLB_OBSTACLE_NONE && !plb_array_append (&self->items, &self->open, sizeof self->open))
    obstacle = PLB_OBSTACLE_NO_ROOM;
  if (obstacle != PLB_OBSTACLE_NONE)
    count_untimed (tally, obstacle, 1);
}

/* What was not seen may have ended the open pass, and begun another. */
static void
skip_unseen (PlbHaulBuilder *self, PlbTally *tally)
{
  close_item (self, PLB_OBSTACLE_EARLY, tally);
  plb_obstacle_report (PLB_OBSTACLE_EARLY);
}

static void
add_draws (PlbHaulBuilder *self, const PlbWork *part)
{
  PlbWork *work = &self->open.work;

  if (!self->is_open || work->kind != PLB_WORK_RENDER_PASS)
    return;
  work->draws.direct += part->draws.direct;
  work->draws.indirect += part->draws.indirect;
  work->has_unseen_draws |= part->has_unseen_draws;
  if (part->has_unseen_draws)
    plb_obstacle_report (PLB_OBSTACLE_EARLY);
}

static void
add_runs (PlbHaulBuilder *self, const PlbRecording *recording)
{
  size_t cursor = 0;

  if (self->has_shared && recording->is_shared
      && plb_runs_find_common (&self->runs, &recording->runs, &cursor) != NULL)
    self->spoiler = PLB_OBSTACLE_REPEAT;
  if (!plb_array_append (&self->runs, recording->runs.data, recording->runs.size))
    self->spoiler = PLB_OBSTACLE_NO_ROOM;
  if (recording->spoiler != PLB_OBSTACLE_NONE)
    self->spoiler = recording->spoiler;
  self->has_shared |= recording->is_shared && recording->runs.size > 0;
}

static void
follow_events (PlbHaulBuilder *self, const PlbRecording *recording, PlbLabels *labels, PlbTally *tally)
{
  PlbItem common = { 0 };
  bool are_labels_known = false;

  common.command_buffer = plb_objects_copy_name (
      &recording->device->objects, PLB_DISPATCHABLE (COMMAND_BUFFER, recording->handle), &self->text);
  for (size_t i = 0; i < PLB_ARRAY_COUNT (&recording->events, PlbEvent); i++)
    {
      const PlbEvent *event = PLB_ARRAY_BEGIN (&recording->events, PlbEvent) + i;
      const char *text = plb_text_get (&recording->text, event->text);

      switch ((PlbEventType) event->type)
        {
        case PLB_EVENT_BEGIN:
          if (!are_labels_known)
            plb_labels_describe (labels, &self->text, &common.label, &common.labels);
          are_labels_known = self->is_open = true;
          self->open = common;
          self->open.work = event->work;
          self->open.object = plb_text_add (&self->text, text);
          self->open.begin = self->n_stamps;
          self->open_obstacle = event->obstacle;
          self->n_stamps += event->obstacle == PLB_OBSTACLE_NONE;
          tally->by_kind[event->work.kind]++;
          break;
        case PLB_EVENT_END:
          add_draws (self, &event->work);
          self->open.end = self->n_stamps;
          self->n_stamps += event->obstacle == PLB_OBSTACLE_NONE;
          close_item (self, event->obstacle, tally);
          break;
        case PLB_EVENT_SUSPEND:
          add_draws (self, &event->work);
          break;
        case PLB_EVENT_PUSH_LABEL:
          plb_label_stack_push (&labels->of_commands, text);
          are_labels_known = false;
          break;
        case PLB_EVENT_POP_LABEL:
          plb_label_stack_pop (&labels->of_commands);
          are_labels_known = false;
          break;
        case PLB_EVENT_GAP:
          skip_unseen (self, tally);
          break;
        }
    }
}

void
plb_haul_builder_add (PlbHaulBuilder *self, const PlbRecording *recording, PlbLabels *labels, PlbTally *tally)
{
  if (!recording->is_on)
    {
      skip_unseen (self, tally);
      return;
    }
  add_runs (self, recording);
  follow_events (self, recording, labels, tally);
}

PlbHaul *
plb_haul_builder_copy (const PlbHaulBuilder *self)
{
  PlbHaul *haul = malloc (sizeof *haul + self->items.size + self->text.size);

  if (haul == NULL)
    return NULL;
  *haul = (PlbHaul){ .n_items = PLB_ARRAY_COUNT (&self->items, PlbItem) };
  haul->text.data = (char *) haul->items + self->items.size;
  memcpy (haul->items, self->items.data, self->items.size);
  if (self->text.size > 0)
    memcpy (haul->text.data, self->text.data, self->text.size);
  return haul;
}

void
plb_haul_builder_drop (PlbHaulBuilder *self, PlbObstacle obstacle, PlbTally *tally)
{
  count_untimed (tally, obstacle, (uint32_t) PLB_ARRAY_COUNT (&self->items, PlbItem));
}

void
plb_haul_builder_reset (PlbHaulBuilder *self, PlbTally *tally)
{
  close_item (self, PLB_OBSTACLE_EARLY, tally);
  self->items.size = self->text.size = self->runs.size = self->n_stamps = 0;
  self->has_shared = false;
  self->spoiler = PLB_OBSTACLE_NONE;
}

void
plb_haul_builder_clear (PlbHaulBuilder *self)
{
  plb_array_clear (&self->items);
  plb_array_clear (&self->text);
  plb_array_clear (&self->runs);
}

bool
plb_haul_is_done (const PlbHaul *self)
{
  return self->is_void || __atomic_load_n ((const uint32_t *) self->values, __ATOMIC_ACQUIRE) != 0;
}

static void
report_item (const PlbHaul *self, const PlbItem *item, const PlbReportTrack *track, PlbReportSlice slice)
{
  PlbWorkNames names = {
    plb_text_get (&self->text, item->label),
    plb_text_get (&self->text, item->labels),
    plb_text_get (&self->text, item->object),
    plb_text_get (&self->text, item->command_buffer),
  };

  plb_work_report (&item->work, &names, track, slice, self->anchor.time_ns == 0);
}

void
plb_haul_report (const PlbHaul *self, const PlbReportTrack *track, const PlbScale *scale, PlbAnchor *estimate)
{
  const PlbAnchor *anchor = self->anchor.time_ns != 0 ? &self->anchor : estimate;
  const uint64_t *stamps = self->values + 1;
  int64_t now_ns = plb_report_now ();
  uint32_t n_bad = 0;

  if (anchor == estimate)
    plb_anchor_estimate (estimate, scale, stamps[self->items[0].begin],
                         stamps[self->items[self->n_items - 1].end], self->submit_ns, now_ns);
  for (const PlbItem *item = self->items; item < self->items + self->n_items; item++)
    {
      PlbReportSlice slice = {
        .start_ns = plb_anchor_convert (anchor, scale, stamps[item->begin]),
        .end_ns = plb_anchor_convert (anchor, scale, stamps[item->end]),
        .flows = &self->flow,
        .n_flows = 1,
      };

      if (slice.start_ns < self->submit_ns - MAX_ERROR_NS || slice.end_ns < slice.start_ns
          || slice.end_ns > now_ns + MAX_ERROR_NS)
        n_bad++;
      else
        report_item (self, item, track, slice);
    }
  if (n_bad > 0)
    {
      plb_obstacle_report (PLB_OBSTACLE_BAD_TIMES);
      plb_report_loss (n_bad);
    }
}
