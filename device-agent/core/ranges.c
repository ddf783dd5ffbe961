#include "core/ranges.h"

#include "core/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER_SIZE 16
#define MAX_SIZE (4u << 20)
/* A link that falls silent never closes stdin. */
#define IDLE_S 60

static bool
answer (char *request)
{
  long long offset = strtoll (request, &request, 10);
  unsigned long wanted = strtoul (request, &request, 10);
  size_t size = PLB_MIN (wanted, MAX_SIZE);
  uint8_t *bytes = plb_alloc (HEADER_SIZE + size);
  int fd = open (request + (*request == ' '), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  struct stat status = { 0 };
  ssize_t count = fd >= 0 && fstat (fd, &status) == 0 ? pread (fd, bytes + HEADER_SIZE, size, offset) : -1;

  plb_store_le (bytes, (uint64_t) (count < 0 ? -(int64_t) errno : status.st_size), 8);
  plb_store_le (bytes + 8, (uint64_t) PLB_MAX (count, 0), 8);
  plb_close (&fd);

  bool sent = plb_write_all (STDOUT_FILENO, bytes, HEADER_SIZE + (size_t) PLB_MAX (count, 0));
  free (bytes);
  return sent;
}

int
plb_ranges_serve (void)
{
  char *request = NULL;
  size_t capacity = 0;

  do
    alarm (IDLE_S);
  while (getdelim (&request, &capacity, '\0', stdin) > 0 && answer (request));
  free (request);
  return 0;
}
