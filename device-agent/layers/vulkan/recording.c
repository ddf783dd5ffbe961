#include "layers/vulkan/recording.h"

#include "layers/vulkan/device.h"

void
plb_recording_reset (PlbRecording *self)
{
  plb_stamps_give_back (self->device, &self->blocks);
  *self = (PlbRecording){
    .device = self->device,
    .events = { self->events.data, 0, self->events.capacity },
    .text = { self->text.data, 0, self->text.capacity },
    .runs = { self->runs.data, 0, self->runs.capacity },
    .handle = self->handle,
    .is_secondary = self->is_secondary,
    .pool = self->pool,
    .next = self->next,
    .link = self->link,
  };
}

void
plb_recording_clear (PlbRecording *self)
{
  plb_stamps_give_back (self->device, &self->blocks);
  plb_array_clear (&self->events);
  plb_array_clear (&self->text);
  plb_array_clear (&self->runs);
}

void
plb_recording_add (PlbRecording *self, const PlbEvent *event)
{
  if (!plb_array_append (&self->events, event, sizeof *event))
    self->spoiler = PLB_OBSTACLE_NO_ROOM;
}

static PlbRun *
get_last_run (PlbRecording *self)
{
  return (PlbRun *) (self->runs.data + self->runs.size) - 1;
}

static bool
start_run (PlbRecording *self)
{
  PlbRun run = { plb_stamps_take (self->device, &self->blocks) };

  self->can_extend = run.block != NULL && plb_array_append (&self->runs, &run, sizeof run);
  if (self->can_extend)
    self->device->next.CmdResetQueryPool (self->handle, run.block->pool, run.block->first, PLB_BLOCK_STAMPS);
  return self->can_extend;
}

/* A stamp at the top of the pipe would start a slice while earlier work still ran, or while this waited for a
 * semaphore. At the bottom, slices follow each other, and no time is counted twice. */
static PlbObstacle
write_stamp (PlbRecording *self)
{
  PlbRun *run;

  if (self->obstacle != PLB_OBSTACLE_NONE)
    return self->obstacle;
  if ((!self->can_extend || get_last_run (self)->count == PLB_BLOCK_STAMPS) && !start_run (self))
    return PLB_OBSTACLE_NO_ROOM;
  run = get_last_run (self);
  self->device->next.CmdWriteTimestamp (self->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, run->block->pool,
                                        run->block->first + run->count++);
  return PLB_OBSTACLE_NONE;
}

void
plb_recording_begin (PlbRecording *self, const PlbWork *work, PlbObject object, PlbObject other)
{
  PlbEvent event = { PLB_EVENT_BEGIN, write_stamp (self), 0, *work };

  if ((event.text = plb_objects_copy_name (&self->device->objects, object, &self->text)) == 0)
    event.text = plb_objects_copy_name (&self->device->objects, other, &self->text);
  plb_recording_add (self, &event);
}

void
plb_recording_end (PlbRecording *self, PlbEventType type)
{
  PlbEvent event = { type, .work = { .draws = self->draws, .has_unseen_draws = self->has_unseen_draws } };

  self->has_work = true;
  self->is_suspended = type == PLB_EVENT_SUSPEND;
  self->is_in_pass = self->has_unseen_draws = false;
  self->draws = (PlbDraws){ 0 };
  if (type == PLB_EVENT_END)
    event.obstacle = write_stamp (self);
  plb_recording_add (self, &event);
}

PlbRun *
plb_runs_find_common (const PlbArray *runs, const PlbArray *others, size_t *cursor)
{
  while (*cursor < PLB_ARRAY_COUNT (runs, PlbRun))
    {
      PlbRun *run = PLB_ARRAY_BEGIN (runs, PlbRun) + (*cursor)++;

      for (size_t i = 0; i < PLB_ARRAY_COUNT (others, PlbRun); i++)
        if (PLB_ARRAY_BEGIN (others, PlbRun)[i].block == run->block)
          return run;
    }
  return NULL;
}

/* A secondary that has run here before is about to overwrite the times of that run. */
static void
save_earlier_run (PlbRecording *self, const PlbRecording *secondary)
{
  size_t cursor = 0;

  for (PlbRun *run; (run = plb_runs_find_common (&self->runs, &secondary->runs, &cursor)) != NULL;)
    if (self->is_suspended || run->is_stashed)
      self->spoiler = PLB_OBSTACLE_REPEAT;
    else if (!plb_run_stash (run, self->device, self->handle, &self->blocks))
      self->spoiler = PLB_OBSTACLE_NO_ROOM;
}

static void
include_unseen (PlbRecording *self)
{
  if (self->is_in_pass)
    self->has_unseen_draws = true;
  else
    {
      plb_recording_add (self, &(PlbEvent){ PLB_EVENT_GAP });
      self->has_work = self->is_suspended = true;
    }
}

static void
include_stamps (PlbRecording *self, const PlbRecording *secondary)
{
  if (secondary->is_shared)
    save_earlier_run (self, secondary);
  self->is_shared |= secondary->is_shared;
  self->can_extend = false;
  if (!plb_array_append (&self->runs, secondary->runs.data, secondary->runs.size))
    self->spoiler = PLB_OBSTACLE_NO_ROOM;
}

void
plb_recording_include (PlbRecording *self, const PlbRecording *secondary)
{
  if (!secondary->is_on)
    {
      include_unseen (self);
      return;
    }
  self->draws.direct += secondary->draws.direct;
  self->draws.indirect += secondary->draws.indirect;
  self->has_unseen_draws |= secondary->has_unseen_draws;
  if (secondary->runs.size > 0)
    include_stamps (self, secondary);
  if (secondary->spoiler != PLB_OBSTACLE_NONE)
    self->spoiler = secondary->spoiler;
  if (secondary->has_work)
    {
      self->has_work = true;
      self->is_suspended = secondary->is_suspended;
    }
  for (size_t i = 0; i < PLB_ARRAY_COUNT (&secondary->events, PlbEvent); i++)
    {
      PlbEvent event = PLB_ARRAY_BEGIN (&secondary->events, PlbEvent)[i];

      event.text = plb_text_add (&self->text, plb_text_get (&secondary->text, event.text));
      plb_recording_add (self, &event);
    }
}
