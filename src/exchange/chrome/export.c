/* What describes the capture, its log, and the order of the whole. */
#include "capture/edits.h"
#include "capture/keys.h"
#include "catalog/decimal.h"
#include "exchange/chrome/export-private.h"
#include "exchange/walk/facts.h"

static void
put_text_if_any (PlbChromeExport *self, const char *key, const char *text)
{
  if (text != NULL && *text != '\0')
    plb_json_put_text (self->out, key, text);
}

static void
write_header (PlbChromeExport *self)
{
  PlbCaptureInfo info = plb_capture_get_info (self->capture);
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (self->capture);
  const char *origin = plb_capture_get_note (self->capture, PLB_NOTE_TIME_ORIGIN);
  gint64 origin_ns = 0;

  if (origin != NULL)
    plb_parse_scaled (origin, 9, &origin_ns);
  plb_chrome_begin_metadata (self, "plumbline", 0, NULL);
  plb_json_put_integer (self->out, "version", PLB_CHROME_VERSION);
  plb_json_put_integer (self->out, "origin_ns", ABS (origin_ns) < PLB_BUILDER_MAX_NS / 2 ? origin_ns : 0);
  plb_json_put_integer (self->out, "start_ns", CLAMP (self->range.start_ns, 0, self->end_ns));
  plb_json_put_integer (self->out, "end_ns", self->end_ns);
  put_text_if_any (self, "arch", info.arch);
  plb_json_put (self->out, "incomplete", info.complete ? "false" : "true");
  plb_chrome_end_event (self);

  for (const char *const *key = plb_carried_notes; *key != NULL; key++)
    if (plb_capture_get_note (self->capture, *key) != NULL)
      {
        plb_chrome_begin_metadata (self, "plumbline_note", 0, NULL);
        plb_json_put_text (self->out, "key", *key);
        plb_json_put_text (self->out, "value", plb_capture_get_note (self->capture, *key));
        plb_chrome_end_event (self);
      }
  for (guint i = 0; i < warnings->len; i++)
    {
      const PlbWarning *warning = &g_array_index (warnings, PlbWarning, i);

      plb_chrome_begin_metadata (self, "plumbline_warning", 0, NULL);
      plb_json_put_text (self->out, "code", warning->code);
      plb_json_put_text (self->out, "message", warning->message);
      plb_json_put_text (self->out, "fix", warning->fix);
      plb_chrome_end_event (self);
    }
}

static void
write_owner (PlbChromeExport *self, guint64 id)
{
  PlbOwner owner;

  if (!plb_capture_get_owner (self->capture, id, &owner))
    return;

  gboolean is_thread = owner.tid != 0 || owner.process != 0;
  guint number = g_hash_table_size (self->owner_numbers) + 1;

  g_hash_table_insert (self->owner_numbers, g_memdup2 (&id, sizeof id), GUINT_TO_POINTER (number));
  plb_chrome_begin_metadata (self, "plumbline_owner", 0, NULL);
  plb_json_put_integer (self->out, "pid", owner.pid);
  if (is_thread)
    plb_json_put_integer (self->out, "tid", owner.tid);
  put_text_if_any (self, "name", owner.name);
  if (owner.end_ns != G_MAXINT64)
    plb_json_put_integer (self->out, "end_ns", owner.end_ns);
  plb_chrome_end_event (self);
  if (*owner.name != '\0')
    plb_chrome_write_name (self, is_thread ? "thread_name" : "process_name", plb_chrome_place_owner (&owner),
                           owner.name);
}

static void
write_track (PlbChromeExport *self, const PlbTrack *track)
{
  static const char *const kinds[] = PLB_CHROME_KINDS;

  /* A derived counter comes back from its definition, which is a note. */
  if (track->expression != NULL || track->kind >= G_N_ELEMENTS (kinds))
    return;
  plb_chrome_begin_metadata (self, "plumbline_track", 0, NULL);
  plb_json_put_text (self->out, "id", track->counter);
  if (track->has_instance)
    plb_json_put_integer (self->out, "instance", track->instance);
  plb_json_put_text (self->out, "kind", kinds[track->kind]);
  plb_chrome_put_number (self, "parent", self->track_numbers, track->parent);
  plb_chrome_put_owner (self, track->owner);
  put_text_if_any (self, "label", track->label);
  put_text_if_any (self, "title", track->title);
  put_text_if_any (self, "description", track->description);
  put_text_if_any (self, "group", track->group);
  put_text_if_any (self, "unit", track->unit);
  if (track->period_ns != 0)
    plb_json_put_integer (self->out, "period_ns", track->period_ns);
  plb_chrome_end_event (self);
  g_hash_table_insert (self->track_numbers, (gpointer) track,
                       GUINT_TO_POINTER (g_hash_table_size (self->track_numbers) + 1));
}

