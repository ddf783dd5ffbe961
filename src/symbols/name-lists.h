/* The text files that name code: the kernel's kallsyms, and the perf-PID.map of a runtime that generates
 * code. Lines that make no sense are passed over. */
#pragma once

#include "symbols/names.h"

/* Both append to @names (PlbName), whose symbols point into @text, which they cut up. */
void plb_kallsyms_parse (char *text, GArray *names);
/* The names come sorted, less each that a later line overlaps. */
void plb_perf_map_parse (char *text, GArray *names);

/* These make a list that was read long after a capture safe for it. Both cut @text up.
 * Returns: (transfer full): with "?" for the names of modules and BPF programs, which come and go */
char *plb_kallsyms_drop_modules (char *text);
/* Returns: (transfer full): less the lines whose addresses were also used for other code */
char *plb_perf_map_drop_reused (char *text);
