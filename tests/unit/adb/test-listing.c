/* The parts of the adb client that need no server. */

#include "adb/listing.h"
#include "adb/shell.h"
#include "unit/adb/samples.h"

static void
assert_listing (const char *text, const char *expected)
{
  g_autoptr (GPtrArray) entries = plb_adb_parse_listing (text);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < entries->len; i++)
    {
      const PlbAdbEntry *entry = entries->pdata[i];

      g_string_append_printf (found, "%s|%s|%s|%s|%d\n", entry->serial, entry->state,
                              entry->model != NULL ? entry->model : "", entry->is_usb ? "usb" : "",
                              (int) entry->transport_id);
    }
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_published_listings (void)
{
  g_autofree char *mixed = plb_sample_read ("devices-l-mixed.txt");
  g_autofree char *denied = plb_sample_read ("devices-no-permissions.txt");

  if (mixed == NULL || denied == NULL)
    return;
  assert_listing (mixed, "169.254.138.177:5555|offline|Android Device   480 x 800||0\n"
                         "SERIAL1000|authorizing||usb|8149\n"
                         "SERIAL20000|unauthorized|||0\n"
                         "SERIAL3000000000|device|Nexus 5X||0\n"
                         "SERIAL400000|device|K013|usb|0\n"
                         "SERIAL5000|recovery||usb|0\n"
                         "emulator-5554|device|Android SDK built for x86||1\n");
  assert_listing (denied, "SERIAL0001|no permissions|||0\n");
}

static void
test_odd_lines (void)
{
  assert_listing ("", "");
  assert_listing ("A\tdevice\r\nB\tsleeping\r\n", "A|device|||0\nB|sleeping|||0\n");
  assert_listing ("A                      device 1-4.2 model:Pixel_8 transport_id:3\n",
                  "A|device|Pixel 8|usb|3\n");
  assert_listing (
      "A                      no permissions (user in plugdev group; are your udev rules wrong?); "
      "see [http://developer.android.com/tools/device.html] usb:1-2 transport_id:4\n",
      "A|no permissions||usb|4\n");
  assert_listing ("(no serial number)     offline usb:1-2 transport_id:5\n",
                  "(no serial number)|offline||usb|5\n");
  assert_listing ("adb-R5C-x1 (2)._adb-tls-connect._tcp device product:a b transport_id:6\n",
                  "adb-R5C-x1 (2)._adb-tls-connect._tcp|device|||6\n");
}

static void
test_any_serial_comes_back_whole (void)
{
  static const char *const pieces[]
      = { "A1", " ", "device", " offline", "[::1]", ":5555", "(2)", "\xff", "é", "usb", "_", "-", NULL };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 500; i++)
    {
      g_autofree char *start = plb_sample_shuffle (rand, pieces, 7);
      /* The long form cannot tell a serial's last spaces from its padding. */
      g_autofree char *serial = g_strconcat (start, "X", NULL);
      g_autofree char *text = g_strdup_printf (
          "%-22s device usb:1-1 product:p model:M device:d transport_id:7\n%s\tunauthorized\n", serial,
          serial);
      g_autofree char *expected
          = g_strdup_printf ("%s|device|M|usb|7\n%s|unauthorized|||0\n", serial, serial);

      assert_listing (text, expected);
    }
}

static void
test_junk_gives_whole_entries (void)
{
  static const char *const pieces[] = {
    "x",    " ", "\t", "\n", "device", " usb:", " model:", " transport_id:", "no permissions",
    "\xc3", "9", "_",  NULL,
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int i = 0; i < 2000; i++)
    {
      g_autofree char *text = plb_sample_shuffle (rand, pieces, 14);
      g_autoptr (GPtrArray) entries = plb_adb_parse_listing (text);

      for (guint j = 0; j < entries->len; j++)
        {
          const PlbAdbEntry *entry = entries->pdata[j];

          g_assert_cmpstr (entry->serial, !=, "");
          g_assert_true (*entry->state != '\0' && g_str_is_ascii (entry->state));
          g_assert_true (entry->model == NULL
                         || (*entry->model != '\0' && g_utf8_validate (entry->model, -1, NULL)));
        }
    }
}

static void
test_words_survive_a_real_shell (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (GString) script = g_string_new (NULL);
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autofree char *printed = NULL;

  for (int i = 0; i < 500; i++)
    {
      g_auto (GStrv) words = plb_sample_hostile_words (rand);
      g_autofree char *quoted = plb_adb_quote ((const char *const *) words);

      g_string_append_printf (script, "printf '%%s\\1' %s\n", quoted);
      for (char **word = words; *word != NULL; word++)
        g_string_append_printf (expected, "%s\1", *word);
    }
  g_assert_true (g_spawn_sync (NULL, (char *[]){ "/bin/sh", "-c", script->str, NULL }, NULL, G_SPAWN_DEFAULT,
                               NULL, NULL, &printed, NULL, NULL, NULL));
  g_assert_cmpstr (printed, ==, expected->str);
}

static void
test_address_follows_environment (void)
{
  static const struct
  {
    char *environment[3];
    const char *address; /* NULL: refused */
    gboolean is_local;
  } cases[] = {
    { { NULL }, "127.0.0.1:5037", TRUE },
    { { "ANDROID_ADB_SERVER_PORT=" }, "127.0.0.1:5037", TRUE },
    { { "ANDROID_ADB_SERVER_PORT=6000" }, "127.0.0.1:6000", TRUE },
    { { "ANDROID_ADB_SERVER_ADDRESS=lab.example" }, "lab.example:5037", FALSE },
    { { "ANDROID_ADB_SERVER_PORT=6000", "ADB_SERVER_SOCKET=tcp:7000" }, "127.0.0.1:7000", TRUE },
    { { "ADB_SERVER_SOCKET=tcp:localhost:7000" }, "127.0.0.1:7000", TRUE },
    { { "ADB_SERVER_SOCKET=tcp:[::1]:7000" }, "[::1]:7000", TRUE },
    { { "ADB_SERVER_SOCKET=tcp:192.0.2.1:7000" }, "192.0.2.1:7000", FALSE },
    { { "ADB_SERVER_SOCKET=localfilesystem:/run/a:b" }, "/run/a:b", TRUE },
    { { "ADB_SERVER_SOCKET=localabstract:adb" }, "adb", TRUE },
    { { "ADB_SERVER_SOCKET=5037" } },
    { { "ADB_SERVER_SOCKET=tcp:" } },
    { { "ADB_SERVER_SOCKET=tcp:host" } },
    { { "ANDROID_ADB_SERVER_PORT=70000" } },
    { { "ANDROID_ADB_SERVER_PORT=0" } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      gboolean is_local = FALSE;
      g_autoptr (GSocketConnectable) address
          = plb_adb_server_address ((char **) cases[i].environment, &is_local, &error);
      g_autofree char *text = address == NULL ? NULL : plb_adb_address_to_string (address);

      g_assert_cmpstr (text, ==, cases[i].address);
      if (address == NULL)
        g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED);
      else
        g_assert_cmpint (is_local, ==, cases[i].is_local);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/adb/listing/published", test_published_listings);
  g_test_add_func ("/adb/listing/odd-lines", test_odd_lines);
  g_test_add_func ("/adb/listing/any-serial-comes-back-whole", test_any_serial_comes_back_whole);
  g_test_add_func ("/adb/listing/junk-gives-whole-entries", test_junk_gives_whole_entries);
  g_test_add_func ("/adb/quote/words-survive-a-real-shell", test_words_survive_a_real_shell);
  g_test_add_func ("/adb/address/follows-environment", test_address_follows_environment);
  return g_test_run ();
}
