/* The GPUs under /dev/dri or the NPUs under /dev/accel, and what their drivers can tell. */
#pragma once

#include "core/source.h"
#include "sources/drm/fdinfo.h"

#define PLB_DRM_MAX_NODES 8

typedef enum
{
  PLB_DRM_GPU,
  PLB_DRM_NPU,
} PlbDrmKind;

typedef enum
{
  PLB_DRM_GIVES_USAGE = 1 << 0,
  PLB_DRM_GIVES_MEMORY = 1 << 1,
  PLB_DRM_GIVES_CLOCK = 1 << 2,
} PlbDrmGift;

typedef struct
{
  char name[24];   /* "renderD128", "accel0" */
  int number;      /* the one in its name */
  int card_number; /* of the same GPU's "cardN"; -1 for none */
  PlbDrmName driver;
  int error;      /* why it could not be opened, or 0 */
  unsigned gifts; /* with usage only if it is counted already, or the switch may be set */
  /* What makes the driver count usage. NULL if it always does, or never. */
  const char *switch_value;
  char switch_path[64];
  bool may_switch;
  bool is_counting; /* the switch was on when the node was found */
} PlbDrmNode;

typedef struct
{
  PlbDrmKind kind;
  PlbDrmNode items[PLB_DRM_MAX_NODES];
  size_t count;
} PlbDrmNodes;

/* Changes nothing on the device. Adds facts about each node to @source. */
void plb_drm_nodes_find (PlbDrmNodes *self, PlbDrmKind kind, PlbSource *source);
bool plb_drm_nodes_give (const PlbDrmNodes *self, PlbDrmGift gift);
/* Returns: (nullable): the node that a descriptor is of, if its link in /proc is @path */
const PlbDrmNode *plb_drm_nodes_match (const PlbDrmNodes *self, const char *path);
