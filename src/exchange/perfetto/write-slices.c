/* A track's slices. Those of one Perfetto track must nest, so the others go to siblings: its lanes. */
#include "exchange/perfetto/writer-private.h"

#define NEVER G_MAXINT64
/* Past these, each lane holds one slice at a time, and is found by when that ends. */
#define MAX_NESTING_LANES 32
/* Older versions of Perfetto count the depth in a byte. */
#define MAX_DEPTH 250

typedef struct
{
  guint64 uuid;
  guint depth;
  gint64 ends[];
} Lane;

typedef struct
{
  PfWriter *writer;
  PfInterner *interner;
  const PfWrittenTrack *written;
  GPtrArray *nesting_lanes;
  GSequence *flat_lanes;
} Slices;

static gboolean
send_event (Slices *self, Pf__TrackEvent *event, const Lane *lane, guint type, gint64 time_ns)
{
  Pf__Packet packet = PF__PACKET__INIT;

  PF_SET (*event, type, type);
  PF_SET (*event, track_uuid, lane->uuid);
  packet.track_event = event;
  return plb_pf_interner_send (self->interner, &packet, time_ns);
}

static void
end_until (Slices *self, Lane *lane, gint64 time_ns)
{
  for (; lane->depth > 0 && lane->ends[lane->depth - 1] <= time_ns; lane->depth--)
    {
      Pf__TrackEvent event = PF__TRACK_EVENT__INIT;

      plb_pf_interner_begin (self->interner);
      send_event (self, &event, lane, PF_SLICE_END, lane->ends[lane->depth - 1]);
    }
}

static Lane *
lane_new (Slices *self, guint max_depth)
{
  Lane *lane = g_malloc (sizeof (Lane) + max_depth * sizeof (gint64));

  lane->uuid
      = self->nesting_lanes->len == 0 ? self->written->uuid : plb_pf_write_lane (self->writer, self->written);
  lane->depth = 0;
  return lane;
}

static int
compare_ends (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PLB_COMPARE (((const Lane *) a)->ends[0], ((const Lane *) b)->ends[0]);
}

static Lane *
take_flat_lane (Slices *self, gint64 start_ns, gint64 end_ns)
{
  GSequenceIter *first = g_sequence_get_begin_iter (self->flat_lanes);
  Lane *lane = !g_sequence_iter_is_end (first) ? g_sequence_get (first) : NULL;

  if (lane != NULL && lane->ends[0] <= start_ns)
    end_until (self, lane, start_ns);
  else
    first = g_sequence_prepend (self->flat_lanes, lane = lane_new (self, 1));
  lane->ends[0] = end_ns;
  g_sequence_sort_changed (first, compare_ends, NULL);
  return lane;
}

static Lane *
find_lane (Slices *self, gint64 start_ns, gint64 end_ns)
{
  for (guint i = 0; i < MAX_NESTING_LANES; i++)
    {
      if (i == self->nesting_lanes->len)
        g_ptr_array_add (self->nesting_lanes, lane_new (self, MAX_DEPTH));

      Lane *lane = self->nesting_lanes->pdata[i];
      end_until (self, lane, start_ns);
      if (lane->depth == 0 || (lane->depth < MAX_DEPTH && lane->ends[lane->depth - 1] >= end_ns))
        return lane;
    }
  return take_flat_lane (self, start_ns, end_ns);
}

static void
add_arguments (Slices *self, Pf__TrackEvent *event, const PlbSlice *slice)
{
  PfArena *arena = &self->writer->arena;

  event->n_annotations = slice->n_arguments;
  event->annotations = plb_pf_arena_alloc (arena, slice->n_arguments * sizeof (Pf__Annotation *));
  for (gsize i = 0; i < slice->n_arguments; i++)
    {
      const PlbArgument *argument = &slice->arguments[i];
      Pf__Annotation *annotation = event->annotations[i] = plb_pf_arena_alloc (arena, sizeof *annotation);

      pf__annotation__init (annotation);
      PF_SET (*annotation, name_iid,
              plb_pf_intern_text (self->interner, PF_ANNOTATION_NAMES, argument->name));
      if (argument->type == PLB_ARGUMENT_INT)
        PF_SET (*annotation, integer, argument->integer);
      else if (argument->type == PLB_ARGUMENT_DOUBLE)
        PF_SET (*annotation, real, argument->real);
      else
        annotation->text = (char *) argument->string;
    }
}

static void
add_stack (Slices *self, Pf__TrackEvent *event, const PlbSlice *slice)
{
  PlbFrame *frames = plb_pf_arena_alloc (&self->writer->arena, slice->stack.depth * sizeof *frames);
  gsize depth = 0;

  for (gsize i = slice->stack.depth; i > 0; i--)
    if (slice->stack.frames[i - 1] != PLB_FRAME_LINK)
      frames[depth++] = plb_capture_resolve_frame (self->writer->capture, self->written->track->owner,
                                                   slice->time_ns, slice->stack.frames[i - 1]);
  if (depth > 0)
    PF_SET (*event, callstack_iid, plb_pf_intern_stack (self->interner, frames, depth));
}

static gboolean
write_slice (const PlbSlice *slice, gpointer user_data)
{
  Slices *self = user_data;
  gint64 end_ns = slice->phase == PLB_SLICE_BEGIN ? NEVER : slice->time_ns + slice->duration_ns;
  Lane *lane = find_lane (self, slice->time_ns, end_ns);
  Pf__TrackEvent event = PF__TRACK_EVENT__INIT;

  plb_pf_interner_begin (self->interner);
  PF_SET (event, name_iid, plb_pf_intern_text (self->interner, PF_EVENT_NAMES, slice->name));
  add_arguments (self, &event, slice);
  add_stack (self, &event, slice);
  event.flows = (guint64 *) slice->flows;
  event.n_flows = slice->n_flows;
  if (end_ns > slice->time_ns)
    lane->ends[lane->depth++] = end_ns;
  self->writer->n_done++;
  return send_event (self, &event, lane, end_ns > slice->time_ns ? PF_SLICE_BEGIN : PF_INSTANT,
                     slice->time_ns);
}

static void
end_lane (gpointer lane, gpointer self)
{
  end_until (self, lane, NEVER - 1);
}

void
plb_pf_write_slices (PfWriter *writer, PfInterner *interner, PlbSliceWalk *walk, const PfWrittenTrack *track)
{
  g_autoptr (GPtrArray) nesting_lanes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GSequence) flat_lanes = g_sequence_new (g_free);
  g_autoptr (GError) error = NULL;
  Slices self = { writer, interner, track, nesting_lanes, flat_lanes };

  plb_walk_slices (walk, track->track, write_slice, &self, &error);
  plb_pf_fail (writer, &error);
  g_ptr_array_foreach (nesting_lanes, end_lane, &self);
  g_sequence_foreach (flat_lanes, end_lane, &self);
}
