/* The standard streams of a process on a device. One thread may read while another writes. */
#pragma once

#include <gio/gio.h>

#define PLB_TYPE_PIPE (plb_pipe_get_type ())
G_DECLARE_DERIVABLE_TYPE (PlbPipe, plb_pipe, PLB, PIPE, GObject)

struct _PlbPipeClass
{
  GObjectClass parent_class;

  gssize (*read) (PlbPipe *self, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                  GError **error);
  gboolean (*write) (PlbPipe *self, const void *data, gsize size, GCancellable *cancellable, GError **error);
  void (*close_input) (PlbPipe *self);
  char *(*dup_stderr) (PlbPipe *self);
  int (*get_exit_status) (PlbPipe *self);
};

/* Blocks until the process has written something to its stdout.
 * Returns: the number of bytes; 0 once the process has ended; -1 with @error set, which is
 * PLB_DEVICE_ERROR_LINK_LOST when the link broke first, and PLB_DEVICE_ERROR_STALLED after @timeout_ms */
gssize plb_pipe_read (PlbPipe *self, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                      GError **error);
/* Blocks until all of @data is on its way to the process's stdin. Never raises SIGPIPE. */
gboolean plb_pipe_write (PlbPipe *self, const void *data, gsize size, GCancellable *cancellable,
                         GError **error);
/* Ends the process's stdin. A failure shows in the next read. */
void plb_pipe_close_input (PlbPipe *self);
/* These two are for the reading thread, after the last read.
 * Returns: (transfer full): the first few kilobytes of the process's stderr, as valid UTF-8 */
char *plb_pipe_dup_stderr (PlbPipe *self);
/* Returns: the exit status, 128 + the signal that ended the process, or -1 when unknown */
int plb_pipe_get_exit_status (PlbPipe *self);

/* Dropping the last reference closes the pipe, which ends an agent. It does not wait for the process. */
