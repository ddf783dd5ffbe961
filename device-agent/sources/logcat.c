/* The target's lines in Android's log, from the binary output of logcat. */
#include "sources/sources.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define FIX "Check that “adb logcat” works with this device."
/* The first header has no size field; later ones add the buffer's id, and then the uid. */
#define OLDEST_HEADER_SIZE 20
#define HEADER_WITH_UID_SIZE 28
#define HEADER_MAX_SIZE 128
#define PAYLOAD_MAX_SIZE 5120
#define READ_SIZE 65536
#define PENDING_MAX_SIZE (256u << 10)

typedef struct
{
  PlbChild logcat;
  PlbSinkTrack *track;
  /* Entries wait here for the next poll, by when a process that has just started is known. */
  PlbBuffer pending;
} Logcat;

static bool
logcat_is_wanted (const PlbContext *context)
{
  /* The agent takes any other child of its own for an orphan of a launched program. */
  return context->request->logcat && context->program == NULL;
}

static void
logcat_start (PlbSource *source)
{
  /* -T 1 skips the backlog without erasing it. */
  static const char command[] = "logcat\0-B\0-T\0"
                                "1";
  Logcat *self = source->state;
  PlbTrackRecord definition = { .kind = PLB_TRACK_LOG, .name = "log.logcat", .title = N_ ("Logcat") };
  PlbProblem problem;

  if (!plb_child_hold (&self->logcat, (PlbStrings){ command, sizeof command }, (PlbStrings){ 0 }, "/",
                       &problem)
      || !plb_child_release (&self->logcat, &problem))
    {
      plb_sink_warn (source->context->sink, "logcat-failed", FIX, "The log is not collected. %s",
                     problem.message);
      return;
    }
  definition.group = source->ops->group;
  self->track = plb_sink_add_track (source->context->sink, &definition);
  source->fds[0] = self->logcat.output_fds[0];
}

static void
give_up (PlbSource *source, const char *what, const char *detail)
{
  Logcat *self = source->state;

  plb_sink_warn (source->context->sink, "logcat-failed", FIX, "The log is incomplete: logcat %s. %.*s", what,
                 (int) strcspn (detail, "\n"), detail);
  plb_child_signal (&self->logcat, SIGKILL);
  source->fds[0] = -1;
}

static bool
is_targets (const PlbContext *context, const uint8_t *header, size_t header_size)
{
  int64_t uid = context->request->uid;

  /* The uid also catches a process too brief to be seen, and the dump of a crash. */
  if (header_size >= HEADER_WITH_UID_SIZE && uid != 0 && uid != getuid ()
      && (int64_t) plb_load_le (header + 24, 4) == uid)
    return true;
  return context->family == NULL
         || plb_family_claims (context->family, (int32_t) plb_load_le (header + 4, 4));
}

/* The payload is a priority, a tag and a message, whose last NUL may be missing. */
static void
put_entry (Logcat *self, const uint8_t *header, const uint8_t *payload, size_t size, int64_t time_ns)
{
  char text[PAYLOAD_MAX_SIZE + 2];

  memcpy (text, payload, size);
  text[size] = text[size + 1] = '\0';

  char *message = text + 1 + strlen (text + 1) + 1;
  for (size_t length = strlen (message); length > 0 && message[length - 1] == '\n';)
    message[--length] = '\0';

  PlbLogLine line = {
    .time_ns = time_ns,
    .level = PLB_MAX (PLB_LOG_VERBOSE, PLB_MIN (payload[0], PLB_LOG_FATAL)),
    .pid = (int32_t) plb_load_le (header + 4, 4),
    .tid = (int32_t) plb_load_le (header + 8, 4),
    .tag = text + 1,
    .text = message,
  };
  plb_track_put_line (self->track, &line);
}

static void
put_pending (PlbSource *source, int64_t now_ns)
{
  Logcat *self = source->state;
  const PlbContext *context = source->context;
  int64_t wall_offset = plb_clock_read (CLOCK_REALTIME) - plb_now ();
  size_t at = 0;

  if (context->family != NULL)
    plb_finder_scan (context->finder, now_ns);

  while (self->pending.size - at >= OLDEST_HEADER_SIZE)
    {
      const uint8_t *header = self->pending.data + at;
      size_t size = plb_load_le (header, 2);
      size_t header_size = plb_load_le (header + 2, 2);

      header_size = header_size != 0 ? header_size : OLDEST_HEADER_SIZE;
      if (header_size < OLDEST_HEADER_SIZE || header_size > HEADER_MAX_SIZE || size > PAYLOAD_MAX_SIZE)
        {
          give_up (source, "wrote something other than log entries", "");
          at = self->pending.size;
          break;
        }
      if (self->pending.size - at < header_size + size)
        break;

      int64_t time_ns = (int64_t) plb_load_le (header + 12, 4) * PLB_SECOND
                        + (int64_t) plb_load_le (header + 16, 4) - wall_offset;
      if (size >= 2 && time_ns >= context->start_ns && is_targets (context, header, header_size))
        put_entry (self, header, header + header_size, size, PLB_MIN (time_ns, now_ns));
      at += header_size + size;
    }
  plb_buffer_consume (&self->pending, at);
}

/* Returns: whether there may be more */
static bool
read_some (PlbSource *source)
{
  Logcat *self = source->state;
  uint8_t *room = source->fds[0] >= 0 ? plb_buffer_grow (&self->pending, READ_SIZE) : NULL;

  if (room == NULL)
    return false;

  ssize_t size = read (source->fds[0], room, READ_SIZE);
  self->pending.size -= READ_SIZE - PLB_MAX (size, 0);
  if (size == 0 || (size < 0 && errno != EAGAIN))
    {
      char complaint[256] = "";

      give_up (source, "ended early",
               read (self->logcat.output_fds[1], complaint, sizeof complaint - 1) > 0 ? complaint : "");
    }
  return size > 0;
}

static void
logcat_read (PlbSource *source, int64_t now_ns)
{
  const Logcat *self = source->state;

  read_some (source);
  if (self->pending.size > PENDING_MAX_SIZE)
    put_pending (source, now_ns);
}

static void
logcat_poll (PlbSource *source, int64_t now_ns)
{
  const Logcat *self = source->state;

  while (source->context->is_ending && self->pending.size < 4 * PENDING_MAX_SIZE && read_some (source))
    continue;
  if (self->pending.size > 0)
    put_pending (source, now_ns);
}

static void
logcat_stop (PlbSource *source)
{
  Logcat *self = source->state;

  plb_child_clear (&self->logcat);
  plb_buffer_clear (&self->pending);
}

const PlbSourceOps plb_logcat_source = {
  .group = N_ ("Logs"),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Logcat),
  .is_wanted = logcat_is_wanted,
  .start = logcat_start,
  .poll = logcat_poll,
  .read = logcat_read,
  .stop = logcat_stop,
};
