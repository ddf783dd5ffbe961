/* The numbers of Perfetto's format that packets.proto does not hold. */
#pragma once

#include <glib.h>

/* The tag of each packet in a trace. */
#define PF_PACKET_TAG 0x0a

/* Fields of a packet. */
enum
{
  PF_FTRACE = 1,
  PF_CLOCK_SNAPSHOT = 6,
  PF_TIMESTAMP = 8,
  PF_SEQUENCE = 10,
  PF_TRACK_EVENT = 11,
  PF_INTERNED_DATA = 12,
  PF_SEQUENCE_FLAGS = 13,
  PF_TRACE_STATS = 35,
  PF_ANDROID_LOG = 39,
  PF_STATE_CLEARED = 41,
  PF_PREVIOUS_DROPPED = 42,
  PF_PROCESS_DESCRIPTOR = 43,
  PF_THREAD_DESCRIPTOR = 44,
  PF_SYSTEM_INFO = 45,
  PF_TRIGGER = 46,
  PF_ZLIB_PACKETS = 50,
  PF_STREAMING_PROFILE = 54,
  PF_CLOCK_ID = 58,
  PF_DEFAULTS = 59,
  PF_TRACK_DESCRIPTOR = 60,
  PF_MODULE_SYMBOLS = 61,
  PF_PERF_SAMPLE = 66,
  PF_SERVICE_EVENT = 69,
  PF_MACHINE = 98,
  PF_ZSTD_PACKETS = 133,
  PF_EXTRA = 20556,
};

/* Fields of the interned data. */
typedef enum
{
  PF_CATEGORIES = 1,
  PF_EVENT_NAMES = 2,
  PF_ANNOTATION_NAMES = 3,
  PF_LOCATIONS = 4,
  PF_FUNCTIONS = 5,
  PF_FRAMES = 6,
  PF_CALLSTACKS = 7,
  PF_BUILD_IDS = 16,
  PF_MAPPING_PATHS = 17,
  PF_SOURCE_PATHS = 18,
  PF_MAPPINGS = 19,
  PF_LOG_BODIES = 20,
  PF_ANNOTATION_TEXTS = 29,
} PfInternedKind;

enum
{
  PF_CLEARS_STATE = 1,
  PF_NEEDS_STATE = 2,
};

enum
{
  PF_REALTIME = 1,
  PF_REALTIME_COARSE,
  PF_MONOTONIC,
  PF_MONOTONIC_COARSE,
  PF_MONOTONIC_RAW,
  PF_BOOTTIME,
  PF_FIRST_SEQUENCE_CLOCK = 64,
  PF_LAST_SEQUENCE_CLOCK = 127,
};

enum
{
  PF_SLICE_BEGIN = 1,
  PF_SLICE_END,
  PF_INSTANT,
  PF_COUNTER,
};

enum
{
  PF_UNIT_NS = 1,
  PF_UNIT_COUNT,
  PF_UNIT_BYTES,
};

enum
{
  PF_COUNTS_THREAD_TIME = 1,
  PF_COUNTS_THREAD_INSTRUCTIONS,
};

enum
{
  PF_MERGE_NEVER = 2,
  PF_MERGE_BY_KEY,
};

#define PF_ORDER_BY_RANK 3

/* Returns: (nullable): what packets with this payload are called, to translate; "" for those that only
 * describe the trace */
const char *plb_pf_name_payload (guint field);
/* Returns: (nullable): perf's name for a timebase's counter */
const char *plb_pf_name_counter (guint counter);
/* Returns: 0 if there is none of that name */
guint plb_pf_find_counter (const char *name);