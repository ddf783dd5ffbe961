#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "device/android/apps.h"
#include "device/monitor.h"

static void
print_json (GPtrArray *apps)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < apps->len; i++)
    {
      json_builder_begin_object (builder);
      plb_json_add_string (builder, "package", plb_app_get_package (apps->pdata[i]));
      plb_json_add_nullable (builder, "activity", plb_app_get_activity (apps->pdata[i]));
      plb_json_add_boolean (builder, "debuggable", plb_app_is_debuggable (apps->pdata[i]));
      plb_json_add_boolean (builder, "system", plb_app_is_system (apps->pdata[i]));
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static int
compare_useful_first (gconstpointer a, gconstpointer b)
{
  PlbApp *first = *(PlbApp *const *) a;
  PlbApp *second = *(PlbApp *const *) b;
  int order = plb_app_is_system (first) - plb_app_is_system (second);

  return order != 0 ? order : plb_app_is_debuggable (second) - plb_app_is_debuggable (first);
}

static void
print_text (GPtrArray *apps)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("llll");
  guint n_hidden = 0;

  g_ptr_array_sort (apps, compare_useful_first);
  plb_grid_add_row (grid, _ ("Package"), _ ("Debuggable"), _ ("System"), _ ("Activity"));
  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];

      if (plb_app_is_system (app) && plb_app_get_activity (app) == NULL)
        n_hidden++;
      else
        plb_grid_add_row (grid, plb_app_get_package (app), plb_app_is_debuggable (app) ? _ ("yes") : _ ("no"),
                          plb_app_is_system (app) ? _ ("yes") : _ ("no"), plb_app_get_activity (app));
    }
  plb_grid_print (grid);
  if (n_hidden > 0)
    plb_cli_tell (ngettext ("%u system package has no launch activity; --json lists it too.",
                            "%u system packages have no launch activity; --json lists them too.", n_hidden),
                  n_hidden);
}

int
plb_cli_apps (int argc, char **argv)
{
  g_autofree char *id = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = { PLB_DEVICE_OPTION (&id), PLB_JSON_OPTION (&json), G_OPTION_ENTRY_NULL };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists the applications of an Android device's current user."), &error))
    return plb_cli_fail (error);

  g_autoptr (PlbDevice) device = plb_devices_find (id, NULL, &error);
  g_autoptr (GPtrArray) apps = device != NULL ? plb_android_list_apps (device, NULL, &error) : NULL;
  if (apps == NULL)
    return plb_cli_fail (error);

  (json ? print_json : print_text) (apps);
  return PLB_EXIT_DONE;
}
