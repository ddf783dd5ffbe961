/* The header bar: what the current tab is, and its main action. Its buttons use the window's actions. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_HEADER (plb_header_get_type ())
G_DECLARE_FINAL_TYPE (PlbHeader, plb_header, PLB, HEADER, AdwBin)

/* @document: (nullable): NULL for the Start tab */
void plb_header_set_document (PlbHeader *self, PlbDocument *document);
void plb_header_show_warnings (PlbHeader *self);
