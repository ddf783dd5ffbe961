/* The example comes back whole: as written now, and as stored by each format version. */
#include "capture/images.h"
#include "capture/sample-block.h"
#include "unit/capture/example.h"

typedef struct
{
  PlbCapture *capture;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer stored)
{
  g_autoptr (GError) error = NULL;

  if (stored != NULL)
    fixture->capture = plb_capture_open (g_test_get_filename (G_TEST_DIST, "captures", stored, NULL),
                                         PLB_OPEN_ALL, NULL, NULL, NULL, &error);
  else
    {
      g_autoptr (GBytes) file = example_make ();

      fixture->capture
          = example_open (g_bytes_get_data (file, NULL), g_bytes_get_size (file), PLB_OPEN_ALL, &error);
    }
  g_assert_no_error (error);
}

static void
tear_down (Fixture *fixture, gconstpointer stored)
{
  g_object_unref (fixture->capture);
}

static void
test_facts (Fixture *fixture, gconstpointer stored)
{
  PlbCaptureInfo info = plb_capture_get_info (fixture->capture);
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (fixture->capture);
  g_autoptr (GArray) journal = plb_capture_dup_journal (fixture->capture);

  g_assert_true (info.complete);
  g_assert_cmpint (info.duration_ns, ==, 500 * MS);
  g_assert_cmpstr (info.arch, ==, "aarch64");
  g_assert_true (info.target_ended && info.target_crashed);
  g_assert_cmpint (info.target_end_ns, ==, 490 * MS);
  g_assert_cmpint (info.exit_status, ==, -1);
  g_assert_cmpstr (plb_capture_get_note (fixture->capture, PLB_NOTE_DEVICE_NAME), ==, "Example Board");
  g_assert_cmpstr (g_array_index (journal, PlbJournalLine, 0).text, ==, "Connected");
  g_assert_cmpuint (warnings->len, ==, 2);
  g_assert_cmpstr (g_array_index (warnings, PlbWarning, 0).fix, ==, "Allow it.");
  g_assert_cmpstr (g_array_index (warnings, PlbWarning, 1).code, ==, "data-lost");
}

static void
test_counters (Fixture *fixture, gconstpointer stored)
{
  const PlbTrack *usage = plb_capture_find_track (fixture->capture, "cpu.usage");
  const PlbTrack *core = plb_capture_find_track (fixture->capture, "cpu.usage[3]");
  const PlbTrack *faults = plb_capture_find_track (fixture->capture, "process.page_faults");
  PlbStats columns[4];

  g_assert_true (core->parent == usage);
  g_assert_cmpstr (core->label, ==, "Core 3");
  g_assert_cmpuint (plb_capture_count (fixture->capture, faults), ==, 50);
  g_assert_cmpfloat (plb_capture_measure (fixture->capture, usage, G_MININT64, G_MAXINT64).mean, ==, 25);
  g_assert_cmpfloat (plb_capture_measure (fixture->capture, faults, G_MININT64, G_MAXINT64).total, ==, 350);
  g_assert_cmpfloat (plb_capture_measure (fixture->capture, faults, 5 * MS, 20 * MS).total, ==, 10.5);
  g_assert_cmpfloat (plb_capture_measure (fixture->capture, faults, 5 * MS, 20 * MS).max, ==, 700);
  g_assert_cmpint (plb_capture_get_span (fixture->capture, usage).end_ns, ==, 500 * MS);

  plb_capture_measure_columns (fixture->capture, usage, 200 * MS, 600 * MS, 4, columns);
  g_assert_cmpfloat (columns[0].min, ==, 20.5);
  g_assert_cmpfloat (columns[2].max, ==, 49.5);
  g_assert_cmpint (columns[3].covered_ns, ==, 0);
}

static void
test_slices (Fixture *fixture, gconstpointer stored)
{
  const PlbTrack *track = plb_capture_find_track (fixture->capture, "work");
  g_autoptr (GArray) array = plb_capture_dup_slices (fixture->capture, track);
  const PlbSlice *slices = (const PlbSlice *) array->data;
  PlbOwner owner;

  g_assert_true (plb_capture_get_owner (fixture->capture, track->owner, &owner));
  g_assert_cmpstr (owner.name, ==, "Render\uFFFD");
  g_assert_cmpint (owner.start_ns, ==, 200 * MS);

  g_assert_cmpuint (array->len, ==, 4);
  g_assert_cmpstr (slices[0].name, ==, "frame");
  g_assert_cmpint (slices[0].duration_ns, ==, 40 * MS);
  g_assert_cmpint (slices[1].arguments[0].integer, ==, G_MAXINT64);
  g_assert_cmpfloat (slices[1].arguments[1].real, ==, 0.75);
  g_assert_cmpstr (slices[1].arguments[2].string, ==, "city");
  g_assert_cmpuint (slices[1].flows[0], ==, 9);
  g_assert_cmphex (slices[1].stack.frames[1], ==, 0xffffff8000001000);
  g_assert_cmpint (slices[2].duration_ns, ==, 0);
  g_assert_cmpint (slices[3].phase, ==, PLB_SLICE_BEGIN);
  g_assert_cmpint (slices[3].duration_ns, ==, 260 * MS);
}

