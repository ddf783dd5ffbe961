/* A phone has some 300 packages and takes tens of milliseconds over each command, so every fact is asked of
 * all packages at once. Only those that the answer leaves in doubt are asked about one by one. */

#include "config.h"

#include "device/android/apps.h"

#include "device/android/apk.h"
#include "device/android/outputs.h"
#include "device/android/users.h"
#include "device/command.h"

#include <glib/gi18n.h>

#define LAUNCHER "android.intent.category.LAUNCHER"
#define TV_LAUNCHER "android.intent.category.LEANBACK_LAUNCHER"
#define PACKAGES_PER_COMMAND 40
#define MAX_SUGGESTIONS 5

struct _PlbApp
{
  GObject parent_instance;
  char *package;
  char *activity;
  gboolean debuggable;
  gboolean profileable;
  gboolean system;
  int user;
  int uid;
};

G_DEFINE_FINAL_TYPE (PlbApp, plb_app, G_TYPE_OBJECT)

static void
plb_app_finalize (GObject *object)
{
  g_free (PLB_APP (object)->package);
  g_free (PLB_APP (object)->activity);
  G_OBJECT_CLASS (plb_app_parent_class)->finalize (object);
}

static void
plb_app_class_init (PlbAppClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_app_finalize;
}

static void
plb_app_init (PlbApp *self)
{
}

const char *
plb_app_get_package (PlbApp *self)
{
  return self->package;
}

const char *
plb_app_get_activity (PlbApp *self)
{
  return self->activity;
}

gboolean
plb_app_is_debuggable (PlbApp *self)
{
  return self->debuggable;
}

gboolean
plb_app_is_profileable (PlbApp *self)
{
  return self->profileable;
}

gboolean
plb_app_is_system (PlbApp *self)
{
  return self->system;
}

int
plb_app_get_user (PlbApp *self)
{
  return self->user;
}

int
plb_app_get_uid (PlbApp *self)
{
  return self->uid;
}

typedef struct
{
  PlbDevice *device;
  GCancellable *cancellable;
  char user[16];
} Survey;

static PlbOutput *
run (Survey *survey, const char *const *argv, GError **error)
{
  return plb_device_run (survey->device, argv, PLB_COMMAND_TIMEOUT_S, survey->cancellable, error);
}

/* Runs @command for each of @apps, with the package in $p and the user in $u.
 * Returns: (transfer full) (nullable): all that it printed */
static char *
run_for_each (Survey *survey, GPtrArray *apps, const char *command, GError **error)
{
  g_autofree char *script = g_strdup_printf ("u=$1; shift; for p; do %s; done", command);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint first = 0; first < apps->len; first += PACKAGES_PER_COMMAND)
    {
      const char *argv[PACKAGES_PER_COMMAND + 6] = { "sh", "-c", script, "sh", survey->user };
      g_autoptr (PlbOutput) output = NULL;

      for (guint i = 0; i < MIN (apps->len - first, PACKAGES_PER_COMMAND); i++)
        argv[5 + i] = PLB_APP (apps->pdata[first + i])->package;
      output = run (survey, argv, error);
      if (output == NULL)
        return NULL;
      g_string_append (text, output->out);
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

static gboolean
check_android (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);

  if (facts != NULL && !facts->is_android)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                 _ ("%s does not run Android, so it has no applications. Choose an Android device, or record "
                    "a program or a process."),
                 plb_device_get_name (device));
  return facts != NULL && facts->is_android;
}

static int
compare_apps (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(PlbApp *const *) a)->package, (*(PlbApp *const *) b)->package);
}

/* Sets the survey's user. Returns: the apps with their packages, users and uids, and which are the system's
 */
