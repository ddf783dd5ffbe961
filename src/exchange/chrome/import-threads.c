/* Threads' slices, and flows. A flow's event names no slice, but means the one that its thread is in. So each
 * slice is held until its thread is past its end, and goes to the builder with the flows that it has met. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/chrome/import-private.h"

/* Past these, the oldest slice goes to the builder early, and meets no more flows. */
#define MAX_HELD 512
#define MAX_HELD_SIZE (32u << 20)
#define MAX_FLOWS 256
#define MAX_FLOW_IDS (1u << 19)
#define OPEN G_MAXINT64

typedef struct
{
  gboolean awaits_end; /* it began with a B */
  gint64 start_ns;
  gint64 end_ns;
  GArray *flows; /* (nullable) */
  GBytes *end;   /* (nullable): its E's body */
  gsize size;
  guint8 body[];
} Held;

typedef struct
{
  guint32 track;
  GPtrArray *held; /* by start */
  GArray *flows;   /* (nullable): for the next slice */
} Thread;

typedef struct
{
  guint64 hash;
  guint64 number;
} Flow;

struct PlbChromeThreads
{
  GPtrArray *threads; /* by track; may hold NULL */
  gsize held_size;
  guint64 last_cookie;
  /* When the newer table is full, the older is forgotten. */
  GHashTable *flows[2];
  guint64 last_flow;
};

static void
held_free (Held *held)
{
  g_clear_pointer (&held->flows, g_array_unref);
  g_clear_pointer (&held->end, g_bytes_unref);
  g_free (held);
}

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  if (thread == NULL)
    return;
  for (guint i = 0; i < thread->held->len; i++)
    held_free (thread->held->pdata[i]);
  g_ptr_array_unref (thread->held);
  g_clear_pointer (&thread->flows, g_array_unref);
  g_free (thread);
}

PlbChromeThreads *
plb_chrome_threads_new (void)
{
  PlbChromeThreads *self = g_new0 (PlbChromeThreads, 1);

  self->threads = g_ptr_array_new_with_free_func (thread_free);
  for (guint i = 0; i < G_N_ELEMENTS (self->flows); i++)
    self->flows[i] = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  return self;
}

void
plb_chrome_threads_free (PlbChromeThreads *self)
{
  g_ptr_array_unref (self->threads);
  for (guint i = 0; i < G_N_ELEMENTS (self->flows); i++)
    g_hash_table_unref (self->flows[i]);
  g_free (self);
}

guint64
plb_chrome_number_flow (PlbChromeThreads *self, guint64 hash, PlbChromeFlow role)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->flows) && (role & PLB_CHROME_FLOW_IN) != 0; i++)
    {
      const Flow *known = g_hash_table_lookup (self->flows[i], &hash);

      if (known != NULL)
        return known->number;
    }

  if (g_hash_table_size (self->flows[0]) >= MAX_FLOW_IDS)
    {
      GHashTable *older = self->flows[1];

      g_hash_table_remove_all (older);
      self->flows[1] = self->flows[0];
      self->flows[0] = older;
    }

  Flow flow = { hash, ++self->last_flow };
  g_hash_table_add (self->flows[0], g_memdup2 (&flow, sizeof flow));
  return flow.number;
}

static void
add_flow (PlbChromeImport *import, GArray **flows, guint64 flow)
{
  if (flow == 0)
    return;
  if (*flows == NULL)
    *flows = g_array_new (FALSE, FALSE, sizeof flow);
  for (guint i = 0; i < (*flows)->len; i++)
    if (g_array_index (*flows, guint64, i) == flow)
      return;
  if ((*flows)->len < MAX_FLOWS)
    g_array_append_val (*flows, flow);
  else
    plb_builder_skip (import->builder, _ ("flow events past a slice's limit of 256"), 1);
}

static void
release (PlbChromeImport *import, const Thread *thread, Held *held)
{
  PlbChromeThreads *self = import->threads;
  PlbSlice slice = { thread->track, held->end_ns == OPEN ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE,
                     .time_ns = held->start_ns };

  if (held->end_ns != OPEN)
    slice.duration_ns = held->end_ns - held->start_ns;
  else if (!held->awaits_end)
    slice.cookie = ++self->last_cookie;
  plb_chrome_unpack_body (import, plb_cursor_over (held->body, held->size), &slice);
  if (held->end != NULL)
    {
      plb_chrome_unpack_body (
          import, plb_cursor_over (g_bytes_get_data (held->end, NULL), g_bytes_get_size (held->end)), &slice);
      self->held_size -= g_bytes_get_size (held->end);
    }
  if (held->flows != NULL)
    {
      slice.flows = (guint64 *) held->flows->data;
      slice.n_flows = held->flows->len;
    }
  plb_builder_add_slice (import->builder, &slice);
  self->held_size -= sizeof *held + held->size;
  held_free (held);
}

