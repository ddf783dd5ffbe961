#include "config.h"

#include "record/recorder.h"

#include <glib/gi18n.h>

#include "device/monitor.h"
#include "record/frames.h"
#include "record/free-path.h"
#include "record/freshness.h"
#include "record/setup.h"

#define MAX_RENAMES 1000

struct _PlbRecorder
{
  GObject parent_instance;

  PlbConfig *config;
  PlbDevice *device;
  char *path;            /* atomic */
  GPtrArray *lost_paths; /* NULL unless it may be renamed; another thread may still hold one */
  gboolean overwrite;
  PlbSink *sink;
  PlbCrew *crew;
  PlbJournal *journal; /* while it runs */
  GCancellable *cancel_setup;
  GMainContext *context;

  /* Atomic. */
  int step;
  guint steps_taken; /* a bit for each */
  int is_locked;
  int awaits_consent;
  int awaits_samples;
  GPtrArray *readiness;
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
  g_clear_pointer (&self->readiness, g_ptr_array_unref);
  g_clear_object (&self->device);
  g_free (self->path);
  g_clear_pointer (&self->lost_paths, g_ptr_array_unref);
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

void
plb_recorder_allow_renaming (PlbRecorder *self)
{
  self->lost_paths = g_ptr_array_new_with_free_func (g_free);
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

  g_atomic_int_or (&self->steps_taken, 1u << step);
  g_atomic_int_set (&self->step, step);
  g_atomic_int_set (&self->is_locked, is_locked);
  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_set_callback (idle, emit_changed, g_object_ref (self), g_object_unref);
  g_source_attach (idle, self->context);
}

static void
note_date (PlbRecorder *self, const char *key)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format_iso8601 (now);

  plb_sink_note (self->sink, key, date);
}

static void
note_origin (PlbRecorder *self, PlbDevice *device)
{
  g_autoptr (PlbConfig) config = plb_config_copy (self->config);
  g_autofree char *host = plb_host_dup_id ();

  g_free (config->device);
  config->device = g_strdup (plb_device_get_id (device));

  g_autofree char *json = plb_config_to_json (config);
  g_autofree char *command = plb_config_to_command (config);
  plb_sink_note (self->sink, PLB_NOTE_CONFIG, json);
  note_date (self, PLB_NOTE_DATE);
  plb_sink_note (self->sink, PLB_NOTE_HOST, host);
  plb_sink_log (self->sink, "Plumbline %s: %s", PLB_VERSION, command);
}

static gboolean
open_file (PlbRecorder *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autoptr (GError) cause = NULL;

  while (!plb_sink_open (self->sink, self->path, self->overwrite, &cause))
    {
      if (self->lost_paths == NULL || self->lost_paths->len == MAX_RENAMES
          || !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_EXISTS))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
      g_clear_error (&cause);
      g_ptr_array_add (self->lost_paths, self->path);
      g_atomic_pointer_set (&self->path, plb_recorder_suggest_path (self->config, folder));
    }
  return TRUE;
}

static void
on_waiting (PlbDevice *device, gpointer user_data)
{
  g_atomic_int_set (&PLB_RECORDER (user_data)->awaits_consent, TRUE);
  report (PLB_STEP_CONNECTING, FALSE, user_data);
}

static gboolean
set_up (PlbRecorder *self, PlbSystemTrace *trace, GError **error)
{
  g_autoptr (PlbPlan) plan
      = plb_config_check (self->config, error) ? plb_plan_new (self->config, error) : NULL;

  if (plan == NULL || !open_file (self, error))
    return FALSE;
  if (self->device == NULL)
    self->device = plb_devices_reach (self->config->device, &(PlbReach){ NULL, on_waiting, self },
                                      self->cancel_setup, error);
  g_atomic_int_set (&self->awaits_consent, FALSE);
  if (self->device == NULL)
    return FALSE;
  self->journal = plb_journal_new (self->device);
  note_origin (self, self->device);

  PlbSetup setup = { self->config,  self->device,       plan,   self->sink, self->crew,      trace,
                     self->journal, self->cancel_setup, report, self,       &self->readiness };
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

/* With the link lost, the device does it by itself. @cause: (nullable): why the capture ended early */
static void
restore_device (PlbRecorder *self, const GError *cause)
{
  g_autoptr (PlbJournal) journal = g_steal_pointer (&self->journal);
  g_autoptr (GError) error = NULL;

  if (journal == NULL || (cause != NULL && g_str_equal (choose_warning_code (cause), "link-lost"))
      || plb_journal_close (journal, &error))
    return;

  g_autofree char *message
      = g_strdup_printf (_ ("The device's settings may not all be back as they were. %s"), error->message);
  plb_sink_warn (self->sink, "state-not-restored", message,
                 _ ("Plumbline tries again when it next connects."));
}

static gboolean
record (PlbRecorder *self, PlbSystemTrace *trace, GError **error)
{
  g_autoptr (GError) cause = NULL;

  report (PLB_STEP_RECORDING, FALSE, self);

  gboolean is_whole = plb_crew_wait (self->crew, &cause);
  note_date (self, PLB_NOTE_END_DATE);

  gboolean is_link_lost = !is_whole && g_str_equal (choose_warning_code (cause), "link-lost");
  if (!is_link_lost && plb_system_trace_owes_samples (trace))
    {
      g_atomic_int_set (&self->awaits_samples, TRUE);
      report (PLB_STEP_RECORDING, FALSE, self);
    }
  plb_system_trace_finish (trace, is_link_lost);
  restore_device (self, cause);
  plb_plan_review (self->sink);
  plb_frames_review (self->config, self->sink);
  if (is_whole)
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
  PlbSystemTrace *trace = plb_system_trace_new (self->sink);
  GError *error = NULL;
  gboolean is_set_up = set_up (self, trace, &error);
  gboolean is_whole = is_set_up && record (self, trace, &error);

  plb_system_trace_free (trace);
  if (!is_set_up)
    {
      plb_crew_hang_up (self->crew);
      restore_device (self, error);
      plb_sink_log (self->sink, "%s", error->message);
      plb_sink_close (self->sink, TRUE, NULL);
      g_atomic_int_set (&self->is_locked, FALSE);
    }
  if (is_whole)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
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
plb_recorder_takes_step (PlbRecorder *self, PlbStep step)
{
  const PlbConfig *config = self->config;

  if (step == PLB_STEP_LAUNCHING)
    return config->target == PLB_TARGET_PROGRAM || (config->target == PLB_TARGET_PACKAGE && !config->attach);
  return step != PLB_STEP_ENABLING_LAYERS || (g_atomic_int_get (&self->steps_taken) & 1u << step) != 0;
}

gboolean
plb_recorder_is_locked (PlbRecorder *self)
{
  return g_atomic_int_get (&self->is_locked);
}

gboolean
plb_recorder_awaits_consent (PlbRecorder *self)
{
  return g_atomic_int_get (&self->awaits_consent);
}

GPtrArray *
plb_recorder_get_readiness (PlbRecorder *self)
{
  return g_atomic_pointer_get (&self->readiness);
}

gboolean
plb_recorder_awaits_samples (PlbRecorder *self)
{
  return g_atomic_int_get (&self->awaits_samples);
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
  return g_atomic_pointer_get (&self->path);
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
    case PLB_STEP_ENABLING_LAYERS:
      return g_strdup (_ ("Enabling layers"));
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
  g_autofree char *stem = g_strconcat (name, "-", date, NULL);

  return plb_find_free_path (folder, stem);
}
