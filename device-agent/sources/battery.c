/* The device's battery, from the power supply class. */
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUPPLIES "/sys/class/power_supply"
/* No device runs a capture on under 10 mA, so a smaller reading is probably in mA rather than µA. */
#define LEAST_PLAUSIBLE_UA 10000

enum
{
  LEVEL,
  VOLTAGE,
  CURRENT,
  TEMPERATURE,
  POWER,
  N_COUNTERS,
};

static const PlbCounterInfo counters[] = {
  [LEVEL] = { "battery.level", PLB_TRACK_GAUGE, "%", N_ ("Battery Level"), N_ ("The charge that is left.") },
  [VOLTAGE] = { "battery.voltage", PLB_TRACK_GAUGE, "V", N_ ("Battery Voltage"),
                N_ ("The voltage across the battery.") },
  [CURRENT] = { "battery.current", PLB_TRACK_GAUGE, "A", N_ ("Battery Current"),
                N_ ("The current out of the battery, or into it while it charges.") },
  [TEMPERATURE] = { "battery.temperature", PLB_TRACK_GAUGE, "°C", N_ ("Battery Temperature"),
                    N_ ("The temperature of the battery.") },
  [POWER] = { "battery.power", PLB_TRACK_GAUGE, "W", N_ ("Battery Power"),
              N_ ("The power that the whole device draws. It is known only while no charger is connected.") },
};

static const struct
{
  const char *path;
  double per_unit;
} files[] = {
  [LEVEL] = { SUPPLIES "/*/capacity", 1 },        [VOLTAGE] = { SUPPLIES "/*/voltage_now", 1e6 },
  [CURRENT] = { SUPPLIES "/*/current_now", 1e6 }, [TEMPERATURE] = { SUPPLIES "/*/temp", 10 },
  [POWER] = { SUPPLIES "/*/power_now", 1e6 },
};

typedef struct
{
  int fds[N_COUNTERS];
  int status_fd;
  int64_t peak_current; /* while discharging */
} Battery;

static int
open_attribute (const PlbSource *source, const char *supply, const char *name)
{
  return plb_file_open (source->context->root, SUPPLIES "/%s/%s", supply, name);
}

static bool
attribute_is (const PlbSource *source, const char *supply, const char *name, const char *value)
{
  const char *text = plb_file_take (open_attribute (source, supply, name), NULL);

  return text != NULL && strcmp (text, value) == 0;
}

/* Phones list fuel gauges beside the supply named "battery", and a mouse's battery has the scope "Device".
 * Returns: 0, or an errno */
static int
find_battery (const PlbSource *source, char out_name[NAME_MAX + 1])
{
  DIR *folder = plb_folder_open (source->context->root, SUPPLIES);
  int error = ENOENT;

  if (folder == NULL)
    return errno;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    {
      errno = 0;
      if (!attribute_is (source, entry->d_name, "type", "Battery"))
        error = error == ENOENT && errno == EACCES ? EACCES : error;
      else if (!attribute_is (source, entry->d_name, "scope", "Device")
               && (error != 0 || strcmp (entry->d_name, "battery") == 0))
        {
          snprintf (out_name, NAME_MAX + 1, "%s", entry->d_name);
          error = 0;
        }
    }
  closedir (folder);
  return error;
}

static void
battery_probe (PlbSource *source)
{
  Battery *self = source->state;
  char name[NAME_MAX + 1];
  int error = find_battery (source, name);

  *self = (Battery){ .fds = { -1, -1, -1, -1, -1 }, .status_fd = -1 };
  if (error != 0)
    {
      plb_source_refuse (source, PLB_ALL_COUNTERS, error,
                         error == ENOENT ? "battery in " SUPPLIES : SUPPLIES);
      return;
    }

  self->status_fd = open_attribute (source, name, "status");
  for (int i = 0; i < N_COUNTERS; i++)
    {
      int64_t value;

      self->fds[i] = open_attribute (source, name, strrchr (files[i].path, '/') + 1);
      if (plb_file_read_number (self->fds[i], &value))
        continue;
      if (i != POWER || self->fds[VOLTAGE] < 0 || self->fds[CURRENT] < 0)
        plb_source_refuse (source, i, errno, files[i].path);
      plb_close (&self->fds[i]);
    }
}

static bool
is_plugged_in (const Battery *self)
{
  const char *status = plb_file_read (self->status_fd);

  return status != NULL && strncmp (status, "Discharging", 11) != 0 && strncmp (status, "Unknown", 7) != 0;
}

static void
battery_poll (PlbSource *source, int64_t now_ns)
{
  Battery *self = source->state;
  PlbSink *sink = source->context->sink;
  bool plugged_in = is_plugged_in (self);
  bool known[N_COUNTERS];
  int64_t raw[N_COUNTERS] = { 0 };

  /* Drivers give the ends of the 32-bit range for "no reading". */
  for (int i = 0; i < N_COUNTERS; i++)
    known[i] = plb_file_read_number (self->fds[i], &raw[i]) && raw[i] > INT32_MIN && raw[i] < INT32_MAX;

  /* Vendors disagree about the sign. */
  raw[CURRENT] = llabs (raw[CURRENT]);
  raw[POWER] = llabs (raw[POWER]);
  if (self->fds[POWER] < 0 && known[VOLTAGE] && known[CURRENT])
    {
      raw[POWER] = raw[VOLTAGE] * raw[CURRENT] / 1000000;
      known[POWER] = true;
    }
  known[POWER] = known[POWER] && !plugged_in;

  for (int i = 0; i < N_COUNTERS; i++)
    if (known[i])
      plb_track_put_double (source->tracks[i], now_ns, raw[i] / files[i].per_unit);
    else
      plb_track_put_gap (source->tracks[i], now_ns);

  source->explained[POWER] |= plugged_in;
  if (plugged_in && source->tracks[POWER] != NULL)
    plb_sink_warn (sink, "battery-charging", "Unplug the charger, and connect over Wi-Fi.",
                   "battery.power has gaps: with a charger connected, the battery does not show what the "
                   "device draws.");

  if (known[CURRENT] && !plugged_in)
    self->peak_current = PLB_MAX (self->peak_current, raw[CURRENT]);
  if (source->context->is_ending && self->peak_current > 0 && self->peak_current < LEAST_PLAUSIBLE_UA
      && (source->tracks[CURRENT] != NULL || source->tracks[POWER] != NULL))
    plb_sink_warn (sink, "battery-unit", "If so, multiply battery.current and battery.power by 1,000.",
                   "The battery's current never reached 10 mA. Its driver probably reports mA where Linux "
                   "specifies µA.");
}

static void
battery_stop (PlbSource *source)
{
  Battery *self = source->state;

  for (int i = 0; i < N_COUNTERS; i++)
    plb_close (&self->fds[i]);
  plb_close (&self->status_fd);
}

const PlbSourceOps plb_battery_source = {
  .group = N_ ("Power and Heat"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 500 * PLB_MS,
  .state_size = sizeof (Battery),
  .probe = battery_probe,
  .poll = battery_poll,
  .stop = battery_stop,
};
