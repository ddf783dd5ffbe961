/* The tracks of format/schedule.h, and the writing of their slices. */
#pragma once

#include "core/clusters.h"
#include "core/schedule.h"

/* What has been written about one thread. Set the first two fields in a zeroed struct to begin. */
typedef struct
{
  int pid;
  int tid;
  char label[48];  /* on a core's lane; empty it when the thread's name changes */
  uint64_t cookie; /* of the slice that is open, or 0 */
  /*< private >*/
  uint32_t owner;
  PlbSinkTrack *tracks[PLB_N_THREAD_STATES];
} PlbThreadLane;

typedef struct
{
  PlbThreadState state;
  int core; /* of a running thread */
  int64_t start_ns;
} PlbSpan;

typedef struct
{
  /*< private >*/
  PlbSource *source;
  PlbSinkTrack *cores[PLB_MAX_CORES];
  uint64_t last_cookie;
} PlbLanes;

/* Adds the cores' tracks. @source must outlive @self. */
void plb_lanes_init (PlbLanes *self, PlbSource *source);
/* Says that @span has begun. It must be given again, unchanged, to plb_lanes_close(). */
void plb_lanes_open (PlbLanes *self, PlbThreadLane *lane, PlbSpan span);
/* Ends @span, whether or not it was opened. */
void plb_lanes_close (PlbLanes *self, PlbThreadLane *lane, PlbSpan span, int64_t end_ns);
/* The thread will have no more slices. */
void plb_lanes_retire (PlbThreadLane *lane);
void plb_lanes_mark_loss (const PlbLanes *self, int64_t start_ns, int64_t end_ns, uint64_t count);
