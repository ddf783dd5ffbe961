/* One of the device's own tracers, running under the agent's escort. However the host or the link ends, the
 * tool ends and its file is removed.
 *
 * A tool is the stream of its output. One thread must keep reading it, which also keeps it alive. */
#pragma once

#include "device/device.h"

typedef struct
{
  const char *const *argv;
  GBytes *input; /* nullable */
  /* Nullable. What the tool writes, instead of its stdout; the stream has it once the tool has ended. */
  const char *file;
  int patience_s; /* for how long it may be silent once stopped */
} PlbToolSpec;

#define PLB_TYPE_TOOL (plb_tool_get_type ())
G_DECLARE_FINAL_TYPE (PlbTool, plb_tool, PLB, TOOL, GInputStream)

/* Blocks. @agent: its path on the device. Returns: (transfer full) (nullable) */
PlbTool *plb_tool_start (PlbDevice *device, const char *agent, const PlbToolSpec *spec,
                         GCancellable *cancellable, GError **error);

/* Any thread may call these two. */
void plb_tool_stop (PlbTool *self);
gboolean plb_tool_is_stopping (PlbTool *self);

/* The rest is for the reading thread. */

/* @func is called from within a read, whenever nothing has come for a moment. */
void plb_tool_watch_silence (PlbTool *self, void (*func) (gpointer user_data), gpointer user_data);
/* In place of the spec's. */
void plb_tool_set_patience (PlbTool *self, int patience_s);
/* With a file, what the tool prints comes first, and must be read with this.
 * Returns: (transfer full) (nullable): the next line; NULL once the tool has ended, or with @error set */
char *plb_tool_read_line (PlbTool *self, GCancellable *cancellable, GError **error);
/* These two are for after the last read, as those of PlbPipe are. */
int plb_tool_get_exit_status (PlbTool *self);
char *plb_tool_dup_stderr (PlbTool *self);
