/* Reading a perf.data. perf-data.c reads its header, and features.c and events.c what that points to.
 * framing.c cuts the data into records, and records.c puts them in order and takes each: tasks.c follows
 * threads, spaces.c their mappings. samples.c decodes a sample, stacks.c its stack, and images.c and kernel.c
 * make the frames, with the names of simpleperf-files.c, or of this computer's files where host.c vouches for
 * them. */
#pragma once

#include "capture/sample-block.h"
#include "exchange/builder/sorter.h"
#include "exchange/front/input.h"
#include "exchange/perf/outlet.h"
#include "symbols/names.h"

#define PLB_PERF_MAX_EVENTS 4096
#define PLB_PERF_MAX_TIME (G_GUINT64_CONSTANT (1) << 61)
#define PLB_PERF_KERNEL_PATH "[kernel.kallsyms]"
#define PLB_PERF_RECORD_HEADER_SIZE 8

/* A perf_event_attr's sample_type. The system's header may be older than the file. */
enum
{
  PLB_HAS_IP = 1 << 0,
  PLB_HAS_TID = 1 << 1,
  PLB_HAS_TIME = 1 << 2,
  PLB_HAS_ADDRESS = 1 << 3,
  PLB_HAS_READ = 1 << 4,
  PLB_HAS_CHAIN = 1 << 5,
  PLB_HAS_ID = 1 << 6,
  PLB_HAS_CPU = 1 << 7,
  PLB_HAS_PERIOD = 1 << 8,
  PLB_HAS_STREAM_ID = 1 << 9,
  PLB_HAS_RAW = 1 << 10,
  PLB_HAS_BRANCHES = 1 << 11,
  PLB_HAS_REGISTERS = 1 << 12,
  PLB_HAS_STACK = 1 << 13,
  PLB_HAS_IDENTIFIER = 1 << 16,
};

typedef enum
{
  PLB_FEATURE_BUILD_ID = 2,
  PLB_FEATURE_HOST_NAME = 3,
  PLB_FEATURE_RELEASE = 4,
  PLB_FEATURE_ARCH = 6,
  PLB_FEATURE_N_CPUS = 7,
  PLB_FEATURE_COMMAND = 11,
  PLB_FEATURE_EVENT_NAMES = 12,
  PLB_FEATURE_DIRECTORY = 24,
  PLB_FEATURE_CLOCK_DATA = 29,
  /* simpleperf's: */
  PLB_FEATURE_FILES = 128,
  PLB_FEATURE_META_INFO = 129,
  PLB_FEATURE_FILES_2 = 132,
  PLB_FEATURE_FIRST_MAPS = 134,
  PLB_N_FEATURES = 256,
} PlbPerfFeature;

typedef struct
{
  guint32 type;
  guint64 config;
  guint64 period; /* or the frequency */
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_type;
  guint64 registers; /* which a sample has */
  guint max_depth;   /* 0 if unknown */
  gboolean is_frequency;
  gboolean is_inherited;
  gboolean stamps_all;    /* other records end with a sample's thread, time and id */
  const char *given_name; /* nullable */
  /* Once it is used: */
  const char *name;
  guint32 track;
  gboolean is_leaving;
  guint n_counters;
} PlbPerfEvent;

/* What any record may say about itself. */
typedef struct
{
  PlbPerfEvent *event; /* nullable */
  int pid;             /* these three are -1 if unknown */
  int tid;
  int core;
  gint64 time_ns;       /* 0 if unknown */
  gboolean has_address; /* of data */
} PlbPerfStamp;

typedef struct
{
  PlbPerfStamp stamp;
  guint mode; /* the low bits of its header's misc */
  guint64 ip;
  guint64 weight;
  PlbCursor chain;
  PlbCursor branches;
  guint64 abi;
  PlbCursor registers;
  PlbCursor stack;
} PlbPerfSample;

/* The symbols that simpleperf stored for one file. */
typedef enum
{
  PLB_LISTING_KERNEL,
  PLB_LISTING_MODULE,
  PLB_LISTING_ELF,
  PLB_LISTING_DEX,
} PlbPerfListingType;

#define PLB_PERF_NO_OFFSET G_MAXUINT64

