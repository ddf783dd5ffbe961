#include "formulas.h"

#include <string.h>

static const PlbGpuMetric *
find_metric (const PlbGpuMetric *metrics, const char *id)
{
  for (; metrics->id != NULL; metrics++)
    if (g_str_equal (metrics->id, id))
      return metrics;
  return NULL;
}

static const PlbGpuMeaning *
find_counter (const PlbGpuFamily *family, const char *id)
{
  for (size_t i = 0; i < family->n_counters + family->n_facts; i++)
    {
      guint meaning = i < family->n_facts ? family->facts[i] : family->counters[i - family->n_facts].meaning;

      if (g_str_equal (plb_gpu_meanings[meaning].id, id))
        return &plb_gpu_meanings[meaning];
    }
  return NULL;
}

static gboolean
accumulates (const PlbGpuFamily *family, const PlbGpuMetric *metric)
{
  g_autoptr (PlbProgram) program = compile_metric (family, metric);
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (PlbQuantity));

  for (const char *const *id = plb_program_get_inputs (program); *id != NULL; id++)
    {
      const PlbGpuMeaning *counter = find_counter (family, *id);

      if (counter == NULL)
        g_error ("%s needs %s, which %s lacks", metric->id, *id, family->key);

      PlbQuantity quantity = { counter->name != NULL, counter->unit };
      g_array_append_val (inputs, quantity);
    }

  PlbQuantity result = plb_program_describe (program, &g_array_index (inputs, PlbQuantity, 0));
  g_assert_cmpstr (result.unit, ==, metric->unit);
  return result.accumulates;
}

static gboolean
share_a_chart (const PlbGpuMetric *a, const PlbGpuMetric *b)
{
  return a != NULL && a->chart != NULL && g_strcmp0 (a->chart, b->chart) == 0;
}

static void
assert_has_advice (const PlbGpuMetric *metric)
{
  if (strstr (metric->description, " try ") == NULL)
    g_error ("%s does not say what to try", metric->id);
}

static void
test_counters_are_in_the_hardwares_order (gconstpointer data)
{
  const PlbGpuFamily *family = data;

  for (const PlbGpuCounter *next = family->counters + 1; next < family->counters + family->n_counters; next++)
    g_assert_cmpuint (next[-1].block << 16 | next[-1].index, <, next->block << 16 | next->index);
}

static void
test_metrics_are_of_the_familys_own_counters (gconstpointer data)
{
  const PlbGpuFamily *family = data;
  const PlbGpuMetric *metrics = template_of (family)->metrics;
  const PlbGpuMetric *previous = NULL;
  gboolean previous_accumulates = FALSE;

  for (const PlbGpuMetric *metric = metrics; metric->id != NULL; previous = metric++)
    {
      gboolean it_accumulates = accumulates (family, metric);

      /* A capture must have room for all of them, the portable ones and the user's own. */
      g_assert_cmpint (metric - metrics, <, PLB_MAX_DEFINITIONS - 64);
      g_assert_null (find_counter (family, metric->id));
      assert_has_advice (metric);
      if (g_str_equal (metric->unit, "bytes"))
        g_assert_cmpint (it_accumulates, ==, strstr (metric->id, "_per_") == NULL);
      if (share_a_chart (previous, metric))
        g_assert_cmpint (it_accumulates, ==, previous_accumulates);
      previous_accumulates = it_accumulates;
    }
}

static void
test_the_template_keeps_groups_and_charts_together (gconstpointer data)
{
  const PlbGpuTemplate *template = template_of (data);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  const PlbGpuMetric *previous = NULL;
  guint n_charts = 0;

  for (const char *const *id = template->counters; *id != NULL; id++)
    {
      const PlbGpuMetric *metric = find_metric (template->metrics, *id);

      g_assert_nonnull (metric);
      if (previous == NULL || !g_str_equal (previous->group, metric->group))
        g_assert_true (g_hash_table_add (seen, (char *) metric->group));
      if (!share_a_chart (previous, metric))
        {
          g_assert_true (g_hash_table_add (seen, (char *) (metric->chart ? metric->chart : metric->title)));
          n_charts++;
        }
      previous = metric;
    }
  g_assert_cmpuint (n_charts, >=, 20);
  g_assert_cmpuint (n_charts, <=, 25);
}

