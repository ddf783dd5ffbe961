#include <glib/gstdio.h>

#include "app/start/choices.h"

#define PHONE "lab [2] = a\nphone"

static char *path;

static PlbChoices *
load (void)
{
  return plb_choices_load (path);
}

static void
remember_app (const char *device, const char *package, const char *arguments)
{
  g_autoptr (PlbChoices) choices = load ();
  PlbConfig config
      = { (char *) device, PLB_TARGET_PACKAGE, (char *) package, .arguments = (char *) arguments };

  g_assert_true (plb_choices_remember (choices, &config, "/captures/caf\xe9", NULL));
}

static void
assert_arguments (const char *device, const char *package, const char *expected)
{
  g_autoptr (PlbChoices) choices = load ();
  g_autoptr (PlbConfig) config = plb_choices_dup_config (choices, device, PLB_TARGET_PACKAGE, package);

  g_assert_cmpstr (config != NULL ? config->arguments : NULL, ==, expected);
}

static void
test_kept_for_each_device_and_app (void)
{
  remember_app (PHONE, "com.a", " --es k 'v; #\\n' ");
  remember_app ("other", "com.a", "-W");
  remember_app (PHONE, "com.b", "-D");

  assert_arguments (PHONE, "com.a", " --es k 'v; #\\n' ");
  assert_arguments ("other", "com.a", "-W");
  assert_arguments (PHONE, "com.b", "-D");
  assert_arguments ("other", "com.b", NULL);

  g_autoptr (PlbChoices) choices = load ();
  g_autoptr (PlbConfig) latest = plb_choices_dup_latest (choices, PHONE);
  g_autofree char *device = plb_choices_dup_device (choices);
  g_autofree char *location = plb_choices_dup_location (choices);
  g_assert_cmpstr (latest->package, ==, "com.b");
  g_assert_cmpstr (device, ==, PHONE);
  g_assert_cmpstr (location, ==, "/captures/caf\xe9");
}

static void
test_recent_apps_are_few_and_latest_first (void)
{
  g_remove (path);
  for (const char *letter = "abcdefghijd"; *letter != '\0'; letter++)
    remember_app (PHONE, (char[]){ *letter, '\0' }, NULL);

  g_autoptr (PlbChoices) choices = load ();
  g_auto (GStrv) recent = plb_choices_dup_recent (choices, PHONE);
  g_autofree char *joined = g_strjoinv ("", recent);
  g_assert_cmpstr (joined, ==, "djihgfec");
}

static void
test_pid_is_forgotten_and_file_is_private (void)
{
  g_autoptr (PlbChoices) choices = load ();
  GStatBuf status;

  plb_choices_remember (choices, &(PlbConfig){ "local", PLB_TARGET_PROCESS, .pid = 7, .rate_hz = 50 }, "/",
                        NULL);

  g_autoptr (PlbConfig) latest = plb_choices_dup_latest (choices, "local");
  g_assert_cmpint (latest->pid, ==, 0);
  g_assert_cmpuint (latest->rate_hz, ==, 50);
  g_assert_no_errno (g_stat (path, &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
}

static void
test_damaged_file_loads_and_heals (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *whole = NULL;
  gsize size;

  remember_app (PHONE, "com.a", "-W");
  g_assert_true (g_file_get_contents (path, &whole, &size, NULL));
  for (gsize at = 0; at < size; at++)
    {
      g_autofree char *damaged = g_memdup2 (whole, size);

      damaged[at] = (char) g_rand_int (random);
      g_assert_true (g_file_set_contents_full (path, damaged, (gssize) (at % 2 ? size : at), 0, 0600, NULL));

      g_autoptr (PlbChoices) choices = load ();
      g_autoptr (PlbConfig) latest = plb_choices_dup_latest (choices, PHONE);
      g_strfreev (plb_choices_dup_recent (choices, PHONE));
      g_free (plb_choices_dup_device (choices));
      g_free (plb_choices_dup_location (choices));
      if (at % 8 != 0)
        continue;
      remember_app (PHONE, "com.b", "-D");
      assert_arguments (PHONE, "com.b", "-D");
    }
}

int
main (int argc, char **argv)
{
  g_autofree char *scratch = g_dir_make_tmp ("plumbline-choices-XXXXXX", NULL);
  g_autofree char *folder = g_build_filename (scratch, "not-made-yet", NULL);
  int status;

  g_test_init (&argc, &argv, NULL);
  path = g_build_filename (folder, "choices.ini", NULL);
  g_test_add_func ("/app/choices/kept-for-each-device-and-app", test_kept_for_each_device_and_app);
  g_test_add_func ("/app/choices/recent-apps-are-few-and-latest-first",
                   test_recent_apps_are_few_and_latest_first);
  g_test_add_func ("/app/choices/pid-is-forgotten-and-file-is-private",
                   test_pid_is_forgotten_and_file_is_private);
  g_test_add_func ("/app/choices/damaged-file-loads-and-heals", test_damaged_file_loads_and_heals);
  status = g_test_run ();
  g_remove (path);
  g_rmdir (folder);
  g_rmdir (scratch);
  return status;
}
