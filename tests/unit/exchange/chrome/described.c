#include "described.h"

#include "capture/edits.h"
#include "exchange/walk/walk.h"

#define I64 "%" G_GINT64_FORMAT

typedef struct
{
  PlbCapture *capture;
  gint64 zero_ns;
  gboolean is_detailed;
  GString *text;
  GPtrArray *lines;
  const PlbTrack *track;
} Description;

static gboolean
add_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Description *self = user_data;
  GString *line = g_string_new (NULL);
  PlbOwner owner = { .name = "" };

  plb_capture_get_owner (self->capture, sample->owner, &owner);
  g_string_append_printf (line, "%d@" I64 "*" I64, owner.tid, sample->time_ns - self->zero_ns,
                          (gint64) sample->weight);
  if (self->is_detailed)
    g_string_append_printf (line, " %d %s %s %d", owner.pid, owner.name, sample->event, sample->core);
  for (guint i = 0; i < sample->n_frames; i++)
    {
      const PlbWalkFrame *frame = sample->frames[i];

      g_string_append_printf (line, "%c%s", i > 0 ? ';' : ' ', frame->function);
      if (self->is_detailed && frame->place.image != NULL
          && !g_str_equal (frame->place.image->path, PLB_IMAGE_NAMES))
        g_string_append_printf (line, "(%s %s:%u)", frame->place.image->path, frame->file, frame->line);
      else if (self->is_detailed && frame->place.image == NULL && g_str_equal (frame->function, "[unknown]"))
        g_string_append (line, "(no image)");
    }
  g_ptr_array_add (self->lines, g_string_free (line, FALSE));
  return TRUE;
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

char *
describe_samples (PlbCapture *capture, PlbRange range, gboolean is_detailed)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  Description self = { capture, MAX (range.start_ns, 0), is_detailed, .lines = lines };

  g_assert_true (plb_walk_samples (capture, range, NULL, add_sample, &self, NULL, NULL));
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (GStrv) lines->pdata);
}

char *
describe_flows (const Imported *imported, const char *track)
{
  g_autoptr (GArray) slices
      = plb_capture_dup_slices (imported->capture, plb_capture_find_track (imported->capture, track));
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < slices->len; i++)
    {
      const PlbSlice *slice = &g_array_index (slices, PlbSlice, i);

      g_string_append_printf (text, "%s%s", i > 0 ? " " : "", slice->name);
      for (gsize k = 0; k < slice->n_flows; k++)
        g_string_append_printf (text, "#" I64, (gint64) slice->flows[k]);
    }
  return g_string_free (text, FALSE);
}

static gboolean
add_slice (const PlbSlice *slice, gpointer user_data)
{
  Description *self = user_data;

  g_string_append_printf (self->text, "  %s " I64 "+" I64 " %d", slice->name, slice->time_ns - self->zero_ns,
                          slice->duration_ns, slice->phase);
  for (const PlbArgument *at = slice->arguments; at != NULL && at < slice->arguments + slice->n_arguments;
       at++)
    if (at->type == PLB_ARGUMENT_INT)
      g_string_append_printf (self->text, " %s=" I64, at->name, at->integer);
    else if (at->type == PLB_ARGUMENT_DOUBLE)
      g_string_append_printf (self->text, " %s=%a", at->name, at->real);
    else
      g_string_append_printf (self->text, " %s='%s'", at->name, at->string);
  for (gsize i = 0; i < slice->n_flows; i++)
    g_string_append_printf (self->text, " #" I64, (gint64) slice->flows[i]);
  imported_describe_stack (self->capture, self->track, slice, self->text);
  g_string_append_c (self->text, '\n');
  return TRUE;
}

static gboolean
add_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  Description *self = user_data;

  g_string_append_printf (self->text, "%s " I64 " %d %d %d %s %s %d\n", track->id,
                          line->time_ns - self->zero_ns, line->level, line->pid, line->tid, line->tag,
                          line->text, line->continues);
  return TRUE;
}

char *
describe_events (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (capture, range, NULL, NULL);
  g_autofree char *samples = describe_samples (capture, range, TRUE);
  Description self = { capture, MAX (range.start_ns, 0), .text = g_string_new (NULL) };

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = self.track = tracks->pdata[i];
      PlbOwner owner = { .name = "" };

      plb_capture_get_owner (capture, track->owner, &owner);
      /* A builder puts an owner's track that has no group in its process's. */
      g_string_append_printf (self.text, "%s %d %s|%s|%s|%s|%s|%s " I64 " %d %d %s\n", track->id, track->kind,
                              track->parent != NULL ? track->parent->id : "", track->label, track->title,
                              track->description, track->owner == 0 ? track->group : "", track->unit,
                              track->period_ns, owner.pid, owner.tid, owner.name);
      if (track->kind == PLB_TRACK_SLICES)
        g_assert_true (plb_walk_slices (walk, track, add_slice, &self, NULL));
    }
  g_assert_true (plb_walk_log (capture, range, add_line, &self, NULL, NULL));
  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *mark = &g_array_index (bookmarks, PlbBookmark, i);

      if (mark->id != 0 && mark->time_ns >= range.start_ns && mark->time_ns < range.end_ns)
        g_string_append_printf (self.text, "%s " I64 "\n", mark->name, mark->time_ns - self.zero_ns);
    }
  return g_string_free (g_string_append (self.text, samples), FALSE);
}
