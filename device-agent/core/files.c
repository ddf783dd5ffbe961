#include "core/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define NUMBER_LIMIT (INT64_C (1) << 56)
#define KERNEL_THREAD_FLAG 0x00200000
#define MAX_SPARE_FILES 256

/* Only the pages that a read reaches become resident. */
static char contents[256 * 1024];

__attribute__ ((format (printf, 3, 0))) static int
open_path (const char *root, int flags, const char *format, va_list arguments)
{
  char path[PATH_MAX];
  size_t length = snprintf (path, sizeof path, "%s", root);

  if (length >= sizeof path
      || length + vsnprintf (path + length, sizeof path - length, format, arguments) >= sizeof path)
    {
      errno = ENAMETOOLONG;
      return -1;
    }
  return open (path, O_RDONLY | O_CLOEXEC | flags);
}

int
plb_file_open (const char *root, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int fd = open_path (root, 0, format, arguments);
  va_end (arguments);
  return fd;
}

DIR *
plb_folder_open (const char *root, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int fd = open_path (root, O_DIRECTORY, format, arguments);
  va_end (arguments);
  return fd >= 0 ? fdopendir (fd) : NULL;
}

static char *
read_from (int fd, bool to_the_end, size_t *out_size)
{
  size_t size = 0;
  ssize_t got;

  if (fd < 0)
    return NULL;
  do
    {
      got = pread (fd, contents + size, sizeof contents - 1 - size, (off_t) size);
      if (got < 0)
        return NULL;
      size += got;
    }
  while (to_the_end && got > 0);

  contents[size] = '\0';
  if (out_size != NULL)
    *out_size = size;
  return contents;
}

char *
plb_file_read (int fd)
{
  return read_from (fd, false, NULL);
}

char *
plb_file_read_lines (int fd)
{
  return read_from (fd, true, NULL);
}

char *
plb_file_take (int fd, size_t *out_size)
{
  size_t size = 0;
  char *text = read_from (fd, false, &size);
  int error = errno;

  plb_close (&fd);
  if (size > 0 && text[size - 1] == '\n')
    text[--size] = '\0';
  if (out_size != NULL)
    *out_size = size;
  errno = error;
  return text;
}

bool
plb_file_read_number (int fd, int64_t *out_number)
{
  const char *text = plb_file_read (fd);

  if (text == NULL)
    return false;
  errno = ENODATA;
  return plb_parse_numbers (&text, out_number, 1) == 1;
}

int
plb_folder_next_number (DIR *folder, const char *prefix)
{
  size_t length = strlen (prefix);

  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    if (strncmp (entry->d_name, prefix, length) == 0)
      {
        const char *rest = entry->d_name + length;
        int64_t number;

        if (plb_parse_numbers (&rest, &number, 1) == 1 && *rest == '\0' && number >= 0 && number <= INT_MAX)
          return (int) number;
      }
  return -1;
}

