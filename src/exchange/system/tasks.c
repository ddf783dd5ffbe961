#include "config.h"

#include "exchange/system/tasks.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_TASKS 250000
#define MAX_WAITING_POINTS 200000
/* The builder keeps every name that an owner ever had. */
#define MAX_RENAMES 250000
#define N_TRACKS (PLB_N_TOPICS - PLB_FIRST_PROCESS_TOPIC)

typedef struct
{
  gint64 time_ns;
  PlbTopic topic;
  double value;
} Point;

typedef struct Task Task;

/* One lifetime of an id. */
struct Task
{
  int tid;
  int pid; /* 0 if unknown */
  PlbTrust trust;
  guint32 thread;       /* 0 until it is needed */
  guint32 process;      /* the same, for a main thread */
  gboolean is_expected; /* the thread is from plb_tasks_expect() */
  gint64 end_ns;        /* G_MAXINT64 while it lives */
  gint64 named_ns;
  char name[16];      /* enough for the kernel's */
  guint process_hash; /* of that name; 0 without one */
  guint32 *tracks;    /* (nullable) */
  GArray *waiting;    /* (nullable): Points */
  Task *earlier;      /* (nullable) */
};

struct PlbTasks
{
  PlbBuilder *builder;
  GHashTable *tasks;    /* tid → the latest Task */
  GHashTable *expected; /* tid → a GQueue of threads */
  guint n_expected;
  guint n_waiting;
  guint n_renames;
};

static void
task_free (gpointer data)
{
  Task *task = data;

  g_clear_pointer (&task->earlier, task_free);
  g_clear_pointer (&task->waiting, g_array_unref);
  g_free (task->tracks);
  g_free (task);
}

PlbTasks *
plb_tasks_new (PlbBuilder *builder)
{
  PlbTasks *self = g_new0 (PlbTasks, 1);

  self->builder = builder;
  self->tasks = g_hash_table_new_full (NULL, NULL, NULL, task_free);
  self->expected = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);
  return self;
}

void
plb_tasks_free (PlbTasks *self)
{
  g_hash_table_unref (self->tasks);
  g_hash_table_unref (self->expected);
  g_free (self);
}

void
plb_tasks_expect (PlbTasks *self, int tid, guint32 thread)
{
  GQueue *threads = g_hash_table_lookup (self->expected, GINT_TO_POINTER (tid));

  if (self->n_expected >= MAX_TASKS)
    return;
  if (threads == NULL)
    g_hash_table_insert (self->expected, GINT_TO_POINTER (tid), threads = g_queue_new ());
  g_queue_push_tail (threads, GUINT_TO_POINTER (thread));
  self->n_expected++;
}

/* @earlier: (nullable) */
static Task
begin_task (PlbTasks *self, int tid, Task *earlier)
{
  GQueue *threads = g_hash_table_lookup (self->expected, GINT_TO_POINTER (tid));
  guint32 thread = threads != NULL ? GPOINTER_TO_UINT (g_queue_pop_head (threads)) : 0;

  return (Task){ tid,
                 .thread = thread,
                 .is_expected = thread != 0,
                 .end_ns = G_MAXINT64,
                 .named_ns = G_MININT64,
                 .earlier = earlier };
}

static guint32
get_thread (PlbTasks *self, Task *task)
{
  if (task->thread == 0)
    task->thread = plb_builder_get_thread (self->builder, task->pid, task->tid);
  return task->thread;
}

static guint32
get_process (PlbTasks *self, Task *task)
{
  if (task->process == 0)
    task->process = plb_builder_get_process (self->builder, task->tid);
  return task->process;
}

static guint32
get_track (PlbTasks *self, Task *task, PlbTopic topic, gboolean is_process)
{
  if (task->tracks == NULL)
    task->tracks = g_new0 (guint32, N_TRACKS);

  guint32 *track = &task->tracks[topic - PLB_FIRST_PROCESS_TOPIC];
  if (*track == 0)
    {
      PlbTrackRecord definition = plb_topic_define (topic);

      definition.owner = is_process ? get_process (self, task) : get_thread (self, task);
      definition.has_instance = TRUE;
      definition.instance = task->tid;
      *track = plb_builder_get_track (self->builder, &definition);
    }
  return *track;
}

