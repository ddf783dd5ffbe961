/* From switches to slices, and the pages of tracefs. */
#include "core/schedule.h"
#include "core/trace-page.h"
#include "fixture.h"

#define AT(ms) (T0 + (ms) *PLB_MS)
#define WHO(tid, ms) ((PlbSighting){ 10, tid, AT (ms), (tid) == 10 ? "main" : "other" })
#define assert_slices(name, expected) g_assert_cmpstr (fixture_points (self, name), ==, expected)

/* The scheduling source's counters, without its ways of getting records. */
static PlbSchedule *
start (Fixture *self)
{
  static PlbSourceOps ops;

  ops = (PlbSourceOps){ .counters = plb_sched_source.counters, .n_counters = plb_sched_source.n_counters };
  fixture_write (self, "sys/devices/system/cpu/cpu1/online", "1\n");
  g_assert_true (fixture_start (self, &ops));
  return plb_schedule_new (self->source);
}

static void
finish (Fixture *self, PlbSchedule *schedule, int ms)
{
  self->context.is_ending = true;
  plb_schedule_settle (schedule, AT (ms));
  plb_schedule_free (schedule);
}

static void
write_stat (Fixture *self, int tid, char state, int ticks, int core)
{
  g_autofree char *path = g_strdup_printf ("proc/10/task/%d/stat", tid);

  fixture_write (self, path,
                 "%d (t) %c 1 0 0 0 0 0 0 0 0 0 %d 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 %d\n", tid,
                 state, ticks, core);
}

static void
test_a_life_is_split_into_states (Fixture *self, gconstpointer unused)
{
  PlbSchedule *schedule = start (self);

  plb_schedule_begin (schedule, WHO (11, 1), 10);
  plb_schedule_switch_out (schedule, WHO (10, 3), 0, PLB_THREAD_WAITING);
  plb_schedule_switch_in (schedule, WHO (11, 3), 0);
  plb_schedule_wake (schedule, WHO (11, 4));
  plb_schedule_switch_out (schedule, WHO (11, 5), 0, PLB_THREAD_SLEEPING);
  plb_schedule_wake (schedule, WHO (11, 8));
  plb_schedule_switch_in (schedule, WHO (11, 9), 1);
  plb_schedule_end (schedule, WHO (11, 12), 1);
  plb_schedule_switch_out (schedule, WHO (11, 13), 1, PLB_THREAD_SLEEPING);
  finish (self, schedule, 20);

  assert_slices ("sched.threads[11]", "Running 3-5, Running 9-12");
  assert_slices ("sched.threads.waiting[11]", "Waiting 1-3, Waiting 8-9");
  assert_slices ("sched.threads.sleeping[11]", "Sleeping 5-8");
  assert_slices ("sched.threads.waiting[10]", "Waiting 3-20");
  assert_slices ("sched.cores[0]", "main (10) 0-3, other (11) 3-5");
  assert_slices ("sched.cores[1]", "other (11) 9-12");
}

static void
test_a_long_state_shows_before_it_ends (Fixture *self, gconstpointer unused)
{
  PlbSchedule *schedule = start (self);

  plb_schedule_switch_in (schedule, WHO (10, 5), 1);
  plb_schedule_settle (schedule, AT (300));
  plb_schedule_settle (schedule, AT (600));
  assert_slices ("sched.cores[1]", "main (10) 5");
  finish (self, schedule, 700);
  assert_slices ("sched.cores[1]", "main (10) 5-700");
}

static void
test_threads_that_never_switch_are_surveyed (Fixture *self, gconstpointer unused)
{
  PlbSchedule *schedule = start (self);

  write_stat (self, 10, 'S', 0, 0);
  write_stat (self, 11, 'R', 5, 1);
  write_stat (self, 12, 'R', 5, 1);
  plb_schedule_survey (schedule, 10, 0, false);
  write_stat (self, 11, 'R', 55, 1);
  finish (self, schedule, 500);

  assert_slices ("sched.threads.sleeping[10]", "Sleeping 0-500");
  assert_slices ("sched.threads[11]", "Running 0-500");
  assert_slices ("sched.threads.waiting[12]", "Waiting 0-500");
  assert_slices ("sched.cores[0]", "");
}

