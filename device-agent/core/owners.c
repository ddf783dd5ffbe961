#include "core/owners.h"

#include "core/files.h"
#include "core/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A thread runs on for a moment after the kernel has told of its exit. */
#define AFTERLIFE_NS PLB_SECOND
/* How long a thread that has ended is remembered, for sources that lag. */
#define MEMORY_NS (5 * PLB_SECOND)
/* The inode that the kernel fixes for it. */
#define FIRST_PID_NAMESPACE 0xeffffffcu

typedef struct Life Life;

struct Life
{
  Life *previous;        /* that had the same number */
  Life *process;         /* NULL for a process */
  int n_references;      /* a process's: the threads that point to it */
  int n_running;         /* those of them that have not ended */
  PlbOwnerRecord record; /* its id is 0 until it has been written */
  char name[64];
  char *label;      /* nullable: shown in place of the name */
  int64_t named_ns; /* 0 while the name is unknown */
};

struct PlbOwners
{
  const char *root;
  PlbSink *sink;
  PlbNumberTable threads;
  PlbNumberTable processes;
  int64_t swept_ns;
};

PlbOwners *
plb_owners_new (const char *root, PlbSink *sink)
{
  PlbOwners *self = plb_alloc (sizeof *self);

  self->root = root;
  self->sink = sink;
  return self;
}

static void
free_lives (void *first)
{
  for (Life *life = first, *previous; life != NULL; life = previous)
    {
      previous = life->previous;
      if (life->process != NULL)
        life->process->n_references--;
      free (life->label);
      free (life);
    }
}

void
plb_owners_free (PlbOwners *self)
{
  plb_table_clear (&self->threads, free_lives);
  plb_table_clear (&self->processes, free_lives);
  free (self);
}

static bool
is_forgettable (const Life *life, int64_t before_ns)
{
  return life->record.end_ns != 0 && life->record.end_ns < before_ns && life->n_references == 0;
}

static bool
keep_recent (void *value, void *before_ns)
{
  Life *first = value;

  for (Life **link = &first->previous, *life; (life = *link) != NULL;)
    if (is_forgettable (life, *(int64_t *) before_ns))
      {
        *link = life->previous;
        life->previous = NULL;
        free_lives (life);
      }
    else
      link = &life->previous;

  if (first->previous != NULL || !is_forgettable (first, *(int64_t *) before_ns))
    return true;
  free_lives (first);
  return false;
}

static void
sweep (PlbOwners *self, int64_t time_ns)
{
  int64_t before_ns = time_ns - MEMORY_NS;

  if (self->swept_ns > before_ns)
    return;
  self->swept_ns = time_ns;
  plb_table_sift (&self->threads, keep_recent, &before_ns);
  plb_table_sift (&self->processes, keep_recent, &before_ns);
}

static void
rewrite (PlbOwners *self, const Life *life)
{
  if (life->record.id != 0)
    plb_sink_record (self->sink, &(PlbRecord){ .kind = PLB_RECORD_OWNER, .owner = life->record });
}

static void
set_name (PlbOwners *self, Life *life, const char *name, int64_t time_ns)
{
  if (time_ns < life->named_ns)
    return;
  life->named_ns = time_ns;
  if (strcmp (life->name, name) == 0)
    return;
  snprintf (life->name, sizeof life->name, "%s", name);
  rewrite (self, life);
}

static void
set_end (PlbOwners *self, Life *life, int64_t end_ns)
{
  if (life->record.end_ns == end_ns)
    return;
  life->record.end_ns = end_ns;
  rewrite (self, life);
}

static Life *
find (const PlbNumberTable *table, int number, int64_t time_ns)
{
  Life *life = plb_table_get (table, (uint32_t) number);

  while (life != NULL && life->previous != NULL && time_ns < life->record.start_ns)
    life = life->previous;
  return life == NULL || (life->record.end_ns != 0 && time_ns > life->record.end_ns + AFTERLIFE_NS) ? NULL
                                                                                                    : life;
}

static Life *
add (PlbNumberTable *table, int number, PlbOwnerRecord record)
{
  Life *life = plb_alloc (sizeof *life);

  life->previous = plb_table_get (table, (uint32_t) number);
  life->record = record;
  life->record.name = life->name;
  plb_table_set (table, (uint32_t) number, life);
  return life;
}

static Life *
obtain_process (PlbOwners *self, int pid, int64_t time_ns)
{
  Life *process = find (&self->processes, pid, time_ns);

  return process != NULL ? process
                         : add (&self->processes, pid, (PlbOwnerRecord){ .pid = pid, .start_ns = time_ns });
}

static void
end_thread (PlbOwners *self, Life *thread, int64_t time_ns)
{
  if (thread->record.end_ns != 0)
    {
      set_end (self, thread, PLB_MIN (thread->record.end_ns, time_ns));
      return;
    }
  set_end (self, thread, time_ns);
  if (--thread->process->n_running == 0)
    set_end (self, thread->process, time_ns);
}

