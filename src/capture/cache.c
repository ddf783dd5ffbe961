#include "capture/cache.h"

typedef struct
{
  guint64 key; /* first, so that the table can hash an entry as a number */
  GList link;
  gpointer value;
  GDestroyNotify destroy;
  gsize size;
  guint64 used_at;
} Entry;

struct PlbCache
{
  GHashTable *entries;
  GQueue by_use; /* the latest first */
  gsize size;
  gsize max_size;
  guint64 now;
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  entry->destroy (entry->value);
  g_free (entry);
}

PlbCache *
plb_cache_new (gsize max_size)
{
  PlbCache *self = g_new0 (PlbCache, 1);

  self->entries = g_hash_table_new_full (g_int64_hash, g_int64_equal, entry_free, NULL);
  self->max_size = max_size;
  return self;
}

void
plb_cache_free (PlbCache *self)
{
  g_hash_table_unref (self->entries);
  g_free (self);
}

gpointer
plb_cache_get (PlbCache *self, guint64 key)
{
  Entry *entry = g_hash_table_lookup (self->entries, &key);

  if (entry == NULL)
    return NULL;
  entry->used_at = self->now;
  g_queue_unlink (&self->by_use, &entry->link);
  g_queue_push_head_link (&self->by_use, &entry->link);
  return entry->value;
}

static void
drop_oldest (PlbCache *self)
{
  Entry *entry = g_queue_pop_tail_link (&self->by_use)->data;

  self->size -= entry->size;
  g_hash_table_remove (self->entries, entry);
}

void
plb_cache_add (PlbCache *self, guint64 key, gpointer value, gsize size, GDestroyNotify destroy)
{
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ key, { entry }, value, destroy, size + sizeof *entry, self->now };
  self->size += entry->size;
  while (self->size > self->max_size && self->by_use.length > 0)
    drop_oldest (self);
  g_hash_table_add (self->entries, entry);
  g_queue_push_head_link (&self->by_use, &entry->link);
}

void
plb_cache_age (PlbCache *self, guint max_age)
{
  self->now++;
  while (self->by_use.length > 0 && self->now - ((Entry *) self->by_use.tail->data)->used_at > max_age)
    drop_oldest (self);
}
