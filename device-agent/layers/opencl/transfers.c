/* The hooks that enqueue transfers. */

#include "layers/opencl/commands.h"

#define MAX_MAPPINGS 64

/* The latest mappings, since an unmap does not say how large it is. */
static struct
{
  const void *address;
  uint64_t bytes;
} mappings[MAX_MAPPINGS];

static void
remember_mapping (const void *address, uint64_t bytes)
{
  static size_t turn;
  size_t i = 0;

  pthread_mutex_lock (&plb_cl_lock);
  while (i < MAX_MAPPINGS && mappings[i].address != address)
    i++;
  if (i == MAX_MAPPINGS)
    i = turn++ % MAX_MAPPINGS;
  mappings[i].address = address;
  mappings[i].bytes = bytes;
  pthread_mutex_unlock (&plb_cl_lock);
}

/* Returns: its size, or 0 if that is unknown */
static uint64_t
forget_mapping (const void *address)
{
  uint64_t bytes = 0;

  pthread_mutex_lock (&plb_cl_lock);
  for (size_t i = 0; i < MAX_MAPPINGS; i++)
    if (mappings[i].address == address)
      {
        bytes = mappings[i].bytes;
        mappings[i].address = NULL;
      }
  pthread_mutex_unlock (&plb_cl_lock);
  return bytes;
}

/* @image is NULL for a region of a buffer, whose width is in bytes. */
static uint64_t
measure_region (cl_mem image, const size_t *region)
{
  size_t element_size = image == NULL;

  if (image != NULL)
    plb_cl ()->clGetImageInfo (image, CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size, NULL);
  return (uint64_t) element_size * region[0] * region[1] * region[2];
}

static cl_int
end_bytes (PlbClCall *call, cl_int status, uint64_t bytes)
{
  if (plb_cl_accept (call, status) != NULL)
    call->command->bytes = bytes;
  return plb_cl_end (call, PLB_CL_TRANSFER, status);
}

static cl_int
end_region (PlbClCall *call, cl_int status, cl_mem image, const size_t *region)
{
  if (plb_cl_accept (call, status) != NULL)
    call->command->bytes = measure_region (image, region);
  return plb_cl_end (call, PLB_CL_TRANSFER, status);
}

static cl_int
end_map (PlbClCall *call, cl_int status, const void *address, cl_mem image, const size_t *region)
{
  if (plb_cl_accept (call, status) != NULL)
    {
      call->command->bytes = measure_region (image, region);
      remember_mapping (address, call->command->bytes);
    }
  return plb_cl_end (call, PLB_CL_TRANSFER, status);
}

static cl_int
end_unmap (PlbClCall *call, cl_int status, const void *address)
{
  if (plb_cl_accept (call, status) != NULL)
    call->command->bytes = forget_mapping (address);
  return plb_cl_end (call, PLB_CL_TRANSFER, status);
}

/* Either @objects or @sizes is NULL, or both are. A size of 0 stands for a whole allocation, and leaves the
 * sum unknown. */
static uint64_t
add_sizes (cl_uint count, const cl_mem *objects, const size_t *sizes)
{
  uint64_t sum = 0;

  for (cl_uint i = 0; i < count; i++)
    {
      size_t size = sizes != NULL ? sizes[i] : 0;

      if (objects != NULL)
        plb_cl ()->clGetMemObjectInfo (objects[i], CL_MEM_SIZE, sizeof size, &size, NULL);
      if (size == 0)
        return 0;
      sum += size;
    }
  return sum;
}

static cl_int
end_migration (PlbClCall *call, cl_int status, cl_uint count, const cl_mem *objects, const size_t *sizes)
{
  if (plb_cl_accept (call, status) != NULL)
    call->command->bytes = add_sizes (count, objects, sizes);
  return plb_cl_end (call, PLB_CL_TRANSFER, status);
}

/* Buffers */

