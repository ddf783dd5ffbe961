/* The payload of PLB_CHUNK_RECORDS and PLB_CHUNK_END: everything that describes data, and the messages
 * between host and agent. Fields are tagged, and readers skip kinds and fields they do not know, so both can
 * be added without a new format version.
 *
 * Every number is an int64_t. An encoder takes NULL for ""; a decoded string is never NULL, points into the
 * payload, and need not be UTF-8. Ids of tracks and owners count from 1 in each stream; 0 means none. */
#pragma once

#include "format/chunk.h"

/* Strings laid end to end, each with its NUL. */
typedef struct
{
  const char *data;
  size_t size;
} PlbStrings;

/* Returns: the string after @previous (the first, for NULL), or NULL after the last */
const char *plb_strings_next (PlbStrings strings, const char *previous);

typedef enum
{
  PLB_RECORD_START = 1,
  PLB_RECORD_END,
  PLB_RECORD_TRACK,
  PLB_RECORD_OWNER,
  PLB_RECORD_MAPPING,
  PLB_RECORD_CLOCKS,
  PLB_RECORD_WARNING,
  PLB_RECORD_LOSS,
  PLB_RECORD_EXIT,
  PLB_RECORD_NOTE,
  PLB_RECORD_JOURNAL,
  PLB_RECORD_BOOKMARK,
  PLB_RECORD_IMAGE,
  PLB_RECORD_SCALING,
  /* The rest travel on the pipe only. From the agent: */
  PLB_RECORD_FAILURE = 32, /* a PlbWarningRecord: the request cannot be carried out */
  PLB_RECORD_OFFER,
  PLB_RECORD_PROCESS,
  PLB_RECORD_FILE,
  PLB_RECORD_CONTENTS,
  /* To the agent: */
  PLB_RECORD_REQUEST = 48,
  PLB_RECORD_STOP,      /* no fields */
  PLB_RECORD_HEARTBEAT, /* no fields */
} PlbRecordKind;

/* The counters are armed and a launched program is running. The first in a file gives time zero. */
typedef struct
{
  int64_t time_ns;
  const char *agent_version;
  const char *arch; /* the kernel's: aarch64, armv7 or x86_64 */
  const char *kernel;
  int64_t n_cores;
  int64_t agent_pid;
  int64_t uid;
} PlbStartRecord;

typedef enum
{
  PLB_END_DONE, /* a query was answered, or the host closed its own stream */
  PLB_END_STOPPED,
  PLB_END_DURATION,
  PLB_END_TARGET_EXITED,
  PLB_END_CUT_SHORT, /* the only reason that leaves a capture incomplete */
} PlbEndReason;

typedef struct
{
  int64_t time_ns;
  int64_t reason;
  int64_t index; /* in PLB_INDEX_STREAM: the offset of the file's index, or 0 */
} PlbEndRecord;

typedef enum
{
  PLB_TRACK_GAUGE,
  PLB_TRACK_ACCUMULATING,
  PLB_TRACK_SLICES,
  PLB_TRACK_SAMPLES,
  PLB_TRACK_LOG,
} PlbTrackKind;

/* Written before the track's first data, and again in a later chunk. */
typedef struct
{
  int64_t id;
  int64_t parent; /* such as the total that this core is a part of */
  int64_t owner;
  int64_t kind;
  const char *name; /* the counter's dotted id */
  int64_t has_instance;
  int64_t instance;
  const char *label; /* of the instance: "Core 3", a thermal zone's type */
  const char *title;
  const char *description;
  const char *group;
  const char *unit;  /* ns, bytes, %, Hz, °C, V, A, W, or "" for a plain count */
  int64_t period_ns; /* the planned time between points */
} PlbTrackRecord;

/* One lifetime of a process or thread. Written again when its name or end is learnt; the last wins. */
typedef struct
{
  int64_t id;
  int64_t parent; /* a thread's process */
  int64_t pid;
  int64_t tid; /* 0 for a process */
  const char *name;
  int64_t start_ns;
  int64_t end_ns; /* 0 while it lives */
} PlbOwnerRecord;

