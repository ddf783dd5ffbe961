/* The Capture Log: what Plumbline did to make a capture, and what the device answered. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_LOG_WINDOW (plb_log_window_get_type ())
G_DECLARE_FINAL_TYPE (PlbLogWindow, plb_log_window, PLB, LOG_WINDOW, AdwWindow)

/* @document must have a capture. The window follows it while it grows. */
void plb_log_window_present (GtkWindow *parent, PlbDocument *document);
