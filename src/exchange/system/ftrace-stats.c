/* What the tracer says of the kernel's trace, at its start and its end. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"

#define PHASE_START 1
#define MAX_LISTED 6

/* Returns: (transfer full) */
static char *
list_events (char *const *names, gsize count)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < MIN (count, MAX_LISTED); i++)
    g_string_append_printf (list, "%s%.80s", i > 0 ? ", " : "", names[i]);
  if (count > MAX_LISTED)
    /* Translators: ends a list of names. */
    g_string_append_printf (list, _ (" and %u more"), (guint) (count - MAX_LISTED));
  return g_string_free (list, FALSE);
}

static void
warn_of_events (PlbSystemReader *self, const PlbSys__FtraceStats *stats)
{
  g_autofree char *unknown = list_events (stats->unknown_events, stats->n_unknown_events);
  g_autofree char *failed = list_events (stats->failed_events, stats->n_failed_events);
  g_autoptr (GString) message = g_string_new (NULL);

  g_string_printf (message, _ ("The device's kernel lacks events that the trace asked for: %s."), unknown);
  if (stats->n_unknown_events > 0)
    plb_builder_warn (
        self->builder, "ftrace-unknown-events", message->str,
        _ ("None is needed if they are other vendors' events, which atrace's categories ask for on "
           "every device. /sys/kernel/tracing/available_events lists this kernel's."));
  g_string_printf (message, _ ("The tracer could not turn these kernel events on: %s."), failed);
  if (stats->n_failed_events > 0)
    plb_builder_warn (
        self->builder, "ftrace-failed-events", message->str,
        _ ("A retail phone allows only some events. The others need a userdebug build, or root."));
  if (stats->atrace_errors != NULL && *stats->atrace_errors != '\0')
    {
      PlbText errors = plb_text_trim (plb_text_of (stats->atrace_errors));

      g_string_printf (message, _ ("atrace failed, so markers may be missing: %.*s"),
                       (int) MIN (errors.size, 500), errors.at);
      plb_builder_warn (self->builder, "atrace-failed", message->str,
                        _ ("Ask only for the categories that `adb shell atrace --list_categories` prints."));
    }
}

void
plb_system_take_ftrace_stats (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__FtraceStats *stats = message;
  guint64 lost = 0;

  for (gsize i = 0; i < stats->n_cores; i++)
    lost += stats->cores[i]->overrun + stats->cores[i]->commit_overrun + stats->cores[i]->dropped;
  if (stats->phase == PHASE_START)
    self->lost_at_start = lost;
  else if (lost > self->lost_at_start)
    plb_kernel_report_lost (self->kernel, lost - self->lost_at_start);
  warn_of_events (self, stats);
}
