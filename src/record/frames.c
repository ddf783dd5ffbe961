#include "config.h"

#include "record/frames.h"

#include <glib/gi18n.h>

#include "analysis/frame-sources.h"
#include "format/frames.h"

static const char *
get_fix (PlbTargetKind target, gboolean has_asked_android)
{
  if (has_asked_android)
    return _ ("Keep the screen on and unlocked, and the application in front and drawing.");
  if (target == PLB_TARGET_SYSTEM)
    return _ ("Choose an application or a program. For all of an Android device's, record frame.timeline.");
  return _ ("If it draws with Vulkan, record gpu.timeline too. Otherwise add frame marks to its code.");
}

void
plb_frames_review (const PlbConfig *config, PlbSink *sink)
{
  PlbCapture *capture = plb_sink_get_capture (sink);
  const char *obstacle = plb_capture_get_note (capture, PLB_NOTE_FRAMES_OBSTACLE);
  gboolean has_asked_android = obstacle != NULL || config->target == PLB_TARGET_PACKAGE;
  /* A template or a glob serves programs that draw nothing, too. */
  gboolean is_named = config->counters != NULL
                      && g_strv_contains ((const char *const *) config->counters, PLB_FRAME_TIMES_ID);

  if ((!is_named && obstacle == NULL) || plb_frames_choose_track (capture) != NULL)
    return;

  const char *cause = obstacle != NULL                      ? obstacle
                      : has_asked_android                   ? _ ("The application showed fewer than two.")
                      : config->target == PLB_TARGET_SYSTEM ? _ ("They are a target's, and there is none.")
                                                            : _ ("No Vulkan presents or frame marks came.");
  /* Translators: a sentence with the cause follows. */
  g_autofree char *message = g_strdup_printf (_ ("No frames were recorded. %s"), cause);

  plb_sink_warn (sink, "frames-missing", message, get_fix (config->target, has_asked_android));
}
