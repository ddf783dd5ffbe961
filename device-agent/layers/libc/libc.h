/* The part of libc that layers and their helpers may use: what glibc and bionic both export, with the same
 * layouts and constants, from glibc 2.17 and Android 8 on. shared-cc links against the functions declared
 * here and no others, and lets the usual names, such as <string.h>, stand for this header.
 *
 * What cannot be had: _Thread_local (use a pthread key), long double, condition variables (use a futex),
 * FILE (use dprintf), struct stat, signal sets, and constructors in a program. The kernel's own headers,
 * <linux/…>, are there. Any other build gets the system's headers, so that tests can use the sanitizers.
 */
#pragma once

#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLB_EXPORT __attribute__ ((visibility ("default")))

#ifndef PLB_LIBC_SUBSET

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#else

#include <asm/errno.h>
#include <asm/socket.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/mman.h>
#include <linux/poll.h>
#include <linux/prctl.h>

#pragma GCC visibility push(default)

typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t;
typedef long time_t;
typedef int pid_t;
typedef unsigned uid_t;
typedef unsigned gid_t;

#define static_assert _Static_assert

#ifdef __LP64__
#define PLB_PRI64 "l"
#else
#define PLB_PRI64 "ll"
#endif
#define PRId64 PLB_PRI64 "d"
#define PRIu64 PLB_PRI64 "u"
#define PRIx64 PLB_PRI64 "x"
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"

#ifdef __ANDROID__
int *__errno (void);
#define errno (*__errno ())
#else
int *__errno_location (void);
#define errno (*__errno_location ())
#endif

/* Memory */

void *malloc (size_t size);
void *calloc (size_t count, size_t size);
void *realloc (void *memory, size_t size);
int posix_memalign (void **out, size_t alignment, size_t size);
void free (void *memory);

#define MAP_FAILED ((void *) -1)
void *mmap (void *address, size_t size, int protection, int flags, int fd, off_t offset);
int munmap (void *address, size_t size);

/* Strings */

void *memchr (const void *memory, int byte, size_t size);
int memcmp (const void *a, const void *b, size_t size);
void *memcpy (void *to, const void *from, size_t size);
void *memmove (void *to, const void *from, size_t size);
void *memset (void *to, int byte, size_t size);
char *strchr (const char *text, int byte);
int strcmp (const char *a, const char *b);
char *strcpy (char *to, const char *from);
size_t strcspn (const char *text, const char *bytes);
char *strdup (const char *text);
char *strerror (int number);
size_t strlen (const char *text);
int strncmp (const char *a, const char *b, size_t size);
char *strndup (const char *text, size_t size);
size_t strnlen (const char *text, size_t size);
char *strrchr (const char *text, int byte);
size_t strspn (const char *text, const char *bytes);
char *strstr (const char *text, const char *part);
long strtol (const char *text, char **out_end, int base);
unsigned long strtoul (const char *text, char **out_end, int base);
unsigned long long strtoull (const char *text, char **out_end, int base);
int snprintf (char *to, size_t size, const char *format, ...);
int vsnprintf (char *to, size_t size, const char *format, va_list arguments);
void qsort (void *items, size_t count, size_t size, int (*compare) (const void *, const void *));

/* The process */

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
char *getenv (const char *name);
int setenv (const char *name, const char *value, int replace);
int unsetenv (const char *name);
pid_t getpid (void);
uid_t getuid (void);
uid_t geteuid (void);
int prctl (int option, ...);
_Noreturn void abort (void);
_Noreturn void exit (int status);
_Noreturn void _exit (int status);
/* libgcc calls it on a division by zero. */
int raise (int signal);

#define SYS_futex __NR_futex
#define SYS_gettid __NR_gettid
#define SYS_memfd_create __NR_memfd_create
long syscall (long number, ...);

/* Neither libc exports atexit or pthread_atfork. A layer is never unloaded, so it need not name itself. */
int __cxa_atexit (void (*function) (void *), void *argument, void *library);
int __register_atfork (void (*prepare) (void), void (*parent) (void), void (*child) (void), void *library);
#define atexit(function) __cxa_atexit ((void (*) (void *)) (function), NULL, NULL)
#define pthread_atfork(prepare, parent, child) __register_atfork (prepare, parent, child, NULL)

/* Children, which only a program may have. */

#define SIGHUP 1
#define SIGINT 2
#define SIGKILL 9
#define SIGPIPE 13
#define SIGTERM 15
#define SIGCHLD 17
typedef void (*sighandler_t) (int);
#define SIG_DFL ((sighandler_t) 0)
#define SIG_IGN ((sighandler_t) 1)
sighandler_t signal (int number, sighandler_t handler);
int kill (pid_t pid, int number);

#define WNOHANG 1
#define WTERMSIG(status) ((status) &0x7f)
#define WIFSIGNALED(status) (WTERMSIG (status) != 0 && WTERMSIG (status) != 0x7f)
#define WEXITSTATUS(status) (((status) >> 8) & 0xff)
pid_t fork (void);
pid_t waitpid (pid_t pid, int *out_status, int options);
int setpgid (pid_t pid, pid_t group);
int execlp (const char *program, const char *argument, ...);
char *mkdtemp (char *pattern);

struct rlimit
{
  unsigned long rlim_cur;
  unsigned long rlim_max;
};

#define RLIMIT_CORE 4
int setrlimit (int resource, const struct rlimit *limit);

/* Time */

struct timespec
{
  time_t tv_sec;
  long tv_nsec;
};

typedef int clockid_t;
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_MONOTONIC_RAW 4
#define CLOCK_MONOTONIC_COARSE 6
#define CLOCK_BOOTTIME 7
int clock_gettime (clockid_t clock, struct timespec *out);
int nanosleep (const struct timespec *duration, struct timespec *out_left);

