#include "config.h"

#include "record/download.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "capture/files.h"
#include "catalog/config.h"
#include "device/agent-link.h"
#include "device/android/launch.h"
#include "device/ids.h"
#include "device/saved.h"
#include "record/freshness.h"
#include "symbols/image-kind.h"
#include "symbols/name-lists.h"

/* Of a file that does not say how long it is. */
#define MAX_LIST_SIZE (1u << 30)

struct PlbDownloader
{
  PlbCapture *capture;
  PlbDevice *device; /* nullable until it is needed */
  GStrv agent;
  GError *failure;
  gboolean has_tried_app;
  GStrv app_agent; /* nullable: the command that runs the agent as the app */
};

/* One image on its way. */
typedef struct
{
  const PlbImage *image;
  const char *destination;
  PlbProgressFunc progress;
  gpointer progress_data;
  PlbCaptureAge age;
  gboolean has_answer;
  int refusal; /* the device's errno */
  guint64 size;
  gboolean is_sized;
  PlbFreshness freshness;
  GError *staleness;
} Transfer;

PlbDownloader *
plb_downloader_new (PlbCapture *capture, PlbDevice *device)
{
  PlbDownloader *self = g_new0 (PlbDownloader, 1);

  self->capture = g_object_ref (capture);
  g_set_object (&self->device, device);
  return self;
}

void
plb_downloader_free (PlbDownloader *self)
{
  g_object_unref (self->capture);
  g_clear_object (&self->device);
  g_strfreev (self->agent);
  g_strfreev (self->app_agent);
  g_clear_error (&self->failure);
  g_free (self);
}

gboolean
plb_downloader_is_local (PlbDownloader *self)
{
  g_autofree char *host = plb_host_dup_id ();

  return g_strcmp0 (plb_capture_get_note (self->capture, PLB_NOTE_DEVICE_ID), PLB_LOCAL_DEVICE_ID) == 0
         && g_strcmp0 (plb_capture_get_note (self->capture, PLB_NOTE_HOST), host) == 0;
}

const GError *
plb_downloader_get_failure (PlbDownloader *self)
{
  return self->failure;
}

/* A capture can come from anyone, and must not send us to an address of its own choosing. */
static gboolean
may_reach (PlbDownloader *self, const char *text)
{
  g_autoptr (PlbDeviceId) id = plb_device_id_parse (text, NULL);
  g_autofree char *host = plb_host_dup_id ();
  g_auto (GStrv) saved = plb_saved_list (NULL);

  return g_strcmp0 (plb_capture_get_note (self->capture, PLB_NOTE_HOST), host) == 0
         || g_strv_contains ((const char *const *) saved, text)
         || (id != NULL && id->route <= PLB_ROUTE_USB && !g_str_equal (text, PLB_LOCAL_DEVICE_ID));
}

static PlbDevice *
find_device (PlbDownloader *self, GCancellable *cancellable, GError **error)
{
  const char *id = plb_capture_get_note (self->capture, PLB_NOTE_DEVICE_ID);

  if (id != NULL && may_reach (self, id))
    return plb_devices_reach (id, NULL, cancellable, error);
  g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                       _ ("The capture was recorded on another computer."));
  return NULL;
}

static gboolean
reach_device (PlbDownloader *self, GCancellable *cancellable, GError **error)
{
  if (self->agent == NULL && self->failure == NULL
      && (self->device != NULL || (self->device = find_device (self, cancellable, &self->failure)) != NULL))
    {
      g_autofree char *path = plb_device_install_agent (self->device, cancellable, &self->failure);

      self->agent = path != NULL ? g_strdupv ((char *[]){ path, NULL }) : NULL;
    }
  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

/* An app's own folders are closed to the shell. */
static gboolean
reach_app (PlbDownloader *self, GCancellable *cancellable)
{
  if (self->has_tried_app)
    return self->app_agent != NULL;
  self->has_tried_app = TRUE;

  const char *json = plb_capture_get_note (self->capture, PLB_NOTE_CONFIG);
  g_autoptr (PlbConfig) config = json != NULL ? plb_config_from_json (json, NULL) : NULL;
  g_autoptr (PlbApp) app
      = config != NULL && config->package != NULL
            ? plb_android_find_app (self->device, config->has_user ? config->user : PLB_CURRENT_USER,
                                    config->package, cancellable, NULL)
            : NULL;

  if (app != NULL && plb_app_is_debuggable (app))
    self->app_agent = plb_android_build_app_agent (app, self->agent[0]);
  return self->app_agent != NULL;
}

static void
take_answer (const PlbRecord *record, void *user_data)
{
  Transfer *self = user_data;
  const PlbContentsRecord *contents = &record->contents;

  if (record->kind != PLB_RECORD_CONTENTS || self->has_answer)
    return;
  self->has_answer = TRUE;
  self->refusal = (int) contents->error;
  self->is_sized = contents->size >= 0;
  self->size = self->is_sized ? (guint64) contents->size : MAX_LIST_SIZE;
  if (self->refusal == 0)
    self->freshness = plb_freshness_judge (self->image, contents, self->age, &self->staleness);
}

static gboolean
fail_to_store (const Transfer *self, GError **error)
{
  int number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
               _ ("It cannot be stored in the image cache: %s. Free some space, or set XDG_CACHE_HOME."),
               g_strerror (number));
  return FALSE;
}

