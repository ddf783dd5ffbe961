#include "sources/inside/door.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define BACKLOG 4096
#define MAX_CALLERS 1024
#define ACCEPTS_AT_ONCE 256

static int
bind_name (const void *address, size_t length)
{
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

  if (fd >= 0 && bind (fd, address, (socklen_t) length) != 0)
    {
      int error = errno;

      plb_close (&fd);
      errno = error;
    }
  return fd;
}

int
plb_door_open (PlbDoor *self)
{
  *self = (PlbDoor){ .fd = -1 };
  for (unsigned slot = 0; slot < PLUMBLINE_SLOTS && self->fd < 0; slot++)
    {
      PlumblineAddress address;

      self->fd = bind_name (&address, plumbline_c_address (&address, geteuid (), slot));
    }
  return self->fd >= 0 && listen (self->fd, BACKLOG) == 0 ? 0 : errno;
}

void
plb_door_clear (PlbDoor *self)
{
  plb_close (&self->fd);
  for (size_t i = 0; i < self->n_callers; i++)
    close (self->callers[i]);
  free (self->callers);
  *self = (PlbDoor){ .fd = -1 };
}

/* Returns: the address's length */
static socklen_t
name_claim (struct sockaddr_un *out, int pid)
{
  struct stat space = { 0 };

  /* Containers may share their sockets' names, but not their pids. */
  stat ("/proc/self/ns/pid", &space);
  *out = (struct sockaddr_un){ .sun_family = AF_UNIX };

  int length = snprintf (out->sun_path + 1, sizeof out->sun_path - 1, "plumbline/process/%llu/%d",
                         (unsigned long long) space.st_ino, pid);
  return (socklen_t) (offsetof (struct sockaddr_un, sun_path) + 1 + (size_t) length);
}

/* A claim that gives way listens, and a connection to it is the request. */
int
plb_door_claim (int pid, bool gives_way)
{
  struct sockaddr_un address;
  int fd = bind_name (&address, name_claim (&address, pid));

  if (fd >= 0 && gives_way && listen (fd, 1) != 0)
    plb_close (&fd);
  return fd;
}

bool
plb_door_ask_for (int pid)
{
  struct sockaddr_un address;
  socklen_t length = name_claim (&address, pid);
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  bool is_heard = fd >= 0 && (connect (fd, (struct sockaddr *) &address, length) == 0 || errno == EAGAIN);

  plb_close (&fd);
  return is_heard;
}

bool
plb_door_is_asked_for (int claim_fd)
{
  struct pollfd claim = { claim_fd, POLLIN };

  return poll (&claim, 1, 0) == 1 && (claim.revents & POLLIN);
}

/* Returns: as recv() does. @out_memory is -1 if no descriptor came. */
static ssize_t
receive (int fd, uint8_t *out_index, int *out_memory)
{
  union
  {
    struct cmsghdr header;
    char bytes[CMSG_SPACE (2 * sizeof (int))];
  } control = { 0 };
  struct msghdr message = { .msg_iov = &(struct iovec){ out_index, 1 },
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control };
  ssize_t size = recvmsg (fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  int fds[2] = { -1, -1 };

  if (size >= 0 && control.header.cmsg_level == SOL_SOCKET && control.header.cmsg_type == SCM_RIGHTS)
    memcpy (fds, CMSG_DATA (&control.header), PLB_MIN (control.header.cmsg_len - CMSG_LEN (0), sizeof fds));
  plb_close (&fds[1]);
  *out_memory = fds[0];
  return size;
}

/* A writer also connects only to learn who listens. Returns: false if it has yet to send or hang up */
static bool
hear (int fd, PlbInletFunc func, void *user_data)
{
  struct ucred peer;
  socklen_t peer_size = sizeof peer;
  uint8_t index;
  int memory;
  ssize_t size = receive (fd, &index, &memory);

  if (size < 0 && errno == EAGAIN)
    return false;
  if (size > 0 && getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0)
    {
      PlbInlet inlet = { .pid = peer.pid, .uid = peer.uid };

      inlet.is_damaged = !plb_inlet_open (&inlet, memory, index);
      func (inlet, user_data);
    }
  plb_close (&memory);
  close (fd);
  return true;
}

static void
keep_caller (PlbDoor *self, int fd)
{
  if (self->n_callers == MAX_CALLERS)
    {
      close (self->callers[0]);
      memmove (self->callers, self->callers + 1, --self->n_callers * sizeof *self->callers);
    }
  self->callers = plb_resize (self->callers, self->n_callers + 1, sizeof *self->callers);
  self->callers[self->n_callers++] = fd;
}

bool
plb_door_answer (PlbDoor *self, PlbInletFunc func, void *user_data)
{
  size_t kept = 0;

  for (size_t i = 0; i < self->n_callers; i++)
    if (!hear (self->callers[i], func, user_data))
      self->callers[kept++] = self->callers[i];
  self->n_callers = kept;

  for (int i = 0; i < ACCEPTS_AT_ONCE; i++)
    {
      int fd = accept4 (self->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

      self->is_starved = fd < 0 && errno != EAGAIN;
      if (fd < 0)
        return false;
      if (!hear (fd, func, user_data))
        keep_caller (self, fd);
    }
  return true;
}
