/* What a command buffer holds, as a list of events, and the timestamps that the layer adds to it. Labels and
 * suspended passes reach across command buffers, so events become workloads only at a submit. Vulkan's own
 * rules keep two threads from writing to one recording. */
#pragma once

#include "layers/vulkan/objects.h"
#include "layers/vulkan/stamps.h"
#include "layers/vulkan/work.h"

typedef enum
{
  PLB_EVENT_BEGIN,   /* takes the next stamp, unless it has an obstacle */
  PLB_EVENT_END,     /* likewise; with the draws of a pass's last part */
  PLB_EVENT_SUSPEND, /* with the draws of an earlier part */
  PLB_EVENT_PUSH_LABEL,
  PLB_EVENT_POP_LABEL,
  PLB_EVENT_GAP, /* commands that the layer did not see */
} PlbEventType;

typedef struct
{
  uint8_t type;
  uint8_t obstacle;
  uint32_t text; /* the label, or the name of the work's object */
  PlbWork work;
} PlbEvent;

typedef struct PlbRecording
{
  PlbDevice *device;
  bool is_on;     /* a capture was running at its beginning; otherwise it is left as it is */
  PlbDraws draws; /* in the open pass */
  bool has_unseen_draws;

  bool is_in_pass;
  bool will_suspend;
  bool has_work;
  bool is_suspended;    /* its work leaves a pass to be resumed, and until then nothing may be added */
  bool is_shared;       /* its queries may be written again within one submit */
  PlbObstacle obstacle; /* to adding stamps */
  PlbObstacle spoiler;  /* of the stamps that it has */
  VkPipeline compute_pipeline;
  VkPipeline ray_pipeline;

  PlbArray events;
  PlbArray text;
  PlbArray runs;    /* its stamps in order, with those of its secondaries */
  PlbBlock *blocks; /* its own */
  bool can_extend;  /* the last run is in one of those */

  VkCommandBuffer handle;
  bool is_secondary;
  struct PlbPool *pool;
  struct PlbRecording *next, **link; /* in the pool */
} PlbRecording;

/* Empties it and turns it off, but keeps its memory. */
void plb_recording_reset (PlbRecording *self);
void plb_recording_clear (PlbRecording *self);

/* The rest need it to be on. */
void plb_recording_add (PlbRecording *self, const PlbEvent *event);
/* The work is named after @object, or else @other. Call these outside any render pass. */
void plb_recording_begin (PlbRecording *self, const PlbWork *work, PlbObject object, PlbObject other);
void plb_recording_end (PlbRecording *self, PlbEventType type);
/* Call it before each run of @secondary. It may add commands. */
void plb_recording_include (PlbRecording *self, const PlbRecording *secondary);

/* Returns: the next run of @runs, from number *@cursor on, that shares a block with @others; or NULL */
PlbRun *plb_runs_find_common (const PlbArray *runs, const PlbArray *others, size_t *cursor);

#define PLB_NO_OBJECT ((PlbObject){ 0 })

/* Defines the hook for a command that is one workload. @describe may use `self`, and sets `work`, `object`
 * and `other`. Inside a pass, as in tile shading, a dispatch is part of the pass. */
#define PLB_WORK_HOOK(name, work_kind, parameters, arguments, describe)                                      \
  static VKAPI_ATTR void VKAPI_CALL hook_##name (VkCommandBuffer handle, PLB_LIST parameters)                \
  {                                                                                                          \
    PlbRecording *self = plb_recording_find (handle);                                                        \
    bool is_workload = self->is_on && !self->is_in_pass;                                                     \
                                                                                                             \
    if (is_workload)                                                                                         \
      {                                                                                                      \
        PlbWork work = { "vk" #name, work_kind };                                                            \
        PlbObject object = PLB_NO_OBJECT, other = PLB_NO_OBJECT;                                             \
                                                                                                             \
        (void) describe;                                                                                     \
        plb_recording_begin (self, &work, object, other);                                                    \
      }                                                                                                      \
    self->device->next.name (handle, PLB_LIST arguments);                                                    \
    if (is_workload)                                                                                         \
      plb_recording_end (self, PLB_EVENT_END);                                                               \
  }
