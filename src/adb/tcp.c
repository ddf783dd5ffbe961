/* The wire to an adbd on the network, plain or in TLS. */

#include "config.h"

#include "adb/wire.h"

#include <glib/gi18n.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#define RAW_SIZE 65536

typedef struct
{
  PlbAdbWire wire;
  GSocket *socket;
  /* TLS works on memory alone, so that neither thread blocks while it holds the lock. */
  SSL *tls;
  GMutex lock;
  gboolean is_accepted; /* the device has sent something inside TLS */
} Tcp;

static gssize
read_raw (Tcp *self, void *buffer, gsize size, gint64 deadline_us, GCancellable *cancellable, GError **error)
{
  return plb_adb_socket_read_some (self->socket, buffer, size, plb_adb_time_left (deadline_us), cancellable,
                                   error);
}

static gboolean
feed_tls (Tcp *self, gint64 deadline_us, GCancellable *cancellable, GError **error)
{
  char raw[RAW_SIZE];
  gssize count = read_raw (self, raw, sizeof raw, deadline_us, cancellable, error);

  if (count < 0)
    return FALSE;
  g_mutex_lock (&self->lock);
  BIO_write (SSL_get_rbio (self->tls), raw, (int) count);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
flush_tls (Tcp *self, GCancellable *cancellable, GError **error)
{
  for (;;)
    {
      char raw[RAW_SIZE];

      g_mutex_lock (&self->lock);
      int count = BIO_read (SSL_get_wbio (self->tls), raw, sizeof raw);
      g_mutex_unlock (&self->lock);
      if (count <= 0)
        return TRUE;
      if (!plb_adb_socket_write (self->socket, raw, (gsize) count, cancellable, error))
        return FALSE;
    }
}

/* In TLS 1.3 the client has finished before the server judges its certificate. */
static gboolean
fail_tls (gboolean is_verdict, GError **error)
{
  const char *reason = ERR_reason_error_string (ERR_peek_error ());

  if (is_verdict)
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_UNAUTHORIZED, "TLS");
  else if (reason == NULL)
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED, "TLS");
  else
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL, _ ("TLS 1.3 failed with “%s”"), reason);
  ERR_clear_error ();
  return FALSE;
}

static gssize
read_tls (Tcp *self, void *buffer, gsize size, gint64 deadline_us, GCancellable *cancellable, GError **error)
{
  do
    {
      g_mutex_lock (&self->lock);
      int count = SSL_read (self->tls, buffer, (int) size);
      int status = SSL_get_error (self->tls, count);
      g_mutex_unlock (&self->lock);

      self->is_accepted |= count > 0;
      if (count > 0)
        return count;
      if (status != SSL_ERROR_WANT_READ)
        {
          fail_tls (!self->is_accepted && status == SSL_ERROR_SSL, error);
          break;
        }
    }
  while (feed_tls (self, deadline_us, cancellable, error));
  return -1;
}

static gboolean
tcp_receive (PlbAdbWire *wire, void *buffer, gsize size, gint64 deadline_us, GCancellable *cancellable,
             GError **error)
{
  Tcp *self = (Tcp *) wire;

  for (gsize done = 0; done < size;)
    {
      gssize count = (self->tls != NULL ? read_tls : read_raw) (self, (char *) buffer + done, size - done,
                                                                deadline_us, cancellable, error);

      if (count < 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

static gboolean
tcp_send (PlbAdbWire *wire, const guint8 *packet, gsize size, GCancellable *cancellable, GError **error)
{
  Tcp *self = (Tcp *) wire;

  if (self->tls == NULL)
    return plb_adb_socket_write (self->socket, packet, size, cancellable, error);

  g_mutex_lock (&self->lock);
  int count = SSL_write (self->tls, packet, (int) size);
  g_mutex_unlock (&self->lock);
  return count > 0 ? flush_tls (self, cancellable, error) : fail_tls (FALSE, error);
}

/* A device's certificate is new at each connection, so there is nothing to check it against. */
static SSL *
tls_new (PlbAdbKey *key)
{
  SSL_CTX *context = SSL_CTX_new (TLS_client_method ());
  X509 *certificate = plb_adb_key_certify (key);
  SSL *tls = NULL;

  if (context != NULL && certificate != NULL)
    {
      /* The system's policy may ask for longer keys than adb has. */
      SSL_CTX_set_security_level (context, 2);
      if (SSL_CTX_set_min_proto_version (context, TLS1_3_VERSION)
          && SSL_CTX_use_certificate (context, certificate) && SSL_CTX_use_PrivateKey (context, key)
          && (tls = SSL_new (context)) != NULL)
        SSL_set_bio (tls, BIO_new (BIO_s_mem ()), BIO_new (BIO_s_mem ()));
    }
  X509_free (certificate);
  SSL_CTX_free (context);
  return tls;
}

static gboolean
tcp_secure (PlbAdbWire *wire, PlbAdbKey *key, gint64 deadline_us, GCancellable *cancellable, GError **error)
{
  Tcp *self = (Tcp *) wire;

  if ((self->tls = tls_new (key)) == NULL)
    return fail_tls (FALSE, error);
  do
    {
      int status = SSL_get_error (self->tls, SSL_connect (self->tls));

      if (status != SSL_ERROR_NONE && status != SSL_ERROR_WANT_READ)
        return fail_tls (FALSE, error);
      if (!flush_tls (self, cancellable, error))
        return FALSE;
      if (status == SSL_ERROR_NONE)
        return TRUE;
    }
  while (feed_tls (self, deadline_us, cancellable, error));
  return FALSE;
}

static void
tcp_free (PlbAdbWire *wire)
{
  Tcp *self = (Tcp *) wire;

  SSL_free (self->tls);
  g_object_unref (self->socket);
  g_mutex_clear (&self->lock);
  g_free (self);
}

PlbAdbWire *
plb_adb_tcp_dial (const char *address, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocketConnectable) place = g_network_address_parse (address, 0, &cause);
  GSocket *socket = place != NULL ? plb_socket_connect (place, cancellable, &cause) : NULL;

  if (socket == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NOT_FOUND,
                     _ ("Could not reach %s: %s. Check the address, and that wireless debugging or “adb "
                        "tcpip” is on. Wireless debugging takes a new port each time."),
                     address, cause->message);
      return NULL;
    }

  Tcp *self = g_new (Tcp, 1);
  *self = (Tcp){ { tcp_receive, tcp_send, tcp_secure, tcp_free }, socket };
  g_mutex_init (&self->lock);
  return &self->wire;
}
