/* Running the analyzer off the GTK thread, through plb_ask(). */
#pragma once

#include "app/start/ask.h"
#include "kernels/report.h"

/* Both are PlbQuestions, whose answer always comes, and holds one PlbKernelReport. */
GPtrArray *plb_inquire_cl_devices (PlbDevice *device, const char *const *unused, GCancellable *cancellable,
                                   GError **error);
/* @words: the source, the options and the OpenCL device */
GPtrArray *plb_inquire_build (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                              GError **error);
