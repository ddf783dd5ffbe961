#include "record/trace/trace-config.h"

#include "catalog/template.h"
#include "record/trace/offers.h"
#include "record/trace/tracing.pb-c.h"

/* The service's, which it empties at each write. */
#define BUFFER_KB (32 << 10)
/* The kernel's, for each core. */
#define FTRACE_BUFFER_KB 4096
#define DRAIN_PERIOD_MS 250
#define WRITE_PERIOD_MS 250
#define FLUSH_PERIOD_MS (PLB_TRACE_DELAY_MS - WRITE_PERIOD_MS)
/* Of the clocks, which a suspend moves apart. */
#define SNAPSHOT_PERIOD_MS 1000
#define RAIL_PERIOD_MS 250
#define MIN_GPU_PERIOD_NS 1000000
#define COUNTER_CPU_CLOCK 1
#define ANDROID_13 33

gboolean
plb_trace_wish_has (const PlbTraceWish *self, const char *id)
{
  return g_ptr_array_find_with_equal_func (self->ids, id, g_str_equal, NULL);
}

gboolean
plb_trace_wish_needs (const PlbTraceWish *self, PlbTraceSource source)
{
  for (guint i = 0; i < self->ids->len; i++)
    if (plb_traced_get_source (self->ids->pdata[i]) == source)
      return TRUE;
  return FALSE;
}

/* Messages laid end to end are one message, so each part is encoded by itself. */
static void
append (GByteArray *out, const Plb__Tracing__Config *config)
{
  guint start = out->len;

  g_byte_array_set_size (out, start + (guint) plb__tracing__config__get_packed_size (config));
  plb__tracing__config__pack (config, out->data + start);
}

static void
append_source (GByteArray *out, Plb__Tracing__Source *source, char *name)
{
  Plb__Tracing__Request request = PLB__TRACING__REQUEST__INIT;
  Plb__Tracing__Config config = PLB__TRACING__CONFIG__INIT;

  source->name = name;
  request.source = source;
  config.sources = (Plb__Tracing__Request *[]){ &request };
  config.n_sources = 1;
  append (out, &config);
}

static void
append_all (GByteArray *out, Plb__Tracing__Source *source, const GPtrArray *names)
{
  for (guint i = 0; i < names->len; i++)
    append_source (out, source, names->pdata[i]);
}

static void
append_ftrace (GByteArray *out, const PlbTraceWish *wish, const PlbTraceSurvey *survey)
{
  /* These tell whose each new thread is. */
  char *events[6] = { "task/task_newtask", "task/task_rename" };
  Plb__Tracing__Source source = PLB__TRACING__SOURCE__INIT;
  Plb__Tracing__Ftrace ftrace = PLB__TRACING__FTRACE__INIT;
  Plb__Tracing__Ftrace__Compact compact = PLB__TRACING__FTRACE__COMPACT__INIT;
  g_autoptr (GPtrArray) categories = g_ptr_array_new ();
  g_autofree char *others = wish->package != NULL ? g_strconcat (wish->package, ":*", NULL) : NULL;
  char *apps[] = { wish->package != NULL ? (char *) wish->package : "*", others };

  for (guint i = 0; i < survey->categories->len; i++)
    {
      const PlbTraceItem *item = survey->categories->pdata[i];

      if (plb_trace_wish_has (wish, item->id))
        g_ptr_array_add (categories, item->name);
    }

  ftrace.events = events;
  ftrace.n_events = 2;
  if (wish->scheduling)
    {
      events[ftrace.n_events++] = "sched/sched_switch";
      events[ftrace.n_events++] = "sched/sched_waking";
      events[ftrace.n_events++] = "sched/sched_wakeup_new";
    }
  if (plb_trace_wish_has (wish, PLB_GPU_MEMORY_ID))
    events[ftrace.n_events++] = "gpu_mem/gpu_mem_total";
  ftrace.categories = (char **) categories->pdata;
  ftrace.n_categories = categories->len;
  ftrace.apps = apps;
  if (plb_trace_wish_has (wish, PLB_ATRACE_APP_ID))
    ftrace.n_apps = others != NULL ? 2 : 1;
  ftrace.has_buffer_size_kb = ftrace.has_drain_period_ms = compact.enabled = TRUE;
  ftrace.buffer_size_kb = FTRACE_BUFFER_KB;
  ftrace.drain_period_ms = DRAIN_PERIOD_MS;
  ftrace.compact_sched = &compact;
  source.ftrace = &ftrace;
  append_all (out, &source, survey->names[PLB_SOURCE_FTRACE]);
}

static void
append_process_names (GByteArray *out)
{
  Plb__Tracing__Source source = PLB__TRACING__SOURCE__INIT;
  Plb__Tracing__Processes processes = PLB__TRACING__PROCESSES__INIT;

  processes.scan_all_on_start = processes.record_thread_names = TRUE;
  source.processes = &processes;
  append_source (out, &source, "linux.process_stats");
}

static void
append_rails (GByteArray *out, const PlbTraceSurvey *survey)
{
  Plb__Tracing__Source source = PLB__TRACING__SOURCE__INIT;
  Plb__Tracing__Power power = PLB__TRACING__POWER__INIT;

  power.poll_ms = RAIL_PERIOD_MS;
  power.collect_rails = TRUE;
  source.power = &power;
  append_all (out, &source, survey->names[PLB_SOURCE_RAILS]);
}

