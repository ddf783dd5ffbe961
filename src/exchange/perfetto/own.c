/* What our own writer adds to a trace, so that the capture comes back as it was. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/perfetto/reader-private.h"
#include "exchange/walk/facts.h"

static void
take_header (PlbPerfettoReader *self, const Pf__OwnHeader *header)
{
  /* Exports that were joined use the same uuids. */
  if (self->n_headers > 0)
    plb_pf_forget_tracks (self);
  if (self->is_in_export)
    plb_builder_mark_cut (self->builder, _ ("The trace is cut off."));
  self->has_foreign_events |= self->n_headers++ > 0 || plb_builder_count_events (self->builder) > 0;
  self->is_in_export = TRUE;
  self->own_span = (PlbRange){ header->start_ns, header->end_ns };
  self->wants_clocks = header->has_clocks;
  if (header->has_clocks)
    plb_pf_clocks_propose (self->clocks, PF_MONOTONIC);
  if (header->is_incomplete)
    plb_builder_mark_cut (self->builder, _ ("The trace was exported from an incomplete capture."));
  plb_builder_set_machine (self->builder, header->arch, NULL, 0);
  for (gsize i = 0; i < header->n_notes && self->n_headers == 1; i++)
    if (g_strv_contains (plb_carried_notes, plb_pf_text (header->notes[i]->key)))
      plb_builder_note (self->builder, header->notes[i]->key, header->notes[i]->value);
}

static gint64
convert (PlbPerfettoReader *self, gint64 time_ns)
{
  return plb_pf_clocks_convert (self->clocks, PF_BOOTTIME, time_ns);
}

gboolean
plb_pf_take_extra (PlbPerfettoReader *self, const PfPacket *packet, const Pf__Extra *extra)
{
  const PfTrack *track = extra->has_gap_uuid ? plb_pf_find_track (self, extra->gap_uuid) : NULL;

  if (extra->header != NULL)
    take_header (self, extra->header);
  if (extra->is_last && self->is_in_export)
    {
      self->is_in_export = FALSE;
      self->own_span
          = (PlbRange){ convert (self, self->own_span.start_ns), convert (self, self->own_span.end_ns) };
      self->n_own_events = plb_builder_count_events (self->builder);
      plb_builder_cover (self->builder, self->own_span.start_ns, self->own_span.end_ns);
    }
  if (track != NULL && track->is_own && track->role == PF_TRACK_COUNTER && packet->has_time)
    plb_builder_add_point (self->builder, track->track, packet->time_ns, NAN);
  return extra->has_gap_uuid;
}

void
plb_pf_take_own_clocks (PlbPerfettoReader *self, const Pf__ClockSnapshot *snapshot)
{
  gint64 times[PF_BOOTTIME + 1] = { 0 };

  for (gsize i = 0; i < snapshot->n_clocks; i++)
    if (snapshot->clocks[i]->id <= PF_BOOTTIME)
      times[snapshot->clocks[i]->id] = (gint64) snapshot->clocks[i]->timestamp;
  if (self->wants_clocks && plb_pf_clocks_get_target (self->clocks) == PF_MONOTONIC)
    plb_builder_set_clocks (self->builder, &(PlbClocksRecord){ times[PF_MONOTONIC], times[PF_REALTIME],
                                                               times[PF_BOOTTIME], times[PF_MONOTONIC_RAW] });
  self->wants_clocks = FALSE;
}

guint32
plb_pf_find_own_track (PlbPerfettoReader *self, guint64 uuid)
{
  const PfTrack *track = plb_pf_find_track (self, uuid);

  return track != NULL && track->is_own ? track->track : 0;
}

