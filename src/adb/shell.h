/* A command in a device's shell, through version 2 of the shell protocol (Android 7 and later): binary-safe,
 * with stderr apart and an exit status. One thread may read while another writes. */
#pragma once

#include "adb/server.h"

typedef struct PlbAdbShell PlbAdbShell;

/* Returns: (transfer full): @argv as a line that `sh` splits into those same words, quoted only where needed
 */
char *plb_adb_quote (const char *const *argv);
/* Splits @line as `sh` would, but with no expansion and no comments. Returns: (transfer full) (nullable) */
GStrv plb_adb_split (const char *line, GError **error);

/* Blocks. @command is handed to `sh -c` as it is. Returns: (transfer full) (nullable) */
PlbAdbShell *plb_adb_shell_open (const PlbAdbTarget *target, const char *command, GCancellable *cancellable,
                                 GError **error);
/* Takes @socket, on which the protocol has begun. Returns: (transfer full) */
PlbAdbShell *plb_adb_shell_new (GSocket *socket);
/* adbd then closes the command's streams and sends it SIGHUP. */
void plb_adb_shell_free (PlbAdbShell *self);

/* Waits up to @timeout_ms for stdout. Returns: the number of bytes; 0 once the command has ended; -1 with
 * @error set, which is PLB_ADB_ERROR_CLOSED when the link broke first */
gssize plb_adb_shell_read (PlbAdbShell *self, void *buffer, gsize size, int timeout_ms,
                           GCancellable *cancellable, GError **error);
gboolean plb_adb_shell_write (PlbAdbShell *self, const void *data, gsize size, GCancellable *cancellable,
                              GError **error);
void plb_adb_shell_close_stdin (PlbAdbShell *self);

/* These two are for the reading thread. Returns: (transfer none): the first few kilobytes of stderr */
const GString *plb_adb_shell_get_stderr (PlbAdbShell *self);
/* Returns: the exit status, 128 + the signal that ended the command, or -1 before its end */
int plb_adb_shell_get_exit_status (PlbAdbShell *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbAdbShell, plb_adb_shell_free)
