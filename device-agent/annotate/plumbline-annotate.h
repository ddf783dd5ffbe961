/* Annotations for the Plumbline profiler, in C99 and later and C++11 and later. There is nothing to link.
 * SPDX-License-Identifier: Apache-2.0
 *
 *   plumbline_begin ("Physics");         Opens a range on this thread. Ranges nest.
 *   plumbline_end ();                    Closes the innermost one.
 *   PLUMBLINE_SCOPE ("Physics");         A range that lasts until the end of the block.
 *   plumbline_mark ("Level loaded");     An instant.
 *   plumbline_counter ("bodies", 12);    A value, which holds until the next.
 *   plumbline_frame ("Main loop");       Ends a frame of that stream, and begins the next.
 *   plumbline_name_thread ("Loader");    Names this thread in captures.
 *
 * Any thread may call them, though not from a signal handler. They copy the name, keep errno, and do not wait
 * for the profiler. With PLUMBLINE_DISABLE defined, and on other systems than Linux and Android, they compile
 * to nothing and do not evaluate their arguments. All else here is private. */
#ifndef PLUMBLINE_ANNOTATE_H
#define PLUMBLINE_ANNOTATE_H

#if defined PLUMBLINE_DISABLE || !defined __linux__ || !defined __GNUC__                                     \
    || !(defined __x86_64__ || defined __aarch64__ || defined __ARMEL__)                                     \
    || defined __ILP32__ && !defined __arm__

#define plumbline_begin(name) ((void) sizeof (name))
#define plumbline_end() ((void) 0)
#define plumbline_mark(name) ((void) sizeof (name))
#define plumbline_counter(name, value) ((void) sizeof (name), (void) sizeof (value))
#define plumbline_frame(stream) ((void) sizeof (stream))
#define plumbline_name_thread(name) ((void) sizeof (name))
#define PLUMBLINE_SCOPE(name) ((void) sizeof (name))

#else

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wcast-align"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif

/* The channel, which Plumbline's layers and agent also take from here.
 *
 * An agent listens on one of its user's abstract sockets. A writer makes a ring in shared memory, sends it
 * to each agent that it finds, and starts writing without waiting for an answer. It keeps no descriptor. */

#define PLUMBLINE_VERSION 1
#define PLUMBLINE_SLOTS 8 /* sockets for each user */
#define PLUMBLINE_MAX_DEPTH 256
#define PLUMBLINE_MAX_NAME 255
#define PLUMBLINE_ALIGNMENT 16u
/* Kept free for the ends of open ranges and of the thread, which are therefore never lost. */
#define PLUMBLINE_RESERVE ((PLUMBLINE_MAX_DEPTH + 1) * PLUMBLINE_ALIGNMENT)
#define PLUMBLINE_LOOK_MS 100u

/* Who writes a ring. */
enum
{
  PLUMBLINE_WRITER_THREAD,
  PLUMBLINE_WRITER_LAYER
};

enum
{
  PLUMBLINE_STATE_OPEN,
  PLUMBLINE_STATE_STOPPING, /* a layer is to write what it has left, and then to close the ring */
  PLUMBLINE_STATE_CLOSED,
  PLUMBLINE_STATE_REFUSED /* by every agent: the process is no capture's target */
};

enum
{
  PLUMBLINE_LOST_SLICES,
  PLUMBLINE_LOST_POINTS,
  PLUMBLINE_LOST_FRAMES,
  PLUMBLINE_LOST_NOTES,
  PLUMBLINE_N_LOSSES
};

/* What follows a record's head. Text ends with a NUL, and numbers are not aligned. */
enum
{
  PLUMBLINE_RECORD_PADDING,     /* to the end of the ring */
  PLUMBLINE_RECORD_BEGIN,       /* name */
  PLUMBLINE_RECORD_END,         /* nothing */
  PLUMBLINE_RECORD_MARK,        /* name */
  PLUMBLINE_RECORD_COUNTER,     /* double, name */
  PLUMBLINE_RECORD_FRAME,       /* int64_t budget, stream */
  PLUMBLINE_RECORD_THREAD_NAME, /* name */
  PLUMBLINE_RECORD_THREAD_END,  /* nothing */
  PLUMBLINE_RECORD_FIRST_OF_LAYERS
};

