#include "fixture.h"

#include <unistd.h>

typedef struct
{
  PlbFamily family;
  PlbFinder finder;
} Tracker;

static void
tracker_clear (Tracker *self)
{
  plb_finder_clear (&self->finder);
  plb_family_clear (&self->family);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tracker, tracker_clear)

static void
write_file (Fixture *self, int pid, const char *name, const char *text)
{
  g_autofree char *path = g_strdup_printf ("proc/%d/%s", pid, name);

  fixture_write (self, path, "%s", text);
}

static void
set_process (Fixture *self, int pid, int parent, int faults, int children_faults)
{
  g_autofree char *stat = g_strdup_printf ("%d (p) S %d 0 0 0 0 0 %d %d 0 0 0 0 0 0 0 0 1 0 0 0 10\n", pid,
                                           parent, faults, children_faults);

  write_file (self, pid, "stat", stat);
  write_file (self, pid, "status", "Name:\tp\n");
}

/* The open stat file of a reaped process gives nothing. */
static void
reap (Fixture *self, int pid)
{
  write_file (self, pid, "stat", "");
}

static void
begin (Fixture *self, Tracker *tracker, PlbTargetKind target, int pid)
{
  PlbProblem problem;

  self->link.request.target = target;
  self->link.request.pid = pid;
  self->link.request.package = "com.acme.racer";
  tracker->family.root = self->root;
  g_assert_true (plb_finder_init (&tracker->finder, &tracker->family, &self->link.request, NULL, &problem));
  plb_family_begin (&tracker->family);
  self->now_ns = plb_now ();
}

/* Returns: the faults so far */
static int64_t
scan (Fixture *self, Tracker *tracker)
{
  plb_finder_scan (&tracker->finder, self->now_ns += 100 * PLB_MS);
  return tracker->family.totals[PLB_USAGE_FAULTS];
}

static void
test_reaped_child_counts_once_and_only_from_the_start (Fixture *self, gconstpointer unused)
{
  g_auto (Tracker) tracker = { 0 };

  set_process (self, 20, 1, 1000, 5000);
  set_process (self, 10, 20, 300, 0); /* after the pids wrapped around */
  set_process (self, 30, 1, 77, 0);
  begin (self, &tracker, PLB_TARGET_PROCESS, 20);
  g_assert_cmpint (scan (self, &tracker), ==, 0);

  set_process (self, 10, 20, 340, 0);
  set_process (self, 30, 1, 9999, 0);
  g_assert_cmpint (scan (self, &tracker), ==, 40);

  reap (self, 10);
  g_assert_cmpint (scan (self, &tracker), ==, 40);
  set_process (self, 20, 1, 1001, 5345);
  g_assert_cmpint (scan (self, &tracker), ==, 46);
  g_assert_false (plb_family_has_ended (&tracker.family));

  reap (self, 20);
  g_assert_cmpint (scan (self, &tracker), ==, 46);
  g_assert_true (plb_family_has_ended (&tracker.family));
}

static void
test_children_that_nobody_waits_for_still_count (Fixture *self, gconstpointer unused)
{
  g_auto (Tracker) tracker = { 0 };

  set_process (self, 20, 1, 0, 0);
  begin (self, &tracker, PLB_TARGET_PROCESS, 20);

  for (int i = 1; i <= 3; i++)
    {
      set_process (self, 20 + i, 20, 100, 0);
      g_assert_cmpint (scan (self, &tracker), ==, 100 * i);
      reap (self, 20 + i);
      g_assert_cmpint (scan (self, &tracker), ==, 100 * i);
    }
}

static void
test_generations_that_end_together_count_once (Fixture *self, gconstpointer unused)
{
  g_auto (Tracker) tracker = { 0 };

  set_process (self, 20, 1, 0, 0);
  begin (self, &tracker, PLB_TARGET_PROCESS, 20);
  for (int pid = 21; pid <= 23; pid++)
    set_process (self, pid, pid - 1, 100, 0);
  g_assert_cmpint (scan (self, &tracker), ==, 300);

  for (int pid = 21; pid <= 23; pid++)
    reap (self, pid);
  set_process (self, 20, 1, 0, 310);

  g_assert_cmpint (scan (self, &tracker), ==, 310);
}

