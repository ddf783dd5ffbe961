/* A packet's way: framing.c finds it and takes it apart. reader.c keeps it while it waits for a clock or a
 * track that is described later, applies it to its sequence, and hands its payload to the file for it. */
#pragma once

#include "exchange/perfetto/clocks.h"
#include "exchange/perfetto/perfetto.h"
#include "exchange/perfetto/wire.h"
#include "exchange/system/system.h"

typedef struct
{
  guint32 sequence;
  guint32 machine;
  guint flags;
  gboolean follows_loss;
  gboolean has_timestamp;
  guint64 timestamp;
  guint clock;
  /* Each is absent if it points nowhere. */
  PlbCursor interned;
  PlbCursor defaults;
  PlbCursor extra;
  PlbCursor payload;
  guint field;  /* the payload's, or 0 */
  guint damage; /* how many places before it were damaged */

  /* How far it has got. */
  gboolean is_applied;
  gboolean is_timed;
  gboolean has_time;
  gint64 time_ns;
} PfPacket;

typedef struct
{
  guint id;
  guint anchor; /* a clock that belongs to no sequence */
  gint64 offset_ns;
  guint64 unit_ns;
  gboolean is_incremental;
  guint64 last;
} PfSequenceClock;

typedef struct
{
  guint64 iid;
  PfInternedKind kind;
  /* What frames.c made of a mapping, a frame or a stack. */
  gboolean is_resolved;
  gpointer module;
  guint64 frame;
  guint64 *stack;
  gsize depth;
  gsize size;
  char data[]; /* the text, with a NUL, or the whole message */
} PfInterned;

typedef struct
{
  guint64 count;
  guint64 weight;
  gint64 time_ns;
} PfCoreSamples;

typedef struct
{
  guint32 id;
  guint64 used_at;
  gboolean has_packets;
  guint damage;
  GArray *clocks;    /* (nullable): PfSequenceClock */
  GHashTable *cores; /* (nullable): number → PfCoreSamples */
  guint32 last_track;
  gint64 last_ns;
  gboolean has_loss; /* since then */
  int pid;
  int tid;

  /* The incremental state. */
  gboolean is_valid;
  GHashTable *interned;   /* (nullable) */
  GHashTable *totals;     /* (nullable): a counter's uuid → its running total */
  Pf__Defaults *defaults; /* (nullable) */
  gsize size;
  gint64 legacy_us;
  gint64 legacy_cpu_us;
  gint64 legacy_instructions;
} PfSequence;

typedef enum
{
  PF_TRACK_PLAIN,
  PF_TRACK_PROCESS,
  PF_TRACK_THREAD,
  PF_TRACK_COUNTER,
  PF_TRACK_BOOKMARKS,
  PF_TRACK_REPEATED,
} PfTrackRole;

/* What a uuid stands for. Its track in the builder is made for its first event. */
typedef struct
{
  guint64 uuid;
  guint64 parent;
  guint64 used_at;
  PfTrackRole role;
  int pid;
  int tid;
  guint32 owner; /* only in our own traces, where ids may have been used again */
  guint32 track;
  int depth;          /* its beginnings less its ends */
  GArray *early_ends; /* (nullable): gint64: they came before any event that names the track */
  /* These three are nullable GRefStrings. */
  char *name;
  char *description;
  char *unit;
  double multiplier;
  guint8 counts; /* PF_COUNTS_, or 0 */
  guint8 is_described;
  guint8 is_own;
  guint8 is_incremental;
  guint8 stands_alone;
  gint64 end_ns; /* of our own process or thread; or 0 */
} PfTrack;

/* A track event, on its way to being a slice. */
typedef struct
{
  const Pf__TrackEvent *message;
  PfSequence *sequence;
  PfTrack *track; /* (nullable): the one that it names */
  const char *category;
  int pid;
  int tid; /* 0 if it belongs to no thread */
  PlbSlice slice;
} PfEvent;

typedef struct
{
  guint clock; /* 0 if it waits for the track */
  guint32 sequence;
  guint64 uuid;
} PfWait;

