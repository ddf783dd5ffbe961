#include "config.h"

#include "record/trace/system-trace.h"

#include <glib/gi18n.h>

#include "capture/contents.h"
#include "catalog/words.h"
#include "device/android/state.h"
#include "device/command.h"
#include "format/schedule.h"
#include "record/trace/feed.h"
#include "record/trace/offers.h"
#include "record/trace/review.h"

/* Past those of the agents. */
#define PERFETTO_STREAM 8
#define SIMPLEPERF_STREAM 9
#define PERFETTO_PATIENCE_S 20
/* It looks up the symbols of every sample before it ends. */
#define SIMPLEPERF_PATIENCE_S 120
#define ANDROID_11 30

struct PlbSystemTrace
{
  PlbSink *sink;
  PlbDevice *device;
  PlbJournal *journal;
  PlbTraceSurvey *survey;
  char *package;
  PlbTraceWish wish;
  PlbFeed *perfetto;
  PlbFeed *simpleperf;
};

PlbSystemTrace *
plb_system_trace_new (PlbSink *sink)
{
  PlbSystemTrace *self = g_new0 (PlbSystemTrace, 1);

  self->sink = sink;
  return self;
}

void
plb_system_trace_free (PlbSystemTrace *self)
{
  g_clear_pointer (&self->perfetto, plb_feed_free);
  g_clear_pointer (&self->simpleperf, plb_feed_free);
  g_clear_pointer (&self->wish.ids, g_ptr_array_unref);
  g_clear_pointer (&self->survey, plb_trace_survey_free);
  g_clear_object (&self->device);
  g_free (self->package);
  g_free (self);
}

gboolean
plb_system_trace_offer (PlbSystemTrace *self, PlbDevice *device, PlbJournal *journal, GPtrArray *offers,
                        GCancellable *cancellable, GError **error)
{
  self->device = g_object_ref (device);
  self->journal = journal;
  self->survey = plb_trace_survey_new (device, cancellable, error);
  if (self->survey != NULL)
    plb_offers_add_traced (offers, self->survey);
  return self->survey != NULL;
}

static PlbFeed *
start_feed (PlbSystemTrace *self, const char *agent, const PlbFeedSpec *spec, GCancellable *cancellable,
            GError **error)
{
  g_autofree char *command = plb_join_words (spec->tool.argv);

  plb_sink_log (self->sink, _ ("Starting %s"), command);
  return plb_feed_start (self->device, agent, spec, self->sink, cancellable, error);
}

static void
warn (PlbSystemTrace *self, const char *code, const char *summary, const GError *cause, const char *fix)
{
  g_autofree char *message = g_strjoin (" ", summary, cause->message, NULL);

  if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    plb_sink_warn (self->sink, code, message, fix);
}

static void
warn_of_simpleperf (PlbSystemTrace *self, const GError *cause)
{
  warn (self, "simpleperf-failed", _ ("Stack samples are missing, because the device's simpleperf failed."),
        cause, _ ("Free some storage on the device and record again, or record a debuggable build."));
}

static gboolean
start_simpleperf (PlbSystemTrace *self, const char *agent, const PlbSampling *sampling,
                  GCancellable *cancellable, GError **error)
{
  g_autofree char *file = g_strdup_printf ("/data/local/tmp/plumbline-%08x.data", g_random_int ());
  g_autofree char *rate = g_strdup_printf ("%u", sampling->rate_hz);
  /* Only DWARF gets through Java's frames. */
  const char *const *argv
      = PLB_ARGV ("simpleperf", "record", "--app", self->package, "-e", "cpu-clock", "-f", rate, "--clockid",
                  "monotonic", "-o", file, sampling->call_stacks != PLB_STACKS_NONE ? "--call-graph" : NULL,
                  sampling->call_stacks == PLB_STACKS_FP ? "fp" : "dwarf");
  PlbFeedSpec spec
      = { PLB_FEED_SIMPLEPERF, SIMPLEPERF_STREAM, { argv, NULL, file, SIMPLEPERF_PATIENCE_S }, TRUE };

  if (!self->survey->has_simpleperf)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("It is not on the device."));
  else if (plb_android_note_perf_limits (self->journal, cancellable, error))
    self->simpleperf = start_feed (self, agent, &spec, cancellable, error);
  return self->simpleperf != NULL;
}

