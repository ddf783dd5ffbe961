/* What a trace says about its device and about itself. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_EARLY_NS 1000000000

/* A fingerprint is "brand/product/device:release/…". */
static void
note_fingerprint (PlbPerfettoReader *self, const char *fingerprint)
{
  g_auto (GStrv) parts = g_strsplit_set (fingerprint, "/:", 5);

  if (g_strv_length (parts) < 5)
    return;
  plb_builder_note (self->builder, PLB_NOTE_DEVICE_NAME,
                    plb_pf_arena_printf (&self->arena, "%.100s %.100s", parts[0], parts[2]));
  plb_builder_note (self->builder, PLB_NOTE_DEVICE_SYSTEM,
                    plb_pf_arena_printf (&self->arena, "Android %.100s", parts[3]));
}

void
plb_pf_take_system_info (PlbPerfettoReader *self, const Pf__SystemInfo *info)
{
  const Pf__Utsname *names = info->utsname;

  if (self->has_system_info)
    return;
  self->has_system_info = TRUE;
  if (names != NULL)
    plb_builder_set_machine (
        self->builder, g_str_has_prefix (plb_pf_text (names->machine), "armv7") ? "armv7" : names->machine,
        names->release, info->n_cores);
  if (names != NULL && names->system != NULL)
    plb_builder_note (
        self->builder, PLB_NOTE_DEVICE_SYSTEM,
        plb_pf_arena_printf (&self->arena, "%.100s %.100s", names->system, plb_pf_text (names->release)));
  if (info->fingerprint != NULL)
    note_fingerprint (self, info->fingerprint);
}

void
plb_pf_take_stats (PlbPerfettoReader *self, const Pf__TraceStats *stats)
{
  for (gsize i = 0; i < stats->n_buffers; i++)
    if (stats->buffers[i]->chunks_overwritten > 0 || stats->buffers[i]->chunks_discarded > 0)
      plb_builder_warn (self->builder, "import-buffer-full",
                        stats->buffers[i]->chunks_overwritten > 0
                            ? _ ("The tracer's buffer filled, so its oldest events were overwritten.")
                            : _ ("The tracer's buffer filled, so its latest events were dropped."),
                        _ ("Record with a larger buffer, or fewer data sources."));
}

void
plb_pf_take_service_event (PlbPerfettoReader *self, const PfPacket *packet, const Pf__ServiceEvent *event)
{
  if (!event->is_start || !packet->has_timestamp || (packet->clock != 0 && packet->clock != PF_BOOTTIME))
    return;
  self->start_ns
      = self->has_start ? MIN (self->start_ns, (gint64) packet->timestamp) : (gint64) packet->timestamp;
  self->has_start = TRUE;
}

/* A log reaches back to long before the trace, and a program may date an event back. */
void
plb_pf_finish_facts (PlbPerfettoReader *self)
{
  if (!self->has_start || self->n_headers > 0 || !plb_pf_clocks_know (self->clocks, PF_BOOTTIME))
    return;

  PlbRange span = plb_builder_get_span (self->builder);
  gint64 start_ns = plb_pf_clocks_convert (self->clocks, PF_BOOTTIME, self->start_ns);

  if (start_ns < span.end_ns && start_ns > span.start_ns + MAX_EARLY_NS
      && plb_builder_fix_span (self->builder, (PlbRange){ start_ns, span.end_ns }))
    plb_builder_warn (self->builder, "import-early",
                      _ ("Some events are dated long before tracing began. They have negative times, and lie "
                         "before the timeline's start."),
                      _ ("Reports and exports of the whole capture include them."));
}
