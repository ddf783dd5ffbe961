/* A caller's descriptor is the reading end of a pipe. It polls as readable while a byte is in it, and our
 * end reports an error once every copy is closed. A pipe cannot be mapped, so from mmap() until the next
 * ioctl() the descriptor is the file's memory instead. */
#include "calls.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_FILES 64
#define NS_PER_S 1000000000
#define LOAN_CHECK_NS 20000000
/* Stands for a call that the kernel should carry out itself. */
#define NOT_OURS (-5000)
/* SECCOMP_IOCTL_NOTIF_SET_FLAGS, since Linux 6.6. Its one flag makes calls quicker. */
#define SET_SYNC_WAKE_UP _IOW ('!', 4, uint64_t)

typedef struct
{
  File file; /* unused while it has no ops */
  int pipe_fd, memory_fd;
  struct stat pipe_status, memory_status;
  bool has_byte;
  pid_t borrower; /* has the memory in place of the pipe; 0 for nobody */
  int borrowed_fd;
} Entry;

static Entry entries[MAX_FILES];
static int listener;

void
require (bool condition, const char *what)
{
  if (condition)
    return;
  perror (what);
  exit (125);
}

int64_t
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (int64_t) now.tv_sec * NS_PER_S + now.tv_nsec;
}

void
note (const File *file, const char *format, ...)
{
  va_list arguments;

  printf ("%u ", file->id);
  va_start (arguments, format);
  vprintf (format, arguments);
  va_end (arguments);
  putchar ('\n');
}

int
copy_in (const Call *call, void *to, uint64_t from, size_t size)
{
  struct iovec ours = { to, size }, theirs = { (void *) (uintptr_t) from, size };

  return process_vm_readv (call->pid, &ours, 1, &theirs, 1, 0) == (ssize_t) size ? 0 : -EFAULT;
}

int
copy_out (const Call *call, uint64_t to, const void *from, size_t size)
{
  struct iovec ours = { (void *) from, size }, theirs = { (void *) (uintptr_t) to, size };

  return process_vm_writev (call->pid, &ours, 1, &theirs, 1, 0) == (ssize_t) size ? 0 : -EFAULT;
}

static bool
is_same (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool
identify (pid_t pid, int fd, struct stat *status)
{
  char path[64];

  snprintf (path, sizeof path, "/proc/%d/fd/%d", pid, fd);
  return stat (path, status) == 0;
}

static int
open_to_read (int fd)
{
  char path[64];

  snprintf (path, sizeof path, "/proc/self/fd/%d", fd);
  int reader = open (path, O_RDONLY | O_NONBLOCK);
  require (reader >= 0, path);
  return reader;
}

/* Gives the caller a way to read @ours, as @theirs, or if that is -1 as any free descriptor. */
static long
hand_over (const Call *call, int ours, int theirs)
{
  struct seccomp_notif_addfd gift = {
    .id = call->id,
    .flags = theirs < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD,
    .srcfd = open_to_read (ours),
    .newfd = theirs < 0 ? 0 : theirs,
    .newfd_flags = O_CLOEXEC,
  };
  long result = ioctl (listener, (int) SECCOMP_IOCTL_NOTIF_ADDFD, &gift);

  if (result < 0)
    result = -errno;
  close (gift.srcfd);
  return result;
}

static void
add_memory (Entry *entry, size_t size)
{
  size_t page = sysconf (_SC_PAGESIZE);

  entry->file.memory_size = size = (size + page - 1) / page * page;
  entry->memory_fd = memfd_create ("samples", 0);
  require (ftruncate (entry->memory_fd, size) == 0 && fstat (entry->memory_fd, &entry->memory_status) == 0,
           "memfd");
  entry->file.memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, entry->memory_fd, 0);
  require (entry->file.memory != MAP_FAILED, "mmap");
}

