#include "device/android/outputs.h"
#include "device/command.h"
#include "unit/adb/samples.h"

static void
test_published_package_lists (void)
{
  g_autofree char *list = plb_sample_read ("pm-list-packages.txt");
  g_autofree char *refusal = plb_sample_read ("pm-list-packages-secure-folder.txt");
  g_autofree char *paths = plb_sample_read ("pm-path-splits.txt");
  g_autoptr (GHashTable) packages = NULL;
  g_autoptr (GHashTable) none = NULL;
  g_autofree char *complaint = NULL;
  g_autofree char *neither = NULL;

  if (list == NULL || refusal == NULL || paths == NULL)
    return;
  packages = plb_android_parse_packages (list);
  g_assert_cmpuint (g_hash_table_size (packages), ==, 10);
  g_assert_true (g_hash_table_contains (packages, "com.android.smoketest"));
  g_assert_true (g_hash_table_contains (packages, "com.android.externalstorage"));

  neither = g_strconcat (refusal, paths, NULL);
  none = plb_android_parse_packages (neither);
  g_assert_cmpuint (g_hash_table_size (none), ==, 0);
  complaint = plb_output_dup_complaint (&(PlbOutput){ "", refusal, .status = 255 });
  g_assert_true (g_str_has_suffix (complaint, "does not have permission to access user 150"));
}

static void
test_package_lines_with_paths_and_uids (void)
{
  g_autoptr (GHashTable) uids = plb_android_parse_packages (
      "Error: java.lang.SecurityException: Shell does not have permission to access user 150\r\n"
      "package:/data/app/~~a==/com.a-b==/base.apk=com.a versionCode:3 uid:1010101,10101\r\n"
      "package:com.b\r\npackage:--user\r\npackage:\r\n");

  g_assert_cmpuint (g_hash_table_size (uids), ==, 2);
  g_assert_cmpint (GPOINTER_TO_INT (g_hash_table_lookup (uids, "com.a")), ==, 1010101);
  g_assert_true (g_hash_table_contains (uids, "com.b"));
}

static void
assert_debuggable (const char *dump, const char *package, gboolean expected)
{
  g_autoptr (GHashTable) flags = plb_android_parse_debuggable (dump);

  g_assert_true (g_hash_table_contains (flags, package));
  g_assert_cmpint (GPOINTER_TO_INT (g_hash_table_lookup (flags, package)), ==, expected);
}

static void
test_published_dumps (void)
{
  g_autofree char *old = plb_sample_read ("dumpsys-package-old.txt");
  g_autofree char *section = plb_sample_read ("dumpsys-package-section.txt");
  g_autofree char *full = plb_sample_read ("resolve-activity-full.txt");
  g_auto (GStrv) activities = NULL;
  g_auto (GStrv) components = NULL;

  if (old == NULL || section == NULL || full == NULL)
    return;
  assert_debuggable (old, "com.example.airline", FALSE);
  assert_debuggable (section, "com.genymobile.gnirehtet", FALSE);

  activities = plb_android_parse_activities (old, "com.example.airline", NULL);
  g_assert_cmpuint (g_strv_length (activities), ==, 10);
  g_assert_true (
      g_strv_contains ((const char *const *) activities, "com.example.airline/.ui.activity.HomeActivity"));
  components = plb_android_parse_components (full);
  g_assert_null (components[0]);
}

static void
test_only_the_installed_version_counts (void)
{
  static const char dump[]
      = "Packages:\n"
        "  Package [com.a] (1):\n    flags=[ SYSTEM DEBUGGABLE HAS_CODE ]\n"
        "  Package [com.b] (2):\n    privateFlags=[ DEBUGGABLE ]\n    pkgFlags=[ HAS_CODE ]\n"
        "\nHidden system packages:\n"
        "  Package [com.a] (3):\n    flags=[ SYSTEM ]\n"
        "  Package [com.b] (4):\n    flags=[ DEBUGGABLE ]\n";

  assert_debuggable (dump, "com.a", TRUE);
  assert_debuggable (dump, "com.b", FALSE);
}

static void
test_components (void)
{
  g_auto (GStrv) components = plb_android_parse_components (
      "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\r\n"
      "com.a/.Main$Inner\r\nNo activity found\r\n    com.b/org.c.Main\r\n");

  g_assert_cmpstrv (components, PLB_ARGV ("com.a/.Main$Inner", "com.b/org.c.Main"));
}

static void
assert_start (const char *text, int status, PlbStartOutcome expected, const char *quoted)
{
  g_autofree char *quote = NULL;

  g_assert_cmpint (plb_android_parse_start (text, status, &quote), ==, expected);
  g_assert_true (quoted == NULL ? quote == NULL : g_str_has_suffix (quote, quoted));
}