static void
describe_owner (PlbPerfettoReader *self, PfTrack *track, const Pf__TrackDescriptor *given)
{
  const PfTrack *earlier = given->own->has_replaces ? plb_pf_find_track (self, given->own->replaces) : NULL;

  if (earlier != NULL && earlier->end_ns != 0)
    plb_builder_end_owner (self->builder, earlier->owner, earlier->end_ns);
  track->role = given->thread != NULL || given->process == NULL ? PF_TRACK_THREAD : PF_TRACK_PROCESS;
  track->end_ns = given->own->has_end_ns ? convert (self, given->own->end_ns) : 0;
  if (given->thread != NULL)
    track->owner = plb_builder_get_thread (self->builder, given->own->lacks_process ? 0 : given->thread->pid,
                                           (int) given->thread->tid);
  else if (given->process != NULL)
    track->owner = plb_builder_get_process (self->builder, given->process->pid);
  else
    track->owner = plb_builder_get_thread (self->builder, given->own->thread_0_of, 0);
  plb_builder_name_owner (self->builder, track->owner,
                          given->thread != NULL    ? given->thread->name
                          : given->process != NULL ? given->process->name
                                                   : given->name);
  if (given->thread != NULL && given->own->is_scheduled && self->n_headers == 1)
    plb_system_reader_expect_thread (self->system, (int) given->thread->tid, track->owner);
}

static void
define (PlbPerfettoReader *self, PfTrack *track, const Pf__OwnTrack *own)
{
  const PfTrack *owner = plb_pf_find_track (self, own->owner_uuid);
  PlbTrackRecord record = { 0,
                            plb_pf_find_own_track (self, own->parent_uuid),
                            owner != NULL ? owner->owner : 0,
                            own->kind,
                            own->name,
                            own->has_instance,
                            own->instance,
                            own->label,
                            own->title,
                            own->description,
                            own->group,
                            own->unit,
                            own->period_ns };

  if (own->kind <= PLB_TRACK_ACCUMULATING)
    track->role = PF_TRACK_COUNTER;
  /* Scheduling arrives as kernel events, and finds these tracks by their names. */
  track->track = (own->name != NULL && g_str_has_prefix (own->name, "sched.")
                      ? plb_builder_get_track
                      : plb_builder_add_track) (self->builder, &record);
  plb_builder_keep_track (self->builder, track->track);
  if (self->n_headers == 1 && self->mode == PLB_BUILD_WHOLE)
    plb_builder_keep_id (self->builder, track->track);
  for (gsize i = 0; i < own->n_losses && track->track != 0; i++)
    plb_builder_add_loss (self->builder,
                          &(PlbLossRecord){ convert (self, own->losses[i]->start_ns),
                                            convert (self, own->losses[i]->end_ns), track->track,
                                            .samples = (gint64) MIN (own->losses[i]->samples, G_MAXUINT32) });
}

void
plb_pf_describe_own_track (PlbPerfettoReader *self, const Pf__TrackDescriptor *given)
{
  const Pf__OwnDescriptor *own = given->own;
  PfTrack *track = plb_pf_get_track (self, given->uuid);

  if (!track->is_own)
    {
      track->role = PF_TRACK_PLAIN;
      track->track = track->owner = 0;
      track->multiplier = 1;
      track->counts = track->is_incremental = FALSE;
    }
  track->is_own = track->is_described = TRUE;
  if ((given->thread != NULL || given->process != NULL || own->has_thread_0_of) && track->owner == 0)
    describe_owner (self, track, given);
  if (own->has_lane_of)
    track->track = plb_pf_find_own_track (self, own->lane_of);
  else if (own->track != NULL && own->track->kind <= PLB_TRACK_LOG && track->track == 0)
    define (self, track, own->track);
  else if (own->is_repeated || own->has_bookmarks)
    track->role = own->is_repeated ? PF_TRACK_REPEATED : PF_TRACK_BOOKMARKS;
}

void
plb_pf_finish_own (PlbPerfettoReader *self)
{
  if (self->is_in_export)
    plb_builder_mark_cut (self->builder, _ ("The trace is cut off."));
  else if (self->n_headers == 1 && !self->has_foreign_events
           && self->n_own_events == plb_builder_count_events (self->builder))
    plb_builder_fix_span (self->builder, self->own_span);
}
