#include "core/meters.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* What the system call itself costs, in visits to a thread that inherited the event. */
#define VISITS_PER_READ 4

typedef struct
{
  int fd;
  PlbEstimate estimate;
} Meter;

/* The events of one thread and its descendants, on one core or on any; or those of all that runs on a core.
 */
typedef struct
{
  int pid;
  int core;
  size_t cluster;
  /* An event that is tied to a thread and a core counts as enabled while the thread runs elsewhere, which
   * looks just like multiplexing. This one, which needs no counter, tells how long the thread ran there. */
  int clock_fd;
  uint64_t elapsed_ns;
  bool is_idle;
  Meter meters[];
} Post;

struct PlbMeters
{
  const PlbContext *context;
  const PlbClusters *clusters;
  const PlbMeterSpec *specs;
  size_t n_events;
  PlbAttacher attacher;
  Post **posts;
  size_t n_posts;
  PlbEstimate *sums; /* laid out as the specs are */
};

static void
close_post (const PlbMeters *self, Post *post)
{
  for (size_t i = 0; i < self->n_events; i++)
    plb_close (&post->meters[i].fd);
  plb_close (&post->clock_fd);
  free (post);
}

static int
open_for_thread (const PlbMeters *self, struct perf_event_attr attr, int tid, int core)
{
  attr.inherit = tid >= 0;
  attr.disabled = attr.enable_on_exec = self->context->program != NULL;
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return plb_perf_open_event (attr, tid, core, -1);
}

static int
open_post (PlbMeters *self, int pid, int tid, int core)
{
  static const struct perf_event_attr clock
      = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1, .exclude_hv = 1 };
  Post *post = plb_alloc (sizeof *post + self->n_events * sizeof *post->meters);
  int error = 0;

  post->pid = pid;
  post->core = core;
  post->cluster = core >= 0 ? self->clusters->of_core[core] : 0;
  post->clock_fd = -1;
  for (size_t i = 0; i < self->n_events; i++)
    {
      const PlbMeterSpec *spec = &self->specs[i * self->clusters->count + post->cluster];

      post->meters[i].fd = -1;
      if (error == 0 && spec->is_supported
          && (post->meters[i].fd = open_for_thread (self, spec->attr, tid, core)) < 0)
        error = errno;
    }
  /* Opened last and read first, so that it is never ahead of the events. */
  if (error == 0 && tid >= 0 && core >= 0 && (post->clock_fd = open_for_thread (self, clock, tid, core)) < 0)
    error = errno;

  if (error != 0)
    {
      close_post (self, post);
      return error;
    }
  self->posts = plb_resize (self->posts, self->n_posts + 1, sizeof (Post *));
  self->posts[self->n_posts++] = post;
  return 0;
}

static int
open_thread (void *user_data, int pid, int tid)
{
  PlbMeters *self = user_data;
  int error = 0;

  if (self->clusters->count == 1)
    return open_post (self, pid, tid, -1);
  /* A core that is offline may be refused. */
  for (int core = 0; core < self->clusters->n_cores && error == 0; core++)
    if ((error = open_post (self, pid, tid, core)) == ENODEV)
      error = 0;
  return error;
}

static bool
read_event (int fd, PlbReading *out_reading)
{
  return fd >= 0 && read (fd, out_reading, sizeof *out_reading) == sizeof *out_reading;
}

static void
take_reading (PlbMeters *self, Post *post, size_t event, PlbReading reading)
{
  PlbEstimate *sum = &self->sums[event * self->clusters->count + post->cluster];
  PlbEstimate *estimate = &post->meters[event].estimate;
  PlbEstimate before = *estimate;

  plb_estimate_update (estimate, reading, post->clock_fd >= 0);
  sum->total += estimate->total - before.total;
  sum->counted_ns += estimate->counted_ns - before.counted_ns;
  sum->elapsed_ns += estimate->elapsed_ns - before.elapsed_ns;
}

/* A thread that has not run costs one read. Returns: how many it made */
static int
read_post (PlbMeters *self, Post *post)
{
  PlbReading reading;
  int n_reads = 0;

  if (read_event (post->clock_fd, &reading))
    {
      post->is_idle = reading.running_ns == post->elapsed_ns;
      post->elapsed_ns = reading.running_ns;
      n_reads++;
    }
  for (size_t i = 0; i < self->n_events && !(n_reads > 0 && post->is_idle); i++)
    {
      if (!read_event (post->meters[i].fd, &reading))
        continue;
      if (post->clock_fd >= 0)
        reading.enabled_ns = post->elapsed_ns;
      else if (n_reads == 0)
        {
          post->is_idle = reading.enabled_ns == post->elapsed_ns;
          post->elapsed_ns = reading.enabled_ns;
        }
      take_reading (self, post, i, reading);
      n_reads++;
    }
  return n_reads;
}

static void
close_process (void *user_data, int pid)
{
  PlbMeters *self = user_data;
  size_t kept = 0;

  for (size_t i = 0; i < self->n_posts; i++)
    if (self->posts[i]->pid != pid)
      self->posts[kept++] = self->posts[i];
    else
      {
        read_post (self, self->posts[i]);
        close_post (self, self->posts[i]);
      }
  self->n_posts = kept;
}

PlbMeters *
plb_meters_new (const PlbContext *context, const PlbClusters *clusters, const PlbMeterSpec *specs,
                size_t n_events)
{
  PlbMeters *self = plb_alloc (sizeof *self);

  *self = (PlbMeters){ context, clusters, specs, n_events, { open_thread, close_process, self } };
  self->sums = plb_alloc (n_events * clusters->count * sizeof *self->sums);
  return self;
}

void
plb_meters_free (PlbMeters *self)
{
  for (size_t i = 0; i < self->n_posts; i++)
    close_post (self, self->posts[i]);
  plb_attacher_clear (&self->attacher);
  free (self->posts);
  free (self->sums);
  free (self);
}

/* A core's events stop for good when it goes offline. */
static int
follow_cores (PlbMeters *self)
{
  bool is_open[PLB_MAX_CORES] = { false };
  size_t kept = 0;
  int error = 0;

  for (size_t i = 0; i < self->n_posts; i++)
    if (self->posts[i]->is_idle)
      close_post (self, self->posts[i]);
    else
      {
        is_open[self->posts[i]->core] = true;
        self->posts[kept++] = self->posts[i];
      }
  self->n_posts = kept;

  for (int core = 0; core < self->clusters->n_cores && error == 0; core++)
    if (!is_open[core] && (error = open_post (self, -1, -1, core)) == ENODEV)
      error = 0;
  return error;
}

int
plb_meters_follow (PlbMeters *self)
{
  return self->context->family != NULL ? plb_attacher_follow (&self->attacher, self->context)
                                       : follow_cores (self);
}

int64_t
plb_meters_read (PlbMeters *self)
{
  const PlbFamily *family = self->context->family;
  int64_t posts_per_thread = self->clusters->count == 1 ? 1 : self->clusters->n_cores;
  int64_t n_heirs
      = family != NULL ? family->n_threads * posts_per_thread / PLB_MAX ((int64_t) self->n_posts, 1) : 0;
  int64_t n_reads = 0;

  for (size_t i = 0; i < self->n_posts; i++)
    n_reads += read_post (self, self->posts[i]);
  return n_reads * (VISITS_PER_READ + n_heirs);
}

PlbEstimate
plb_meters_get (const PlbMeters *self, size_t event, size_t cluster)
{
  return self->sums[event * self->clusters->count + cluster];
}
