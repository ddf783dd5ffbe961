/* How busy the GPUs and NPUs of upstream drivers are, from what the drivers say of each client. */
#include "core/switches.h"
#include "sources/drm/clients.h"
#include "sources/drm/dials.h"
#include "sources/drm/obstacles.h"
#include "sources/drm/usage.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_ENGINES 32
/* The last poll may come at once after another. */
#define SHORTEST_INTERVAL_NS (10 * PLB_MS)

enum
{
  USAGE,
  ENGINE_USAGE,
  PROCESS_USAGE,
  MEMORY,
  PROCESS_MEMORY,
  FREQUENCY,
};

static const unsigned needs[] = {
  [USAGE] = PLB_DRM_GIVES_USAGE,           [ENGINE_USAGE] = PLB_DRM_GIVES_USAGE,
  [PROCESS_USAGE] = PLB_DRM_GIVES_USAGE,   [MEMORY] = PLB_DRM_GIVES_MEMORY,
  [PROCESS_MEMORY] = PLB_DRM_GIVES_MEMORY, [FREQUENCY] = PLB_DRM_GIVES_CLOCK,
};

static const PlbCounterInfo gpu_counters[] = {
  [USAGE]
  = { "drm.gpu_usage", PLB_TRACK_GAUGE, "%", N_ ("GPU Usage"),
      N_ ("How much of the time the GPU's busiest engine worked for the target, or without one for any "
          "process. Near 100% the GPU sets the pace: see which engine it is."),
      .shows_work = true },
  [ENGINE_USAGE]
  = { "drm.gpu_engine_usage", PLB_TRACK_GAUGE, "%", N_ ("GPU Usage by Engine"),
      N_ ("How much of the time each engine worked. If it is the one that shades, lower the "
          "resolution or simplify the shaders; for vertices, draw fewer; for copies, upload less."),
      true, true },
  [PROCESS_USAGE]
  = { "drm.gpu_process_usage", PLB_TRACK_GAUGE, "%", N_ ("GPU Usage by Process"),
      N_ ("How much of the time each process kept its busiest engine at work. What another process "
          "takes, yours has to wait for."),
      true },
  [MEMORY]
  = { "drm.gpu_memory", PLB_TRACK_GAUGE, "bytes", N_ ("GPU Memory"),
      N_ ("The GPU buffers of the target, or without one of all processes. A shared buffer counts for each "
          "that holds it. Steady growth is a leak; if it is just high, compress the textures.") },
  [PROCESS_MEMORY] = { "drm.gpu_process_memory", PLB_TRACK_GAUGE, "bytes", N_ ("GPU Memory by Process"),
                       N_ ("The GPU buffers of each process. Look for the one that keeps growing."), true },
  [FREQUENCY]
  = { "drm.gpu_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("GPU Frequency"),
      N_ ("The GPU's clock, while a process has it open. At its highest the GPU has no more to give; if "
          "it falls under full load, look at the temperature.") },
};

static const PlbCounterInfo npu_counters[] = {
  [USAGE]
  = { "drm.npu_usage", PLB_TRACK_GAUGE, "%", N_ ("NPU Usage"),
      N_ ("How much of the time the NPU's busiest engine worked for the target, or without one for any "
          "process. Near 100% try a smaller model; if it is low while inference is slow, look for "
          "operators that fall back to the CPU."),
      .shows_work = true },
  [ENGINE_USAGE]
  = { "drm.npu_engine_usage", PLB_TRACK_GAUGE, "%", N_ ("NPU Usage by Engine"),
      N_ ("How much of the time each engine worked. If one is full while others idle, spread the work."),
      true, true },
  [PROCESS_USAGE]
  = { "drm.npu_process_usage", PLB_TRACK_GAUGE, "%", N_ ("NPU Usage by Process"),
      N_ ("How much of the time each process kept its busiest engine at work. What another process "
          "takes, yours has to wait for."),
      true },
  [MEMORY]
  = { "drm.npu_memory", PLB_TRACK_GAUGE, "bytes", N_ ("NPU Memory"),
      N_ ("The NPU buffers of the target, or without one of all processes. If it is high, quantize the "
          "weights or unload idle models.") },
  [PROCESS_MEMORY] = { "drm.npu_process_memory", PLB_TRACK_GAUGE, "bytes", N_ ("NPU Memory by Process"),
                       N_ ("The NPU buffers of each process. Look for the one that keeps growing."), true },
};

