/* Exporting a capture, and importing that. */
#include <math.h>

#include "analysis/derived.h"
#include "capture/edits.h"
#include "exchange/walk/walk.h"
#include "traces.h"

static GBytes *export(PlbCapture *capture, PlbRange range)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GError) error = NULL;

  plb_derived_sync (capture);
  plb_perfetto_export (&(PlbExport){ capture, range, .stream = stream }, &error);
  g_assert_no_error (error);
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
}

static Imported
round_trip (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GBytes) bytes = export(capture, range);
  Imported imported
      = imported_from (&plb_perfetto_importer, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  g_assert_true (plb_perfetto_importer.recognises (g_bytes_get_data (bytes, NULL),
                                                   MIN (g_bytes_get_size (bytes), PLB_SNIFF_SIZE)));
  g_assert_no_error (imported.error);
  g_assert_cmpstr (imported_find_warning (&imported, "import-skipped"), ==, NULL);
  plb_derived_sync (imported.capture);
  return imported;
}

typedef struct
{
  GPtrArray *lines;
  const PlbTrack *track;
  gint64 zero_ns;
  PlbCapture *capture;
} Listing;

static gboolean
list_slice (const PlbSlice *slice, gpointer user_data)
{
  Listing *listing = user_data;
  GString *line = g_string_new (NULL);
  PlbOwner owner = { .name = "" };

  plb_capture_get_owner (listing->capture, listing->track->owner, &owner);
  g_string_printf (line, "%s of '%s': %s@%" G_GINT64_FORMAT "+%" G_GINT64_FORMAT " phase %d",
                   listing->track->id, owner.name, slice->name, slice->time_ns - listing->zero_ns,
                   slice->duration_ns, slice->phase);
  imported_describe_stack (listing->capture, listing->track, slice, line);
  for (const PlbArgument *argument = slice->arguments;
       argument < slice->arguments + slice->n_arguments && slice->n_arguments > 0; argument++)
    if (argument->type == PLB_ARGUMENT_STRING)
      g_string_append_printf (line, " %s='%s'", argument->name, argument->string);
    else
      g_string_append_printf (line, " %s=%d:%" G_GINT64_FORMAT, argument->name, argument->type,
                              argument->integer);
  for (gsize i = 0; i < slice->n_flows; i++)
    g_string_append_printf (line, " flow %" G_GUINT64_FORMAT, slice->flows[i]);
  g_ptr_array_add (listing->lines, g_string_free (line, FALSE));
  return TRUE;
}

