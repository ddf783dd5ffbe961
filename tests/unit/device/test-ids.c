#include "device/android/users.h"
#include "device/ids.h"

static void
test_forms (void)
{
  static const struct
  {
    const char *typed, *text, *host, *rest;
  } cases[] = {
    { "192.168.1.5:5555", "192.168.1.5:5555", NULL, "192.168.1.5:5555" },
    { "usb:A B", "usb:A B", NULL, "A B" },
    { "adb:phone", "adb:phone:5555", "phone" },
    { "adb:[fe80::1%wlan0]:037", "adb:[fe80::1%wlan0]:37", "fe80::1%wlan0" },
    { "tcp:::1", "tcp:[::1]:62472", "::1" },
    { "tcp:@adb:phone:1", "tcp:@adb:phone:1", NULL, "adb:phone:1" },
    { "ssh:board", "ssh:board", "board" },
    { "ssh://me@corp@board.local:2222", "ssh:me@corp@board.local:2222", "me@corp@board.local" },
    { "server:lab/10.0.0.1:5555", "server:lab:5037/10.0.0.1:5555", "lab", "10.0.0.1:5555" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PlbDeviceId) id = plb_device_id_parse (cases[i].typed, NULL);

      g_assert_cmpstr (id->text, ==, cases[i].text);
      g_assert_cmpstr (id->host, ==, cases[i].host);
      g_assert_cmpstr (id->rest, ==, cases[i].rest);
    }
}

static void
test_refusals (void)
{
  static const char *const cases[] = { "usb:",      "adb:",    "tcp:@",    "adb:a:0",  "adb:a:65536",
                                       "adb:a:b",   "adb:a:",  "tcp:me@a", "tcp:a/b",  "ssh:-oProxyCommand=x",
                                       "ssh:me@-x", "ssh:a b", "ssh:a;b",  "ssh:$(x)", "ssh:a\n",
                                       "adb:[::1" };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (plb_device_id_parse (cases[i], &error));
      g_assert_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID);
    }
}

static void
test_full_form_is_stable (void)
{
  static const char *const pieces[] = { "ssh:", "tcp:", "adb:", "server:", "a", "1", ":", "::", "@",
                                        "/",    "[",    "]",    "-",       ".", "%", " ", "'",  "\xff" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  guint n_accepted = 0;

  for (int round = 0; round < 3000; round++)
    {
      g_autoptr (GString) typed = g_string_new (pieces[round % 4]);

      for (int i = g_rand_int_range (rand, 1, 5); i > 0; i--)
        g_string_append (typed, pieces[g_rand_int_range (rand, 4, G_N_ELEMENTS (pieces))]);

      g_autoptr (PlbDeviceId) id = plb_device_id_parse (typed->str, NULL);
      g_autoptr (PlbDeviceId) again = id != NULL ? plb_device_id_parse (id->text, NULL) : NULL;
      if (id == NULL)
        continue;
      n_accepted++;
      g_assert_nonnull (again);
      g_assert_cmpstr (again->text, ==, id->text);
      g_assert_true (id->host == NULL || (id->host[0] != '-' && strpbrk (id->host, " '") == NULL));
    }
  g_assert_cmpuint (n_accepted, >, 100);
}

static void
test_users (void)
{
  g_autoptr (GPtrArray) users = plb_android_parse_users (
      "0\r\nUsers:\r\n\tUserInfo{0:A: b}c:4c13} running\r\n\tUserInfo{10::1030}\r\n");
  const PlbAndroidUser *owner = users->pdata[0];
  const PlbAndroidUser *work = users->pdata[1];

  g_assert_cmpuint (users->len, ==, 2);
  g_assert_cmpstr (owner->name, ==, "A: b}c");
  g_assert_true (owner->is_running && !owner->is_profile);
  g_assert_true (work->id == 10 && !work->is_running && work->is_profile);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ids/forms", test_forms);
  g_test_add_func ("/ids/refusals", test_refusals);
  g_test_add_func ("/ids/full-form-is-stable", test_full_form_is_stable);
  g_test_add_func ("/ids/users", test_users);
  return g_test_run ();
}
