#include "board.h"

#include <stdio.h>
#include <unistd.h>

#define GPU (&plb_drm_gpu_source)
#define NPU (&plb_drm_npu_source)
#define RENDER "/dev/dri/renderD128"
#define PROFILING "/sys/class/drm/renderD128/device/profiling"

static const char *
read_text (const Fixture *self, const char *path)
{
  return plb_file_take (plb_file_open (self->root, "%s", path), NULL);
}

static void
add_switch (Fixture *self, const char *path, const char *value)
{
  fixture_write (self, path, "%s\n", value);
  fixture_write (self, "/run/other", "%s", "");
}

static void
start (Fixture *self, const PlbSourceOps *ops)
{
  g_assert_true (fixture_start (self, ops));
  fixture_poll (self);
}

static void
set_msm (Fixture *self, int pid, int fd, int client_id, int busy_ms)
{
  g_autofree char *keys
      = g_strdup_printf ("drm-engine-gpu:\t%d000000 ns\ndrm-total-memory:\t1000\n", busy_ms);

  board_set_client (self, pid, fd, RENDER, client_id, keys);
}

static void
test_each_drivers_usage (Fixture *self, gconstpointer unused)
{
  static const struct
  {
    const char *driver, *before, *after, *usage;
  } drivers[] = {
    { "panfrost", PANFROST (5000000000, 0), PANFROST (5250000000, 400000000), "40" },
    { "panthor", PANTHOR (7), PANTHOR (620000007), "62" },
    { "msm_dpu", MSM (0), MSM (125000000), "12.5" },
    { "amdgpu", AMDGPU_IDLE, AMDGPU_IDLE "drm-engine-gfx:\t330000000 ns\n", "33" },
    { "i915", I915 (0, 0), I915 (500000000, 1500000000), "75" },
    { "xe", XE (100, 0, 1000), XE (300, 4800, 3000), "60" },
    { "v3d", V3D (0), V3D (90000000), "9" },
    { "cycles", "drm-cycles-a:\t0\ndrm-maxfreq-a:\t800 MHz\n",
      "drm-cycles-a:\t200000000\ndrm-maxfreq-a:\t800 MHz\n", "25" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (drivers); i++)
    {
      g_autofree char *expected = g_strdup_printf ("%d=%s", (int) i * 2, drivers[i].usage);

      board_add_node (self, "renderD128", drivers[i].driver, drivers[i].before);
      board_set_client (self, 100, 5, RENDER, 9, drivers[i].before);
      start (self, GPU);
      board_set_client (self, 100, 5, RENDER, 9, drivers[i].after);
      board_poll_last (self);
      assert_points (self, "drm.gpu_usage", expected);
      assert_points (self, "drm.gpu_process_usage[100]", expected);
    }
}

static void
test_panfrost_in_full (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "panfrost", PANFROST_OFF);
  add_switch (self, PROFILING, "0");
  assert_offer (self, GPU, "drm.gpu_usage", "available");
  assert_matches (
      board_dup_facts (self, GPU),
      "renderD128 driver: panfrost\nrenderD128 fdinfo: drm-driver, *drm-curfreq-fragment*\n" PROFILING
      ": 0, writable");
  g_assert_cmpstr (read_text (self, PROFILING), ==, "0");

  board_set_client (self, 100, 5, RENDER, 9, PANFROST (0, 0));
  fixture_write (self, "/proc/100/task/100/comm", "game\n");
  start (self, GPU);
  g_assert_cmpstr (read_text (self, PROFILING), ==, "1");
  board_set_client (self, 100, 5, RENDER, 9, PANFROST (700000000, 100000000));
  fixture_poll (self);
  /* The user switches it off. */
  board_set_client (self, 100, 5, RENDER, 9, PANFROST_OFF);
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=70 1=gap");
  assert_points (self, "drm.gpu_engine_usage[0]", "0=70 1=gap");
  assert_points (self, "drm.gpu_engine_usage[1]", "0=10 1=gap");
  assert_points (self, "drm.gpu_memory", "0=37371904 1=37371904 2=37371904");
  assert_points (self, "drm.gpu_process_memory[100]", "0=37371904 1=37371904 2=37371904");
  assert_points (self, "drm.gpu_frequency", "0=400000000 1=400000000 2=400000000");
  g_assert_cmpstr (self->labels->str, ==, ";;;fragment;vertex-tiler;game;game;");
  g_clear_pointer (&self->source, plb_source_free);
  g_assert_cmpstr (read_text (self, PROFILING), ==, "0");
}

