#include "core/tracefs.h"

#include "core/files.h"
#include "core/guard.h"
#include "format/keeping.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define INSTANCE_PREFIX "plumbline-"
/* For each core: some 30,000 records. */
#define BUFFER_KB 2048
#define MAX_CHANGES 16
#define REMOVAL_TRIES 100
#define REMOVAL_PAUSE_US 10000

typedef struct
{
  char file[64];
  char value[32];
} Setting;

struct PlbTracefs
{
  int top_fd;
  int fd;            /* of the buffer's folder */
  char instance[64]; /* "" for the shared buffer */
  Setting before[MAX_CHANGES];
  size_t n_changes;
  /* The boot's id, then each of `before`. The agent and its guard hold its lock. -1 without one. */
  int journal_fd;
  char journal[PATH_MAX];
  int guard_fd;
};

/* Returns: -1, with errno set, unless @file can be written there */
static int
open_top (const char *root, const char *file)
{
  static const char *const folders[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
  int error = ENOENT;

  for (size_t i = 0; i < PLB_COUNT (folders); i++)
    {
      int fd = plb_file_open (root, "%s", folders[i]);

      if (fd >= 0 && faccessat (fd, file, W_OK, 0) == 0)
        return fd;
      error = error == ENOENT ? errno : error;
      plb_close (&fd);
    }
  errno = error;
  return -1;
}

static int
open_top_for (const char *root, const char *event)
{
  char file[128];

  snprintf (file, sizeof file, "events/%s/enable", event);
  return open_top (root, file);
}

int
plb_tracefs_try (const char *root, const char *event)
{
  int fd = open_top_for (root, event);
  int error = fd >= 0 ? 0 : errno;

  plb_close (&fd);
  return error;
}

bool
plb_tracefs_is_allowed (const char *root)
{
  return plb_tracefs_try (root, "sched/sched_switch") == 0;
}

int
plb_tracefs_open (const PlbTracefs *self, const char *format, ...)
{
  char path[128];
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (path, sizeof path, format, arguments);
  va_end (arguments);
  return openat (self->fd, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static const char *
get (const PlbTracefs *self, const char *file)
{
  const char *text = plb_file_take (plb_tracefs_open (self, "%s", file), NULL);

  return text != NULL ? text : "";
}

static bool
put (const PlbTracefs *self, const char *file, const char *value)
{
  int fd = openat (self->fd, file, O_WRONLY | O_CLOEXEC);
  bool ok = fd >= 0 && write (fd, value, strlen (value)) >= 0;
  int error = errno;

  plb_close (&fd);
  errno = error;
  return ok;
}

static bool
change (PlbTracefs *self, const char *file, const char *value)
{
  Setting *before = &self->before[self->n_changes];
  const char *text = get (self, file);
  /* Of a list of choices, the one in brackets. */
  const char *chosen = strchr (text, '[') != NULL ? strchr (text, '[') + 1 : text;

  snprintf (before->file, sizeof before->file, "%s", file);
  snprintf (before->value, sizeof before->value, "%.*s", (int) strcspn (chosen, "]* "), chosen);
  if ((self->journal_fd >= 0 && write (self->journal_fd, before, sizeof *before) != sizeof *before)
      || !put (self, file, value))
    return false;
  self->n_changes++;
  return true;
}

/* An agent that was killed with its guard leaves its instance tracing. The kernel keeps one whose files are
 * open. */
static void
remove_orphans (const PlbTracefs *self, const char *root)
{
  int fd = openat (self->top_fd, "instances", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;

  if (folder == NULL)
    return;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    {
      int64_t pid;

      if (!plb_parse_field_number (entry->d_name, INSTANCE_PREFIX, &pid))
        continue;

      int owner_fd = plb_file_open (root, "/proc/%lld", (long long) pid);
      if (owner_fd < 0 || strcmp (entry->d_name, strchr (self->instance, '/') + 1) == 0)
        unlinkat (fd, entry->d_name, AT_REMOVEDIR);
      plb_close (&owner_fd);
    }
  closedir (folder);
}

/* Android leaves tracing off when it is not in use. Other systems leave it on, with nothing to trace. */
static bool
is_in_use (const PlbTracefs *self)
{
  return strcmp (get (self, "tracing_on"), "0") != 0
         && (strcmp (get (self, "events/enable"), "0") != 0
             || strcmp (get (self, "current_tracer"), "nop") != 0);
}

/* Returns: false if there is none, or another agent has it */
static bool
lock_journal (PlbTracefs *self, const char *root, int flags)
{
  snprintf (self->journal, sizeof self->journal, "%s%s", root, PLB_TRACER_JOURNAL_PATH);
  self->journal_fd = open (self->journal, O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0600);
  if (self->journal_fd >= 0 && flock (self->journal_fd, LOCK_EX | LOCK_NB) != 0)
    plb_close (&self->journal_fd);
  if (self->journal_fd >= 0 && (flags & O_CREAT) != 0)
    plb_file_give_away (self->journal_fd, PLB_JOURNAL_FOLDER);
  return self->journal_fd >= 0;
}

static bool
set_up (PlbTracefs *self, const char *root, const char *const *events)
{
  char text[64];
  PlbBootId boot;

  if (self->instance[0] == '\0' && is_in_use (self))
    {
      errno = EBUSY;
      return false;
    }
  /* Only Android has the folder. */
  plb_read_boot_id (root, boot);
  if (self->instance[0] == '\0' && lock_journal (self, root, O_CREAT | O_EXCL)
      && write (self->journal_fd, boot, sizeof boot) != sizeof boot)
    return false;
  /* Setting the clock also empties the buffer. */
  if (!change (self, "tracing_on", "0") || !change (self, "trace_clock", "mono"))
    return false;

  /* One that was never used grows by itself. A small one loses more, but works. */
  const char *size = get (self, "buffer_size_kb");
  snprintf (text, sizeof text, "%d", BUFFER_KB);
  if (strstr (size, "expanded") == NULL && strtol (size, NULL, 10) < BUFFER_KB)
    change (self, "buffer_size_kb", text);

  for (; *events != NULL && self->n_changes < MAX_CHANGES - 1; events++)
    {
      snprintf (text, sizeof text, "events/%s/enable", *events);
      if (!change (self, text, "1"))
        return false;
    }
  return change (self, "tracing_on", "1");
}

static void
restore (PlbTracefs *self)
{
  while (self->n_changes-- > 0)
    put (self, self->before[self->n_changes].file, self->before[self->n_changes].value);
  plb_close (&self->fd);
  if (self->journal_fd >= 0)
    unlink (self->journal);
  plb_close (&self->journal_fd);
  /* An agent that is dying may still have its files open. */
  for (int i = 0; i < REMOVAL_TRIES && self->instance[0] != '\0'
                  && unlinkat (self->top_fd, self->instance, AT_REMOVEDIR) != 0 && errno == EBUSY;
       i++)
    usleep (REMOVAL_PAUSE_US);
}

void
plb_tracefs_recover (const char *root)
{
  PlbTracefs self = { .fd = -1 };
  PlbBootId boot, then;

  if (!lock_journal (&self, root, 0))
    return;
  plb_read_boot_id (root, boot);
  if (read (self.journal_fd, then, sizeof then) == sizeof then && memcmp (boot, then, sizeof boot) == 0
      && (self.fd = open_top (root, "tracing_on")) >= 0)
    for (Setting *next = self.before;
         self.n_changes < MAX_CHANGES && read (self.journal_fd, next, sizeof *next) == sizeof *next;
         next++, self.n_changes++)
      next->file[sizeof next->file - 1] = next->value[sizeof next->value - 1] = '\0';
  restore (&self);
}

/* Without a guard the kernel would go on tracing after the agent's death, and the shared buffer would look
 * busy to every later capture. A byte says that the agent has put things back itself. */
static void
guard (int fd, void *self)
{
  char byte;

  if (read (fd, &byte, 1) != 1)
    restore (self);
}

PlbTracefs *
plb_tracefs_start (const char *root, const char *const *events)
{
  int top_fd = open_top_for (root, events[0]);

  if (top_fd < 0)
    return NULL;

  PlbTracefs *self = plb_alloc (sizeof *self);
  self->top_fd = top_fd;
  self->guard_fd = self->journal_fd = -1;
  plb_tracefs_recover (root);
  snprintf (self->instance, sizeof self->instance, "instances/" INSTANCE_PREFIX "%d-%.*s", getpid (),
            (int) strcspn (events[0], "/"), events[0]);
  remove_orphans (self, root);
  if (mkdirat (top_fd, self->instance, 0700) != 0)
    self->instance[0] = '\0';
  self->fd = openat (top_fd, self->instance[0] != '\0' ? self->instance : ".", O_RDONLY | O_CLOEXEC);
  if (self->fd >= 0 && set_up (self, root, events))
    {
      self->guard_fd = plb_guard_start (guard, self, (int[]){ top_fd, self->fd, self->journal_fd }, 3);
      return self;
    }

  int error = errno;
  plb_tracefs_stop (self);
  errno = error;
  return NULL;
}

void
plb_tracefs_stop (PlbTracefs *self)
{
  restore (self);
  if (self->guard_fd >= 0)
    send (self->guard_fd, "", 1, MSG_NOSIGNAL);
  plb_guard_finish (&self->guard_fd);
  plb_close (&self->top_fd);
  free (self);
}
