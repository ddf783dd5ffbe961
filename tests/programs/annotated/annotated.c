/* annotated SCENE: reports what test_annotations.py expects of that scene, as a user's program or a layer
 * would. With NAME in its environment it is a process of the stand-in Android app. */
#include <plumbline-annotate.h>

#include "layers/common/report.h"

#include <dirent.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_FLOODED 1000000

static void
require (bool condition, const char *what)
{
  if (condition)
    return;
  fprintf (stderr, "annotated: %s\n", what);
  _exit (1);
}

static int
count_entries (const char *path)
{
  DIR *folder = opendir (path);
  int count = 0;

  require (folder != NULL, path);
  while (readdir (folder) != NULL)
    count++;
  closedir (folder);
  return count;
}

static int
count_rings (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");
  char line[512];
  int count = 0;

  while (fgets (line, sizeof line, maps) != NULL)
    count += strstr (line, "memfd:plumbline") != NULL;
  fclose (maps);
  return count;
}

static void
run_threads (int count, void *(*run) (void *) )
{
  pthread_t threads[4];

  for (intptr_t i = 0; i < count; i++)
    pthread_create (&threads[i], NULL, run, (void *) i);
  for (int i = 0; i < count; i++)
    pthread_join (threads[i], NULL);
}

static void
run_child (void (*run) (void))
{
  int status = 1;

  if (fork () == 0)
    {
      run ();
      _exit (0);
    }
  require (wait (&status) > 0 && status == 0, "the child failed");
}

/* Annotations */

static void
markers (void)
{
  for (int i = 0; i < 1000; i++)
    plumbline_mark ("marker");
}

static void
crash (void)
{
  plumbline_begin ("doomed");
  markers ();
  raise (SIGKILL);
}

static void *
work (void *number)
{
  char name[32];

  snprintf (name, sizeof name, "A worker with a long name %d", (int) (intptr_t) number);
  plumbline_name_thread (name);
  for (int i = 0; i < 250; i++)
    {
      PLUMBLINE_SCOPE ("job");
      plumbline_counter ("shared", i);
    }
  plumbline_begin ("never closed");
  return NULL;
}

static void
be_child (void)
{
  plumbline_end ();
  plumbline_mark ("in the child");
  plumbline_counter ("bodies", -1);
}

static void
tour (void)
{
  char long_name[401] = "";

  plumbline_end ();
  plumbline_name_thread ("Director");
  for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
    close (fd);

  plumbline_begin ("whole");
  for (int i = 1; i <= 10; i++)
    {
      plumbline_frame ("Main loop");
      plumbline_counter ("bodies", 10 * i);
      PLUMBLINE_SCOPE ("outer");
      PLUMBLINE_SCOPE ("inner");
      usleep (1000);
    }
  run_threads (4, work);
  require (count_rings () == 1, "threads that have exited still have rings");
  run_child (be_child);

  for (size_t i = 0; i < sizeof long_name - 1; i++)
    long_name[i] = "é"[i % 2];
  plumbline_mark (long_name);
  plumbline_mark ("<b>%s\"&\n");
  plumbline_mark (NULL);
  plumbline_counter ("odd", 0.25);
  plumbline_counter ("odd", NAN);
  plumbline_end ();
  plumbline_end ();
}

/* Its parent, the agent, stands still meanwhile. */
static void
flood (void)
{
  plumbline_begin ("whole");
  plumbline_counter ("number", 0);
  plumbline_frame ("");
  plumbline_frame ("");
  kill (getppid (), SIGSTOP);
  for (int i = 0; i < N_FLOODED / 4; i++)
    {
      PLUMBLINE_SCOPE ("outer");
      PLUMBLINE_SCOPE ("inner");
      plumbline_mark ("marker");
      plumbline_counter ("number", i);
    }
  plumbline_end ();
  kill (getppid (), SIGCONT);
}

static void
deep (void)
{
  for (int i = 0; i < 300; i++)
    plumbline_begin ("level");
  for (int i = 0; i < 299; i++)
    plumbline_end ();
  plumbline_mark ("in the first");
  plumbline_end ();
}

/* Layers */

static PlbReportTrack queue;

