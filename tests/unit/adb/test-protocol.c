/* The shell and sync protocols, byte by byte, against a mock server. */

#include "adb/shell.h"
#include "adb/sync.h"
#include "unit/adb/mock-server.h"

static const PlbAdbTarget target = { "A B:1" };

typedef struct
{
  PlbMockServer *server;
  const char *service;
  GSocket *client;
} Fixture;

static gpointer
accept_service (gpointer data)
{
  Fixture *fixture = data;

  fixture->client = plb_mock_server_accept (fixture->server, "host:transport:A B:1");
  plb_mock_send (fixture->client, "OKAY", 4);
  plb_mock_expect (fixture->client, fixture->service);
  plb_mock_send (fixture->client, "OKAY", 4);
  return NULL;
}

static void
set_up (Fixture *fixture, gconstpointer service)
{
  *fixture = (Fixture){ plb_mock_server_new (), service };
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_clear_object (&fixture->client);
  plb_mock_server_free (fixture->server);
}

static PlbAdbShell *
open_shell (Fixture *fixture)
{
  GThread *server = g_thread_new (NULL, accept_service, fixture);
  PlbAdbShell *shell = plb_adb_shell_open (&target, "ls", NULL, NULL);

  g_thread_join (server);
  g_assert_nonnull (shell);
  return shell;
}

static void
append_packet (GByteArray *wire, guint8 id, const void *data, guint32 size)
{
  guint8 header[] = { id, size, size >> 8, size >> 16, size >> 24 };

  g_byte_array_append (wire, header, sizeof header);
  g_byte_array_append (wire, data, size);
}

static void
test_streams_survive_any_split (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (PlbAdbShell) shell = open_shell (fixture);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GByteArray) wire = g_byte_array_new ();
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GString) err = g_string_new (NULL);
  g_autoptr (GString) received = g_string_new (NULL);
  gssize count = -1;

  for (int i = 0; i < 300; i++)
    {
      /* 9 is an id that a later adbd might add. */
      guint8 id = (guint8[]){ 1, 1, 2, 9 }[g_rand_int_range (rand, 0, 4)];
      guint32 size = g_rand_int_range (rand, 0, 40);
      char data[40];

      for (guint32 j = 0; j < size; j++)
        data[j] = g_rand_int (rand);
      append_packet (wire, id, data, size);
      if (id != 9)
        g_string_append_len (id == 1 ? out : err, data, size);
    }
  append_packet (wire, 3, "\x89", 1);

  for (guint sent = 0; sent < wire->len;)
    {
      guint size = g_rand_int_range (rand, 1, 12);
      char buffer[16];

      size = MIN (size, wire->len - sent);
      plb_mock_send (fixture->client, wire->data + sent, size);
      sent += size;
      while ((count = plb_adb_shell_read (shell, buffer, g_rand_int_range (rand, 1, 17), 0, NULL, NULL)) > 0)
        g_string_append_len (received, buffer, count);
    }
  g_assert_cmpint (count, ==, 0);
  g_assert_true (g_string_equal (received, out));
  g_assert_true (g_string_equal (plb_adb_shell_get_stderr (shell), err));
  g_assert_cmpint (plb_adb_shell_get_exit_status (shell), ==, 137);
}

static void
test_close_is_not_an_exit (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (PlbAdbShell) shell = open_shell (fixture);
  g_autoptr (GError) error = NULL;
  char buffer[8];

  g_socket_close (fixture->client, NULL);

  g_assert_cmpint (plb_adb_shell_read (shell, buffer, sizeof buffer, 60000, NULL, &error), ==, -1);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED);
  g_assert_cmpint (plb_adb_shell_get_exit_status (shell), ==, -1);
  g_assert_false (plb_adb_shell_write (shell, "x", 1, NULL, NULL));
}

