/* What the importer and the exporter of Chrome's trace-event JSON agree on. docs/chrome-json.md describes it.
 */
#pragma once

#include "exchange/builder/builder.h"
#include "format/ids.h"
#include "format/schedule.h"

/* The member of an event that holds what the format has no place for. */
#define PLB_CHROME_OWN "plb"
#define PLB_CHROME_VERSION 1

/* By PlbTrackKind. */
#define PLB_CHROME_KINDS                                                                                     \
  {                                                                                                          \
    "gauge", "accumulating", "slices", "samples", "log"                                                      \
  }

/* The importer holds this many nodes of call trees, so the exporter starts afresh well before. */
#define PLB_CHROME_MAX_NODES (1u << 21)
