/* What came of asking a device to compile OpenCL source. All text is valid UTF-8. A figure that the driver
 * did not tell is PLB_UNTOLD, and such a text NULL. */
#pragma once

#include "kernels/build-log.h"

#define PLB_UNTOLD (-1)

typedef enum
{
  PLB_KERNELS_OK,
  PLB_KERNELS_BAD_SOURCE,
  PLB_KERNELS_UNREACHABLE,
  PLB_KERNELS_CANNOT_START,
  PLB_KERNELS_NO_DRIVER,
  PLB_KERNELS_NO_DEVICE,
  PLB_KERNELS_UNKNOWN_DEVICE,
  PLB_KERNELS_NO_COMPILER,
  PLB_KERNELS_BAD_OPTIONS,
  PLB_KERNELS_BUILD_FAILED,
  PLB_KERNELS_DRIVER_ERROR,
  PLB_KERNELS_CRASH,
  PLB_KERNELS_TIMEOUT,
  PLB_KERNELS_CANCELLED,
} PlbKernelOutcome;

typedef struct
{
  char *name;
  char *type; /* gpu, cpu, accelerator or other */
  char *platform;
  char *version;
  char *driver_version;
  gboolean has_compiler;
} PlbClDevice;

/* OpenCL's own bits. */
enum
{
  PLB_QUALIFIER_CONST = 1,
  PLB_QUALIFIER_RESTRICT = 2,
  PLB_QUALIFIER_VOLATILE = 4,
  PLB_QUALIFIER_PIPE = 8,
};

typedef struct
{
  char *name;
  char *type;
  char *address_space; /* global, local, constant or private */
  char *access;        /* an image's or a pipe's read_only, write_only or read_write; else none */
  guint qualifiers;
} PlbKernelArgument;

typedef struct
{
  char *name;
  gint64 work_group_size;
  gint64 preferred_multiple;
  gint64 required_size[3]; /* zeros when the source requires none */
  gint64 local_memory;
  gint64 private_memory;
  gint64 n_arguments;
  GPtrArray *arguments; /* PlbKernelArgument: all of them, or none */
} PlbKernel;

typedef struct
{
  PlbKernelOutcome outcome;
  char *message; /* the cause, unless all is well */
  char *fix;     /* nullable */

  GPtrArray *devices;        /* PlbClDevice */
  const PlbClDevice *device; /* nullable: the one of them that was asked */
  char *library;             /* nullable: the one that offered them */
  char *build_log;           /* never NULL */
  GPtrArray *lines;          /* PlbBuildLine: the log's */
  char *driver_output;       /* nullable: the start of what it printed by itself */
  GPtrArray *kernels;        /* PlbKernel */
  gint64 binary_size;        /* OpenCL has one binary for all of a program's kernels */
} PlbKernelReport;

PlbKernelReport *plb_kernel_report_new (void);
void plb_kernel_report_free (PlbKernelReport *self);
/* @fix: (nullable). Returns: FALSE */
gboolean plb_kernel_report_fail (PlbKernelReport *self, PlbKernelOutcome outcome, const char *fix,
                                 const char *format, ...) G_GNUC_PRINTF (4, 5);
/* Returns: (transfer full): "Compiled 2 kernels for Mali-G715. The binary is 12.3 KiB." */
char *plb_kernel_report_dup_summary (const PlbKernelReport *self);
/* Whether only what the driver printed may tell why it failed. */
gboolean plb_kernel_report_needs_output (const PlbKernelReport *self);

/* These return (transfer none) one that has been added, with nothing told. */
PlbClDevice *plb_kernel_report_add_device (PlbKernelReport *self);
PlbKernel *plb_kernel_report_add_kernel (PlbKernelReport *self);
PlbKernelArgument *plb_kernel_add_argument (PlbKernel *self);

/* Returns: "no-driver", for scripts */
const char *plb_kernel_outcome_get_code (PlbKernelOutcome outcome);
/* Returns: "No OpenCL Driver" */
const char *plb_kernel_outcome_get_title (PlbKernelOutcome outcome);

/* A kernel as people read it, in a row of a table. */
enum
{
  PLB_KERNEL_NAME,
  PLB_KERNEL_WORK_GROUP,
  PLB_KERNEL_MULTIPLE,
  PLB_KERNEL_REQUIRED,
  PLB_KERNEL_LOCAL,
  PLB_KERNEL_PRIVATE,
  PLB_KERNEL_ARGUMENTS,
  PLB_KERNEL_N_COLUMNS,
};
const char *plb_kernel_column_get_title (guint column);
/* Returns: (transfer full) */
char *plb_kernel_format (const PlbKernel *self, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbKernelReport, plb_kernel_report_free)
