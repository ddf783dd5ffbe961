#include "config.h"

#include "record/launch.h"

#include <glib/gi18n.h>

#include "device/android/intent.h"
#include "device/android/launch.h"
#include "device/pause.h"
#include "device/queries.h"

#define LOCK_POLL_MS 500

static gboolean
wait_for_unlock (const PlbSetup *self, GError **error)
{
  gboolean is_locked = FALSE;

  for (gboolean was_locked = FALSE;; was_locked = is_locked)
    {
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
      plb_pause (LOCK_POLL_MS, self->cancellable);
    }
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
check_running (const PlbSetup *setup, PlbApp *app, GError **error)
{
  g_autoptr (GPtrArray) processes = plb_device_list_processes (setup->device, setup->cancellable, error);
  const char *package = plb_app_get_package (app);

  for (guint i = 0; processes != NULL && i < processes->len; i++)
    {
      const PlbProcessInfo *process = processes->pdata[i];

      if (g_str_has_prefix (process->command, package)
          && strchr (": ", process->command[strlen (package)]) != NULL
          && (plb_app_get_uid (app) == 0 || process->uid == plb_app_get_uid (app)))
        return TRUE;
    }
  if (processes != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("%s is not running, so there is nothing to attach to. Open it on the device, or have it "
                    "launched."),
                 package);
  return FALSE;
}

gboolean
plb_launch_prepare (PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  if (setup->config->attach)
    return check_running (setup, app, error);
  return (self->component = choose_component (setup->config, app, error)) != NULL
         && (self->arguments
             = plb_intent_parse_arguments (setup->config->arguments, self->component, NULL, error))
                != NULL;
}

void
plb_launch_clear (PlbLaunch *self)
{
  g_free (self->component);
  g_strfreev (self->arguments);
}

gboolean
plb_launch_clear_way (const PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  gboolean is_locked = FALSE;

  if (self->component != NULL)
    return wait_for_unlock (setup, error)
           && plb_android_force_stop (setup->device, app, setup->cancellable, error);
  if (!plb_android_wake (setup->device, &is_locked, setup->cancellable, error))
    return FALSE;
  if (is_locked)
    plb_sink_warn (setup->sink, "screen-locked",
                   _ ("The device is locked, so the application draws nothing."), _ ("Unlock it."));
  return TRUE;
}

gboolean
plb_launch_start (const PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  return self->component == NULL
         || launch_app (setup, app, self->component, (const char *const *) self->arguments, error);
}
