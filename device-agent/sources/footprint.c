/* The target's memory, threads and I/O, from the family's /proc files. */
#include "sources/sources.h"

#include <errno.h>

#define PERIOD_NS (20 * PLB_MS)
#define THREADS_PER_PERIOD 500
/* When a launched program has been loaded, and when it has set to work. */
#define LOADED_NS (5 * PLB_MS)
#define SETTLED_NS (50 * PLB_MS)

enum
{
  RSS,
  THREADS,
  IO_READ,
  IO_WRITE,
};

static const PlbCounterInfo counters[] = {
  [RSS] = { "process.rss", PLB_TRACK_GAUGE, "bytes", N_ ("Resident Memory"),
            N_ ("Memory of the target's processes that is in RAM. Pages they share count once for each.") },
  [THREADS] = { "process.threads", PLB_TRACK_GAUGE, "", N_ ("Threads"),
                N_ ("Threads in the target's processes, running or waiting.") },
  [IO_READ]
  = { "process.io_read", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Data Read"),
      N_ ("Data that the target read from files, pipes and devices, whether or not it was cached.") },
  [IO_WRITE] = { "process.io_write", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Data Written"),
                 N_ ("Data that the target wrote to files, pipes and devices.") },
};

static void
footprint_probe (PlbSource *source)
{
  static const char io_path[] = "/proc/self/io";
  static const PlbObstacle foreign = { true, "target-denied", "this user may not read that process's I/O",
                                       "Record as the process's own user, or as root." };
  const PlbRequestRecord *request = source->context->request;
  int fd = plb_source_open (source, "/proc/self/stat");

  if (fd >= 0 && plb_file_take (plb_file_open (source->context->root, io_path), NULL) == NULL)
    {
      plb_source_refuse (source, IO_READ, errno, io_path);
      plb_source_refuse (source, IO_WRITE, errno, io_path);
    }
  else if (fd >= 0 && request != NULL && request->action == PLB_ACTION_TRY_COUNTERS && request->pid > 0
           && plb_file_take (plb_file_open (source->context->root, "/proc/%d/io", (int) request->pid), NULL)
                  == NULL)
    {
      plb_source_refuse_for (source, IO_READ, &foreign);
      plb_source_refuse_for (source, IO_WRITE, &foreign);
    }
  plb_close (&fd);
}

static void
footprint_start (PlbSource *source)
{
  source->context->family->wants_io = source->tracks[IO_READ] != NULL || source->tracks[IO_WRITE] != NULL;
}

static void
footprint_poll (PlbSource *source, int64_t now_ns)
{
  const PlbContext *context = source->context;
  PlbFamily *family = context->family;
  bool is_first = now_ns == context->start_ns;

  plb_family_refresh (family, now_ns);
  /* The kernel visits every thread to answer. */
  source->period_ns = PLB_MAX (PLB_SECOND / context->request->rate_hz,
                               PERIOD_NS * (1 + family->n_threads / THREADS_PER_PERIOD));

  /* At a low rate, a value from the program's first moment would stand for all of a short capture. */
  bool is_loading = context->program != NULL && is_first;
  if (context->program != NULL && now_ns - context->start_ns < SETTLED_NS)
    source->period_ns = PLB_MIN (source->period_ns, is_loading ? LOADED_NS : SETTLED_NS);

  if (family->n_threads > 0)
    plb_track_put_int (source->tracks[THREADS], now_ns, family->n_threads);
  else
    plb_track_put_gap (source->tracks[THREADS], now_ns);

  /* A process reads 0 while its memory is being set up or torn down. */
  if (family->rss_bytes > 0 && !is_loading)
    plb_track_put_int (source->tracks[RSS], now_ns, family->rss_bytes);
  else
    plb_track_put_gap (source->tracks[RSS], now_ns);

  /* Until a file has been read, a total of 0 says nothing. */
  if (!is_first && !family->has_io && !family->io_denied)
    return;

  if (!family->io_denied)
    {
      plb_track_put_total (source->tracks[IO_READ], now_ns,
                           is_first ? 0 : family->totals[PLB_USAGE_READ_BYTES]);
      plb_track_put_total (source->tracks[IO_WRITE], now_ns,
                           is_first ? 0 : family->totals[PLB_USAGE_WRITTEN_BYTES]);
      return;
    }

  plb_track_put_gap (source->tracks[IO_READ], now_ns);
  plb_track_put_gap (source->tracks[IO_WRITE], now_ns);
  source->explained[IO_READ] = source->explained[IO_WRITE] = true;
  plb_sink_warn (context->sink, "counter-denied",
                 context->request->target == PLB_TARGET_PACKAGE
                     ? "Set android:debuggable=\"true\" in the app's manifest."
                     : "Record as the target's own user, or as root.",
                 "process.io_read and process.io_write have gaps: the target's /proc/PID/io may not be read "
                 "by this user.");
}

const PlbSourceOps plb_footprint_source = {
  .group = N_ ("Process"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .needs_target = true,
  .min_period_ns = PERIOD_NS,
  .probe = footprint_probe,
  .start = footprint_start,
  .poll = footprint_poll,
};
