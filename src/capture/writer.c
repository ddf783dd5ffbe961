#include "config.h"

#include "capture/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/packing.h"

#define OWN_FILES "/proc/self/fd"

struct PlbWriter
{
  int fd;
  int failure; /* an errno */
  char *path;
  char *provisional_path; /* the file to remove, unless it is kept */
  char *replaced_path;    /* where to move it when it is */
  gboolean is_nameless;   /* it is not yet at its provisional path */
  guint64 size;
  PlbPacker packer;
  PlbBuffer bytes;
};

static const char *
suggest_fix (int number)
{
  switch (number)
    {
    case ENOSPC:
    case EDQUOT:
      return _ ("Free some space, or choose another disk.");
    case EFBIG:
      return _ ("Raise the file size limit, or choose another disk.");
    case ENOENT:
    case ENOTDIR:
      return _ ("Make its folder first, or choose another.");
    case ENAMETOOLONG:
      return _ ("Choose a shorter name.");
    default:
      return _ ("Choose another location.");
    }
}

static gboolean
fail (PlbWriter *self, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);

  self->failure = number;
  if (number == EEXIST)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("%s already exists."), name);
  else if (number == ESTALE)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("%s is not this capture: the file was moved or deleted, and another took its name."),
                 name);
  else if (number == EWOULDBLOCK)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY, _ ("%s is being recorded now. Choose another name."),
                 name);
  else
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), _ ("Could not write %s: %s. %s"), name,
                 g_strerror (number), suggest_fix (number));
  return FALSE;
}

gboolean
plb_writer_add_bytes (PlbWriter *self, const PlbBuffer *bytes, GError **error)
{
  if (self->failure != 0 || bytes->failed)
    return fail (self, self->failure != 0 ? self->failure : ENOMEM, error);

  for (gsize done = 0; done < bytes->size;)
    {
      gssize count = write (self->fd, bytes->data + done, bytes->size - done);

      if (count < 0 && errno != EINTR)
        return fail (self, errno, error);
      done += (gsize) MAX (count, 0);
      self->size += (gsize) MAX (count, 0);
    }
  return TRUE;
}

/* Where it can, the file has no name until it is whole, so that a crash leaves nothing behind.
 * Returns: 0 or an errno */
