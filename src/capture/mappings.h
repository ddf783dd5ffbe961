/* The code that each process had mapped, and when. Times are the device's. It is not thread-safe. */
#pragma once

#include "capture/images.h"

typedef struct
{
  PlbRange life;
  guint64 address;
  guint64 length;
  PlbFrame start;
} PlbMapping;

typedef struct PlbMappings PlbMappings;

PlbMappings *plb_mappings_new (void);
void plb_mappings_free (PlbMappings *self);

/* @process: an owner; or, for all processes of a stream, its id in the high half and 0 in the low */
void plb_mappings_add (PlbMappings *self, guint64 process, const PlbMapping *mapping);
/* @out_span: a time around @time_ns through which the answer is the same */
PlbFrame plb_mappings_resolve (PlbMappings *self, guint64 process, gint64 time_ns, guint64 address,
                               PlbRange *out_span);
