/* dump-gpus CASES: prints the catalogue as it was compiled, a JSON object a line. CASES is a file with a JSON
 * array of objects that give each counter a value; each metric is printed with its result for each. */
#include "formulas.h"

#include <stdio.h>

static void
print_text (const char *key, const char *text)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text != NULL ? text : "");
  g_autofree char *quoted = json_to_string (node, FALSE);

  printf (", \"%s\": %s", key, quoted);
}

static void
begin (const char *kind, const PlbGpuFamily *family, const char *id, const char *title,
       const char *description)
{
  printf ("{\"kind\": \"%s\"", kind);
  print_text ("family", family->key);
  print_text ("id", id);
  print_text ("title", title);
  print_text ("description", description);
}

static void
print_counter (const PlbGpuFamily *family, const PlbGpuCounter *counter)
{
  const PlbGpuMeaning *meaning = &plb_gpu_meanings[counter->meaning];

  begin ("counter", family, meaning->id, meaning->title, meaning->description);
  print_text ("name", meaning->name);
  print_text ("block", plb_gpu_name_block (family->vendor, counter->block));
  printf (", \"index\": %u, \"shift\": %u}\n", counter->index, counter->shift);
}

static void
print_metric (const PlbGpuFamily *family, const PlbGpuMetric *metric, JsonArray *cases)
{
  g_autoptr (PlbProgram) program = compile_metric (family, metric);

  begin ("metric", family, metric->id, metric->title, metric->description);
  printf (", \"results\": [");
  for (guint i = 0; i < json_array_get_length (cases); i++)
    printf ("%s\"%.17g\"", i > 0 ? ", " : "", run_with (program, json_array_get_object_element (cases, i)));
  printf ("]}\n");
}

int
main (int argc, char **argv)
{
  g_autoptr (JsonParser) parser = json_parser_new ();

  if (argc != 2 || !json_parser_load_from_file (parser, argv[1], NULL))
    return 2;

  for (const PlbGpuFamily *family = plb_gpu_families; family < plb_gpu_families + plb_gpu_n_families;
       family++)
    {
      for (size_t i = 0; i < family->n_counters; i++)
        print_counter (family, &family->counters[i]);
      for (const PlbGpuMetric *metric = template_of (family)->metrics; metric->id != NULL; metric++)
        print_metric (family, metric, json_node_get_array (json_parser_get_root (parser)));
    }
  for (const PlbGpuProduct *product = plb_gpu_products; product < plb_gpu_products + plb_gpu_n_products;
       product++)
    {
      begin ("product", product->family, NULL, product->name, NULL);
      printf (", \"number\": %u}\n", product->id);
    }
  return 0;
}
