/* Traces some events in a buffer of tracefs, and merges all the cores' records in order of time. */
#pragma once

#include "core/base.h"

#define PLB_TRACE_MAX_KINDS 8
#define PLB_TRACE_MAX_NUMBERS 6
#define PLB_TRACE_MAX_NAMES 2
#define PLB_TRACE_NAME_SIZE 16
/* The kind of a record that stands for lost ones. */
#define PLB_TRACE_LOSS (-1)

/* An event, and the fields to take from it. A NULL field reads as 0, or "". */
typedef struct
{
  const char *event; /* such as "sched/sched_switch" */
  const char *numbers[PLB_TRACE_MAX_NUMBERS];
  const char *names[PLB_TRACE_MAX_NAMES];
  bool is_optional; /* some kernels lack it */
} PlbTraceKind;

typedef struct
{
  int64_t time_ns;
  int kind; /* an index among the kinds, or PLB_TRACE_LOSS */
  int core;
  union
  {
    uint64_t numbers[PLB_TRACE_MAX_NUMBERS]; /* not sign-extended */
    struct
    {
      int64_t end_ns;
      uint64_t count;
    } loss;
  };
  char names[PLB_TRACE_MAX_NAMES][PLB_TRACE_NAME_SIZE];
  /*< private >*/
  uint64_t serial;
} PlbTraceRecord;

typedef struct PlbTraceReader PlbTraceReader;
typedef void (*PlbTraceFunc) (const PlbTraceRecord *record, void *user_data);

/* Returns: (nullable): NULL with errno set, as by plb_tracefs_start(), or to ENODATA if a field is missing */
PlbTraceReader *plb_trace_reader_new (const char *root, const PlbTraceKind *kinds, size_t n_kinds);
void plb_trace_reader_free (PlbTraceReader *self);
/* Gives all that happened up to @now_ns. */
void plb_trace_reader_read (PlbTraceReader *self, int64_t now_ns, PlbTraceFunc give, void *user_data);