static void
list_counter (PlbCapture *capture, Listing *listing, PlbRange range, gboolean has_points)
{
  const PlbTrack *track = listing->track;
  PlbStats stats = plb_capture_measure (capture, track, listing->zero_ns,
                                        MIN (range.end_ns, plb_capture_get_info (capture).duration_ns));
  PlbCounterPoint point = { G_MININT64 };

  g_ptr_array_add (listing->lines,
                   g_strdup_printf ("%s: covers %" G_GINT64_FORMAT ", %.9g to %.9g, mean %.9g, total %.9g",
                                    track->id, stats.covered_ns, stats.min, stats.max, stats.mean,
                                    stats.total));
  while (has_points && plb_capture_read_points (capture, track, point.time_ns + 1, 1, &point) > 0)
    g_ptr_array_add (listing->lines,
                     g_strdup_printf ("%s: %" G_GINT64_FORMAT "=%.17g", track->id, point.time_ns,
                                      isnan (point.value) ? NAN : point.value));
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Returns: (transfer full): all that the range holds, in sorted lines */
static GPtrArray *
list (PlbCapture *capture, PlbRange range, gboolean is_whole)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (capture, range, NULL, NULL);
  Listing listing = { g_ptr_array_new_with_free_func (g_free), .zero_ns = MAX (range.start_ns, 0), capture };

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = listing.track = tracks->pdata[i];
      PlbOwner owner = { .name = "" };

      plb_capture_get_owner (capture, track->owner, &owner);
      if (is_whole || !g_str_has_prefix (track->id, "sched."))
        g_ptr_array_add (listing.lines,
                         g_strdup_printf ("%s: kind %d in '%s', '%s' '%s' '%s', under %s, of %d/%d '%s'",
                                          track->id, track->kind, track->unit, track->title, track->label,
                                          track->description,
                                          track->parent != NULL ? track->parent->id : "none", owner.pid,
                                          owner.tid, owner.name));
      if (plb_track_is_counter (track))
        list_counter (capture, &listing, range, is_whole);
      else if (track->kind == PLB_TRACK_SLICES)
        plb_walk_slices (walk, track, list_slice, &listing, NULL);
    }
  for (const PlbBookmark *mark = (PlbBookmark *) bookmarks->data;
       bookmarks->len > 0 && mark < (PlbBookmark *) bookmarks->data + bookmarks->len; mark++)
    if (mark->id != 0 && mark->time_ns >= range.start_ns && mark->time_ns < range.end_ns)
      g_ptr_array_add (listing.lines, g_strdup_printf ("bookmark %s@%" G_GINT64_FORMAT, mark->name,
                                                       mark->time_ns - listing.zero_ns));
  g_ptr_array_add (
      listing.lines,
      g_strdup_printf ("lasts %" G_GINT64_FORMAT,
                       MIN (range.end_ns, plb_capture_get_info (capture).duration_ns) - listing.zero_ns));
  g_ptr_array_sort (listing.lines, compare_lines);
  return listing.lines;
}

static void
assert_survives (PlbCapture *capture, PlbRange range)
{
  gboolean is_whole = range.start_ns == G_MININT64;
  g_auto (Imported) copy = round_trip (capture, range);
  g_autoptr (GPtrArray) before = list (capture, range, is_whole);
  g_autoptr (GPtrArray) after = list (copy.capture, EVERYTHING, is_whole);
  g_autofree char *samples = trace_describe_samples (capture, range);
  g_autofree char *log = trace_describe_log (capture, range);

  for (guint i = 0; i < MIN (before->len, after->len); i++)
    g_assert_cmpstr (after->pdata[i], ==, before->pdata[i]);
  g_assert_cmpuint (after->len, ==, before->len);
  assert_text (trace_describe_samples (copy.capture, EVERYTHING), samples);
  assert_text (trace_describe_log (copy.capture, EVERYTHING), log);
  g_assert_cmpint (plb_capture_get_info (copy.capture).complete, ==, plb_capture_get_info (capture).complete);
}

static void
test_stored_capture (gconstpointer name)
{
  g_autofree char *path = g_path_is_absolute (name)
                              ? g_strdup (name)
                              : g_test_build_filename (G_TEST_DIST, "captures", name, NULL);
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_ALL, NULL, NULL, NULL, NULL);
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;

  assert_survives (capture, EVERYTHING);
  assert_survives (capture, (PlbRange){ duration_ns / 3, duration_ns / 3 * 2 });
}

#define DURATION 2000
#define PICK(count) ((guint) g_rand_int_range (rand, 0, (count)))

static const char *const words[] = { "", "a", "draw \"x\"", "größe", "a.b[0]", "category", "\n" };

static void
add_counter (PlbBuilder *builder, GRand *rand, PlbTrackRecord record)
{
  static const char *const units[] = { "", "ns", "bytes", "°C", "%" };

  record.kind = PICK (2);
  record.unit = units[PICK (G_N_ELEMENTS (units))];

  guint32 track = plb_builder_add_track (builder, &record);
  double scale = PICK (2) ? 1 : 0.37;

  plb_builder_keep_track (builder, track);
  for (gint64 time_ns = PICK (DURATION); time_ns < DURATION; time_ns += 1 + PICK (200))
    plb_builder_add_point (builder, track, time_ns,
                           PICK (6) == 0 ? NAN
                                         : scale * PICK (1000) - (record.kind == PLB_TRACK_GAUGE) * 300);
}

