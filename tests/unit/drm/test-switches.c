#include "core/switches.h"
#include "unit/agent/fixture.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define SWITCH "/sys/class/gpu/profiling"
#define BOOT_ID "/proc/sys/kernel/random/boot_id"

static void
make_board (Fixture *self)
{
  fixture_write (self, SWITCH, "0\n");
  fixture_write (self, BOOT_ID, "first\n");
  fixture_write (self, "/run/other", "%s", "");
}

static const char *
value_of (const Fixture *self, const char *path)
{
  return plb_file_take (plb_file_open (self->root, "%s", path), NULL);
}

static char *
dup_journal_path (const Fixture *self)
{
  return g_strdup_printf ("%s/run/plumbline-switches-%d", self->root, (int) geteuid ());
}

/* As an agent leaves it that was killed with its guard, having changed @path from 0 to 1. */
static char *
plant_journal (Fixture *self, const char *path)
{
  char *journal = dup_journal_path (self);

  fixture_write (self, path, "1\n");
  fixture_write (self, journal + strlen (self->root), "%s%c%s%c0%c1%cfirst%c", self->root, 0, path, 0, 0, 0,
                 0);
  return journal;
}

static void
test_set_and_put_back (Fixture *self, gconstpointer unused)
{
  g_autofree char *journal = dup_journal_path (self);

  make_board (self);
  g_assert_true (plb_switch_is_writable (self->root, SWITCH));
  g_assert_cmpstr (value_of (self, SWITCH), ==, "0");

  PlbSwitch *set = plb_switch_set (self->root, SWITCH, "3");
  g_assert_cmpstr (value_of (self, SWITCH), ==, "3");
  g_assert_true (g_file_test (journal, G_FILE_TEST_EXISTS));

  plb_switch_restore (set);
  g_assert_cmpstr (value_of (self, SWITCH), ==, "0");
  g_assert_false (g_file_test (journal, G_FILE_TEST_EXISTS));
}

static void
test_last_of_two_puts_back (Fixture *self, gconstpointer unused)
{
  make_board (self);

  PlbSwitch *first = plb_switch_set (self->root, SWITCH, "1");
  PlbSwitch *second = plb_switch_set (self->root, SWITCH, "1");

  plb_switch_restore (first);
  g_assert_cmpstr (value_of (self, SWITCH), ==, "1");
  plb_switch_restore (second);
  g_assert_cmpstr (value_of (self, SWITCH), ==, "0");
}

static void
test_users_value_stays (Fixture *self, gconstpointer unused)
{
  make_board (self);

  PlbSwitch *set = plb_switch_set (self->root, SWITCH, "3");
  fixture_write (self, SWITCH, "2\n");
  plb_switch_restore (set);

  g_assert_cmpstr (value_of (self, SWITCH), ==, "2");
}

static void
test_failure_tells_why (Fixture *self, gconstpointer unused)
{
  g_autofree char *journal = dup_journal_path (self);

  /* With nowhere for a journal. */
  fixture_write (self, SWITCH, "0\n");
  g_assert_null (plb_switch_set (self->root, SWITCH, "1"));
  g_assert_cmpint (errno, ==, EROFS);
  g_assert_cmpstr (value_of (self, SWITCH), ==, "0");

  make_board (self);
  g_assert_false (plb_switch_is_writable (self->root, "/sys/absent"));
  g_assert_null (plb_switch_set (self->root, "/sys/absent", "1"));
  g_assert_cmpint (errno, ==, ENOENT);
  g_assert_false (g_file_test (journal, G_FILE_TEST_EXISTS));
}

static void
test_guard_is_no_child (Fixture *self, gconstpointer unused)
{
  int adopts = 0;

  make_board (self);
  g_assert_no_errno (prctl (PR_SET_CHILD_SUBREAPER, 1L));

  PlbSwitch *set = plb_switch_set (self->root, SWITCH, "1");
  g_assert_nonnull (set);
  g_assert_cmpint (waitpid (-1, NULL, WNOHANG), ==, -1);
  g_assert_no_errno (prctl (PR_GET_CHILD_SUBREAPER, &adopts));
  g_assert_cmpint (adopts, ==, 1);

  plb_switch_restore (set);
  g_assert_no_errno (prctl (PR_SET_CHILD_SUBREAPER, 0L));
}

static void
test_next_agent_puts_back (Fixture *self, gconstpointer unused)
{
  make_board (self);

  g_autofree char *journal = plant_journal (self, SWITCH);
  plb_switches_recover (self->root);

  g_assert_cmpstr (value_of (self, SWITCH), ==, "0");
  g_assert_false (g_file_test (journal, G_FILE_TEST_EXISTS));
}

static void
test_nothing_is_undone_after_a_boot (Fixture *self, gconstpointer unused)
{
  make_board (self);

  g_autofree char *journal = plant_journal (self, SWITCH);
  fixture_write (self, BOOT_ID, "second\n");
  plb_switches_recover (self->root);

  g_assert_cmpstr (value_of (self, SWITCH), ==, "1");
  g_assert_false (g_file_test (journal, G_FILE_TEST_EXISTS));
}

static void
assert_journal_is_refused (Fixture *self)
{
  plb_switches_recover (self->root);
  g_assert_cmpstr (value_of (self, SWITCH), ==, "1");
  g_assert_null (plb_switch_set (self->root, SWITCH, "3"));
  g_assert_cmpstr (value_of (self, SWITCH), ==, "1");
}

static void
test_journal_of_others_is_refused (Fixture *self, gconstpointer unused)
{
  make_board (self);

  g_autofree char *journal = plant_journal (self, SWITCH);
  g_autofree char *other = g_strconcat (journal, ".other", NULL);

  g_assert_no_errno (chmod (journal, 0660));
  assert_journal_is_refused (self);
  g_assert_no_errno (chmod (journal, 0600));

  g_assert_no_errno (link (journal, other));
  assert_journal_is_refused (self);

  g_assert_no_errno (unlink (journal));
  g_assert_no_errno (symlink (other, journal));
  assert_journal_is_refused (self);
  g_assert_no_errno (rename (other, journal));

  /* Only root can give a file away. */
  if (chown (journal, geteuid () + 1, -1) == 0)
    assert_journal_is_refused (self);
}

static void
test_only_sysfs_is_written (Fixture *self, gconstpointer unused)
{
  static const char *const paths[] = { "/etc/setting", "/sys/../etc/setting" };

  make_board (self);
  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_free (plant_journal (self, paths[i]));
      plb_switches_recover (self->root);
      g_assert_null (plb_switch_set (self->root, paths[i], "2"));
      g_assert_cmpstr (value_of (self, paths[i]), ==, "1");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/switches/set-and-put-back", test_set_and_put_back);
  fixture_add ("/switches/last-of-two-puts-back", test_last_of_two_puts_back);
  fixture_add ("/switches/users-value-stays", test_users_value_stays);
  fixture_add ("/switches/failure-tells-why", test_failure_tells_why);
  fixture_add ("/switches/guard-is-no-child", test_guard_is_no_child);
  fixture_add ("/switches/next-agent-puts-back", test_next_agent_puts_back);
  fixture_add ("/switches/nothing-is-undone-after-a-boot", test_nothing_is_undone_after_a_boot);
  fixture_add ("/switches/journal-of-others-is-refused", test_journal_of_others_is_refused);
  fixture_add ("/switches/only-sysfs-is-written", test_only_sysfs_is_written);
  return g_test_run ();
}
