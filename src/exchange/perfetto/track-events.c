/* A track event's time, track and name. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_CATEGORIES 16

static guint64
choose_uuid (const PfSequence *sequence, const Pf__TrackEvent *message)
{
  if (message->has_track_uuid || sequence->defaults == NULL || sequence->defaults->events == NULL)
    return message->track_uuid;
  return sequence->defaults->events->track_uuid;
}

static gboolean
waits (PlbPerfettoReader *self, guint64 uuid, const Pf__TrackEvent *message)
{
  guint64 wanted = plb_pf_find_undescribed (self, uuid);

  if (wanted != 0 && plb_pf_wait_for (self, (PfWait){ .uuid = wanted }))
    return TRUE;
  /* Older Chrome traces have this one clock, and no snapshots. */
  if (message->has_delta_us || message->absolute_us != 0)
    plb_pf_clocks_propose (self->clocks, PF_MONOTONIC);
  return (message->has_delta_us || message->absolute_us != 0)
         && plb_pf_wait_for (self, (PfWait){ PF_MONOTONIC });
}

static gboolean
find_time (PlbPerfettoReader *self, const PfPacket *packet, PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;
  PfSequence *sequence = event->sequence;

  event->slice.time_ns = packet->time_ns;
  if (!message->has_delta_us && message->absolute_us == 0)
    return packet->has_time;

  sequence->legacy_us = plb_wrapping_add (sequence->legacy_us, message->delta_us);
  event->slice.time_ns = plb_pf_clocks_convert (
      self->clocks, PF_MONOTONIC,
      plb_pf_scale ((guint64) (message->has_delta_us ? sequence->legacy_us : message->absolute_us), 1000));
  return (!message->has_delta_us || sequence->is_valid) && plb_pf_accept_clock (self, PF_MONOTONIC);
}

static void
find_thread (PlbPerfettoReader *self, PfEvent *event)
{
  const Pf__LegacyEvent *legacy = event->message->legacy;
  const PfTrack *scope = plb_pf_find_scope (self, event->track);

  if (scope != NULL)
    {
      event->pid = scope->pid;
      event->tid = scope->tid;
    }
  /* Naming track 0 means the whole trace, except in a legacy event. */
  else if (event->track == NULL && (!event->message->has_track_uuid || !event->message->has_type))
    {
      event->pid = event->sequence->pid;
      event->tid = event->sequence->tid;
    }
  if (event->track == NULL && legacy != NULL && legacy->has_pid)
    {
      event->pid = legacy->pid;
      event->tid = 0;
    }
  if (event->track == NULL && legacy != NULL && legacy->has_tid)
    event->tid = legacy->tid;
}

static const char *
join_categories (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;
  const char *all = NULL;

  for (gsize i = 0; i < MIN (message->n_category_iids + message->n_categories, MAX_CATEGORIES); i++)
    {
      const char *one = i < message->n_category_iids
                            ? plb_pf_find_text (event->sequence, PF_CATEGORIES, message->category_iids[i])
                            : message->categories[i - message->n_category_iids];

      if (one != NULL)
        all = all != NULL ? plb_pf_arena_printf (&self->arena, "%.1000s,%.1000s", all, one) : one;
    }
  return plb_pf_text (all);
}

static const char *
find_name (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;
  guint64 iid
      = message->name_iid == 0 && message->legacy != NULL ? message->legacy->name_iid : message->name_iid;
  const char *name = iid != 0 ? plb_pf_find_text (event->sequence, PF_EVENT_NAMES, iid) : message->name;

  if (iid != 0 && name == NULL)
    plb_builder_skip (self->builder, _ ("names of events that the trace does not define"), 1);
  return plb_pf_text (name);
}

static void
add_flows (PlbPerfettoReader *self, const guint64 *flows, gsize count)
{
  if (count > 0)
    g_array_append_vals (self->flows, flows, (guint) count);
}

