#include "core/solo.h"

#include "core/console.h"
#include "core/pipe.h"
#include "core/readout.h"
#include "core/shelf.h"
#include "core/solo-notes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOST_STREAM 0
#define AGENT_STREAM 1
#define READ_SIZE 65536

/* Those of data/templates/default.json. */
static const char *const usual_counters[] = {
  "process.cpu_time",         "cpu.usage",        "process.rss",     "process.page_faults",
  "process.context_switches", "thread.cpu_time",  "app.annotations", "process.threads",
  "process.io_read",          "process.io_write", "cpu.frequency",   "memory.available",
  "thermal.temperature",
};

typedef struct
{
  char path[PATH_MAX];
  char draft[PATH_MAX + 16]; /* the file's name until the recording has begun */
  int fd;
  int write_error;
  bool has_begun;
  bool is_whole;
  bool is_in_line;
} Solo;

static volatile sig_atomic_t recorder_pid;

static void
on_signal (int number)
{
  if (recorder_pid > 0)
    kill (recorder_pid, SIGINT);
}

static void
choose_counters (PlbOptions *options)
{
  bool is_chosen = options->counters.size > 0;

  for (size_t i = 0; i < PLB_COUNT (usual_counters) && !is_chosen; i++)
    if (options->request.target != PLB_TARGET_SYSTEM
        || (strncmp (usual_counters[i], "process.", 8) != 0
            && strncmp (usual_counters[i], "thread.", 7) != 0))
      plb_buffer_put (&options->counters, usual_counters[i], strlen (usual_counters[i]) + 1);

  PlbStrings chosen = { (const char *) options->counters.data, options->counters.size };
  bool names_samples = false;
  for (const char *id = NULL; (id = plb_strings_next (chosen, id)) != NULL;)
    names_samples |= strcmp (id, PLB_SAMPLES_ID) == 0;
  if (names_samples && options->request.sample_rate_hz == 0)
    options->request.sample_rate_hz = 1000;
  else if (!names_samples && options->request.sample_rate_hz > 0)
    plb_buffer_put (&options->counters, PLB_SAMPLES_ID, sizeof PLB_SAMPLES_ID);
  options->request.counters = (PlbStrings){ (const char *) options->counters.data, options->counters.size };
}

