/* A pipe to a child of this process: an agent, or the ssh that carries one. */

#include "config.h"

#include "device/device-private.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_STDERR 8192
#define WRITE_TIMEOUT_S 20
/* Between a process closing its stdout and its status being known. */
#define EXIT_TIMEOUT_US (2 * G_TIME_SPAN_SECOND)

#define PLB_TYPE_PROCESS_PIPE (plb_process_pipe_get_type ())
G_DECLARE_FINAL_TYPE (PlbProcessPipe, plb_process_pipe, PLB, PROCESS_PIPE, PlbPipe)

struct _PlbProcessPipe
{
  PlbPipe parent_instance;
  PlbDevice *device;
  PlbEndCheck check_end;
  GSubprocess *process;
  GSocket *input; /* a socket, since writing to one need not raise SIGPIPE */
  int stdout_fd;  /* both belong to the process object */
  int stderr_fd;  /* -1 after its end */
  GString *stderr_text;
};

G_DEFINE_FINAL_TYPE (PlbProcessPipe, plb_process_pipe, PLB_TYPE_PIPE)

static void
read_stderr (PlbProcessPipe *self)
{
  char text[MAX_STDERR];
  gssize count = read (self->stderr_fd, text, sizeof text);

  if (count > 0)
    g_string_append_len (self->stderr_text, text, MIN ((gsize) count, MAX_STDERR - self->stderr_text->len));
  else if (count == 0 || errno != EINTR)
    self->stderr_fd = -1;
}

static gssize
plb_process_pipe_read (PlbPipe *pipe, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                       GError **error)
{
  PlbProcessPipe *self = PLB_PROCESS_PIPE (pipe);
  gint64 deadline = g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      GPollFD fds[] = { { self->stdout_fd, G_IO_IN }, { self->stderr_fd, G_IO_IN }, { -1 } };
      gint64 left = deadline - g_get_monotonic_time ();
      gboolean is_cancellable = g_cancellable_make_pollfd (cancellable, &fds[2]);
      int n_ready = g_poll (fds, G_N_ELEMENTS (fds), MAX (left, 0) / G_TIME_SPAN_MILLISECOND);

      if (is_cancellable)
        g_cancellable_release_fd (cancellable);
      if (fds[1].revents != 0)
        read_stderr (self);
      if (fds[0].revents != 0)
        {
          gssize count = read (self->stdout_fd, buffer, size);

          if (count > 0)
            return count;
          if (count == 0 || errno != EINTR)
            return self->check_end == NULL || self->check_end (self->device, pipe, error) ? 0 : -1;
        }
      else if (n_ready == 0 || left < 0)
        {
          g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                       _ ("%s does not answer. Check that it is awake and can be reached."),
                       plb_device_get_name (self->device));
          break;
        }
    }
  return -1;
}

static gboolean
plb_process_pipe_write (PlbPipe *pipe, const void *data, gsize size, GCancellable *cancellable,
                        GError **error)
{
  PlbProcessPipe *self = PLB_PROCESS_PIPE (pipe);

  for (gsize done = 0; done < size;)
    {
      gssize count = g_socket_send (self->input, (const char *) data + done, size - done, cancellable, error);

      if (count < 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

static void
plb_process_pipe_close_input (PlbPipe *pipe)
{
  g_socket_shutdown (PLB_PROCESS_PIPE (pipe)->input, FALSE, TRUE, NULL);
}

static char *
plb_process_pipe_dup_stderr (PlbPipe *pipe)
{
  PlbProcessPipe *self = PLB_PROCESS_PIPE (pipe);
  GPollFD fd = { self->stderr_fd, G_IO_IN };

  if (self->stderr_fd >= 0 && g_poll (&fd, 1, 0) > 0)
    read_stderr (self);
  return g_utf8_make_valid (self->stderr_text->str, self->stderr_text->len);
}

static int
plb_process_pipe_get_exit_status (PlbPipe *pipe)
{
  GSubprocess *process = PLB_PROCESS_PIPE (pipe)->process;
  gint64 deadline = g_get_monotonic_time () + EXIT_TIMEOUT_US;

  /* GLib's own thread reaps the process, and g_subprocess_wait() has no time limit. */
  while (g_subprocess_get_identifier (process) != NULL)
    {
      if (g_get_monotonic_time () > deadline)
        return -1;
      g_usleep (G_TIME_SPAN_MILLISECOND);
    }
  g_subprocess_wait (process, NULL, NULL);
  return g_subprocess_get_if_signaled (process) ? 128 + g_subprocess_get_term_sig (process)
                                                : g_subprocess_get_exit_status (process);
}

static void
plb_process_pipe_finalize (GObject *object)
{
  PlbProcessPipe *self = PLB_PROCESS_PIPE (object);

  g_clear_object (&self->device);
  g_clear_object (&self->input);
  if (self->process != NULL)
    {
      /* The process object lives until its child ends, which a child that is writing never would. */
      g_input_stream_close (g_subprocess_get_stdout_pipe (self->process), NULL, NULL);
      g_input_stream_close (g_subprocess_get_stderr_pipe (self->process), NULL, NULL);
      g_object_unref (self->process);
    }
  g_string_free (self->stderr_text, TRUE);
  G_OBJECT_CLASS (plb_process_pipe_parent_class)->finalize (object);
}

static void
plb_process_pipe_class_init (PlbProcessPipeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_process_pipe_finalize;
  PLB_PIPE_CLASS (klass)->read = plb_process_pipe_read;
  PLB_PIPE_CLASS (klass)->write = plb_process_pipe_write;
  PLB_PIPE_CLASS (klass)->close_input = plb_process_pipe_close_input;
  PLB_PIPE_CLASS (klass)->dup_stderr = plb_process_pipe_dup_stderr;
  PLB_PIPE_CLASS (klass)->get_exit_status = plb_process_pipe_get_exit_status;
}

static void
plb_process_pipe_init (PlbProcessPipe *self)
{
  self->stderr_text = g_string_new (NULL);
}

/* The terminal's Ctrl-C must reach the host alone, which then stops the agent in good order. */
static void
leave_process_group (gpointer unused)
{
  setpgid (0, 0);
}

static int
get_fd (GInputStream *stream)
{
  return g_file_descriptor_based_get_fd (G_FILE_DESCRIPTOR_BASED (stream));
}

PlbPipe *
plb_process_pipe_new (PlbDevice *device, const char *const *argv, PlbEndCheck check_end, GError **error)
{
  g_autoptr (PlbProcessPipe) pipe = g_object_new (PLB_TYPE_PROCESS_PIPE, NULL);
  g_autoptr (GSubprocessLauncher) launcher
      = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, _ ("Could not make a pipe: %s"),
                   g_strerror (errno));
      return NULL;
    }
  pipe->device = g_object_ref (device);
  pipe->check_end = check_end;
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_set_child_setup (launcher, leave_process_group, NULL, NULL);
  pipe->input = g_socket_new_from_fd (ends[0], error);
  if (pipe->input == NULL)
    {
      close (ends[0]);
      return NULL;
    }
  g_socket_set_timeout (pipe->input, WRITE_TIMEOUT_S);

  pipe->process = g_subprocess_launcher_spawnv (launcher, argv, error);
  if (pipe->process == NULL)
    return NULL;
  pipe->stdout_fd = get_fd (g_subprocess_get_stdout_pipe (pipe->process));
  pipe->stderr_fd = get_fd (g_subprocess_get_stderr_pipe (pipe->process));
  return PLB_PIPE (g_steal_pointer (&pipe));
}
