/* Running a command on a device to its end. */
#pragma once

#include "device/device.h"

/* Android's own tools give up after 10 seconds. */
#define PLB_COMMAND_TIMEOUT_S 20

#define PLB_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* The words after @script become its "$@", so that they stay text. */
#define PLB_SCRIPT(script, ...) PLB_ARGV ("sh", "-c", script, "sh", __VA_ARGS__)

typedef struct
{
  char *out; /* both are valid UTF-8 */
  char *err;
  GString *raw; /* stdout as it came */
  int status;
} PlbOutput;

/* Blocks. A command that ran and failed is not an error: see its status. Returns: (transfer full) (nullable)
 */
PlbOutput *plb_device_run (PlbDevice *device, const char *const *argv, int timeout_s,
                           GCancellable *cancellable, GError **error);
/* The same for a @program that is running already. */
PlbOutput *plb_pipe_finish (PlbPipe *pipe, const char *program, PlbDevice *device, int timeout_s,
                            GCancellable *cancellable, GError **error);
void plb_output_free (PlbOutput *self);

/* Returns: (transfer full): why the command failed, in its own words if it has any, without a Java stack */
char *plb_output_dup_complaint (const PlbOutput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbOutput, plb_output_free)
