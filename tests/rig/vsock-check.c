/* Exits 0 only if socket (AF_VSOCK) is refused while AF_INET works. It never binds or connects. */

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

int
main (void)
{
  if (socket (AF_VSOCK, SOCK_STREAM, 0) < 0 && errno == EAFNOSUPPORT && socket (AF_INET, SOCK_STREAM, 0) >= 0)
    return 0;
  fputs ("vsock-check: the filter is not in place\n", stderr);
  return 1;
}
