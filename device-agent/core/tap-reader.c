#include "core/tap-private.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

/* A ring with this much room can have refused no record. */
#define AMPLE_ROOM (66u << 10)

/* It begins a sample, and ends every other record. */
typedef struct
{
  int32_t pid;
  int32_t tid;
  int64_t time_ns;
  uint64_t event;
} Origin;

typedef struct
{
  int32_t pid, tid;
  char name[];
} NameBody;

typedef struct
{
  uint64_t event, count;
} LostBody;

typedef struct
{
  uint64_t event;
  int64_t end_ns; /* of the thread; 0 while it lives */
} Witness;

static const Origin *
get_origin (const struct perf_event_header *header)
{
  if (header->type == PERF_RECORD_SAMPLE)
    return (const void *) (header + 1);
  return (const void *) ((const uint8_t *) header + header->size - sizeof (Origin));
}

static uint64_t
get_witness_key (const PlbTap *self, const PlbTapChannel *channel, int tid)
{
  return (uint64_t) (channel - self->channels) << 32 | (uint32_t) tid;
}

static bool
is_repeat (PlbTap *self, const PlbTapChannel *channel, const Origin *origin)
{
  uint64_t key = get_witness_key (self, channel, origin->tid);
  Witness *witness = plb_table_get (&self->witnesses, key);

  if (witness == NULL)
    plb_table_set (&self->witnesses, key, witness = plb_alloc (sizeof *witness));
  if (witness->event == 0 || witness->end_ns != 0)
    *witness = (Witness){ origin->event };
  return witness->event != origin->event;
}

static bool
keep_living (void *value, void *unused)
{
  if (((Witness *) value)->end_ns == 0)
    return true;
  free (value);
  return false;
}

static void
dismiss_witnesses (PlbTap *self, int tid, int64_t time_ns)
{
  for (const PlbTapChannel *channel = self->channels; channel < self->channels + self->n_channels; channel++)
    {
      Witness *witness = plb_table_get (&self->witnesses, get_witness_key (self, channel, tid));

      if (witness != NULL)
        {
          witness->end_ns = time_ns;
          self->n_dismissed++;
        }
    }
  if (self->n_dismissed > self->witnesses.count / 2)
    {
      plb_table_sift (&self->witnesses, keep_living, NULL);
      self->n_dismissed = 0;
    }
}

static void
update_owners (PlbTap *self, const PlbTapRecord *record)
{
  PlbOwners *owners = self->context->owners;
  const PlbTaskBody *task = (const void *) record->body;
  const NameBody *name = (const void *) record->body;

  if (record->type == PERF_RECORD_FORK && task->tid > 0)
    plb_owners_begin (owners, task->pid, task->tid, task->parent_tid, record->time_ns);
  else if (record->type == PERF_RECORD_COMM && name->tid > 0)
    plb_owners_rename (owners, name->pid, name->tid, name->name, record->time_ns);
  else if (record->type == PERF_RECORD_EXIT && task->tid > 0)
    {
      plb_owners_end (owners, task->pid, task->tid, record->time_ns);
      dismiss_witnesses (self, task->tid, record->time_ns);
    }
}

static void
report_loss (PlbTap *self, PlbTapChannel *channel, const struct perf_event_header *header, int64_t end_ns)
{
  const LostBody *lost = (const void *) (header + 1);
  int64_t start_ns = PLB_MAX (channel->last_ns, self->context->start_ns);

  if (!channel->is_side)
    self->spec.on_loss (channel->core, start_ns, PLB_MAX (end_ns, start_ns + 1), lost->count,
                        self->spec.user_data);
  else if (self->spec.on_side_loss != NULL)
    self->spec.on_side_loss (self->spec.user_data);
}