static guint64
make_frame (PlbBuilder *builder, GRand *rand)
{
  static const char *const paths[] = { "/lib/a.so", "b.so", PLB_IMAGE_KERNEL };
  guint number = PICK (3);
  guint offset = PICK (5);
  guint64 frame = plb_builder_get_frame (
      builder, plb_builder_get_image (builder, paths[number], number == 1 ? "" : "00ff"), offset);
  PlbSourceFrame sources[]
      = { { "inner", "a.h", offset }, { "middle", "", 0 }, { paths[number], "a.c", offset + 1 } };

  if (offset == 4)
    return plb_builder_get_named_frame (builder, number > 0 ? paths[number] : NULL, &sources[PICK (3)]);
  if (offset < 3)
    plb_builder_name_frame (builder, frame,
                            &(PlbSymbol){ .frames = sources + offset, .n_frames = 3 - offset });
  return frame;
}

static void
add_slices (PlbBuilder *builder, GRand *rand, guint32 track, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      PlbArgument arguments[] = { { words[PICK (7)], PLB_ARGUMENT_INT, .integer = G_MININT64 + PICK (2) },
                                  { words[PICK (7)], PLB_ARGUMENT_STRING, .string = words[PICK (7)] },
                                  { words[PICK (7)], PLB_ARGUMENT_DOUBLE, .real = PICK (9) / 3.0 } };
      guint64 flows[] = { PICK (5), G_MAXUINT64 };
      guint64 frames[] = { make_frame (builder, rand), make_frame (builder, rand), PLB_FRAME_CUT_OFF };

      plb_builder_add_slice (builder, &(PlbSlice){ track,
                                                   PICK (12) == 0 ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE,
                                                   i + 1,
                                                   PICK (10) * 100 + (count > 100) * PICK (100),
                                                   PICK (10) * 100,
                                                   words[PICK (7)],
                                                   arguments,
                                                   PICK (4),
                                                   flows,
                                                   PICK (3),
                                                   { frames, PICK (4) } });
    }
}

static void
add_sample (PlbBuilder *builder, GRand *rand, guint32 thread)
{
  static const char *const events[] = { "cpu-clock", "cycles", "samples", "r11" };
  guint64 frames[6];
  gsize depth = PICK (6);

  for (gsize i = 0; i < depth; i++)
    frames[i] = i == 0 && PICK (5) == 0 ? 0x1234 : make_frame (builder, rand);
  if (PICK (4) == 0)
    frames[depth++] = PLB_FRAME_CUT_OFF;
  plb_builder_add_sample (builder, &(PlbSample){ 0,
                                                 thread,
                                                 (gint32) PICK (4) - 1,
                                                 PICK (DURATION),
                                                 events[PICK (4)],
                                                 PICK (5000),
                                                 { frames, depth } });
}

static Imported
make_capture (guint seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Imported self = imported_begin ();
  PlbBuilder *builder = self.builder;
  guint32 log
      = plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_LOG, .name = "log.output" });
  guint32 threads[5] = { 0 };

  plb_builder_cover (builder, 0, DURATION);
  for (int i = 1; i < 5; i++)
    {
      threads[i] = plb_builder_get_thread (builder, i == 4 ? 0 : 10, 10 + i);
      plb_builder_name_owner (builder, threads[i], words[1 + PICK (5)]);
    }
  for (guint i = 0; i < 5; i++)
    add_counter (builder, rand,
                 (PlbTrackRecord){ .parent = i > 2 ? log + 1 : 0,
                                   .owner = threads[PICK (5)],
                                   .name = i < 2 ? words[i + 1] : "load",
                                   .has_instance = i > 1,
                                   .instance = i,
                                   .label = words[PICK (7)],
                                   .title = words[PICK (7)],
                                   .group = words[PICK (3)] });
  add_slices (builder, rand, plb_builder_get_thread_track (builder, threads[1]), PICK (30));
  add_slices (builder, rand,
              plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = PLB_TRACK_SLICES, .name = "gpu" }),
              seed == 1 ? 600 : 20);
  for (guint i = 0; i < 30; i++)
    {
      add_sample (builder, rand, threads[PICK (5)]);
      plb_builder_add_log (builder,
                           &(PlbLogLine){ log, PICK (DURATION), PLB_LOG_VERBOSE + PICK (6), 10,
                                          (gint32) PICK (3), words[PICK (7)], words[PICK (7)], PICK (2) });
      plb_builder_switch (builder, i * 60 + PICK (50), i % 2, (PlbLeaving) PICK (2),
                          PICK (3) == 0 ? 0 : threads[1 + i % 2 + 2 * (PICK (2) && i % 2 == 0)]);
    }
  plb_builder_add_bookmark (builder, PICK (DURATION), words[2]);
  imported_finish (&self);
  return self;
}

