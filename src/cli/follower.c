#include "cli/follower.h"

#include <stdio.h>

#include "analysis/derived.h"
#include "catalog/units.h"
#include "cli/cli.h"

struct PlbFollower
{
  PlbCapture *capture;
  gboolean live;
  guint n_warnings;
  guint64 n_lines;
  GArray *printed_ns; /* gint64 for each track: up to when */
};

PlbFollower *
plb_follower_new (PlbCapture *capture, gboolean live)
{
  PlbFollower *self = g_new0 (PlbFollower, 1);

  self->capture = g_object_ref (capture);
  self->live = live;
  self->printed_ns = g_array_new (FALSE, TRUE, sizeof (gint64));
  return self;
}

void
plb_follower_free (PlbFollower *self)
{
  g_object_unref (self->capture);
  g_array_unref (self->printed_ns);
  g_free (self);
}

static void
print_output (PlbFollower *self)
{
  g_autoptr (GArray) lines = plb_capture_dup_log (self->capture, self->n_lines);
  gboolean is_program = plb_capture_find_track (self->capture, "log.output") != NULL;

  for (guint i = 0; is_program && i < lines->len; i++)
    {
      const PlbLogLine *line = &g_array_index (lines, PlbLogLine, i);
      gboolean to_stdout = !self->live && g_str_equal (line->tag, "stdout");

      if (!to_stdout)
        fflush (stdout);
      fprintf (to_stdout ? stdout : stderr, line->continues ? "%s" : "%s\n", line->text);
    }
  self->n_lines += lines->len;
}

static void
print_values (PlbFollower *self)
{
  plb_derived_sync (self->capture);

  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (self->capture);

  g_array_set_size (self->printed_ns, tracks->len);
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      gint64 *printed_ns = &g_array_index (self->printed_ns, gint64, i);
      gint64 end_ns = plb_capture_get_span (self->capture, track).end_ns;
      PlbStats stats = plb_capture_measure (self->capture, track, *printed_ns, end_ns);

      if (stats.covered_ns == 0)
        continue;

      g_autofree char *id = plb_cli_defuse (track->id, FALSE);
      g_autofree char *value
          = plb_format_value (track->unit, track->kind == PLB_TRACK_ACCUMULATING, stats.mean);
      printf ("%9.3f s  %-28s %s\n", (double) end_ns / 1e9, id, value);
      *printed_ns = end_ns;
    }
}

gboolean
plb_follower_catch_up (PlbFollower *self)
{
  self->n_warnings = plb_cli_tell_warnings (self->capture, self->n_warnings);
  print_output (self);
  if (self->live)
    print_values (self);

  /* The result is the file, so losing these lines is no failure. */
  gboolean is_heard = fflush (stdout) == 0 && !ferror (stdout);
  clearerr (stdout);
  return is_heard || !self->live;
}