static Entry *
add_entry (const Call *call, const FileOps *ops)
{
  static unsigned n_opened;
  Entry *entry = entries;
  int ends[2];

  while (entry->file.ops != NULL)
    require (++entry < entries + MAX_FILES, "too many open files");
  require (pipe (ends) == 0, "pipe");
  close (ends[0]);
  *entry = (Entry){ .file = { ops, calloc (1, ops->state_size), n_opened++ }, .pipe_fd = ends[1] };
  require (entry->file.state != NULL && fstat (entry->pipe_fd, &entry->pipe_status) == 0, ops->name);
  note (&entry->file, "open %s %d", ops->name, call->is_32_bit ? 32 : 64);
  fflush (stdout);
  return entry;
}

File *
open_for_caller (const Call *call, const FileOps *ops, size_t memory_size, long *fd)
{
  Entry *entry = add_entry (call, ops);

  add_memory (entry, memory_size);
  *fd = hand_over (call, entry->pipe_fd, -1);
  return &entry->file;
}

static void
release (Entry *entry)
{
  File *file = &entry->file;

  if (file->ops->release != NULL)
    file->ops->release (file);
  note (file, "close");
  fflush (stdout);
  if (file->memory != NULL)
    {
      munmap (file->memory, file->memory_size);
      close (entry->memory_fd);
    }
  close (entry->pipe_fd);
  free (file->state);
  /* What is gone stays known, to refuse further calls. */
  *entry = file->is_gone
               ? (Entry){ { file->ops, .is_gone = true }, .pipe_fd = -1, .pipe_status = entry->pipe_status }
               : (Entry){ 0 };
}

/* Brings what poll() says up to date. */
static void
settle (Entry *entry)
{
  char byte = 0;

  if (entry->file.is_gone && entry->pipe_fd >= 0)
    release (entry);
  else if (entry->file.is_readable && !entry->has_byte)
    entry->has_byte = write (entry->pipe_fd, &byte, 1) == 1;
  else if (!entry->file.is_readable && entry->has_byte)
    {
      int reader = open_to_read (entry->pipe_fd);

      require (read (reader, &byte, 1) == 1, "a caller has read from its descriptor");
      close (reader);
      entry->has_byte = false;
    }
}

/* Returns: (nullable): what the caller has as @fd. A device's placeholder is replaced when it is first used.
 */
static Entry *
find_entry (const Call *call, int fd)
{
  static const struct
  {
    const char *path;
    const FileOps *ops;
  } devices[] = { { "dev/mali0", &kbase_ops }, { "dev/kgsl-3d0", &kgsl_ops } };
  struct stat status, placeholder;

  if (!identify (call->pid, fd, &status))
    return NULL;
  for (Entry *entry = entries; entry < entries + MAX_FILES; entry++)
    if (is_same (&status, &entry->pipe_status) || is_same (&status, &entry->memory_status))
      return entry;
  for (size_t i = 0; i < COUNT (devices); i++)
    if (stat (devices[i].path, &placeholder) == 0 && is_same (&status, &placeholder))
      {
        Entry *entry = add_entry (call, devices[i].ops);

        hand_over (call, entry->pipe_fd, fd);
        return entry;
      }
  return NULL;
}

/* Like SELinux, it goes by an ioctl's type and number. Returns: an errno, or 0 */
static int
find_refusal (uint32_t word)
{
  static uint64_t n_tries[1 << 16];
  uint16_t command = word;

  for (size_t i = 0; i < count_setting ("refuse"); i += 3)
    if ((uint16_t) get_setting ("refuse", i) == command
        && n_tries[command]++ >= get_setting ("refuse", i + 2))
      return get_setting ("refuse", i + 1);
  return 0;
}

static long
answer_ioctl (Entry *entry, const Call *call, int fd)
{
  if (entry->borrower != 0)
    hand_over (call, entry->pipe_fd, fd);
  entry->borrower = 0;

  int refusal = find_refusal (call->word);
  long result = refusal != 0 ? -refusal : entry->file.ops->ioctl (&entry->file, call);
  note (&entry->file, "ioctl %u %ld", call->word, result);
  settle (entry);
  return result;
}