static void
test_process_joins_when_it_takes_the_apps_name (Fixture *self, gconstpointer unused)
{
  static const char *const names[] = { "usap64", "com.acme.racer2", "com.acme", "zygote64" };
  g_auto (Tracker) tracker = { 0 };

  for (int i = 0; i < 4; i++)
    {
      set_process (self, 50 + i, 1, 10, 0);
      write_file (self, 50 + i, "cmdline", names[i]);
    }
  begin (self, &tracker, PLB_TARGET_PACKAGE, 0);
  for (int i = 0; i < 100; i++)
    scan (self, &tracker);
  g_assert_true (plb_family_is_awaited (&tracker.family));

  write_file (self, 50, "cmdline", "com.acme.racer");
  set_process (self, 60, 53, 5, 0);
  write_file (self, 60, "cmdline", "zygote64");
  g_assert_cmpint (scan (self, &tracker), ==, 10);
  write_file (self, 60, "cmdline", "com.acme.racer:push");
  g_assert_cmpint (scan (self, &tracker), ==, 15);
}

static void
test_same_app_of_another_user_is_left_out (Fixture *self, gconstpointer unused)
{
  g_auto (Tracker) tracker = { 0 };

  for (int user = 0; user < 2; user++)
    {
      g_autofree char *folder = g_strdup_printf ("%s/proc/%d", self->root, 50 + user);

      set_process (self, 50 + user, 1, 0, 0);
      write_file (self, 50 + user, "cmdline", "com.acme.racer");
      if (chown (folder, 10123 + user, -1) != 0)
        {
          g_test_skip ("only root can give files to other users");
          return;
        }
    }
  self->link.request.uid = 10124;

  begin (self, &tracker, PLB_TARGET_PACKAGE, 0);

  g_assert_false (plb_family_claims (&tracker.family, 50));
  g_assert_true (plb_family_claims (&tracker.family, 51));
}

static void
test_orphan_is_found_after_the_program_has_gone (Fixture *self, gconstpointer unused)
{
  g_auto (Tracker) tracker = { 0 };
  PlbChild program = { .pid = 20, .guard_pid = 21 };
  PlbProblem problem;

  set_process (self, 20, getpid (), 0, 0);
  set_process (self, 21, getpid (), 0, 0);
  self->link.request.target = PLB_TARGET_PROGRAM;
  tracker.family.root = self->root;
  g_assert_true (plb_finder_init (&tracker.finder, &tracker.family, &self->link.request, &program, &problem));
  self->now_ns = plb_now ();

  reap (self, 20);
  set_process (self, 22, getpid (), 0, 0);
  scan (self, &tracker);

  g_assert_nonnull (plb_family_find (&tracker.family, 22));
  g_assert_null (plb_family_find (&tracker.family, 21));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/family/reaped-child-counts-once-and-only-from-the-start",
               test_reaped_child_counts_once_and_only_from_the_start);
  fixture_add ("/agent/family/children-that-nobody-waits-for-still-count",
               test_children_that_nobody_waits_for_still_count);
  fixture_add ("/agent/family/generations-that-end-together-count-once",
               test_generations_that_end_together_count_once);
  fixture_add ("/agent/family/process-joins-when-it-takes-the-apps-name",
               test_process_joins_when_it_takes_the_apps_name);
  fixture_add ("/agent/family/same-app-of-another-user-is-left-out",
               test_same_app_of_another_user_is_left_out);
  fixture_add ("/agent/family/orphan-is-found-after-the-program-has-gone",
               test_orphan_is_found_after_the_program_has_gone);
  return g_test_run ();
}
