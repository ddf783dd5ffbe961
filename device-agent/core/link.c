#include "core/link.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define PIPE_SIZE (1 << 20)
#define REQUEST_PATIENCE_NS (60 * PLB_SECOND)
/* How long the last chunks wait for a host that takes nothing: one that may be alive, and one that is not. */
#define DRAIN_PATIENCE_NS (10 * PLB_SECOND)
#define LOST_PATIENCE_NS (500 * PLB_MS)
/* A request holds a command line and an environment, which the kernel limits to about this. */
#define MESSAGE_MAX_SIZE (2u << 20)

void
plb_link_init (PlbLink *self, int in_fd, int out_fd)
{
  *self = (PlbLink){ .in_fd = in_fd, .out_fd = out_fd, .heard_ns = plb_now () };
  fcntl (in_fd, F_SETFL, fcntl (in_fd, F_GETFL) | O_NONBLOCK);
  fcntl (out_fd, F_SETFL, fcntl (out_fd, F_GETFL) | O_NONBLOCK);
  /* Room for a burst. Whichever of the two does not apply fails harmlessly. */
  fcntl (out_fd, F_SETPIPE_SZ, PIPE_SIZE);
  setsockopt (out_fd, SOL_SOCKET, SO_SNDBUF, &(int){ PIPE_SIZE }, sizeof (int));
  plb_file_header_write (&self->queue);
}

void
plb_link_clear (PlbLink *self)
{
  plb_buffer_clear (&self->input);
  plb_buffer_clear (&self->request_payload);
  plb_buffer_clear (&self->queue);
}

static void
on_message (const PlbRecord *record, void *user_data)
{
  PlbLink *self = user_data;

  if (record->kind == PLB_RECORD_STOP)
    self->stop_asked = true;
  else if (record->kind == PLB_RECORD_REQUEST && !self->has_request)
    {
      self->request = record->request;
      self->has_request = true;
    }
}

static bool
take_chunk (PlbLink *self, const PlbChunk *chunk)
{
  const uint8_t *payload = chunk->payload;

  if (chunk->type != PLB_CHUNK_RECORDS || chunk->codec != PLB_CODEC_NONE)
    return (chunk->flags & PLB_CHUNK_MUST_UNDERSTAND) == 0;

  /* The request's strings point into its payload. */
  if (!self->has_request)
    {
      plb_buffer_reset (&self->request_payload);
      plb_buffer_put (&self->request_payload, payload, chunk->size);
      if (self->request_payload.failed)
        return false;
      payload = self->request_payload.data;
    }
  return plb_records_decode (payload, chunk->size, on_message, self);
}

static void
receive (PlbLink *self)
{
  uint8_t bytes[4096];
  ssize_t got = read (self->in_fd, bytes, sizeof bytes);

  if (got <= 0)
    {
      self->input_closed = got == 0 || (errno != EAGAIN && errno != EINTR);
      return;
    }
  self->heard_ns = plb_now ();
  plb_buffer_put (&self->input, bytes, got);

  while (self->input.size > 0 && !self->input_closed)
    {
      PlbChunk chunk;
      PlbParseResult result = plb_chunk_parse (self->input.data, self->input.size, &chunk);

      if (result == PLB_PARSE_SHORT && self->input.size < MESSAGE_MAX_SIZE)
        break;
      if (result == PLB_PARSE_OK && take_chunk (self, &chunk))
        plb_buffer_consume (&self->input, PLB_CHUNK_HEADER_SIZE + chunk.size);
      else
        self->input_closed = true;
    }
}

bool
plb_link_await_request (PlbLink *self)
{
  struct pollfd input = { .fd = self->in_fd, .events = POLLIN };

  while (!self->has_request && !self->input_closed && poll (&input, 1, REQUEST_PATIENCE_NS / PLB_MS) != 0)
    receive (self);
  return self->has_request;
}

void
plb_link_send (PlbLink *self, PlbChunkType type, const PlbBuffer *payload, int64_t start_ns, int64_t end_ns)
{
  PlbChunk chunk = {
    .type = type,
    .flags = PLB_CHUNK_MUST_UNDERSTAND,
    .stream = (uint32_t) self->request.stream,
    .sequence = self->sequence++,
    .size = (uint32_t) payload->size,
    .start_ns = start_ns,
    .end_ns = end_ns,
    .payload = payload->data,
  };

  plb_chunk_write (&self->queue, &chunk);
  /* Out of memory: better a stream that stops than one with a piece missing. */
  if (payload->failed || self->queue.failed)
    self->output_closed = true;
}

void
plb_link_send_record (PlbLink *self, const PlbRecord *record)
{
  plb_record_write_chunk (&self->queue, (uint32_t) self->request.stream, self->sequence++, record);
}

size_t
plb_link_get_backlog (const PlbLink *self)
{
  return self->queue.size;
}

void
plb_link_write (PlbLink *self)
{
  if (self->queue.size == 0 || self->output_closed)
    return;

  ssize_t written = write (self->out_fd, self->queue.data, self->queue.size);
  if (written >= 0)
    plb_buffer_consume (&self->queue, written);
  else if (errno != EAGAIN && errno != EINTR)
    self->output_closed = true;
}

void
plb_link_prepare (const PlbLink *self, struct pollfd *fds)
{
  bool writing = self->queue.size > 0 && !self->output_closed;

  fds[0] = (struct pollfd){ .fd = self->input_closed ? -1 : self->in_fd, .events = POLLIN };
  fds[1] = (struct pollfd){ .fd = writing ? self->out_fd : -1, .events = POLLOUT };
}

void
plb_link_dispatch (PlbLink *self, const struct pollfd *fds)
{
  if (fds[0].revents != 0)
    receive (self);
  if (fds[1].revents != 0)
    plb_link_write (self);
}

bool
plb_link_is_lost (const PlbLink *self, int64_t now_ns)
{
  return self->input_closed || self->output_closed
         || (self->request.silence_ns > 0 && now_ns - self->heard_ns > self->request.silence_ns);
}

bool
plb_link_drain (PlbLink *self)
{
  int64_t progress_ns = plb_now ();

  plb_link_write (self);
  while (self->queue.size > 0 && !self->output_closed)
    {
      struct pollfd fds[PLB_LINK_N_FDS];
      size_t backlog = self->queue.size;

      plb_link_prepare (self, fds);
      poll (fds, PLB_LINK_N_FDS, 100);
      plb_link_dispatch (self, fds);

      int64_t now = plb_now ();
      if (self->queue.size < backlog)
        progress_ns = now;
      else if (plb_link_is_lost (self, now) ? now - progress_ns > LOST_PATIENCE_NS
                                            : now - PLB_MAX (progress_ns, self->heard_ns) > DRAIN_PATIENCE_NS)
        break;
    }
  return self->queue.size == 0;
}
