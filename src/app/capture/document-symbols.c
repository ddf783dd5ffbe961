/* Symbolizing changes the file and may replace it, so it takes its turn with saving, and ends by opening the
 * file again. What the user edits meanwhile is carried over to the new capture, and saved then. */
#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/document-private.h"
#include "app/settings.h"
#include "app/symbol-settings.h"
#include "capture/reader.h"
#include "record/download.h"
#include "symbols/symbolize.h"

struct PlbSymbolJob
{
  PlbSymbolSource source;
  GStrv folders;
  gboolean use_debuginfod;
  gboolean may_download;
  GCancellable *cancellable;
  gboolean is_running;

  /* The worker's, while it runs. */
  PlbCapture *capture;
  char *path;
  PlbCapture *reopened; /* nullable */
  GStatBuf status;      /* of the file that was reopened */
  GError *error;

  GMutex mutex;
  char *step;
  double fraction;
};

static void
clear_run (PlbSymbolJob *job)
{
  g_clear_object (&job->capture);
  g_clear_object (&job->reopened);
  g_clear_pointer (&job->path, g_free);
  g_clear_error (&job->error);
  job->is_running = FALSE;
}

static void
free_job (PlbSymbolJob *job)
{
  clear_run (job);
  g_strfreev (job->folders);
  g_object_unref (job->cancellable);
  g_mutex_clear (&job->mutex);
  g_free (job->step);
  g_free (job);
}

static void
on_progress (const char *step, double fraction, gpointer user_data)
{
  PlbSymbolJob *job = user_data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);

  g_free (job->step);
  job->step = g_utf8_make_valid (step, -1);
  job->fraction = fraction;
}

static gboolean
is_same_recording (PlbCapture *a, PlbCapture *b)
{
  return g_strcmp0 (plb_capture_get_note (a, PLB_NOTE_DATE), plb_capture_get_note (b, PLB_NOTE_DATE)) == 0
         && g_strcmp0 (plb_capture_get_note (a, PLB_NOTE_CONFIG), plb_capture_get_note (b, PLB_NOTE_CONFIG))
                == 0;
}

/* Even a run that failed or was cancelled may have got as far as replacing the file. */
static void
reopen (PlbSymbolJob *job)
{
  g_autoptr (GError) error = NULL;

  g_stat (job->path, &job->status);
  job->reopened = plb_capture_open (job->path, PLB_OPEN_QUICK, NULL, NULL, NULL, &error);
  if (job->reopened != NULL && !is_same_recording (job->capture, job->reopened))
    {
      g_clear_object (&job->reopened);
      g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_FAILED,
                           _ ("The file has changed since it was opened. Open it again."));
    }
  if (job->error == NULL)
    job->error = g_steal_pointer (&error);
}

static void
symbolize_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *unused)
{
  PlbSymbolJob *job = task_data;
  gboolean is_offline = job->source == PLB_SYMBOLS_FROM_FOLDER;
  g_autoptr (PlbDownloader) downloader = job->may_download ? plb_downloader_new (job->capture, NULL) : NULL;
  PlbSearch search = { (const char *const *) job->folders, job->use_debuginfod && !is_offline,
                       downloader != NULL ? plb_downloader_fetch : NULL, downloader };

  if (!g_cancellable_set_error_if_cancelled (job->cancellable, &job->error))
    plb_symbolize (job->path, &search, on_progress, job, job->cancellable, &job->error);
  reopen (job);
  g_task_return_boolean (task, TRUE);
}

