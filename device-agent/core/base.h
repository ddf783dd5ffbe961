/* What every part of the agent needs. The agent has one thread, so nothing in it is locked. */
#pragma once

#include "format/records.h"

#include <time.h>

/* Marks text that the host translates. */
#define N_(text) text

#define PLB_COUNT(array) (sizeof (array) / sizeof *(array))
#define PLB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PLB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PLB_PRINTF(format_index) __attribute__ ((format (printf, format_index, format_index + 1)))

#define PLB_MS INT64_C (1000000)
#define PLB_SECOND INT64_C (1000000000)

/* Why something cannot be done, in the shape of a warning. */
typedef struct
{
  const char *code;
  char message[768];
  const char *fix;
} PlbProblem;

/* @code and @fix must be static. Returns: false, for the caller to return in turn */
bool plb_problem_set (PlbProblem *self, const char *code, const char *fix, const char *format, ...)
    PLB_PRINTF (4);

/* Returns: the clock's reading, or -1 */
int64_t plb_clock_read (clockid_t clock);
/* Returns: the time on the capture's clock */
int64_t plb_now (void);
struct timespec plb_timespec (int64_t ns);

/* These end the agent when memory runs out; the host keeps what it has, as after any other death. */
void *plb_checked (void *memory);
void *plb_alloc (size_t size); /* zeroed */
void *plb_resize (void *array, size_t count, size_t item_size);

/* Returns: whether the errno @error means that the user lacks some right */
bool plb_is_denial (int error);

/* Adds @name to a list for people, which ends with an ellipsis once it is full. */
void plb_append_name (char *list, size_t size, const char *name);

/* Appends each of @words (nullable) with its NUL. */
void plb_put_words (PlbBuffer *out, char *const *words);

/* ioctl(), whose request has another type in each libc, tried again when interrupted. */
int plb_ioctl (int fd, uint32_t request, void *argument);

/* Closes *@fd unless it is negative, and sets it to -1. */
void plb_close (int *fd);

/* Returns: the architecture of the kernel, named as the agents are */
const char *plb_kernel_arch (void);
