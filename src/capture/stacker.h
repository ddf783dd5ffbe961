/* Puts one track's events in lanes, each a tree. Slices mostly arrive as they end, an inner one before the
 * one around it, so the newest wait, in lanes that may yet change, until those around them have had time to
 * come. Times are the device's. */
#pragma once

#include "capture/lanes.h"
#include "capture/tree.h"

typedef struct PlbStacker PlbStacker;

/* An event that is in no tree yet. One that is open ends at PLB_TIME_LIMIT. */
typedef struct
{
  PlbNode node;
  guint lane;
  /*< private >*/
  gpointer open;
} PlbWaiting;

PlbStacker *plb_stacker_new (PlbStore *store);
void plb_stacker_free (PlbStacker *self);

/* @number: the row's, among the capture's slices or lines. @slice's name must be UTF-8. */
void plb_stacker_add_slice (PlbStacker *self, const PlbSlice *slice, guint64 number);
void plb_stacker_add_line (PlbStacker *self, const PlbLogLine *line, guint64 number);

guint plb_stacker_count_lanes (PlbStacker *self);
/* Returns: (nullable) */
const PlbTree *plb_stacker_get_tree (const PlbStacker *self, guint lane);
/* Returns: (transfer none) (element-type PlbWaiting): by start; valid until the next event is added */
const GArray *plb_stacker_get_waiting (PlbStacker *self);
/* Returns: from the first event's start to just past the last one's end; open slices last to @end_ns */
PlbRange plb_stacker_get_span (const PlbStacker *self, gint64 end_ns);

/* For a track that has all its events: fixes their lanes, and frees the memory. */
void plb_stacker_put_away (PlbStacker *self);

/* As plb_tree_save() and plb_tree_load(). Saving ends the open slices at @end_ns; they stay marked. */
void plb_stacker_save (PlbStacker *self, gint64 end_ns, PlbBuffer *index);
void plb_stacker_load (PlbStacker *self, PlbCursor *index);

/* Returns: @node, but ending at @end_ns if it is open */
PlbNode plb_waiting_get_node (const PlbWaiting *self, gint64 end_ns);
