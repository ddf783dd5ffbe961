#include "sources/npu/qprof-runner.h"

#include "core/child.h"
#include "core/guard.h"
#include "format/keeping.h"
#include "sources/npu/qprof-clock.h"

#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* qprof must be told how long to run, and its result files grow meanwhile. It is started again after this. */
#define RUN_SECONDS 600
#define PATIENCE_NS (10 * PLB_SECOND)
/* For it to close its session on the DSP. */
#define GRACE_NS PLB_SECOND
#define POLL_MS 20

static const char *const programs[] = {
  "/vendor/bin/qprof",
  "/data/shared/QualcommProfiler/bins/qprof",
  "/var/QualcommProfiler/bins/qprof",
};
static const char *const library_folders[] = {
  "/vendor/qprof/libs",
  "/var/QualcommProfiler/libs",
  "/data/shared/QualcommProfiler/libs",
};
static const char *const backend_folders[] = {
  "/vendor/qprof/backends",
  "/var/QualcommProfiler/libs/backends",
  "/data/shared/QualcommProfiler/libs/backends",
};
/* The NPU's name, its older name, and the second NPU, which works on some devices whose first does not.
 * Asking qprof for its list would take as long as trying one, and it lists some that then fail. */
static const char *const capabilities[] = { "nsp", "cdsp", "nsp1" };

typedef struct
{
  char text[1024];
  size_t length;
} Line;

typedef struct
{
  const char *root;
  const char *path;
  const int *ids;
  size_t n_ids;
  int fd;
  bool is_dismissed; /* the agent has ended, or wants no more */
  size_t capability;
  char folder[PATH_MAX];
  PlbChild child;
  Line lines[2];
  int64_t heard_ns; /* when the last value came, or qprof started */
  bool has_values;  /* in this run */
  char outcome[200];
} Runner;

/* Android's policy may deny even a look at the file, which then shows that it is there. */
static int
try_program (char *path)
{
  struct stat status;

  if (stat (path, &status) == 0)
    return access (path, X_OK) == 0 ? 0 : EACCES;
  if (!plb_is_denial (errno))
    return ENOENT;

  char *slash = strrchr (path, '/');
  *slash = '\0';
  bool can_search = access (path, X_OK) == 0;
  *slash = '/';
  return can_search ? EACCES : ENOENT;
}

int
plb_qprof_find (const char *root, char out_path[PATH_MAX])
{
  const char *search_path = getenv ("PATH");
  PlbProblem problem;

  if (search_path != NULL && plb_program_find ("qprof", "/", search_path, out_path, &problem))
    return 0;
  for (size_t i = 0; i < PLB_COUNT (programs); i++)
    {
      snprintf (out_path, PATH_MAX, "%s%s", root, programs[i]);

      int error = try_program (out_path);
      if (error != ENOENT)
        return error;
    }
  return ENOENT;
}

/* The command */

PLB_PRINTF (2) static void put_word (PlbBuffer *out, const char *format, ...)
{
  char word[2 * PATH_MAX];
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (word, sizeof word, format, arguments);
  va_end (arguments);
  plb_put_words (out, (char *[]){ word, NULL });
}

static void
put_command (const Runner *self, PlbBuffer *out)
{
  static const char fixed[]
      = "--profile\0--profile-type\0async\0--file-format\0json\0--result-format\0verbose\0--live";

  put_word (out, "%s", self->path);
  memcpy (plb_checked (plb_buffer_grow (out, sizeof fixed)), fixed, sizeof fixed);
  put_word (out, "--capabilities-list");
  put_word (out, "profiler:%s-dsp-metrics", capabilities[self->capability]);
  put_word (out, "--profile-time");
  put_word (out, "%d", RUN_SECONDS);
  put_word (out, "--sampling-rate");
  put_word (out, "%d", PLB_QPROF_SAMPLING_MS);
  put_word (out, "--streaming-rate");
  put_word (out, "%d", PLB_QPROF_STREAMING_MS);
  put_word (out, "--result-dir-path");
  put_word (out, "%s", self->folder);
  if (self->n_ids > 0)
    put_word (out, "--metric-id-list");
  for (size_t i = 0; i < self->n_ids; i++)
    put_word (out, "%d", self->ids[i]);
}

