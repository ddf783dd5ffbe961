/* Built twice: as a library that host.cpp links, and as one that it loads and unloads. */
#include <plumbline-annotate.h>

__attribute__ ((visibility ("default"))) void FUNCTION (void);

void
FUNCTION (void)
{
  PLUMBLINE_SCOPE (__func__);
#ifdef ENDS_RANGE
  plumbline_end ();
#endif
}