/* Images that are not files. The kernel's build id is the boot's id, without its hyphens. For the kernel, and
 * for generated code, whose path is that of its "perf-PID.map", file offsets equal addresses. */
#define PLB_IMAGE_KERNEL "[kernel]"
#define PLB_IMAGE_VDSO "[vdso]"
#define PLB_IMAGE_JIT_PREFIX "/tmp/perf-"
/* As in "/data/app/base.apk!/lib/arm64-v8a/libgame.so", where offsets count from the library's start. */
#define PLB_IMAGE_ARCHIVE_SEPARATOR "!/"

/* Code in a process's memory. It replaces older mappings where it covers them. */
typedef struct
{
  int64_t owner; /* a process; 0 for all of the stream's, where they have nothing of their own */
  int64_t start_ns;
  int64_t end_ns; /* 0 while it is mapped */
  int64_t address;
  int64_t length;
  int64_t file_offset;
  const char *path;
  const char *build_id; /* hexadecimal */
} PlbMappingRecord;

/* One instant on each of the device's clocks. */
typedef struct
{
  int64_t monotonic_ns;
  int64_t realtime_ns;
  int64_t boottime_ns;
  int64_t raw_ns;
} PlbClocksRecord;

typedef struct
{
  const char *code; /* stable, lower case with hyphens */
  const char *message;
  const char *fix;
} PlbWarningRecord;

/* Data that was produced and then dropped. */
typedef struct
{
  int64_t start_ns;
  int64_t end_ns;
  int64_t track; /* 0: any of the stream's */
  int64_t points;
  int64_t slices;
  int64_t samples;
  int64_t lines;
} PlbLossRecord;

/* The target ended. Only a launched program's status can be known. */
typedef struct
{
  int64_t time_ns;
  int64_t has_status;
  int64_t status; /* 128 + the signal, if one ended it */
  int64_t signal;
  int64_t by_agent; /* the capture stopped first, and the agent ended the program */
} PlbExitRecord;

/* The family of the GPU whose counters were recorded, by its key in the catalogue. The agent writes it. */
#define PLB_NOTE_GPU "device.gpu"

/* For one key the last note wins. */
typedef struct
{
  const char *key;
  const char *value;
} PlbNoteRecord;

/* A line of the Capture Log, stamped with the host's wall clock. */
typedef struct
{
  int64_t realtime_ns;
  const char *text;
} PlbJournalRecord;

/* For one id the last bookmark wins. */
typedef struct
{
  int64_t id;
  int64_t time_ns; /* from the capture's start */
  const char *name;
  int64_t removed;
} PlbBookmarkRecord;

/* What came of looking for an image's symbols. For one path and build id the last wins. */
typedef struct
{
  const char *path;
  const char *build_id;
  int64_t detail;
  PlbWarningRecord problem;
  const char *origin;
} PlbImageRecord;

/* A counter took turns with others on the hardware, and its points are scaled up from the time that it had.
 * For one track the last wins. */
typedef struct
{
  int64_t track;
  int64_t counted_permille; /* of the time so far */
} PlbScalingRecord;

/* Hardware counters' ids begin with this, and their instances are clusters. */
#define PLB_PMU_PREFIX "pmu."

/* A counter that the agent knows. */
typedef struct
{
  const char *name;
  const char *title;
  const char *description;
  const char *group;
  const char *unit;
  int64_t kind;
  int64_t needs_target;
  int64_t available;
  const char *reason;     /* begins "Denied" or "Not present", and gives the remedy */
  int64_t follows_target; /* it measures the target if there is one, and otherwise the whole device */
  int64_t is_foreign;     /* it is for hardware or a driver that this device does not have */
  /* These come with a source's first counter. */
  const char *product; /* the GPU that it reads: "Mali-G610" */
  const char *family;  /* its key in the catalogue, if it is there */
  const char *facts;   /* lines: what the driver says of itself */
} PlbOfferRecord;

typedef struct
{
  int64_t pid;
  int64_t uid;
  const char *name;
  const char *command;
  int64_t is_own; /* it runs as the agent's user */
} PlbProcessRecord;

