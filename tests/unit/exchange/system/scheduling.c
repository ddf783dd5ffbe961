/* Scheduling that is written and read again. */
#include "feed.h"
#include "format/schedule.h"

#define EVERYTHING ((PlbRange){ G_MININT64, G_MAXINT64 })
#define N_CORES 3
#define N_THREADS 6

static gboolean
append_packet (guint field, const guint8 *payload, gsize size, gpointer trace)
{
  PlbBuffer packet = { 0 };

  plb_buffer_put_varint (&packet, field << 3 | 2);
  plb_buffer_put_varint (&packet, size);
  plb_buffer_put (&packet, payload, size);
  plb_buffer_put_varint (trace, 1 << 3 | 2);
  plb_buffer_put_block (trace, &packet);
  plb_buffer_clear (&packet);
  return TRUE;
}

static GBytes *
write_trace (const Imported *from, PlbRange range)
{
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (from->capture, range, NULL, NULL);
  PlbBuffer trace = { 0 };

  g_assert_true (plb_system_write_scheduling (from->capture, walk, 0, append_packet, &trace, NULL));
  return g_bytes_new_with_free_func (trace.data, trace.size, free, trace.data);
}

static Imported
copy (const Imported *from, PlbRange range)
{
  g_autoptr (GBytes) trace = write_trace (from, range);
  Imported imported
      = imported_from (&packets_importer, g_bytes_get_data (trace, NULL), g_bytes_get_size (trace));

  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
  return imported;
}

typedef struct
{
  GPtrArray *lines;
  const char *prefix;
} Listing;

static gboolean
list_slice (const PlbSlice *slice, gpointer user_data)
{
  Listing *listing = user_data;

  g_ptr_array_add (listing->lines,
                   g_strdup_printf ("%s %06d+%d %s core %d", listing->prefix, (int) slice->time_ns,
                                    (int) slice->duration_ns, slice->name,
                                    slice->n_arguments > 0 ? (int) slice->arguments->integer : -1));
  return TRUE;
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Returns: (transfer full): a line for each slice, with its track and owner */
static char *
describe (const Imported *imported, PlbRange range)
{
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (imported->capture, range, NULL, NULL);
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported->capture);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      PlbOwner owner = { .name = "" };

      plb_capture_get_owner (imported->capture, track->owner, &owner);

      g_autofree char *prefix = g_strdup_printf ("%s %s %d", track->id, owner.name, owner.pid);
      g_assert_true (plb_system_writes_track (track));
      g_assert_true (plb_walk_slices (walk, track, list_slice, &(Listing){ lines, prefix }, NULL));
    }
  g_assert_cmpuint (lines->len, >, 0);
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (char **) lines->pdata);
}

static void
assert_survives (const Imported *original, PlbRange range)
{
  g_auto (Imported) again = copy (original, range);
  g_autofree char *expected = describe (original, range);

  assert_text (describe (&again, EVERYTHING), expected);
  if (plb_capture_get_note (original->capture, PLB_NOTE_WAKEUPS) == NULL)
    g_assert_null (plb_capture_get_note (again.capture, PLB_NOTE_WAKEUPS));
}

static guint32
add_thread (PlbBuilder *builder, int pid, int tid, const char *name)
{
  guint32 thread = plb_builder_get_thread (builder, pid, tid);

  plb_builder_name_owner (builder, thread, name);
  return thread;
}

/* Anything may happen, even what a kernel would not do, but no thread is on two cores in one instant. */
static void
make_up (PlbBuilder *builder, GRand *rand, guint n_steps, gboolean has_wakeups)
{
  guint32 threads[N_THREADS];
  gint64 time_ns = 0;
  int core = 0;

  for (int i = 0; i < N_THREADS; i++)
    threads[i] = add_thread (builder, i < 4 ? 100 : 0, 100 + i, (const char *[]){ "a (1)", "b" }[i % 2]);
  plb_builder_cover (builder, 0, 0);
  for (guint step = 0; step < n_steps; step++)
    {
      guint32 thread = threads[g_rand_int_range (rand, 0, N_THREADS)];
      PlbLeaving leaving = g_rand_int_range (rand, 0, 9) / 4;
      int what = g_rand_int_range (rand, 0, 20);

      if (what >= 14 || g_rand_int_range (rand, 0, 4) > 0)
        {
          time_ns += g_rand_int_range (rand, 1, 4);
          core = g_rand_int_range (rand, 0, N_CORES);
        }
      if (what < 14)
        plb_builder_switch (builder, time_ns, (guint) core, leaving, what < 11 ? thread : 0);
      else if (what < 17 && has_wakeups)
        plb_builder_wake (builder, time_ns, thread);
      else if (what == 17)
        plb_builder_switch_out (builder, time_ns, leaving, thread);
      else if (what == 18)
        plb_builder_switch_in (builder, time_ns, -1, thread);
      else
        plb_builder_lose_switches (builder, time_ns, (guint) core);
      time_ns += what >= 14;
    }
}

