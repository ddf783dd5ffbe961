#include "core/ledger.h"

#include "core/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_JOURNAL_SIZE 65536
#define MAX_ENTRIES 256

/* Bytes of the journal that are locked: by one process while it works, and by all that are alive. */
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

static bool
lock (const PlbLedger *self, int command, short type, int byte)
{
  struct flock range = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };
  int result;

  while ((result = fcntl (self->fd, command, &range)) != 0 && errno == EINTR)
    continue;
  return result == 0;
}

/* What the user has changed since is theirs. */
static bool
undo (const PlbLedger *self, const char *const *entry)
{
  const char *fleeting = self->ops->fleeting_kind;
  PlbSettingText now;

  if ((fleeting == NULL || strcmp (entry[KIND], fleeting) == 0) && strcmp (entry[BOOT], self->boot) != 0)
    return true;
  if (!self->ops->get (entry[KIND], entry[NAME], now))
    return false;
  if (strcmp (now, entry[OLD]) == 0 || (entry[NEW][0] != '\0' && strcmp (now, entry[NEW]) != 0))
    return true;
  if (!self->ops->put (entry[KIND], entry[NAME], entry[OLD], now))
    return false;
  if (self->ops->undone != NULL)
    self->ops->undone (entry[NAME], entry[NEW]);
  return true;
}

/* Leaves in the journal what could not be undone. Returns: whether that is nothing */
static bool
undo_all (const PlbLedger *self)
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

/* Otherwise another user could have this one make any change. */
static bool
is_private (const struct stat *status)
{
  errno = EACCES;
  return S_ISREG (status->st_mode) && status->st_uid == geteuid () && (status->st_mode & 077) == 0
         && status->st_nlink <= 1;
}

static bool
take_turn (PlbLedger *self)
{
  struct stat status = { 0 };

  /* The last to leave removes the file, perhaps while we wait for it. A stranger's is not waited for. */
  while (status.st_nlink == 0)
    {
      plb_close (&self->fd);
      self->fd = open (self->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
      if (self->fd < 0 || fstat (self->fd, &status) != 0
          || (self->ops->shared_folder == NULL && !is_private (&status))
          || !lock (self, F_SETLKW, F_WRLCK, TURN) || fstat (self->fd, &status) != 0)
        return false;
    }
  return true;
}

bool
plb_ledger_enter (PlbLedger *self, const PlbLedgerOps *ops, const char *root, const char *path)
{
  *self = (PlbLedger){ ops, path, -1 };
  plb_read_boot_id (root, self->boot);
  if (take_turn (self))
    {
      if (ops->shared_folder != NULL)
        plb_file_give_away (self->fd, ops->shared_folder);
      if (lock (self, F_SETLK, F_WRLCK, PRESENCE))
        undo_all (self);
      if (lock (self, F_SETLK, F_RDLCK, PRESENCE) && lock (self, F_SETLK, F_UNLCK, TURN))
        return true;
    }
  plb_close (&self->fd);
  return false;
}

bool
plb_ledger_leave (PlbLedger *self)
{
  lock (self, F_SETLKW, F_WRLCK, TURN);

  bool ok = !lock (self, F_SETLK, F_WRLCK, PRESENCE) || (undo_all (self) && unlink (self->path) == 0);
  plb_close (&self->fd);
  return ok;
}

static bool
write_down (const PlbLedger *self, const char *const *entry)
{
  off_t size = lseek (self->fd, 0, SEEK_END);
  PlbBuffer bytes = { 0 };

  plb_put_words (&bytes, (char *const *) entry);

  bool ok = plb_write_all (self->fd, bytes.data, bytes.size) && fsync (self->fd) == 0;
  int error = errno;
  if (!ok && ftruncate (self->fd, size) == 0)
    errno = error;
  plb_buffer_clear (&bytes);
  return ok;
}

static bool
change (const PlbLedger *self, const char *kind, const char *name, const char *value,
        PlbSettingText out_answer)
{
  if (!self->ops->get (kind, name, out_answer))
    return false;
  if (value != NULL && strcmp (out_answer, value) == 0)
    return true;
  if (write_down (self,
                  (const char *[]){ kind, name, out_answer, value != NULL ? value : "", self->boot, NULL }))
    return value == NULL || self->ops->put (kind, name, value, out_answer);
  snprintf (out_answer, sizeof (PlbSettingText), "%s: %s", self->path, strerror (errno));
  return false;
}

bool
plb_ledger_change (PlbLedger *self, const char *kind, const char *name, const char *value,
                   PlbSettingText out_answer)
{
  lock (self, F_SETLKW, F_WRLCK, TURN);

  bool ok = change (self, kind, name, value, out_answer);
  lock (self, F_SETLK, F_UNLCK, TURN);
  return ok;
}