static void
start_sampling (PlbSystemTrace *self, const char *agent, const PlbSampling *sampling,
                GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  if (start_simpleperf (self, agent, sampling, cancellable, &error))
    plb_sink_log (self->sink, "%s", _ ("The stack samples will arrive when the capture stops."));
  else if (!plb_trace_survey_has (self->survey, PLB_SOURCE_STACKS))
    warn_of_simpleperf (self, error);
  else
    {
      plb_sink_log (self->sink, _ ("perfetto takes the stack samples in place of simpleperf. %s"),
                    error->message);
      self->wish.sample_rate_hz = sampling->rate_hz;
    }
}

static gboolean
start_perfetto (PlbSystemTrace *self, const char *agent, GCancellable *cancellable)
{
  gboolean needs_gpu = plb_trace_wish_needs (&self->wish, PLB_SOURCE_GPU_STAGES)
                       || plb_trace_wish_needs (&self->wish, PLB_SOURCE_GPU_COUNTERS);
  g_autoptr (GBytes) config = plb_trace_config_encode (&self->wish, self->survey);
  /* Android's policy lets it write files nowhere else. */
  g_autofree char *file = g_strdup_printf ("/data/misc/perfetto-traces/plumbline-%08x", g_random_int ());
  const char *argv[] = { "perfetto", "-c", "-", "-o", "-", NULL };
  PlbFeedSpec spec = { PLB_FEED_PERFETTO,
                       PERFETTO_STREAM,
                       { argv, config, NULL, PERFETTO_PATIENCE_S },
                       self->survey->sdk >= ANDROID_11 };
  g_autoptr (GError) error = NULL;

  /* Drivers look at it when an app starts. */
  if (needs_gpu
      && !plb_journal_change (self->journal, PLB_KEEP_PROPERTY, "debug.graphics.gpu.profiler.perfetto", "1",
                              cancellable, &error))
    plb_sink_log (self->sink, "%s", error->message);
  g_clear_error (&error);
  self->perfetto = start_feed (self, agent, &spec, cancellable, &error);
  if (self->perfetto != NULL || g_cancellable_is_cancelled (cancellable))
    return self->perfetto != NULL;

  plb_sink_log (self->sink, _ ("perfetto cannot stream, so its data will arrive when the capture stops. %s"),
                error->message);
  g_clear_error (&error);
  argv[4] = spec.tool.file = file;
  spec.announces_start = FALSE;
  self->perfetto = start_feed (self, agent, &spec, cancellable, &error);
  if (self->perfetto == NULL)
    warn (self, "perfetto-failed",
          _ ("The system trace is missing, because the device's perfetto did not start."), error,
          _ ("Stop other traces, or restart the device."));
  return self->perfetto != NULL;
}

/* With a target, the agent would follow its threads alone. Without one it would take the kernel's one trace
 * buffer, which markers need too. */
static gboolean
should_trace_scheduling (const PlbSystemTrace *self, const PlbPlan *plan, PlbTargetKind target)
{
  return (plb_plan_has (plan, PLB_SCHED_CORES) || plb_plan_has (plan, PLB_SCHED_THREADS))
         && plb_trace_survey_has (self->survey, PLB_SOURCE_FTRACE)
         && (target != PLB_TARGET_SYSTEM || !self->survey->is_tracefs_free
             || plb_trace_wish_needs (&self->wish, PLB_SOURCE_FTRACE));
}

