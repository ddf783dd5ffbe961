/* A source of data: one file in sources/, which exports one table of operations. */
#pragma once

#include "core/finder.h"
#include "core/owners.h"
#include "core/threads.h"

#define PLB_SOURCE_N_FDS 2
/* Stands for all of a source's counters. */
#define PLB_ALL_COUNTERS (-1)

typedef struct
{
  const char *name;
  PlbTrackKind kind;
  const char *unit;
  const char *title;
  const char *description;
  bool has_own_tracks; /* the source makes them itself, as when there are only instances */
  bool shows_work;     /* it is zero while the hardware idles; see `idle_fix` */
  const char *group;   /* NULL for the source's */
} PlbCounterInfo;

/* What the sources of one capture share. Only `root` is set while counters are being listed. */
typedef struct
{
  const char *root; /* prefixes /proc and /sys, so that a test can supply a tree; otherwise "" */
  const PlbRequestRecord *request;
  PlbSink *sink;
  PlbOwners *owners;
  PlbFamily *family; /* NULL without a target */
  PlbFinder *finder;
  PlbThreads *threads;
  PlbChild *program; /* NULL unless the target is launched */
  int64_t start_ns;  /* the time of the first poll */
  bool reads_family; /* some source needs the family to be up to date */
  bool is_ending;    /* during the last poll */
} PlbContext;

typedef struct PlbSource PlbSource;

typedef struct
{
  const char *group;
  const PlbCounterInfo *counters;
  size_t n_counters;
  bool needs_target;
  bool follows_target;   /* it measures the target if there is one, and otherwise the whole device */
  bool uses_perf;        /* so it needs the right to watch the target */
  int64_t min_period_ns; /* reading more often would cost more and show nothing new */
  size_t state_size;
  /* It is for hardware that most devices lack, so a glob leaves out what is refused with ENOENT. */
  bool is_optional;
  /* Nullable: what to do when all the counters that show work were zero throughout. */
  const char *idle_fix;

  /* A source with no counters runs when this says so. */
  bool (*is_wanted) (const PlbContext *context);
  /* Replaces the source's `counters`, where they depend on the device. It must be quick. Nullable. */
  void (*list) (PlbSource *source);
  /* Opens what the source reads, and refuses the counters that this device cannot give. Nullable. */
  void (*probe) (PlbSource *source);
  /* Called if something is both wanted and available, while a launched program is still held. Nullable. */
  void (*start) (PlbSource *source);
  /* Called at time zero, once a period, and at the end. */
  void (*poll) (PlbSource *source, int64_t now_ns);
  /* Called when one of the source's `fds` can be read. Nullable. */
  void (*read) (PlbSource *source, int64_t now_ns);
  /* Undoes list, probe and start, whichever were called. Nullable. */
  void (*stop) (PlbSource *source);
} PlbSourceOps;

/* Why a counter cannot be given, where no file is to blame. */
typedef struct
{
  bool is_denial;
  const char *code;
  const char *cause; /* in lower case and without a full stop: "perf events are denied" */
  const char *fix;
} PlbObstacle;

typedef struct
{
  int error; /* 0 if the counter is available */
  const char *path;
  const PlbObstacle *obstacle;
} PlbRefusal;

struct PlbSource
{
  const PlbSourceOps *ops;
  PlbContext *context;
  void *state; /* zeroed at first */
  const PlbCounterInfo *counters;
  size_t n_counters;
  /* One for each counter, made before start; NULL for a counter that is not recorded. */
  PlbSinkTrack **tracks;
  int64_t period_ns;         /* the source may lengthen it */
  int fds[PLB_SOURCE_N_FDS]; /* to watch; -1 for none */
  bool *explained;           /* for each counter: the source has warned of its gaps itself */
  const char *product;       /* nullable: the GPU that it reads */
  const char *family;        /* nullable: its key in the catalogue */
  /*< private >*/
  PlbRefusal *refusals;
  bool *wanted;
  PlbBuffer facts;
  PlbSinkTrack **work_tracks;
  size_t n_work_tracks;
  bool is_probed;
  int64_t due_ns;
};

/* NULL-terminated, in the order in which counters are listed. */
extern const PlbSourceOps *const plb_sources[];

/* Returns: (transfer full): the source, probed */
PlbSource *plb_source_new (const PlbSourceOps *ops, PlbContext *context);
void plb_source_free (PlbSource *self);

/* Returns: (transfer full) (nullable): the source, started, if the request wants something that it can give.
 * Warns about what it cannot. */
PlbSource *plb_source_start (const PlbSourceOps *ops, PlbContext *context);
/* Probes what the request wants, and appends an offer record for each such counter. */
void plb_source_try (const PlbSourceOps *ops, PlbContext *context, PlbBuffer *out);
/* Warns about names and globs that match no counter at all. Returns: false if none of them does */
bool plb_sources_check_request (const PlbContext *context, PlbProblem *problem);
/* After the last poll, warns about the counters that never had a value, and the hardware that never worked.
 */
void plb_sources_review (PlbSource *const *sources, size_t n_sources);
/* Appends an offer record for each counter. */
void plb_source_write_offers (const PlbSource *self, PlbBuffer *out);

/* For the sources themselves: */

/* @counter cannot be given, because reading the static @path failed with @error. */
void plb_source_refuse (PlbSource *self, int counter, int error, const char *path);
/* The same for @obstacle, which is static or in the source's state. */
void plb_source_refuse_for (PlbSource *self, int counter, const PlbObstacle *obstacle);
/* Adds a line to what `counters --json` says of the driver. Together they should be all that it takes to
 * support a device that nobody has seen. */
void plb_source_add_fact (PlbSource *self, const char *format, ...) PLB_PRINTF (2);
/* Opens and tries the static @path, and refuses all counters if that fails. Returns: a descriptor, or -1 */
int plb_source_open (PlbSource *self, const char *path);
/* An instance, as in "cpu.usage[2]", selects its whole counter. */
bool plb_pattern_selects (const char *pattern, const char *name);
/* Returns: whether the request could select an id that begins with @prefix; if not, list() need not look */
bool plb_source_may_be_asked (const PlbSource *self, const char *prefix);
/* Returns: whether probing should try @counter: it is wanted, or all counters are being listed */
bool plb_source_needs (const PlbSource *self, int counter);
/* Returns: whether @counter is wanted and available */
bool plb_source_records (const PlbSource *self, int counter);
/* Has the source polled at once, whatever its period. */
void plb_source_hurry (PlbSource *self);
/* Returns: the definition of @counter's track, for a source to amend */
PlbTrackRecord plb_source_describe (const PlbSource *self, int counter);
/* Adds the track of one core, zone or the like, under the counter's own track if it has one. If the
 * counter shows work, the track must not be retired. */
PlbSinkTrack *plb_source_add_instance (PlbSource *self, int counter, int instance, const char *label);