static void
report_work (const char *name)
{
  uint64_t flow = plb_report_new_flow ();
  int64_t now_ns = plb_report_now ();
  PlbReportArgument arguments[]
      = { plb_report_string ("kind", "dispatch"), plb_report_int ("bytes", -(INT64_C (1) << 40)),
          plb_report_double ("share", 0.5) };

  plb_report_slice (NULL, &(PlbReportSlice){ "submit", now_ns, now_ns + 1, .flows = &flow, .n_flows = 1 });
  plb_report_slice (&queue, &(PlbReportSlice){ name, now_ns + 1, now_ns + 11, arguments, 3, &flow, 1 });
}

static void
flush (void)
{
  report_work ("flushed");
}

static void
start_layer (void)
{
  plb_report_set_flush (flush);
  plb_report_track_init (&queue, "Queue 0");
  plb_report_announce (PLB_REPORT_VULKAN);
}

/* Each length up to 40, and one that is cut, in each place where a slice has text. */
static void
texts (void)
{
  char text[2000];

  start_layer ();
  for (size_t i = 1; i <= 41; i++)
    {
      size_t length = i <= 40 ? i : sizeof text - 1;
      int64_t now_ns = plb_report_now ();

      for (size_t j = 0; j < length; j++)
        text[j] = (char) ('0' + (length + j) % 75);
      text[length] = '\0';

      PlbReportArgument arguments[]
          = { plb_report_string ("empty", NULL), plb_report_string (i <= 40 ? text : "long", text) };
      plb_report_slice (&queue, &(PlbReportSlice){ text, now_ns, now_ns + 1, arguments, 2 });
    }
}

static void
leave (void)
{
  start_layer ();
  report_work ("last");
  pthread_exit (NULL);
}

static void
be_layers_child (void)
{
  require (!plb_report_is_on () && plb_report_poll (), "the child has no capture of its own");
  report_work ("in the child");
}

static void
layer (void)
{
  static char source[PLB_REPORT_MAX_NOTE + 1];

  start_layer ();
  for (int i = 0; i < 10; i++)
    {
      report_work ("blur");
      plb_report_frame ("Swapchain", plb_report_now (), 16666667);
      usleep (100);
    }
  memset (source, 'x', PLB_REPORT_MAX_NOTE);
  plb_report_note ("opencl.source.1", source);
  plb_report_note ("device.gpu", "not the layer's to say");
  for (int i = 0; i < 100; i++)
    plb_report_warn ("no-timestamps", "A queue has no timestamps.", "Use another.");
  plb_report_loss (7);
}

static void
fork_layer (void)
{
  layer ();
  run_child (be_layers_child);
}

/* Both */

static void
inert (void)
{
  int n_fds = count_entries ("/proc/self/fd");
  int n_threads = count_entries ("/proc/self/task");

  errno = EDOM;
  markers ();
  start_layer ();
  report_work ("unheard");
  plb_report_frame ("", 1, 0);
  plb_report_note ("opencl.x", "");
  require (errno == EDOM, "errno has changed");
  require (!plb_report_poll () && count_rings () == 0, "there is a ring");
  require (count_entries ("/proc/self/fd") == n_fds, "there is a new descriptor");
  require (count_entries ("/proc/self/task") == n_threads, "there is a new thread");
}

/* Until its input ends, it prints how many rings it has whenever that changes. */
static void
tick (void)
{
  int n_rings = -1;

  plumbline_name_thread ("Ticker");
  plumbline_mark ("first");
  start_layer ();
  do
    {
      int count = count_rings ();

      errno = EDOM;
      PLUMBLINE_SCOPE ("tick");
      if (plb_report_poll ())
        report_work ("blur");
      require (errno == EDOM, "errno has changed");
      if (count != n_rings)
        dprintf (STDOUT_FILENO, "%d\n", n_rings = count);
    }
  while (poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 10) == 0);
}

static void
linger (void)
{
  start_layer ();
  plumbline_begin ("open");
  plumbline_mark ("ready");
  pause ();
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*play) (void);
  } scenes[] = { { "markers", markers },       { "crash", crash }, { "tour", tour },
                 { "flood", flood },           { "deep", deep },   { "layer", layer },
                 { "fork-layer", fork_layer }, { "inert", inert }, { "tick", tick },
                 { "linger", linger },         { "texts", texts }, { "leave", leave } };
  const char *app = getenv ("NAME");

  if (argc == 1 && app != NULL)
    {
      /* The stand-in leaves room there. */
      strncpy (argv[0], app, strlen (argv[0]));
      prctl (PR_SET_DUMPABLE, 1L);
      markers ();
      pause ();
    }
  for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp (argv[1], scenes[i].name) == 0)
      {
        scenes[i].play ();
        return 0;
      }
  return 2;
}
