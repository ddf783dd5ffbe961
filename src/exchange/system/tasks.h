/* The kernel's threads and processes as a builder's owners. Each core's events come in batches of their own,
 * so a thread may be mentioned after the event that ends it: it is the time that tells who an id stands for.
 */
#pragma once

#include "exchange/system/tracks.h"

/* For a mention that has no time. */
#define PLB_TIME_UNKNOWN G_MININT64

typedef struct PlbTasks PlbTasks;

PlbTasks *plb_tasks_new (PlbBuilder *builder);
void plb_tasks_free (PlbTasks *self);
void plb_tasks_finish (PlbTasks *self);

/* Each call gives one more lifetime of @tid an owner, which the caller puts in its process and ends. */
void plb_tasks_expect (PlbTasks *self, int tid, guint32 thread);

/* These give 0 for an id that is not positive. @name may be empty; the latest in time wins. */
guint32 plb_tasks_get_thread (PlbTasks *self, int tid, gint64 time_ns, PlbText name);
guint32 plb_tasks_get_process (PlbTasks *self, int pid, gint64 time_ns);
void plb_tasks_name_process (PlbTasks *self, int pid, gint64 time_ns, const char *name);
/* @topic: one of a process's */
guint32 plb_tasks_get_track (PlbTasks *self, int pid, gint64 time_ns, PlbTopic topic);

typedef enum
{
  PLB_CLAIMED, /* by a marker, which may have another namespace's id, or write for another process */
  PLB_STATED,  /* by the kernel */
} PlbTrust;

/* Puts a thread in its process. */
void plb_tasks_place (PlbTasks *self, int tid, int pid, gint64 time_ns, PlbTrust trust);
/* Returns: 0 if unknown */
int plb_tasks_find_pid (PlbTasks *self, int tid, gint64 time_ns);
gboolean plb_tasks_has_ended (PlbTasks *self, int tid, gint64 time_ns);
/* With a main thread, its process ends too. */
void plb_tasks_end (PlbTasks *self, int tid, gint64 time_ns);

/* Adds a point to a topic of @tid's process. It waits a while for that to be known, and then goes on a track
 * of the thread. */
void plb_tasks_add_point (PlbTasks *self, int tid, gint64 time_ns, PlbTopic topic, double value);
