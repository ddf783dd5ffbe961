#include "config.h"

#include "exchange/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/chunk.h"

/* g_file_replace() will not do: it writes a new or a linked file in place. */
struct PlbOutputFile
{
  GOutputStream parent;
  int fd;
  char *name;           /* for messages */
  char *path;           /* with links followed */
  char *temporary_path; /* NULL for a device, and once finished */
};

typedef GOutputStreamClass PlbOutputFileClass;

GType plb_output_file_get_type (void);
G_DEFINE_FINAL_TYPE (PlbOutputFile, plb_output_file, G_TYPE_OUTPUT_STREAM)

static gboolean
fail (PlbOutputFile *self, int number, GError **error)
{
  const char *fix = number == ENOSPC || number == EDQUOT ? _ ("Free some space, or choose another disk.")
                    : number == ENOENT                   ? _ ("Make its folder first, or choose another.")
                    : number == EISDIR                   ? _ ("Give a file's name.")
                                                         : _ ("Choose another location.");

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), _ ("Could not write %s: %s. %s"),
               self->name, g_strerror (number), fix);
  return FALSE;
}

/* For a pipe whose reader has paused. */
static void
wait_for_room (PlbOutputFile *self, GCancellable *cancellable)
{
  GPollFD fds[2] = { { self->fd, G_IO_OUT } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);

  g_poll (fds, can_cancel ? 2 : 1, -1);
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
}

static gssize
plb_output_file_write (GOutputStream *stream, const void *data, gsize size, GCancellable *cancellable,
                       GError **error)
{
  PlbOutputFile *self = (PlbOutputFile *) stream;
  gssize count = -1;

  while (count < 0 && !g_cancellable_set_error_if_cancelled (cancellable, error))
    if ((count = write (self->fd, data, size)) < 0 && errno == EAGAIN)
      wait_for_room (self, cancellable);
    else if (count < 0 && errno != EINTR)
      {
        fail (self, errno, error);
        break;
      }
  return count;
}

static void
plb_output_file_finalize (GObject *object)
{
  PlbOutputFile *self = (PlbOutputFile *) object;

  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary_path != NULL)
    unlink (self->temporary_path);
  g_free (self->name);
  g_free (self->path);
  g_free (self->temporary_path);
  G_OBJECT_CLASS (plb_output_file_parent_class)->finalize (object);
}

static void
plb_output_file_class_init (PlbOutputFileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_output_file_finalize;
  klass->write_fn = plb_output_file_write;
}

static void
plb_output_file_init (PlbOutputFile *self)
{
  self->fd = -1;
}

static gboolean
is_capture (const char *path)
{
  guint8 header[PLB_FILE_HEADER_SIZE];
  FILE *file = fopen (path, "re");
  gsize size = file != NULL ? fread (header, 1, sizeof header, file) : 0;
  guint32 version = 0;

  if (file != NULL)
    fclose (file);
  return plb_file_header_parse (header, size, &version) == PLB_PARSE_OK;
}

static gboolean
open_beside (PlbOutputFile *self, const char *path, int mode, GError **error)
{
  char *real_path = realpath (path, NULL);

  self->path = g_strdup (real_path != NULL ? real_path : path);
  free (real_path);

  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *temporary_path = g_build_filename (folder, ".plumbline-XXXXXX", NULL);

  self->fd = g_mkstemp_full (temporary_path, O_WRONLY | O_CLOEXEC, mode);
  if (self->fd < 0)
    return fail (self, errno, error);
  self->temporary_path = g_steal_pointer (&temporary_path);
  return TRUE;
}

static gboolean
open_path (PlbOutputFile *self, const char *path, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return errno == ENOENT ? open_beside (self, path, 0666, error) : fail (self, errno, error);
  if (!S_ISREG (status.st_mode))
    return ((self->fd = open (path, O_WRONLY | O_CLOEXEC)) >= 0 && fcntl (self->fd, F_SETFL, O_NONBLOCK) == 0)
           || fail (self, errno, error);

  if (is_capture (path))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                   _ ("%s is a capture, which this would destroy. Choose another name."), self->name);
      return FALSE;
    }
  if (access (path, W_OK) != 0)
    return fail (self, errno, error);
  return open_beside (self, path, (int) (status.st_mode & 0777), error);
}

PlbOutputFile *
plb_output_file_new (const char *path, GError **error)
{
  g_autoptr (PlbOutputFile) self = g_object_new (plb_output_file_get_type (), NULL);

  self->name = g_filename_display_name (path);
  return open_path (self, path, error) ? g_steal_pointer (&self) : NULL;
}

void
plb_output_file_free (PlbOutputFile *self)
{
  g_object_unref (self);
}

GOutputStream *
plb_output_file_get_stream (PlbOutputFile *self)
{
  return &self->parent;
}

gboolean
plb_output_file_finish (PlbOutputFile *self, GError **error)
{
  if ((close (g_steal_fd (&self->fd)) != 0 && errno != EINTR)
      || (self->temporary_path != NULL && rename (self->temporary_path, self->path) != 0))
    return fail (self, errno, error);
  g_clear_pointer (&self->temporary_path, g_free);
  return TRUE;
}
