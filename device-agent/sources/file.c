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
            = (PlbCounterInfo){ id,
                                file->counter.is_total ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE,
                                "",
                                id,
                                N_ ("A number in a file on the device."),
                                .shows_work = true };
      }
}

/* Opens the first match. Only a plain file will do: a read must never wait, and opening a device may act. */
static int
open_file (const char *root, const char *path)
{
  char pattern[PATH_MAX];
  glob_t matches = { 0 };
  struct stat status;
  int fd = -1;

  snprintf (pattern, sizeof pattern, "%s%s", root, path);

  bool is_found = strpbrk (path, "*?") != NULL && glob (pattern, 0, NULL, &matches) == 0;
  const char *name = is_found ? matches.gl_pathv[0] : pattern;
  int error = stat (name, &status) != 0 ? errno : S_ISREG (status.st_mode) ? 0 : EISDIR;

  if (error == 0 && (fd = open (name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
    error = errno;
  if (is_found)
    globfree (&matches);
  errno = error;
  return fd;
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
  .idle_fix = "Check that the workload ran, and that the file's driver has no switch to turn on first.",
  .list = file_list,
  .probe = file_probe,
  .poll = file_poll,
  .stop = file_stop,
};
