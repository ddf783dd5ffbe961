#include "config.h"

#include "exchange/system/bundle-writer.h"

#include "exchange/system/ftrace-fields.h"

#define BUNDLE_SIZE (32u << 10)
/* A capture has no priorities. This is that of nice 0. */
#define PRIORITY 120
#define N_COLUMNS (PLB_COMPACT_SWITCH_NAME + 1)

typedef struct
{
  gboolean has_switched;
  PlbBuffer events;
  PlbBuffer columns[N_COLUMNS]; /* by field number; the names are whole fields */
  GHashTable *names;            /* PlbBundleThread → its place among them, plus 1 */
  gint64 last_ns;
} Core;

struct PlbBundleWriter
{
  PlbPayloadFunc func;
  gpointer user_data;
  gboolean has_failed;
  PlbBuffer tree;
  PlbBuffer field;
  PlbBuffer body;
  PlbBuffer outer;
  Core *cores[PLB_BUNDLE_MAX_CORES];
};

static const PlbBundleThread idle = { 0, 0, (char *) "swapper" };

static void
put_number (PlbBuffer *out, guint number, gint64 value)
{
  plb_buffer_put_varint (out, number << 3);
  plb_buffer_put_varint (out, (guint64) value);
}

static void
put_text (PlbBuffer *out, guint number, const char *text)
{
  plb_buffer_put_varint (out, number << 3 | 2);
  plb_buffer_put_varint (out, strlen (text));
  plb_buffer_put (out, text, strlen (text));
}

/* Leaves @block empty. */
static void
move_block (PlbBuffer *out, guint number, PlbBuffer *block)
{
  plb_buffer_put_varint (out, number << 3 | 2);
  plb_buffer_put_block (out, block);
  plb_buffer_reset (block);
}

PlbBundleWriter *
plb_bundle_writer_new (PlbPayloadFunc func, gpointer user_data)
{
  PlbBundleWriter *self = g_new0 (PlbBundleWriter, 1);

  self->func = func;
  self->user_data = user_data;
  return self;
}

void
plb_bundle_writer_free (PlbBundleWriter *self)
{
  for (guint number = 0; number < PLB_BUNDLE_MAX_CORES; number++)
    {
      Core *core = self->cores[number];

      if (core == NULL)
        continue;
      for (guint i = 0; i < N_COLUMNS; i++)
        plb_buffer_clear (&core->columns[i]);
      plb_buffer_clear (&core->events);
      g_hash_table_unref (core->names);
      g_free (core);
    }
  plb_buffer_clear (&self->tree);
  plb_buffer_clear (&self->field);
  plb_buffer_clear (&self->body);
  plb_buffer_clear (&self->outer);
  g_free (self);
}

gboolean
plb_bundle_writer_check (PlbBundleWriter *self)
{
  return !self->has_failed;
}

static Core *
get_core (PlbBundleWriter *self, guint number)
{
  if (self->cores[number] == NULL)
    {
      self->cores[number] = g_new0 (Core, 1);
      self->cores[number]->names = g_hash_table_new (NULL, NULL);
    }
  return self->cores[number];
}

static void
send (PlbBundleWriter *self, guint field, PlbBuffer *payload)
{
  if (payload->failed)
    g_error ("out of memory");
  if (payload->size > 0 && !self->has_failed)
    self->has_failed = !self->func (field, payload->data, payload->size, self->user_data);
  plb_buffer_reset (payload);
}

static void
move (PlbBuffer *out, PlbBuffer *fields)
{
  plb_buffer_put (out, fields->data, fields->size);
  out->failed |= fields->failed;
  plb_buffer_reset (fields);
}

static void
flush_core (PlbBundleWriter *self, guint number)
{
  Core *core = self->cores[number];

  if (core == NULL || (core->events.size == 0 && g_hash_table_size (core->names) == 0))
    return;
  put_number (&self->outer, PLB_BUNDLE_CORE, number);
  if (g_hash_table_size (core->names) > 0)
    {
      move (&self->body, &core->columns[PLB_COMPACT_NAMES]);
      for (guint i = 1; i < N_COLUMNS; i++)
        if (i != PLB_COMPACT_NAMES)
          move_block (&self->body, i, &core->columns[i]);
      move_block (&self->outer, PLB_BUNDLE_COMPACT, &self->body);
    }
  if (core->events.size > 0)
    move (&self->outer, &core->events);
  send (self, PLB_PACKET_FTRACE, &self->outer);
  g_hash_table_remove_all (core->names);
  core->last_ns = 0;
}

void
plb_bundle_writer_flush (PlbBundleWriter *self)
{
  send (self, PLB_PACKET_PROCESS_TREE, &self->tree);
  for (guint number = 0; number < PLB_BUNDLE_MAX_CORES; number++)
    flush_core (self, number);
}

void
plb_bundle_writer_introduce (PlbBundleWriter *self, const PlbBundleThread *thread)
{
  if (thread->pid <= 0)
    return;
  put_number (&self->body, 1, thread->tid);
  put_text (&self->body, 2, thread->name);
  put_number (&self->body, 3, thread->pid);
  move_block (&self->tree, 2, &self->body);
  if (self->tree.size >= BUNDLE_SIZE)
    send (self, PLB_PACKET_PROCESS_TREE, &self->tree);
}

