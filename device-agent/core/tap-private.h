/* Shared by tap.c, which opens the events, and tap-reader.c, which reads their rings. */
#pragma once

#include "core/table.h"
#include "core/tap.h"

/* One ring of one core. It belongs to an idle event on the agent itself, so it outlives every thread that
 * writes to it, and can be had before an app exists. */
typedef struct
{
  PlbRing ring;
  int fd;
  int core;
  bool is_side;  /* it has what an event that samples writes besides its samples */
  bool is_open;  /* for the whole system: it has its event */
  bool was_full; /* the kernel may have a loss to report */
  int64_t last_ns;
  const struct perf_event_header *next; /* while reading */
  int64_t next_ns;
} PlbTapChannel;

typedef struct
{
  int fd;
  int tid;
  PlbTapChannel *channel;
  uint64_t enabled_ns; /* for the whole system: as last read */
} PlbTapEvent;

struct PlbTap
{
  PlbContext *context;
  PlbTapSpec spec;
  int epoll_fd;
  PlbTapChannel *channels;
  size_t n_channels;
  PlbTapChannel **busy; /* while reading: those with a record to deliver */
  PlbTapEvent *events;
  size_t n_events;
  uint64_t last_serial; /* the members up to this one have been considered */
  int64_t attached_ns;
  int64_t retried_ns;
  /* A thread that began while events were being opened may have both inherited some and got its own. */
  bool may_repeat;
  PlbNumberTable witnesses; /* by thread and channel, the one event that is listened to */
  size_t n_dismissed;
  bool has_stopped;
};
