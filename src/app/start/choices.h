/* What the user chose last time, for each device and each target on it. Kept in a key file; whatever is
 * missing or damaged there counts as never chosen. */
#pragma once

#include "catalog/config.h"

typedef struct PlbChoices PlbChoices;

/* Never fails. Returns: (transfer full) */
PlbChoices *plb_choices_load (const char *path);
void plb_choices_free (PlbChoices *self);

/* Notes a capture that starts in the folder @location, and writes the file. */
gboolean plb_choices_remember (PlbChoices *self, const PlbConfig *config, const char *location,
                               GError **error);

/* These return (transfer full) (nullable). */
char *plb_choices_dup_device (PlbChoices *self);
char *plb_choices_dup_location (PlbChoices *self);
/* Returns: the packages captured on @device, the latest first */
GStrv plb_choices_dup_recent (PlbChoices *self, const char *device);
PlbConfig *plb_choices_dup_latest (PlbChoices *self, const char *device);
/* @package: (nullable): counts only for PLB_TARGET_PACKAGE */
PlbConfig *plb_choices_dup_config (PlbChoices *self, const char *device, PlbTargetKind target,
                                   const char *package);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbChoices, plb_choices_free)
