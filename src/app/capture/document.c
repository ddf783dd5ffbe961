#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/document-private.h"
#include "app/capture/import.h"
#include "app/widgets.h"
#include "capture/reader.h"
#include "catalog/units.h"
#include "exchange/front/import.h"

/* Data comes ten times a second; looking more often than that keeps it from waiting for us. */
#define POLL_MS 15
#define PROGRESS_STEPS 1000

G_DEFINE_FINAL_TYPE (PlbDocument, plb_document, G_TYPE_OBJECT)

enum
{
  CHANGED,
  GROWN,
  EDITED,
  SETTLED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
enter (PlbDocument *self, PlbDocumentState state)
{
  gboolean settles = state == PLB_DOCUMENT_RECORDING || state == PLB_DOCUMENT_READY;

  self->state = state;
  if (settles)
    plb_document_adopt_edits (self);
  g_signal_emit (self, signals[CHANGED], 0);
  if (settles)
    g_signal_emit (self, signals[SETTLED], 0);
}

static gboolean
poll_capture (gpointer user_data)
{
  PlbDocument *self = user_data;
  guint revision = plb_capture_get_revision (self->capture);

  if (revision != self->revision)
    {
      self->revision = revision;
      if (plb_document_is_live (self))
        plb_document_derive_soon (self);
      g_signal_emit (self, signals[GROWN], 0);
    }
  return G_SOURCE_CONTINUE;
}

static void
on_recorder_changed (PlbDocument *self)
{
  if (self->state != PLB_DOCUMENT_SETTING_UP)
    return;
  enter (self, plb_recorder_get_step (self->recorder) == PLB_STEP_RECORDING ? PLB_DOCUMENT_RECORDING
                                                                            : PLB_DOCUMENT_SETTING_UP);
}

static void
on_recorded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (PlbDocument) self = user_data;

  g_clear_handle_id (&self->poll_source, g_source_remove);
  plb_recorder_run_finish (self->recorder, result, &self->error);
  g_stat (g_file_peek_path (self->file), &self->file_status);
  enter (self, plb_recorder_get_step (self->recorder) == PLB_STEP_RECORDING ? PLB_DOCUMENT_READY
                                                                            : PLB_DOCUMENT_SETUP_FAILED);
  if (g_strcmp0 (plb_capture_get_note (self->capture, PLB_NOTE_DEVICE_ID), PLB_LOCAL_DEVICE_ID) == 0)
    plb_document_symbolize (self, PLB_SYMBOLS_UNASKED, NULL);
  /* An edit may have come just after the recorder closed the file. */
  plb_document_save (self);
  g_application_release (g_application_get_default ());
}

static void
begin_recording (PlbDocument *self, PlbDevice *device, const PlbConfig *config)
{
  g_autoptr (PlbRecorder) recorder = plb_recorder_new (device, config, g_file_peek_path (self->file), FALSE);

  g_set_object (&self->recorder, recorder);
  g_set_object (&self->capture, plb_recorder_get_capture (recorder));
  g_signal_connect_object (recorder, "changed", G_CALLBACK (on_recorder_changed), self, G_CONNECT_SWAPPED);
  self->poll_source = g_timeout_add (POLL_MS, poll_capture, self);
  g_application_hold (g_application_get_default ());
  plb_recorder_run_async (recorder, on_recorded, g_object_ref (self));
  enter (self, PLB_DOCUMENT_SETTING_UP);
}

static void
on_progress (double fraction, gpointer user_data)
{
  g_atomic_int_set (&PLB_DOCUMENT (user_data)->progress, (int) (fraction * PROGRESS_STEPS));
}

static gboolean
poll_progress (gpointer user_data)
{
  g_signal_emit (user_data, signals[CHANGED], 0);
  return G_SOURCE_CONTINUE;
}

typedef struct
{
  char *path; /* nullable; the worker replaces it with the capture's */
  gboolean is_new_import;
} Opening;

static void
free_opening (gpointer data)
{
  g_free (((Opening *) data)->path);
  g_free (data);
}

