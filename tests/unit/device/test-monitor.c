#include "device/monitor.h"
#include "unit/adb/mock-server.h"

/* Follows the monitor through its signals alone, as a list view does. */
static void
on_items_changed (GListModel *model, guint position, guint removed, guint added, GPtrArray *mirror)
{
  g_ptr_array_remove_range (mirror, position, removed);
  for (guint i = position; i < position + added; i++)
    g_ptr_array_insert (mirror, i, g_list_model_get_item (model, i));
  g_assert_cmpuint (mirror->len, ==, g_list_model_get_n_items (model));
}

static GPtrArray *
mirror_new (PlbDeviceMonitor *monitor)
{
  GPtrArray *mirror = g_ptr_array_new_with_free_func (g_object_unref);

  on_items_changed (G_LIST_MODEL (monitor), 0, 0, 1, mirror);
  g_signal_connect (monitor, "items-changed", G_CALLBACK (on_items_changed), mirror);
  return mirror;
}

static void
wait_for_devices (GPtrArray *mirror, const char *expected)
{
  for (;;)
    {
      g_autoptr (GString) found = g_string_new (NULL);

      for (guint i = 0; i < mirror->len; i++)
        g_string_append_printf (found, "%s\t%s\n", plb_device_get_id (mirror->pdata[i]),
                                plb_device_get_state_word (mirror->pdata[i]));
      g_assert_true (g_str_has_suffix (found->str, "local\tdevice\n"));
      if (g_str_equal (g_string_truncate (found, found->len - strlen ("local\tdevice\n"))->str, expected))
        return;
      g_main_context_iteration (NULL, TRUE);
    }
}

static GSocket *
accept_tracker (PlbMockServer *server)
{
  GSocket *client = plb_mock_server_accept (server, "host:track-devices-l");

  plb_mock_send (client, "OKAY", 4);
  return client;
}

static void
test_follows_any_change (void)
{
  static const char *const states[] = { "device", "offline", "unauthorized" };
  g_autoptr (PlbMockServer) server = plb_mock_server_new ();
  g_autoptr (PlbDeviceMonitor) monitor = plb_device_monitor_new ();
  g_autoptr (GPtrArray) mirror = mirror_new (monitor);
  g_autoptr (GSocket) client = accept_tracker (server);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (PlbDevice) steady = NULL;

  g_assert_false (plb_device_monitor_is_settled (monitor));
  for (int round = 0; round < 200; round++)
    {
      g_autoptr (GString) listing = g_string_new (NULL);

      for (int i = 0; i < 5; i++)
        if (i == 2 || g_rand_boolean (rand))
          g_string_append_printf (listing, "D%d\t%s\n", i,
                                  states[i == 2 ? 0 : g_rand_int_range (rand, 0, 3)]);
      plb_mock_send_string (client, listing->str);
      wait_for_devices (mirror, listing->str);

      for (guint i = 0; steady == NULL; i++)
        if (g_str_equal (plb_device_get_id (mirror->pdata[i]), "D2"))
          steady = g_object_ref (mirror->pdata[i]);
      g_assert_true (g_ptr_array_find (mirror, steady, NULL));
    }
  g_assert_true (plb_device_monitor_is_settled (monitor));
  g_assert_null (plb_device_monitor_get_adb_problem (monitor));
}

static void
test_outlives_servers (void)
{
  g_autoptr (PlbDeviceMonitor) monitor = plb_device_monitor_new ();
  g_autoptr (GPtrArray) mirror = mirror_new (monitor);
  g_autoptr (PlbMockServer) server = NULL;
  g_autoptr (GSocket) first = NULL;
  g_autoptr (GSocket) refused = NULL;
  g_autoptr (GSocket) old = NULL;

  while (!plb_device_monitor_is_settled (monitor))
    g_main_context_iteration (NULL, TRUE);
  g_assert_nonnull (strstr (plb_device_monitor_get_adb_problem (monitor), "install adb"));

  server = plb_mock_server_new ();
  first = accept_tracker (server);
  plb_mock_send_string (first, "A\tdevice\n");
  wait_for_devices (mirror, "A\tdevice\n");
  g_assert_null (plb_device_monitor_get_adb_problem (monitor));

  g_socket_close (first, NULL);
  wait_for_devices (mirror, "");
  g_assert_nonnull (plb_device_monitor_get_adb_problem (monitor));

  /* The next server is an old one. */
  refused = plb_mock_server_accept (server, "host:track-devices-l");
  plb_mock_send (refused, "FAIL", 4);
  plb_mock_send_string (refused, "unknown host service");
  old = plb_mock_server_accept (server, "host:track-devices");
  plb_mock_send (old, "OKAY", 4);
  plb_mock_send_string (old, "B\tno permissions; see [http://example.org]\n");
  wait_for_devices (mirror, "B\tno permissions\n");
  g_assert_cmpint (plb_device_get_state (mirror->pdata[0]), ==, PLB_DEVICE_NO_PERMISSION);
  g_assert_nonnull (strstr (plb_device_get_remedy_command (mirror->pdata[0]), "udevadm"));
}

static void
test_hangs_up_when_dropped (void)
{
  g_autoptr (PlbMockServer) server = plb_mock_server_new ();
  PlbDeviceMonitor *monitor = plb_device_monitor_new ();
  g_autoptr (GSocket) client = accept_tracker (server);
  g_autoptr (GError) error = NULL;
  char byte;

  plb_mock_send_string (client, "A\tdevice\n");
  while (!g_main_context_pending (NULL))
    g_usleep (1000);
  g_object_unref (monitor);
  /* The update that was on its way finds the monitor gone. */
  g_assert_true (g_main_context_iteration (NULL, FALSE));

  g_assert_cmpint (plb_adb_socket_read_some (client, &byte, 1, 60000, NULL, &error), ==, -1);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  plb_mock_server_prepare ();
  g_test_add_func ("/monitor/follows-any-change", test_follows_any_change);
  g_test_add_func ("/monitor/outlives-servers", test_outlives_servers);
  g_test_add_func ("/monitor/hangs-up-when-dropped", test_hangs_up_when_dropped);
  return g_test_run ();
}
