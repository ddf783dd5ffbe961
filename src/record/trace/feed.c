#include "config.h"

#include "record/trace/feed.h"

#include <glib/gi18n.h>

#include "capture/contents.h"
#include "exchange/builder/pace.h"
#include "exchange/perfetto/perfetto.h"
#include "record/trace/trace-config.h"
#include "record/trace/tracing.pb-c.h"

/* Sources arrive out of step, so events wait at least this long for earlier ones. */
#define LAG_NS (G_GINT64_CONSTANT (2000000) * PLB_TRACE_DELAY_MS)
#define FLUSH_PERIOD_US (G_USEC_PER_SEC / 4)
/* For a tracer's first sign of life, and then for its sources. */
#define START_PATIENCE_US (4 * G_USEC_PER_SEC)
/* A tracer that cannot say when its sources run gets this long. */
#define SETTLE_US (G_USEC_PER_SEC / 2)
/* For a simpleperf that still waits for the app, which no stop reaches. */
#define WAITING_PATIENCE_S 1
#define POLL_US 10000
#define PACKET_TAG 0x0a
#define MAX_VARINT_SIZE 10
#define MAX_SERVICE_EVENT_SIZE 64
#define MAX_LOGGED_LINES 100

struct PlbFeed
{
  PlbFeedFormat format;
  gboolean is_live;
  int patience_s;
  PlbSink *sink;
  PlbTool *tool;
  GCancellable *hang_up;
  GThread *thread;

  /* Atomic. */
  int has_spoken;
  int is_ready;
  int has_ended;

  /* The thread's, until it is joined. */
  PlbBuilder *builder;
  PlbPace *pace;
  gint64 flushed_us;
  gboolean has_stream;
  gboolean is_short; /* the data ends before the stop */
  char *last_words;
  guint n_lines;
  GError *error;
};

static const char *
get_name (const PlbFeed *self)
{
  return self->format == PLB_FEED_PERFETTO ? "perfetto" : "simpleperf";
}

/* Writes what is older than @time_ns and than the agents' data, less the lag, if the pace allows. Time zero
 * is an agent's. */
static void
flush (PlbFeed *self, gint64 time_ns)
{
  if (!self->is_live || g_get_monotonic_time () - self->flushed_us < FLUSH_PERIOD_US || time_ns <= 0)
    return;
  self->flushed_us = g_get_monotonic_time ();

  PlbCapture *capture = plb_sink_get_capture (self->sink);
  PlbCaptureInfo info = plb_capture_get_info (capture);
  if (!info.started)
    return;

  gint64 zero_ns = plb_capture_get_zero (capture);
  gint64 mark_ns = plb_pace_allow (self->pace, MIN (time_ns, zero_ns + info.duration_ns) - LAG_NS);
  if (mark_ns <= zero_ns)
    return;
  plb_builder_limit (self->builder, (PlbRange){ zero_ns, G_MAXINT64 });
  plb_builder_flush (self->builder, mark_ns, NULL);
  self->has_stream = TRUE;
}

/* All that the device has written is here. */
static void
on_silence (gpointer data)
{
  flush (data, G_MAXINT64);
}

static void
hear (PlbFeed *self, char *line)
{
  if (*g_strstrip (line) == '\0')
    return;
  if (self->n_lines++ < MAX_LOGGED_LINES)
    plb_sink_log (self->sink, "%s: %s", get_name (self), line);
  g_free (self->last_words);
  self->last_words = g_strdup (line);
}

