/* Slices, once they are in order. They wait in a queue, by their start, so that most meet their ends there
 * and are written whole, with the arguments of both. One that outlasts the queue is written as a beginning
 * and an end. Either way an outer slice is written before those inside it, which keeps it in the upper lane.
 */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/builder-private.h"

#define MAX_PENDING_SIZE (16u << 20)
#define MAX_OPEN_SIZE (64u << 20)
#define CACHE_LINE 64
/* These keep a row far below a chunk's size. */
#define MAX_ROW_SIZE (1u << 20)
#define MAX_FLOWS 4096

struct PlbPendingSlice
{
  guint32 track;
  guint64 cookie;
  PlbPendingSlice *below; /* the open slice that this one hides */
  GList link;
  gboolean is_open;
  guint64 written_cookie; /* 0 while it waits */
  gint64 time_ns;
  gint64 duration_ns;
  GBytes *end; /* (nullable): the end's body, if that says anything */
  gsize size;
  guint8 body[];
};

static void
pack_arguments (PlbBuffer *out, const PlbSlice *slice)
{
  for (gsize i = 0; i < slice->n_arguments && out->size < MAX_ROW_SIZE; i++)
    {
      const PlbArgument *argument = &slice->arguments[i];

      plb_buffer_put_varint (out, argument->type + 1);
      plb_pack_text (out, argument->name);
      if (argument->type == PLB_ARGUMENT_INT)
        plb_buffer_put_signed (out, argument->integer);
      else if (argument->type == PLB_ARGUMENT_DOUBLE)
        plb_buffer_put_double (out, argument->real);
      else
        plb_pack_text (out, argument->string);
    }
  plb_buffer_put_varint (out, 0);
}

static void
pack_numbers (PlbBuffer *out, const guint64 *numbers, gsize count)
{
  plb_buffer_put_varint (out, count);
  plb_buffer_put_deltas (out, numbers, count);
}

void
plb_slice_pack (PlbBuffer *out, const PlbSlice *slice)
{
  plb_buffer_put_varint (out, (guint64) slice->track << 2 | slice->phase);
  plb_buffer_put_varint (out, slice->phase == PLB_SLICE_WHOLE ? (guint64) slice->duration_ns : slice->cookie);
  if (slice->phase == PLB_SLICE_END && (slice->name == NULL || *slice->name == '\0')
      && slice->n_arguments == 0 && slice->n_flows == 0)
    return;
  plb_pack_text (out, slice->name);
  pack_arguments (out, slice);
  pack_numbers (out, slice->flows, MIN (slice->n_flows, MAX_FLOWS));
  pack_numbers (out, slice->stack.frames, MIN (slice->stack.depth, PLB_MAX_STACK_DEPTH));
}

static void
unpack_numbers (PlbCursor *in, GArray *numbers)
{
  gint64 number = 0;

  for (guint64 count = plb_cursor_varint (in); count > 0; count--)
    {
      number = plb_wrapping_add (number, plb_cursor_signed (in));
      g_array_append_val (numbers, number);
    }
}

/* Adds to @slice, whose arrays are the builder's. */
static void
unpack_body (PlbBuilder *self, PlbCursor in, PlbSlice *slice)
{
  const char *name = plb_cursor_string (&in);

  if (slice->name == NULL)
    {
      g_array_set_size (self->arguments, 0);
      g_array_set_size (self->flows, 0);
      g_array_set_size (self->frames, 0);
    }
  if (slice->name == NULL || *slice->name == '\0')
    slice->name = name;

  for (guint64 type; (type = plb_cursor_varint (&in)) != 0;)
    {
      PlbArgument argument = { plb_cursor_string (&in), (PlbArgumentType) (type - 1) };

      if (argument.type == PLB_ARGUMENT_INT)
        argument.integer = plb_cursor_signed (&in);
      else if (argument.type == PLB_ARGUMENT_DOUBLE)
        argument.real = plb_cursor_double (&in);
      else
        argument.string = plb_cursor_string (&in);
      g_array_append_val (self->arguments, argument);
    }
  unpack_numbers (&in, self->flows);
  if (self->frames->len == 0)
    unpack_numbers (&in, self->frames);

  slice->arguments = (PlbArgument *) self->arguments->data;
  slice->n_arguments = self->arguments->len;
  slice->flows = (guint64 *) self->flows->data;
  slice->n_flows = self->flows->len;
  slice->stack = (PlbStack){ (guint64 *) self->frames->data, self->frames->len };
}

