/* am, pm, run-as and the rest of the stand-in's tools. Like Android's `cmd`, it hands its words and its
 * standard streams to the system's server (android/), and exits with the status that comes back. */

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int
main (int argc, char **argv)
{
  static const int streams[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };
  struct sockaddr_un address = { AF_UNIX, "/dev/socket/system" };
  union
  {
    struct cmsghdr header;
    char room[CMSG_SPACE (sizeof streams)];
  } control = { .header = { CMSG_LEN (sizeof streams), SOL_SOCKET, SCM_RIGHTS } };
  /* The kernel lays the words end to end, each with its NUL. */
  struct iovec words = { argv[0], strchr (argv[argc - 1], '\0') + 1 - argv[0] };
  struct msghdr message = {
    .msg_iov = &words,
    .msg_iovlen = 1,
    .msg_control = &control,
    .msg_controllen = sizeof control,
  };
  int server = socket (AF_UNIX, SOCK_SEQPACKET, 0);
  unsigned char status;

  memcpy (control.room + CMSG_LEN (0), streams, sizeof streams);
  if (connect (server, (struct sockaddr *) &address, sizeof address) != 0 || sendmsg (server, &message, 0) < 0
      || read (server, &status, 1) != 1)
    {
      fputs ("cmd: Failure calling service: Broken pipe (32)\n", stderr);
      return 2;
    }
  return status;
}
