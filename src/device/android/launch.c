#include "config.h"

#include "device/android/launch.h"

#include "device/android/intent.h"
#include "device/android/outputs.h"
#include "device/command.h"

#include <glib/gi18n.h>

#define APP_AGENT "./plumbline-agent-"
/* With -W, `am` waits for the app's first frame. */
#define START_TIMEOUT_S 60
#define MAX_LISTED_ACTIVITIES 8

gboolean
plb_android_force_stop (PlbDevice *device, PlbApp *app, GCancellable *cancellable, GError **error)
{
  g_autofree char *user = g_strdup_printf ("%d", plb_app_get_user (app));
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("am", "force-stop", "--user", user, plb_app_get_package (app)),
                        PLB_COMMAND_TIMEOUT_S, cancellable, error);
  g_autofree char *complaint = NULL;

  if (output == NULL || output->status == 0)
    return output != NULL;
  complaint = plb_output_dup_complaint (output);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               _ ("Could not stop %s before the launch: “%s”. Restart the device if this goes on."),
               plb_app_get_package (app), complaint);
  return FALSE;
}

/* Runs the commands in @action first. */
static gboolean
read_screen (PlbDevice *device, const char *action, PlbScreenState *out_state, GCancellable *cancellable,
             GError **error)
{
  g_autofree char *script = g_strconcat (action,
                                         "dumpsys power | grep mWakefulness=;"
                                         "dumpsys window | grep -E 'Lockscreen=|isKeyguardShowing='",
                                         NULL);
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("sh", "-c", script), PLB_COMMAND_TIMEOUT_S, cancellable, error);

  if (output != NULL)
    *out_state = plb_android_parse_screen (output->out);
  return output != NULL;
}

gboolean
plb_android_is_locked (PlbDevice *device, GCancellable *cancellable)
{
  PlbScreenState state;

  return read_screen (device, "", &state, cancellable, NULL) && state.is_locked;
}

gboolean
plb_android_wake (PlbDevice *device, gboolean *out_locked, GCancellable *cancellable, GError **error)
{
  /* 224 is KEYCODE_WAKEUP, which unlike the power key never puts the screen to sleep. The lock screen
   * leaves with an animation. */
  static const char wake[] = "input keyevent 224; wm dismiss-keyguard; sleep 0.3;";
  PlbScreenState state;

  if (!read_screen (device, "", &state, cancellable, error)
      || ((state.is_asleep || state.is_locked) && !read_screen (device, wake, &state, cancellable, error)))
    return FALSE;
  *out_locked = state.is_locked;
  return TRUE;
}

static GStrv
build_run_as (PlbApp *app, const char *const *argv)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *user = g_strdup_printf ("%d", plb_app_get_user (app));

  /* Its default is user 0, not the current one. */
  g_strv_builder_add_many (builder, "run-as", plb_app_get_package (app), NULL);
  if (plb_app_get_user (app) != 0)
    g_strv_builder_add_many (builder, "--user", user, NULL);
  g_strv_builder_addv (builder, (const char **) argv);
  return g_strv_builder_end (builder);
}

GStrv
plb_android_build_app_agent (PlbApp *app, const char *agent_path)
{
  /* An app may read the shell's copy, but not run it. A copy whose shell was killed is removed by the next.
   */
  static const char script[]
      = "for a in " APP_AGENT "*; do [ -d \"/proc/${a##*-}\" ] || rm -f \"$a\"; done;"
        "a=" APP_AGENT "$$; trap 'rm -f $a' EXIT; cp \"$1\" $a && chmod 700 $a && exec $a --once \"$2\"";

  return build_run_as (app, PLB_SCRIPT (script, agent_path, "--pipe"));
}

static char *
suggest_activities (PlbDevice *device, PlbApp *app, GCancellable *cancellable)
{
  g_auto (GStrv) activities = plb_android_list_activities (device, plb_app_get_user (app),
                                                           plb_app_get_package (app), cancellable, NULL);
  g_autoptr (GString) names = g_string_new (NULL);

  for (int i = 0; activities != NULL && activities[i] != NULL && i < MAX_LISTED_ACTIVITIES; i++)
    g_string_append_printf (names, i == 0 ? "%s" : ", %s", strchr (activities[i], '/') + 1);
  if (names->len == 0)
    return g_strdup (_ ("Check its name in the manifest."));
  return g_strdup_printf (_ ("Check its name in the manifest; the application’s activities include %s."),
                          names->str);
}

