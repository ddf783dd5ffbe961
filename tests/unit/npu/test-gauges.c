/* The NPU and DSP sources that read files, on made-up trees in the drivers' own formats. */
#include "sources/npu/npu.h"
#include "unit/agent/fixture.h"

#include <glib/gstdio.h>

#define RKNPU_LOAD "/sys/kernel/debug/rknpu/load"
#define IVPU "/sys/class/accel/accel1/device/"
#define STATS "/sys/kernel/debug/qcom_stats/"
#define SLEEP_FORMAT "Count: 7\nLast Entered At: %d\nLast Exited At: %d\nAccumulated Duration: %d\n"
#define TICKS 19200000

static void
on_offer (const PlbRecord *record, void *text)
{
  const PlbOfferRecord *offer = &record->offer;

  g_string_append_printf (text, "%s: %s%s\n", offer->name, offer->is_foreign ? "foreign. " : "",
                          offer->available ? "available" : offer->reason);
  if (offer->facts[0] != '\0')
    g_string_append_printf (text, "%s\n", offer->facts);
}

/* Returns: (transfer full): a line for each counter, and the facts after the first */
static char *
list (const Fixture *self, const PlbSourceOps *ops)
{
  PlbContext context = { .root = self->root };
  PlbSource *source = plb_source_new (ops, &context);
  GString *text = g_string_new ("");
  PlbBuffer offers = { 0 };

  plb_source_write_offers (source, &offers);
  g_assert_true (plb_records_decode (offers.data, offers.size, on_offer, text));
  plb_buffer_clear (&offers);
  plb_source_free (source);
  return g_string_free (text, FALSE);
}

static void
assert_listed (const Fixture *self, const PlbSourceOps *ops, const char *pattern)
{
  g_autofree char *text = list (self, ops);

  if (!g_pattern_match_simple (pattern, text))
    g_error ("“%s” does not match “%s”", text, pattern);
}

static void
make_folder (const Fixture *self, const char *path)
{
  g_autofree char *full = g_build_filename (self->root, path, NULL);

  g_assert_no_errno (g_mkdir_with_parents (full, 0700));
}

static void
finish (Fixture *self)
{
  self->context.is_ending = true;
  fixture_poll (self);
  plb_sources_review (&self->source, 1);
}

static void
test_absent_hardware_is_foreign (Fixture *self, gconstpointer unused)
{
  make_folder (self, "/sys/kernel/debug");
  make_folder (self, "/sys/bus/platform/drivers/RKNPU/module");

  assert_listed (self, &plb_rknpu_source, "rknpu.load: foreign. Not present: this device has no NPU*");
  assert_listed (self, &plb_ivpu_source, "ivpu.usage: foreign. Not present: this device has no NPU*");
  assert_listed (self, &plb_hexagon_source, "hexagon.awake: foreign. Not present: this device has no*");
  assert_listed (self, &plb_fastrpc_source, "fastrpc.calls: foreign. Not present: this device has no*");
}

static void
test_unmounted_differs_from_not_built (Fixture *self, gconstpointer unused)
{
  make_folder (self, "/sys/kernel/debug");
  make_folder (self, "/sys/bus/platform/drivers/RKNPU/fdab0000.npu");
  fixture_write (self, "/dev/fastrpc-cdsp", "%s", "");

  assert_listed (self, &plb_rknpu_source, "rknpu.load: Denied: *mount -t debugfs*RKNPU: fdab0000.npu\n");
  assert_listed (self, &plb_hexagon_source, "hexagon.awake: Denied: *mount -t debugfs*/dev: fastrpc-cdsp\n*");
  assert_listed (self, &plb_fastrpc_source, "fastrpc.calls: Denied: *mount -t tracefs*");

  make_folder (self, "/sys/kernel/debug/clk");
  fixture_write (self, "/sys/kernel/tracing/events/task/task_newtask/enable", "0\n");

  assert_listed (self, &plb_rknpu_source, "*Not present: *CONFIG_ROCKCHIP_RKNPU_DEBUG_FS*");
  assert_listed (self, &plb_hexagon_source, "*Not present: *CONFIG_QCOM_STATS*");
  assert_listed (self, &plb_fastrpc_source, "*Not present: *lacks the tracepoints*");
}

