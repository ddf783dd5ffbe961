#include "app/details/profile-feed.h"

#include "app/details/pace.h"

#define HEAVY_US 100000

typedef enum
{
  PROFILE,
  TOP_DOWN,
  BOTTOM_UP,
  SEARCH,
  N_STEPS,
  NO_STEP = N_STEPS,
} Step;

typedef struct
{
  Step step;
  PlbWish wish;
  gpointer input; /* nullable: what an earlier step made */
  gint64 began_us;
} Job;

struct _PlbProfileFeed
{
  GObject parent_instance;

  PlbWish wish;
  gboolean is_paused;
  gpointer made[N_STEPS]; /* nullable */
  gint64 effort_us;
  GCancellable *making; /* nullable */
  Step step;            /* that is being made */
};

G_DEFINE_FINAL_TYPE (PlbProfileFeed, plb_profile_feed, G_TYPE_OBJECT)

static PlbWish
copy_wish (const PlbWish *wish)
{
  PlbWish copy = *wish;

  g_object_ref (copy.capture);
  copy.thread = g_strdup (wish->thread);
  copy.search = g_strdup (wish->search);
  return copy;
}

static void
clear_wish (PlbWish *wish)
{
  g_clear_object (&wish->capture);
  g_free (wish->thread);
  g_free (wish->search);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  clear_wish (&job->wish);
  g_clear_object (&job->input);
  g_free (job);
}

static Step
get_tree_step (const PlbProfileFeed *self)
{
  return self->wish.direction == PLB_TOP_DOWN ? TOP_DOWN : BOTTOM_UP;
}

static Step
choose_step (const PlbProfileFeed *self)
{
  if (self->made[PROFILE] == NULL)
    return PROFILE;
  if (!self->wish.wants_tree || plb_profile_get_total (self->made[PROFILE]).samples == 0)
    return NO_STEP;
  if (self->made[TOP_DOWN] == NULL)
    return TOP_DOWN;
  if (self->made[get_tree_step (self)] == NULL)
    return BOTTOM_UP;
  return self->wish.search != NULL && self->made[SEARCH] == NULL ? SEARCH : NO_STEP;
}

static void
make_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Job *job = task_data;
  gpointer made;

  if (job->step == PROFILE)
    made = plb_profile_new (job->wish.capture, job->wish.range, job->wish.thread, cancellable);
  else if (job->step == TOP_DOWN)
    made = plb_call_tree_new (job->input, cancellable);
  else if (job->step == BOTTOM_UP)
    made = plb_call_tree_invert (job->input, cancellable);
  else
    made = plb_tree_search_new (job->input, job->wish.search, cancellable);
  if (g_get_monotonic_time () - job->began_us > HEAVY_US)
    plb_return_freed_memory ();
  g_task_return_pointer (task, made, made != NULL ? g_object_unref : NULL);
}

static void advance (PlbProfileFeed *self);

static void
on_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (PlbProfileFeed) self = user_data;
  const Job *job = g_task_get_task_data (G_TASK (result));
  gpointer made = g_task_propagate_pointer (G_TASK (result), NULL);

  g_clear_object (&self->making);
  if (made != NULL)
    {
      self->made[job->step] = made;
      self->effort_us += g_get_monotonic_time () - job->began_us;
    }
  advance (self);
  g_signal_emit_by_name (self, "changed");
}

/* One at a time, since no step stops at once: a cancelled one comes back here when it has. */
static void
advance (PlbProfileFeed *self)
{
  if (self->making != NULL || self->is_paused || (self->step = choose_step (self)) == NO_STEP)
    return;

  Job job = { self->step, copy_wish (&self->wish), .began_us = g_get_monotonic_time () };

  if (self->step != PROFILE)
    job.input = g_object_ref (self->made[self->step == SEARCH ? get_tree_step (self) : self->step - 1]);
  self->making = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->making, on_made, g_object_ref (self));

  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), free_job);
  g_task_run_in_thread (task, make_in_thread);
}

static void
forget (PlbProfileFeed *self, Step first)
{
  for (Step step = first; step < N_STEPS; step++)
    g_clear_object (&self->made[step]);
  if (self->step >= first)
    g_cancellable_cancel (self->making);
}

void
plb_profile_feed_ask (PlbProfileFeed *self, const PlbWish *wish)
{
  PlbWish before = self->wish;

  self->wish = copy_wish (wish);
  self->is_paused = FALSE;
  if (wish->capture != before.capture || wish->revision != before.revision
      || wish->range.start_ns != before.range.start_ns || wish->range.end_ns != before.range.end_ns
      || g_strcmp0 (wish->thread, before.thread) != 0)
    {
      forget (self, PROFILE);
      self->effort_us = 0;
    }
  else if (wish->direction != before.direction || g_strcmp0 (wish->search, before.search) != 0)
    forget (self, SEARCH);
  if (self->step != choose_step (self))
    g_cancellable_cancel (self->making);
  clear_wish (&before);
  advance (self);
}

void
plb_profile_feed_pause (PlbProfileFeed *self)
{
  self->is_paused = TRUE;
  g_cancellable_cancel (self->making);
}

gboolean
plb_profile_feed_is_busy (PlbProfileFeed *self)
{
  return self->making != NULL;
}

gint64
plb_profile_feed_get_effort_us (PlbProfileFeed *self)
{
  return self->effort_us;
}

PlbProfile *
plb_profile_feed_get_profile (PlbProfileFeed *self)
{
  return self->made[PROFILE];
}

PlbCallTree *
plb_profile_feed_get_tree (PlbProfileFeed *self)
{
  return self->wish.wants_tree ? self->made[get_tree_step (self)] : NULL;
}

PlbTreeSearch *
plb_profile_feed_get_search (PlbProfileFeed *self)
{
  return self->made[SEARCH];
}

static void
plb_profile_feed_finalize (GObject *object)
{
  forget (PLB_PROFILE_FEED (object), PROFILE);
  clear_wish (&PLB_PROFILE_FEED (object)->wish);
  G_OBJECT_CLASS (plb_profile_feed_parent_class)->finalize (object);
}

static void
plb_profile_feed_class_init (PlbProfileFeedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_profile_feed_finalize;
  g_signal_new ("changed", PLB_TYPE_PROFILE_FEED, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
plb_profile_feed_init (PlbProfileFeed *self)
{
}

PlbProfileFeed *
plb_profile_feed_new (void)
{
  return g_object_new (PLB_TYPE_PROFILE_FEED, NULL);
}
