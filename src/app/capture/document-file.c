/* Saving, symbolizing and reading again take turns, so that none sees the file half changed by another. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/capture/document-private.h"
#include "capture/edits.h"
#include "capture/reader.h"

#define SAVE_DELAY_MS 500
#define VERIFY_NICENESS 10

typedef struct
{
  PlbCapture *capture;
  char *path;
  char *copy_path; /* nullable */
  GStatBuf status; /* what the document knows of the file; a job that changes the file updates it */
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_object_unref (job->capture);
  g_free (job->path);
  g_free (job->copy_path);
  g_free (job);
}

static GTask *
job_new (PlbDocument *self, GCancellable *cancellable, GAsyncReadyCallback callback)
{
  GTask *task = g_task_new (self, cancellable, callback, NULL);
  Job job = { g_object_ref (self->capture), g_file_get_path (self->file), NULL, self->file_status };

  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), free_job);
  return task;
}

static gboolean
has_changed (const char *path, const GStatBuf *then)
{
  GStatBuf now;

  return g_stat (path, &now) == 0
         && (now.st_ino != then->st_ino || now.st_size != then->st_size || now.st_mtime != then->st_mtime);
}

gboolean
plb_document_is_stale (PlbDocument *self)
{
  return self->state == PLB_DOCUMENT_READY && !self->saving && self->symbol_job == NULL
         && has_changed (g_file_peek_path (self->file), &self->file_status);
}

static void
save_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;
  gboolean was_stale = has_changed (job->path, &job->status);
  GError *error = NULL;
  gboolean saved = plb_capture_save_edits (job->capture, job->path, &error);

  if (!was_stale)
    g_stat (job->path, &job->status);
  if (saved)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