/* A capture tells what was lost in all, so the first loss bears that, if the export is of everything. */
static void
write_losses (PlbChromeExport *self)
{
  PlbCaptureInfo info = plb_capture_get_info (self->capture);
  gboolean has_counts = self->range.start_ns <= 0 && self->end_ns == info.duration_ns;

  for (guint i = 0; i < self->tracks->len && self->error == NULL; i++)
    {
      const PlbTrack *track = self->tracks->pdata[i];
      g_autoptr (GArray) losses = plb_capture_dup_losses (self->capture, track);

      for (guint k = 0; k < losses->len && track->expression == NULL; k++)
        {
          PlbRange loss = g_array_index (losses, PlbRange, k);

          if (loss.end_ns < self->range.start_ns || loss.start_ns >= self->range.end_ns)
            continue;
          plb_chrome_begin_metadata (self, "plumbline_loss", 0, track);
          plb_json_put_integer (self->out, "start_ns", MAX (loss.start_ns, self->range.start_ns));
          plb_json_put_integer (self->out, "end_ns", MIN (loss.end_ns, self->range.end_ns));
          if (has_counts)
            {
              plb_json_put_integer (self->out, "points", (gint64) info.lost_points);
              plb_json_put_integer (self->out, "samples", (gint64) info.lost_samples);
              plb_json_put_integer (self->out, "lines", (gint64) info.lost_lines);
            }
          has_counts = FALSE;
          plb_chrome_end_event (self);
        }
    }
}

static void
write_bookmarks (PlbChromeExport *self)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (self->capture);

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);

      if (bookmark->time_ns < self->range.start_ns || bookmark->time_ns >= self->range.end_ns)
        continue;
      plb_chrome_begin_event (self, "I", "bookmark", bookmark->name, plb_chrome_place_track (self, NULL),
                              bookmark->time_ns);
      plb_json_put_text (self->out, "s", "g");
      plb_json_put (self->out, "args", "{}");
      plb_chrome_begin_own (self, NULL);
      /* The others come back with the losses that they mark. */
      if (bookmark->id != 0)
        plb_json_put (self->out, "bookmark", "true");
      plb_chrome_end_event (self);
    }
}

static gboolean
write_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  static const char *const levels[] = { "verbose", "debug", "info", "warning", "error", "fatal" };
  PlbChromeExport *self = user_data;
  PlbLogLevel level = CLAMP (line->level, PLB_LOG_VERBOSE, PLB_LOG_FATAL);

  plb_chrome_begin_event (self, "I", "log", line->text, plb_chrome_place_track (self, track), line->time_ns);
  plb_json_put_text (self->out, "s", "t");
  plb_json_open (self->out, "args", '{');
  plb_json_put_text (self->out, "level", levels[level - PLB_LOG_VERBOSE]);
  plb_json_put_text (self->out, "tag", line->tag);
  plb_json_put_integer (self->out, "pid", line->pid);
  plb_json_put_integer (self->out, "tid", line->tid);
  g_string_append_c (self->out, '}');
  plb_chrome_begin_own (self, track);
  plb_json_put_integer (self->out, "level", level);
  if (line->continues)
    plb_json_put (self->out, "continues", "true");
  self->n_done++;
  return plb_chrome_end_event (self);
}

static void
write_all (PlbChromeExport *self)
{
  g_autoptr (GArray) owners = plb_walk_dup_owners (self->capture);
  PlbOwner owner;

  g_string_append (self->out, "{\"traceEvents\":[");
  write_header (self);
  for (guint i = 0; i < owners->len; i++)
    {
      /* An imported capture may have made-up ids of its own. */
      if (plb_capture_get_owner (self->capture, g_array_index (owners, guint64, i), &owner)
          && MAX (owner.pid, owner.tid) < PLB_FIRST_MADE_UP_ID / 2 * 3)
        self->next_made_up_id = MAX (self->next_made_up_id, MAX (owner.pid, owner.tid) + 1);
      write_owner (self, g_array_index (owners, guint64, i));
    }
  for (guint i = 0; i < self->tracks->len; i++)
    {
      write_track (self, self->tracks->pdata[i]);
      self->n_to_do += plb_capture_count (self->capture, self->tracks->pdata[i]);
    }
  write_losses (self);
  write_bookmarks (self);

  for (guint i = 0; i < self->tracks->len && self->error == NULL; i++)
    if (plb_track_is_counter (self->tracks->pdata[i]))
      plb_chrome_write_counter (self, self->tracks->pdata[i]);
  if (self->error == NULL)
    plb_chrome_write_slices (self);
  if (self->error == NULL)
    plb_chrome_write_samples (self);

  g_autoptr (GError) error = NULL;
  if (self->error == NULL)
    plb_walk_log (self->capture, self->range, write_line, self, self->request->cancellable, &error);
  plb_chrome_keep_error (self, &error);
  g_string_append (self->out, "\n]}\n");
  plb_chrome_flush (self);
}

gboolean
plb_chrome_json_export (const PlbExport *export, GError **error)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (export->capture);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GHashTable) owner_numbers = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  g_autoptr (GHashTable) track_numbers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) group_pids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) tids = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) taken_threads = g_hash_table_new (plb_hash_key, g_int64_equal);
  PlbChromeExport self = {
    export,
    export->capture,
    export->range,
    MIN (export->range.end_ns, plb_capture_get_info (export->capture).duration_ns),
    tracks,
    out,
    .owner_numbers = owner_numbers,
    .track_numbers = track_numbers,
    .group_pids = group_pids,
    .tids = tids,
    .taken_threads = taken_threads,
    .next_made_up_id = PLB_FIRST_MADE_UP_ID,
  };

  write_all (&self);
  if (self.error == NULL)
    return TRUE;
  g_propagate_error (error, self.error);
  return FALSE;
}
