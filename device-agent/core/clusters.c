#include "core/clusters.h"

#include "core/files.h"
#include "core/midr.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int
count_cores (const char *root)
{
  size_t count;
  int *numbers = plb_folder_take_numbers (plb_folder_open (root, "/sys/devices/system/cpu"), "cpu", &count);
  int n_cores = count > 0 ? PLB_MIN (numbers[count - 1], PLB_MAX_CORES) + 1 : plb_count_cores ();

  free (numbers);
  return PLB_MIN (n_cores, PLB_MAX_CORES);
}

/* An offline core does not tell its model, and is taken to be like the one before it. */
static size_t
find_cluster (const PlbClusters *self, int core, const PlbPmu *pmu, uint32_t model)
{
  if (model == 0 && core > 0 && (pmu == NULL || pmu == self->list[self->of_core[core - 1]].pmu))
    return self->of_core[core - 1];
  for (size_t i = 0; i < self->count; i++)
    if (self->list[i].pmu == pmu && (model == 0 || self->list[i].model == 0 || self->list[i].model == model))
      return i;
  return PLB_MIN (self->count, PLB_MAX_CLUSTERS - 1);
}

static void
name_cluster (PlbClusters *self, size_t index)
{
  PlbCluster *cluster = &self->list[index];
  const char *unit = cluster->pmu != NULL ? cluster->pmu->name : "";
  char cores[48] = "";

  if (cluster->model != 0)
    plb_name_core_model (cluster->model, cluster->name, sizeof cluster->name);
  else if (strcmp (unit, "cpu_core") == 0 || strcmp (unit, "cpu_atom") == 0)
    snprintf (cluster->name, sizeof cluster->name, "%c-core", strcmp (unit, "cpu_core") == 0 ? 'P' : 'E');

  for (int first = 0, last; first < self->n_cores; first = last + 1)
    {
      char range[32];

      for (last = first; last + 1 < self->n_cores && self->of_core[last + 1] == self->of_core[first];)
        last++;
      snprintf (range, sizeof range, last > first ? "%d-%d" : "%d", first, last);
      if (self->of_core[first] == index)
        plb_append_name (cores, sizeof cores, range);
    }

  if (cluster->name[0] != '\0')
    snprintf (cluster->label, sizeof cluster->label, "%.31s (%s)", cluster->name, cores);
  else if (self->count > 1)
    snprintf (cluster->label, sizeof cluster->label, "Cores %s", cores);
}

void
plb_clusters_read (PlbClusters *self, const PlbPmus *pmus)
{
  uint32_t models[PLB_MAX_CORES];

  *self = (PlbClusters){ .n_cores = count_cores (pmus->root) };
  plb_read_core_models (pmus->root, models, self->n_cores);
  for (int core = 0; core < self->n_cores; core++)
    {
      const PlbPmu *pmu = plb_pmus_find (pmus, core);
      size_t index = find_cluster (self, core, pmu, models[core]);

      if (index == self->count)
        self->list[self->count++] = (PlbCluster){ .pmu = pmu, .first_core = core };
      if (self->list[index].model == 0)
        self->list[index].model = models[core];
      self->of_core[core] = (uint8_t) index;
    }
  for (size_t i = 0; i < self->count; i++)
    name_cluster (self, i);
}
