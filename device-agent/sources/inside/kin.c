#include "sources/inside/kin.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAX_GENERATIONS 64

static bool
read_stat (int pid, PlbStat *out)
{
  return plb_parse_stat (plb_file_take (plb_file_open ("", "/proc/%d/stat", pid), NULL), out);
}

bool
plb_kin_is_running (int pid)
{
  PlbStat stat;

  /* A main thread that has exited is a zombie while the others go on. */
  if (read_stat (pid, &stat))
    return stat.state != 'Z' || stat.n_threads > 1;
  return errno == EMFILE || errno == ENFILE;
}

/* The family is scanned only now and then, and may not know of @pid yet. */
static bool
descends (const PlbContext *context, int pid)
{
  PlbStat stat;

  for (int i = 0; i < MAX_GENERATIONS && pid > 0; i++, pid = stat.parent)
    {
      /* The agent inherits a launched program's orphans. */
      if (plb_family_claims (context->family, pid) || (context->program != NULL && pid == getpid ()))
        return true;
      if (!read_stat (pid, &stat))
        break;
    }
  return false;
}

static bool
runs_as (int pid, uint32_t uid)
{
  struct stat status;
  int fd = plb_file_open ("", "/proc/%d", pid);
  bool is_same = fd >= 0 && fstat (fd, &status) == 0 && status.st_uid == uid;

  plb_close (&fd);
  return is_same;
}

/* Of a process that is gone there is only its own word, which is taken from no stranger. */
static bool
has_descended (const PlbContext *context, const PlbInlet *inlet)
{
  PlbStat stat;

  if (read_stat (inlet->pid, &stat) || (inlet->uid != geteuid () && !runs_as (inlet->parent, inlet->uid)))
    return false;
  return (context->program != NULL && inlet->session == context->program->pid)
         || descends (context, inlet->parent);
}

bool
plb_kin_includes (const PlbContext *context, const PlbInlet *inlet)
{
  /* It is outside the agent's container. */
  if (inlet->pid <= 0)
    return false;
  return context->family == NULL || descends (context, inlet->pid) || has_descended (context, inlet);
}

static bool
descends_from_rival (const PlbInlet *inlet, int pid)
{
  PlbStat stat;

  for (int i = 0; i < MAX_GENERATIONS && pid > 0 && read_stat (pid, &stat); i++, pid = stat.parent)
    for (size_t j = 0; j < PLB_COUNT (inlet->agents); j++)
      if (inlet->agents[j] == pid && pid != getpid ())
        return true;
  return false;
}

/* The process may be gone, and its parent too. A launched program leads its session. */
bool
plb_kin_is_anothers (const PlbInlet *inlet)
{
  return descends_from_rival (inlet, inlet->pid) || descends_from_rival (inlet, inlet->parent)
         || descends_from_rival (inlet, inlet->session);
}
