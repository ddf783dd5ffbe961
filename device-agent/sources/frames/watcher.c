#include "sources/frames/watcher.h"

#include "core/child.h"
#include "core/guard.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* dumpsys itself gives up on a service after 10 s. */
#define PATIENCE_NS (12 * PLB_SECOND)
#define MAX_OUTPUT_SIZE (4u << 20)

typedef struct
{
  const char *dumpsys;
  const char *package;
  int fd;
  int64_t leave_ns; /* when it must be gone; 0 until the agent has said so */
  PlbBuffer outputs[2];
  PlbProblem problem;
} Watcher;

static void
be_dismissed (Watcher *self)
{
  if (self->leave_ns == 0)
    self->leave_ns = plb_now () + PLB_WATCHER_GRACE_NS;
}

static void
read_some (int *fd, PlbBuffer *out)
{
  char bytes[16384];
  ssize_t size = read (*fd, bytes, sizeof bytes);

  if (size > 0 && out->size < MAX_OUTPUT_SIZE)
    plb_buffer_put (out, bytes, (size_t) size);
  else if (size >= 0 || errno != EAGAIN)
    plb_close (fd);
}

/* Returns: false if the time ran out */
static bool
read_outputs (Watcher *self, PlbChild *child)
{
  int64_t end_ns = plb_now () + PATIENCE_NS;

  while (child->output_fds[0] >= 0 || child->output_fds[1] >= 0)
    {
      int64_t left_ns = (self->leave_ns != 0 ? PLB_MIN (end_ns, self->leave_ns) : end_ns) - plb_now ();
      struct pollfd fds[] = {
        { child->output_fds[0], POLLIN, 0 },
        { child->output_fds[1], POLLIN, 0 },
        { self->leave_ns == 0 ? self->fd : -1, POLLIN, 0 },
      };

      if (left_ns <= 0)
        return false;
      poll (fds, PLB_COUNT (fds), (int) (left_ns / PLB_MS) + 1);
      for (size_t i = 0; i < PLB_COUNT (self->outputs); i++)
        if (fds[i].revents != 0)
          read_some (&child->output_fds[i], &self->outputs[i]);
      if (fds[2].revents != 0)
        be_dismissed (self);
    }
  return true;
}

static char *
end_text (PlbBuffer *buffer)
{
  plb_put_words (buffer, (char *[]){ "", NULL });
  return (char *) buffer->data;
}

static bool
run_command (Watcher *self, char *const *words)
{
  PlbBuffer command = { 0 };
  PlbChild child = { 0 };

  plb_put_words (&command, words);
  bool ok
      = plb_child_hold (&child, (PlbStrings){ (const char *) command.data, command.size }, (PlbStrings){ 0 },
                        "/", &self->problem)
        && plb_child_release (&child, &self->problem)
        && (read_outputs (self, &child) || plb_problem_set (&self->problem, "", "", "It did not answer."));

  plb_child_clear (&child);
  plb_buffer_clear (&command);
  return ok;
}

/* Its status is 0 even for a service that is not there. */
static const char *
dump (void *watcher, const char *service, const char *option, const char *argument, int64_t *out_now_ns,
      const char **out_failure)
{
  Watcher *self = watcher;

  for (size_t i = 0; i < PLB_COUNT (self->outputs); i++)
    plb_buffer_reset (&self->outputs[i]);

  /* Past its time it keeps the last failure. */
  bool ok = (self->leave_ns == 0 || plb_now () < self->leave_ns)
            && run_command (self, (char *[]){ (char *) self->dumpsys, (char *) service, (char *) option,
                                              (char *) argument, NULL });
  const char *output = end_text (&self->outputs[0]);
  const char *complaint = end_text (&self->outputs[1]);

  if (ok && output[0] == '\0' && complaint[0] != '\0')
    ok = plb_problem_set (&self->problem, "", "", "“%.*s”.", (int) PLB_MIN (strcspn (complaint, "\n"), 200),
                          complaint);
  *out_now_ns = plb_now ();
  *out_failure = self->problem.message;
  return ok ? output : NULL;
}

static void
tell (void *watcher, const PlbFrameNews *news)
{
  Watcher *self = watcher;

  if (send (self->fd, news, sizeof *news, MSG_NOSIGNAL) < 0)
    self->leave_ns = plb_now ();
}

static void
run (int fd, void *watcher)
{
  static const PlbFollowerOps ops = { dump, tell };
  Watcher *self = watcher;
  PlbFollower *follower = plb_follower_new (&ops, self, self->package, plb_now ());

  self->fd = fd;
  while (self->leave_ns == 0)
    {
      int64_t pause_ns = plb_follower_poll (follower, plb_now (), false);

      if (poll (&(struct pollfd){ fd, POLLIN, 0 }, 1, (int) (pause_ns / PLB_MS)) > 0)
        be_dismissed (self);
    }
  plb_follower_poll (follower, plb_now (), true);
  plb_follower_free (follower);
}

int
plb_watcher_start (const char *dumpsys, const char *package)
{
  return plb_guard_start (run, &(Watcher){ dumpsys, package }, NULL, 0);
}