static void
test_facts_name_unknown_hardware (Fixture *self, gconstpointer unused)
{
  fixture_write (self, "/sys/class/accel/accel0/device/uevent",
                 "DRIVER=rocket\nOF_NAME=npu\nOF_COMPATIBLE_0=rockchip,rk3588-rknn-core\n");
  fixture_write (self, "/dev/apusys", "%s", "");
  fixture_write (self, "/dev/input", "%s", "");
  fixture_write (self, "/sys/class/remoteproc/remoteproc2/name", "cdsp\n");
  fixture_write (self, "/sys/class/remoteproc/remoteproc2/state", "offline\n");

  assert_listed (self, &plb_ivpu_source,
                 "ivpu.usage: foreign*\naccel0: driver rocket, device rockchip,rk3588-rknn-core\n"
                 "/dev/apusys: MediaTek APU, which Plumbline cannot read\nivpu.memory*");
  assert_listed (self, &plb_hexagon_source, "*\nremoteproc2: cdsp, offline\n*");
}

static void
test_rknpu_loads_go_a_window_back (Fixture *self, gconstpointer unused)
{
  static const char *const texts[]
      = { "NPU load:  Core0: 99%, Core1: 99%, Core2: 99%,\n",
          "NPU load:  Core0: 37%, Core1:  5%, Core2:   %,\n", "NPU load:  Core0: 37%, Core1:\n",
          "NPU load:  Core0: 100%, Core1:  0%, Core2: 50%,\n" };

  fixture_write (self, RKNPU_LOAD, "%s", texts[0]);
  g_assert_true (fixture_start (self, &plb_rknpu_source));
  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      fixture_write (self, RKNPU_LOAD, "%s", texts[i]);
      self->context.is_ending = i == G_N_ELEMENTS (texts) - 1;
      fixture_poll (self);
    }

  g_assert_cmpstr (fixture_points (self, "rknpu.load"), ==, "0=14 1=gap 2=50 3=gap");
  g_assert_cmpstr (fixture_points (self, "rknpu.load[0]"), ==, "0=37 1=gap 2=100 3=gap");
  g_assert_cmpstr (fixture_points (self, "rknpu.load[2]"), ==, "0=0 1=gap 2=50 3=gap");
}

static void
test_rknpu_with_one_idle_core (Fixture *self, gconstpointer unused)
{
  fixture_write (self, "/proc/rknpu/load", "NPU load:  0%%\n");
  fixture_write (self, "/proc/rknpu/version", "RKNPU driver: v0.9.8\n");
  g_assert_true (fixture_start (self, &plb_rknpu_source));
  fixture_poll (self);
  finish (self);

  g_assert_cmpstr (fixture_points (self, "rknpu.load"), ==, "0=0 1=gap");
  g_assert_null (fixture_points (self, "rknpu.load[0]"));
  g_assert_cmpstr (fixture_warnings (self), ==, "counter-zero: Zero throughout: rknpu.load.\n");
  assert_listed (self, &plb_rknpu_source, "rknpu.load: available\n*NPU load:  0%\nRKNPU driver: v0.9.8\n");
}