/* @main: (nullable): the main thread of its process */
static void
release_points (PlbTasks *self, Task *task, Task *main)
{
  g_autoptr (GArray) points = g_steal_pointer (&task->waiting);

  for (guint i = 0; points != NULL && i < points->len; i++, self->n_waiting--)
    {
      const Point *point = &g_array_index (points, Point, i);

      plb_builder_add_point (self->builder,
                             get_track (self, main != NULL ? main : task, point->topic, main != NULL),
                             point->time_ns, point->value);
    }
}

static void
close_task (PlbTasks *self, Task *task)
{
  release_points (self, task, NULL);
  if (task->end_ns == G_MAXINT64 || task->is_expected)
    return;
  plb_builder_end_owner (self->builder, task->thread, task->end_ns);
  plb_builder_end_owner (self->builder, task->process, task->end_ns);
  for (guint i = 0; task->tracks != NULL && i < N_TRACKS; i++)
    if (task->tracks[i] != 0 && plb_topics[PLB_FIRST_PROCESS_TOPIC + i].kind == PLB_TRACK_GAUGE)
      plb_builder_add_point (self->builder, task->tracks[i], task->end_ns, NAN);
}

/* Begins the id's next lifetime, in place. One earlier lifetime is remembered. */
static void
renew (PlbTasks *self, Task *task)
{
  close_task (self, task);
  g_clear_pointer (&task->earlier, task_free);

  Task *earlier = g_memdup2 (task, sizeof *task);
  *task = begin_task (self, earlier->tid, earlier);
}

/* Returns: (nullable) */
static Task *
find (PlbTasks *self, int tid, gint64 time_ns)
{
  Task *task = g_hash_table_lookup (self->tasks, GINT_TO_POINTER (tid));

  if (task == NULL && tid > 0 && g_hash_table_size (self->tasks) >= MAX_TASKS)
    plb_builder_skip (self->builder, _ ("mentions of threads past the limit of 250,000"), 1);
  else if (task == NULL && tid > 0)
    {
      task = g_new (Task, 1);
      *task = begin_task (self, tid, NULL);
      g_hash_table_insert (self->tasks, GINT_TO_POINTER (tid), task);
    }
  else if (task != NULL && time_ns > task->end_ns)
    renew (self, task);
  else if (task != NULL && task->earlier != NULL && time_ns <= task->earlier->end_ns
           && time_ns != PLB_TIME_UNKNOWN)
    return task->earlier;
  return task;
}

static gboolean
may_rename (PlbTasks *self)
{
  if (self->n_renames == MAX_RENAMES)
    {
      plb_builder_skip (self->builder, _ ("changes of name past the limit of 250,000"), 1);
      return FALSE;
    }
  self->n_renames++;
  return TRUE;
}

guint32
plb_tasks_get_thread (PlbTasks *self, int tid, gint64 time_ns, PlbText name)
{
  Task *task = find (self, tid, time_ns);
  char buffer[PLB_NAME_SIZE];

  if (task == NULL)
    return 0;
  if (name.size == 0 || time_ns < task->named_ns)
    return get_thread (self, task);

  task->named_ns = time_ns;

  gsize size = MIN (name.size, sizeof task->name - 1);
  if ((task->name[size] != '\0' || memcmp (task->name, name.at, size) != 0)
      && (*task->name == '\0' || may_rename (self)))
    {
      plb_text_copy (name, task->name, sizeof task->name);
      plb_builder_guess_name (self->builder, get_thread (self, task),
                              plb_text_copy (name, buffer, sizeof buffer));
    }
  return get_thread (self, task);
}

guint32
plb_tasks_get_process (PlbTasks *self, int pid, gint64 time_ns)
{
  Task *task = find (self, pid, time_ns);

  return task != NULL ? get_process (self, task) : 0;
}

