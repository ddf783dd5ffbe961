#include "device/monitor.h"

#include "device/device-private.h"

#define RETRY_MS 500
/* Whoever stopped a server may be about to start their own, so ours starts only after this many retries. */
#define RETRIES_PER_START 20

struct _PlbDeviceMonitor
{
  GObject parent_instance;
  GPtrArray *devices; /* this computer is the last */
  char *adb_problem;
  gboolean settled;
  GCancellable *cancellable;
};

/* The tracking thread's own. It may outlive the monitor, which therefore never waits for it. */
typedef struct
{
  GMainContext *context;
  GCancellable *cancellable;
  PlbDeviceMonitor *monitor; /* for the monitor's thread, and only until the cancellable is cancelled */
  guint n_retries;
} Tracker;

typedef struct
{
  GCancellable *cancellable;
  PlbDeviceMonitor *monitor;
  GPtrArray *devices;
  char *problem;
} Update;

enum
{
  PROP_ADB_PROBLEM = 1,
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

/* Devices that did not change keep their objects, and one signal covers the run that did. */
static void
replace_adb_devices (PlbDeviceMonitor *self, GPtrArray *fresh)
{
  g_autoptr (GPtrArray) old = self->devices;
  guint n_old = old->len - 1;
  guint start = 0;
  guint n_after = 0;

  self->devices = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < fresh->len; i++)
    {
      PlbDevice *device = fresh->pdata[i];

      for (guint j = 0; j < n_old; j++)
        if (plb_adb_device_equal (old->pdata[j], device))
          device = old->pdata[j];
      g_ptr_array_add (self->devices, g_object_ref (device));
    }
  g_ptr_array_add (self->devices, g_object_ref (old->pdata[n_old]));

  while (start < MIN (n_old, fresh->len) && old->pdata[start] == self->devices->pdata[start])
    start++;
  while (start + n_after < MIN (n_old, fresh->len)
         && old->pdata[n_old - 1 - n_after] == self->devices->pdata[fresh->len - 1 - n_after])
    n_after++;
  if (start + n_after < MAX (n_old, fresh->len))
    g_list_model_items_changed (G_LIST_MODEL (self), start, n_old - start - n_after,
                                fresh->len - start - n_after);
}

static gboolean
apply_update (gpointer data)
{
  Update *update = data;
  g_autoptr (PlbDeviceMonitor) self = NULL;

  if (g_cancellable_is_cancelled (update->cancellable))
    return G_SOURCE_REMOVE;

  self = g_object_ref (update->monitor);
  g_object_freeze_notify (G_OBJECT (self));
  if (g_strcmp0 (self->adb_problem, update->problem) != 0)
    {
      g_free (self->adb_problem);
      self->adb_problem = g_steal_pointer (&update->problem);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ADB_PROBLEM]);
    }
  replace_adb_devices (self, update->devices);
  if (!self->settled)
    {
      self->settled = TRUE;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SETTLED]);
    }
  g_object_thaw_notify (G_OBJECT (self));
  return G_SOURCE_REMOVE;
}

static void
update_free (gpointer data)
{
  Update *update = data;

  g_object_unref (update->cancellable);
  g_ptr_array_unref (update->devices);
  g_free (update->problem);
  g_free (update);
}

/* Takes @devices. */
static void
post_update (Tracker *tracker, GPtrArray *devices, const char *problem)
{
  g_autoptr (GSource) idle = g_idle_source_new ();
  Update *update = g_new (Update, 1);

  *update = (Update){ g_object_ref (tracker->cancellable), tracker->monitor, devices, g_strdup (problem) };
  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_set_callback (idle, apply_update, update, update_free);
  g_source_attach (idle, tracker->context);
}

static void
on_listing (GPtrArray *entries, gpointer user_data)
{
  Tracker *tracker = user_data;

  tracker->n_retries = 0;
  post_update (tracker, plb_adb_devices_new (entries), NULL);
}

static void
pause_unless_cancelled (GCancellable *cancellable)
{
  GPollFD fd = { -1 };
  gboolean is_cancellable = g_cancellable_make_pollfd (cancellable, &fd);

  g_poll (&fd, 1, RETRY_MS);
  if (is_cancellable)
    g_cancellable_release_fd (cancellable);
}

static gpointer
track (gpointer data)
{
  g_autofree Tracker *tracker = data;

  while (!g_cancellable_is_cancelled (tracker->cancellable))
    {
      gboolean may_start = tracker->n_retries % RETRIES_PER_START == 0;
      g_autoptr (GError) error = NULL;

      plb_adb_track_devices (may_start, on_listing, tracker, tracker->cancellable, &error);
      /* Between attempts to start a server, why it would not start says more than that there is none. */
      if (may_start || tracker->n_retries == 0
          || !g_error_matches (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER))
        post_update (tracker, g_ptr_array_new (), error->message);
      tracker->n_retries++;
      pause_unless_cancelled (tracker->cancellable);
    }

  g_main_context_unref (tracker->context);
  g_object_unref (tracker->cancellable);
  return NULL;
}

static void
plb_device_monitor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  PlbDeviceMonitor *self = PLB_DEVICE_MONITOR (object);

  if (id == PROP_ADB_PROBLEM)
    g_value_set_string (value, self->adb_problem);
  else if (id == PROP_SETTLED)
    g_value_set_boolean (value, self->settled);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
plb_device_monitor_finalize (GObject *object)
{
  PlbDeviceMonitor *self = PLB_DEVICE_MONITOR (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_ptr_array_unref (self->devices);
  g_free (self->adb_problem);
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
  properties[PROP_SETTLED] = g_param_spec_boolean ("settled", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
plb_device_monitor_init (PlbDeviceMonitor *self)
{
  Tracker *tracker = g_new (Tracker, 1);

  self->cancellable = g_cancellable_new ();
  self->devices = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (self->devices, plb_local_device_new ());

  *tracker = (Tracker){ g_main_context_ref_thread_default (), g_object_ref (self->cancellable), self };
  g_thread_unref (g_thread_new ("plb-devices", track, tracker));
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

gboolean
plb_device_monitor_is_settled (PlbDeviceMonitor *self)
{
  return self->settled;
}
