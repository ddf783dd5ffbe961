#include "config.h"

#include "exchange/perf/outlet.h"

#include <glib/gi18n.h>

#define MAX_HELD_SIZE (64u << 20)
/* So that a sum of losses cannot overflow. */
#define MAX_LOST G_MAXUINT32

typedef struct
{
  PlbStackCopy copy;
  gsize size;
  guint64 frames[]; /* and then the copy's bytes */
} Held;

void
plb_perf_outlet_init (PlbPerfOutlet *self, PlbBuilder *builder)
{
  *self = (PlbPerfOutlet){ builder, .held = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
}

void
plb_perf_outlet_clear (PlbPerfOutlet *self)
{
  g_free (self->first_event);
  g_hash_table_unref (self->held);
}

static guint32
get_other_track (PlbPerfOutlet *self, const char *event, const char *title)
{
  g_autofree char *lower = g_ascii_strdown (event, -1);
  g_autofree char *name = g_strconcat (PLB_SAMPLES_ID ".",
                                       g_strcanon (lower, "abcdefghijklmnopqrstuvwxyz0123456789", '_'), NULL);

  return plb_builder_get_track (self->builder, &(PlbTrackRecord){ .kind = PLB_TRACK_SAMPLES,
                                                                  .name = name,
                                                                  .title = title,
                                                                  .group = N_ ("CPU Activity") });
}

guint32
plb_perf_outlet_get_track (PlbPerfOutlet *self, const char *event)
{
  if (g_strcmp0 (event, PLB_PERF_OFF_CPU_EVENT) == 0)
    {
      plb_builder_warn (self->builder, "off-cpu-samples",
                        _ ("The profile includes the time that threads were off the CPU, at the stacks where "
                           "they stopped."),
                        _ ("For CPU time alone, record without --trace-offcpu or --off-cpu."));
      return get_other_track (self, event, N_ ("Off-CPU Samples"));
    }
  if (self->first_event == NULL)
    self->first_event = g_strdup (event);
  if (event != NULL && !g_str_equal (event, self->first_event))
    {
      g_autofree char *title = g_strdup_printf (_ ("Samples of %s"), event);
      g_autofree char *message = g_strdup_printf (
          _ ("The file has samples of several events, such as %s and %s. The profile counts them together."),
          self->first_event, event);

      plb_builder_warn (self->builder, "several-events", message,
                        _ ("For the profile of one event, record only that."));
      return get_other_track (self, event, title);
    }
  return plb_builder_get_samples_track (self->builder);
}

static void
pass_on (PlbPerfOutlet *self, const PlbStackCopy *copy)
{
  if (copy->data != NULL)
    plb_builder_add_copy (self->builder, copy);
  else
    plb_builder_add_sample (self->builder, &copy->sample);
}

static void
release (PlbPerfOutlet *self, Held *held, gint64 time_ns)
{
  held->copy.sample.weight = (guint64) MAX (time_ns - held->copy.sample.time_ns, 1);
  self->held_size -= held->size;
  pass_on (self, &held->copy);
}

void
plb_perf_outlet_resume (PlbPerfOutlet *self, guint32 thread, gint64 time_ns)
{
  Held *held = self->held_size > 0 ? g_hash_table_lookup (self->held, GUINT_TO_POINTER (thread)) : NULL;

  if (held == NULL)
    return;
  release (self, held, time_ns);
  g_hash_table_remove (self->held, GUINT_TO_POINTER (thread));
}

void
plb_perf_outlet_add (PlbPerfOutlet *self, const PlbStackCopy *copy, gboolean is_leaving)
{
  const PlbStack *stack = &copy->sample.stack;
  gsize size = sizeof (Held) + stack->depth * sizeof (guint64) + copy->size;

  plb_perf_outlet_resume (self, copy->sample.owner, copy->sample.time_ns);
  if (!is_leaving || self->held_size > MAX_HELD_SIZE)
    {
      if (is_leaving)
        plb_builder_skip (self->builder, _ ("lengths of waits, when too many threads waited"), 1);
      pass_on (self, copy);
      return;
    }

  Held *held = g_malloc (size);

  *held = (Held){ *copy, size };
  held->copy.sample.stack.frames = memcpy (held->frames, stack->frames, stack->depth * sizeof (guint64));
  if (copy->data != NULL)
    held->copy.data = memcpy (held->frames + stack->depth, copy->data, copy->size);
  self->held_size += size;
  g_hash_table_insert (self->held, GUINT_TO_POINTER (copy->sample.owner), held);
}

void
plb_perf_outlet_finish (PlbPerfOutlet *self, gint64 end_ns)
{
  GHashTableIter iter;
  gpointer held;

  for (g_hash_table_iter_init (&iter, self->held); g_hash_table_iter_next (&iter, NULL, &held);)
    release (self, held, end_ns);
  g_hash_table_remove_all (self->held);
}

void
plb_perf_outlet_lose (PlbPerfOutlet *self, gint64 start_ns, gint64 end_ns, guint64 count)
{
  if (count == 0)
    return;
  plb_builder_add_loss (self->builder, &(PlbLossRecord){ MIN (start_ns, end_ns), end_ns,
                                                         plb_perf_outlet_get_track (self, NULL),
                                                         .samples = (gint64) MIN (count, MAX_LOST) });
}
