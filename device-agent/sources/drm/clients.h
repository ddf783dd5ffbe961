/* The clients of DRM devices, and the work that each has done. A client is one opening of a device, however
 * many descriptors and processes have come to share it. */
#pragma once

#include "sources/drm/nodes.h"
#include "sources/drm/sweep.h"

typedef struct
{
  PlbDrmName name;
  double share; /* of the last interval, with 1 for all engines of this name busy throughout */
  /*< private >*/
  int64_t count; /* the most nanoseconds, or else cycles, that it has shown */
  int64_t total_cycles;
  bool is_in_cycles;
  int64_t behind_ns; /* for how long it has shown fewer */
} PlbDrmWork;

typedef struct PlbDrmClient PlbDrmClient;

struct PlbDrmClient
{
  PlbDrmClient *next;
  const PlbDrmNode *node;
  int pid; /* of the process that it is read through */
  /* As in PlbDrmInfo. */
  int64_t memory_bytes;
  int64_t hz;
  bool has_usage;
  PlbDrmWork works[PLB_DRM_MAX_ENGINES];
  size_t n_works;
  /*< private >*/
  int64_t id;
  int fd;      /* that process's */
  int info_fd; /* the agent's; -1 once it is closed */
  int64_t read_ns;
};

typedef struct
{
  PlbDrmClient *open; /* oldest first */
  bool has_overflowed;
  PlbSweep sweep;
  /*< private >*/
  PlbDrmClient *closed; /* lately; one may turn up under another descriptor */
  size_t count;
  const char *root;
  const PlbDrmNodes *nodes;
  int64_t now_ns;
  int64_t interval_ns;
} PlbDrmClients;

/* Finds those that exist. The arguments must outlive @self. */
void plb_drm_clients_init (PlbDrmClients *self, const PlbContext *context, const PlbDrmNodes *nodes);
/* Does nothing to a zeroed struct. */
void plb_drm_clients_clear (PlbDrmClients *self);
/* Rereads them, and looks for more. An @interval_ns of 0 only sets the baselines. */
void plb_drm_clients_update (PlbDrmClients *self, int64_t now_ns, int64_t interval_ns);
