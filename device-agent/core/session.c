#include "core/session.h"

#include "core/console.h"
#include "core/pipe.h"
#include "format/serving.h"
#include "format/shell-packets.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_SIZE 65536
#define MAX_QUEUED (4 * READ_SIZE)
#define PATIENCE_MS 10000
#define LINK_TIMEOUT_MS 30000
#define NOT_ALLOWED 126
#define CANNOT_RUN 127

typedef struct
{
  int fd;
  PlbBuffer heard;
  PlbBuffer to_host;
  PlbBuffer to_command;
  bool closes_stdin;
  int streams[3]; /* our ends of the command's */
  int pid;
  int status;
} Session;

/* Returns: how many bytes came; 0 at the end, and -1 if there are none for now */
static ssize_t
take (int fd, PlbBuffer *out)
{
  uint8_t bytes[READ_SIZE];
  ssize_t count = read (fd, bytes, sizeof bytes);

  if (count > 0)
    plb_buffer_put (out, bytes, (size_t) count);
  return count < 0 && errno != EAGAIN ? 0 : count;
}

static bool
give (int fd, PlbBuffer *queue)
{
  ssize_t count = queue->size > 0 ? write (fd, queue->data, queue->size) : 0;

  if (count > 0)
    plb_buffer_consume (queue, (size_t) count);
  return count >= 0 || errno == EAGAIN;
}

static bool
await (int fd, short event, int timeout_ms)
{
  return poll (&(struct pollfd){ fd, event, 0 }, 1, timeout_ms) > 0;
}

static bool
flush (Session *self)
{
  while (self->to_host.size > 0)
    if (!await (self->fd, POLLOUT, LINK_TIMEOUT_MS) || !give (self->fd, &self->to_host))
      return false;
  return true;
}

static void
put_sized (PlbBuffer *out, const PlbBuffer *data)
{
  plb_store_le (plb_checked (plb_buffer_grow (out, 4)), data->size, 4);
  plb_buffer_put (out, data->data, data->size);
}

static bool
welcome (Session *self, const char *agent, char *const *program)
{
  PlbBuffer words = { 0 };
  struct utsname names;

  uname (&names);
  plb_put_words (
      &words, (char *[]){ (char *) agent, (char *) plb_kernel_arch (), names.release, names.nodename, NULL });
  plb_put_words (&words, program);
  put_sized (&self->to_host, &words);
  plb_buffer_clear (&words);
  return flush (self);
}

/* Returns: (nullable): the command, which lasts as long as the process */
static char **
read_command (Session *self)
{
  while (self->heard.size < 4 || self->heard.size - 4 < plb_load_le (self->heard.data, 4))
    if (self->heard.size > PLB_SERVER_MAX_WORDS_SIZE || !await (self->fd, POLLIN, PATIENCE_MS)
        || take (self->fd, &self->heard) == 0)
      return NULL;

  size_t size = (size_t) plb_load_le (self->heard.data, 4);
  char *text = memcpy (plb_alloc (size + 1), self->heard.data + 4, size);
  char **argv = plb_alloc ((size + 1) * sizeof *argv);
  for (size_t at = 0, i = 0; at < size; at += strlen (text + at) + 1)
    argv[i++] = text + at;
  plb_buffer_consume (&self->heard, 4 + size);
  return size > 0 ? argv : NULL;
}

static int
become (char **argv, const char *agent, char *const *program)
{
  sigset_t none;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  signal (SIGPIPE, SIG_DFL);
  setsid ();
  if (program == NULL)
    {
      execvp (argv[0], argv);
      return plb_complain (CANNOT_RUN, "%s: %s", argv[0], strerror (errno));
    }
  if (strcmp (argv[0], agent) == 0 && argv[1] != NULL && strcmp (argv[1], "--pipe") == 0)
    return plb_pipe_serve (program);
  return plb_complain (NOT_ALLOWED, "This agent server only launches “%s”. Start it without -A.", program[0]);
}

static bool
start (Session *self, char **argv, const char *agent, char *const *program)
{
  int ends[3][2];

  for (int i = 0; i < 3; i++)
    if (pipe2 (ends[i], O_CLOEXEC) != 0)
      return false;
  if ((self->pid = fork ()) == 0)
    {
      close (self->fd);
      for (int i = 0; i < 3; i++)
        {
          dup2 (ends[i][i != STDIN_FILENO], i);
          close (ends[i][0]);
          close (ends[i][1]);
        }
      _exit (become (argv, agent, program));
    }
  for (int i = 0; i < 3; i++)
    {
      self->streams[i] = ends[i][i == STDIN_FILENO];
      fcntl (self->streams[i], F_SETFL, O_NONBLOCK);
      close (ends[i][i != STDIN_FILENO]);
    }
  return self->pid > 0;
}

