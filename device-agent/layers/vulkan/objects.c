#include "layers/vulkan/objects.h"

#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

typedef struct
{
  char *name;
  uint64_t value;
} Facts;

/* Objects of two types may have one handle. */
static uint64_t
key_of (PlbObject object)
{
  return object.handle ^ (uint64_t) object.type * 0xd6e8feb86659fd93;
}

static void
free_facts (void *facts)
{
  free (((Facts *) facts)->name);
  free (facts);
}

static Facts *
ensure (PlbObjects *self, PlbObject object)
{
  Facts *facts = plb_map_get (&self->map, key_of (object));

  if (facts != NULL || (facts = calloc (1, sizeof *facts)) == NULL
      || plb_map_set (&self->map, key_of (object), facts))
    return facts;
  free (facts);
  return NULL;
}

bool
plb_objects_set_value (PlbObjects *self, PlbObject object, uint64_t value)
{
  Facts *facts;

  pthread_mutex_lock (&self->lock);
  if ((facts = ensure (self, object)) != NULL)
    facts->value = value;
  pthread_mutex_unlock (&self->lock);
  return facts != NULL;
}

uint64_t
plb_objects_get_value (PlbObjects *self, PlbObject object)
{
  const Facts *facts;
  uint64_t value;

  pthread_mutex_lock (&self->lock);
  facts = plb_map_get (&self->map, key_of (object));
  value = facts != NULL ? facts->value : 0;
  pthread_mutex_unlock (&self->lock);
  return value;
}

uint32_t
plb_objects_copy_name (PlbObjects *self, PlbObject object, PlbArray *text)
{
  const Facts *facts;
  uint32_t number;

  if (object.handle == 0 || !atomic_load_explicit (&self->has_names, memory_order_relaxed))
    return 0;
  pthread_mutex_lock (&self->lock);
  facts = plb_map_get (&self->map, key_of (object));
  number = facts != NULL ? plb_text_add (text, facts->name) : 0;
  pthread_mutex_unlock (&self->lock);
  return number;
}

void
plb_objects_forget (PlbObjects *self, PlbObject object)
{
  Facts *facts;

  pthread_mutex_lock (&self->lock);
  facts = plb_map_remove (&self->map, key_of (object));
  pthread_mutex_unlock (&self->lock);
  if (facts != NULL)
    free_facts (facts);
}

void
plb_objects_clear (PlbObjects *self)
{
  plb_map_clear (&self->map, free_facts);
}

/* Only the types whose end the layer sees, or a name would pass to the next object with that handle. */
static bool
is_followed (VkObjectType type)
{
  static const VkObjectType types[] = {
    VK_OBJECT_TYPE_BUFFER,        VK_OBJECT_TYPE_COMMAND_BUFFER,
    VK_OBJECT_TYPE_FRAMEBUFFER,   VK_OBJECT_TYPE_IMAGE,
    VK_OBJECT_TYPE_IMAGE_VIEW,    VK_OBJECT_TYPE_PIPELINE,
    VK_OBJECT_TYPE_QUEUE,         VK_OBJECT_TYPE_RENDER_PASS,
    VK_OBJECT_TYPE_SWAPCHAIN_KHR, VK_OBJECT_TYPE_DATA_GRAPH_PIPELINE_SESSION_ARM,
  };

  for (size_t i = 0; i < PLB_N_OF (types); i++)
    if (types[i] == type)
      return true;
  return false;
}

static void
set_name (PlbDevice *device, PlbObject object, const char *name)
{
  PlbObjects *self = &device->objects;
  Facts *facts;

  if (device->is_dormant || !is_followed (object.type))
    return;
  pthread_mutex_lock (&self->lock);
  if ((facts = ensure (self, object)) != NULL)
    {
      free (facts->name);
      facts->name = name != NULL ? strndup (name, plb_text_measure (name, PLB_MAX_TEXT)) : NULL;
      self->has_names = true;
    }
  pthread_mutex_unlock (&self->lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT (VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
  PlbDevice *device = plb_device_find (handle);

  set_name (device, (PlbObject){ info->objectType, info->objectHandle }, info->pObjectName);
  return device->next.SetDebugUtilsObjectNameEXT (handle, info);
}

/* The older extension numbers the core's types as the newer does. */
static VKAPI_ATTR VkResult VKAPI_CALL
hook_DebugMarkerSetObjectNameEXT (VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
  PlbDevice *device = plb_device_find (handle);
  bool is_swapchain = info->objectType == VK_DEBUG_REPORT_OBJECT_TYPE_SWAPCHAIN_KHR_EXT;
  VkObjectType type = is_swapchain ? VK_OBJECT_TYPE_SWAPCHAIN_KHR : (VkObjectType) info->objectType;

  set_name (device, (PlbObject){ type, info->object }, info->pObjectName);
  return device->next.DebugMarkerSetObjectNameEXT (handle, info);
}

#define DESTROY(Type, TYPE)                                                                                  \
  static VKAPI_ATTR void VKAPI_CALL hook_Destroy##Type (VkDevice handle, Vk##Type object,                    \
                                                        const VkAllocationCallbacks *allocator)              \
  {                                                                                                          \
    PlbDevice *device = plb_device_find (handle);                                                            \
                                                                                                             \
    plb_objects_forget (&device->objects, PLB_OBJECT (TYPE, object));                                        \
    device->next.Destroy##Type (handle, object, allocator);                                                  \
  }

DESTROY (Buffer, BUFFER)
DESTROY (DataGraphPipelineSessionARM, DATA_GRAPH_PIPELINE_SESSION_ARM)
DESTROY (Framebuffer, FRAMEBUFFER)
DESTROY (Image, IMAGE)
DESTROY (ImageView, IMAGE_VIEW)
DESTROY (Pipeline, PIPELINE)
DESTROY (RenderPass, RENDER_PASS)
DESTROY (SwapchainKHR, SWAPCHAIN_KHR)

const PlbHook plb_object_hooks[] = {
  PLB_HOOK (DebugMarkerSetObjectNameEXT),
  PLB_HOOK (DestroyBuffer),
  PLB_HOOK (DestroyDataGraphPipelineSessionARM),
  PLB_HOOK (DestroyFramebuffer),
  PLB_HOOK (DestroyImage),
  PLB_HOOK (DestroyImageView),
  PLB_HOOK (DestroyPipeline),
  PLB_HOOK (DestroyRenderPass),
  PLB_DORMANT_HOOK (DestroySwapchainKHR),
  PLB_HOOK (SetDebugUtilsObjectNameEXT),
  { 0 },
};
