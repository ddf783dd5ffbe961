/* Slices and log lines: their lanes, folded runs and totals, against plain loops on seeded data. */
#include <math.h>

#include "capture/lanes.h"
#include "unit/capture/tape.h"

#define N_FRAMES 5000
#define N_LINES 9000
#define N_NAMES 5
#define MS 1000000

typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  guint name;
  guint depth;
} Truth;

static Tape *tape;
static GArray *slices;
static gint64 line_times[N_LINES];
static gint64 end_ns;
static const char *const names[N_NAMES + 1] = { "frame", "update", "draw", "<b>é", "", "never ends" };

/* A slice is reported when it ends, or else by its two ends. */
static void
add_slice (GRand *rand, guint depth, gint64 start_ns, gint64 length_ns)
{
  Truth truth = { start_ns, start_ns + length_ns, (guint) g_rand_int_range (rand, 0, N_NAMES), depth };
  PlbSlice slice = { 1, PLB_SLICE_BEGIN, depth, TAPE_ZERO_NS + start_ns, .name = names[truth.name] };
  gboolean is_split = length_ns > 0 && g_rand_int_range (rand, 0, 4) == 0;

  if (is_split)
    plb_event_encoder_add_slice (tape->events, &slice);
  for (int i = 0, n = depth < 2 && length_ns > 40 ? g_rand_int_range (rand, 0, 4) : 0; i < n; i++)
    add_slice (rand, depth + 1, start_ns + 1 + length_ns / 4 * i,
               g_rand_int_range (rand, 0, (int) length_ns / 5));
  if (g_rand_int_range (rand, 0, 150) == 0)
    tape_add_events (tape, PLB_CHUNK_SLICES);

  slice.phase = is_split ? PLB_SLICE_END : PLB_SLICE_WHOLE;
  slice.time_ns += is_split ? length_ns : 0;
  slice.duration_ns = is_split ? 0 : length_ns;
  plb_event_encoder_add_slice (tape->events, &slice);
  g_array_append_val (slices, truth);
}

static void
record (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (21);

  tape = tape_new ();
  slices = g_array_new (FALSE, FALSE, sizeof (Truth));
  tape_define (tape, 1, PLB_TRACK_SLICES, "work");
  tape_define (tape, 2, PLB_TRACK_LOG, "log");

  plb_event_encoder_add_slice (tape->events,
                               &(PlbSlice){ 1, PLB_SLICE_BEGIN, 99, TAPE_ZERO_NS, .name = names[N_NAMES] });
  for (guint i = 0; i < N_FRAMES; i++)
    {
      gint64 length_ns = g_rand_int_range (rand, 1, i % 1000 == 500 ? 80 * MS : MS);

      add_slice (rand, 0, end_ns += g_rand_int_range (rand, 1, i % 300 == 0 ? 900 * MS : MS), length_ns);
      end_ns += length_ns;
    }
  tape_add_events (tape, PLB_CHUNK_SLICES);

  /* Lines come a little out of order. */
  for (guint i = 0; i < N_LINES; i++)
    {
      g_autofree char *text = g_strdup_printf ("%u", i);

      line_times[i] = (end_ns - 9 * MS) / N_LINES * i + g_rand_int_range (rand, 0, 9 * MS);
      plb_event_encoder_add_log (tape->events,
                                 &(PlbLogLine){ 2, TAPE_ZERO_NS + line_times[i],
                                                i == 4321 ? PLB_LOG_FATAL : PLB_LOG_INFO, .text = text });
      if (i % 3 == 0 || i + 1 == N_LINES)
        tape_add_events (tape, PLB_CHUNK_LOGS);
    }
  tape_close (tape, end_ns += 5);
  g_array_append_vals (slices, &(Truth){ 0, end_ns, N_NAMES, G_MAXUINT }, 1);
}