typedef struct
{
  uint16_t type;
  uint16_t lost_frames; /* the low bits of that count, so that no frame is measured across a loss */
  uint32_t size;        /* with this head; a multiple of PLUMBLINE_ALIGNMENT */
  int64_t time_ns;      /* CLOCK_MONOTONIC */
} PlumblineRecord;

/* The same for 32 and 64 bits. The records follow it. */
typedef struct
{
  uint32_t version;
  uint32_t writer;
  uint32_t size; /* of the records' area: a power of two */
  int32_t tid;
  /* For the agent to know the process by, should it be gone by the time that the agent looks. */
  int32_t parent;
  int32_t session;
  char thread_name[16];
  uint32_t n_offers;
  uint32_t is_held; /* the writer waits for a capture that has it for its target */
  uint32_t unused[4];
  int32_t agents[2 * PLUMBLINE_SLOTS]; /* by socket, the user's and then root's: the pid, or -1 for none */

  uint32_t head; /* bytes written; it wraps */
  uint32_t lost[PLUMBLINE_N_LOSSES];
  uint32_t writer_line[11];

  uint32_t tail; /* bytes read */
  uint32_t state;
  uint32_t reader; /* 1 + the index in `agents` of the one that took the ring */
  uint32_t n_refusals;
  uint32_t beat; /* changes while that agent runs */
  uint32_t agent_line[11];
} PlumblineRing;

/* What the writers of one program or library know of the agents. All zeros to begin with. */
typedef struct
{
  uint32_t missed_ms; /* when a look last found none; odd */
  uint32_t has_waited;
  int32_t refusers[2 * PLUMBLINE_SLOTS];
} PlumblineSeeker;

typedef struct
{
  unsigned short family;
  char path[46];
} PlumblineAddress;

/* Strict C99 hides these, and their headers would bring hundreds of names into the user's files. System
 * calls made directly are also no cancellation points. */
typedef struct
{
  long seconds;
  long nanoseconds;
} PlumblineTime;
__attribute__ ((visibility ("default"))) long plumbline_c_syscall (long number, ...) __asm__("syscall");
__attribute__ ((visibility ("default"))) int plumbline_c_clock (int clock,
                                                                PlumblineTime *out) __asm__("clock_gettime");

/* On 32 bits, the calls that Android's libc makes: its filter kills an app for others. */
#ifdef __arm__
#define PLUMBLINE_NR_GETEUID __NR_geteuid32
#define PLUMBLINE_NR_FCNTL __NR_fcntl64
#define PLUMBLINE_NR_MMAP __NR_mmap2
#define PLUMBLINE_TRUNCATE(fd, size) plumbline_c_syscall (__NR_ftruncate64, fd, 0L, size, 0L)
#else
#define PLUMBLINE_NR_GETEUID __NR_geteuid
#define PLUMBLINE_NR_FCNTL __NR_fcntl
#define PLUMBLINE_NR_MMAP __NR_mmap
#define PLUMBLINE_TRUNCATE(fd, size) plumbline_c_syscall (__NR_ftruncate, fd, size)
#endif

#define PLUMBLINE_LOAD(word) __atomic_load_n (&(word), __ATOMIC_ACQUIRE)
#define PLUMBLINE_STORE(word, value) __atomic_store_n (&(word), value, __ATOMIC_RELEASE)
#define PLUMBLINE_INLINE static __inline__ __attribute__ ((unused))
#define PLUMBLINE_APART static __attribute__ ((unused, noinline))

PLUMBLINE_INLINE int64_t
plumbline_c_now (void)
{
  PlumblineTime now = { 0, 0 };

  plumbline_c_clock (1 /* CLOCK_MONOTONIC */, &now);
  return (int64_t) now.seconds * 1000000000 + now.nanoseconds;
}

/* Returns: about milliseconds, in a word that any processor can share among threads; never 0 */
PLUMBLINE_INLINE uint32_t
plumbline_c_stamp (int64_t time_ns)
{
  return (uint32_t) (time_ns >> 20) | 1;
}

/* Makes "@plumbline/UID/SLOT", with the uid in hexadecimal. Returns: the address's length */
PLUMBLINE_INLINE unsigned
plumbline_c_address (PlumblineAddress *out, uint32_t uid, unsigned slot)
{
  char *at = out->path + 11;

  out->family = 1; /* AF_UNIX */
  __builtin_memcpy (out->path, "\0plumbline/", 11);
  for (int shift = 28; shift >= 0; shift -= 4)
    *at++ = "0123456789abcdef"[uid >> shift & 15];
  *at++ = '/';
  *at++ = (char) ('0' + slot);
  return (unsigned) (at - (char *) out);
}

