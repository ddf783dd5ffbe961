/* The threads of a family's members, with the CPU time and context switches of each. */
#pragma once

#include "core/family.h"
#include "core/perf.h"

/* Keeps the agent's memory and descriptors bounded. */
#define PLB_MAX_THREADS 2048
#define PLB_THREADS_PERIOD_NS (50 * PLB_MS)

typedef struct PlbThread PlbThread;

struct PlbThread
{
  PlbThread *next;
  int tid;
  int pid;
  char name[64];
  int64_t named_ns; /* when the name was read */
  int64_t cpu_ns;   /* since the first scan */
  int64_t born_ns;  /* the scan before the one that found it */
  void *user_data;
  /*< private >*/
  uint64_t member;
  int fd;
  int64_t cpu_baseline_ns;
  int64_t switches;
  bool has_tail;
  PlbPerfGroup tail;
};

typedef void (*PlbThreadFunc) (PlbThread *thread, int64_t now_ns, void *user_data);

/* Begin with all zeros. */
typedef struct
{
  PlbThread *list; /* by member, then by id */
  bool is_wanted;
  bool overflowed; /* some threads are not followed */
  /* Nullable: called with a thread's last total, before it is freed. */
  PlbThreadFunc on_end;
  void *user_data;
  int64_t scanned_ns;
  int64_t seen_cpu_ns; /* of all the threads ever followed */
  int64_t changed_ns;  /* when a thread last came or went */
  bool loses_tails;    /* what a thread uses after the last scan before its end cannot be known */
  /*< private >*/
  size_t count;
} PlbThreads;

/* Follows the members that @family has now, and adds their switches to them. Does nothing unless the table is
 * wanted, nor when repeated with the same time. */
void plb_threads_scan (PlbThreads *self, PlbFamily *family, int64_t now_ns);
/* Returns: the usual time between scans, which grows with the number of threads to bound their cost */
int64_t plb_threads_get_period (const PlbThreads *self);
/* Returns: the share of @family's CPU time that went to threads never seen, or 0 if it is too small to matter
 */
int plb_threads_get_missed_percent (const PlbThreads *self, const PlbFamily *family);
void plb_threads_clear (PlbThreads *self);
