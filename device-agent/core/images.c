#include "core/images.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define DELETED " (deleted)"
#define OTHER_VDSO "[vdso32]"
#define PLACE_SIZE (2 * PATH_MAX)

static bool
begins_with_any (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (strncmp (text, *prefixes, strlen (*prefixes)) == 0)
      return true;
  return false;
}

static bool
is_anonymous (const char *path)
{
  static const char *const prefixes[]
      = { "//anon", "[anon", "[heap", "[stack", "/dev/zero", "/dev/ashmem", "/anon_hugepage", "/SYSV", NULL };

  return path[0] == '\0' || begins_with_any (path, prefixes);
}

/* Returns: the length of @path without the kernel's mark of a deleted file */
static int
measure_name (const char *path)
{
  size_t length = strlen (path);

  return (int) (length >= strlen (DELETED) && strcmp (path + length - strlen (DELETED), DELETED) == 0
                    ? length - strlen (DELETED)
                    : length);
}

static int64_t
to_ns (struct timespec time)
{
  return plb_wrapping_add ((int64_t) ((uint64_t) time.tv_sec * PLB_SECOND), time.tv_nsec);
}

/* Returns: when a file's @time was, on the capture's clock; 0 for one in the future, which tells nothing */
static int64_t
to_capture_time (struct timespec time)
{
  int64_t age_ns = plb_wrapping_sub (plb_clock_read (CLOCK_REALTIME), to_ns (time));

  return age_ns >= 0 ? plb_now () - age_ns : 0;
}

/* The path may since have gone to another file, or be one of another mount namespace. Overlay file systems
 * change the upper half of an inode's number, and at times all of it. */
static bool
find_file (const PlbImages *self, const PlbRegion *region, char *place, struct stat *status)
{
  enum
  {
    BY_PATH,
    BY_ITS_ROOT,
    BY_ADDRESS,
    AS_ITS_PROGRAM,
    BY_ITS_ROOT_ALONE,
    N_WAYS
  };

  for (int way = 0; way < N_WAYS; way++)
    {
      if (way == BY_PATH)
        snprintf (place, PLACE_SIZE, "%s%s", self->root, region->path);
      else if (way == BY_ADDRESS)
        snprintf (place, PLACE_SIZE, "%s/proc/%d/map_files/%" PRIx64 "-%" PRIx64, self->root, region->pid,
                  region->start, region->end);
      else if (way == AS_ITS_PROGRAM)
        snprintf (place, PLACE_SIZE, "%s/proc/%d/exe", self->root, region->pid);
      else
        snprintf (place, PLACE_SIZE, "%s/proc/%d/root%s", self->root, region->pid, region->path);

      if (stat (place, status) == 0 && S_ISREG (status->st_mode)
          && (way == BY_ITS_ROOT_ALONE ? to_capture_time (status->st_ctim) <= region->time_ns
                                       : (uint32_t) status->st_ino == (uint32_t) region->inode
                                             && to_capture_time (status->st_mtim) <= region->time_ns))
        return true;
    }
  return false;
}

PLB_PRINTF (2)
static void
set_path (PlbCodeImage *image, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int length = vasprintf (&image->path, format, arguments);
  va_end (arguments);
  plb_checked (length >= 0 ? image->path : NULL);
}

static void
read_file (PlbCodeImage *image, const PlbRegion *region, const char *place, uint64_t size)
{
  int fd = open (place, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  PlbZipEntry entry;

  if (!plb_build_id_read (plb_read_fd, &fd, 0, image->build_id)
      && plb_zip_find_offset (&(PlbZip){ plb_read_fd, &fd, size }, region->offset, &entry))
    {
      plb_build_id_read (plb_read_fd, &fd, entry.offset, image->build_id);
      image->start = entry.offset;
      set_path (image, "%.*s" PLB_IMAGE_ARCHIVE_SEPARATOR "%s", measure_name (region->path), region->path,
                entry.name);
    }
  /* Without an id to check, the mark keeps the host from using whatever has that path now. */
  else if (image->build_id[0] != '\0')
    set_path (image, "%.*s", measure_name (region->path), region->path);
  else
    set_path (image, "%s", region->path);
  plb_close (&fd);
}

static PlbCodeImage *
add_image (PlbImages *self, uint64_t key)
{
  PlbCodeImage *image = plb_alloc (sizeof *image);

  image->previous = plb_table_get (&self->table, key);
  plb_table_set (&self->table, key, image);
  return image;
}

static PlbCodeImage *
identify_file (PlbImages *self, const PlbRegion *region, uint64_t key)
{
  PlbCodeImage *image = plb_table_get (&self->table, key);
  char place[PLACE_SIZE];
  struct stat status;

  if (image != NULL && image->valid_ns <= region->time_ns && region->time_ns <= image->checked_ns)
    return image;

  int64_t now_ns = plb_now ();
  if (!find_file (self, region, place, &status))
    {
      /* A file that is gone is most likely the one last seen under that path and inode. */
      if (image == NULL || image->valid_ns > region->time_ns)
        {
          bool is_hidden = snprintf (place, sizeof place, "%s%s", self->root, region->path) > 0
                           && stat (place, &status) != 0;

          image = add_image (self, key);
          set_path (image, "%s%s", region->path, is_hidden ? "" : DELETED);
        }
      return image;
    }

  if (image == NULL || image->changed_ns != to_ns (status.st_ctim))
    {
      image = add_image (self, key);
      image->changed_ns = to_ns (status.st_ctim);
      image->valid_ns = to_capture_time (status.st_mtim);
      read_file (image, region, place, (uint64_t) status.st_size);
    }
  image->checked_ns = now_ns;
  return image;
}

static uint64_t
hash (const char *path, uint64_t inode, uint64_t offset)
{
  const uint64_t prime = 0x100000001b3u;
  uint64_t key = (inode * prime ^ offset) * prime;

  for (; *path != '\0'; path++)
    key = (key ^ (uint8_t) *path) * prime;
  return key;
}

/* Such as the vdso, of which a 32-bit process has another than a 64-bit agent. */
static PlbCodeImage *
identify_special (PlbImages *self, const PlbRegion *region)
{
  bool is_other
      = strcmp (region->path, PLB_IMAGE_VDSO) == 0 && (region->end > UINT32_MAX) != (sizeof (void *) == 8);
  const char *path = is_other ? OTHER_VDSO : region->path;
  uint64_t key = hash (path, 0, 0);
  PlbCodeImage *image = plb_table_get (&self->table, key);

  if (image == NULL)
    {
      image = add_image (self, key);
      set_path (image, "%s", path);
      if (strcmp (path, PLB_IMAGE_VDSO) == 0)
        plb_build_id_read_vdso (image->build_id);
    }
  return image;
}

const PlbCodeImage *
plb_images_identify (PlbImages *self, const PlbRegion *region)
{
  if (is_anonymous (region->path))
    return NULL;
  if (region->path[0] != '/')
    return identify_special (self, region);

  const PlbCodeImage *image
      = identify_file (self, region, hash (region->path, region->inode, region->offset));
  bool is_memory = begins_with_any (region->path, (const char *const[]){ "/memfd:", NULL });

  return is_memory && image->build_id[0] == '\0' ? NULL : image;
}

static void
free_images (void *first)
{
  for (PlbCodeImage *image = first, *previous; image != NULL; image = previous)
    {
      previous = image->previous;
      free (image->path);
      free (image);
    }
}

void
plb_images_clear (PlbImages *self)
{
  plb_table_clear (&self->table, free_images);
}
