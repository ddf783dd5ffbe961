#include "config.h"

#include "device/remote-files.h"

#include <glib/gi18n.h>

#include "device/command.h"

#define SILENCE_MS 8000

struct PlbRemoteFiles
{
  PlbDevice *device;
  PlbPipe *pipe;
};

PlbRemoteFiles *
plb_remote_files_open (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autofree char *agent = plb_device_install_agent (device, cancellable, error);
  PlbPipe *pipe
      = agent != NULL ? plb_device_spawn (device, PLB_ARGV (agent, "--ranges"), cancellable, error) : NULL;

  return pipe != NULL ? g_memdup2 (&(PlbRemoteFiles){ g_object_ref (device), pipe }, sizeof (PlbRemoteFiles))
                      : NULL;
}

void
plb_remote_files_free (PlbRemoteFiles *self)
{
  g_object_unref (self->pipe);
  g_object_unref (self->device);
  g_free (self);
}

static gboolean
fail_to_send (PlbRemoteFiles *self, GError **error)
{
  g_autofree char *said = g_strstrip (plb_pipe_dup_stderr (self->pipe));

  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               _ ("The agent on %s did not send the file. Try again. %s"), plb_device_get_name (self->device),
               said);
  return FALSE;
}

static gboolean
receive (PlbRemoteFiles *self, void *out, gsize size, GCancellable *cancellable, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count
          = plb_pipe_read (self->pipe, (char *) out + done, size - done, SILENCE_MS, cancellable, error);

      if (count <= 0)
        return count == 0 && fail_to_send (self, error);
      done += count;
    }
  return TRUE;
}

gssize
plb_remote_files_read (PlbRemoteFiles *self, const char *path, guint64 offset, void *out, gsize size,
                       guint64 *out_file_size, GCancellable *cancellable, GError **error)
{
  g_autofree char *request
      = g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GSIZE_FORMAT " %s", offset, size, path);
  gint64 header[2] = { 0 };

  plb_pipe_write (self->pipe, request, strlen (request) + 1, cancellable, NULL);
  if (!receive (self, header, sizeof header, cancellable, error))
    return -1;

  gint64 file_size = GINT64_FROM_LE (header[0]);
  guint64 count = GUINT64_FROM_LE (header[1]);
  if (out_file_size != NULL)
    *out_file_size = (guint64) MAX (file_size, 0);
  if (count > size || file_size < -G_MAXINT)
    fail_to_send (self, error);
  else if (file_size < 0)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED, _ ("%s cannot be read on %s: %s."), path,
                 plb_device_get_name (self->device), g_strerror ((int) -file_size));
  else if (receive (self, out, count, cancellable, error))
    return (gssize) count;
  return -1;
}
