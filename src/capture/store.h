/* Where a capture's chunks can be read again: its file, and a scratch file for the pages that cannot go
 * there. It is not thread-safe. */
#pragma once

#include "capture/cache.h"
#include "format/chunk.h"

/* Where a chunk is: its offset in the capture's file, or in the scratch file with PLB_REF_SCRATCH. 0 is none.
 */
typedef guint64 PlbRef;

#define PLB_REF_SCRATCH (G_GUINT64_CONSTANT (1) << 59)

typedef struct PlbStore PlbStore;

/* @on_damage: called whenever something cannot be read back */
PlbStore *plb_store_new (void (*on_damage) (gpointer user_data), gpointer user_data);
void plb_store_free (PlbStore *self);

/* Takes @fd, open on the capture's file. */
void plb_store_set_file (PlbStore *self, int fd);
/* Returns: -1 without a file */
int plb_store_get_file (const PlbStore *self);

/* Until plb_store_end_writing(), new chunks are queued to go into the file at @offset. The file's writer
 * calls this again each time it has written what was queued. */
void plb_store_write_from (PlbStore *self, guint64 offset);
const PlbBuffer *plb_store_get_queue (const PlbStore *self);
/* What is still queued stays readable. */
void plb_store_end_writing (PlbStore *self);
gboolean plb_store_is_writing (const PlbStore *self);

/* Adds a chunk to the index's stream; or to the scratch file, if @scratch or the file is not being written.
 */
PlbRef plb_store_add (PlbStore *self, PlbChunkType type, const guint8 *data, gsize size, gboolean scratch);

/* Returns: (transfer full) (nullable): the payload, decompressed; NULL if no whole chunk of @type is there */
GBytes *plb_store_read (PlbStore *self, PlbRef ref, PlbChunkType type);
/* The same, through the cache. */
GBytes *plb_store_get (PlbStore *self, PlbRef ref, PlbChunkType type);
/* Reads the header alone; @out_header's payload is NULL. Returns: FALSE if none is there */
gboolean plb_store_peek (PlbStore *self, PlbRef ref, PlbChunk *out_header);
/* For a chunk that was whole, but made no sense. */
void plb_store_report_damage (PlbStore *self);

/* Returns: (transfer none) */
PlbCache *plb_store_get_cache (PlbStore *self);

/* Returns: the key in the cache for what the chunk at @ref gives when it is read as @type */
static inline guint64
plb_store_key (PlbRef ref, PlbChunkType type)
{
  return ref << 4 | type;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbStore, plb_store_free)