/* Anyone can take an abstract name, so the listener must prove to be the user whose name it is.
 * Returns: a socket connected to the agent at @index, as in `agents`; or -1, and errno is EAGAIN if it is
 * busy */
PLUMBLINE_INLINE long
plumbline_c_connect (unsigned index, int32_t *out_pid)
{
  uint32_t uid = index < PLUMBLINE_SLOTS ? (uint32_t) plumbline_c_syscall (PLUMBLINE_NR_GETEUID) : 0;
  uint32_t peer[3] = { 0, 0, 0 }; /* pid, uid, gid */
  uint32_t size = sizeof peer;
  PlumblineAddress address;
  long length = (long) plumbline_c_address (&address, uid, index % PLUMBLINE_SLOTS);
  long fd;
  int error;

  errno = 0;
  if (index < PLUMBLINE_SLOTS && uid == 0)
    return -1;
  fd = plumbline_c_syscall (__NR_socket, 1L, 0x80801L /* SOCK_STREAM, NONBLOCK and CLOEXEC */, 0L);
  if (fd < 0)
    return -1;
  if (plumbline_c_syscall (__NR_connect, fd, &address, length) == 0
      && plumbline_c_syscall (__NR_getsockopt, fd, 1L, 17L /* SO_PEERCRED */, peer, &size) == 0
      && peer[1] == uid)
    {
      *out_pid = (int32_t) peer[0];
      return fd;
    }
  error = errno;
  plumbline_c_syscall (__NR_close, fd);
  errno = error;
  return -1;
}

/* Sends @index as one byte, and @memory with it. */
PLUMBLINE_INLINE int
plumbline_c_send (long fd, unsigned index, long memory)
{
  unsigned char byte = (unsigned char) index;
  struct
  {
    void *data;
    size_t size;
  } piece = { &byte, 1 };
  struct
  {
    size_t length;
    int level, type, fd;
  } rights = { sizeof (size_t) + 3 * sizeof (int), 1 /* SOL_SOCKET */, 1 /* SCM_RIGHTS */, (int) memory };
  size_t message[7] = { 0, 0, (size_t) &piece, 1, (size_t) &rights, sizeof rights, 0 };

  return plumbline_c_syscall (__NR_sendmsg, fd, message, 0x4000L /* MSG_NOSIGNAL */) == 1;
}

/* The memory is sealed against shrinking, which would crash its reader. Returns: its descriptor, or -1 */
PLUMBLINE_INLINE long
plumbline_c_make_memory (long size)
{
  uint64_t limit[2] = { UINT64_MAX, UINT64_MAX };
  long fd;

  /* To go past the limit on a file's size would bring SIGXFSZ. */
  plumbline_c_syscall (__NR_prlimit64, 0L, 1L /* RLIMIT_FSIZE */, NULL, limit);
  if (limit[0] < (uint64_t) size)
    return -1;
  fd = plumbline_c_syscall (__NR_memfd_create, "plumbline", 3L /* MFD_CLOEXEC and ALLOW_SEALING */);
  if (fd < 0
      || (PLUMBLINE_TRUNCATE (fd, size) == 0
          && plumbline_c_syscall (PLUMBLINE_NR_FCNTL, fd, 1033L /* F_ADD_SEALS */, 2L /* F_SEAL_SHRINK */)
                 == 0))
    return fd;
  plumbline_c_syscall (__NR_close, fd);
  return -1;
}

/* Returns: (nullable) */
PLUMBLINE_INLINE PlumblineRing *
plumbline_c_map (long memory, uint32_t writer, uint32_t size)
{
  long address = plumbline_c_syscall (PLUMBLINE_NR_MMAP, NULL, (long) (sizeof (PlumblineRing) + size),
                                      3L /* PROT_READ and WRITE */, 1L /* MAP_SHARED */, memory, 0L);
  PlumblineRing *ring = (PlumblineRing *) address;

  if (address == -1)
    return NULL;
  ring->version = PLUMBLINE_VERSION;
  ring->writer = writer;
  ring->size = size;
  ring->tid = (int32_t) plumbline_c_syscall (__NR_gettid);
  ring->parent = (int32_t) plumbline_c_syscall (__NR_getppid);
  ring->session = (int32_t) plumbline_c_syscall (__NR_getsid, 0L);
  plumbline_c_syscall (__NR_prctl, 16L /* PR_GET_NAME */, ring->thread_name, 0L, 0L, 0L);
  return ring;
}