/* Whether it is a plain file that may be written, and that no recording has locked. */
static gboolean
can_replace (const char *path)
{
  int fd = open (path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct stat status;

  if (fd < 0)
    return FALSE;

  gboolean can = fstat (fd, &status) == 0 && S_ISREG (status.st_mode)
                 && (flock (fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK);

  close (fd);
  return can;
}

/* The chooser has asked about replacing. What is replaced stays until the copy is whole. */
static void
save_copy_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;
  gboolean replaces = can_replace (job->copy_path);
  g_autofree char *folder = g_path_get_dirname (job->copy_path);
  g_autofree char *path = replaces ? g_strdup_printf ("%s/.plumbline-%08x", folder, g_random_int ())
                                   : g_strdup (job->copy_path);
  g_autoptr (GFile) original = g_file_new_for_path (job->path);
  g_autoptr (GFile) copy = g_file_new_for_path (path);
  g_autoptr (GFile) target = g_file_new_for_path (job->copy_path);
  GStatBuf status;
  gboolean was_free = g_lstat (path, &status) != 0;
  GError *error = NULL;

  if (g_file_copy (original, copy, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, &error)
      && (!replaces || g_file_move (copy, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, &error))
      && plb_capture_save_edits (job->capture, job->copy_path, &error))
    {
      g_stat (job->copy_path, &job->status);
      g_task_return_boolean (task, TRUE);
      return;
    }
  if (was_free && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    g_unlink (path);
  g_task_return_error (task, error);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbDocument *self = PLB_DOCUMENT (source);
  const Job *job = g_task_get_task_data (G_TASK (result));

  self->saving = FALSE;
  self->file_status = job->status;
  g_clear_error (&self->save_error);
  if (g_task_propagate_boolean (G_TASK (result), &self->save_error) && job->copy_path != NULL)
    {
      g_object_unref (self->file);
      self->file = g_file_new_for_path (job->copy_path);
      g_signal_emit_by_name (self, "settled");
    }
  /* After a signal there is no window left to say it in. */
  if (self->save_error != NULL && g_cancellable_is_cancelled (self->cancellable))
    g_printerr ("%s\n", self->save_error->message);
  g_signal_emit_by_name (self, "changed");
  plb_document_advance (self);
  g_application_release (g_application_get_default ());
}

static void
reread_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;
  PlbCapture *capture = NULL;

  /* Another capture may have taken the file's place. */
  if (!has_changed (job->path, &job->status))
    capture = plb_capture_open (job->path, PLB_OPEN_ALL, NULL, NULL, cancellable, NULL);
  g_task_return_pointer (task, capture, g_object_unref);
}

void
plb_document_change_capture (PlbDocument *self, PlbCapture *capture)
{
  g_set_object (&self->capture, capture);
  plb_document_adopt_edits (self);
  self->save_is_due |= self->was_edited;
  g_signal_emit_by_name (self, "changed");
  g_signal_emit_by_name (self, "settled");
}

static void
on_reread (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbDocument *self = PLB_DOCUMENT (source);
  g_autoptr (PlbCapture) capture = g_task_propagate_pointer (G_TASK (result), NULL);

  self->was_reread = !g_cancellable_is_cancelled (self->rereading);
  g_clear_object (&self->rereading);
  if (capture != NULL)
    plb_document_change_capture (self, capture);
  plb_document_advance (self);
  g_application_release (g_application_get_default ());
}

static void
answer_flushes (PlbDocument *self)
{
  g_autoslist (GTask) flushes = g_steal_pointer (&self->flushes);

  for (GSList *at = flushes; at != NULL; at = at->next)
    g_task_return_boolean (at->data, TRUE);
}

void
plb_document_advance (PlbDocument *self)
{
  gboolean save_was_due = self->save_is_due;
  g_autoptr (GTask) task = NULL;
  Job *job;

  if (self->saving || self->rereading != NULL || plb_document_runs_symbol_job (self))
    return;

  self->save_is_due = FALSE;
  if (save_was_due && (self->copy_path != NULL || plb_document_has_unsaved_edits (self)))
    {
      self->saving = TRUE;
      task = job_new (self, NULL, on_saved);
      g_application_hold (g_application_get_default ());
      job = g_task_get_task_data (task);
      job->copy_path = g_steal_pointer (&self->copy_path);
      g_task_run_in_thread (task, job->copy_path != NULL ? save_copy_in_thread : save_in_thread);
      return;
    }

  answer_flushes (self);
  if (self->symbol_job != NULL)
    plb_document_run_symbol_job (self);
  else if (self->state == PLB_DOCUMENT_READY && !self->was_reread
           && !g_cancellable_is_cancelled (self->cancellable) && plb_capture_needs_rereading (self->capture))
    {
      self->rereading = g_cancellable_new ();
      task = job_new (self, self->rereading, on_reread);
      g_application_hold (g_application_get_default ());
      g_task_run_in_thread (task, reread_in_thread);
    }
}

void
plb_document_save (PlbDocument *self)
{
  g_clear_handle_id (&self->save_source, g_source_remove);
  self->save_is_due = TRUE;
  plb_document_advance (self);
}

void
plb_document_save_copy (PlbDocument *self, const char *path)
{
  g_free (self->copy_path);
  self->copy_path = g_strdup (path);
  plb_document_save (self);
}

static gboolean
on_save_due (gpointer user_data)
{
  PLB_DOCUMENT (user_data)->save_source = 0;
  plb_document_save (user_data);
  return G_SOURCE_REMOVE;
}

/* The timer is not put back by later edits, so a stream of them is saved as it goes. */
void
plb_document_save_soon (PlbDocument *self)
{
  if (self->save_source == 0)
    self->save_source = g_timeout_add (SAVE_DELAY_MS, on_save_due, self);
}

void
plb_document_close (PlbDocument *self)
{
  plb_document_stop (self);
  g_cancellable_cancel (self->cancellable);
  g_cancellable_cancel (self->rereading);
  plb_document_cancel_symbolizing (self);
  plb_document_save (self);
}

void
plb_document_flush (PlbDocument *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->flushes = g_slist_prepend (self->flushes, g_task_new (self, NULL, callback, user_data));
  g_cancellable_cancel (self->rereading);
  plb_document_cancel_symbolizing (self);
  plb_document_save (self);
}

gboolean
plb_document_has_unsaved_edits (PlbDocument *self)
{
  return self->state == PLB_DOCUMENT_READY && self->was_edited
         && (self->saving || plb_capture_has_unsaved_edits (self->capture));
}

const GError *
plb_document_get_save_error (PlbDocument *self)
{
  return self->save_error;
}

void
plb_document_discard_edits (PlbDocument *self)
{
  self->was_edited = FALSE;
}

/* A thread of its own, since niceness cannot be taken back and GTask's threads are shared. */
static gpointer
verify_in_thread (gpointer data)
{
  g_autoptr (GTask) task = data;
  const Job *job = g_task_get_task_data (task);

  setpriority (PRIO_PROCESS, 0, VERIFY_NICENESS); /* On Linux this is for the calling thread alone. */
  plb_capture_verify (job->capture, g_task_get_cancellable (task));
  g_task_return_boolean (task, TRUE);
  return NULL;
}

static void
on_verified (GObject *source, GAsyncResult *result, gpointer unused)
{
  plb_document_advance (PLB_DOCUMENT (source));
  g_application_release (g_application_get_default ());
}

void
plb_document_verify (PlbDocument *self)
{
  g_application_hold (g_application_get_default ());
  g_thread_unref (g_thread_new ("verify", verify_in_thread, job_new (self, self->cancellable, on_verified)));
}
