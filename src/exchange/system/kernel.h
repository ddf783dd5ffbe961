/* What the kernel's trace events mean, whether they come as text or as protobuf. */
#pragma once

#include "exchange/system/tasks.h"

#define PLB_KERNEL_MAX_CORES 4096
#define PLB_KERNEL_MAX_FIELDS 10

typedef struct
{
  gboolean has_events;
  gboolean has_switched;
  int tid; /* that runs */
  gint64 latest_ns;
  gboolean has_lost;
  guint64 n_lost;
} PlbKernelCore;

typedef struct
{
  PlbBuilder *builder;
  PlbSystemTracks *tracks;
  PlbTasks *tasks;
  /* Private. */
  PlbKernelCore cores[PLB_KERNEL_MAX_CORES];
  GHashTable *types;   /* by name */
  GHashTable *spaces;  /* rss_stat's mm_id → tid */
  GHashTable *skipped; /* an event's name → its count */
  GString *scratch;
  gboolean has_lost;
  guint64 n_lost;
} PlbKernel;

typedef struct
{
  gboolean is_set;
  gboolean is_number;
  gint64 number;
  PlbText text; /* empty for a number from protobuf */
} PlbKernelValue;

typedef struct PlbKernelEventType PlbKernelEventType;

typedef struct
{
  const PlbKernelEventType *type;
  gint64 time_ns;
  guint core; /* below PLB_KERNEL_MAX_CORES */
  int tid;
  PlbKernelValue values[PLB_KERNEL_MAX_FIELDS]; /* as the type's fields */
} PlbKernelEvent;

typedef struct
{
  const char *key; /* in text, and in Perfetto's generic events; "" for none, NULL after the last */
  guint number;    /* in Perfetto's message; 0 for none */
  PlbTopic topic;  /* the counter that it feeds, if any */
  int power;       /* of ten, that takes it to the topic's unit */
} PlbKernelField;

struct PlbKernelEventType
{
  const char *name;
  guint number; /* in Perfetto's FtraceEvent; 0 for none */
  /* Returns: FALSE if the event lacks what it needs */
  gboolean (*take) (PlbKernel *kernel, const PlbKernelEvent *event);
  PlbKernelField fields[PLB_KERNEL_MAX_FIELDS + 1];
};

/* Each ends with a type that has no name. */
extern const PlbKernelEventType plb_task_events[];
extern const PlbKernelEventType plb_marker_events[];
extern const PlbKernelEventType plb_counter_events[];

PlbKernel *plb_kernel_new (PlbBuilder *builder);
void plb_kernel_free (PlbKernel *self);
void plb_kernel_finish (PlbKernel *self);

/* Returns: (nullable) */
const PlbKernelEventType *plb_kernel_find_type (PlbKernel *self, PlbText name);
/* Returns: (nullable): where @event keeps the field @key */
PlbKernelValue *plb_kernel_find_value (PlbKernelEvent *event, PlbText key);
void plb_kernel_take (PlbKernel *self, const PlbKernelEvent *event);
/* Counts events that mean nothing here. */
void plb_kernel_skip (PlbKernel *self, PlbText name, guint64 count);

/* Call it for every event of a core, in their order, before taking or skipping it. */
void plb_kernel_advance (PlbKernel *self, guint core, gint64 time_ns);
/* The core's buffer dropped events before its next. @count is 0 if unknown. */
void plb_kernel_lose (PlbKernel *self, guint core, guint64 count);
/* The same for a total, where the core and time are unknown. */
void plb_kernel_report_lost (PlbKernel *self, guint64 total);

/* @state is sched_switch's prev_state. */
PlbLeaving plb_kernel_get_leaving (guint64 state);
void plb_kernel_switch (PlbKernel *self, guint core, gint64 time_ns, PlbLeaving leaving, int tid,
                        PlbText name);
void plb_kernel_wake (PlbKernel *self, gint64 time_ns, int tid, PlbText name);
