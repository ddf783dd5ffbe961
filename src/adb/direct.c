#include "config.h"

#include "adb/direct.h"

#include <glib/gi18n.h>

#include "adb/transport.h"
#include "adb/usb.h"

/* Only one program can hold a USB interface, while adbd takes any number of connections. */
#define USB_IDLE_MS 1500
#define TCP_IDLE_MS 60000
#define CANCEL_POLL_US (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  PlbAdbTransport *transport; /* nullable */
  char *model;
  gboolean is_dialling;
  gboolean awaits_user;
  const PlbAdbConsent *consent; /* the dialler's */
} Line;

static GMutex lock;
static GCond changed;
static GHashTable *lines;

/* With the lock. */
static Line *
get_line (const PlbAdbTarget *target)
{
  g_autofree char *key = g_strdup_printf ("%d %s", target->route, target->serial);

  if (lines == NULL)
    lines = g_hash_table_new (g_str_hash, g_str_equal);

  Line *line = g_hash_table_lookup (lines, key);
  if (line == NULL)
    g_hash_table_insert (lines, g_steal_pointer (&key), line = g_new0 (Line, 1));
  return line;
}

static void
on_waiting (gpointer data)
{
  Line *line = data;

  g_mutex_lock (&lock);
  line->awaits_user = TRUE;
  g_mutex_unlock (&lock);
  if (line->consent->on_waiting != NULL)
    line->consent->on_waiting (line->consent->user_data);
}

/* Lets go of the lock meanwhile. */
static gboolean
dial (Line *line, const PlbAdbTarget *target, const PlbAdbConsent *consent, GCancellable *cancellable,
      GError **error)
{
  gboolean is_usb = target->route == PLB_ADB_ROUTE_USB;
  PlbAdbConsent relay = { consent->patience_ms, on_waiting, line };
  PlbAdbBanner banner = { 0 };

  line->is_dialling = TRUE;
  line->consent = consent;
  g_mutex_unlock (&lock);

  PlbAdbWire *wire = (is_usb ? plb_adb_usb_dial : plb_adb_tcp_dial) (target->serial, cancellable, error);
  if (wire != NULL && !plb_adb_shake_hands (wire, target->serial, &relay, &banner, cancellable, error))
    {
      wire->free (wire);
      wire = NULL;
    }

  g_mutex_lock (&lock);
  g_clear_pointer (&line->transport, plb_adb_transport_unref);
  g_free (line->model);
  *line = (Line){ .model = banner.model };
  if (wire != NULL)
    line->transport = plb_adb_transport_new (wire, banner.max_payload, is_usb ? USB_IDLE_MS : TCP_IDLE_MS);
  g_cond_broadcast (&changed);
  return wire != NULL;
}

/* Waits for another thread that is dialling. */
static gboolean
await_turn (Line *line, const char *name, const PlbAdbConsent *consent, GCancellable *cancellable,
            GError **error)
{
  gint64 deadline_us = g_get_monotonic_time () + consent->patience_ms * G_TIME_SPAN_MILLISECOND;

  while (line->is_dialling && !g_cancellable_is_cancelled (cancellable))
    {
      if (line->awaits_user && g_get_monotonic_time () >= deadline_us)
        {
          g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_UNAUTHORIZED,
                       _ ("%s asks whether to allow debugging. Tap Allow, with “Always allow” ticked."),
                       name);
          return FALSE;
        }
      g_cond_wait_until (&changed, &lock, g_get_monotonic_time () + CANCEL_POLL_US);
    }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static PlbAdbTransport *
ref_transport (const PlbAdbTarget *target, const PlbAdbConsent *consent, char **out_model,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Line *line = get_line (target);

  if (!await_turn (line, target->serial, consent, cancellable, error)
      || ((line->transport == NULL || !plb_adb_transport_keep (line->transport))
          && !dial (line, target, consent, cancellable, error)))
    return NULL;
  if (out_model != NULL)
    *out_model = g_strdup (line->model);
  return plb_adb_transport_ref (line->transport);
}

gboolean
plb_adb_direct_reach (const PlbAdbTarget *target, const PlbAdbConsent *consent, char **out_model,
                      GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbAdbTransport) transport = ref_transport (target, consent, out_model, cancellable, error);

  return transport != NULL;
}

GSocket *
plb_adb_direct_open (const PlbAdbTarget *target, const char *service, GCancellable *cancellable,
                     GError **error)
{
  /* A device that was allowed only once asks again at each connection. */
  PlbAdbConsent consent = { target->is_discreet ? 0 : PLB_ADB_TIMEOUT_MS };
  g_autoptr (PlbAdbTransport) transport = ref_transport (target, &consent, NULL, cancellable, error);

  return transport != NULL ? plb_adb_transport_open (transport, service, cancellable, error) : NULL;
}

char *
plb_adb_direct_dup_fault (const PlbAdbTarget *target)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Line *line = get_line (target);

  return line->transport != NULL ? plb_adb_transport_dup_fault (line->transport) : NULL;
}
