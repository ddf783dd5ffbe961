#include "core/server.h"

#include "core/console.h"
#include "core/files.h"
#include "core/gate.h"
#include "format/serving.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define CONFIG_FILE "address"
#define SECRET_SIZE 16
#define BACKLOG 512
#define STOP_TRIES 500
#define STOP_PAUSE_US 10000

typedef struct
{
  char ip[INET6_ADDRSTRLEN];
  int port;
  union
  {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  };
} Address;

static bool
resolve (Address *self, const PlbOptions *options)
{
  const char *saved = plb_file_take (plb_home_open (CONFIG_FILE, O_RDONLY), NULL);
  const char *space = saved != NULL ? strchr (saved, ' ') : NULL;
  const char *ip = options->address;

  *self = (Address){ "127.0.0.1", PLB_SERVER_PORT };
  if (space != NULL)
    {
      snprintf (self->ip, sizeof self->ip, "%.*s", (int) (space - saved), saved);
      self->port = (uint16_t) strtol (space, NULL, 10);
    }
  if (ip != NULL)
    snprintf (self->ip, sizeof self->ip, "%s", strcmp (ip, "localhost") == 0 ? "127.0.0.1" : ip);
  if (options->port >= 0)
    self->port = (int) options->port;

  /* The port is at the same place in both. */
  self->v4.sin_port = htons ((uint16_t) self->port);
  self->any.sa_family = strchr (self->ip, ':') != NULL ? AF_INET6 : AF_INET;
  if (inet_pton (self->any.sa_family, self->ip,
                 self->any.sa_family == AF_INET ? (void *) &self->v4.sin_addr : (void *) &self->v6.sin6_addr)
      == 1)
    return true;
  plb_complain (0, "--server-ip takes one of this device's addresses, or 0.0.0.0 for all, not “%s”.",
                ip != NULL ? ip : self->ip);
  return false;
}

static int
fail_without_home (void)
{
  return plb_complain (1, "The agent has no folder to keep its state in: %s. Set HOME to a writable one.",
                       strerror (errno));
}

int
plb_server_configure (const PlbOptions *options)
{
  Address address;

  if (!resolve (&address, options))
    return PLB_EXIT_USAGE;
  if (options->address != NULL || options->port >= 0)
    {
      int fd = plb_home_open (CONFIG_FILE, O_WRONLY | O_CREAT | O_TRUNC);

      if (fd < 0 || dprintf (fd, "%s %d\n", address.ip, address.port) < 0 || close (fd) != 0)
        return fail_without_home ();
    }
  printf ("A server will listen on %s, port %d. --server-ip and --port change that.\n", address.ip,
          address.port);
  return 0;
}

/* A server locks the byte of the state file that has its port's number, so a pid that has been reused is
 * never taken for it. @port: -1 for any. Returns: its pid, 0 if there is none, or -1 if it is in another pid
 * namespace */
static int
find_server (int state_fd, int port)
{
  struct flock range
      = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = PLB_MAX (port, 0), .l_len = port >= 0 };

  if (state_fd < 0 || fcntl (state_fd, F_GETLK, &range) != 0 || range.l_type == F_UNLCK)
    return 0;
  return range.l_pid > 0 ? range.l_pid : -1;
}

/* One that init started has no HOME, and so its state is in another place. */
int
plb_server_stop (const PlbOptions *options)
{
  bool has_found = false;

  for (int place = 0; place < PLB_N_HOMES; place++)
    {
      int fd = plb_home_open_at (place, PLB_SERVER_STATE_FILE, O_RDONLY);
      int pid;

      for (int i = 0; (pid = find_server (fd, (int) options->port)) > 0 && i < STOP_TRIES; i++)
        {
          has_found = true;
          kill (pid, SIGTERM);
          usleep (STOP_PAUSE_US);
        }
      plb_close (&fd);
      if (pid != 0)
        return plb_complain (1, "The agent server, process %d, does not stop. End it with kill -9.", pid);
    }
  return puts (has_found           ? "The agent server has stopped."
               : options->port < 0 ? "No agent server is running for this user."
                                   : "This user has no agent server on that port.")
         < 0;
}

static int
listen_on (const struct sockaddr *address, socklen_t size)
{
  int fd = socket (address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

  if (fd >= 0
      && (setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)) != 0
          || bind (fd, address, size) != 0 || listen (fd, BACKLOG) != 0))
    {
      int error = errno;

      plb_close (&fd);
      errno = error;
    }
  return fd;
}

static char *
make_secret (void)
{
  char *text = plb_alloc (2 * SECRET_SIZE + 1);
  uint8_t bytes[SECRET_SIZE];

  plb_gate_draw (bytes, sizeof bytes);
  for (size_t i = 0; i < sizeof bytes; i++)
    snprintf (text + 2 * i, 3, "%02x", bytes[i]);
  return text;
}

