/* The options of `record`. */
#pragma once

#include "catalog/config.h"

typedef struct
{
  PlbConfig *config;
  char *path; /* absolute, and never a folder */
  gboolean force;
  gboolean live;
} PlbRecordOptions;

/* Fills a zeroed struct, which must be cleared even after a failure. */
gboolean plb_record_options_parse (PlbRecordOptions *self, int argc, char **argv, GError **error);
void plb_record_options_clear (PlbRecordOptions *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbRecordOptions, plb_record_options_clear)
