/* A button whose menu narrows a profile to one thread, or to the threads of one name. It emits "changed". */
#pragma once

#include <adwaita.h>

#include "analysis/profile.h"

#define PLB_TYPE_THREAD_CHOOSER (plb_thread_chooser_get_type ())
G_DECLARE_FINAL_TYPE (PlbThreadChooser, plb_thread_chooser, PLB, THREAD_CHOOSER, AdwBin)

/* Returns: (transfer floating) */
PlbThreadChooser *plb_thread_chooser_new (void);
/* Its threads are those on offer. */
void plb_thread_chooser_set_profile (PlbThreadChooser *self, PlbProfile *profile);
/* @thread: (nullable): as for plb_profile_new() */
void plb_thread_chooser_set (PlbThreadChooser *self, const char *thread);
/* Returns: (nullable) */
const char *plb_thread_chooser_get (PlbThreadChooser *self);
/* Returns: "worker (4312)", "All Threads" */
const char *plb_thread_chooser_get_label (PlbThreadChooser *self);
