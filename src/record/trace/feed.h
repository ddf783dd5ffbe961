/* A tracer on the device, and the thread that turns its output into a stream of the capture. One thread
 * drives a feed. */
#pragma once

#include "capture/sink.h"
#include "device/android/tool.h"

typedef struct PlbFeed PlbFeed;

typedef enum
{
  PLB_FEED_PERFETTO,
  PLB_FEED_SIMPLEPERF,
} PlbFeedFormat;

typedef struct
{
  PlbFeedFormat format;
  guint32 stream;
  PlbToolSpec tool;
  gboolean announces_start; /* it says when every source runs, in a packet or in a line */
} PlbFeedSpec;

/* Blocks until the tracer is ready for the launch. An error says what the tracer did, in its own words if it
 * has any. @sink must outlive the feed. Returns: (transfer full) (nullable) */
PlbFeed *plb_feed_start (PlbDevice *device, const char *agent, const PlbFeedSpec *spec, PlbSink *sink,
                         GCancellable *cancellable, GError **error);
/* Hangs up on the tracer, if it still runs. */
void plb_feed_free (PlbFeed *self);

/* Does not block. With @is_link_lost, the last data is not waited for. */
void plb_feed_stop (PlbFeed *self, gboolean is_link_lost);
/* Blocks for the last data, and ends the stream at @end_ns on the device's clock.
 * Returns: FALSE if the tracer did not last, or its data cannot be read; what came before is kept. The error
 * is G_IO_ERROR_NOT_FOUND if it was still waiting for the app */
gboolean plb_feed_finish (PlbFeed *self, gint64 end_ns, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFeed, plb_feed_free)
