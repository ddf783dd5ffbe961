/* The Code page: the chosen function's source beside its disassembly. It is a PlbProfilePage. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_CODE_PAGE (plb_code_page_get_type ())
G_DECLARE_FINAL_TYPE (PlbCodePage, plb_code_page, PLB, CODE_PAGE, AdwBin)

/* Returns: (transfer floating) */
GtkWidget *plb_code_page_new (void);
