/* One connection to the adb server, or one stream of a device. Every call blocks, for a limited time. One
 * thread may read while another writes.
 *
 * A request is a "string": four hexadecimal digits of length, then the bytes. The reply is OKAY, or FAIL and
 * a string. */
#pragma once

#include <gio/gio.h>

#define PLB_ADB_ERROR (plb_adb_error_quark ())
GQuark plb_adb_error_quark (void);

typedef enum
{
  PLB_ADB_ERROR_FAILED,
  PLB_ADB_ERROR_NO_SERVER, /* nothing listens at the address */
  PLB_ADB_ERROR_REFUSED,   /* a FAIL reply; the message is the other side's own */
  PLB_ADB_ERROR_CLOSED,
  PLB_ADB_ERROR_TIMED_OUT,
  PLB_ADB_ERROR_PROTOCOL,
  PLB_ADB_ERROR_NOT_FOUND,     /* no device is at that address or has that serial */
  PLB_ADB_ERROR_NO_PERMISSION, /* to open a USB device */
  PLB_ADB_ERROR_BUSY,          /* another program has claimed it */
  PLB_ADB_ERROR_UNAUTHORIZED,
} PlbAdbError;

/* How long the other side may stay silent when an answer is due. */
#define PLB_ADB_TIMEOUT_MS 5000

/* Returns: (transfer full): HOST:PORT, or a path */
char *plb_adb_address_to_string (GSocketConnectable *address);

/* Returns: the milliseconds until @deadline_us, by the monotonic clock; -1 for G_MAXINT64 */
int plb_adb_time_left (gint64 deadline_us);

/* To anything that listens. The error is GIO's own. Returns: (transfer full) (nullable): not blocking */
GSocket *plb_socket_connect (GSocketConnectable *address, GCancellable *cancellable, GError **error);
/* To an adb server. Returns: (transfer full) (nullable) */
GSocket *plb_adb_socket_open (GSocketConnectable *address, GCancellable *cancellable, GError **error);

/* Waits until there is something to read, or the connection has closed. A @timeout_ms of -1 is no limit. */
gboolean plb_adb_socket_wait (GSocket *socket, int timeout_ms, GCancellable *cancellable, GError **error);
/* Returns: the number of bytes, at least 1; or -1 with @error set, also when the connection has closed */
gssize plb_adb_socket_read_some (GSocket *socket, void *buffer, gsize size, int timeout_ms,
                                 GCancellable *cancellable, GError **error);
gboolean plb_adb_socket_read (GSocket *socket, void *buffer, gsize size, GCancellable *cancellable,
                              GError **error);
gboolean plb_adb_socket_write (GSocket *socket, const void *data, gsize size, GCancellable *cancellable,
                               GError **error);

/* Returns: (transfer full) (nullable): the bytes of the next string, which need not be UTF-8 */
char *plb_adb_socket_read_string (GSocket *socket, GCancellable *cancellable, GError **error);
/* Sends @request and reads its OKAY. */
gboolean plb_adb_socket_request (GSocket *socket, const char *request, GCancellable *cancellable,
                                 GError **error);

/* Sets @error to PLB_ADB_ERROR_PROTOCOL. Returns: FALSE */
gboolean plb_adb_fail_protocol (GError **error);
/* Sets @error to PLB_ADB_ERROR_TIMED_OUT. Returns: FALSE */
gboolean plb_adb_fail_timed_out (GError **error);
/* Sets @error to PLB_ADB_ERROR_REFUSED with the other side's @reason. Returns: FALSE */
gboolean plb_adb_fail_refused (GError **error, const char *reason);
