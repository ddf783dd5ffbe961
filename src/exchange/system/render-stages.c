/* The work that a GPU's driver reports, as slices on a track for each queue. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"

#define MAX_EXTRAS 256
#define HANDLE_SIZE sizeof "0x0123456789abcdef"

typedef struct
{
  PlbArgument list[MAX_EXTRAS + 8];
  gsize count;
  char handles[4][HANDLE_SIZE];
  guint n_handles;
} Arguments;

void
plb_system_take_gpu_context (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__GpuContext *context = message;

  plb_gpu_names_add (self->gpu_names, &(PlbGpuEntry){ { PLB_GPU_CONTEXT, packet->sequence, context->iid },
                                                      .pid = context->pid,
                                                      .api = context->api });
}

void
plb_system_take_gpu_name (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__GpuName *name = message;

  plb_gpu_names_add (self->gpu_names,
                     &(PlbGpuEntry){ { PLB_GPU_NAME, packet->sequence, name->iid }, name->name });
}

/* Older drivers list their queues and stages once, and then give places in those lists. */
static void
take_old_names (PlbGpuNames *table, const PlbSys__RenderStage__Names *names)
{
  for (gsize i = 0; i < names->n_queues; i++)
    plb_gpu_names_add (table, &(PlbGpuEntry){ { PLB_GPU_OLD_QUEUE, 0, i }, names->queues[i]->name });
  for (gsize i = 0; i < names->n_stages; i++)
    plb_gpu_names_add (table, &(PlbGpuEntry){ { PLB_GPU_OLD_STAGE, 0, i }, names->stages[i]->name });
  if (names->context != NULL)
    plb_gpu_names_add (
        table, &(PlbGpuEntry){ { PLB_GPU_OLD_CONTEXT, 0, names->context->iid }, .pid = names->context->pid });
}

/* Returns: (transfer full) */
static char *
dup_name (PlbSystemReader *self, PlbGpuKey key, const char *fallback)
{
  const PlbGpuEntry *entry = plb_gpu_names_find (self->gpu_names, key);

  if (entry != NULL && entry->name != NULL && *entry->name != '\0')
    return g_strdup (entry->name);
  return g_strdup_printf ("%s %" G_GUINT64_FORMAT, fallback, key.id);
}

static void
add_text (Arguments *arguments, const char *name, const char *text)
{
  arguments->list[arguments->count++] = (PlbArgument){ name, PLB_ARGUMENT_STRING, .string = text };
}

static void
add_number (Arguments *arguments, const char *name, gint64 number)
{
  arguments->list[arguments->count++] = (PlbArgument){ name, PLB_ARGUMENT_INT, .integer = number };
}

static void
add_handle (Arguments *arguments, const char *name, guint64 handle)
{
  char *text = arguments->handles[arguments->n_handles++];

  g_snprintf (text, HANDLE_SIZE, "0x%" G_GINT64_MODIFIER "x", handle);
  if (handle != 0)
    add_text (arguments, name, text);
}

static void
list_arguments (PlbSystemReader *self, guint32 sequence, const PlbSys__RenderStage *event,
                Arguments *arguments)
{
  static const char *const apis[] = { "OpenGL", "Vulkan", "OpenCL", "CUDA", "HIP" };
  const PlbGpuEntry *context
      = plb_gpu_names_find (self->gpu_names, (PlbGpuKey){ PLB_GPU_CONTEXT, sequence, event->context });

  if (context == NULL)
    context = plb_gpu_names_find (self->gpu_names, (PlbGpuKey){ PLB_GPU_OLD_CONTEXT, 0, event->context });
  if (context != NULL && context->pid != 0)
    add_number (arguments, "pid", context->pid);
  if (context != NULL && context->api - 1 < G_N_ELEMENTS (apis))
    add_text (arguments, "api", apis[context->api - 1]);
  if (event->has_submission)
    add_number (arguments, "submission", event->submission);
  add_handle (arguments, "context", event->context);
  add_handle (arguments, "render_target", event->render_target);
  add_handle (arguments, "render_pass", event->render_pass);
  add_handle (arguments, "command_buffer", event->command_buffer);
  for (gsize i = 0; i < MIN (event->n_extras, MAX_EXTRAS); i++)
    add_text (arguments, event->extras[i]->name, event->extras[i]->value);
  if (event->n_extras > MAX_EXTRAS)
    plb_builder_skip (self->builder, _ ("arguments of render stages past the 256th"),
                      event->n_extras - MAX_EXTRAS);
}

void
plb_system_take_render_stage (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__RenderStage *event = message;

  if (event->names != NULL)
    take_old_names (self->gpu_names, event->names);
  if ((!event->has_event_id && !event->has_duration_ns) || !plb_system_check_time (self, packet, 1))
    return;

  PlbGpuKey queue_key = event->has_queue_iid
                            ? (PlbGpuKey){ PLB_GPU_NAME, packet->sequence, event->queue_iid }
                            : (PlbGpuKey){ PLB_GPU_OLD_QUEUE, 0, (guint32) event->queue_index };
  PlbGpuKey stage_key = event->has_stage_iid
                            ? (PlbGpuKey){ PLB_GPU_NAME, packet->sequence, event->stage_iid }
                            : (PlbGpuKey){ PLB_GPU_OLD_STAGE, 0, (guint32) event->stage_index };
  g_autofree char *queue = dup_name (self, queue_key, "Queue");
  g_autofree char *stage = dup_name (self, stage_key, "Stage");
  g_autofree char *of_gpu = event->gpu != 0 ? g_strdup_printf ("GPU %d %s", event->gpu, queue) : NULL;
  gboolean is_named = event->name != NULL && *event->name != '\0';
  Arguments arguments;

  arguments.count = arguments.n_handles = 0;
  if (is_named)
    add_text (&arguments, "stage", stage);
  list_arguments (self, packet->sequence, event, &arguments);
  plb_builder_add_slice (
      self->builder, &(PlbSlice){ plb_system_tracks_get_named (self->kernel->tracks, PLB_TOPIC_GPU_QUEUE,
                                                               plb_text_of (of_gpu != NULL ? of_gpu : queue)),
                                  .time_ns = packet->time_ns, (gint64) event->duration_ns,
                                  is_named ? event->name : stage, arguments.list, arguments.count });
}
