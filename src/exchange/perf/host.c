/* Whether a file of this computer is the one that was recorded, when the perf.data has no build id for it.
 * "perf record -z", a pipe and a perf that was killed all leave those out. */
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "exchange/perf/perf-private.h"
#include "symbols/elf-file.h"
#include "symbols/local-files.h"

#define SECOND_NS G_GINT64_CONSTANT (1000000000)
/* File times are coarse, and a runtime may write its map as it exits. */
#define FILE_SLACK_NS (2 * SECOND_NS)
#define PAGE_BYTES 4096

static gint64
get_change_time (const struct stat *status)
{
  return CLAMP (status->st_mtim.tv_sec, 0, G_MAXUINT32) * SECOND_NS + status->st_mtim.tv_nsec;
}

static gint64
get_boot_time (void)
{
  return (g_get_real_time () - g_get_monotonic_time ()) * 1000;
}

/* perf's own clock counts from the boot too, but nothing keeps it in step with the others. */
static gint64
get_drift (gint64 time_ns)
{
  return 60 * SECOND_NS + time_ns / 1000;
}

static gint64
get_writing_time (PlbPerf *self)
{
  struct stat status;

  return fstat (self->fd, &status) == 0 ? get_change_time (&status) : 0;
}

/* Returns: the latest that the record's @time_ns can have been on this computer, since 1970 */
static gint64
find_latest (PlbPerf *self, gint64 time_ns)
{
  gint64 written_ns = get_writing_time (self);

  if (time_ns == 0)
    return written_ns;
  if (self->has_wall_clock)
    return MIN (written_ns, time_ns + self->wall_offset_ns + FILE_SLACK_NS);
  /* An earlier boot was earlier still. */
  return MIN (written_ns, get_boot_time () + time_ns + get_drift (time_ns));
}

static gboolean
has_same_names (PlbPerf *self)
{
  struct utsname names;

  return uname (&names) == 0 && g_str_equal (names.nodename, self->host_name)
         && g_str_equal (names.release, self->release);
}

static gboolean
may_be_this_boot (PlbPerf *self)
{
  return !self->is_simpleperf && get_writing_time (self) >= get_boot_time ()
         && (!self->has_wall_clock || self->queued_ns + self->wall_offset_ns >= get_boot_time ());
}

gboolean
plb_perf_has_same_kernel (PlbPerf *self)
{
  const char *recorded = g_hash_table_lookup (self->build_ids, PLB_PERF_KERNEL_PATH);

  if (recorded != NULL && *recorded != '\0')
    {
      g_autofree char *running = plb_dup_kernel_build_id ();

      return g_str_equal (running, recorded);
    }
  /* Without the machine's names, only a size that is exact to the byte tells one kernel from another. */
  return may_be_this_boot (self)
         && (*self->host_name != '\0' ? has_same_names (self) : self->kernel.text_end % PAGE_BYTES != 0);
}

static gboolean
is_same_file (PlbPerf *self, const PlbPerfCode *code, int fd)
{
  const PlbPerfInode *inode = &code->inode;
  struct stat status;
  long generation = 0;

  if (fstat (fd, &status) != 0 || status.st_ino != inode->inode
      || get_change_time (&status) > find_latest (self, code->time_ns))
    return FALSE;
  /* A file system gives a deleted file's number to the next, with a new generation. */
  if (inode->generation != 0 && ioctl (fd, FS_IOC_GETVERSION, &generation) == 0)
    return (guint32) generation == inode->generation;
  /* Btrfs and overlays show another device than the kernel tells perf. */
  return *self->host_name != '\0'
             ? has_same_names (self)
             : major (status.st_dev) == inode->major && minor (status.st_dev) == inode->minor;
}

static void
vouch (PlbPerf *self, const char *path, const char *stamp)
{
  g_autofree char *key = g_strconcat (PLB_NOTE_STAMP_PREFIX, path, NULL);

  if (stamp != NULL)
    plb_builder_note (self->builder, key, stamp);
}

const char *
plb_perf_identify_code (PlbPerf *self, const PlbPerfCode *code)
{
  if (self->is_simpleperf)
    return "";
  if (g_str_equal (code->path, PLB_IMAGE_VDSO) && plb_perf_has_same_kernel (self) && has_same_names (self))
    {
      g_autofree char *build_id = plb_dup_vdso_build_id ();

      return plb_perf_keep (self, build_id);
    }

  struct stat status;
  g_autoptr (PlbElfFile) file = code->inode.inode != 0 && code->path[0] == '/'
                                        && stat (code->path, &status) == 0
                                        && status.st_ino == code->inode.inode
                                    ? plb_elf_file_open (code->path)
                                    : NULL;

  if (file == NULL || !is_same_file (self, code, file->fd))
    return "";
  if (*file->build_id == '\0')
    {
      g_autofree char *stamp = plb_dup_file_stamp (code->path);

      vouch (self, code->path, stamp);
    }
  return plb_perf_keep (self, file->build_id);
}

void
plb_perf_vouch_for_map (PlbPerf *self, const PlbPerfProcess *process)
{
  g_autofree char *path = g_strdup_printf (PLB_IMAGE_JIT_PREFIX "%d.map", process->pid);
  struct stat status;

  if (!has_same_names (self) || !may_be_this_boot (self) || stat (path, &status) != 0)
    return;

  gint64 changed_ns = get_change_time (&status);
  gint64 end_ns = process->outlives ? self->queued_ns : process->ended_ns;
  gint64 started_ns = process->outlives ? plb_find_process_start (process->pid) : -1;
  gboolean is_alive = started_ns >= 0 && started_ns <= find_latest (self, end_ns);
  gint64 earliest_ns
      = is_alive ? started_ns : get_boot_time () + MAX (process->born_ns - get_drift (process->born_ns), 0);

  /* An earlier process with this id may have left it. */
  if (changed_ns < earliest_ns - FILE_SLACK_NS)
    return;

  g_autofree char *stamp = is_alive ? plb_dup_growing_stamp (path, process->pid)
                           : changed_ns <= find_latest (self, end_ns) + FILE_SLACK_NS
                               ? plb_dup_file_stamp (path)
                               : NULL;
  vouch (self, path, stamp);
}
