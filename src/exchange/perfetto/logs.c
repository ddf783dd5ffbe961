/* Android's log, and the log messages of track events. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

static PlbLogLevel
to_level (guint priority)
{
  return priority >= PLB_LOG_VERBOSE && priority <= PLB_LOG_FATAL ? (PlbLogLevel) priority : PLB_LOG_INFO;
}

/* Entries of the event log have fields in place of a text. */
static char *
print_text (const Pf__LogEvent *event)
{
  GString *text = g_string_new (event->message);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < event->n_arguments; i++)
    {
      const Pf__LogArgument *argument = event->arguments[i];

      g_string_append_printf (text, "%s%s=", text->len > 0 ? " " : "", plb_pf_text (argument->name));
      if (argument->has_integer)
        g_string_append_printf (text, "%" G_GINT64_FORMAT, argument->integer);
      else
        g_string_append (text, argument->has_real
                                   ? g_ascii_formatd (number, sizeof number, "%g", argument->real)
                                   : plb_pf_text (argument->text));
    }
  return g_string_free (text, FALSE);
}

void
plb_pf_take_log (PlbPerfettoReader *self, const Pf__LogPacket *log)
{
  if (log->n_events == 0 || plb_pf_wait_for (self, (PfWait){ PF_REALTIME }))
    return;
  if (!plb_pf_accept_clock (self, PF_REALTIME))
    {
      plb_builder_skip (self->builder, _ ("log lines on a clock that the trace does not describe"),
                        log->n_events);
      return;
    }

  guint32 track = log->has_own_track_uuid ? plb_pf_find_own_track (self, log->own_track_uuid) : 0;

  if (track == 0)
    track = plb_builder_get_track (self->builder, &(PlbTrackRecord){ .kind = PLB_TRACK_LOG,
                                                                     .name = "log.logcat",
                                                                     .title = N_ ("Logcat"),
                                                                     .group = N_ ("Logs") });
  for (gsize i = 0; i < log->n_events; i++)
    {
      const Pf__LogEvent *event = log->events[i];
      g_autofree char *text = print_text (event);
      gint64 time_ns = plb_pf_clocks_convert (self->clocks, PF_REALTIME, (gint64) event->realtime_ns);

      plb_builder_add_log (self->builder,
                           &(PlbLogLine){ track, time_ns, to_level (event->priority), event->pid, event->tid,
                                          event->tag, text, event->own_continues });
    }
}

void
plb_pf_take_log_message (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__LogMessage *message = event->message->log;
  guint32 track = plb_builder_get_track (self->builder, &(PlbTrackRecord){ .kind = PLB_TRACK_LOG,
                                                                           .name = "log.messages",
                                                                           .title = N_ ("Log Messages"),
                                                                           .group = N_ ("Logs") });

  plb_builder_add_log (self->builder,
                       &(PlbLogLine){ track, event->slice.time_ns, to_level (message->priority), event->pid,
                                      event->tid,
                                      plb_pf_find_place (self, event->sequence, message->location_iid),
                                      plb_pf_find_text (event->sequence, PF_LOG_BODIES, message->body_iid) });
}
