#pragma once

#include "exchange/perfetto/wire.h"
#include "exchange/system/kernel.h"
#include "exchange/system/packets.pb-c.h"
#include "exchange/system/system.h"

/* Perfetto's numbers. */
#define PLB_SYSTEM_CLOCK_RAW 5
#define PLB_SYSTEM_CLOCK_BOOT 6

typedef struct PlbBundleReader PlbBundleReader;
typedef struct PlbGpuNames PlbGpuNames;

struct PlbSystemReader
{
  PlbBuilder *builder;
  PlbKernel *kernel;
  PlbClockFunc convert;
  gpointer user_data;

  PfArena arena; /* for the message at hand */
  PlbBundleReader *bundles;
  PlbGpuNames *gpu_names;
  GHashTable *gpu_counters; /* "GPU NUMBER NAME" → track */
  GHashTable *frames;       /* the cookie of an open frame → its track */
  GHashTable *rails;        /* index → twice the track, plus 1 once it has its name */
  char **vmstat_names;
  guint n_vmstat_names;
  gsize n_polled_cores;
  guint64 lost_at_start;
};

PlbBundleReader *plb_bundle_reader_new (PlbKernel *kernel, PlbClockFunc convert, gpointer user_data);
void plb_bundle_reader_free (PlbBundleReader *self);
gboolean plb_bundle_reader_take (PlbBundleReader *self, PlbCursor bundle);
void plb_bundle_reader_finish (PlbBundleReader *self);

/* What GPU drivers define once and then refer to by number. */

typedef enum
{
  PLB_GPU_OLD_QUEUE,
  PLB_GPU_OLD_STAGE,
  PLB_GPU_OLD_CONTEXT,
  PLB_GPU_COUNTER, /* of a GPU */
  /* These belong to a sequence, and last until its state is cleared. */
  PLB_GPU_NAME,
  PLB_GPU_CONTEXT,
  PLB_GPU_LISTED_COUNTER, /* of an interned list */
} PlbGpuKind;

typedef struct
{
  PlbGpuKind kind;
  guint32 sequence;
  guint64 id;
  guint32 number; /* of a counter */
} PlbGpuKey;

typedef struct
{
  PlbGpuKey key;
  char *name; /* (nullable) */
  int pid;
  guint api;
  guint32 track;
  gboolean looks_ahead;
} PlbGpuEntry;

PlbGpuNames *plb_gpu_names_new (PlbBuilder *builder);
void plb_gpu_names_free (PlbGpuNames *self);
/* Returns: (nullable) */
const PlbGpuEntry *plb_gpu_names_find (PlbGpuNames *self, PlbGpuKey key);
/* Copies @entry and its name. */
void plb_gpu_names_add (PlbGpuNames *self, const PlbGpuEntry *entry);
void plb_gpu_names_clear (PlbGpuNames *self, guint32 sequence);

/* Each takes one kind of message. */
typedef void PlbSystemFunc (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message);

PlbSystemFunc plb_system_take_tree;
PlbSystemFunc plb_system_take_process_stats;
PlbSystemFunc plb_system_take_stats;
PlbSystemFunc plb_system_take_ftrace_stats;
PlbSystemFunc plb_system_take_battery;
PlbSystemFunc plb_system_take_rails;
PlbSystemFunc plb_system_take_frame;
PlbSystemFunc plb_system_take_gpu_memory;
PlbSystemFunc plb_system_take_gpu_counters;
PlbSystemFunc plb_system_take_gpu_counter_list;
PlbSystemFunc plb_system_take_gpu_context;
PlbSystemFunc plb_system_take_gpu_name;
PlbSystemFunc plb_system_take_render_stage;

/* Returns: whether @packet has a time; if not, @count values are counted as left out */
gboolean plb_system_check_time (PlbSystemReader *self, const PlbSystemPacket *packet, gsize count);
