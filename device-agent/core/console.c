#include "core/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int
plb_complain (int status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  fflush (stdout);
  fputs ("plumbline-agent: ", stderr);
  vfprintf (stderr, format, arguments);
  fputc ('\n', stderr);
  va_end (arguments);
  return status;
}

bool
plb_write_all (int fd, const void *data, size_t size)
{
  for (size_t done = 0; done < size;)
    {
      ssize_t count = write (fd, (const char *) data + done, size - done);

      if (count < 0 && errno != EINTR)
        return false;
      done += (size_t) PLB_MAX (count, 0);
    }
  return true;
}

/* Others can write to some of these places, so a folder there must be our own. */
static int
open_folder (const char *path, bool may_make)
{
  struct stat status;

  if (may_make)
    mkdir (path, 0700);

  int fd = open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd >= 0 && (fstat (fd, &status) != 0 || status.st_uid != geteuid () || (status.st_mode & 022) != 0))
    {
      plb_close (&fd);
      errno = EACCES;
    }
  return fd;
}

/* The host's search for a server, in device/served-device.c, has the same three. */
int
plb_home_open_at (int place, const char *name, int flags)
{
  const char *home = getenv ("HOME");
  const char *scratch = getenv ("TMPDIR");
  char paths[PLB_N_HOMES][PATH_MAX] = { "" };

  snprintf (paths[0], PATH_MAX, "/data/local/tmp/.plumbline-%d", (int) geteuid ());
  if (home != NULL && *home != '\0')
    snprintf (paths[1], PATH_MAX, "%s/.plumbline", home);
  snprintf (paths[2], PATH_MAX, "%s/plumbline-%d", scratch != NULL && *scratch != '\0' ? scratch : "/tmp",
            (int) geteuid ());

  int folder_fd = open_folder (paths[place], (flags & O_CREAT) != 0);
  int fd = folder_fd >= 0 ? openat (folder_fd, name, flags | O_NOFOLLOW | O_CLOEXEC, 0600) : -1;
  int error = errno;

  plb_close (&folder_fd);
  errno = error;
  return fd;
}

int
plb_home_open (const char *name, int flags)
{
  int fd = -1;

  for (int place = 0; place < PLB_N_HOMES && fd < 0; place++)
    fd = plb_home_open_at (place, name, flags);
  return fd;
}