/* Counts one of the agents out. */
PLUMBLINE_INLINE void
plumbline_c_refuse (PlumblineRing *ring, uint32_t state)
{
  if (__atomic_add_fetch (&ring->n_refusals, 1, __ATOMIC_ACQ_REL) == PLUMBLINE_LOAD (ring->n_offers))
    PLUMBLINE_STORE (ring->state, state);
}

/* Returns: (nullable): a new ring, which every agent has been sent that has not refused this process */
PLUMBLINE_INLINE PlumblineRing *
plumbline_c_offer (PlumblineSeeker *seeker, uint32_t writer, uint32_t size, uint32_t is_held)
{
  long sockets[2 * PLUMBLINE_SLOTS];
  int32_t agents[2 * PLUMBLINE_SLOTS];
  uint32_t n_offers = 0;
  PlumblineRing *ring;
  long memory;

  for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
    {
      agents[i] = -1;
      sockets[i] = plumbline_c_connect (i, &agents[i]);
      if (agents[i] + 1 == PLUMBLINE_LOAD (seeker->refusers[i]))
        agents[i] = -1;
      else
        PLUMBLINE_STORE (seeker->refusers[i], 0);
      n_offers += agents[i] >= 0;
    }

  memory = n_offers > 0 ? plumbline_c_make_memory ((long) (sizeof (PlumblineRing) + size)) : -1;
  ring = memory >= 0 ? plumbline_c_map (memory, writer, size) : NULL;
  if (ring != NULL)
    {
      ring->n_offers = n_offers;
      ring->is_held = is_held;
      __builtin_memcpy (ring->agents, agents, sizeof agents);
    }

  for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
    {
      if (ring != NULL && agents[i] >= 0 && !plumbline_c_send (sockets[i], i, memory))
        plumbline_c_refuse (ring, PLUMBLINE_STATE_CLOSED);
      if (sockets[i] >= 0)
        plumbline_c_syscall (__NR_close, sockets[i]);
    }
  if (memory >= 0)
    plumbline_c_syscall (__NR_close, memory);
  return ring;
}

PLUMBLINE_INLINE void
plumbline_c_close (PlumblineSeeker *seeker, PlumblineRing *ring)
{
  if (PLUMBLINE_LOAD (ring->state) == PLUMBLINE_STATE_REFUSED)
    for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
      if (ring->agents[i] >= 0)
        PLUMBLINE_STORE (seeker->refusers[i], ring->agents[i] + 1);
  plumbline_c_syscall (__NR_munmap, ring, (long) (sizeof *ring + ring->size));
}

/* An agent that is only stopped or starved still has its socket; one that was killed does not.
 * Returns: whether the ring is read, or yet may be. Keep @beat between calls. */
PLUMBLINE_INLINE int
plumbline_c_is_heard (PlumblineRing *ring, uint32_t *beat)
{
  uint32_t reader = PLUMBLINE_LOAD (ring->reader);
  uint32_t last_beat = *beat;

  *beat = PLUMBLINE_LOAD (ring->beat);
  if (PLUMBLINE_LOAD (ring->state) >= PLUMBLINE_STATE_CLOSED)
    return 0;
  if (*beat != last_beat)
    return 1;

  for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
    if (ring->agents[i] >= 0 && (reader == 0 || reader == i + 1))
      {
        int32_t pid = -1;
        long fd = plumbline_c_connect (i, &pid);

        if (fd >= 0)
          plumbline_c_syscall (__NR_close, fd);
        if (fd >= 0 ? pid == ring->agents[i] : errno == EAGAIN || errno == EMFILE)
          return 1;
      }
  return 0;
}

/* Returns: whether an agent has come since @ring was offered */
PLUMBLINE_INLINE int
plumbline_c_is_outdated (PlumblineSeeker *seeker, const PlumblineRing *ring)
{
  for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
    {
      int32_t pid = -1;
      long fd = ring->agents[i] < 0 ? plumbline_c_connect (i, &pid) : -1;

      if (fd < 0)
        continue;
      plumbline_c_syscall (__NR_close, fd);
      if (pid + 1 != PLUMBLINE_LOAD (seeker->refusers[i]))
        return 1;
    }
  return 0;
}