static guint
count_improved (PlbCapture *before, PlbCapture *after)
{
  g_autoptr (GArray) old_states = plb_capture_dup_image_states (before);
  g_autoptr (GArray) new_states = plb_capture_dup_image_states (after);
  guint n_improved = 0;

  for (guint i = 0; i < new_states->len; i++)
    {
      const PlbImageState *now = &g_array_index (new_states, PlbImageState, i);
      PlbDetail detail = PLB_DETAIL_NONE;

      for (guint j = 0; j < old_states->len; j++)
        {
          const PlbImageState *then = &g_array_index (old_states, PlbImageState, j);

          if (g_str_equal (then->image->path, now->image->path)
              && g_str_equal (then->image->build_id, now->image->build_id))
            detail = MAX (detail, then->detail);
        }
      n_improved += now->detail > detail;
    }
  return n_improved;
}

static void
finish (PlbDocument *self)
{
  PlbSymbolJob *job = g_steal_pointer (&self->symbol_job);
  PlbSymbolOutcome outcome = { job->source, job->error };

  if (job->reopened != NULL)
    {
      outcome.n_improved = count_improved (self->capture, job->reopened);
      self->file_status = job->status;
      self->was_reread = FALSE;
      plb_document_change_capture (self, job->reopened);
      plb_document_verify (self);
    }
  else
    g_signal_emit_by_name (self, "changed");
  g_signal_emit_by_name (self, "symbolized", &outcome);
  free_job (job);
}

static void
on_symbolized (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbDocument *self = PLB_DOCUMENT (source);

  /* A file that was renamed meanwhile gets another run, under its new name. */
  if (g_str_equal (self->symbol_job->path, g_file_peek_path (self->file)))
    finish (self);
  else
    clear_run (self->symbol_job);
  plb_document_advance (self);
  g_application_release (g_application_get_default ());
}

gboolean
plb_document_runs_symbol_job (PlbDocument *self)
{
  return self->symbol_job != NULL && self->symbol_job->is_running;
}

void
plb_document_run_symbol_job (PlbDocument *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_symbolized, NULL);
  PlbSymbolJob *job = self->symbol_job;

  job->is_running = TRUE;
  job->capture = g_object_ref (self->capture);
  job->path = g_file_get_path (self->file);
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, symbolize_in_thread);
}

gboolean
plb_document_can_symbolize (PlbDocument *self)
{
  return self->state == PLB_DOCUMENT_READY && self->symbol_job == NULL
         && !g_cancellable_is_cancelled (self->cancellable)
         && plb_capture_get_info (self->capture).samples > 0;
}

void
plb_document_symbolize (PlbDocument *self, PlbSymbolSource source, const char *folder)
{
  if (!plb_document_can_symbolize (self))
    return;

  g_autoptr (GSettings) settings = plb_settings_new ();
  g_auto (GStrv) preferred = plb_settings_dup_symbol_folders (settings);
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  PlbSymbolJob *job = self->symbol_job = g_new0 (PlbSymbolJob, 1);

  if (folder != NULL)
    g_strv_builder_add (folders, folder);
  g_strv_builder_addv (folders, (const char **) preferred);
  job->source = source;
  job->may_download = source != PLB_SYMBOLS_FROM_FOLDER && plb_document_knows_device (self);
  job->folders = g_strv_builder_end (folders);
  job->use_debuginfod = g_settings_get_boolean (settings, PLB_KEY_USE_DEBUGINFOD);
  job->cancellable = g_cancellable_new ();
  job->step = g_strdup (_ ("Looking for symbols"));
  g_mutex_init (&job->mutex);
  plb_document_save (self);
  g_signal_emit_by_name (self, "changed");
}

void
plb_document_cancel_symbolizing (PlbDocument *self)
{
  if (self->symbol_job != NULL)
    g_cancellable_cancel (self->symbol_job->cancellable);
}

gboolean
plb_document_is_symbolizing (PlbDocument *self)
{
  return self->symbol_job != NULL;
}

char *
plb_document_dup_symbol_step (PlbDocument *self, double *out_fraction)
{
  PlbSymbolJob *job = self->symbol_job;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);

  *out_fraction = job->fraction;
  return g_strdup (g_cancellable_is_cancelled (job->cancellable) ? _ ("Cancelling") : job->step);
}
