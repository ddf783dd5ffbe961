/* An Android app's frames, from dumpsys. Elsewhere it is idle: there they come from inside the program. */
#include "sources/sources.h"

#include "core/files.h"
#include "format/frames.h"
#include "sources/frames/watcher.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DUMPSYS "/system/bin/dumpsys"
/* The streams inside the program count from 0, in an agent that this one knows nothing of. */
#define FIRST_INSTANCE 1000

static const PlbCounterInfo counters[] = {
  { PLB_FRAME_TIMES_ID, PLB_TRACK_SLICES, "", N_ ("Frame Times"),
    N_ ("The time from each present to the next: of an Android app, from the system; of a program, from its "
        "Vulkan presents or frame marks. To explain a slow frame, select it and look at the counters."),
    .has_own_tracks = true },
};

typedef struct
{
  PlbSinkTrack *track;
  PlbLossRecord held_back; /* while the link was behind */
} Stream;

typedef struct
{
  Stream streams[PLB_MAX_FRAME_STREAMS];
  char obstacle[PLB_LAYER_NAME_SIZE];
  int64_t end_ns; /* 0 while recording */
} Frames;

/* An app's process is named PACKAGE or PACKAGE:suffix. Returns: (nullable): valid until a file is read */
static const char *
find_package (const PlbContext *context)
{
  const PlbRequestRecord *request = context->request;

  if (request->target != PLB_TARGET_PROCESS)
    return request->target == PLB_TARGET_PACKAGE ? request->package : NULL;

  char *name = plb_file_take (plb_file_open (context->root, "/proc/%d/cmdline", (int) request->pid), NULL);

  if (name == NULL || strchr (name, '/') != NULL || strchr (name, '.') == NULL || name[0] == '-')
    return NULL;
  name[strcspn (name, ":")] = '\0';
  return name;
}

static void
note_obstacle (PlbSource *source, const char *text)
{
  Frames *self = source->state;

  if (strcmp (text, self->obstacle) == 0)
    return;
  snprintf (self->obstacle, sizeof self->obstacle, "%s", text);
  plb_sink_record (source->context->sink,
                   &(PlbRecord){ .kind = PLB_RECORD_NOTE, .note = { PLB_NOTE_FRAMES_OBSTACLE, text } });
}

static void
frames_start (PlbSource *source)
{
  const char *found = find_package (source->context);
  char dumpsys[PATH_MAX];
  char package[256];

  snprintf (dumpsys, sizeof dumpsys, "%s" DUMPSYS, source->context->root);
  if (found == NULL || access (dumpsys, F_OK) != 0)
    return;

  snprintf (package, sizeof package, "%s", found);
  if ((source->fds[0] = plb_watcher_start (dumpsys, package)) < 0)
    note_obstacle (source, "No process could be made to run dumpsys.");
}

static void
add_stream (PlbSource *source, Stream *stream, const PlbFrameNews *news)
{
  PlbTrackRecord definition = plb_source_describe (source, 0);

  definition.name = PLB_FRAME_INTERVAL_ID;
  definition.title = N_ ("Frames");
  definition.has_instance = true;
  definition.instance = FIRST_INSTANCE + (int64_t) news->stream;
  definition.label = news->text;
  stream->track = plb_sink_add_track (source->context->sink, &definition);
}

static void
put_loss (PlbSource *source, const Stream *stream, PlbLossRecord loss)
{
  loss.track = plb_track_get_id (stream->track);
  plb_sink_record (source->context->sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = loss });
}

static void
end_holding_back (PlbSource *source, Stream *stream)
{
  if (stream->held_back.slices > 0)
    put_loss (source, stream, stream->held_back);
  stream->held_back.slices = 0;
}

static void
put_frame (PlbSource *source, Stream *stream, const PlbFrameNews *news)
{
  PlbArgument arguments[3] = {
    { PLB_FRAME_SOURCE, PLB_ARGUMENT_STRING, .string = news->is_gfxinfo ? "gfxinfo" : "surfaceflinger" },
  };
  PlbSlice slice = {
    .time_ns = news->start_ns,
    .duration_ns = news->end_ns - news->start_ns,
    .name = news->kind == PLB_FRAME_MISSED ? PLB_FRAME_JANKY_NAME : "Frame",
    .arguments = arguments,
    .n_arguments = 1,
  };

  if (plb_sink_is_crowded (source->context->sink))
    {
      if (stream->held_back.slices++ == 0)
        stream->held_back.start_ns = news->start_ns;
      stream->held_back.end_ns = news->end_ns;
      return;
    }

  if (news->budget_ns > 0)
    arguments[slice.n_arguments++] = (PlbArgument){ PLB_FRAME_BUDGET, .integer = news->budget_ns };
  if (news->work_ns > 0)
    arguments[slice.n_arguments++] = (PlbArgument){ "work_ns", .integer = news->work_ns };
  end_holding_back (source, stream);
  plb_track_put_slice (stream->track, &slice);
}

static void
take_news (PlbSource *source, const PlbFrameNews *news)
{
  Frames *self = source->state;
  Stream *stream = &self->streams[news->stream];
  int64_t start_ns = source->context->start_ns;
  int64_t end_ns = self->end_ns != 0 ? self->end_ns : INT64_MAX;

  if (news->kind == PLB_FRAME_OBSTACLE)
    note_obstacle (source, news->text);
  else if (news->kind == PLB_FRAME_STREAM)
    add_stream (source, stream, news);
  else if (news->kind != PLB_FRAME_LOST && news->start_ns >= start_ns && news->end_ns <= end_ns)
    put_frame (source, stream, news);
  else if (news->kind == PLB_FRAME_LOST && news->end_ns > start_ns && news->start_ns < end_ns)
    {
      put_loss (source, stream,
                (PlbLossRecord){ PLB_MAX (news->start_ns, start_ns), PLB_MIN (news->end_ns, end_ns) });
      plb_sink_warn (source->context->sink, "frames-lost", "Lighten the device's load, or record less.",
                     "Some frames are missing, where the timeline is hatched: Android keeps only the last "
                     "120 or so, and dumpsys answered too late.");
    }
}

static void
frames_read (PlbSource *source, int64_t now_ns)
{
  PlbFrameNews news;
  ssize_t size;

  while ((size = recv (source->fds[0], &news, sizeof news, MSG_DONTWAIT)) == sizeof news)
    take_news (source, &news);
  if (size >= 0 || errno != EAGAIN)
    plb_close (&source->fds[0]);
}

/* The end has two polls. The watcher takes its last look between them, so that does not lengthen the capture.
 */
static void
frames_poll (PlbSource *source, int64_t now_ns)
{
  Frames *self = source->state;

  if (!source->context->is_ending)
    return;
  if (self->end_ns == 0)
    {
      self->end_ns = now_ns;
      shutdown (source->fds[0], SHUT_WR);
      return;
    }

  while (source->fds[0] >= 0
         && poll (&(struct pollfd){ source->fds[0], POLLIN, 0 }, 1, 2 * PLB_WATCHER_GRACE_NS / PLB_MS) > 0)
    frames_read (source, now_ns);
  for (size_t i = 0; i < PLB_COUNT (self->streams); i++)
    end_holding_back (source, &self->streams[i]);
}

static void
frames_stop (PlbSource *source)
{
  plb_close (&source->fds[0]);
}

const PlbSourceOps plb_frames_source = {
  .group = N_ ("Frames"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = PLB_SECOND,
  .state_size = sizeof (Frames),
  .start = frames_start,
  .poll = frames_poll,
  .read = frames_read,
  .stop = frames_stop,
};
