#include <config.h>

#include "catalog/metrics.h"

#include "catalog/expression.h"

const PlbGpuTemplate *
plb_gpu_family_get_template (const PlbGpuFamily *family)
{
  return &plb_gpu_templates[family - plb_gpu_families];
}

static void
choose (const PlbGpuMetric *metric, GHashTable *ids, GPtrArray *chosen)
{
  for (; metric->id != NULL; metric++)
    {
      g_auto (GStrv) inputs = plb_expression_list_ids (metric->expression);
      GStrv input = inputs;

      while (*input != NULL && g_hash_table_contains (ids, *input))
        input++;
      if (*input == NULL && !g_hash_table_contains (ids, metric->id))
        {
          g_hash_table_add (ids, (char *) metric->id);
          g_ptr_array_add (chosen, (PlbGpuMetric *) metric);
        }
    }
}

GPtrArray *
plb_metrics_choose (const PlbGpuFamily *family, GHashTable *ids)
{
  GPtrArray *chosen = g_ptr_array_new ();

  if (family != NULL)
    choose (plb_gpu_family_get_template (family)->metrics, ids, chosen);
  choose (plb_portable_metrics, ids, chosen);
  return chosen;
}

static char *
translate (const char *text)
{
  return text != NULL && *text != '\0' ? (char *) g_dgettext (GETTEXT_PACKAGE, text) : NULL;
}

PlbDefinition *
plb_metric_to_definition (const PlbGpuMetric *metric)
{
  return plb_definition_copy (&(PlbDefinition){
      .id = (char *) metric->id,
      .expression = (char *) metric->expression,
      .title = translate (metric->title),
      .unit = (char *) metric->unit,
      .description = translate (metric->description),
      .group = translate (metric->group),
      .chart = translate (metric->chart),
  });
}

void
plb_metrics_add_used (GPtrArray *definitions, const GPtrArray *metrics)
{
  for (guint i = 0; i < definitions->len; i++)
    {
      g_auto (GStrv) inputs = plb_expression_list_ids (((PlbDefinition *) definitions->pdata[i])->expression);

      for (guint k = 0; k < metrics->len; k++)
        {
          const PlbGpuMetric *metric = metrics->pdata[k];

          if (g_strv_contains ((const char *const *) inputs, metric->id)
              && plb_definitions_find (definitions, metric->id) == NULL)
            g_ptr_array_add (definitions, plb_metric_to_definition (metric));
        }
    }
}
