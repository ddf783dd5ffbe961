#include "device/watchers.h"

#include "device/pause.h"
#include "device/routes.h"

#define RETRY_MS 500
/* Whoever stopped a server may be about to start their own, so ours starts only after this many retries. */
#define RETRIES_PER_START 20
#define FIRST_PAUSE_MS 2000
#define LONGEST_PAUSE_MS 60000
#define RECHECK_MS 5000
#define KNOCK_MS 3000
/* A knock holds the interface for a moment. */
#define USB_KNOCK_MS 15000

typedef struct
{
  GMainContext *context;
  GCancellable *cancellable;
  PlbSightingFunc func;
  gpointer user_data;
  char *id;
  PlbDevice *carrier;
  guint n_retries;
} Watcher;

typedef struct
{
  PlbSighting sighting;
  Watcher *watcher;
} Letter;

static void
watcher_clear (gpointer data)
{
  Watcher *self = data;

  g_main_context_unref (self->context);
  g_object_unref (self->cancellable);
  g_clear_object (&self->carrier);
  g_free (self->id);
}

static void
watcher_unref (Watcher *self)
{
  g_atomic_rc_box_release_full (self, watcher_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Watcher, watcher_unref)

static gboolean
deliver (gpointer data)
{
  const Letter *letter = data;

  if (!g_cancellable_is_cancelled (letter->watcher->cancellable))
    letter->watcher->func (&letter->sighting, letter->watcher->user_data);
  return G_SOURCE_REMOVE;
}

static void
letter_free (gpointer data)
{
  Letter *letter = data;

  g_ptr_array_unref (letter->sighting.devices);
  g_free (letter->sighting.problem);
  watcher_unref (letter->watcher);
  g_free (letter);
}

/* Takes @devices. */
static void
post (Watcher *self, GPtrArray *devices, const char *problem)
{
  g_autoptr (GSource) idle = g_idle_source_new ();
  Letter letter = { { devices, g_strdup (problem) }, g_atomic_rc_box_acquire (self) };

  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_set_callback (idle, deliver, g_memdup2 (&letter, sizeof letter), letter_free);
  g_source_attach (idle, self->context);
}

/* @device: (nullable) */
static void
post_one (PlbDevice *device, gpointer self)
{
  GPtrArray *devices = g_ptr_array_new_with_free_func (g_object_unref);

  if (device != NULL)
    g_ptr_array_add (devices, g_object_ref (device));
  post (self, devices, NULL);
}

static void
on_listing (GPtrArray *entries, gpointer user_data)
{
  Watcher *self = user_data;

  self->n_retries = 0;
  post (self, plb_adb_devices_new (NULL, entries), NULL);
}

static gpointer
watch_attached (gpointer data)
{
  g_autoptr (Watcher) self = data;
  g_autofree char *start_failure = NULL;

  do
    {
      gboolean may_start = self->n_retries % RETRIES_PER_START == 0;
      g_autoptr (GError) error = NULL;

      plb_adb_track_devices (NULL, may_start, on_listing, self, self->cancellable, &error);
      /* Between attempts to start a server, why it would not start says more than that there is none. */
      if (may_start || self->n_retries == 0)
        g_clear_pointer (&start_failure, g_free);
      if (may_start && g_error_matches (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED))
        start_failure = g_strdup (error->message);

      gboolean has_usb = plb_usb_is_ours (
          start_failure != NULL ? &(GError){ PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER } : error);
      post (self, has_usb ? plb_usb_devices_new () : g_ptr_array_new (),
            start_failure != NULL ? start_failure
            : has_usb             ? NULL
                                  : error->message);
      self->n_retries++;
    }
  while (plb_pause (RETRY_MS, self->cancellable));
  return NULL;
}

/* A login that was refused is not tried again, since that could get the user banned. Nor is one that
 * worked, which would disturb a board that is being measured. */
static int
choose_pause (Watcher *self, PlbDevice *device, const GError *error)
{
  gboolean is_ready = plb_device_get_state (device) == PLB_DEVICE_READY;
  int pause_ms = FIRST_PAUSE_MS << MIN (self->n_retries, 8);

  self->n_retries = is_ready ? 0 : self->n_retries + 1;
  if (g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED)
      || (is_ready && (g_str_has_prefix (self->id, "usb:") || g_str_has_prefix (self->id, "ssh:"))))
    return -1;
  if (error != NULL)
    return MIN (pause_ms, LONGEST_PAUSE_MS);
  return is_ready ? RECHECK_MS : FIRST_PAUSE_MS;
}

static gpointer
watch_route (gpointer data)
{
  g_autoptr (Watcher) self = data;
  PlbReach reach = { NULL, post_one, self };
  int pause_ms;

  do
    {
      g_autoptr (GError) error = NULL;
      GPtrArray *devices = plb_route_list (self->id, &reach, self->cancellable, &error);

      pause_ms = choose_pause (self, devices->pdata[0], error);
      post (self, devices, NULL);
    }
  while (plb_pause (pause_ms, self->cancellable));
  return NULL;
}

static gpointer
watch_carrier (gpointer data)
{
  g_autoptr (Watcher) self = data;
  gboolean is_usb = plb_device_get_adb_target (self->carrier)->route == PLB_ADB_ROUTE_USB;
  g_autoptr (PlbDevice) served = NULL;

  for (int pause_ms = RETRY_MS; plb_pause (pause_ms, self->cancellable);)
    {
      if (served != NULL && !plb_served_device_check (served, self->cancellable))
        g_clear_object (&served);
      if (served == NULL)
        served = plb_served_device_discover (self->carrier, self->cancellable, NULL);
      post_one (served, self);
      pause_ms = is_usb ? USB_KNOCK_MS : served != NULL ? RECHECK_MS : KNOCK_MS;
    }
  return NULL;
}

static GCancellable *
start (GThreadFunc run, Watcher wish)
{
  wish.context = g_main_context_ref_thread_default ();
  wish.cancellable = g_cancellable_new ();
  g_object_ref (wish.cancellable);
  g_thread_unref (g_thread_new ("plb-devices", run, g_atomic_rc_box_dup (sizeof wish, &wish)));
  return wish.cancellable;
}

GCancellable *
plb_watch_attached (PlbSightingFunc func, gpointer user_data)
{
  return start (watch_attached, (Watcher){ .func = func, .user_data = user_data });
}

GCancellable *
plb_watch_route (const char *id, PlbSightingFunc func, gpointer user_data)
{
  return start (watch_route, (Watcher){ .func = func, .user_data = user_data, .id = g_strdup (id) });
}

GCancellable *
plb_watch_carrier (PlbDevice *carrier, PlbSightingFunc func, gpointer user_data)
{
  return start (watch_carrier,
                (Watcher){ .func = func, .user_data = user_data, .carrier = g_object_ref (carrier) });
}
