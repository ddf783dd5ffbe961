#include "config.h"

#include "record/setup.h"

#include <glib/gi18n.h>

#include "catalog/words.h"
#include "device/android/launch.h"
#include "device/android/state.h"
#include "device/queries.h"
#include "device/root.h"
#include "record/injection.h"
#include "record/launch.h"

/* What is known before anything starts. */
typedef struct
{
  const PlbDeviceFacts *facts;
  PlbApp *app; /* nullable */
  PlbLaunch launch;
  PlbInjection injection;
  char *agent;        /* its path on the device */
  GStrv system_agent; /* these two are commands */
  GStrv app_agent;    /* nullable */
  GPtrArray *offers;
} Ground;

static void
ground_clear (Ground *self)
{
  g_clear_object (&self->app);
  plb_launch_clear (&self->launch);
  plb_injection_clear (&self->injection);
  g_free (self->agent);
  g_strfreev (self->system_agent);
  g_strfreev (self->app_agent);
  g_clear_pointer (&self->offers, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ground, ground_clear)

static void
report (const PlbSetup *self, PlbStep step)
{
  self->report (step, FALSE, self->user_data);
}

static PlbStrings
view_strings (const GString *strings)
{
  return (PlbStrings){ strings->str, strings->len };
}

static GString *
pack_strings (GStrv strings)
{
  GString *packed = g_string_new (NULL);

  for (; strings != NULL && *strings != NULL; strings++)
    g_string_append_len (packed, *strings, (gssize) strlen (*strings) + 1);
  return packed;
}

static gboolean
start_agent (const PlbSetup *self, GStrv command, PlbRequestRecord request, gboolean for_system,
             gboolean for_target, GError **error)
{
  g_autoptr (GString) counters = g_string_new (NULL);

  if (for_target)
    g_string_append_len (counters, self->plan->target_counters->str,
                         (gssize) self->plan->target_counters->len);
  if (for_system)
    g_string_append_len (counters, self->plan->system_counters->str,
                         (gssize) self->plan->system_counters->len);

  request.action = PLB_ACTION_RECORD;
  request.target = self->config->target;
  request.counters = view_strings (counters);
  request.rate_hz = self->plan->rate_hz;
  request.sample_rate_hz = self->plan->sampling.rate_hz;
  request.call_stacks = self->plan->sampling.call_stacks;

  return plb_crew_add (self->crew, self->device, (const char *const *) command, request, self->cancellable,
                       error);
}

static void
note_target_name (const PlbSetup *self)
{
  if (self->config->target == PLB_TARGET_PROGRAM)
    {
      g_autofree char *name = g_path_get_basename (self->config->command[0]);

      plb_sink_note (self->sink, PLB_NOTE_TARGET_NAME, name);
    }
  else if (self->config->target == PLB_TARGET_PROCESS)
    {
      /* Should the process be gone, attaching to it says so. */
      g_autoptr (GPtrArray) processes = plb_device_list_processes (self->device, self->cancellable, NULL);

      for (guint i = 0; processes != NULL && i < processes->len; i++)
        if (((PlbProcessInfo *) processes->pdata[i])->pid == self->config->pid)
          plb_sink_note (self->sink, PLB_NOTE_TARGET_NAME, ((PlbProcessInfo *) processes->pdata[i])->name);
    }
}

/* A profileable app is as it should be for profiling, and the agent warns of whatever else was asked of it.
 */
static void
tell_limits (const PlbSetup *self, PlbApp *app)
{
  g_autofree char *message = NULL;
  g_autofree char *fix = NULL;

  plb_android_explain_not_debuggable (app, &message, &fix);
  if (plb_app_is_profileable (app))
    plb_sink_log (self->sink, "%s %s", message, fix);
  else
    plb_sink_warn (self->sink, "app-not-debuggable", message, fix);
}

static gboolean
check_fixed_program (const PlbConfig *config, const PlbDeviceFacts *facts, GError **error)
{
  const char *const *fixed = (const char *const *) facts->program;

  if (fixed == NULL
      || (config->target == PLB_TARGET_PROGRAM && g_strv_equal ((const char *const *) config->command, fixed)
          && config->folder == NULL && config->environment == NULL && !config->push && !config->root))
    return TRUE;

  g_autofree char *command = plb_join_words (fixed);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("The agent server on %s only launches “%s”, just as it is. Name no target, or start the "
                  "server without -A."),
               facts->name, command);
  return FALSE;
}

static gboolean
find_app (const PlbSetup *self, Ground *ground, GError **error)
{
  const PlbConfig *config = self->config;

  if (!ground->facts->is_android)
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _ ("%s is not an Android device, so it has no applications. Connect one, or record a program."),
        ground->facts->name);
  else
    ground->app = plb_android_find_app (self->device, config->has_user ? config->user : PLB_CURRENT_USER,
                                        config->package, self->cancellable, error);
  if (ground->app == NULL || !plb_launch_prepare (&ground->launch, self, ground->app, error))
    return FALSE;

  plb_sink_note (self->sink, PLB_NOTE_TARGET_NAME, config->package);
  if (ground->launch.component != NULL)
    plb_sink_note (self->sink, PLB_NOTE_TARGET_ACTIVITY, ground->launch.component);
  if (!plb_app_is_debuggable (ground->app) && !config->root)
    tell_limits (self, ground->app);
  return TRUE;
}

