/* Something that can run the agent. Any thread may use a device; calls that take a GCancellable block, so
 * make them from a worker. None waits without limit for a silent device. Errors name the cause and the fix.
 */
#pragma once

#include "device/pipe.h"

#define PLB_DEVICE_ERROR (plb_device_error_quark ())
GQuark plb_device_error_quark (void);

typedef enum
{
  PLB_DEVICE_ERROR_FAILED,
  PLB_DEVICE_ERROR_NOT_FOUND,
  PLB_DEVICE_ERROR_AMBIGUOUS, /* several devices are attached, and none was named */
  PLB_DEVICE_ERROR_NOT_READY,
  PLB_DEVICE_ERROR_NO_AGENT,
  PLB_DEVICE_ERROR_LINK_LOST,
  PLB_DEVICE_ERROR_STALLED,
  PLB_DEVICE_ERROR_REFUSED, /* the message is the device's own */
  PLB_DEVICE_ERROR_BAD_ID,  /* a usage error */
  PLB_DEVICE_ERROR_TOKEN,   /* an agent server's token is missing or wrong */
} PlbDeviceError;

typedef enum
{
  PLB_DEVICE_READY,
  PLB_DEVICE_CONNECTING,
  PLB_DEVICE_UNAUTHORIZED,
  PLB_DEVICE_OFFLINE,
  PLB_DEVICE_NO_PERMISSION,
  PLB_DEVICE_OTHER_MODE, /* recovery, bootloader, or a word we do not know */
} PlbDeviceState;

/* What a device says about itself once connected. */
typedef struct
{
  char *name;
  char *arch; /* aarch64, armv7 or x86_64: the agent that it runs */
  gboolean is_android;
  char *system;         /* "Android 15", "Linux 6.1.0" */
  gboolean has_journal; /* some capture's changes had not been undone */
  GStrv program;        /* nullable: the one program that an agent server launches, and all that it allows */
} PlbDeviceFacts;

#define PLB_LOCAL_DEVICE_ID "local"

#define PLB_TYPE_DEVICE (plb_device_get_type ())
G_DECLARE_DERIVABLE_TYPE (PlbDevice, plb_device, PLB, DEVICE, GObject)

struct _PlbDeviceClass
{
  GObjectClass parent_class;

  gboolean (*read_facts) (PlbDevice *self, PlbDeviceFacts *facts, GCancellable *cancellable, GError **error);
  char *(*install_agent) (PlbDevice *self, gboolean force, GCancellable *cancellable, GError **error);
  PlbPipe *(*spawn) (PlbDevice *self, const char *const *argv, GCancellable *cancellable, GError **error);
  /* Makes @path, in a folder that exists. PLB_DEVICE_ERROR_REFUSED if the device cannot write it. */
  gboolean (*push) (PlbDevice *self, GBytes *contents, const char *path, guint mode,
                    GCancellable *cancellable, GError **error);
};

/* A device's id, name and state never change: the monitor replaces the object instead. All strings are
 * (transfer none), and valid for as long as @self lives. */
const char *plb_device_get_id (PlbDevice *self);
const char *plb_device_get_name (PlbDevice *self);
/* Returns: how it is reached, for a subtitle: "USB (adb)" */
const char *plb_device_get_route (PlbDevice *self);
PlbDeviceState plb_device_get_state (PlbDevice *self);
/* Returns: adb's own word, for scripts: "device", "unauthorized", "no permissions"… */
const char *plb_device_get_state_word (PlbDevice *self);
/* Returns: (nullable): what the user should do when it is not ready: "Tap Allow on the device" */
const char *plb_device_get_remedy (PlbDevice *self);
/* Returns: (nullable): shell commands that carry out the remedy, to copy */
const char *plb_device_get_remedy_command (PlbDevice *self);
gboolean plb_device_is_local (PlbDevice *self);
/* Whether it is reached through adbd, as a phone is. */
gboolean plb_device_speaks_adb (PlbDevice *self);
/* Whether it stands for an added device that could not be reached; its remedy then tells why. */
gboolean plb_device_is_absent (PlbDevice *self);

/* Asks the device on the first call, and remembers. That also undoes what a capture that died had changed.
 * Returns: (transfer none) (nullable) */
const PlbDeviceFacts *plb_device_connect (PlbDevice *self, GCancellable *cancellable, GError **error);
/* Copies the right agent over unless the device's copy is the same.
 * Returns: (transfer full) (nullable): its path on the device */
char *plb_device_install_agent (PlbDevice *self, GCancellable *cancellable, GError **error);
/* The same, whether or not it is. */
char *plb_device_reinstall_agent (PlbDevice *self, GCancellable *cancellable, GError **error);
/* Copies the program at @path on this computer into a folder beside the agent, unless the same one is there.
 * Returns: (transfer full) (nullable): its path on the device */
char *plb_device_install_program (PlbDevice *self, const char *path, GCancellable *cancellable,
                                  GError **error);
/* Starts a program; each word of @argv reaches it intact. Returns: (transfer full) (nullable) */
PlbPipe *plb_device_spawn (PlbDevice *self, const char *const *argv, GCancellable *cancellable,
                           GError **error);
