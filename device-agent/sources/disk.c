/* Traffic to the device's storage, from /proc/diskstats. */
#include "core/tally.h"
#include "sources/sources.h"

#include <ctype.h>
#include <string.h>

/* The file's unit, whatever the disk's own sector size. */
#define SECTOR_SIZE 512
#define MAX_SECTORS (INT64_C (1) << 50)

static const PlbCounterInfo counters[] = {
  { "disk.read", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Disk Read"),
    N_ ("Data that the whole device read from its storage. Reads served by the file cache do not count.") },
  { "disk.written", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Disk Written"),
    N_ ("Data that the whole device wrote to its storage.") },
};

typedef struct
{
  int fd;
  PlbTally tally;
} Disk;

static void
disk_probe (PlbSource *source)
{
  Disk *self = source->state;

  self->fd = plb_source_open (source, "/proc/diskstats");
}

/* These are memory, or pass their traffic on to a disk that is counted itself. */
static bool
is_virtual (const char *name)
{
  static const char *const prefixes[] = { "loop", "ram", "zram", "dm-", "md", "bcache" };

  for (size_t i = 0; i < PLB_COUNT (prefixes); i++)
    if (strncmp (name, prefixes[i], strlen (prefixes[i])) == 0)
      return true;
  return false;
}

/* A disk's partitions follow it: sda1 after sda, but mmcblk0p1 after mmcblk0. */
static bool
is_partition (const char *name, const char *disk, size_t disk_length)
{
  if (disk_length == 0 || strncmp (name, disk, disk_length) != 0)
    return false;
  return isdigit ((unsigned char) disk[disk_length - 1]) ? name[disk_length] == 'p'
                                                         : isdigit ((unsigned char) name[disk_length]);
}

static int64_t
to_bytes (int64_t sectors)
{
  return sectors > 0 && sectors < MAX_SECTORS ? sectors * SECTOR_SIZE : 0;
}

static void
disk_poll (PlbSource *source, int64_t now_ns)
{
  Disk *self = source->state;
  const char *text = plb_file_read_lines (self->fd);
  const char *disk = NULL;
  size_t disk_length = 0;

  for (const char *line = text; line != NULL; line = plb_next_line (line))
    {
      const char *name = line + strspn (line, " 0123456789");
      size_t length = strcspn (name, " \n");
      const char *rest = name + length;
      int64_t fields[7];

      if (is_virtual (name) || is_partition (name, disk, disk_length)
          || plb_parse_numbers (&rest, fields, 7) != 7)
        continue;
      disk = name;
      disk_length = length;
      plb_tally_add (&self->tally, name, length, to_bytes (fields[2]), to_bytes (fields[6]));
    }
  plb_tally_put (&self->tally, source->tracks, now_ns, text != NULL);
}

static void
disk_stop (PlbSource *source)
{
  Disk *self = source->state;

  plb_close (&self->fd);
  plb_tally_clear (&self->tally);
}

const PlbSourceOps plb_disk_source = {
  .group = N_ ("Disk"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Disk),
  .probe = disk_probe,
  .poll = disk_poll,
  .stop = disk_stop,
};
