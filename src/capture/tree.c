#include "capture/tree.h"

#define EVENTS_PER_LEAF 1024

void
plb_tree_init (PlbTree *self, PlbStore *store, PlbPageKind kind)
{
  *self = (PlbTree){ .store = store, .kind = kind };
}

void
plb_tree_clear (PlbTree *self)
{
  for (guint level = 0; level < self->n_levels; level++)
    g_clear_pointer (&self->spine[level], plb_page_unref);
}

static PlbPage *
ensure_spine (PlbTree *self, guint level)
{
  if (self->spine[level] == NULL)
    self->spine[level] = plb_page_new (self->kind, level);
  self->n_levels = MAX (self->n_levels, level + 1);
  return self->spine[level];
}

PlbPage *
plb_tree_get_tail (PlbTree *self)
{
  return ensure_spine (self, 0);
}

static PlbRef
store_page (PlbTree *self, const PlbPage *page, const PlbPointSource *source)
{
  PlbBuffer payload = { 0 };

  plb_page_encode (page, source, &payload);

  PlbRef ref = plb_store_add (self->store, PLB_CHUNK_PAGE, payload.data, payload.size, self->is_scratch);
  plb_buffer_clear (&payload);
  return ref;
}

void
plb_tree_add_leaf (PlbTree *self, const PlbPage *leaf, const PlbPointSource *source)
{
  plb_page_add_child (ensure_spine (self, 1), leaf, store_page (self, leaf, source));

  for (guint level = 1; self->spine[level]->n_children == PLB_PAGE_FANOUT; level++)
    {
      g_autoptr (PlbPage) full = g_steal_pointer (&self->spine[level]);

      plb_page_add_child (ensure_spine (self, level + 1), full, store_page (self, full, NULL));
    }
}

/* Past the cache: the caller may change it. */
static PlbPage *
read_page (const PlbTree *self, PlbRef ref)
{
  g_autoptr (GBytes) payload = plb_store_read (self->store, ref, PLB_CHUNK_PAGE);

  return payload != NULL ? plb_page_decode (payload, self->kind, self->store) : NULL;
}

static gboolean
fits (const PlbTree *self, const PlbPage *page, guint level)
{
  gboolean ok = page != NULL && page->kind == self->kind && page->level == level;

  if (!ok)
    plb_store_report_damage (self->store);
  return ok;
}

PlbPage *
plb_tree_take_last_leaf (PlbTree *self)
{
  guint level = 1;

  while (level < self->n_levels && self->spine[level] == NULL)
    level++;
  if (level >= self->n_levels)
    return NULL;

  /* Read the whole way down first, so that damage leaves the tree as it was. */
  PlbPage *path[PLB_TREE_MAX_LEVELS] = { 0 };
  gboolean ok = TRUE;

  path[level] = self->spine[level];
  for (guint i = level; i > 0 && ok; i--)
    {
      path[i - 1] = read_page (self, path[i]->children[path[i]->n_children - 1].ref);
      ok = fits (self, path[i - 1], i - 1);
    }
  if (!ok)
    {
      for (guint i = 0; i < level; i++)
        g_clear_pointer (&path[i], plb_page_unref);
      return NULL;
    }

  for (guint i = level; i > 0; i--)
    {
      self->spine[i] = path[i];
      g_array_set_size (path[i]->nodes, path[i]->children[--path[i]->n_children].first);
      if (path[i]->n_children == 0)
        g_clear_pointer (&self->spine[i], plb_page_unref);
    }
  return path[0];
}

void
plb_tree_put_away (PlbTree *self)
{
  for (guint level = 0; level < self->n_levels; level++)
    if (self->spine[level] != NULL)
      {
        self->stored[level] = store_page (self, self->spine[level], NULL);
        g_clear_pointer (&self->spine[level], plb_page_unref);
      }
}

static void
take_back (PlbTree *self)
{
  for (guint level = 0; level < self->n_levels; level++)
    if (self->stored[level] != 0)
      {
        PlbPage *page = read_page (self, self->stored[level]);

        self->stored[level] = 0;
        if (fits (self, page, level))
          self->spine[level] = page;
        else if (page != NULL)
          plb_page_unref (page);
      }
}