static void
feed_command (Session *self)
{
  while (self->heard.size >= PLB_SHELL_HEADER_SIZE
         && self->heard.size - PLB_SHELL_HEADER_SIZE >= plb_load_le (self->heard.data + 1, 4))
    {
      size_t size = (size_t) plb_load_le (self->heard.data + 1, 4);

      if (self->heard.data[0] == PLB_SHELL_STDIN)
        plb_buffer_put (&self->to_command, self->heard.data + PLB_SHELL_HEADER_SIZE, size);
      self->closes_stdin |= self->heard.data[0] == PLB_SHELL_CLOSE_STDIN;
      plb_buffer_consume (&self->heard, PLB_SHELL_HEADER_SIZE + size);
    }
  if (!give (self->streams[STDIN_FILENO], &self->to_command))
    plb_buffer_reset (&self->to_command);
  if (self->closes_stdin && self->to_command.size == 0)
    plb_close (&self->streams[STDIN_FILENO]);
}

/* Returns: whether there was anything */
static bool
pass_on (Session *self, uint8_t id)
{
  PlbBuffer data = { 0 };
  ssize_t count = take (self->streams[id], &data);

  if (count == 0)
    plb_close (&self->streams[id]);
  if (count > 0)
    {
      plb_buffer_put (&self->to_host, &id, 1);
      put_sized (&self->to_host, &data);
    }
  plb_buffer_clear (&data);
  return count > 0;
}

/* Returns: false if the host went away before the command ended */
static bool
relay (Session *self, int signal_fd)
{
  while (waitpid (self->pid, &self->status, WNOHANG) == 0)
    {
      bool has_room = self->to_host.size < MAX_QUEUED;
      struct signalfd_siginfo info;

      feed_command (self);

      struct pollfd fds[] = {
        { self->to_command.size > 0 ? self->streams[PLB_SHELL_STDIN] : -1, POLLOUT },
        { has_room ? self->streams[PLB_SHELL_STDOUT] : -1, POLLIN },
        { has_room ? self->streams[PLB_SHELL_STDERR] : -1, POLLIN },
        { self->fd, (short) ((self->to_command.size < MAX_QUEUED ? POLLIN : 0)
                             | (self->to_host.size > 0 ? POLLOUT : 0)) },
        { signal_fd, POLLIN },
      };
      poll (fds, PLB_COUNT (fds), -1);
      for (uint8_t id = PLB_SHELL_STDOUT; id <= (uint8_t) PLB_SHELL_STDERR; id++)
        if (fds[id].revents != 0)
          pass_on (self, id);
      if (((fds[3].revents & ~POLLOUT) != 0 && take (self->fd, &self->heard) == 0)
          || !give (self->fd, &self->to_host) || self->heard.size > PLB_SERVER_MAX_WORDS_SIZE
          || (fds[4].revents != 0 && read (signal_fd, &info, sizeof info) < 0))
        return false;
    }
  return true;
}

static void
finish (Session *self)
{
  uint8_t end[]
      = { PLB_SHELL_EXIT,
          1,
          0,
          0,
          0,
          (uint8_t) (WIFEXITED (self->status) ? WEXITSTATUS (self->status) : 128 + WTERMSIG (self->status)) };

  for (uint8_t id = PLB_SHELL_STDOUT; id <= (uint8_t) PLB_SHELL_STDERR; id++)
    while (self->streams[id] >= 0 && pass_on (self, id) && flush (self))
      continue;
  plb_buffer_put (&self->to_host, end, sizeof end);
  /* Closing with a heartbeat unread would reset the connection, and the host would lose the last bytes. */
  if (flush (self) && shutdown (self->fd, SHUT_WR) == 0)
    while (await (self->fd, POLLIN, PATIENCE_MS) && take (self->fd, &self->heard) != 0)
      plb_buffer_reset (&self->heard);
}

void
plb_session_run (int fd, const char *agent, char *const *program)
{
  Session self = { fd };
  sigset_t set;

  setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  setsockopt (fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){ LINK_TIMEOUT_MS }, sizeof (int));
  setsockopt (fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ LINK_TIMEOUT_MS / 1000 }, sizeof (int));
  setsockopt (fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof (int));
  sigemptyset (&set);
  sigaddset (&set, SIGCHLD);
  sigprocmask (SIG_BLOCK, &set, NULL);

  char **argv = welcome (&self, agent, program) ? read_command (&self) : NULL;
  if (argv == NULL || !start (&self, argv, agent, program))
    return;
  if (relay (&self, signalfd (-1, &set, SFD_CLOEXEC)))
    finish (&self);
  else
    kill (self.pid, SIGHUP);
}
