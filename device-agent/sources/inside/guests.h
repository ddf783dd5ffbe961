/* The processes that report to the agent, and their tracks. */
#pragma once

#include "core/source.h"
#include "core/table.h"
#include "sources/inside/inlet.h"

/* The source's counters. */
enum
{
  PLB_INSIDE_ANNOTATIONS,
  PLB_INSIDE_GPU,
};

typedef enum
{
  PLB_GUEST_THREAD,
  PLB_GUEST_COUNTER,
  PLB_GUEST_FRAMES,
  PLB_GUEST_QUEUE,
  PLB_GUEST_CALLS,
  PLB_GUEST_N_KINDS,
} PlbGuestTrackKind;

typedef struct PlbGuestPoint PlbGuestPoint;

/* What all guests share. Set `source` in a zeroed struct to begin. */
typedef struct
{
  PlbSource *source;
  PlbNumberTable by_pid;
  /* For the scribes: */
  bool has_gpu_api;
  uint64_t last_cookie;
  uint64_t n_scribes;
  size_t n_warnings;
  size_t notes_size;
  PlbBuffer scratch;
  /*< private >*/
  PlbNumberTable counter_names;
  int n_queues;
  int n_streams;
  uint64_t n_values;
  PlbGuestPoint *points;
  size_t n_points;
  size_t points_capacity;
} PlbGuests;

typedef struct
{
  PlbGuests *all;
  int pid;
  int claim_fd;
  size_t n_rings;
  bool is_gone;
  bool is_yielded; /* to a capture that has it for its target; it then counts as gone */
  /*< private >*/
  PlbNumberTable tracks;
  size_t n_tracks[PLB_GUEST_N_KINDS];
  uint64_t n_frame_losses;
} PlbGuest;

/* The guest takes @claim_fd. */
PlbGuest *plb_guests_add (PlbGuests *self, int pid, int claim_fd);
/* Puts the counter values and frame marks that have been gathered, in order of time: a name's may come from
 * several threads. */
void plb_guests_settle (PlbGuests *self);
/* Frees the guests that are gone and have no rings. Their counters are unknown from @now_ns. */
void plb_guests_sweep (PlbGuests *self, int64_t now_ns);
void plb_guests_clear (PlbGuests *self);

/* These fail, with a warning, for a process that has too many tracks of the kind. */

/* @kind is PLB_GUEST_THREAD or PLB_GUEST_CALLS. Returns: (nullable) */
PlbSinkTrack *plb_guest_get_thread (PlbGuest *self, PlbGuestTrackKind kind, int tid, int64_t time_ns);
/* Returns: (nullable) */
PlbSinkTrack *plb_guest_get_queue (PlbGuest *self, uint64_t id, const char *label);
bool plb_guest_count (PlbGuest *self, const char *name, int64_t time_ns, double value);
bool plb_guest_mark_frame (PlbGuest *self, bool is_layer, const char *stream, int64_t time_ns,
                           int64_t budget_ns);

/* Frame marks before @time_ns were lost, so the next of each stream ends no frame. */
void plb_guest_break_frames (PlbGuest *self, int64_t time_ns);
/* Marks @loss on the process's tracks of @kind. The first takes its counts, which are then zeroed. */
void plb_guest_mark_loss (PlbGuest *self, PlbGuestTrackKind kind, PlbLossRecord *loss);
