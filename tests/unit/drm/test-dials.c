#include "board.h"

#include <unistd.h>

#define DEVFREQ "/sys/class/devfreq/"
#define KGSL "/sys/class/kgsl/kgsl-3d0/"
#define MALI "/sys/class/misc/mali0/device/"

static void
test_absent_hardware_is_foreign (Fixture *self, gconstpointer unused)
{
  const PlbSourceOps *sources[] = { &plb_devfreq_source, &plb_kgsl_files_source, &plb_kbase_files_source };

  /* Adreno's, which is not to pass for a Mali's. */
  fixture_write (self, "/sys/kernel/gpu/gpu_clock", "585\n");
  for (size_t i = 0; i < G_N_ELEMENTS (sources); i++)
    for (size_t k = 0; k < sources[i]->n_counters; k++)
      assert_offer (self, sources[i], sources[i]->counters[k].name, "Not present: * (foreign)");
}

static void
test_devfreq_on_rockchip (Fixture *self, gconstpointer unused)
{
  fixture_write (self, DEVFREQ "fdab0000.npu/cur_freq", "1000000000\n");
  fixture_write (self, DEVFREQ "fdab0000.npu/load", "100@1000000000Hz\n");
  fixture_write (self, DEVFREQ "fb000000.gpu/cur_freq", "300000000\n");
  fixture_write (self, DEVFREQ "fb000000.gpu/load", "%s", "");
  fixture_write (self, DEVFREQ "dmc/cur_freq", "2112000000\n");
  g_assert_true (fixture_start (self, &plb_devfreq_source));
  fixture_poll (self);
  fixture_write (self, DEVFREQ "fb000000.gpu/cur_freq", "800000000\n");
  fixture_write (self, DEVFREQ "fb000000.gpu/load", "37@800000000Hz\n");
  fixture_write (self, DEVFREQ "dmc/cur_freq", "%s", "");
  fixture_poll (self);

  assert_points (self, "devfreq.gpu_frequency", "0=300000000 1=800000000");
  assert_points (self, "devfreq.gpu_load", "0=gap 1=37");
  assert_points (self, "devfreq.npu_frequency", "0=1000000000 1=1000000000");
  assert_points (self, "devfreq.frequency[0]", "0=2112000000 1=gap");
  g_assert_cmpstr (self->labels->str, ==, ";;;dmc;fb000000.gpu;fdab0000.npu;");
}

static void
test_devfreq_on_phones (Fixture *self, gconstpointer unused)
{
  fixture_write (self, DEVFREQ "17000010.devfreq_mif/cur_freq", "1539000\n");
  fixture_write (self, DEVFREQ "a:qcom,gpubw/cur_freq", "7980\n");
  fixture_write (self, DEVFREQ "a:qcom,kgsl-busmon/cur_freq", "0\n");
  fixture_write (self, DEVFREQ "a:qcom,npu-llcc-ddr-bw/cur_freq", "762\n");
  fixture_write (self, DEVFREQ "devfreq4/name", "3d00000.qcom,kgsl-3d0\n");
  fixture_write (self, DEVFREQ "devfreq4/cur_freq", "585000000\n");
  assert_offer (self, &plb_devfreq_source, "devfreq.npu_frequency", "Not present: * (foreign)");
  assert_offer (self, &plb_devfreq_source, "devfreq.gpu_load", "Not present: *Rockchip* (foreign)");
  assert_matches (board_dup_facts (self, &plb_devfreq_source), "*\na:qcom,gpubw: 7980 of 7980\n*");
  g_assert_true (fixture_start (self, &plb_devfreq_source));
  fixture_poll (self);

  assert_points (self, "devfreq.gpu_frequency", "0=585000000");
  assert_points (self, "devfreq.frequency[0]", "0=1539000000");
  assert_points (self, "devfreq.frequency[1]", NULL);
}

static void
test_kgsl (Fixture *self, gconstpointer unused)
{
  fixture_write (self, KGSL "gpu_model", "Adreno740v2\n");
  fixture_write (self, KGSL "gpu_clock_stats", "5000000000 20 0 \n");
  fixture_write (self, KGSL "gpubusy", " 999999 1000000\n");
  fixture_write (self, KGSL "clock_mhz", "220\n");
  fixture_write (self, KGSL "max_gpuclk", "550000000\n");
  fixture_write (self, KGSL "gpu_available_frequencies", "680000000 550000000 220000000 \n");
  fixture_write (self, "/sys/class/kgsl/kgsl/page_alloc", "5368709120\n");
  g_assert_true (fixture_start (self, &plb_kgsl_files_source));
  fixture_poll (self);
  fixture_write (self, KGSL "gpu_clock_stats", "5000300000 125020 0 \n");
  fixture_poll (self);
  fixture_write (self, KGSL "gpu_clock_stats", "0 0 0 \n");
  fixture_poll (self);

  g_assert_cmpstr (self->source->product, ==, "Adreno740v2");
  assert_points (self, "kgsl.busy", "0=42.5 1=gap");
  assert_points (self, "kgsl.frequency", "0=220000000 1=220000000 2=220000000");
  assert_points (self, "kgsl.frequency_limit", "0=550000000 1=550000000 2=550000000");
  assert_points (self, "kgsl.max_frequency", "0=680000000 1=680000000 2=680000000");
  assert_points (self, "kgsl.memory", "0=5368709120 1=5368709120 2=5368709120");
}

