#include "device/monitor.h"

#include "device/device-private.h"
#include "device/saved.h"
#include "device/watchers.h"

/* The part of the list that one watcher fills. */
typedef struct
{
  PlbDeviceMonitor *monitor;
  PlbDevice *origin; /* what it was started for */
  GCancellable *watcher;
  GPtrArray *devices;
  gboolean is_wanted;
} Part;

struct _PlbDeviceMonitor
{
  GObject parent_instance;
  GPtrArray *devices;
  char *adb_problem;
  char *saved_problem;
  gboolean settled;

  PlbDevice *local;
  GCancellable *watcher;
  GPtrArray *attached;
  GPtrArray *saved;         /* a device that is not opened for each */
  GFileMonitor *saved_file; /* nullable */
  GPtrArray *parts;
};

enum
{
  PROP_ADB_PROBLEM = 1,
  PROP_SAVED_PROBLEM,
  PROP_SETTLED,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static GType
get_item_type (GListModel *model)
{
  return PLB_TYPE_DEVICE;
}

static guint
get_n_items (GListModel *model)
{
  return PLB_DEVICE_MONITOR (model)->devices->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *devices = PLB_DEVICE_MONITOR (model)->devices;

  return position < devices->len ? g_object_ref (devices->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbDeviceMonitor, plb_device_monitor, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void rebuild (PlbDeviceMonitor *self);

static void
part_free (gpointer data)
{
  Part *part = data;

  g_cancellable_cancel (part->watcher);
  g_object_unref (part->watcher);
  g_clear_object (&part->origin);
  g_ptr_array_unref (part->devices);
  g_free (part);
}

static void
on_part_sighted (const PlbSighting *sighting, gpointer user_data)
{
  Part *part = user_data;

  g_ptr_array_unref (part->devices);
  part->devices = g_ptr_array_ref (sighting->devices);
  rebuild (part->monitor);
}

/* A part is started afresh when its origin is no longer the same, as after a replug. One for the agent
 * server on @origin has no @id. */
static Part *
ensure_part (PlbDeviceMonitor *self, const char *id, PlbDevice *origin)
{
  for (guint i = 0; i < self->parts->len; i++)
    {
      Part *part = self->parts->pdata[i];

      if (plb_device_equal (part->origin, origin))
        {
          part->is_wanted = TRUE;
          return part;
        }
    }

  Part *part = g_new (Part, 1);
  *part = (Part){ self, g_object_ref (origin), NULL, g_ptr_array_new_with_free_func (g_object_unref), TRUE };
  if (id != NULL)
    g_ptr_array_add (part->devices, g_object_ref (origin));
  part->watcher = id != NULL ? plb_watch_route (id, on_part_sighted, part)
                             : plb_watch_carrier (origin, on_part_sighted, part);
  g_ptr_array_add (self->parts, part);
  return part;
}

/* Devices that did not change keep their objects. */
static void
add_devices (PlbDeviceMonitor *self, GPtrArray *list, gpointer *devices, guint n_devices)
{
  for (guint i = 0; i < n_devices; i++)
    {
      PlbDevice *device = devices[i];
      guint old;

      if (g_ptr_array_find_with_equal_func (self->devices, device, (GEqualFunc) plb_device_equal, &old))
        device = self->devices->pdata[old];
      g_ptr_array_add (list, g_object_ref (device));
      if (plb_device_speaks_adb (device) && plb_device_get_state (device) == PLB_DEVICE_READY)
        {
          GPtrArray *served = ensure_part (self, NULL, device)->devices;

          add_devices (self, list, served->pdata, served->len);
        }
    }
}

static void
add_route (PlbDeviceMonitor *self, GPtrArray *list, PlbDevice *unopened)
{
  GPtrArray *devices = ensure_part (self, plb_device_get_id (unopened), unopened)->devices;

  add_devices (self, list, devices->pdata, devices->len);
}

/* Takes @fresh. One signal covers the run that changed. */
static void
replace_devices (PlbDeviceMonitor *self, GPtrArray *fresh)
{
  g_autoptr (GPtrArray) old = self->devices;
  guint n_shared = MIN (old->len, fresh->len);
  guint start = 0;
  guint n_after = 0;

  self->devices = fresh;
  while (start < n_shared && old->pdata[start] == fresh->pdata[start])
    start++;
  while (start + n_after < n_shared
         && old->pdata[old->len - 1 - n_after] == fresh->pdata[fresh->len - 1 - n_after])
    n_after++;
  if (start + n_after < MAX (old->len, fresh->len))
    g_list_model_items_changed (G_LIST_MODEL (self), start, old->len - start - n_after,
                                fresh->len - start - n_after);
}

static void
rebuild (PlbDeviceMonitor *self)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < self->parts->len; i++)
    ((Part *) self->parts->pdata[i])->is_wanted = FALSE;
  for (guint i = 0; i < self->attached->len; i++)
    if (plb_device_speaks_adb (self->attached->pdata[i]))
      add_devices (self, list, self->attached->pdata + i, 1);
    else
      add_route (self, list, self->attached->pdata[i]);
  for (guint i = 0; i < self->saved->len; i++)
    add_route (self, list, self->saved->pdata[i]);
  g_ptr_array_add (list, g_object_ref (self->local));

  for (guint i = self->parts->len; i-- > 0;)
    if (!((Part *) self->parts->pdata[i])->is_wanted)
      g_ptr_array_remove_index (self->parts, i);
  replace_devices (self, list);
}

static void
on_attached (const PlbSighting *sighting, gpointer user_data)
{
  g_autoptr (PlbDeviceMonitor) self = g_object_ref (user_data);

  g_object_freeze_notify (G_OBJECT (self));
  if (g_strcmp0 (self->adb_problem, sighting->problem) != 0)
    {
      g_free (self->adb_problem);
      self->adb_problem = g_strdup (sighting->problem);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ADB_PROBLEM]);
    }
  g_ptr_array_unref (self->attached);
  self->attached = g_ptr_array_ref (sighting->devices);
  rebuild (self);
  if (!self->settled)
    {
      self->settled = TRUE;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SETTLED]);
    }
  g_object_thaw_notify (G_OBJECT (self));
}