static PlbRange
pick_range (GRand *rand, guint round)
{
  gint64 from_ns = (gint64) g_rand_double_range (rand, -MS, (double) end_ns);

  if (round == 0)
    return (PlbRange){ G_MININT64, G_MAXINT64 };
  if (round % 4 == 0)
    from_ns = g_array_index (slices, Truth, g_rand_int_range (rand, 0, (int) slices->len)).end_ns;
  return (PlbRange){ from_ns, from_ns + (gint64) pow ((double) end_ns, g_rand_double_range (rand, 0.5, 1)) };
}

static gboolean
touches (const Truth *truth, PlbRange range)
{
  if (truth->start_ns == truth->end_ns)
    return truth->start_ns >= range.start_ns && truth->start_ns < range.end_ns;
  return truth->start_ns < range.end_ns && truth->end_ns > range.start_ns;
}

static void
test_totals_agree_with_a_naive_loop (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (22);

  for (guint round = 0; round < 40; round++)
    {
      PlbRange range = pick_range (rand, round);
      g_autoptr (GPtrArray) totals = plb_capture_total_slices (
          capture, plb_capture_find_track (capture, "work"), range.start_ns, range.end_ns, NULL);
      guint64 n_left = 0;

      for (guint k = 0; k < slices->len; k++)
        n_left += touches (&g_array_index (slices, Truth, k), range);
      for (guint i = 0; i < totals->len; i++)
        {
          const PlbSliceTotal *got = totals->pdata[i];
          PlbSliceTotal expected = { .min_ns = G_MAXINT64 };
          gboolean saw_longest = FALSE;

          for (const Truth *truth = (Truth *) slices->data; truth < (Truth *) slices->data + slices->len;
               truth++)
            if (touches (truth, range) && g_str_equal (names[truth->name], got->name))
              {
                PlbRange part = { MAX (truth->start_ns, range.start_ns), MIN (truth->end_ns, range.end_ns) };

                expected.count++;
                expected.total_ns += part.end_ns - part.start_ns;
                expected.min_ns = MIN (expected.min_ns, part.end_ns - part.start_ns);
                expected.max_ns = MAX (expected.max_ns, part.end_ns - part.start_ns);
                saw_longest |= part.start_ns == got->longest.start_ns && part.end_ns == got->longest.end_ns;
              }
          g_assert_cmpuint (got->count, ==, expected.count);
          g_assert_cmpint (got->total_ns, ==, expected.total_ns);
          g_assert_cmpint (got->min_ns, ==, expected.min_ns);
          g_assert_cmpint (got->max_ns, ==, expected.max_ns);
          g_assert_true (saw_longest);
          n_left -= got->count;
        }
      g_assert_cmpuint (n_left, ==, 0);
    }
}

static void
keep_run (const PlbRun *run, gpointer runs)
{
  PlbRun copy = *run;

  copy.name = g_intern_string (run->name);
  g_assert_cmpuint (run->name_hash, ==, g_str_hash (run->name));
  g_array_append_val (runs, copy);
}

