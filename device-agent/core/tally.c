#include "core/tally.h"

#include <stdlib.h>
#include <string.h>

struct PlbTallyDevice
{
  char name[32];
  int64_t totals[2];
  bool is_present;
};

void
plb_tally_add (PlbTally *self, const char *name, size_t name_length, int64_t in, int64_t out)
{
  PlbTallyDevice now = { .totals = { in, out }, .is_present = true };
  size_t index = 0;

  memcpy (now.name, name, PLB_MIN (name_length, sizeof now.name - 1));
  while (index < self->n_devices && strcmp (self->devices[index].name, now.name) != 0)
    index++;

  if (index == self->n_devices)
    self->devices = plb_resize (self->devices, ++self->n_devices, sizeof now);
  else
    for (size_t i = 0; i < 2; i++)
      self->sums[i]
          = plb_wrapping_add (self->sums[i], PLB_MAX (0, now.totals[i] - self->devices[index].totals[i]));
  self->devices[index] = now;
}

void
plb_tally_put (PlbTally *self, PlbSinkTrack *const *tracks, int64_t now_ns, bool was_read)
{
  size_t kept = 0;

  for (size_t i = 0; i < self->n_devices; i++)
    if (self->devices[i].is_present)
      {
        self->devices[i].is_present = false;
        self->devices[kept++] = self->devices[i];
      }
  self->n_devices = kept;

  for (size_t i = 0; i < 2; i++)
    if (was_read && self->sums[i] >= 0)
      plb_track_put_total (tracks[i], now_ns, self->sums[i]);
    else
      plb_track_put_gap (tracks[i], now_ns);
}

void
plb_tally_clear (PlbTally *self)
{
  free (self->devices);
}