static int
create (const char *path)
{
  return open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int
create_in_folder (Solo *self, const PlbOptions *options)
{
  const char *program = options->program != NULL ? options->program[0] : "capture";
  const char *name = strrchr (program, '/') != NULL ? strrchr (program, '/') + 1 : program;
  time_t now = time (NULL);
  char date[32];
  char number[16] = "";

  strftime (date, sizeof date, "%Y-%m-%d-%H%M%S", localtime (&now));
  for (int attempt = 2;; attempt++)
    {
      snprintf (self->path, sizeof self->path, "%s/%.64s-%s%s.plumb", options->output,
                name + strspn (name, ".-"), date, number);

      int fd = create (self->path);
      if (fd >= 0 || errno != EEXIST || strlen (self->path) == sizeof self->path - 1)
        return fd;
      snprintf (number, sizeof number, "-%d", attempt);
    }
}

/* A file that is to be overwritten stays as it is until the recording has begun. */
static bool
open_file (Solo *self, const PlbOptions *options, bool *out_is_folder)
{
  struct stat status;
  bool exists = stat (options->output, &status) == 0;
  bool replaces = exists && S_ISREG (status.st_mode) && options->force;

  *out_is_folder = exists ? S_ISDIR (status.st_mode) : strchr (options->output, '\0')[-1] == '/';
  if (!replaces || realpath (options->output, self->path) == NULL)
    snprintf (self->path, sizeof self->path, "%s", options->output);
  if (*out_is_folder)
    self->fd = create_in_folder (self, options);
  snprintf (self->draft, sizeof self->draft, replaces ? "%s.%d" : "%s", self->path, (int) getpid ());
  if (!*out_is_folder)
    self->fd = create (self->draft);

  if (self->fd >= 0)
    flock (self->fd, LOCK_EX | LOCK_NB);
  else if (errno == EEXIST)
    plb_complain (0, "%s already exists. Choose another name%s.", self->path,
                  exists && S_ISREG (status.st_mode) ? ", or add --force to overwrite it" : "");
  else
    plb_complain (0, "Cannot make %s: %s. Choose a folder that exists and is writable.", self->path,
                  strerror (errno));
  return self->fd >= 0;
}

static void
store (Solo *self, const void *data, size_t size)
{
  if (self->write_error == 0 && !plb_write_all (self->fd, data, size))
    {
      self->write_error = errno;
      on_signal (0);
    }
}

static void
on_record (const PlbRecord *record, void *user_data)
{
  Solo *self = user_data;
  char absolute[PATH_MAX];

  if (record->kind == PLB_RECORD_END)
    self->is_whole = record->end.reason != PLB_END_CUT_SHORT;
  if (record->kind != PLB_RECORD_START || self->write_error != 0)
    return;

  self->has_begun = true;
  if (rename (self->draft, self->path) != 0)
    memcpy (self->path, self->draft, sizeof self->path - 1);
  if (realpath (self->path, absolute) != NULL)
    plb_shelf_add (strcpy (self->path, absolute)); // NOLINT(*strcpy): both hold PATH_MAX bytes
  fprintf (stderr, "Recording to %s (Ctrl+C stops)\n", self->path);
}

static void
follow (Solo *self, int fd, bool live)
{
  PlbReadout *readout = plb_readout_new (live);
  PlbBuffer input = { 0 };
  size_t done = PLB_FILE_HEADER_SIZE;
  uint8_t bytes[READ_SIZE];
  PlbChunk chunk;

  for (ssize_t count; (count = read (fd, bytes, sizeof bytes)) > 0;)
    {
      plb_buffer_put (&input, bytes, (size_t) count);
      for (; done < input.size
             && plb_chunk_parse (input.data + done, input.size - done, &chunk) == PLB_PARSE_OK;
           done += PLB_CHUNK_HEADER_SIZE + chunk.size)
        {
          store (self, input.data + done, PLB_CHUNK_HEADER_SIZE + chunk.size);
          if (chunk.type == PLB_CHUNK_RECORDS || chunk.type == PLB_CHUNK_END)
            plb_records_decode (chunk.payload, chunk.size, on_record, self);
          plb_readout_add (readout, &chunk);
        }

      size_t used = PLB_MIN (done, input.size);
      plb_buffer_consume (&input, used);
      done -= used;
      if (self->is_whole)
        break;
    }
  plb_buffer_clear (&input);
  self->is_in_line = plb_readout_is_in_line (readout);
  plb_readout_free (readout);
}

/* Returns: our end of its pipe, or -1 */
static int
start_recorder (Solo *self)
{
  static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
  int ends[2];
  int pid = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork () : -1;

  if (pid < 0)
    return -1;
  if (pid == 0)
    {
      /* The terminal's signals are ours to pass on. */
      setpgid (0, 0);
      close (self->fd);
      close (ends[0]);
      _exit (dup2 (ends[1], STDIN_FILENO) < 0 || dup2 (ends[1], STDOUT_FILENO) < 0 ? 1
                                                                                   : plb_pipe_serve (NULL));
    }
  close (ends[1]);
  recorder_pid = pid;
  for (size_t i = 0; i < PLB_COUNT (stops); i++)
    if (signal (stops[i], on_signal) == SIG_IGN && stops[i] == SIGHUP) /* as under nohup */
      signal (SIGHUP, SIG_IGN);
  return ends[0];
}

static void
record (Solo *self, PlbOptions *options)
{
  PlbBuffer command = { 0 };
  PlbBuffer bytes = { 0 };

  plb_put_words (&command, options->program);
  options->request.command = (PlbStrings){ (const char *) command.data, command.size };
  options->request.stream = AGENT_STREAM;
  plb_file_header_write (&bytes);
  plb_solo_write_notes (&bytes, HOST_STREAM, &options->request);
  store (self, bytes.data, bytes.size);

  int fd = self->write_error == 0 ? start_recorder (self) : -1;
  if (fd >= 0)
    {
      plb_buffer_reset (&bytes);
      plb_record_write_chunk (&bytes, AGENT_STREAM, 0,
                              &(PlbRecord){ .kind = PLB_RECORD_REQUEST, .request = options->request });
      plb_write_all (fd, bytes.data, bytes.size);
      follow (self, fd, options->live);
      close (fd);
      waitpid (recorder_pid, NULL, 0);
      recorder_pid = 0;
    }
  else if (self->write_error == 0)
    plb_complain (0, "Could not start the recording: %s.", strerror (errno));

  PlbEndRecord end = { .reason = self->is_whole ? PLB_END_DONE : PLB_END_CUT_SHORT };
  plb_buffer_reset (&bytes);
  plb_record_write_chunk (&bytes, HOST_STREAM, 1, &(PlbRecord){ .kind = PLB_RECORD_END, .end = end });
  store (self, bytes.data, bytes.size);
  plb_buffer_clear (&bytes);
  plb_buffer_clear (&command);
}

int
plb_solo_record (PlbOptions *options)
{
  Solo self = { .fd = -1 };
  bool is_folder;

  /* With these, a closed terminal or a limit on file sizes is only a failed write. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  choose_counters (options);
  if (!open_file (&self, options, &is_folder))
    return 1;
  record (&self, options);
  /* A board is often switched off straight after. */
  if (fsync (self.fd) != 0 && errno != EINVAL && self.write_error == 0)
    self.write_error = errno;
  close (self.fd);

  if (self.write_error != 0)
    plb_complain (0, "Could not write %s: %s. Free some space, or choose another folder.", self.path,
                  strerror (self.write_error));
  if (!self.has_begun)
    {
      unlink (self.draft);
      return 1;
    }
  if (is_folder)
    printf ("%s%s\n", self.is_in_line ? "\n" : "", self.path);
  if (!self.is_whole || self.write_error != 0)
    return plb_complain (1, "The capture is incomplete. What came first is kept in %s", self.path);
  fprintf (stderr, "Saved %s\n", self.path);
  return 0;
}
