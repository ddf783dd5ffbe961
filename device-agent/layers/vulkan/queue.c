#include "layers/vulkan/queue.h"

#define READOUT_VALUES (1U << 17)

PlbQueue *
plb_queue_new (PlbDevice *device, VkQueue handle, uint32_t family, uint32_t index)
{
  PlbQueue *self = calloc (1, sizeof *self);

  if (self == NULL || !plb_map_set (&plb_handles, (uintptr_t) handle, self))
    {
      free (self);
      return NULL;
    }
  self->device = self->collectors.device = device;
  self->handle = handle;
  self->collectors.family = family;
  self->index = index;
  self->scale = plb_scale_make (device->calibration.period_ns, device->families[family].valid_bits);
  self->hauls_end = &self->hauls;
  self->new_hauls_end = &self->new_hauls;
  return self;
}

void
plb_queue_free (PlbQueue *self)
{
  plb_queue_flush (self);
  plb_map_remove (&plb_handles, (uintptr_t) self->handle);
  for (PlbHaul *haul; (haul = self->hauls) != NULL; free (haul))
    self->hauls = haul->next;
  plb_collectors_clear (&self->collectors);
  plb_readout_clear (&self->readout, self->device);
  plb_haul_builder_clear (&self->builder);
  plb_array_clear (&self->batches);
  plb_array_clear (&self->buffers);
  free (self);
}

/* This waits for the first work, by when the program has named the queue. */
static void
make_track (PlbQueue *self)
{
  PlbDevice *device = self->device;
  PlbArray text = { 0 };
  uint32_t name = plb_objects_copy_name (&device->objects, PLB_DISPATCHABLE (QUEUE, self->handle), &text);
  char label[3 * PLB_MAX_TEXT];
  char which[24] = "";

  if (device->number > 1)
    snprintf (which, sizeof which, " of device %u", device->number);
  snprintf (label, sizeof label, "%s%sVulkan queue %u.%u%s (%s)", name != 0 ? plb_text_get (&text, name) : "",
            name != 0 ? ": " : "", self->collectors.family, self->index, which, device->name);
  label[plb_text_measure (label, sizeof self->track.label - 1)] = '\0';
  plb_report_track_init (&self->track, label);
  plb_array_clear (&text);
}

static bool
prepare (PlbQueue *self)
{
  if (self->readout.values != NULL)
    return true;
  if (!plb_readout_init (&self->readout, self->device, READOUT_VALUES))
    return false;
  make_track (self);
  return true;
}

/* Finds @count values in a row. The counts run on past the ring's size, which divides their range. */
static bool
find_room (PlbQueue *self, uint32_t count, uint32_t *out_start)
{
  uint32_t start;
  bool fits;

  pthread_mutex_lock (&self->lock);
  if (self->n_released == self->n_reserved)
    self->n_released = self->n_reserved = 0;
  start = self->n_reserved;
  if (start % READOUT_VALUES + count > READOUT_VALUES)
    start += READOUT_VALUES - start % READOUT_VALUES;
  fits = start + count - self->n_released <= READOUT_VALUES;
  pthread_mutex_unlock (&self->lock);
  *out_start = start;
  return fits;
}

static VkCommandBuffer
add_haul (PlbQueue *self)
{
  uint32_t count = 1 + self->builder.n_stamps;
  VkCommandBuffer collector;
  PlbHaul *haul;
  uint32_t start;

  if (!prepare (self) || !find_room (self, count, &start)
      || (haul = plb_haul_builder_copy (&self->builder)) == NULL)
    return NULL;
  collector = plb_collectors_record (&self->collectors, &self->builder.runs, self->readout.buffer,
                                     start % READOUT_VALUES);
  if (collector == NULL)
    {
      free (haul);
      return NULL;
    }
  self->readout.values[start % READOUT_VALUES] = 0;
  haul->values = &self->readout.values[start % READOUT_VALUES];
  haul->readout_end = self->n_reserved = start + count;
  *self->new_hauls_end = haul;
  self->new_hauls_end = &haul->next;
  return collector;
}

VkCommandBuffer
plb_queue_collect (PlbQueue *self, PlbTally *tally)
{
  PlbObstacle spoiler = self->builder.spoiler;
  VkCommandBuffer collector = NULL;

  if (self->builder.items.size > 0 && (spoiler != PLB_OBSTACLE_NONE || (collector = add_haul (self)) == NULL))
    plb_haul_builder_drop (&self->builder, spoiler != PLB_OBSTACLE_NONE ? spoiler : PLB_OBSTACLE_NO_ROOM,
                           tally);
  plb_haul_builder_reset (&self->builder, tally);
  return collector;
}

static void
warn_of_estimates (void)
{
  static _Atomic uint32_t reported_in;
  uint32_t capture = plb_report_get_capture ();

  if (atomic_exchange (&reported_in, capture) != capture)
    plb_report_warn ("vulkan-clock-approximate",
                     "The Vulkan driver cannot read its clock beside the CPU's. Workloads have their true "
                     "lengths, but are drawn early by the shortest delay between a submit and its work.",
                     "For exact times, use a driver with VK_KHR_calibrated_timestamps.");
}

void
plb_queue_launch (PlbQueue *self, uint64_t flow, int64_t submit_ns, bool has_succeeded)
{
  plb_collectors_fence (&self->collectors, self->handle);
  if (self->new_hauls == NULL)
    return;
  if (self->calibrated.time_ns == 0)
    warn_of_estimates ();
  for (PlbHaul *haul = self->new_hauls; haul != NULL; haul = haul->next)
    {
      haul->flow = flow;
      haul->submit_ns = submit_ns;
      haul->anchor = self->calibrated;
      haul->is_void = !has_succeeded;
    }
  pthread_mutex_lock (&self->lock);
  *self->hauls_end = self->new_hauls;
  self->hauls_end = self->new_hauls_end;
  pthread_mutex_unlock (&self->lock);
  self->new_hauls = NULL;
  self->new_hauls_end = &self->new_hauls;
}

void
plb_queue_flush (PlbQueue *self)
{
  pthread_mutex_lock (&self->lock);
  for (PlbHaul *haul; (haul = self->hauls) != NULL && plb_haul_is_done (haul); free (haul))
    {
      if (!haul->is_void)
        plb_haul_report (haul, &self->track, &self->scale, &self->estimate);
      self->n_released = haul->readout_end;
      self->hauls = haul->next;
    }
  if (self->hauls == NULL)
    self->hauls_end = &self->hauls;
  pthread_mutex_unlock (&self->lock);
}
