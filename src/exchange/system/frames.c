/* Android's frame timeline: when each frame of an app or of the display should have ended, and when it did.
 */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"
#include "format/frames.h"

#define MAX_OPEN_FRAMES 100000
#define PRESENT_DROPPED 4
/* The bits of the others are no fault: none, stuffing, no animation, and the display's changes. */
#define JANKY_BITS 0x57e

typedef PlbSys__FrameEvent__Surface Frame;

static const char *const presents[] = { "Unspecified", "On time", "Late", "Early", "Dropped", "Unknown" };
static const char *const predictions[] = { "Unspecified", "Valid", "Expired", "Unknown" };
static const char *const janks[] = {
  "None",
  "SurfaceFlinger scheduling",
  "Prediction error",
  "Display HAL",
  "SurfaceFlinger CPU deadline missed",
  "SurfaceFlinger GPU deadline missed",
  "App deadline missed",
  "Buffer stuffing",
  "Unknown",
  "SurfaceFlinger stuffing",
  "Dropped",
  "Not animating",
  "App resynced jitter",
  "Display not on",
  "Display mode change",
  "Display power mode change",
};

static const char *
describe_jank (GString *text, guint32 bits)
{
  for (guint i = 0; i < 32; i++)
    if ((bits >> i & 1) != 0)
      {
        g_string_append (text, text->len > 0 ? ", " : "");
        if (i < G_N_ELEMENTS (janks))
          g_string_append (text, janks[i]);
        else
          g_string_append_printf (text, "0x%x", 1u << i);
      }
  return bits != 0 ? text->str : "Unspecified";
}

static PlbArgument
make_text (const char *name, const char *text)
{
  return (PlbArgument){ name, PLB_ARGUMENT_STRING, .string = text };
}

/* Returns: how many it put in @out, which has room for 8 */
static gsize
list_arguments (const Frame *frame, GString *jank, PlbArgument *out)
{
  gsize count = 0;

  if (frame->has_jank)
    out[count++] = make_text ("jank", describe_jank (jank, frame->jank));
  if (frame->has_present)
    out[count++] = make_text ("present", presents[MIN (frame->present, G_N_ELEMENTS (presents) - 1)]);
  if (frame->has_is_on_time)
    out[count++] = make_text ("finished_on_time", frame->is_on_time ? "yes" : "no");
  if (frame->has_is_gpu_composed)
    out[count++] = make_text ("gpu_composition", frame->is_gpu_composed ? "yes" : "no");
  if (frame->has_prediction)
    out[count++]
        = make_text ("prediction", predictions[MIN (frame->prediction, G_N_ELEMENTS (predictions) - 1)]);
  if (frame->layer != NULL)
    out[count++] = make_text ("layer", frame->layer);
  out[count++] = (PlbArgument){ "token", PLB_ARGUMENT_INT, .integer = frame->token };
  if (frame->has_display_token)
    out[count++] = (PlbArgument){ "display_token", PLB_ARGUMENT_INT, .integer = frame->display_token };
  return count;
}

static const char *
name_frame (const Frame *frame, PlbTopic topic)
{
  if (topic == PLB_TOPIC_PROCESS_EXPECTED_FRAMES)
    return "Expected Frame";
  return frame->present == PRESENT_DROPPED ? PLB_FRAME_DROPPED_NAME
         : (frame->jank & JANKY_BITS) != 0 ? PLB_FRAME_JANKY_NAME
                                           : "Frame";
}

static void
begin_frame (PlbSystemReader *self, gint64 time_ns, PlbTopic topic, const Frame *frame)
{
  if (frame->pid <= 0 || !frame->has_cookie || g_hash_table_size (self->frames) >= MAX_OPEN_FRAMES)
    {
      plb_builder_skip (self->builder, _ ("frames that cannot be placed"), 1);
      return;
    }

  g_autoptr (GString) jank = g_string_new (NULL);
  guint32 track = plb_tasks_get_track (self->kernel->tasks, frame->pid, time_ns, topic);
  PlbArgument arguments[8];
  gsize count = list_arguments (frame, jank, arguments);

  g_hash_table_insert (self->frames, g_memdup2 (&frame->cookie, sizeof frame->cookie),
                       GUINT_TO_POINTER (track));
  plb_builder_add_slice (self->builder, &(PlbSlice){ track, PLB_SLICE_BEGIN, (guint64) frame->cookie, time_ns,
                                                     .name = name_frame (frame, topic), arguments, count });
}

static void
begin_display_frame (PlbSystemReader *self, gint64 time_ns, PlbTopic topic,
                     const PlbSys__FrameEvent__Display *display)
{
  begin_frame (self, time_ns, topic,
               &(Frame){ .has_cookie = display->has_cookie,
                         .cookie = display->cookie,
                         .token = display->token,
                         .pid = display->pid,
                         .has_present = display->has_present,
                         .present = display->present,
                         .has_is_on_time = display->has_is_on_time,
                         .is_on_time = display->is_on_time,
                         .has_is_gpu_composed = display->has_is_gpu_composed,
                         .is_gpu_composed = display->is_gpu_composed,
                         .has_jank = display->has_jank,
                         .jank = display->jank,
                         .has_prediction = display->has_prediction,
                         .prediction = display->prediction });
}

static void
end_frame (PlbSystemReader *self, gint64 time_ns, gint64 cookie)
{
  guint32 track = GPOINTER_TO_UINT (g_hash_table_lookup (self->frames, &cookie));

  if (g_hash_table_remove (self->frames, &cookie))
    plb_builder_add_slice (self->builder, &(PlbSlice){ track, PLB_SLICE_END, (guint64) cookie, time_ns });
  else
    plb_builder_skip (self->builder, _ ("ends of slices that began before the trace"), 1);
}

void
plb_system_take_frame (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__FrameEvent *event = message;
  gint64 time_ns = packet->time_ns;

  if (!plb_system_check_time (self, packet, 1))
    return;
  /* A time of 0 is one that was never set, and would stretch the capture back to the boot. */
  if (time_ns == self->convert (PLB_SYSTEM_CLOCK_BOOT, 0, self->user_data) || time_ns == 0)
    plb_builder_skip (self->builder, _ ("events without a time"), 1);
  else if (event->expected_display != NULL)
    begin_display_frame (self, time_ns, PLB_TOPIC_PROCESS_EXPECTED_FRAMES, event->expected_display);
  else if (event->actual_display != NULL)
    begin_display_frame (self, time_ns, PLB_TOPIC_PROCESS_ACTUAL_FRAMES, event->actual_display);
  else if (event->expected_surface != NULL)
    begin_frame (self, time_ns, PLB_TOPIC_PROCESS_EXPECTED_FRAMES, event->expected_surface);
  else if (event->actual_surface != NULL)
    begin_frame (self, time_ns, PLB_TOPIC_PROCESS_ACTUAL_FRAMES, event->actual_surface);
  else if (event->end != NULL)
    end_frame (self, time_ns, event->end->cookie);
  else
    plb_builder_skip (self->builder, _ ("frames that cannot be placed"), 1);
}
