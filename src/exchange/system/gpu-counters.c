/* The counters that a GPU's driver describes and reads. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"

#define DIRECTION_AHEAD 2
#define MAX_COUNTERS 100000
#define MAX_UNIT_PARTS 4

typedef PlbSys__GpuCounterList__Spec Spec;

/* By Perfetto's numbers. Values are kept as the driver gives them. */
static const char *const units[] = {
  "",
  "bit",
  "kbit",
  "Mbit",
  "Gbit",
  "Tbit",
  "Pbit",
  "bytes",
  "kB",
  "MB",
  "GB",
  "TB",
  "PB",
  "Hz",
  "kHz",
  "MHz",
  "GHz",
  "THz",
  "PHz",
  "ns",
  "µs",
  "ms",
  "s",
  "min",
  "h",
  "vertices",
  "pixels",
  "triangles",
  "mW",
  "W",
  "kW",
  "J",
  "V",
  "A",
  "°C",
  "°F",
  "K",
  "%",
  "primitives",
  "fragments",
  "instructions",
};

/* Things are a plain count, which gets a prefix where a word would not; the title says of what. */
static gboolean
is_thing (guint32 unit)
{
  return unit == 0 || (unit >= 25 && unit <= 27) || unit >= 38;
}

char *
plb_system_dup_gpu_unit (const guint32 *numerators, gsize n_numerators, const guint32 *denominators,
                         gsize n_denominators)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < MIN (n_numerators, MAX_UNIT_PARTS); i++)
    if (!is_thing (numerators[i]))
      g_string_append_printf (text, "%s%s", text->len > 0 ? "·" : "", units[numerators[i]]);
  for (gsize i = 0; i < MIN (n_denominators, MAX_UNIT_PARTS); i++)
    if (!is_thing (denominators[i]))
      g_string_append_printf (text, "/%s", units[denominators[i]]);
  return g_string_free (text, FALSE);
}

char *
plb_system_dup_gpu_counter_id (const char *name, guint32 number)
{
  g_autofree char *cut = name != NULL && *name != '\0' ? g_strndup (name, strnlen (name, PLB_NAME_SIZE))
                                                       : g_strdup_printf ("%u", number);

  return plb_system_make_id ("gpu.counter", cut);
}

/* A counter that is described again, as after a cleared state, goes on in its track. One that is described
 * late has its track renamed. */
static guint32
define (PlbSystemReader *self, PlbGpuKey key, int gpu, const Spec *spec)
{
  const PlbGpuEntry *old = plb_gpu_names_find (self->gpu_names, key);
  gboolean is_named = spec->name != NULL && *spec->name != '\0';
  g_autofree char *title = is_named ? g_strndup (spec->name, strnlen (spec->name, PLB_NAME_SIZE))
                                    : g_strdup_printf (_ ("Counter %u"), spec->number);
  g_autofree char *known = g_strdup_printf ("%d %u %s", gpu, spec->number, title);
  guint32 track = GPOINTER_TO_UINT (g_hash_table_lookup (self->gpu_counters, known));

  if (track == 0 && g_hash_table_size (self->gpu_counters) < MAX_COUNTERS)
    {
      g_autofree char *id = plb_system_dup_gpu_counter_id (spec->name, spec->number);
      g_autofree char *unit = plb_system_dup_gpu_unit (spec->numerators, spec->n_numerators,
                                                       spec->denominators, spec->n_denominators);
      g_autofree char *label = gpu != 0 ? g_strdup_printf ("GPU %d", gpu) : NULL;
      char description[1024];
      PlbTrackRecord definition = {
        .name = id,
        .has_instance = gpu != 0,
        .instance = gpu,
        .label = label,
        .title = title,
        .description = plb_text_copy (plb_text_of (spec->description), description, sizeof description),
        .group = N_ ("GPU"),
        .unit = unit,
      };

      if (old != NULL && old->name == NULL)
        plb_builder_redefine_track (self->builder, track = old->track, &definition);
      else
        track = plb_builder_add_track (self->builder, &definition);
      if (track != 0)
        g_hash_table_insert (self->gpu_counters, g_steal_pointer (&known), GUINT_TO_POINTER (track));
    }
  plb_gpu_names_add (self->gpu_names, &(PlbGpuEntry){ key, is_named ? title : NULL, .track = track,
                                                      .looks_ahead = spec->direction == DIRECTION_AHEAD });
  return track;
}

static void
define_all (PlbSystemReader *self, PlbGpuKey key, int gpu, const PlbSys__GpuCounterList *list)
{
  for (gsize i = 0; list != NULL && i < list->n_specs; i++)
    {
      key.number = list->specs[i]->number;
      define (self, key, gpu, list->specs[i]);
    }
}

void
plb_system_take_gpu_counter_list (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__InternedGpuCounterList *interned = message;

  define_all (self, (PlbGpuKey){ PLB_GPU_LISTED_COUNTER, packet->sequence, interned->iid }, interned->gpu,
              interned->list);
}

static void
take_value (PlbSystemReader *self, gint64 time_ns, PlbGpuKey key, int gpu,
            const PlbSys__GpuCounters__Value *value)
{
  key.number = value->number;

  const PlbGpuEntry *counter = plb_gpu_names_find (self->gpu_names, key);
  gboolean looks_ahead = counter != NULL && counter->looks_ahead;
  guint32 track
      = counter != NULL ? counter->track : define (self, key, gpu, &(Spec){ .number = value->number });
  double number = value->has_real ? value->real : (double) value->integer;

  if (looks_ahead)
    plb_builder_add_point (self->builder, track, time_ns, number);
  else
    plb_system_tracks_add_mean (self->kernel->tracks, track, time_ns, number);
}

void
plb_system_take_gpu_counters (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__GpuCounters *event = message;
  PlbGpuKey key = event->has_list_iid
                      ? (PlbGpuKey){ PLB_GPU_LISTED_COUNTER, packet->sequence, event->list_iid }
                      : (PlbGpuKey){ PLB_GPU_COUNTER, 0, (guint64) event->gpu };

  define_all (self, key, event->gpu, event->list);
  if (!plb_system_check_time (self, packet, event->n_values))
    return;
  for (gsize i = 0; i < event->n_values; i++)
    if (event->values[i]->has_real || event->values[i]->has_integer)
      take_value (self, packet->time_ns, key, event->gpu, event->values[i]);
    else
      plb_builder_skip (self->builder, _ ("GPU counter readings without a value"), 1);
}

/* The tracer's first reading of what gpu_mem_total then follows. */
void
plb_system_take_gpu_memory (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__GpuMemory *memory = message;

  if (plb_system_check_time (self, packet, 1))
    plb_kernel_take (self->kernel, &(PlbKernelEvent){
                                       plb_kernel_find_type (self->kernel, plb_text_of ("gpu_mem_total")),
                                       packet->time_ns,
                                       .values = { { TRUE, TRUE, memory->gpu },
                                                   { TRUE, TRUE, memory->pid },
                                                   { TRUE, TRUE, (gint64) memory->size } },
                                   });
}