static int
open_temporary (PlbWriter *self, const char *folder)
{
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *path = g_strdup_printf ("%s/.plumbline-%.8s", folder, unique);

  if (access (OWN_FILES, X_OK) == 0)
    self->fd = open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  self->is_nameless = self->fd >= 0;
  if (self->fd < 0 && (self->fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
    return errno;
  self->provisional_path = g_steal_pointer (&path);
  return 0;
}

/* Returns: 0 or an errno */
static int
name_temporary (PlbWriter *self)
{
  g_autofree char *own = g_strdup_printf (OWN_FILES "/%d", self->fd);

  if (self->provisional_path != NULL && self->is_nameless
      && linkat (AT_FDCWD, own, AT_FDCWD, self->provisional_path, AT_SYMLINK_FOLLOW) != 0)
    return errno;
  self->is_nameless = FALSE;
  return 0;
}

/* Only root may give a file away, and some file systems have no owners or modes. */
static void
copy_access (int fd, const struct stat *old)
{
  gboolean has_group
      = fchown (fd, old->st_uid, old->st_gid) == 0 || fchown (fd, (uid_t) -1, old->st_gid) == 0;
  mode_t mode = old->st_mode & 0777;

  /* Another group gets what everyone had. */
  fchmod (fd, has_group ? mode : (mode & 0707) | (mode & 07) << 3);
}

/* Returns: 0 or an errno */
static int
open_replacement (PlbWriter *self)
{
  struct stat status;
  int old = open (self->path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);

  if (old < 0)
    return errno;
  if (fstat (old, &status) != 0 || !S_ISREG (status.st_mode))
    {
      /* A device or a named pipe is written to, never replaced. */
      self->fd = old;
      return fcntl (old, F_SETFL, 0) == 0 ? 0 : errno;
    }

  gboolean is_busy = flock (old, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close (old);
  if (is_busy)
    return EWOULDBLOCK;

  self->replaced_path = realpath (self->path, NULL);
  if (self->replaced_path == NULL)
    return errno;

  g_autofree char *folder = g_path_get_dirname (self->replaced_path);
  int number = open_temporary (self, folder);
  if (number == 0)
    copy_access (self->fd, &status);
  return number;
}

PlbWriter *
plb_writer_new (const char *path, gboolean overwrite, GError **error)
{
  g_autoptr (PlbWriter) self = g_new0 (PlbWriter, 1);
  int number = 0;

  self->path = g_strdup (path);
  self->fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (self->fd >= 0)
    self->provisional_path = g_strdup (path);
  else
    number = errno == EEXIST && overwrite ? open_replacement (self) : errno;

  if (number != 0)
    {
      fail (self, number, error);
      return NULL;
    }

  /* A file system without locks still records. */
  if (self->provisional_path != NULL)
    flock (self->fd, LOCK_EX);
  plb_file_header_write (&self->bytes);
  return plb_writer_add_bytes (self, &self->bytes, error) ? g_steal_pointer (&self) : NULL;
}

/* A copy of the descriptor would keep the lock. */
static int
unlock_and_close (int fd)
{
  flock (fd, LOCK_UN);
  return close (fd);
}

void
plb_writer_free (PlbWriter *self)
{
  if (self->provisional_path != NULL && !self->is_nameless)
    unlink (self->provisional_path);
  if (self->fd >= 0)
    unlock_and_close (self->fd);
  g_free (self->path);
  g_free (self->provisional_path);
  free (self->replaced_path);
  plb_packer_clear (&self->packer);
  plb_buffer_clear (&self->bytes);
  g_free (self);
}

gboolean
plb_writer_add (PlbWriter *self, const PlbChunk *chunk, GError **error)
{
  plb_buffer_reset (&self->bytes);
  plb_packer_write (&self->packer, &self->bytes, chunk);
  return plb_writer_add_bytes (self, &self->bytes, error);
}

int
plb_writer_dup_fd (PlbWriter *self)
{
  return (fcntl (self->fd, F_GETFL) & O_ACCMODE) == O_RDWR ? fcntl (self->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

gboolean
plb_writer_keep (PlbWriter *self, GError **error)
{
  if (self->failure == 0)
    self->failure = name_temporary (self);
  if (self->failure != 0)
    return fail (self, self->failure, error);
  if (self->provisional_path != NULL && self->replaced_path != NULL
      && rename (self->provisional_path, self->replaced_path) != 0)
    return fail (self, errno, error);
  g_clear_pointer (&self->provisional_path, g_free);
  return TRUE;
}

static gboolean
is_in_place (PlbWriter *self)
{
  struct stat ours;
  struct stat named;

  if (self->provisional_path != NULL || fstat (self->fd, &ours) != 0 || !S_ISREG (ours.st_mode))
    return TRUE;
  return stat (self->path, &named) == 0 && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino;
}

/* Returns: 0 or an errno */
static int
copy_back (PlbWriter *self)
{
  int fd = open (self->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  gssize count = 1;

  if (fd < 0)
    return errno == EEXIST ? ESTALE : errno;
  for (off_t offset = 0; count > 0 || (count < 0 && errno == EINTR);)
    count = sendfile (fd, self->fd, &offset, G_MAXINT);

  int number = count < 0 ? errno : 0;
  return close (fd) != 0 && number == 0 ? errno : number;
}

gboolean
plb_writer_close (PlbWriter *self, GError **error)
{
  int fd = self->fd;

  if (self->failure == 0 && !is_in_place (self))
    self->failure = copy_back (self);

  /* Otherwise a power cut could leave neither the old file nor the new. */
  if (self->failure == 0 && self->provisional_path != NULL && self->replaced_path != NULL && fsync (fd) != 0
      && errno != EINVAL)
    self->failure = errno;
  if (self->failure == 0)
    self->failure = name_temporary (self);

  self->fd = -1;
  if (unlock_and_close (fd) != 0 && errno != EINTR && self->failure == 0)
    self->failure = errno;
  return self->failure == 0 || fail (self, self->failure, error);
}

guint64
plb_writer_get_size (PlbWriter *self)
{
  return self->size;
}
