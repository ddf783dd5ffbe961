#pragma once

#include "kernels/report.h"

/* @options: (nullable): those of the build */
void plb_cli_print_kernel_json (const PlbKernelReport *report, const char *options);
