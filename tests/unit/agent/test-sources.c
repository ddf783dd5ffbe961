#include "fixture.h"

#include <sys/fsuid.h>
#include <sys/stat.h>

#define CPU "sys/devices/system/cpu/"
#define ZONE "sys/class/thermal/thermal_zone"
#define SUPPLY "sys/class/power_supply/"

#define assert_points(name, expected) g_assert_cmpstr (fixture_points (self, name), ==, expected)

static void
test_usage_is_stamped_where_it_begins_and_an_offline_core_is_a_gap (Fixture *self, gconstpointer unused)
{
  static const char *const readings[] = {
    "cpu  0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\nintr 5\n",
    "cpu  80 10 20 70 10 5 5 0\ncpu0 60 10 20 0 0 5 5 0\ncpu1 20 0 0 70 10 0 0 0\nintr 5\n",
    "cpu  105 10 20 145 10 5 5 0\ncpu0 85 10 20 75 0 5 5 0\n",
    "cpu  105 10 20 245 10 5 5 0\ncpu0 85 10 20 175 0 5 5 0\ncpu1 20 0 0 70 10 0 0 0\n",
    "cpu  155 10 20 395 10 5 5 0\ncpu0 85 10 20 275 0 5 5 0\ncpu1 70 0 0 120 10 0 0 0\n",
  };

  fixture_write (self, "proc/stat", "%s", readings[0]);
  g_assert_true (fixture_start (self, &plb_cpu_source));
  for (size_t i = 0; i < G_N_ELEMENTS (readings); i++)
    {
      fixture_write (self, "proc/stat", "%s", readings[i]);
      fixture_poll (self);
    }

  assert_points ("cpu.usage", "0=60 1=25 2=0 3=25");
  assert_points ("cpu.usage[0]", "0=100 1=25 2=0 3=0");
  assert_points ("cpu.usage[1]", "0=20 1=gap 3=50");
}

static void
test_steady_clock_is_flat_and_an_offline_core_is_a_gap (Fixture *self, gconstpointer unused)
{
  fixture_write (self, CPU "cpu0/cpufreq/scaling_cur_freq", "1800000\n");
  fixture_write (self, CPU "cpu1/cpufreq/scaling_cur_freq", "4300000\n");
  fixture_write (self, CPU "cpu1/online", "1\n");
  fixture_write (self, CPU "cpu10/online", "0\n");
  fixture_write (self, CPU "cpufreq/boost", "0\n");
  g_assert_true (fixture_start (self, &plb_frequency_source));

  fixture_poll (self);
  fixture_write (self, CPU "cpu1/online", "0\n");
  fixture_poll (self);
  fixture_write (self, CPU "cpu1/online", "1\n");
  fixture_write (self, CPU "cpu10/online", "1\n");
  fixture_write (self, CPU "cpu10/cpufreq/scaling_cur_freq", "300000\n");
  fixture_poll (self);

  assert_points ("cpu.frequency[0]", "0=1800000000 1=1800000000 2=1800000000");
  assert_points ("cpu.frequency[1]", "0=4300000000 1=gap 2=4300000000");
  assert_points ("cpu.frequency[10]", "0=gap 1=gap 2=300000000");
  assert_points ("cpu.frequency", NULL);
}

static void
test_missing_memory_field_spares_the_others (Fixture *self, gconstpointer unused)
{
  fixture_write (self, "proc/meminfo",
                 "MemTotal:  8000000 kB\nMemAvailable:  5000000 kB\nSwapCached: 7 kB\nCached:  100 kB\n");
  g_assert_true (fixture_start (self, &plb_memory_source));

  fixture_poll (self);

  assert_points ("memory.available", "0=5120000000");
  assert_points ("memory.used", "0=3072000000");
  assert_points ("memory.cached", "0=102400");
  g_assert_cmpstr (fixture_warnings (self), ==,
                   "counter-not-present: memory.swap_used could not be recorded: no value comes from "
                   "/proc/meminfo.\n");
}

#define INTERFACE(name, in, out) name ":" #in " 1 0 0 0 0 0 0 " #out " 1 0 0 0 0 0 0\n"

static void
test_interfaces_come_and_go_without_a_spike (Fixture *self, gconstpointer unused)
{
  static const char *const readings[] = {
    "Inter-| Receive\n" INTERFACE ("    lo", 5, 5) INTERFACE (" wlan0", 9000, 100),
    INTERFACE ("    lo", 999, 999) INTERFACE (" wlan0", 9500, 110) INTERFACE ("rmnet0", 70000, 70000),
    INTERFACE ("rmnet0", 70003, 70004),
    INTERFACE ("rmnet0", 0, 0),
    INTERFACE ("rmnet0", 8, 9),
  };

  fixture_write (self, "proc/net/dev", "%s", readings[0]);
  g_assert_true (fixture_start (self, &plb_network_source));
  for (size_t i = 0; i < G_N_ELEMENTS (readings); i++)
    {
      fixture_write (self, "proc/net/dev", "%s", readings[i]);
      fixture_poll (self);
    }

  assert_points ("network.received", "0=gap 1=500 2=3 3=0 4=8");
  assert_points ("network.sent", "0=gap 1=10 2=4 3=0 4=9");
}