static PlbCapture *
open_path (PlbDocument *self, Opening *opening, GCancellable *cancellable, GError **error)
{
  g_autofree char *given = g_steal_pointer (&opening->path);

  if (given == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It is not on this computer. Copy it to a local folder first."));
      return NULL;
    }
  opening->path = plb_imports_resolve (given, &opening->is_new_import, on_progress, self, cancellable, error);
  if (opening->path == NULL)
    return NULL;
  g_stat (opening->path, &self->file_status);
  return plb_capture_open (opening->path, PLB_OPEN_QUICK, on_progress, self, cancellable, error);
}

static void
open_in_thread (GTask *task, gpointer source, gpointer opening, GCancellable *cancellable)
{
  GError *error = NULL;
  PlbCapture *capture = open_path (source, opening, cancellable, &error);

  if (capture != NULL)
    g_task_return_pointer (task, capture, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  PlbDocument *self = PLB_DOCUMENT (source);
  const Opening *opening = g_task_get_task_data (G_TASK (result));

  g_clear_handle_id (&self->poll_source, g_source_remove);
  self->capture = g_task_propagate_pointer (G_TASK (result), &self->error);
  if (self->capture != NULL)
    {
      g_object_unref (self->file);
      self->file = g_file_new_for_path (opening->path);
      self->was_imported = opening->is_new_import;
    }
  enter (self, self->capture != NULL ? PLB_DOCUMENT_READY : PLB_DOCUMENT_OPEN_FAILED);
  if (self->capture != NULL)
    plb_document_verify (self);
  if (self->was_imported && plb_capture_is_import (self->capture))
    plb_document_symbolize (self, PLB_SYMBOLS_UNASKED, NULL);
  g_application_release (g_application_get_default ());
}

static void
begin_opening (PlbDocument *self)
{
  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_opened, NULL);
  Opening opening = { g_file_get_path (self->file) };

  /* A cancelled import has half a file to remove. */
  g_application_hold (g_application_get_default ());
  self->progress = 0;
  self->poll_source = g_timeout_add (100, poll_progress, self);
  g_task_set_task_data (task, g_memdup2 (&opening, sizeof opening), free_opening);
  g_task_run_in_thread (task, open_in_thread);
  enter (self, PLB_DOCUMENT_OPENING);
}

PlbDocument *
plb_document_record (PlbDevice *device, const PlbConfig *config, const char *path)
{
  PlbDocument *self = g_object_new (PLB_TYPE_DOCUMENT, NULL);

  self->file = g_file_new_for_path (path);
  self->device_name = device != NULL ? g_strdup (plb_device_get_name (device)) : NULL;
  begin_recording (self, device, config);
  return self;
}

PlbDocument *
plb_document_open (GFile *file)
{
  PlbDocument *self = g_object_new (PLB_TYPE_DOCUMENT, NULL);

  self->file = g_object_ref (file);
  begin_opening (self);
  return self;
}

void
plb_document_stop (PlbDocument *self)
{
  if (self->state == PLB_DOCUMENT_OPENING)
    g_cancellable_cancel (self->cancellable);
  if (self->state == PLB_DOCUMENT_SETTING_UP || self->state == PLB_DOCUMENT_RECORDING)
    plb_recorder_stop (self->recorder);
  if (self->state == PLB_DOCUMENT_RECORDING)
    enter (self, PLB_DOCUMENT_STOPPING);
}

void
plb_document_retry (PlbDocument *self)
{
  if (self->state != PLB_DOCUMENT_SETUP_FAILED && self->state != PLB_DOCUMENT_OPEN_FAILED)
    return;

  g_clear_error (&self->error);
  if (self->recorder == NULL)
    begin_opening (self);
  else /* The device is looked up anew: it may have been plugged in again. */
    begin_recording (self, NULL, plb_recorder_get_config (self->recorder));
}

