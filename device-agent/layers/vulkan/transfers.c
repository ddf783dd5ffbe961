/* Copies, blits, resolves, fills and clears, named after their destinations. */
#include "layers/vulkan/device.h"
#include "layers/vulkan/formats.h"
#include "layers/vulkan/hooks.h"

/* The regions of a command. Each has a second form with the same members after a header, so both are read
 * through the first. */
typedef struct
{
  const char *first;
  size_t stride;
  uint32_t count;
} Regions;

#define REGIONS ((Regions){ (const char *) regions, sizeof *regions, count })
#define REGIONS_2(member)                                                                                    \
  ((Regions){ (const char *) &info->pRegions->member, sizeof *info->pRegions, info->regionCount })

#define REGION_AT(Type, regions, index)                                                                      \
  (*(Type *) memcpy (&(Type){ 0 }, (regions).first + (index) * (regions).stride, sizeof (Type)))

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateImage (VkDevice handle, const VkImageCreateInfo *info, const VkAllocationCallbacks *allocator,
                  VkImage *out)
{
  PlbDevice *device = plb_device_find (handle);
  VkResult result = device->next.CreateImage (handle, info, allocator, out);

  if (result == VK_SUCCESS && !device->is_dormant)
    plb_objects_set_value (&device->objects, PLB_OBJECT (IMAGE, *out), (uint64_t) info->format);
  return result;
}

static VkFormat
get_format (PlbRecording *self, VkImage image)
{
  return (VkFormat) plb_objects_get_value (&self->device->objects, PLB_OBJECT (IMAGE, image));
}

/* Returns: false, having made the totals unknown, if the region runs to the image's last layer */
static bool
add_texels (PlbWork *work, VkFormat format, VkExtent3D extent, uint32_t n_layers)
{
  if (n_layers == VK_REMAINING_ARRAY_LAYERS)
    {
      work->texels = work->bytes = 0;
      return false;
    }
  /* Between a 3D image and an array, the depth and the layers count the same slices. */
  if (extent.depth > 1)
    n_layers = 1;
  work->texels += (uint64_t) extent.width * extent.height * extent.depth * n_layers;
  work->bytes += plb_format_measure (format, extent) * n_layers;
  return true;
}

static void
measure_buffers (PlbWork *work, Regions regions)
{
  for (uint32_t i = 0; i < regions.count; i++)
    work->bytes += REGION_AT (VkBufferCopy, regions, i).size;
}

static void
measure_buffer_and_image (PlbWork *work, VkFormat format, Regions regions)
{
  for (uint32_t i = 0; i < regions.count; i++)
    {
      VkBufferImageCopy region = REGION_AT (VkBufferImageCopy, regions, i);

      if (!add_texels (work, format, region.imageExtent, region.imageSubresource.layerCount))
        return;
    }
}

/* A resolve's region is laid out as a copy's. */
static void
measure_images (PlbWork *work, VkFormat format, Regions regions)
{
  for (uint32_t i = 0; i < regions.count; i++)
    {
      VkImageCopy region = REGION_AT (VkImageCopy, regions, i);

      if (!add_texels (work, format, region.extent, region.srcSubresource.layerCount))
        return;
    }
}

static uint32_t
distance (int32_t from, int32_t to)
{
  return from < to ? (uint32_t) to - (uint32_t) from : (uint32_t) from - (uint32_t) to;
}

static void
measure_blit (PlbWork *work, VkFormat format, Regions regions)
{
  for (uint32_t i = 0; i < regions.count; i++)
    {
      VkImageBlit region = REGION_AT (VkImageBlit, regions, i);
      const VkOffset3D *ends = region.dstOffsets;
      VkExtent3D extent = { distance (ends[0].x, ends[1].x), distance (ends[0].y, ends[1].y),
                            distance (ends[0].z, ends[1].z) };

      if (!add_texels (work, format, extent, region.dstSubresource.layerCount))
        return;
    }
}

#define TRANSFER(name, parameters, arguments, TYPE, destination, measure)                                    \
  PLB_WORK_HOOK (name, PLB_WORK_TRANSFER, parameters, arguments,                                             \
                 (measure, object = PLB_OBJECT (TYPE, destination)))