static void
test_only_g2_charts_the_neural_accelerator (void)
{
  for (size_t i = 0; i < plb_gpu_n_families; i++)
    g_assert_cmpint (g_strv_contains (plb_gpu_templates[i].counters, "mali.nx_usage"), ==,
                     g_str_equal (plb_gpu_families[i].key, "mali-g2"));

  const PlbGpuMetric *usage
      = find_metric (template_of (plb_gpu_find_by_name ("G2"))->metrics, "mali.nx_usage");
  g_assert_cmpstr (usage->title, ==, "Neural Accelerator Usage");
  g_assert_cmpstr (usage->group, ==, "Mali Neural Accelerator Overview");
  g_assert_null (usage->chart);
}

/* Returns: whether @values has each of @program's inputs */
static gboolean
can_run (PlbProgram *program, JsonObject *values)
{
  for (const char *const *id = plb_program_get_inputs (program); *id != NULL; id++)
    if (!json_object_has_member (values, *id))
      return FALSE;
  return TRUE;
}

/* Runs the first of @metrics with @id that has its inputs among @values, which are JSON with ' for ". */
static double
evaluate (const PlbGpuFamily *family, const PlbGpuMetric *metrics, const char *id, const char *values)
{
  g_autofree char *text = g_strdelimit (g_strdup (values), "'", '"');
  g_autoptr (JsonNode) node = json_from_string (text, NULL);

  for (const PlbGpuMetric *metric = find_metric (metrics, id); metric != NULL;
       metric = find_metric (metric + 1, id))
    {
      g_autoptr (PlbProgram) program = compile_metric (family, metric);

      if (can_run (program, json_node_get_object (node)))
        return run_with (program, json_node_get_object (node));
    }
  g_error ("%s cannot be had from %s", id, values);
}

typedef struct
{
  const char *gpu;
  const char *id;
  double expected;
  const char *values;
} Example;

/* Arm's equations in the reference data cover none of these. */
static void
test_worked_examples (void)
{
  static const char stages[]
      = "{'adreno.sp_any_eu_working_vs_stage': 10, 'adreno.sp_any_eu_working_fs_stage': 70,"
        "'adreno.sp_any_eu_working_cs_stage': 20, 'adreno.bv_sp_any_eu_working_vs_stage': 45}";
  static const Example examples[] = {
    { "G2", "mali.nx_usage", 75, "{'mali.ne_processing': 300, 'mali.ne_active': 400}" },
    { "G2", "mali.nx_vector_activity", 10, "{'mali.ne_ve_active': 40, 'mali.ne_active': 400}" },
    { "G2", "mali.nx_activity", 40, "{'mali.ne_active': 400, 'mali.nx_count': 2, 'mali.gpu_active': 500}" },
    { "G2", "mali.arithmetic_usage", 50,
      "{'mali.exec_issue_slot_0': 2000, 'mali.exec_issue_slot_1': 800, 'mali.exec_instr_sfu': 10,"
      "'mali.exec_core_active': 1000}" },
    { "G2", "mali.register_heavy_share", 30,
      "{'mali.exec_warp_reg_blocks_1_2': 7, 'mali.compute_warps': 2, 'mali.frag_warps': 8}" },
    { "a6xx", "adreno.fragment_share", 70, stages },
    { "a7xx", "adreno.fragment_share", 40, stages },
    { "a7xx", "adreno.vertex_share", 44, stages },
    { "a6xx", "adreno.fragments", 400, "{'adreno.hlsq_quads': 100}" },
    { "a7xx", "adreno.alu_usage", 30, "{'adreno.sp_alu_working_cycles': 60, 'adreno.sp_busy_cycles': 100}" },
    { "a6xx", "adreno.texture_l2_misses", 25,
      "{'adreno.uche_vbif_read_beats_tp': 50, 'adreno.uche_read_requests_tp': 100}" },
    { "a6xx", "adreno.coarse_depth_killed", 20,
      "{'adreno.lrz_visible_pixel_after_lrz': 80, 'adreno.lrz_total_pixel': 100}" },
  };

  for (const Example *each = examples; each < examples + G_N_ELEMENTS (examples); each++)
    {
      const PlbGpuFamily *family = plb_gpu_find_by_name (each->gpu);

      g_assert_cmpfloat_with_epsilon (
          evaluate (family, template_of (family)->metrics, each->id, each->values), each->expected, 1e-9);
    }
}

