#include "device/pipe.h"

G_DEFINE_ABSTRACT_TYPE (PlbPipe, plb_pipe, G_TYPE_OBJECT)

static void
plb_pipe_class_init (PlbPipeClass *klass)
{
}

static void
plb_pipe_init (PlbPipe *self)
{
}

gssize
plb_pipe_read (PlbPipe *self, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
               GError **error)
{
  g_return_val_if_fail (size > 0 && timeout_ms >= 0, -1);

  return PLB_PIPE_GET_CLASS (self)->read (self, buffer, size, timeout_ms, cancellable, error);
}

gboolean
plb_pipe_write (PlbPipe *self, const void *data, gsize size, GCancellable *cancellable, GError **error)
{
  return PLB_PIPE_GET_CLASS (self)->write (self, data, size, cancellable, error);
}

char *
plb_pipe_dup_stderr (PlbPipe *self)
{
  return PLB_PIPE_GET_CLASS (self)->dup_stderr (self);
}

int
plb_pipe_get_exit_status (PlbPipe *self)
{
  return PLB_PIPE_GET_CLASS (self)->get_exit_status (self);
}

void
plb_pipe_close_input (PlbPipe *self)
{
  PLB_PIPE_GET_CLASS (self)->close_input (self);
}
