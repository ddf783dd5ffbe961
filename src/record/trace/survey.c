#include "config.h"

#include "record/trace/survey.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "device/command.h"
#include "exchange/system/system.h"
#include "record/trace/tracing.pb-c.h"

#define QUERY_TIMEOUT_S 5
#define MAX_ITEMS 2000
#define ANDROID_10 29
#define ANDROID_11 30

static const struct
{
  const char *name;
  const char *cause; /* of its absence */
  const char *fix;
} sources[PLB_N_SOURCES] = {
  [PLB_SOURCE_FTRACE] = { "linux.ftrace", N_ ("the device's perfetto cannot trace the kernel"),
                          N_ ("Restart the device, so that its service traced_probes runs.") },
  [PLB_SOURCE_FRAMES] = { "android.surfaceflinger.frametimeline", N_ ("the device has no frame timeline"),
                          N_ ("Use Android 12 or later.") },
  [PLB_SOURCE_RAILS] = { "android.power", N_ ("the device's perfetto cannot read power"),
                         N_ ("Use Android 10 or later, on a device with power monitors.") },
  [PLB_SOURCE_GPU_COUNTERS]
  = { "gpu.counters", N_ ("the GPU's driver offers perfetto no counters"),
      N_ ("They take Android 11 or later. Some drivers offer them only once Android GPU Inspector has "
          "started their producer.") },
  [PLB_SOURCE_GPU_STAGES]
  = { "gpu.renderstages", N_ ("the GPU's driver cannot trace its work"), N_ ("Use Android 11 or later.") },
  [PLB_SOURCE_STACKS]
  = { "linux.perf", N_ ("the device's perfetto cannot sample stacks"), N_ ("Use Android 11 or later.") },
};

/* For a perfetto that does not list its own. */
static const char *const usual_categories[][2] = {
  { "gfx", N_ ("Graphics") },         { "view", N_ ("View System") },     { "input", N_ ("Input") },
  { "wm", N_ ("Window Manager") },    { "am", N_ ("Activity Manager") },  { "dalvik", N_ ("Java Runtime") },
  { "res", N_ ("Resource Loading") }, { "audio", N_ ("Audio") },          { "video", N_ ("Video") },
  { "camera", N_ ("Camera") },        { "hal", N_ ("Hardware Modules") }, { "webview", N_ ("WebView") },
};

/* These switch on the kernel's events, not markers. */
static const char *const kernel_categories[] = {
  "app",       "binder_driver", "binder_lock", "disk",       "freq",   "i2c",     "idle",  "ion",
  "ipi",       "irq",           "irqoff",      "load",       "membus", "memory",  "mmc",   "memreclaim",
  "pagecache", "preemptoff",    "sched",       "regulators", "sync",   "thermal", "workq", NULL,
};

static void
item_free (gpointer data)
{
  PlbTraceItem *item = data;

  g_free (item->id);
  g_free (item->name);
  g_free (item->description);
  g_free (item->unit);
  g_free (item);
}

/* Takes @id. Returns: (nullable): NULL if there is one with that id, or no room */
static PlbTraceItem *
add_item (GPtrArray *items, char *id, const char *name, const char *description)
{
  g_autofree char *owned_id = id;

  for (guint i = 0; i < items->len; i++)
    if (items->len >= MAX_ITEMS || g_str_equal (((PlbTraceItem *) items->pdata[i])->id, id))
      return NULL;

  PlbTraceItem *item = g_new0 (PlbTraceItem, 1);
  item->id = g_steal_pointer (&owned_id);
  item->name = g_utf8_make_valid (name, -1);
  item->description = g_utf8_make_valid (description != NULL ? description : "", -1);
  g_ptr_array_add (items, item);
  return item;
}

static void
add_category (PlbTraceSurvey *self, const char *name, const char *description)
{
  if (name != NULL && g_ascii_isalpha (*name) && name[strspn (name, G_CSET_a_2_z G_CSET_DIGITS "_")] == '\0'
      && !g_strv_contains (kernel_categories, name))
    add_item (self->categories, g_strconcat (PLB_ATRACE_PREFIX, name, NULL), name, description);
}

