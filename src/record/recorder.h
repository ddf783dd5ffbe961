/* From a PlbConfig to a finished capture. Use a recorder on the thread that made it; it works on threads of
 * its own. Its signal "changed" comes on that thread's main context when the step or the lock prompt
 * changes, and when a warning is raised during set-up. Data is not signalled: poll the capture. */
#pragma once

#include "capture/capture.h"
#include "catalog/config.h"
#include "device/device.h"

/* In order. A capture skips PLB_STEP_ENABLING_LAYERS and PLB_STEP_LAUNCHING if it has no need of them. */
typedef enum
{
  PLB_STEP_CONNECTING,
  PLB_STEP_COPYING_AGENT,
  PLB_STEP_ENABLING_LAYERS,
  PLB_STEP_LAUNCHING,
  PLB_STEP_WAITING,
  PLB_STEP_RECORDING,
} PlbStep;

#define PLB_TYPE_RECORDER (plb_recorder_get_type ())
G_DECLARE_FINAL_TYPE (PlbRecorder, plb_recorder, PLB, RECORDER, GObject)

/* @device: (nullable): NULL to look up the config's. @path: the file to make; one that exists is an error
 * (G_IO_ERROR_EXISTS) unless @overwrite, and even then it is replaced only once recording has begun. */
PlbRecorder *plb_recorder_new (PlbDevice *device, const PlbConfig *config, const char *path,
                               gboolean overwrite);

/* For a path from plb_recorder_suggest_path(): should another recording take it first, the next free one is
 * used. plb_recorder_get_path() then changes during PLB_STEP_CONNECTING. Call it before the run. */
void plb_recorder_allow_renaming (PlbRecorder *self);

/* Call once. */
void plb_recorder_run_async (PlbRecorder *self, GAsyncReadyCallback callback, gpointer user_data);
/* Returns: TRUE for a complete capture. Otherwise the step tells what happened: before PLB_STEP_RECORDING,
 * that step failed and no file is left; at it, the capture was cut short and its file is kept. */
gboolean plb_recorder_run_finish (PlbRecorder *self, GAsyncResult *result, GError **error);

/* Any thread may call this and the getters.
 * Ends the recording cleanly; during set-up it cancels, and the run fails with G_IO_ERROR_CANCELLED. */
void plb_recorder_stop (PlbRecorder *self);

/* Stays at the last step reached. */
PlbStep plb_recorder_get_step (PlbRecorder *self);
/* Returns: whether the capture takes @step, as far as is known by now */
gboolean plb_recorder_takes_step (PlbRecorder *self, PlbStep step);
/* Whether set-up is waiting for the user to unlock the device. */
gboolean plb_recorder_is_locked (PlbRecorder *self);
/* Whether it is waiting for the user to allow debugging on the device. */
gboolean plb_recorder_awaits_consent (PlbRecorder *self);
/* Returns: (transfer none) (nullable) (element-type PlbReadiness): NULL until the sources have been tried */
GPtrArray *plb_recorder_get_readiness (PlbRecorder *self);
/* TRUE from the stop on, if the device then prepares the stack samples, which can take minutes. */
gboolean plb_recorder_awaits_samples (PlbRecorder *self);
/* Returns: (transfer none): there from the start, so that a failed set-up has its Capture Log too */
PlbCapture *plb_recorder_get_capture (PlbRecorder *self);
const PlbConfig *plb_recorder_get_config (PlbRecorder *self);
const char *plb_recorder_get_path (PlbRecorder *self);
/* Returns: the bytes written so far */
guint64 plb_recorder_get_size (PlbRecorder *self);

/* Returns: (transfer full): @step as a line of a list: "Launching racer" */
char *plb_step_describe (PlbStep step, const PlbConfig *config);
/* Returns: (transfer full): a path in @folder that is free, named after the target and the time */
char *plb_recorder_suggest_path (const PlbConfig *config, const char *folder);
