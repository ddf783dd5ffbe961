/* What the parts of `export` share, and what `record` takes from it. */
#pragma once

#include "cli/selection.h"
#include "exchange/export.h"
#include "render/picture.h"

typedef struct
{
  PlbSelection selection;
  const char *capture_path;
  const PlbExporter *exporter;
  char *path; /* NULL for stdout */
  gboolean force;
  char *thread;
  /* Of a picture. */
  PlbPictureOptions picture;
  char *filter;
  gboolean has_view; /* --view was given */
  gboolean is_flame;
  gboolean is_bottom_up;
} PlbExportOptions;

/* Returns: (transfer full) (nullable): the picture's file */
GBytes *plb_export_options_draw (const PlbExportOptions *self, PlbCapture *capture, GError **error);

/* Exports the whole capture at @capture_path, in the format that @path's suffix stands for. */
gboolean plb_cli_export_file (const char *capture_path, const char *path, GCancellable *cancellable,
                              GError **error);