static void
test_silence_times_out (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (PlbAdbShell) shell = open_shell (fixture);
  g_autoptr (GError) error = NULL;
  char buffer[8];

  g_assert_cmpint (plb_adb_shell_read (shell, buffer, sizeof buffer, 10, NULL, &error), ==, -1);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_TIMED_OUT);
}

static gpointer
flood_stderr (gpointer client)
{
  static const guint8 packet[5 + 4096] = { 2, 0, 0x10 };

  while (plb_adb_socket_write (client, packet, sizeof packet, NULL, NULL))
    continue;
  return NULL;
}

static void
test_flood_times_out (Fixture *fixture, gconstpointer unused)
{
  PlbAdbShell *shell = open_shell (fixture);
  GThread *server = g_thread_new (NULL, flood_stderr, fixture->client);
  g_autoptr (GError) error = NULL;
  char buffer[8];

  g_assert_cmpint (plb_adb_shell_read (shell, buffer, sizeof buffer, 50, NULL, &error), ==, -1);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_TIMED_OUT);
  plb_adb_shell_free (shell);
  g_thread_join (server);
}

static void
test_stdin_is_split_into_packets (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (PlbAdbShell) shell = open_shell (fixture);
  g_autofree char *data = g_strnfill (5000, 'x');
  g_autoptr (GByteArray) expected = g_byte_array_new ();
  char wire[5010];

  append_packet (expected, 0, data, 4091);
  append_packet (expected, 0, data, 909);

  g_assert_true (plb_adb_shell_write (shell, data, 5000, NULL, NULL));
  g_assert_true (plb_adb_socket_read (fixture->client, wire, sizeof wire, NULL, NULL));
  g_assert_cmpmem (wire, sizeof wire, expected->data, expected->len);
}

static gpointer
refuse_file (gpointer data)
{
  static const char request[] = "SEND\x0a\0\0\0/a/b,33261DATA\0\0\1\0";
  static const char refusal[] = "FAIL\x08\0\0\0No space";
  Fixture *fixture = data;
  char wire[sizeof request - 1];

  accept_service (fixture);
  g_assert_true (plb_adb_socket_read (fixture->client, wire, sizeof wire, NULL, NULL));
  g_assert_cmpmem (wire, sizeof wire, request, sizeof request - 1);
  plb_mock_send (fixture->client, refusal, sizeof refusal - 1);
  g_socket_close (fixture->client, NULL);
  return NULL;
}

static void
test_refusal_midway_gives_reason (Fixture *fixture, gconstpointer unused)
{
  GThread *server = g_thread_new (NULL, refuse_file, fixture);
  g_autoptr (GBytes) contents = g_bytes_new_take (g_malloc0 (4 << 20), 4 << 20);
  g_autoptr (GError) error = NULL;

  g_assert_false (plb_adb_push (&target, contents, "/a/b", 0755, NULL, &error));
  g_thread_join (server);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_REFUSED);
  g_assert_cmpstr (error->message, ==, "No space");
}

int
main (int argc, char **argv)
{
  static const char shell[] = "shell,v2,raw:ls";

  g_test_init (&argc, &argv, NULL);
  plb_mock_server_prepare ();
  g_test_add ("/adb/shell/streams-survive-any-split", Fixture, shell, set_up, test_streams_survive_any_split,
              tear_down);
  g_test_add ("/adb/shell/close-is-not-an-exit", Fixture, shell, set_up, test_close_is_not_an_exit,
              tear_down);
  g_test_add ("/adb/shell/silence-times-out", Fixture, shell, set_up, test_silence_times_out, tear_down);
  g_test_add ("/adb/shell/flood-times-out", Fixture, shell, set_up, test_flood_times_out, tear_down);
  g_test_add ("/adb/shell/stdin-is-split-into-packets", Fixture, shell, set_up,
              test_stdin_is_split_into_packets, tear_down);
  g_test_add ("/adb/sync/refusal-midway-gives-reason", Fixture, "sync:", set_up,
              test_refusal_midway_gives_reason, tear_down);
  return g_test_run ();
}