static void
test_switch_is_set_only_for_usage (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "panthor", PANTHOR_OFF);
  add_switch (self, PROFILING, "1");
  start (self, GPU);
  g_assert_cmpstr (read_text (self, PROFILING), ==, "3");

  self->link.request.counters = (PlbStrings){ "drm.gpu_memory", sizeof "drm.gpu_memory" };
  start (self, GPU);
  g_assert_cmpstr (read_text (self, PROFILING), ==, "1");
}

static void
test_older_panfrosts_switch (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "panfrost", PANFROST_OFF);
  add_switch (self, "/sys/kernel/debug/dri/128/profile", "0");
  start (self, GPU);
  g_assert_cmpstr (read_text (self, "/sys/kernel/debug/dri/128/profile"), ==, "1");
}

static void
test_switch_that_cannot_be_set (Fixture *self, gconstpointer unused)
{
  char journal[64];

  board_add_node (self, "renderD128", "panthor", PANTHOR_OFF);
  board_set_client (self, 100, 5, RENDER, 9, PANTHOR_OFF);
  add_switch (self, PROFILING, "0");
  snprintf (journal, sizeof journal, "/run/plumbline-switches-%d", (int) geteuid ());
  board_link (self, journal, "other");
  start (self, GPU);
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=gap");
  assert_points (self, "drm.gpu_process_usage[100]", "0=gap");
  assert_points (self, "drm.gpu_memory", "0=16875520 1=16875520");
  assert_matches (g_strdup (fixture_warnings (self)), "counter-denied: The usage of panthor is left out: *");
}

static void
test_silent_drivers_are_not_offered (Fixture *self, gconstpointer unused)
{
  assert_offer (self, GPU, "drm.gpu_usage", "Not present: no GPU has a node in /dev/dri.* (foreign)");
  assert_offer (self, NPU, "drm.npu_usage", "Not present: no NPU has a node in /dev/accel.* (foreign)");

  board_add_node (self, "renderD128", "msm_drm", NULL);
  /* As before Linux 6.13. */
  board_add_node (self, "renderD129", "panthor", NULL);
  board_add_node (self, "accel0", "rocket", "");
  assert_offer (self, GPU, "drm.gpu_usage", "Not present: *(msm_drm, panthor)* (foreign)");
  assert_offer (self, GPU, "drm.gpu_memory", "Not present: * (foreign)");
  assert_offer (self, NPU, "drm.npu_usage", "Not present: *(rocket)* (foreign)");
  g_assert_false (fixture_start (self, GPU));

  board_add_node (self, "renderD130", "msm", MSM (0));
  assert_offer (self, GPU, "drm.gpu_usage", "available");
  assert_offer (self, GPU, "drm.gpu_frequency", "Not present: * (foreign)");
}

static void
test_sleeping_devices_are_not_opened (Fixture *self, gconstpointer unused)
{
  /* Opening either would give the opposite answer. */
  board_add_node (self, "accel0", "intel_vpu", AMDXDNA (0));
  board_add_node (self, "renderD128", "amdgpu", NULL);
  board_link (self, "/sys/class/drm/renderD128/device/subsystem", "../../../bus/pci");
  fixture_write (self, "/sys/class/drm/renderD128/device/power/runtime_status", "suspended\n");

  assert_offer (self, NPU, "drm.npu_usage", "Not present: *");
  assert_offer (self, GPU, "drm.gpu_usage", "available");
  fixture_write (self, "/sys/class/drm/renderD128/device/power/runtime_status", "active\n");
  assert_offer (self, GPU, "drm.gpu_usage", "Not present: *");
}

