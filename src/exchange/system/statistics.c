/* What the tracer polled from /proc and /sys about the whole device. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/system/reader-private.h"

#define SECTOR_SIZE 512

/* By Perfetto's numbers. */
static const char *const meminfo_names[] = {
  NULL,
  "MemTotal",
  "MemFree",
  "MemAvailable",
  "Buffers",
  "Cached",
  "SwapCached",
  "Active",
  "Inactive",
  "Active(anon)",
  "Inactive(anon)",
  "Active(file)",
  "Inactive(file)",
  "Unevictable",
  "Mlocked",
  "SwapTotal",
  "SwapFree",
  "Dirty",
  "Writeback",
  "AnonPages",
  "Mapped",
  "Shmem",
  "Slab",
  "SReclaimable",
  "SUnreclaim",
  "KernelStack",
  "PageTables",
  "CommitLimit",
  "Committed_AS",
  "VmallocTotal",
  "VmallocUsed",
  "VmallocChunk",
  "CmaTotal",
  "CmaFree",
  "Gpu",
  "Zram",
  "Misc",
  "ION_heap",
  "ION_heap_pool",
};

enum
{
  MEM_TOTAL = 1,
  MEM_AVAILABLE = 3,
  MEM_CACHED = 5,
  SWAP_TOTAL = 15,
  SWAP_FREE = 16,
};

typedef struct
{
  PlbSystemReader *reader;
  PlbSystemTracks *tracks;
  gint64 time_ns;
} Poll;

static guint32
get_named (const Poll *poll, PlbTopic topic, const char *name)
{
  return plb_system_tracks_get_named (poll->tracks, topic, plb_text_of (name));
}

static guint32
get_numbered (const Poll *poll, PlbTopic topic, guint32 number, const char *label)
{
  return plb_system_tracks_get_numbered (poll->tracks, topic, number, plb_text_of (label));
}

static void
add_point (const Poll *poll, guint32 track, double value)
{
  plb_builder_add_point (poll->reader->builder, track, poll->time_ns, value);
}

static void
add_total (const Poll *poll, PlbTopic topic, const char *name, guint64 total)
{
  plb_system_tracks_add_total (poll->tracks, get_named (poll, topic, name), poll->time_ns, total);
}

static void
skip (const Poll *poll, gsize count)
{
  if (count > 0)
    plb_builder_skip (poll->reader->builder, _ ("detailed system statistics, such as each interrupt's count"),
                      count);
}

static void
take_meminfo (const Poll *poll, const PlbSys__SysStats *stats)
{
  double bytes[G_N_ELEMENTS (meminfo_names)];

  for (guint key = 0; key < G_N_ELEMENTS (bytes); key++)
    bytes[key] = NAN;
  for (gsize i = 0; i < stats->n_meminfo; i++)
    if (stats->meminfo[i]->key > 0 && stats->meminfo[i]->key < G_N_ELEMENTS (bytes))
      bytes[stats->meminfo[i]->key] = 1024. * stats->meminfo[i]->value;
    else
      skip (poll, 1);

  const struct
  {
    PlbTopic topic;
    double value;
  } chief[] = {
    { PLB_TOPIC_MEMORY_AVAILABLE, bytes[MEM_AVAILABLE] },
    { PLB_TOPIC_MEMORY_USED, bytes[MEM_TOTAL] - bytes[MEM_AVAILABLE] },
    { PLB_TOPIC_MEMORY_CACHED, bytes[MEM_CACHED] },
    { PLB_TOPIC_MEMORY_SWAP, bytes[SWAP_TOTAL] - bytes[SWAP_FREE] },
  };
  for (guint i = 0; i < G_N_ELEMENTS (chief); i++)
    if (!isnan (chief[i].value))
      add_point (poll, get_named (poll, chief[i].topic, NULL), chief[i].value);
  for (guint key = 0; key < G_N_ELEMENTS (bytes); key++)
    if (!isnan (bytes[key]) && key != MEM_AVAILABLE && key != MEM_CACHED)
      add_point (poll, get_named (poll, PLB_TOPIC_MEMINFO, meminfo_names[key]), bytes[key]);
}

/* The other lines of /proc/vmstat count events since the boot. */
static gboolean
is_level (const char *name)
{
  if (g_str_has_prefix (name, "nr_vmscan_") || g_str_has_prefix (name, "nr_foll_pin_")
      || g_str_has_suffix (name, "_written") || g_str_equal (name, "nr_dirtied"))
    return FALSE;
  return g_str_has_prefix (name, "nr_") || g_str_equal (name, "workingset_nodes");
}

static void
take_vmstat (const Poll *poll, const PlbSys__SysStats__Value *value)
{
  const char *name = value->key > 0 && value->key < poll->reader->n_vmstat_names
                         ? poll->reader->vmstat_names[value->key]
                         : NULL;

  if (name == NULL)
    skip (poll, 1);
  else if (is_level (name))
    add_point (poll, get_named (poll, PLB_TOPIC_VMSTAT_LEVEL, name), (double) value->value);
  else
    add_total (poll, PLB_TOPIC_VMSTAT_COUNT, name, value->value);
}

