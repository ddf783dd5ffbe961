/* The packets of a Perfetto trace that come from the kernel and from Android's services. */
#pragma once

#include "exchange/builder/builder.h"
#include "exchange/walk/walk.h"

typedef struct PlbSystemReader PlbSystemReader;

/* Takes a time on one of Perfetto's built-in clocks to the builder's, as the snapshots so far allow. */
typedef gint64 (*PlbClockFunc) (guint clock_id, gint64 time_ns, gpointer user_data);

typedef struct
{
  guint32 sequence;
  gboolean clears_state; /* the sequence's interned data is void, before this packet's own */
  gboolean has_time;
  gint64 time_ns; /* on the builder's clock */
  /* The InternedData, undecoded; its size may be 0. */
  const guint8 *interned;
  gsize interned_size;
  /* The payload's field number in TracePacket, or 0 if the packet has none for this reader. */
  guint field;
  const guint8 *payload;
  gsize payload_size;
} PlbSystemPacket;

PlbSystemReader *plb_system_reader_new (PlbBuilder *builder, PlbClockFunc convert, gpointer user_data);
void plb_system_reader_free (PlbSystemReader *self);

/* Returns: whether TracePacket's @field is a payload for this reader */
gboolean plb_system_reader_wants (guint field);
/* Give it each packet that has such a payload, interned data or a cleared state.
 * Returns: FALSE if the payload is malformed */
gboolean plb_system_reader_take (PlbSystemReader *self, const PlbSystemPacket *packet);
/* For our own traces, which list their threads first: the next lifetime of @tid is @thread. */
void plb_system_reader_expect_thread (PlbSystemReader *self, int tid, guint32 thread);
/* Hands the builder whatever was waiting for more packets. */
void plb_system_reader_finish (PlbSystemReader *self);

/* @name: (nullable): the driver's. Returns: (transfer full): the id of that GPU counter's track */
char *plb_system_dup_gpu_counter_id (const char *name, guint32 number);
/* Both lists are of Perfetto's MeasureUnit. Returns: (transfer full): the unit of such a counter's track */
char *plb_system_dup_gpu_unit (const guint32 *numerators, gsize n_numerators, const guint32 *denominators,
                               gsize n_denominators);

typedef gboolean (*PlbPayloadFunc) (guint field, const guint8 *payload, gsize size, gpointer user_data);

/* Writes all that @walk has on the tracks of format/schedule.h, as a ProcessTree and FtraceEventBundles.
 * Their times are the capture's plus @offset_ns, and stand for CLOCK_BOOTTIME. Returns: FALSE if @func did,
 * which leaves @error alone, or with @error set */
gboolean plb_system_write_scheduling (PlbCapture *capture, PlbSliceWalk *walk, gint64 offset_ns,
                                      PlbPayloadFunc func, gpointer user_data, GError **error);
/* Returns: whether @track is one of those */
gboolean plb_system_writes_track (const PlbTrack *track);