static void
release_ended (PlbChromeImport *import, Thread *thread, gint64 time_ns)
{
  guint n_kept = 0;

  for (guint i = 0; i < thread->held->len; i++)
    if (((Held *) thread->held->pdata[i])->end_ns < time_ns)
      release (import, thread, thread->held->pdata[i]);
    else
      thread->held->pdata[n_kept++] = thread->held->pdata[i];
  g_ptr_array_set_size (thread->held, (int) n_kept);
}

static void
begin (PlbChromeImport *import, Thread *thread, const PlbChromeEvent *event)
{
  Held *held = g_malloc (sizeof (Held) + event->body.left);

  *held = (Held){ event->phase == 'B', event->time_ns,
                  event->phase == 'B' || event->duration_ns < 0 ? OPEN : event->time_ns + event->duration_ns,
                  g_steal_pointer (&thread->flows), .size = event->body.left };
  memcpy (held->body, event->body.at, held->size);
  add_flow (import, &held->flows, event->flow);
  g_ptr_array_add (thread->held, held);
  import->threads->held_size += sizeof *held + held->size;
}

static void
end (PlbChromeImport *import, Thread *thread, const PlbChromeEvent *event)
{
  PlbSlice slice = { thread->track, PLB_SLICE_END, .time_ns = event->time_ns };

  plb_chrome_unpack_body (import, event->body, &slice);
  for (guint i = thread->held->len; i-- > 0;)
    {
      Held *held = thread->held->pdata[i];

      if (!held->awaits_end)
        continue;
      held->awaits_end = FALSE;
      held->end_ns = event->time_ns;
      held->end = g_bytes_new (event->body.at, event->body.left);
      import->threads->held_size += event->body.left;
      add_flow (import, &held->flows, event->flow);
      return;
    }
  plb_builder_add_slice (import->builder, &slice);
}

/* Of the slices around @time_ns: the innermost, and one that goes on before one that ends just then. */
static gboolean
fits_better (const Held *held, const Held *best, gint64 time_ns)
{
  if ((held->end_ns > time_ns) != (best->end_ns > time_ns))
    return held->end_ns > time_ns ? best->start_ns < time_ns : held->start_ns == time_ns;
  return held->start_ns > best->start_ns || held->end_ns <= best->end_ns;
}

static void
bind (PlbChromeImport *import, Thread *thread, const PlbChromeEvent *event)
{
  gboolean is_to_next = (event->flow_role & PLB_CHROME_FLOW_TO_NEXT) != 0;
  Held *best = NULL;

  for (guint i = 0; i < thread->held->len; i++)
    {
      Held *held = thread->held->pdata[i];

      if (is_to_next ? held->start_ns == event->time_ns && (best == NULL || held->end_ns > best->end_ns)
                     : best == NULL || fits_better (held, best, event->time_ns))
        best = held;
    }
  if (best != NULL || is_to_next)
    add_flow (import, best != NULL ? &best->flows : &thread->flows, event->flow);
  else
    plb_builder_skip (import->builder, _ ("flow events outside any slice"), 1);
}

static Thread *
get_thread (PlbChromeThreads *self, guint32 track)
{
  if (self->threads->len <= track)
    g_ptr_array_set_size (self->threads, (int) track + 1);
  if (self->threads->pdata[track] == NULL)
    self->threads->pdata[track] = g_memdup2 (&(Thread){ track, g_ptr_array_new () }, sizeof (Thread));
  return self->threads->pdata[track];
}

void
plb_chrome_threads_take (PlbChromeImport *import, const PlbChromeEvent *event)
{
  Thread *thread = get_thread (import->threads, event->track);

  release_ended (import, thread, event->time_ns);
  if (event->phase == 's')
    bind (import, thread, event);
  else if (event->phase == 'E')
    end (import, thread, event);
  else
    begin (import, thread, event);

  while (thread->held->len > (import->threads->held_size > MAX_HELD_SIZE ? 0 : MAX_HELD))
    release (import, thread, g_ptr_array_remove_index (thread->held, 0));
}

void
plb_chrome_threads_finish (PlbChromeImport *import)
{
  for (guint i = 0; i < import->threads->threads->len; i++)
    {
      Thread *thread = import->threads->threads->pdata[i];

      if (thread == NULL)
        continue;
      for (guint k = 0; k < thread->held->len; k++)
        release (import, thread, thread->held->pdata[k]);
      g_ptr_array_set_size (thread->held, 0);
      if (thread->flows != NULL)
        plb_builder_skip (import->builder, _ ("flow events outside any slice"), thread->flows->len);
    }
}
