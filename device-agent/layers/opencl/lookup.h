/* Serves programs that reach their driver through dlopen and dlsym: preloaded, the layer stands in for dlsym
 * and dlclose. */
#pragma once

/* libc's dlsym, as called from the layer. */
void *plb_cl_dlsym (void *library, const char *name);