static void
read_saved (PlbDeviceMonitor *self)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) ids = plb_saved_list (&error);

  g_free (self->saved_problem);
  self->saved_problem = error != NULL ? g_strdup (error->message) : NULL;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SAVED_PROBLEM]);
  g_ptr_array_set_size (self->saved, 0);
  for (char **id = ids; *id != NULL; id++)
    {
      PlbDevice *unopened = plb_absent_device_new (*id, NULL, "connecting", NULL);
      g_autofree char *token = plb_saved_dup_token (*id);

      plb_device_set_incarnation (unopened, token != NULL ? g_str_hash (token) : 0);
      g_ptr_array_add (self->saved, unopened);
    }
  rebuild (self);
}

void
plb_device_monitor_retry (PlbDeviceMonitor *self, const char *id)
{
  for (guint i = self->parts->len; i-- > 0;)
    {
      GPtrArray *devices = ((Part *) self->parts->pdata[i])->devices;

      if (devices->len == 1 && plb_device_is_absent (devices->pdata[0])
          && g_strcmp0 (plb_device_get_id (devices->pdata[0]), id) == 0)
        g_ptr_array_remove_index (self->parts, i);
    }
  read_saved (self);
}

static void
plb_device_monitor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  PlbDeviceMonitor *self = PLB_DEVICE_MONITOR (object);

  if (id == PROP_ADB_PROBLEM)
    g_value_set_string (value, self->adb_problem);
  else if (id == PROP_SAVED_PROBLEM)
    g_value_set_string (value, self->saved_problem);
  else if (id == PROP_SETTLED)
    g_value_set_boolean (value, self->settled);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
plb_device_monitor_finalize (GObject *object)
{
  PlbDeviceMonitor *self = PLB_DEVICE_MONITOR (object);

  g_cancellable_cancel (self->watcher);
  g_object_unref (self->watcher);
  if (self->saved_file != NULL)
    g_file_monitor_cancel (self->saved_file);
  g_clear_object (&self->saved_file);
  g_ptr_array_unref (self->parts);
  g_ptr_array_unref (self->attached);
  g_ptr_array_unref (self->saved);
  g_object_unref (self->local);
  g_ptr_array_unref (self->devices);
  g_free (self->adb_problem);
  g_free (self->saved_problem);
  G_OBJECT_CLASS (plb_device_monitor_parent_class)->finalize (object);
}

static void
plb_device_monitor_class_init (PlbDeviceMonitorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = plb_device_monitor_get_property;
  object_class->finalize = plb_device_monitor_finalize;
  properties[PROP_ADB_PROBLEM] = g_param_spec_string ("adb-problem", NULL, NULL, NULL, flags);
  properties[PROP_SAVED_PROBLEM] = g_param_spec_string ("saved-problem", NULL, NULL, NULL, flags);
  properties[PROP_SETTLED] = g_param_spec_boolean ("settled", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
plb_device_monitor_init (PlbDeviceMonitor *self)
{
  g_autofree char *path = plb_saved_dup_path ();
  g_autoptr (GFile) file = g_file_new_for_path (path);

  self->local = plb_local_device_new ();
  self->devices = g_ptr_array_new ();
  self->attached = g_ptr_array_new ();
  self->saved = g_ptr_array_new_with_free_func (g_object_unref);
  self->parts = g_ptr_array_new_with_free_func (part_free);
  self->watcher = plb_watch_attached (on_attached, self);
  self->saved_file = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->saved_file != NULL)
    g_signal_connect_object (self->saved_file, "changed", G_CALLBACK (read_saved), self, G_CONNECT_SWAPPED);
  read_saved (self);
}

PlbDeviceMonitor *
plb_device_monitor_new (void)
{
  return g_object_new (PLB_TYPE_DEVICE_MONITOR, NULL);
}

const char *
plb_device_monitor_get_adb_problem (PlbDeviceMonitor *self)
{
  return self->adb_problem;
}

const char *
plb_device_monitor_get_saved_problem (PlbDeviceMonitor *self)
{
  return self->saved_problem;
}

gboolean
plb_device_monitor_is_settled (PlbDeviceMonitor *self)
{
  return self->settled;
}
