/* What the parts of an excerpt share. It keeps the original's streams, ids and device times, so that owners,
 * mappings and stack copies go on fitting together; only time zero moves. */
#pragma once

#include "capture/contents.h"
#include "exchange/walk/excerpt.h"

/* Reading one slice or line decodes its whole chunk. */
#define PLB_EXCERPT_CHUNK_SIZE (128u << 10)

typedef struct PlbExcerpt PlbExcerpt;

typedef struct
{
  PlbExcerpt *excerpt;
  guint32 id;
  guint32 sequence;
  PlbBuffer records;
  PlbEventEncoder *rows; /* of one type at a time */
  PlbCopyEncoder *copies;
} PlbExcerptStream;

struct PlbExcerpt
{
  const PlbExport *export;
  PlbCapture *capture;
  PlbRange range;  /* as asked for */
  PlbRange bounds; /* the same, within the capture */
  gint64 zero_ns;  /* the original's */
  PlbSink *sink;
  GHashTable *streams;
  PlbBuffer payload;
  GError *error;
};

PlbExcerptStream *plb_excerpt_get_stream (PlbExcerpt *self, guint32 id);
/* Sends the excerpt's payload, and empties it. */
void plb_excerpt_send (PlbExcerptStream *stream, PlbChunkType type, PlbExtent extent);
/* Sends @stream's rows, if they take @min_size bytes. */
void plb_excerpt_send_rows (PlbExcerptStream *stream, PlbChunkType type, gsize min_size);
/* Sends every stream's. */
void plb_excerpt_flush_rows (PlbExcerpt *self, PlbChunkType type);
void plb_excerpt_put_record (PlbExcerpt *self, guint32 stream, const PlbRecord *record);
/* Returns: FALSE once a write has failed or the work was cancelled */
gboolean plb_excerpt_go_on (gpointer excerpt);

static inline gboolean
plb_excerpt_holds (const PlbExcerpt *self, gint64 time_ns)
{
  return time_ns >= self->range.start_ns && time_ns < self->range.end_ns;
}

void plb_excerpt_copy_tracks (PlbExcerpt *self);
void plb_excerpt_copy_log (PlbExcerpt *self);
void plb_excerpt_copy_samples (PlbExcerpt *self);
/* Those that the samples written so far need. */
void plb_excerpt_copy_symbols (PlbExcerpt *self);
