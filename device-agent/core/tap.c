#include "core/tap-private.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIDE_RING_SHARE 4
#define MAX_SIDE_RING_SIZE (256u << 10)
#define MAX_SCANS 8
/* A child found this soon after attaching may have been forked before its parent's events were open. */
#define UNSURE_NS (300 * PLB_MS)
#define OFFLINE_RETRY_NS (250 * PLB_MS)

static int
open_event (const struct perf_event_attr *attr, int tid, int core)
{
  return (int) syscall (SYS_perf_event_open, attr, tid, core, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Events that share a ring must agree on the clock, and their records on how they end. */
static void
complete (struct perf_event_attr *attr)
{
  attr->size = sizeof *attr;
  attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
  attr->sample_id_all = true;
  attr->use_clockid = true;
  attr->clockid = CLOCK_MONOTONIC;
}

static struct perf_event_attr
describe_dummy (void)
{
  struct perf_event_attr attr = {
    .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = true, .exclude_hv = true
  };

  complete (&attr);
  return attr;
}

int
plb_tap_try (const struct perf_event_attr *attr, int core)
{
  struct perf_event_attr trial = *attr;

  complete (&trial);
  trial.disabled = true;

  int fd = open_event (&trial, core >= 0 ? -1 : 0, core);
  int error = fd >= 0 ? 0 : errno;

  plb_close (&fd);
  return error;
}

/* Rings */

static int
open_channel (PlbTap *self, PlbTapChannel *channel, size_t size)
{
  struct perf_event_attr attr = describe_dummy ();

  attr.disabled = true;
  attr.comm = true;
  attr.watermark = true;
  attr.wakeup_watermark = (uint32_t) (size / 4);
  channel->fd = open_event (&attr, 0, channel->core);
  if (channel->fd < 0)
    return errno;

  int error = plb_ring_map (&channel->ring, channel->fd, size);
  if (error == 0
      && epoll_ctl (self->epoll_fd, EPOLL_CTL_ADD, channel->fd, &(struct epoll_event){ EPOLLIN }) != 0)
    error = errno;
  return error;
}

static void
close_channels (PlbTap *self)
{
  for (size_t i = 0; i < self->n_channels; i++)
    {
      plb_ring_unmap (&self->channels[i].ring);
      plb_close (&self->channels[i].fd);
    }
}

static int
open_channels (PlbTap *self)
{
  size_t page = (size_t) sysconf (_SC_PAGESIZE);
  size_t per_core = self->spec.attr.sample_period != 0 ? 2 : 1;
  struct rlimit limit;

  if (getrlimit (RLIMIT_MEMLOCK, &limit) == 0)
    setrlimit (RLIMIT_MEMLOCK, &(struct rlimit){ limit.rlim_max, limit.rlim_max });

  self->n_channels = per_core * (size_t) plb_count_cores ();
  self->channels = plb_alloc (self->n_channels * sizeof *self->channels);
  self->busy = plb_alloc (self->n_channels * sizeof (PlbTapChannel *));
  for (size_t i = 0; i < self->n_channels; i++)
    self->channels[i]
        = (PlbTapChannel){ .fd = -1, .core = (int) (i / per_core), .is_side = i % per_core != 0 };

  for (self->spec.ring_size = PLB_MAX (self->spec.ring_size, page);; self->spec.ring_size /= 2)
    {
      size_t size = self->spec.ring_size;
      size_t side_size = PLB_MAX (page, PLB_MIN (size / SIDE_RING_SHARE, MAX_SIDE_RING_SIZE));
      int error = 0;

      /* Old kernels refuse a core that is offline. */
      for (size_t i = 0; i < self->n_channels && (error == 0 || error == ENODEV); i++)
        error = open_channel (self, &self->channels[i], self->channels[i].is_side ? side_size : size);
      if (error == 0 || error == ENODEV)
        return 0;

      bool lacks_memory = error == ENOMEM || (error == EPERM && self->channels[0].fd >= 0);
      close_channels (self);
      if (!lacks_memory)
        return error;
      if (size == page)
        return ENOMEM;
    }
}

/* Events */

static struct perf_event_attr
describe_event (const PlbTap *self, const PlbTapChannel *channel)
{
  struct perf_event_attr attr = channel->is_side ? describe_dummy () : self->spec.attr;
  bool has_side = channel->is_side || self->spec.attr.sample_period == 0;

  if (!channel->is_side && self->spec.adapt != NULL)
    self->spec.adapt (&attr, channel->core, self->spec.ring_size, self->spec.user_data);
  complete (&attr);
  attr.comm = attr.comm_exec = attr.task = has_side;
  attr.mmap = attr.mmap2 = has_side && self->spec.attr.mmap2;
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
  attr.inherit = self->context->family != NULL;
  attr.disabled = attr.enable_on_exec = self->context->program != NULL;
  return attr;
}

static int
add_event (PlbTap *self, PlbTapChannel *channel, int tid)
{
  struct perf_event_attr attr = describe_event (self, channel);
  int fd = open_event (&attr, tid, channel->core);

  if (fd < 0 || ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, channel->fd) != 0)
    {
      int error = errno;

      plb_close (&fd);
      return error == ESRCH || error == ENODEV ? 0 : error;
    }
  self->events = plb_resize (self->events, self->n_events + 1, sizeof *self->events);
  self->events[self->n_events++] = (PlbTapEvent){ fd, tid, channel };
  channel->is_open = true;
  return 0;
}

/* A @tid of -1 stands for all that runs, on the cores that have no event yet. */
static int
open_thread (PlbTap *self, int tid)
{
  int error = 0;

  for (size_t i = self->n_channels; i-- > 0 && error == 0;)
    if (self->channels[i].fd >= 0 && !(tid < 0 && self->channels[i].is_open))
      error = add_event (self, &self->channels[i], tid);
  return error;
}

static bool
has_events (const PlbTap *self, size_t first, int tid)
{
  for (size_t i = first; i < self->n_events; i++)
    if (self->events[i].tid == tid)
      return true;
  return false;
}

/* Events reach only the threads made after they were opened, so each existing thread needs its own. Counts
 * must start over when one appears meanwhile (attach.h); records need not, since repeats can be told apart.
 */
static int
open_process (PlbTap *self, int pid)
{
  int64_t time_ns = plb_now ();
  size_t first = self->n_events;
  int error = 0;

  for (int scan = 0; scan < MAX_SCANS && error == 0; scan++)
    {
      size_t before = self->n_events;
      size_t count;
      int *tids
          = plb_folder_take_numbers (plb_folder_open (self->context->root, "/proc/%d/task", pid), "", &count);

      for (size_t i = 0; i < count && error == 0; i++)
        if (scan == 0 || !has_events (self, first, tids[i]))
          {
            error = open_thread (self, tids[i]);
            plb_owners_meet (self->context->owners, pid, tids[i], time_ns, time_ns);
          }
      free (tids);
      if (self->n_events == before)
        break;
      self->may_repeat |= scan > 0;
    }

  if (self->n_events > first && self->context->program == NULL && self->spec.on_attach != NULL)
    self->spec.on_attach (pid, time_ns, self->spec.user_data);
  return error;
}

/* An event hangs up when its thread, and all that inherited it, have ended. */
static void
close_finished (PlbTap *self)
{
  size_t kept = 0;

  for (size_t i = 0; i < self->n_events; i++)
    {
      struct pollfd state = { .fd = self->events[i].fd };

      if (poll (&state, 1, 0) > 0 && (state.revents & POLLHUP) != 0)
        close (state.fd);
      else
        self->events[kept++] = self->events[i];
    }
  self->n_events = kept;
}

static int
open_members (PlbTap *self)
{
  const PlbFamily *family = self->context->family;
  bool is_first = self->context->start_ns == 0;
  bool is_unsure = self->context->program == NULL && plb_now () - self->attached_ns < UNSURE_NS;
  int first_error = 0;

  for (const PlbMember *member = family->members; member != NULL; member = member->next)
    {
      bool is_founder = is_first || (member->is_root && !plb_family_claims (family, member->stat.parent));

      if (member->serial <= self->last_serial || member->has_ended || !(is_founder || is_unsure))
        continue;
      if (is_founder && !is_first)
        close_finished (self);
      self->may_repeat |= !is_founder;

      int error = open_process (self, member->pid);
      if (is_founder)
        self->attached_ns = plb_now ();
      /* A descendant that runs as another user is no reason to give up the rest. */
      if (first_error == 0 && (member->is_root || (error != EACCES && error != EPERM)))
        first_error = error;
    }
  self->last_serial = family->last_serial;
  return first_error;
}

/* A core's events stop for good when it goes offline, and so do their clocks. */
static void
close_stopped (PlbTap *self)
{
  size_t kept = 0;

  for (PlbTapEvent *event = self->events; event < self->events + self->n_events; event++)
    {
      struct
      {
        uint64_t count, enabled_ns;
      } reading;
      bool is_read = read (event->fd, &reading, sizeof reading) == sizeof reading;

      if (is_read && reading.enabled_ns != event->enabled_ns)
        {
          event->enabled_ns = reading.enabled_ns;
          self->events[kept++] = *event;
          continue;
        }
      close (event->fd);
      event->channel->is_open = false;
    }
  self->n_events = kept;
}

int
plb_tap_follow (PlbTap *self)
{
  if (self->has_stopped)
    return 0;
  if (self->context->family != NULL)
    return self->context->family->last_serial != self->last_serial ? open_members (self) : 0;

  int64_t now_ns = plb_now ();
  if (self->retried_ns != 0 && now_ns - self->retried_ns < OFFLINE_RETRY_NS)
    return 0;
  self->retried_ns = now_ns;
  close_stopped (self);
  return open_thread (self, -1);
}

PlbTap *
plb_tap_new (PlbContext *context, const PlbTapSpec *spec)
{
  PlbTap *self = plb_alloc (sizeof *self);

  self->context = context;
  self->spec = *spec;
  self->epoll_fd = epoll_create1 (EPOLL_CLOEXEC);

  int error = self->epoll_fd >= 0 ? open_channels (self) : errno;
  if (error == 0)
    error = plb_tap_follow (self);
  if (error == 0)
    return self;
  plb_tap_free (self);
  errno = error;
  return NULL;
}

void
plb_tap_free (PlbTap *self)
{
  if (self == NULL)
    return;
  for (size_t i = 0; i < self->n_events; i++)
    close (self->events[i].fd);
  close_channels (self);
  plb_close (&self->epoll_fd);
  plb_table_clear (&self->witnesses, free);
  free (self->events);
  free (self->channels);
  free (self->busy);
  free (self);
}

int
plb_tap_get_fd (const PlbTap *self)
{
  return self->epoll_fd;
}
