/* Gathers one stream's samples, as the agent sent them, into blocks. */
#pragma once

#include "capture/sample-block.h"

typedef struct PlbBlockBuilder PlbBlockBuilder;

/* @capture resolves the addresses; it must not be locked. @func gets each block as it fills. */
PlbBlockBuilder *plb_block_builder_new (PlbCapture *capture, guint32 stream, PlbSampleBlockFunc func,
                                        gpointer user_data);
void plb_block_builder_free (PlbBlockBuilder *self);

/* A PlbSampleFunc. */
void plb_block_builder_add (const PlbSample *sample, void *builder);
/* Hands over the samples that are waiting, if any. */
void plb_block_builder_flush (PlbBlockBuilder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbBlockBuilder, plb_block_builder_free)
