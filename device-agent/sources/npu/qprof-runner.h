/* Runs Qualcomm's qprof from a guard, which ends it and removes its files however the agent ends. */
#pragma once

#include "sources/npu/qprof-line.h"

#include <limits.h>

/* qprof gathers its samples for this long before it prints them. */
#define PLB_QPROF_STREAMING_MS 200

typedef enum
{
  PLB_QPROF_VALUE,
  PLB_QPROF_WORDS,    /* any other line that it printed */
  PLB_QPROF_FALLBACK, /* the values that follow are of the second NPU */
  PLB_QPROF_END,      /* no more will come; the text says why, as in "ended with status 1" */
} PlbQprofMessageKind;

typedef struct
{
  PlbQprofMessageKind kind;
  int64_t arrival_ns;
  union
  {
    PlbQprofValue value;
    char text[200];
  };
} PlbQprofMessage;

/* Returns: 0, ENOENT, or EACCES if this user may not run the qprof in @out_path */
int plb_qprof_find (const char *root, char out_path[PATH_MAX]);
/* With no @ids, qprof gives all its metrics.
 * Returns: a guard's socket, to read messages from, or -1 with errno set */
int plb_qprof_start (const char *root, const char *path, const int *ids, size_t n_ids);
