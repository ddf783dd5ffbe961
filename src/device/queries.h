/* Questions that the agent answers. Each blocks, installs the agent if need be, and returns an array that
 * owns its items (transfer full), or NULL with @error set. All text is valid UTF-8 and never NULL. */
#pragma once

#include "device/device.h"

typedef struct
{
  char *id;
  /* These three are translated. */
  char *title;
  char *description;
  char *group;
  char *unit;
  gboolean accumulates;
  gboolean needs_target;
  gboolean available;
  char *reason;
} PlbCounterOffer;

typedef struct
{
  int pid;
  int uid;
  char *name;
  char *command;
  gboolean is_own;
} PlbProcessInfo;

typedef struct
{
  char *name;
  gboolean is_folder;
  gboolean is_executable;
} PlbFileInfo;

/* Returns: (element-type PlbCounterOffer): in the agent's order */
GPtrArray *plb_device_list_counters (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Returns: (element-type PlbProcessInfo): the user's own first, then the newest first */
GPtrArray *plb_device_list_processes (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Returns: (element-type PlbFileInfo): folders first, then by name */
GPtrArray *plb_device_list_folder (PlbDevice *device, const char *path, GCancellable *cancellable,
                                   GError **error);
