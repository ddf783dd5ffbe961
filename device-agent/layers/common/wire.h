/* The records that only layers write, for report.c and the agent. plumbline-annotate.h has the channel. */
#pragma once

#define PLUMBLINE_CHANNEL_ONLY
#include "annotate/plumbline-annotate.h"
#include "layers/common/report.h"

#define PLB_WIRE_RING_SIZE (4u << 20)
/* The largest record, which is a note. */
#define PLB_WIRE_MAX_RECORD (PLB_REPORT_MAX_NOTE + 2 * (PLB_REPORT_MAX_TEXT + 1))
#define PLB_WIRE_FLUSH_NS 250000000

enum
{
  PLB_WIRE_API = PLUMBLINE_RECORD_FIRST_OF_LAYERS, /* nothing */
  /* The record's time is its end. A PlbWireSlice, the flows, the queue's label and the name; then for each
   * argument a byte of its PlbReportType, its name, and 8 bytes or text. */
  PLB_WIRE_SLICE,
  PLB_WIRE_NOTE,    /* key, value */
  PLB_WIRE_WARNING, /* code, message, fix */
};

typedef struct
{
  int64_t start_ns;
  uint32_t queue; /* 0 for a call */
  int32_t tid;    /* a call's */
  uint32_t n_flows;
  uint32_t n_arguments;
} PlbWireSlice;

_Static_assert(sizeof (PlumblineRing) == 256 && sizeof (PlumblineRecord) == 16 && sizeof (PlbWireSlice) == 24,
               "writers of 32 and 64 bits share these");
