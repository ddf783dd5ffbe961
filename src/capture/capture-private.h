/* What the files of this folder share. Times in here are the device's; the getters subtract time zero.
 * Everything is guarded by the capture's mutex. */
#pragma once

#include "capture/mappings.h"
#include "capture/packing.h"
#include "capture/points.h"
#include "capture/shelf.h"
#include "capture/stacker.h"

/* While data is added or swept through, the cache drops what has lain unused for this many steps. */
#define PLB_CACHE_MAX_AGE 100

typedef struct PlbComputed PlbComputed;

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
  PlbStacker *stacker;
  gboolean has_lines;
  PlbComputed *computed;
  int missed_permille; /* of the time, by a counter that is scaled */
} PlbTrackState;

typedef struct
{
  PlbStream *stream;
  guint32 track; /* 0: all of the stream's */
  PlbRange range;
} PlbLoss;

/* What is stored for one image. */
typedef struct
{
  PlbImageState state;
  GPtrArray *parts; /* GBytes: payloads of PLB_CHUNK_SYMBOLS */
} PlbImageEntry;

/* A chunk that the file lacks. */
typedef struct
{
  PlbChunkType type;
  GBytes *payload;
} PlbEdit;

/* What saving edits needs to know of the file, as it was when opened or finished. */
typedef struct
{
  gboolean is_being_recorded;
  guint64 size;
  guint32 fingerprint;
  guint32 next_sequence; /* in PLB_INDEX_STREAM */
} PlbFileState;

struct _PlbCapture
{
  GObject parent_instance;

  GMutex mutex;
  int n_waiting; /* atomic: threads that want the mutex */
  guint revision;
  PlbCaptureInfo info; /* but for what plb_capture_get_info() works out */
  gint64 zero_ns;
  gint64 end_ns;
  gboolean damaged;
  gboolean saw_crash_report;
  gint64 crash_ns;

  GStringChunk *strings;
  GHashTable *streams;
  GHashTable *track_states;
  GPtrArray *tracks; /* the defined ones */
  GHashTable *owners;
  GHashTable *notes;
  GArray *warnings;
  GArray *journal;
  GArray *losses;
  PlbMappings *mappings;
  GHashTable *images;
  GPtrArray *image_entries; /* PlbImageEntry */
  GHashTable *entries_by_image;

  GHashTable *bookmarks;
  guint64 last_bookmark;      /* the id that was given out last */
  GPtrArray *computed_states; /* also those that were removed */

  PlbStore *store;
  PlbShelf shelves[PLB_CHUNK_LOGS - PLB_CHUNK_SLICES + 1];
  PlbFileState file;
  guint64 trusted_size; /* of a file that was opened by its index, and not checked; else 0 */
  gboolean needs_rereading;
  PlbBuffer record_copies;
  GArray *stored_copies;  /* PlbRef */
  GArray *stored_symbols; /* PlbRef */
  GQueue edits;           /* PlbEdit */
  GMutex saving_mutex;    /* taken before the other */

  PlbPacker packer; /* the feeding thread's */
};

static inline GMutexLocker *
plb_capture_lock (PlbCapture *self)
{
  g_atomic_int_inc (&self->n_waiting);

  GMutexLocker *locker = g_mutex_locker_new (&self->mutex);
  g_atomic_int_add (&self->n_waiting, -1);
  return locker;
}

#define PLB_CAPTURE_LOCK(self) G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = plb_capture_lock (self)

/* For a loop that takes the lock again at once, which would otherwise starve the window. */
void plb_capture_let_others_in (PlbCapture *self);

/* Returns: the device's time, within bounds that hold every event and can be subtracted */
static inline gint64
plb_capture_to_device (const PlbCapture *self, gint64 time_ns)
{
  gint64 device_ns = CLAMP (time_ns, -3 * PLB_TIME_LIMIT, 3 * PLB_TIME_LIMIT) + self->zero_ns;

  return CLAMP (device_ns, -2 * PLB_TIME_LIMIT, 2 * PLB_TIME_LIMIT);
}

/* Returns: FALSE for the cache, and for types of a later release */
static inline gboolean
plb_chunk_type_is_data (PlbChunkType type)
{
  return (type >= PLB_CHUNK_RECORDS && type <= PLB_CHUNK_END)
         || (type >= PLB_CHUNK_COPIES && type <= PLB_CHUNK_SYMBOLS);
}

static inline gboolean
plb_chunk_type_is_edit (PlbChunkType type)
{
  return type == PLB_CHUNK_RECORDS || type == PLB_CHUNK_SYMBOLS;
}

static inline gboolean
plb_chunk_type_has_samples (PlbChunkType type)
{
  return type == PLB_CHUNK_SAMPLES || type == PLB_CHUNK_COPIES || type == PLB_CHUNK_SAMPLE_BLOCK;
}

