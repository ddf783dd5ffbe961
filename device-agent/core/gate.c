#include "core/gate.h"

#include "core/console.h"
#include "core/hmac.h"
#include "core/session.h"
#include "format/serving.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_VISITORS 128
#define PATIENCE_NS (5 * PLB_SECOND)
#define POLL_MS 500

typedef struct
{
  int fd;
  const char *secret;
  struct in6_addr origin;
  int64_t since_ns;
  uint8_t nonce[PLB_NONCE_SIZE];
  uint8_t answer[PLB_NONCE_SIZE + PLB_PROOF_SIZE];
  size_t n_heard;
} Visitor;

typedef struct
{
  const PlbGate *gate;
  char agent[PATH_MAX];
  Visitor visitors[MAX_VISITORS]; /* oldest first */
  size_t n_visitors;
} Queue;

static volatile sig_atomic_t is_stopped;

static void
on_signal (int number)
{
  is_stopped = true;
}

void
plb_gate_draw (uint8_t *out, size_t size)
{
  static int fd = -1;

  if (fd < 0)
    fd = open ("/dev/urandom", O_RDONLY | O_CLOEXEC);
  if (read (fd, out, size) != (ssize_t) size)
    exit (plb_complain (1, "/dev/urandom cannot be read, so no secret can be kept. Mount /dev."));
}

static void
dismiss (Queue *self, size_t index)
{
  close (self->visitors[index].fd);
  memmove (self->visitors + index, self->visitors + index + 1,
           (--self->n_visitors - index) * sizeof (Visitor));
}

/* The address with the most connections loses its oldest, so a flood pushes out only itself. */
static void
make_room (Queue *self)
{
  size_t chosen = 0;
  size_t most = 0;

  for (size_t i = 0; i < self->n_visitors; i++)
    {
      size_t count = 0;

      for (size_t k = i; k < self->n_visitors; k++)
        count += IN6_ARE_ADDR_EQUAL (&self->visitors[i].origin, &self->visitors[k].origin);
      if (count > most)
        {
          most = count;
          chosen = i;
        }
    }
  dismiss (self, chosen);
}

static bool
is_trusted (int fd)
{
  struct ucred peer;

  return getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) == 0
         && (peer.uid == 0 || peer.uid == geteuid ());
}

static void
greet (Queue *self, int listener)
{
  bool is_local = listener == self->gate->local_fd;
  struct sockaddr_in6 peer = { 0 };
  int fd = accept4 (listener, (struct sockaddr *) &peer, &(socklen_t){ sizeof peer },
                    SOCK_CLOEXEC | SOCK_NONBLOCK);
  Visitor visitor = { fd, is_local ? self->gate->ticket : self->gate->token, peer.sin6_addr, plb_now () };
  uint8_t greeting[PLB_SERVER_MAGIC_SIZE + PLB_NONCE_SIZE] = PLB_SERVER_MAGIC;

  if (self->n_visitors == MAX_VISITORS || (fd < 0 && errno == EMFILE && self->n_visitors > 0))
    make_room (self);
  /* That is where an IPv4 address is. */
  if (peer.sin6_family == AF_INET)
    memcpy (&visitor.origin, &peer.sin6_flowinfo, sizeof peer.sin6_flowinfo);
  plb_gate_draw (visitor.nonce, sizeof visitor.nonce);
  memcpy (greeting + PLB_SERVER_MAGIC_SIZE, visitor.nonce, sizeof visitor.nonce);
  if (fd >= 0 && (!is_local || is_trusted (fd)) && plb_write_all (fd, greeting, sizeof greeting))
    self->visitors[self->n_visitors++] = visitor;
  else
    plb_close (&fd);
}

static void
prove (const Visitor *visitor, uint8_t prover, uint8_t out[PLB_PROOF_SIZE])
{
  uint8_t message[1 + 2 * PLB_NONCE_SIZE] = { prover };

  memcpy (message + 1, visitor->nonce, PLB_NONCE_SIZE);
  memcpy (message + 1 + PLB_NONCE_SIZE, visitor->answer, PLB_NONCE_SIZE);
  plb_hmac (visitor->secret, message, sizeof message, out);
}

static void
admit (Queue *self, const Visitor *visitor)
{
  int server_pid = getpid ();

  if (fork () != 0)
    return;
  signal (SIGINT, SIG_DFL);
  signal (SIGTERM, SIG_DFL);
  signal (SIGCHLD, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, (long) SIGTERM, 0L, 0L, 0L);
  close (self->gate->network_fd);
  close (self->gate->local_fd);
  for (size_t i = 0; i < self->n_visitors; i++)
    if (self->visitors[i].fd != visitor->fd)
      close (self->visitors[i].fd);
  if (getppid () == server_pid)
    plb_session_run (visitor->fd, self->agent, self->gate->program);
  _exit (0);
}

/* Returns: whether there is more to hear */
static bool
hear (Queue *self, Visitor *visitor)
{
  ssize_t count
      = read (visitor->fd, visitor->answer + visitor->n_heard, sizeof visitor->answer - visitor->n_heard);
  uint8_t verdict[1 + PLB_PROOF_SIZE] = { PLB_VERDICT_YES };
  uint8_t difference = 0;

  if (count <= 0 || (visitor->n_heard += (size_t) count) < sizeof visitor->answer)
    return count > 0;

  /* The time that this takes tells nothing. */
  prove (visitor, PLB_PROVER_HOST, verdict + 1);
  for (size_t i = 0; i < PLB_PROOF_SIZE; i++)
    difference |= verdict[1 + i] ^ visitor->answer[PLB_NONCE_SIZE + i];

  prove (visitor, PLB_PROVER_SERVER, verdict + 1);
  if (difference != 0)
    plb_write_all (visitor->fd, &(char){ PLB_VERDICT_NO }, 1);
  else if (plb_write_all (visitor->fd, verdict, sizeof verdict))
    admit (self, visitor);
  return false;
}

void
plb_gate_run (const PlbGate *gate)
{
  Queue *self = plb_alloc (sizeof *self);

  self->gate = gate;
  if (readlink ("/proc/self/exe", self->agent, sizeof self->agent - 1) < 0)
    snprintf (self->agent, sizeof self->agent, "plumbline-agent");
  signal (SIGINT, on_signal);
  signal (SIGTERM, on_signal);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_IGN);

  while (!is_stopped)
    {
      struct pollfd fds[2 + MAX_VISITORS] = { { gate->network_fd, POLLIN }, { gate->local_fd, POLLIN } };

      for (size_t i = 0; i < self->n_visitors; i++)
        fds[2 + i] = (struct pollfd){ self->visitors[i].fd, POLLIN };
      poll (fds, 2 + self->n_visitors, POLL_MS);

      for (size_t i = self->n_visitors; i-- > 0;)
        if ((fds[2 + i].revents != 0 && !hear (self, &self->visitors[i]))
            || plb_now () - self->visitors[i].since_ns > PATIENCE_NS)
          dismiss (self, i);
      for (size_t i = 0; i < 2; i++)
        if (fds[i].revents != 0)
          greet (self, fds[i].fd);
    }
  free (self);
}
