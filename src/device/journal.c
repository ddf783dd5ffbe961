#include "config.h"

#include "device/journal.h"

#include <glib/gi18n.h>

#include "device/command.h"

#define HEARTBEAT_US G_USEC_PER_SEC
#define TIMEOUT_MS (PLB_COMMAND_TIMEOUT_S * 1000)

struct PlbJournal
{
  PlbDevice *device;
  PlbPipe *keeper; /* NULL until the first change */
  GThread *pacer;
  GCancellable *stop;
  GMutex lock; /* for writing */
  GCond stopped;
};

PlbJournal *
plb_journal_new (PlbDevice *device)
{
  PlbJournal *self = g_new0 (PlbJournal, 1);

  self->device = g_object_ref (device);
  self->stop = g_cancellable_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->stopped);
  return self;
}

static gpointer
run_pacer (gpointer data)
{
  PlbJournal *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!g_cancellable_is_cancelled (self->stop))
    if (!g_cond_wait_until (&self->stopped, &self->lock, g_get_monotonic_time () + HEARTBEAT_US))
      plb_pipe_write (self->keeper, "\n", 1, self->stop, NULL);
  return NULL;
}

static void
hang_up (PlbJournal *self)
{
  g_cancellable_cancel (self->stop);
  g_mutex_lock (&self->lock);
  g_cond_signal (&self->stopped);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->pacer, g_thread_join);
  g_clear_object (&self->keeper);
  g_cancellable_reset (self->stop);
}

void
plb_journal_free (PlbJournal *self)
{
  hang_up (self);
  g_object_unref (self->device);
  g_object_unref (self->stop);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->stopped);
  g_free (self);
}

static gboolean
start_keeper (PlbJournal *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *agent = plb_device_install_agent (self->device, cancellable, error);

  if (agent != NULL)
    self->keeper
        = plb_device_spawn (self->device, PLB_ARGV (agent, "--keep", PLB_JOURNAL_PATH), cancellable, error);
  if (self->keeper != NULL)
    self->pacer = g_thread_new ("plb-journal", run_pacer, self);
  return self->keeper != NULL;
}

/* A failure to send shows in the next read. */
static void
say (PlbJournal *self, const char *line, GCancellable *cancellable)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  plb_pipe_write (self->keeper, line, strlen (line), cancellable, NULL);
}

static gboolean
ask (PlbJournal *self, const char *line, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) answer = g_string_new (NULL);
  gssize count;
  char byte;

  if (self->keeper == NULL && !start_keeper (self, cancellable, error))
    return FALSE;
  say (self, line, cancellable);
  while ((count = plb_pipe_read (self->keeper, &byte, 1, TIMEOUT_MS, cancellable, error)) > 0 && byte != '\n')
    g_string_append_c (answer, byte);
  if (count < 0 || g_str_equal (answer->str, PLB_KEEP_OK))
    return count >= 0;

  g_autofree char *said
      = count == 0 ? plb_pipe_dup_stderr (self->keeper) : g_utf8_make_valid (answer->str, -1);
  g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED, g_strstrip (said));
  return FALSE;
}

gboolean
plb_journal_join (PlbJournal *self, GCancellable *cancellable, GError **error)
{
  return ask (self, PLB_KEEP_JOIN "\n", cancellable, error);
}

gboolean
plb_journal_change (PlbJournal *self, const char *kind, const char *name, const char *value,
                    GCancellable *cancellable, GError **error)
{
  g_autofree char *line
      = g_strdup_printf ("%s %s%s%s\n", kind, name, value != NULL ? " " : "", value != NULL ? value : "");

  return ask (self, line, cancellable, error);
}

static gboolean
finish (PlbJournal *self, GCancellable *cancellable, GError **error)
{
  char unread[256];
  gssize count;

  say (self, PLB_KEEP_END "\n", cancellable);
  while ((count = plb_pipe_read (self->keeper, unread, sizeof unread, TIMEOUT_MS, cancellable, error)) > 0)
    continue;

  gboolean is_undone = count == 0 && plb_pipe_get_exit_status (self->keeper) == 0;
  if (count == 0 && !is_undone)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                 _ ("The agent that keeps them ended with status %d."),
                 plb_pipe_get_exit_status (self->keeper));
  hang_up (self);
  return is_undone;
}

gboolean
plb_journal_close (PlbJournal *self, GError **error)
{
  return self->keeper == NULL || finish (self, NULL, error);
}

void
plb_journal_recover (PlbDevice *device, GCancellable *cancellable)
{
  g_autoptr (PlbJournal) self = plb_journal_new (device);

  if (start_keeper (self, cancellable, NULL))
    finish (self, cancellable, NULL);
}
