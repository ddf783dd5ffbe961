/* The target's processes, and the kernel's own accounting of them as /proc gives it. The totals cover
 * processes that have come and gone, and never run ahead of the truth. */
#pragma once

#include "core/files.h"

#include <sys/resource.h>

typedef enum
{
  PLB_USAGE_CPU_NS,
  PLB_USAGE_FAULTS,
  PLB_USAGE_SWITCHES, /* kept up by threads.h */
  PLB_USAGE_READ_BYTES,
  PLB_USAGE_WRITTEN_BYTES,
  PLB_N_USAGES,
} PlbUsage;

typedef struct PlbMember PlbMember;

struct PlbMember
{
  PlbMember *next;
  int pid;
  uint64_t serial; /* counts from 1, and is never reused */
  bool is_root;    /* named by the request, rather than descended from such a process */
  bool has_ended;  /* it waits to be reaped */
  PlbStat stat;
  int64_t own[PLB_N_USAGES];
  /*< private >*/
  int64_t reaped[PLB_N_USAGES];       /* its dead children's, as the kernel has them */
  int64_t reaped_floor[PLB_N_USAGES]; /* the same, from what was seen of them */
  int stat_fd;
  int io_fd;
  bool io_failed;
  bool is_gone;
};

/* Set `root` in a zeroed struct to begin. */
typedef struct
{
  PlbMember *members; /* oldest first */
  uint64_t last_serial;
  /* Since plb_family_begin(). They never fall. */
  int64_t totals[PLB_N_USAGES];
  int64_t rss_bytes;
  int64_t n_threads; /* 0 when nothing of the target runs */
  int64_t refreshed_ns;
  bool may_lose_children; /* some member has been seen to ignore SIGCHLD */
  bool wants_io;          /* set it before plb_family_begin() */
  bool has_io;            /* some member's I/O has been read */
  bool io_denied;         /* some member's I/O cannot be read at present */
  const char *root;
  /*< private >*/
  bool has_had_root;
  int64_t departed[PLB_N_USAGES];
  int64_t baseline[PLB_N_USAGES];
  int recent_pids[64];
  size_t n_departures;
} PlbFamily;

/* Makes @pid a member, unless it is one. Returns: (nullable): NULL if the process is gone */
PlbMember *plb_family_adopt (PlbFamily *self, int pid, bool is_root);
void plb_family_clear (PlbFamily *self);

/* Counts from now on. */
void plb_family_begin (PlbFamily *self);
/* Rereads the members. Does nothing when repeated with the same time. */
void plb_family_refresh (PlbFamily *self, int64_t now_ns);
/* Brings the totals up to date after a member's `own` has been changed. */
void plb_family_add_up (PlbFamily *self);
/* The agent has reaped @pid, the launched program or an orphan of it, so its totals are known exactly. */
void plb_family_settle (PlbFamily *self, int pid, const struct rusage *usage);

/* Returns: (nullable) */
PlbMember *plb_family_find (const PlbFamily *self, int pid);
/* Returns: whether @pid is a member, or was one lately */
bool plb_family_claims (const PlbFamily *self, int pid);
/* Returns: whether @member inherits no perf events from another, as an app's processes, which Android forks
 * from its zygote */
bool plb_family_is_founder (const PlbFamily *self, const PlbMember *member);
/* Returns: whether an app has yet to start */
bool plb_family_is_awaited (const PlbFamily *self);
/* Returns: whether the processes that the request names have all ended */
bool plb_family_has_ended (const PlbFamily *self);
