#include "unit/capture/example.h"

#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/writer.h"
#include "format/counters.h"

#define AT(ms) (5000000 * MS + (ms) *MS)

typedef struct
{
  PlbWriter *writer;
  PlbBuffer payload;
  guint32 sequences[3];
} Maker;

static void
flush (Maker *maker, guint32 stream, PlbChunkType type, PlbExtent extent)
{
  PlbChunk chunk = {
    .type = type,
    .flags = PLB_CHUNK_MUST_UNDERSTAND,
    .stream = stream,
    .sequence = maker->sequences[stream]++,
    .size = (guint32) maker->payload.size,
    .start_ns = extent.start_ns,
    .end_ns = extent.end_ns,
    .payload = maker->payload.data,
  };

  g_assert_true (plb_writer_add (maker->writer, &chunk, NULL));
  plb_buffer_reset (&maker->payload);
}

static void
add_records (Maker *maker, guint32 stream, const PlbRecord *records)
{
  for (const PlbRecord *record = records; record->kind != 0; record++)
    plb_record_encode (&maker->payload, record);
  flush (maker, stream, records->kind == PLB_RECORD_END ? PLB_CHUNK_END : PLB_CHUNK_RECORDS,
         (PlbExtent){ 0 });
}

#define ADD_RECORDS(maker, stream, ...) add_records (maker, stream, (PlbRecord[]){ __VA_ARGS__, { 0 } })

static void
define_counters (Maker *maker)
{
  ADD_RECORDS (
      maker, 1,
      { PLB_RECORD_TRACK, .track = { 1, .kind = PLB_TRACK_GAUGE, .name = "cpu.usage", .title = "CPU Usage",
                                     .group = "CPU", .unit = "%", .period_ns = 10 * MS } },
      { PLB_RECORD_TRACK,
        .track
        = { 2, .parent = 1, .kind = PLB_TRACK_GAUGE, .name = "cpu.usage", .has_instance = 1, .instance = 3,
            .label = "Core 3", .title = "CPU Usage", .group = "CPU", .unit = "%", .period_ns = 10 * MS } },
      { PLB_RECORD_TRACK, .track = { 3, .kind = PLB_TRACK_ACCUMULATING, .name = "process.page_faults",
                                     .title = "Page Faults", .group = "Process", .period_ns = 10 * MS } });
}

static void
add_counters (Maker *maker)
{
  PlbSeries series[] = { { .track = 1 }, { .track = 2 }, { .track = 3 } };
  PlbSeries *list[] = { &series[0], &series[1], &series[2] };

  define_counters (maker);
  plb_series_add_gap (&series[2], AT (0));
  for (gint64 i = 0; i < EXAMPLE_N_CHUNKS * 10; i++)
    {
      plb_series_add_double (&series[0], AT (10 * i), 0.5 + (double) i);
      plb_series_add_int (&series[1], AT (10 * i), 25);
      plb_series_add_int (&series[2], AT (10 * i + 10), 7);
      if (i % 10 == 9)
        flush (maker, 1, PLB_CHUNK_COUNTERS,
               plb_counters_encode (&maker->payload, list, G_N_ELEMENTS (list)));
      if (i == 19)
        define_counters (maker);
    }
  for (guint i = 0; i < G_N_ELEMENTS (series); i++)
    plb_series_clear (&series[i]);
}

/* The second stream reuses the first one's ids, and its thread id is used twice. */
static void
define_app (Maker *maker)
{
  ADD_RECORDS (
      maker, 2, { PLB_RECORD_START, .start = { AT (5), "0.1.0", "aarch64" } },
      { PLB_RECORD_OWNER, .owner = { 1, 0, 40, 0, "racer", AT (5) } },
      { PLB_RECORD_OWNER, .owner = { 2, 1, 40, 41, "racer", AT (5) } },
      { PLB_RECORD_OWNER, .owner = { 2, 1, 40, 41, "Loader", AT (5), AT (100) } },
      { PLB_RECORD_OWNER, .owner = { 3, 1, 40, 41, "Render\xff", AT (200) } },
      { PLB_RECORD_MAPPING, .mapping = { 1, AT (5), AT (150), 0x7000, 0x1000, 0x200, "libold.so", "aa" } },
      { PLB_RECORD_MAPPING, .mapping = { 1, AT (200), 0, 0x7000, 0x1000, 0x400, "libnew.so", "bb" } },
      { PLB_RECORD_TRACK, .track = { 1, .owner = 3, .kind = PLB_TRACK_SLICES, .name = "work" } },
      { PLB_RECORD_TRACK, .track = { 2, .kind = PLB_TRACK_SAMPLES, .name = "stacks" } },
      { PLB_RECORD_TRACK, .track = { 3, .kind = PLB_TRACK_LOG, .name = "log.logcat" } },
      { PLB_RECORD_TRACK,
        .track = { 4, 0, 2, PLB_TRACK_ACCUMULATING, "thread.cpu_time", 1, 41, .unit = "ns" } },
      { PLB_RECORD_TRACK,
        .track = { 5, 0, 3, PLB_TRACK_ACCUMULATING, "thread.cpu_time", 1, 41, .unit = "ns" } });
}

static void
add_threads (Maker *maker)
{
  PlbSeries series[] = { { .track = 4 }, { .track = 5 } };

  plb_series_add_gap (&series[0], AT (5));
  plb_series_add_int (&series[0], AT (100), 30 * MS);
  plb_series_add_gap (&series[1], AT (200));
  plb_series_add_int (&series[1], AT (400), 100 * MS);
  flush (maker, 2, PLB_CHUNK_COUNTERS,
         plb_counters_encode (&maker->payload, (PlbSeries *[]){ &series[0], &series[1] }, 2));
  plb_series_clear (&series[0]);
  plb_series_clear (&series[1]);
}