static GPtrArray *
list_packages (Survey *survey, int wanted_user, GError **error)
{
  g_autoptr (PlbOutput) current = NULL;
  g_autoptr (PlbOutput) all = NULL;
  g_autoptr (PlbOutput) installed = NULL;
  g_autoptr (GHashTable) uids = NULL;
  g_autoptr (GHashTable) third_party = NULL;
  GPtrArray *apps;
  GHashTableIter iter;
  gpointer package, uid;
  guint64 user = 0;

  if (!check_android (survey->device, survey->cancellable, error)
      || (wanted_user != PLB_CURRENT_USER
          && !plb_android_check_user (survey->device, wanted_user, survey->cancellable, error))
      || (current = run (survey, PLB_ARGV ("am", "get-current-user"), error)) == NULL)
    return NULL;
  g_ascii_string_to_unsigned (g_strstrip (current->out), 10, 0, G_MAXINT, &user, NULL);
  if (wanted_user != PLB_CURRENT_USER)
    user = (guint64) wanted_user;
  g_snprintf (survey->user, sizeof survey->user, "%d", (int) user);

  /* Android 7 does not know -U. */
  all = run (survey,
             PLB_SCRIPT ("pm list packages -U --user \"$1\" || pm list packages --user \"$1\"", survey->user),
             error);
  if (all == NULL)
    return NULL;
  uids = plb_android_parse_packages (all->out);
  if (g_hash_table_size (uids) == 0)
    {
      g_autofree char *complaint = plb_output_dup_complaint (all);

      g_set_error (
          error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
          wanted_user != PLB_CURRENT_USER
              ? _ ("%s did not list that user’s applications: “%s”. A work profile’s administrator must "
                   "allow debugging in it.")
              : _ ("%s did not list its applications: “%s”. Wait until it has started, unlock it as its "
                   "main user, and try again."),
          plb_device_get_name (survey->device), complaint);
      return NULL;
    }

  installed = run (survey, PLB_ARGV ("pm", "list", "packages", "-3", "--user", survey->user), error);
  if (installed == NULL)
    return NULL;
  third_party = plb_android_parse_packages (installed->out);

  apps = g_ptr_array_new_with_free_func (g_object_unref);
  g_hash_table_iter_init (&iter, uids);
  while (g_hash_table_iter_next (&iter, &package, &uid))
    {
      PlbApp *app = g_object_new (PLB_TYPE_APP, NULL);

      app->package = g_strdup (package);
      app->system = installed->status == 0 && !g_hash_table_contains (third_party, package);
      app->user = user;
      app->uid = GPOINTER_TO_INT (uid);
      g_ptr_array_add (apps, app);
    }
  g_ptr_array_sort (apps, compare_apps);
  return apps;
}

/* Gives @app the first of @components that is its own; the system's chooser is not. Returns: how many are */
static guint
take_activity (PlbApp *app, GStrv components)
{
  gsize length = strlen (app->package);
  guint n_own = 0;

  for (char **component = components; *component != NULL; component++)
    if (strncmp (*component, app->package, length) == 0 && (*component)[length] == '/' && n_own++ == 0)
      {
        g_free (app->activity);
        app->activity = g_strdup (*component);
      }
  return n_own;
}

/* With one match, `resolve-activity` can only give the activity that the query gave. With several it gives
 * the one that outranks the others, if there is one. */
static gboolean
find_activities (Survey *survey, GPtrArray *apps, const char *category, GError **error)
{
  g_autoptr (PlbOutput) query
      = run (survey,
             PLB_ARGV ("cmd", "package", "query-activities", "--components", "--user", survey->user, "-a",
                       "android.intent.action.MAIN", "-c", category),
             error);
  g_autofree char *resolve
      = g_strconcat ("cmd package resolve-activity --brief --user \"$u\" -a android.intent.action.MAIN -c ",
                     category, " \"$p\"", NULL);
  g_autoptr (GPtrArray) in_doubt = g_ptr_array_new ();
  g_auto (GStrv) matches = NULL;
  g_auto (GStrv) resolved = NULL;
  g_autofree char *text = NULL;
  gboolean query_failed;

  if (query == NULL)
    return FALSE;
  matches = plb_android_parse_components (query->out);
  /* Every device has a launcher activity, if only that of its settings. */
  query_failed = matches[0] == NULL && g_str_equal (category, LAUNCHER);
  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];

      if (app->activity == NULL && (take_activity (app, matches) > 1 || query_failed))
        g_ptr_array_add (in_doubt, app);
    }

  text = run_for_each (survey, in_doubt, resolve, error);
  if (text == NULL)
    return FALSE;
  resolved = plb_android_parse_components (text);
  for (guint i = 0; i < in_doubt->len; i++)
    take_activity (in_doubt->pdata[i], resolved);
  return TRUE;
}

