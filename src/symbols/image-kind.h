/* What an image's path says about it. */
#pragma once

#include "capture/images.h"

typedef enum
{
  PLB_IMAGE_KIND_FILE,
  PLB_IMAGE_KIND_VDSO,
  PLB_IMAGE_KIND_KERNEL,
  PLB_IMAGE_KIND_GENERATED, /* named by a perf map */
  PLB_IMAGE_KIND_MEMORY,    /* nothing names it */
} PlbImageKind;

PlbImageKind plb_image_get_kind (const PlbImage *image);
/* Whether a text file names its code, as for the kernel and for generated code. */
gboolean plb_image_has_list (const PlbImage *image);
/* Whether it was imported with names and no offsets, so that no file can say more about it. */
gboolean plb_image_has_only_names (const PlbImage *image);
/* Returns: the process whose perf map it is, or 0 */
int plb_image_get_pid (const PlbImage *image);
/* Whether it came with the system, and so was not built by the user. */
gboolean plb_image_is_system (const PlbImage *image);