/* Files */

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define R_OK 4
int access (const char *path, int mode);
int open (const char *path, int flags, ...);
int close (int fd);
int dup (int fd);
int dup2 (int fd, int to);
int fcntl (int fd, int command, ...);
int ftruncate (int fd, off_t size);
ssize_t read (int fd, void *to, size_t size);
ssize_t readlink (const char *path, char *to, size_t size);
ssize_t write (int fd, const void *from, size_t size);
int dprintf (int fd, const char *format, ...) __attribute__ ((format (printf, 2, 3)));
int poll (struct pollfd *fds, unsigned long count, int timeout_ms);

/* Sockets */

typedef unsigned socklen_t;
struct sockaddr;

struct sockaddr_un
{
  unsigned short sun_family;
  char sun_path[108];
};

struct ucred
{
  pid_t pid;
  uid_t uid;
  gid_t gid;
};

struct iovec
{
  void *iov_base;
  size_t iov_len;
};

struct msghdr
{
  void *msg_name;
  socklen_t msg_namelen;
  struct iovec *msg_iov;
  size_t msg_iovlen;
  void *msg_control;
  size_t msg_controllen;
  int msg_flags;
};

struct cmsghdr
{
  size_t cmsg_len;
  int cmsg_level;
  int cmsg_type;
};

#define AF_UNIX 1
#define SOCK_STREAM 1
#define SOCK_DGRAM 2
#define SOCK_SEQPACKET 5
#define SOCK_CLOEXEC O_CLOEXEC
#define SOCK_NONBLOCK O_NONBLOCK
#define MSG_PEEK 0x2
#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000
#define MSG_CMSG_CLOEXEC 0x40000000
#define SCM_RIGHTS 1
#define CMSG_ALIGN(size) (((size) + sizeof (long) - 1) & ~(sizeof (long) - 1))
#define CMSG_DATA(header) ((unsigned char *) ((struct cmsghdr *) (header) + 1))
#define CMSG_LEN(size) (sizeof (struct cmsghdr) + (size))
#define CMSG_SPACE(size) (sizeof (struct cmsghdr) + CMSG_ALIGN (size))
#define CMSG_FIRSTHDR(message)                                                                               \
  ((message)->msg_controllen >= sizeof (struct cmsghdr) ? (struct cmsghdr *) (message)->msg_control : NULL)
int socket (int family, int type, int protocol);
int connect (int fd, const struct sockaddr *address, socklen_t size);
int getsockopt (int fd, int level, int name, void *out, socklen_t *size);
int setsockopt (int fd, int level, int name, const void *value, socklen_t size);
ssize_t send (int fd, const void *from, size_t size, int flags);
ssize_t recv (int fd, void *to, size_t size, int flags);
ssize_t sendmsg (int fd, const struct msghdr *message, int flags);
ssize_t recvmsg (int fd, struct msghdr *message, int flags);

/* Threads. All attributes must be NULL. */

/* Larger than either libc's, and to both all zeros are an unlocked mutex. */
typedef struct
{
  uint64_t opaque[8];
} pthread_mutex_t;
typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef int pthread_once_t;

/* clang-format off */
#define PTHREAD_MUTEX_INITIALIZER { { 0 } }
/* clang-format on */
#define PTHREAD_ONCE_INIT 0
int pthread_mutex_init (pthread_mutex_t *mutex, const void *attributes);
int pthread_mutex_destroy (pthread_mutex_t *mutex);
int pthread_mutex_lock (pthread_mutex_t *mutex);
int pthread_mutex_trylock (pthread_mutex_t *mutex);
int pthread_mutex_unlock (pthread_mutex_t *mutex);
int pthread_once (pthread_once_t *once, void (*function) (void));
int pthread_key_create (pthread_key_t *out, void (*at_thread_exit) (void *));
void *pthread_getspecific (pthread_key_t key);
int pthread_setspecific (pthread_key_t key, const void *value);
int pthread_create (pthread_t *out, const void *attributes, void *(*run) (void *), void *argument);
int pthread_detach (pthread_t thread);
int pthread_join (pthread_t thread, void **out_result);
pthread_t pthread_self (void);
int sched_yield (void);

/* Libraries */

typedef struct
{
  const char *dli_fname;
  void *dli_fbase;
  const char *dli_sname;
  void *dli_saddr;
} Dl_info;

#define RTLD_LOCAL 0
#define RTLD_LAZY 1
#define RTLD_NOLOAD 4
#if defined __ANDROID__ && !defined __LP64__
#define RTLD_NOW 0
#define RTLD_GLOBAL 2
#define RTLD_DEFAULT ((void *) -1L)
#define RTLD_NEXT ((void *) -2L)
#else
#define RTLD_NOW 2
#define RTLD_GLOBAL 0x100
#define RTLD_DEFAULT ((void *) 0)
#define RTLD_NEXT ((void *) -1L)
#endif
void *dlopen (const char *path, int flags);
void *dlsym (void *library, const char *name);
void *dlvsym (void *library, const char *name, const char *version);
int dladdr (const void *address, Dl_info *out);
int dlclose (void *library);
char *dlerror (void);

/* Its first members; only libc makes one. */
struct dl_phdr_info
{
  uintptr_t dlpi_addr;
  const char *dlpi_name;
  const void *dlpi_phdr;
};

int dl_iterate_phdr (int (*visit) (struct dl_phdr_info *info, size_t size, void *data), void *data);

/* For start.c alone. */
#ifdef __ANDROID__
_Noreturn void __libc_init (void *stack, void *unused, void *main, void *arrays);
#else
_Noreturn int __libc_start_main (void *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
                                 void *stack);
#endif

#pragma GCC visibility pop

#endif
