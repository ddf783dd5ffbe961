#include "record/free-path.h"

#include <glib/gstdio.h>

#include "capture/capture.h"

char *
plb_find_free_path (const char *folder, const char *stem)
{
  for (guint attempt = 1;; attempt++)
    {
      g_autofree char *number = attempt > 1 ? g_strdup_printf ("-%u", attempt) : g_strdup ("");
      g_autofree char *file = g_strconcat (stem, number, PLB_CAPTURE_SUFFIX, NULL);
      g_autofree char *path = g_build_filename (folder, file, NULL);
      GStatBuf status;

      if (g_lstat (path, &status) != 0)
        return g_steal_pointer (&path);
    }
}
