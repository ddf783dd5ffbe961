/* The views `source` and `disassembly`, as PlbProfileView has them. They print their warnings to stderr. */
#pragma once

#include "cli/profile-views.h"

/* Checks the options that say where the files are, and sets the remaps. */
gboolean plb_code_options_parse (PlbProfileOptions *options, GError **error);

PlbTable *plb_cli_build_source (PlbProfile *profile, guint function, const PlbProfileOptions *options,
                                GError **error);
PlbTable *plb_cli_build_disassembly (PlbProfile *profile, guint function, const PlbProfileOptions *options,
                                     GError **error);
