#pragma once

#include "layers/vulkan/clock.h"
#include "layers/vulkan/instance.h"
#include "layers/vulkan/objects.h"
#include "layers/vulkan/recording.h"

typedef struct PlbQueue PlbQueue;

typedef struct
{
  uint32_t valid_bits;
  uint32_t n_queues; /* that the program made */
  PlbObstacle obstacle;
} PlbFamily;

struct PlbDevice
{
  PlbNext next;
  VkDevice handle;
  PFN_vkGetDeviceProcAddr get_address;
  PFN_vkSetDeviceLoaderData set_loader_data; /* nullable */

  /* Made with no capture running. Its commands go straight to the layer below, and are never timed. */
  bool is_dormant;
  /* Stands for any command buffer that the layer does not know. It is never on, so never written to. */
  PlbRecording stranger;

  char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
  VkPhysicalDeviceMemoryProperties memory;
  PlbFamily *families;
  uint32_t n_families;
  PlbCalibration calibration;
  PlbStamps stamps;
  PlbObjects objects;
  struct PlbPool *pools;

  pid_t pid;
  unsigned number; /* among the process's devices, from 1 */
  PlbQueue *_Atomic queues;
  PlbDevice *older;
};

/* @handle is a device, or one of its queues or command buffers. */
static inline PlbDevice *
plb_device_find (const void *handle)
{
  return plb_map_get (&plb_handles, plb_dispatch_key (handle));
}

static inline PlbRecording *
plb_recording_find (VkCommandBuffer handle)
{
  PlbRecording *recording = plb_map_get (&plb_handles, (uintptr_t) handle);

  return recording != NULL ? recording : &plb_device_find (handle)->stranger;
}

VKAPI_ATTR VkResult VKAPI_CALL plb_device_create (VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator, VkDevice *out);

/* For those that the program left behind, whose handles another device may get. */
void plb_device_forget_pools (PlbDevice *self);

/* Reports the work that has finished. These call no driver, so any thread may call them at any time. */
void plb_device_flush (PlbDevice *self);
void plb_devices_flush (void);
