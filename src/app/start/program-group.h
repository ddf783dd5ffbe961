/* The native program to launch: path, arguments, working folder and environment.
 * Signals: "changed", and "activated" (Enter in a field). */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"
#include "device/device.h"

#define PLB_TYPE_PROGRAM_GROUP (plb_program_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbProgramGroup, plb_program_group, PLB, PROGRAM_GROUP, AdwBin)

/* Keeps what was typed. @device: (nullable): the one to browse */
void plb_program_group_set_device (PlbProgramGroup *self, PlbDevice *device, gboolean is_android);
/* @command: (nullable): the only one that the device launches, which the fields then show and keep */
void plb_program_group_fix (PlbProgramGroup *self, GStrv command);
/* @config: (nullable): NULL empties the fields */
void plb_program_group_load (PlbProgramGroup *self, const PlbConfig *config);
/* Sets the command, the folder and the environment. Returns: (nullable): what the user must do first */
const char *plb_program_group_store (PlbProgramGroup *self, PlbConfig *config);
void plb_program_group_focus (PlbProgramGroup *self);