static void
test_npu_is_apart_from_gpu (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  board_add_node (self, "accel0", "amdxdna", AMDXDNA (0));
  set_msm (self, 100, 4, 9, 0);
  board_set_client (self, 100, 5, "/dev/accel/accel0", 9, AMDXDNA (0));
  start (self, NPU);
  set_msm (self, 100, 4, 9, 900);
  board_set_client (self, 100, 5, "/dev/accel/accel0", 9, AMDXDNA (450000000));
  board_poll_last (self);

  assert_points (self, "drm.npu_usage", "0=45");
  assert_points (self, "drm.npu_memory", "0=67108864 1=67108864");
}

static void
test_shared_descriptors_count_once (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  for (int second = 0; second < 2; second++)
    {
      set_msm (self, 100, 5, 9, 200 * second);
      set_msm (self, 100, 6, 9, 200 * second);
      set_msm (self, 101, 5, 9, 200 * second);
      set_msm (self, 102, 5, 10, 300 * second);
      if (second == 0)
        start (self, GPU);
    }
  fixture_poll (self);
  /* Whichever it was read through, only a new duplicate is left. */
  board_close (self, 100, 5);
  board_close (self, 100, 6);
  board_close (self, 101, 5);
  set_msm (self, 103, 7, 9, 300);
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=50 1=10");
  assert_points (self, "drm.gpu_memory", "0=2000 1=2000 2=2000");
  assert_points (self, "drm.gpu_process_usage[102]", "0=30 1=0");
}

static void
test_clients_come_and_go (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  start (self, GPU);
  set_msm (self, 100, 5, 9, 200);
  /* Too much for one interval, so it is an old client. */
  set_msm (self, 101, 5, 8, 60000);
  fixture_poll (self);
  /* Another client gets the same descriptor. */
  set_msm (self, 100, 5, 10, 50);
  set_msm (self, 101, 5, 8, 60100);
  fixture_poll (self);
  board_close (self, 100, 5);
  board_close (self, 101, 5);
  board_remove (self, "/proc/101/fd");
  board_remove (self, "/proc/101/fdinfo");
  board_remove (self, "/proc/101");
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=20 1=15 2=0");
  assert_points (self, "drm.gpu_memory", "0=0 1=2000 2=2000 3=0");
  assert_points (self, "drm.gpu_process_memory[100]", "1=1000 2=1000 3=0");
  assert_points (self, "drm.gpu_process_usage[101]", "0=0 1=10 2=gap");
}

static void
record_series (Fixture *self, const int *busy_ms, size_t count)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  set_msm (self, 100, 5, 9, busy_ms[0]);
  start (self, GPU);
  for (size_t i = 1; i < count; i++)
    {
      set_msm (self, 100, 5, 9, busy_ms[i]);
      (i + 1 < count ? fixture_poll : board_poll_last) (self);
    }
}

static void
test_count_steps_back_or_wraps (Fixture *self, gconstpointer unused)
{
  static const int busy_ms[] = { 9000, 9500, 9100, 9600, 100, 200, 450 };

  record_series (self, busy_ms, G_N_ELEMENTS (busy_ms));
  assert_points (self, "drm.gpu_usage", "0=50 1=0 2=10 3=0 4=0 5=25");
}

static void
test_long_job_fills_the_time_before_it (Fixture *self, gconstpointer unused)
{
  static const int busy_ms[] = { 0, 0, 0, 2000, 2300, 9000 };

  record_series (self, busy_ms, G_N_ELEMENTS (busy_ms));
  assert_points (self, "drm.gpu_usage", "0=0 1=100 3=30 4=100");
}

static void
test_idle_is_zero_throughout (Fixture *self, gconstpointer unused)
{
  static const int busy_ms[] = { 70, 70, 70 };

  record_series (self, busy_ms, G_N_ELEMENTS (busy_ms));
  plb_sources_review (&self->source, 1);
  assert_matches (g_strdup (fixture_warnings (self)), "*counter-zero: Zero throughout: drm.gpu_usage*");
}

