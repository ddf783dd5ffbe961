/* A buffer of the kernel's tracer. It is one of the agent's own where the user may make one. Otherwise, as
 * for Android's shell, it is the one that all tracers share, if that is not in use, and its settings are put
 * back. */
#pragma once

#include "core/base.h"

typedef struct PlbTracefs PlbTracefs;

/* Returns: 0 if this user may switch @event on, and otherwise an errno */
int plb_tracefs_try (const char *root, const char *event);
/* Returns: whether this user may switch the scheduler's events on */
bool plb_tracefs_is_allowed (const char *root);

/* Puts the shared buffer's settings back, if an agent and its guard were both killed. */
void plb_tracefs_recover (const char *root);

/* Traces @events, such as "sched/sched_switch", on the capture's clock. The list is NULL-terminated, and
 * the group of its first event names the buffer, so an agent may have one for each group.
 * Returns: (nullable): NULL with errno set, to EBUSY if another tracer has the buffer */
PlbTracefs *plb_tracefs_start (const char *root, const char *const *events);
/* Close the files opened below first. */
void plb_tracefs_stop (PlbTracefs *self);

/* Opens one of the buffer's files, to read without blocking. Returns: -1 on failure */
int plb_tracefs_open (const PlbTracefs *self, const char *format, ...) PLB_PRINTF (2);
