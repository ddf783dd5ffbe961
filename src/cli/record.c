#include "config.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "catalog/units.h"
#include "cli/cli.h"
#include "cli/export.h"
#include "cli/follower.h"
#include "cli/readiness.h"
#include "cli/signals.h"
#include "cli/symbols.h"
#include "exchange/output.h"
#include "record/plan.h"

#define CATCH_UP_MS 250

typedef struct
{
  PlbRecorder *recorder;
  PlbFollower *follower;
  gboolean said_consent;
  gboolean said_readiness;
  gboolean said_locked;
  gboolean said_recording;
  gboolean said_waiting;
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

  if (!run->said_consent && (run->said_consent = plb_recorder_awaits_consent (run->recorder)))
    plb_cli_tell ("%s", _ ("Tap Allow on the device to continue."));
  if (!run->said_readiness && (run->said_readiness = plb_recorder_get_readiness (run->recorder) != NULL))
    plb_cli_tell_readiness (plb_recorder_get_readiness (run->recorder));
  if (!run->said_recording && plb_recorder_get_step (run->recorder) == PLB_STEP_RECORDING)
    {
      plb_cli_tell (_ ("Recording to %s (Ctrl+C stops)"), plb_recorder_get_path (run->recorder));
      run->said_recording = TRUE;
    }
  catch_up (run);
  if (is_locked && !run->said_locked)
    plb_cli_tell ("%s", _ ("Unlock the device to continue."));
  run->said_locked = is_locked;
  if (!run->said_waiting && plb_recorder_awaits_samples (run->recorder))
    {
      plb_cli_tell ("%s", _ ("Waiting for the device's stack samples. Another Ctrl+C would lose them."));
      run->said_waiting = TRUE;
    }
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

/* The capture is whole without this, so a failure is only a warning. Returns: whether it was finished */
static gboolean
add_symbols (PlbRecorder *recorder, const PlbRecordOptions *options, GCancellable *cancellable)
{
  g_autoptr (PlbDownloader) downloader
      = options->no_download ? NULL : plb_downloader_new (plb_recorder_get_capture (recorder), NULL);
  g_autoptr (GError) error = NULL;

  if (g_file_test (options->path, G_FILE_TEST_EXISTS) && !g_file_test (options->path, G_FILE_TEST_IS_REGULAR))
    {
      plb_cli_tell ("%s",
                    _ ("Warning (symbols-unfinished): Symbols cannot be added to a pipe or a device.\n  Once "
                       "the capture is in a file: plumbline-cli symbols --download FILE"));
      return FALSE;
    }
  if (plb_cli_add_symbols (options->path, options->symbol_paths, downloader, cancellable, &error))
    {
      plb_cli_tell_image_warnings (options->path);
      return TRUE;
    }

  g_autofree char *quoted = g_shell_quote (options->path);
  plb_cli_tell (
      _ ("Warning (symbols-unfinished): The capture is safe, but lacks some of its symbols. %s\n  To "
         "finish: plumbline-cli symbols --download %s"),
      g_cancellable_is_cancelled (cancellable) ? _ ("Adding them was stopped.") : error->message, quoted);
  return FALSE;
}

static void
tell_of_target (PlbCaptureInfo info)
{
  if (info.target_crashed)
    plb_cli_tell (_ ("The target crashed at %.1f s. “report --view log” has its last lines."),
                  (double) info.target_end_ns / 1e9);
  if (info.exit_status > 0)
    plb_cli_tell (_ ("The program ended with status %d."), info.exit_status);
}

/* @error: (nullable): why the capture is incomplete */
static void
tell_saved (PlbRecorder *recorder, const char *path, const GError *error)
{
  struct stat file = { .st_size = (off_t) plb_recorder_get_size (recorder) };

  stat (path, &file);

  g_autofree char *duration
      = plb_format_duration (plb_capture_get_info (plb_recorder_get_capture (recorder)).duration_ns);
  g_autofree char *size = plb_format_value ("bytes", FALSE, (double) file.st_size);

  if (error == NULL)
    plb_cli_tell (_ ("Saved %s (%s) to %s"), duration, size, path);
  else
    plb_cli_tell (_ ("plumbline-cli: The capture is incomplete. %s\nKept the first %s (%s) in %s"),
                  error->message, duration, size, path);
}

static gboolean
check_export (const PlbRecordOptions *options, const PlbExporter *exporter, GError **error)
{
  g_autoptr (PlbPlan) plan = plb_plan_new (options->config, NULL);

  /* The recorder explains a template that cannot be read. */
  if (exporter->needs == PLB_HOLDS_SAMPLES && plan != NULL && plan->sampling.rate_hz == 0)
    return plb_cli_misuse (
        error,
        _ ("The format %s holds only stack samples, and none would be recorded. Add -t cpu "
           "or --sample-rate."),
        exporter->name);
  if (!options->force && g_file_test (options->path, G_FILE_TEST_IS_REGULAR))
    {
      g_autofree char *name = g_filename_display_name (options->path);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                   _ ("%s already exists. Choose another name, or add --force to overwrite it."), name);
      return FALSE;
    }

  /* Opening a named pipe twice would end its reader. */
  struct stat status;
  if (stat (options->path, &status) == 0 && S_ISFIFO (status.st_mode))
    return TRUE;

  g_autoptr (PlbOutputFile) trial = plb_output_file_new (options->path, error);
  return trial != NULL;
}

