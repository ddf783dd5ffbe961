#include "config.h"

#include "adb/handshake.h"

#include <glib/gi18n.h>

#include "adb/packet.h"

#define VERSION 0x01000001
#define TLS_VERSION 0x01000000
#define MIN_PAYLOAD 4096
#define BANNER "host::features=shell_v2,cmd"
#define STEP_US (PLB_ADB_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND)
#define WHOLE_US (8 * G_USEC_PER_SEC)

enum
{
  AUTH_TOKEN = 1,
  AUTH_SIGNATURE,
  AUTH_PUBLIC_KEY,
};

typedef enum
{
  STEP_GREETING,
  STEP_SIGNATURE,
  STEP_CONSENT,
  STEP_TLS,
} Step;

typedef struct
{
  PlbAdbWire *wire;
  const PlbAdbConsent *consent;
  GCancellable *cancellable;
  GPtrArray *keys; /* read when a device first asks for one */
  guint n_signed;
  Step step;
  gint64 end_us;
} Handshake;

static gboolean
say (Handshake *self, PlbAdbPacket packet, GError **error)
{
  return plb_adb_packet_send (self->wire, packet, self->cancellable, error);
}

static gint64
get_deadline (const Handshake *self)
{
  return self->step == STEP_CONSENT ? self->end_us : MIN (self->end_us, g_get_monotonic_time () + STEP_US);
}

static gboolean
fail_out_of_turn (GError **error)
{
  g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL, _ ("a packet came out of turn"));
  return FALSE;
}

static gboolean
ask_user (Handshake *self, GError **error)
{
  g_autofree char *key = plb_adb_key_dup_public (self->keys->pdata[0]);

  self->step = STEP_CONSENT;
  if (self->consent->patience_ms == 0)
    return plb_adb_fail_timed_out (error);
  if (!say (self, (PlbAdbPacket){ PLB_ADB_AUTH, AUTH_PUBLIC_KEY, 0, strlen (key) + 1, (guint8 *) key },
            error))
    return FALSE;
  self->end_us = g_get_monotonic_time () + self->consent->patience_ms * G_TIME_SPAN_MILLISECOND;
  if (self->consent->on_waiting != NULL)
    self->consent->on_waiting (self->consent->user_data);
  return TRUE;
}

static gboolean
answer_token (Handshake *self, const PlbAdbPacket *packet, GError **error)
{
  guint8 signature[PLB_ADB_SIGNATURE_SIZE];

  if (packet->arg0 != AUTH_TOKEN || packet->size != PLB_ADB_TOKEN_SIZE || self->step == STEP_TLS)
    return fail_out_of_turn (error);
  if (self->step == STEP_CONSENT)
    return TRUE;
  if (self->n_signed == self->keys->len)
    return ask_user (self, error);

  self->step = STEP_SIGNATURE;
  if (plb_adb_key_sign (self->keys->pdata[self->n_signed++], packet->payload, signature))
    return say (self, (PlbAdbPacket){ PLB_ADB_AUTH, AUTH_SIGNATURE, 0, sizeof signature, signature }, error);
  g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                       _ ("This system’s OpenSSL will not sign with SHA-1, as adb must. Install adb."));
  return FALSE;
}

static gboolean
start_tls (Handshake *self, GError **error)
{
  if (self->wire->secure == NULL || self->step != STEP_GREETING)
    return fail_out_of_turn (error);
  self->step = STEP_TLS;
  return say (self, (PlbAdbPacket){ PLB_ADB_STLS, TLS_VERSION }, error)
         && self->wire->secure (self->wire, self->keys->pdata[0], get_deadline (self), self->cancellable,
                                error);
}

/* "device::ro.product.model=Pixel 8;features=…" */
static gboolean
take_banner (const PlbAdbPacket *packet, PlbAdbBanner *out, GError **error)
{
  g_autofree char *text = g_strndup ((const char *) packet->payload, packet->size);
  const char *properties = strstr (text, "::");
  g_auto (GStrv) pairs = g_strsplit (properties != NULL ? properties + 2 : "", ";", -1);
  const char *model = g_environ_getenv (pairs, "ro.product.model");

  if (packet->arg1 < MIN_PAYLOAD)
    return fail_out_of_turn (error);
  if (!g_str_has_prefix (text, "device:"))
    {
      g_set_error_literal (
          error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
          _ ("The device is in recovery or another mode. Restart it into its normal system."));
      return FALSE;
    }
  out->max_payload = MIN (packet->arg1, PLB_ADB_MAX_PAYLOAD);
  out->model = model != NULL && *model != '\0' ? g_utf8_make_valid (model, -1) : NULL;
  return TRUE;
}