#define TRANSFER_2(Name, ...)                                                                                \
  TRANSFER (Cmd##Name##2, (const Vk##Name##Info2 *info), (info), __VA_ARGS__)                                \
  TRANSFER (Cmd##Name##2KHR, (const Vk##Name##Info2 *info), (info), __VA_ARGS__)
#define TWO_IMAGES VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout layout, uint32_t count
#define CLEAR(name, Value)                                                                                   \
  TRANSFER (name,                                                                                            \
            (VkImage to, VkImageLayout layout, const Value *value, uint32_t count,                           \
             const VkImageSubresourceRange *ranges),                                                         \
            (to, layout, value, count, ranges), IMAGE, to, (void) 0)

/* clang-format off */
TRANSFER (CmdCopyBuffer, (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
          (from, to, count, regions), BUFFER, to, measure_buffers (&work, REGIONS))
TRANSFER_2 (CopyBuffer, BUFFER, info->dstBuffer, measure_buffers (&work, REGIONS_2 (srcOffset)))

TRANSFER (CmdCopyBufferToImage,
          (VkBuffer from, VkImage to, VkImageLayout layout, uint32_t count, const VkBufferImageCopy *regions),
          (from, to, layout, count, regions), IMAGE, to,
          measure_buffer_and_image (&work, get_format (self, to), REGIONS))
TRANSFER_2 (CopyBufferToImage, IMAGE, info->dstImage,
            measure_buffer_and_image (&work, get_format (self, info->dstImage), REGIONS_2 (bufferOffset)))

TRANSFER (CmdCopyImageToBuffer,
          (VkImage from, VkImageLayout layout, VkBuffer to, uint32_t count, const VkBufferImageCopy *regions),
          (from, layout, to, count, regions), BUFFER, to,
          measure_buffer_and_image (&work, get_format (self, from), REGIONS))
TRANSFER_2 (CopyImageToBuffer, BUFFER, info->dstBuffer,
            measure_buffer_and_image (&work, get_format (self, info->srcImage), REGIONS_2 (bufferOffset)))

TRANSFER (CmdCopyImage, (TWO_IMAGES, const VkImageCopy *regions), (from, from_layout, to, layout, count, regions),
          IMAGE, to, measure_images (&work, get_format (self, from), REGIONS))
TRANSFER_2 (CopyImage, IMAGE, info->dstImage,
            measure_images (&work, get_format (self, info->srcImage), REGIONS_2 (srcSubresource)))

TRANSFER (CmdResolveImage, (TWO_IMAGES, const VkImageResolve *regions),
          (from, from_layout, to, layout, count, regions), IMAGE, to,
          measure_images (&work, get_format (self, to), REGIONS))
TRANSFER_2 (ResolveImage, IMAGE, info->dstImage,
            measure_images (&work, get_format (self, info->dstImage), REGIONS_2 (srcSubresource)))

TRANSFER (CmdBlitImage, (TWO_IMAGES, const VkImageBlit *regions, VkFilter filter),
          (from, from_layout, to, layout, count, regions, filter), IMAGE, to,
          measure_blit (&work, get_format (self, to), REGIONS))
TRANSFER_2 (BlitImage, IMAGE, info->dstImage,
            measure_blit (&work, get_format (self, info->dstImage), REGIONS_2 (srcSubresource)))

TRANSFER (CmdFillBuffer, (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, uint32_t value),
          (to, offset, size, value), BUFFER, to, work.bytes = size != VK_WHOLE_SIZE ? size : 0)
TRANSFER (CmdUpdateBuffer, (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, const void *data),
          (to, offset, size, data), BUFFER, to, work.bytes = size)
CLEAR (CmdClearColorImage, VkClearColorValue)
CLEAR (CmdClearDepthStencilImage, VkClearDepthStencilValue)
PLB_WORK_HOOK (CmdCopyTensorARM, PLB_WORK_TRANSFER, (const VkCopyTensorInfoARM *info), (info), 0)
/* clang-format on */

const PlbHook plb_transfer_hooks[] = {
  PLB_HOOK (CmdBlitImage),
  PLB_HOOK (CmdBlitImage2),
  PLB_HOOK (CmdBlitImage2KHR),
  PLB_HOOK (CmdClearColorImage),
  PLB_HOOK (CmdClearDepthStencilImage),
  PLB_HOOK (CmdCopyBuffer),
  PLB_HOOK (CmdCopyBuffer2),
  PLB_HOOK (CmdCopyBuffer2KHR),
  PLB_HOOK (CmdCopyBufferToImage),
  PLB_HOOK (CmdCopyBufferToImage2),
  PLB_HOOK (CmdCopyBufferToImage2KHR),
  PLB_HOOK (CmdCopyImage),
  PLB_HOOK (CmdCopyImage2),
  PLB_HOOK (CmdCopyImage2KHR),
  PLB_HOOK (CmdCopyImageToBuffer),
  PLB_HOOK (CmdCopyImageToBuffer2),
  PLB_HOOK (CmdCopyImageToBuffer2KHR),
  PLB_HOOK (CmdCopyTensorARM),
  PLB_HOOK (CmdFillBuffer),
  PLB_HOOK (CmdResolveImage),
  PLB_HOOK (CmdResolveImage2),
  PLB_HOOK (CmdResolveImage2KHR),
  PLB_HOOK (CmdUpdateBuffer),
  PLB_HOOK (CreateImage),
  { 0 },
};
