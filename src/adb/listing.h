/* The devices that the adb server knows. */
#pragma once

#include "adb/socket.h"

typedef struct
{
  char *serial; /* byte for byte, so not always UTF-8 */
  char *state;  /* "device", "unauthorized", "no permissions"… */
  char *model;  /* nullable; with spaces for adb's underscores */
  gboolean is_usb;
  guint64 transport_id; /* 0 from an old server */
} PlbAdbEntry;

/* Takes the short form and the long one, and leaves out lines that are neither.
 * Returns: (transfer full) (element-type PlbAdbEntry) */
GPtrArray *plb_adb_parse_listing (const char *text);

/* Blocks. The first two arguments are plb_adb_server_connect()'s.
 * Returns: (transfer full) (nullable) (element-type PlbAdbEntry) */
GPtrArray *plb_adb_list_devices (const char *server, gboolean may_start, GCancellable *cancellable,
                                 GError **error);

/* Is called on the tracking thread with @entries (transfer none) (element-type PlbAdbEntry). */
typedef void (*PlbAdbListingFunc) (GPtrArray *entries, gpointer user_data);

/* Calls @func with all the devices, at once and after each change, until the server goes away or
 * @cancellable is cancelled. Always sets @error. */
void plb_adb_track_devices (const char *server, gboolean may_start, PlbAdbListingFunc func,
                            gpointer user_data, GCancellable *cancellable, GError **error);
