#include "config.h"

#include "adb/socket.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

/* A socket takes more only once much of its buffer has crossed the link, which may be slow. */
#define WRITE_TIMEOUT_MS 20000

G_DEFINE_QUARK (PlbAdbError, plb_adb_error)

gboolean
plb_adb_fail_protocol (GError **error)
{
  g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL,
                       _ ("The answer is not in adb’s protocol. Check that no other program uses the adb "
                          "server’s port."));
  return FALSE;
}

gboolean
plb_adb_fail_timed_out (GError **error)
{
  g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_TIMED_OUT,
                       _ ("The adb server does not answer. Run “adb kill-server”, then try again."));
  return FALSE;
}

gboolean
plb_adb_fail_refused (GError **error, const char *reason)
{
  g_autofree char *text = g_utf8_make_valid (reason, -1);

  g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_REFUSED, g_strstrip (text));
  return FALSE;
}

/* A NULL @cause is an orderly close. */
static gboolean
fail_transfer (GError **error, const GError *cause)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_propagate_error (error, g_error_copy (cause));
  else if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    plb_adb_fail_timed_out (error);
  else
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED,
                         _ ("The adb server closed the connection."));
  return FALSE;
}

char *
plb_adb_address_to_string (GSocketConnectable *address)
{
  if (G_IS_UNIX_SOCKET_ADDRESS (address))
    return g_filename_display_name (g_unix_socket_address_get_path (G_UNIX_SOCKET_ADDRESS (address)));
  return g_socket_connectable_to_string (address);
}

int
plb_adb_time_left (gint64 deadline_us)
{
  gint64 left_ms = (deadline_us - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;

  return deadline_us == G_MAXINT64 ? -1 : (int) CLAMP (left_ms, 0, G_MAXINT - 1);
}

GSocket *
plb_socket_connect (GSocketConnectable *address, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocketAddressEnumerator) candidates = g_socket_connectable_enumerate (address);
  g_autoptr (GError) cause = NULL;
  gint64 deadline_us = g_get_monotonic_time () + PLB_ADB_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND;

  /* One address that stays silent uses up the time. */
  while (cause == NULL || plb_adb_time_left (deadline_us) > 500)
    {
      g_autoptr (GSocketAddress) candidate
          = g_socket_address_enumerator_next (candidates, cancellable, cause == NULL ? &cause : NULL);
      g_autoptr (GSocket) socket = NULL;
      GSocketFamily family;

      if (candidate == NULL)
        break;
      g_clear_error (&cause);
      family = g_socket_address_get_family (candidate);
      socket = g_socket_new (family, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, &cause);
      if (socket == NULL)
        continue;
      g_socket_set_timeout (socket, PLB_ADB_TIMEOUT_MS / 1000);
      if (!g_socket_connect (socket, candidate, cancellable, &cause))
        continue;

      g_socket_set_timeout (socket, 0);
      g_socket_set_blocking (socket, FALSE);
      if (family != G_SOCKET_FAMILY_UNIX)
        g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
      return g_steal_pointer (&socket);
    }

  if (cause == NULL)
    cause = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("It has no address"));
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

GSocket *
plb_adb_socket_open (GSocketConnectable *address, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GSocket *socket = plb_socket_connect (address, cancellable, &cause);

  if (socket != NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return socket;

  g_autofree char *name = plb_adb_address_to_string (address);
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED)
      || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER, _ ("No adb server is running at %s."), name);
  else
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED, _ ("Could not reach the adb server at %s: %s"),
                 name, cause->message);
  return NULL;
}

static gboolean
wait_for (GSocket *socket, GIOCondition condition, int timeout_ms, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gint64 timeout_us = timeout_ms < 0 ? -1 : timeout_ms * G_TIME_SPAN_MILLISECOND;

  return g_socket_condition_timed_wait (socket, condition, timeout_us, cancellable, &cause)
         || fail_transfer (error, cause);
}

gboolean
plb_adb_socket_wait (GSocket *socket, int timeout_ms, GCancellable *cancellable, GError **error)
{
  return wait_for (socket, G_IO_IN, timeout_ms, cancellable, error);
}

gssize
plb_adb_socket_read_some (GSocket *socket, void *buffer, gsize size, int timeout_ms,
                          GCancellable *cancellable, GError **error)
{
  while (wait_for (socket, G_IO_IN, timeout_ms, cancellable, error))
    {
      g_autoptr (GError) cause = NULL;
      gssize count = g_socket_receive (socket, buffer, size, cancellable, &cause);

      if (count > 0)
        return count;
      if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        {
          fail_transfer (error, cause);
          break;
        }
    }
  return -1;
}

gboolean
plb_adb_socket_read (GSocket *socket, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count = plb_adb_socket_read_some (socket, (char *) buffer + done, size - done,
                                               PLB_ADB_TIMEOUT_MS, cancellable, error);

      if (count < 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

gboolean
plb_adb_socket_write (GSocket *socket, const void *data, gsize size, GCancellable *cancellable,
                      GError **error)
{
  for (gsize done = 0; done < size;)
    {
      g_autoptr (GError) cause = NULL;
      gssize count = g_socket_send (socket, (const char *) data + done, size - done, cancellable, &cause);

      if (count >= 0)
        done += count;
      else if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        return fail_transfer (error, cause);
      else if (!wait_for (socket, G_IO_OUT, WRITE_TIMEOUT_MS, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

char *
plb_adb_socket_read_string (GSocket *socket, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = NULL;
  char digits[4] = { 0 };
  gsize size = 0;

  if (!plb_adb_socket_read (socket, digits, sizeof digits, cancellable, error))
    return NULL;
  for (gsize i = 0; i < sizeof digits; i++)
    {
      if (!g_ascii_isxdigit (digits[i]))
        {
          plb_adb_fail_protocol (error);
          return NULL;
        }
      size = size * 16 + g_ascii_xdigit_value (digits[i]);
    }
  text = g_malloc0 (size + 1);
  return plb_adb_socket_read (socket, text, size, cancellable, error) ? g_steal_pointer (&text) : NULL;
}

gboolean
plb_adb_socket_request (GSocket *socket, const char *request, GCancellable *cancellable, GError **error)
{
  g_autofree char *framed = NULL;
  g_autofree char *reason = NULL;
  char status[4] = { 0 };

  if (strlen (request) > G_MAXUINT16)
    {
      g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                           _ ("The command is longer than the 64 kB that adb can carry. Shorten it."));
      return FALSE;
    }
  framed = g_strdup_printf ("%04zx%s", strlen (request), request);
  if (!plb_adb_socket_write (socket, framed, strlen (framed), cancellable, error)
      || !plb_adb_socket_read (socket, status, sizeof status, cancellable, error))
    return FALSE;

  if (memcmp (status, "OKAY", sizeof status) == 0)
    return TRUE;
  if (memcmp (status, "FAIL", sizeof status) != 0)
    return plb_adb_fail_protocol (error);
  reason = plb_adb_socket_read_string (socket, cancellable, error);
  return reason != NULL && plb_adb_fail_refused (error, reason);
}