static Life *
add_thread (PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = add (&self->threads, tid, (PlbOwnerRecord){ .pid = pid, .tid = tid, .start_ns = time_ns });

  if (thread->previous != NULL)
    end_thread (self, thread->previous, time_ns);
  thread->process = obtain_process (self, pid, time_ns);
  thread->process->n_references++;
  thread->process->n_running++;
  set_end (self, thread->process, 0);
  return thread;
}

static Life *
find_thread (const PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = find (&self->threads, tid, time_ns);

  return thread != NULL && thread->record.pid == pid ? thread : NULL;
}

static Life *
obtain_thread (PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = find_thread (self, pid, tid, time_ns);

  return thread != NULL ? thread : add_thread (self, pid, tid, time_ns);
}

/* Pid 0 is an idle core, but also any process outside the agent's pid namespace. */
static const char *
name_nobody (void)
{
  struct stat status;

  return stat ("/proc/self/ns/pid", &status) == 0 && status.st_ino != FIRST_PID_NAMESPACE
             ? "[outside the container]"
             : "[idle]";
}

static void
learn_name (PlbOwners *self, Life *life)
{
  if (life->named_ns != 0)
    return;

  int pid = (int) life->record.pid;
  int tid = life->process != NULL ? (int) life->record.tid : pid;
  const char *name
      = pid == 0 ? name_nobody ()
                 : plb_file_take (plb_file_open (self->root, "/proc/%d/task/%d/comm", pid, tid), NULL);

  /* As the oldest of names, since records that are yet to be read may tell how it came by this one. */
  set_name (self, life, name != NULL ? name : "[unknown]", 1);
}

static uint32_t
publish (PlbOwners *self, Life *life)
{
  if (life->record.id == 0)
    {
      learn_name (self, life);
      life->record.id = plb_sink_new_owner (self->sink);
      rewrite (self, life);
    }
  return (uint32_t) life->record.id;
}

uint32_t
plb_owners_get_thread (PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = obtain_thread (self, pid, tid, time_ns);

  thread->record.parent = publish (self, thread->process);
  return publish (self, thread);
}

uint32_t
plb_owners_get_process (PlbOwners *self, int pid, int64_t time_ns)
{
  return publish (self, obtain_process (self, pid, time_ns));
}

const char *
plb_owners_get_name (PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = obtain_thread (self, pid, tid, time_ns);

  learn_name (self, thread);
  return thread->name;
}

static void
rename_thread (PlbOwners *self, Life *thread, const char *name, int64_t time_ns)
{
  set_name (self, thread, name, time_ns);
  if (thread->record.tid == thread->record.pid)
    set_name (self, thread->process, name, time_ns);
}

static void
move_start (PlbOwners *self, Life *life, int64_t start_ns)
{
  if (start_ns >= life->record.start_ns)
    return;
  life->record.start_ns = start_ns;
  rewrite (self, life);
}

void
plb_owners_begin (PlbOwners *self, int pid, int tid, int parent_tid, int64_t time_ns)
{
  Life *thread = find_thread (self, pid, tid, time_ns);
  Life *parent = find (&self->threads, parent_tid, time_ns);
  Life *process = find (&self->processes, pid, time_ns);

  if (tid == pid && process != NULL && process->record.end_ns != 0 && process->record.end_ns < time_ns)
    add (&self->processes, pid, (PlbOwnerRecord){ .pid = pid, .start_ns = time_ns });
  if (thread == NULL || (thread->record.end_ns != 0 && thread->record.end_ns < time_ns))
    thread = add_thread (self, pid, tid, time_ns);
  move_start (self, thread, time_ns);
  move_start (self, thread->process, time_ns);

  if (parent != NULL && parent != thread)
    {
      learn_name (self, parent);
      rename_thread (self, thread, parent->name, time_ns);
    }
}

void
plb_owners_meet (PlbOwners *self, int pid, int tid, int64_t start_ns, int64_t time_ns)
{
  if (find_thread (self, pid, tid, time_ns) != NULL)
    return;

  Life *thread = add_thread (self, pid, tid, time_ns);
  move_start (self, thread, start_ns);
  move_start (self, thread->process, start_ns);
}

void
plb_owners_rename (PlbOwners *self, int pid, int tid, const char *name, int64_t time_ns)
{
  Life *thread = find_thread (self, pid, tid, time_ns);

  if (thread == NULL && time_ns > self->swept_ns - MEMORY_NS)
    thread = add_thread (self, pid, tid, time_ns);
  if (thread != NULL)
    rename_thread (self, thread, name, time_ns);
}

void
plb_owners_label (PlbOwners *self, int pid, int tid, const char *label, int64_t time_ns)
{
  Life *thread = obtain_thread (self, pid, tid, time_ns);

  if (thread->label != NULL && strcmp (thread->label, label) == 0)
    return;
  free (thread->label);
  thread->record.name = thread->label = plb_checked (strdup (label));
  rewrite (self, thread);
}

void
plb_owners_end (PlbOwners *self, int pid, int tid, int64_t time_ns)
{
  Life *thread = find_thread (self, pid, tid, time_ns);

  if (thread != NULL)
    end_thread (self, thread, time_ns);
  sweep (self, time_ns);
}
