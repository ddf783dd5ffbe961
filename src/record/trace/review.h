/* Warnings of what the system trace was asked for and did not give. */
#pragma once

#include "capture/sink.h"
#include "record/trace/trace-config.h"

/* Warns of those among @ids that the device lacks. Returns: (transfer full): the others */
GPtrArray *plb_trace_screen (const GPtrArray *ids, const PlbTraceSurvey *survey, PlbSink *sink);
/* Once the trace has ended, warns of each source that left no data. */
void plb_trace_review (const PlbTraceWish *wish, PlbSink *sink);
/* The same for the stacks of a profileable app. */
void plb_trace_review_samples (const char *tracer, PlbSink *sink);
