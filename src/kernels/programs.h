/* The OpenCL programs that a capture saw being built. */
#pragma once

#include "capture/capture.h"

/* The texts are the capture's, and live as long as it does. */
typedef struct
{
  const char *id;
  const char *source;
  const char *options; /* nullable */
} PlbClProgram;

/* Returns: (transfer full) (element-type PlbClProgram) */
GArray *plb_cl_programs_list (PlbCapture *capture);
/* Whether @word begins its id, or names one of its kernels. */
gboolean plb_cl_program_matches (const PlbClProgram *self, const char *word);
/* Returns: (transfer full): "blur, sharpen, scale and 3 more" */
char *plb_cl_program_dup_title (const PlbClProgram *self);
