/* Clusters and their PMUs, in made-up sysfs trees. */
#include "core/estimate.h"
#include "core/midr.h"
#include "fixture.h"
#include "sources/pmu-events.h"

#include <sched.h>
#include <unistd.h>

#define UNITS "sys/bus/event_source/devices/"
#define A55 0x412fd050
#define A76 0x414fd0b0
#define X4 0x410fd821

static void
write_in (Fixture *self, const char *unit, const char *file, const char *text)
{
  g_autofree char *path = g_strconcat (UNITS, unit, "/", file, NULL);

  fixture_write (self, path, "%s\n", text);
}

static void
add_unit (Fixture *self, const char *unit, const char *type, const char *cores)
{
  write_in (self, unit, "type", type);
  write_in (self, unit, "format/event", "config:0-15");
  if (cores != NULL)
    write_in (self, unit, "cpus", cores);
}

/* A core whose @midr is 0 is offline. */
static void
add_core (Fixture *self, int core, unsigned midr)
{
  g_autofree char *path = g_strdup_printf ("sys/devices/system/cpu/cpu%d/%s", core,
                                           midr != 0 ? "regs/identification/midr_el1" : "online");

  fixture_write (self, path, "0x%016x\n", midr);
}

static void
assert_clusters (Fixture *self, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PlbClusters clusters;
  PlbPmus pmus;

  plb_pmus_read (&pmus, self->root);
  plb_clusters_read (&clusters, &pmus);
  for (const PlbCluster *each = clusters.list; each < clusters.list + clusters.count; each++)
    g_string_append_printf (text, "%s %s|", each->label, each->pmu != NULL ? each->pmu->name : "-");
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_each_cluster_has_its_unit (Fixture *self, gconstpointer unused)
{
  add_unit (self, "armv8_cortex_a76", "9", "4-7");
  add_unit (self, "armv8_cortex_a55", "8", "0-3");
  add_unit (self, "arm_dsu_0", "10", NULL);
  for (int core = 0; core < 8; core++)
    add_core (self, core, core == 4 ? 0 : core < 4 ? A55 : A76);

  assert_clusters (self, "Cortex-A55 (0-3) armv8_cortex_a55|Cortex-A76 (4-7) armv8_cortex_a76|");
}

static void
test_one_unit_may_serve_three_kinds_of_core (Fixture *self, gconstpointer unused)
{
  static const unsigned midrs[] = { A55, A76, 0, X4, A55, 0x410fd990 };

  add_unit (self, "armv8_pmuv3", "8", "0-5");
  for (size_t core = 0; core < G_N_ELEMENTS (midrs); core++)
    add_core (self, (int) core, midrs[core]);

  assert_clusters (self,
                   "Cortex-A55 (0, 4) armv8_pmuv3|Cortex-A76 (1-2) armv8_pmuv3|Cortex-X4 (3) armv8_pmuv3|"
                   "Arm part 0xd99 (5) armv8_pmuv3|");
}

static void
test_cpuinfo_stands_in_for_sysfs (Fixture *self, gconstpointer unused)
{
  for (int core = 0; core < 3; core++)
    add_core (self, core, 0);
  fixture_write (self, "proc/cpuinfo",
                 "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xc07\n\n"
                 "processor\t: 2\nCPU implementer\t: 0x51\nCPU variant\t: 0xd\nCPU part\t: 0x804\n");

  assert_clusters (self, "Cortex-A7 (0-1) -|Kryo 4xx Gold (2) -|");
}

static void
test_events_are_listed_and_encoded (Fixture *self, gconstpointer unused)
{
  g_autofree PlbPmuEvents *events = g_new0 (PlbPmuEvents, 1);
  struct perf_event_attr attr = { 0 };
  PlbPmus pmus;
  PlbCluster cluster = { .pmu = pmus.list };

  add_unit (self, "cpu", "4", NULL);
  write_in (self, "cpu", "format/event", "config:0-7,32-35");
  write_in (self, "cpu", "format/edge", "config:18");
  write_in (self, "cpu", "format/ldlat", "config1:0-15");
  write_in (self, "cpu", "events/Mem-Loads", "event=0x1cd,edge,ldlat=3");
  write_in (self, "cpu", "events/Mem-Loads.scale", "2");
  write_in (self, "cpu", "events/needs-value", "event=?");
  write_in (self, "cpu", "events/too-wide", "event=0x1000");
  plb_pmus_read (&pmus, self->root);
  plb_pmu_events_list (events, &pmus);

  g_assert_cmpuint (events->count, ==, PLB_N_COMMON_EVENTS + 3);
  g_assert_cmpstr (events->counters[PLB_N_COMMON_EVENTS].name, ==, "pmu.event.mem_loads");
  g_assert_true (plb_pmu_events_encode (events, PLB_N_COMMON_EVENTS, &pmus, &cluster, &attr));
  g_assert_cmpuint (attr.type, ==, 4);
  g_assert_cmphex (attr.config, ==, 0x1000400cd);
  g_assert_cmphex (attr.config1, ==, 3);
  g_assert_false (plb_pmu_events_encode (events, PLB_N_COMMON_EVENTS + 1, &pmus, &cluster, &attr));
  g_assert_false (plb_pmu_events_encode (events, PLB_N_COMMON_EVENTS + 2, &pmus, &cluster, &attr));
}

static void
test_a_hidden_unit_gets_the_branch_events_of_its_model (void)
{
  static const struct
  {
    uint32_t model;
    size_t index;
    uint32_t type;
    uint64_t config;
  } cases[] = {
    { PLB_CORE_MODEL (0x41, 0xd41), 2, PERF_TYPE_RAW, 0x21 },
    { PLB_CORE_MODEL (0x51, 0x805), 3, PERF_TYPE_RAW, 0x22 },
    { PLB_CORE_MODEL (0x41, 0xd41), 1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
    { PLB_CORE_MODEL (0x41, 0xd0a), 3, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
    { PLB_CORE_MODEL (0x41, 0xd09), 2, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
  };
  PlbPmus pmus = { .is_hidden = true };
  struct perf_event_attr attr;

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbCluster cluster = { .model = cases[i].model };

      g_assert_true (plb_pmu_events_encode (NULL, cases[i].index, &pmus, &cluster, &attr));
      g_assert_cmpuint (attr.type, ==, cases[i].type);
      g_assert_cmphex (attr.config, ==, cases[i].config);
    }
}

static void
test_mangled_files_do_no_harm (Fixture *self, gconstpointer unused)
{
  static const char *const files[][2] = {
    { UNITS "u/type", "8\n" },
    { UNITS "u/cpus", "0-1,3\n" },
    { UNITS "u/format/event", "config:0-7,32-35\n" },
    { UNITS "u/events/e", "event=0x11,event\n" },
    { "proc/cpuinfo", "processor : 1\nCPU implementer : 0x41\nCPU part : 0xd05\n" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  add_core (self, 3, A55);
  for (int round = 0; round < 300; round++)
    {
      struct perf_event_attr attr;
      PlbClusters clusters;
      PlbPmus pmus;

      for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
        {
          g_autofree char *text = fixture_mangle (rand, files[i][1]);

          fixture_write (self, files[i][0], "%s", round % G_N_ELEMENTS (files) == i ? text : files[i][1]);
        }
      plb_pmus_read (&pmus, self->root);
      plb_clusters_read (&clusters, &pmus);
      if (pmus.count > 0 && plb_pmu_encode (&pmus, pmus.list, "e", &attr))
        g_assert_cmpuint (attr.type, ==, pmus.list[0].type);
      for (int core = 0; core < clusters.n_cores; core++)
        g_assert_cmpuint (clusters.of_core[core], <, clusters.count);
    }
}

static void
test_a_count_is_scaled_by_the_time_that_it_missed (void)
{
  PlbEstimate estimate = { 0 };

  plb_estimate_update (&estimate, (PlbReading){ 0, 100, 0 }, false);
  g_assert_cmpfloat (estimate.counted_ns, ==, 0);
  plb_estimate_update (&estimate, (PlbReading){ 50, 200, 50 }, false);
  g_assert_cmpfloat (estimate.total, ==, 200);
  /* Each interval goes by its own rate, and one without a turn by the rate so far. */
  plb_estimate_update (&estimate, (PlbReading){ 200, 300, 100 }, false);
  g_assert_cmpfloat (estimate.total, ==, 500);
  plb_estimate_update (&estimate, (PlbReading){ 200, 400, 100 }, false);
  g_assert_cmpfloat (estimate.total, ==, 700);
  g_assert_cmpfloat (estimate.counted_ns / estimate.elapsed_ns, ==, 0.25);

  estimate = (PlbEstimate){ 0 };
  plb_estimate_update (&estimate, (PlbReading){ 1234, 1000 * PLB_MS, 995 * PLB_MS }, true);
  g_assert_cmpfloat (estimate.total, ==, 1234);
  g_assert_cmpfloat (estimate.counted_ns, ==, estimate.elapsed_ns);
}

static void
burn_on (int core, int64_t cpu_ns)
{
  cpu_set_t set;

  CPU_ZERO (&set);
  CPU_SET (core, &set);
  g_assert_no_errno (sched_setaffinity (0, sizeof set, &set));
  for (int64_t end_ns = plb_clock_read (CLOCK_THREAD_CPUTIME_ID) + cpu_ns;
       plb_clock_read (CLOCK_THREAD_CPUTIME_ID) < end_ns;)
    continue;
}

static double
get_total (Fixture *self, const char *name)
{
  const char *points = fixture_points (self, name);

  g_assert_true (g_regex_match_simple ("^0=gap \\d+=\\d+$", points, 0, 0));
  return g_ascii_strtod (strrchr (points, '=') + 1, NULL);
}

/* The made-up units have the type of the kernel's software events, and their "cycles" are its task clock. So
 * two of this machine's cores are counted, by real events, as a little one and a big one. */
static void
test_a_thread_is_counted_on_each_cluster_that_it_visits (Fixture *self, gconstpointer unused)
{
  static const char wanted[] = "pmu.cycles\0pmu.event.big_only";
  struct perf_event_attr clock
      = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = 1 };
  PlbMember member = { .pid = getpid (), .serial = 1 };
  PlbFamily family = { .members = &member, .last_serial = 1 };
  g_autofree char *task = g_strdup_printf ("proc/%d/task/%d/stat", getpid (), getpid ());
  cpu_set_t allowed;

  g_assert_no_errno (sched_getaffinity (0, sizeof allowed, &allowed));
  if (!CPU_ISSET (0, &allowed) || !CPU_ISSET (1, &allowed) || plb_perf_try_event (clock, 0, 0) != 0)
    {
      g_test_skip ("needs cores 0 and 1, and the right to perf events");
      return;
    }
  add_core (self, 0, A55);
  add_core (self, 1, A76);
  add_unit (self, "little", "1", "0");
  add_unit (self, "big", "1", "1");
  write_in (self, "little", "events/cpu_cycles", "event=0x0001");
  write_in (self, "big", "events/cpu_cycles", "event=0x0001");
  write_in (self, "big", "events/big_only", "event=0x0001");
  fixture_write (self, task, "\n");
  self->link.request.counters = (PlbStrings){ wanted, sizeof wanted };
  self->context.family = &family;
  self->context.start_ns = 0;

  burn_on (0, 0);
  g_assert_true (fixture_start (self, &plb_pmu_source));
  self->context.start_ns = T0;
  fixture_poll (self);
  burn_on (0, 20 * PLB_MS);
  burn_on (1, 120 * PLB_MS);
  self->context.is_ending = true;
  fixture_poll (self);
  g_assert_no_errno (sched_setaffinity (0, sizeof allowed, &allowed));

  double little = get_total (self, "pmu.cycles[0]");
  double big = get_total (self, "pmu.cycles[1]");
  /* Time on the other cluster must not pass for multiplexing, which would scale both up to the total. */
  g_assert_cmpfloat (little, >=, 19 * PLB_MS);
  g_assert_cmpfloat (big, >=, 119 * PLB_MS);
  g_assert_cmpfloat (little, <, big * 0.9);
  g_assert_cmpfloat (get_total (self, "pmu.cycles"), ==, little + big);
  g_assert_cmpfloat (get_total (self, "pmu.event.big_only"), ==, get_total (self, "pmu.event.big_only[1]"));
  g_assert_null (fixture_points (self, "pmu.event.big_only[0]"));
  g_assert_cmpstr (self->labels->str, ==, ";;Cortex-A55 (0);Cortex-A76 (1);Cortex-A76 (1);");
  g_assert_nonnull (
      strstr (fixture_warnings (self), "pmu.event.big_only leave out the cluster Cortex-A55 (0)"));
  g_assert_null (strstr (fixture_warnings (self), "pmu-multiplexed"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/clusters/each-has-its-unit", test_each_cluster_has_its_unit);
  fixture_add ("/agent/clusters/one-unit-may-serve-three-kinds-of-core",
               test_one_unit_may_serve_three_kinds_of_core);
  fixture_add ("/agent/clusters/cpuinfo-stands-in-for-sysfs", test_cpuinfo_stands_in_for_sysfs);
  fixture_add ("/agent/pmu/events-are-listed-and-encoded", test_events_are_listed_and_encoded);
  g_test_add_func ("/agent/pmu/a-hidden-unit-gets-the-branch-events-of-its-model",
                   test_a_hidden_unit_gets_the_branch_events_of_its_model);
  fixture_add ("/agent/pmu/mangled-files-do-no-harm", test_mangled_files_do_no_harm);
  g_test_add_func ("/agent/pmu/a-count-is-scaled-by-the-time-that-it-missed",
                   test_a_count_is_scaled_by_the_time_that_it_missed);
  fixture_add ("/agent/pmu/a-thread-is-counted-on-each-cluster-that-it-visits",
               test_a_thread_is_counted_on_each_cluster_that_it_visits);
  return g_test_run ();
}