/* `ps e` shows the environment that a process began with, and programs would inherit it. */
static char *
take_token (void)
{
  char *value = getenv (PLB_TOKEN_VARIABLE);
  char *token = value != NULL && *value != '\0' ? plb_checked (strdup (value)) : NULL;

  if (value != NULL)
    memset (value, 0, strlen (value));
  unsetenv (PLB_TOKEN_VARIABLE);
  return token;
}

static void
announce (const Address *address, const PlbGate *gate, bool shows_token)
{
  bool is_v6 = address->any.sa_family == AF_INET6;

  printf ("Listening on %s%s%s:%d\n", is_v6 ? "[" : "", address->ip, is_v6 ? "]" : "",
          ntohs (address->v4.sin_port));
  if (shows_token)
    printf ("Token: %s\n", gate->token);
  if (strncmp (address->ip, "127.", 4) == 0 || strcmp (address->ip, "::1") == 0)
    puts ("That is this device alone, and adb. For other computers, add --server-ip.");
  else
    puts ("The stream is not encrypted. On a network that you do not trust, use adb or ssh.");
  if (gate->local_fd < 0)
    puts ("Another server has the socket for adb, so this one will not appear by itself.");
  if (gate->program != NULL)
    printf ("Waiting for Plumbline's window, or plumbline-cli, to connect and launch %s.\n",
            gate->program[0]);
  fflush (stdout);
}

/* Tells the parent, which then returns to the shell. */
static void
detach (int ready_fd)
{
  int null_fd = open ("/dev/null", O_RDWR);

  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    dup2 (null_fd, fd);
  if (null_fd > STDERR_FILENO)
    close (null_fd);
  plb_write_all (ready_fd, "", 1);
  close (ready_fd);
}

/* @token: (nullable). @ready_fd: -1 in the foreground */
static int
run (Address *address, char *const *program, const char *token, int ready_fd)
{
  struct sockaddr_un local = { AF_UNIX, "\0" PLB_SERVER_SOCKET };
  int state_fd = plb_home_open (PLB_SERVER_STATE_FILE, O_RDWR | O_CREAT);
  PlbGate gate = { .program = program };

  if (state_fd < 0)
    return fail_without_home ();
  if (find_server (state_fd, address->port) != 0)
    return plb_complain (
        1,
        "An agent server is already running on port %d. End it with --stop-server, or choose another --port.",
        address->port);
  if ((gate.network_fd = listen_on (&address->any, sizeof address->v6)) < 0)
    return plb_complain (1, "Cannot listen on %s, port %d: %s. %s", address->ip, address->port,
                         strerror (errno),
                         errno == EADDRNOTAVAIL ? "Give one of this device's addresses with --server-ip."
                                                : "Choose another --port.");
  getsockname (gate.network_fd, &address->any, &(socklen_t){ sizeof address->v6 });
  fcntl (state_fd, F_SETLK,
         &(struct flock){
             .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = ntohs (address->v4.sin_port), .l_len = 1 });
  gate.local_fd = listen_on ((struct sockaddr *) &local,
                             offsetof (struct sockaddr_un, sun_path) + sizeof PLB_SERVER_SOCKET);

  char *made_token = token == NULL ? make_secret () : NULL;
  char *ticket = make_secret ();
  gate.token = token != NULL ? token : made_token;
  gate.ticket = ticket;
  if (gate.local_fd >= 0 && (ftruncate (state_fd, 0) != 0 || dprintf (state_fd, "%s\n", ticket) < 0))
    plb_close (&gate.local_fd);

  announce (address, &gate, token == NULL);
  if (ready_fd >= 0)
    detach (ready_fd);
  plb_gate_run (&gate);
  free (made_token);
  free (ticket);
  /* The lock goes last, so that the port is free once a stop has returned. */
  close (gate.network_fd);

  bool failed = gate.local_fd >= 0 && ftruncate (state_fd, 0) != 0;
  plb_close (&gate.local_fd);
  return failed;
}

int
plb_server_start (const PlbOptions *options)
{
  Address address;
  int ready[2] = { -1, -1 };
  char byte;

  if (!resolve (&address, options))
    return PLB_EXIT_USAGE;

  char *token = take_token ();
  int pid = options->mode == PLB_MODE_WAIT ? 0 : pipe2 (ready, O_CLOEXEC) == 0 ? fork () : -1;
  int status;
  if (pid < 0)
    status = plb_complain (1, "Could not start the server: %s.", strerror (errno));
  else if (pid > 0)
    {
      close (ready[1]);
      status = read (ready[0], &byte, 1) != 1;
    }
  else
    {
      plb_close (&ready[0]);
      if (ready[1] >= 0)
        setsid ();
      status = run (&address, options->program, token, ready[1]);
    }
  free (token);
  return status;
}