/* With another format's suffix, -o names an export. The capture then goes beside it, under a name that is
 * free. @out_path: (transfer full): the export's; left alone if there is none */
static gboolean
plan_export (PlbRecordOptions *options, char **out_path, GError **error)
{
  const PlbExporter *exporter = plb_exporter_find_for_path (options->path);

  if (exporter == NULL
      || (exporter->format == PLB_EXPORT_CAPTURE && !g_str_has_suffix (options->path, ".gz")))
    return TRUE;
  if (!check_export (options, exporter, error))
    return FALSE;

  g_autofree char *stem = plb_export_dup_stem (options->path);
  GStatBuf status;

  *out_path = options->path;
  options->path = g_strconcat (stem, PLB_CAPTURE_SUFFIX, NULL);
  options->force = FALSE;
  for (guint number = 2; g_lstat (options->path, &status) == 0; number++)
    {
      g_free (options->path);
      options->path = g_strdup_printf ("%s-%u" PLB_CAPTURE_SUFFIX, stem, number);
    }
  return TRUE;
}

static gboolean
export_capture (const char *capture_path, const char *path, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  if (!g_cancellable_is_cancelled (cancellable)
      && plb_cli_export_file (capture_path, path, cancellable, &error))
    return TRUE;

  /* The format has no place for what was recorded, so a second try would end alike. */
  if (error != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    {
      plb_cli_tell (_ ("plumbline-cli: The capture is safe, but was not exported. %s"), error->message);
      return FALSE;
    }

  g_autofree char *quoted_capture = g_shell_quote (capture_path);
  g_autofree char *quoted = g_shell_quote (path);
  plb_cli_tell (_ ("plumbline-cli: The capture is safe, but was not exported. %s\n  To try again: "
                   "plumbline-cli export %s -o %s"),
                error == NULL || g_cancellable_is_cancelled (cancellable) ? _ ("The export was stopped.")
                                                                          : error->message,
                quoted_capture, quoted);
  return FALSE;
}

/* @export_path: (nullable). @error: (nullable): why the capture is incomplete. Returns: the exit status */
static int
finish (PlbRecorder *recorder, const PlbRecordOptions *options, const char *export_path, const GError *error)
{
  PlbCaptureInfo info = plb_capture_get_info (plb_recorder_get_capture (recorder));
  GCancellable *cancellable
      = plb_signals_follow_recording (error == NULL && export_path == NULL ? PLB_EXIT_DONE : PLB_EXIT_FAILED);
  gboolean has_symbols = info.samples == 0 || add_symbols (recorder, options, cancellable);
  gboolean is_exported = export_path != NULL && export_capture (options->path, export_path, cancellable);

  tell_of_target (info);
  if (is_exported)
    tell_saved (recorder, export_path, NULL);
  /* A message above may have sent the user to the capture. */
  if (!is_exported || error != NULL || !has_symbols || info.target_crashed || g_unlink (options->path) != 0)
    tell_saved (recorder, plb_recorder_get_path (recorder), error);
  return error == NULL && (export_path == NULL || is_exported) ? PLB_EXIT_DONE : PLB_EXIT_FAILED;
}

int
plb_cli_record (int argc, char **argv)
{
  g_auto (PlbRecordOptions) options = { 0 };
  g_autoptr (GError) error = NULL;
  g_autofree char *export_path = NULL;

  if (!plb_record_options_parse (&options, argc, argv, &error))
    return plb_cli_fail (error);
  if (options.dry_run)
    return plb_cli_dry_run (&options);
  if (!plan_export (&options, &export_path, &error))
    return plb_cli_fail (error);

  g_autoptr (PlbRecorder) recorder
      = plb_recorder_new (options.device, options.config, options.path, options.force);
  g_autoptr (PlbFollower) follower = plb_follower_new (plb_recorder_get_capture (recorder), options.live);
  Run run = { recorder, follower };

  if (options.is_path_made_up)
    plb_recorder_allow_renaming (recorder);
  wait_for_recorder (&run);
  g_free (options.path);
  options.path = g_strdup (plb_recorder_get_path (recorder));
  error = run.error;
  if (plb_recorder_get_step (recorder) != PLB_STEP_RECORDING)
    return explain_failed_setup (recorder, error);

  plb_follower_catch_up (follower);
  return finish (recorder, &options, export_path, error);
}