static gboolean
receive_bytes (Transfer *self, PlbAgentLink *link, int fd, GCancellable *cancellable, GError **error)
{
  PlbChunk chunk = { 0 };
  guint64 n_bytes = 0;

  while (chunk.type != PLB_CHUNK_END && n_bytes <= self->size)
    {
      if (self->progress != NULL)
        self->progress (self->size > 0 ? (double) n_bytes / (double) self->size : 0, self->progress_data);
      if (!plb_agent_link_receive (link, &chunk, cancellable, error))
        return FALSE;
      if (chunk.type != PLB_CHUNK_BYTES)
        continue;
      if (!plb_write_at (fd, chunk.payload, chunk.size, n_bytes))
        return fail_to_store (self, error);
      n_bytes += chunk.size;
    }
  if (self->is_sized ? n_bytes == self->size : n_bytes < self->size)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                       _ ("It changed while it was being downloaded. Try again."));
  return FALSE;
}

static gboolean
explain_refusal (Transfer *self, GError **error)
{
  /* A capture keeps its paths as UTF-8, with this in place of any other byte. */
  if (self->refusal == ENOENT && strstr (self->image->path, "\uFFFD") != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME,
                         _ ("Its path is not UTF-8, so the device cannot be asked for it."));
  else if (self->refusal == ENOENT)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The device does not have it."));
  else if (self->refusal == ENOEXEC)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                         _ ("The one on the device is not a file with symbols."));
  else
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (self->refusal),
                 _ ("Reading it on the device failed: %s."), g_strerror (self->refusal));
  return FALSE;
}

static gboolean
transfer (PlbDownloader *downloader, GStrv agent, Transfer *self, GCancellable *cancellable, GError **error)
{
  const PlbRequestRecord request
      = { .action = PLB_ACTION_READ_IMAGE, .image = self->image->path, .build_id = self->image->build_id };
  PlbChunk chunk;

  /* Taken before the device's ages are, so that a slow link does not make a file seem changed. */
  self->age = plb_capture_find_age (downloader->capture);
  self->has_answer = FALSE;

  g_autoptr (PlbAgentLink) link
      = plb_agent_link_open (downloader->device, (const char *const *) agent, &request, cancellable, error);
  while (!self->has_answer)
    {
      if (link == NULL || !plb_agent_link_receive (link, &chunk, cancellable, error))
        return FALSE;
      plb_records_decode (chunk.payload, chunk.size, take_answer, self);
    }
  if (self->refusal != 0)
    return explain_refusal (self, error);
  if (self->freshness == PLB_STALE)
    {
      g_propagate_error (error, g_steal_pointer (&self->staleness));
      return FALSE;
    }

  int fd = open (self->destination, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return fail_to_store (self, error);

  gboolean is_whole = receive_bytes (self, link, fd, cancellable, error);
  return close (fd) != 0 && is_whole ? fail_to_store (self, error) : is_whole;
}

static gboolean
drop_what_may_have_changed (const Transfer *self, GError **error)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents (self->destination, &text, NULL, error))
    return FALSE;

  g_autofree char *kept = plb_image_get_kind (self->image) == PLB_IMAGE_KIND_KERNEL
                              ? plb_kallsyms_drop_modules (text)
                              : plb_perf_map_drop_reused (text);
  /* In place, GLib would leave the end of the longer text. */
  return g_file_set_contents_full (self->destination, kept, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

gboolean
plb_downloader_fetch (const PlbImage *image, const char *destination, PlbProgressFunc progress,
                      gpointer progress_data, gpointer user_data, GCancellable *cancellable, GError **error)
{
  PlbDownloader *self = user_data;
  Transfer job = { image, destination, progress, progress_data };
  g_autoptr (GError) cause = NULL;

  if (!reach_device (self, cancellable, error))
    return FALSE;
  if (!transfer (self, self->agent, &job, cancellable, &cause) && job.refusal == EACCES
      && plb_image_get_kind (image) == PLB_IMAGE_KIND_FILE && reach_app (self, cancellable))
    {
      g_clear_error (&cause);
      transfer (self, self->app_agent, &job, cancellable, &cause);
    }
  if (cause == NULL)
    return job.freshness == PLB_FRESH || drop_what_may_have_changed (&job, error);

  if (cause->domain == PLB_DEVICE_ERROR && cause->code != PLB_DEVICE_ERROR_FAILED)
    self->failure = g_error_copy (cause);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
