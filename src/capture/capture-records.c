/* What each kind of record does to a capture. */
#include "config.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "capture/capture-private.h"
#include "format/frames.h"

typedef struct
{
  PlbCapture *capture;
  PlbStream *stream;
} Context;

static const char *
keep_translated (PlbCapture *self, const char *text)
{
  return plb_capture_keep_text (self, *text != '\0' ? g_dgettext (GETTEXT_PACKAGE, text) : text);
}

static gint64
end_or_never (gint64 end_ns)
{
  return end_ns != 0 ? plb_clamp_time (end_ns) : G_MAXINT64;
}

static void
take_track (PlbCapture *self, PlbStream *stream, const PlbTrackRecord *record)
{
  if ((guint32) record->id == 0 || record->kind < PLB_TRACK_GAUGE || record->kind > PLB_TRACK_LOG)
    return;

  PlbTrackState *state = plb_capture_ensure_track (self, stream, (guint32) record->id);
  if (state->is_defined)
    return;

  /* A parent is defined before its children, which rules out loops. */
  guint64 parent_key = plb_stream_key (stream, record->parent);
  PlbTrackState *parent = g_hash_table_lookup (self->track_states, &parent_key);
  g_autofree char *id = record->has_instance
                            ? g_strdup_printf ("%s[%" G_GINT64_FORMAT "]", record->name, record->instance)
                            : g_strdup (record->name);

  state->track = (PlbTrack){
    .id = plb_capture_keep_text (self, id),
    .counter = plb_capture_keep_text (self, record->name),
    .kind = (PlbTrackKind) record->kind,
    .parent = parent != NULL && parent->is_defined ? &parent->track : NULL,
    .has_instance = record->has_instance != 0,
    .instance = record->instance,
    .owner = plb_stream_key (stream, record->owner),
    .label = plb_capture_keep_text (self, record->label),
    .title = keep_translated (self, *record->title != '\0' ? record->title : record->name),
    .description = keep_translated (self, record->description),
    .group = keep_translated (self, record->group),
    .unit = plb_capture_keep_text (self, record->unit),
    .period_ns = CLAMP (record->period_ns, 0, PLB_TIME_LIMIT),
  };
  state->is_defined = TRUE;
  g_ptr_array_add (self->tracks, state);
  if (plb_track_is_counter (&state->track))
    plb_track_state_begin_counter (state, self->store);
}

static void
take_owner (PlbCapture *self, PlbStream *stream, const PlbOwnerRecord *record)
{
  guint64 key = plb_stream_key (stream, record->id);
  PlbOwner owner = {
    .pid = (int) record->pid,
    .tid = (int) record->tid,
    .name = plb_capture_keep_text (self, record->name),
    .process = plb_stream_key (stream, record->parent),
    .start_ns = plb_clamp_time (record->start_ns),
    .end_ns = end_or_never (record->end_ns),
  };

  if (key != 0)
    g_hash_table_replace (self->owners, g_memdup2 (&key, sizeof key), g_memdup2 (&owner, sizeof owner));
}

static void
take_mapping (PlbCapture *self, PlbStream *stream, const PlbMappingRecord *record)
{
  PlbMapping mapping = {
    .life = { plb_clamp_time (record->start_ns), end_or_never (record->end_ns) },
    .address = (guint64) record->address,
    .length = (guint64) record->length,
    .start = { plb_capture_keep_image (self, record->path, record->build_id), (guint64) record->file_offset },
  };

  plb_mappings_add (self->mappings, (guint64) stream->id << 32 | (guint32) record->owner, &mapping);
}

static gboolean
has_warning (PlbCapture *self, const char *code)
{
  for (guint i = 0; i < self->warnings->len; i++)
    if (g_str_equal (g_array_index (self->warnings, PlbWarning, i).code, code))
      return TRUE;
  return FALSE;
}

