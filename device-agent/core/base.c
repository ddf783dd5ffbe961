#include "core/base.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

bool
plb_problem_set (PlbProblem *self, const char *code, const char *fix, const char *format, ...)
{
  va_list arguments;

  self->code = code;
  self->fix = fix;
  va_start (arguments, format);
  vsnprintf (self->message, sizeof self->message, format, arguments);
  va_end (arguments);
  return false;
}

int64_t
plb_clock_read (clockid_t clock)
{
  struct timespec time;

  return clock_gettime (clock, &time) == 0 ? time.tv_sec * PLB_SECOND + time.tv_nsec : -1;
}

int64_t
plb_now (void)
{
  return plb_clock_read (CLOCK_MONOTONIC);
}

struct timespec
plb_timespec (int64_t ns)
{
  return (struct timespec){ .tv_sec = ns / PLB_SECOND, .tv_nsec = ns % PLB_SECOND };
}

void *
plb_checked (void *memory)
{
  if (memory == NULL)
    {
      fputs ("plumbline-agent: the device is out of memory\n", stderr);
      _exit (1);
    }
  return memory;
}

void *
plb_alloc (size_t size)
{
  return plb_checked (calloc (1, PLB_MAX (size, 1)));
}

void *
plb_resize (void *array, size_t count, size_t item_size)
{
  return plb_checked (realloc (array, PLB_MAX (count * item_size, 1)));
}

bool
plb_is_denial (int error)
{
  return error == EACCES || error == EPERM;
}

void
plb_append_name (char *list, size_t size, const char *name)
{
  static const char more[] = ", …";
  size_t length = strlen (list);

  if (length >= strlen (more) && strcmp (list + length - strlen (more), more) == 0)
    return;
  if (length > 0 && length + strlen (", ") + strlen (name) + sizeof more > size)
    snprintf (list + length, size - length, "%s", more);
  else
    snprintf (list + length, size - length, "%s%s", length > 0 ? ", " : "", name);
}

void
plb_put_words (PlbBuffer *out, char *const *words)
{
  for (; words != NULL && *words != NULL; words++)
    {
      size_t size = strlen (*words) + 1;

      memcpy (plb_checked (plb_buffer_grow (out, size)), *words, size);
    }
}

int
plb_ioctl (int fd, uint32_t request, void *argument)
{
  long result;

  while ((result = syscall (SYS_ioctl, fd, (unsigned long) request, argument)) < 0 && errno == EINTR)
    continue;
  return (int) result;
}

void
plb_close (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

const char *
plb_kernel_arch (void)
{
  static struct utsname names;

  uname (&names);
  return strncmp (names.machine, "armv", 4) == 0 ? "armv7" : names.machine;
}
