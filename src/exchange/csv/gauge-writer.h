/* Makes a capture's stream of gauges from rows of values, in chunks that keep memory flat. Rows come
 * in order, so unlike a PlbBuilder it needs neither sorting nor a temporary file. */
#pragma once

#include "capture/sink.h"

/* Times go from 0 to this. */
#define PLB_GAUGE_WRITER_MAX_NS (G_GINT64_CONSTANT (1000000000) * 1000000000)

typedef struct PlbGaugeWriter PlbGaugeWriter;

/* @ids: no two alike, save that "" leaves a place unused. One such as "cpu.usage[3]" makes an instance. */
PlbGaugeWriter *plb_gauge_writer_new (PlbSink *sink, const char *const *ids, const char *group);
void plb_gauge_writer_free (PlbGaugeWriter *self);

/* NAN begins a gap. Returns: FALSE if @time_ns was taken, so that the point went 1 ns after the gauge's last
 */
gboolean plb_gauge_writer_add (PlbGaugeWriter *self, guint gauge, gint64 time_ns, double value);
/* Call after each row, even one without values: the capture lasts until the last. */
gboolean plb_gauge_writer_end_row (PlbGaugeWriter *self, gint64 time_ns, GError **error);
/* Ends the stream. The sink stays open. */
gboolean plb_gauge_writer_finish (PlbGaugeWriter *self, gboolean is_cut, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbGaugeWriter, plb_gauge_writer_free)
