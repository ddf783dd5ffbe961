/* Writing a capture as a Perfetto trace. Times are the capture's until a packet is sent. */
#pragma once

#include "exchange/formats.h"
#include "exchange/perfetto/numbers.h"
#include "exchange/perfetto/packets.pb-c.h"
#include "exchange/perfetto/wire.h"
#include "exchange/walk/walk.h"

/* Descriptors, counters, logs and scheduling. Its state is never cleared, as the counts' totals lie in it. */
#define PF_MAIN_SEQUENCE 1

typedef struct PfInterner PfInterner;
typedef struct PfSymbols PfSymbols;

/* A process or thread. Several streams may each have an owner for it. */
typedef struct
{
  PlbOwner owner;
  guint64 uuid;
  guint64 replaces;
  gboolean is_ambiguous; /* another has its id, before or after it */
  gboolean has_slices;
  gboolean is_scheduled;
} PfOwner;

typedef struct
{
  const PlbTrack *track;
  guint64 uuid;
  guint64 parent_uuid; /* in Perfetto's tree */
  int rank;
  char *name;
} PfWrittenTrack;

typedef struct
{
  const PlbExport *export;
  PlbCapture *capture;
  PlbRange span; /* the range, within the capture */
  gboolean cuts_start;
  gboolean cuts_end;
  gint64 offset_ns;   /* to the trace's clock */
  gint64 realtime_ns; /* at the capture's start */
  GError *error;
  PlbBuffer out;
  PfArena arena; /* until a packet is sent */
  guint64 n_done;
  guint64 n_events;
  guint64 last_uuid;
  guint32 last_sequence;

  GPtrArray *owners;
  GHashTable *owners_by_key;
  GHashTable *tracks; /* PlbTrack → PfWrittenTrack */
  PfSymbols *symbols;
} PfWriter;

/* writer.c. Both return FALSE once the export has failed. */
gboolean plb_pf_send (PfWriter *self, Pf__Packet *packet);
/* Gives it a timestamp first. */
gboolean plb_pf_send_at (PfWriter *self, Pf__Packet *packet, gint64 time_ns);

/* Takes a walk's error, if there is one and it is the first. */
void plb_pf_fail (PfWriter *self, GError **error);

/* write-tracks.c */
void plb_pf_write_tracks (PfWriter *self, PlbSliceWalk *walk, const GPtrArray *tracks);
void plb_pf_written_track_free (gpointer track);
/* Returns: the uuid of a new sibling, for slices that overlap the track's */
guint64 plb_pf_write_lane (PfWriter *self, const PfWrittenTrack *track);
void plb_pf_send_descriptor (PfWriter *self, Pf__TrackDescriptor *descriptor);
/* Returns: (nullable) */
PfOwner *plb_pf_find_owner (PfWriter *self, guint64 key);

/* write-counters.c, write-slices.c and write-samples.c */
void plb_pf_write_counter (PfWriter *self, const PfWrittenTrack *track);
void plb_pf_write_slices (PfWriter *self, PfInterner *interner, PlbSliceWalk *walk,
                          const PfWrittenTrack *track);
void plb_pf_write_samples (PfWriter *self);

/* interner.c: the interned data of one new sequence. @defaults, which is nullable, must outlive it. */
PfInterner *plb_pf_interner_new (PfWriter *writer, Pf__Defaults *defaults);
void plb_pf_interner_free (PfInterner *self);
/* Call it before interning anything for a packet. */
void plb_pf_interner_begin (PfInterner *self);
guint64 plb_pf_intern_text (PfInterner *self, PfInternedKind kind, const char *text);
/* @frames: outermost first */
guint64 plb_pf_intern_stack (PfInterner *self, const PlbFrame *frames, gsize depth);
/* Sends the packet on its sequence, with what is new. */
gboolean plb_pf_interner_send (PfInterner *self, Pf__Packet *packet, gint64 time_ns);

/* write-symbols.c */
PfSymbols *plb_pf_symbols_new (PlbCapture *capture);
void plb_pf_symbols_free (PfSymbols *self);
gboolean plb_pf_symbols_find (PfSymbols *self, PlbFrame frame, PlbSymbol *out_symbol);
/* Returns: FALSE unless it is hexadecimal; then its bytes, in @arena */
gboolean plb_pf_parse_build_id (PfArena *arena, const char *build_id, ProtobufCBinaryData *out_bytes);
/* Writes the inlined functions of the frames that were found. */
void plb_pf_write_symbols (PfWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PfInterner, plb_pf_interner_free)
