/* Gathers what the sources produce and turns it into chunks. When the link falls behind, data is dropped and
 * the loss recorded; descriptions of data never are. */
#pragma once

#include "core/link.h"
#include "format/copies.h"
#include "format/counters.h"

typedef struct PlbSink PlbSink;
/* Belongs to the sink, and lives until plb_track_retire() or the sink's end. */
typedef struct PlbSinkTrack PlbSinkTrack;

/* @link must outlive the sink. Nothing is sent before the first flush. */
PlbSink *plb_sink_new (PlbLink *link);
void plb_sink_free (PlbSink *self);

/* Queues all that has been gathered, or an empty chunk that tells the time, and starts writing. After the
 * last flush every track has been defined twice and every loss reported. */
void plb_sink_flush (PlbSink *self, int64_t now_ns, bool is_last);
/* Returns: whether data is being dropped; a source should then add no tracks that it can do without */
bool plb_sink_is_congested (const PlbSink *self);
/* Returns: whether a source of slices should hold back, before they crowd out the samples and counters */
bool plb_sink_is_crowded (const PlbSink *self);

void plb_sink_record (PlbSink *self, const PlbRecord *record);
/* Repeats of a warning are left out. Returns: whether it was recorded */
bool plb_sink_warn (PlbSink *self, const char *code, const char *fix, const char *format, ...) PLB_PRINTF (4);
/* Returns: an unused id for an owner record */
int64_t plb_sink_new_owner (PlbSink *self);

/* Copies @definition, and gives it its id. */
PlbSinkTrack *plb_sink_add_track (PlbSink *self, const PlbTrackRecord *definition);
int64_t plb_track_get_id (const PlbSinkTrack *self);
/* Returns: whether the track has had nothing but gaps */
bool plb_track_is_empty (const PlbSinkTrack *self);
/* Returns: whether the track has had a slice, or a value other than zero */
bool plb_track_has_moved (const PlbSinkTrack *self);
/* The track is freed once its points are sent. */
void plb_track_retire (PlbSinkTrack *self);

/* These do nothing to a NULL track, which is what a source has for a counter that was not asked for. A point
 * that is no later than the track's last is ignored. */
void plb_track_put_int (PlbSinkTrack *self, int64_t time_ns, int64_t value);
void plb_track_put_double (PlbSinkTrack *self, int64_t time_ns, double value);
/* The value is unknown until the next one. */
void plb_track_put_gap (PlbSinkTrack *self, int64_t time_ns);
/* Stores how much a running total has grown. The first total, one after a gap, and one that has fallen only
 * set the baseline. */
void plb_track_put_total (PlbSinkTrack *self, int64_t time_ns, int64_t total);
/* Fills in @line's track. */
void plb_track_put_line (PlbSinkTrack *self, PlbLogLine *line);
/* Likewise. Slices are never dropped, since one may end another: the source holds back while the sink is
 * crowded, and records the loss itself. */
void plb_track_put_slice (PlbSinkTrack *self, PlbSlice *slice);

/* These fill in the sample's track, which must not be NULL. A sink has one track of samples. */
void plb_track_put_sample (PlbSinkTrack *self, PlbSample *sample);
void plb_track_put_copy (PlbSinkTrack *self, PlbStackCopy *copy);