static void
test_random_captures (void)
{
  for (guint seed = 1; seed <= (g_test_slow () ? 400 : 8); seed++)
    {
      g_auto (Imported) made = make_capture (seed);

      g_test_message ("seed %u", seed);
      assert_survives (made.capture, EVERYTHING);
      assert_survives (made.capture, (PlbRange){ 1 + seed * 50 % 900, 1000 + seed * 70 % 900 });
    }
}

static void
test_reused_thread_ids_stay_apart (void)
{
  static const int pids[] = { 10, 10, 0, 10, 11, 11, 20 };
  g_auto (Imported) made = imported_begin ();

  for (guint i = 0; i < G_N_ELEMENTS (pids); i++)
    {
      g_autofree char *name = g_strdup_printf ("life %u", i);
      guint32 thread = plb_builder_get_thread (made.builder, pids[i], 11);
      gint64 time_ns = 100 + i * 10;

      plb_builder_name_owner (made.builder, thread, name);
      plb_builder_add_slice (made.builder, &(PlbSlice){ plb_builder_get_thread_track (made.builder, thread),
                                                        .time_ns = time_ns, .name = "a" });
      plb_builder_add_sample (made.builder, &(PlbSample){ 0, thread, 0, time_ns, "cycles", 3 });
      /* One never runs, and one sleeps until the very moment that the next begins. */
      if (i != 1)
        {
          plb_builder_switch (made.builder, time_ns, i % 2, PLB_LEFT_SLEEPING, thread);
          plb_builder_switch (made.builder, time_ns + 3, i % 2, i == 3 ? PLB_LEFT_SLEEPING : PLB_LEFT_DEAD,
                              0);
        }
      plb_builder_end_owner (made.builder, thread, time_ns + (i == 3 ? 10 : 5));
      if (pids[i] == 11)
        plb_builder_end_owner (made.builder, plb_builder_get_process (made.builder, 11), time_ns + 5);
    }
  imported_finish (&made);
  assert_survives (made.capture, EVERYTHING);
  assert_survives (made.capture, (PlbRange){ 21, 52 });
}

static void
test_thread_0_is_not_its_process (void)
{
  g_auto (Imported) made = imported_begin ();
  guint32 thread = plb_builder_get_thread (made.builder, 1, 0);
  guint32 process = plb_builder_get_process (made.builder, 1);

  plb_builder_name_owner (made.builder, thread, "Critical Path");
  plb_builder_add_slice (made.builder, &(PlbSlice){ plb_builder_get_thread_track (made.builder, thread),
                                                    .time_ns = 5, .duration_ns = 9, .name = "a" });
  plb_builder_add_sample (made.builder, &(PlbSample){ 0, thread, 0, 6, "cycles", 3 });
  plb_builder_add_point (
      made.builder,
      plb_builder_add_track (made.builder, &(PlbTrackRecord){ .owner = process, .name = "load" }), 7, 1);
  imported_finish (&made);
  assert_survives (made.capture, EVERYTHING);
}

