#include "sources/drm/obstacles.h"

#include <errno.h>
#include <stdio.h>

static const PlbObstacle absent[] = {
  [PLB_DRM_GPU] = { false, "counter-not-present", "no GPU has a node in /dev/dri",
                    "On a phone, use the mali.*, adreno.* or kgsl.* counters." },
  [PLB_DRM_NPU] = { false, "counter-not-present", "no NPU has a node in /dev/accel",
                    "Leave it out, or load the NPU's driver." },
};

static const PlbObstacle foreign
    = { true, "target-denied", "this user may not read that process's descriptors",
        "Record as the process's own user, or as root." };

void
plb_drm_explain_switch (const PlbDrmNode *node, PlbDrmRemedy out)
{
  snprintf (out, sizeof (PlbDrmRemedy), "Record as root, or first run: echo %s | sudo tee %s",
            node->switch_value, node->switch_path);
}

static bool
is_target_denied (const PlbContext *context)
{
  const PlbRequestRecord *request = context->request;

  if (request == NULL || request->action != PLB_ACTION_TRY_COUNTERS || request->pid <= 0)
    return false;

  int fd = plb_file_open (context->root, "/proc/%d/fd", (int) request->pid);
  bool is_denied = fd < 0 && plb_is_denial (errno);
  plb_close (&fd);
  return is_denied;
}

void
plb_drm_obstacles_init (PlbDrmObstacles *self, const PlbDrmNodes *nodes, const PlbContext *context)
{
  char drivers[128] = "";

  *self = (PlbDrmObstacles){ nodes, nodes->count > 0 && is_target_denied (context) };
  for (const PlbDrmNode *node = nodes->items; node < nodes->items + nodes->count; node++)
    {
      plb_append_name (drivers, sizeof drivers, node->driver);
      if (node->switch_value != NULL)
        {
          snprintf (self->causes[0], sizeof *self->causes,
                    "%s counts no usage until its profiling is switched on, which this user may not do",
                    node->driver);
          plb_drm_explain_switch (node, self->remedy);
          self->switched_off = (PlbObstacle){ true, "counter-denied", self->causes[0], self->remedy };
        }
      /* A GPU that is not known by name is more likely a phone's display. */
      if (nodes->kind == PLB_DRM_NPU && plb_is_denial (node->error))
        {
          snprintf (self->causes[1], sizeof *self->causes, "this user may not open /dev/accel/accel%d",
                    node->number);
          self->closed = (PlbObstacle){ true, "counter-denied", self->causes[1],
                                        "Record as root, or join the group that owns it, usually render." };
        }
    }
  snprintf (self->causes[2], sizeof *self->causes, "this kernel's driver (%s) does not report it in fdinfo",
            drivers);
  self->silent = (PlbObstacle){ false, "counter-not-present", self->causes[2],
                                "Try a newer kernel, or the counters of the vendor's own driver." };
}

const PlbObstacle *
plb_drm_obstacles_find (const PlbDrmObstacles *self, PlbDrmGift gift)
{
  if (plb_drm_nodes_give (self->nodes, gift))
    return self->is_target_denied ? &foreign : NULL;
  if (self->nodes->count == 0)
    return &absent[self->nodes->kind];
  if (gift == PLB_DRM_GIVES_USAGE && self->switched_off.cause != NULL)
    return &self->switched_off;
  return self->closed.cause != NULL ? &self->closed : &self->silent;
}
