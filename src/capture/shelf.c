#include "capture/shelf.h"

void
plb_shelf_add (PlbShelf *self, PlbRef ref, guint32 stream, guint64 n_rows)
{
  PlbNode node = { (gint64) self->n_rows, (gint64) (self->n_rows + n_rows),
                   .covered_ns = stream,  .count = 1,
                   .number = ref,         .name = "" };

  plb_tree_add_event (&self->tree, &node);
  self->n_rows += n_rows;
}

typedef struct
{
  PlbVisitor visitor;
  GArray *found;
} Finding;

static void
find_in_leaf (PlbVisitor *visitor, const PlbPage *leaf)
{
  for (guint i = 0; i < leaf->events->len; i++)
    {
      const PlbNode *node = &g_array_index (leaf->events, PlbNode, i);
      PlbShelved chunk = { node->number, (guint32) node->covered_ns, (guint64) node->start_ns };

      if (node->start_ns < visitor->to_ns && node->end_ns > visitor->from_ns)
        g_array_append_val (((Finding *) visitor)->found, chunk);
    }
}

GArray *
plb_shelf_find (const PlbShelf *self, guint64 first, guint64 end)
{
  Finding finding = {
    { (gint64) MIN (first, self->n_rows), (gint64) MIN (end, self->n_rows), NULL, find_in_leaf },
    g_array_new (FALSE, FALSE, sizeof (PlbShelved)),
  };

  if (finding.visitor.from_ns < finding.visitor.to_ns)
    plb_tree_visit (&self->tree, &finding.visitor);
  return finding.found;
}

void
plb_shelf_save (PlbShelf *self, PlbBuffer *index)
{
  plb_buffer_put_varint (index, self->n_rows);
  plb_tree_save (&self->tree, NULL, index);
}

void
plb_shelf_load (PlbShelf *self, PlbCursor *index)
{
  self->n_rows = plb_cursor_varint (index) % PLB_TIME_LIMIT;
  plb_tree_load (&self->tree, index);
}
