#include "config.h"

#include "record/fetch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "capture/edits.h"
#include "capture/files.h"
#include "catalog/config.h"
#include "catalog/words.h"
#include "device/remote-files.h"
#include "record/free-path.h"
#include "record/freshness.h"

#define PIECE_SIZE (1u << 20)

char *
plb_fetch_suggest_path (const char *remote_path, const char *folder)
{
  g_autofree char *name = g_filename_display_basename (remote_path);

  if (g_str_has_suffix (name, PLB_CAPTURE_SUFFIX))
    name[strlen (name) - strlen (PLB_CAPTURE_SUFFIX)] = '\0';

  g_autofree char *stem = plb_make_file_word (name, "capture");
  return plb_find_free_path (folder, stem);
}

static gboolean
fail_to_write (const char *path, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  if (number == EEXIST)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("%s already exists."), name);
  else
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number),
                 _ ("Could not write %s: %s. Choose a folder that is writable and has room."), name,
                 g_strerror (number));
  return FALSE;
}

typedef struct
{
  const char *remote_path;
  const char *path;
  PlbProgressFunc progress;
  gpointer user_data;
} Fetch;

/* A capture that is still growing is taken as far as it had come at first. */
static gboolean
copy (const Fetch *self, PlbRemoteFiles *files, int fd, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *piece = g_malloc (PIECE_SIZE);
  guint64 size = 0;
  guint64 done = 0;
  uint32_t version;
  gssize count;

  do
    {
      count = plb_remote_files_read (files, self->remote_path, done, piece, PIECE_SIZE,
                                     done == 0 ? &size : NULL, cancellable, error);
      if (count < 0)
        return FALSE;
      if (done == 0 && plb_file_header_parse (piece, (gsize) count, &version) != PLB_PARSE_OK)
        {
          g_set_error (
              error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
              _ ("%s is not a Plumbline capture. “plumbline-cli fetch” lists those that the device has."),
              self->remote_path);
          return FALSE;
        }
      if (!plb_write_at (fd, piece, (gsize) count, done))
        return fail_to_write (self->path, errno, error);
      done += (guint64) count;
      if (self->progress != NULL)
        self->progress (MIN ((double) done / (double) size, 1), self->user_data);
    }
  while (count == PIECE_SIZE && done < size);
  return TRUE;
}

/* The capture is whole without this. */
static void
note_device (PlbDevice *device, const char *path, GCancellable *cancellable)
{
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_OUTLINE, NULL, NULL, cancellable, NULL);
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, NULL);

  if (capture == NULL || facts == NULL || plb_capture_get_note (capture, PLB_NOTE_DEVICE_ID) != NULL)
    return;

  const char *json = plb_capture_get_note (capture, PLB_NOTE_CONFIG);
  g_autoptr (PlbConfig) config = json != NULL ? plb_config_from_json (json, NULL) : NULL;
  g_autofree char *host = plb_host_dup_id ();
  plb_capture_set_note (capture, PLB_NOTE_DEVICE_ID, plb_device_get_id (device));
  plb_capture_set_note (capture, PLB_NOTE_DEVICE_NAME, facts->name);
  plb_capture_set_note (capture, PLB_NOTE_DEVICE_SYSTEM, facts->system);
  plb_capture_set_note (capture, PLB_NOTE_HOST, host);
  if (config != NULL)
    {
      g_free (config->device);
      config->device = g_strdup (plb_device_get_id (device));

      g_autofree char *changed = plb_config_to_json (config);
      plb_capture_set_note (capture, PLB_NOTE_CONFIG, changed);
    }
  plb_capture_save_edits (capture, path, NULL);
}

static gboolean
is_in_the_way (const char *path, gboolean overwrite)
{
  GStatBuf status;

  return g_lstat (path, &status) == 0 && !(overwrite && S_ISREG (status.st_mode));
}

gboolean
plb_fetch_capture (PlbDevice *device, const char *remote_path, const char *path, gboolean overwrite,
                   PlbProgressFunc progress, gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *partial = g_build_filename (folder, ".plumbline-XXXXXX", NULL);

  if (is_in_the_way (path, overwrite))
    return fail_to_write (path, EEXIST, error);

  int fd = g_mkstemp_full (partial, O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0)
    return fail_to_write (path, errno, error);

  g_autoptr (PlbRemoteFiles) files = plb_remote_files_open (device, cancellable, error);
  gboolean ok = files != NULL
                && copy (&(Fetch){ remote_path, path, progress, user_data }, files, fd, cancellable, error);
  if (close (fd) != 0 && ok)
    ok = fail_to_write (path, errno, error);
  if (ok)
    note_device (device, partial, cancellable);
  if (ok && is_in_the_way (path, overwrite))
    ok = fail_to_write (path, EEXIST, error);
  if (ok && g_rename (partial, path) != 0)
    ok = fail_to_write (path, errno, error);
  if (!ok)
    g_unlink (partial);
  return ok;
}
