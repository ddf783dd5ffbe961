#include "core/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A record's size has 16 bits. */
#define MAX_RECORD_SIZE 65536
#define PREFETCH_SIZE 1024
#define CACHE_LINE_SIZE 64

int
plb_ring_map (PlbRing *self, int fd, size_t size)
{
  size_t page = (size_t) sysconf (_SC_PAGESIZE);
  /* Being writable tells the kernel never to overwrite what has not been read. */
  uint8_t *memory = mmap (NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  if (memory == MAP_FAILED)
    return errno;
  *self = (PlbRing){ .control = (void *) memory, .data = memory + page, .size = size };
  return 0;
}

void
plb_ring_unmap (PlbRing *self)
{
  if (self->control != NULL)
    munmap (self->control, (size_t) (self->data - (const uint8_t *) self->control) + self->size);
  free (self->joined);
  *self = (PlbRing){ 0 };
}

size_t
plb_ring_refresh (PlbRing *self)
{
  if (self->control != NULL)
    self->head = __atomic_load_n (&self->control->data_head, __ATOMIC_ACQUIRE);
  return self->size - (size_t) (self->head - self->tail);
}

const struct perf_event_header *
plb_ring_peek (PlbRing *self)
{
  if (self->tail == self->head)
    return NULL;

  size_t offset = (size_t) self->tail & (self->size - 1);
  size_t room = self->size - offset;
  const struct perf_event_header *record = (const void *) (self->data + offset);

  /* Another core wrote the records, so each line of them is a cache miss unless it is asked for early. */
  for (size_t ahead = 0; ahead < PLB_MIN (record->size, PREFETCH_SIZE); ahead += CACHE_LINE_SIZE)
    __builtin_prefetch (self->data + ((offset + PREFETCH_SIZE + ahead) & (self->size - 1)));
  if (record->size <= room)
    return record;
  if (self->joined == NULL)
    self->joined = plb_resize (NULL, MAX_RECORD_SIZE, 1);
  memcpy (self->joined, record, room);
  memcpy (self->joined + room, self->data, record->size - room);
  return (const void *) self->joined;
}

void
plb_ring_pop (PlbRing *self, const struct perf_event_header *record)
{
  self->tail += record->size;
}

void
plb_ring_release (PlbRing *self)
{
  if (self->control != NULL)
    __atomic_store_n (&self->control->data_tail, self->tail, __ATOMIC_RELEASE);
}
