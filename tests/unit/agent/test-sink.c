#include "fixture.h"

static PlbSinkTrack *
add_track (Fixture *self, const char *name)
{
  return plb_sink_add_track (self->context.sink,
                             &(PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING, .name = name });
}

static void
test_total_is_never_counted_across_a_gap_or_a_reset (Fixture *self, gconstpointer unused)
{
  static const int64_t totals[] = { 100, 130, -1, 500, 505, 2, 9 };
  PlbSinkTrack *track = add_track (self, "a");

  for (int i = 0; i < (int) G_N_ELEMENTS (totals); i++)
    if (totals[i] < 0)
      plb_track_put_gap (track, T0 + i * PLB_SECOND);
    else
      plb_track_put_total (track, T0 + i * PLB_SECOND, totals[i]);

  g_assert_cmpstr (fixture_points (self, "a"), ==, "0=gap 1=30 2=gap 3=gap 4=5 5=gap 6=7");
}

static void
test_point_at_the_same_time_leaves_its_growth_to_the_next (Fixture *self, gconstpointer unused)
{
  PlbSinkTrack *track = add_track (self, "a");

  plb_track_put_total (track, T0, 0);
  plb_track_put_total (track, T0, 4);
  plb_track_put_total (track, T0 + PLB_SECOND, 10);
  plb_track_retire (track);

  g_assert_cmpstr (fixture_points (self, "a"), ==, "0=gap 1=10");
}

static void
test_kept_and_lost_points_add_up_while_the_reader_pauses (Fixture *self, gconstpointer unused)
{
  PlbSinkTrack *track = add_track (self, "a");

  for (int i = 1; i <= 1000000; i++)
    {
      plb_track_put_int (track, self->now_ns = T0 + i, (i % 2) * (int64_t) i * i);
      if (i % 1000 == 0)
        plb_sink_flush (self->context.sink, self->now_ns, false);
      if (i == 900000)
        {
          g_assert_cmpuint (plb_link_get_backlog (&self->link), <, 2600 << 10);
          fixture_receive (self, FALSE);
        }
    }
  fixture_receive (self, TRUE);

  g_assert_cmpint (self->n_lost_points, >, 0);
  g_assert_cmpint (self->n_points + self->n_lost_points, ==, 1000000);
}

static void
test_kept_and_lost_samples_add_up_while_the_reader_pauses (Fixture *self, gconstpointer unused)
{
  PlbSinkTrack *track = add_track (self, "a");
  uint64_t frames[8] = { 0 };

  for (int i = 1; i <= 100000; i++)
    {
      frames[1] = frames[3] = frames[5] = (uint64_t) i << 32;
      plb_track_put_sample (track,
                            &(PlbSample){ .time_ns = T0 + i, .stack = { frames, G_N_ELEMENTS (frames) } });
    }
  g_assert_cmpuint (plb_link_get_backlog (&self->link), <, 2400 << 10);
  fixture_receive (self, TRUE);

  g_assert_cmpint (self->n_lost_samples, >, 0);
  g_assert_cmpint (self->n_samples + self->n_lost_samples, ==, 100000);
}

static void
test_warning_is_sent_once (Fixture *self, gconstpointer unused)
{
  for (int i = 0; i < 4; i++)
    plb_sink_warn (self->context.sink, "code", "Fix.", "Number %d.", i % 2);

  g_assert_cmpstr (fixture_warnings (self), ==, "code: Number 0.\ncode: Number 1.\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/sink/total-is-never-counted-across-a-gap-or-a-reset",
               test_total_is_never_counted_across_a_gap_or_a_reset);
  fixture_add ("/agent/sink/point-at-the-same-time-leaves-its-growth-to-the-next",
               test_point_at_the_same_time_leaves_its_growth_to_the_next);
  fixture_add ("/agent/sink/kept-and-lost-points-add-up-while-the-reader-pauses",
               test_kept_and_lost_points_add_up_while_the_reader_pauses);
  fixture_add ("/agent/sink/kept-and-lost-samples-add-up-while-the-reader-pauses",
               test_kept_and_lost_samples_add_up_while_the_reader_pauses);
  fixture_add ("/agent/sink/warning-is-sent-once", test_warning_is_sent_once);
  return g_test_run ();
}