/* @scope is a package, or "packages" for all. The dump runs to megabytes, so the device filters it. */
static gboolean
find_debuggable (Survey *survey, GPtrArray *apps, const char *scope, GError **error)
{
  g_autoptr (PlbOutput) dump = run (
      survey,
      PLB_SCRIPT ("dumpsys package \"$1\" | grep -E '^[A-Z]|^ +(Package |flags=|pkgFlags=)[[]'", scope),
      error);
  g_autoptr (GPtrArray) in_doubt = g_ptr_array_new ();
  g_autoptr (GHashTable) flags = NULL;
  g_autoptr (GHashTable) accepted = NULL;
  g_autofree char *text = NULL;

  if (dump == NULL)
    return FALSE;
  flags = plb_android_parse_debuggable (dump->out);
  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];

      app->debuggable = g_hash_table_lookup (flags, app->package) != NULL;
      if (!g_hash_table_contains (flags, app->package))
        g_ptr_array_add (in_doubt, app);
    }

  text = run_for_each (survey, in_doubt,
                       g_str_equal (survey->user, "0")
                           ? "run-as \"$p\" true && echo \"package:$p\""
                           : "run-as \"$p\" --user \"$u\" true && echo \"package:$p\"",
                       error);
  if (text == NULL)
    return FALSE;
  accepted = plb_android_parse_packages (text);
  for (guint i = 0; i < in_doubt->len; i++)
    PLB_APP (in_doubt->pdata[i])->debuggable
        = g_hash_table_contains (accepted, PLB_APP (in_doubt->pdata[i])->package);
  return TRUE;
}

/* From Android 12 the runner tells. Before, it either refuses the app in its own name, or goes on to
 * simpleperf, which refuses the rate. */
static gboolean
find_profileable (Survey *survey, GPtrArray *apps, GError **error)
{
  static const char command[]
      = "command -v simpleperf_app_runner >/dev/null || break;"
        "case $(simpleperf_app_runner \"$p\" --show-app-type 2>&1) in"
        "  profileable) ;;"
        "  *\"isn't allowed\"*) case $(simpleperf_app_runner \"$p\" record -f none 2>&1) in"
        "    ''|*simpleperf_app_runner:*) continue ;; esac ;;"
        "  *) continue ;;"
        "esac; echo \"package:$p\"";
  g_autoptr (GPtrArray) in_doubt = g_ptr_array_new ();

  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];

      if (!app->debuggable && (!app->system || app->activity != NULL || apps->len == 1))
        g_ptr_array_add (in_doubt, app);
    }

  g_autofree char *text = run_for_each (survey, in_doubt, command, error);
  if (text == NULL)
    return FALSE;

  g_autoptr (GHashTable) accepted = plb_android_parse_packages (text);
  for (guint i = 0; i < in_doubt->len; i++)
    PLB_APP (in_doubt->pdata[i])->profileable
        = g_hash_table_contains (accepted, PLB_APP (in_doubt->pdata[i])->package);
  return TRUE;
}

static gboolean
describe_apps (Survey *survey, GPtrArray *apps, const char *scope, GError **error)
{
  return find_activities (survey, apps, LAUNCHER, error)
         && ((apps->len == 1 && PLB_APP (apps->pdata[0])->activity != NULL)
             || find_activities (survey, apps, TV_LAUNCHER, error))
         && find_debuggable (survey, apps, scope, error) && find_profileable (survey, apps, error);
}

GPtrArray *
plb_android_list_apps (PlbDevice *device, int user, GCancellable *cancellable, GError **error)
{
  Survey survey = { device, cancellable };
  g_autoptr (GPtrArray) apps = list_packages (&survey, user, error);

  return apps != NULL && describe_apps (&survey, apps, "packages", error) ? g_steal_pointer (&apps) : NULL;
}

/* Whether one holds the other, or they differ in one short run, as a typing slip leaves them. */
static gboolean
is_close (const char *typed, const char *package)
{
  g_autofree char *a = g_ascii_strdown (typed, -1);
  g_autofree char *b = g_ascii_strdown (package, -1);
  gsize end_a = strlen (a);
  gsize end_b = strlen (b);
  gsize start = 0;

  if (strstr (b, a) != NULL || (strchr (b, '.') != NULL && strstr (a, b) != NULL))
    return TRUE;
  while (a[start] != '\0' && a[start] == b[start])
    start++;
  while (end_a > start && end_b > start && a[end_a - 1] == b[end_b - 1])
    end_a--, end_b--;
  return MAX (end_a, end_b) - start <= 2;
}