void
plb_document_set_file (PlbDocument *self, GFile *file)
{
  g_set_object (&self->file, file);
  /* A save may have looked for the file under its old name. */
  plb_document_save (self);
  g_signal_emit (self, signals[CHANGED], 0);
}

PlbDocumentState
plb_document_get_state (PlbDocument *self)
{
  return self->state;
}

gboolean
plb_document_is_live (PlbDocument *self)
{
  return self->state == PLB_DOCUMENT_RECORDING || self->state == PLB_DOCUMENT_STOPPING;
}

gboolean
plb_document_knows_device (PlbDocument *self)
{
  return self->capture != NULL && !plb_capture_is_import (self->capture);
}

gboolean
plb_document_was_imported (PlbDocument *self)
{
  return self->was_imported;
}

double
plb_document_get_progress (PlbDocument *self)
{
  return (double) g_atomic_int_get (&self->progress) / PROGRESS_STEPS;
}

GFile *
plb_document_get_file (PlbDocument *self)
{
  return self->file;
}

PlbCapture *
plb_document_get_capture (PlbDocument *self)
{
  return self->capture;
}

PlbRecorder *
plb_document_get_recorder (PlbDocument *self)
{
  return self->recorder;
}

const GError *
plb_document_get_error (PlbDocument *self)
{
  return self->error;
}

const char *
plb_document_get_device_name (PlbDocument *self)
{
  const char *name
      = self->capture != NULL ? plb_capture_get_note (self->capture, PLB_NOTE_DEVICE_NAME) : NULL;

  return name != NULL ? name : self->device_name != NULL ? self->device_name : "";
}

static void
add_part (GString *summary, const char *part)
{
  if (part != NULL && part[0] != '\0')
    g_string_append_printf (summary, "%s%s", summary->len > 0 ? " · " : "", part);
}

char *
plb_document_dup_summary (PlbDocument *self)
{
  GString *summary = g_string_new (NULL);

  add_part (summary, plb_document_get_device_name (self));
  if (self->state == PLB_DOCUMENT_READY || plb_document_is_live (self))
    {
      guint64 bytes = plb_document_is_live (self) ? plb_recorder_get_size (self->recorder)
                                                  : (guint64) self->file_status.st_size;
      g_autofree char *duration = plb_format_duration (plb_capture_get_info (self->capture).duration_ns);
      g_autofree char *size = plb_format_value ("bytes", FALSE, (double) bytes);

      add_part (summary, plb_capture_get_note (self->capture, PLB_NOTE_TARGET_NAME));
      add_part (summary, plb_import_get_format_title (self->capture));
      add_part (summary, plb_capture_is_timeless (self->capture) ? NULL : duration);
      add_part (summary, size);
    }
  if (self->state == PLB_DOCUMENT_STOPPING)
    add_part (summary, _ ("Stopping…"));
  return g_string_free (summary, FALSE);
}

static void
plb_document_finalize (GObject *object)
{
  PlbDocument *self = PLB_DOCUMENT (object);

  g_clear_handle_id (&self->derive_source, g_source_remove);
  g_clear_handle_id (&self->save_source, g_source_remove);
  plb_document_clear_edits (self);
  g_clear_error (&self->save_error);
  g_free (self->copy_path);
  g_clear_object (&self->recorder);
  g_clear_object (&self->capture);
  g_clear_error (&self->error);
  g_object_unref (self->cancellable);
  g_object_unref (self->file);
  g_free (self->device_name);
  G_OBJECT_CLASS (plb_document_parent_class)->finalize (object);
}

static void
plb_document_class_init (PlbDocumentClass *klass)
{
  static const char *const names[N_SIGNALS] = { "changed", "grown", "edited", "settled" };

  G_OBJECT_CLASS (klass)->finalize = plb_document_finalize;
  for (int i = 0; i < N_SIGNALS; i++)
    signals[i]
        = g_signal_new (names[i], PLB_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  plb_class_add_signal_with (klass, "symbolized", G_TYPE_POINTER);
}

static void
plb_document_init (PlbDocument *self)
{
  self->cancellable = g_cancellable_new ();
}
