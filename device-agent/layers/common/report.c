/* A layer's threads share one ring, under a lock that is held only to copy a record. */
#include "layers/common/report.h"

#include "layers/common/wire.h"
#include "layers/libc/libc.h"

#include <linux/futex.h>

/* The libcs signal every thread with these, as for setuid(), and wait for the answer. */
#define LIBC_SIGNALS (UINT64_C (7) << 31)
#define SET_SIGNAL_MASK 2L
/* The field of /proc/PID/stat that counts threads, from 1. */
#define STAT_THREADS 20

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

/* A program whose main thread has called pthread_exit() ends with its last thread, which must not be this. */
static bool
is_left_alone (void)
{
  char text[512] = "";
  /* The link goes with the main thread. Until then no descriptor is taken behind the program's back. */
  int fd = readlink ("/proc/self/exe", (char[1]){ 0 }, 1) < 0 ? open ("/proc/self/stat", O_RDONLY | O_CLOEXEC)
                                                              : -1;

  if (fd < 0)
    return false;

  const char *at = read (fd, text, sizeof text - 1) > 0 ? strrchr (text, ')') : NULL;
  close (fd);
  if (at == NULL || strncmp (at, ") Z", 3) != 0)
    return false;
  for (int field = 2; at != NULL && field < STAT_THREADS; field++)
    at = strchr (at + 1, ' ');
  return at != NULL && strtol (at, NULL, 10) == 2;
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
  while (PLUMBLINE_LOAD (ring->state) == PLUMBLINE_STATE_OPEN && plumbline_c_is_heard (ring, &beat)
         && !is_left_alone ());

  if (PLUMBLINE_LOAD (ring->state) == PLUMBLINE_STATE_STOPPING || is_left_alone ())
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
PLB_REPORT_INLINE PlumblineRing *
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

  *track = (PlbReportTrack){ __atomic_add_fetch (&channel.n_tracks, 1, __ATOMIC_RELAXED), (uint32_t) length };
  if (length > 0)
    memcpy (track->label, label, length);
}

/* Records */

size_t
plb_report_cut (const char *text)
{
  return plumbline_c_measure (text, PLB_REPORT_MAX_TEXT);
}

/* Returns: (nullable): a record to fill, and then to give to end_record() */
PLB_REPORT_INLINE PlumblineRecord *
begin_record (unsigned type, int64_t time_ns, size_t size, unsigned loss)
{
  PlumblineRing *ring = take_ring ();
  PlumblineRecord *record = ring != NULL ? plumbline_c_reserve (ring, type, time_ns, size, 0) : NULL;

  if (ring != NULL && record == NULL)
    {
      plumbline_c_lose (ring, loss, 1);
      unlock ();
    }
  return record;
}

static void
end_record (const PlumblineRecord *record)
{
  plumbline_c_commit (channel.ring, record);
  unlock ();
}

PLB_REPORT_INLINE char *
put (char *at, const void *data, size_t size)
{
  return (char *) __builtin_memcpy (at, data, size) + size;
}

/* Most text is so short that two moves, which may overlap, cost less than a call. */
PLB_REPORT_INLINE char *
put_text (char *at, const char *text, size_t length)
{
#define PUT_ENDS(size) (put (at, text, size), put (at + length - (size), text + length - (size), size))
  if (length - 4 <= 4)
    PUT_ENDS (4);
  else if (length - 8 <= 8)
    PUT_ENDS (8);
  else if (length - 16 <= 16)
    PUT_ENDS (16);
  else if (length > 32)
    put (at, text, length);
  else if (length > 0)
    {
      PUT_ENDS (1);
      at[length / 2] = text[length / 2];
    }
#undef PUT_ENDS
  at[length] = '\0';
  return at + length + 1;
}

typedef struct
{
  const char *text;
  size_t length;
} Text;

static Text
cut (const char *text)
{
  return (Text){ text, plb_report_cut (text) };
}

static void
write_texts (unsigned type, const Text *texts, size_t n_texts)
{
  size_t size = n_texts;

  for (size_t i = 0; i < n_texts; i++)
    size += texts[i].length;

  PlumblineRecord *record = begin_record (type, plumbline_c_now (), size, PLUMBLINE_LOST_NOTES);
  if (record == NULL)
    return;

  char *at = (char *) (record + 1);
  for (size_t i = 0; i < n_texts; i++)
    at = put_text (at, texts[i].text, texts[i].length);
  end_record (record);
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

static size_t
measure_arguments (const PlbReportArgument *arguments, size_t count)
{
  size_t size = 2 * count;

  for (const PlbReportArgument *each = arguments; count-- > 0; each++)
    size += each->name_length
            + (each->type == PLB_REPORT_TYPE_STRING ? each->string_length + 1u : sizeof each->integer);
  return size;
}

static void
put_arguments (char *at, const PlbReportArgument *arguments, size_t count)
{
  for (const PlbReportArgument *each = arguments; count-- > 0; each++)
    {
      *at = (char) each->type;
      at = put_text (at + 1, each->name, each->name_length);
      at = each->type == PLB_REPORT_TYPE_STRING ? put_text (at, each->string, each->string_length)
                                                : put (at, &each->integer, sizeof each->integer);
    }
}

void
plb_report_slice (const PlbReportTrack *track, const PlbReportSlice *slice)
{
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
  Text label = track != NULL ? (Text){ track->label, track->label_length } : (Text){ "", 0 };
  size_t name_length = plb_report_measure (slice->name);
  size_t size = sizeof head + head.n_flows * sizeof *slice->flows + label.length + 1 + name_length + 1
                + measure_arguments (slice->arguments, head.n_arguments);
  PlumblineRecord *record = begin_record (PLB_WIRE_SLICE, slice->end_ns, size, PLUMBLINE_LOST_SLICES);

  if (record == NULL)
    return;

  char *at = put ((char *) (record + 1), &head, sizeof head);
  for (size_t i = 0; i < head.n_flows; i++)
    at = put (at, &slice->flows[i], sizeof *slice->flows);
  at = put_text (at, label.text, label.length);
  at = put_text (at, slice->name, name_length);
  put_arguments (at, slice->arguments, head.n_arguments);
  end_record (record);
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

  if (length > PLB_REPORT_MAX_NOTE)
    {
      plb_report_warn ("note-too-long", "A program's source is over 1 MB, so the capture does not have it.",
                       "Open it from its own file.");
      return;
    }
  write_texts (PLB_WIRE_NOTE, (Text[]){ cut (key), { value, length } }, 2);
}

void
plb_report_warn (const char *code, const char *message, const char *fix)
{
  write_texts (PLB_WIRE_WARNING, (Text[]){ cut (code), cut (message), cut (fix) }, 3);
}
