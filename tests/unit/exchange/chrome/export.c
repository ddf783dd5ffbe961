#include <math.h>

#include "analysis/derived.h"
#include "described.h"

#define LENGTH_NS 100000
#define PICK(rand, array) ((array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))])

static const char *const texts[]
    = { "draw", "", "a \"b\" \\ </script>", "line\nfeed\x01", "é😀", "(idle)", "1.5" };

static GBytes *
write_json (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GError) error = NULL;

  plb_chrome_json_export (&(PlbExport){ capture, range, .stream = stream }, &error);
  g_assert_no_error (error);
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
}

static void
assert_near (double a, double b)
{
  g_assert_cmpfloat_with_epsilon (a, b, 1e-9 * MAX (fabs (a), 1));
}

static void
compare_counters (PlbCapture *capture, const Imported *again, PlbRange range)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GPtrArray) others = plb_capture_dup_tracks (again->capture);
  const Imported original = { .capture = capture };
  gint64 start_ns = MAX (range.start_ns, 0);
  gint64 length_ns = MIN (range.end_ns, plb_capture_get_info (capture).duration_ns) - start_ns;

  g_assert_cmpint (plb_capture_get_info (again->capture).duration_ns, ==, length_ns);
  for (guint i = 0; i < tracks->len; i++)
    for (gint64 part = 0; part < 5 && plb_track_is_counter (tracks->pdata[i]); part++)
      {
        const PlbTrack *track = tracks->pdata[i];
        PlbRange span = { length_ns * part / 5, length_ns * (part + 1) / 5 };
        PlbStats before
            = plb_capture_measure (capture, track, start_ns + span.start_ns, start_ns + span.end_ns);
        PlbStats after = plb_capture_measure (again->capture, others->pdata[i], span.start_ns, span.end_ns);

        g_assert_cmpint (after.covered_ns, ==, before.covered_ns);
        assert_near (after.mean, before.mean);
        assert_near (after.total, before.total);
        if (part > 0 || range.end_ns != G_MAXINT64 || plb_capture_find_track (capture, track->id) != track)
          continue;

        g_autofree char *points = imported_describe_points (&original, track->id);
        assert_text (imported_describe_points (again, track->id), points);
      }
}

static void
assert_round_trip (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GBytes) json = write_json (capture, range);
  g_auto (Imported) again
      = imported_from (&plb_chrome_json_importer, g_bytes_get_data (json, NULL), g_bytes_get_size (json));
  g_autofree char *events = describe_events (capture, range);

  g_assert_no_error (again.error);
  plb_derived_sync (again.capture);
  assert_text (describe_events (again.capture, EVERYTHING), events);
  compare_counters (capture, &again, range);
  g_assert_cmpint (plb_capture_get_info (again.capture).complete, ==,
                   plb_capture_get_info (capture).complete);
  g_assert_null (imported_find_warning (&again, "import-skipped"));
}

static void
add_slice (PlbBuilder *builder, GRand *rand, guint32 track, gint64 time_ns)
{
  static const char *const names[]
      = { "a",     "a.b",   "a.b.c", "a[0]", "a[2]", "a[0].b", "a[0][1]", "a[1].b", "a.0",
          "a[01]", "a[1]b", "a..b",  "a.",   ".a",   "[0]",    "a[",      "",       "\"" };
  static const double reals[] = { 1, 0.1, -1e300, INFINITY, NAN };
  static const gint64 integers[] = { 0, -7, G_MAXINT64, G_MININT64 };
  const PlbArgument arguments[] = {
    { PICK (rand, names), PLB_ARGUMENT_STRING, .string = PICK (rand, texts) },
    { PICK (rand, names), PLB_ARGUMENT_DOUBLE, .real = PICK (rand, reals) },
    { PICK (rand, names), PLB_ARGUMENT_INT, .integer = PICK (rand, integers) },
  };
  const guint64 flows[] = { g_rand_int_range (rand, 1, 4), G_MAXUINT64 };
  const guint64 frames[]
      = { plb_builder_get_named_frame (builder, "/lib/a.so", &(PlbSourceFrame){ "inner", "a.c", 3 }),
          plb_builder_get_named_frame (builder, NULL, &(PlbSourceFrame){ "outer \"x\"" }),
          PLB_FRAME_CUT_OFF };

  /* Coarse times make slices that share a start and an end. */
  plb_builder_add_slice (builder, &(PlbSlice){ track,
                                               g_rand_int_range (rand, 0, 20) == 0,
                                               1,
                                               time_ns / 9999 * 9999,
                                               g_rand_int_range (rand, 0, 3) * 9999L,
                                               PICK (rand, texts),
                                               arguments,
                                               g_rand_int_range (rand, 0, 4),
                                               flows,
                                               g_rand_int_range (rand, 0, 3),
                                               { frames, (gsize) time_ns % 4 } });
}

static void
add_sample (PlbBuilder *builder, GRand *rand, guint32 thread, gint64 time_ns)
{
  guint64 frames[3];

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    frames[i] = plb_builder_get_named_frame (builder, g_rand_boolean (rand) ? "/lib/a.so" : NULL,
                                             &(PlbSourceFrame){ PICK (rand, texts), "a.c", i });
  if (g_rand_boolean (rand))
    frames[2] = PLB_FRAME_CUT_OFF;
  if (time_ns % 5 == 0)
    frames[0] = 0x1234;
  plb_builder_add_sample (builder, &(PlbSample){ 0,
                                                 thread,
                                                 g_rand_int_range (rand, -1, 4),
                                                 time_ns,
                                                 g_rand_boolean (rand) ? "cpu-clock" : "cycles",
                                                 g_rand_int_range (rand, 1, 999),
                                                 { frames, g_rand_int_range (rand, 1, 4) } });
}

