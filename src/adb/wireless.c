#include "config.h"

#include "adb/wireless.h"

#include <glib/gi18n.h>

#include "adb/server.h"

gboolean
plb_adb_pair (const char *address, const char *code, GCancellable *cancellable, GError **error)
{
  g_autofree char *request = g_strdup_printf ("host:pair:%s:%s", code, address);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocket) socket = plb_adb_server_connect (NULL, TRUE, cancellable, &cause);
  g_autofree char *reply = NULL;

  if (socket == NULL)
    {
      g_propagate_prefixed_error (error, g_steal_pointer (&cause), "%s ", _ ("Pairing takes an adb server."));
      return FALSE;
    }
  /* The answer is OKAY and a sentence, whatever came of it. */
  if (plb_adb_socket_request (socket, request, cancellable, &cause)
      && (reply = plb_adb_socket_read_string (socket, cancellable, &cause)) != NULL
      && g_str_has_prefix (reply, "Successfully paired"))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  if (reply == NULL)
    reply
        = g_strdup (cause->code == PLB_ADB_ERROR_REFUSED ? cause->message : _ ("The device did not answer"));

  g_autofree char *said = g_strstrip (g_utf8_make_valid (reply, -1));
  g_set_error (
      error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
      _ ("Could not pair with %s: “%s”. Keep “Pair device with pairing code” open on the device, and "
         "give the address and the code that it shows. It takes adb 30 or later."),
      address, said);
  return FALSE;
}
