/* One transfer of each kind, each of another size. */

#include "setup.h"

#define NO_EVENTS 0, NULL, NULL
#define REGION(width, height) ((const size_t[]){ width, height, 1 })

static const size_t zero[3];
static char host[4096];

static void
use_buffers (cl_command_queue queue)
{
  cl_mem both[] = { values, clCreateBuffer (context, 0, 1000, NULL, NULL) };
  void *mapped;

  CHECK (clEnqueueWriteBuffer (queue, values, CL_FALSE, 0, 100, host, NO_EVENTS));
  CHECK (clEnqueueCopyBuffer (queue, values, both[1], 0, 0, 101, NO_EVENTS));
  CHECK (clEnqueueFillBuffer (queue, values, host, 1, 0, 102, NO_EVENTS));
  CHECK (clEnqueueWriteBufferRect (queue, values, CL_FALSE, zero, zero, REGION (10, 2), 0, 0, 0, 0, host,
                                   NO_EVENTS));
  CHECK (clEnqueueCopyBufferRect (queue, values, both[1], zero, zero, REGION (10, 3), 0, 0, 0, 0, NO_EVENTS));
  CHECK (clEnqueueReadBufferRect (queue, values, CL_FALSE, zero, zero, REGION (10, 4), 0, 0, 0, 0, host,
                                  NO_EVENTS));
  CHECK (clEnqueueMigrateMemObjects (queue, 2, both, 0, NO_EVENTS));
  CHECK (clEnqueueReadBuffer (queue, values, CL_TRUE, 0, 103, host, NO_EVENTS));
  mapped = clEnqueueMapBuffer (queue, values, CL_TRUE, CL_MAP_READ, 0, 104, NO_EVENTS, NULL);
  CHECK (clEnqueueUnmapMemObject (queue, values, mapped, NO_EVENTS));
}

static void
use_images (cl_command_queue queue)
{
  const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
  const cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16 };
  cl_mem image = clCreateImage (context, 0, &format, &shape, NULL, NULL);
  cl_mem other = clCreateImage (context, 0, &format, &shape, NULL, NULL);
  size_t pitch;
  void *mapped;

  CHECK (clEnqueueWriteImage (queue, image, CL_FALSE, zero, REGION (16, 1), 0, 0, host, NO_EVENTS));
  CHECK (clEnqueueFillImage (queue, image, zero, zero, REGION (16, 2), NO_EVENTS));
  CHECK (clEnqueueCopyImage (queue, image, other, zero, zero, REGION (16, 3), NO_EVENTS));
  CHECK (clEnqueueCopyImageToBuffer (queue, image, values, zero, REGION (16, 4), 0, NO_EVENTS));
  CHECK (clEnqueueCopyBufferToImage (queue, values, image, 0, zero, REGION (16, 5), NO_EVENTS));
  CHECK (clEnqueueReadImage (queue, image, CL_FALSE, zero, REGION (16, 6), 0, 0, host, NO_EVENTS));
  mapped = clEnqueueMapImage (queue, image, CL_TRUE, CL_MAP_READ, zero, REGION (16, 7), &pitch, NULL,
                              NO_EVENTS, NULL);
  CHECK (clEnqueueUnmapMemObject (queue, image, mapped, NO_EVENTS));
}

static void
use_shared_memory (cl_command_queue queue)
{
  char *shared = clSVMAlloc (context, CL_MEM_READ_WRITE, 4096, 0);

  CHECK (clEnqueueSVMMemFill (queue, shared, zero, 1, 200, NO_EVENTS));
  CHECK (clEnqueueSVMMemcpy (queue, CL_FALSE, shared + 1024, shared, 201, NO_EVENTS));
  CHECK (clEnqueueSVMMigrateMem (queue, 1, (const void *[]){ shared }, (size_t[]){ 202 }, 0, NO_EVENTS));
  CHECK (clEnqueueSVMMap (queue, CL_FALSE, CL_MAP_READ, shared, 203, NO_EVENTS));
  CHECK (clEnqueueSVMUnmap (queue, shared, NO_EVENTS));
}

void
do_transfers (void)
{
  cl_command_queue queue = make_queue (0);

  use_buffers (queue);
  use_images (queue);
  use_shared_memory (queue);
  CHECK (clFinish (queue));
}