static void
add_events (Maker *maker)
{
  static const guint64 frames[] = { 0x7010, 0xffffff8000001000 };
  static const guint64 flows[] = { 9 };
  static const PlbArgument arguments[] = {
    { "triangles", PLB_ARGUMENT_INT, .integer = G_MAXINT64 },
    { "scale", PLB_ARGUMENT_DOUBLE, .real = 0.75 },
    { "scene", PLB_ARGUMENT_STRING, .string = "city" },
  };
  PlbEventEncoder *encoder = plb_event_encoder_new ();
  PlbStack stack = { frames, G_N_ELEMENTS (frames) };

  plb_event_encoder_add_slice (encoder, &(PlbSlice){ 1, PLB_SLICE_BEGIN, 1, AT (210), .name = "frame" });
  plb_event_encoder_add_slice (encoder, &(PlbSlice){ 1, PLB_SLICE_BEGIN, 2, AT (240), .name = "never ends" });
  flush (maker, 2, PLB_CHUNK_SLICES, plb_event_encoder_finish (encoder, &maker->payload));
  plb_event_encoder_add_slice (encoder, &(PlbSlice){ 1, PLB_SLICE_END, 1, AT (250) });
  plb_event_encoder_add_slice (
      encoder, &(PlbSlice){ 1, PLB_SLICE_WHOLE, 0, AT (220), 5 * MS, "draw", arguments, 3, flows, 1, stack });
  plb_event_encoder_add_slice (encoder, &(PlbSlice){ 1, PLB_SLICE_WHOLE, 0, AT (230), 0, "instant" });
  flush (maker, 2, PLB_CHUNK_SLICES, plb_event_encoder_finish (encoder, &maker->payload));

  plb_event_encoder_add_sample (encoder, &(PlbSample){ 2, 3, 1, AT (300), "cycles", 2000, stack });
  plb_event_encoder_add_sample (encoder, &(PlbSample){ 2, 2, -1, AT (50), "cycles", 1000, stack });
  flush (maker, 2, PLB_CHUNK_SAMPLES, plb_event_encoder_finish (encoder, &maker->payload));

  plb_event_encoder_add_log (encoder,
                             &(PlbLogLine){ 3, AT (490), PLB_LOG_FATAL, 40, 41, "libc", "Fatal signal 11" });
  plb_event_encoder_add_log (
      encoder, &(PlbLogLine){ 3, AT (20), PLB_LOG_INFO, 40, 40, "Racer", "=1+1, \"<b>\"\x1b[2J" });
  flush (maker, 2, PLB_CHUNK_LOGS, plb_event_encoder_finish (encoder, &maker->payload));
  plb_event_encoder_free (encoder);
}

static void
fill (Maker *maker)
{
  ADD_RECORDS (maker, 0, { PLB_RECORD_NOTE, .note = { PLB_NOTE_DEVICE_NAME, "first" } },
               { PLB_RECORD_NOTE, .note = { PLB_NOTE_DEVICE_NAME, "Example Board" } },
               { PLB_RECORD_NOTE,
                 .note = { PLB_NOTE_CONFIG, "{\"target\":\"package\",\"package\":\"com.example.racer\"}" } },
               { PLB_RECORD_JOURNAL, .journal = { MS * 1000 * 1700000000, "Connected" } });
  ADD_RECORDS (maker, 1, { PLB_RECORD_START, .start = { AT (0), "0.1.0", "aarch64" } },
               { PLB_RECORD_CLOCKS, .clocks = { AT (0), MS * 1000 * 1700000000, AT (7), AT (1) } },
               { PLB_RECORD_WARNING, .warning = { "perf-denied", "Denied.", "Allow it." } });
  define_app (maker);
  add_counters (maker);
  add_threads (maker);
  add_events (maker);
  ADD_RECORDS (maker, 2, { PLB_RECORD_WARNING, .warning = { "perf-denied", "Denied.", "Allow it." } },
               { PLB_RECORD_LOSS, .loss = { AT (310), AT (320), .track = 2, .samples = 12 } },
               { PLB_RECORD_EXIT, .exit = { AT (495) } });
  ADD_RECORDS (maker, 2, { PLB_RECORD_END, .end = { AT (496), PLB_END_TARGET_EXITED } });
  ADD_RECORDS (maker, 1, { PLB_RECORD_END, .end = { AT (500), PLB_END_STOPPED } });
  ADD_RECORDS (maker, 0, { PLB_RECORD_END });
}

GBytes *
example_make (void)
{
  g_autofree char *folder = g_dir_make_tmp ("plumbline-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "example.plumb", NULL);
  Maker maker = { plb_writer_new (path, FALSE, NULL) };
  char *data = NULL;
  gsize size = 0;

  fill (&maker);
  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  plb_writer_free (maker.writer);
  plb_buffer_clear (&maker.payload);
  /* This also shows that a file which was not kept is removed. */
  g_assert_no_errno (g_rmdir (folder));
  return g_bytes_new_take (data, size);
}

PlbCapture *
example_open (gconstpointer data, gsize size, PlbOpenMode mode, GError **error)
{
  int fd = memfd_create ("capture", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_cmpint (write (fd, data, size), ==, size);

  PlbCapture *capture = plb_capture_open (path, mode, NULL, NULL, NULL, error);
  close (fd);
  return capture;
}

gboolean
example_has_warning (PlbCapture *capture, const char *code)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);

  for (guint i = 0; i < warnings->len; i++)
    if (g_str_equal (g_array_index (warnings, PlbWarning, i).code, code))
      return TRUE;
  return FALSE;
}