static gboolean
prepare_agents (const PlbSetup *self, Ground *ground, GError **error)
{
  gboolean is_debuggable = ground->app != NULL && plb_app_is_debuggable (ground->app);

  report (self, PLB_STEP_COPYING_AGENT);
  if ((ground->agent = plb_device_install_agent (self->device, self->cancellable, error)) == NULL)
    return FALSE;
  if (self->config->root)
    return (ground->system_agent
            = plb_root_find_command (self->device, ground->agent, self->cancellable, error))
           != NULL;

  ground->system_agent = g_strdupv ((char *[]){ ground->agent, NULL });
  if (is_debuggable)
    ground->app_agent = plb_android_build_app_agent (ground->app, ground->agent);
  if (ground->facts->is_android && (ground->app == NULL || is_debuggable)
      && (self->config->target != PLB_TARGET_SYSTEM || self->plan->sampling.rate_hz > 0)
      && plb_android_unlock_perf (self->device, self->journal, self->cancellable))
    plb_sink_log (self->sink, "%s", _ ("Set security.perf_harden to 0 until the capture ends."));
  return TRUE;
}

/* Everything up to the choice of counters. */
static gboolean
survey (const PlbSetup *self, Ground *ground, GError **error)
{
  const PlbDeviceFacts *facts = ground->facts = plb_device_connect (self->device, self->cancellable, error);

  if (facts == NULL)
    return FALSE;
  plb_sink_note (self->sink, PLB_NOTE_DEVICE_ID, plb_device_get_id (self->device));
  plb_sink_note (self->sink, PLB_NOTE_DEVICE_NAME, facts->name);
  plb_sink_note (self->sink, PLB_NOTE_DEVICE_SYSTEM, facts->system);
  plb_sink_log (self->sink, _ ("Connected to %s: %s on %s."), facts->name, facts->system, facts->arch);

  if (!check_fixed_program (self->config, facts, error)
      || (self->config->target == PLB_TARGET_PACKAGE && !find_app (self, ground, error))
      || !prepare_agents (self, ground, error))
    return FALSE;

  ground->offers = plb_device_list_counters_as (self->device, (const char *const *) ground->system_agent,
                                                self->cancellable, error);
  if (ground->offers == NULL
      || !plb_system_trace_offer (self->trace, self->device, self->journal, ground->offers, self->cancellable,
                                  error)
      || !plb_plan_choose (self->plan, self->config, ground->offers, self->sink, error)
      || !plb_injection_survey (&ground->injection, self, ground->app, error))
    return FALSE;
  plb_sink_note (self->sink, PLB_NOTE_COUNTERS, self->plan->order->str);
  plb_sink_log (self->sink, _ ("Counters at %u Hz: %s"), self->plan->rate_hz, self->plan->order->str);
  return TRUE;
}

static GPtrArray *
try_sources (const PlbSetup *self, const Ground *ground, GError **error)
{
  g_auto (GStrv) covered = plb_system_trace_list_covered (self->trace, ground->app);
  PlbTrial trial = { self->device,
                     self->config,
                     self->plan,
                     ground->offers,
                     ground->app,
                     (const char *const *) ground->system_agent,
                     (const char *const *) ground->app_agent,
                     (const char *const *) covered };
  GPtrArray *sources = plb_readiness_try (&trial, self->cancellable, error);

  if (sources != NULL)
    plb_injection_judge (&ground->injection, self, ground->app, sources);
  return sources;
}

static gboolean
start_trace (const PlbSetup *self, const Ground *ground, GError **error)
{
  return plb_system_trace_start (self->trace, ground->agent, self->plan, self->config->target, ground->app,
                                 self->cancellable, error);
}

static gboolean
start_native (const PlbSetup *self, const Ground *ground, GError **error)
{
  const PlbConfig *config = self->config;
  g_auto (GStrv) words = g_strdupv (config->command);

  if (config->target == PLB_TARGET_PROGRAM && config->push)
    {
      char *copy = plb_device_install_program (self->device, words[0], self->cancellable, error);

      if (copy == NULL)
        return FALSE;
      plb_sink_log (self->sink, _ ("%s is on the device as %s."), words[0], copy);
      g_free (words[0]);
      words[0] = copy;
    }

  g_auto (GStrv) settings = g_strdupv (config->environment);
  if (config->target == PLB_TARGET_PROGRAM
      && !plb_injection_enter_program (&ground->injection, self, words[0], &settings, error))
    return FALSE;

  g_autoptr (GString) command = pack_strings (words);
  g_autoptr (GString) environment = pack_strings (settings);
  PlbRequestRecord request = {
    .command = view_strings (command),
    .environment = view_strings (environment),
    .folder = config->folder,
    .pid = config->pid,
    .duration_ns = config->duration_ns,
  };
  note_target_name (self);
  report (self, config->target == PLB_TARGET_PROGRAM ? PLB_STEP_LAUNCHING : PLB_STEP_WAITING);
  return start_trace (self, ground, error)
         && start_agent (self, ground->system_agent, request, TRUE, TRUE, error);
}

