#include "capture/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

gssize
plb_read_at (int fd, gpointer data, gsize size, guint64 offset)
{
  gsize done = 0;

  while (done < size)
    {
      gssize count = pread (fd, (guint8 *) data + done, size - done, (off_t) (offset + done));

      if (count == 0)
        break;
      if (count < 0 && errno != EINTR)
        return -1;
      done += (gsize) MAX (count, 0);
    }
  return (gssize) done;
}

gboolean
plb_write_at (int fd, gconstpointer data, gsize size, guint64 offset)
{
  for (gsize done = 0; done < size;)
    {
      gssize count = pwrite (fd, (const guint8 *) data + done, size - done, (off_t) (offset + done));

      if (count < 0 && errno != EINTR)
        return FALSE;
      done += (gsize) MAX (count, 0);
    }
  return TRUE;
}

int
plb_open_scratch_file (void)
{
  /* /tmp comes last because it is often memory. */
  const char *folders[] = { g_getenv ("TMPDIR"), "/var/tmp", "/tmp" };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    if (folders[i] != NULL && *folders[i] != '\0')
      {
        g_autofree char *path = g_build_filename (folders[i], "plumbline-XXXXXX", NULL);
        int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

        if (fd >= 0)
          {
            unlink (path);
            return fd;
          }
      }
  return -1;
}
