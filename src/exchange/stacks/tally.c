#include "config.h"

#include "exchange/stacks/tally.h"

#include <glib/gi18n.h>

/* What the allocator, the table and the array take for an entry. */
#define ENTRY_OVERHEAD 64
#define SAMPLES_PER_REPORT 32768

gsize plb_tally_batch_size = 96u << 20;

typedef struct
{
  const PlbExport *export;
  const PlbTallier *tallier;
  gpointer user_data;
  GError **error;
  PlbRange span;
  GHashTable *table;
  GPtrArray *entries;
  gsize size;
  GArray *scratch; /* guint64, for an entry's alignment */
  guint64 n_samples;
} Tally;

static guint
hash_entry (gconstpointer entry)
{
  return ((const PlbTallyEntry *) entry)->hash;
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  const PlbTallyEntry *first = a;
  const PlbTallyEntry *second = b;

  return first->length == second->length
         && memcmp (first->key, second->key, first->length * sizeof *first->key) == 0;
}

static gboolean
hand_over (Tally *self)
{
  gboolean ok = self->tallier->take_batch (self->entries, self->user_data, self->error);

  g_hash_table_remove_all (self->table);
  g_ptr_array_set_size (self->entries, 0);
  self->size = 0;
  return ok;
}

static gboolean
take_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Tally *self = user_data;
  guint room = (sample->n_frames + 4) / 2 + 1 + sizeof (PlbTallyEntry) / sizeof (guint64);
  PlbTallyEntry *wanted
      = (PlbTallyEntry *) g_array_set_size (self->scratch, MAX (room, self->scratch->len))->data;
  guint64 hash = 0;

  wanted->cost = (PlbCost){ 0 };
  wanted->length = self->tallier->make_key (sample, wanted->key, self->user_data);
  for (guint i = 0; i < wanted->length; i++)
    hash = (hash + wanted->key[i] + 1) * 0x9e3779b97f4a7c15u;
  wanted->hash = (guint) (hash >> 32);

  PlbTallyEntry *entry = g_hash_table_lookup (self->table, wanted);
  if (entry == NULL)
    {
      gsize size = sizeof *entry + wanted->length * sizeof *entry->key;

      entry = g_memdup2 (wanted, size);
      g_hash_table_add (self->table, entry);
      g_ptr_array_add (self->entries, entry);
      self->size += size + ENTRY_OVERHEAD;
    }
  entry->cost.samples++;
  entry->cost.weight += sample->weight;

  if (++self->n_samples % SAMPLES_PER_REPORT == 0 && self->export->progress != NULL)
    self->export->progress (CLAMP ((double) (sample->time_ns - self->span.start_ns)
                                       / (double) MAX (self->span.end_ns - self->span.start_ns, 1),
                                   0, 1),
                            self->export->user_data);
  return self->size < plb_tally_batch_size || hand_over (self);
}

gboolean
plb_tally_refuse_nothing (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       _ ("There are no stack samples to export in this range. Widen it."));
  return FALSE;
}

gboolean
plb_tally (const PlbExport *export, const PlbTallier *tallier, gpointer user_data, GError **error)
{
  g_autoptr (GHashTable) table = g_hash_table_new (hash_entry, entries_equal);
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) scratch = g_array_new (FALSE, FALSE, sizeof (guint64));
  PlbRange span = { MAX (export->range.start_ns, 0),
                    MIN (export->range.end_ns, plb_capture_get_info (export->capture).duration_ns) };
  Tally self = { export, tallier, user_data, error, span, table, entries, .scratch = scratch };

  return plb_walk_samples (export->capture, export->range, export->thread, take_sample, &self,
                           export->cancellable, error)
         && (self.n_samples > 0 || plb_tally_refuse_nothing (error)) && hand_over (&self);
}