static void
read_lines (PlbFeed *self)
{
  gboolean awaits_app = FALSE;

  for (char *line; (line = plb_tool_read_line (self->tool, self->hang_up, &self->error)) != NULL;
       g_free (line))
    {
      hear (self, line);
      g_atomic_int_set (&self->has_spoken, TRUE);
      awaits_app = strstr (line, "Waiting for process") != NULL;
      if (awaits_app)
        g_atomic_int_set (&self->is_ready, TRUE);
      plb_tool_set_patience (self->tool, awaits_app ? WAITING_PATIENCE_S : self->patience_s);
    }
  if (awaits_app && g_error_matches (self->error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
    {
      g_clear_error (&self->error);
      g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("It never saw the app start."));
    }
  plb_tool_set_patience (self->tool, self->patience_s);
  self->is_short = !plb_tool_is_stopping (self->tool);
}

static void
notice_start (PlbFeed *self, const guint8 *data, gsize size)
{
  Plb__Tracing__Packet *packet = plb__tracing__packet__unpack (NULL, size, data);

  if (packet == NULL)
    return;
  if (packet->service_event != NULL && packet->service_event->all_sources_started)
    g_atomic_int_set (&self->is_ready, TRUE);
  plb__tracing__packet__free_unpacked (packet, NULL);
}

static gboolean
fail_as_damaged (PlbFeed *self)
{
  g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Its trace is damaged."));
  return FALSE;
}

/* The reader gets whole packets only. So the builder can be flushed during a wait, and the half packet of a
 * dying tracer does not make the whole capture incomplete. Returns: FALSE at the end */
static gboolean
await_packet (PlbFeed *self, PlbInput *input)
{
  gsize header = 1;
  guint64 length = 0;
  gsize size;

  for (gboolean goes_on = TRUE; goes_on; header++)
    {
      const guint8 *data = plb_input_peek (input, header + 1, &size);

      if (size <= header)
        return FALSE;
      if (data[0] != PACKET_TAG || header > MAX_VARINT_SIZE)
        return fail_as_damaged (self);
      length |= (guint64) (data[header] & 0x7f) << 7 * (header - 1);
      goes_on = data[header] >= 0x80;
    }
  if (length > PLB_INPUT_MAX_RECORD - header)
    return fail_as_damaged (self);

  const guint8 *data = plb_input_peek (input, header + length, &size);
  if (size < header + length)
    return FALSE;
  g_atomic_int_set (&self->has_spoken, TRUE);
  if (length <= MAX_SERVICE_EVENT_SIZE && !g_atomic_int_get (&self->is_ready))
    notice_start (self, data + header, length);
  return TRUE;
}

static void
read_trace (PlbFeed *self, PlbInput *input)
{
  g_autoptr (PlbPerfettoReader) reader = plb_perfetto_reader_new (self->builder, PLB_BUILD_JOINED);

  if (self->is_live)
    plb_tool_watch_silence (self->tool, on_silence, self);
  while (await_packet (self, input) && plb_perfetto_reader_step (reader, input))
    {
      plb_pace_note_arrival (self->pace, g_get_monotonic_time ());
      flush (self, plb_builder_get_latest_time (self->builder));
    }
  plb_perfetto_reader_finish (reader);
  self->is_short |= !plb_tool_is_stopping (self->tool);
}

static void
read_samples (PlbFeed *self, PlbInput *input)
{
  gsize size;
  const guint8 *head = plb_input_peek (input, PLB_SNIFF_SIZE, &size);

  /* It ends with the app, which is no fault. */
  self->is_short = !plb_perf_data_importer.recognises (head, size);
  if (!self->is_short)
    plb_perf_data_importer.read (input, self->builder, &self->error);
}

static gpointer
run (gpointer data)
{
  PlbFeed *self = data;
  g_autoptr (PlbInput) input = plb_input_new (G_INPUT_STREAM (self->tool), self->hang_up);

  if (!self->is_live)
    read_lines (self);
  if (self->error == NULL)
    (self->format == PLB_FEED_PERFETTO ? read_trace : read_samples) (self, input);
  if (self->error == NULL)
    plb_input_check (input, &self->error);

  g_autofree char *text = plb_tool_dup_stderr (self->tool);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    hear (self, *line);

  if (self->error == NULL && (self->is_short || plb_tool_get_exit_status (self->tool) != 0))
    g_set_error (&self->error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 self->last_words != NULL ? _ ("It ended with status %d, and last said “%s”.")
                                          : _ ("It ended with status %d."),
                 plb_tool_get_exit_status (self->tool), self->last_words);
  g_atomic_int_set (&self->has_ended, TRUE);
  return NULL;
}

/* Returns: whether @flag was set in time */
static gboolean
wait_for (PlbFeed *self, int *flag, gint64 patience_us, GCancellable *cancellable)
{
  gint64 deadline_us = g_get_monotonic_time () + patience_us;

  while (!g_atomic_int_get (flag) && !g_atomic_int_get (&self->has_ended)
         && !g_cancellable_is_cancelled (cancellable) && g_get_monotonic_time () < deadline_us)
    g_usleep (POLL_US);
  return g_atomic_int_get (flag);
}

PlbFeed *
plb_feed_start (PlbDevice *device, const char *agent, const PlbFeedSpec *spec, PlbSink *sink,
                GCancellable *cancellable, GError **error)
{
  PlbTool *tool = plb_tool_start (device, agent, &spec->tool, cancellable, error);

  if (tool == NULL)
    return NULL;

  g_autoptr (PlbFeed) self = g_new (PlbFeed, 1);
  *self = (PlbFeed){ spec->format,
                     spec->tool.file == NULL,
                     spec->tool.patience_s,
                     sink,
                     tool,
                     g_cancellable_new (),
                     .builder = plb_builder_new (sink, spec->stream, PLB_BUILD_JOINED, NULL) };
  plb_builder_chart_samples (self->builder);
  self->pace = plb_pace_new (self->builder);
  self->thread = g_thread_new ("plb-feed", run, self);

  gboolean has_spoken = wait_for (self, &self->has_spoken, START_PATIENCE_US, cancellable);
  if (has_spoken)
    wait_for (self, &self->is_ready, spec->announces_start ? START_PATIENCE_US : SETTLE_US, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (!g_atomic_int_get (&self->has_ended) && (has_spoken || !self->is_live))
    return g_steal_pointer (&self);

  /* It has ended before another try begins. */
  plb_tool_stop (tool);
  wait_for (self, &self->has_ended, START_PATIENCE_US, cancellable);
  if (g_atomic_int_get (&self->has_ended) && self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("It wrote nothing."));
  return NULL;
}

void
plb_feed_free (PlbFeed *self)
{
  g_cancellable_cancel (self->hang_up);
  g_clear_pointer (&self->thread, g_thread_join);
  g_object_unref (self->tool);
  g_object_unref (self->hang_up);
  plb_pace_free (self->pace);
  plb_builder_free (self->builder);
  g_free (self->last_words);
  g_clear_error (&self->error);
  g_free (self);
}

void
plb_feed_stop (PlbFeed *self, gboolean is_link_lost)
{
  plb_tool_stop (self->tool);
  if (is_link_lost)
    g_cancellable_cancel (self->hang_up);
}

gboolean
plb_feed_finish (PlbFeed *self, gint64 end_ns, GError **error)
{
  PlbRange range = { plb_capture_get_zero (plb_sink_get_capture (self->sink)), end_ns };

  g_clear_pointer (&self->thread, g_thread_join);

  /* What was running when the trace broke off did not run until the capture's end. */
  if (self->error != NULL && self->format == PLB_FEED_PERFETTO)
    {
      range.end_ns = CLAMP (plb_builder_get_latest_time (self->builder), range.start_ns, end_ns - 1) + 1;
      plb_builder_add_loss (self->builder, &(PlbLossRecord){ range.end_ns - 1, end_ns });
    }
  plb_builder_limit (self->builder, range);
  /* A failure to write is the sink's to report. */
  if (self->has_stream || plb_builder_count_events (self->builder) > 0)
    plb_builder_finish (self->builder, NULL, NULL, NULL);

  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
