#include "exchange/walk/walk.h"

#include "analysis/profile.h"
#include "exchange/walk/spool.h"
#include "unit/exchange/walk/random-capture.h"

typedef struct
{
  GPtrArray *lines;
  gint64 time_ns;
  gint64 duration_ns;
  guint count;
  PlbCost cost;
  guint64 n_in_a; /* samples that fell in the image "/a" */
} Seen;

static gboolean
see_slice (const PlbSlice *slice, gpointer user_data)
{
  Seen *seen = user_data;

  g_assert_cmpint (slice->time_ns, >=, seen->time_ns);
  if (seen->lines->len > 0 && slice->time_ns == seen->time_ns)
    g_assert_cmpint (slice->duration_ns, <=, seen->duration_ns);
  seen->time_ns = slice->time_ns;
  seen->duration_ns = slice->duration_ns;
  g_ptr_array_add (seen->lines, describe_slice (slice, 0));
  return TRUE;
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
check_slices (PlbCapture *capture, PlbSliceWalk *walk, const PlbTrack *track, PlbRange range)
{
  g_autoptr (GArray) all = plb_capture_dup_slices (capture, track);
  g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < all->len; i++)
    {
      PlbSlice slice = g_array_index (all, PlbSlice, i);
      gint64 end_ns = slice.time_ns + slice.duration_ns;

      if (slice.time_ns >= range.end_ns || (end_ns <= range.start_ns && slice.time_ns < range.start_ns))
        continue;
      slice.time_ns = MAX (slice.time_ns, range.start_ns);
      slice.duration_ns = MIN (end_ns, range.end_ns) - slice.time_ns;
      g_ptr_array_add (expected, describe_slice (&slice, 0));
    }

  g_assert_true (plb_walk_slices (walk, track, see_slice, &(Seen){ lines }, NULL));
  g_assert_cmpuint (plb_slice_walk_count (walk, track), ==, expected->len);
  g_assert_cmpuint (lines->len, ==, expected->len);
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_sort (expected, compare_lines);
  for (guint i = 0; i < lines->len; i++)
    g_assert_cmpstr (lines->pdata[i], ==, expected->pdata[i]);
}

static gboolean
see_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  Seen *seen = user_data;

  g_assert_cmpstr (track->id, ==, "log");
  g_assert_cmpstr (line->text, ==, "text \xef\xbf\xbd");
  g_assert_cmpint (line->continues, ==, line->tid % 2);
  g_assert_cmpint (line->time_ns, >=, seen->time_ns);
  seen->time_ns = line->time_ns;
  seen->count++;
  return TRUE;
}

static gboolean
see_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Seen *seen = user_data;

  g_assert_cmpstr (sample->track->id, ==, PLB_SAMPLES_ID);
  g_assert_cmpuint (sample->weight, ==, 1000 + sample->time_ns / 10);
  g_assert_cmpint (sample->core, ==, sample->time_ns / 10 % 3);
  g_assert_cmpint (sample->time_ns, >=, seen->time_ns);
  seen->time_ns = sample->time_ns;
  seen->cost = (PlbCost){ seen->cost.samples + 1, seen->cost.weight + sample->weight };
  seen->n_in_a += g_str_equal (sample->frames[sample->n_frames - 1]->function, "[a]");
  return TRUE;
}

static void
check_samples (PlbCapture *capture, PlbRange range, const char *thread)
{
  g_autoptr (PlbProfile) profile = plb_profile_new (capture, range, thread, NULL);
  guint function = plb_profile_find_function (profile, "[a]", NULL);
  Seen seen = { 0 };

  g_assert_true (plb_walk_samples (capture, range, thread, see_sample, &seen, NULL, NULL));
  g_assert_cmpuint (seen.cost.samples, ==, plb_profile_get_total (profile).samples);
  g_assert_cmpuint (seen.cost.weight, ==, plb_profile_get_total (profile).weight);
  g_assert_cmpuint (seen.n_in_a, ==,
                    function != PLB_NO_FUNCTION ? plb_profile_get_function (profile, function)->self.samples
                                                : 0);
}

static void
test_agrees_with_the_capture (gconstpointer way)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 12; round++)
    {
      PlbRange range = random_range (rand, round);
      g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (capture, range, NULL, NULL);
      g_autoptr (GArray) lines = plb_capture_find_lines (capture, range.start_ns, range.end_ns);
      Seen seen = { 0 };

      check_slices (capture, walk, plb_capture_find_track (capture, "other"), range);
      check_slices (capture, walk, plb_capture_find_track (capture, "work"), range);
      g_assert_true (plb_walk_log (capture, range, see_line, &seen, NULL, NULL));
      g_assert_cmpuint (seen.count, ==, lines->len);
      check_samples (capture, range, round % 4 == 3 ? "render" : NULL);
    }
}

static gboolean
stop_at_slice (const PlbSlice *slice, gpointer count)
{
  return ++*(guint *) count < 3;
}

static gboolean
stop_at_sample (const PlbWalkSample *sample, gpointer count)
{
  return ++*(guint *) count < 6;
}

static void
test_stops (void)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PlbRange all = { G_MININT64, G_MAXINT64 };
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (capture, all, cancellable, NULL);
  const PlbTrack *track = plb_capture_find_track (capture, "work");
  g_autoptr (GError) error = NULL;
  guint count = 0;

  g_assert_false (plb_walk_slices (walk, track, stop_at_slice, &count, &error));
  g_assert_false (plb_walk_samples (capture, all, NULL, stop_at_sample, &count, cancellable, &error));
  g_assert_no_error (error);
  g_assert_cmpuint (count, ==, 6);

  g_cancellable_cancel (cancellable);
  g_assert_false (plb_walk_slices (walk, track, stop_at_slice, &count, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error (&error);
  g_assert_false (plb_walk_samples (capture, all, NULL, stop_at_sample, &count, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (count, ==, 6);
}

/* A record is its number, in the order of adding. */
static gboolean
see_record (gint64 time_ns, PlbCursor record, gpointer user_data)
{
  Seen *seen = user_data;
  gint64 number = plb_cursor_signed (&record);

  g_assert_true (time_ns > seen->time_ns || (time_ns == seen->time_ns && number > seen->duration_ns));
  seen->time_ns = time_ns;
  seen->duration_ns = number;
  seen->count++;
  return TRUE;
}

static void
test_spills (void)
{
  g_autoptr (PlbSpool) spool = plb_spool_new (500, NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  PlbTrack tracks[3];
  PlbBuffer record = { 0 };

  for (int i = 0; i < 3000; i++)
    {
      plb_buffer_reset (&record);
      plb_buffer_put_signed (&record, i);
      plb_spool_add (spool, &tracks[i % 3], i % 3 == 0 ? i / 9 : g_rand_int_range (rand, -100, 100), &record);
    }
  plb_buffer_clear (&record);
  for (guint i = 0; i < 6; i++)
    {
      Seen seen = { .time_ns = G_MININT64 };

      g_assert_true (plb_spool_read (spool, &tracks[i % 3], see_record, &seen, NULL));
      g_assert_cmpuint (seen.count, ==, 1000);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  tape_add_test ("/walk/agrees-with-the-capture", test_agrees_with_the_capture);
  g_test_add_func ("/walk/stops", test_stops);
  g_test_add_func ("/walk/spills", test_spills);
  return g_test_run ();
}