void
plb_tasks_name_process (PlbTasks *self, int pid, gint64 time_ns, const char *name)
{
  Task *task = find (self, pid, time_ns);
  guint hash = g_str_hash (name) | 1u << 31;

  if (task == NULL || task->process_hash == hash || (task->process_hash != 0 && !may_rename (self)))
    return;
  task->process_hash = hash;
  plb_builder_name_owner (self->builder, get_process (self, task), name);
}

guint32
plb_tasks_get_track (PlbTasks *self, int pid, gint64 time_ns, PlbTopic topic)
{
  Task *task = find (self, pid, time_ns);

  return task != NULL ? get_track (self, task, topic, TRUE) : 0;
}

static void
join (PlbTasks *self, Task *task, Task *main)
{
  task->pid = main->tid;
  if (!task->is_expected)
    get_process (self, main);
  /* The builder has let go of a lifetime that is over. */
  if (!task->is_expected && g_hash_table_lookup (self->tasks, GINT_TO_POINTER (task->tid)) == task)
    task->thread = plb_builder_get_thread (self->builder, task->pid, task->tid);
  release_points (self, task, main);
}

void
plb_tasks_place (PlbTasks *self, int tid, int pid, gint64 time_ns, PlbTrust trust)
{
  Task *task = pid > 0 ? find (self, tid, time_ns) : NULL;

  if (task == NULL)
    return;
  if (task->pid == pid)
    task->trust = MAX (task->trust, trust);
  /* The id was reused, and the trace did not say when. */
  else if (task->pid != 0 && task->trust == PLB_STATED && trust == PLB_STATED && task->end_ns == G_MAXINT64
           && time_ns != PLB_TIME_UNKNOWN)
    {
      task->end_ns = time_ns - 1;
      renew (self, task);
    }
  if (task->pid != 0)
    return;

  Task *main = tid == pid ? task : find (self, pid, time_ns);
  task->trust = trust;
  if (main != NULL)
    join (self, task, main);
}

int
plb_tasks_find_pid (PlbTasks *self, int tid, gint64 time_ns)
{
  const Task *task = find (self, tid, time_ns);

  return task != NULL ? task->pid : 0;
}

gboolean
plb_tasks_has_ended (PlbTasks *self, int tid, gint64 time_ns)
{
  const Task *task = g_hash_table_lookup (self->tasks, GINT_TO_POINTER (tid));

  return task != NULL && time_ns > task->end_ns;
}

void
plb_tasks_end (PlbTasks *self, int tid, gint64 time_ns)
{
  Task *task = find (self, tid, time_ns);

  if (task != NULL && task->end_ns == G_MAXINT64)
    {
      get_thread (self, task);
      task->end_ns = time_ns;
    }
}

static void
release_all (PlbTasks *self)
{
  GHashTableIter iter;
  Task *task;

  g_hash_table_iter_init (&iter, self->tasks);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &task))
    {
      release_points (self, task, NULL);
      if (task->earlier != NULL)
        release_points (self, task->earlier, NULL);
    }
}

void
plb_tasks_add_point (PlbTasks *self, int tid, gint64 time_ns, PlbTopic topic, double value)
{
  Task *task = find (self, tid, time_ns);

  if (task == NULL)
    plb_builder_skip (self->builder, _ ("counter values of unknown processes"), 1);
  else if (task->pid != 0)
    plb_builder_add_point (self->builder, plb_tasks_get_track (self, task->pid, time_ns, topic), time_ns,
                           value);
  else
    {
      if (task->waiting == NULL)
        task->waiting = g_array_new (FALSE, FALSE, sizeof (Point));
      g_array_append_vals (task->waiting, &(Point){ time_ns, topic, value }, 1);
      if (++self->n_waiting > MAX_WAITING_POINTS)
        release_all (self);
    }
}

void
plb_tasks_finish (PlbTasks *self)
{
  GHashTableIter iter;
  Task *task;

  release_all (self);
  g_hash_table_iter_init (&iter, self->tasks);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &task))
    close_task (self, task);
}