typedef struct
{
  const PlbDrmNode *node;
  PlbDrmName name;
  double share;
  PlbUsageGauge usage;
} Engine;

typedef struct Process Process;

struct Process
{
  Process *next;
  int pid;
  PlbUsageGauge usage;
  PlbSinkTrack *memory;
};

/* What some clients did together. Each is negative if it is not known. */
typedef struct
{
  double share; /* of the busiest engine */
  int64_t memory_bytes;
  int64_t hz;
} Sum;

typedef struct
{
  PlbDrmNodes nodes;
  PlbDrmObstacles obstacles;
  PlbSwitch *switches[PLB_DRM_MAX_NODES];
  PlbDrmClients clients;
  Engine engines[MAX_ENGINES];
  size_t n_engines;
  Process *processes;
  PlbUsageGauge usage;
  int64_t polled_ns;
} Drm;

static void
probe (PlbSource *source, PlbDrmKind kind)
{
  Drm *self = source->state;

  plb_drm_nodes_find (&self->nodes, kind, source);
  plb_drm_obstacles_init (&self->obstacles, &self->nodes, source->context);
  for (int i = 0; i < (int) source->n_counters; i++)
    {
      const PlbObstacle *obstacle = plb_drm_obstacles_find (&self->obstacles, needs[i]);

      if (obstacle != NULL)
        plb_source_refuse_for (source, i, obstacle);
    }
}

static void
probe_gpus (PlbSource *source)
{
  probe (source, PLB_DRM_GPU);
}

static void
probe_npus (PlbSource *source)
{
  probe (source, PLB_DRM_NPU);
}

/* Returns: (nullable) */
static PlbSwitch *
switch_on (PlbSource *source, PlbDrmNode *node)
{
  PlbSwitch *set = node->may_switch
                       ? plb_switch_set (source->context->root, node->switch_path, node->switch_value)
                       : NULL;
  int error = node->may_switch ? errno : EACCES;
  PlbDrmRemedy remedy;

  if (set != NULL || node->switch_value == NULL || node->is_counting)
    return set;

  node->gifts &= ~(unsigned) PLB_DRM_GIVES_USAGE;
  source->explained[USAGE] = true;
  plb_drm_explain_switch (node, remedy);
  plb_sink_warn (source->context->sink, "counter-denied", remedy,
                 "The usage of %s is left out: its profiling could not be switched on: %s.", node->driver,
                 strerror (error));
  return NULL;
}

static void
drm_start (PlbSource *source)
{
  Drm *self = source->state;
  bool records_usage = plb_source_records (source, USAGE) || plb_source_records (source, ENGINE_USAGE)
                       || plb_source_records (source, PROCESS_USAGE);

  for (size_t i = 0; records_usage && i < self->nodes.count; i++)
    self->switches[i] = switch_on (source, &self->nodes.items[i]);
  source->context->reads_family = true;
  self->usage.track = source->tracks[USAGE];
  plb_drm_clients_init (&self->clients, source->context, &self->nodes);
}

/* Returns: (nullable) */
static Engine *
obtain_engine (PlbSource *source, const PlbDrmNode *node, const PlbDrmName name)
{
  Drm *self = source->state;
  char label[160];

  for (Engine *engine = self->engines; engine < self->engines + self->n_engines; engine++)
    if (engine->node == node && strcmp (engine->name, name) == 0)
      return engine;
  if (self->n_engines == MAX_ENGINES)
    return NULL;

  Engine *engine = &self->engines[self->n_engines++];
  engine->node = node;
  memcpy (engine->name, name, sizeof engine->name);
  snprintf (label, sizeof label, "%s (%s %s)", name, node->driver, node->name);
  if (plb_source_records (source, ENGINE_USAGE))
    engine->usage.track = plb_source_add_instance (source, ENGINE_USAGE, (int) self->n_engines - 1,
                                                   self->nodes.count > 1 ? label : name);
  return engine;
}

