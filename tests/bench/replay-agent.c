/* Stands in for the agent, and sends an hour of made-up data as fast as PLB_REPLAY_SPEED says (60 times real
 * time by default): 30 counters at 1 kHz, 1,000 slices and 100 log lines a second. */
#include <stdio.h>

#include "bench/synthesis.h"

#define SECONDS G_GINT64_CONSTANT (3600)

static void
take_request (const PlbRecord *record, void *action)
{
  if (record->kind == PLB_RECORD_REQUEST)
    *(gint64 *) action = record->request.action;
}

static gint64
read_action (void)
{
  static guint8 bytes[1 << 16];
  gint64 action = -1;
  PlbChunk chunk;

  for (gsize size = 0; size < sizeof bytes && fread (bytes + size++, 1, 1, stdin) == 1;)
    if (plb_chunk_parse (bytes, size, &chunk) == PLB_PARSE_OK)
      {
        plb_records_decode (chunk.payload, chunk.size, take_request, &action);
        break;
      }
  return action;
}

static gboolean
send (PlbBuffer *bytes)
{
  gboolean ok = fwrite (bytes->data, 1, bytes->size, stdout) == bytes->size && fflush (stdout) == 0;

  plb_buffer_clear (bytes);
  return ok;
}

typedef struct
{
  gint64 start_us;
  double length_us;
} Pace;

static gboolean
send_when_due (const PlbChunk *chunk, double fraction, gpointer user_data, GError **error)
{
  const Pace *pace = user_data;
  gint64 early_us = pace->start_us + (gint64) (fraction * pace->length_us) - g_get_monotonic_time ();
  PlbBuffer bytes = { 0 };

  if (early_us > 0)
    g_usleep ((gulong) early_us);
  plb_chunk_write (&bytes, chunk);
  return send (&bytes);
}

int
main (void)
{
  const char *speed = g_getenv ("PLB_REPLAY_SPEED");
  Pace pace
      = { g_get_monotonic_time (), SECONDS * 1e6 / (speed != NULL ? g_ascii_strtod (speed, NULL) : 60) };
  Synthesis plan = { 30000 * SECONDS, 1000 * SECONDS, 100 * SECONDS, .n_tracks = 30, .n_slice_tracks = 2 };
  gint64 action = read_action ();
  PlbBuffer answer = { 0 };
  guint32 sequence = 0;

  plb_file_header_write (&answer);
  if (action == PLB_ACTION_RECORD)
    return send (&answer) && synthesis_run (&plan, send_when_due, &pace, NULL) ? 0 : 1;

  /* Enough for the default template to find something. */
  if (action == PLB_ACTION_LIST_COUNTERS)
    plb_record_write_chunk (
        &answer, 0, sequence++,
        &(PlbRecord){ PLB_RECORD_OFFER, .offer = { "cpu.usage", "CPU Usage", .available = 1 } });
  plb_record_write_chunk (&answer, 0, sequence, &(PlbRecord){ PLB_RECORD_END });
  return send (&answer) ? 0 : 1;
}