static void
test_nothing_runs_on_an_offline_core (Fixture *self, gconstpointer unused)
{
  PlbSchedule *schedule = start (self);

  plb_schedule_switch_in (schedule, WHO (11, 5), 1);
  fixture_write (self, "sys/devices/system/cpu/cpu1/online", "0\n");
  plb_schedule_settle (schedule, AT (300));
  plb_schedule_switch_in (schedule, WHO (11, 900), 1);
  finish (self, schedule, 910);

  assert_slices ("sched.cores[1]", "other (11) 900-910");
}

static void
test_nothing_is_made_up_across_a_loss (Fixture *self, gconstpointer unused)
{
  PlbSchedule *schedule = start (self);

  plb_schedule_switch_in (schedule, WHO (10, 0), 0);
  plb_schedule_switch_out (schedule, WHO (11, 1), 1, PLB_THREAD_SLEEPING);
  plb_schedule_switch_in (schedule, WHO (12, 1), 1);
  plb_schedule_lose (schedule, 0, AT (10), AT (20), 99);
  plb_schedule_switch_out (schedule, WHO (11, 25), 0, PLB_THREAD_SLEEPING);
  plb_schedule_switch_in (schedule, WHO (10, 30), 0);
  finish (self, schedule, 40);

  assert_slices ("sched.cores[0]", "main (10) 0-10, other (11) 20-25, main (10) 30-40");
  assert_slices ("sched.threads.sleeping[11]", "Sleeping 1-10, Sleeping 25-40");
  assert_slices ("sched.threads.sleeping[10]", NULL);
  assert_slices ("sched.threads[12]", "Running 1-40");
  g_assert_true (g_str_has_prefix (fixture_warnings (self), "sched-lost: "));
}

static void
assert_in_order (const char *slices)
{
  int last = 0;

  for (const char *at = slices != NULL ? strchr (slices, '-') : NULL; at != NULL; at = strchr (at + 1, '-'))
    {
      const char *from = at;

      while (from[-1] != ' ')
        from--;
      g_assert_cmpint (g_ascii_strtoll (from, NULL, 10), >=, last);
      last = (int) g_ascii_strtoll (at + 1, NULL, 10);
    }
}

static void
test_any_records_give_slices_that_never_overlap (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  PlbSchedule *schedule = start (self);
  int ms = 0;

  for (int i = 0; i < 3000; i++)
    {
      PlbSighting who
          = { 10, g_rand_int_range (rand, 9, 14), AT (ms += g_rand_int_range (rand, 0, 60)), "t" };
      int core = g_rand_int_range (rand, 0, 2);
      int kind = g_rand_int_range (rand, 0, 40);

      if (kind < 12)
        plb_schedule_switch_in (schedule, who, core);
      else if (kind < 24)
        plb_schedule_switch_out (schedule, who, core, kind % 2 ? PLB_THREAD_WAITING : PLB_THREAD_SLEEPING);
      else if (kind < 30)
        plb_schedule_wake (schedule, who);
      else if (kind < 32)
        plb_schedule_begin (schedule, who, 10);
      else if (kind < 33)
        plb_schedule_end (schedule, who, core);
      else if (kind < 34)
        plb_schedule_rename (schedule, who, core, true);
      else if (kind < 35)
        plb_schedule_lose (schedule, core, who.time_ns - 50 * PLB_MS, who.time_ns, 1);
      else
        plb_schedule_settle (schedule, who.time_ns);
    }
  finish (self, schedule, ms + 1);

  g_assert_cmpuint (strlen (fixture_points (self, "sched.cores[0]")), >, 1000);
  assert_in_order (fixture_points (self, "sched.cores[0]"));
  assert_in_order (fixture_points (self, "sched.cores[1]"));
}

