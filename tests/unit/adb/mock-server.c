#include "unit/adb/mock-server.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <stdlib.h>

struct PlbMockServer
{
  GSocket *listener;
};

static char *folder;
static char *path;

static void
remove_folder (void)
{
  g_rmdir (folder);
}

void
plb_mock_server_prepare (void)
{
  g_autofree char *spec = NULL;

  folder = g_dir_make_tmp ("plumbline-adb-XXXXXX", NULL);
  path = g_build_filename (folder, "server", NULL);
  spec = g_strconcat ("localfilesystem:", path, NULL);
  g_setenv ("ADB_SERVER_SOCKET", spec, TRUE);
  g_setenv ("PATH", folder, TRUE);
  g_setenv ("ADB_USB", "0", TRUE);
  g_setenv ("XDG_CONFIG_HOME", folder, TRUE);
  g_unsetenv ("ANDROID_HOME");
  atexit (remove_folder);
}

PlbMockServer *
plb_mock_server_new (void)
{
  PlbMockServer *self = g_new (PlbMockServer, 1);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);

  self->listener = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_socket_set_timeout (self->listener, 60);
  g_assert_true (g_socket_bind (self->listener, address, FALSE, NULL));
  g_assert_true (g_socket_listen (self->listener, NULL));
  return self;
}

void
plb_mock_server_free (PlbMockServer *self)
{
  g_unlink (path);
  g_object_unref (self->listener);
  g_free (self);
}

GSocket *
plb_mock_server_accept (PlbMockServer *self, const char *request)
{
  for (;;)
    {
      g_autoptr (GSocket) client = g_socket_accept (self->listener, NULL, NULL);
      g_autofree char *received = plb_adb_socket_read_string (client, NULL, NULL);

      /* A monitor looks for agent servers on the devices that it tracks, at times of its own. */
      if (g_str_has_prefix (request, "host:track-") && g_str_has_prefix (received, "host:transport"))
        continue;
      g_assert_cmpstr (received, ==, request);
      return g_steal_pointer (&client);
    }
}

void
plb_mock_expect (GSocket *client, const char *request)
{
  g_autofree char *received = plb_adb_socket_read_string (client, NULL, NULL);

  g_assert_cmpstr (received, ==, request);
}

void
plb_mock_send (GSocket *client, const void *data, gsize size)
{
  g_assert_true (plb_adb_socket_write (client, data, size, NULL, NULL));
}

void
plb_mock_send_string (GSocket *client, const char *text)
{
  g_autofree char *framed = g_strdup_printf ("%04zx%s", strlen (text), text);

  plb_mock_send (client, framed, strlen (framed));
}
