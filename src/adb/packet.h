/* The packets of adb's transport protocol: six little-endian words, then a payload. */
#pragma once

#include "adb/wire.h"

#define PLB_ADB_MAX_PAYLOAD (1u << 20)

typedef enum
{
  PLB_ADB_CNXN = 0x4e584e43,
  PLB_ADB_AUTH = 0x48545541,
  PLB_ADB_STLS = 0x534c5453,
  PLB_ADB_OPEN = 0x4e45504f,
  PLB_ADB_OKAY = 0x59414b4f,
  PLB_ADB_WRTE = 0x45545257,
  PLB_ADB_CLSE = 0x45534c43,
} PlbAdbCommand;

typedef struct
{
  guint32 command;
  guint32 arg0;
  guint32 arg1;
  guint32 size;
  const guint8 *payload; /* borrowed */
} PlbAdbPacket;

gboolean plb_adb_packet_send (PlbAdbWire *wire, PlbAdbPacket packet, GCancellable *cancellable,
                              GError **error);
/* Waits until @deadline_us for a header, and a short while at most for its payload, which goes into @room of
 * PLB_ADB_MAX_PAYLOAD bytes. The message of a PLB_ADB_ERROR_PROTOCOL is a clause that says what is wrong. */
gboolean plb_adb_packet_receive (PlbAdbWire *wire, PlbAdbPacket *out, guint8 *room, gint64 deadline_us,
                                 GCancellable *cancellable, GError **error);