static const PlbTraceField commit = { 8, 8 };
/* clang-format off */
static const uint32_t page[] = {
  1000, 0, 0xc0000000 | 52, 0, /* the time; the length, and that records were lost and counted */
  5 << 5 | 1, 0xaa,            /* 4 bytes of data */
  3 << 5 | 30, 1,              /* 2^27 + 3 ns pass */
  1 << 5 | 29, 4,              /* a discarded record */
  2 << 5, 12, 0xbb, 0,         /* data with its length apart */
  7 << 5 | 31, 2,              /* the time is 2^28 + 7 */
  29,                          /* the rest is padding */
  42, 0,
};
/* clang-format on */

static void
test_a_page_gives_its_records_and_losses (void)
{
  PlbTracePage reader = plb_trace_page_over ((const uint8_t *) page, sizeof page, commit);

  g_assert_cmpuint (reader.n_lost, ==, 42);
  g_assert_true (plb_trace_page_next (&reader));
  g_assert_cmpint (reader.time_ns, ==, 1005);
  g_assert_cmpmem (reader.record, reader.size, "\xaa\0\0", 4);
  g_assert_true (plb_trace_page_next (&reader));
  g_assert_cmpint (reader.time_ns, ==, 1011 + (1 << 27));
  g_assert_cmpmem (reader.record, reader.size, "\xbb\0\0\0\0\0\0", 8);
  g_assert_false (plb_trace_page_next (&reader));
  g_assert_cmpint (reader.time_ns, ==, (1 << 28) + 7);
}

static void
test_mangled_pages_and_formats_stay_in_bounds (void)
{
  static const char format[] = "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                               "\tfield:__data_loc char[] comm;\toffset:24;\tsize:4;\tsigned:0;\n";
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  PlbTraceField field;

  g_assert_true (plb_trace_field_find (format, "prev_comm", &field) && field.offset == 8 && field.size == 16);
  g_assert_true (plb_trace_field_find (format, "comm", &field) && field.offset == 24 && field.size == 4);
  for (int round = 0; round < 5000; round++)
    {
      size_t size = (size_t) g_rand_int_range (rand, 1, sizeof page + 1);
      g_autofree uint8_t *data = g_memdup2 (page, size);
      g_autofree char *text = fixture_mangle (rand, format);

      data[g_rand_int_range (rand, 0, (int) size)] = (uint8_t) g_rand_int (rand);
      for (PlbTracePage reader = plb_trace_page_over (data, size, commit); plb_trace_page_next (&reader);)
        g_assert_true (reader.record >= data && reader.record + reader.size <= data + size);
      if (plb_trace_field_find (text, "comm", &field))
        plb_trace_field_read (field, data, size);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/schedule/a-life-is-split-into-states", test_a_life_is_split_into_states);
  fixture_add ("/agent/schedule/a-long-state-shows-before-it-ends", test_a_long_state_shows_before_it_ends);
  fixture_add ("/agent/schedule/threads-that-never-switch-are-surveyed",
               test_threads_that_never_switch_are_surveyed);
  fixture_add ("/agent/schedule/nothing-runs-on-an-offline-core", test_nothing_runs_on_an_offline_core);
  fixture_add ("/agent/schedule/nothing-is-made-up-across-a-loss", test_nothing_is_made_up_across_a_loss);
  fixture_add ("/agent/schedule/any-records-give-slices-that-never-overlap",
               test_any_records_give_slices_that_never_overlap);
  g_test_add_func ("/agent/tracefs/a-page-gives-its-records-and-losses",
                   test_a_page_gives_its_records_and_losses);
  g_test_add_func ("/agent/tracefs/mangled-pages-and-formats-stay-in-bounds",
                   test_mangled_pages_and_formats_stay_in_bounds);
  return g_test_run ();
}
