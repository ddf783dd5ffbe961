/* A device that runs the agent as a server. Each command has a connection of its own. */

#include "config.h"

#include <glib/gi18n.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "device/command.h"
#include "device/routes.h"
#include "device/saved.h"
#include "format/serving.h"

#define HANDSHAKE_US (PLB_ADB_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND)
#define TICKET_TIMEOUT_S 5

#define fail_token(error, ...)                                                                               \
  (g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_TOKEN, __VA_ARGS__), FALSE)

#define PLB_TYPE_SERVED_DEVICE (plb_served_device_get_type ())
G_DECLARE_FINAL_TYPE (PlbServedDevice, plb_served_device, PLB, SERVED_DEVICE, PlbDevice)

struct _PlbServedDevice
{
  PlbDevice parent_instance;
  char *address;      /* or the carrier's name */
  PlbDevice *carrier; /* nullable */
  char *secret;       /* nullable */
  GStrv welcome;
};

G_DEFINE_FINAL_TYPE (PlbServedDevice, plb_served_device, PLB_TYPE_DEVICE)

typedef struct
{
  GSocket *socket;
  gint64 deadline_us;
  GCancellable *cancellable;
} Call;

static gboolean
hear (const Call *call, void *buffer, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count
          = plb_adb_socket_read_some (call->socket, (char *) buffer + done, size - done,
                                      plb_adb_time_left (call->deadline_us), call->cancellable, error);

      if (count < 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

static void
prove (const char *secret, guint8 prover, const guint8 *theirs, const guint8 *ours,
       guint8 out[PLB_PROOF_SIZE])
{
  g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA256, (const guchar *) secret, strlen (secret));

  g_hmac_update (hmac, &prover, 1);
  g_hmac_update (hmac, theirs, PLB_NONCE_SIZE);
  g_hmac_update (hmac, ours, PLB_NONCE_SIZE);
  g_hmac_get_digest (hmac, out, &(gsize){ PLB_PROOF_SIZE });
}

/* Each side shows that it knows the secret, so that no impostor is told what to run. */
static gboolean
authenticate (PlbServedDevice *self, const Call *call, GError **error)
{
  guint8 theirs[PLB_NONCE_SIZE];
  guint8 answer[PLB_NONCE_SIZE + PLB_PROOF_SIZE];
  guint8 proof[PLB_PROOF_SIZE];
  guint8 expected[PLB_PROOF_SIZE];
  char magic[PLB_SERVER_MAGIC_SIZE] = { 0 };
  char verdict = 0;

  if (!hear (call, magic, sizeof magic, error))
    return FALSE;
  if (memcmp (magic, PLB_SERVER_MAGIC, sizeof magic) != 0)
    return plb_adb_fail_protocol (error);
  if (!hear (call, theirs, sizeof theirs, error))
    return FALSE;
  if (self->secret == NULL)
    return fail_token (
        error,
        _ ("The agent server at %s needs its token, which it printed when it started. Give it in "
           "Add Device, or in PLUMBLINE_TOKEN."),
        self->address);

  if (RAND_bytes (answer, PLB_NONCE_SIZE) != 1)
    g_error ("no random bytes");
  prove (self->secret, PLB_PROVER_HOST, theirs, answer, answer + PLB_NONCE_SIZE);
  prove (self->secret, PLB_PROVER_SERVER, theirs, answer, expected);
  if (!plb_adb_socket_write (call->socket, answer, sizeof answer, call->cancellable, error)
      || !hear (call, &verdict, 1, error)
      || (verdict == PLB_VERDICT_YES && !hear (call, proof, sizeof proof, error)))
    return FALSE;
  if (verdict != PLB_VERDICT_YES)
    return fail_token (
        error,
        _ ("The agent server at %s says that the token is wrong. Give the one that it printed when "
           "it last started, in Add Device or in PLUMBLINE_TOKEN."),
        self->address);
  return CRYPTO_memcmp (proof, expected, sizeof proof) == 0
         || fail_token (error,
                        _ ("What answered at %s does not know the token, so it is not your agent server. "
                           "Check the address."),
                        self->address);
}

static GStrv
hear_welcome (const Call *call, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *text = NULL;
  guint32 size = 0;
  guint n_words = 0;

  if (!hear (call, &size, sizeof size, error))
    return NULL;
  size = GUINT32_FROM_LE (size);
  if (size <= PLB_SERVER_MAX_WORDS_SIZE && !hear (call, text = g_malloc0 (size + 1), size, error))
    return NULL;
  for (gsize at = 0; text != NULL && at < size; at += strlen (text + at) + 1, n_words++)
    g_strv_builder_add (words, text + at);
  if (n_words >= PLB_WELCOME_PROGRAM)
    return g_strv_builder_end (words);
  plb_adb_fail_protocol (error);
  return NULL;
}

static void
explain (PlbDevice *device, const GError *cause, GCancellable *cancellable, GError **error)
{
  const char *address = PLB_SERVED_DEVICE (device)->address;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return;
  if (cause->domain != PLB_ADB_ERROR)
    g_propagate_error (error, g_error_copy (cause));
  else if (cause->code == PLB_ADB_ERROR_TIMED_OUT)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("The agent server at %s does not answer. Check the network and the port."), address);
  else if (cause->code == PLB_ADB_ERROR_PROTOCOL)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                 _ ("What answered at %s is not this version’s agent server. Check the port, or install the "
                    "agent again."),
                 address);
  else
    g_set_error (
        error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
        _ ("The connection to the agent server at %s was lost. Check the network, and that it still runs."),
        address);
}

