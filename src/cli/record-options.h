/* The options of `record`. */
#pragma once

#include "catalog/config.h"
#include "device/device.h"

typedef struct
{
  PlbConfig *config;
  PlbDevice *device; /* nullable: one that had to be asked for the target */
  char *path;        /* absolute, and never a folder */
  gboolean is_path_made_up;
  gboolean force;
  gboolean live;
  GStrv symbol_paths; /* nullable */
  gboolean no_download;
  gboolean dry_run;
  gboolean json;
} PlbRecordOptions;

/* Fills a zeroed struct, which must be cleared even after a failure. */
gboolean plb_record_options_parse (PlbRecordOptions *self, int argc, char **argv, GError **error);
void plb_record_options_clear (PlbRecordOptions *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbRecordOptions, plb_record_options_clear)