static void
test_a_cut_between_packets_is_noticed (void)
{
  g_auto (Imported) made = make_capture (2);
  g_autoptr (GBytes) bytes = export(made.capture, EVERYTHING);
  g_autoptr (GByteArray) last = trace_encode ("1{10:1 20556{2:1}}");
  g_auto (Imported) cut = imported_from (&plb_perfetto_importer, g_bytes_get_data (bytes, NULL),
                                         g_bytes_get_size (bytes) - last->len);

  g_assert_cmpstr (imported_find_warning (&cut, "import-incomplete"), ==, "The trace is cut off.");
  g_assert_cmpuint (plb_capture_get_info (cut.capture).samples, ==, 30);
}

static void
test_joined_exports_keep_both (void)
{
  g_auto (Imported) made = make_capture (2);
  g_autoptr (GBytes) bytes = export(made.capture, EVERYTHING);
  g_autoptr (GByteArray) both = g_byte_array_new ();

  for (guint i = 0; i < 2; i++)
    g_byte_array_append (both, g_bytes_get_data (bytes, NULL), (guint) g_bytes_get_size (bytes));

  g_auto (Imported) joined = imported_from (&plb_perfetto_importer, both->data, both->len);
  g_assert_true (plb_capture_get_info (joined.capture).complete);
  g_assert_cmpuint (plb_capture_get_info (joined.capture).samples, ==, 60);
  g_assert_cmpuint (plb_capture_count (joined.capture, plb_capture_find_track (joined.capture, "gpu~2")), ==,
                    20);
}

static void
test_a_trace_cannot_bring_a_config (void)
{
  g_auto (Imported) imported = trace_import (
      "1{10:1 20556{1{1:1 2:2 6{1:'config' 2:'{}'} 6{1:'device.name' 2:'Pixel'}}}} 1{10:1 20556{2:1}}");

  g_assert_null (plb_capture_get_note (imported.capture, PLB_NOTE_CONFIG));
  g_assert_cmpstr (plb_capture_get_note (imported.capture, PLB_NOTE_DEVICE_NAME), ==, "Pixel");
}

static void
test_a_full_stream_is_an_error (void)
{
  static char room[100];
  g_auto (Imported) made = make_capture (2);
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new (room, sizeof room, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (plb_perfetto_export (&(PlbExport){ made.capture, EVERYTHING, .stream = stream }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

static void
test_damage (void)
{
  g_auto (Imported) made = make_capture (3);
  g_autoptr (GBytes) bytes = export(made.capture, EVERYTHING);

  imported_try_damage (&plb_perfetto_importer, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                       g_test_slow () ? 2000 : 40);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* The system tests name a capture of their own. */
  if (argc > 1)
    {
      g_test_add_data_func ("/perfetto/round-trip/given", argv[1], test_stored_capture);
      return g_test_run ();
    }
  g_test_add_data_func ("/perfetto/round-trip/plain", "format-1.plumb", test_stored_capture);
  g_test_add_data_func ("/perfetto/round-trip/indexed", "format-1-indexed.plumb", test_stored_capture);
  g_test_add_data_func ("/perfetto/round-trip/samples", "format-1-samples.plumb", test_stored_capture);
  g_test_add_func ("/perfetto/round-trip/random-captures", test_random_captures);
  g_test_add_func ("/perfetto/round-trip/reused-thread-ids-stay-apart", test_reused_thread_ids_stay_apart);
  g_test_add_func ("/perfetto/round-trip/thread-0-is-not-its-process", test_thread_0_is_not_its_process);
  g_test_add_func ("/perfetto/round-trip/a-cut-between-packets-is-noticed",
                   test_a_cut_between_packets_is_noticed);
  g_test_add_func ("/perfetto/round-trip/joined-exports-keep-both", test_joined_exports_keep_both);
  g_test_add_func ("/perfetto/round-trip/a-trace-cannot-bring-a-config", test_a_trace_cannot_bring_a_config);
  g_test_add_func ("/perfetto/round-trip/a-full-stream-is-an-error", test_a_full_stream_is_an_error);
  g_test_add_func ("/perfetto/round-trip/damage", test_damage);
  return g_test_run ();
}
