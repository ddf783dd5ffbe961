/* An event's way: events.c encodes it for the sorter, and decodes it once it is in order. points.c, slices.c
 * and switches.c give it its final form, and stream.c puts that in chunks. owners.c, tracks.c and code.c hold
 * what events refer to. Times are the importer's until stream.c shifts them. */
#pragma once

#include "capture/block-builder.h"
#include "exchange/builder/builder.h"
#include "exchange/builder/copies.h"
#include "exchange/builder/sorter.h"
#include "format/counters.h"
#include "format/schedule.h"

#define PLB_BUILDER_MAX_TRACKS 100000
#define PLB_BUILDER_MAX_OWNERS 1000000
#define PLB_BUILDER_MAX_CORES 4096
/* Of finishing, the part before the slices are sent by track. */
#define PLB_BUILDER_SORTING_SHARE 0.5
/* Longer text is cut. */
#define PLB_BUILDER_MAX_TEXT 65536

typedef struct
{
  PlbOwnerRecord record;
  gboolean is_name_sure;
  gboolean has_start;
  gboolean has_ended;
  gboolean is_written;
  guint32 track; /* of its own slices */
  /* Of switches.c: */
  guint32 state_tracks[PLB_N_THREAD_STATES];
  gboolean has_state;
  PlbThreadState state;
  gint64 since_ns;
  int core;
  const char *label;
} PlbBuilderOwner;

typedef struct PlbPendingSlice PlbPendingSlice;

typedef struct
{
  PlbTrackRecord record;
  gboolean is_used;
  gboolean keeps_id;
  gboolean is_written;
  /* Of points.c: */
  gboolean has_fractions;
  gboolean has_points;
  gboolean has_early_value; /* from before the limit */
  double early_value;
  gint64 last_given_ns; /* or of slices.c, for the nested ones */
  gint64 free_ns;
  PlbSeries *series;
  gboolean is_waiting; /* the series has points for the next chunk */
} PlbBuilderTrack;

typedef struct
{
  guint32 track;
  guint32 thread; /* 0 while idle or unknown */
  gboolean has_switched;
  gboolean is_lost;
  gint64 switched_ns;
} PlbBuilderCore;

typedef struct
{
  guint64 n_samples; /* that were added */
  gboolean is_due;   /* it was asked for, and has not begun */
  guint32 track;     /* 0 if there is to be none */
  gint64 step_ns;
  gint64 start_ns; /* of the step in hand */
  gint64 end_ns;   /* of the last */
  guint64 count;
} PlbBuilderTally;

#define PLB_BUILDER_N_ERAS 64

typedef struct
{
  guint64 n_events;
  PlbRange span;
  gboolean is_dropped;
} PlbBuilderEra;

typedef struct PlbBuilderCode PlbBuilderCode;

struct PlbBuilder
{
  PlbSink *sink;
  guint32 stream;
  PlbBuildMode mode;
  GCancellable *cancellable;
  GError *error;
  GStringChunk *strings;
  GHashTable *kept; /* those */
  gsize kept_size;
  gsize max_kept_size; /* tests lower it */
  gboolean is_finishing;

  PlbRange span; /* of the events; empty without any */
  gboolean is_span_fixed;
  PlbRange limit;
  PlbStartRecord start;
  gboolean is_cut;
  GArray *postponed; /* PlbRecord, whose times are not yet shifted */
  GHashTable *warned;
  GHashTable *skipped; /* what → guint64 */
  guint64 n_late;
  PlbRange late; /* their times */

  /* events.c */
  PlbSorter *sorter;
  guint64 n_events;
  guint64 n_drained;
  gint64 latest_ns;
  /* Of the switches and nested slices. pace.c resets the first. */
  gint64 earliest_ordered_ns;
  gint64 latest_ordered_ns;
  PlbBuffer scratch;
  GArray *arguments;
  GArray *flows;
  GArray *frames;

  /* owners.c */
  GArray *owners;
  GHashTable *processes; /* pid → id */
  GHashTable *threads;   /* tid → id: the latest to be mentioned */
  GHashTable *members;   /* pid and tid → id */

  /* tracks.c */
  GPtrArray *tracks;
  GHashTable *tracks_by_key;
  GHashTable *track_ids; /* written id → how many have it */
  guint32 samples_track;

  /* points.c */
  GPtrArray *waiting_series; /* PlbBuilderTrack */
  guint n_waiting_points;

  /* slices.c */
  GQueue pending;
  gsize pending_size;
  GHashTable *open_slices; /* the latest of each track and cookie */
  gsize open_size;
  guint64 last_cookie;

  /* switches.c */
  GArray *cores;
  guint32 cores_track;
  guint32 threads_track;
  gboolean has_wakeups;

  PlbBuilderCode *code;
  PlbBuilderTally tally;
  PlbBuilderEra eras[PLB_BUILDER_N_ERAS];

  /* copies.c; both nullable */
  GArray *mappings;
  PlbCopyEncoder *copies;

  /* stream.c */
  gboolean has_begun;
  gint64 shift_ns;
  guint32 sequence;
  PlbBuffer records;
  PlbBuffer payload;
  PlbSorter *by_track; /* (nullable): the slices of a whole capture */
  guint64 n_by_track;
  PlbBuffer row;

  PlbEventEncoder *slices;
  PlbEventEncoder *lines;
  PlbBlockBuilder *blocks;
};