static void
take_gpu_counters (PlbTraceSurvey *self, const Plb__Tracing__Gpu *gpu)
{
  self->min_gpu_period_ns = gpu->min_period_ns;
  self->max_gpu_period_ns = gpu->max_period_ns;
  for (gsize i = 0; i < gpu->n_counters; i++)
    {
      const Plb__Tracing__Gpu__Counter *counter = gpu->counters[i];
      const char *name = counter->name != NULL ? counter->name : "";
      PlbTraceItem *item = add_item (self->gpu_counters, plb_system_dup_gpu_counter_id (name, counter->id),
                                     name, counter->description);

      if (item == NULL)
        continue;
      item->unit = plb_system_dup_gpu_unit (counter->numerators, counter->n_numerators, counter->denominators,
                                            counter->n_denominators);
      item->number = counter->id;
      item->is_default = counter->is_default;
    }
}

static void
add_name (PlbTraceSurvey *self, PlbTraceSource source, const char *name)
{
  if (!g_ptr_array_find_with_equal_func (self->names[source], name, g_str_equal, NULL))
    g_ptr_array_add (self->names[source], g_strdup (name));
}

static gboolean
is_named (const char *name, PlbTraceSource source)
{
  gsize length = strlen (sources[source].name);
  gboolean is_vendors = source == PLB_SOURCE_GPU_COUNTERS || source == PLB_SOURCE_GPU_STAGES;

  return name != NULL && strncmp (name, sources[source].name, length) == 0
         && (name[length] == '\0' || (is_vendors && name[length] == '.'));
}

static void
take_descriptor (PlbTraceSurvey *self, const Plb__Tracing__Descriptor *about)
{
  PlbTraceSource source = 0;

  while (source < PLB_N_SOURCES && !is_named (about->name, source))
    source++;
  if (source == PLB_N_SOURCES)
    return;

  /* Counters are asked for by number, which only one source's list can explain. */
  if (source == PLB_SOURCE_GPU_COUNTERS && about->gpu != NULL && self->gpu_counters->len == 0)
    take_gpu_counters (self, about->gpu);
  else if (source == PLB_SOURCE_GPU_COUNTERS)
    return;
  if (source != PLB_SOURCE_GPU_COUNTERS || self->gpu_counters->len > 0)
    add_name (self, source, about->name);
  for (gsize i = 0; about->atrace != NULL && i < about->atrace->n_categories; i++)
    add_category (self, about->atrace->categories[i]->name, about->atrace->categories[i]->description);
}

/* Returns: (transfer full) (nullable): what went wrong */
static char *
query (PlbTraceSurvey *self, PlbDevice *device, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("perfetto", "--query-raw"), QUERY_TIMEOUT_S, cancellable, &error);

  if (output == NULL)
    return g_strdup (error->code == PLB_DEVICE_ERROR_STALLED ? _ ("no answer") : error->message);
  if (output->status != 0)
    return plb_output_dup_complaint (output);

  Plb__Tracing__State *state
      = plb__tracing__state__unpack (NULL, output->raw->len, (const guint8 *) output->raw->str);
  if (state == NULL)
    return g_strdup (_ ("a malformed answer"));
  for (gsize i = 0; i < state->n_sources; i++)
    if (state->sources[i]->about != NULL)
      take_descriptor (self, state->sources[i]->about);
  plb__tracing__state__free_unpacked (state, NULL);

  /* The driver registers this source from inside an app, so none need be listed before the launch. */
  if (self->names[PLB_SOURCE_GPU_STAGES]->len == 0)
    {
      add_name (self, PLB_SOURCE_GPU_STAGES, "gpu.renderstages");
      add_name (self, PLB_SOURCE_GPU_STAGES, "gpu.renderstages.mali");
    }
  return NULL;
}

