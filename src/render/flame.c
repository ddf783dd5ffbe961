#include "render/flame.h"

#include <math.h>

#include "analysis/tree-walk.h"

/* How wide a box is made when the cursor comes to one that is too narrow to see. */
#define READABLE_WIDTH 120

#define BOX(self, index) (&g_array_index ((self)->boxes, PlbFlameBox, index))

PlbFlame *
plb_flame_new (void)
{
  PlbFlame *self = g_new0 (PlbFlame, 1);

  self->row_height = PLB_FLAME_ROW_HEIGHT;
  self->function = PLB_NO_FUNCTION;
  self->span = 1;
  self->boxes = g_array_new (FALSE, FALSE, sizeof (PlbFlameBox));
  return self;
}

PlbFlame *
plb_flame_copy (const PlbFlame *self)
{
  PlbFlame *copy = plb_flame_new ();

  copy->direction = self->direction;
  copy->from = self->from;
  copy->span = self->span;
  plb_flame_set_search (copy, self->search);
  return copy;
}

void
plb_flame_free (PlbFlame *self)
{
  g_clear_object (&self->search);
  g_clear_pointer (&self->cursor_trail, g_array_unref);
  g_clear_pointer (&self->zoom_trail, g_array_unref);
  g_array_unref (self->boxes);
  plb_painter_clear (&self->painter);
  g_free (self);
}

static double
get_whole (const PlbFlame *self)
{
  return (double) MAX (plb_call_tree_get (self->tree, 0).total.weight, 1);
}

typedef struct
{
  double origin; /* the weight at the left edge */
  double pixels; /* for each unit of weight */
} Ruler;

static int
place (const PlbFlame *self, const Ruler *ruler, guint64 weight)
{
  double x = ((double) weight - ruler->origin) * ruler->pixels;

  return (int) lround (CLAMP (x, 0, self->width));
}

/* Children come heaviest first, so the first that is too narrow ends the walk. */
static void
add_children (PlbFlame *self, const Ruler *ruler, PlbFlameBox parent)
{
  PlbCost own = plb_call_tree_get (self->tree, parent.node).self;
  PlbCost rest = { parent.cost.samples - own.samples, parent.cost.weight - own.weight };
  PlbFlameBox box
      = { .end = parent.node + 1, .row = parent.row + 1, .right = parent.left, .start = parent.start };

  while (box.end < parent.end && box.right < self->width)
    {
      PlbCall call = plb_call_tree_get (self->tree, box.end);

      box.node = box.end;
      box.is_rest = (double) call.total.weight * ruler->pixels < PLB_FLAME_MIN_BOX;
      box.end = box.is_rest ? parent.end : box.node + call.n_descendants + 1;
      box.cost = box.is_rest ? rest : call.total;
      box.left = box.right;
      box.right = place (self, ruler, box.start + box.cost.weight);
      if (box.right > box.left)
        g_array_append_val (self->boxes, box);
      box.start += box.cost.weight;
      rest = (PlbCost){ rest.samples - box.cost.samples, rest.weight - box.cost.weight };
    }
}

static void
lay_out (PlbFlame *self)
{
  g_array_set_size (self->boxes, 0);
  if (self->search == NULL)
    return;

  Ruler ruler = { self->from * get_whole (self), self->width / (self->span * get_whole (self)) };
  PlbFlameBox root = { .end = plb_call_tree_get_n_nodes (self->tree),
                       .right = self->width,
                       .cost = plb_call_tree_get (self->tree, 0).total };

  g_array_append_val (self->boxes, root);
  for (guint i = 0; i < self->boxes->len; i++)
    if (!BOX (self, i)->is_rest)
      add_children (self, &ruler, *BOX (self, i));
  self->n_rows = BOX (self, self->boxes->len - 1)->row + 1;
}

static void
show (PlbFlame *self, double from, double span, guint zoomed)
{
  self->span = CLAMP (span, 1 / get_whole (self), 1);
  self->from = CLAMP (from, 0, 1 - self->span);
  self->zoomed = zoomed;
  lay_out (self);
}

/* Returns: in parts of the whole */
static double
get_start (const PlbFlame *self, guint node)
{
  guint64 start = 0;

  while (node != 0)
    {
      guint parent = plb_call_tree_get (self->tree, node).parent;

      for (guint at = parent + 1; at != node; at += plb_call_tree_get (self->tree, at).n_descendants + 1)
        start += plb_call_tree_get (self->tree, at).total.weight;
      node = parent;
    }
  return (double) start / get_whole (self);
}

static double
get_span (const PlbFlame *self, guint node)
{
  return (double) plb_call_tree_get (self->tree, node).total.weight / get_whole (self);
}

void
plb_flame_zoom_to (PlbFlame *self, guint node)
{
  show (self, get_start (self, node), get_span (self, node), node);
}

void
plb_flame_zoom_to_box (PlbFlame *self, const PlbFlameBox *box)
{
  double span = (double) box->cost.weight / get_whole (self);

  if (!box->is_rest)
    plb_flame_zoom_to (self, box->node);
  else
    /* Even the whole width may not be enough for the first of them. */
    show (self, (double) box->start / get_whole (self),
          MIN (span, get_span (self, box->node) * self->width / (4 * PLB_FLAME_MIN_BOX)), 0);
}