/* Returns: a ring that an agent has taken */
PLUMBLINE_INLINE PlumblineRing *
plumbline_c_await (PlumblineSeeker *seeker, uint32_t writer, uint32_t size)
{
  PlumblineRing *ring = NULL;
  uint32_t beat = 0;

  while (ring == NULL || PLUMBLINE_LOAD (ring->reader) == 0)
    {
      PlumblineTime pause = { 0, 20000000 };

      /* An agent that is stopped never answers. */
      if (ring != NULL && (!plumbline_c_is_heard (ring, &beat) || plumbline_c_is_outdated (seeker, ring)))
        {
          plumbline_c_close (seeker, ring);
          ring = NULL;
        }
      if (ring == NULL)
        ring = plumbline_c_offer (seeker, writer, size, 1);
      plumbline_c_syscall (__NR_nanosleep, &pause, NULL);
    }
  /* A capture of the whole system refused only to release it. */
  for (unsigned i = 0; i < 2 * PLUMBLINE_SLOTS; i++)
    PLUMBLINE_STORE (seeker->refusers[i], 0);
  return ring;
}

PLUMBLINE_INLINE int
plumbline_c_is_time_to_look (PlumblineSeeker *seeker, int64_t now_ns)
{
  uint32_t missed_ms = PLUMBLINE_LOAD (seeker->missed_ms);

  /* Another thread's stamp may be a little later than @now_ns. */
  return missed_ms == 0
         || plumbline_c_stamp (now_ns) - missed_ms + PLUMBLINE_LOOK_MS >= 2 * PLUMBLINE_LOOK_MS;
}

/* Returns: (nullable) */
PLUMBLINE_INLINE PlumblineRing *
plumbline_c_open (PlumblineSeeker *seeker, uint32_t writer, uint32_t size)
{
  const char *wait = PLUMBLINE_LOAD (seeker->has_waited) ? NULL : getenv ("PLUMBLINE_WAIT");
  PlumblineRing *ring = wait != NULL && wait[0] == '1' && wait[1] == '\0'
                            ? plumbline_c_await (seeker, writer, size)
                            : plumbline_c_offer (seeker, writer, size, 0);

  PLUMBLINE_STORE (seeker->has_waited, 1u);
  PLUMBLINE_STORE (seeker->missed_ms, ring != NULL ? 0 : plumbline_c_stamp (plumbline_c_now ()));
  return ring;
}

PLUMBLINE_INLINE void
plumbline_c_lose (PlumblineRing *ring, unsigned loss, uint32_t count)
{
  PLUMBLINE_STORE (ring->lost[loss], ring->lost[loss] + count);
}

/* Begins a record with @payload bytes after its head, if that leaves @reserve free. One writer at a time.
 * Returns: (nullable): the record, to fill and commit */
PLUMBLINE_INLINE PlumblineRecord *
plumbline_c_reserve (PlumblineRing *ring, unsigned type, int64_t time_ns, size_t payload, uint32_t reserve)
{
  uint32_t size = (uint32_t) (sizeof (PlumblineRecord) + payload + PLUMBLINE_ALIGNMENT - 1)
                  & ~(PLUMBLINE_ALIGNMENT - 1);
  uint32_t at = ring->head & (ring->size - 1);
  uint32_t padding = at + size > ring->size ? ring->size - at : 0;
  PlumblineRecord *record = (PlumblineRecord *) (ring + 1) + at / sizeof *record;

  if (ring->head - PLUMBLINE_LOAD (ring->tail) + padding + size + reserve > ring->size)
    return NULL;
  if (padding > 0)
    {
      record->type = PLUMBLINE_RECORD_PADDING;
      record->size = padding;
      PLUMBLINE_STORE (ring->head, ring->head + padding);
      record = (PlumblineRecord *) (ring + 1);
    }
  record->type = (uint16_t) type;
  record->lost_frames = (uint16_t) ring->lost[PLUMBLINE_LOST_FRAMES];
  record->size = size;
  record->time_ns = time_ns;
  return record;
}

PLUMBLINE_INLINE void
plumbline_c_commit (PlumblineRing *ring, const PlumblineRecord *record)
{
  PLUMBLINE_STORE (ring->head, ring->head + record->size);
}