PlbSlice
plb_builder_unpack_slice (PlbBuilder *self, gint64 time_ns, PlbCursor packed)
{
  guint64 bits = plb_cursor_varint (&packed);
  guint64 number = plb_cursor_varint (&packed);
  PlbSlice slice = { (guint32) (bits >> 2), (PlbSlicePhase) (bits & 3), .time_ns = time_ns };

  if (slice.phase == PLB_SLICE_WHOLE)
    slice.duration_ns = (gint64) number;
  else
    slice.cookie = number;
  if (packed.left > 0)
    unpack_body (self, packed, &slice);
  return slice;
}

static guint
hash_open (gconstpointer key)
{
  const PlbPendingSlice *slice = key;

  return (guint) (((slice->cookie * 0x9e3779b97f4a7c15u) >> 32) + slice->track);
}

static gboolean
opens_equal (gconstpointer a, gconstpointer b)
{
  const PlbPendingSlice *first = a;
  const PlbPendingSlice *second = b;

  return first->track == second->track && first->cookie == second->cookie;
}

static gsize
weigh (const PlbPendingSlice *slice)
{
  return sizeof *slice + slice->size;
}

static void
pending_free (PlbPendingSlice *slice)
{
  g_clear_pointer (&slice->end, g_bytes_unref);
  g_free (slice);
}

void
plb_builder_init_slices (PlbBuilder *self)
{
  self->open_slices = g_hash_table_new (hash_open, opens_equal);
}

void
plb_builder_clear_slices (PlbBuilder *self)
{
  GHashTableIter iter;
  PlbPendingSlice *slice;

  for (GList *link; (link = g_queue_pop_head_link (&self->pending)) != NULL;)
    if (!((PlbPendingSlice *) link->data)->is_open)
      pending_free (link->data);
  g_hash_table_iter_init (&iter, self->open_slices);
  while (g_hash_table_iter_next (&iter, (gpointer *) &slice, NULL))
    for (PlbPendingSlice *below; slice != NULL; slice = below)
      {
        below = slice->below;
        pending_free (slice);
      }
  g_hash_table_unref (self->open_slices);
}

