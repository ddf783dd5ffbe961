#include "config.h"

#include "record/recorder.h"

#include <glib/gi18n.h>

#include "device/monitor.h"
#include "record/setup.h"

struct _PlbRecorder
{
  GObject parent_instance;

  PlbConfig *config;
  PlbDevice *device;
  char *path;
  gboolean overwrite;
  PlbSink *sink;
  PlbCrew *crew;
  GCancellable *cancel_setup;
  GMainContext *context;

  /* Atomic. */
  int step;
  int is_locked;
};

G_DEFINE_FINAL_TYPE (PlbRecorder, plb_recorder, G_TYPE_OBJECT)

static guint changed_signal;

static void
plb_recorder_finalize (GObject *object)
{
  PlbRecorder *self = PLB_RECORDER (object);

  plb_crew_free (self->crew);
  plb_sink_free (self->sink);
  plb_config_free (self->config);
  g_clear_object (&self->device);
  g_free (self->path);
  g_object_unref (self->cancel_setup);
  g_main_context_unref (self->context);

  G_OBJECT_CLASS (plb_recorder_parent_class)->finalize (object);
}

static void
plb_recorder_class_init (PlbRecorderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_recorder_finalize;
  changed_signal
      = g_signal_new ("changed", PLB_TYPE_RECORDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
plb_recorder_init (PlbRecorder *self)
{
  self->sink = plb_sink_new ();
  self->crew = plb_crew_new (self->sink);
  self->cancel_setup = g_cancellable_new ();
  self->context = g_main_context_ref_thread_default ();
}

PlbRecorder *
plb_recorder_new (PlbDevice *device, const PlbConfig *config, const char *path, gboolean overwrite)
{
  PlbRecorder *self = g_object_new (PLB_TYPE_RECORDER, NULL);

  g_set_object (&self->device, device);
  self->config = plb_config_copy (config);
  self->path = g_strdup (path);
  self->overwrite = overwrite;
  return self;
}

static gboolean
emit_changed (gpointer self)
{
  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

static void
report (PlbStep step, gboolean is_locked, gpointer user_data)
{
  PlbRecorder *self = user_data;
  g_autoptr (GSource) idle = g_idle_source_new ();

  g_atomic_int_set (&self->step, step);
  g_atomic_int_set (&self->is_locked, is_locked);
  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_set_callback (idle, emit_changed, g_object_ref (self), g_object_unref);
  g_source_attach (idle, self->context);
}

static void
note_origin (PlbRecorder *self, PlbDevice *device)
{
  g_autoptr (PlbConfig) config = plb_config_copy (self->config);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format_iso8601 (now);

  g_free (config->device);
  config->device = g_strdup (plb_device_get_id (device));

  g_autofree char *json = plb_config_to_json (config);
  g_autofree char *command = plb_config_to_command (config);
  plb_sink_note (self->sink, PLB_NOTE_CONFIG, json);
  plb_sink_note (self->sink, PLB_NOTE_DATE, date);
  plb_sink_log (self->sink, "Plumbline %s: %s", PLB_VERSION, command);
}

static gboolean
set_up (PlbRecorder *self, GError **error)
{
  g_autoptr (PlbPlan) plan
      = plb_config_check (self->config, error) ? plb_plan_new (self->config, error) : NULL;

  if (plan == NULL || !plb_sink_open (self->sink, self->path, self->overwrite, error))
    return FALSE;
  if (self->device == NULL
      && (self->device = plb_devices_find (self->config->device, self->cancel_setup, error)) == NULL)
    return FALSE;
  note_origin (self, self->device);

  PlbSetup setup
      = { self->config, self->device, plan, self->sink, self->crew, self->cancel_setup, report, self };
  return plb_setup_run (&setup, error) && plb_sink_keep (self->sink, error);
}

static const char *
choose_warning_code (const GError *error)
{
  if (error->domain != PLB_DEVICE_ERROR)
    return "write-failed";
  if (error->code == PLB_DEVICE_ERROR_LINK_LOST || error->code == PLB_DEVICE_ERROR_STALLED)
    return "link-lost";
  return "agent-ended";
}

static gboolean
record (PlbRecorder *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  report (PLB_STEP_RECORDING, FALSE, self);
  if (plb_crew_wait (self->crew, &cause))
    return plb_sink_close (self->sink, FALSE, error);

  plb_sink_log (self->sink, "%s", cause->message);
  const char *code = choose_warning_code (cause);
  if (g_str_equal (code, "agent-ended") && self->config->target == PLB_TARGET_PACKAGE
      && plb_capture_get_info (plb_sink_get_capture (self->sink)).target_ended)
    {
      /* Android ends everything that runs as the app's user. */
      code = "app-force-stopped";
      g_free (cause->message);
      cause->message = g_strdup_printf (
          _ ("%s was force-stopped, as a reinstall or another capture does, and its agent with it."),
          self->config->package);
    }
  plb_sink_warn (self->sink, code, cause->message,
                 _ ("Everything before that was kept. Record again for the rest."));
  plb_sink_close (self->sink, TRUE, NULL);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static void
run (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  PlbRecorder *self = source;
  GError *error = NULL;

  if (!set_up (self, &error))
    {
      plb_crew_hang_up (self->crew);
      plb_sink_log (self->sink, "%s", error->message);
      plb_sink_close (self->sink, TRUE, NULL);
      g_atomic_int_set (&self->is_locked, FALSE);
      g_task_return_error (task, error);
    }
  else if (!record (self, &error))
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
plb_recorder_run_async (PlbRecorder *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, plb_recorder_run_async);
  g_task_run_in_thread (task, run);
}

gboolean
plb_recorder_run_finish (PlbRecorder *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

void
plb_recorder_stop (PlbRecorder *self)
{
  /* Whichever of the two is under way takes notice. */
  g_cancellable_cancel (self->cancel_setup);
  plb_crew_stop (self->crew, 0);
}

PlbStep
plb_recorder_get_step (PlbRecorder *self)
{
  return (PlbStep) g_atomic_int_get (&self->step);
}

gboolean
plb_recorder_is_locked (PlbRecorder *self)
{
  return g_atomic_int_get (&self->is_locked);
}

PlbCapture *
plb_recorder_get_capture (PlbRecorder *self)
{
  return plb_sink_get_capture (self->sink);
}

const PlbConfig *
plb_recorder_get_config (PlbRecorder *self)
{
  return self->config;
}

const char *
plb_recorder_get_path (PlbRecorder *self)
{
  return self->path;
}

guint64
plb_recorder_get_size (PlbRecorder *self)
{
  return plb_sink_get_size (self->sink);
}

char *
plb_step_describe (PlbStep step, const PlbConfig *config)
{
  g_autofree char *name = plb_config_dup_short_name (config);

  switch (step)
    {
    case PLB_STEP_CONNECTING:
      return g_strdup (_ ("Connecting"));
    case PLB_STEP_COPYING_AGENT:
      return g_strdup (_ ("Copying the agent"));
    case PLB_STEP_LAUNCHING:
      return g_strdup_printf (_ ("Launching %s"), name);
    case PLB_STEP_WAITING:
      return g_strdup (_ ("Waiting for data"));
    default:
      return g_strdup (_ ("Recording"));
    }
}

char *
plb_recorder_suggest_path (const PlbConfig *config, const char *folder)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = plb_config_dup_short_name (config);
  g_autofree char *date = g_date_time_format (now, "%Y-%m-%d-%H%M%S");

  for (guint attempt = 1;; attempt++)
    {
      g_autofree char *number = attempt > 1 ? g_strdup_printf ("-%u", attempt) : g_strdup ("");
      g_autofree char *file = g_strconcat (name, "-", date, number, PLB_CAPTURE_SUFFIX, NULL);
      g_autofree char *path = g_build_filename (folder, file, NULL);

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
}
