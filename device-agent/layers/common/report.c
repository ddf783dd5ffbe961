/* A layer's threads share one ring, under a lock that is held only to copy a record. */
#include "layers/common/report.h"

#include "layers/common/wire.h"
#include "layers/libc/libc.h"

#include <linux/futex.h>

/* The libcs signal every thread with these, as for setuid(), and wait for the answer. */
#define LIBC_SIGNALS (UINT64_C (7) << 31)
#define SET_SIGNAL_MASK 2L

uint32_t plb_report_capture;

static struct
{
  pthread_mutex_t lock;
  PlumblineRing *ring; /* NULL with no capture */
  bool has_watcher;    /* which alone closes the ring */
  bool is_announced;
  uint32_t n_captures;
  PlumblineSeeker seeker;
  void (*flush) (void);
  uint32_t n_tracks;
  uint64_t n_flows;
  pthread_once_t once;
  pthread_key_t tid_key;
  bool has_tid_key;
} channel = { .lock = PTHREAD_MUTEX_INITIALIZER, .once = PTHREAD_ONCE_INIT };

/* The capture */

/* With the lock held. */
static void
drop_ring (void)
{
  PLUMBLINE_STORE (plb_report_capture, 0);
  if (channel.ring != NULL)
    plumbline_c_close (&channel.seeker, channel.ring);
  channel.ring = NULL;
}

static void
lock (void)
{
  pthread_mutex_lock (&channel.lock);
}

static void
unlock (void)
{
  pthread_mutex_unlock (&channel.lock);
}

static void
start_child (void)
{
  drop_ring ();
  if (channel.has_tid_key)
    pthread_setspecific (channel.tid_key, NULL);
  unlock ();
}

static void
hook (void)
{
  channel.has_tid_key = pthread_key_create (&channel.tid_key, NULL) == 0;
  pthread_atfork (lock, unlock, start_child);
}

static void *
watch (void *data)
{
  PlumblineRing *ring = data;
  uint32_t beat = 0;

  prctl (PR_SET_NAME, "plumbline", 0L, 0L, 0L);
  do
    syscall (SYS_futex, &ring->state, (long) FUTEX_WAIT, (long) PLUMBLINE_STATE_OPEN,
             &(PlumblineTime){ .nanoseconds = 500000000 });
  while (PLUMBLINE_LOAD (ring->state) == PLUMBLINE_STATE_OPEN && plumbline_c_is_heard (ring, &beat));

  if (PLUMBLINE_LOAD (ring->state) == PLUMBLINE_STATE_STOPPING)
    {
      if (channel.flush != NULL)
        channel.flush ();
      PLUMBLINE_STORE (ring->state, PLUMBLINE_STATE_CLOSED);
    }
  lock ();
  drop_ring ();
  unlock ();
  return NULL;
}

/* The program's signals are for its own threads. */
static bool
start_watcher (PlumblineRing *ring)
{
  uint64_t blocked = ~LIBC_SIGNALS;
  uint64_t usual = 0;
  pthread_t thread;

  syscall (__NR_rt_sigprocmask, SET_SIGNAL_MASK, &blocked, &usual, sizeof usual);
  bool has_started = pthread_create (&thread, NULL, watch, ring) == 0;
  syscall (__NR_rt_sigprocmask, SET_SIGNAL_MASK, &usual, NULL, sizeof usual);
  if (has_started)
    pthread_detach (thread);
  return has_started;
}

static void
look (void)
{
  int error = errno;

  pthread_once (&channel.once, hook);
  lock ();
  if (channel.ring == NULL
      && (channel.ring = plumbline_c_open (&channel.seeker, PLUMBLINE_WRITER_LAYER, PLB_WIRE_RING_SIZE))
             != NULL)
    {
      if (PLUMBLINE_LOAD (channel.is_announced))
        plumbline_c_write (channel.ring, PLB_WIRE_API, plumbline_c_now (), NULL, NULL);
      channel.has_watcher = start_watcher (channel.ring);
      PLUMBLINE_STORE (plb_report_capture, ++channel.n_captures);
    }
  unlock ();
  errno = error;
}

/* Returns: (nullable): the ring, with the lock held */
static PlumblineRing *
take_ring (void)
{
  if (!plb_report_is_on ())
    return NULL;
  lock ();

  PlumblineRing *ring = channel.ring;
  if (ring != NULL && PLUMBLINE_LOAD (ring->state) < PLUMBLINE_STATE_CLOSED)
    return ring;
  if (!channel.has_watcher)
    drop_ring ();
  unlock ();
  return NULL;
}

void
plb_report_announce (PlbReportApi api)
{
  bool is_news = !__atomic_exchange_n (&channel.is_announced, true, __ATOMIC_ACQ_REL);

  if (!plb_report_is_on ())
    plb_report_poll ();
  else if (is_news && take_ring () != NULL)
    {
      plumbline_c_write (channel.ring, PLB_WIRE_API, plumbline_c_now (), NULL, NULL);
      unlock ();
    }
}

bool
plb_report_poll (void)
{
  if (!plb_report_is_on () && plumbline_c_is_time_to_look (&channel.seeker, plumbline_c_now ()))
    look ();
  return plb_report_is_on ();
}

uint32_t
plb_report_get_capture (void)
{
  return PLUMBLINE_LOAD (plb_report_capture);
}

void
plb_report_set_flush (void (*flush) (void))
{
  channel.flush = flush;
}

int64_t
plb_report_now (void)
{
  return plumbline_c_now ();
}

uint64_t
plb_report_new_flow (void)
{
  return __atomic_add_fetch (&channel.n_flows, 1, __ATOMIC_RELAXED);
}

