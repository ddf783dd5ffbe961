/* The process: its options, its shortcuts and its one window. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_APPLICATION (plb_application_get_type ())
G_DECLARE_FINAL_TYPE (PlbApplication, plb_application, PLB, APPLICATION, AdwApplication)

PlbApplication *plb_application_new (void);