static void
test_ivpu_usage_memory_and_clock (Fixture *self, gconstpointer unused)
{
  /* A quarter, a little over all, a reloaded driver, a failed read, and a tenth. */
  static const char *const busy[] = { "5000000", "5250000", "6250900", "100", "", "200", "100200" };

  fixture_write (self, "/sys/class/accel/accel0/device/uevent", "DRIVER=amdxdna\n");
  fixture_write (self, IVPU "uevent", "DRIVER=intel_vpu\nPCI_ID=8086:7D1D\n");
  fixture_write (self, IVPU "npu_busy_time_us", "0\n");
  fixture_write (self, IVPU "npu_memory_utilization", "5368709120\n");
  fixture_write (self, IVPU "npu_current_frequency_mhz", "1400\n");
  self->link.request.rate_hz = 1000;
  g_assert_true (fixture_start (self, &plb_ivpu_source));
  for (size_t i = 0; i < G_N_ELEMENTS (busy); i++)
    {
      fixture_write (self, IVPU "npu_busy_time_us", "%s\n", busy[i]);
      fixture_poll (self);
    }

  g_assert_cmpint (self->source->period_ns, ==, PLB_SECOND);
  g_assert_cmpstr (fixture_points (self, "ivpu.usage"), ==, "0=25 1=100 2=gap 3=gap 4=gap 5=10");
  g_assert_true (g_str_has_prefix (fixture_points (self, "ivpu.memory"), "0=5368709120 1="));
  g_assert_true (g_str_has_prefix (fixture_points (self, "ivpu.frequency"), "0=1400000000 1="));
}

static void
test_ivpu_with_an_older_driver (Fixture *self, gconstpointer unused)
{
  fixture_write (self, IVPU "uevent", "DRIVER=intel_vpu\nPCI_ID=8086:7D1D\n");
  fixture_write (self, IVPU "npu_busy_time_us", "0\n");

  assert_listed (
      self, &plb_ivpu_source,
      "ivpu.usage: available\naccel1: driver intel_vpu, device 8086:7D1D\nivpu.memory: *newer kernel*");
}

static void
test_hexagon_awake_is_what_sleep_leaves (Fixture *self, gconstpointer unused)
{
  static const int states[][3] = {
    { 10, 20, 0 },
    { 10, 20, 0 },                  /* awake */
    { 40, 30, TICKS / 4 },          /* it falls asleep */
    { 40, 30, TICKS },              /* and stays so, though this reading came early */
    { 50, 60, TICKS * 30 },         /* the device was suspended */
    { 5, 6, 0 },                    /* its firmware restarted */
    { 70, 80, TICKS + TICKS / 50 }, /* this reading came late */
  };

  fixture_write (self, STATS "cdsp", SLEEP_FORMAT, 0, 0, 0);
  fixture_write (self, STATS "adsp", SLEEP_FORMAT, 1, 2, 3);
  fixture_write (self, STATS "slpi", "%s", "");
  g_assert_true (fixture_start (self, &plb_hexagon_source));
  for (size_t i = 0; i < G_N_ELEMENTS (states); i++)
    {
      fixture_write (self, STATS "cdsp", SLEEP_FORMAT, states[i][0], states[i][1], states[i][2]);
      fixture_poll (self);
    }
  fixture_write (self, STATS "cdsp", "%s", "");
  fixture_poll (self);

  g_assert_cmpstr (fixture_points (self, "hexagon.awake"), ==, "0=100 1=75 2=0 3=gap 4=gap 5=0 6=gap");
  g_assert_true (g_str_has_prefix (fixture_points (self, "hexagon.others_awake[1]"), "0=100 1=100"));
  g_assert_cmpstr (self->labels->str, ==, ";Audio DSP;");
}

static void
test_hexagon_on_an_older_vendor_kernel (Fixture *self, gconstpointer unused)
{
  static const int rate = 0x01020304;

  fixture_write (self, "/sys/firmware/devicetree/base/timer/clock-frequency", "\x01\x02\x03\x04");
  for (int i = 0; i < 2; i++)
    {
      fixture_write (self, "/sys/kernel/debug/qcom_sleep_stats/cdsp",
                     "Count = %d\nLast Entered At = %d\nLast Exited At = 9\nAccumulated Duration = %d\n", i,
                     i, i * rate / 2);
      g_assert_true (i > 0 || fixture_start (self, &plb_hexagon_source));
      fixture_poll (self);
    }

  g_assert_cmpstr (fixture_points (self, "hexagon.awake"), ==, "0=50");
}

