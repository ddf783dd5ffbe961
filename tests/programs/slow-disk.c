/* Preloaded, it makes every thread but the first wait for each look at a file, as a busy disk would. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__ ((constructor)) static void
spare_children (void)
{
  unsetenv ("LD_PRELOAD");
}

int
statx (int dirfd, const char *path, int flags, unsigned int mask, struct statx *buf)
{
  if (gettid () != getpid ())
    usleep (100000);
  return (int) syscall (SYS_statx, dirfd, path, flags, mask, buf);
}