static bool
find_folder (const char *root, const char *const *folders, size_t count, char out_path[PATH_MAX])
{
  for (size_t i = 0; i < count; i++)
    if (snprintf (out_path, PATH_MAX, "%s%s", root, folders[i]) < PATH_MAX && access (out_path, F_OK) == 0)
      return true;
  return false;
}

/* What the user has set comes first. */
static void
put_environment (const Runner *self, PlbBuffer *out)
{
  const char *libraries = getenv ("LD_LIBRARY_PATH");
  bool has_libraries = libraries != NULL && libraries[0] != '\0';
  char path[PATH_MAX];

  if (find_folder (self->root, library_folders, PLB_COUNT (library_folders), path))
    put_word (out, "LD_LIBRARY_PATH=%s%s%s", has_libraries ? libraries : "", has_libraries ? ":" : "", path);
  if (getenv ("QMONITOR_BACKEND_LIB_PATH") == NULL
      && find_folder (self->root, backend_folders, PLB_COUNT (backend_folders), path))
    put_word (out, "QMONITOR_BACKEND_LIB_PATH=%s", path);
}

static bool
make_folder (Runner *self)
{
  const char *parents[] = { getenv ("TMPDIR"), PLB_JOURNAL_FOLDER, "/tmp" };

  for (size_t i = 0; i < PLB_COUNT (parents); i++)
    if (parents[i] != NULL && parents[i][0] == '/'
        && snprintf (self->folder, sizeof self->folder, "%s/plumbline-qprof-XXXXXX", parents[i]) < PATH_MAX
        && mkdtemp (self->folder) != NULL)
      return true;
  snprintf (self->outcome, sizeof self->outcome, "had no folder for its results (%s)", strerror (errno));
  return false;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  remove (path);
  return 0;
}

/* Its output */

static void
tell (Runner *self, PlbQprofMessage *message)
{
  message->arrival_ns = plb_now ();
  self->is_dismissed |= send (self->fd, message, sizeof *message, MSG_NOSIGNAL) < 0;
}

static void
tell_text (Runner *self, PlbQprofMessageKind kind, const char *text)
{
  PlbQprofMessage message = { kind };

  snprintf (message.text, sizeof message.text, "%.*s", (int) sizeof message.text - 1, text);
  tell (self, &message);
}

static void
end_line (Runner *self, Line *line)
{
  PlbQprofMessage message = { PLB_QPROF_VALUE };

  line->text[line->length] = '\0';
  line->length = 0;
  plb_qprof_clean_line (line->text);
  if (plb_qprof_parse_line (line->text, &message.value))
    {
      if (!self->has_values && self->capability == PLB_COUNT (capabilities) - 1)
        tell_text (self, PLB_QPROF_FALLBACK, "");
      tell (self, &message);
      self->has_values = true;
      self->heard_ns = message.arrival_ns;
    }
  else if (line->text[strspn (line->text, " -=")] != '\0')
    tell_text (self, PLB_QPROF_WORDS, line->text + strspn (line->text, " "));
}

/* Returns: whether there was any */
static bool
read_output (Runner *self, size_t stream)
{
  Line *line = &self->lines[stream];
  char bytes[16384];
  ssize_t size = read (self->child.output_fds[stream], bytes, sizeof bytes);

  if (size == 0)
    {
      end_line (self, line);
      plb_close (&self->child.output_fds[stream]);
    }
  for (ssize_t i = 0; i < size; i++)
    if (bytes[i] == '\n' || bytes[i] == '\r')
      end_line (self, line);
    else if (line->length < sizeof line->text - 1)
      line->text[line->length++] = bytes[i];
  return size > 0;
}

