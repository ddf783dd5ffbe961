/* What the layer remembers of a device's objects: the names that the program gave them, and one value each.
 * Any thread may call these. */
#pragma once

#include "layers/vulkan/api.h"
#include "layers/vulkan/array.h"
#include "layers/vulkan/map.h"

typedef struct
{
  pthread_mutex_t lock;
  PlbMap map;
  _Atomic bool has_names;
} PlbObjects;

typedef struct
{
  VkObjectType type;
  uint64_t handle;
} PlbObject;

#define PLB_OBJECT(type, handle) ((PlbObject){ VK_OBJECT_TYPE_##type, PLB_HANDLE (handle) })
#define PLB_DISPATCHABLE(type, handle) PLB_OBJECT (type, (uintptr_t) (handle))

bool plb_objects_set_value (PlbObjects *self, PlbObject object, uint64_t value);
/* Returns: 0 if it has none */
uint64_t plb_objects_get_value (PlbObjects *self, PlbObject object);
/* Returns: the number in @text of a copy of the object's name, or 0 */
uint32_t plb_objects_copy_name (PlbObjects *self, PlbObject object, PlbArray *text);
/* Call it before the driver may hand out the handle again. */
void plb_objects_forget (PlbObjects *self, PlbObject object);
void plb_objects_clear (PlbObjects *self);
