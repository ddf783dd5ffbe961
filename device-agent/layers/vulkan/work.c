#include "layers/vulkan/work.h"

#include "layers/libc/libc.h"

#define MAX_ARGUMENTS 16

typedef struct
{
  PlbReportArgument items[MAX_ARGUMENTS];
  size_t count;
} Arguments;

PLB_REPORT_INLINE void
add_text (Arguments *arguments, const char *name, const char *value)
{
  if (value != NULL)
    arguments->items[arguments->count++] = plb_report_string (name, value);
}

PLB_REPORT_INLINE void
add_number (Arguments *arguments, const char *name, uint64_t value)
{
  if (value != 0)
    arguments->items[arguments->count++] = plb_report_int (name, (int64_t) value);
}

PLB_REPORT_INLINE void
add_size (Arguments *arguments, const PlbWork *work, const char *x, const char *y, const char *z)
{
  add_number (arguments, x, work->size[0]);
  add_number (arguments, y, work->size[1]);
  add_number (arguments, z, work->size[2]);
}

static void
add_measures (Arguments *arguments, const PlbWork *work)
{
  if (work->kind == PLB_WORK_RENDER_PASS)
    {
      add_size (arguments, work, "width", "height", "layers");
      add_number (arguments, "views", work->n_views);
      if (work->has_unseen_draws)
        return;
      arguments->items[arguments->count++]
          = plb_report_int ("draws", (int64_t) work->draws.direct + work->draws.indirect);
      add_number (arguments, "indirect_draws", work->draws.indirect);
    }
  else if (work->kind == PLB_WORK_TRANSFER)
    {
      add_number (arguments, "bytes", work->bytes);
      add_number (arguments, "texels", work->texels);
    }
  else if (work->is_rays)
    add_size (arguments, work, "width", "height", "depth");
  else
    add_size (arguments, work, "groups_x", "groups_y", "groups_z");
}

void
plb_work_report (const PlbWork *self, const PlbWorkNames *names, const PlbReportTrack *track,
                 PlbReportSlice slice, bool is_approximate)
{
  static const char *const kinds[PLB_N_WORK_KINDS] = { "render_pass", "dispatch", "transfer", "data_graph" };
  Arguments arguments;

  slice.name = names->label != NULL ? names->label : names->object != NULL ? names->object : self->command;
  arguments.count = 0;
  add_text (&arguments, "kind", kinds[self->kind]);
  add_text (&arguments, "command", slice.name != self->command ? self->command : NULL);
  add_text (&arguments, "labels", names->labels);
  add_text (&arguments, "object", names->object);
  add_text (&arguments, "command_buffer", names->command_buffer);
  add_measures (&arguments, self);
  add_text (&arguments, "clock", is_approximate ? "approximate" : NULL);
  slice.arguments = arguments.items;
  slice.n_arguments = arguments.count;
  plb_report_slice (track, &slice);
}

void
plb_obstacle_report (PlbObstacle obstacle)
{
  static const struct
  {
    const char *code, *message, *fix;
  } warnings[PLB_N_OBSTACLES] = {
    [PLB_OBSTACLE_EARLY] = {
      "vulkan-attached-late",
      "The program made its Vulkan device, or recorded some command buffers, before this capture began. "
      "Their work is not timed.",
      "Let the capture launch the program, or start the program with PLUMBLINE_WAIT=1.",
    },
    [PLB_OBSTACLE_FAMILY] = {
      "vulkan-queue-untimed",
      "Work went to a Vulkan queue whose timestamps are not present or cannot be copied, as on a queue only for "
      "transfers or data graphs. Its submits count that work, but it has no slices.",
      "To time it, submit it to a graphics or compute queue whose timestampValidBits is not 0.",
    },
    [PLB_OBSTACLE_PROTECTED] = {
      "vulkan-protected",
      "Vulkan allows no timestamps in protected command buffers. Their submits count their work, but it has "
      "no slices.",
      "To time it, run the program with unprotected content.",
    },
    [PLB_OBSTACLE_SHARED] = {
      "vulkan-simultaneous-use",
      "Command buffers for simultaneous use are not timed when the program has several queues of their "
      "family, since two could run one at once.",
      "Begin them without VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, or create one queue in that family.",
    },
    [PLB_OBSTACLE_REPEAT] = {
      "vulkan-repeated-commands",
      "A command buffer ran again before its times could be saved, so the work submitted with it is not timed.",
      "Do not repeat a command buffer while a render pass is suspended, or one that itself repeats another.",
    },
    [PLB_OBSTACLE_DEVICE_GROUP] = {
      "vulkan-device-group",
      "Work that is submitted to a Vulkan device group is not timed.",
      "To time it, use one physical device, and submit without VkDeviceGroupSubmitInfo.",
    },
    [PLB_OBSTACLE_NO_ROOM] = {
      "vulkan-no-room",
      "More Vulkan work was recorded or in flight than the layer has room to time. The rest is counted as lost.",
      "Reset command buffers that are no longer needed, or keep less work in flight.",
    },
    [PLB_OBSTACLE_BAD_TIMES] = {
      "vulkan-bad-timestamps",
      "The Vulkan driver gave times at which the work cannot have run. That work is counted as lost.",
      "Update the driver, or use its render stages in the system trace.",
    },
  };
  static _Atomic uint32_t reported_in[PLB_N_OBSTACLES];
  uint32_t capture = plb_report_get_capture ();

  if (atomic_exchange (&reported_in[obstacle], capture) != capture)
    plb_report_warn (warnings[obstacle].code, warnings[obstacle].message, warnings[obstacle].fix);
}
