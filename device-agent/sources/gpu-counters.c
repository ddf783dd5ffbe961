#include "sources/gpu-counters.h"

#include <stdio.h>
#include <string.h>

static PlbCounterInfo
describe (unsigned index)
{
  const PlbGpuMeaning *meaning = &plb_gpu_meanings[index];
  bool is_counter = meaning->name != NULL;

  return (PlbCounterInfo){
    .name = meaning->id,
    .kind = is_counter ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE,
    .unit = meaning->unit,
    .title = meaning->title,
    .description = meaning->description,
    /* An Adreno's clocks run whenever it is read. */
    .shows_work = is_counter && strstr (meaning->id, "always") == NULL,
    .group = meaning->group,
  };
}

PlbCounterInfo *
plb_gpu_source_list (PlbSource *source, const PlbGpuFamily *family)
{
  PlbCounterInfo *counters = plb_resize (NULL, family->n_counters + family->n_facts, sizeof *counters);

  source->counters = counters;
  source->family = family->key;
  source->n_counters = 0;
  for (size_t i = 0; i < family->n_counters; i++)
    counters[source->n_counters++] = describe (family->counters[i].meaning);
  for (size_t i = 0; i < family->n_facts; i++)
    counters[source->n_counters++] = describe (family->facts[i]);
  return counters;
}

PlbCounterInfo *
plb_gpu_source_list_one (PlbSource *source, const char *id)
{
  PlbCounterInfo *counter = plb_alloc (sizeof *counter);
  unsigned index = 0;

  while (strcmp (plb_gpu_meanings[index].id, id) != 0)
    index++;
  *counter = describe (index);
  counter->group = NULL;
  source->counters = counter;
  source->n_counters = 1;
  return counter;
}

const PlbObstacle *
plb_gpu_trouble_set (PlbGpuTrouble *self, const char *path, const char *step, int error)
{
  bool is_opening = strcmp (step, "open") == 0;

  snprintf (self->cause, sizeof self->cause, "%s refused %s (%s)", path, is_opening ? "to open" : step,
            strerror (error));
  self->obstacle = (PlbObstacle){ plb_is_denial (error), "counter-denied", self->cause,
                                  "The device's security policy forbids it. Record as root, with --root." };
  if (!self->obstacle.is_denial)
    {
      self->obstacle.code = "counter-not-present";
      self->obstacle.fix = "This driver is not one that Plumbline knows. Send the output of “plumbline-cli "
                           "counters --json” with a bug report.";
    }
  else if (is_opening)
    self->obstacle.fix = "Join the group that owns that file, or record as root, with --root.";
  return &self->obstacle;
}

void
plb_gpu_source_give_up (PlbSource *source, const char *path, const char *step, int error)
{
  int64_t now_ns = plb_now ();

  plb_sink_warn (source->context->sink, "gpu-driver-failed",
                 "Look in the kernel's log for a fault or a reset of the GPU, and record again.",
                 "The %s counters end early: %s refused %s (%s).", source->ops->group, path, step,
                 strerror (error));
  for (size_t i = 0; i < source->n_counters; i++)
    {
      plb_track_put_gap (source->tracks[i], now_ns);
      source->explained[i] = true;
    }
}
