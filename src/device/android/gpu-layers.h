/* Having Android load the layers, with every change in the journal. Every call blocks. */
#pragma once

#include "device/android/apps.h"
#include "device/journal.h"

/* What decides how the layers can get into an app. */
typedef struct
{
  const char *arch; /* NULL for an ABI that has no layers */
  gboolean has_settings;
  gboolean is_system_debuggable; /* so that a release app loads layers too */
  gboolean declares_opencl;
} PlbAppGraphics;

gboolean plb_android_read_graphics (PlbDevice *device, PlbApp *app, PlbAppGraphics *out,
                                    GCancellable *cancellable, GError **error);

/* These take effect when @app next starts. One that is not debuggable takes root. */
gboolean plb_android_enable_vulkan (PlbDevice *device, PlbJournal *journal, PlbApp *app, const char *arch,
                                    GCancellable *cancellable, GError **error);
/* Only puts the layer in the app's folder, for a wrap.sh, unless it is to @preload. */
gboolean plb_android_enable_opencl (PlbDevice *device, PlbJournal *journal, PlbApp *app, const char *arch,
                                    gboolean preload, GCancellable *cancellable, GError **error);
/* Takes root. It is the only way into a native program, and reaches every debuggable process that starts. */
gboolean plb_android_enable_vulkan_for_all (PlbDevice *device, PlbJournal *journal, const char *const *archs,
                                            GCancellable *cancellable, GError **error);
