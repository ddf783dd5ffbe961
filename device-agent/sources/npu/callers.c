#include "sources/npu/callers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this all are forgotten, and the living are looked up again. */
#define MAX_THREADS 16384

void
plb_callers_clear (PlbCallers *self)
{
  plb_table_clear (&self->threads, free);
}

static PlbCaller *
obtain (PlbCallers *self, int tid)
{
  PlbCaller *caller = plb_table_get (&self->threads, (uint32_t) tid);

  if (caller != NULL)
    return caller;
  if (self->threads.count >= MAX_THREADS)
    plb_callers_clear (self);
  caller = plb_alloc (sizeof *caller);
  plb_table_set (&self->threads, (uint32_t) tid, caller);
  return caller;
}

static void
look_up (const PlbContext *context, int tid, PlbCaller *caller)
{
  const char *status = plb_file_take (plb_file_open (context->root, "/proc/%d/status", tid), NULL);
  const char *name = plb_parse_field (status, "Name:\t");
  int64_t pid;

  caller->was_looked_up = true;
  if (name != NULL)
    snprintf (caller->name, sizeof caller->name, "%.*s", (int) strcspn (name, "\n"), name);
  if (plb_parse_field_number (status, "Tgid:", &pid))
    caller->pid = (int) pid;
  else if (context->family != NULL && plb_family_claims (context->family, tid))
    caller->pid = tid;
}

PlbCaller
plb_callers_get (PlbCallers *self, int tid)
{
  PlbCaller *caller = obtain (self, tid);

  if (!caller->was_looked_up)
    look_up (self->context, tid, caller);
  return *caller;
}

void
plb_callers_begin (PlbCallers *self, int tid, int parent_tid, bool is_thread)
{
  PlbCaller caller = plb_callers_get (self, parent_tid);

  caller.descends_from_target = plb_callers_is_wanted (self, &caller);
  caller.pid = is_thread ? caller.pid : tid;
  caller.was_looked_up = false;
  *obtain (self, tid) = caller;
}

bool
plb_callers_is_wanted (const PlbCallers *self, const PlbCaller *caller)
{
  const PlbFamily *family = self->context->family;

  return family == NULL || caller->descends_from_target
         || (caller->pid != 0 && plb_family_claims (family, caller->pid));
}