static void
test_two_gpus (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  board_add_node (self, "renderD129", "other", MSM (0));
  board_set_client (self, 100, 5, RENDER, 9, MSM (0));
  board_set_client (self, 100, 6, "/jail/dev/dri/card1 (deleted)", 9, MSM (0));
  board_set_client (self, 100, 7, "/dev/dri/card7", 9, MSM (0));
  start (self, GPU);
  board_set_client (self, 100, 5, RENDER, 9, MSM (300000000));
  board_set_client (self, 100, 6, "/jail/dev/dri/card1 (deleted)", 9, MSM (400000000));
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=40");
  assert_points (self, "drm.gpu_memory", "0=4194304 1=4194304");
  g_assert_nonnull (strstr (self->labels->str, "gpu (msm renderD128);"));
  g_assert_nonnull (strstr (self->labels->str, "gpu (other renderD129);"));
}

static void
test_only_the_target_counts (Fixture *self, gconstpointer unused)
{
  PlbMember child = { .pid = 101 }, parent = { &child, 100 };
  PlbFamily family = { &parent };

  self->context.family = &family;
  board_add_node (self, "renderD128", "msm", MSM (0));
  start (self, GPU);
  set_msm (self, 100, 5, 9, 100);
  set_msm (self, 101, 5, 9, 100);
  set_msm (self, 101, 6, 10, 250);
  set_msm (self, 200, 5, 11, 500);
  board_poll_last (self);

  assert_points (self, "drm.gpu_usage", "0=35");
  assert_points (self, "drm.gpu_process_usage[100]", "0=10");
  assert_points (self, "drm.gpu_process_usage[101]", "0=25");
  assert_points (self, "drm.gpu_process_usage[200]", NULL);
}

static void
test_search_is_spread_over_polls (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  start (self, GPU);
  set_msm (self, 100, 5, 9, 0);
  for (int fd = 0; fd < 600; fd++)
    {
      char path[64];

      snprintf (path, sizeof path, "/proc/200/fd/%d", fd);
      board_link (self, path, "/dev/null");
    }
  for (int i = 0; i < 8; i++)
    fixture_poll (self);

  assert_matches (g_strdup (fixture_points (self, "drm.gpu_memory")), "0=0 1=0 2=0 *8=1000");
}

static void
test_too_many_clients (Fixture *self, gconstpointer unused)
{
  board_add_node (self, "renderD128", "msm", MSM (0));
  for (int fd = 0; fd < 260; fd++)
    set_msm (self, 100, fd, fd, 0);
  start (self, GPU);

  assert_points (self, "drm.gpu_memory", "0=256000");
  assert_matches (g_strdup (fixture_warnings (self)), "*too-many-clients: *");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/clients/each-drivers-usage", test_each_drivers_usage);
  fixture_add ("/clients/panfrost-in-full", test_panfrost_in_full);
  fixture_add ("/clients/switch-is-set-only-for-usage", test_switch_is_set_only_for_usage);
  fixture_add ("/clients/older-panfrosts-switch", test_older_panfrosts_switch);
  fixture_add ("/clients/switch-that-cannot-be-set", test_switch_that_cannot_be_set);
  fixture_add ("/clients/silent-drivers-are-not-offered", test_silent_drivers_are_not_offered);
  fixture_add ("/clients/sleeping-devices-are-not-opened", test_sleeping_devices_are_not_opened);
  fixture_add ("/clients/npu-is-apart-from-gpu", test_npu_is_apart_from_gpu);
  fixture_add ("/clients/shared-descriptors-count-once", test_shared_descriptors_count_once);
  fixture_add ("/clients/clients-come-and-go", test_clients_come_and_go);
  fixture_add ("/clients/count-steps-back-or-wraps", test_count_steps_back_or_wraps);
  fixture_add ("/clients/long-job-fills-the-time-before-it", test_long_job_fills_the_time_before_it);
  fixture_add ("/clients/idle-is-zero-throughout", test_idle_is_zero_throughout);
  fixture_add ("/clients/two-gpus", test_two_gpus);
  fixture_add ("/clients/only-the-target-counts", test_only_the_target_counts);
  fixture_add ("/clients/search-is-spread-over-polls", test_search_is_spread_over_polls);
  fixture_add ("/clients/too-many-clients", test_too_many_clients);
  return g_test_run ();
}