/* Returns: how much of @text, which is nullable, fits in @limit bytes without cutting a character */
PLUMBLINE_INLINE size_t
plumbline_c_measure (const char *text, size_t limit)
{
  size_t length = text != NULL ? __builtin_strlen (text) : 0;

  if (length > limit)
    for (length = limit; length + 3 > limit && (text[length] & 0xc0) == 0x80;)
      length--;
  return length;
}

/* Writes a record of a @number of 8 bytes and a @name, either of which may be NULL. Returns: whether it
 * fitted */
PLUMBLINE_INLINE int
plumbline_c_write (PlumblineRing *ring, unsigned type, int64_t time_ns, const void *number, const char *name)
{
  size_t start = number != NULL ? 8 : 0;
  size_t length = plumbline_c_measure (name, PLUMBLINE_MAX_NAME);
  PlumblineRecord *record = plumbline_c_reserve (ring, type, time_ns, start + length + 1, PLUMBLINE_RESERVE);
  char *payload;

  if (record == NULL)
    return 0;
  payload = (char *) (record + 1);
  if (number != NULL)
    __builtin_memcpy (payload, number, 8);
  /* Told of a small bound, GCC copies with a string instruction, which is slow to start. */
  __asm__("" : "+r"(length));
  if (name != NULL)
    __builtin_memcpy (payload + start, name, length);
  payload[start + length] = '\0';
  plumbline_c_commit (ring, record);
  return 1;
}

#ifndef PLUMBLINE_CHANNEL_ONLY

/* Annotations. Each thread has a ring of its own, so nothing is locked. */

#define PLUMBLINE_THREAD_RING (1u << 20)
#define PLUMBLINE_CHECK_NS 500000000
#define PLUMBLINE_MAX_SKIP 255

typedef struct
{
  int32_t skip;   /* how many more calls return at once; never positive while there is a ring */
  int32_t stride; /* what that was last set to */
  PlumblineRing *ring;
  int64_t checked_ns;
  uint32_t beat;
  uint32_t depth;                          /* of the ranges opened since the ring was */
  uint32_t kept[PLUMBLINE_MAX_DEPTH / 32]; /* a bit for each: its beginning is in the ring */
  char name[64];
} PlumblineThread;

typedef struct
{
  PlumblineSeeker seeker;
  pthread_once_t once;
  pthread_key_t key;
  uint32_t has_key;
  uint32_t is_hooked;
} PlumblineModule;

/* The linker makes one of each. A thread's state is also shared among libraries, where the loader allows;
 * but each library has its own hooks, since it may be unloaded. */
extern __attribute__ ((visibility ("default"))) __thread PlumblineThread plumbline_a_thread_1;
extern __attribute__ ((visibility ("hidden"))) PlumblineModule plumbline_a_module_1;
__attribute__ ((weak)) __thread PlumblineThread plumbline_a_thread_1;
__attribute__ ((weak)) PlumblineModule plumbline_a_module_1;

/* Older glibc has these in libpthread, and a program without that has no threads to see out. */
#if defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
static __typeof__ (pthread_once) plumbline_a_once __attribute__ ((weakref ("pthread_once")));
static __typeof__ (pthread_key_create) plumbline_a_key_create
    __attribute__ ((weakref ("pthread_key_create")));
static __typeof__ (pthread_key_delete) plumbline_a_key_delete
    __attribute__ ((weakref ("pthread_key_delete")));
static __typeof__ (pthread_setspecific) plumbline_a_key_set __attribute__ ((weakref ("pthread_setspecific")));
#define PLUMBLINE_HAS_THREADS                                                                                \
  (plumbline_a_once != NULL && plumbline_a_key_create != NULL && plumbline_a_key_delete != NULL              \
   && plumbline_a_key_set != NULL)
#else
#define plumbline_a_once pthread_once
#define plumbline_a_key_create pthread_key_create
#define plumbline_a_key_delete pthread_key_delete
#define plumbline_a_key_set pthread_setspecific
#define PLUMBLINE_HAS_THREADS 1
#endif

PLUMBLINE_INLINE void
plumbline_a_drop_ring (void)
{
  PlumblineThread *self = &plumbline_a_thread_1;

  if (self->ring != NULL)
    plumbline_c_close (&plumbline_a_module_1.seeker, self->ring);
  self->ring = NULL;
  self->depth = 0;
}