typedef struct PfFrames PfFrames;

struct PlbPerfettoReader
{
  PlbBuilder *builder;
  PlbBuildMode mode;
  PlbSystemReader *system;
  PfClocks *clocks;
  PfArena arena; /* for one packet */
  /* Tests lower these. */
  guint max_sequences;
  gsize max_state_size;
  gsize max_tracks_size;

  /* framing.c */
  guint64 n_packets;
  guint64 n_read;
  guint64 n_inflated;
  guint damage;

  /* reader.c */
  guint32 machine;
  GQueue held;
  gsize held_size;
  gboolean may_wait;
  PfWait wait; /* of the first that is held */

  /* sequences.c */
  GHashTable *sequences;
  PfSequence *sequence; /* the last one asked for */
  guint64 n_sequences_made;
  gsize state_size;

  /* tracks.c and counters.c */
  GHashTable *tracks;
  guint64 n_tracks_made;
  gsize tracks_size;
  guint n_event_named;
  guint32 last_slice_track;
  GHashTable *thread_totals;

  /* track-events.c */
  GArray *arguments;
  GArray *flows;
  guint64 n_typed_arguments;

  PfFrames *frames;
  guint n_sampled_cores;

  /* facts.c */
  gboolean has_system_info;
  gboolean has_start;
  gint64 start_ns; /* of tracing, on the boot clock */

  /* own.c */
  guint n_headers;
  PlbRange own_span;
  gboolean is_in_export;
  gboolean has_foreign_events;
  gboolean wants_clocks;
  guint64 n_own_events;
};

#define PF_UNPACK(self, type, bytes) plb_pf_arena_unpack (&(self)->arena, &pf__##type##__descriptor, (bytes))

static inline const char *
plb_pf_text (const char *text)
{
  return text != NULL ? text : "";
}

/* reader.c */
void plb_pf_take_packet (PlbPerfettoReader *self, PfPacket *packet, PlbCursor bytes);
/* Returns: TRUE if the packet will come again, once what it waits for is there or cannot be expected */
gboolean plb_pf_wait_for (PlbPerfettoReader *self, PfWait wait);
/* Returns: FALSE if the clock's times are of no use */
gboolean plb_pf_accept_clock (PlbPerfettoReader *self, guint clock);

/* sequences.c */
void plb_pf_sequence_free (gpointer sequence);
PfSequence *plb_pf_get_sequence (PlbPerfettoReader *self, guint32 id);
/* Takes the packet's flags, defaults and interned data. Returns: whether the state before it is void */
gboolean plb_pf_apply_to_sequence (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet);
/* Returns: FALSE, once counted, if the sequences hold too much */
gboolean plb_pf_charge (PlbPerfettoReader *self, PfSequence *sequence, gsize size);
void plb_pf_add_sequence_clocks (PlbPerfettoReader *self, PfSequence *sequence,
                                 const Pf__ClockSnapshot *snapshot, gboolean is_early);
/* These three return NULL for what is not there. */
PfSequenceClock *plb_pf_find_sequence_clock (const PfSequence *sequence, guint id);
PfInterned *plb_pf_find_interned (const PfSequence *sequence, PfInternedKind kind, guint64 iid);
const char *plb_pf_find_text (const PfSequence *sequence, PfInternedKind kind, guint64 iid);

/* tracks.c. A PfTrack lasts until the next plb_pf_trim_tracks(). */
void plb_pf_track_free (gpointer track);
PfTrack *plb_pf_find_track (PlbPerfettoReader *self, guint64 uuid);
PfTrack *plb_pf_get_track (PlbPerfettoReader *self, guint64 uuid);
void plb_pf_name_track (PlbPerfettoReader *self, PfTrack *track, const char *name);
void plb_pf_trim_tracks (PlbPerfettoReader *self);
void plb_pf_forget_tracks (PlbPerfettoReader *self);
void plb_pf_describe_track (PlbPerfettoReader *self, const Pf__TrackDescriptor *descriptor);
void plb_pf_describe_process (PlbPerfettoReader *self, const Pf__Process *process);
void plb_pf_describe_thread (PlbPerfettoReader *self, const Pf__Thread *thread);
/* Returns: (nullable): the thread or process that it is, or lies under */
const PfTrack *plb_pf_find_scope (PlbPerfettoReader *self, const PfTrack *track);
/* Returns: the uuid that must be described before an event on this one can be placed, or 0 */
guint64 plb_pf_find_undescribed (PlbPerfettoReader *self, guint64 uuid);
/* The id, title, owner and group of a track with this name. @scope: (nullable) */
PlbTrackRecord plb_pf_define_track (PlbPerfettoReader *self, PlbTrackKind kind, const PfTrack *scope,
                                    const char *name);
