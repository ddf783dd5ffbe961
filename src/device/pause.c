#include "device/pause.h"

gboolean
plb_pause (int duration_ms, GCancellable *cancellable)
{
  GPollFD fd = { -1 };
  gboolean is_cancellable = g_cancellable_make_pollfd (cancellable, &fd);

  while (g_poll (&fd, 1, duration_ms) < 0 && duration_ms < 0)
    continue;
  if (is_cancellable)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_is_cancelled (cancellable);
}