PLUMBLINE_INLINE void
plumbline_a_write_end (PlumblineRing *ring, unsigned type, int64_t time_ns)
{
  PlumblineRecord *record = plumbline_c_reserve (ring, type, time_ns, 0, 0);

  if (record != NULL)
    plumbline_c_commit (ring, record);
}

PLUMBLINE_INLINE void
plumbline_a_leave (void *thread)
{
  PlumblineRing *ring = ((PlumblineThread *) thread)->ring;

  if (ring != NULL)
    plumbline_a_write_end (ring, PLUMBLINE_RECORD_THREAD_END, plumbline_c_now ());
  plumbline_a_drop_ring ();
}

PLUMBLINE_INLINE void
plumbline_a_start_child (void)
{
  plumbline_a_drop_ring ();
  plumbline_a_thread_1.name[0] = '\0';
}

PLUMBLINE_INLINE void
plumbline_a_hook (void)
{
  PlumblineModule *module = &plumbline_a_module_1;

  pthread_atfork (NULL, NULL, plumbline_a_start_child);
  if (PLUMBLINE_HAS_THREADS && plumbline_a_key_create (&module->key, plumbline_a_leave) == 0)
    PLUMBLINE_STORE (module->has_key, 1u);
  PLUMBLINE_STORE (module->is_hooked, 1u);
}

/* A thread that exits must not call into a library that has been unloaded. */
static __attribute__ ((destructor)) void
plumbline_a_unhook (void)
{
  if (__atomic_exchange_n (&plumbline_a_module_1.has_key, 0u, __ATOMIC_ACQ_REL))
    plumbline_a_key_delete (plumbline_a_module_1.key);
}

PLUMBLINE_INLINE void
plumbline_a_watch_thread (PlumblineThread *self)
{
  PlumblineModule *module = &plumbline_a_module_1;

  if (PLUMBLINE_HAS_THREADS)
    plumbline_a_once (&module->once, plumbline_a_hook);
  else if (!module->is_hooked)
    plumbline_a_hook ();
  if (PLUMBLINE_LOAD (module->has_key))
    plumbline_a_key_set (module->key, self);
}

/* Lets go of a ring that nobody reads, and looks for a capture. Returns: the time afterwards */
PLUMBLINE_APART int64_t
plumbline_a_attend (PlumblineThread *self, int64_t now_ns)
{
  PlumblineSeeker *seeker = &plumbline_a_module_1.seeker;
  int error = errno;

  if (self->ring != NULL && !plumbline_c_is_heard (self->ring, &self->beat))
    plumbline_a_drop_ring ();
  if (self->ring == NULL && plumbline_c_is_time_to_look (seeker, now_ns))
    {
      self->ring = plumbline_c_open (seeker, PLUMBLINE_WRITER_THREAD, PLUMBLINE_THREAD_RING);
      now_ns = plumbline_c_now ();
      if (self->ring != NULL && self->name[0] != '\0')
        plumbline_c_write (self->ring, PLUMBLINE_RECORD_THREAD_NAME, now_ns, NULL, self->name);
    }

  /* With no capture, the faster the calls come the more of them are skipped between readings of the clock.
   */
  if (self->ring != NULL || now_ns - self->checked_ns > 1000000)
    self->stride = 0;
  else if (self->stride < PLUMBLINE_MAX_SKIP)
    self->stride = 2 * self->stride + 1;
  self->skip = self->stride;
  self->checked_ns = now_ns;
  if (self->ring != NULL)
    plumbline_a_watch_thread (self);
  errno = error;
  return now_ns;
}

PLUMBLINE_INLINE void
plumbline_a_open_range (PlumblineThread *self, int64_t now_ns, const char *name)
{
  uint32_t depth = self->depth++;

  if (depth < PLUMBLINE_MAX_DEPTH
      && plumbline_c_write (self->ring, PLUMBLINE_RECORD_BEGIN, now_ns, NULL, name))
    {
      self->kept[depth / 32] |= 1u << depth % 32;
      return;
    }
  if (depth < PLUMBLINE_MAX_DEPTH)
    self->kept[depth / 32] &= ~(1u << depth % 32);
  plumbline_c_lose (self->ring, PLUMBLINE_LOST_SLICES, 1);
}

PLUMBLINE_INLINE void
plumbline_a_close_range (PlumblineThread *self, int64_t now_ns)
{
  if (self->depth > 0 && --self->depth < PLUMBLINE_MAX_DEPTH
      && self->kept[self->depth / 32] >> self->depth % 32 & 1)
    plumbline_a_write_end (self->ring, PLUMBLINE_RECORD_END, now_ns);
}

