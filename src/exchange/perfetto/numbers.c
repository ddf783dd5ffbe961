#include "config.h"

#include "exchange/perfetto/numbers.h"

#include <glib/gi18n.h>

#include "capture/capture.h"

/* clang-format off */
static const char *const payloads[] = {
  [1] = N_ ("bundles of kernel events"),
  [2] = N_ ("process trees"),
  [4] = N_ ("maps of inodes"),
  [5] = N_ ("bundles of Chrome's metadata and older events"),
  [6] = N_ ("clock snapshots"),
  [7] = N_ ("system statistics"),
  [9] = N_ ("process statistics"),
  [11] = N_ ("track events"),
  [33] = "", [34] = "", [35] = "", [36] = "",
  [37] = N_ ("heap profiles"),
  [38] = N_ ("battery readings"),
  [39] = N_ ("packets of log lines"),
  [40] = N_ ("power rail readings"),
  [43] = N_ ("process descriptors"),
  [44] = N_ ("thread descriptors"),
  [45] = "",
  [46] = N_ ("triggers"),
  [47] = "",
  [48] = "",
  [49] = N_ ("events of the tracer itself"),
  [50] = N_ ("compressed packets"),
  [51] = "",
  [52] = N_ ("GPU counter readings"),
  [53] = N_ ("GPU render stages"),
  [54] = N_ ("packets of stack samples"),
  [56] = N_ ("Java heap dumps"),
  [57] = N_ ("graphics buffer events"),
  [60] = N_ ("track descriptors"),
  [61] = N_ ("packets of symbols"),
  [62] = N_ ("Vulkan memory events"),
  [63] = N_ ("GPU log messages"),
  [64] = N_ ("deobfuscation maps"),
  [65] = N_ ("Vulkan calls"),
  [66] = N_ ("stack samples"),
  [67] = N_ ("descriptions of the CPU"),
  [68] = N_ ("memory maps"),
  [69] = "",
  [70] = N_ ("display states"),
  [71] = N_ ("GPU memory totals"),
  [72] = "",
  [73] = N_ ("memory snapshots"),
  [74] = N_ ("heap allocations"),
  [75] = N_ ("heap releases"),
  [76] = N_ ("frame timeline events"),
  [77] = N_ ("energy estimates"),
  [78] = "",
  [82] = N_ ("translation tables"),
  [83] = N_ ("lists of game interventions"),
  [84] = N_ ("statsd atoms"),
  [86] = N_ ("system properties"),
  [89] = "", [90] = "",
  [91] = N_ ("power state residencies"),
  [95] = N_ ("bundles of Windows events"),
  [99] = N_ ("V8 code events"), [100] = N_ ("V8 code events"), [101] = N_ ("V8 code events"),
  [102] = N_ ("V8 code events"), [103] = N_ ("V8 code events"),
  [107] = "",
  [109] = N_ ("Chrome triggers"),
  [110] = N_ ("modem events"),
  [113] = "",
  [115] = N_ ("wake lock readings"),
  [117] = N_ ("generic kernel events"), [118] = N_ ("generic kernel events"),
  [119] = N_ ("readings of CPU time by user"),
  [120] = N_ ("generic kernel events"), [122] = N_ ("generic kernel events"),
  [123] = "", [124] = "", [126] = "", [127] = "",
  [128] = N_ ("descriptions of the GPU"),
  [129] = N_ ("generic kernel events"),
  [132] = N_ ("journald entries"),
  [133] = N_ ("compressed packets"),
  [134] = "",
  [135] = N_ ("generic stack samples"),
};

static const char *const counters[] = {
  NULL, "cpu-clock", "page-faults", "task-clock", "context-switches", "cpu-migrations", "minor-faults",
  "major-faults", "alignment-faults", "emulation-faults", "cycles", "instructions", "cache-references",
  "cache-misses", "branches", "branch-misses", "bus-cycles", "stalled-cycles-frontend",
  "stalled-cycles-backend", "ref-cycles",
};
/* clang-format on */

const char *
plb_pf_name_payload (guint field)
{
  return field < G_N_ELEMENTS (payloads) ? payloads[field] : NULL;
}

const char *
plb_pf_name_counter (guint counter)
{
  return counter < G_N_ELEMENTS (counters) ? counters[counter] : NULL;
}

guint
plb_pf_find_counter (const char *name)
{
  for (guint i = 1; i < G_N_ELEMENTS (counters); i++)
    if (g_str_equal (counters[i], name))
      return i;
  return 0;
}
