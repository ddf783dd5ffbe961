/* The agents of one recording. Each has a thread that moves its chunks into the sink, and another that keeps
 * it alive. When one agent ends, the others are stopped. One thread drives the crew; any may stop it. */
#pragma once

#include "capture/sink.h"
#include "device/device.h"

typedef struct PlbCrew PlbCrew;

/* @sink must outlive the crew. */
PlbCrew *plb_crew_new (PlbSink *sink);
/* Hangs up on any agent that is left. */
void plb_crew_free (PlbCrew *self);

/* Runs @argv, and blocks until that agent is recording. @request's stream and silence are filled in here.
 * After a failure the crew goes on without that agent. */
gboolean plb_crew_add (PlbCrew *self, PlbDevice *device, const char *const *argv, PlbRequestRecord request,
                       GCancellable *cancellable, GError **error);
/* Of several calls, the one that stops soonest counts. */
void plb_crew_stop (PlbCrew *self, gint64 delay_ns);
/* Blocks until every agent has ended. Fails with the first reason why one did not end well. */
gboolean plb_crew_wait (PlbCrew *self, GError **error);
/* Closes every pipe without waiting for the last data. */
void plb_crew_hang_up (PlbCrew *self);
