#include "config.h"

#include "adb/packet.h"

#include <glib/gi18n.h>

#define N_WORDS (PLB_ADB_HEADER_SIZE / 4)
/* A megabyte over poor Wi-Fi. */
#define PAYLOAD_PATIENCE_US (30 * G_USEC_PER_SEC)

gboolean
plb_adb_packet_send (PlbAdbWire *wire, PlbAdbPacket packet, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *bytes = g_malloc (PLB_ADB_HEADER_SIZE + packet.size);
  guint32 sum = 0;

  /* Only devices before Android 9 look at it. */
  for (guint32 i = 0; i < packet.size; i++)
    sum += bytes[PLB_ADB_HEADER_SIZE + i] = packet.payload[i];

  guint32 words[N_WORDS] = { packet.command, packet.arg0, packet.arg1, packet.size, sum, ~packet.command };
  for (int i = 0; i < N_WORDS; i++)
    words[i] = GUINT32_TO_LE (words[i]);
  memcpy (bytes, words, sizeof words);
  return wire->send (wire, bytes, PLB_ADB_HEADER_SIZE + packet.size, cancellable, error);
}

gboolean
plb_adb_packet_receive (PlbAdbWire *wire, PlbAdbPacket *out, guint8 *room, gint64 deadline_us,
                        GCancellable *cancellable, GError **error)
{
  guint32 words[N_WORDS] = { 0 };

  if (!wire->receive (wire, words, sizeof words, deadline_us, cancellable, error))
    return FALSE;
  for (int i = 0; i < N_WORDS; i++)
    words[i] = GUINT32_FROM_LE (words[i]);
  *out = (PlbAdbPacket){ words[0], words[1], words[2], words[3], room };

  if (words[5] != ~out->command)
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL, _ ("a packet has a bad magic number"));
  else if (out->size > PLB_ADB_MAX_PAYLOAD)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL, _ ("a packet is oversized, at %u bytes"),
                 out->size);
  else
    return out->size == 0
           || wire->receive (wire, room, out->size,
                             MIN (deadline_us, g_get_monotonic_time () + PAYLOAD_PATIENCE_US), cancellable,
                             error);
  return FALSE;
}