typedef struct
{
  PlbSpan span;
  const char *name;
  const char *title; /* once needed */
  guint64 frame;     /* likewise, where the image has only names */
} PlbPerfSymbol;

typedef struct
{
  guint type;
  guint64 first_address;
  guint64 first_offset; /* of that address: in the file, or in a module's memory */
  GArray *symbols;
} PlbPerfListing;

/* A file on the disk, as the kernel told perf. */
typedef struct
{
  guint32 major;
  guint32 minor;
  guint64 inode; /* 0 if unknown */
  guint64 generation;
} PlbPerfInode;

typedef enum
{
  PLB_CODE_FILE,
  PLB_CODE_ANONYMOUS,
  PLB_CODE_JIT, /* simpleperf's, with symbols by address */
  PLB_CODE_KERNEL,
  PLB_CODE_MODULE,
  PLB_CODE_KERNEL_FUNCTION, /* such as a BPF program; the path is its name */
} PlbPerfCodeKind;

/* What is mapped. */
typedef struct
{
  PlbPerfCodeKind kind;
  const char *path;
  const char *build_id; /* "" if unknown */
  PlbPerfInode inode;
  gint64 time_ns; /* of its first mapping */
  /* Once a stack runs through it: */
  gboolean is_open;
  gboolean has_only_names;
  gboolean is_still_loaded; /* a module */
  const char *known_id;
  guint32 image;
  PlbPerfListing *listing; /* nullable */
} PlbPerfCode;

typedef struct
{
  guint64 start;
  guint64 end;
  guint64 offset;
  PlbPerfCode *code;
  guint serial; /* later ones have higher */
} PlbPerfMapping;

/* Mappings that do not overlap, by address. A child shares its parent's until either changes. */
typedef struct
{
  GArray *mappings;
  guint n_users;
  guint last_hit;
  guint serial; /* of its latest mapping */
} PlbPerfSpace;

typedef struct
{
  int pid;
  guint n_threads;     /* that are remembered */
  PlbPerfSpace *space; /* nullable */
  const char *name;
  gint64 born_ns;    /* 0 if before the recording */
  gint64 ended_ns;   /* the last exit of a thread */
  gboolean outlives; /* the recording */
  guint32 owner;     /* once needed */
  guint32 jit_image;
  guint told_serial; /* the builder has the mappings up to this */
} PlbPerfProcess;

typedef struct
{
  int tid;
  PlbPerfProcess *process;
  const char *name;
  guint32 owner; /* once needed */
  gint64 ended_ns;
  gboolean has_switched;
} PlbPerfThread;

typedef struct
{
  PlbPerfSpace *space; /* nullable */
  const char *anchor;  /* nullable: the symbol that was at @anchor_address */
  guint64 anchor_address;
  guint64 text_end;
  guint32 image;
  gboolean is_open;
  gboolean is_named_later; /* by plb_symbolize() */
  gboolean is_running;     /* on this computer, at the same addresses */
  gboolean is_list_whole;  /* @names came with the file, so they hold for every address */
  PlbNames *names;         /* nullable */
  guint64 slide;           /* from the file's addresses to those of @names */
  PlbPerfListing *listing; /* nullable */
  GStrv modules;           /* nullable: the lines of /proc/modules */
} PlbPerfKernel;

typedef struct
{
  PlbInput *input;
  PlbBuilder *builder;
  PlbPerfOutlet outlet;
  int fd;
  guint64 file_size;
  GError *error;
  GStringChunk *strings;
  GHashTable *kept;
  gsize strings_size;

  /* features.c. Text is "" if unknown. */
  gboolean is_simpleperf;
  gboolean traces_off_cpu;
  const char *arch;
  const char *host_name;
  const char *release;
  guint n_cores;
  gboolean has_wall_clock;
  gint64 wall_offset_ns; /* from a record's time to the time since 1970 */
  guint64 n_lost_by_tool;
  GHashTable *build_ids; /* by path */
  GHashTable *listings;  /* by path */
  gsize n_symbols;

  /* events.c */
  GPtrArray *events;
  GHashTable *ids;
  gboolean has_times; /* in records that are not samples */

  /* records.c */
  PlbSorter *sorter;
  gint64 queued_ns;     /* the latest time so far */
  gint64 last_round_ns; /* and when the last round ended */
  gint64 first_ns;
  guint64 n_taken;
  gint64 last_sample_ns;
  guint64 n_lost;
  guint64 n_lost_in_all; /* by perf's count at the end */

  /* samples.c, stacks.c */
  GHashTable *readings;
  guint64 *frames;

  /* tasks.c, spaces.c, images.c */
  GHashTable *threads;
  GHashTable *processes;
  PlbPerfThread *last_thread;
  GQueue exited; /* thread ids */
  gsize n_mappings;
  guint serial;
  GHashTable *codes;
  PlbPerfKernel kernel;
} PlbPerf;

