/* Puts a question to a device on a worker thread, and answers on the caller's main context. */
#pragma once

#include "device/device.h"

/* Runs on the worker. Returns: (transfer full) (nullable): an array that owns its items */
typedef GPtrArray *(*PlbQuestion) (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                                   GError **error);
/* Gets either @answer or @error, both (transfer none). */
typedef void (*PlbAnswerFunc) (gpointer owner, GPtrArray *answer, const GError *error);

/* @pending holds the one question that @owner is waiting for, and is NULL again when @on_answer runs. An
 * earlier question in it is withdrawn. @words: (nullable): copied for @question */
void plb_ask (GCancellable **pending, PlbDevice *device, PlbQuestion question, const char *const *words,
              PlbAnswerFunc on_answer, gpointer owner);
/* The answer will never be delivered, even if it is ready. An owner must call this before it dies. */
void plb_ask_withdraw (GCancellable **pending);