static void
deliver (PlbTap *self, PlbTapChannel *channel)
{
  const struct perf_event_header *header = channel->next;
  const Origin *origin = get_origin (header);
  bool is_sample = header->type == PERF_RECORD_SAMPLE;
  PlbTapRecord record = {
    .type = header->type,
    .misc = header->misc,
    .core = channel->core,
    .pid = origin->pid,
    .tid = origin->tid,
    .time_ns = origin->time_ns,
    .body = (const uint8_t *) (header + 1) + (is_sample ? sizeof *origin : 0),
    .size = header->size - sizeof *header - sizeof *origin,
  };

  if (header->type == PERF_RECORD_LOST)
    report_loss (self, channel, header, origin->time_ns);
  else if (!self->may_repeat || header->type == PERF_RECORD_EXIT || !is_repeat (self, channel, origin))
    {
      if (!is_sample)
        update_owners (self, &record);
      self->spec.on_record (&record, self->spec.user_data);
    }
  channel->last_ns = origin->time_ns;
}

/* Returns: whether the channel has a record to deliver */
static bool
look_ahead (PlbTapChannel *channel, int64_t until_ns)
{
  channel->next = plb_ring_peek (&channel->ring);
  if (channel->next != NULL && (channel->next_ns = get_origin (channel->next)->time_ns) <= until_ns)
    return true;
  plb_ring_release (&channel->ring);
  return false;
}

/* Whatever led to a record was written before that record's time. So up to a time that has passed, no cause
 * can turn up after its effect. */
static void
merge (PlbTap *self, int64_t until_ns)
{
  size_t n_busy = 0;

  for (PlbTapChannel *channel = self->channels; channel < self->channels + self->n_channels; channel++)
    {
      channel->was_full |= plb_ring_refresh (&channel->ring) < AMPLE_ROOM;
      if (look_ahead (channel, until_ns))
        self->busy[n_busy++] = channel;
    }

  while (n_busy > 0)
    {
      size_t first = 0;

      for (size_t i = 1; i < n_busy; i++)
        if (self->busy[i]->next_ns < self->busy[first]->next_ns)
          first = i;

      PlbTapChannel *channel = self->busy[first];
      deliver (self, channel);
      plb_ring_pop (&channel->ring, channel->next);
      if (!look_ahead (channel, until_ns))
        self->busy[first] = self->busy[--n_busy];
    }
}

/* Discards what came after the end, but not the news of a loss, which began before it. */
static void
skim_losses (PlbTap *self, PlbTapChannel *channel, int64_t end_ns)
{
  plb_ring_refresh (&channel->ring);
  for (; look_ahead (channel, INT64_MAX); plb_ring_pop (&channel->ring, channel->next))
    if (channel->next->type == PERF_RECORD_LOST)
      report_loss (self, channel, channel->next, end_ns);
}

/* The kernel reports a loss only in front of the ring's next record. So the agent makes one: it moves to the
 * core, and gives itself the name that it has. */
static void
shake_out_loss (const PlbTapChannel *channel)
{
  cpu_set_t usual;
  cpu_set_t only;
  char name[16];

  CPU_ZERO (&only);
  CPU_SET (channel->core, &only);
  if (prctl (PR_GET_NAME, name, 0L, 0L, 0L) != 0 || sched_getaffinity (0, sizeof usual, &usual) != 0
      || sched_setaffinity (0, sizeof only, &only) != 0)
    return;
  ioctl (channel->fd, PERF_EVENT_IOC_ENABLE, 0);
  prctl (PR_SET_NAME, name, 0L, 0L, 0L);
  ioctl (channel->fd, PERF_EVENT_IOC_DISABLE, 0);
  sched_setaffinity (0, sizeof usual, &usual);
}

void
plb_tap_read (PlbTap *self, int64_t now_ns)
{
  if (self->has_stopped)
    return;
  self->has_stopped = self->context->is_ending;
  for (size_t i = 0; i < self->n_events && self->has_stopped; i++)
    ioctl (self->events[i].fd, PERF_EVENT_IOC_DISABLE, 0);

  merge (self, now_ns);

  for (PlbTapChannel *channel = self->channels; channel < self->channels + self->n_channels; channel++)
    if (self->has_stopped && channel->was_full && channel->fd >= 0)
      {
        skim_losses (self, channel, now_ns);
        shake_out_loss (channel);
        skim_losses (self, channel, now_ns);
      }
}