static void
write_disks (Fixture *self, int sectors)
{
  static const char *const names[] = { "loop0",     "sda",   "sda1",    "sda12",     "sdaa",     "mmcblk0",
                                       "mmcblk0p1", "zram0", "nvme0n1", "nvme0n1p1", "nvme0n10", "dm-0" };
  g_autoptr (GString) text = g_string_new ("");

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    g_string_append_printf (text, " 259 %7zu %s 1 2 %d 4 5 6 %d 8 0 9 9\n", i, names[i], sectors,
                            2 * sectors);
  fixture_write (self, "proc/diskstats", "%s", text->str);
}

static void
test_only_whole_disks_count (Fixture *self, gconstpointer unused)
{
  write_disks (self, 100);
  g_assert_true (fixture_start (self, &plb_disk_source));

  fixture_poll (self);
  write_disks (self, 101);
  fixture_poll (self);

  assert_points ("disk.read", "0=gap 1=2560");
  assert_points ("disk.written", "0=gap 1=5120");
}

static void
test_zones_are_named_and_a_sleeping_sensor_is_a_gap (Fixture *self, gconstpointer unused)
{
  fixture_write (self, ZONE "2/type", "cpu-big\n");
  fixture_write (self, ZONE "2/temp", "41500\n");
  fixture_write (self, ZONE "11/type", "modem\n");
  fixture_write (self, ZONE "11/temp", "-273000\n");
  fixture_write (self, ZONE "3/temp", "%s", "");
  g_assert_true (fixture_start (self, &plb_thermal_source));

  fixture_poll (self);
  fixture_write (self, ZONE "11/temp", "-5000\n");
  fixture_poll (self);

  assert_points ("thermal.temperature[2]", "0=41.5 1=41.5");
  assert_points ("thermal.temperature[11]", "0=gap 1=-5");
  g_assert_cmpstr (self->labels->str, ==, "cpu-big;modem;");
}

static void
start_battery (Fixture *self, int current)
{
  fixture_write (self, SUPPLY "usb/type", "USB\n");
  fixture_write (self, SUPPLY "bms/type", "Battery\n");
  fixture_write (self, SUPPLY "battery/type", "Battery\n");
  fixture_write (self, SUPPLY "battery/status", "Discharging\n");
  fixture_write (self, SUPPLY "battery/capacity", "87\n");
  fixture_write (self, SUPPLY "battery/temp", "312\n");
  fixture_write (self, SUPPLY "battery/voltage_now", "4000000\n");
  fixture_write (self, SUPPLY "battery/current_now", "%d\n", current);
  g_assert_true (fixture_start (self, &plb_battery_source));
}

static void
test_battery_drops_the_sentinel_and_has_no_power_while_charging (Fixture *self, gconstpointer unused)
{
  start_battery (self, -500000);

  fixture_poll (self);
  g_assert_cmpstr (fixture_warnings (self), ==, "");
  fixture_write (self, SUPPLY "battery/current_now", "%d\n", INT32_MIN);
  fixture_poll (self);
  fixture_write (self, SUPPLY "battery/current_now", "900000\n");
  fixture_write (self, SUPPLY "battery/status", "Charging\n");
  self->context.is_ending = true;
  fixture_poll (self);

  assert_points ("battery.level", "0=87 1=87 2=87");
  assert_points ("battery.temperature", "0=31.2 1=31.2 2=31.2");
  assert_points ("battery.current", "0=0.5 1=gap 2=0.9");
  assert_points ("battery.power", "0=2 1=gap 2=gap");
  g_assert_true (g_str_has_prefix (fixture_warnings (self), "battery-charging: "));
  g_assert_null (strstr (fixture_warnings (self), "battery-unit"));
}

static void
test_battery_current_in_milliamperes_is_questioned (Fixture *self, gconstpointer unused)
{
  start_battery (self, 500);

  self->context.is_ending = true;
  fixture_poll (self);

  g_assert_true (g_str_has_prefix (fixture_warnings (self), "battery-unit: "));
}

static void
test_battery_of_a_mouse_is_not_the_devices (Fixture *self, gconstpointer unused)
{
  fixture_write (self, SUPPLY "hidpp_battery_0/type", "Battery\n");
  fixture_write (self, SUPPLY "hidpp_battery_0/scope", "Device\n");
  fixture_write (self, SUPPLY "hidpp_battery_0/capacity", "50\n");

  g_assert_false (fixture_start (self, &plb_battery_source));

  g_assert_cmpstr (
      fixture_warnings (self), ==,
      "counter-not-present: battery.level, battery.voltage, battery.current, battery.temperature, "
      "battery.power could not be recorded: there is no battery in /sys/class/power_supply.\n");
}