static void
read_details (PlbPerfettoReader *self, PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;

  event->category = join_categories (self, event);
  event->slice.name = find_name (self, event);
  plb_pf_read_arguments (self, event);
  self->n_typed_arguments += message->base.n_unknown_fields;

  self->flows->len = 0;
  add_flows (self, message->flows, message->n_flows);
  add_flows (self, message->ending_flows, message->n_ending_flows);
  add_flows (self, message->old_flows, message->n_old_flows);
  add_flows (self, message->old_ending_flows, message->n_old_ending_flows);
  if (message->legacy != NULL && message->legacy->has_bind_id)
    add_flows (self, &message->legacy->bind_id, 1);
  event->slice.flows = (const guint64 *) self->flows->data;
  event->slice.n_flows = self->flows->len;
  if (message->has_callstack_iid)
    event->slice.stack = plb_pf_find_stack (self, event->sequence, message->callstack_iid);
}

void
plb_pf_add_event (PlbPerfettoReader *self, PfEvent *event)
{
  PfTrack *track = event->track;
  PfTrack owner = { .role = event->tid != 0 ? PF_TRACK_THREAD : PF_TRACK_PROCESS,
                    .pid = event->pid,
                    .tid = event->tid };

  if (track != NULL && track->role == PF_TRACK_COUNTER)
    plb_builder_skip (self->builder, _ ("events on a track of another kind"), 1);
  else
    plb_pf_add_slice (self, track != NULL ? track : &owner, &event->slice);
  g_clear_pointer (&owner.early_ends, g_array_unref);
}

static void
take_value (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;
  PfTrack *track = event->track;

  if (track != NULL && !track->is_described && track->track == 0)
    track->role = PF_TRACK_COUNTER;
  if (track == NULL || track->role != PF_TRACK_COUNTER)
    plb_builder_skip (self->builder, _ ("counter values without a track"), 1);
  else
    plb_pf_add_value (self, event->sequence, track, event->slice.time_ns,
                      message->has_double_value ? message->double_value : (double) message->value);
}

/* What a sequence lost lies between the events on either side. */
static void
follow_losses (PlbPerfettoReader *self, const PfEvent *event)
{
  PfSequence *sequence = event->sequence;

  if (event->slice.track == 0)
    return;
  if (sequence->has_loss && sequence->last_track != 0 && sequence->last_ns < event->slice.time_ns)
    plb_builder_add_loss (self->builder, &(PlbLossRecord){ sequence->last_ns, event->slice.time_ns,
                                                           sequence->last_track, .slices = 1 });
  sequence->has_loss = FALSE;
  sequence->last_track = event->slice.track;
  sequence->last_ns = event->slice.time_ns;
}

static void
take_slice (PlbPerfettoReader *self, PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;

  read_details (self, event);
  if (message->log != NULL)
    plb_pf_take_log_message (self, event);
  if (event->track != NULL && event->track->role == PF_TRACK_BOOKMARKS)
    plb_builder_add_bookmark (self->builder, event->slice.time_ns, event->slice.name);
  else if (message->type >= PF_SLICE_BEGIN && message->type <= PF_INSTANT)
    {
      event->slice.phase = message->type == PF_SLICE_BEGIN ? PLB_SLICE_BEGIN
                           : message->type == PF_SLICE_END ? PLB_SLICE_END
                                                           : PLB_SLICE_WHOLE;
      plb_pf_add_event (self, event);
    }
  else if (message->type == 0 && message->legacy != NULL)
    plb_pf_take_legacy_event (self, event);
  else
    plb_builder_skip (self->builder, _ ("track events of other types"), 1);
  follow_losses (self, event);
}

void
plb_pf_take_track_event (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet,
                         const Pf__TrackEvent *message)
{
  PfEvent event = { message, sequence };
  guint64 uuid = choose_uuid (sequence, message);

  if (waits (self, uuid, message))
    return;
  if (!find_time (self, packet, &event))
    {
      plb_builder_skip (self->builder, _ ("track events without a time"), 1);
      return;
    }
  event.track = uuid != 0 ? plb_pf_get_track (self, uuid) : NULL;
  if (event.track != NULL && event.track->role == PF_TRACK_REPEATED)
    return;
  find_thread (self, &event);
  plb_pf_add_extra_values (self, &event);
  if (message->type == PF_COUNTER)
    take_value (self, &event);
  else
    take_slice (self, &event);
}
