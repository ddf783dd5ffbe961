/* The temperature of each thermal zone. */
#include "sources/sources.h"

#include <errno.h>
#include <stdlib.h>

#define ZONES "/sys/class/thermal"
/* In thousandths of a degree. A sensor that is off reads absolute zero or the like. */
#define COLDEST (-100000)
#define HOTTEST 250000

static const PlbCounterInfo counters[] = {
  { "thermal.temperature", PLB_TRACK_GAUGE, "°C", N_ ("Temperature"),
    N_ ("The temperature of each thermal zone. A hot device lowers its clocks."), true },
};

typedef struct
{
  int number;
  int fd;
  PlbSinkTrack *track;
} Zone;

typedef struct
{
  Zone *zones;
  size_t n_zones;
} Thermal;

static void
thermal_probe (PlbSource *source)
{
  Thermal *self = source->state;
  const char *root = source->context->root;
  size_t count;
  int *numbers = plb_folder_take_numbers (plb_folder_open (root, ZONES), "thermal_zone", &count);
  int error = numbers == NULL ? errno : ENOENT;

  self->zones = plb_alloc (count * sizeof *self->zones);
  for (size_t i = 0; numbers != NULL && i < count; i++)
    {
      int fd = plb_file_open (root, ZONES "/thermal_zone%d/temp", numbers[i]);
      int64_t value;

      if (plb_file_read_number (fd, &value))
        self->zones[self->n_zones++] = (Zone){ numbers[i], fd };
      else
        {
          error = error == EACCES ? error : errno;
          plb_close (&fd);
        }
    }
  free (numbers);
  if (self->n_zones == 0)
    plb_source_refuse (source, 0, error, ZONES "/thermal_zone*/temp");
}

static void
thermal_start (PlbSource *source)
{
  Thermal *self = source->state;

  for (Zone *zone = self->zones; zone < self->zones + self->n_zones; zone++)
    {
      int fd = plb_file_open (source->context->root, ZONES "/thermal_zone%d/type", zone->number);

      zone->track = plb_source_add_instance (source, 0, zone->number, plb_file_take (fd, NULL));
    }
}

static void
thermal_poll (PlbSource *source, int64_t now_ns)
{
  Thermal *self = source->state;

  for (const Zone *zone = self->zones; zone < self->zones + self->n_zones; zone++)
    {
      int64_t value;

      if (plb_file_read_number (zone->fd, &value) && value > COLDEST && value < HOTTEST)
        plb_track_put_double (zone->track, now_ns, value / 1000.0);
      else
        plb_track_put_gap (zone->track, now_ns);
    }
}

static void
thermal_stop (PlbSource *source)
{
  Thermal *self = source->state;

  for (size_t i = 0; i < self->n_zones; i++)
    plb_close (&self->zones[i].fd);
  free (self->zones);
}

const PlbSourceOps plb_thermal_source = {
  .group = N_ ("Power and Heat"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  /* A read may wait for a sensor on a slow bus, and a phone has dozens. */
  .min_period_ns = 500 * PLB_MS,
  .state_size = sizeof (Thermal),
  .probe = thermal_probe,
  .start = thermal_start,
  .poll = thermal_poll,
  .stop = thermal_stop,
};
