/* From a new wire to a device that takes streams. */
#pragma once

#include "adb/wire.h"

/* What to do about a device that does not know this computer. */
typedef struct
{
  int patience_ms; /* for the user to tap Allow; with 0 the device is not made to ask */
  void (*on_waiting) (gpointer user_data); /* nullable */
  gpointer user_data;
} PlbAdbConsent;

typedef struct
{
  guint32 max_payload;
  char *model; /* nullable */
} PlbAdbBanner;

/* Blocks, for 8 seconds at most unless it waits for the user. Errors are in the user's terms, with @name for
 * the device: PLB_ADB_ERROR_UNAUTHORIZED where tapping Allow would help, and otherwise FAILED. */
gboolean plb_adb_shake_hands (PlbAdbWire *wire, const char *name, const PlbAdbConsent *consent,
                              PlbAdbBanner *out, GCancellable *cancellable, GError **error);
