/* The users of an Android device. A work profile is one, which runs beside its owner. */
#pragma once

#include "device/device.h"

typedef struct
{
  int id;
  char *name;
  gboolean is_running;
  gboolean is_profile;
  gboolean is_current;
} PlbAndroidUser;

/* `pm list users`. Returns: (transfer full) (element-type PlbAndroidUser) */
GPtrArray *plb_android_parse_users (const char *text);
/* Blocks. Returns: (transfer full) (nullable) (element-type PlbAndroidUser): the current one first; none from
 * a device that does not tell */
GPtrArray *plb_android_list_users (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Blocks. Fails if the device says that there is no such user, or that it is not running. */
gboolean plb_android_check_user (PlbDevice *device, int id, GCancellable *cancellable, GError **error);
