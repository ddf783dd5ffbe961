/* Kernel events whose fields are the values of counters. The first field says whose. */
#include "config.h"

#include "exchange/system/kernel.h"

#define MAX_LIST_LENGTH 256

static double
scale (gint64 number, int power)
{
  double factor = 1;

  for (int i = 0; i < ABS (power); i++)
    factor *= 10;
  return power < 0 ? (double) number / factor : (double) number * factor;
}

/* Takes a number off "{24 19}" or "{0x18,0x13}", with what stands before it. */
static gboolean
eat_item (PlbText *list, gint64 *out_number)
{
  if (list->size == 0 || strchr ("{ ,", *list->at) == NULL)
    return FALSE;
  *list = plb_text_trim (plb_text_after (*list, 1));
  return plb_text_eat_integer (list, out_number);
}

/* Each item has its own track. */
static void
add_list (PlbKernel *self, gint64 time_ns, const PlbKernelField *field, PlbText list, PlbText name)
{
  char label[PLB_NAME_SIZE];
  gint64 number;

  for (guint i = 0; i < MAX_LIST_LENGTH && eat_item (&list, &number); i++)
    {
      g_snprintf (label, sizeof label, "%.*s #%u", (int) MIN (name.size, 200), name.at, i + 1);
      plb_builder_add_point (self->builder,
                             plb_system_tracks_get_named (self->tracks, field->topic, plb_text_of (label)),
                             time_ns, scale (number, field->power));
    }
}

/* @instance: (nullable): with one, @name is its label */
static gboolean
add_fields (PlbKernel *self, const PlbKernelEvent *event, const PlbKernelValue *instance, PlbText name)
{
  gboolean has_any = FALSE;

  for (guint i = 0; event->type->fields[i].key != NULL; i++)
    {
      const PlbKernelField *field = &event->type->fields[i];
      const PlbKernelValue *value = &event->values[i];

      if (field->topic == PLB_TOPIC_NONE)
        continue;
      if (value->is_number)
        plb_builder_add_point (self->builder,
                               instance != NULL
                                   ? plb_system_tracks_get_numbered (self->tracks, field->topic,
                                                                     (guint32) instance->number, name)
                                   : plb_system_tracks_get_named (self->tracks, field->topic, name),
                               event->time_ns, scale (value->number, field->power));
      else if (plb_text_starts (value->text, "{"))
        add_list (self, event->time_ns, field, value->text, name);
      else
        continue;
      has_any = TRUE;
    }
  return has_any;
}

static gboolean
take_plain (PlbKernel *self, const PlbKernelEvent *event)
{
  return add_fields (self, event, NULL, plb_text_of (NULL));
}

static gboolean
take_numbered (PlbKernel *self, const PlbKernelEvent *event)
{
  return event->values[0].is_number && add_fields (self, event, &event->values[0], plb_text_of (NULL));
}

static gboolean
take_named (PlbKernel *self, const PlbKernelEvent *event)
{
  return add_fields (self, event, NULL, event->values[0].text);
}

static gboolean
take_temperature (PlbKernel *self, const PlbKernelEvent *event)
{
  return add_fields (self, event, &event->values[0], event->values[1].text);
}

static gboolean
take_allocator (PlbKernel *self, const PlbKernelEvent *event)
{
  char name[32];

  g_snprintf (name, sizeof name, "Zone %u", (guint32) event->values[0].number);
  return add_fields (self, event, &event->values[0], plb_text_of (name));
}

/* Its owner is a mask of cores, "00000000,00000039". A list in its second field is the load of each. */
static gboolean
take_cluster (PlbKernel *self, const PlbKernelEvent *event)
{
  PlbText mask = event->values[0].text;
  PlbText loads = event->values[1].text;
  GString *name = g_string_assign (self->scratch, "Cores");
  guint core = 0;
  gint64 percent;

  for (gsize i = mask.size; i-- > 0 && name->len < PLB_NAME_SIZE;)
    for (guint bit = 0; g_ascii_isxdigit (mask.at[i]) && bit < 4; bit++, core++)
      {
        if ((g_ascii_xdigit_value (mask.at[i]) >> bit & 1) == 0)
          continue;
        g_string_append_printf (name, "%s %u", name->len > strlen ("Cores") ? "," : "", core);
        if (eat_item (&loads, &percent))
          plb_builder_add_point (
              self->builder,
              plb_system_tracks_get_numbered (self->tracks, PLB_TOPIC_CORE_LOAD, core, plb_text_of (NULL)),
              event->time_ns, (double) percent);
      }
  return add_fields (self, event, NULL, plb_text_of (name->str));
}

/* Waking is the state -1, as 32 bits. */
static gboolean
take_idle (PlbKernel *self, const PlbKernelEvent *event)
{
  if (!event->values[0].is_number || !event->values[1].is_number)
    return FALSE;
  plb_builder_add_point (self->builder,
                         plb_system_tracks_get_numbered (self->tracks, PLB_TOPIC_CPU_IDLE,
                                                         (guint32) event->values[0].number,
                                                         plb_text_of (NULL)),
                         event->time_ns, (guint32) event->values[1].number + 1);
  return TRUE;
}

static gboolean
take_gate (PlbKernel *self, const PlbKernelEvent *event)
{
  plb_builder_add_point (
      self->builder, plb_system_tracks_get_named (self->tracks, PLB_TOPIC_CLOCK_ON, event->values[0].text),
      event->time_ns, g_str_has_suffix (event->type->name, "_enable"));
  return TRUE;
}

