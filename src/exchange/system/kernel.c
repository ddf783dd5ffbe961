#include "config.h"

#include "exchange/system/kernel.h"

#include <glib/gi18n.h>

#define MAX_SKIPPED_NAMES 900
#define EVENT_NAME_SIZE 80

PlbKernel *
plb_kernel_new (PlbBuilder *builder)
{
  const PlbKernelEventType *lists[] = { plb_task_events, plb_marker_events, plb_counter_events };
  PlbKernel *self = g_new0 (PlbKernel, 1);

  self->builder = builder;
  self->tracks = plb_system_tracks_new (builder);
  self->tasks = plb_tasks_new (builder);
  self->types = g_hash_table_new (g_str_hash, g_str_equal);
  self->spaces = g_hash_table_new (NULL, NULL);
  self->skipped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->scratch = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const PlbKernelEventType *type = lists[i]; type->name != NULL; type++)
      g_hash_table_insert (self->types, (gpointer) type->name, (gpointer) type);
  return self;
}

void
plb_kernel_free (PlbKernel *self)
{
  plb_system_tracks_free (self->tracks);
  plb_tasks_free (self->tasks);
  g_hash_table_unref (self->types);
  g_hash_table_unref (self->spaces);
  g_hash_table_unref (self->skipped);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

const PlbKernelEventType *
plb_kernel_find_type (PlbKernel *self, PlbText name)
{
  char buffer[EVENT_NAME_SIZE];

  return g_hash_table_lookup (self->types, plb_text_copy (name, buffer, sizeof buffer));
}

PlbKernelValue *
plb_kernel_find_value (PlbKernelEvent *event, PlbText key)
{
  const PlbKernelField *fields = event->type->fields;

  for (guint i = 0; key.size > 0 && fields[i].key != NULL; i++)
    if (*fields[i].key == *key.at && plb_text_is (key, fields[i].key))
      return &event->values[i];
  return NULL;
}

void
plb_kernel_take (PlbKernel *self, const PlbKernelEvent *event)
{
  if (!event->type->take (self, event))
    {
      g_string_printf (self->scratch, _ ("unreadable %s events"), event->type->name);
      plb_builder_skip (self->builder, self->scratch->str, 1);
    }
}

void
plb_kernel_skip (PlbKernel *self, PlbText name, guint64 count)
{
  char buffer[EVENT_NAME_SIZE];
  guint64 *total = g_hash_table_lookup (self->skipped, plb_text_copy (name, buffer, sizeof buffer));

  if (total == NULL && *buffer != '\0' && g_hash_table_size (self->skipped) < MAX_SKIPPED_NAMES)
    g_hash_table_insert (self->skipped, g_strdup (buffer), total = g_new0 (guint64, 1));
  if (total != NULL)
    *total += count;
  else
    plb_builder_skip (self->builder, _ ("kernel events of unknown kinds"), count);
}

void
plb_kernel_advance (PlbKernel *self, guint number, gint64 time_ns)
{
  PlbKernelCore *core = &self->cores[number];

  /* What was lost before a core's first event is outside its part of the trace. */
  if (core->has_lost && core->has_events && time_ns > core->latest_ns)
    plb_builder_add_loss (
        self->builder,
        &(PlbLossRecord){ core->latest_ns, time_ns, .slices = (gint64) CLAMP (core->n_lost, 1, G_MAXINT32) });
  if (core->has_lost && core->has_switched)
    {
      plb_builder_lose_switches (self->builder, core->latest_ns, number);
      core->has_switched = FALSE;
    }
  core->latest_ns = core->has_events ? MAX (core->latest_ns, time_ns) : time_ns;
  core->has_events = TRUE;
  core->has_lost = FALSE;
  core->n_lost = 0;
}

void
plb_kernel_lose (PlbKernel *self, guint core, guint64 count)
{
  self->has_lost = self->cores[core].has_lost = TRUE;
  self->cores[core].n_lost += count;
  self->n_lost += count;
}

void
plb_kernel_report_lost (PlbKernel *self, guint64 total)
{
  self->has_lost |= total > 0;
  self->n_lost = MAX (self->n_lost, total);
}

/* Preemption is a bit above 0x80 that has moved between kernels. Before Linux 4.14, 0x40 is a dead thread and
 * 0x200 a parked one; since then 0x40 is a parked one, whose state may as well be unknown. */
PlbLeaving
plb_kernel_get_leaving (guint64 state)
{
  return (state & 0x70) != 0 ? PLB_LEFT_DEAD : (state & 0x2ff) != 0 ? PLB_LEFT_SLEEPING : PLB_LEFT_RUNNABLE;
}

void
plb_kernel_switch (PlbKernel *self, guint core, gint64 time_ns, PlbLeaving leaving, int tid, PlbText name)
{
  self->cores[core].has_switched = TRUE;
  self->cores[core].tid = tid;
  plb_builder_switch (self->builder, time_ns, core, leaving,
                      tid != 0 ? plb_tasks_get_thread (self->tasks, tid, time_ns, name) : 0);
}

void
plb_kernel_wake (PlbKernel *self, gint64 time_ns, int tid, PlbText name)
{
  plb_builder_wake (self->builder, time_ns, plb_tasks_get_thread (self->tasks, tid, time_ns, name));
}

static void
tell_lost (PlbKernel *self)
{
  unsigned long long count = self->n_lost;
  g_autofree char *message
      = count > 0 ? g_strdup_printf (
            ngettext ("The kernel's trace buffer was full, and %llu event was lost.",
                      "The kernel's trace buffer was full, and %llu events were lost.", count),
            count)
                  : g_strdup (_ ("The kernel's trace buffer was full, and events were lost."));

  plb_builder_warn (self->builder, "ftrace-lost", message,
                    _ ("Trace fewer events, or give the tracer a larger kernel buffer (buffer_size_kb)."));
}

void
plb_kernel_finish (PlbKernel *self)
{
  GHashTableIter iter;
  const char *name;
  const guint64 *count;

  plb_tasks_finish (self->tasks);
  plb_system_tracks_finish (self->tracks);
  g_hash_table_iter_init (&iter, self->skipped);
  while (g_hash_table_iter_next (&iter, (gpointer *) &name, (gpointer *) &count))
    {
      /* Translators: follows a number. %s is the name of a kernel event, such as binder_transaction. */
      g_string_printf (self->scratch, _ ("%s events"), name);
      plb_builder_skip (self->builder, self->scratch->str, *count);
    }
  g_hash_table_remove_all (self->skipped);
  if (self->has_lost)
    tell_lost (self);
}
