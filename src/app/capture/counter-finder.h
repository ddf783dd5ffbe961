/* A capture's counters with their ids, to search. "chosen" (const char *id) comes when one is activated. */
#pragma once

#include <gtk/gtk.h>

#include "capture/capture.h"

#define PLB_TYPE_COUNTER_FINDER (plb_counter_finder_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterFinder, plb_counter_finder, PLB, COUNTER_FINDER, GtkBox)

/* Call once. */
void plb_counter_finder_set_capture (PlbCounterFinder *self, PlbCapture *capture);
