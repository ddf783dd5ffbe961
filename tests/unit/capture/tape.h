/* Records made-up chunks into a file through the sink, and gives the capture in each way that it can be had.
 */
#pragma once

#include "capture/reader.h"
#include "capture/sink.h"
#include "format/counters.h"

/* The device's time at the capture's start. */
#define TAPE_ZERO_NS G_GINT64_CONSTANT (7000000000000)

typedef enum
{
  TAPE_LIVE,    /* as the recorder has it */
  TAPE_INDEXED, /* opened by its index */
  TAPE_REBUILT, /* opened from a copy that lacks the index */
  TAPE_N_WAYS,
} TapeWay;

typedef struct
{
  char *folder;
  char *path;
  PlbSink *sink;
  guint32 sequence;
  PlbBuffer payload;
  PlbEventEncoder *events;
} Tape;

Tape *tape_new (void);
void tape_free (Tape *self);

/* Sends `payload`, and empties it. */
void tape_send (Tape *self, PlbChunkType type, PlbExtent extent);
void tape_add_record (Tape *self, PlbRecord record);
void tape_define (Tape *self, guint32 id, PlbTrackKind kind, const char *name);
void tape_add_series (Tape *self, PlbSeries *const *series, gsize n_series);
/* Sends the rows that were added to `events`, if any. */
void tape_add_events (Tape *self, PlbChunkType type);
/* @end_ns: from the capture's start */
void tape_close (Tape *self, gint64 end_ns);

/* Returns: (transfer full) */
PlbCapture *tape_get (Tape *self, TapeWay way);
/* Returns: (transfer full): the file's bytes */
GByteArray *tape_read (Tape *self);
void tape_write (Tape *self, const guint8 *data, gsize size);

/* Adds a test once for each TapeWay, which it gets as its data. */
void tape_add_test (const char *path, GTestDataFunc func);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tape, tape_free)
