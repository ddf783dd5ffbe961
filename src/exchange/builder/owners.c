/* A builder's processes and threads. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/builder-private.h"

/* @earlier: (nullable): the last that had this id */
static guint32
add_owner (PlbBuilder *self, int pid, int tid, const PlbBuilderOwner *earlier)
{
  PlbBuilderOwner owner = { { self->owners->len + 1, .pid = pid, .tid = tid, .name = "" } };

  if (self->owners->len >= PLB_BUILDER_MAX_OWNERS)
    {
      plb_builder_skip (self, _ ("mentions of threads past the limit of 1,000,000"), 1);
      return 0;
    }
  if (earlier != NULL && earlier->has_ended)
    {
      owner.has_start = TRUE;
      owner.record.start_ns = earlier->record.end_ns;
    }
  g_array_append_val (self->owners, owner);
  return self->owners->len;
}

static PlbBuilderOwner *
look_up (PlbBuilder *self, GHashTable *table, gconstpointer key)
{
  return plb_builder_owner (self, GPOINTER_TO_UINT (g_hash_table_lookup (table, key)));
}

guint32
plb_builder_get_process (PlbBuilder *self, int pid)
{
  PlbBuilderOwner *known = look_up (self, self->processes, GINT_TO_POINTER (pid));

  if (known != NULL && !known->has_ended)
    return (guint32) known->record.id;

  guint32 id = add_owner (self, pid, 0, known);
  if (id != 0)
    g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), GUINT_TO_POINTER (id));
  return id;
}

static guint64
make_member_key (gint64 pid, gint64 tid)
{
  return (guint64) (guint32) pid << 32 | (guint32) tid;
}

static void
join_process (PlbBuilder *self, guint32 id, int pid)
{
  guint32 process = plb_builder_get_process (self, pid);
  PlbBuilderOwner *thread = plb_builder_owner (self, id);
  guint64 key = make_member_key (pid, thread->record.tid);

  thread->record.pid = pid;
  thread->record.parent = process;
  thread->is_written = FALSE;
  g_hash_table_insert (self->members, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (id));
}

guint32
plb_builder_get_thread (PlbBuilder *self, int pid, int tid)
{
  PlbBuilderOwner *latest = look_up (self, self->threads, GINT_TO_POINTER (tid));

  if (latest != NULL && !latest->has_ended && (pid == 0 || latest->record.pid == pid))
    return (guint32) latest->record.id;

  guint64 key = make_member_key (pid, tid);
  PlbBuilderOwner *member = look_up (self, self->members, &key);

  if (member != NULL && !member->has_ended)
    return (guint32) member->record.id;

  guint32 id = latest != NULL && !latest->has_ended && latest->record.pid == 0
                   ? (guint32) latest->record.id
                   : add_owner (self, 0, tid, latest);
  if (id == 0)
    return 0;
  g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), GUINT_TO_POINTER (id));
  if (pid != 0)
    join_process (self, id, pid);
  return id;
}

static void
set_name (PlbBuilder *self, guint32 id, const char *name, gboolean is_sure)
{
  PlbBuilderOwner *owner = plb_builder_owner (self, id);

  if (owner == NULL || name == NULL || *name == '\0' || (owner->is_name_sure && !is_sure))
    return;
  owner->is_name_sure = is_sure;
  if (g_str_equal (owner->record.name, name))
    return;
  owner->record.name = plb_builder_keep (self, name);
  owner->label = NULL;
  owner->is_written = FALSE;
}

void
plb_builder_name_owner (PlbBuilder *self, guint32 owner, const char *name)
{
  set_name (self, owner, name, TRUE);
}

void
plb_builder_guess_name (PlbBuilder *self, guint32 owner, const char *name)
{
  set_name (self, owner, name, FALSE);
}

void
plb_builder_end_owner (PlbBuilder *self, guint32 id, gint64 time_ns)
{
  PlbBuilderOwner *owner = plb_builder_owner (self, id);

  if (owner == NULL || owner->has_ended)
    return;
  owner->has_ended = TRUE;
  owner->record.end_ns = CLAMP (time_ns, -PLB_BUILDER_MAX_NS, PLB_BUILDER_MAX_NS);
  owner->is_written = FALSE;
}

/* A process and its main thread lend each other their names. */
const char *
plb_builder_get_owner_name (PlbBuilder *self, guint32 id)
{
  const PlbOwnerRecord *owner = &plb_builder_owner (self, id)->record;
  guint64 key = make_member_key (owner->pid, owner->pid);
  const PlbBuilderOwner *other = NULL;

  if (*owner->name != '\0')
    return owner->name;
  if (owner->tid == owner->pid)
    other = plb_builder_owner (self, (guint32) owner->parent);
  else if (owner->tid == 0 && owner->parent == 0)
    other = look_up (self, self->members, &key);
  return other != NULL ? other->record.name : "";
}

void
plb_builder_write_owners (PlbBuilder *self, gboolean again)
{
  for (guint id = 1; id <= self->owners->len; id++)
    {
      PlbBuilderOwner *owner = plb_builder_owner (self, id);
      PlbOwnerRecord record = owner->record;

      if (owner->is_written && !again)
        continue;
      record.name = plb_builder_get_owner_name (self, id);
      record.start_ns = owner->has_start ? plb_builder_shift (self, record.start_ns) : self->start.time_ns;
      record.end_ns = owner->has_ended ? plb_builder_shift (self, record.end_ns) : 0;
      plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_OWNER, .owner = record });
      owner->is_written = TRUE;
    }
}