static void
test_kgsl_windows_count_once (Fixture *self, gconstpointer unused)
{
  /* One from before the start; a busy second; one that took two, half asleep; sleep; a stuck one. */
  static const int windows[][2] = {
    { 1, 1000000 },
    { 600000, 1000000 },
    { 600000, 1000000 },
    { 900000, 1000000 },
    { 0, 0 },
    { 0, 0 },
    { 0, 0 },
    { 100000, 1000000 },
    { 100000, 1000000 },
    { 100000, 1000000 },
    { 100000, 1000000 },
  };

  fixture_write (self, KGSL "gpubusy", "%s", "");
  g_assert_true (fixture_start (self, &plb_kgsl_files_source));
  for (size_t i = 0; i < G_N_ELEMENTS (windows); i++)
    {
      fixture_write (self, KGSL "gpubusy", "%7d %7d\n", windows[i][0], windows[i][1]);
      fixture_poll (self);
    }

  assert_points (self, "kgsl.busy", "0=60 1=45 3=0 5=5 7=gap");
}

static void
test_kbase_on_a_pixel (Fixture *self, gconstpointer unused)
{
  fixture_write (self, MALI "cur_freq", "848000\n");
  fixture_write (self, MALI "total_gpu_mem", "734003200\n");
  g_assert_true (fixture_start (self, &plb_kbase_files_source));
  fixture_poll (self);

  assert_points (self, "kbase.frequency", "0=848000000");
  assert_points (self, "kbase.memory", "0=734003200");
}

static void
test_kbase_on_an_exynos (Fixture *self, gconstpointer unused)
{
  g_autofree char *memory = g_strdup_printf ("0=%ld 1=gap", 25000 * sysconf (_SC_PAGESIZE));

  fixture_write (self, MALI "clock", "702000\n");
  fixture_write (self, "/sys/kernel/debug/mali0/gpu_memory", "%-16s  %10u\n  kctx-0x00000000 %10u\n", "mali0",
                 25000, 7);
  g_assert_true (fixture_start (self, &plb_kbase_files_source));
  fixture_poll (self);
  fixture_write (self, MALI "clock", "0\n");
  fixture_write (self, "/sys/kernel/debug/mali0/gpu_memory", "\n");
  fixture_poll (self);

  assert_points (self, "kbase.frequency", "0=702000000 1=gap");
  assert_points (self, "kbase.memory", memory);
}

static void
test_kbase_on_a_mediatek (Fixture *self, gconstpointer unused)
{
  fixture_write (self, MALI "gpuinfo", "Mali-G57 5 cores r0p1 0x9091\n");
  fixture_write (self, "/proc/mtk_mali/gpu_memory", "mali0                  25000\n");
  assert_offer (self, &plb_kbase_files_source, "kbase.memory", "available");
  assert_offer (self, &plb_kbase_files_source, "kbase.frequency", "Not present: * (foreign)");

  fixture_write (self, "/proc/mtk_mali/gpu_memory", "It is off\n");
  assert_offer (self, &plb_kbase_files_source, "kbase.memory", "Not present: * (foreign)");
}

static void
test_mangled_files_give_no_impossible_usage (Fixture *self, gconstpointer unused)
{
  static const char *const files[] = { KGSL "gpubusy", KGSL "gpu_clock_stats" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (9);

  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    {
      fixture_write (self, files[i], "0 0\n");
      g_assert_true (fixture_start (self, &plb_kgsl_files_source));
      for (int round = 0; round < 100; round++)
        {
          g_autofree char *text = fixture_mangle (rand, " 600000 1000000\n");

          fixture_write (self, files[i], "%s", text);
          fixture_poll (self);
        }
      g_assert_true (g_regex_match_simple ("^(\\d+=(gap|100|\\d\\d?(\\.\\d+)?(e-\\d+)?)( |$))+$",
                                           fixture_points (self, "kgsl.busy"), 0, 0));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/dials/absent-hardware-is-foreign", test_absent_hardware_is_foreign);
  fixture_add ("/dials/devfreq-on-rockchip", test_devfreq_on_rockchip);
  fixture_add ("/dials/devfreq-on-phones", test_devfreq_on_phones);
  fixture_add ("/dials/kgsl", test_kgsl);
  fixture_add ("/dials/kgsl-windows-count-once", test_kgsl_windows_count_once);
  fixture_add ("/dials/kbase-on-a-pixel", test_kbase_on_a_pixel);
  fixture_add ("/dials/kbase-on-an-exynos", test_kbase_on_an_exynos);
  fixture_add ("/dials/kbase-on-a-mediatek", test_kbase_on_a_mediatek);
  fixture_add ("/dials/mangled-files-give-no-impossible-usage", test_mangled_files_give_no_impossible_usage);
  return g_test_run ();
}
