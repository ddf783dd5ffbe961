#include "config.h"

#include <glib/gi18n.h>

#include "catalog/units.h"
#include "cli/cli.h"
#include "cli/follower.h"
#include "cli/record-options.h"
#include "cli/signals.h"

#define CATCH_UP_MS 250

typedef struct
{
  PlbRecorder *recorder;
  PlbFollower *follower;
  gboolean said_locked;
  gboolean said_recording;
  gboolean done;
  GError *error;
} Run;

static gboolean
catch_up (gpointer data)
{
  Run *run = data;

  if (!plb_follower_catch_up (run->follower))
    plb_recorder_stop (run->recorder);
  return G_SOURCE_CONTINUE;
}

static void
on_changed (Run *run)
{
  gboolean is_locked = plb_recorder_is_locked (run->recorder);

  if (!run->said_recording && plb_recorder_get_step (run->recorder) == PLB_STEP_RECORDING)
    {
      plb_cli_tell (_ ("Recording to %s (Ctrl+C stops)"), plb_recorder_get_path (run->recorder));
      run->said_recording = TRUE;
    }
  catch_up (run);
  if (is_locked && !run->said_locked)
    plb_cli_tell ("%s", _ ("Unlock the device to continue."));
  run->said_locked = is_locked;
}

static void
on_finished (GObject *recorder, GAsyncResult *result, gpointer data)
{
  Run *run = data;

  plb_recorder_run_finish (run->recorder, result, &run->error);
  run->done = TRUE;
}

static void
wait_for_recorder (Run *run)
{
  plb_signals_stop (run->recorder);
  g_timeout_add (CATCH_UP_MS, catch_up, run);

  g_signal_connect_swapped (run->recorder, "changed", G_CALLBACK (on_changed), run);
  plb_recorder_run_async (run->recorder, on_finished, run);
  while (!run->done)
    g_main_context_iteration (NULL, TRUE);
}

static int
explain_failed_setup (PlbRecorder *recorder, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    plb_cli_tell ("%s", _ ("Stopped before the recording began. Nothing was saved."));
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    plb_cli_tell (_ ("plumbline-cli: %s Choose another name, or add --force to overwrite it."),
                  error->message);
  else if (g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
    {
      g_autofree char *step
          = plb_step_describe (plb_recorder_get_step (recorder), plb_recorder_get_config (recorder));

      plb_cli_tell ("plumbline-cli: %s: %s", step, error->message);
    }
  else
    return plb_cli_fail (error);
  return PLB_EXIT_FAILED;
}

static void
sum_up (PlbRecorder *recorder, const GError *error)
{
  PlbCaptureInfo info = plb_capture_get_info (plb_recorder_get_capture (recorder));
  g_autofree char *duration = plb_format_duration (info.duration_ns);
  g_autofree char *size = plb_format_value ("bytes", FALSE, (double) plb_recorder_get_size (recorder));

  if (info.target_crashed)
    plb_cli_tell (_ ("The target crashed at %.1f s. “report --view log” has its last lines."),
                  (double) info.target_end_ns / 1e9);
  if (info.exit_status > 0)
    plb_cli_tell (_ ("The program ended with status %d."), info.exit_status);

  if (error == NULL)
    plb_cli_tell (_ ("Saved %s (%s) to %s"), duration, size, plb_recorder_get_path (recorder));
  else
    plb_cli_tell (_ ("plumbline-cli: The capture is incomplete. %s\nKept the first %s (%s) in %s"),
                  error->message, duration, size, plb_recorder_get_path (recorder));
}

int
plb_cli_record (int argc, char **argv)
{
  g_auto (PlbRecordOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  if (!plb_record_options_parse (&options, argc, argv, &error))
    return plb_cli_fail (error);

  g_autoptr (PlbRecorder) recorder = plb_recorder_new (NULL, options.config, options.path, options.force);
  g_autoptr (PlbFollower) follower = plb_follower_new (plb_recorder_get_capture (recorder), options.live);
  Run run = { recorder, follower };

  wait_for_recorder (&run);
  error = run.error;
  if (plb_recorder_get_step (recorder) != PLB_STEP_RECORDING)
    return explain_failed_setup (recorder, error);

  plb_follower_catch_up (follower);
  sum_up (recorder, error);
  return error == NULL ? PLB_EXIT_DONE : PLB_EXIT_FAILED;
}
