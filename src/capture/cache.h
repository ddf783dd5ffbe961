/* Keeps what was read last, up to a size. It is not thread-safe. */
#pragma once

#include <glib.h>

typedef struct PlbCache PlbCache;

PlbCache *plb_cache_new (gsize max_size);
void plb_cache_free (PlbCache *self);

/* Returns: (transfer none) (nullable): valid until the next call that adds or ages */
gpointer plb_cache_get (PlbCache *self, guint64 key);
/* @key must be absent. @value stays, whatever its size, until the next call that adds or ages. */
void plb_cache_add (PlbCache *self, guint64 key, gpointer value, gsize size, GDestroyNotify destroy);
/* Drops what has not been used during the last @max_age calls of this. */
void plb_cache_age (PlbCache *self, guint max_age);