void
plb_tree_add_event (PlbTree *self, const PlbNode *event)
{
  if (self->spine[0] == NULL)
    take_back (self);

  PlbPage *tail = plb_tree_get_tail (self);
  PlbNode copy = *event;

  copy.name = plb_page_keep_name (tail, event->name);
  g_array_append_val (tail->events, copy);
  if (tail->events->len == EVENTS_PER_LEAF)
    {
      plb_tree_add_leaf (self, tail, NULL);
      g_clear_pointer (&self->spine[0], plb_page_unref);
    }
}

PlbPage *
plb_tree_read (const PlbTree *self, PlbRef ref, guint level)
{
  PlbCache *cache = plb_store_get_cache (self->store);
  guint64 key = plb_store_key (ref, PLB_CHUNK_PAGE);
  PlbPage *page = plb_cache_get (cache, key);

  if (page == NULL && (page = read_page (self, ref)) != NULL)
    {
      plb_page_summarise (page);
      plb_cache_add (cache, key, page, plb_page_get_size (page), (GDestroyNotify) plb_page_unref);
    }
  return fits (self, page, level) ? plb_page_ref (page) : NULL;
}

PlbPage *
plb_tree_get_spine (const PlbTree *self, guint level)
{
  if (self->stored[level] != 0)
    return plb_tree_read (self, self->stored[level], level);
  return self->spine[level] != NULL ? plb_page_ref (self->spine[level]) : NULL;
}

void
plb_tree_save (PlbTree *self, const PlbPointSource *source, PlbBuffer *index)
{
  plb_buffer_put_varint (index, self->n_levels);
  for (guint level = 0; level < self->n_levels; level++)
    {
      const PlbPage *page = self->spine[level];
      gboolean is_empty = page == NULL || (page->points != NULL && page->points->len == 0);

      plb_buffer_put_varint (index, is_empty ? self->stored[level]
                                             : store_page (self, page, level == 0 ? source : NULL));
    }
}

void
plb_tree_load (PlbTree *self, PlbCursor *index)
{
  guint64 n_levels = plb_cursor_varint (index);

  if (n_levels > PLB_TREE_MAX_LEVELS)
    plb_cursor_fail (index);
  for (guint level = 0; level < n_levels && !index->failed; level++)
    {
      self->stored[level] = plb_cursor_varint (index);
      self->n_levels = MAX (self->n_levels, level + 1);
    }
}

static gboolean
is_cached (const PlbTree *self, PlbRef ref)
{
  return plb_cache_get (plb_store_get_cache (self->store), plb_store_key (ref, PLB_CHUNK_PAGE)) != NULL;
}

static void
visit_page (const PlbTree *self, const PlbPage *page, PlbVisitor *visitor)
{
  if (page->level == 0)
    visitor->take_leaf (visitor, page);

  for (guint i = 0; i < page->n_children && !visitor->is_done; i++)
    {
      const PlbChild *child = &page->children[i];

      if (child->whole.start_ns > visitor->to_ns || child->whole.end_ns < visitor->from_ns
          || (visitor->take_child != NULL && visitor->take_child (visitor, page, child)))
        continue;

      if (child->blur_ns < visitor->rough_ns && !is_cached (self, child->ref))
        {
          if (visitor->has_read || child->blur_ns < visitor->rough_ns / 5 * 2)
            {
              visitor->take_nodes (visitor, &g_array_index (page->nodes, PlbNode, child->first),
                                   child->n_nodes);
              continue;
            }
          visitor->has_read = TRUE;
        }

      g_autoptr (PlbPage) below = plb_tree_read (self, child->ref, page->level - 1);
      if (below != NULL)
        visit_page (self, below, visitor);
      else if (visitor->miss != NULL)
        visitor->miss (visitor, child);
    }
}

void
plb_tree_visit (const PlbTree *self, PlbVisitor *visitor)
{
  for (guint level = self->n_levels; level-- > 0 && !visitor->is_done;)
    {
      g_autoptr (PlbPage) page = plb_tree_get_spine (self, level);

      if (page != NULL)
        visit_page (self, page, visitor);
    }
}