static PlbCursor
cursor_over_bytes (GBytes *bytes)
{
  return plb_cursor_over (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
release (PlbBuilder *self, PlbPendingSlice *pending)
{
  PlbSlice slice = { pending->track, .time_ns = pending->time_ns, .duration_ns = pending->duration_ns };

  g_queue_unlink (&self->pending, &pending->link);
  self->pending_size -= weigh (pending);
  unpack_body (self, plb_cursor_over (pending->body, pending->size), &slice);
  if (pending->end != NULL)
    {
      self->pending_size -= g_bytes_get_size (pending->end);
      unpack_body (self, cursor_over_bytes (pending->end), &slice);
    }
  if (pending->is_open)
    {
      slice.phase = PLB_SLICE_BEGIN;
      slice.cookie = pending->written_cookie = ++self->last_cookie;
    }
  plb_builder_write_slice (self, slice);
  if (!pending->is_open)
    pending_free (pending);
}

/* Of two slices with one start and end, a capture takes the one that came last for the outer. */
static void
release_earliest (PlbBuilder *self)
{
  GList *link = self->pending.head;
  gint64 time_ns = ((PlbPendingSlice *) link->data)->time_ns;

  while (link->next != NULL && ((PlbPendingSlice *) link->next->data)->time_ns == time_ns)
    link = link->next;
  for (GList *previous; link != NULL; link = previous)
    {
      previous = link->prev;
      release (self, link->data);
    }
  /* In a long trace the queue's links come to lie all over the heap. */
  if (self->pending.head != NULL && self->pending.head->next != NULL)
    for (gsize at = 0; at < 3 * CACHE_LINE; at += CACHE_LINE)
      __builtin_prefetch ((const char *) self->pending.head->next - offsetof (PlbPendingSlice, link) + at);
}

void
plb_builder_release_slices (PlbBuilder *self)
{
  while (self->pending.head != NULL)
    release_earliest (self);
}

static void
put_end (PlbBuilder *self, const PlbPendingSlice *key, PlbCursor body)
{
  PlbPendingSlice *open = g_hash_table_lookup (self->open_slices, key);

  if (open == NULL)
    {
      /* In a recording, that is how a tracer's first moments look. */
      plb_builder_skip (self, _ ("ends of slices that began before the trace"),
                        self->mode == PLB_BUILD_WHOLE);
      return;
    }
  if (open->below != NULL)
    g_hash_table_add (self->open_slices, open->below);
  else
    g_hash_table_remove (self->open_slices, open);
  self->open_size -= weigh (open);

  if (open->written_cookie == 0)
    {
      open->is_open = FALSE;
      open->duration_ns = MAX (key->time_ns - open->time_ns, 0);
      open->end = body.left > 0 ? g_bytes_new (body.at, body.left) : NULL;
      self->pending_size += body.left;
      return;
    }

  PlbSlice end = { open->track, PLB_SLICE_END, open->written_cookie, key->time_ns };
  if (body.left > 0)
    unpack_body (self, body, &end);
  plb_builder_skip (self, _ ("arguments at the ends of long slices"), end.n_arguments);
  plb_builder_write_slice (self, (PlbSlice){ end.track, end.phase, end.cookie, end.time_ns });
  pending_free (open);
}

/* One that is late is kept, since a pair that comes together is still right. */
static void
check_order (PlbBuilder *self, PlbBuilderTrack *track, gint64 time_ns)
{
  if (time_ns < track->last_given_ns)
    plb_builder_count_late (self, time_ns);
  track->last_given_ns = MAX (track->last_given_ns, time_ns);
}

void
plb_builder_put_slice (PlbBuilder *self, gint64 time_ns, PlbCursor packed)
{
  guint64 bits = plb_cursor_varint (&packed);
  guint64 number = plb_cursor_varint (&packed);
  PlbSlicePhase phase = (PlbSlicePhase) (bits & 3);
  PlbPendingSlice head = { (guint32) (bits >> 2),
                           phase != PLB_SLICE_WHOLE ? number : 0,
                           .is_open = phase == PLB_SLICE_BEGIN,
                           .time_ns = time_ns,
                           .duration_ns = phase == PLB_SLICE_WHOLE ? (gint64) number : 0,
                           .size = packed.left };

  if (phase != PLB_SLICE_WHOLE && head.cookie == 0 && self->mode == PLB_BUILD_JOINED)
    check_order (self, plb_builder_track (self, head.track), time_ns);
  if (phase == PLB_SLICE_END)
    put_end (self, &head, packed);
  else if (head.is_open && self->open_size > MAX_OPEN_SIZE)
    plb_builder_skip (self, _ ("slices that began while too many others were open"), 1);
  else
    {
      PlbPendingSlice *slice = g_malloc (weigh (&head));

      *slice = head;
      memcpy (slice->body, packed.at, packed.left);
      slice->link.data = slice;
      g_queue_push_tail_link (&self->pending, &slice->link);
      self->pending_size += weigh (slice);
      if (slice->is_open)
        {
          slice->below = g_hash_table_lookup (self->open_slices, slice);
          g_hash_table_add (self->open_slices, slice);
          self->open_size += weigh (slice);
        }
    }
  while (self->pending_size > MAX_PENDING_SIZE)
    release_earliest (self);
}
