/* A child of another ABI cannot load what its parent had preloaded: glibc complains, and bionic refuses to
 * run it. So where there may be such children, a layer takes itself off the end of LD_PRELOAD. */

#include "layers/libc/libc.h"

#include "format/layer-names.h"

__attribute__ ((constructor)) static void
spare_children (void)
{
  const char *list = getenv ("LD_PRELOAD");

  if (list == NULL || getenv (PLB_PRELOAD_ONCE) == NULL)
    return;

  const char *last = strrchr (list, ':');
  char *rest = last != NULL ? strndup (list, (size_t) (last - list)) : NULL;

  if (rest != NULL)
    setenv ("LD_PRELOAD", rest, 1);
  else
    unsetenv ("LD_PRELOAD");
  unsetenv (PLB_PRELOAD_ONCE);
  free (rest);
}
