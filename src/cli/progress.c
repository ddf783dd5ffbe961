#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#define INTERVAL_US (G_USEC_PER_SEC / 2)

void
plb_progress_show (double fraction, gpointer progress)
{
  PlbProgress *self = progress;
  gint64 now_us = g_get_monotonic_time ();

  if (now_us < self->due_us)
    return;
  if (self->due_us != 0 && fraction > 0 && isatty (STDERR_FILENO))
    {
      fprintf (stderr, "\r%s %3d%%", self->verb, (int) (fraction * 100));
      self->is_shown = TRUE;
    }
  self->due_us = now_us + INTERVAL_US;
}

void
plb_progress_clear (PlbProgress *self)
{
  if (self->is_shown)
    fputs ("\r\033[K", stderr);
  self->is_shown = FALSE;
}
