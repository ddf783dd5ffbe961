/* Frames may come from any agent or from the system trace, so only the host can tell that none came. */
#pragma once

#include "capture/sink.h"
#include "catalog/config.h"

/* Call it once all data is in. It warns if frames were asked for, by name or of an Android app, and there are
 * none. */
void plb_frames_review (const PlbConfig *config, PlbSink *sink);