static void
test_denied_is_told_from_absent (Fixture *self, gconstpointer unused)
{
  fixture_write (self, "proc/stat", "cpu  0 0 0 0\n");
  fixture_write (self, ZONE "0/temp", "40000\n");

  g_autofree char *stat = g_build_filename (self->root, "proc/stat", NULL);
  g_autofree char *temp = g_build_filename (self->root, ZONE "0/temp", NULL);
  g_assert_no_errno (chmod (stat, 0));
  g_assert_no_errno (chmod (temp, 0));

  /* Root may read anything. */
  int uid = setfsuid (65534);
  g_assert_false (fixture_start (self, &plb_cpu_source));
  g_assert_false (fixture_start (self, &plb_thermal_source));
  setfsuid (uid);
  g_assert_false (fixture_start (self, &plb_disk_source));

  g_assert_true (
      g_regex_match_simple ("^counter-denied: cpu.*\ncounter-denied: thermal.*\ncounter-not-present: disk",
                            fixture_warnings (self), 0, 0));
}

/* The sanitizers are the judge of the parsers, and the decoder of what they sent. */
static void
test_mangled_files_do_no_harm (Fixture *self, gconstpointer unused)
{
  static const struct
  {
    const PlbSourceOps *ops;
    const char *path;
    const char *text;
  } files[] = {
    { &plb_cpu_source, "proc/stat", "cpu  80 10 20 70 10 5 5 0\ncpu0 60 10 20 0 0 5 5 0\ncpu1 2 0 0 7\n" },
    { &plb_memory_source, "proc/meminfo", "MemTotal: 80 kB\nMemAvailable: 50 kB\nCached: 1 kB\n" },
    { &plb_network_source, "proc/net/dev", INTERFACE (" eth0", 5, 6) INTERFACE ("wlan0", 7, 8) },
    { &plb_disk_source, "proc/diskstats", " 8 0 sda 1 2 3 4 5 6 7 8\n 8 1 sda1 1 2 3 4 5 6 7 8\n" },
    { &plb_frequency_source, CPU "cpu0/cpufreq/scaling_cur_freq", "1800000\n" },
    { &plb_thermal_source, ZONE "0/temp", "41500\n" },
    { &plb_battery_source, SUPPLY "battery/current_now", "-500000\n" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  start_battery (self, 0);
  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    {
      int64_t n_points = self->n_points;

      fixture_write (self, files[i].path, "%s", files[i].text);
      g_assert_true (fixture_start (self, files[i].ops));
      for (int round = 0; round < 500; round++)
        {
          g_autofree char *text = fixture_mangle (rand, files[i].text);

          fixture_write (self, files[i].path, "%s", text);
          fixture_poll (self);
        }
      fixture_receive (self, FALSE);
      g_assert_cmpint (self->n_points, >, n_points);
    }
}

static void
test_counter_with_no_value_is_named (Fixture *self, gconstpointer unused)
{
  fixture_write (self, "proc/stat", "cpu  0 0 0 0\n");
  g_assert_true (fixture_start (self, &plb_cpu_source));
  fixture_poll (self);

  plb_sources_review (&self->source, 1);

  g_assert_cmpstr (fixture_warnings (self), ==,
                   "counter-empty: The capture ended before cpu.usage had any value.\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/sources/usage-is-stamped-where-it-begins-and-an-offline-core-is-a-gap",
               test_usage_is_stamped_where_it_begins_and_an_offline_core_is_a_gap);
  fixture_add ("/agent/sources/steady-clock-is-flat-and-an-offline-core-is-a-gap",
               test_steady_clock_is_flat_and_an_offline_core_is_a_gap);
  fixture_add ("/agent/sources/missing-memory-field-spares-the-others",
               test_missing_memory_field_spares_the_others);
  fixture_add ("/agent/sources/interfaces-come-and-go-without-a-spike",
               test_interfaces_come_and_go_without_a_spike);
  fixture_add ("/agent/sources/only-whole-disks-count", test_only_whole_disks_count);
  fixture_add ("/agent/sources/zones-are-named-and-a-sleeping-sensor-is-a-gap",
               test_zones_are_named_and_a_sleeping_sensor_is_a_gap);
  fixture_add ("/agent/sources/battery-drops-the-sentinel-and-has-no-power-while-charging",
               test_battery_drops_the_sentinel_and_has_no_power_while_charging);
  fixture_add ("/agent/sources/battery-current-in-milliamperes-is-questioned",
               test_battery_current_in_milliamperes_is_questioned);
  fixture_add ("/agent/sources/battery-of-a-mouse-is-not-the-devices",
               test_battery_of_a_mouse_is_not_the_devices);
  fixture_add ("/agent/sources/denied-is-told-from-absent", test_denied_is_told_from_absent);
  fixture_add ("/agent/sources/mangled-files-do-no-harm", test_mangled_files_do_no_harm);
  fixture_add ("/agent/sources/counter-with-no-value-is-named", test_counter_with_no_value_is_named);
  return g_test_run ();
}
