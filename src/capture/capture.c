#include "capture/capture-private.h"

#include <string.h>

#include "capture/keys.h"

#define FRAME_US 3000

G_DEFINE_QUARK (PlbCaptureError, plb_capture_error)
G_DEFINE_FINAL_TYPE (PlbCapture, plb_capture, G_TYPE_OBJECT)

static void
track_state_free (gpointer data)
{
  PlbTrackState *self = data;

  g_clear_pointer (&self->points, plb_points_free);
  g_clear_pointer (&self->early_series, g_array_unref);
  g_clear_pointer (&self->stacker, plb_stacker_free);
  g_clear_pointer (&self->computed, plb_computed_free);
  g_free (self);
}

static void
plb_capture_finalize (GObject *object)
{
  PlbCapture *self = PLB_CAPTURE (object);

  g_mutex_clear (&self->mutex);
  g_string_chunk_free (self->strings);
  g_hash_table_unref (self->streams);
  g_hash_table_unref (self->track_states);
  g_ptr_array_unref (self->tracks);
  g_hash_table_unref (self->owners);
  g_hash_table_unref (self->notes);
  g_array_unref (self->warnings);
  g_array_unref (self->journal);
  g_array_unref (self->losses);
  plb_mappings_free (self->mappings);
  g_hash_table_unref (self->images);
  g_ptr_array_unref (self->image_entries);
  g_hash_table_unref (self->entries_by_image);
  g_hash_table_unref (self->bookmarks);
  g_ptr_array_unref (self->computed_states);
  for (guint i = 0; i < G_N_ELEMENTS (self->shelves); i++)
    plb_tree_clear (&self->shelves[i].tree);
  plb_store_free (self->store);
  plb_buffer_clear (&self->record_copies);
  g_array_unref (self->stored_copies);
  g_array_unref (self->stored_symbols);
  g_queue_clear_full (&self->edits, plb_edit_free);
  g_mutex_clear (&self->saving_mutex);
  plb_packer_clear (&self->packer);

  G_OBJECT_CLASS (plb_capture_parent_class)->finalize (object);
}

static void
plb_capture_class_init (PlbCaptureClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_capture_finalize;
}

static void
on_unreadable (gpointer user_data)
{
  PlbCapture *self = user_data;

  self->revision += !self->needs_rereading;
  self->needs_rereading = TRUE;
  plb_capture_note_damage (self);
}

static void
plb_capture_init (PlbCapture *self)
{
  g_mutex_init (&self->mutex);
  self->info = (PlbCaptureInfo){ .format_version = PLB_FORMAT_VERSION, .arch = "", .exit_status = -1 };
  self->strings = g_string_chunk_new (4096);
  self->streams = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->track_states = g_hash_table_new_full (plb_hash_key, g_int64_equal, NULL, track_state_free);
  self->tracks = g_ptr_array_new ();
  self->owners = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, g_free);
  self->notes = g_hash_table_new (g_str_hash, g_str_equal);
  self->warnings = g_array_new (FALSE, FALSE, sizeof (PlbWarning));
  self->journal = g_array_new (FALSE, FALSE, sizeof (PlbJournalLine));
  self->losses = g_array_new (FALSE, FALSE, sizeof (PlbLoss));
  self->mappings = plb_mappings_new ();
  self->images = g_hash_table_new_full (plb_image_hash, plb_image_equal, g_free, NULL);
  self->image_entries = g_ptr_array_new_with_free_func (plb_image_entry_free);
  self->entries_by_image = g_hash_table_new (NULL, NULL);
  self->bookmarks = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  self->computed_states = g_ptr_array_new_with_free_func (track_state_free);
  self->store = plb_store_new (on_unreadable, self);
  for (guint i = 0; i < G_N_ELEMENTS (self->shelves); i++)
    plb_tree_init (&self->shelves[i].tree, self->store, PLB_PAGE_EVENTS);
  self->stored_copies = g_array_new (FALSE, FALSE, sizeof (PlbRef));
  self->stored_symbols = g_array_new (FALSE, FALSE, sizeof (PlbRef));
  g_mutex_init (&self->saving_mutex);
}

PlbCapture *
plb_capture_new (void)
{
  return g_object_new (PLB_TYPE_CAPTURE, NULL);
}

void
plb_capture_let_others_in (PlbCapture *self)
{
  /* A frame takes the lock once for each series, so give it time for all of them. */
  if (g_atomic_int_get (&self->n_waiting) > 0)
    g_usleep (FRAME_US);
}

PlbFileState
plb_capture_get_file_state (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->file;
}

const char *
plb_capture_keep_text (PlbCapture *self, const char *text)
{
  g_autofree char *repaired = g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  return g_string_chunk_insert_const (self->strings, repaired != NULL ? repaired : text);
}

