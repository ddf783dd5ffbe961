#include "sources/drm/dials.h"

#include <errno.h>

#define SLOWEST_HZ 10000000

int
plb_dial_open (PlbSource *source, int counter, const char *const *paths, size_t *out_index)
{
  PlbRefusal refusal = { ENOENT, paths[0] };

  for (size_t i = 0; paths[i] != NULL; i++)
    {
      int fd = plb_file_open (source->context->root, "%s", paths[i]);
      const char *text = plb_file_read (fd);

      if (text != NULL)
        {
          plb_source_add_fact (source, "%s: %.*s", paths[i], (int) PLB_MIN (strcspn (text, "\n"), 200), text);
          if (out_index != NULL)
            *out_index = i;
          return fd;
        }
      if (refusal.error == ENOENT && errno != ENOENT)
        refusal = (PlbRefusal){ errno, paths[i] };
      plb_close (&fd);
    }
  plb_source_refuse (source, counter, refusal.error, refusal.path);
  return -1;
}

int64_t
plb_dial_read (int fd)
{
  int64_t value;

  return plb_file_read_number (fd, &value) && value >= 0 ? value : -1;
}

int64_t
plb_dial_read_clock (int fd)
{
  int64_t value = plb_dial_read (fd);

  if (value < SLOWEST_HZ / 1000000)
    return -1;
  return value >= SLOWEST_HZ ? value : value * (value >= SLOWEST_HZ / 1000 ? 1000 : 1000000);
}

void
plb_dial_put (PlbSinkTrack *track, int64_t now_ns, int64_t value)
{
  if (value >= 0)
    plb_track_put_int (track, now_ns, value);
  else
    plb_track_put_gap (track, now_ns);
}