static void
test_runs_hold_every_slice_in_its_lane (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (23);
  const PlbTrack *track = plb_capture_find_track (capture, "work");

  g_assert_cmpuint (plb_capture_count (capture, track), ==, slices->len);
  g_assert_cmpuint (plb_capture_count_lanes (capture, track), ==, 4);
  for (guint round = 0; round < 96; round++)
    {
      g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (PlbRun));
      PlbRange range = round < 8 ? (PlbRange){ 0, end_ns } : pick_range (rand, round / 4);
      gint64 resolution_ns
          = round < 4 ? 0 : (range.end_ns - range.start_ns) / g_rand_int_range (rand, 1, 900);
      guint lane = round % 4;
      guint next = 0;

      plb_capture_fold (capture, track, lane, range.start_ns, range.end_ns, resolution_ns, PLB_SHARP,
                        keep_run, runs);
      if (resolution_ns > 0)
        g_assert_cmpint (runs->len, <=, 2 * (range.end_ns - range.start_ns) / resolution_ns + 40);

      /* The slice that never ends lies around all the others. */
      PlbRun seen = { 0 };
      for (const Truth *truth = (Truth *) slices->data; truth < (Truth *) slices->data + slices->len; truth++)
        {
          if (truth->depth + 1 != lane)
            continue;

          const PlbRun *run = next < runs->len ? &g_array_index (runs, PlbRun, next) : NULL;
          if (run == NULL || truth->start_ns < run->start_ns)
            {
              g_assert_false (touches (truth, range));
              continue;
            }
          g_assert_cmpint (truth->end_ns, <=, run->end_ns);
          seen.busy_ns += truth->end_ns - truth->start_ns;
          if (seen.count++ == 0 || truth->end_ns - truth->start_ns > seen.longest_ns)
            {
              seen.longest_ns = truth->end_ns - truth->start_ns;
              seen.name = names[truth->name];
            }
          if (seen.count < run->count)
            continue;

          g_assert_true (run->count == 1 || run->end_ns - run->start_ns <= resolution_ns);
          g_assert_cmpint (run->busy_ns, ==, seen.busy_ns);
          g_assert_cmpint (run->longest_ns, ==, seen.longest_ns);
          g_assert_cmpstr (run->name, ==, seen.name);
          g_assert_cmpint (run->is_open, ==, lane == 0);
          seen = (PlbRun){ 0 };
          next++;
        }
      g_assert_cmpuint (next, ==, runs->len);
    }
}

static void
note_start (const PlbSlice *slice, void *start_ns)
{
  *(gint64 *) start_ns = slice->time_ns;
}

static void
test_a_run_leads_to_its_slice (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (PlbRun));
  g_autoptr (GArray) all = plb_capture_dup_slices (capture, plb_capture_find_track (capture, "work"));
  gint64 start_ns = -1;

  g_assert_cmpuint (all->len, ==, slices->len);
  plb_capture_fold (capture, plb_capture_find_track (capture, "work"), 2, 0, end_ns, 0, PLB_SHARP, keep_run,
                    runs);
  for (guint i = 0; i < runs->len; i += 211)
    {
      g_assert_true (
          plb_capture_visit_slice (capture, g_array_index (runs, PlbRun, i).number, note_start, &start_ns));
      g_assert_cmpint (start_ns, ==, g_array_index (runs, PlbRun, i).start_ns);
    }
  g_assert_cmpint (start_ns, >, 0);
  g_assert_false (plb_capture_visit_slice (capture, 1 << 30, note_start, &start_ns));
}

static void
test_lines_are_found_by_time (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (24);

  for (guint round = 0; round < 30; round++)
    {
      PlbRange range = pick_range (rand, round);
      g_autoptr (GArray) numbers = plb_capture_find_lines (capture, range.start_ns, range.end_ns);
      gint64 last_ns = range.start_ns;
      guint count = 0;

      for (guint i = 0; i < N_LINES; i++)
        count += line_times[i] >= range.start_ns && line_times[i] < range.end_ns;
      g_assert_cmpuint (numbers->len, ==, count);
      for (guint i = 0; i < count; i += 1 + count / 20)
        {
          guint64 number = g_array_index (numbers, guint64, i);
          g_autoptr (GArray) lines = plb_capture_dup_lines (capture, number, 1);
          const PlbLogLine *line = &g_array_index (lines, PlbLogLine, 0);

          g_assert_cmpuint (lines->len, ==, 1);
          g_assert_cmpuint (g_ascii_strtoull (line->text, NULL, 10), ==, number);
          g_assert_true (line->time_ns == line_times[number] && line->time_ns >= last_ns);
          last_ns = line->time_ns;
        }
    }
}