/* Returns: whether there is an agent inside the app. Without one, the shell's agent reads what it can. */
static gboolean
start_app_agent (const PlbSetup *self, const Ground *ground, PlbRequestRecord request)
{
  g_autoptr (GError) error = NULL;

  if (ground->app_agent == NULL || self->plan->target_counters->len == 0)
    return FALSE;
  if (start_agent (self, ground->app_agent, request, FALSE, TRUE, &error))
    return TRUE;

  if (!g_cancellable_is_cancelled (self->cancellable))
    plb_sink_warn (
        self->sink, "run-as-failed",
        _ ("The agent could not run as the application, so its counters are coarser, and it has no stack "
           "samples and no I/O."),
        error->message);
  return FALSE;
}

static gboolean
start_app (const PlbSetup *self, const Ground *ground, GError **error)
{
  const PlbConfig *config = self->config;
  PlbSampling *sampling = &self->plan->sampling;

  /* The agent knows only its own architecture before the app starts. */
  if (sampling->rate_hz > 0 && sampling->call_stacks == PLB_STACKS_DEFAULT
      && plb_android_is_arm32 (self->device, ground->app, self->cancellable))
    {
      sampling->call_stacks = PLB_STACKS_DWARF;
      plb_sink_log (self->sink, _ ("%s is a 32-bit application, so its stacks are unwound with DWARF."),
                    config->package);
    }

  if (!plb_injection_enter_app (&ground->injection, self, ground->app, error))
    return FALSE;
  report (self, config->attach ? PLB_STEP_WAITING : PLB_STEP_LAUNCHING);
  if (!plb_launch_clear_way (&ground->launch, self, ground->app, error) || !start_trace (self, ground, error))
    return FALSE;

  PlbRequestRecord request = { .package = config->package, .uid = plb_app_get_uid (ground->app) };
  gboolean has_app_agent = start_app_agent (self, ground, request);

  request.logcat = TRUE;
  if (!start_agent (self, ground->system_agent, request, TRUE, !has_app_agent, error)
      || !plb_launch_start (&ground->launch, self, ground->app, error))
    return FALSE;

  /* Timed here and not by the agents, so that a slow launch does not use it up. */
  if (config->duration_ns > 0)
    plb_crew_stop (self->crew, config->duration_ns);
  return TRUE;
}

static void
keep_awake (const PlbSetup *self)
{
  g_autoptr (GError) error = NULL;

  if (plb_android_keep_awake (self->journal, self->cancellable, &error))
    plb_sink_log (self->sink, "%s", _ ("The screen stays on until the capture ends."));
  else if (g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED))
    {
      g_autofree char *message = g_strdup_printf (
          _ ("The screen may go dark, because it could not be kept on: “%s”."), error->message);

      plb_sink_warn (self->sink, "screen-may-sleep", message, _ ("Turn on Stay awake in Developer options."));
    }
}

gboolean
plb_setup_run (const PlbSetup *self, GError **error)
{
  g_auto (Ground) ground = { 0 };
  GPtrArray *sources = survey (self, &ground, error) ? try_sources (self, &ground, error) : NULL;

  if (sources == NULL)
    return FALSE;
  g_atomic_pointer_set (self->readiness, sources);
  report (self, PLB_STEP_COPYING_AGENT);
  if (ground.facts->is_android)
    keep_awake (self);
  return (ground.app != NULL ? start_app : start_native) (self, &ground, error);
}

static void
report_nothing (PlbStep step, gboolean is_locked, gpointer user_data)
{
}

GPtrArray *
plb_setup_rehearse (PlbDevice *device, const PlbConfig *config, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbPlan) plan = plb_config_check (config, error) ? plb_plan_new (config, error) : NULL;

  if (plan == NULL)
    return NULL;

  g_autoptr (PlbJournal) journal = plb_journal_new (device);
  PlbSink *sink = plb_sink_new ();
  PlbSetup self = { config,  device,      plan,          sink, NULL, plb_system_trace_new (sink),
                    journal, cancellable, report_nothing };
  g_auto (Ground) ground = { 0 };
  GPtrArray *sources = survey (&self, &ground, error) ? try_sources (&self, &ground, error) : NULL;

  if (sources != NULL && ground.app != NULL)
    plb_readiness_add (sources, PLB_SCREEN_ID, _ ("Screen"),
                       plb_android_is_locked (device, cancellable) ? PLB_SOURCE_DENIED : PLB_SOURCE_READY,
                       _ ("Denied: the device is locked. Unlock it, unless a swipe is all that it takes."));
  if (sources != NULL)
    plb_journal_close (journal, NULL);
  plb_system_trace_free (self.trace);
  plb_sink_free (sink);
  return sources;
}