GStrv
plb_system_trace_list_covered (PlbSystemTrace *self, PlbApp *app)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  if (plb_trace_survey_has (self->survey, PLB_SOURCE_FTRACE))
    g_strv_builder_add_many (ids, PLB_SCHED_CORES, PLB_SCHED_THREADS, NULL);
  if (app != NULL && plb_app_is_profileable (app)
      && (self->survey->has_simpleperf || plb_trace_survey_has (self->survey, PLB_SOURCE_STACKS)))
    g_strv_builder_add (ids, PLB_SAMPLES_ID);
  return g_strv_builder_end (ids);
}

gboolean
plb_system_trace_start (PlbSystemTrace *self, const char *agent, PlbPlan *plan, PlbTargetKind target,
                        PlbApp *app, GCancellable *cancellable, GError **error)
{
  PlbTraceWish *wish = &self->wish;

  self->package = app != NULL ? g_strdup (plb_app_get_package (app)) : NULL;
  *wish = (PlbTraceWish){ plb_trace_screen (plan->traced, self->survey, self->sink), .package = self->package,
                          .rate_hz = plan->rate_hz };
  wish->scheduling = should_trace_scheduling (self, plan, target);

  if (app != NULL && plb_app_is_profileable (app) && plb_plan_has (plan, PLB_SAMPLES_ID))
    {
      plb_plan_withdraw (plan, PLB_SAMPLES_ID);
      start_sampling (self, agent, &plan->sampling, cancellable);
    }

  if ((wish->ids->len > 0 || wish->scheduling || wish->sample_rate_hz > 0)
      && start_perfetto (self, agent, cancellable) && wish->scheduling)
    {
      plb_plan_withdraw (plan, PLB_SCHED_CORES);
      plb_plan_withdraw (plan, PLB_SCHED_THREADS);
    }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
plb_system_trace_owes_samples (PlbSystemTrace *self)
{
  return self->simpleperf != NULL;
}

static void
finish_perfetto (PlbSystemTrace *self, gint64 end_ns, gboolean is_link_lost)
{
  g_autoptr (GError) error = NULL;

  if (plb_feed_finish (self->perfetto, end_ns, &error))
    plb_trace_review (&self->wish, self->sink);
  else if (!is_link_lost)
    warn (self, "perfetto-ended", _ ("The system trace ends early, because the device's perfetto failed."),
          error, _ ("What came before was kept. Record again, with fewer sources if it recurs."));
}

static void
finish_simpleperf (PlbSystemTrace *self, gint64 end_ns)
{
  g_autoptr (GError) error = NULL;

  if (plb_feed_finish (self->simpleperf, end_ns, &error))
    plb_trace_review_samples ("simpleperf", self->sink);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    warn (self, "simpleperf-failed", _ ("Stack samples are missing, because the device's simpleperf failed."),
          error,
          _ ("Look in the log for a crash at the launch. simpleperf finds only a process that is named after "
             "the "
             "package."));
  else if (error->domain == PLB_DEVICE_ERROR || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    plb_sink_warn (
        self->sink, "simpleperf-failed",
        _ ("Stack samples are missing: the device's simpleperf did not hand them over at the end."),
        _ ("Keep the device connected until the capture has finished."));
  else
    warn_of_simpleperf (self, error);
}

void
plb_system_trace_finish (PlbSystemTrace *self, gboolean is_link_lost)
{
  PlbCapture *capture = plb_sink_get_capture (self->sink);
  gint64 end_ns = plb_capture_get_zero (capture) + MAX (plb_capture_get_info (capture).duration_ns, 1);

  if (self->simpleperf != NULL)
    plb_feed_stop (self->simpleperf, is_link_lost);
  if (self->perfetto != NULL)
    {
      plb_feed_stop (self->perfetto, is_link_lost);
      finish_perfetto (self, end_ns, is_link_lost);
    }
  if (self->simpleperf != NULL)
    finish_simpleperf (self, end_ns);
}
