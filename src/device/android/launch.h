/* Starting an Android application. Every call blocks. */
#pragma once

#include "device/android/apps.h"

gboolean plb_android_force_stop (PlbDevice *device, PlbApp *app, GCancellable *cancellable, GError **error);

/* Wakes the screen and dismisses a lock that needs no secret. A device that does not tell counts as open. */
gboolean plb_android_wake (PlbDevice *device, gboolean *out_locked, GCancellable *cancellable,
                           GError **error);

/* Only looks. */
gboolean plb_android_is_locked (PlbDevice *device, GCancellable *cancellable);

/* Does not block. Returns: (transfer full): the command that runs the agent at @agent_path as a debuggable
 * app, from a copy in its data folder that is gone once it has started */
GStrv plb_android_build_app_agent (PlbApp *app, const char *agent_path);

/* Runs `am start`, and judges it by its text as well as its status. The error says whether the activity is
 * unknown or not exported, quotes the device and gives the fix.
 * @out_transcript: (optional) (transfer full): what `am` printed, on success too */
gboolean plb_android_start_activity (PlbDevice *device, PlbApp *app, const char *component,
                                     const char *const *arguments, char **out_transcript,
                                     GCancellable *cancellable, GError **error);

/* What a capture of an app that is not debuggable lacks, and how to get it. Does not block.
 * Both results are (transfer full). */
void plb_android_explain_not_debuggable (PlbApp *app, char **out_message, char **out_fix);