static GSocket *
dial_through (PlbDevice *carrier, GCancellable *cancellable, GError **error)
{
  PlbAdbTarget target = *plb_device_get_adb_target (carrier);

  target.is_discreet = TRUE;

  GSocket *socket = plb_adb_open_service (&target, "localabstract:" PLB_SERVER_SOCKET, cancellable, NULL);
  if (socket == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (
        error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
        _ ("No agent server answers on %s. Start one with “plumbline-cli install-agent --start-server”."),
        plb_device_get_name (carrier));
  return socket;
}

static GSocket *
dial (PlbServedDevice *self, GCancellable *cancellable, GError **error)
{
  if (self->carrier != NULL)
    return dial_through (self->carrier, cancellable, error);

  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocketConnectable) place = g_network_address_parse (self->address, 0, &cause);
  GSocket *socket = place != NULL ? plb_socket_connect (place, cancellable, &cause) : NULL;

  if (socket == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                 _ ("Could not reach an agent server at %s: %s. Run “plumbline-agent --start-server "
                    "--server-ip IP” there."),
                 self->address, cause->message);
  return socket;
}

/* @out_welcome: (transfer full). Returns: (transfer full) (nullable): a connection that awaits a command */
static GSocket *
call_server (PlbServedDevice *self, GStrv *out_welcome, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocket) socket = dial (self, cancellable, error);
  Call call = { socket, g_get_monotonic_time () + HANDSHAKE_US, cancellable };
  g_autoptr (GError) cause = NULL;

  if (socket == NULL
      || (authenticate (self, &call, &cause) && (*out_welcome = hear_welcome (&call, &cause)) != NULL))
    return g_steal_pointer (&socket);
  explain (PLB_DEVICE (self), cause, cancellable, error);
  return NULL;
}

static PlbPipe *
plb_served_device_spawn (PlbDevice *device, const char *const *argv, GCancellable *cancellable,
                         GError **error)
{
  g_auto (GStrv) welcome = NULL;
  g_autoptr (GSocket) socket = call_server (PLB_SERVED_DEVICE (device), &welcome, cancellable, error);
  g_autoptr (GString) words = g_string_new ("size");
  g_autoptr (GError) cause = NULL;

  if (socket == NULL)
    return NULL;
  for (; *argv != NULL; argv++)
    g_string_append_len (words, *argv, (gssize) strlen (*argv) + 1);
  memcpy (words->str, &(guint32){ GUINT32_TO_LE (words->len - sizeof (guint32)) }, sizeof (guint32));
  if (plb_adb_socket_write (socket, words->str, words->len, cancellable, &cause))
    return plb_shell_pipe_new (device, plb_adb_shell_new (g_steal_pointer (&socket)), explain);
  explain (device, cause, cancellable, error);
  return NULL;
}

static gboolean
plb_served_device_read_facts (PlbDevice *device, PlbDeviceFacts *facts, GCancellable *cancellable,
                              GError **error)
{
  GStrv welcome = PLB_SERVED_DEVICE (device)->welcome;

  if (welcome[PLB_WELCOME_PROGRAM] == NULL && !plb_shell_read_facts (device, facts, cancellable, error))
    return FALSE;
  /* A small board may have no shell to ask. */
  if (facts->is_android)
    return TRUE;

  g_autofree char *system = g_strconcat ("Linux ", welcome[PLB_WELCOME_KERNEL], NULL);
  g_free (facts->name);
  g_free (facts->arch);
  g_free (facts->system);
  facts->name = g_strdup (plb_device_get_name (device));
  facts->arch = g_utf8_make_valid (welcome[PLB_WELCOME_ARCH], -1);
  facts->system = g_utf8_make_valid (system, -1);
  facts->program = welcome[PLB_WELCOME_PROGRAM] != NULL ? g_strdupv (welcome + PLB_WELCOME_PROGRAM) : NULL;
  return TRUE;
}

