/* One process of a stand-in app. As one forked from zygote does, it takes its name a moment after it starts.
 * It then works a little on two threads 60 times a second, and logs.
 *
 * The environment gives NAME, ACTIVITY and DEBUGGABLE, and each extra of the intent as EXTRA_KEY:
 *   frames    exit after this many
 *   crash     abort after 30 frames (the main process only)
 *   burn_ms   CPU time to use at frame 10
 *   pages     fresh pages to touch at frame 10
 *   apk       a file with android-game.c's library at apk_offset, which the main process runs each frame */

#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define FRAME_US 16000
#define WORK_FRAME 10
#define CRASH_FRAME 30
#define GAME_SIZE 0x3000

enum
{
  MAIN_BUFFER = 0,
  CRASH_BUFFER = 4,
  INFO = 4,
  FATAL = 7,
};

/* As `logcat -B` prints it. */
typedef struct
{
  uint16_t size;
  uint16_t header_size;
  uint32_t pid, tid, seconds, nanoseconds, buffer, uid;
  char payload[1024];
} LogEntry;

static int64_t
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

static void __attribute__ ((format (printf, 4, 5)))
write_log (int buffer, int priority, const char *tag, const char *format, ...)
{
  struct sockaddr_un logd = { AF_UNIX, "/dev/socket/logdw" };
  int64_t now = read_clock (CLOCK_REALTIME);
  LogEntry entry = { 0, 28, getpid (), gettid (), now / 1000000000, now % 1000000000, buffer, getuid () };
  int start = sprintf (entry.payload, "%c%s", priority, tag) + 1;
  int fd = socket (AF_UNIX, SOCK_DGRAM, 0);
  va_list args;

  va_start (args, format);
  vsnprintf (entry.payload + start, sizeof entry.payload - start, format, args);
  va_end (args);
  entry.size = start + strlen (entry.payload + start) + 1;
  sendto (fd, &entry, entry.header_size + entry.size, 0, (struct sockaddr *) &logd, sizeof logd);
  close (fd);
}

static void
burn (int64_t ns)
{
  int64_t end = read_clock (CLOCK_THREAD_CPUTIME_ID) + ns;

  while (read_clock (CLOCK_THREAD_CPUTIME_ID) < end)
    for (volatile int i = 0; i < 20000; i++)
      continue;
}

static void
touch_pages (size_t count)
{
  size_t size = count * getpagesize ();
  char *pages = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (pages == MAP_FAILED)
    return;
  madvise (pages, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += getpagesize ())
    pages[at] = 1;
}

static const char *
get_text (const char *name)
{
  const char *value = getenv (name);

  return value != NULL ? value : "";
}

static long
get_number (const char *name)
{
  return strtol (get_text (name), NULL, 0);
}

typedef void (*Game) (void);

static Game
load_game (void)
{
  int fd = open (get_text ("EXTRA_apk"), O_RDONLY | O_CLOEXEC);
  char *image
      = mmap (NULL, GAME_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, get_number ("EXTRA_apk_offset"));

  if (image == MAP_FAILED)
    return NULL;
  close (fd);

  const Elf64_Ehdr *header = (const Elf64_Ehdr *) image;
  const Elf64_Phdr *first = (const Elf64_Phdr *) (image + header->e_phoff);

  return (Game) (image + header->e_entry - first->p_vaddr);
}

static void *
render (void *unused)
{
  prctl (PR_SET_NAME, "RenderThread");
  for (;;)
    {
      burn (500000);
      usleep (FRAME_US);
    }
  return NULL;
}

/* The server leaves room in argv[0]. Android keeps the end of a long name as the thread's. */
static void
take_name (char *argv0, const char *name)
{
  size_t length = strlen (name);

  usleep (3000);
  strncpy (argv0, name, strlen (argv0));
  prctl (PR_SET_NAME, name + (length > 15 ? length - 15 : 0));
  prctl (PR_SET_DUMPABLE, get_number ("DEBUGGABLE"));
}

int
main (int argc, char **argv)
{
  const char *name = get_text ("NAME");
  bool is_main = strchr (name, ':') == NULL;
  long n_frames = get_number ("EXTRA_frames");
  struct rusage usage;
  pthread_t thread;

  take_name (argv[0], name);
  write_log (MAIN_BUFFER, INFO, "Acme", "%s started %s", name, get_text ("ACTIVITY"));
  if (is_main)
    pthread_create (&thread, NULL, render, NULL);

  Game game = is_main ? load_game () : NULL;

  for (long frame = 0; n_frames == 0 || frame < n_frames; frame++)
    {
      if (frame % 30 == 0)
        write_log (MAIN_BUFFER, INFO, "Acme", "%s frame %ld", name, frame);
      if (frame == CRASH_FRAME && is_main && getenv ("EXTRA_crash") != NULL)
        {
          write_log (CRASH_BUFFER, FATAL, "libc", "Fatal signal 6 (SIGABRT) in pid %d (%s)", getpid (), name);
          abort ();
        }
      burn (frame == WORK_FRAME ? get_number ("EXTRA_burn_ms") * 1000000 : 200000 * (1 + frame / 20 % 4));
      if (game != NULL)
        game ();
      touch_pages (frame == WORK_FRAME ? get_number ("EXTRA_pages") : frame < 3600);
      usleep (FRAME_US);
    }

  getrusage (RUSAGE_SELF, &usage);
  write_log (MAIN_BUFFER, INFO, "Acme", "%s finished cpu_ns=%lld faults=%ld", name,
             (long long) read_clock (CLOCK_PROCESS_CPUTIME_ID), usage.ru_minflt + usage.ru_majflt);
  return 0;
}
