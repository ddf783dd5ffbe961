/* The pipe to the host: one request and then short messages come in, and chunks go out through a queue. Only
 * the functions that say so block. */
#pragma once

#include "core/base.h"

#include <poll.h>

#define PLB_LINK_N_FDS 2

typedef struct
{
  /* Valid once plb_link_await_request() has succeeded, until the link is cleared. */
  PlbRequestRecord request;
  bool stop_asked;
  bool input_closed;
  bool output_closed;
  int64_t heard_ns;
  /*< private >*/
  int in_fd;
  int out_fd;
  bool has_request;
  uint32_t sequence;
  PlbBuffer input;
  PlbBuffer request_payload;
  PlbBuffer queue;
} PlbLink;

/* Makes the descriptors, which may be one socket, non-blocking, and queues the file header. */
void plb_link_init (PlbLink *self, int in_fd, int out_fd);
void plb_link_clear (PlbLink *self);

/* Blocks. Returns: false if the host went away or sent something else */
bool plb_link_await_request (PlbLink *self);

/* Queues a chunk, whatever the backlog. */
void plb_link_send (PlbLink *self, PlbChunkType type, const PlbBuffer *payload, int64_t start_ns,
                    int64_t end_ns);
void plb_link_send_record (PlbLink *self, const PlbRecord *record);
/* Returns: how many bytes wait for the host to take them */
size_t plb_link_get_backlog (const PlbLink *self);
/* Writes as much of the queue as the pipe takes. */
void plb_link_write (PlbLink *self);

/* Fill PLB_LINK_N_FDS entries before a poll, and act on them after it. */
void plb_link_prepare (const PlbLink *self, struct pollfd *fds);
void plb_link_dispatch (PlbLink *self, const struct pollfd *fds);

/* Returns: whether the host has closed its side, or kept silent for longer than it said it would */
bool plb_link_is_lost (const PlbLink *self, int64_t now_ns);
/* Blocks until the queue is written. Returns: false if the host stopped taking it */
bool plb_link_drain (PlbLink *self);