/* The pid 0 stands for the whole GPU. */
static gboolean
take_gpu_memory (PlbKernel *self, const PlbKernelEvent *event)
{
  int pid = (int) event->values[1].number;

  if (pid <= 0 || !event->values[2].is_number)
    return add_fields (self, event, &event->values[0], plb_text_of (NULL));
  plb_builder_add_point (self->builder,
                         plb_tasks_get_track (self->tasks, pid, event->time_ns, PLB_TOPIC_PROCESS_GPU_MEMORY),
                         event->time_ns, (double) event->values[2].number);
  return TRUE;
}

#define T(name) PLB_TOPIC_##name

/* clang-format off */
const PlbKernelEventType plb_counter_events[] = {
  { "cpu_frequency", 11, take_numbered, { { "cpu_id", 2 }, { "state", 1, T (CPU_FREQUENCY), 3 } } },
  { "cpu_frequency_limits", 12, take_numbered,
    { { "cpu_id", 3 }, { "min", 1, T (CPU_FREQUENCY_MIN), 3 }, { "max", 2, T (CPU_FREQUENCY_MAX), 3 } } },
  { "dcvsh_freq", 508, take_numbered, { { "cpu", 1 }, { "freq", 2, T (CPU_THROTTLE), 3 } } },
  { "cpu_idle", 13, take_idle, { { "cpu_id", 2 }, { "state", 1 } } },

  { "gpu_frequency", 332, take_numbered,
    { { "gpu_id", 1 }, { "state", 2, T (GPU_FREQUENCY), 3 }, { "gpu_freq", 0, T (GPU_FREQUENCY), 3 } } },
  { "kgsl_gpu_frequency", 509, take_numbered, { { "gpu_id", 2 }, { "gpu_freq", 1, T (GPU_FREQUENCY), 3 } } },
  { "gpu_mem_total", 340, take_gpu_memory, { { "gpu_id", 1 }, { "pid", 2 }, { "size", 3, T (GPU_MEMORY) } } },
  { "ion_stat", 335, take_plain, { { "total_allocated", 3, T (MEMORY_ION) } } },
  { "dma_heap_stat", 351, take_plain, { { "total_allocated", 3, T (MEMORY_DMA) } } },

  { "clock_set_rate", 16, take_named, { { "name", 1 }, { "state", 2, T (CLOCK) } } },
  { "clk_set_rate", 322, take_named, { { "name", 1 }, { "rate", 2, T (CLOCK_FREQUENCY) } } },
  { "clock_enable", 14, take_gate, { { "name", 1 } } },
  { "clock_disable", 15, take_gate, { { "name", 1 } } },
  { "clk_enable", 320, take_gate, { { "name", 1 } } },
  { "clk_disable", 321, take_gate, { { "name", 1 } } },
  { "devfreq_frequency", 541, take_named, { { "dev_name", 1 }, { "freq", 2, T (DEVFREQ) } } },
  { "regulator_set_voltage_complete", 66, take_named, { { "name", 1 }, { "val", 2, T (VOLTAGE), -6 } } },

  { "thermal_temperature", 341, take_temperature,
    { { "id", 1 }, { "thermal_zone", 4 }, { "temp", 2, T (TEMPERATURE), -3 } } },
  { "cdev_update", 342, take_named, { { "type", 2 }, { "target", 1, T (COOLING) } } },
  { "thermal_power_cpu_get_power", 0, take_cluster,
    { { "cpus" }, { "load" }, { "freq", 0, T (ACTOR_FREQUENCY), 3 },
      { "dynamic_power", 0, T (ACTOR_DYNAMIC), -3 }, { "static_power", 0, T (ACTOR_STATIC), -3 } } },
  { "thermal_power_cpu_limit", 0, take_cluster,
    { { "cpus" }, { "freq", 0, T (LIMIT_FREQUENCY), 3 }, { "cdev_state", 0, T (LIMIT_STATE) },
      { "power", 0, T (LIMIT_POWER), -3 } } },
  { "thermal_power_devfreq_get_power", 0, take_named,
    { { "type" }, { "freq", 0, T (ACTOR_FREQUENCY) }, { "load", 0, T (ACTOR_LOAD) },
      { "dynamic_power", 0, T (ACTOR_DYNAMIC), -3 }, { "static_power", 0, T (ACTOR_STATIC), -3 },
      { "power", 0, T (ACTOR_POWER), -3 } } },
  { "thermal_power_devfreq_limit", 0, take_named,
    { { "type" }, { "freq", 0, T (LIMIT_FREQUENCY) }, { "cdev_state", 0, T (LIMIT_STATE) },
      { "power", 0, T (LIMIT_POWER), -3 } } },
  { "thermal_power_allocator", 0, take_allocator,
    { { "thermal_zone_id" }, { "total_req_power", 0, T (REQUESTED), -3 },
      { "total_granted_power", 0, T (GRANTED), -3 }, { "req_power", 0, T (ACTOR_REQUESTED), -3 },
      { "granted_power", 0, T (ACTOR_GRANTED), -3 }, { "power_range", 0, T (BUDGET), -3 },
      { "max_allocatable_power", 0, T (ALLOCATABLE), -3 }, { "current_temperature", 0, T (CONTROLLED), -3 },
      { "delta_temperature", 0, T (HEADROOM), -3 } } },
  { "thermal_power_allocator_pid", 0, take_numbered,
    { { "thermal_zone_id" }, { "err", 0, T (PID_ERROR), -3 }, { "err_integral", 0, T (PID_SUM), -3 },
      { "p", 0, T (PID_P), -3 }, { "i", 0, T (PID_I), -3 }, { "d", 0, T (PID_D), -3 },
      { "output", 0, T (PID_OUTPUT), -3 } } },
  { NULL },
};
/* clang-format on */
