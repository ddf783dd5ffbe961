/* What to record: a template, or in advanced mode the user's own counters, rate and duration.
 * Signal: "changed". */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"
#include "device/device.h"

#define PLB_TYPE_COUNTERS_GROUP (plb_counters_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbCountersGroup, plb_counters_group, PLB, COUNTERS_GROUP, AdwPreferencesGroup)

/* Asks @device (nullable) what it offers. */
void plb_counters_group_set_device (PlbCountersGroup *self, PlbDevice *device);

void plb_counters_group_load (PlbCountersGroup *self, const PlbConfig *config);
/* As loading, unless the user has changed something here that no capture has used yet.
 * @config: (nullable) */
void plb_counters_group_suggest (PlbCountersGroup *self, const PlbConfig *config);
/* Notes that a capture has used the user's changes. */
void plb_counters_group_settle (PlbCountersGroup *self);
/* Sets the templates, the counters, the rate and the duration of @config, whose target is set.
 * Returns: (nullable): what the user must do first */
const char *plb_counters_group_store (PlbCountersGroup *self, PlbConfig *config);

/* Adds what the user should know before starting: a few words to @summaries, paragraphs to @details. */
void plb_counters_group_explain (PlbCountersGroup *self, GString *summaries, GString *details);