/* Adds up the clients of @pid, or all for 0, and leaves each engine's part in its `share`. */
static Sum
add_up (PlbSource *source, int pid)
{
  Drm *self = source->state;
  Sum sum = { .hz = PLB_DRM_ABSENT };
  bool has_stopped = false;

  for (size_t i = 0; i < self->n_engines; i++)
    self->engines[i].share = 0;
  for (const PlbDrmClient *client = self->clients.open; client != NULL; client = client->next)
    {
      bool counts = (client->node->gifts & PLB_DRM_GIVES_USAGE) != 0;

      if (pid != 0 && client->pid != pid)
        continue;
      sum.memory_bytes = PLB_MIN (sum.memory_bytes + PLB_MAX (client->memory_bytes, 0), INT64_MAX / 2);
      sum.hz = PLB_MAX (sum.hz, client->hz);
      /* Without its switch the driver counts nothing, which is not to say that nothing ran. */
      has_stopped |= client->node->switch_value != NULL && !client->has_usage && (counts || pid != 0);
      for (size_t i = 0; counts && i < client->n_works; i++)
        {
          Engine *engine = obtain_engine (source, client->node, client->works[i].name);

          if (engine == NULL)
            continue;
          engine->share += client->works[i].share;
          sum.share = PLB_MAX (sum.share, engine->share);
        }
    }
  sum.share = has_stopped ? PLB_DRM_ABSENT : sum.share;
  return sum;
}

/* Nothing is known of the time before the first poll. */
static void
put_usage (const PlbSource *source, PlbUsageGauge *gauge, int64_t now_ns, double share)
{
  const Drm *self = source->state;

  if (self->polled_ns != 0 && share >= 0)
    plb_usage_put (gauge, self->polled_ns, now_ns, share);
  else if (self->polled_ns != 0)
    plb_usage_put_gap (gauge, self->polled_ns);
}

static void
put_totals (PlbSource *source, int64_t now_ns)
{
  Drm *self = source->state;
  Sum sum = add_up (source, 0);

  if (self->clients.open == NULL && self->clients.sweep.is_denied)
    sum.share = sum.memory_bytes = PLB_DRM_ABSENT;
  if (!plb_drm_nodes_give (&self->nodes, PLB_DRM_GIVES_USAGE))
    sum.share = PLB_DRM_ABSENT;

  put_usage (source, &self->usage, now_ns, sum.share);
  for (Engine *engine = self->engines; engine < self->engines + self->n_engines; engine++)
    put_usage (source, &engine->usage, now_ns, sum.share >= 0 ? engine->share : PLB_DRM_ABSENT);
  plb_dial_put (source->tracks[MEMORY], now_ns, sum.memory_bytes);
  if (source->n_counters > FREQUENCY)
    plb_dial_put (source->tracks[FREQUENCY], now_ns, sum.hz);
}

/* Returns: (nullable) */
static PlbSinkTrack *
add_process_track (PlbSource *source, int counter, const PlbDrmClient *client, int64_t now_ns)
{
  const PlbContext *context = source->context;
  PlbTrackRecord definition = plb_source_describe (source, counter);

  if (!plb_source_records (source, counter))
    return NULL;
  definition.owner = plb_owners_get_process (context->owners, client->pid, now_ns);
  definition.has_instance = true;
  definition.instance = client->pid;
  definition.label = plb_owners_get_name (context->owners, client->pid, client->pid, now_ns);
  return plb_sink_add_track (context->sink, &definition);
}

static void
meet_processes (PlbSource *source, int64_t now_ns)
{
  Drm *self = source->state;

  for (const PlbDrmClient *client = self->clients.open; client != NULL; client = client->next)
    {
      Process **link = &self->processes;

      while (*link != NULL && (*link)->pid != client->pid)
        link = &(*link)->next;
      if (*link != NULL || plb_sink_is_congested (source->context->sink))
        continue;
      *link = plb_alloc (sizeof **link);
      (*link)->pid = client->pid;
      (*link)->usage.track = add_process_track (source, PROCESS_USAGE, client, now_ns);
      (*link)->memory = add_process_track (source, PROCESS_MEMORY, client, now_ns);
    }
}

static void
end_process (const Drm *self, Process *process, int64_t now_ns)
{
  plb_usage_put_gap (&process->usage, self->polled_ns);
  plb_track_put_gap (process->memory, now_ns);
  if (process->usage.track != NULL)
    plb_track_retire (process->usage.track);
  if (process->memory != NULL)
    plb_track_retire (process->memory);
  free (process);
}

/* A process keeps its tracks between one client and the next, as when it tries the devices in turn. */
static bool
has_ended (const PlbSource *source, int pid)
{
  const Drm *self = source->state;

  for (const PlbDrmClient *client = self->clients.open; client != NULL; client = client->next)
    if (client->pid == pid)
      return false;

  int fd = plb_file_open (source->context->root, "/proc/%d", pid);
  bool is_gone = fd < 0;
  plb_close (&fd);
  return is_gone;
}

