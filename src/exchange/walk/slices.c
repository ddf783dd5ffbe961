/* In the spool a slice is its length, how much was cut off at either end, its row's number, whether it is
 * open, and a body with the rest. */
#include "capture/keys.h"
#include "exchange/walk/spool.h"
#include "exchange/walk/walk.h"
#include "format/frames.h"

/* Slices of one start are put in order in batches of this size at most. */
#define MAX_TIES_SIZE (16u << 20)

/* A beginning that waits for its end. */
typedef struct
{
  const PlbTrack *track;
  guint64 cookie;
  gint64 start_ns;
  guint64 number;
  gsize size;
  guint8 body[];
} Open;

struct PlbSliceWalk
{
  PlbRange range;
  PlbSpool *spool;
  gboolean is_in_stored_order;

  /* While the capture is read. */
  gint64 end_ns;
  guint64 n_rows;
  GHashTable *opens;
  PlbBuffer body;
  PlbBuffer record;
};

static guint
hash_open (gconstpointer key)
{
  const Open *open = key;

  return plb_hash_key (&open->cookie) * 0x9e3779b1u + g_direct_hash (open->track);
}

static gboolean
opens_equal (gconstpointer a, gconstpointer b)
{
  const Open *first = a;
  const Open *second = b;

  return first->track == second->track && first->cookie == second->cookie;
}

static void
pack_body (PlbBuffer *out, const PlbSlice *slice)
{
  plb_buffer_reset (out);
  plb_spool_put_text (out, slice->name);
  if (slice->n_arguments + slice->n_flows + slice->stack.depth == 0)
    return;

  plb_buffer_put_varint (out, slice->n_arguments);
  for (const PlbArgument *each = slice->arguments;
       each != NULL && each < slice->arguments + slice->n_arguments; each++)
    {
      plb_spool_put_text (out, each->name);
      plb_buffer_put_varint (out, each->type);
      if (each->type == PLB_ARGUMENT_INT)
        plb_buffer_put_signed (out, each->integer);
      else if (each->type == PLB_ARGUMENT_DOUBLE)
        plb_buffer_put_double (out, each->real);
      else
        plb_spool_put_text (out, each->string);
    }
  plb_buffer_put_varint (out, slice->n_flows);
  plb_buffer_put_deltas (out, slice->flows, slice->n_flows);
  plb_buffer_put_varint (out, slice->stack.depth);
  plb_buffer_put_deltas (out, slice->stack.frames, slice->stack.depth);
}

static gboolean
touches (const PlbSliceWalk *self, gint64 start_ns, gint64 end_ns)
{
  return start_ns < self->range.end_ns && (end_ns > self->range.start_ns || start_ns >= self->range.start_ns);
}

/* A part of a frame would pass for a quick one. */
static gboolean
is_cut_frame (const PlbSliceWalk *self, const Open *head, gint64 end_ns)
{
  return (head->start_ns < self->range.start_ns || end_ns > self->range.end_ns)
         && g_str_has_prefix (head->track->counter, PLB_FRAME_INTERVAL_ID);
}

static void
add (PlbSliceWalk *self, const Open *head, gint64 end_ns, gboolean is_open, const guint8 *body)
{
  gint64 start_ns = MAX (head->start_ns, self->range.start_ns);

  end_ns = MAX (end_ns, head->start_ns);
  if (!touches (self, head->start_ns, end_ns) || is_cut_frame (self, head, end_ns))
    return;
  plb_buffer_reset (&self->record);
  plb_buffer_put_varint (&self->record, (guint64) (MIN (end_ns, self->range.end_ns) - start_ns));
  plb_buffer_put_varint (&self->record, (guint64) (start_ns - head->start_ns));
  plb_buffer_put_varint (&self->record, (guint64) (end_ns - MIN (end_ns, self->range.end_ns)));
  plb_buffer_put_varint (&self->record, head->number << 1 | (guint64) is_open);
  plb_buffer_put (&self->record, body, head->size);
  plb_spool_add (self->spool, head->track, start_ns, &self->record);
}