/* Returns: (nullable): its name, after those of the tracks above it */
const char *plb_pf_get_path (PlbPerfettoReader *self, const PfTrack *track);
void plb_pf_add_slice (PlbPerfettoReader *self, PfTrack *track, PlbSlice *slice);

/* counters.c */
void plb_pf_add_value (PlbPerfettoReader *self, PfSequence *sequence, PfTrack *track, gint64 time_ns,
                       double value);
void plb_pf_add_extra_values (PlbPerfettoReader *self, const PfEvent *event);
void plb_pf_finish_counters (PlbPerfettoReader *self);

/* track-events.c, annotations.c and legacy-events.c */
void plb_pf_take_track_event (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet,
                              const Pf__TrackEvent *message);
/* Puts it on its own track, its thread's, or the trace's. */
void plb_pf_add_event (PlbPerfettoReader *self, PfEvent *event);
void plb_pf_read_arguments (PlbPerfettoReader *self, PfEvent *event);
/* Returns: (nullable): "file:line" */
const char *plb_pf_find_place (PlbPerfettoReader *self, const PfSequence *sequence, guint64 iid);
void plb_pf_take_legacy_event (PlbPerfettoReader *self, PfEvent *event);

/* frames.c and samples.c */
PfFrames *plb_pf_frames_new (void);
void plb_pf_frames_free (PfFrames *frames);
/* The stack lasts as long as the sequence's state. It is empty if it is not there. */
PlbStack plb_pf_find_stack (PlbPerfettoReader *self, PfSequence *sequence, guint64 iid);
/* Returns: whether the frame only names an error of the unwinder */
gboolean plb_pf_is_error_frame (PlbPerfettoReader *self, guint64 frame);
void plb_pf_take_symbols (PlbPerfettoReader *self, const Pf__ModuleSymbols *symbols);
void plb_pf_finish_frames (PlbPerfettoReader *self);
void plb_pf_take_sample (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet,
                         const Pf__PerfSample *message);
void plb_pf_take_profile (PlbPerfettoReader *self, PfSequence *sequence, const Pf__StreamingProfile *profile);

/* logs.c and facts.c */
void plb_pf_take_log (PlbPerfettoReader *self, const Pf__LogPacket *log);
void plb_pf_take_log_message (PlbPerfettoReader *self, const PfEvent *event);
void plb_pf_take_system_info (PlbPerfettoReader *self, const Pf__SystemInfo *info);
void plb_pf_take_service_event (PlbPerfettoReader *self, const PfPacket *packet,
                                const Pf__ServiceEvent *event);
void plb_pf_finish_facts (PlbPerfettoReader *self);
void plb_pf_take_stats (PlbPerfettoReader *self, const Pf__TraceStats *stats);

/* own.c. Returns: TRUE if that stands for the packet's payload */
gboolean plb_pf_take_extra (PlbPerfettoReader *self, const PfPacket *packet, const Pf__Extra *extra);
void plb_pf_describe_own_track (PlbPerfettoReader *self, const Pf__TrackDescriptor *descriptor);
void plb_pf_take_own_clocks (PlbPerfettoReader *self, const Pf__ClockSnapshot *snapshot);
/* Returns: 0 if there is none */
guint32 plb_pf_find_own_track (PlbPerfettoReader *self, guint64 uuid);
void plb_pf_finish_own (PlbPerfettoReader *self);
