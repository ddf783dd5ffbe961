#include "core/courier.h"

#include "core/build-id.h"
#include "core/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_SIZE (256u << 10)
/* No image is this large, though /proc/kcore and a sparse file can be. The host would fill its disk. */
#define MAX_SIZE (INT64_C (16) << 30)
/* Some file systems round their times up. */
#define CLOCK_SLACK_NS (2 * PLB_SECOND)

typedef struct
{
  PlbContentsRecord contents;
  int fd;
  const uint8_t *memory; /* in place of a descriptor */
  uint64_t offset;
  char build_id[PLB_BUILD_ID_SIZE];
} Parcel;

static int64_t
find_age (struct timespec time)
{
  int64_t age_ns = plb_clock_read (CLOCK_REALTIME) - ((int64_t) time.tv_sec * PLB_SECOND + time.tv_nsec);

  /* A board without a clock has files from its future. Those were there when it booted. */
  return age_ns < -CLOCK_SLACK_NS ? plb_clock_read (CLOCK_BOOTTIME) : age_ns;
}

/* All the openers return 0 or an errno. */
static int
open_regular (Parcel *self, const char *path, bool follows_link)
{
  struct stat status;

  if ((follows_link ? stat (path, &status) : lstat (path, &status)) != 0)
    return errno;
  if (!S_ISREG (status.st_mode))
    return ENOEXEC;
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | (follows_link ? 0 : O_NOFOLLOW));
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return errno;
  self->contents.size = status.st_size;
  self->contents.age_ns = find_age (status.st_ctim);
  return 0;
}

static int
open_entry (Parcel *self, const char *path, const char *separator)
{
  char *archive = plb_alloc ((size_t) (separator - path) + 1);
  int number = open_regular (self, memcpy (archive, path, (size_t) (separator - path)), true);
  PlbZip zip = { plb_read_fd, &self->fd, (uint64_t) self->contents.size };
  PlbZipEntry entry;

  free (archive);
  if (number != 0)
    return number;
  if (!plb_zip_find_name (&zip, separator + strlen (PLB_IMAGE_ARCHIVE_SEPARATOR), &entry) || !entry.is_stored)
    return ENOENT;
  self->offset = entry.offset;
  self->contents.size = (int64_t) entry.size;
  return 0;
}

static int
open_elf (Parcel *self, const char *path)
{
  const char *separator = strstr (path, PLB_IMAGE_ARCHIVE_SEPARATOR);
  int number = open_regular (self, path, true);

  if (number != 0 && separator != NULL)
    number = open_entry (self, path, separator);
  if (number != 0)
    return number;
  return plb_build_id_read (plb_read_fd, &self->fd, self->offset, self->build_id) ? 0 : ENOEXEC;
}

static bool
switch_to (Parcel *self, int pid, const char *link, const char *path, const char *build_id)
{
  char place[PATH_MAX];
  Parcel other = { .fd = -1 };
  bool is_it = snprintf (place, sizeof place, "/proc/%d/%s%s", pid, link, path) < PATH_MAX
               && open_elf (&other, place) == 0 && strcmp (other.build_id, build_id) == 0;

  plb_close (is_it ? &self->fd : &other.fd);
  if (is_it)
    *self = other;
  return is_it;
}

/* A process that still runs has its build, though that be in a container, or was since replaced. Failing
 * that, the file at @path is sent, for the host to refuse by name. */
static int
open_build (Parcel *self, const char *path, const char *build_id)
{
  int number = open_elf (self, path);
  DIR *processes
      = *build_id != '\0' && strcmp (self->build_id, build_id) != 0 ? plb_folder_open ("", "/proc") : NULL;

  if (processes == NULL)
    return number;
  for (int pid; (pid = plb_folder_next_number (processes, "")) >= 0;)
    if (switch_to (self, pid, "root", path, build_id) || switch_to (self, pid, "exe", "", build_id))
      {
        number = 0;
        break;
      }
  closedir (processes);
  return number;
}

