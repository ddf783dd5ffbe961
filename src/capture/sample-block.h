/* Some tens of thousands of one stream's stack samples, with their addresses resolved to images and their
 * stacks merged into a tree. It is what analyses read, however the samples are stored. */
#pragma once

#include "capture/images.h"

/* A deeper stack is cut off. */
#define PLB_MAX_STACK_DEPTH 4096
/* A block is full once it reaches either. */
#define PLB_BLOCK_SAMPLES 65536
#define PLB_BLOCK_NODES (1u << 20)

typedef struct
{
  PlbFrame frame;
  /* Where the link register pointed while the program counter was at `frame`; else its image is NULL. */
  PlbFrame link;
  gboolean link_is_caller; /* the stack has that very address next */
} PlbBlockFrame;

/* What a sample shares with many others. */
typedef struct
{
  guint32 track;
  guint32 owner;
  gint32 core;
  const char *event;
} PlbSampleOrigin;

typedef struct
{
  gint64 time_ns; /* the device's */
  guint64 weight;
  guint32 origin;
  guint32 node; /* its innermost frame */
} PlbBlockSample;

/* Nodes are listed depth first. Node 0 is the root, which has depth 0 and no frame. */
typedef struct
{
  guint32 stream;
  gint64 zero_ns;      /* the device's time at the capture's start */
  GArray *origins;     /* PlbSampleOrigin */
  GArray *samples;     /* PlbBlockSample, by core and then by time */
  GArray *frames;      /* PlbBlockFrame, by image and then by offset */
  GArray *node_frames; /* guint32 */
  GArray *node_depths; /* guint16 */
} PlbSampleBlock;

PlbSampleBlock *plb_sample_block_new (guint32 stream);
void plb_sample_block_free (PlbSampleBlock *self);

/* Returns: for plb_capture_get_owner() */
static inline guint64
plb_sample_block_get_owner (const PlbSampleBlock *self, const PlbSampleOrigin *origin)
{
  return origin->owner != 0 ? (guint64) self->stream << 32 | origin->owner : 0;
}

typedef void (*PlbSampleBlockFunc) (const PlbSampleBlock *block, gpointer user_data);

/* Blocks. Calls @func with blocks that hold every sample in @range, and maybe others. */
void plb_capture_read_samples (PlbCapture *self, PlbRange range, PlbSampleBlockFunc func, gpointer user_data,
                               GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbSampleBlock, plb_sample_block_free)
