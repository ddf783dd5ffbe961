#include "sources/inside/inlet.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define TMPFS_MAGIC 0x01021994
#define FUTEX_WAKE 1L

/* A file that can shrink, or that is of huge pages, can bring SIGBUS to whoever has it mapped.
 * Returns: the size of the records' area, or 0 */
static uint32_t
measure (int fd)
{
  int seals = fcntl (fd, F_GET_SEALS);
  struct statfs system;
  struct stat status;

  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs (fd, &system) != 0 || system.f_type != TMPFS_MAGIC
      || fstat (fd, &status) != 0)
    return 0;

  int64_t size = status.st_size - (int64_t) sizeof (PlumblineRing);
  return size >= 4096 && size <= PLB_WIRE_RING_SIZE && (size & (size - 1)) == 0 ? (uint32_t) size : 0;
}

static void
unmap (PlbInlet *self)
{
  syscall (SYS_futex, &self->ring->state, FUTEX_WAKE, 1L);
  munmap (self->ring, sizeof *self->ring + self->size);
  self->ring = NULL;
}

bool
plb_inlet_open (PlbInlet *self, int fd, uint32_t index)
{
  PlumblineRing facts;

  self->size = measure (fd);
  if (self->size == 0)
    return false;
  self->ring = mmap (NULL, sizeof facts + self->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (self->ring == MAP_FAILED)
    return false;

  memcpy (&facts, self->ring, sizeof facts);
  if (facts.version != PLUMBLINE_VERSION || facts.size != self->size)
    {
      plb_inlet_refuse (self);
      return false;
    }
  self->index = index;
  self->is_layer = facts.writer == PLUMBLINE_WRITER_LAYER;
  self->is_held = facts.is_held != 0;
  memcpy (self->agents, facts.agents, sizeof self->agents);
  self->tid = facts.tid > 0 ? facts.tid : self->pid;
  self->parent = facts.parent;
  self->session = facts.session;
  memcpy (self->thread_name, facts.thread_name, sizeof self->thread_name - 1);
  return true;
}

bool
plb_inlet_is_taken (const PlbInlet *self)
{
  return PLUMBLINE_LOAD (self->ring->reader) != 0;
}

bool
plb_inlet_is_contested (const PlbInlet *self)
{
  return PLUMBLINE_LOAD (self->ring->n_offers) - PLUMBLINE_LOAD (self->ring->n_refusals) > 1;
}

bool
plb_inlet_take (PlbInlet *self)
{
  uint32_t nobody = 0;

  return __atomic_compare_exchange_n (&self->ring->reader, &nobody, self->index + 1, false, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE);
}

void
plb_inlet_refuse (PlbInlet *self)
{
  plumbline_c_refuse (self->ring, PLUMBLINE_STATE_REFUSED);
  unmap (self);
}

void
plb_inlet_close (PlbInlet *self)
{
  size_t page = (size_t) sysconf (_SC_PAGESIZE);

  /* One that was merely closed would be replaced at once. */
  PLUMBLINE_STORE (self->ring->state, self->is_damaged ? PLUMBLINE_STATE_REFUSED : PLUMBLINE_STATE_CLOSED);
  /* A thread that has gone quiet keeps its mapping. */
  if (self->size > page)
    madvise ((char *) self->ring + page, self->size - page, MADV_REMOVE);
  unmap (self);
}

void
plb_inlet_stop (PlbInlet *self)
{
  if (!self->is_layer)
    return;
  PLUMBLINE_STORE (self->ring->state, PLUMBLINE_STATE_STOPPING);
  syscall (SYS_futex, &self->ring->state, FUTEX_WAKE, 1L);
}

bool
plb_inlet_is_stopping (const PlbInlet *self)
{
  return PLUMBLINE_LOAD (self->ring->state) == PLUMBLINE_STATE_STOPPING;
}

void
plb_inlet_snap (PlbInlet *self)
{
  __atomic_add_fetch (&self->ring->beat, 1, __ATOMIC_RELAXED);
  self->head = PLUMBLINE_LOAD (self->ring->head);
  self->is_damaged |= self->head - self->tail > self->size;
}

bool
plb_inlet_next (PlbInlet *self, PlumblineRecord *out, PlbBuffer *scratch)
{
  while (!self->is_damaged && self->tail != self->head)
    {
      uint32_t at = self->tail & (self->size - 1);
      const PlumblineRecord *record = (const PlumblineRecord *) (self->ring + 1) + at / sizeof *record;

      *out = *(const volatile PlumblineRecord *) record;
      self->is_damaged = out->size == 0 || out->size % PLUMBLINE_ALIGNMENT != 0 || out->size > self->size - at
                         || out->size > self->head - self->tail || out->size > PLB_WIRE_MAX_RECORD;
      if (self->is_damaged)
        break;
      self->tail += out->size;
      if (out->type == PLUMBLINE_RECORD_PADDING)
        continue;
      plb_buffer_reset (scratch);
      plb_buffer_put (scratch, record + 1, out->size - sizeof *record);
      return true;
    }
  return false;
}

bool
plb_inlet_release (PlbInlet *self, int64_t lost[PLUMBLINE_N_LOSSES])
{
  uint32_t used = PLUMBLINE_LOAD (self->ring->head) - PLUMBLINE_LOAD (self->ring->tail);

  if (self->is_damaged)
    return false;
  PLUMBLINE_STORE (self->ring->tail, self->tail);
  for (size_t i = 0; i < PLUMBLINE_N_LOSSES; i++)
    {
      uint32_t count = PLUMBLINE_LOAD (self->ring->lost[i]);

      lost[i] += count - self->lost[i];
      self->lost[i] = count;
    }
  return used > self->size / 2;
}