static int
open_vdso (Parcel *self)
{
  const ElfW (Ehdr) *header
      = (const void *) getauxval (AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

  if (header == NULL)
    return ENOENT;
  self->memory = (const uint8_t *) header;
  self->contents.size = (int64_t) header->e_shoff + (int64_t) header->e_shnum * header->e_shentsize;
  self->contents.age_ns = plb_clock_read (CLOCK_BOOTTIME);
  return 0;
}

static int
open_kallsyms (Parcel *self)
{
  self->fd = plb_file_open ("", "/proc/kallsyms");
  self->contents.size = -1;
  self->contents.age_ns = plb_clock_read (CLOCK_BOOTTIME);
  return self->fd < 0 ? errno : 0;
}

static int
open_perf_map (Parcel *self, const char *path, int pid)
{
  char *text = plb_file_take (plb_file_open ("", "/proc/%d/stat", pid), NULL);
  const char *field = text != NULL ? strrchr (text, ')') : NULL;
  int64_t start_ticks;

  /* The start time is the 22nd field, and the name is the 2nd. */
  for (int i = 2; i < 22 && field != NULL; i++)
    field = strchr (field + 1, ' ');
  if (field != NULL && plb_parse_numbers (&field, &start_ticks, 1) == 1)
    self->contents.process_age_ns = plb_clock_read (CLOCK_BOOTTIME) - plb_ticks_to_ns (start_ticks);
  /* Anybody can put a link in /tmp. */
  return open_regular (self, path, false);
}

static int
open_image (Parcel *self, const char *path, const char *build_id)
{
  char *end = NULL;
  long pid = strncmp (path, PLB_IMAGE_JIT_PREFIX, strlen (PLB_IMAGE_JIT_PREFIX)) == 0
                 ? strtol (path + strlen (PLB_IMAGE_JIT_PREFIX), &end, 10)
                 : 0;

  if (strcmp (path, PLB_IMAGE_KERNEL) == 0)
    return open_kallsyms (self);
  if (strcmp (path, PLB_IMAGE_VDSO) == 0)
    return open_vdso (self);
  return pid > 0 && strcmp (end, ".map") == 0 ? open_perf_map (self, path, (int) pid)
                                              : open_build (self, path, build_id);
}

/* Returns: how many bytes it put at @out, fewer than @size only at the end; or -1 */
static ssize_t
read_piece (Parcel *self, uint8_t *out, size_t size)
{
  size_t filled = 0;

  if (self->memory != NULL)
    memcpy (out, self->memory + self->offset, filled = size);
  for (ssize_t count = 1; filled < size && count > 0; filled += (size_t) count)
    if ((count = pread (self->fd, out + filled, size - filled, (off_t) (self->offset + filled))) < 0)
      return -1;
  self->offset += filled;
  return (ssize_t) filled;
}

static bool
send_bytes (Parcel *self, PlbLink *link)
{
  uint8_t *piece = plb_alloc (PIECE_SIZE);
  uint64_t left = (uint64_t) self->contents.size;
  ssize_t count = 0;

  while (left > 0 && plb_link_drain (link)
         && (count = read_piece (self, piece, PLB_MIN (left, PIECE_SIZE))) > 0)
    {
      plb_link_send (link, PLB_CHUNK_BYTES, &(PlbBuffer){ piece, (size_t) count }, 0, 0);
      left -= (uint64_t) count;
    }
  free (piece);
  return count >= 0;
}

bool
plb_courier_send (PlbLink *link, PlbProblem *problem)
{
  Parcel parcel = { .fd = -1 };

  parcel.contents.error = open_image (&parcel, link->request.image, link->request.build_id);
  if (parcel.contents.error == 0 && parcel.contents.size > MAX_SIZE)
    parcel.contents.error = EFBIG;
  parcel.contents.boot_id = plb_file_take (plb_file_open ("", "/proc/sys/kernel/random/boot_id"), NULL);
  plb_link_send_record (link, &(PlbRecord){ .kind = PLB_RECORD_CONTENTS, .contents = parcel.contents });

  bool is_sent = parcel.contents.error != 0 || send_bytes (&parcel, link)
                 || plb_problem_set (problem, "read-failed", "Check the device's storage.",
                                     "“%s” cannot be read: %s.", link->request.image, strerror (errno));
  plb_close (&parcel.fd);
  return is_sent;
}
