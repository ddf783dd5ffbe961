#include "config.h"

#include "analysis/frame-sources.h"

#include <glib/gi18n.h>

#include "analysis/slice-walk.h"
#include "analysis/tracks.h"
#include "format/frames.h"

#define TIMELINE_ID "frame.actual"
/* The kernel's name for a thread is the end of a longer one. */
#define THREAD_NAME_LENGTH 15
/* A stream with under this part of the busiest one's frames, as of a splash screen, is passed over. */
#define LEAST_SHARE 4
#define PREFERRED_KEY "plb-preferred-frames"

static const struct
{
  const char *name;
  const char *title;
} sources[] = {
  [PLB_FRAMES_MARKS] = { "annotation", N_ ("Frame marks") },
  [PLB_FRAMES_SURFACEFLINGER] = { "surfaceflinger", N_ ("SurfaceFlinger") },
  [PLB_FRAMES_VULKAN] = { "vulkan", N_ ("Vulkan presents") },
  [PLB_FRAMES_OTHER] = { "other", N_ ("Presents") },
  [PLB_FRAMES_TIMELINE] = { "frame-timeline", N_ ("Frame timeline") },
  [PLB_FRAMES_GFXINFO] = { "gfxinfo", N_ ("gfxinfo") },
  [PLB_FRAMES_DISPLAY] = { "display", N_ ("The display's frame timeline") },
};

gboolean
plb_frame_source_judges (PlbFrameSource source)
{
  return source >= PLB_FRAMES_TIMELINE;
}

const char *
plb_frame_source_get_title (PlbFrameSource source)
{
  return _ (sources[source].title);
}

static void
take_number (const PlbRun *run, gpointer number)
{
  *(guint64 *) number = run->number;
}

static PlbFrameSource
read_source (PlbCapture *capture, const PlbTrack *track, gboolean is_timeline)
{
  gint64 start_ns = plb_capture_get_span (capture, track).start_ns;
  guint64 number = G_MAXUINT64;

  plb_slices_walk (capture, track, (PlbRange){ start_ns, start_ns + 1 }, take_number, &number, NULL);
  if (number == G_MAXUINT64)
    return PLB_FRAMES_NONE;

  g_autofree char *text = plb_slice_dup_text (capture, number, is_timeline ? "layer" : PLB_FRAME_SOURCE);

  if (is_timeline)
    return text != NULL ? PLB_FRAMES_TIMELINE : PLB_FRAMES_DISPLAY;
  for (PlbFrameSource source = 0; source < PLB_FRAMES_NONE; source++)
    if (g_strcmp0 (text, sources[source].name) == 0)
      return source;
  return PLB_FRAMES_OTHER;
}

PlbFrameSource
plb_track_get_frame_source (PlbCapture *capture, const PlbTrack *track)
{
  /* A process whose number was used before has "~2" in its tracks' ids. */
  gboolean is_timeline = g_str_has_prefix (track->counter, TIMELINE_ID);

  if (track->kind != PLB_TRACK_SLICES
      || !(is_timeline || g_str_has_prefix (track->counter, PLB_FRAME_INTERVAL_ID)))
    return PLB_FRAMES_NONE;
  return read_source (capture, track, is_timeline);
}

/* A system trace has the frames of every process. */
static gboolean
is_of_another (PlbCapture *capture, const PlbTrack *track)
{
  const char *target = plb_capture_get_note (capture, PLB_NOTE_TARGET_NAME);
  PlbOwner owner;

  if (target == NULL || !g_str_has_prefix (track->counter, TIMELINE_ID)
      || !plb_capture_get_owner (capture, track->owner, &owner))
    return FALSE;

  g_autofree char *name = g_strndup (owner.name, strcspn (owner.name, ":"));

  return !g_str_equal (name, target)
         && !(strlen (name) == THREAD_NAME_LENGTH && g_str_has_suffix (target, name));
}

typedef struct
{
  const PlbTrack *track;
  PlbFrameSource source;
  guint64 count;
} Stream;

static Stream
choose (PlbCapture *capture, const GPtrArray *tracks, gboolean of_others)
{
  g_autoptr (GArray) streams = g_array_new (FALSE, FALSE, sizeof (Stream));
  Stream best = { NULL, PLB_FRAMES_NONE };
  guint64 most = 0;

  for (guint i = 0; i < tracks->len; i++)
    {
      Stream stream = { tracks->pdata[i] };

      if (is_of_another (capture, stream.track) != of_others
          || (stream.source = plb_track_get_frame_source (capture, stream.track)) == PLB_FRAMES_NONE)
        continue;
      stream.count = plb_capture_count (capture, stream.track);
      most = stream.source != PLB_FRAMES_DISPLAY ? MAX (most, stream.count) : most;
      g_array_append_val (streams, stream);
    }

  for (guint i = 0; i < streams->len; i++)
    {
      Stream stream = g_array_index (streams, Stream, i);

      if (stream.count * LEAST_SHARE >= most
          && (stream.source != best.source ? stream.source < best.source : stream.count > best.count))
        best = stream;
    }
  return best;
}

const PlbTrack *
plb_frames_choose_track (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  const PlbTrack *own = g_object_get_data (G_OBJECT (capture), PREFERRED_KEY);

  if (own == NULL)
    own = choose (capture, tracks, FALSE).track;

  /* In a recording of an app, those of the status bar would pass for its own. */
  return own != NULL || !plb_capture_is_import (capture) ? own : choose (capture, tracks, TRUE).track;
}

gboolean
plb_frames_prefer_track (PlbCapture *capture, const char *id, GError **error)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GString) others = g_string_new (NULL);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (plb_track_get_frame_source (capture, track) == PLB_FRAMES_NONE)
        continue;
      if (g_str_equal (track->id, id))
        {
          g_object_set_data (G_OBJECT (capture), PREFERRED_KEY, (gpointer) track);
          return TRUE;
        }

      g_autofree char *name = plb_track_dup_instance_name (capture, track);
      g_string_append_printf (others, "\n  %s  %s", track->id, name);
    }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("No track “%s” holds frames. These do:%s"), id,
               others->len > 0 ? others->str : _ (" none."));
  return FALSE;
}