PLB_EXPORT cl_int
clEnqueueReadBuffer (cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                     void *to, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueReadBuffer (queue, buffer, is_blocking, offset, size, to, n_waits,
                                                  waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueWriteBuffer (cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                      const void *from, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueWriteBuffer (queue, buffer, is_blocking, offset, size, from, n_waits,
                                                   waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueCopyBuffer (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                     size_t size, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueCopyBuffer (queue, from, to, from_offset, to_offset, size, n_waits,
                                                  waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueFillBuffer (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                     size_t offset, size_t size, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueFillBuffer (queue, buffer, pattern, pattern_size, offset, size, n_waits,
                                                  waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueReadBufferRect (cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t *origin,
                         const size_t *host_origin, const size_t *region, size_t row_pitch,
                         size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *to,
                         cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueReadBufferRect (queue, buffer, is_blocking, origin, host_origin, region,
                                                      row_pitch, slice_pitch, host_row_pitch,
                                                      host_slice_pitch, to, n_waits, waits, call.event);

  return end_region (&call, status, NULL, region);
}

PLB_EXPORT cl_int
clEnqueueWriteBufferRect (cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t *origin,
                          const size_t *host_origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                          const void *from, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueWriteBufferRect (queue, buffer, is_blocking, origin, host_origin,
                                                       region, row_pitch, slice_pitch, host_row_pitch,
                                                       host_slice_pitch, from, n_waits, waits, call.event);

  return end_region (&call, status, NULL, region);
}

PLB_EXPORT cl_int
clEnqueueCopyBufferRect (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                         size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint n_waits,
                         const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueCopyBufferRect (queue, from, to, from_origin, to_origin, region,
                                                      from_row_pitch, from_slice_pitch, to_row_pitch,
                                                      to_slice_pitch, n_waits, waits, call.event);

  return end_region (&call, status, NULL, region);
}

PLB_EXPORT void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, cl_map_flags flags,
                    size_t offset, size_t size, cl_uint n_waits, const cl_event *waits, cl_event *event,
                    cl_int *out_error)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = CL_INVALID_OPERATION;
  void *mapped = plb_cl ()->clEnqueueMapBuffer (queue, buffer, is_blocking, flags, offset, size, n_waits,
                                                waits, call.event, &status);

  if (out_error != NULL)
    *out_error = status;
  end_map (&call, status, mapped, NULL, (size_t[]){ size, 1, 1 });
  return mapped;
}

PLB_EXPORT cl_int
clEnqueueUnmapMemObject (cl_command_queue queue, cl_mem object, void *mapped, cl_uint n_waits,
                         const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueUnmapMemObject (queue, object, mapped, n_waits, waits, call.event);

  return end_unmap (&call, status, mapped);
}

PLB_EXPORT cl_int
clEnqueueMigrateMemObjects (cl_command_queue queue, cl_uint count, const cl_mem *objects,
                            cl_mem_migration_flags flags, cl_uint n_waits, const cl_event *waits,
                            cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status
      = plb_cl ()->clEnqueueMigrateMemObjects (queue, count, objects, flags, n_waits, waits, call.event);

  return end_migration (&call, status, count, objects, NULL);
}

/* Images */

PLB_EXPORT cl_int
clEnqueueReadImage (cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t *origin,
                    const size_t *region, size_t row_pitch, size_t slice_pitch, void *to, cl_uint n_waits,
                    const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueReadImage (queue, image, is_blocking, origin, region, row_pitch,
                                                 slice_pitch, to, n_waits, waits, call.event);

  return end_region (&call, status, image, region);
}

PLB_EXPORT cl_int
clEnqueueWriteImage (cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t *origin,
                     const size_t *region, size_t row_pitch, size_t slice_pitch, const void *from,
                     cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = plb_cl ()->clEnqueueWriteImage (queue, image, is_blocking, origin, region, row_pitch,
                                                  slice_pitch, from, n_waits, waits, call.event);

  return end_region (&call, status, image, region);
}

PLB_EXPORT cl_int
clEnqueueCopyImage (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                    const size_t *to_origin, const size_t *region, cl_uint n_waits, const cl_event *waits,
                    cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueCopyImage (queue, from, to, from_origin, to_origin, region, n_waits,
                                                 waits, call.event);

  return end_region (&call, status, from, region);
}

PLB_EXPORT cl_int
clEnqueueCopyImageToBuffer (cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                            const size_t *region, size_t offset, cl_uint n_waits, const cl_event *waits,
                            cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueCopyImageToBuffer (queue, image, buffer, origin, region, offset,
                                                         n_waits, waits, call.event);

  return end_region (&call, status, image, region);
}

PLB_EXPORT cl_int
clEnqueueCopyBufferToImage (cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                            const size_t *origin, const size_t *region, cl_uint n_waits,
                            const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueCopyBufferToImage (queue, buffer, image, offset, origin, region,
                                                         n_waits, waits, call.event);

  return end_region (&call, status, image, region);
}

PLB_EXPORT cl_int
clEnqueueFillImage (cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
                    const size_t *region, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status
      = plb_cl ()->clEnqueueFillImage (queue, image, color, origin, region, n_waits, waits, call.event);

  return end_region (&call, status, image, region);
}

PLB_EXPORT void *
clEnqueueMapImage (cl_command_queue queue, cl_mem image, cl_bool is_blocking, cl_map_flags flags,
                   const size_t *origin, const size_t *region, size_t *out_row_pitch, size_t *out_slice_pitch,
                   cl_uint n_waits, const cl_event *waits, cl_event *event, cl_int *out_error)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status = CL_INVALID_OPERATION;
  void *mapped
      = plb_cl ()->clEnqueueMapImage (queue, image, is_blocking, flags, origin, region, out_row_pitch,
                                      out_slice_pitch, n_waits, waits, call.event, &status);

  if (out_error != NULL)
    *out_error = status;
  end_map (&call, status, mapped, image, region);
  return mapped;
}

/* Shared virtual memory */

PLB_EXPORT cl_int
clEnqueueSVMMemcpy (cl_command_queue queue, cl_bool is_blocking, void *to, const void *from, size_t size,
                    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status
      = plb_cl ()->clEnqueueSVMMemcpy (queue, is_blocking, to, from, size, n_waits, waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueSVMMemFill (cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                     cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status
      = plb_cl ()->clEnqueueSVMMemFill (queue, to, pattern, pattern_size, size, n_waits, waits, call.event);

  return end_bytes (&call, status, size);
}

PLB_EXPORT cl_int
clEnqueueSVMMap (cl_command_queue queue, cl_bool is_blocking, cl_map_flags flags, void *address, size_t size,
                 cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, is_blocking, event);
  cl_int status
      = plb_cl ()->clEnqueueSVMMap (queue, is_blocking, flags, address, size, n_waits, waits, call.event);

  return end_map (&call, status, address, NULL, (size_t[]){ size, 1, 1 });
}

PLB_EXPORT cl_int
clEnqueueSVMUnmap (cl_command_queue queue, void *address, cl_uint n_waits, const cl_event *waits,
                   cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueSVMUnmap (queue, address, n_waits, waits, call.event);

  return end_unmap (&call, status, address);
}

PLB_EXPORT cl_int
clEnqueueSVMMigrateMem (cl_command_queue queue, cl_uint count, const void **addresses, const size_t *sizes,
                        cl_mem_migration_flags flags, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status
      = plb_cl ()->clEnqueueSVMMigrateMem (queue, count, addresses, sizes, flags, n_waits, waits, call.event);

  return end_migration (&call, status, count, NULL, sizes);
}
