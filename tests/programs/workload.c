/* A program whose cost is known, and which reports the kernel's own accounting of it.
 *
 *   --seconds S    CPU time to burn in all, shared evenly between the workers (default 2)
 *   --pages N      fresh pages to touch in all, likewise (default 0)
 *   --threads N    worker threads, named worker-0, worker-1, ... (default 1)
 *   --child        one more worker, in a child process named worker-child
 *   --wait         start the workers, print "ready", and hold them until SIGUSR1; the report then leaves
 *                  out what came before the signal
 *   --report FILE  write the accounting as JSON; "-" is stdout
 */
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct
{
  char name[16];
  pthread_t thread;
  long tid;
  long long cpu_ns;
} Worker;

typedef struct
{
  long long cpu_ns;
  long long faults;
  long long switches;
} Usage;

static long long ns_each;
static long pages_each;
/* Each worker writes a byte to the first once it exists, then waits for a byte from the second. */
static int arrived[2];
static int gate[2];

static void
check (bool ok, const char *what)
{
  if (!ok)
    {
      perror (what);
      exit (1);
    }
}

static long long
thread_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *
touch_pages (size_t size)
{
  size_t page = sysconf (_SC_PAGESIZE);
  volatile char *memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  check (memory != MAP_FAILED, "mmap");
  /* A huge page would take one fault for hundreds of pages. */
  madvise ((void *) memory, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += page)
    memory[at] = 1;
  return (void *) memory;
}

static void *
work (void *data)
{
  Worker *self = data;
  char byte = 0;

  prctl (PR_SET_NAME, self->name);
  self->tid = syscall (SYS_gettid);
  check (write (arrived[1], &byte, 1) == 1 && read (gate[0], &byte, 1) == 1, "gate");

  size_t size = pages_each * sysconf (_SC_PAGESIZE);
  void *memory = size > 0 ? touch_pages (size) : NULL;

  while (thread_cpu_ns () < ns_each)
    for (volatile int i = 0; i < 50000; i++)
      continue;

  /* Left to the exit, this would come after the report. */
  if (memory != NULL)
    munmap (memory, size);
  self->cpu_ns = thread_cpu_ns ();
  return NULL;
}

static Usage
measure (void)
{
  static const int whose[] = { RUSAGE_SELF, RUSAGE_CHILDREN };
  Usage sum = { 0 };

  for (size_t i = 0; i < 2; i++)
    {
      struct rusage usage;

      getrusage (whose[i], &usage);
      sum.cpu_ns += (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL
                    + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL;
      sum.faults += usage.ru_minflt + usage.ru_majflt;
      sum.switches += usage.ru_nvcsw + usage.ru_nivcsw;
    }
  return sum;
}

static void
write_report (const char *path, Usage before, const Worker *workers, int n_workers)
{
  FILE *out = strcmp (path, "-") == 0 ? stdout : fopen (path, "w");
  Usage after = measure ();

  check (out != NULL, path);
  fprintf (out, "{\"pid\": %d, \"cpu_ns\": %lld, \"page_faults\": %lld, \"context_switches\": %lld, ",
           getpid (), after.cpu_ns - before.cpu_ns, after.faults - before.faults,
           after.switches - before.switches);
  fprintf (out, "\"pages\": %ld, \"workers\": [", pages_each * n_workers);
  for (int i = 0; i < n_workers; i++)
    fprintf (out, "%s{\"tid\": %ld, \"name\": \"%s\", \"cpu_ns\": %lld}", i > 0 ? ", " : "", workers[i].tid,
             workers[i].name, workers[i].cpu_ns);
  fputs ("]}\n", out);
  check (fclose (out) == 0, path);
}

static void
start_child (Worker *worker)
{
  pid_t pid = fork ();

  check (pid >= 0, "fork");
  if (pid == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      snprintf (worker->name, sizeof worker->name, "worker-child");
      work (worker);
      _exit (0);
    }
}

int
main (int argc, char **argv)
{
  static const struct option options[] = {
    { "seconds", required_argument, NULL, 's' },
    { "pages", required_argument, NULL, 'p' },
    { "threads", required_argument, NULL, 't' },
    { "child", no_argument, NULL, 'c' },
    { "wait", no_argument, NULL, 'w' },
    { "report", required_argument, NULL, 'r' },
    { NULL },
  };
  const char *report = NULL;
  double seconds = 2;
  long pages = 0;
  int n_threads = 1;
  bool child = false;
  bool hold = false;

  for (int option; (option = getopt_long (argc, argv, "", options, NULL)) != -1;)
    if (option == 's')
      seconds = strtod (optarg, NULL);
    else if (option == 'p')
      pages = strtol (optarg, NULL, 10);
    else if (option == 't')
      n_threads = (int) strtol (optarg, NULL, 10);
    else if (option == 'c')
      child = true;
    else if (option == 'w')
      hold = true;
    else if (option == 'r')
      report = optarg;
    else
      return 2;

  int n_workers = n_threads + child;
  if (n_threads < 0 || n_workers < 1)
    return 2;
  ns_each = (long long) (seconds * 1e9 / n_workers);
  pages_each = pages / n_workers;

  /* Shared, so that the child can report too. */
  Worker *workers
      = mmap (NULL, n_workers * sizeof *workers, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sigset_t go;
  Usage before = { 0 };
  char byte = 0;

  check (workers != MAP_FAILED && pipe (arrived) == 0 && pipe (gate) == 0, "set-up");
  sigemptyset (&go);
  sigaddset (&go, SIGUSR1);
  sigprocmask (SIG_BLOCK, &go, NULL);

  if (child)
    start_child (&workers[n_threads]);
  for (int i = 0; i < n_threads; i++)
    {
      snprintf (workers[i].name, sizeof workers[i].name, "worker-%hu", (unsigned short) i);
      check (pthread_create (&workers[i].thread, NULL, work, &workers[i]) == 0, "pthread_create");
    }
  for (int i = 0; i < n_workers; i++)
    check (read (arrived[0], &byte, 1) == 1, "read");

  if (hold)
    {
      puts ("ready");
      fflush (stdout);
      while (sigwaitinfo (&go, NULL) < 0)
        continue;
      before = measure ();
    }

  for (int i = 0; i < n_workers; i++)
    check (write (gate[1], &byte, 1) == 1, "write");
  for (int i = 0; i < n_threads; i++)
    pthread_join (workers[i].thread, NULL);
  if (child)
    check (wait (NULL) > 0, "wait");

  if (report != NULL)
    write_report (report, before, workers, n_workers);
  return 0;
}