static Imported
make_capture (GRand *rand, guint n_events)
{
  Imported self = imported_begin ();
  PlbBuilder *builder = self.builder;
  const guint32 threads[]
      = { plb_builder_get_thread (builder, 5, 5), plb_builder_get_thread (builder, 5, 6) };
  const guint32 counters[] = {
    plb_builder_add_track (builder, &(PlbTrackRecord){ .name = "depth", .unit = "°C", .title = texts[2] }),
    plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING,
                                                       .name = "sent",
                                                       .unit = "bytes",
                                                       .owner = threads[1],
                                                       .period_ns = 9 }),
  };
  const guint32 lanes[] = {
    plb_builder_get_thread_track (builder, threads[0]),
    plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_SLICES,
                                                       .name = "gpu",
                                                       .has_instance = TRUE,
                                                       .parent = counters[0],
                                                       .label = "Q",
                                                       .group = "GPU" }),
  };
  guint32 log = plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_LOG, .name = "log" });

  plb_builder_name_owner (builder, threads[0], texts[2]);
  plb_builder_cover (builder, 0, 2 * LENGTH_NS);
  for (guint i = 0; i < n_events; i++)
    {
      gint64 time_ns = g_rand_int_range (rand, 0, LENGTH_NS);
      int kind = g_rand_int_range (rand, 0, 12);

      if (kind < 4)
        plb_builder_add_point (builder, PICK (rand, counters), time_ns,
                               g_rand_int_range (rand, 0, 6) == 0 ? NAN : g_rand_double_range (rand, 0, 1e6));
      else if (kind < 7)
        add_slice (builder, rand, PICK (rand, lanes), time_ns);
      else if (kind < 9)
        add_sample (builder, rand, PICK (rand, threads), time_ns);
      else if (kind == 9)
        plb_builder_switch (builder, time_ns, i % 2, PLB_LEFT_RUNNABLE, PICK (rand, threads));
      else if (kind == 10)
        plb_builder_add_log (builder, &(PlbLogLine){ log, time_ns, PLB_LOG_WARNING, 5, 6, PICK (rand, texts),
                                                     PICK (rand, texts), g_rand_boolean (rand) });
      else
        plb_builder_add_bookmark (builder, time_ns, PICK (rand, texts));
    }
  if (g_rand_boolean (rand))
    plb_builder_mark_cut (builder, "Cut.");
  imported_finish (&self);
  plb_derived_set (self.capture, &(PlbDefinition){ "twice", "sent * 2" }, NULL, NULL);
  return self;
}

static void
test_random_captures_round_trip (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (guint round = 0; round < 12; round++)
    {
      g_auto (Imported) original = make_capture (rand, 120);
      gint64 start_ns = g_rand_int_range (rand, 0, LENGTH_NS);

      assert_round_trip (original.capture, EVERYTHING);
      assert_round_trip (original.capture,
                         (PlbRange){ start_ns, start_ns + g_rand_int_range (rand, 5, LENGTH_NS) });
    }
}

static void
test_early_events_do_not_move_the_rest (void)
{
  g_auto (Imported) original = imported_begin ();
  PlbBuilder *builder = original.builder;
  guint32 log = plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_LOG, .name = "log" });

  plb_builder_add_log (builder, &(PlbLogLine){ log, 100, PLB_LOG_INFO, .text = "early" });
  plb_builder_add_log (builder, &(PlbLogLine){ log, 1500, PLB_LOG_INFO, .text = "in time" });
  g_assert_true (plb_builder_fix_span (builder, (PlbRange){ 1000, 2000 }));
  imported_finish (&original);
  assert_round_trip (original.capture, EVERYTHING);
}

static void
test_stored_captures_round_trip (void)
{
  static const char *const names[] = { "format-1.plumb", "format-1-indexed.plumb", "format-1-samples.plumb" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_test_build_filename (G_TEST_DIST, "captures", names[i], NULL);
      g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_ALL, NULL, NULL, NULL, NULL);

      plb_derived_sync (capture);
      assert_round_trip (capture, EVERYTHING);
    }
}

static void
test_damage (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);
  g_auto (Imported) original = make_capture (rand, 25);
  g_autoptr (GBytes) json = write_json (original.capture, EVERYTHING);

  imported_try_damage (&plb_chrome_json_importer, g_bytes_get_data (json, NULL), g_bytes_get_size (json), 60);
}

static void
test_a_failed_write_is_reported (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  g_auto (Imported) original = make_capture (rand, 2000);
  char room[100];
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new (room, sizeof room, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (
      plb_chrome_json_export (&(PlbExport){ original.capture, EVERYTHING, .stream = stream }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chrome/export/random-captures-round-trip", test_random_captures_round_trip);
  g_test_add_func ("/chrome/export/stored-captures-round-trip", test_stored_captures_round_trip);
  g_test_add_func ("/chrome/export/damage", test_damage);
  g_test_add_func ("/chrome/export/failed-write-is-reported", test_a_failed_write_is_reported);
  g_test_add_func ("/chrome/export/early-events-do-not-move-the-rest",
                   test_early_events_do_not_move_the_rest);
  return g_test_run ();
}