static void
test_a_portable_metric_takes_the_best_that_there_is (void)
{
  static const Example examples[] = {
    { "G78", "gpu.usage", 50, "{'mali.gpu_active': 2e8, 'gpu.frequency': 4e8, 'mali.max_frequency': 8e8}" },
    { "G78", "gpu.usage", 25, "{'mali.gpu_active': 2e8, 'mali.max_frequency': 8e8, 'devfreq.gpu_load': 9}" },
    { "G78", "gpu.usage", 100, "{'mali.gpu_active': 5e8, 'gpu.frequency': 4e8}" },
    { "G715", "gpu.usage", 25,
      "{'mali.gpu_active': 4e8, 'mali.gpu_iter_active': 1e8, 'gpu.frequency': 4e8}" },
    { "a7xx", "gpu.usage", 75, "{'adreno.cp_busy_cycles': 3e8, 'gpu.frequency': 4e8, 'kgsl.busy': 9}" },
    { "a7xx", "gpu.usage", 9,
      "{'adreno.cp_busy_cycles': 3e8, 'adreno.cp_always_count': 4e8, 'kgsl.busy': 9}" },
    { "G31", "gpu.bandwidth", 160,
      "{'mali.l2_ext_read_beats': 7, 'mali.l2_ext_write_beats': 3, 'mali.bus_bytes': 16}" },
    { "a6xx", "gpu.bandwidth", 480,
      "{'adreno.gbif_axi0_read_data_beats_total': 1, 'adreno.gbif_axi1_read_data_beats_total': 2,"
      "'adreno.gbif_axi0_write_data_beats_total': 4, 'adreno.gbif_axi1_write_data_beats_total': 8}" },
    { "G2", "npu.usage", 25, "{'mali.ne_processing': 2e8, 'mali.nx_count': 2, 'gpu.frequency': 4e8}" },
    { "a7xx", "npu.usage", 12, "{'hexagon.awake': 90, 'qprof.npu_usage': 12}" },
    { "a7xx", "npu.usage", 90, "{'hexagon.awake': 90}" },
  };

  for (const Example *each = examples; each < examples + G_N_ELEMENTS (examples); each++)
    g_assert_cmpfloat_with_epsilon (
        evaluate (plb_gpu_find_by_name (each->gpu), plb_portable_metrics, each->id, each->values),
        each->expected, 1e-9);

  for (const PlbGpuMetric *metric = plb_portable_metrics; metric->id != NULL; metric++)
    {
      plb_program_unref (compile_metric (plb_gpu_families, metric));
      assert_has_advice (metric);
    }
}

static void
add_for_each_family (const char *name, GTestDataFunc test)
{
  for (size_t i = 0; i < plb_gpu_n_families; i++)
    {
      g_autofree char *path = g_strdup_printf ("/gpus/%s/%s", plb_gpu_families[i].key, name);

      g_test_add_data_func (path, &plb_gpu_families[i], test);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_each_family ("counters-are-in-the-hardwares-order", test_counters_are_in_the_hardwares_order);
  add_for_each_family ("metrics-are-of-its-own-counters", test_metrics_are_of_the_familys_own_counters);
  add_for_each_family ("the-template-keeps-groups-and-charts-together",
                       test_the_template_keeps_groups_and_charts_together);
  g_test_add_func ("/gpus/only-g2-charts-the-neural-accelerator", test_only_g2_charts_the_neural_accelerator);
  g_test_add_func ("/gpus/worked-examples", test_worked_examples);
  g_test_add_func ("/gpus/a-portable-metric-takes-the-best-that-there-is",
                   test_a_portable_metric_takes_the_best_that_there_is);
  return g_test_run ();
}
