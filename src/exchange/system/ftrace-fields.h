/* Field numbers of Perfetto's ftrace messages, for reading and for writing. */
#pragma once

#include <glib.h>

enum
{
  PLB_PACKET_FTRACE = 1,
  PLB_PACKET_PROCESS_TREE = 2,
};

enum
{
  PLB_BUNDLE_CORE = 1,
  PLB_BUNDLE_EVENT = 2,
  PLB_BUNDLE_LOST = 3,
  PLB_BUNDLE_COMPACT = 4,
  PLB_BUNDLE_CLOCK = 5,
  PLB_BUNDLE_OWN_TIME = 6,
  PLB_BUNDLE_BOOT_TIME = 7,
  PLB_BUNDLE_ERROR = 8,
  PLB_BUNDLE_DESCRIPTOR = 11,
};

enum
{
  PLB_COMPACT_SWITCH_TIME = 1,
  PLB_COMPACT_SWITCH_STATE = 2,
  PLB_COMPACT_SWITCH_TID = 3,
  PLB_COMPACT_SWITCH_PRIORITY = 4,
  PLB_COMPACT_NAMES = 5,
  PLB_COMPACT_SWITCH_NAME = 6,
  PLB_COMPACT_WAKING_TIME = 7,
  PLB_COMPACT_WAKING_TID = 8,
  PLB_COMPACT_WAKING_NAME = 11,
};

enum
{
  PLB_FTRACE_TIME = 1,
  PLB_FTRACE_TID = 2,
  PLB_FTRACE_SWITCH = 4,
  PLB_FTRACE_WAKING = 20,
  PLB_FTRACE_FREE = 240,
  PLB_FTRACE_GENERIC = 327,
};

enum
{
  PLB_GENERIC_NAME = 1,
  PLB_GENERIC_FIELD = 2,
  PLB_GENERIC_KEY = 1,
  PLB_GENERIC_TEXT = 3,
  PLB_GENERIC_INTEGER = 4,
};

/* Our own generic event, for a change of a thread's state that no switch or wake-up tells. Its fields are
 * "pid", "tgid" and "state": a PlbThreadState, or PLB_N_THREAD_STATES for an unknown one. */
#define PLB_STATE_EVENT "plumbline_thread_state"

/* Returns: (transfer full) (nullable): the name of the event in FtraceEvent's field @number */
char *plb_ftrace_dup_event_name (guint number);
/* Returns: (transfer full): the keys of /proc/vmstat, by their numbers in Perfetto */
char **plb_vmstat_dup_names (void);