static void
leave_open (gpointer key, gpointer value, gpointer user_data)
{
  PlbSliceWalk *self = user_data;
  const Open *open = key;

  add (self, open, self->end_ns, TRUE, open->body);
}

static void
take_slice (const PlbTrack *track, const PlbSlice *slice, gpointer user_data)
{
  PlbSliceWalk *self = user_data;
  Open head = { track, slice->cookie, slice->time_ns, self->n_rows++ };
  Open *open = slice->phase != PLB_SLICE_WHOLE ? g_hash_table_lookup (self->opens, &head) : NULL;

  if (open != NULL)
    {
      if (slice->phase == PLB_SLICE_END)
        add (self, open, slice->time_ns, FALSE, open->body);
      else
        leave_open (open, NULL, self);
      g_hash_table_remove (self->opens, open);
    }
  if (slice->phase == PLB_SLICE_END
      || !touches (self, slice->time_ns,
                   slice->phase == PLB_SLICE_WHOLE ? slice->time_ns + slice->duration_ns : G_MAXINT64))
    return;

  pack_body (&self->body, slice);
  head.size = self->body.size;
  if (slice->phase == PLB_SLICE_WHOLE)
    {
      add (self, &head, slice->time_ns + slice->duration_ns, FALSE, self->body.data);
      return;
    }
  open = g_malloc (sizeof head + head.size);
  *open = head;
  memcpy (open->body, self->body.data, head.size);
  g_hash_table_add (self->opens, open);
}

static gboolean
go_on (gpointer user_data)
{
  return plb_spool_check (((PlbSliceWalk *) user_data)->spool, NULL);
}

PlbSliceWalk *
plb_slice_walk_new (PlbCapture *capture, PlbRange range, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbSliceWalk) self = g_new (PlbSliceWalk, 1);
  g_autoptr (GHashTable) opens = g_hash_table_new_full (hash_open, opens_equal, g_free, NULL);

  *self = (PlbSliceWalk){ range, plb_spool_new (PLB_SPOOL_SIZE, cancellable),
                          .end_ns = plb_capture_get_info (capture).duration_ns, .opens = opens };
  if (range.start_ns < range.end_ns)
    plb_capture_scan_rows (capture, PLB_CHUNK_SLICES, &(PlbRowScanner){ take_slice, NULL, go_on }, self);
  g_hash_table_foreach (opens, leave_open, self);
  self->opens = NULL;
  plb_buffer_clear (&self->body);
  plb_buffer_clear (&self->record);
  return plb_spool_check (self->spool, error) ? g_steal_pointer (&self) : NULL;
}

void
plb_slice_walk_free (PlbSliceWalk *self)
{
  plb_spool_free (self->spool);
  g_free (self);
}

guint64
plb_slice_walk_count (PlbSliceWalk *self, const PlbTrack *track)
{
  return plb_spool_count (self->spool, track);
}

void
plb_slice_walk_use_stored_order (PlbSliceWalk *self)
{
  self->is_in_stored_order = TRUE;
}

/* One of the slices that start together. */
typedef struct
{
  gint64 duration_ns;
  guint64 cut_before_ns;
  guint64 cut_after_ns;
  guint64 number;
  gboolean is_open;
  gsize offset; /* of its body */
  gsize size;
} Tie;

typedef struct
{
  PlbSliceWalk *walk;
  PlbWalkSliceFunc func;
  gpointer user_data;
  gint64 time_ns;
  GArray *ties;
  PlbBuffer bodies;
  GArray *arguments;
  GArray *flows;
  GArray *frames;
} Giving;

static void
unpack_numbers (PlbCursor *in, GArray *numbers)
{
  gint64 number = 0;

  g_array_set_size (numbers, (guint) plb_cursor_varint (in));
  for (guint i = 0; i < numbers->len; i++)
    g_array_index (numbers, gint64, i) = number = plb_wrapping_add (number, plb_cursor_signed (in));
}