static void
test_one_grave_line_shows_at_every_zoom (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));

  for (gint64 resolution_ns = end_ns; resolution_ns > 0; resolution_ns /= 5)
    {
      g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (PlbRun));
      guint64 n_lines = 0;
      guint n_grave = 0;

      plb_capture_fold (capture, plb_capture_find_track (capture, "log"), 0, 0, end_ns, resolution_ns,
                        PLB_SHARP, keep_run, runs);
      for (const PlbRun *run = (PlbRun *) runs->data; run < (PlbRun *) runs->data + runs->len; run++)
        {
          n_lines += run->count;
          n_grave += run->level == PLB_LOG_FATAL && run->number == 4321 && run->start_ns <= line_times[4321]
                     && run->end_ns >= line_times[4321];
        }
      g_assert_cmpuint (n_lines, ==, N_LINES);
      g_assert_cmpuint (n_grave, ==, 1);
    }
}

/* Every slice has its own name, they all overlap, and the last comes first. */
static void
test_the_worst_order_loses_nothing (void)
{
  g_autoptr (Tape) own = tape_new ();
  const guint count = 80000;

  tape_define (own, 1, PLB_TRACK_SLICES, "work");
  for (guint i = count; i > 0; i--)
    {
      g_autofree char *name = g_strdup_printf ("%u", i);

      plb_event_encoder_add_slice (
          own->events, &(PlbSlice){ 1, .time_ns = TAPE_ZERO_NS + i, .duration_ns = count, .name = name });
      if (i % 1000 == 1)
        tape_add_events (own, PLB_CHUNK_SLICES);
    }
  tape_close (own, 2 * count);

  g_autoptr (PlbCapture) capture = tape_get (own, TAPE_INDEXED);
  const PlbTrack *track = plb_capture_find_track (capture, "work");
  g_autoptr (GPtrArray) totals = plb_capture_total_slices (capture, track, G_MININT64, G_MAXINT64, NULL);

  g_assert_cmpuint (plb_capture_count_lanes (capture, track), ==, PLB_MAX_LANES);
  g_assert_cmpuint (totals->len, ==, count);
  g_assert_true (plb_capture_get_info (capture).complete);
}

static void
test_huge_names_fit_in_a_page (void)
{
  g_autoptr (Tape) own = tape_new ();
  g_autofree char *name = g_strnfill (17000, 'x');

  tape_define (own, 1, PLB_TRACK_SLICES, "work");
  for (guint i = 0; i < 1100; i++)
    {
      name[g_snprintf (name, 8, "%u", i)] = ' ';
      plb_event_encoder_add_slice (own->events, &(PlbSlice){ 1, .time_ns = TAPE_ZERO_NS + i, .name = name });
      tape_add_events (own, PLB_CHUNK_SLICES);
    }
  tape_close (own, 2000);

  g_autoptr (PlbCapture) capture = tape_get (own, TAPE_INDEXED);
  g_autoptr (GPtrArray) totals
      = plb_capture_total_slices (capture, plb_capture_find_track (capture, "work"), 0, 2000, NULL);
  g_assert_cmpuint (totals->len, ==, 1100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  tape_add_test ("/capture/lanes/totals-agree-with-a-naive-loop", test_totals_agree_with_a_naive_loop);
  tape_add_test ("/capture/lanes/runs-hold-every-slice-in-its-lane", test_runs_hold_every_slice_in_its_lane);
  tape_add_test ("/capture/lanes/a-run-leads-to-its-slice", test_a_run_leads_to_its_slice);
  tape_add_test ("/capture/lanes/lines-are-found-by-time", test_lines_are_found_by_time);
  tape_add_test ("/capture/lanes/one-grave-line-shows-at-every-zoom",
                 test_one_grave_line_shows_at_every_zoom);
  g_test_add_func ("/capture/lanes/the-worst-order-loses-nothing", test_the_worst_order_loses_nothing);
  g_test_add_func ("/capture/lanes/huge-names-fit-in-a-page", test_huge_names_fit_in_a_page);

  record ();
  int status = g_test_run ();
  tape_free (tape);
  return status;
}