static void
test_hexagon_asleep_throughout (Fixture *self, gconstpointer unused)
{
  fixture_write (self, STATS "cdsp", "%s", "");
  fixture_write (self, STATS "adsp", SLEEP_FORMAT, 1, 2, 3);
  assert_listed (self, &plb_hexagon_source,
                 "*Not present: no such DSP has published*others_awake: available\n");

  fixture_write (self, STATS "cdsp", SLEEP_FORMAT, 2, 1, 0);
  g_assert_true (fixture_start (self, &plb_hexagon_source));
  fixture_poll (self);
  fixture_write (self, STATS "cdsp", SLEEP_FORMAT, 2, 1, TICKS - 900);
  finish (self);

  g_assert_cmpstr (fixture_warnings (self), ==, "counter-zero: Zero throughout: hexagon.awake.\n");
}

/* Returns: how many values the track has gained, all of which must be percentages */
static int
count_percentages (Fixture *self, const char *name)
{
  g_auto (GStrv) points = g_strsplit (fixture_points (self, name), " ", -1);
  int count = 0;

  for (char **point = points; *point != NULL; point++)
    if (!g_str_has_suffix (*point, "gap"))
      {
        double value = g_ascii_strtod (strchr (*point, '=') + 1, NULL);

        g_assert_true (value >= 0 && value <= 100);
        count++;
      }
  g_string_truncate (g_hash_table_lookup (self->points, name), 0);
  return count;
}

static void
test_mangled_files_give_percentages_or_gaps (Fixture *self, gconstpointer unused)
{
  static const struct
  {
    const PlbSourceOps *ops;
    const char *path;
    const char *text;
  } cases[] = {
    { &plb_rknpu_source, RKNPU_LOAD, "NPU load:  Core0: 37%, Core1:  0%, Core2: 100%,\n" },
    { &plb_ivpu_source, IVPU "npu_busy_time_us", "123456789\n" },
    { &plb_hexagon_source, STATS "cdsp",
      "Count: 7\nLast Entered At: 5\nLast Exited At: 60\nAccumulated Duration: 12345678\n" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  fixture_write (self, IVPU "uevent", "DRIVER=intel_vpu\n");
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      int n_values = 0;

      fixture_write (self, cases[i].path, "%s", cases[i].text);
      g_assert_true (fixture_start (self, cases[i].ops));
      for (int round = 0; round < 600; round++)
        {
          g_autofree char *text = fixture_mangle (rand, cases[i].text);

          fixture_write (self, cases[i].path, "%s", round % 2 == 0 ? text : cases[i].text);
          fixture_poll (self);
          n_values += count_percentages (self, cases[i].ops->counters[0].name);
        }
      g_assert_cmpint (n_values, >, 50);
      g_assert_cmpint (n_values, <, 550);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/npu/absent-hardware-is-foreign", test_absent_hardware_is_foreign);
  fixture_add ("/npu/unmounted-differs-from-not-built", test_unmounted_differs_from_not_built);
  fixture_add ("/npu/facts-name-unknown-hardware", test_facts_name_unknown_hardware);
  fixture_add ("/npu/mangled-files-give-percentages-or-gaps", test_mangled_files_give_percentages_or_gaps);
  fixture_add ("/rknpu/loads-go-a-window-back", test_rknpu_loads_go_a_window_back);
  fixture_add ("/rknpu/one-idle-core", test_rknpu_with_one_idle_core);
  fixture_add ("/ivpu/usage-memory-and-clock", test_ivpu_usage_memory_and_clock);
  fixture_add ("/ivpu/older-driver", test_ivpu_with_an_older_driver);
  fixture_add ("/hexagon/awake-is-what-sleep-leaves", test_hexagon_awake_is_what_sleep_leaves);
  fixture_add ("/hexagon/older-vendor-kernel", test_hexagon_on_an_older_vendor_kernel);
  fixture_add ("/hexagon/asleep-throughout", test_hexagon_asleep_throughout);
  return g_test_run ();
}
