/* The lifetimes of processes and threads, shared by all sources so that each has one owner record. Sources
 * may lag behind one another by a few seconds, and may tell of the same fork or exit twice. */
#pragma once

#include "core/sink.h"

typedef struct PlbOwners PlbOwners;

/* @root and @sink must outlive the table. */
PlbOwners *plb_owners_new (const char *root, PlbSink *sink);
void plb_owners_free (PlbOwners *self);

/* These give the id of the thread or process that has that number at @time_ns. The first call writes its
 * record, with a name from /proc unless one is known. */
uint32_t plb_owners_get_thread (PlbOwners *self, int pid, int tid, int64_t time_ns);
uint32_t plb_owners_get_process (PlbOwners *self, int pid, int64_t time_ns);
/* Returns: the thread's latest name, valid until the next call on the table */
const char *plb_owners_get_name (PlbOwners *self, int pid, int tid, int64_t time_ns);

/* A thread begins with the name of @parent_tid, which made it; a process begins with its main thread. */
void plb_owners_begin (PlbOwners *self, int pid, int tid, int parent_tid, int64_t time_ns);
/* The thread that has that number at @time_ns began no earlier than @start_ns. */
void plb_owners_meet (PlbOwners *self, int pid, int tid, int64_t start_ns, int64_t time_ns);
/* A process has the name of its main thread. A name older than the one known is ignored. */
void plb_owners_rename (PlbOwners *self, int pid, int tid, const char *name, int64_t time_ns);
/* Shows the thread as @label, whatever the kernel calls it. Its process and its children keep their names. */
void plb_owners_label (PlbOwners *self, int pid, int tid, const char *label, int64_t time_ns);
/* A process ends with its last known thread. */
void plb_owners_end (PlbOwners *self, int pid, int tid, int64_t time_ns);