static void
test_made_up_schedules_survive (void)
{
  for (guint seed = 0; seed < (g_test_thorough () ? 2000 : 12); seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_auto (Imported) original = imported_begin ();

      make_up (original.builder, rand, seed == 0 ? 30000 : 200, seed % 2 == 0);
      imported_finish (&original);
      assert_survives (&original, seed % 3 == 0 ? EVERYTHING : (PlbRange){ 100, 250 });
    }
}

static void
test_reused_id_survives (void)
{
  g_auto (Imported) original = imported_begin ();
  guint32 first = add_thread (original.builder, 10, 11, "first");

  plb_builder_switch (original.builder, 0, 1, PLB_LEFT_SLEEPING, first);
  plb_builder_switch (original.builder, 10, 1, PLB_LEFT_DEAD, 0);
  plb_builder_end_owner (original.builder, first, 10);
  plb_builder_switch (original.builder, 20, 0, PLB_LEFT_SLEEPING,
                      add_thread (original.builder, 20, 11, "second"));
  plb_builder_switch (original.builder, 30, 0, PLB_LEFT_SLEEPING, 0);
  imported_finish (&original);
  assert_survives (&original, EVERYTHING);
}

static void
test_cores_alone_survive (void)
{
  g_auto (Imported) original = imported_begin ();
  guint32 track = plb_builder_get_track (original.builder, &(PlbTrackRecord){ .kind = PLB_TRACK_SLICES,
                                                                              .name = PLB_SCHED_CORES,
                                                                              .has_instance = TRUE,
                                                                              .instance = 2 });

  plb_builder_add_slice (original.builder, &(PlbSlice){ track, .time_ns = 0, 5, "pool (2) (11)" });
  plb_builder_add_slice (original.builder, &(PlbSlice){ track, .time_ns = 5, 5, "main (10)" });
  plb_builder_add_slice (original.builder, &(PlbSlice){ track, .time_ns = 20, 5, "main (10)" });
  imported_finish (&original);

  g_auto (Imported) again = copy (&original, EVERYTHING);
  assert_slices (&again, "sched.cores[2]", "pool (2) (11)@0+5 main (10)@5+5 main (10)@20+5");
  g_assert_cmpuint (count_events (&again, PLB_SCHED_SLEEPING) + count_events (&again, PLB_SCHED_WAITING), ==,
                    0);
}

/* Perfetto's importer needs a bundle's core, a plain first switch, and five columns of one length. */
static void
test_bytes_are_as_perfetto_needs (void)
{
  g_auto (Imported) original = imported_begin ();
  guint32 thread = add_thread (original.builder, 10, 11, "t");
  g_autoptr (GBytes) expected
      = encode ("1{2{2{1:11 2:'t' 3:10}}} "
                "1{1{1:0 2{1:0 2:0 4{1:'swapper' 2:0 3:120 4:0 5:'t' 6:11 7:120}}}} "
                "1{1{1:0 4{5:'swapper' 5:'t' 1:[10 20 10] 2:[1 0 16] 3:[0 11 0] 4:[120 120 120] 6:[0 1 0]} "
                "2{1:25 2:0 20{1:'t' 2:11 3:120}}}}");

  plb_builder_switch (original.builder, 0, 0, PLB_LEFT_RUNNABLE, thread);
  plb_builder_switch (original.builder, 10, 0, PLB_LEFT_SLEEPING, 0);
  plb_builder_wake (original.builder, 25, thread);
  plb_builder_switch (original.builder, 30, 0, PLB_LEFT_RUNNABLE, thread);
  plb_builder_switch (original.builder, 40, 0, PLB_LEFT_DEAD, 0);
  plb_builder_end_owner (original.builder, thread, 40);
  imported_finish (&original);

  g_autoptr (GBytes) trace = write_trace (&original, EVERYTHING);
  g_assert_cmpmem (g_bytes_get_data (trace, NULL), g_bytes_get_size (trace),
                   g_bytes_get_data (expected, NULL), g_bytes_get_size (expected));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/system-scheduling/made-up-schedules-survive", test_made_up_schedules_survive);
  g_test_add_func ("/system-scheduling/reused-id-survives", test_reused_id_survives);
  g_test_add_func ("/system-scheduling/cores-alone-survive", test_cores_alone_survive);
  g_test_add_func ("/system-scheduling/bytes-are-as-perfetto-needs", test_bytes_are_as_perfetto_needs);
  return g_test_run ();
}
