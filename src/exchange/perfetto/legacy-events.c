/* Track events that have one of Chrome's phase letters in place of a type. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_HASHED 1024

enum
{
  SCOPE_GLOBAL = 1,
  SCOPE_PROCESS,
};

static guint64
mix (guint64 hash, guint64 value)
{
  hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 32;
}

static guint64
mix_text (guint64 hash, const char *text)
{
  for (gsize i = 0; text != NULL && text[i] != '\0' && i < MAX_HASHED; i++)
    hash = mix (hash, (guchar) text[i]);
  return mix (hash, 256);
}

/* Returns: what the events that belong together share */
static guint64
identify (const PfEvent *event, gboolean includes_name)
{
  const Pf__LegacyEvent *legacy = event->message->legacy;
  guint64 hash = mix (mix (1, legacy->has_local_id ? (guint64) event->pid : 0),
                      legacy->unscoped_id | legacy->local_id | legacy->global_id);

  return mix_text (mix_text (mix_text (hash, legacy->id_scope), event->category),
                   includes_name ? event->slice.name : NULL);
}

static const char *
find_text_argument (const PfEvent *event, const char *name)
{
  for (gsize i = 0; i < event->slice.n_arguments; i++)
    if (event->slice.arguments[i].type == PLB_ARGUMENT_STRING
        && g_str_equal (event->slice.arguments[i].name, name))
      return event->slice.arguments[i].string;
  return NULL;
}

static void
take_async (PlbPerfettoReader *self, PfEvent *event, int phase)
{
  PfTrack *track = plb_pf_get_track (self, identify (event, phase != 'b' && phase != 'e' && phase != 'n'));
  const char *step = phase == 'T' || phase == 'p' ? find_text_argument (event, "step") : NULL;

  if (track->track == 0)
    track->pid = event->pid;
  if (track->name == NULL && step != NULL)
    plb_pf_name_track (self, track, event->slice.name);
  if (step != NULL)
    event->slice.name = plb_pf_arena_printf (&self->arena, "%s:%s", event->slice.name, step);
  event->slice.phase = phase == 'b' || phase == 'S'   ? PLB_SLICE_BEGIN
                       : phase == 'e' || phase == 'F' ? PLB_SLICE_END
                                                      : PLB_SLICE_WHOLE;
  event->track = track;
  plb_pf_add_event (self, event);
}

/* Each of its numbers is a counter. */
static void
take_counter (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__LegacyEvent *legacy = event->message->legacy;
  guint64 id = legacy->unscoped_id | legacy->local_id | legacy->global_id;
  const char *name = id != 0 ? plb_pf_arena_printf (&self->arena, "%.200s 0x%" G_GINT64_MODIFIER "x",
                                                    event->slice.name, id)
                             : event->slice.name;
  guint n_values = 0;

  for (gsize i = 0; i < event->slice.n_arguments; i++)
    {
      const PlbArgument *argument = &event->slice.arguments[i];

      if (argument->type == PLB_ARGUMENT_STRING)
        continue;

      PlbTrackRecord record = plb_pf_define_track (
          self, PLB_TRACK_GAUGE, event->pid != 0 ? &(PfTrack){ .pid = event->pid } : NULL,
          g_str_equal (argument->name, "value")
              ? name
              : plb_pf_arena_printf (&self->arena, "%.200s %.200s", name, argument->name));
      plb_builder_add_point (
          self->builder, plb_builder_get_track (self->builder, &record), event->slice.time_ns,
          argument->type == PLB_ARGUMENT_INT ? (double) argument->integer : argument->real);
      n_values++;
    }
  plb_builder_skip (self->builder, _ ("counter events without a number"), n_values == 0);
}

static void
take_metadata (PlbPerfettoReader *self, const PfEvent *event)
{
  const char *name = find_text_argument (event, "name");

  if (name != NULL && event->tid != 0 && g_str_equal (event->slice.name, "thread_name"))
    plb_builder_name_owner (self->builder, plb_builder_get_thread (self->builder, event->pid, event->tid),
                            name);
  else if (name != NULL && event->pid != 0 && g_str_equal (event->slice.name, "process_name"))
    plb_builder_name_owner (self->builder, plb_builder_get_process (self->builder, event->pid), name);
  else
    plb_builder_skip (self->builder, _ ("metadata events"), 1);
}

static void
take_instant (PlbPerfettoReader *self, PfEvent *event)
{
  guint scope = event->message->legacy->instant_scope;

  if (scope == SCOPE_GLOBAL || scope == SCOPE_PROCESS)
    {
      event->track = NULL;
      event->tid = 0;
      event->pid = scope == SCOPE_PROCESS ? event->pid : 0;
    }
  plb_pf_add_event (self, event);
}

/* It is an instant, inside the slice that it links. */
static void
take_flow (PlbPerfettoReader *self, PfEvent *event)
{
  guint64 flow = identify (event, TRUE);

  g_array_append_val (self->flows, flow);
  event->slice.flows = (const guint64 *) self->flows->data;
  event->slice.n_flows = self->flows->len;
  plb_pf_add_event (self, event);
}

static gboolean
is_one_of (int phase, const char *letters)
{
  return phase > 0 && phase <= G_MAXINT8 && strchr (letters, phase) != NULL;
}

void
plb_pf_take_legacy_event (PlbPerfettoReader *self, PfEvent *event)
{
  int phase = event->message->legacy->phase;

  if (is_one_of (phase, "BEX"))
    {
      event->slice.phase = phase == 'B' ? PLB_SLICE_BEGIN : phase == 'E' ? PLB_SLICE_END : PLB_SLICE_WHOLE;
      event->slice.duration_ns
          = phase == 'X' ? plb_pf_scale ((guint64) event->message->legacy->duration_us, 1000) : 0;
      plb_pf_add_event (self, event);
    }
  else if (is_one_of (phase, "iIR"))
    take_instant (self, event);
  else if (is_one_of (phase, "benSTpF"))
    take_async (self, event, phase);
  else if (is_one_of (phase, "stf"))
    take_flow (self, event);
  else if (phase == 'C')
    take_counter (self, event);
  else if (phase == 'M')
    take_metadata (self, event);
  else
    plb_builder_skip (self->builder,
                      is_one_of (phase, "()")    ? _ ("context events")
                      : is_one_of (phase, "NOD") ? _ ("object events")
                      : phase == 'P'             ? _ ("parts of JavaScript profiles")
                                                 : _ ("track events of other types"),
                      1);
}
