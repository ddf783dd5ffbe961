/* Why the DRM drivers of a device cannot give a counter, and what to do about it. */
#pragma once

#include "sources/drm/nodes.h"

typedef char PlbDrmRemedy[192];

typedef struct
{
  /*< private >*/
  const PlbDrmNodes *nodes;
  bool is_target_denied;
  PlbObstacle silent, closed, switched_off;
  char causes[3][192];
  PlbDrmRemedy remedy;
} PlbDrmObstacles;

/* @nodes must outlive @self, which must not move. */
void plb_drm_obstacles_init (PlbDrmObstacles *self, const PlbDrmNodes *nodes, const PlbContext *context);
/* Returns: (nullable): NULL if @gift can be had */
const PlbObstacle *plb_drm_obstacles_find (const PlbDrmObstacles *self, PlbDrmGift gift);

/* Says how to set @node's switch by hand. */
void plb_drm_explain_switch (const PlbDrmNode *node, PlbDrmRemedy out);