static void
test_published_starts (void)
{
  static const struct
  {
    const char *file;
    PlbStartOutcome outcome;
    const char *quoted;
  } cases[] = {
    { "am-start-no-class.txt", PLB_START_UNKNOWN_ACTIVITY, "ToggleWeightWatcher} does not exist." },
    { "am-start-not-exported.txt", PLB_START_NOT_EXPORTED, "not exported from uid 10116" },
    { "am-start-wait-ok.txt", PLB_START_OK },
    { "am-start-wait-timeout.txt", PLB_START_OK },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = plb_sample_read (cases[i].file);

      if (text != NULL)
        assert_start (text, 0, cases[i].outcome, cases[i].quoted);
    }
}

static void
test_other_starts (void)
{
  assert_start ("Starting: Intent { dat=x:Error: Activity class {a} does not exist cmp=a/.ErrorException }\n",
                0, PLB_START_OK, NULL);
  assert_start ("Warning: Activity not started, its current task has been brought to the front\n", 0,
                PLB_START_OK, NULL);
  assert_start ("Error: Activity not started, unable to resolve Intent { }\r\n", 0, PLB_START_FAILED, "{ }");
  assert_start (
      "\nException occurred while executing 'start':\njava.lang.SecurityException: Permission Denial: "
      "starting Intent { } requires a.B\n",
      255, PLB_START_DENIED, "requires a.B");
  assert_start ("java.lang.IllegalArgumentException: Unknown option: --ed\n", 255, PLB_START_BAD_ARGUMENTS,
                "--ed");
  assert_start ("cmd: Can't find service: activity\n", 20, PLB_START_FAILED, "activity");
  assert_start ("", 137, PLB_START_FAILED, NULL);
}

static void
test_screen (void)
{
  static const struct
  {
    const char *text;
    PlbScreenState state;
  } cases[] = {
    { "", { FALSE, FALSE } },
    { "  mWakefulness=Awake\n    mShowingLockscreen=false mDreamingLockscreen=false\n", { FALSE, FALSE } },
    { "  mWakefulness=Asleep\n    mShowingLockscreen=true mDreamingLockscreen=false\n", { TRUE, TRUE } },
    { "  mWakefulness=Dozing\n    mShowingDream=false mDreamingLockscreen=true\n", { TRUE, TRUE } },
    { "    mDreamingLockscreen=true\n    isKeyguardShowing=false\n", { FALSE, FALSE } },
    { "    mDreamingLockscreen=false\n    isKeyguardShowing=true\n", { FALSE, TRUE } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbScreenState state = plb_android_parse_screen (cases[i].text);

      g_assert_cmpint (state.is_asleep, ==, cases[i].state.is_asleep);
      g_assert_cmpint (state.is_locked, ==, cases[i].state.is_locked);
    }
}

static void
test_junk_gives_well_formed_results (void)
{
  static const char *const pieces[] = {
    "\n",
    "\r",
    " ",
    "package:",
    " uid:",
    "=",
    "99999999999",
    "-",
    "com.a",
    "/",
    ".É",
    "\nPackages:\n",
    "  Package [",
    "]",
    "\n  flags=[",
    " DEBUGGABLE ",
    "\nActivity Resolver Table:\n",
    " 5c1f ",
    "Error: ",
    NULL,
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 1000; i++)
    {
      g_autofree char *text = plb_sample_shuffle (rand, pieces, 20);
      g_autoptr (GHashTable) uids = plb_android_parse_packages (text);
      g_autoptr (GHashTable) flags = plb_android_parse_debuggable (text);
      g_auto (GStrv) components = plb_android_parse_components (text);
      g_auto (GStrv) activities = plb_android_parse_activities (text, "com.a", NULL);
      g_autofree char *quote = NULL;
      GHashTableIter iter;
      gpointer package, value;

      g_assert_cmpint (plb_android_parse_start (text, 1, &quote), !=, PLB_START_OK);
      for (g_hash_table_iter_init (&iter, uids); g_hash_table_iter_next (&iter, &package, &value);)
        g_assert_true (plb_android_is_package_name (package) && GPOINTER_TO_INT (value) >= 0);
      for (g_hash_table_iter_init (&iter, flags); g_hash_table_iter_next (&iter, &package, &value);)
        g_assert_true (value == NULL || strstr (text, "DEBUGGABLE") != NULL);
      for (char **component = components; *component != NULL; component++)
        g_assert_true (strchr (*component, '/') != NULL && strchr (*component, ' ') == NULL);
      for (char **activity = activities; *activity != NULL; activity++)
        g_assert_true (g_str_has_prefix (*activity, "com.a/"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/android/packages/published", test_published_package_lists);
  g_test_add_func ("/android/packages/paths-and-uids", test_package_lines_with_paths_and_uids);
  g_test_add_func ("/android/dump/published", test_published_dumps);
  g_test_add_func ("/android/dump/only-the-installed-version-counts", test_only_the_installed_version_counts);
  g_test_add_func ("/android/components", test_components);
  g_test_add_func ("/android/start/published", test_published_starts);
  g_test_add_func ("/android/start/others", test_other_starts);
  g_test_add_func ("/android/screen", test_screen);
  g_test_add_func ("/android/junk-gives-well-formed-results", test_junk_gives_well_formed_results);
  return g_test_run ();
}