PlbTrackState *
plb_capture_ensure_track (PlbCapture *self, PlbStream *stream, guint32 id)
{
  guint64 key = plb_stream_key (stream, id);
  PlbTrackState *state = g_hash_table_lookup (self->track_states, &key);

  if (state == NULL)
    {
      state = g_new0 (PlbTrackState, 1);
      state->key = key;
      state->stream = stream;
      g_hash_table_insert (self->track_states, &state->key, state);
    }
  return state;
}

void
plb_warnings_add (GArray *warnings, PlbWarning warning)
{
  /* Two agents on one device meet the same obstacles. Kept text is interned, so pointers can be compared. */
  for (guint i = 0; i < warnings->len; i++)
    if (memcmp (&g_array_index (warnings, PlbWarning, i), &warning, sizeof warning) == 0)
      return;
  g_array_append_val (warnings, warning);
}

void
plb_capture_keep_warning (PlbCapture *self, const char *code, const char *message, const char *fix)
{
  PlbWarning warning = {
    .code = plb_capture_keep_text (self, code),
    .message = plb_capture_keep_text (self, message),
    .fix = plb_capture_keep_text (self, fix),
  };

  plb_warnings_add (self->warnings, warning);
}

guint
plb_capture_get_revision (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->revision;
}

PlbCaptureInfo
plb_capture_get_info (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  PlbCaptureInfo info = self->info;
  GHashTableIter iter;
  PlbStream *stream;

  info.complete = info.started && !self->damaged;
  g_hash_table_iter_init (&iter, self->streams);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &stream))
    info.complete &= stream->ended && !stream->cut_short;

  info.duration_ns = self->end_ns - self->zero_ns;
  /* An app's other processes may outlive the one that crashed. */
  if (self->saw_crash_report)
    {
      info.target_crashed = TRUE;
      info.target_end_ns = self->crash_ns;
    }
  if (info.target_ended || info.target_crashed)
    info.target_end_ns -= self->zero_ns;
  return info;
}

const char *
plb_capture_get_note (PlbCapture *self, const char *key)
{
  PLB_CAPTURE_LOCK (self);

  return g_hash_table_lookup (self->notes, key);
}

GPtrArray *
plb_capture_dup_tracks (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return g_ptr_array_copy (self->tracks, NULL, NULL);
}

GArray *
plb_capture_dup_warnings (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *warnings = g_array_copy (self->warnings);

  plb_capture_add_image_warnings (self, warnings);
  return warnings;
}

GArray *
plb_capture_dup_journal (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return g_array_copy (self->journal);
}

static gboolean
hits (const PlbLoss *loss, const PlbTrackState *state)
{
  return loss->stream == state->stream && (loss->track == 0 || loss->track == (guint32) state->key);
}

GArray *
plb_capture_dup_losses (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (PlbRange));
  const GPtrArray *inputs = state->computed != NULL ? plb_computed_get_inputs (state->computed) : NULL;

  for (guint i = 0; i < self->losses->len; i++)
    {
      const PlbLoss *loss = &g_array_index (self->losses, PlbLoss, i);
      PlbRange range = { loss->range.start_ns - self->zero_ns, loss->range.end_ns - self->zero_ns };
      gboolean is_hit = inputs == NULL && hits (loss, state);

      for (guint k = 0; inputs != NULL && k < inputs->len; k++)
        is_hit |= hits (loss, inputs->pdata[k]);
      if (is_hit)
        g_array_append_val (ranges, range);
    }
  return ranges;
}

const PlbTrack *
plb_capture_find_track (PlbCapture *self, const char *id)
{
  PLB_CAPTURE_LOCK (self);

  for (guint i = 0; i < self->tracks->len; i++)
    if (g_str_equal (((const PlbTrack *) self->tracks->pdata[i])->id, id))
      return self->tracks->pdata[i];
  return NULL;
}

gboolean
plb_capture_get_owner (PlbCapture *self, guint64 owner, PlbOwner *out_owner)
{
  PLB_CAPTURE_LOCK (self);
  const PlbOwner *found = g_hash_table_lookup (self->owners, &owner);

  if (found == NULL)
    return FALSE;
  *out_owner = *found;
  out_owner->start_ns -= self->zero_ns;
  if (found->end_ns != G_MAXINT64)
    out_owner->end_ns -= self->zero_ns;
  return TRUE;
}

const char *
plb_capture_get_label (PlbCapture *self, const PlbTrack *track)
{
  PlbOwner owner;

  if (track->has_instance && plb_capture_get_owner (self, track->owner, &owner) && *owner.name != '\0')
    return owner.name;
  return track->label;
}

guint64
plb_capture_count (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;

  return state->points != NULL ? state->points->n_values : state->n_events;
}
