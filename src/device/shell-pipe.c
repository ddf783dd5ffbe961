/* A pipe in adb's shell protocol, which the agent server speaks too. */

#include "device/device-private.h"

#define PLB_TYPE_SHELL_PIPE (plb_shell_pipe_get_type ())
G_DECLARE_FINAL_TYPE (PlbShellPipe, plb_shell_pipe, PLB, SHELL_PIPE, PlbPipe)

struct _PlbShellPipe
{
  PlbPipe parent_instance;
  PlbDevice *device;
  PlbAdbShell *shell;
  PlbExplainFunc explain;
};

G_DEFINE_FINAL_TYPE (PlbShellPipe, plb_shell_pipe, PLB_TYPE_PIPE)

static gssize
plb_shell_pipe_read (PlbPipe *pipe, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                     GError **error)
{
  PlbShellPipe *self = PLB_SHELL_PIPE (pipe);
  g_autoptr (GError) cause = NULL;
  gssize count = plb_adb_shell_read (self->shell, buffer, size, timeout_ms, cancellable, &cause);

  if (count < 0)
    self->explain (self->device, cause, cancellable, error);
  return count;
}

static gboolean
plb_shell_pipe_write (PlbPipe *pipe, const void *data, gsize size, GCancellable *cancellable, GError **error)
{
  PlbShellPipe *self = PLB_SHELL_PIPE (pipe);
  g_autoptr (GError) cause = NULL;

  if (plb_adb_shell_write (self->shell, data, size, cancellable, &cause))
    return TRUE;
  if (error != NULL)
    self->explain (self->device, cause, cancellable, error);
  return FALSE;
}

static void
plb_shell_pipe_close_input (PlbPipe *pipe)
{
  plb_adb_shell_close_stdin (PLB_SHELL_PIPE (pipe)->shell);
}

static char *
plb_shell_pipe_dup_stderr (PlbPipe *pipe)
{
  const GString *text = plb_adb_shell_get_stderr (PLB_SHELL_PIPE (pipe)->shell);

  return g_utf8_make_valid (text->str, text->len);
}

static int
plb_shell_pipe_get_exit_status (PlbPipe *pipe)
{
  return plb_adb_shell_get_exit_status (PLB_SHELL_PIPE (pipe)->shell);
}

static void
plb_shell_pipe_finalize (GObject *object)
{
  PlbShellPipe *self = PLB_SHELL_PIPE (object);

  plb_adb_shell_free (self->shell);
  g_object_unref (self->device);
  G_OBJECT_CLASS (plb_shell_pipe_parent_class)->finalize (object);
}

static void
plb_shell_pipe_class_init (PlbShellPipeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_shell_pipe_finalize;
  PLB_PIPE_CLASS (klass)->read = plb_shell_pipe_read;
  PLB_PIPE_CLASS (klass)->write = plb_shell_pipe_write;
  PLB_PIPE_CLASS (klass)->close_input = plb_shell_pipe_close_input;
  PLB_PIPE_CLASS (klass)->dup_stderr = plb_shell_pipe_dup_stderr;
  PLB_PIPE_CLASS (klass)->get_exit_status = plb_shell_pipe_get_exit_status;
}

static void
plb_shell_pipe_init (PlbShellPipe *self)
{
}

PlbPipe *
plb_shell_pipe_new (PlbDevice *device, PlbAdbShell *shell, PlbExplainFunc explain)
{
  PlbShellPipe *self = g_object_new (PLB_TYPE_SHELL_PIPE, NULL);

  self->device = g_object_ref (device);
  self->shell = shell;
  self->explain = explain;
  return PLB_PIPE (self);
}
