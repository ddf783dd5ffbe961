/* Numbers in files that the request names, as format/file-counter.h has them. */
#include "format/file-counter.h"
#include "sources/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct
{
  PlbFileCounter counter;
  int fd;
  PlbObstacle obstacle;
  char cause[PLB_FILE_COUNTER_MAX_ID + 128];
  bool has_last;
  PlbFileValue last;
} File;

typedef struct
{
  PlbCounterInfo *counters;
  File *files;
} Files;

static bool
is_listed (const PlbSource *source, const char *id)
{
  for (size_t i = 0; i < source->n_counters; i++)
    if (strcmp (source->counters[i].name, id) == 0)
      return true;
  return false;
}

static void
file_list (PlbSource *source)
{
  Files *self = source->state;
  const PlbRequestRecord *request = source->context->request;

  for (const char *id = NULL; request != NULL && (id = plb_strings_next (request->counters, id)) != NULL;)
    if (plb_is_file_counter (id) && !is_listed (source, id))
      {
        size_t index = source->n_counters++;

        source->counters = self->counters = plb_resize (self->counters, index + 1, sizeof *self->counters);
        self->files = plb_resize (self->files, index + 1, sizeof *self->files);

        File *file = &self->files[index];
        *file = (File){ .fd = -1 };
        file->obstacle.fix = plb_file_counter_parse (id, &file->counter);
        self->counters[index]
            = (PlbCounterInfo){ id, file->counter.is_total ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE, "", id,
                                N_ ("A number in a file on the device.") };
      }
}

/* glob() passes its callback no data. */
static int glob_error;

static int
note_denial (const char *path, int error)
{
  glob_error = plb_is_denial (error) ? error : glob_error;
  return 0;
}

/* Replaces @path with its first match. Only * and ? are wild. Returns: false with errno set */
static bool
expand (char path[PATH_MAX])
{
  char pattern[2 * PATH_MAX];
  char *end = pattern;
  glob_t matches = { 0 };

  for (const char *at = path; *at != '\0'; *end++ = *at++)
    if (*at == '[' || *at == '\\')
      *end++ = '\\';
  *end = '\0';
  glob_error = ENOENT;

  bool is_found = glob (pattern, 0, note_denial, &matches) == 0;
  if (is_found)
    snprintf (path, PATH_MAX, "%s", matches.gl_pathv[0]);
  globfree (&matches);
  errno = glob_error;
  return is_found;
}

static bool
is_under (const char *name, const char *root, const char *folder)
{
  return strncmp (name, root, strlen (root)) == 0
         && strncmp (name + strlen (root), folder, strlen (folder)) == 0;
}

