/* One workload, and how it is reported. */
#pragma once

#include "layers/common/report.h"

typedef enum
{
  PLB_WORK_RENDER_PASS,
  PLB_WORK_DISPATCH,
  PLB_WORK_TRANSFER,
  PLB_WORK_DATA_GRAPH,
  PLB_N_WORK_KINDS,
} PlbWorkKind;

/* Why work has no times. */
typedef enum
{
  PLB_OBSTACLE_NONE,
  PLB_OBSTACLE_EARLY, /* it was recorded with no capture running */
  PLB_OBSTACLE_FAMILY,
  PLB_OBSTACLE_PROTECTED,
  PLB_OBSTACLE_SHARED, /* two queues might run it at once */
  PLB_OBSTACLE_REPEAT, /* it ran again before its times could be saved */
  PLB_OBSTACLE_DEVICE_GROUP,
  PLB_OBSTACLE_NO_ROOM,
  PLB_OBSTACLE_BAD_TIMES,
  PLB_N_OBSTACLES,
} PlbObstacle;

typedef struct
{
  uint32_t direct;
  uint32_t indirect; /* commands, whatever number of draws each makes */
} PlbDraws;

/* A zero is unknown, or does not apply. */
typedef struct
{
  const char *command;
  PlbWorkKind kind;
  uint32_t size[3]; /* a pass's width, height and layers, or a dispatch's groups */
  union
  {
    struct
    {
      uint64_t bytes;
      uint64_t texels;
    };
    struct
    {
      PlbDraws draws;
      uint32_t n_views;
      bool has_unseen_draws;
    };
    bool is_rays;
  };
} PlbWork;

/* Each is nullable. */
typedef struct
{
  const char *label;  /* the innermost */
  const char *labels; /* all of them, if there are several */
  const char *object;
  const char *command_buffer;
} PlbWorkNames;

/* @slice has the times and the flow. */
void plb_work_report (const PlbWork *self, const PlbWorkNames *names, const PlbReportTrack *track,
                      PlbReportSlice slice, bool is_approximate);
/* Warns of @obstacle, once in each capture. */
void plb_obstacle_report (PlbObstacle obstacle);
