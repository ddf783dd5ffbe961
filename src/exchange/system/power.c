/* The battery, and the energy meters of a phone's power rails. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/system/reader-private.h"

#define MAX_RAILS 4096
/* A meter's own time is believed within this of its packet's. */
#define MAX_METER_LAG_NS 60e9

/* Returns: NAN for the values that stand for "not supported" */
static double
from_millionths (gint64 value)
{
  return value == G_MININT32 || value == G_MININT64 ? NAN : (double) value / 1e6;
}

void
plb_system_take_battery (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__Battery *battery = message;
  double volts = from_millionths (battery->voltage_uv);
  double amperes = from_millionths (battery->current_ua);
  const struct
  {
    PlbTopic topic;
    gboolean is_set;
    double value;
  } values[] = {
    { PLB_TOPIC_BATTERY_LEVEL, battery->has_percent, battery->percent },
    { PLB_TOPIC_BATTERY_CHARGE, battery->has_charge_uah, from_millionths (battery->charge_uah) * 1e3 },
    { PLB_TOPIC_BATTERY_ENERGY, battery->has_energy_uwh, from_millionths (battery->energy_uwh) },
    { PLB_TOPIC_BATTERY_VOLTAGE, battery->has_voltage_uv, volts },
    { PLB_TOPIC_BATTERY_CURRENT, battery->has_current_ua, fabs (amperes) },
    { PLB_TOPIC_BATTERY_MEAN_CURRENT, battery->has_mean_current_ua,
      fabs (from_millionths (battery->mean_current_ua)) },
    /* A current into the battery is positive, and says nothing of what the device draws. */
    { PLB_TOPIC_BATTERY_POWER, battery->has_voltage_uv && battery->has_current_ua,
      amperes < 0 ? -amperes * volts : NAN },
  };

  if (!plb_system_check_time (self, packet, 1))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (values[i].is_set)
      plb_builder_add_point (
          self->builder,
          plb_system_tracks_get_named (self->kernel->tracks, values[i].topic, plb_text_of (battery->name)),
          packet->time_ns, values[i].value);
}

/* A rail's readings may come before its name. */
static guint32
get_rail (PlbSystemReader *self, guint32 index, const PlbSys__PowerRails__Rail *rail)
{
  guint entry = GPOINTER_TO_UINT (g_hash_table_lookup (self->rails, GUINT_TO_POINTER (index)));
  guint32 track = entry / 2;

  if (track != 0 ? rail == NULL || entry % 2 != 0 : g_hash_table_size (self->rails) >= MAX_RAILS)
    return track;

  PlbTrackRecord definition = plb_topic_define (PLB_TOPIC_RAIL);
  g_autofree char *name = rail != NULL && rail->name != NULL ? g_strndup (rail->name, PLB_NAME_SIZE)
                                                             : g_strdup_printf ("%u", index);
  g_autofree char *id = plb_system_make_id (definition.name, name);
  g_autofree char *label = rail != NULL && rail->subsystem != NULL && *rail->subsystem != '\0'
                               ? g_strdup_printf ("%.100s, %s", rail->subsystem, name)
                               : g_strdup (name);

  definition.name = id;
  definition.label = label;
  if (track != 0)
    plb_builder_redefine_track (self->builder, track, &definition);
  else
    track = plb_builder_add_track (self->builder, &definition);
  if (track != 0)
    g_hash_table_insert (self->rails, GUINT_TO_POINTER (index),
                         GUINT_TO_POINTER (track * 2 + (rail != NULL)));
  return track;
}

static void
take_reading (PlbSystemReader *self, const PlbSystemPacket *packet,
              const PlbSys__PowerRails__Reading *reading)
{
  guint64 meter_ns = reading->boot_ms * 1000000;
  gint64 time_ns = self->convert (PLB_SYSTEM_CLOCK_BOOT, (gint64) meter_ns, self->user_data);

  if (!reading->has_boot_ms && !plb_system_check_time (self, packet, 1))
    return;
  if (!reading->has_boot_ms
      || (packet->has_time && fabs ((double) time_ns - (double) packet->time_ns) > MAX_METER_LAG_NS))
    time_ns = packet->time_ns;
  /* A microjoule a nanosecond is 1,000 W. The meter's clock goes on while the device is suspended. */
  plb_system_tracks_add_ratio (self->kernel->tracks, get_rail (self, reading->index, NULL), time_ns,
                               reading->energy_uj, meter_ns != 0 ? meter_ns : (guint64) time_ns, 1e3);
}

void
plb_system_take_rails (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__PowerRails *rails = message;

  for (gsize i = 0; i < rails->n_rails; i++)
    get_rail (self, rails->rails[i]->index, rails->rails[i]);
  for (gsize i = 0; i < rails->n_readings; i++)
    take_reading (self, packet, rails->readings[i]);
}
