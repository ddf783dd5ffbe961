/* The devices that the user added, in a file that the app and the command line share. Any thread may call
 * these. Every PlbDeviceMonitor follows the file. */
#pragma once

#include "device/monitor.h"

/* Blocks. Reaches @id ("adb:…", "ssh:…", "tcp:…", or a whole adb server as "server:HOST[:PORT]") and, if that
 * works, remembers it with its token. @reach: (nullable). Returns: (transfer full) (nullable): its id in full
 */
char *plb_saved_add (const char *id, const PlbReach *reach, GCancellable *cancellable, GError **error);
/* Blocks. Pairs for wireless debugging, which the device and the adb key then remember. @address: HOST:PORT
 */
gboolean plb_saved_pair (const char *address, const char *code, GCancellable *cancellable, GError **error);
/* Remembers @id, which is in full, untried. @token: (nullable) */
gboolean plb_saved_remember (const char *id, const char *token, GError **error);
gboolean plb_saved_forget (const char *id, GError **error);

/* These return (transfer full). */
char *plb_saved_dup_path (void);
/* Returns: their ids, oldest first; none, with @error set, from a damaged file */
GStrv plb_saved_list (GError **error);
/* Returns: (nullable): the entry that @device is listed for, to forget it by */
char *plb_saved_dup_entry (PlbDevice *device);
/* Returns: (nullable) */
char *plb_saved_dup_token (const char *id);
