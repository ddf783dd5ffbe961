#include "formulas.h"

const PlbGpuTemplate *
template_of (const PlbGpuFamily *family)
{
  return &plb_gpu_templates[family - plb_gpu_families];
}

static PlbDefinition
define (const PlbGpuMetric *metric)
{
  return (PlbDefinition){ (char *) metric->id, (char *) metric->expression, (char *) metric->title,
                          (char *) metric->unit, (char *) metric->description };
}

PlbProgram *
compile_metric (const PlbGpuFamily *family, const PlbGpuMetric *metric)
{
  g_autoptr (GPtrArray) earlier = plb_definitions_new ();
  g_autoptr (GError) error = NULL;
  PlbDefinition definition;

  for (const PlbGpuMetric *each = template_of (family)->metrics; each->id != NULL && each != metric; each++)
    {
      definition = define (each);
      g_ptr_array_add (earlier, plb_definition_copy (&definition));
    }
  definition = define (metric);
  plb_definition_check (&definition, &error);
  g_assert_no_error (error);

  PlbProgram *program = plb_program_new (&definition, earlier, NULL, &error);
  g_assert_no_error (error);
  return program;
}

double
run_with (PlbProgram *program, JsonObject *values)
{
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (double));

  for (const char *const *id = plb_program_get_inputs (program); *id != NULL; id++)
    {
      if (!json_object_has_member (values, *id))
        g_error ("There is no value for %s", *id);

      double value = json_object_get_double_member (values, *id);
      g_array_append_val (inputs, value);
    }
  return plb_program_run (&g_array_index (inputs, double, 0), program);
}