static void
fail_start (PlbDevice *device, PlbApp *app, const char *component, PlbStartOutcome outcome, const char *quote,
            GCancellable *cancellable, GError **error)
{
  g_autofree char *cause = NULL;
  g_autofree char *fix = NULL;

  switch (outcome)
    {
    case PLB_START_UNKNOWN_ACTIVITY:
      cause = g_strdup_printf (_ ("The activity %s is unknown."), component);
      fix = suggest_activities (device, app, cancellable);
      break;
    case PLB_START_NOT_EXPORTED:
      cause = g_strdup_printf (_ ("The activity %s is not exported."), component);
      fix = g_strdup (_ ("Set android:exported=\"true\" on it in the manifest, or choose another activity."));
      break;
    case PLB_START_DENIED:
      cause = g_strdup_printf (_ ("adb has no permission to start %s."), component);
      fix = g_strdup (_ ("Remove its android:permission in the manifest, or choose another activity."));
      break;
    case PLB_START_BAD_ARGUMENTS:
      cause = g_strdup_printf (_ ("The arguments for %s were refused."), component);
      fix = g_strdup (_ ("“adb shell am help” lists the options that this device takes."));
      break;
    default:
      cause = g_strdup_printf (_ ("The activity %s did not start."), component);
      fix = g_strdup (_ ("Check that the application is enabled and starts from the launcher."));
      break;
    }
  /* Translators: the cause, the fix, and Android's own message. */
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, _ ("%s %s\nThe device said: “%s”"), cause,
               fix, quote);
}

gboolean
plb_android_start_activity (PlbDevice *device, PlbApp *app, const char *component,
                            const char *const *arguments, char **out_transcript, GCancellable *cancellable,
                            GError **error)
{
  g_auto (GStrv) command = plb_intent_build_command (plb_app_get_user (app), component, arguments);
  g_autoptr (PlbOutput) output
      = plb_device_run (device, (const char *const *) command, START_TIMEOUT_S, cancellable, error);
  g_autofree char *transcript = NULL;
  g_autofree char *quote = NULL;
  PlbStartOutcome outcome;

  if (out_transcript != NULL)
    *out_transcript = NULL;
  if (output == NULL)
    return FALSE;

  /* Errors go to stderr, but with -W to stdout. */
  transcript = g_strstrip (g_strconcat (g_strchomp (output->out), "\n", output->err, NULL));
  outcome = plb_android_parse_start (transcript, output->status, &quote);
  if (out_transcript != NULL)
    *out_transcript = g_steal_pointer (&transcript);
  if (outcome == PLB_START_OK)
    return TRUE;

  if (quote == NULL)
    quote = plb_output_dup_complaint (output);
  fail_start (device, app, component, outcome, quote, cancellable, error);
  return FALSE;
}

void
plb_android_explain_not_debuggable (PlbApp *app, char **out_message, char **out_fix)
{
  if (plb_app_is_profileable (app))
    {
      *out_message = g_strdup_printf (_ ("%s is profileable, so Android’s own profiler takes its stack "
                                         "samples, Java and Kotlin included."),
                                      plb_app_get_package (app));
      *out_fix = g_strdup (_ ("Hardware counters and I/O take a debuggable build."));
      return;
    }

  *out_message = g_strdup_printf (
      _ ("%s is not debuggable, so it will have no stack samples, hardware counters or I/O, and its CPU time "
         "will be less precise. Its "
         "memory, faults, threads and log, and the system’s counters, are still captured."),
      plb_app_get_package (app));
  *out_fix = g_strdup (_ ("Install a build with android:debuggable=\"true\" in its manifest. For stack "
                          "samples alone, <profileable android:shell=\"true\"/> is enough from Android 10."));
}
