/* The device's memory, from /proc/meminfo. */
#include "sources/sources.h"

#include <errno.h>

#define MEMINFO "/proc/meminfo"
#define MAX_KIB (INT64_C (1) << 50)

static const PlbCounterInfo counters[] = {
  { "memory.available", PLB_TRACK_GAUGE, "bytes", N_ ("Available Memory"),
    N_ ("The kernel's estimate of the memory that programs could still take without swapping.") },
  { "memory.used", PLB_TRACK_GAUGE, "bytes", N_ ("Used Memory"),
    N_ ("All of the device's memory, less what is available.") },
  { "memory.cached", PLB_TRACK_GAUGE, "bytes", N_ ("File Cache"),
    N_ ("Memory that holds the contents of files. Most of it is given up when programs need it.") },
  { "memory.swap_used", PLB_TRACK_GAUGE, "bytes", N_ ("Used Swap"),
    N_ ("Memory that has been moved to swap, which on Android is compressed RAM.") },
};

/* Each counter is one field, or the difference of two. */
static const char *const fields[PLB_COUNT (counters)][2] = {
  { "MemAvailable:" },
  { "MemTotal:", "MemAvailable:" },
  { "Cached:" },
  { "SwapTotal:", "SwapFree:" },
};

/* Returns: bytes, or -1 */
static int64_t
evaluate (const char *text, size_t counter)
{
  int64_t kib;
  int64_t less = 0;

  if (!plb_parse_field_number (text, fields[counter][0], &kib)
      || (fields[counter][1] != NULL && !plb_parse_field_number (text, fields[counter][1], &less)))
    return -1;
  return kib >= less && kib - less < MAX_KIB ? (kib - less) * 1024 : -1;
}

static void
memory_probe (PlbSource *source)
{
  int *fd = source->state;

  *fd = plb_source_open (source, MEMINFO);

  const char *text = plb_file_read (*fd);
  for (size_t i = 0; text != NULL && i < PLB_COUNT (counters); i++)
    if (evaluate (text, i) < 0)
      plb_source_refuse (source, (int) i, ENODATA, MEMINFO);
}

static void
memory_poll (PlbSource *source, int64_t now_ns)
{
  const char *text = plb_file_read (*(int *) source->state);

  for (size_t i = 0; i < PLB_COUNT (counters); i++)
    {
      int64_t bytes = source->tracks[i] != NULL ? evaluate (text, i) : -1;

      if (bytes >= 0)
        plb_track_put_int (source->tracks[i], now_ns, bytes);
      else
        plb_track_put_gap (source->tracks[i], now_ns);
    }
}

static void
memory_stop (PlbSource *source)
{
  plb_close (source->state);
}

const PlbSourceOps plb_memory_source = {
  .group = N_ ("Memory"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (int),
  .probe = memory_probe,
  .poll = memory_poll,
  .stop = memory_stop,
};
