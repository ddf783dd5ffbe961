/* What the files of this folder share. Times in here are the device's; the getters subtract time zero.
 * Everything is guarded by the capture's mutex. */
#pragma once

#include <zstd.h>

#include "capture/capture.h"
#include "capture/points.h"

typedef struct
{
  guint32 id;
  guint32 next_sequence;
  gboolean has_time;
  gint64 end_ns;
  gboolean ended;
  gboolean cut_short;
  gboolean lacks_chunks; /* since end_ns */
} PlbStream;

typedef struct
{
  PlbTrack track; /* first, so that a PlbTrack leads back here */
  guint64 key;
  PlbStream *stream;
  gboolean is_defined;
  guint64 n_events;
  PlbPoints *points;
  GArray *early_series; /* PlbSeriesView, with copied points, that came before the definition */
  GArray *slices;
  GHashTable *open_slices; /* cookie -> index in slices */
  GArray *samples;
} PlbTrackState;

typedef struct
{
  PlbStream *stream;
  guint32 track; /* 0: all of the stream's */
  PlbRange range;
} PlbLoss;

typedef struct
{
  guint64 owner;
  PlbRange life;
  guint64 address;
  guint64 length;
  PlbFrame start;
} PlbMapping;

struct _PlbCapture
{
  GObject parent_instance;

  GMutex mutex;
  guint revision;
  PlbCaptureInfo info; /* but for what plb_capture_get_info() works out */
  gint64 zero_ns;
  gint64 end_ns;
  gboolean damaged;
  gboolean saw_crash_report;
  gint64 crash_ns;

  GStringChunk *strings;
  GPtrArray *blocks; /* stacks, arguments and flows */
  GHashTable *streams;
  GHashTable *track_states;
  GPtrArray *tracks; /* the defined ones */
  GHashTable *owners;
  GHashTable *notes;
  GArray *warnings;
  GArray *journal;
  GArray *losses;
  GArray *mappings;

  GArray *log;
  GStringChunk *log_strings;
  guint64 n_forgotten_lines;

  /* Only the feeding thread uses these. */
  ZSTD_DCtx *decompressor;
  PlbBuffer payload;
};

#define PLB_CAPTURE_LOCK(self)                                                                               \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->mutex)

/* Returns: an id of @stream's, made unique in the capture; 0 stays 0 */
static inline guint64
plb_stream_key (const PlbStream *stream, gint64 id)
{
  return (guint32) id != 0 ? (guint64) stream->id << 32 | (guint32) id : 0;
}

/* Returns: a lasting copy of @text, made valid UTF-8 */
const char *plb_capture_keep_text (PlbCapture *self, const char *text);
PlbTrackState *plb_capture_ensure_track (PlbCapture *self, PlbStream *stream, guint32 id);
void plb_capture_keep_warning (PlbCapture *self, const char *code, const char *message, const char *fix);
void plb_capture_reach_time (PlbCapture *self, PlbStream *stream, gint64 start_ns, gint64 end_ns);

/* Each takes a decompressed payload, and returns FALSE if it is malformed. */
gboolean plb_capture_take_records (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size);
gboolean plb_capture_take_counters (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size);
gboolean plb_capture_take_events (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data,
                                  gsize size);

/* Gives a newly defined counter its storage, and the points that came before. */
void plb_track_state_begin_counter (PlbTrackState *self);
void plb_capture_forget_log (PlbCapture *self, guint64 n_lines);
