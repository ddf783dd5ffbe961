/* All captures of a device share one journal. Each change is on disk before it is made, and the last keeper
 * to leave undoes them all, newest first. One that finds itself alone with a journal that is not empty
 * knows that the others died, and undoes theirs. */

#include "core/keeper.h"

#include "core/console.h"
#include "core/files.h"
#include "core/settings.h"
#include "core/tracefs.h"
#include "format/keeping.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SILENCE_MS 10000
#define PERF_LOCK_PATIENCE_NS (3 * PLB_SECOND)
#define MAX_JOURNAL_SIZE 65536
#define MAX_ENTRIES 256

/* Bytes of the journal that are locked: by one keeper while it works, and by all that are alive. */
enum
{
  TURN,
  PRESENCE,
};

/* An entry's strings, each with its NUL. */
enum
{
  KIND,
  NAME,
  OLD,
  NEW, /* "" for whatever another program has made of it */
  BOOT,
  N_FIELDS,
};

typedef struct
{
  const char *path;
  int fd;
  PlbBootId boot;
} Keeper;

static volatile sig_atomic_t is_told_to_end;

static bool
lock (const Keeper *self, int command, short type, int byte)
{
  struct flock range = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };
  int result;

  while ((result = fcntl (self->fd, command, &range)) != 0 && errno == EINTR)
    continue;
  return result == 0;
}

/* init follows the property a moment later. Until then, the next capture would take the lock for open. */
static void
await_perf_lock (void)
{
  int fd = plb_file_open ("", "/proc/sys/kernel/perf_event_paranoid");
  int64_t end_ns = plb_now () + PERF_LOCK_PATIENCE_NS;
  int64_t level;

  while (plb_file_read_number (fd, &level) && level <= 2 && plb_now () < end_ns)
    poll (NULL, 0, 10);
  plb_close (&fd);
}

/* Properties do not outlast a boot, and what the user has changed since is theirs. */
static bool
undo (const Keeper *self, const char *const *entry)
{
  PlbSettingText now;

  if (strcmp (entry[KIND], PLB_KEEP_PROPERTY) == 0 && strcmp (entry[BOOT], self->boot) != 0)
    return true;
  if (!plb_setting_get (entry[KIND], entry[NAME], now))
    return false;
  if (strcmp (now, entry[OLD]) == 0 || (entry[NEW][0] != '\0' && strcmp (now, entry[NEW]) != 0))
    return true;
  if (!plb_setting_put (entry[KIND], entry[NAME], entry[OLD], now))
    return false;
  if (strcmp (entry[NAME], PLB_PERF_LOCK_PROPERTY) == 0 && strcmp (entry[NEW], "0") == 0)
    await_perf_lock ();
  return true;
}

/* Leaves in the journal what could not be undone. Returns: whether that is nothing */
static bool
undo_all (const Keeper *self)
{
  static char text[MAX_JOURNAL_SIZE];
  static const char *fields[MAX_ENTRIES * N_FIELDS];
  ssize_t size = pread (self->fd, text, sizeof text, 0);
  size_t n_fields = 0;
  size_t n_kept = 0;

  /* An entry that was cut off was never acted on. */
  while (size > 0 && text[size - 1] != '\0')
    size--;
  for (const char *at = text; at < text + size && n_fields < PLB_COUNT (fields); at += strlen (at) + 1)
    fields[n_fields++] = at;
  for (size_t end = n_fields - n_fields % N_FIELDS; end > 0; end -= N_FIELDS)
    if (!undo (self, fields + end - N_FIELDS) && n_kept == 0)
      n_kept = (size_t) (strchr (fields[end - 1], '\0') + 1 - text);
  return ftruncate (self->fd, (off_t) n_kept) == 0 && n_kept == 0;
}

static bool
enter (Keeper *self)
{
  struct stat status = { 0 };

  /* The last keeper to leave removes the file, perhaps while we wait for it. */
  while (status.st_nlink == 0)
    {
      plb_close (&self->fd);
      self->fd = open (self->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
      if (self->fd < 0 || !lock (self, F_SETLKW, F_WRLCK, TURN) || fstat (self->fd, &status) != 0)
        return false;
    }
  plb_file_give_away (self->fd, PLB_JOURNAL_FOLDER);
  if (lock (self, F_SETLK, F_WRLCK, PRESENCE))
    undo_all (self);
  return lock (self, F_SETLK, F_RDLCK, PRESENCE) && lock (self, F_SETLK, F_UNLCK, TURN);
}

static bool
leave (const Keeper *self)
{
  lock (self, F_SETLKW, F_WRLCK, TURN);
  return !lock (self, F_SETLK, F_WRLCK, PRESENCE) || (undo_all (self) && unlink (self->path) == 0);
}

static bool
write_down (const Keeper *self, char *const *entry)
{
  off_t size = lseek (self->fd, 0, SEEK_END);
  PlbBuffer bytes = { 0 };

  plb_put_words (&bytes, entry);

  bool ok = plb_write_all (self->fd, bytes.data, bytes.size) && fsync (self->fd) == 0;
  int error = errno;
  if (!ok && ftruncate (self->fd, size) == 0)
    errno = error;
  plb_buffer_clear (&bytes);
  return ok;
}

/* @out_answer: why not, on failure */
static bool
change (Keeper *self, char *line, PlbSettingText out_answer)
{
  char *kind = strsep (&line, " ");
  char *name = strsep (&line, " ");
  char *value = line != NULL ? line : (char[]){ "" };

  if (name == NULL || !plb_setting_get (kind, name, out_answer))
    return false;
  if (line != NULL && strcmp (out_answer, value) == 0)
    return true;
  if (write_down (self, (char *[]){ kind, name, out_answer, value, self->boot, NULL }))
    return line == NULL || plb_setting_put (kind, name, value, out_answer);
  snprintf (out_answer, sizeof (PlbSettingText), "%s: %s", self->path, strerror (errno));
  return false;
}

static bool
read_line (char *line, size_t size)
{
  for (size_t length = 0; length < size && !is_told_to_end; length++)
    {
      if (poll (&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, SILENCE_MS) <= 0
          || read (STDIN_FILENO, line + length, 1) != 1)
        break;
      if (line[length] == '\n')
        {
          line[length] = '\0';
          return true;
        }
    }
  return false;
}

static void
on_signal (int number)
{
  is_told_to_end = true;
}

int
plb_keeper_run (const char *journal_path)
{
  Keeper self = { journal_path, -1 };
  char line[512];

  plb_read_boot_id ("", self.boot);
  /* adbd hangs up when the link goes, which is when there is work to do. */
  setsid ();
  signal (SIGHUP, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_DFL);
  signal (SIGINT, on_signal);
  signal (SIGTERM, on_signal);
  plb_tracefs_recover ("");
  if (!enter (&self))
    return plb_complain (1, "%s: %s", journal_path, strerror (errno));

  while (read_line (line, sizeof line) && strcmp (line, PLB_KEEP_END) != 0)
    if (line[0] != '\0')
      {
        PlbSettingText answer = "";

        lock (&self, F_SETLKW, F_WRLCK, TURN);
        bool ok = strcmp (line, PLB_KEEP_JOIN) == 0 || change (&self, line, answer);
        lock (&self, F_SETLK, F_UNLCK, TURN);
        dprintf (STDOUT_FILENO, "%.*s\n", ok ? 2 : (int) strcspn (answer, "\n"), ok ? PLB_KEEP_OK : answer);
      }
  return leave (&self) ? 0 : 1;
}