void
plb_flame_zoom (PlbFlame *self, double factor, double x)
{
  PlbCost total = plb_call_tree_get (self->tree, 0).total;
  double part = x / MAX (self->width, 1);
  /* There is nothing finer to see than one sample. */
  double finest = MIN (self->span, 1.0 / (double) MAX (total.samples, 1));
  double span = CLAMP (self->span / factor, finest, 1);

  show (self, self->from + part * (self->span - span), span, 0);
}

void
plb_flame_pan (PlbFlame *self, double pixels)
{
  show (self, self->from + pixels * self->span / MAX (self->width, 1), self->span, 0);
}

void
plb_flame_release (PlbFlame *self)
{
  if (self->cursor_trail != NULL)
    return;
  self->cursor_trail = plb_call_tree_dup_trail (self->tree, self->cursor);
  self->zoom_trail = plb_call_tree_dup_trail (self->tree, self->zoomed);
  self->cursor = self->zoomed = 0;
  self->tree = NULL;
  g_clear_object (&self->search);
  lay_out (self);
}

void
plb_flame_set_search (PlbFlame *self, PlbTreeSearch *search)
{
  if (plb_tree_search_get_tree (search) != self->tree)
    plb_flame_release (self);
  g_set_object (&self->search, search);
  if (self->tree != NULL)
    return;

  g_autoptr (GArray) cursor_trail = g_steal_pointer (&self->cursor_trail);
  g_autoptr (GArray) zoom_trail = g_steal_pointer (&self->zoom_trail);

  self->tree = plb_tree_search_get_tree (search);
  self->cursor = plb_call_tree_follow (self->tree, cursor_trail);
  if (zoom_trail->len > 0)
    plb_flame_zoom_to (self, plb_call_tree_follow (self->tree, zoom_trail));
  else
    show (self, self->from, self->span, 0);
}

void
plb_flame_set_width (PlbFlame *self, int width)
{
  if (width == self->width)
    return;
  self->width = width;
  lay_out (self);
}

const PlbFlameBox *
plb_flame_find_box (const PlbFlame *self, guint node)
{
  for (guint i = 0; i < self->boxes->len; i++)
    if (BOX (self, i)->node == node && !BOX (self, i)->is_rest)
      return BOX (self, i);
  return NULL;
}

const PlbFlameBox *
plb_flame_hit (const PlbFlame *self, double x, double y)
{
  double row = floor (y / self->row_height);

  for (guint i = 0; i < self->boxes->len && BOX (self, i)->row <= row; i++)
    if (BOX (self, i)->row == row && x >= BOX (self, i)->left && x < BOX (self, i)->right)
      return BOX (self, i);
  return NULL;
}

void
plb_flame_set_cursor (PlbFlame *self, guint node)
{
  self->cursor = node;
  if (self->width == 0 || plb_flame_find_box (self, node) != NULL)
    return;

  double own = get_span (self, node);
  double readable = own * self->width / READABLE_WIDTH;
  double span = MAX (own, own * self->width / self->span < PLB_FLAME_MIN_BOX ? readable : self->span);

  show (self, get_start (self, node) - (span - own) / 2, span, 0);
}

/* Returns: the nearest call in view in the cursor's row, or 0 */
static guint
find_cousin (const PlbFlame *self, int direction)
{
  const PlbFlameBox *from = plb_flame_find_box (self, self->cursor);

  if (from == NULL)
    return 0;
  for (gssize i = from - BOX (self, 0) + direction;
       i >= 0 && i < (gssize) self->boxes->len && BOX (self, i)->row == from->row; i += direction)
    if (!BOX (self, i)->is_rest)
      return BOX (self, i)->node;
  return 0;
}

gboolean
plb_flame_step (PlbFlame *self, PlbFlameStep step)
{
  guint node;

  if (step == PLB_FLAME_UP)
    {
      if (self->cursor == 0)
        return FALSE;
      node = plb_call_tree_get (self->tree, self->cursor).parent;
      plb_flame_set_cursor (self, node);
      return TRUE;
    }

  if (step == PLB_FLAME_DOWN)
    {
      /* From above the zoomed call, the way leads to it. */
      node = plb_call_tree_get_first_child (self->tree, self->cursor);
      for (guint i = 1; i < self->boxes->len; i++)
        if (plb_call_tree_get (self->tree, BOX (self, i)->node).parent == self->cursor)
          {
            node = BOX (self, i)->node;
            break;
          }
    }
  else if (step == PLB_FLAME_LEFT)
    node = plb_call_tree_get_previous_sibling (self->tree, self->cursor);
  else
    node = plb_call_tree_get_next_sibling (self->tree, self->cursor);

  if (node == 0 && step != PLB_FLAME_DOWN)
    node = find_cousin (self, step == PLB_FLAME_LEFT ? -1 : 1);
  if (node != 0)
    plb_flame_set_cursor (self, node);
  return node != 0;
}