/* Returns: (transfer full) (nullable): how to get @package from a profile that has it */
static char *
suggest_profile (Survey *survey, const char *package)
{
  g_autoptr (GPtrArray) users = plb_android_list_users (survey->device, survey->cancellable, NULL);

  for (guint i = 0; users != NULL && i < users->len && plb_android_is_package_name (package); i++)
    {
      const PlbAndroidUser *user = users->pdata[i];
      g_autofree char *id = g_strdup_printf ("%d", user->id);
      g_autoptr (PlbOutput) output
          = user->is_profile ? run (survey, PLB_ARGV ("pm", "list", "packages", "--user", id, package), NULL)
                             : NULL;
      g_autoptr (GHashTable) found = output != NULL ? plb_android_parse_packages (output->out) : NULL;

      if (found != NULL && g_hash_table_contains (found, package))
        return g_strdup_printf (_ ("It is in the profile “%s”: add --user %s."), user->name, id);
    }
  return NULL;
}

static void
fail_not_installed (Survey *survey, GPtrArray *apps, const char *package, GError **error)
{
  g_autofree char *typed = g_utf8_make_valid (package, -1);
  g_autoptr (GString) close = g_string_new (NULL);
  g_autofree char *fix = suggest_profile (survey, package);
  guint n_close = 0;

  for (guint i = 0; i < apps->len && n_close < MAX_SUGGESTIONS; i++)
    if (is_close (typed, PLB_APP (apps->pdata[i])->package))
      g_string_append_printf (close, n_close++ == 0 ? "%s" : ", %s", PLB_APP (apps->pdata[i])->package);
  if (fix == NULL)
    fix = n_close > 0 ? g_strdup_printf (_ ("Did you mean %s?"), close->str)
                      : g_strdup (_ ("Install it, or see “plumbline-cli apps” for those that are."));
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
               _ ("“%s” is not installed on %s for user %s. %s"), typed, plb_device_get_name (survey->device),
               survey->user, fix);
}

PlbApp *
plb_android_find_app (PlbDevice *device, int user, const char *package, GCancellable *cancellable,
                      GError **error)
{
  Survey survey = { device, cancellable };
  g_autoptr (GPtrArray) apps = list_packages (&survey, user, error);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();

  if (apps == NULL)
    return NULL;
  for (guint i = 0; i < apps->len; i++)
    if (g_str_equal (PLB_APP (apps->pdata[i])->package, package))
      g_ptr_array_add (found, apps->pdata[i]);
  if (found->len == 0)
    {
      fail_not_installed (&survey, apps, package, error);
      return NULL;
    }
  return describe_apps (&survey, found, package, error) ? g_object_ref (found->pdata[0]) : NULL;
}

/* The dump has only those with intent filters, but also those of an app's other APKs. */
GStrv
plb_android_list_activities (PlbDevice *device, int user, const char *package, GCancellable *cancellable,
                             GError **error)
{
  Survey survey = { device, cancellable };
  g_autoptr (PlbOutput) dump = NULL;

  if (!plb_android_is_package_name (package))
    return g_new0 (char *, 1);
  dump = run (&survey, PLB_ARGV ("dumpsys", "package", package), error);
  if (dump == NULL)
    return NULL;

  g_auto (GStrv) declared = plb_android_read_activities (device, user, package, cancellable);
  return plb_android_parse_activities (dump->out, package, declared);
}

gboolean
plb_android_is_arm32 (PlbDevice *device, PlbApp *app, GCancellable *cancellable)
{
  Survey survey = { device, cancellable };
  g_autoptr (PlbOutput) dump
      = run (&survey, PLB_ARGV ("dumpsys", "package", plb_app_get_package (app)), NULL);
  /* An updated system app is listed again, as it once was. */
  const char *abi = dump != NULL ? strstr (dump->out, "primaryCpuAbi=") : NULL;

  return abi != NULL && g_str_has_prefix (abi, "primaryCpuAbi=armeabi");
}
