#include "config.h"

#include "adb/server.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "adb/direct.h"

#define DEFAULT_PORT "5037"
/* `adb start-server` itself gives USB devices 3 seconds to appear. */
#define START_TIMEOUT_S 8

static const char *
get_variable (char **environment, const char *name)
{
  const char *value = g_environ_getenv (environment, name);

  return value != NULL && *value != '\0' ? value : NULL;
}

/* @spec is PORT or HOST:PORT. */
static GSocketConnectable *
parse_tcp (const char *spec, gboolean *out_is_local)
{
  const char *colon = strrchr (spec, ':');
  g_autofree char *host = colon == NULL ? g_strdup ("") : g_strndup (spec, colon - spec);
  g_autoptr (GInetAddress) literal = NULL;
  guint64 port;

  if (!g_ascii_string_to_unsigned (colon == NULL ? spec : colon + 1, 10, 1, G_MAXUINT16, &port, NULL))
    return NULL;
  if (*host == '\0' || g_str_equal (host, "localhost"))
    literal = g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4);
  else
    literal = g_inet_address_new_from_string (g_strstrip (g_strdelimit (host, "[]", ' ')));

  *out_is_local = literal != NULL && g_inet_address_get_is_loopback (literal);
  if (literal != NULL)
    return G_SOCKET_CONNECTABLE (g_inet_socket_address_new (literal, port));
  return g_network_address_new (host, port);
}

static GSocketConnectable *
parse_spec (const char *spec, gboolean *out_is_local)
{
  const char *colon = strchr (spec, ':');

  *out_is_local = TRUE;
  if (colon == NULL || colon[1] == '\0')
    return NULL;
  if (g_str_has_prefix (spec, "tcp:"))
    return parse_tcp (colon + 1, out_is_local);
  if (g_str_has_prefix (spec, "localfilesystem:") || g_str_has_prefix (spec, "local:"))
    return G_SOCKET_CONNECTABLE (g_unix_socket_address_new (colon + 1));
  if (g_str_has_prefix (spec, "localabstract:"))
    return G_SOCKET_CONNECTABLE (
        g_unix_socket_address_new_with_type (colon + 1, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT));
  return NULL;
}

GSocketConnectable *
plb_adb_server_address (char **environment, gboolean *out_is_local, GError **error)
{
  const char *spec = get_variable (environment, "ADB_SERVER_SOCKET");
  const char *host = get_variable (environment, "ANDROID_ADB_SERVER_ADDRESS");
  const char *port = get_variable (environment, "ANDROID_ADB_SERVER_PORT");
  g_autofree char *joined
      = g_strconcat ("tcp:", host != NULL ? host : "", ":", port != NULL ? port : DEFAULT_PORT, NULL);
  gboolean is_local = FALSE;
  GSocketConnectable *address = parse_spec (spec != NULL ? spec : joined, &is_local);

  if (address == NULL)
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                         spec != NULL ? _ ("ADB_SERVER_SOCKET is not an address. Set it to tcp:PORT, "
                                           "tcp:HOST:PORT or localfilesystem:PATH.")
                                      : _ ("ANDROID_ADB_SERVER_PORT is not a port. Set it to a number from 1 "
                                           "to 65535."));
  if (out_is_local != NULL)
    *out_is_local = is_local;
  return address;
}

G_LOCK_DEFINE_STATIC (program);
static char *program;

void
plb_adb_set_program (const char *path)
{
  G_LOCK (program);
  g_free (program);
  program = g_strdup (path);
  G_UNLOCK (program);
}

char *
plb_adb_find_program (void)
{
  G_LOCK (program);
  char *chosen = g_strdup (program);
  G_UNLOCK (program);
  if (chosen != NULL)
    return chosen;

  char *path = g_find_program_in_path ("adb");
  const char *sdk = g_getenv ("ANDROID_HOME");
  g_autofree char *in_sdk = NULL;

  if (path != NULL || sdk == NULL || !g_path_is_absolute (sdk))
    return path;
  in_sdk = g_build_filename (sdk, "platform-tools", "adb", NULL);
  return g_find_program_in_path (in_sdk);
}

/* The server outlives us and serves other programs, so our terminal's signals must not reach it. */
static void
leave_session (gpointer unused)
{
  setsid ();
}