static void
append_gpu_counters (GByteArray *out, const PlbTraceWish *wish, const PlbTraceSurvey *survey)
{
  Plb__Tracing__Source source = PLB__TRACING__SOURCE__INIT;
  Plb__Tracing__GpuCounters counters = PLB__TRACING__GPU_COUNTERS__INIT;
  g_autofree guint32 *ids = g_new (guint32, survey->gpu_counters->len);
  gboolean wants_defaults = plb_trace_wish_has (wish, PLB_GPU_COUNTERS_ID);
  gboolean has_defaults = FALSE;

  for (guint i = 0; i < survey->gpu_counters->len; i++)
    has_defaults |= ((const PlbTraceItem *) survey->gpu_counters->pdata[i])->is_default;
  for (guint i = 0; i < survey->gpu_counters->len; i++)
    {
      const PlbTraceItem *item = survey->gpu_counters->pdata[i];

      if ((wants_defaults && (item->is_default || !has_defaults)) || plb_trace_wish_has (wish, item->id))
        ids[counters.n_ids++] = item->number;
    }

  counters.ids = ids;
  counters.period_ns = MAX (1000000000 / wish->rate_hz, MAX (survey->min_gpu_period_ns, MIN_GPU_PERIOD_NS));
  if (survey->max_gpu_period_ns != 0)
    counters.period_ns = MIN (counters.period_ns, survey->max_gpu_period_ns);
  source.gpu_counters = &counters;
  append_all (out, &source, survey->names[PLB_SOURCE_GPU_COUNTERS]);
}

static void
append_stacks (GByteArray *out, const PlbTraceWish *wish, const PlbTraceSurvey *survey)
{
  Plb__Tracing__Source source = PLB__TRACING__SOURCE__INIT;
  Plb__Tracing__Perf perf = PLB__TRACING__PERF__INIT;
  Plb__Tracing__Perf__Timebase timebase = PLB__TRACING__PERF__TIMEBASE__INIT;
  Plb__Tracing__Perf__Callstacks callstacks = PLB__TRACING__PERF__CALLSTACKS__INIT;
  Plb__Tracing__Perf__Scope scope = PLB__TRACING__PERF__SCOPE__INIT;
  g_autofree char *others = g_strconcat (wish->package, ":*", NULL);
  char *cmdlines[] = { (char *) wish->package, others };

  timebase.frequency = perf.frequency = wish->sample_rate_hz;
  timebase.counter = COUNTER_CPU_CLOCK;
  scope.cmdlines = perf.cmdlines = cmdlines;
  scope.n_cmdlines = perf.n_cmdlines = survey->sdk >= ANDROID_13 ? 2 : 1;
  callstacks.scope = &scope;
  perf.all_cpus = TRUE;
  perf.timebase = &timebase;
  perf.callstacks = &callstacks;
  source.perf = &perf;
  append_all (out, &source, survey->names[PLB_SOURCE_STACKS]);
}

GBytes *
plb_trace_config_encode (const PlbTraceWish *wish, const PlbTraceSurvey *survey)
{
  GByteArray *out = g_byte_array_new ();
  Plb__Tracing__Config config = PLB__TRACING__CONFIG__INIT;
  Plb__Tracing__Buffer buffer = PLB__TRACING__BUFFER__INIT;
  Plb__Tracing__Snapshots snapshots = PLB__TRACING__SNAPSHOTS__INIT;
  Plb__Tracing__Source plain = PLB__TRACING__SOURCE__INIT;

  buffer.size_kb = BUFFER_KB;
  config.buffers = (Plb__Tracing__Buffer *[]){ &buffer };
  config.n_buffers = 1;
  config.has_write_into_file = config.write_into_file = TRUE;
  config.has_file_write_period_ms = config.has_flush_period_ms = TRUE;
  config.file_write_period_ms = WRITE_PERIOD_MS;
  config.flush_period_ms = FLUSH_PERIOD_MS;
  snapshots.period_ms = SNAPSHOT_PERIOD_MS;
  snapshots.counts_suspend = TRUE;
  config.snapshots = &snapshots;
  append (out, &config);

  append_process_names (out);
  if (wish->scheduling || plb_trace_wish_needs (wish, PLB_SOURCE_FTRACE))
    append_ftrace (out, wish, survey);
  /* The kernel tells only of changes; this gives the totals at the start. */
  if (plb_trace_wish_has (wish, PLB_GPU_MEMORY_ID))
    append_source (out, &plain, "android.gpu.memory");
  if (plb_trace_wish_needs (wish, PLB_SOURCE_FRAMES))
    append_all (out, &plain, survey->names[PLB_SOURCE_FRAMES]);
  if (plb_trace_wish_needs (wish, PLB_SOURCE_RAILS))
    append_rails (out, survey);
  if (plb_trace_wish_needs (wish, PLB_SOURCE_GPU_COUNTERS))
    append_gpu_counters (out, wish, survey);
  if (plb_trace_wish_needs (wish, PLB_SOURCE_GPU_STAGES))
    append_all (out, &plain, survey->names[PLB_SOURCE_GPU_STAGES]);
  if (wish->sample_rate_hz > 0)
    append_stacks (out, wish, survey);
  return g_byte_array_free_to_bytes (out);
}