static long
answer_mmap (Entry *entry, const Call *call, int fd, uint64_t length)
{
  if (length > entry->file.memory_size)
    return -EINVAL;
  hand_over (call, entry->memory_fd, fd);
  entry->borrower = call->pid;
  entry->borrowed_fd = fd;
  return NOT_OURS;
}

static long
answer (const struct seccomp_notif *request)
{
  const __u64 *arguments = request->data.args;
  bool is_32_bit = (request->data.arch & __AUDIT_ARCH_64BIT) == 0;
  bool is_ioctl = request->data.nr == (is_32_bit ? ARM_IOCTL : SYS_ioctl);
  Call call = { request->id, request->pid, is_32_bit, arguments[1], arguments[2] };
  int fd = arguments[is_ioctl ? 0 : 4];
  Entry *entry = find_entry (&call, fd);

  if (entry == NULL)
    return NOT_OURS;
  if (entry->file.is_gone)
    return -ENODEV;
  return is_ioctl ? answer_ioctl (entry, &call, fd) : answer_mmap (entry, &call, fd, arguments[1]);
}

/* Either ioctl fails if the caller has been killed meanwhile. */
static void
take_call (void)
{
  struct seccomp_notif request = { 0 };

  if (ioctl (listener, (int) SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
    return;

  long result = answer (&request);
  struct seccomp_notif_resp response = { .id = request.id };
  if (result == NOT_OURS)
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else if (result < 0)
    response.error = result;
  else
    response.val = result;
  ioctl (listener, (int) SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static bool
is_loan_over (const Entry *entry)
{
  struct stat status;

  return entry->borrower != 0
         && !(identify (entry->borrower, entry->borrowed_fd, &status)
              && is_same (&status, &entry->memory_status));
}

static void
tend (Entry *entry, bool is_closed)
{
  File *file = &entry->file;

  if (is_closed || is_loan_over (entry))
    release (entry);
  else if (file->due_ns != 0 && file->due_ns <= read_clock (CLOCK_MONOTONIC_RAW))
    {
      file->ops->tick (file);
      settle (entry);
    }
}

/* Waits for a call, a close or a tick. @watched starts with the listener. Returns: how many it has */
static size_t
wait_for_work (struct pollfd *watched)
{
  int64_t now_ns = read_clock (CLOCK_MONOTONIC_RAW), wait_ns = LOAN_CHECK_NS;
  size_t n_watched = 1;

  for (size_t i = 0; i < MAX_FILES; i++)
    {
      const Entry *entry = &entries[i];
      int64_t due_ns = entry->file.due_ns;

      watched[1 + i]
          = (struct pollfd){ entry->file.ops != NULL && entry->borrower == 0 ? entry->pipe_fd : -1 };
      if (entry->file.ops != NULL)
        n_watched = 2 + i;
      if (due_ns != 0 && due_ns - now_ns < wait_ns)
        wait_ns = due_ns > now_ns ? due_ns - now_ns : 0;
    }
  require (ppoll (watched, n_watched, &(struct timespec){ 0, wait_ns }, NULL) >= 0, "ppoll");
  return n_watched;
}

void
serve_calls (int fd)
{
  struct pollfd watched[1 + MAX_FILES] = { { fd, POLLIN } };

  listener = fd;
  ioctl (listener, SET_SYNC_WAKE_UP, 1L);
  while ((watched[0].revents & POLLHUP) == 0)
    {
      size_t n_watched = wait_for_work (watched);

      /* A close comes before the call that followed it. */
      for (size_t i = 1; i < n_watched; i++)
        tend (&entries[i - 1], watched[i].revents != 0);
      if (watched[0].revents & POLLIN)
        take_call ();
    }
  for (Entry *entry = entries; entry < entries + MAX_FILES; entry++)
    if (entry->file.state != NULL)
      release (entry);
}