static inline PlbBuilderOwner *
plb_builder_owner (PlbBuilder *self, guint32 id)
{
  return id > 0 && id <= self->owners->len ? &g_array_index (self->owners, PlbBuilderOwner, id - 1) : NULL;
}

static inline PlbBuilderTrack *
plb_builder_track (PlbBuilder *self, guint32 id)
{
  return id > 0 && id <= self->tracks->len ? self->tracks->pdata[id - 1] : NULL;
}

/* builder.c. Returns: (transfer none): a lasting copy; equal text is the same pointer */
const char *plb_builder_keep (PlbBuilder *self, const char *text);
/* The same past the limit on names, for text that is bounded in another way. */
const char *plb_builder_keep_anyway (PlbBuilder *self, const char *text);
/* For an event that should have come before one that is written. */
void plb_builder_count_late (PlbBuilder *self, gint64 time_ns);

/* events.c */
void plb_builder_drain (PlbBuilder *self, gint64 time_ns, PlbProgressFunc progress, gpointer user_data);

/* eras.c. Times are within PLB_BUILDER_MAX_NS. */
void plb_builder_date_event (PlbBuilder *self, PlbRange event);
/* Narrows the span, if it is too long for a capture. */
void plb_builder_choose_era (PlbBuilder *self);
gboolean plb_builder_is_stray (PlbBuilder *self, gint64 time_ns);

/* owners.c */
void plb_builder_write_owners (PlbBuilder *self, gboolean again);

/* tracks.c */
void plb_builder_track_free (gpointer track);
guint plb_builder_track_hash (gconstpointer record);
gboolean plb_builder_track_equal (gconstpointer a, gconstpointer b);
void plb_builder_write_track (PlbBuilder *self, guint32 track);
void plb_builder_write_tracks (PlbBuilder *self, gboolean again);

/* points.c */
void plb_builder_put_point (PlbBuilder *self, guint32 track, gint64 time_ns, double value);
void plb_builder_put_early_points (PlbBuilder *self);
void plb_builder_send_points (PlbBuilder *self);

/* slices.c. The cursor holds what plb_slice_pack() wrote. */
void plb_slice_pack (PlbBuffer *out, const PlbSlice *slice);
/* Its arrays are the builder's. */
PlbSlice plb_builder_unpack_slice (PlbBuilder *self, gint64 time_ns, PlbCursor packed);
void plb_builder_init_slices (PlbBuilder *self);
void plb_builder_clear_slices (PlbBuilder *self);
void plb_builder_put_slice (PlbBuilder *self, gint64 time_ns, PlbCursor packed);
void plb_builder_release_slices (PlbBuilder *self);

/* switches.c */
typedef enum
{
  PLB_SWITCH_CORE,
  PLB_SWITCH_WAKE,
  PLB_SWITCH_IN,
  PLB_SWITCH_OUT,
  PLB_SWITCH_LOST,
} PlbSwitchKind;

typedef struct
{
  PlbSwitchKind kind;
  int core;
  PlbLeaving leaving;
  guint32 thread;
} PlbSwitch;

void plb_builder_expect_switches (PlbBuilder *self);
void plb_builder_put_switch (PlbBuilder *self, gint64 time_ns, PlbSwitch change);
void plb_builder_end_switches (PlbBuilder *self, gint64 end_ns);

/* tally.c. Samples come in order of time. */
void plb_builder_tally (PlbBuilder *self, const PlbSample *sample);
void plb_builder_end_tally (PlbBuilder *self, gint64 end_ns);

/* code.c */
PlbBuilderCode *plb_builder_code_new (void);
void plb_builder_code_free (PlbBuilderCode *self);
void plb_builder_write_mappings (PlbBuilder *self);
void plb_builder_write_symbols (PlbBuilder *self);

/* copies.c. The cursor holds what plb_copy_pack() wrote. */
void plb_copy_pack (PlbBuffer *out, const PlbStackCopy *copy);
void plb_builder_write_copy (PlbBuilder *self, PlbSample sample, PlbCursor packed);
void plb_builder_send_copies (PlbBuilder *self);

/* stream.c. Records are sent before any data that follows them. Slices are cut to the limit. */
void plb_builder_begin_stream (PlbBuilder *self);
gint64 plb_builder_shift (PlbBuilder *self, gint64 time_ns);
void plb_builder_write_record (PlbBuilder *self, const PlbRecord *record);
void plb_builder_write_slice (PlbBuilder *self, PlbSlice slice);
/* Sends the slices that waited for the end. */
void plb_builder_send_by_track (PlbBuilder *self, PlbProgressFunc progress, gpointer user_data);
void plb_builder_write_sample (PlbBuilder *self, PlbSample sample);
void plb_builder_write_line (PlbBuilder *self, PlbLogLine line);
/* Sends self->payload, and empties it. */
void plb_builder_send (PlbBuilder *self, PlbChunkType type, PlbExtent extent);
void plb_builder_send_all (PlbBuilder *self);

static inline void
plb_pack_text (PlbBuffer *out, const char *text)
{
  gsize size = text != NULL ? strnlen (text, PLB_BUILDER_MAX_TEXT) : 0;

  plb_buffer_put_varint (out, size + 1);
  plb_buffer_put (out, text, size);
  plb_buffer_put (out, "", 1);
}
