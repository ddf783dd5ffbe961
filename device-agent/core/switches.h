/* A file of /sys that is set for the length of a capture. It is put back at the end; by a guard process if
 * the agent is killed; and by this user's next agent if both are. While this user's captures overlap, it
 * stays set until the last of them ends. */
#pragma once

#include <stdbool.h>

typedef struct PlbSwitch PlbSwitch;

/* @path begins with "/sys/". This changes nothing, so a probe may call it. Returns: false with errno set */
bool plb_switch_is_writable (const char *root, const char *path);

/* @value is as the file gives it back, less the newline. Call this even if the file has it already: another
 * capture may have set it, and would put it back too soon. Returns: (nullable): NULL with errno set */
PlbSwitch *plb_switch_set (const char *root, const char *path, const char *value);
/* Frees @self, which is nullable. A value that somebody has changed since is left. */
void plb_switch_restore (PlbSwitch *self);

/* Puts back what an agent left when it was killed together with its guard. */
void plb_switches_recover (const char *root);
