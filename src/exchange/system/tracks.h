/* The tracks of the device's topics, and the ways in which a reading becomes a point. */
#pragma once

#include "exchange/builder/builder.h"
#include "exchange/system/text.h"
#include "exchange/system/topics.h"

typedef struct PlbSystemTracks PlbSystemTracks;

PlbSystemTracks *plb_system_tracks_new (PlbBuilder *builder);
void plb_system_tracks_free (PlbSystemTracks *self);
/* Ends each series of means where its last interval does. */
void plb_system_tracks_finish (PlbSystemTracks *self);

PlbTrackRecord plb_topic_define (PlbTopic topic);
/* Returns: (transfer full): @prefix, a dot, and @name in lower case and with nothing but letters, digits and
 * underscores */
char *plb_system_make_id (const char *prefix, const char *name);

/* "ID.NAME", or "ID" for an empty name. */
guint32 plb_system_tracks_get_named (PlbSystemTracks *self, PlbTopic topic, PlbText name);
/* "ID[NUMBER]", below "ID" if that was made before. @label may be empty. */
guint32 plb_system_tracks_get_numbered (PlbSystemTracks *self, PlbTopic topic, guint32 number, PlbText label);

/* @value is the mean of the interval that ends at @time_ns. A track's first has no known start, and gets 1
 * ns. */
void plb_system_tracks_add_mean (PlbSystemTracks *self, guint32 track, gint64 time_ns, double value);
/* These take a running total. One that falls leaves a gap. This is for a count. */
void plb_system_tracks_add_total (PlbSystemTracks *self, guint32 track, gint64 time_ns, guint64 total);
/* For a gauge, which gets @scale times the growth of @total over that of @base. */
void plb_system_tracks_add_ratio (PlbSystemTracks *self, guint32 track, gint64 time_ns, guint64 total,
                                  guint64 base, double scale);
/* The track's next reading is as its first. */
void plb_system_tracks_break (PlbSystemTracks *self, guint32 track);
