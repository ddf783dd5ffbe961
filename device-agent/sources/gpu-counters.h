/* A GPU's list of counters, as a source offers it. */
#pragma once

#include "core/source.h"
#include "gpus/gpus.h"

/* Gives @source @family's counters, and then its facts. Returns: (transfer full): the source's `counters` */
PlbCounterInfo *plb_gpu_source_list (PlbSource *source, const PlbGpuFamily *family);
/* For a GPU that is absent or cannot be told: gives @source just the catalogue's counter @id, so that there
 * is something to refuse. Returns: as above */
PlbCounterInfo *plb_gpu_source_list_one (PlbSource *source, const char *id);

/* Why a GPU's driver gives nothing. */
typedef struct
{
  PlbObstacle obstacle;
  char cause[192];
} PlbGpuTrouble;

/* Describes the failure of @step, on the device @path, with the errno @error. */
const PlbObstacle *plb_gpu_trouble_set (PlbGpuTrouble *self, const char *path, const char *step, int error);
/* Warns that the driver failed in the middle of a capture, and ends each of @source's tracks with a gap. */
void plb_gpu_source_give_up (PlbSource *source, const char *path, const char *step, int error);