void
plb_report_track_init (PlbReportTrack *track, const char *label)
{
  size_t length = plumbline_c_measure (label, sizeof track->label - 1);

  *track = (PlbReportTrack){ .id = __atomic_add_fetch (&channel.n_tracks, 1, __ATOMIC_RELAXED) };
  if (length > 0)
    memcpy (track->label, label, length);
}

/* Records */

/* The pieces of a record, gathered so that its size is known before the lock is taken. */
typedef struct
{
  struct
  {
    const void *data;
    uint32_t size;
    bool is_text;
  } pieces[4 + 3 * PLB_REPORT_MAX_ARGUMENTS];
  size_t n_pieces;
  size_t size;
} Draft;

static void
add_piece (Draft *draft, const void *data, size_t size, bool is_text)
{
  size_t i = draft->n_pieces++;

  draft->pieces[i].data = data;
  draft->pieces[i].size = (uint32_t) size;
  draft->pieces[i].is_text = is_text;
  draft->size += size + is_text;
}

static void
add_text (Draft *draft, const char *text)
{
  add_piece (draft, text, plumbline_c_measure (text, PLB_REPORT_MAX_TEXT), true);
}

static void
write_draft (const Draft *draft, unsigned type, int64_t time_ns, unsigned loss)
{
  PlumblineRing *ring = take_ring ();

  if (ring == NULL)
    return;

  PlumblineRecord *record = plumbline_c_reserve (ring, type, time_ns, draft->size, 0);
  if (record == NULL)
    plumbline_c_lose (ring, loss, 1);
  else
    {
      char *at = (char *) (record + 1);

      for (size_t i = 0; i < draft->n_pieces; i++)
        {
          if (draft->pieces[i].size > 0)
            memcpy (at, draft->pieces[i].data, draft->pieces[i].size);
          at += draft->pieces[i].size;
          if (draft->pieces[i].is_text)
            *at++ = '\0';
        }
      plumbline_c_commit (ring, record);
    }
  unlock ();
}

static int32_t
get_tid (void)
{
  intptr_t tid = channel.has_tid_key ? (intptr_t) pthread_getspecific (channel.tid_key) : 0;

  if (tid == 0)
    {
      int error = errno;

      tid = syscall (SYS_gettid);
      if (channel.has_tid_key)
        pthread_setspecific (channel.tid_key, (void *) tid);
      errno = error;
    }
  return (int32_t) tid;
}

void
plb_report_slice (const PlbReportTrack *track, const PlbReportSlice *slice)
{
  static const uint8_t types[] = { PLB_REPORT_TYPE_INT, PLB_REPORT_TYPE_DOUBLE, PLB_REPORT_TYPE_STRING };
  Draft draft;

  if (plb_report_get_capture () == 0)
    return;

  PlbWireSlice head = {
    .start_ns = slice->start_ns,
    .queue = track != NULL ? track->id : 0,
    .tid = track != NULL ? 0 : get_tid (),
    .n_flows = slice->n_flows < PLB_REPORT_MAX_FLOWS ? slice->n_flows : PLB_REPORT_MAX_FLOWS,
    .n_arguments
    = slice->n_arguments < PLB_REPORT_MAX_ARGUMENTS ? slice->n_arguments : PLB_REPORT_MAX_ARGUMENTS,
  };

  draft.n_pieces = draft.size = 0;
  add_piece (&draft, &head, sizeof head, false);
  add_piece (&draft, slice->flows, head.n_flows * sizeof *slice->flows, false);
  add_text (&draft, track != NULL ? track->label : NULL);
  add_text (&draft, slice->name);
  for (size_t i = 0; i < head.n_arguments; i++)
    {
      const PlbReportArgument *argument = &slice->arguments[i];

      add_piece (&draft, &types[argument->type], 1, false);
      add_text (&draft, argument->name);
      if (argument->type == PLB_REPORT_TYPE_STRING)
        add_text (&draft, argument->string);
      else
        add_piece (&draft, &argument->integer, sizeof argument->integer, false);
    }
  write_draft (&draft, PLB_WIRE_SLICE, slice->end_ns, PLUMBLINE_LOST_SLICES);
}

void
plb_report_frame (const char *stream, int64_t time_ns, int64_t budget_ns)
{
  PlumblineRing *ring = take_ring ();

  if (ring == NULL)
    return;
  if (!plumbline_c_write (ring, PLUMBLINE_RECORD_FRAME, time_ns, &budget_ns, stream))
    plumbline_c_lose (ring, PLUMBLINE_LOST_FRAMES, 1);
  unlock ();
}

void
plb_report_loss (uint32_t n_slices)
{
  PlumblineRing *ring = take_ring ();

  if (ring == NULL)
    return;
  plumbline_c_lose (ring, PLUMBLINE_LOST_SLICES, n_slices);
  unlock ();
}

void
plb_report_note (const char *key, const char *value)
{
  size_t length = value != NULL && plb_report_is_on () ? strlen (value) : 0;
  Draft draft = { .n_pieces = 0 };

  if (length > PLB_REPORT_MAX_NOTE)
    {
      plb_report_warn ("note-too-long", "A program's source is over 1 MB, so the capture does not have it.",
                       "Open it from its own file.");
      return;
    }
  add_text (&draft, key);
  add_piece (&draft, value, length, true);
  write_draft (&draft, PLB_WIRE_NOTE, plumbline_c_now (), PLUMBLINE_LOST_NOTES);
}

void
plb_report_warn (const char *code, const char *message, const char *fix)
{
  Draft draft = { .n_pieces = 0 };

  add_text (&draft, code);
  add_text (&draft, message);
  add_text (&draft, fix);
  write_draft (&draft, PLB_WIRE_WARNING, plumbline_c_now (), PLUMBLINE_LOST_NOTES);
}
