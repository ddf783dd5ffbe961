/* What any user can see of a device's accelerators. It tells hardware that is out of reach from hardware that
 * is not there. */
#pragma once

#include "core/source.h"

/* Adds a fact with the names in @folder that match the glob @pattern. Returns: whether there are any */
bool plb_signs_note (PlbSource *source, const char *folder, const char *pattern);
/* Notes the device nodes through which programs call Qualcomm's DSPs. Returns: whether there are any */
bool plb_signs_note_fastrpc (PlbSource *source);
/* Notes the kernel's accelerator drivers, and the nodes of NPUs that Plumbline cannot read. */
void plb_signs_note_accelerators (PlbSource *source);
/* Notes each remote processor and its state. */
void plb_signs_note_remote_processors (PlbSource *source);

/* Says why a file in debugfs gave @error, on a device that has the hardware.
 * Returns: @missing, if the kernel has no such file */
const PlbObstacle *plb_signs_explain_debugfs (const char *root, int error, const PlbObstacle *missing);
