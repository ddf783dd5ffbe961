#include "adb/listing.h"

#include "adb/server.h"

static void
entry_free (gpointer data)
{
  PlbAdbEntry *entry = data;

  g_free (entry->serial);
  g_free (entry->state);
  g_free (entry->model);
  g_free (entry);
}

/* Returns: (transfer full) (nullable): the word after the last @key */
static char *
dup_field (const char *fields, const char *key)
{
  const char *value = g_strrstr (fields, key);

  if (value == NULL)
    return NULL;
  value += strlen (key);
  return g_utf8_make_valid (value, strcspn (value, " "));
}

/* A serial may hold anything, spaces included, and the long form has no tab after it. So a line is split by
 * what may follow the serial: a state, perhaps a USB path (which some hosts print bare), then the fields. */
static PlbAdbEntry *
parse_line (GRegex *pattern, const char *line)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *path = NULL;
  g_autofree char *fields = NULL;
  g_autofree char *transport_id = NULL;
  PlbAdbEntry *entry;

  if (g_str_has_prefix (line, "List of devices attached") || !g_regex_match (pattern, line, 0, &match))
    return NULL;

  path = g_match_info_fetch_named (match, "path");
  fields = g_match_info_fetch_named (match, "fields");
  transport_id = dup_field (fields, " transport_id:");

  entry = g_new0 (PlbAdbEntry, 1);
  entry->serial = g_match_info_fetch_named (match, "serial");
  entry->state = g_match_info_fetch_named (match, "state");
  if (g_str_has_prefix (entry->state, "no permissions"))
    entry->state[strlen ("no permissions")] = '\0';
  entry->model = dup_field (fields, " model:");
  if (entry->model != NULL && *g_strstrip (g_strdelimit (entry->model, "_", ' ')) == '\0')
    g_clear_pointer (&entry->model, g_free);
  entry->is_usb = path != NULL && *path != '\0';
  entry->transport_id = transport_id == NULL ? 0 : g_ascii_strtoull (transport_id, NULL, 10);
  return entry;
}

GPtrArray *
plb_adb_parse_listing (const char *text)
{
  g_autoptr (GRegex) pattern
      = g_regex_new ("^(?<serial>.+?)(?:\\t| +)(?<state>no permissions.*?|[a-z]+)"
                     "(?<path> usb:\\S+| \\d+-[\\d.]+| \\d+X)?"
                     "(?<fields>(?: (?:product|model|device|features|transport_id):.*)?)$",
                     G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);
  GPtrArray *entries = g_ptr_array_new_with_free_func (entry_free);

  for (char **line = lines; *line != NULL; line++)
    {
      PlbAdbEntry *entry = parse_line (pattern, *line);

      if (entry != NULL)
        g_ptr_array_add (entries, entry);
    }
  return entries;
}

static GPtrArray *
read_listing (GSocket *socket, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = plb_adb_socket_read_string (socket, cancellable, error);

  return text == NULL ? NULL : plb_adb_parse_listing (text);
}

static GSocket *
ask (const char *server, gboolean may_start, const char *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocket) socket = plb_adb_server_connect (server, may_start, cancellable, error);

  if (socket == NULL || !plb_adb_socket_request (socket, request, cancellable, error))
    return NULL;
  return g_steal_pointer (&socket);
}

GPtrArray *
plb_adb_list_devices (const char *server, gboolean may_start, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocket) socket = ask (server, may_start, "host:devices-l", cancellable, error);

  return socket == NULL ? NULL : read_listing (socket, cancellable, error);
}

void
plb_adb_track_devices (const char *server, gboolean may_start, PlbAdbListingFunc func, gpointer user_data,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocket) socket = ask (server, may_start, "host:track-devices-l", cancellable, &cause);

  /* An old server tracks in the short form only. */
  if (g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_REFUSED))
    socket = ask (server, FALSE, "host:track-devices", cancellable, error);
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  if (socket == NULL)
    return;

  do
    {
      g_autoptr (GPtrArray) entries = read_listing (socket, cancellable, error);

      if (entries == NULL)
        return;
      func (entries, user_data);
    }
  while (plb_adb_socket_wait (socket, -1, cancellable, error));
}