static void
on_communicated (GObject *source, GAsyncResult *result, gpointer user_data)
{
  *(GAsyncResult **) user_data = g_object_ref (result);
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static gboolean
pass_on_cancel (GCancellable *source, gpointer cancellable)
{
  return cancel (cancellable);
}

/* `adb` replaces a server of another version, so this runs only when nothing listens.
 * Returns: (transfer full): what went wrong, if anything did */
static char *
run_start_server (const char *adb, GCancellable *cancellable)
{
  g_autoptr (GSubprocessLauncher) launcher
      = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) give_up = g_cancellable_new ();
  g_autoptr (GSource) timeout = g_timeout_source_new (START_TIMEOUT_S * 1000);
  g_autoptr (GSource) cancelled = g_cancellable_source_new (cancellable);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GBytes) said = NULL;
  g_autoptr (GError) error = NULL;

  g_subprocess_launcher_set_child_setup (launcher, leave_session, NULL, NULL);
  process = g_subprocess_launcher_spawn (launcher, &error, adb, "start-server", NULL);
  if (process == NULL)
    return g_strdup (error->message);

  g_source_set_callback (timeout, cancel, give_up, NULL);
  g_source_set_callback (cancelled, G_SOURCE_FUNC (pass_on_cancel), give_up, NULL);
  g_source_attach (timeout, context);
  g_source_attach (cancelled, context);
  g_main_context_push_thread_default (context);
  g_subprocess_communicate_async (process, NULL, give_up, on_communicated, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  /* Cancelled reads still hold the process until they are dispatched. */
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);

  if (!g_subprocess_communicate_finish (process, result, NULL, &said, NULL))
    return g_strdup (_ ("it did not finish"));
  if (g_bytes_get_size (said) == 0)
    return g_strdup (_ ("it gave no reason"));
  return g_strstrip (g_utf8_make_valid (g_bytes_get_data (said, NULL), g_bytes_get_size (said)));
}

static GSocket *
connect_to_own (gboolean may_start, GCancellable *cancellable, GError **error)
{
  static GMutex start_lock;
  g_auto (GStrv) environment = g_get_environ ();
  gboolean is_local;
  g_autoptr (GSocketConnectable) address = plb_adb_server_address (environment, &is_local, error);
  g_autoptr (GError) cause = NULL;
  g_autofree char *adb = NULL;
  g_autofree char *said = NULL;
  GSocket *socket;

  if (address == NULL)
    return NULL;
  socket = plb_adb_socket_open (address, cancellable, &cause);
  if (socket != NULL)
    return socket;

  if (is_local && g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER)
      && (adb = plb_adb_find_program ()) == NULL)
    {
      g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER,
                   /* Translators: the first sentence says that no adb server is running. */
                   _ ("%s To start one, install adb (“sudo apt install adb”) or put the SDK’s "
                      "platform-tools on PATH."),
                   cause->message);
      return NULL;
    }
  if (adb == NULL || !may_start)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }

  g_mutex_lock (&start_lock);
  socket = plb_adb_socket_open (address, cancellable, NULL);
  if (socket == NULL && !g_cancellable_is_cancelled (cancellable))
    {
      said = run_start_server (adb, cancellable);
      socket = plb_adb_socket_open (address, cancellable, NULL);
    }
  g_mutex_unlock (&start_lock);

  if (socket == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                 _ ("Could not start an adb server with “%s start-server”: %s"), adb, said);
  return socket;
}

GSocket *
plb_adb_server_connect (const char *server, gboolean may_start, GCancellable *cancellable, GError **error)
{
  if (server == NULL)
    return connect_to_own (may_start, cancellable, error);

  g_autoptr (GSocketConnectable) address = g_network_address_parse (server, 0, error);
  return address != NULL ? plb_adb_socket_open (address, cancellable, error) : NULL;
}

GSocket *
plb_adb_open_service (const PlbAdbTarget *target, const char *service, GCancellable *cancellable,
                      GError **error)
{
  if (target->route != PLB_ADB_ROUTE_SERVER)
    return plb_adb_direct_open (target, service, cancellable, error);

  g_autoptr (GSocket) socket = plb_adb_server_connect (target->server, FALSE, cancellable, error);
  g_autofree char *transport
      = target->transport_id != 0
            ? g_strdup_printf ("host:transport-id:%" G_GUINT64_FORMAT, target->transport_id)
            : g_strconcat ("host:transport:", target->serial, NULL);

  if (socket == NULL || !plb_adb_socket_request (socket, transport, cancellable, error)
      || !plb_adb_socket_request (socket, service, cancellable, error))
    return NULL;
  return g_steal_pointer (&socket);
}
