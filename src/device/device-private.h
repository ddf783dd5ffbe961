/* What the kinds of device share with each other, and with no other layer. */
#pragma once

#include "adb/listing.h"
#include "adb/shell.h"
#include "device/device.h"

/* Call once, before the device is shared. */
void plb_device_describe (PlbDevice *self, const char *id, const char *name, const char *route,
                          const char *state_word);
/* Likewise. Tells one connection to a device, or one run of its server, from the next. */
void plb_device_set_incarnation (PlbDevice *self, guint64 incarnation);
/* Whether one can stand in for the other in a list. */
gboolean plb_device_equal (PlbDevice *a, PlbDevice *b);
/* Fails with the remedy unless the device is ready. */
gboolean plb_device_check_ready (PlbDevice *self, GError **error);

/* PlbDeviceClass's methods for a device whose spawn can run `sh`. */
gboolean plb_shell_read_facts (PlbDevice *device, PlbDeviceFacts *facts, GCancellable *cancellable,
                               GError **error);
char *plb_shell_install_agent (PlbDevice *device, gboolean force, GCancellable *cancellable, GError **error);
gboolean plb_shell_push (PlbDevice *device, GBytes *contents, const char *path, guint mode,
                         GCancellable *cancellable, GError **error);
/* Makes @path and its folder, unless the same file is there. */
gboolean plb_shell_install_file (PlbDevice *device, GBytes *contents, const char *path,
                                 GCancellable *cancellable, GError **error);

/* Tells whether a process that has ended was in truth a link that broke, and then fails. */
typedef gboolean (*PlbEndCheck) (PlbDevice *device, PlbPipe *pipe, GError **error);
/* Runs @argv on this computer. @check_end: (nullable). Returns: (transfer full) (nullable) */
PlbPipe *plb_process_pipe_new (PlbDevice *device, const char *const *argv, PlbEndCheck check_end,
                               GError **error);
/* Sets @error to @cause, a PLB_ADB_ERROR, in the user's terms. */
typedef void (*PlbExplainFunc) (PlbDevice *device, const GError *cause, GCancellable *cancellable,
                                GError **error);
/* Takes @shell. Returns: (transfer full) */
PlbPipe *plb_shell_pipe_new (PlbDevice *device, PlbAdbShell *shell, PlbExplainFunc explain);

/* These return (transfer full). */
PlbDevice *plb_local_device_new (void);
/* One that is not ready. @name: (nullable). @why: (nullable): in place of the state's own remedy */
PlbDevice *plb_absent_device_new (const char *id, const char *name, const char *state_word, const char *why);
PlbDevice *plb_adb_device_new (const char *id, const PlbAdbTarget *target, const PlbAdbEntry *entry);
/* @server: (nullable): as in a PlbAdbTarget. @entries: (element-type PlbAdbEntry): what it lists.
 * Returns: (element-type PlbDevice) */
GPtrArray *plb_adb_devices_new (const char *server, GPtrArray *entries);

/* Returns: (transfer none) (nullable) */
const PlbAdbTarget *plb_device_get_adb_target (PlbDevice *self);

/* Takes the kernel's name for a machine or Android's for an ABI.
 * Returns: (nullable): the architecture of the agent that runs there */
const char *plb_agent_arch_for (const char *machine);
/* Returns: (transfer full) (nullable): the path of the agent for @arch on this computer */
char *plb_agent_find (const char *arch, GError **error);
/* The same for a file of device-agent/layers, such as PLB_VULKAN_LAYER. */
char *plb_layer_find (const char *name, gboolean is_android, const char *arch, GError **error);
/* Returns: (transfer full) (nullable): where the layers and what goes with them are kept on @device */
char *plb_layers_find_folder (PlbDevice *device, GCancellable *cancellable, GError **error);
/* As plb_device_install_layer(), given that @folder. */
char *plb_layers_install_into (PlbDevice *device, const char *folder, const char *name, const char *arch,
                               GCancellable *cancellable, GError **error);