/* Only a plain file will do: a read must never wait, and opening a device may act. */
static int
open_file (const char *root, const char *path)
{
  char given[PATH_MAX], name[PATH_MAX];
  struct stat status;

  snprintf (given, sizeof given, "%s%s", root, path);
  if ((strpbrk (path, "*?") != NULL && !expand (given)) || realpath (given, name) == NULL)
    return -1;
  /* /proc/self/root leads to every file, and a server's host is not to read those. */
  errno = EXDEV;
  if ((!is_under (name, root, "/sys/") && !is_under (name, root, "/proc/")) || stat (name, &status) != 0)
    return -1;
  errno = EISDIR;
  return S_ISREG (status.st_mode) ? open (name, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

static bool
read_value (const File *file, PlbFileValue *out_value)
{
  const char *text = plb_file_read_lines (file->fd);

  if (text != NULL)
    errno = ENODATA;
  return text != NULL && plb_file_counter_find (&file->counter, text, out_value);
}

static void
explain (File *file, int error)
{
  const char *path = file->counter.path;

  file->obstacle.fix = "Check the path on the device.";
  if (error == ENODATA)
    {
      snprintf (file->cause, sizeof file->cause, "%s has no such number", path);
      file->obstacle.fix = "Look at the file on the device, and check the key and the field.";
    }
  else if (error == ENOENT)
    snprintf (file->cause, sizeof file->cause, "there is no %s", path);
  else if (error == EXDEV)
    snprintf (file->cause, sizeof file->cause, "%s leads out of /sys and /proc", path);
  else if (error == EISDIR)
    snprintf (file->cause, sizeof file->cause, "%s is not a plain file", path);
  else
    snprintf (file->cause, sizeof file->cause, "%s cannot be read (%s)", path, strerror (error));
}

static void
file_probe (PlbSource *source)
{
  Files *self = source->state;

  for (int i = 0; i < (int) source->n_counters; i++)
    {
      File *file = &self->files[i];
      PlbFileValue value;

      if (file->obstacle.fix != NULL)
        snprintf (file->cause, sizeof file->cause, "the id is malformed");
      else if ((file->fd = open_file (source->context->root, file->counter.path)) >= 0
               && read_value (file, &value))
        continue;
      else if (plb_is_denial (errno))
        {
          plb_source_refuse (source, i, errno, file->counter.path);
          continue;
        }
      else
        explain (file, errno);

      file->obstacle.code = "counter-not-present";
      file->obstacle.cause = file->cause;
      plb_source_refuse_for (source, i, &file->obstacle);
    }
}

/* Returns: how much the total has grown, or a negative number if it was reset */
static double
find_growth (const File *file, PlbFileValue value)
{
  bool has_fallen = value.real < file->last.real;

  if (!value.is_whole || !file->last.is_whole)
    return value.real - file->last.real + (has_fallen ? (double) file->counter.wrap : 0);
  if (value.whole >= file->last.whole)
    return (double) (value.whole - file->last.whole);
  return file->counter.wrap >= file->last.whole
             ? (double) (file->counter.wrap - file->last.whole + value.whole)
             : -1;
}

/* The files have nothing to do with each other, so one that moves does not vouch for the rest. */
static void
warn_of_zeros (const PlbSource *source)
{
  char names[2 * PLB_FILE_COUNTER_MAX_ID] = "";

  for (size_t i = 0; i < source->n_counters; i++)
    if (source->tracks[i] != NULL && !plb_track_is_empty (source->tracks[i])
        && !plb_track_has_moved (source->tracks[i]))
      plb_append_name (names, sizeof names, source->counters[i].name);
  if (names[0] != '\0')
    plb_sink_warn (source->context->sink, "counter-zero",
                   "Check that the workload ran, and that the file's driver has no switch to turn on first.",
                   "Zero throughout: %s.", names);
}

static void
file_poll (PlbSource *source, int64_t now_ns)
{
  Files *self = source->state;

  for (size_t i = 0; i < source->n_counters; i++)
    {
      File *file = &self->files[i];
      PlbFileValue value = { 0 };
      bool has_value = source->tracks[i] != NULL && read_value (file, &value);
      double growth = has_value && file->has_last ? find_growth (file, value) : -1;

      if (file->counter.is_total ? growth < 0 : !has_value)
        plb_track_put_gap (source->tracks[i], now_ns);
      else
        plb_track_put_double (source->tracks[i], now_ns, file->counter.is_total ? growth : value.real);
      file->has_last = has_value;
      file->last = value;
    }
  if (source->context->is_ending)
    warn_of_zeros (source);
}

static void
file_stop (PlbSource *source)
{
  Files *self = source->state;

  for (size_t i = 0; i < source->n_counters; i++)
    plb_close (&self->files[i].fd);
  free (self->files);
  free (self->counters);
}

const PlbSourceOps plb_file_source = {
  .group = N_ ("Files"),
  /* Nothing is known of what a read costs. */
  .min_period_ns = 10 * PLB_MS,
  .state_size = sizeof (Files),
  .list = file_list,
  .probe = file_probe,
  .poll = file_poll,
  .stop = file_stop,
};