/* @bytes is nullable. */
static inline PlbCursor
plb_cursor_over_bytes (GBytes *bytes)
{
  return bytes != NULL ? plb_cursor_over (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
                       : (PlbCursor){ 0 };
}

static inline guint64
plb_take_u64 (PlbCursor *in)
{
  const guint8 *at = plb_cursor_take (in, 8);

  return at != NULL ? plb_load_le64 (at) : 0;
}

static inline guint32
plb_take_u32 (PlbCursor *in)
{
  const guint8 *at = plb_cursor_take (in, 4);
  guint32 value = 0;

  if (at != NULL)
    memcpy (&value, at, sizeof value);
  return GUINT32_FROM_LE (value);
}

/* Returns: a cursor over the next @count items of @size bytes; an empty one on failure */
static inline PlbCursor
plb_take_items (PlbCursor *in, guint64 count, gsize size)
{
  const guint8 *at = plb_cursor_take (in, count <= G_MAXUINT32 ? count * size : G_MAXUINT64);

  return plb_cursor_over (at, at != NULL ? count * size : 0);
}

/* Returns: the text up to a NUL, in place; "" on failure */
static inline const char *
plb_take_text (PlbCursor *in)
{
  const guint8 *end = in->left > 0 ? memchr (in->at, '\0', in->left) : NULL;
  const guint8 *at = plb_cursor_take (in, end != NULL ? (guint64) (end - in->at) + 1 : G_MAXUINT64);

  return at != NULL ? (const char *) at : "";
}

/* perf-data.c */
gboolean plb_perf_refuse (GError **error, const char *message);
/* Returns: (transfer none): a lasting copy; "", once counted, when there is too much text */
const char *plb_perf_keep (PlbPerf *self, const char *text);
gboolean plb_perf_read_into (PlbPerf *self, gpointer data, gsize size, guint64 offset);
/* Returns: (transfer full) (nullable): NULL unless the file has all these bytes, and they are not too many */
GBytes *plb_perf_read (PlbPerf *self, guint64 offset, guint64 size);

/* features.c */
void plb_perf_take_feature (PlbPerf *self, guint feature, PlbCursor in);
void plb_perf_take_build_id (PlbPerf *self, guint misc, PlbCursor in);
/* Returns: (transfer none): in hexadecimal */
const char *plb_perf_keep_build_id (PlbPerf *self, const guint8 *bytes, gsize size);

/* events.c */
gboolean plb_perf_add_event (PlbPerf *self, PlbCursor attr, PlbCursor ids);
void plb_perf_add_id (PlbPerf *self, guint64 id, guint64 event);
/* Returns: (nullable) */
PlbPerfEvent *plb_perf_find_event (PlbPerf *self, guint64 id);
/* Takes a sample's leading fields off @in, up to its period. */
PlbPerfStamp plb_perf_stamp_sample (PlbPerf *self, PlbCursor *in, guint64 *out_ip);
/* Takes another record's trailing fields off @in. */
PlbPerfStamp plb_perf_stamp_record (PlbPerf *self, PlbCursor *in);
const char *plb_perf_name_event (PlbPerf *self, PlbPerfEvent *event);
/* Returns: (transfer full): our name for what perf or simpleperf call @given */
char *plb_perf_dup_event_name (const char *given);

/* framing.c. Gives the records in that part of the file to plb_perf_queue_record().
 * Returns: FALSE, with how far it came, if they are cut off or damaged, or on an error */
gboolean plb_perf_read_records (PlbPerf *self, guint64 offset, guint64 end, guint64 *out_offset);

/* records.c. @record has its header. */
void plb_perf_queue_record (PlbPerf *self, PlbCursor record);
void plb_perf_finish_records (PlbPerf *self);

/* samples.c */
void plb_perf_take_sample (PlbPerf *self, guint misc, PlbCursor in);

/* stacks.c. Sets the stack of @out's sample, and the rest of @out if it is to be unwound. @thread is
 * nullable. */
#define PLB_PERF_MAX_FRAMES (PLB_MAX_STACK_DEPTH + 8)
void plb_perf_read_stack (PlbPerf *self, const PlbPerfSample *sample, PlbPerfThread *thread,
                          PlbStackCopy *out);

/* tasks.c. Returns: (nullable): NULL for an unknown id, and past the limit */
PlbPerfThread *plb_perf_get_thread (PlbPerf *self, int pid, int tid);
/* @thread is nullable. */
guint32 plb_perf_get_owner (PlbPerf *self, PlbPerfThread *thread);
void plb_perf_name_thread (PlbPerf *self, int pid, int tid, const char *name, gboolean is_exec);
/* @time_ns is 0 for a thread that was there before the recording. */
void plb_perf_fork (PlbPerf *self, int pid, int tid, int parent_pid, int parent_tid, gint64 time_ns);
void plb_perf_exit (PlbPerf *self, int tid, gint64 time_ns);
void plb_perf_forget_threads (PlbPerf *self);

/* spaces.c. A space may be NULL for an empty one. */
void plb_perf_map (PlbPerf *self, PlbPerfSpace **space, PlbPerfMapping mapping);
void plb_perf_release_space (PlbPerf *self, PlbPerfSpace **space);
const PlbPerfMapping *plb_perf_search_space (PlbPerfSpace *space, guint64 address);

static inline const PlbPerfMapping *
plb_perf_find_mapping (PlbPerfSpace *space, guint64 address)
{
  const PlbPerfMapping *last
      = space != NULL ? (PlbPerfMapping *) space->mappings->data + space->last_hit : NULL;

  return last == NULL || (address >= last->start && address < last->end)
             ? last
             : plb_perf_search_space (space, address);
}

/* images.c */
void plb_perf_init_codes (PlbPerf *self);
/* Returns: (transfer none) (nullable): the one that is like @wanted; NULL past the limit */
PlbPerfCode *plb_perf_get_code (PlbPerf *self, const PlbPerfCode *wanted);
gboolean plb_perf_is_anonymous (const char *path);
/* Returns: (transfer none): @path, or our name for the kernel or one of ART's caches */
const char *plb_perf_get_shown_path (const char *path);
/* @process is nullable. Returns: whether @address is in any code; @out_frame is set either way */
gboolean plb_perf_find_frame (PlbPerf *self, PlbPerfProcess *process, guint64 address, guint64 *out_frame);
/* Gives the builder the mappings that it needs to unwind a stack of @process at @time_ns. */
void plb_perf_tell_mappings (PlbPerf *self, PlbPerfProcess *process, gint64 time_ns);

/* kernel.c */
void plb_perf_map_kernel (PlbPerf *self, PlbPerfCode code, PlbPerfMapping mapping);
void plb_perf_take_kallsyms (PlbPerf *self, PlbCursor text);
guint64 plb_perf_get_kernel_frame (PlbPerf *self, guint64 address);

/* simpleperf-files.c */
gboolean plb_perf_read_listings (PlbPerf *self, PlbPerfFeature feature, guint64 offset, guint64 size);
void plb_perf_listing_free (gpointer listing);
/* @listing is nullable. Returns: (nullable): the symbol at @address, with its title */
PlbPerfSymbol *plb_perf_find_symbol (PlbPerf *self, PlbPerfListing *listing, guint64 address);

/* host.c: what of this computer is provably what was recorded. */
/* Returns: (transfer none): the build id of @code, if it is still here; else "" */
const char *plb_perf_identify_code (PlbPerf *self, const PlbPerfCode *code);
void plb_perf_vouch_for_map (PlbPerf *self, const PlbPerfProcess *process);
/* Whether the kernel that runs here is the build that was recorded. */
gboolean plb_perf_has_same_kernel (PlbPerf *self);