static int
compare_ints (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

int *
plb_folder_take_numbers (DIR *folder, const char *prefix, size_t *out_count)
{
  size_t capacity = 64;
  size_t count = 0;
  bool sorted = true;

  *out_count = 0;
  if (folder == NULL)
    return NULL;

  int *numbers = plb_resize (NULL, capacity, sizeof *numbers);
  for (int number; (number = plb_folder_next_number (folder, prefix)) >= 0;)
    {
      if (count == capacity)
        numbers = plb_resize (numbers, capacity *= 2, sizeof *numbers);
      sorted = sorted && (count == 0 || numbers[count - 1] < number);
      numbers[count++] = number;
    }
  closedir (folder);

  if (!sorted)
    qsort (numbers, count, sizeof *numbers, compare_ints);
  *out_count = count;
  return numbers;
}

void
plb_file_give_away (int fd, const char *folder)
{
  struct stat status;

  if (geteuid () == 0 && stat (folder, &status) == 0 && fchown (fd, status.st_uid, status.st_gid) != 0)
    fchmod (fd, 0666);
}

void
plb_read_boot_id (const char *root, PlbBootId out)
{
  const char *text = plb_file_take (plb_file_open (root, "/proc/sys/kernel/random/boot_id"), NULL);

  memset (out, 0, sizeof (PlbBootId));
  snprintf (out, sizeof (PlbBootId), "%s", text != NULL ? text : "");
}

int
plb_count_cores (void)
{
  size_t count;

  /* musl's sysconf counts only the cores that the agent may run on. */
  free (plb_folder_take_numbers (plb_folder_open ("", "/sys/devices/system/cpu"), "cpu", &count));
  return (int) PLB_MAX ((long) count, sysconf (_SC_NPROCESSORS_CONF));
}

bool
plb_core_is_offline (const char *root, int core)
{
  const char *online
      = plb_file_take (plb_file_open (root, "/sys/devices/system/cpu/cpu%d/online", core), NULL);

  return online != NULL && strcmp (online, "0") == 0;
}

/* The kernel gives out the lowest number that is free. */
int
plb_file_ration (int fd)
{
  struct rlimit limit;

  if (fd < 0 || getrlimit (RLIMIT_NOFILE, &limit) != 0
      || (rlim_t) fd < limit.rlim_cur - PLB_MIN (limit.rlim_cur / 8, MAX_SPARE_FILES))
    return fd;
  close (fd);
  errno = EMFILE;
  return -1;
}

size_t
plb_parse_numbers (const char **text, int64_t *out_numbers, size_t count)
{
  for (size_t i = 0; i < count; i++)
    {
      const char *at = *text;
      int64_t number = 0;

      while (*at == ' ' || *at == '\t')
        at++;

      bool negative = *at == '-';
      at += negative;
      if (*at < '0' || *at > '9')
        return i;
      for (; *at >= '0' && *at <= '9'; at++)
        number = PLB_MIN (number * 10 + (*at - '0'), NUMBER_LIMIT);

      out_numbers[i] = negative ? -number : number;
      *text = at;
    }
  return count;
}

const char *
plb_next_line (const char *text)
{
  const char *end = strchr (text, '\n');

  return end != NULL && end[1] != '\0' ? end + 1 : NULL;
}

const char *
plb_parse_field (const char *text, const char *key)
{
  size_t length = strlen (key);

  for (; text != NULL; text = plb_next_line (text))
    if (strncmp (text, key, length) == 0)
      return text + length;
  return NULL;
}

bool
plb_parse_field_number (const char *text, const char *key, int64_t *out_number)
{
  const char *value = plb_parse_field (text, key);

  return value != NULL && plb_parse_numbers (&value, out_number, 1) == 1;
}

static int64_t
scale (int64_t count, int64_t size)
{
  return count <= 0 ? 0 : PLB_MIN (count, NUMBER_LIMIT / size) * size;
}

int64_t
plb_ticks_to_ns (int64_t ticks)
{
  return scale (ticks, PLB_SECOND / sysconf (_SC_CLK_TCK));
}

bool
plb_parse_stat (const char *text, PlbStat *out)
{
  /* Numbered as in proc(5). */
  enum
  {
    PARENT = 4,
    FLAGS = 9,
    MINOR_FAULTS,
    CHILDREN_MINOR_FAULTS,
    MAJOR_FAULTS,
    CHILDREN_MAJOR_FAULTS,
    USER_TIME,
    SYSTEM_TIME,
    CHILDREN_USER_TIME,
    CHILDREN_SYSTEM_TIME,
    THREADS = 20,
    RSS = 24,
    IGNORED_SIGNALS = 33,
    CORE = 39,
  };
  int64_t field[CORE + 1] = { 0 };
  /* The name may hold anything, brackets and newlines included. */
  const char *name = text != NULL ? strchr (text, '(') : NULL;
  const char *name_end = name != NULL ? strrchr (name, ')') : NULL;

  if (name_end == NULL || name_end[1] != ' ' || name_end[2] == '\0')
    return false;

  const char *rest = name_end + 3;
  if (plb_parse_numbers (&rest, field + PARENT, CORE + 1 - PARENT) < RSS + 1 - PARENT)
    return false;

  *out = (PlbStat){
    .state = name_end[2],
    .parent = (int) field[PARENT],
    .core = (int) field[CORE],
    .is_kernel = (field[FLAGS] & KERNEL_THREAD_FLAG) != 0,
    .ignores_children = (field[IGNORED_SIGNALS] & (1 << (SIGCHLD - 1))) != 0,
    .faults = field[MINOR_FAULTS] + field[MAJOR_FAULTS],
    .cpu_ns = plb_ticks_to_ns (field[USER_TIME] + field[SYSTEM_TIME]),
    .children_faults = field[CHILDREN_MINOR_FAULTS] + field[CHILDREN_MAJOR_FAULTS],
    .children_cpu_ns = plb_ticks_to_ns (field[CHILDREN_USER_TIME] + field[CHILDREN_SYSTEM_TIME]),
    .n_threads = field[THREADS],
    .rss_bytes = scale (field[RSS], sysconf (_SC_PAGESIZE)),
  };
  memcpy (out->name, name + 1, PLB_MIN ((size_t) (name_end - name - 1), sizeof out->name - 1));
  return true;
}
