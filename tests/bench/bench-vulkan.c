/* What calls cost on the calling thread, and what frames cost. bench_vulkan.py runs it in a capture.
 *
 * It does the same on three devices in turns: one bare; one bare, to which it adds by hand the driver calls
 * that the layer would; and one with the layer. For each round it prints a name and the three times in ns.
 */
#include "programs/vulkan/gpu.h"

#define N_CALLS 64
#define BLOCK 32 /* as in the layer */
#define ROUND 32

typedef struct
{
  Gpu gpu;
  VkCommandBuffer commands;
  VkCommandPool pool;
  VkCommandBuffer collectors[ROUND];
  unsigned n_collected;
  VkQueryPool queries; /* only when the calls are added by hand */
  uint32_t n_stamps;
} Way;

static void
open_way (Way *self, bool is_by_hand)
{
  VkQueryPoolCreateInfo info = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 * N_CALLS };

  gpu_open (&self->gpu, (GpuOptions){ .side = 512 });
  self->commands = gpu_allocate (&self->gpu, self->gpu.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  self->pool = gpu_make_pool (&self->gpu, 0, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT);
  for (int i = 0; i < ROUND; i++)
    self->collectors[i] = gpu_allocate (&self->gpu, self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  if (is_by_hand)
    CHECK (vkCreateQueryPool (self->gpu.device, &info, NULL, &self->queries));
}

static void
restart (Way *self)
{
  gpu_bind_compute (&self->gpu, gpu_restart (self->commands, 0));
  self->n_stamps = 0;
}

static void
stamp (Way *self)
{
  if (self->queries == VK_NULL_HANDLE)
    return;
  if (self->n_stamps % BLOCK == 0)
    vkCmdResetQueryPool (self->commands, self->queries, self->n_stamps, BLOCK);
  vkCmdWriteTimestamp (self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->queries, self->n_stamps++);
}

static void
begin_pass (Way *self)
{
  VkRenderPassBeginInfo info = gpu_describe_pass (&self->gpu);

  stamp (self);
  vkCmdBeginRenderPass (self->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
}

static void
end_pass (Way *self)
{
  vkCmdEndRenderPass (self->commands);
  stamp (self);
}

static void
add_pass (Way *self)
{
  begin_pass (self);
  end_pass (self);
}

static void
add_dispatch (Way *self)
{
  stamp (self);
  vkCmdDispatch (self->commands, GPU_BUFFER_SIZE / 256, 1, 1);
  stamp (self);
}

static void
add_copy (Way *self)
{
  stamp (self);
  vkCmdCopyBuffer (self->commands, self->gpu.buffer, self->gpu.spare, 1, &(VkBufferCopy){ 0, 0, 4096 });
  stamp (self);
}

static void
add_draw (Way *self)
{
  vkCmdDraw (self->commands, 3, 1, 0, 0);
}

static VkCommandBuffer
record_collector (Way *self)
{
  VkCommandBuffer collector;

  if (self->n_collected == ROUND)
    {
      CHECK (vkQueueSubmit (self->gpu.queue, 0, NULL, VK_NULL_HANDLE));
      CHECK (vkResetCommandPool (self->gpu.device, self->pool, 0));
      self->n_collected = 0;
    }
  collector
      = gpu_restart (self->collectors[self->n_collected++], VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  vkCmdCopyQueryPoolResults (collector, self->queries, 0, self->n_stamps, self->gpu.spare, 8192, 8,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  gpu_barrier (collector);
  vkCmdFillBuffer (collector, self->gpu.spare, 4096, 4, 1);
  gpu_barrier (collector);
  return gpu_end (collector);
}

static void
run (Way *self)
{
  VkCommandBuffer buffers[]
      = { self->commands, self->queries != VK_NULL_HANDLE ? record_collector (self) : NULL };

  gpu_submit (self->gpu.queue, buffers[1] != NULL ? 2 : 1, buffers, self->gpu.fence);
  gpu_wait (&self->gpu);
}

static int64_t
time_command (Way *self, void (*add) (Way *))
{
  int64_t ns;

  restart (self);
  if (add == add_draw)
    {
      begin_pass (self);
      gpu_draw (&self->gpu, self->commands, GPU_IN_PASS, 0);
    }
  ns = -gpu_now ();
  for (int i = 0; i < N_CALLS; i++)
    add (self);
  ns += gpu_now ();
  if (add == add_draw)
    end_pass (self);
  gpu_end (self->commands);
  return ns;
}

static int64_t
get_thread_time (void)
{
  struct timespec used;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * (int64_t) 1000000000 + used.tv_nsec;
}

/* Of four commands, with its wait, in which the layer reports them; so this is the thread's CPU time. */
static int64_t
time_submit (Way *self, void (*add) (Way *))
{
  int64_t ns;

  restart (self);
  for (int i = 0; i < 4; i++)
    add (self);
  gpu_end (self->commands);
  ns = -get_thread_time ();
  for (int i = 0; i < ROUND; i++)
    run (self);
  return ns + get_thread_time ();
}

/* Two dispatches, three passes that each cover the image four times, and a copy. */
static int64_t
time_frame (Way *self, void (*add) (Way *))
{
  int64_t start_ns = gpu_now ();

  restart (self);
  for (int i = 0; i < 2; i++)
    {
      add_dispatch (self);
      gpu_barrier (self->commands);
    }
  for (int i = 0; i < 3; i++)
    {
      begin_pass (self);
      gpu_draw (&self->gpu, self->commands, GPU_IN_PASS, 4);
      end_pass (self);
      gpu_barrier (self->commands);
    }
  add_copy (self);
  gpu_end (self->commands);
  run (self);
  return gpu_now () - start_ns;
}

static const struct
{
  const char *name;
  int64_t (*time) (Way *, void (*) (Way *));
  void (*add) (Way *);
  int n_times;
} trials[] = {
  { "pass", time_command, add_pass, N_CALLS }, { "dispatch", time_command, add_dispatch, N_CALLS },
  { "copy", time_command, add_copy, N_CALLS }, { "draw", time_command, add_draw, N_CALLS },
  { "submit", time_submit, add_copy, ROUND },  { "frame", time_frame, NULL, 1 },
};

int
main (int argc, char **argv)
{
  static Way ways[3];
  long n_rounds = argc == 2 ? strtol (argv[1], NULL, 10) : 0;

  open_way (&ways[2], false);
  setenv ("PLUMBLINE_NO_VULKAN_LAYER", "1", true);
  open_way (&ways[0], false);
  open_way (&ways[1], true);
  for (size_t i = 0; i < PLB_N_OF (trials); i++)
    for (long round = 0; round < n_rounds; round++)
      {
        double ns[3];

        for (long turn = round; turn < round + 3; turn++)
          ns[turn % 3] = (double) trials[i].time (&ways[turn % 3], trials[i].add) / trials[i].n_times;
        printf ("%s %.1f %.1f %.1f\n", trials[i].name, ns[0], ns[1], ns[2]);
      }
  return 0;
}
