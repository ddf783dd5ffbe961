/* Watches /proc for processes that the agent has not met. */
#pragma once

#include "core/base.h"

typedef struct PlbCensusEntry PlbCensusEntry;

typedef enum
{
  PLB_VERDICT_SETTLED,   /* never ask again */
  PLB_VERDICT_NOT_YET,   /* it may still change its name: ask again, ever more rarely */
  PLB_VERDICT_ANY_MOMENT /* it is waiting to become an app: ask at every scan */
} PlbVerdict;

typedef PlbVerdict (*PlbCensusFunc) (int pid, void *user_data);

typedef struct
{
  /*< private >*/
  const char *root;
  int loadavg_fd;
  int64_t last_pid;
  int quiet_scans;
  int *pids;
  PlbCensusEntry *entries;
  size_t count;
  bool has_scanned;
} PlbCensus;

void plb_census_init (PlbCensus *self, const char *root);
void plb_census_clear (PlbCensus *self);
/* Calls @func for each process that is new or due another look, in order of pid. */
void plb_census_scan (PlbCensus *self, int64_t now_ns, PlbCensusFunc func, void *user_data);
/* Makes the next scan ask about every process again. */
void plb_census_forget (PlbCensus *self);
