/* The system trace's data, offered as counters are. */
#pragma once

#include "device/queries.h"
#include "record/trace/survey.h"

/* Blocks. Everything that can be chosen for @device: plb_device_list_counters(), and on Android the system
 * trace. Returns: (transfer full) (nullable) (element-type PlbCounterOffer) */
GPtrArray *plb_offers_list (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Adds to the agent's @offers; on a device without Android too, to say why not. */
void plb_offers_add_traced (GPtrArray *offers, const PlbTraceSurvey *survey);

/* Returns: what gives the offer @id */
PlbTraceSource plb_traced_get_source (const char *id);
