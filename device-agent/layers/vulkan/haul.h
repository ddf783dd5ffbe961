/* A haul is the work whose stamps one collector copies: as a rule, that of one batch of a submit. It is made
 * from recordings at the submit and holds all that its slices need, since the program may reset them before
 * the layer next looks. */
#pragma once

#include "layers/vulkan/clock.h"
#include "layers/vulkan/labels.h"
#include "layers/vulkan/recording.h"

typedef struct
{
  PlbWork work;
  uint32_t begin, end;                            /* among the haul's stamps */
  uint32_t label, labels, object, command_buffer; /* in its text */
} PlbItem;

/* What one call submitted. */
typedef struct
{
  uint32_t by_kind[PLB_N_WORK_KINDS];
  uint32_t n_untimed;
} PlbTally;

typedef struct
{
  PlbArray items;
  PlbArray text;
  PlbArray runs;
  uint32_t n_stamps;
  bool has_shared;
  PlbObstacle spoiler;

  bool is_open;
  PlbItem open;
  PlbObstacle open_obstacle;
} PlbHaulBuilder;

typedef struct PlbHaul
{
  struct PlbHaul *next;
  uint64_t flow;
  int64_t submit_ns;
  PlbAnchor anchor;       /* none without calibration */
  const uint64_t *values; /* a mark that the GPU sets last, and then the stamps */
  uint32_t readout_end;
  bool is_void; /* its submit failed */

  PlbArray text; /* which follows the items */
  size_t n_items;
  PlbItem items[];
} PlbHaul;

/* Follows the events of the next command buffer on a queue with these @labels. */
void plb_haul_builder_add (PlbHaulBuilder *self, const PlbRecording *recording, PlbLabels *labels,
                           PlbTally *tally);
/* Returns: (transfer full) (nullable): a copy of the items, to be freed with free() */
PlbHaul *plb_haul_builder_copy (const PlbHaulBuilder *self);
/* Counts the items as untimed, because of @obstacle. */
void plb_haul_builder_drop (PlbHaulBuilder *self, PlbObstacle obstacle, PlbTally *tally);
void plb_haul_builder_reset (PlbHaulBuilder *self, PlbTally *tally);
void plb_haul_builder_clear (PlbHaulBuilder *self);

bool plb_haul_is_done (const PlbHaul *self);
/* @estimate is the queue's anchor for hauls that have none of their own. */
void plb_haul_report (const PlbHaul *self, const PlbReportTrack *track, const PlbScale *scale,
                      PlbAnchor *estimate);