/* As in a recording, I/O waits and stolen time count as idle. */
static void
take_usage (const Poll *poll, const PlbSys__SysStats *stats)
{
  guint32 whole = get_named (poll, PLB_TOPIC_CPU_USAGE, NULL);
  guint64 all_busy = 0;
  guint64 all = 0;

  for (gsize i = 0; i < stats->n_cores; i++)
    {
      const PlbSys__SysStats__Core *core = stats->cores[i];
      guint64 busy = core->user_ns + core->nice_ns + core->system_ns + core->irq_ns + core->soft_irq_ns;
      guint64 total = busy + core->idle_ns + core->io_wait_ns + core->steal_ns;

      plb_system_tracks_add_ratio (poll->tracks, get_numbered (poll, PLB_TOPIC_CPU_USAGE, core->number, NULL),
                                   poll->time_ns, busy, total, 100);
      all_busy += busy;
      all += total;
    }
  /* With a core gone offline, or back, the sums have nothing to do with the last. */
  if (stats->n_cores != poll->reader->n_polled_cores)
    plb_system_tracks_break (poll->tracks, whole);
  poll->reader->n_polled_cores = stats->n_cores;
  plb_system_tracks_add_ratio (poll->tracks, whole, poll->time_ns, all_busy, all, 100);
}

static void
take_pressure (const Poll *poll, const PlbSys__SysStats__Value *value)
{
  static const char *const names[]
      = { "CPU, some", "CPU, all", "I/O, some", "I/O, all", "Memory, some", "Memory, all" };

  if (value->key - 1 >= G_N_ELEMENTS (names))
    skip (poll, 1);
  else
    plb_system_tracks_add_ratio (poll->tracks, get_named (poll, PLB_TOPIC_PRESSURE, names[value->key - 1]),
                                 poll->time_ns, value->value, (guint64) poll->time_ns, 100);
}

static void
take_zone (const Poll *poll, const PlbSys__SysStats__Zone *zone)
{
  PlbText name = plb_text_of (zone->name);
  gint64 number;

  if (zone->has_celsius && plb_text_eat (&name, "thermal_zone") && plb_text_eat_integer (&name, &number))
    add_point (poll, get_numbered (poll, PLB_TOPIC_TEMPERATURE, (guint32) number, zone->type),
               (double) zone->celsius);
  else
    skip (poll, 1);
}

static void
take_frequencies (const Poll *poll, const PlbSys__SysStats *stats)
{
  /* An offline core reads 0. */
  for (guint32 i = 0; i < stats->n_core_khz; i++)
    add_point (poll, get_numbered (poll, PLB_TOPIC_CPU_FREQUENCY, i, NULL),
               stats->core_khz[i] != 0 ? 1e3 * stats->core_khz[i] : NAN);
  for (guint32 i = 0; i < stats->n_gpu_mhz; i++)
    add_point (poll, get_numbered (poll, PLB_TOPIC_GPU_FREQUENCY, i, NULL), 1e6 * stats->gpu_mhz[i]);
  for (gsize i = 0; i < stats->n_devices; i++)
    add_point (poll, get_named (poll, PLB_TOPIC_DEVFREQ, stats->devices[i]->name),
               (double) stats->devices[i]->frequency);
}

void
plb_system_take_stats (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__SysStats *stats = message;
  const Poll poll = { self, self->kernel->tracks, packet->time_ns };

  if (!plb_system_check_time (self, packet, 1))
    return;
  if (stats->n_cores > 0)
    take_usage (&poll, stats);
  take_frequencies (&poll, stats);
  take_meminfo (&poll, stats);
  for (gsize i = 0; i < stats->n_vmstat; i++)
    take_vmstat (&poll, stats->vmstat[i]);
  for (gsize i = 0; i < stats->n_pressures; i++)
    take_pressure (&poll, stats->pressures[i]);
  for (gsize i = 0; i < stats->n_zones; i++)
    take_zone (&poll, stats->zones[i]);
  for (gsize i = 0; i < stats->n_disks; i++)
    {
      add_total (&poll, PLB_TOPIC_DISK_READ, stats->disks[i]->name,
                 stats->disks[i]->read_sectors * SECTOR_SIZE);
      add_total (&poll, PLB_TOPIC_DISK_WRITTEN, stats->disks[i]->name,
                 stats->disks[i]->written_sectors * SECTOR_SIZE);
    }
  if (stats->has_forks)
    add_total (&poll, PLB_TOPIC_FORKS, NULL, stats->forks);
  if (stats->has_irqs)
    add_total (&poll, PLB_TOPIC_IRQS, NULL, stats->irqs);
  if (stats->has_soft_irqs)
    add_total (&poll, PLB_TOPIC_SOFT_IRQS, NULL, stats->soft_irqs);
  skip (&poll,
        stats->n_each_irq + stats->n_each_soft_irq + stats->n_buddies + stats->n_idle_times + stats->n_slabs);
}