static void
unpack_details (Giving *self, PlbCursor *in, PlbSlice *slice)
{
  g_array_set_size (self->arguments, (guint) plb_cursor_varint (in));
  for (guint i = 0; i < self->arguments->len; i++)
    {
      PlbArgument *argument = &g_array_index (self->arguments, PlbArgument, i);

      argument->name = plb_cursor_string (in);
      argument->type = (PlbArgumentType) plb_cursor_varint (in);
      if (argument->type == PLB_ARGUMENT_INT)
        argument->integer = plb_cursor_signed (in);
      else if (argument->type == PLB_ARGUMENT_DOUBLE)
        argument->real = plb_cursor_double (in);
      else
        argument->string = plb_cursor_string (in);
    }
  unpack_numbers (in, self->flows);
  unpack_numbers (in, self->frames);

  slice->arguments = (const PlbArgument *) self->arguments->data;
  slice->n_arguments = self->arguments->len;
  slice->flows = (const guint64 *) self->flows->data;
  slice->n_flows = self->flows->len;
  slice->stack = (PlbStack){ (const guint64 *) self->frames->data, self->frames->len };
}

/* As in the timeline, of two alike the one that was stored last is the outer. */
static int
compare_outer_first (gconstpointer a, gconstpointer b, gpointer walk)
{
  const Tie *first = a;
  const Tie *second = b;
  int order = PLB_COMPARE (second->cut_before_ns, first->cut_before_ns);

  if (first->duration_ns != second->duration_ns)
    return PLB_COMPARE (second->duration_ns, first->duration_ns);
  if (order == 0)
    order = PLB_COMPARE (second->cut_after_ns, first->cut_after_ns);
  if (order == 0)
    order = PLB_COMPARE (second->number, first->number);
  return ((const PlbSliceWalk *) walk)->is_in_stored_order ? -order : order;
}

static gboolean
give_ties (Giving *self)
{
  gboolean ok = TRUE;

  if (self->ties->len > 1)
    g_array_sort_with_data (self->ties, compare_outer_first, self->walk);
  for (guint i = 0; i < self->ties->len && ok; i++)
    {
      const Tie *tie = &g_array_index (self->ties, Tie, i);
      PlbCursor in = plb_cursor_over (self->bodies.data + tie->offset, tie->size);
      PlbSlice slice = { .phase = tie->is_open ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE,
                         .time_ns = self->time_ns,
                         .duration_ns = tie->duration_ns,
                         .name = plb_cursor_string (&in) };

      if (in.left > 0)
        unpack_details (self, &in, &slice);
      ok = self->func (&slice, self->user_data);
    }
  g_array_set_size (self->ties, 0);
  plb_buffer_reset (&self->bodies);
  return ok;
}

static gboolean
take_record (gint64 time_ns, PlbCursor in, gpointer user_data)
{
  Giving *self = user_data;

  if ((time_ns != self->time_ns || self->bodies.size + self->ties->len * sizeof (Tie) > MAX_TIES_SIZE)
      && !give_ties (self))
    return FALSE;

  Tie tie = { .duration_ns = (gint64) plb_cursor_varint (&in), .offset = self->bodies.size };
  tie.cut_before_ns = plb_cursor_varint (&in);
  tie.cut_after_ns = plb_cursor_varint (&in);
  tie.number = plb_cursor_varint (&in);
  tie.is_open = (tie.number & 1) != 0;
  tie.size = in.left;
  self->time_ns = time_ns;
  g_array_append_val (self->ties, tie);
  plb_buffer_put (&self->bodies, in.at, in.left);
  if (self->bodies.failed)
    g_error ("out of memory");
  return TRUE;
}

gboolean
plb_walk_slices (PlbSliceWalk *self, const PlbTrack *track, PlbWalkSliceFunc func, gpointer user_data,
                 GError **error)
{
  g_autoptr (GArray) ties = g_array_new (FALSE, FALSE, sizeof (Tie));
  g_autoptr (GArray) arguments = g_array_new (FALSE, FALSE, sizeof (PlbArgument));
  g_autoptr (GArray) flows = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  Giving giving
      = { self, func, user_data, .ties = ties, .arguments = arguments, .flows = flows, .frames = frames };
  gboolean ok = plb_spool_read (self->spool, track, take_record, &giving, error) && give_ties (&giving);

  plb_buffer_clear (&giving.bodies);
  return ok;
}