static void
take_loss (PlbCapture *self, PlbStream *stream, const PlbLossRecord *record)
{
  PlbLoss loss = {
    .stream = stream,
    .track = (guint32) record->track,
    .range = { plb_clamp_time (record->start_ns), plb_clamp_time (record->end_ns) },
  };
  guint64 key = plb_stream_key (stream, record->track);
  const PlbTrackState *state = g_hash_table_lookup (self->track_states, &key);
  gboolean is_of_stacks
      = state != NULL && state->is_defined && g_str_equal (state->track.counter, PLB_SAMPLES_ID);
  /* Nobody could count these frames, and their source says why. */
  gboolean is_of_frames = state != NULL && state->is_defined && record->slices == 0
                          && g_str_equal (state->track.counter, PLB_FRAME_INTERVAL_ID);

  g_array_append_val (self->losses, loss);
  self->info.lost_points += (guint64) MAX (record->points, 0);
  self->info.lost_samples += (guint64) MAX (record->samples, 0);
  self->info.lost_lines += (guint64) MAX (record->lines, 0);

  if (record->lines > 0)
    plb_capture_keep_warning (
        self, "lines-lost", _ ("The target logged faster than its lines could be sent, so some are missing."),
        _ ("Have it log less, or send a program's output to a file: sh -c 'PROGRAM >FILE'."));
  if (record->samples > 0 && (is_of_stacks || key == 0))
    plb_capture_keep_warning (self, "samples-lost",
                              _ ("Stack samples came faster than they could be read or sent, so some are "
                                 "missing. The timeline marks where."),
                              _ ("Lower the sample rate, or find callers by frame pointers."));
  if (!is_of_stacks && !is_of_frames && !has_warning (self, "data-lost")
      && (record->lines <= 0 || record->points > 0 || record->slices > 0 || record->samples > 0))
    plb_capture_keep_warning (self, "data-lost",
                              _ ("Data came faster than it could be sent, so the device dropped some of it."),
                              _ ("Lower the rate, record fewer counters, or use a faster link."));
}

static gboolean
is_crash (gint64 signal)
{
  /* These have the same numbers on every architecture that the agent runs on. */
  return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL || signal == SIGFPE
         || signal == SIGTRAP || signal == SIGSYS;
}

static void
take_exit (PlbCapture *self, const PlbExitRecord *record)
{
  if (record->by_agent)
    return;
  if (!self->info.target_ended)
    self->info.target_end_ns = plb_clamp_time (record->time_ns);
  self->info.target_ended = TRUE;
  self->info.target_crashed |= is_crash (record->signal);
  if (record->has_status)
    self->info.exit_status = (int) CLAMP (record->status, 0, 255);
}

static void
take_record (const PlbRecord *record, void *user_data)
{
  PlbCapture *self = ((Context *) user_data)->capture;
  PlbStream *stream = ((Context *) user_data)->stream;

  switch (record->kind)
    {
    case PLB_RECORD_START:
      plb_capture_reach_time (self, stream, record->start.time_ns, record->start.time_ns);
      if (*self->info.arch == '\0')
        self->info.arch = plb_capture_keep_text (self, record->start.arch);
      break;
    case PLB_RECORD_END:
      stream->ended = TRUE;
      stream->cut_short |= record->end.reason == PLB_END_CUT_SHORT;
      if (record->end.time_ns != 0 && stream->has_time)
        plb_capture_reach_time (self, stream, record->end.time_ns, record->end.time_ns);
      break;
    case PLB_RECORD_TRACK:
      take_track (self, stream, &record->track);
      break;
    case PLB_RECORD_OWNER:
      take_owner (self, stream, &record->owner);
      break;
    case PLB_RECORD_MAPPING:
      take_mapping (self, stream, &record->mapping);
      break;
    case PLB_RECORD_WARNING:
      plb_capture_keep_warning (self, record->warning.code, keep_translated (self, record->warning.message),
                                keep_translated (self, record->warning.fix));
      break;
    case PLB_RECORD_LOSS:
      take_loss (self, stream, &record->loss);
      break;
    case PLB_RECORD_SCALING:
      plb_capture_ensure_track (self, stream, (guint32) record->scaling.track)->missed_permille
          = 1000 - (int) CLAMP (record->scaling.counted_permille, 1, 1000);
      break;
    case PLB_RECORD_EXIT:
      take_exit (self, &record->exit);
      break;
    case PLB_RECORD_NOTE:
      g_hash_table_insert (self->notes, (char *) plb_capture_keep_text (self, record->note.key),
                           (char *) plb_capture_keep_text (self, record->note.value));
      break;
    case PLB_RECORD_JOURNAL:
      {
        PlbJournalLine line
            = { record->journal.realtime_ns, plb_capture_keep_text (self, record->journal.text) };

        g_array_append_val (self->journal, line);
      }
      break;
    case PLB_RECORD_BOOKMARK:
      plb_capture_take_bookmark (self, &record->bookmark);
      break;
    case PLB_RECORD_IMAGE:
      plb_capture_take_image (self, &record->image);
      break;
    default:
      break;
    }
}

gboolean
plb_capture_take_records (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size)
{
  return plb_records_decode (data, size, take_record, &(Context){ self, stream });
}