static gboolean
converse (Handshake *self, PlbAdbBanner *out, GError **error)
{
  g_autofree guint8 *room = g_malloc (PLB_ADB_MAX_PAYLOAD);
  gboolean ok = say (
      self, (PlbAdbPacket){ PLB_ADB_CNXN, VERSION, PLB_ADB_MAX_PAYLOAD, strlen (BANNER), (guint8 *) BANNER },
      error);

  while (ok)
    {
      gboolean may_skip = self->wire->has_leftovers;
      g_autoptr (GError) cause = NULL;
      PlbAdbPacket packet;

      if (g_get_monotonic_time () > self->end_us)
        return plb_adb_fail_timed_out (error);
      if (!plb_adb_packet_receive (self->wire, &packet, room, get_deadline (self), self->cancellable, &cause))
        {
          if (!(ok = may_skip && g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL)))
            g_propagate_error (error, g_steal_pointer (&cause));
        }
      else if (packet.command == PLB_ADB_CNXN)
        return take_banner (&packet, out, error);
      else if (packet.command != PLB_ADB_AUTH && packet.command != PLB_ADB_STLS)
        ok = may_skip || fail_out_of_turn (error);
      else if (self->keys == NULL && (self->keys = plb_adb_keys_load_own (error)) == NULL)
        return FALSE;
      else
        ok = packet.command == PLB_ADB_AUTH ? answer_token (self, &packet, error) : start_tls (self, error);
    }
  return FALSE;
}

static void
explain (Step step, const char *name, const GError *cause, GError **error)
{
  static const char *const steps[] = {
    [STEP_GREETING] = N_ ("at adb’s greeting"),
    [STEP_SIGNATURE] = N_ ("while it checked this computer’s key"),
    [STEP_CONSENT] = N_ ("while it asked whether to allow debugging"),
    [STEP_TLS] = N_ ("during the TLS handshake"),
  };

  if (cause->domain != PLB_ADB_ERROR || cause->code == PLB_ADB_ERROR_FAILED)
    g_propagate_error (error, g_error_copy (cause));
  else if (step == STEP_CONSENT && cause->code == PLB_ADB_ERROR_TIMED_OUT)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_UNAUTHORIZED,
                 _ ("%s has not allowed this computer. Unlock it, try again, and tap Allow with “Always "
                    "allow” ticked."),
                 name);
  else if (cause->code == PLB_ADB_ERROR_UNAUTHORIZED)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                 _ ("%s is not paired with this computer. Pair it by code, with Add Device or “plumbline-cli "
                    "pair”."),
                 name);
  else if (cause->code == PLB_ADB_ERROR_PROTOCOL)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                 /* Translators: a device, and a clause such as "a packet is oversized". */
                 _ ("%s does not speak adb’s protocol: %s. Check the port; the one for pairing is another."),
                 name, cause->message);
  else
    g_set_error (
        error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
        /* Translators: a device, and a phrase such as "at adb’s greeting". */
        cause->code == PLB_ADB_ERROR_TIMED_OUT
            ? _ ("%s did not answer %s. Check the port or the cable, or turn debugging off and on.")
            : _ ("%s closed the connection %s. Check the port or the cable, and that it is paired if it "
                 "uses wireless debugging."),
        name, _ (steps[step]));
}

gboolean
plb_adb_shake_hands (PlbAdbWire *wire, const char *name, const PlbAdbConsent *consent, PlbAdbBanner *out,
                     GCancellable *cancellable, GError **error)
{
  Handshake self = { wire, consent, cancellable, .end_us = g_get_monotonic_time () + WHOLE_US };
  g_autoptr (GError) cause = NULL;
  gboolean ok = converse (&self, out, &cause);

  g_clear_pointer (&self.keys, g_ptr_array_unref);
  if (!ok)
    explain (self.step, name, cause, error);
  return ok;
}
