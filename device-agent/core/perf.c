#include "core/perf.h"

#include "core/files.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

int
plb_perf_open_event (struct perf_event_attr attr, int tid, int core, int group_fd)
{
  attr.size = sizeof attr;

  int fd = (int) syscall (SYS_perf_event_open, &attr, tid, core, group_fd, PERF_FLAG_FD_CLOEXEC);

  /* Where there are several PMUs, an offline core may belong to none. */
  if (fd < 0 && errno == ENOENT && core >= 0)
    errno = plb_core_is_offline ("", core) ? ENODEV : ENOENT;
  return plb_file_ration (fd);
}

int
plb_perf_try_event (struct perf_event_attr attr, int tid, int core)
{
  attr.disabled = true;

  int fd = plb_perf_open_event (attr, tid, core, -1);
  int error = fd < 0 ? errno : 0;

  plb_close (&fd);
  return error;
}

int
plb_perf_open (PlbPerfGroup *self, int tid, PlbPerfFlags flags)
{
  static const uint64_t configs[PLB_PERF_N_EVENTS] = {
    [PLB_PERF_CPU_TIME] = PERF_COUNT_SW_TASK_CLOCK,
    [PLB_PERF_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
    [PLB_PERF_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
  };
  bool all = (flags & PLB_PERF_ALL_EVENTS) != 0;

  *self = (PlbPerfGroup){ .fds = { -1, -1, -1 } };
  for (size_t i = 0; i < (all ? PLB_PERF_N_EVENTS : 1); i++)
    {
      struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = configs[i],
        .read_format = PERF_FORMAT_GROUP,
        .inherit = (flags & PLB_PERF_INHERIT) != 0,
        /* The task clock counts time in the kernel even so. */
        .exclude_kernel = !all,
        .exclude_hv = !all,
      };

      self->fds[i] = plb_perf_open_event (attr, tid, -1, self->fds[0]);
      if (self->fds[i] < 0)
        {
          int error = errno;

          plb_perf_close (self);
          return error;
        }
    }
  return 0;
}

void
plb_perf_read (PlbPerfGroup *self)
{
  struct
  {
    uint64_t n_counts;
    int64_t counts[PLB_PERF_N_EVENTS];
  } reading;

  /* The kernel refuses the read while a thread that inherits the group is being made or torn down. */
  if (read (self->fds[0], &reading, sizeof reading) > 0)
    for (size_t i = 0; i < PLB_MIN (reading.n_counts, PLB_PERF_N_EVENTS); i++)
      self->counts[i] = reading.counts[i];
}

void
plb_perf_close (PlbPerfGroup *self)
{
  for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
    plb_close (&self->fds[i]);
}