static void
check_samples (const PlbSampleBlock *block, gpointer n_blocks)
{
  static const char *const build_ids[] = { "aa", "bb" };

  ++*(guint *) n_blocks;
  g_assert_cmpuint (block->samples->len, ==, 2);

  const PlbBlockSample *samples = (const PlbBlockSample *) block->samples->data;
  g_assert_cmpuint (samples[1].weight, ==, 2000);
  g_assert_cmpint (g_array_index (block->origins, PlbSampleOrigin, samples[0].origin).core, ==, -1);

  /* One address, in two images at two times. */
  for (guint i = 0; i < 2; i++)
    {
      guint32 number = g_array_index (block->node_frames, guint32, samples[i].node);
      PlbFrame frame = g_array_index (block->frames, PlbBlockFrame, number).frame;

      g_assert_cmpstr (frame.image->build_id, ==, build_ids[i]);
      g_assert_cmphex (frame.offset, ==, i == 0 ? 0x210 : 0x410);
    }
}

static void
test_samples (Fixture *fixture, gconstpointer stored)
{
  const PlbTrack *track = plb_capture_find_track (fixture->capture, "stacks");
  g_autoptr (GArray) losses = plb_capture_dup_losses (fixture->capture, track);
  g_autoptr (GArray) others
      = plb_capture_dup_losses (fixture->capture, plb_capture_find_track (fixture->capture, "cpu.usage[3]"));
  guint64 owner = plb_capture_find_track (fixture->capture, "thread.cpu_time[41]")->owner;
  guint n_blocks = 0;

  plb_capture_read_samples (fixture->capture, (PlbRange){ 0, G_MAXINT64 }, check_samples, &n_blocks, NULL);
  g_assert_cmpuint (n_blocks, ==, 1);
  g_assert_nonnull (plb_capture_resolve_frame (fixture->capture, owner, 50 * MS, 0x7010).image);
  g_assert_null (plb_capture_resolve_frame (fixture->capture, owner, 170 * MS, 0x7010).image);

  g_assert_cmpuint (plb_capture_get_info (fixture->capture).lost_samples, ==, 12);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).start_ns, ==, 310 * MS);
  g_assert_cmpuint (others->len, ==, 0);
}

static void
test_log (Fixture *fixture, gconstpointer stored)
{
  g_autoptr (GArray) lines = plb_capture_dup_log (fixture->capture, 1);

  g_assert_cmpuint (lines->len, ==, 1);
  g_assert_cmpint (g_array_index (lines, PlbLogLine, 0).time_ns, ==, 20 * MS);
  g_assert_cmpstr (g_array_index (lines, PlbLogLine, 0).tag, ==, "Racer");
}

int
main (int argc, char **argv)
{
  static const char *const files[] = { NULL, "format-1.plumb" };
  static const struct
  {
    const char *name;
    void (*run) (Fixture *, gconstpointer);
  } tests[] = {
    { "facts", test_facts },     { "counters", test_counters }, { "slices", test_slices },
    { "samples", test_samples }, { "log", test_log },
  };

  /* This is how the file for a new format version is made. */
  if (argc == 3 && g_str_equal (argv[1], "--write"))
    {
      g_autoptr (GBytes) file = example_make ();

      return !g_file_set_contents (argv[2], g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file),
                                   NULL);
    }

  g_test_init (&argc, &argv, NULL);
  for (guint f = 0; f < G_N_ELEMENTS (files); f++)
    for (guint t = 0; t < G_N_ELEMENTS (tests); t++)
      {
        g_autofree char *path = g_strdup_printf ("/capture/%s/%s", f > 0 ? files[f] : "fresh", tests[t].name);

        g_test_add (path, Fixture, files[f], set_up, tests[t].run, tear_down);
      }
  return g_test_run ();
}