static void
put_processes (PlbSource *source, int64_t now_ns)
{
  Drm *self = source->state;

  meet_processes (source, now_ns);
  for (Process **link = &self->processes, *process; (process = *link) != NULL;)
    if (has_ended (source, process->pid))
      {
        *link = process->next;
        end_process (self, process, now_ns);
      }
    else
      {
        Sum sum = add_up (source, process->pid);

        put_usage (source, &process->usage, now_ns, sum.share);
        plb_track_put_int (process->memory, now_ns, sum.memory_bytes);
        link = &process->next;
      }
}

static void
warn_of_the_unseen (PlbSource *source)
{
  const Drm *self = source->state;
  const PlbContext *context = source->context;

  if (self->clients.has_overflowed)
    plb_sink_warn (context->sink, "too-many-clients", "Choose a program or a process as the target.",
                   "The %s has more clients than the agent can follow, so some are left out.",
                   source->ops->group);
  if (!self->clients.sweep.is_denied)
    return;
  for (size_t i = 0; i < source->n_counters; i++)
    source->explained[i] = true;
  plb_sink_warn (context->sink, "counter-denied",
                 context->family == NULL
                     ? "Record as root, or choose one of your own processes as the target."
                 : context->request->target == PLB_TARGET_PACKAGE
                     ? "Set android:debuggable=\"true\" in the app's manifest."
                     : "Record as the target's own user, or as root.",
                 "%s and its kin leave out the processes whose /proc/PID/fd this user may not read.",
                 source->counters[USAGE].name);
}

static void
warn_of_missing_clock (PlbSource *source)
{
  if (source->n_counters <= FREQUENCY || source->tracks[FREQUENCY] == NULL || source->explained[FREQUENCY]
      || !plb_track_is_empty (source->tracks[FREQUENCY]))
    return;
  source->explained[FREQUENCY] = true;
  plb_sink_warn (source->context->sink, "counter-empty", "Use devfreq.gpu_frequency, which needs no client.",
                 "drm.gpu_frequency has no value: no process that was watched had the GPU open.");
}

static void
drm_poll (PlbSource *source, int64_t now_ns)
{
  Drm *self = source->state;

  if (self->polled_ns == 0 || now_ns - self->polled_ns >= SHORTEST_INTERVAL_NS)
    {
      plb_drm_clients_update (&self->clients, now_ns, self->polled_ns != 0 ? now_ns - self->polled_ns : 0);
      put_totals (source, now_ns);
      put_processes (source, now_ns);
      warn_of_the_unseen (source);
      self->polled_ns = now_ns;
    }
  if (!source->context->is_ending)
    return;

  warn_of_missing_clock (source);
  plb_usage_flush (&self->usage);
  for (size_t i = 0; i < self->n_engines; i++)
    plb_usage_flush (&self->engines[i].usage);
  for (Process *process = self->processes; process != NULL; process = process->next)
    plb_usage_flush (&process->usage);
}

static void
drm_stop (PlbSource *source)
{
  Drm *self = source->state;

  for (Process *process; (process = self->processes) != NULL; free (process))
    self->processes = process->next;
  plb_drm_clients_clear (&self->clients);
  for (size_t i = 0; i < self->nodes.count; i++)
    plb_switch_restore (self->switches[i]);
}

/* The driver goes through all of a client's buffers to answer, and xe wakes the GPU. */
#define PERIOD_NS (100 * PLB_MS)

const PlbSourceOps plb_drm_gpu_source = {
  .group = N_ ("GPU"),
  .counters = gpu_counters,
  .n_counters = PLB_COUNT (gpu_counters),
  .follows_target = true,
  .min_period_ns = PERIOD_NS,
  .state_size = sizeof (Drm),
  .is_optional = true,
  .idle_fix
  = "Check that the program draws with the GPU, and not with a software renderer such as llvmpipe. If "
    "another process draws for it, record the whole system.",
  .probe = probe_gpus,
  .start = drm_start,
  .poll = drm_poll,
  .stop = drm_stop,
};

const PlbSourceOps plb_drm_npu_source = {
  .group = N_ ("NPU"),
  .counters = npu_counters,
  .n_counters = PLB_COUNT (npu_counters),
  .follows_target = true,
  .min_period_ns = PERIOD_NS,
  .state_size = sizeof (Drm),
  .is_optional = true,
  .idle_fix
  = "Check in the runtime's log that the model runs on the NPU. If a service runs it for the program, "
    "record the whole system.",
  .probe = probe_npus,
  .start = drm_start,
  .poll = drm_poll,
  .stop = drm_stop,
};