/* Returns: false once qprof has ended and all its output is read */
static bool
relay (Runner *self)
{
  PlbChild *child = &self->child;
  struct pollfd fds[] = {
    { self->is_dismissed ? -1 : self->fd, POLLIN, 0 },
    { child->output_fds[0], POLLIN, 0 },
    { child->output_fds[1], POLLIN, 0 },
  };
  bool had_output = false;

  poll (fds, PLB_COUNT (fds), POLL_MS);
  self->is_dismissed |= fds[0].revents != 0;
  child->reaped = child->reaped || waitpid (child->pid, &child->wait_status, WNOHANG) == child->pid;
  for (size_t i = 0; i < PLB_COUNT (self->lines); i++)
    had_output |= child->output_fds[i] >= 0 && read_output (self, i);
  return had_output || !child->reaped;
}

/* Running it */

static bool
launch (Runner *self)
{
  PlbBuffer command = { 0 };
  PlbBuffer environment = { 0 };
  PlbProblem problem;

  put_command (self, &command);
  put_environment (self, &environment);

  bool ok = plb_child_hold (&self->child, (PlbStrings){ (const char *) command.data, command.size },
                            (PlbStrings){ (const char *) environment.data, environment.size }, self->folder,
                            &problem)
            && plb_child_release (&self->child, &problem);
  if (!ok)
    snprintf (self->outcome, sizeof self->outcome, "did not start (%.170s)", problem.message);
  plb_buffer_clear (&command);
  plb_buffer_clear (&environment);
  return ok;
}

/* Returns: whether it ended by itself, and well */
static bool
follow (Runner *self)
{
  self->heard_ns = plb_now ();
  while (!self->is_dismissed && plb_now () - self->heard_ns < PATIENCE_NS && relay (self))
    continue;

  int status = self->child.wait_status;
  if (self->child.reaped)
    {
      snprintf (self->outcome, sizeof self->outcome, "ended with %s %d",
                WIFEXITED (status) ? "status" : "signal",
                WIFEXITED (status) ? WEXITSTATUS (status) : WTERMSIG (status));
      return status == 0;
    }

  snprintf (self->outcome, sizeof self->outcome, "gave no value for %d s", (int) (PATIENCE_NS / PLB_SECOND));
  plb_child_signal (&self->child, SIGTERM);
  for (int64_t end_ns = plb_now () + GRACE_NS; plb_now () < end_ns && relay (self);)
    continue;
  return false;
}

/* Returns: as follow() */
static bool
run_once (Runner *self)
{
  self->has_values = false;
  self->lines[0].length = self->lines[1].length = 0;
  if (!make_folder (self))
    return false;

  bool ended_well = launch (self) && follow (self);
  plb_child_clear (&self->child);
  nftw (self->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  return ended_well;
}

static void
run (int fd, void *runner)
{
  Runner *self = runner;
  char first_outcome[sizeof self->outcome];

  self->fd = fd;

  bool ended_well = run_once (self);
  memcpy (first_outcome, self->outcome, sizeof first_outcome);
  while (!self->has_values && !self->is_dismissed && ++self->capability < PLB_COUNT (capabilities))
    ended_well = run_once (self);
  if (!self->has_values)
    memcpy (self->outcome, first_outcome, sizeof first_outcome);

  /* The pause keeps one that ends at once from filling a core. */
  while (ended_well && self->has_values
         && poll (&(struct pollfd){ fd, POLLIN, 0 }, 1, PLB_QPROF_STREAMING_MS) == 0)
    ended_well = run_once (self);
  tell_text (self, PLB_QPROF_END, self->outcome);
}

int
plb_qprof_start (const char *root, const char *path, const int *ids, size_t n_ids)
{
  return plb_guard_start (run, &(Runner){ root, path, ids, n_ids }, NULL, 0);
}
