#include "config.h"

#include "app/start/listings.h"

#include <glib/gi18n.h>

#include "device/android/apk.h"
#include "device/queries.h"

G_DEFINE_FINAL_TYPE (PlbListItem, plb_list_item, G_TYPE_OBJECT)

static void
plb_list_item_finalize (GObject *object)
{
  PlbListItem *self = PLB_LIST_ITEM (object);

  g_free (self->key);
  g_free (self->title);
  g_free (self->subtitle);
  g_free (self->badge);
  g_clear_object (&self->app);
  G_OBJECT_CLASS (plb_list_item_parent_class)->finalize (object);
}

static void
plb_list_item_class_init (PlbListItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_list_item_finalize;
  g_signal_new ("changed", PLB_TYPE_LIST_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
plb_list_item_init (PlbListItem *self)
{
}

void
plb_list_item_retitle (PlbListItem *self, const char *title)
{
  g_free (self->subtitle);
  self->subtitle = self->title;
  self->title = g_strdup (title);
  g_signal_emit_by_name (self, "changed");
}

static PlbListItem *
add_item (GPtrArray *items, const char *key, const char *title, const char *subtitle)
{
  PlbListItem *item = g_object_new (PLB_TYPE_LIST_ITEM, NULL);

  item->key = g_strdup (key);
  item->title = g_strdup (title);
  item->subtitle = g_strdup (subtitle);
  g_ptr_array_add (items, item);
  return item;
}

/* Returns: a negative number for a recent app, the lowest for the latest */
static int
rank (PlbApp *app, const char *const *recent)
{
  for (int i = 0; recent != NULL && recent[i] != NULL; i++)
    if (g_str_equal (recent[i], plb_app_get_package (app)))
      return i - G_MAXINT16;
  return (plb_app_is_system (app) ? 2 : 0)
         + (plb_app_is_debuggable (app) || plb_app_is_profileable (app) ? 0 : 1);
}

static int
compare_apps (gconstpointer a, gconstpointer b, gpointer recent)
{
  return rank (*(PlbApp **) a, recent) - rank (*(PlbApp **) b, recent);
}

GPtrArray *
plb_listing_of_apps (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  const char *const *recent = words + 1;
  g_autoptr (GPtrArray) apps
      = plb_android_list_apps (device, (int) g_ascii_strtoll (words[0], NULL, 10), cancellable, error);
  GPtrArray *items;

  if (apps == NULL)
    return NULL;

  g_ptr_array_sort_with_data (apps, compare_apps, (gpointer) recent);
  items = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];
      const char *package = plb_app_get_package (app);
      const char *activity = plb_app_get_activity (app);
      const char *slash = activity != NULL ? strchr (activity, '/') : NULL;
      PlbListItem *item
          = add_item (items, package, package, slash != NULL ? slash + 1 : _ ("No launch activity"));

      item->app = g_object_ref (app);
      if (plb_app_is_debuggable (app) || plb_app_is_profileable (app))
        item->badge = g_strdup (plb_app_is_debuggable (app) ? _ ("Debuggable") : _ ("Profileable"));
      item->awaits_title = activity != NULL || !plb_app_is_system (app);
      item->is_extra = plb_app_is_system (app) && rank (app, recent) >= 0;
    }
  return items;
}

GPtrArray *
plb_listing_of_labels (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  return plb_android_read_labels (device, (int) g_ascii_strtoll (words[0], NULL, 10), words + 1, cancellable,
                                  error);
}

GPtrArray *
plb_listing_of_processes (PlbDevice *device, const char *const *unused, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (GPtrArray) processes = plb_device_list_processes (device, cancellable, error);
  GPtrArray *items;

  if (processes == NULL)
    return NULL;

  items = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < processes->len; i++)
    {
      const PlbProcessInfo *process = processes->pdata[i];
      g_autofree char *pid = g_strdup_printf ("%d", process->pid);
      PlbListItem *item = add_item (items, pid, process->name, process->command);

      item->badge = g_steal_pointer (&pid);
      item->is_extra = !process->is_own;
    }
  return items;
}

GPtrArray *
plb_listing_of_folder (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) files = plb_device_list_folder (device, words[0], cancellable, error);
  GPtrArray *items;

  if (files == NULL)
    return NULL;

  items = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < files->len; i++)
    {
      const PlbFileInfo *file = files->pdata[i];
      PlbListItem *item = add_item (items, file->name, file->name, NULL);

      item->is_folder = file->is_folder;
      item->is_extra = file->name[0] == '.' || !(file->is_folder || file->is_executable);
      item->icon = file->is_folder       ? "folder-symbolic"
                   : file->is_executable ? "application-x-executable-symbolic"
                                         : "text-x-generic-symbolic";
    }
  return items;
}