PLUMBLINE_APART void
plumbline_a_record (unsigned type, const char *name, double value)
{
  PlumblineThread *self = &plumbline_a_thread_1;
  int64_t now_ns = plumbline_c_now ();
  int64_t no_budget = 0;

  self->skip = 0;
  if (__builtin_expect (self->ring == NULL || now_ns - self->checked_ns > PLUMBLINE_CHECK_NS
                            || PLUMBLINE_LOAD (self->ring->state) != PLUMBLINE_STATE_OPEN
                            || !PLUMBLINE_LOAD (plumbline_a_module_1.is_hooked),
                        0))
    now_ns = plumbline_a_attend (self, now_ns);
  if (self->ring == NULL)
    return;

  if (type == PLUMBLINE_RECORD_BEGIN)
    plumbline_a_open_range (self, now_ns, name);
  else if (type == PLUMBLINE_RECORD_END)
    plumbline_a_close_range (self, now_ns);
  else if (type == PLUMBLINE_RECORD_COUNTER)
    {
      if (!plumbline_c_write (self->ring, type, now_ns, &value, name))
        plumbline_c_lose (self->ring, PLUMBLINE_LOST_POINTS, 1);
    }
  else if (type == PLUMBLINE_RECORD_FRAME)
    {
      if (!plumbline_c_write (self->ring, type, now_ns, &no_budget, name))
        plumbline_c_lose (self->ring, PLUMBLINE_LOST_FRAMES, 1);
    }
  else if (!plumbline_c_write (self->ring, type, now_ns, NULL, name) && type == PLUMBLINE_RECORD_MARK)
    plumbline_c_lose (self->ring, PLUMBLINE_LOST_SLICES, 1);
}

PLUMBLINE_INLINE __attribute__ ((always_inline)) void
plumbline_a_annotate (unsigned type, const char *name, double value)
{
  if (__builtin_expect (--plumbline_a_thread_1.skip < 0, 0))
    plumbline_a_record (type, name, value);
}

PLUMBLINE_INLINE void
plumbline_begin (const char *name)
{
  plumbline_a_annotate (PLUMBLINE_RECORD_BEGIN, name, 0);
}

PLUMBLINE_INLINE void
plumbline_end (void)
{
  plumbline_a_annotate (PLUMBLINE_RECORD_END, NULL, 0);
}

PLUMBLINE_INLINE void
plumbline_mark (const char *name)
{
  plumbline_a_annotate (PLUMBLINE_RECORD_MARK, name, 0);
}

PLUMBLINE_INLINE void
plumbline_counter (const char *name, double value)
{
  plumbline_a_annotate (PLUMBLINE_RECORD_COUNTER, name, value);
}

PLUMBLINE_INLINE void
plumbline_frame (const char *stream)
{
  plumbline_a_annotate (PLUMBLINE_RECORD_FRAME, stream, 0);
}

/* The name is kept, for captures that begin later. */
PLUMBLINE_INLINE void
plumbline_name_thread (const char *name)
{
  PlumblineThread *self = &plumbline_a_thread_1;
  size_t length = plumbline_c_measure (name, sizeof self->name - 1);

  if (length > 0)
    __builtin_memcpy (self->name, name, length);
  self->name[length] = '\0';
  plumbline_a_annotate (PLUMBLINE_RECORD_THREAD_NAME, self->name, 0);
}

PLUMBLINE_INLINE void
plumbline_a_end_scope (const char *scope)
{
  (void) scope;
  plumbline_end ();
}

#define PLUMBLINE_JOIN(a, b) a##b
#define PLUMBLINE_SCOPE_NUMBER(name, number)                                                                 \
  const char PLUMBLINE_JOIN (plumbline_a_scope_, number)                                                     \
      __attribute__ ((cleanup (plumbline_a_end_scope), unused))                                              \
      = (plumbline_begin (name), '\0')
#define PLUMBLINE_SCOPE(name) PLUMBLINE_SCOPE_NUMBER (name, __COUNTER__)

#endif /* PLUMBLINE_CHANNEL_ONLY */

#pragma GCC diagnostic pop

#endif /* PLUMBLINE_DISABLE */
#endif /* PLUMBLINE_ANNOTATE_H */
