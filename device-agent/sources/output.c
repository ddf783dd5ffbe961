/* What a launched program prints, line by line. */
#include "sources/sources.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A longer line is split. */
#define LINE_MAX_SIZE 4096
/* Small enough that a flood of lines does not hold up a poll of the counters. */
#define READ_SIZE 16384
/* At the end, enough reads to empty a full pipe; a process that escaped may write for ever. */
#define LAST_READS 128
/* A prompt or a progress bar has no newline, and is shown once it has waited this long. */
#define PATIENCE_NS (500 * PLB_MS)

typedef struct
{
  char text[LINE_MAX_SIZE + 1];
  size_t size;
  int64_t time_ns;
} Line;

typedef struct
{
  PlbSinkTrack *track;
  Line lines[2];
} Output;

static bool
output_is_wanted (const PlbContext *context)
{
  return context->program != NULL;
}

static void
output_start (PlbSource *source)
{
  Output *self = source->state;
  PlbTrackRecord definition = { .kind = PLB_TRACK_LOG, .name = "log.output", .title = N_ ("Program Output") };

  definition.group = source->ops->group;
  self->track = plb_sink_add_track (source->context->sink, &definition);
  memcpy (source->fds, source->context->program->output_fds, sizeof source->fds);
}

static void
finish_line (PlbSource *source, size_t stream, bool has_newline)
{
  Output *self = source->state;
  Line *line = &self->lines[stream];
  PlbLogLine entry = {
    .time_ns = line->time_ns,
    .level = PLB_LOG_INFO,
    .pid = source->context->program->pid,
    .tag = stream == 0 ? "stdout" : "stderr",
    .text = line->text,
    .continues = !has_newline,
  };

  line->text[line->size - (has_newline && line->size > 0 && line->text[line->size - 1] == '\r')] = '\0';
  plb_track_put_line (self->track, &entry);
  line->size = 0;
}

static bool
ends_inside_character (const Line *line)
{
  for (size_t back = 1; back <= PLB_MIN (line->size, 3); back++)
    {
      uint8_t byte = line->text[line->size - back];

      if ((byte & 0xc0) != 0x80)
        return back < (byte >= 0xf0 ? 4u : byte >= 0xe0 ? 3u : byte >= 0xc0 ? 2u : 1u);
    }
  return false;
}

static bool
is_full (const Line *line)
{
  return line->size == LINE_MAX_SIZE || (line->size >= LINE_MAX_SIZE - 4 && !ends_inside_character (line));
}

/* Returns: whether there may be more */
static bool
read_stream (PlbSource *source, size_t stream, int64_t now_ns)
{
  Line *line = &((Output *) source->state)->lines[stream];
  char bytes[READ_SIZE];

  if (source->fds[stream] < 0)
    return false;

  ssize_t size = read (source->fds[stream], bytes, sizeof bytes);
  if (size == 0 || (size < 0 && errno != EAGAIN))
    source->fds[stream] = -1;

  for (ssize_t i = 0; i < size; i++)
    {
      if (bytes[i] != '\n' && is_full (line))
        finish_line (source, stream, false);
      if (line->size == 0)
        line->time_ns = now_ns;
      if (bytes[i] == '\n')
        finish_line (source, stream, true);
      else
        line->text[line->size++] = bytes[i] != '\0' ? bytes[i] : ' ';
    }
  return size > 0;
}

static void
output_read (PlbSource *source, int64_t now_ns)
{
  for (size_t stream = 0; stream < 2; stream++)
    read_stream (source, stream, now_ns);
}

static void
output_poll (PlbSource *source, int64_t now_ns)
{
  const Output *self = source->state;
  bool is_ending = source->context->is_ending;

  for (size_t stream = 0; stream < 2; stream++)
    {
      const Line *line = &self->lines[stream];

      for (int i = 0; is_ending && i < LAST_READS && read_stream (source, stream, now_ns); i++)
        continue;
      if (line->size > 0
          && (is_ending || (now_ns - line->time_ns > PATIENCE_NS && !ends_inside_character (line))))
        finish_line (source, stream, false);
    }
}

const PlbSourceOps plb_output_source = {
  .group = N_ ("Logs"),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Output),
  .is_wanted = output_is_wanted,
  .start = output_start,
  .poll = output_poll,
  .read = output_read,
};