/* Returns: what stands in the way of every source */
static PlbTraceObstacle
list_sources (PlbTraceSurvey *self, PlbDevice *device, GStrv facts, GCancellable *cancellable)
{
  if (!self->is_android)
    return (PlbTraceObstacle){ "perfetto-missing", _ ("only Android has a system trace"),
                               _ ("Record on a device with Android 9 or later.") };
  if (!g_strv_contains ((const char *const *) facts, "perfetto"))
    return (PlbTraceObstacle){ "perfetto-missing", _ ("the device has no perfetto"),
                               _ ("Use Android 9 or later.") };

  /* Before Android 11 the service is off by default, and perfetto cannot be asked what it has. */
  gboolean is_old = self->sdk < ANDROID_11;
  g_autofree char *complaint = is_old ? NULL : query (self, device, cancellable);

  if ((is_old || complaint != NULL) && !g_strv_contains ((const char *const *) facts, "traced"))
    return (PlbTraceObstacle){ "perfetto-off", _ ("the device's tracing service is off"),
                               _ ("Run “adb shell setprop persist.traced.enable 1”.") };
  if (complaint != NULL)
    {
      self->complaint
          = g_strdup_printf (_ ("the device's perfetto did not list its sources (%s)"), complaint);
      return (PlbTraceObstacle){ "perfetto-failed", self->complaint, _ ("Restart the device.") };
    }
  if (is_old)
    add_name (self, PLB_SOURCE_FTRACE, sources[PLB_SOURCE_FTRACE].name);
  if (self->sdk == ANDROID_10)
    add_name (self, PLB_SOURCE_RAILS, sources[PLB_SOURCE_RAILS].name);
  return (PlbTraceObstacle){ 0 };
}

/* Returns: (transfer full) (nullable): the API level, and then a word for each thing that the device has */
static GStrv
ask_facts (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  static const char script[]
      = "echo \"$(getprop ro.build.version.sdk)\";"
        "for tool in perfetto simpleperf; do command -v $tool >/dev/null && echo $tool; done;"
        "[ \"$(getprop init.svc.traced)\" = running ] && echo traced;"
        "for t in /sys/kernel/tracing /sys/kernel/debug/tracing; do"
        "  [ -w $t/events/sched/sched_switch/enable ] && [ \"$(cat $t/tracing_on)\" = 0 ] && echo tracefs;"
        "done";
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("sh", "-c", script), PLB_COMMAND_TIMEOUT_S, cancellable, error);

  return output != NULL ? g_strsplit_set (output->out, "\r\n", -1) : NULL;
}

PlbTraceSurvey *
plb_trace_survey_new (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  const PlbDeviceFacts *about = plb_device_connect (device, cancellable, error);
  g_auto (GStrv) facts = NULL;

  if (about == NULL || (about->is_android && (facts = ask_facts (device, cancellable, error)) == NULL))
    return NULL;

  g_autoptr (PlbTraceSurvey) self = g_new0 (PlbTraceSurvey, 1);
  self->is_android = about->is_android;
  self->categories = g_ptr_array_new_with_free_func (item_free);
  self->gpu_counters = g_ptr_array_new_with_free_func (item_free);
  for (PlbTraceSource source = 0; source < PLB_N_SOURCES; source++)
    self->names[source] = g_ptr_array_new_with_free_func (g_free);
  if (facts != NULL && facts[0] != NULL)
    {
      self->sdk = (int) MIN (g_ascii_strtoull (facts[0], NULL, 10), G_MAXINT);
      self->has_simpleperf = g_strv_contains ((const char *const *) facts, "simpleperf");
      self->is_tracefs_free = g_strv_contains ((const char *const *) facts, "tracefs");
    }

  PlbTraceObstacle common = list_sources (self, device, facts, cancellable);
  for (PlbTraceSource source = 0; source < PLB_N_SOURCES; source++)
    if (common.code != NULL)
      self->obstacles[source] = common;
    else if (self->names[source]->len == 0)
      self->obstacles[source]
          = (PlbTraceObstacle){ "trace-source-missing", _ (sources[source].cause), _ (sources[source].fix) };

  gboolean lists_categories = self->categories->len > 0;
  for (gsize i = 0; !lists_categories && i < G_N_ELEMENTS (usual_categories); i++)
    add_category (self, usual_categories[i][0], _ (usual_categories[i][1]));
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
plb_trace_survey_free (PlbTraceSurvey *self)
{
  for (PlbTraceSource source = 0; source < PLB_N_SOURCES; source++)
    g_ptr_array_unref (self->names[source]);
  g_ptr_array_unref (self->categories);
  g_ptr_array_unref (self->gpu_counters);
  g_free (self->complaint);
  g_free (self);
}

gboolean
plb_trace_survey_has (const PlbTraceSurvey *self, PlbTraceSource source)
{
  return self->obstacles[source].code == NULL;
}
