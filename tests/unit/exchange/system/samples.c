/* Real traces. The expected numbers are counts of their raw records. */
#include "checks.h"

/* Returns: FALSE, having skipped the test, without the file */
static gboolean
import_sample (const PlbImporter *importer, const char *name, Imported *out_imported)
{
  const char *shared = g_getenv ("PLB_SHARED_DIR");
  g_autofree char *path = g_build_filename (shared != NULL ? shared : "", "traces", name, NULL);
  g_autofree char *data = NULL;
  gsize size = 0;

  if (!g_file_get_contents (path, &data, &size, NULL))
    {
      g_test_skip ("the reference traces are not in PLB_SHARED_DIR");
      return FALSE;
    }
  g_assert_true (importer->recognises ((const guint8 *) data, MIN (size, PLB_SNIFF_SIZE)));
  *out_imported = imported_from (importer, data, size);
  g_assert_no_error (out_imported->error);
  g_assert_true (plb_capture_get_info (out_imported->capture).complete);
  return TRUE;
}

static double
get_first_value (const Imported *imported, const char *track)
{
  PlbCounterPoint point;

  g_assert_cmpuint (plb_capture_read_points (imported->capture, get_track (imported, track), 0, 1, &point),
                    ==, 1);
  return point.value;
}

static guint
count_tracks (const Imported *imported, const char *counter)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported->capture);
  guint count = 0;

  for (guint i = 0; i < tracks->len; i++)
    count += g_str_equal (((const PlbTrack *) tracks->pdata[i])->counter, counter);
  return count;
}

static void
test_gpu_counters (void)
{
  g_auto (Imported) imported = { 0 };

  if (!import_sample (&plb_perfetto_importer, "android-gpu-counters.pftrace", &imported))
    return;
  g_assert_cmpuint (count_events (&imported, ""), ==, 11564);
  g_assert_cmpuint (count_events (&imported, "gpu.counter.percent_linear_filtered"), ==, 5782);
  g_assert_cmpfloat (get_first_value (&imported, "gpu.counter.percent_vertex_fetch_stall"), ==,
                     0.26908825347823023);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
}

static void
test_memory (void)
{
  g_auto (Imported) imported = { 0 };

  if (!import_sample (&plb_perfetto_importer, "android-memory.pftrace", &imported))
    return;
  g_assert_cmpuint (count_events (&imported, "memory."), ==, 810);
  g_assert_cmpfloat (get_first_value (&imported, "memory.available"), ==, 4008026112);
  g_assert_cmpuint (count_tracks (&imported, "process.counter.rss"), ==, 236);
  /* 10,811 rows of nine values. */
  g_assert_cmpuint (count_events (&imported, ""), ==, 810 + 10811 * 9);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
}

static void
test_startup (void)
{
  g_auto (Imported) imported = { 0 };

  if (!import_sample (&plb_perfetto_importer, "android-startup.perfetto-trace", &imported))
    return;
  /* Of 11,086 switches, 2,979 are to the idle thread. */
  g_assert_cmpuint (count_tracks (&imported, "sched.cores"), ==, 1 + 8);
  g_assert_cmpuint (count_events (&imported, "sched.cores"), ==, 11086 - 2979);
  g_assert_cmpuint (count_events (&imported, "sched.threads["), ==, 11086 - 2979);
  g_assert_cmpuint (count_events (&imported, "cpu.frequency"), ==, 1442);
  g_assert_cmpuint (count_events (&imported, "cpu.idle_depth"), ==, 6809);
  g_assert_cmpuint (count_events (&imported, "gpu.frequency"), ==, 128);
  g_assert_cmpuint (count_events (&imported, "frame.expected"), ==, 10 + 6);
  g_assert_cmpuint (count_events (&imported, "frame.actual"), ==, 10 + 6);
  g_assert_cmpuint (count_events (&imported, "battery.level"), ==, 8);

  /* Markers: 5,282 B, 16 S, an I and an N; and 2,620 B from drivers. */
  g_assert_cmpuint (count_events (&imported, "thread.slices"), ==, 5282 + 1 + 2620);
  g_assert_cmpuint (count_events (&imported, "process.async."), ==, 16 + 1);
  /* 2,463 C, and 608 from drivers; 6,413 rss_stat; 37 oom_score_adj_update; 176 rows of nine values. */
  g_assert_cmpuint (count_events (&imported, "process.counter")
                        + imported_count_skipped (&imported, "counter values of unknown processes"),
                    ==, 2463 + 608 + 6413 + 37 + 176 * 9);
  g_assert_cmpuint (imported_count_skipped (&imported, "binder_transaction events"), ==, 1365);
  g_assert_cmpuint (imported_count_skipped (&imported, "sysgraph events"), ==, 327);
  assert_text (describe_owner (&imported, "frame.actual[513]"), "surfaceflinger 513/0");
  g_assert_null (imported_find_warning (&imported, "ftrace-lost"));
}

static void
test_systrace (void)
{
  g_auto (Imported) imported = { 0 };

  if (!import_sample (&plb_ftrace_text_importer, "android-surfaceflinger.systrace", &imported))
    return;
  g_assert_cmpint (plb_capture_get_info (imported.capture).duration_ns, ==, 538802729000 - 538064659000);
  /* Of 715 switches, 239 are to the idle thread. */
  g_assert_cmpuint (count_events (&imported, "sched.cores"), ==, 715 - 239);
  g_assert_cmpuint (count_events (&imported, "cpu.idle_depth"), ==, 621);
  g_assert_cmpuint (count_events (&imported, "cpu.frequency"), ==, 104);
  g_assert_cmpuint (count_events (&imported, "clock.rate"), ==, 88);
  g_assert_cmpuint (count_events (&imported, "thread.slices"), ==, 70);
  g_assert_cmpuint (count_events (&imported, "process.counter"), ==, 18);
  g_assert_cmpuint (imported_count_skipped (&imported, "clock sync markers"), ==, 2);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==,
                    2506 - 715 - 421 - 621 - 104 - 88 - 70 - 70 - 18);
}

static void
test_thermal (void)
{
  g_auto (Imported) imported = { 0 };

  if (!import_sample (&plb_ftrace_text_importer, "thermal-trace-cmd.txt", &imported))
    return;
  g_assert_cmpint (plb_capture_get_info (imported.capture).duration_ns, ==,
                   1590426828000 - 1583765274000 + 1);
  g_assert_cmpfloat (get_first_value (&imported, "thermal.temperature[0]"), ==, 68.786);
  g_assert_cmpuint (count_events (&imported, "thermal.temperature"), ==, 67);
  g_assert_cmpuint (count_events (&imported, "thermal.cooling"), ==, 201);
  /* Each of the 804 events has one of these. */
  g_assert_cmpuint (count_events (&imported, "thermal.actor.frequency")
                        + count_events (&imported, "thermal.limit.power")
                        + count_events (&imported, "thermal.allocator.budget")
                        + count_events (&imported, "thermal.controller.output"),
                    ==, 804 - 67 - 201);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/system-samples/gpu-counters", test_gpu_counters);
  g_test_add_func ("/system-samples/memory", test_memory);
  g_test_add_func ("/system-samples/startup", test_startup);
  g_test_add_func ("/system-samples/systrace", test_systrace);
  g_test_add_func ("/system-samples/thermal", test_thermal);
  return g_test_run ();
}