/* The server is an agent already. */
static char *
plb_served_device_install_agent (PlbDevice *device, gboolean force, GCancellable *cancellable, GError **error)
{
  return force ? plb_shell_install_agent (device, TRUE, cancellable, error)
               : g_strdup (PLB_SERVED_DEVICE (device)->welcome[PLB_WELCOME_AGENT]);
}

static void
plb_served_device_finalize (GObject *object)
{
  PlbServedDevice *self = PLB_SERVED_DEVICE (object);

  g_free (self->address);
  g_clear_object (&self->carrier);
  g_free (self->secret);
  g_strfreev (self->welcome);
  G_OBJECT_CLASS (plb_served_device_parent_class)->finalize (object);
}

static void
plb_served_device_class_init (PlbServedDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_served_device_finalize;
  PLB_DEVICE_CLASS (klass)->read_facts = plb_served_device_read_facts;
  PLB_DEVICE_CLASS (klass)->install_agent = plb_served_device_install_agent;
  PLB_DEVICE_CLASS (klass)->push = plb_shell_push;
  PLB_DEVICE_CLASS (klass)->spawn = plb_served_device_spawn;
}

static void
plb_served_device_init (PlbServedDevice *self)
{
}

/* @carrier and @secret are nullable. */
static PlbDevice *
open_served (const char *id, const char *address, PlbDevice *carrier, const char *secret,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbServedDevice) self = g_object_new (PLB_TYPE_SERVED_DEVICE, NULL);

  self->address = g_strdup (address);
  self->secret = secret != NULL && *secret != '\0' ? g_strdup (secret) : NULL;
  g_set_object (&self->carrier, carrier);

  g_autoptr (GSocket) socket = call_server (self, &self->welcome, cancellable, error);
  if (socket == NULL)
    return NULL;

  const char *name = self->welcome[PLB_WELCOME_NAME];
  g_autofree char *all = g_strjoinv ("\n", self->welcome);
  plb_device_describe (PLB_DEVICE (self), id,
                       carrier != NULL || *name == '\0' || g_str_equal (name, "localhost") ? address : name,
                       "TCP/IP", "device");
  plb_device_set_incarnation (PLB_DEVICE (self),
                              (guint64) g_str_hash (all) << 32 | g_str_hash (self->secret));
  return PLB_DEVICE (g_steal_pointer (&self));
}

char *
plb_served_device_choose_token (const PlbDeviceId *id, const PlbReach *reach)
{
  const char *given = reach->token != NULL ? reach->token : g_getenv (PLB_TOKEN_VARIABLE);

  return given != NULL && *given != '\0' ? g_strdup (given) : plb_saved_dup_token (id->text);
}

PlbDevice *
plb_served_device_open (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable,
                        GError **error)
{
  g_autofree char *token = plb_served_device_choose_token (id, reach);

  return open_served (id->text, id->address, NULL, token, cancellable, error);
}

gboolean
plb_served_device_check (PlbDevice *device, GCancellable *cancellable)
{
  g_auto (GStrv) welcome = NULL;
  g_autoptr (GSocket) socket = call_server (PLB_SERVED_DEVICE (device), &welcome, cancellable, NULL);

  return socket != NULL;
}

PlbDevice *
plb_served_device_discover (PlbDevice *carrier, GCancellable *cancellable, GError **error)
{
  /* The agent's own folders, as in core/console.c. */
  static const char script[]
      = "u=$(id -u); for d in /data/local/tmp/.plumbline-$u \"$HOME/.plumbline\""
        " \"${TMPDIR:-/tmp}/plumbline-$u\"; do cat \"$d/" PLB_SERVER_STATE_FILE "\"; done";
  g_autoptr (GSocket) knock = dial_through (carrier, cancellable, error);
  g_autoptr (PlbOutput) state = knock != NULL ? plb_device_run (carrier, PLB_ARGV ("sh", "-c", script),
                                                                TICKET_TIMEOUT_S, cancellable, error)
                                              : NULL;
  g_autofree char *id = g_strconcat (PLB_DISCOVERED_PREFIX, plb_device_get_id (carrier), NULL);

  if (state == NULL)
    return NULL;
  state->out[strcspn (state->out, "\r\n")] = '\0';
  if (*state->out != '\0')
    return open_served (id, plb_device_get_name (carrier), carrier, state->out, cancellable, error);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
               _ ("The agent server on %s is another user’s. Add it by its address and token."),
               plb_device_get_name (carrier));
  return NULL;
}
