/* Builds of programs, and their sources as notes. */
#pragma once

#include "layers/opencl/driver.h"

/* Notes the source of @kernel, if it may have been built before this capture began. */
void plb_cl_note_kernel (cl_kernel kernel, cl_device_id device);
