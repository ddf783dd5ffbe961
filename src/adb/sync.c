#include "adb/sync.h"

#include <sys/stat.h>

#define MAX_DATA 65536
#define MAX_REASON 4096

/* Every message starts so. The value is a length, except in DONE, where it is the file's time. */
typedef struct
{
  char id[4];
  guint32 value; /* little-endian */
} Header;

G_STATIC_ASSERT (sizeof (Header) == 8);

static gboolean
send_message (GSocket *socket, const char *id, guint32 value, const void *data, GCancellable *cancellable,
              GError **error)
{
  Header header = { .value = GUINT32_TO_LE (value) };

  memcpy (header.id, id, sizeof header.id);
  return plb_adb_socket_write (socket, &header, sizeof header, cancellable, error)
         && (data == NULL || plb_adb_socket_write (socket, data, value, cancellable, error));
}

static gboolean
send_file (GSocket *socket, GBytes *contents, const char *path, guint mode, GCancellable *cancellable,
           GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s,%u", path, S_IFREG | mode);
  gsize size;
  const char *data = g_bytes_get_data (contents, &size);

  if (!send_message (socket, "SEND", strlen (name), name, cancellable, error))
    return FALSE;
  for (gsize done = 0; done < size; done += MAX_DATA)
    if (!send_message (socket, "DATA", MIN (size - done, MAX_DATA), data + done, cancellable, error))
      return FALSE;
  return send_message (socket, "DONE", g_get_real_time () / G_USEC_PER_SEC, NULL, cancellable, error);
}

static gboolean
read_verdict (GSocket *socket, GCancellable *cancellable, GError **error)
{
  Header header = { 0 };
  char reason[MAX_REASON + 1] = { 0 };

  /* The file may all be in buffers still, with a slow link to cross. */
  if (!plb_adb_socket_wait (socket, 4 * PLB_ADB_TIMEOUT_MS, cancellable, error)
      || !plb_adb_socket_read (socket, &header, sizeof header, cancellable, error))
    return FALSE;
  if (memcmp (header.id, "OKAY", sizeof header.id) == 0)
    return TRUE;
  if (memcmp (header.id, "FAIL", sizeof header.id) != 0)
    return plb_adb_fail_protocol (error);
  return plb_adb_socket_read (socket, reason, MIN (GUINT32_FROM_LE (header.value), MAX_REASON), cancellable,
                              error)
         && plb_adb_fail_refused (error, reason);
}

gboolean
plb_adb_push (const PlbAdbTarget *target, GBytes *contents, const char *path, guint mode,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocket) socket = plb_adb_open_service (target, "sync:", cancellable, error);
  g_autoptr (GError) cause = NULL;

  if (socket == NULL)
    return FALSE;
  /* A device that refuses the file may hang up while we send, and leave its reason to be read. */
  if (!send_file (socket, contents, path, mode, cancellable, &cause)
      && !g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  if (!read_verdict (socket, cancellable, error))
    return FALSE;
  send_message (socket, "QUIT", 0, NULL, cancellable, NULL);
  return TRUE;
}
