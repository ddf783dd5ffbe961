/* The frames of a stack, named as Call Paths names them. */
#include "exchange/walk/frames-private.h"

static guint
hash_frame (gconstpointer key)
{
  const PlbWalkFrame *frame = key;

  return g_direct_hash (frame->function) * 31 + (guint) frame->place.offset * 0x9e3779b1u + frame->line;
}

/* The sites keep each text once. */
static gboolean
frames_equal (gconstpointer a, gconstpointer b)
{
  const PlbWalkFrame *first = a;
  const PlbWalkFrame *second = b;

  return first->function == second->function && first->file == second->file && first->line == second->line
         && first->is_inlined == second->is_inlined && first->place.image == second->place.image
         && first->place.offset == second->place.offset;
}

static PlbWalkFrame *
make_frame (PlbFrameNames *self, const PlbStep *step)
{
  const PlbFunction *function = &g_array_index (self->sites.functions, PlbFunction, step->function);
  const PlbSymbol *symbol = &g_array_index (self->sites.instructions, PlbSymbol, step->instruction);
  PlbWalkFrame wanted = {
    .number = self->frames->len,
    .function = *function->name != '\0' ? function->name : PLB_UNKNOWN_FUNCTION,
    .is_named = function->is_named,
    .is_inlined = step->source != NULL && step->source != &symbol->frames[symbol->n_frames - 1],
    .file = step->source != NULL ? step->source->file : "",
    .line = step->source != NULL ? step->source->line : 0,
    .place = { function->image, symbol->offset },
  };
  PlbWalkFrame *frame = g_hash_table_lookup (self->distinct, &wanted);

  if (frame == NULL)
    {
      frame = g_memdup2 (&wanted, sizeof wanted);
      g_ptr_array_add (self->frames, frame);
      g_hash_table_add (self->distinct, frame);
    }
  return frame;
}

PlbFrameNames *
plb_frame_names_new (PlbCapture *capture)
{
  PlbFrameNames *self = g_new (PlbFrameNames, 1);

  *self = (PlbFrameNames){ capture, .frames = g_ptr_array_new_with_free_func (g_free), g_ptr_array_new (),
                           g_hash_table_new (hash_frame, frames_equal), g_ptr_array_new () };
  plb_sites_init (&self->sites, capture);
  return self;
}

void
plb_frame_names_free (PlbFrameNames *self)
{
  plb_sites_clear (&self->sites);
  g_ptr_array_unref (self->stack);
  g_hash_table_unref (self->distinct);
  g_ptr_array_unref (self->by_step);
  g_ptr_array_unref (self->frames);
  g_free (self);
}

void
plb_frame_names_fill (PlbFrameNames *self, const guint32 *path, guint depth)
{
  guint n_frames = 0;

  for (guint i = 0; i < depth; i++)
    n_frames += g_array_index (self->sites.sites, PlbSite, path[i]).n_steps;
  g_ptr_array_set_size (self->by_step, (int) self->sites.steps->len);
  g_ptr_array_set_size (self->stack, (int) n_frames);
  for (gpointer *out = self->stack->pdata; depth-- > 0;)
    {
      const PlbSite *site = &g_array_index (self->sites.sites, PlbSite, path[depth]);

      for (guint32 step = site->first_step; step < site->first_step + site->n_steps; step++)
        {
          if (self->by_step->pdata[step] == NULL)
            self->by_step->pdata[step] = make_frame (self, &g_array_index (self->sites.steps, PlbStep, step));
          *out++ = self->by_step->pdata[step];
        }
    }
}

const GPtrArray *
plb_frame_names_of_slice (PlbFrameNames *self, const PlbTrack *track, const PlbSlice *slice)
{
  guint32 path[PLB_MAX_STACK_DEPTH];
  guint depth = 0;

  for (gsize i = 0; i < MIN (slice->stack.depth, G_N_ELEMENTS (path)); i++)
    if (slice->stack.frames[i] != PLB_FRAME_LINK)
      path[depth++] = plb_sites_find (
          &self->sites, &(PlbBlockFrame){ plb_capture_resolve_frame (
                            self->capture, track->owner, slice->time_ns, slice->stack.frames[i]) });
  plb_frame_names_fill (self, path, depth);
  return self->stack;
}