/* Takes the event's fields from the writer's body. */
static void
add_event (PlbBundleWriter *self, gint64 time_ns, guint number, guint kind)
{
  Core *core = get_core (self, number);

  put_number (&self->outer, PLB_FTRACE_TIME, time_ns);
  put_number (&self->outer, PLB_FTRACE_TID, 0);
  move_block (&self->outer, kind, &self->body);
  move_block (&core->events, PLB_BUNDLE_EVENT, &self->outer);
  if (core->events.size >= BUNDLE_SIZE)
    flush_core (self, number);
}

/* Three fields from @first on, as every scheduling event has them. */
static void
put_thread (PlbBundleWriter *self, guint first, const PlbBundleThread *thread)
{
  put_text (&self->body, first, thread->name);
  put_number (&self->body, first + 1, thread->tid);
  put_number (&self->body, first + 2, PRIORITY);
}

void
plb_bundle_writer_switch (PlbBundleWriter *self, gint64 time_ns, guint number, PlbLeaving leaving,
                          const PlbBundleThread *next)
{
  static const guint states[] = { [PLB_LEFT_RUNNABLE] = 0, [PLB_LEFT_SLEEPING] = 1, [PLB_LEFT_DEAD] = 0x10 };
  Core *core = get_core (self, number);

  next = next != NULL ? next : &idle;
  /* Perfetto makes no slice of a core's first switch if that is a compact one. */
  if (!core->has_switched)
    {
      core->has_switched = TRUE;
      put_thread (self, 1, &idle);
      put_number (&self->body, 4, 0);
      put_thread (self, 5, next);
      add_event (self, time_ns, number, PLB_FTRACE_SWITCH);
      flush_core (self, number);
      return;
    }

  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (core->names, next));
  if (place == 0)
    {
      place = g_hash_table_size (core->names) + 1;
      g_hash_table_insert (core->names, (gpointer) next, GUINT_TO_POINTER (place));
      put_text (&core->columns[PLB_COMPACT_NAMES], PLB_COMPACT_NAMES, next->name);
    }
  plb_buffer_put_varint (&core->columns[PLB_COMPACT_SWITCH_TIME],
                         (guint64) time_ns - (guint64) core->last_ns);
  plb_buffer_put_varint (&core->columns[PLB_COMPACT_SWITCH_STATE], states[leaving]);
  plb_buffer_put_varint (&core->columns[PLB_COMPACT_SWITCH_TID], (guint64) next->tid);
  plb_buffer_put_varint (&core->columns[PLB_COMPACT_SWITCH_PRIORITY], PRIORITY);
  plb_buffer_put_varint (&core->columns[PLB_COMPACT_SWITCH_NAME], place - 1);
  core->last_ns = time_ns;
  if (core->columns[PLB_COMPACT_SWITCH_TIME].size + core->columns[PLB_COMPACT_NAMES].size >= BUNDLE_SIZE / 4)
    flush_core (self, number);
}

/* A compact waking would name the core's thread as the waker, which a capture does not know. */
void
plb_bundle_writer_wake (PlbBundleWriter *self, gint64 time_ns, guint core, const PlbBundleThread *thread)
{
  put_thread (self, 1, thread);
  add_event (self, time_ns, core, PLB_FTRACE_WAKING);
}

static void
put_generic_number (PlbBundleWriter *self, const char *key, gint64 value)
{
  put_text (&self->field, PLB_GENERIC_KEY, key);
  put_number (&self->field, PLB_GENERIC_INTEGER, value);
  move_block (&self->body, PLB_GENERIC_FIELD, &self->field);
}

static void
begin_state_event (PlbBundleWriter *self, const PlbBundleThread *thread)
{
  put_text (&self->body, PLB_GENERIC_NAME, PLB_STATE_EVENT);
  put_text (&self->field, PLB_GENERIC_KEY, "comm");
  put_text (&self->field, PLB_GENERIC_TEXT, thread->name);
  move_block (&self->body, PLB_GENERIC_FIELD, &self->field);
  put_generic_number (self, "pid", thread->tid);
}

void
plb_bundle_writer_set_state (PlbBundleWriter *self, gint64 time_ns, guint core, const PlbBundleThread *thread,
                             PlbThreadState state)
{
  begin_state_event (self, thread);
  put_generic_number (self, "state", state);
  add_event (self, time_ns, core, PLB_FTRACE_GENERIC);
}

void
plb_bundle_writer_reuse (PlbBundleWriter *self, gint64 time_ns, const PlbBundleThread *earlier,
                         const PlbBundleThread *thread)
{
  plb_bundle_writer_flush (self);
  put_thread (self, 1, earlier);
  add_event (self, time_ns - 1, 0, PLB_FTRACE_FREE);
  begin_state_event (self, thread);
  put_generic_number (self, "tgid", thread->pid);
  add_event (self, time_ns, 0, PLB_FTRACE_GENERIC);
  flush_core (self, 0);
}