typedef struct
{
  const char *name;
  int64_t is_folder;
  int64_t is_executable;
} PlbFileRecord;

/* Comes before an image's bytes. */
typedef struct
{
  int64_t error;          /* an errno, and no bytes follow; ENOEXEC for a file that is not an image */
  int64_t size;           /* -1 if unknown */
  int64_t age_ns;         /* since it last changed; for the kernel and the vdso, since the boot */
  int64_t process_age_ns; /* of the process that now has a perf map's id; 0 if there is none */
  const char *boot_id;
} PlbContentsRecord;

typedef enum
{
  PLB_ACTION_RECORD,
  PLB_ACTION_LIST_COUNTERS,  /* answered with offers */
  PLB_ACTION_LIST_PROCESSES, /* kernel threads left out */
  PLB_ACTION_LIST_FOLDER,    /* of `folder` */
  PLB_ACTION_READ_IMAGE,     /* `image`: answered with its contents, then PLB_CHUNK_BYTES */
  PLB_ACTION_TRY_COUNTERS,   /* offers for `counters`, as they are for `target`, with the rights over `pid` */
} PlbAction;

typedef enum
{
  PLB_TARGET_SYSTEM,
  PLB_TARGET_PROGRAM,
  PLB_TARGET_PROCESS,
  PLB_TARGET_PACKAGE,
} PlbTargetKind;

typedef enum
{
  PLB_STACKS_DEFAULT, /* copies for 32-bit Arm, else frame pointers */
  PLB_STACKS_NONE,
  PLB_STACKS_FP,
  PLB_STACKS_DWARF,
} PlbCallStacks;

/* Stack samples are asked for, and offered, as a counter is. */
#define PLB_SAMPLES_ID "cpu.samples"

typedef struct
{
  int64_t action;
  int64_t stream;      /* the id to put on every chunk */
  PlbStrings counters; /* ids or globs */
  int64_t rate_hz;
  int64_t duration_ns; /* 0: no limit */
  int64_t target;
  PlbStrings command;
  PlbStrings environment; /* NAME=VALUE, on top of the agent's own */
  const char *folder;     /* the working folder; "" for the agent's own */
  int64_t pid;
  const char *package;
  int64_t uid;            /* the package's, or 0 when unknown */
  int64_t logcat;         /* collect the target's logcat lines */
  int64_t silence_ns;     /* end after hearing nothing for this long; 0: never */
  int64_t sample_rate_hz; /* of PLB_SAMPLES_ID; with 0, no pattern in `counters` matches that */
  int64_t call_stacks;
  /* As in a PlbMappingRecord. */
  const char *image;
  const char *build_id;
} PlbRequestRecord;

typedef struct
{
  PlbRecordKind kind;
  union
  {
    PlbStartRecord start;
    PlbEndRecord end;
    PlbTrackRecord track;
    PlbOwnerRecord owner;
    PlbMappingRecord mapping;
    PlbClocksRecord clocks;
    PlbWarningRecord warning;
    PlbLossRecord loss;
    PlbExitRecord exit;
    PlbNoteRecord note;
    PlbJournalRecord journal;
    PlbBookmarkRecord bookmark;
    PlbImageRecord image;
    PlbScalingRecord scaling;
    PlbOfferRecord offer;
    PlbProcessRecord process;
    PlbFileRecord file;
    PlbContentsRecord contents;
    PlbRequestRecord request;
  };
} PlbRecord;

void plb_record_encode (PlbBuffer *out, const PlbRecord *record);
/* Appends a whole chunk that holds @record alone: PLB_CHUNK_END for an end record, else PLB_CHUNK_RECORDS. */
void plb_record_write_chunk (PlbBuffer *out, uint32_t stream, uint32_t sequence, const PlbRecord *record);

typedef void (*PlbRecordFunc) (const PlbRecord *record, void *user_data);

/* Returns: false if the payload is malformed; the records before the fault have been delivered */
bool plb_records_decode (const uint8_t *data, size_t size, PlbRecordFunc func, void *user_data);
