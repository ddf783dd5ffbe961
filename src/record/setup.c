#include "config.h"

#include "record/setup.h"

#include <glib/gi18n.h>

#include "device/android/intent.h"
#include "device/android/launch.h"
#include "device/queries.h"

#define LOCK_POLL_MS 500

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

/* Returns: (transfer full) (nullable): the agent's path on the device */
static char *
prepare_agent (const PlbSetup *self, GError **error)
{
  report (self, PLB_STEP_COPYING_AGENT);

  g_autofree char *agent = plb_device_install_agent (self->device, self->cancellable, error);
  g_autoptr (GPtrArray) offers
      = agent != NULL ? plb_device_list_counters (self->device, self->cancellable, error) : NULL;

  if (offers == NULL || !plb_plan_choose (self->plan, self->config, offers, self->sink, error))
    return NULL;
  plb_sink_note (self->sink, PLB_NOTE_COUNTERS, self->plan->order->str);
  plb_sink_log (self->sink, _ ("Counters at %u Hz: %s"), self->plan->rate_hz, self->plan->order->str);
  return g_steal_pointer (&agent);
}

static gboolean
start_agent (const PlbSetup *self, const char *const *command, PlbRequestRecord request, gboolean for_system,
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

  return plb_crew_add (self->crew, self->device, command, request, self->cancellable, error);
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

static gboolean
set_up_native (const PlbSetup *self, GError **error)
{
  g_autofree char *agent = prepare_agent (self, error);
  g_autoptr (GString) command = pack_strings (self->config->command);
  g_autoptr (GString) environment = pack_strings (self->config->environment);
  PlbRequestRecord request = {
    .command = view_strings (command),
    .environment = view_strings (environment),
    .folder = self->config->folder,
    .pid = self->config->pid,
    .duration_ns = self->config->duration_ns,
  };

  if (agent == NULL)
    return FALSE;
  note_target_name (self);
  report (self, self->config->target == PLB_TARGET_PROGRAM ? PLB_STEP_LAUNCHING : PLB_STEP_WAITING);
  return start_agent (self, (const char *[]){ agent, NULL }, request, TRUE, TRUE, error);
}

static gboolean
wait_for_unlock (const PlbSetup *self, GError **error)
{
  gboolean is_locked = FALSE;

  for (gboolean was_locked = FALSE;; was_locked = is_locked)
    {
      GPollFD cancelled;

      if (!plb_android_wake (self->device, &is_locked, self->cancellable, error))
        return FALSE;
      if (is_locked != was_locked)
        {
          plb_sink_log (self->sink, "%s",
                        is_locked ? _ ("The device is locked.") : _ ("The device was unlocked."));
          self->report (PLB_STEP_LAUNCHING, is_locked, self->user_data);
        }
      if (!is_locked)
        return TRUE;

      if (g_cancellable_make_pollfd (self->cancellable, &cancelled))
        {
          g_poll (&cancelled, 1, LOCK_POLL_MS);
          g_cancellable_release_fd (self->cancellable);
        }
    }
}

/* Returns: whether there is an agent inside the app. Without one, the shell's agent reads what it can. */
static gboolean
start_app_agent (const PlbSetup *self, PlbApp *app, const char *agent, PlbRequestRecord request)
{
  g_autoptr (GError) error = NULL;

  if (!plb_app_is_debuggable (app) || self->plan->target_counters->len == 0)
    return FALSE;

  g_auto (GStrv) command
      = plb_android_install_app_agent (self->device, app, agent, self->cancellable, &error);
  if (command != NULL && start_agent (self, (const char *const *) command, request, FALSE, TRUE, &error))
    return TRUE;

  if (!g_cancellable_is_cancelled (self->cancellable))
    plb_sink_warn (
        self->sink, "run-as-failed",
        _ ("The agent could not run as the application, so its counters are coarser and its I/O is missing."),
        error->message);
  return FALSE;
}

static gboolean
launch_app (const PlbSetup *self, PlbApp *app, const char *component, const char *const *arguments,
            GError **error)
{
  g_autofree char *command = plb_intent_preview (plb_app_get_user (app), component, arguments);
  g_autofree char *transcript = NULL;

  plb_sink_log (self->sink, _ ("Starting %s"), command);
  gboolean ok = plb_android_start_activity (self->device, app, component, arguments, &transcript,
                                            self->cancellable, error);
  if (transcript != NULL && *g_strstrip (transcript) != '\0')
    plb_sink_log (self->sink, "%s", transcript);
  return ok;
}

static char *
choose_component (const PlbConfig *config, PlbApp *app, GError **error)
{
  if (config->activity != NULL && *config->activity != '\0')
    return plb_intent_resolve_component (config->package, config->activity, error);
  if (plb_app_get_activity (app) == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("%s has no launch activity. Name one with Override activity, or --activity."),
                 config->package);
  return g_strdup (plb_app_get_activity (app));
}

static gboolean
set_up_app (const PlbSetup *self, GError **error)
{
  const PlbConfig *config = self->config;
  g_autoptr (PlbApp) app = plb_android_find_app (self->device, config->package, self->cancellable, error);
  g_autofree char *component = app != NULL ? choose_component (config, app, error) : NULL;
  g_auto (GStrv) arguments
      = component != NULL ? plb_intent_parse_arguments (config->arguments, component, NULL, error) : NULL;

  if (arguments == NULL)
    return FALSE;

  plb_sink_note (self->sink, PLB_NOTE_TARGET_NAME, config->package);
  plb_sink_note (self->sink, PLB_NOTE_TARGET_ACTIVITY, component);
  if (!plb_app_is_debuggable (app))
    {
      g_autofree char *message = NULL;
      g_autofree char *fix = NULL;

      plb_android_explain_not_debuggable (app, &message, &fix);
      plb_sink_warn (self->sink, "app-not-debuggable", message, fix);
    }

  g_autofree char *agent = prepare_agent (self, error);
  if (agent == NULL)
    return FALSE;

  report (self, PLB_STEP_LAUNCHING);
  if (!wait_for_unlock (self, error) || !plb_android_force_stop (self->device, app, self->cancellable, error))
    return FALSE;

  PlbRequestRecord request = { .package = config->package, .uid = plb_app_get_uid (app) };
  gboolean has_app_agent = start_app_agent (self, app, agent, request);

  request.logcat = TRUE;
  if (!start_agent (self, (const char *[]){ agent, NULL }, request, TRUE, !has_app_agent, error)
      || !launch_app (self, app, component, (const char *const *) arguments, error))
    return FALSE;

  /* Timed here and not by the agents, so that a slow launch does not use it up. */
  if (config->duration_ns > 0)
    plb_crew_stop (self->crew, config->duration_ns);
  return TRUE;
}

gboolean
plb_setup_run (const PlbSetup *self, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (self->device, self->cancellable, error);

  if (facts == NULL)
    return FALSE;

  plb_sink_note (self->sink, PLB_NOTE_DEVICE_ID, plb_device_get_id (self->device));
  plb_sink_note (self->sink, PLB_NOTE_DEVICE_NAME, facts->name);
  plb_sink_note (self->sink, PLB_NOTE_DEVICE_SYSTEM, facts->system);
  plb_sink_log (self->sink, _ ("Connected to %s: %s on %s."), facts->name, facts->system, facts->arch);

  if (self->config->target != PLB_TARGET_PACKAGE)
    return set_up_native (self, error);
  if (facts->is_android)
    return set_up_app (self, error);

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
      _ ("%s is not an Android device, so it has no applications. Connect one, or record a program."),
      facts->name);
  return FALSE;
}
