/* What GPU drivers define once and then refer to by number. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"

#define MAX_ENTRIES 100000

struct PlbGpuNames
{
  PlbBuilder *builder;
  GHashTable *lasting;   /* of PlbGpuEntry */
  GHashTable *sequences; /* sequence → such a table */
  guint n_entries;
};

static guint
hash_key (gconstpointer data)
{
  const PlbGpuKey *key = data;

  return (guint) (((key->id + ((guint64) key->number << 24)) * 0x9e3779b97f4a7c15u) >> 32) + key->kind;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  const PlbGpuKey *first = a;
  const PlbGpuKey *second = b;

  return first->kind == second->kind && first->id == second->id && first->number == second->number;
}

static void
entry_free (gpointer data)
{
  g_free (((PlbGpuEntry *) data)->name);
  g_free (data);
}

static GHashTable *
table_new (void)
{
  return g_hash_table_new_full (hash_key, keys_equal, entry_free, NULL);
}

PlbGpuNames *
plb_gpu_names_new (PlbBuilder *builder)
{
  PlbGpuNames *self = g_new (PlbGpuNames, 1);

  *self = (PlbGpuNames){ builder, table_new (),
                         g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref) };
  return self;
}

void
plb_gpu_names_free (PlbGpuNames *self)
{
  g_hash_table_unref (self->lasting);
  g_hash_table_unref (self->sequences);
  g_free (self);
}

/* Returns: (nullable) */
static GHashTable *
find_table (PlbGpuNames *self, PlbGpuKey key)
{
  return key.kind < PLB_GPU_NAME ? self->lasting
                                 : g_hash_table_lookup (self->sequences, GUINT_TO_POINTER (key.sequence));
}

const PlbGpuEntry *
plb_gpu_names_find (PlbGpuNames *self, PlbGpuKey key)
{
  GHashTable *table = find_table (self, key);

  return table != NULL ? g_hash_table_lookup (table, &key) : NULL;
}

void
plb_gpu_names_add (PlbGpuNames *self, const PlbGpuEntry *entry)
{
  GHashTable *table = find_table (self, entry->key);

  if (self->n_entries >= MAX_ENTRIES && plb_gpu_names_find (self, entry->key) == NULL)
    {
      plb_builder_skip (self->builder, _ ("GPU names past the limit of 100,000"), 1);
      return;
    }
  if (table == NULL)
    g_hash_table_insert (self->sequences, GUINT_TO_POINTER (entry->key.sequence), table = table_new ());

  PlbGpuEntry *copy = g_memdup2 (entry, sizeof *entry);
  copy->name = entry->name != NULL ? g_strndup (entry->name, strnlen (entry->name, PLB_NAME_SIZE)) : NULL;
  self->n_entries += g_hash_table_add (table, copy);
}

void
plb_gpu_names_clear (PlbGpuNames *self, guint32 sequence)
{
  GHashTable *table = g_hash_table_lookup (self->sequences, GUINT_TO_POINTER (sequence));

  if (table == NULL)
    return;
  self->n_entries -= g_hash_table_size (table);
  g_hash_table_remove (self->sequences, GUINT_TO_POINTER (sequence));
}
