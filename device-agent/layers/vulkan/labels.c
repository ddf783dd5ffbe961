#include "layers/vulkan/labels.h"

#include "layers/vulkan/hooks.h"
#include "layers/vulkan/queue.h"

#define SEPARATOR " / "
#define ELLIPSIS "…"

void
plb_label_stack_push (PlbLabelStack *self, const char *name)
{
  if (self->depth < PLB_MAX_LABELS)
    {
      size_t length = name != NULL ? plb_text_measure (name, PLB_MAX_TEXT) : 0;

      memcpy (self->names[self->depth], name != NULL ? name : "", length);
      self->names[self->depth][length] = '\0';
    }
  self->depth++;
}

void
plb_label_stack_pop (PlbLabelStack *self)
{
  if (self->depth > 0)
    self->depth--;
}

static size_t
list_names (const PlbLabelStack *stack, const char **out)
{
  size_t count = 0;

  for (uint32_t i = 0; i < stack->depth && i < PLB_MAX_LABELS; i++)
    if (stack->names[i][0] != '\0')
      out[count++] = stack->names[i];
  return count;
}

/* Returns: false, having ended @path with an ellipsis, if @text does not fit */
static bool
append (char *path, size_t *length, const char *text)
{
  size_t added = plb_text_measure (text, PLB_MAX_TEXT - strlen (ELLIPSIS) - *length);

  memcpy (path + *length, text, added);
  path[ *length += added] = '\0';
  if (text[added] != '\0')
    memcpy (path + *length, ELLIPSIS, sizeof ELLIPSIS);
  return text[added] == '\0';
}

void
plb_labels_describe (const PlbLabels *self, PlbArray *text, uint32_t *out_label, uint32_t *out_labels)
{
  const char *names[2 * PLB_MAX_LABELS];
  char path[PLB_MAX_TEXT + 1];
  size_t count = list_names (&self->of_queue, names);
  size_t length = 0;

  count += list_names (&self->of_commands, names + count);
  *out_label = count > 0 ? plb_text_add (text, names[count - 1]) : 0;
  *out_labels = 0;
  if (count < 2)
    return;
  for (size_t i = 0; i < count; i++)
    if (!append (path, &length, i > 0 ? SEPARATOR : "") || !append (path, &length, names[i]))
      break;
  *out_labels = plb_text_add (text, path);
}

static const PlbNext *
record_label (VkCommandBuffer handle, PlbEventType type, const char *name)
{
  PlbRecording *recording = plb_recording_find (handle);

  if (recording->is_on)
    plb_recording_add (recording, &(PlbEvent){ type, .text = plb_text_add (&recording->text, name) });
  return &recording->device->next;
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBeginDebugUtilsLabelEXT (VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
  record_label (handle, PLB_EVENT_PUSH_LABEL, label->pLabelName)->CmdBeginDebugUtilsLabelEXT (handle, label);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdEndDebugUtilsLabelEXT (VkCommandBuffer handle)
{
  record_label (handle, PLB_EVENT_POP_LABEL, NULL)->CmdEndDebugUtilsLabelEXT (handle);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdDebugMarkerBeginEXT (VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
  record_label (handle, PLB_EVENT_PUSH_LABEL, marker->pMarkerName)->CmdDebugMarkerBeginEXT (handle, marker);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdDebugMarkerEndEXT (VkCommandBuffer handle)
{
  record_label (handle, PLB_EVENT_POP_LABEL, NULL)->CmdDebugMarkerEndEXT (handle);
}

/* @label is NULL to close one. */
static const PlbNext *
label_queue (VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
  PlbQueue *queue = plb_queue_find (handle);

  if (queue != NULL)
    {
      pthread_mutex_lock (&queue->submit_lock);
      if (label != NULL)
        plb_label_stack_push (&queue->labels.of_queue, label->pLabelName);
      else
        plb_label_stack_pop (&queue->labels.of_queue);
      pthread_mutex_unlock (&queue->submit_lock);
    }
  return &plb_device_find (handle)->next;
}

static VKAPI_ATTR void VKAPI_CALL
hook_QueueBeginDebugUtilsLabelEXT (VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
  label_queue (handle, label)->QueueBeginDebugUtilsLabelEXT (handle, label);
}

static VKAPI_ATTR void VKAPI_CALL
hook_QueueEndDebugUtilsLabelEXT (VkQueue handle)
{
  label_queue (handle, NULL)->QueueEndDebugUtilsLabelEXT (handle);
}

const PlbHook plb_label_hooks[] = {
  PLB_HOOK (CmdBeginDebugUtilsLabelEXT),
  PLB_HOOK (CmdDebugMarkerBeginEXT),
  PLB_HOOK (CmdDebugMarkerEndEXT),
  PLB_HOOK (CmdEndDebugUtilsLabelEXT),
  PLB_HOOK (QueueBeginDebugUtilsLabelEXT),
  PLB_HOOK (QueueEndDebugUtilsLabelEXT),
  { 0 },
};
