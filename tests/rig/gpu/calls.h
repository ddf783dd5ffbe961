/* What the kernel is to a driver: open files, and the callers' memory. The callers' ioctl() and mmap() arrive
 * as seccomp notifications. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define COUNT(array) (sizeof (array) / sizeof *(array))
/* The system calls of 32-bit Arm programs. */
#define ARM_IOCTL 54
#define ARM_MMAP2 192

typedef struct
{
  uint64_t id;
  pid_t pid;
  bool is_32_bit;
  uint32_t word;
  uint64_t argument;
} Call;

typedef struct File File;

typedef struct
{
  const char *name;
  size_t state_size;
  /* Returns: what the caller gets, or a negative errno */
  long (*ioctl) (File *file, const Call *call);
  /* Both are nullable. */
  void (*tick) (File *file);
  void (*release) (File *file);
} FileOps;

struct File
{
  const FileOps *ops;
  void *state; /* zeroed at first */
  unsigned id;
  uint8_t *memory; /* what callers may map */
  size_t memory_size;
  /* The driver sets these. */
  int64_t due_ns;   /* when to tick, on CLOCK_MONOTONIC_RAW; 0 for never */
  bool is_readable; /* what poll() says */
  bool is_gone;     /* poll() says POLLHUP, and each call fails with ENODEV */
};

extern const FileOps kbase_ops, kgsl_ops;

/* Answers until no process is under the filter. */
void serve_calls (int listener);

/* Returns: (transfer none): a file that the caller now has as *@fd */
File *open_for_caller (const Call *call, const FileOps *ops, size_t memory_size, long *fd);
/* Both return 0 or -EFAULT. */
int copy_in (const Call *call, void *to, uint64_t from, size_t size);
int copy_out (const Call *call, uint64_t to, const void *from, size_t size);

/* Adds a line about @file to the ledger, which is written out when a file opens or closes. */
void note (const File *file, const char *format, ...) __attribute__ ((format (printf, 2, 3)));
/* Ends the program, with errno's text, unless @condition holds. */
void require (bool condition, const char *what);
int64_t read_clock (clockid_t clock);
