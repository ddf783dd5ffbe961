/* How closely the details panel follows what it shows. */
#pragma once

#include <glib.h>
#include <malloc.h>

/* While a selection is dragged, the panel follows it this often. */
#define PLB_FOLLOW_MS 60
#define PLB_SPINNER_DELAY_MS 300
/* A recording on this computer should see little of us: rest twenty times as long as a refresh took, and at
 * least a second. */
#define PLB_REST_MS(effort_us) ((guint) MAX (1000, (effort_us) / 1000 * 20))

/* After heavy work. Otherwise each worker thread keeps for good what it once took. */
static inline void
plb_return_freed_memory (void)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}