/* Samples share a shelf, however they are stored. */
static inline PlbShelf *
plb_capture_get_shelf (PlbCapture *self, PlbChunkType type)
{
  return &self->shelves[(plb_chunk_type_has_samples (type) ? PLB_CHUNK_SAMPLES : type) - PLB_CHUNK_SLICES];
}

/* Returns: an id of @stream's, made unique in the capture; 0 stays 0 */
static inline guint64
plb_stream_key (const PlbStream *stream, gint64 id)
{
  return (guint32) id != 0 ? (guint64) stream->id << 32 | (guint32) id : 0;
}

/* Returns: a lasting copy of @text, made valid UTF-8 */
const char *plb_capture_keep_text (PlbCapture *self, const char *text);
PlbStream *plb_capture_ensure_stream (PlbCapture *self, guint32 id);
PlbTrackState *plb_capture_ensure_track (PlbCapture *self, PlbStream *stream, guint32 id);
/* Appends @warning, whose text must be kept, unless it is there already. */
void plb_warnings_add (GArray *warnings, PlbWarning warning);
void plb_capture_keep_warning (PlbCapture *self, const char *code, const char *message, const char *fix);
void plb_capture_reach_time (PlbCapture *self, PlbStream *stream, gint64 start_ns, gint64 end_ns);

guint plb_image_hash (gconstpointer image);
gboolean plb_image_equal (gconstpointer a, gconstpointer b);
const PlbImage *plb_capture_keep_image (PlbCapture *self, const char *path, const char *build_id);
/* Returns: the owner whose mappings @owner runs in */
guint64 plb_capture_find_process (PlbCapture *self, guint64 owner);
void plb_image_entry_free (gpointer entry);
void plb_capture_take_image (PlbCapture *self, const PlbImageRecord *record);
/* Appends the images' problems to @warnings. */
void plb_capture_add_image_warnings (PlbCapture *self, GArray *warnings);

/* Takes @record in, and queues it for the file. */
void plb_capture_edit (PlbCapture *self, const PlbRecord *record);
/* For a payload that has been taken in. */
void plb_capture_queue_edit (PlbCapture *self, PlbChunkType type, GBytes *payload);
void plb_edit_free (gpointer edit);

void plb_capture_note_damage (PlbCapture *self);
void plb_capture_take_bookmark (PlbCapture *self, const PlbBookmarkRecord *record);

/* Each takes a decompressed payload, and returns FALSE if it is malformed. @ref is its chunk's, or 0. */
gboolean plb_capture_take_records (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size);
gboolean plb_capture_take_counters (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size,
                                    PlbRef ref);
gboolean plb_capture_take_events (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data,
                                  gsize size, PlbRef ref);
gboolean plb_capture_take_symbols (PlbCapture *self, const guint8 *data, gsize size, PlbRef ref);

/* Gives a newly defined counter its storage, and the points that came before. */
void plb_track_state_begin_counter (PlbTrackState *self, PlbStore *store);

void plb_computed_free (PlbComputed *self);
/* Returns: (element-type PlbTrackState) */
const GPtrArray *plb_computed_get_inputs (const PlbComputed *self);
/* Returns: when all of the inputs have values */
PlbRange plb_computed_get_span (const PlbComputed *self);
PlbStats plb_computed_measure (const PlbTrackState *state, gint64 from_ns, gint64 to_ns);
void plb_computed_sketch (const PlbTrackState *state, gint64 from_ns, gint64 to_ns, guint n_columns,
                          PlbHaste haste, PlbSketch *out_columns);

/* The rest take the lock themselves. */

/* In the capture's times. */
typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  guint64 number : 63;
  guint64 is_open : 1;
} PlbEventPlace;

/* Appends the slices or lines that touch the range to @places, in no order. */
void plb_capture_find_events (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                              GArray *places);

/* Returns: (transfer full) (element-type PlbShelved) */
GArray *plb_capture_find_sample_chunks (PlbCapture *self);

/* Appends a chunk for each unsaved edit. Returns: how many, for plb_capture_forget_edits() once written */
guint plb_capture_write_edits (PlbCapture *self, PlbBuffer *out, guint32 stream, guint32 *sequence);
void plb_capture_forget_edits (PlbCapture *self, guint count);
PlbFileState plb_capture_get_file_state (PlbCapture *self);
guint32 plb_fingerprint_file (int fd, guint64 size);
/* Opens the capture's file, now at @path, for writing, and locks it. Returns: a descriptor, or -1 */
int plb_capture_lock_file (PlbCapture *self, const char *path, guint64 *out_size, GError **error);
