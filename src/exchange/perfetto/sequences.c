/* What the packets of one writer share: defaults, interned data and clocks. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/perfetto/reader-private.h"

#define MAX_DEFAULTS_SIZE 4096
#define MAX_SEQUENCE_CLOCKS 16
/* What a hash table and malloc() add to an entry. */
#define ENTRY_OVERHEAD 32

#define TEXT_KINDS                                                                                           \
  (1u << PF_CATEGORIES | 1u << PF_EVENT_NAMES | 1u << PF_ANNOTATION_NAMES | 1u << PF_FUNCTIONS               \
   | 1u << PF_BUILD_IDS | 1u << PF_MAPPING_PATHS | 1u << PF_SOURCE_PATHS | 1u << PF_LOG_BODIES               \
   | 1u << PF_ANNOTATION_TEXTS)
#define MESSAGE_KINDS (1u << PF_LOCATIONS | 1u << PF_FRAMES | 1u << PF_CALLSTACKS | 1u << PF_MAPPINGS)

static void
drop_defaults (PfSequence *sequence)
{
  if (sequence->defaults != NULL)
    pf__defaults__free_unpacked (g_steal_pointer (&sequence->defaults), NULL);
}

static void
drop_state (PfSequence *sequence)
{
  g_clear_pointer (&sequence->interned, g_hash_table_unref);
  g_clear_pointer (&sequence->totals, g_hash_table_unref);
  drop_defaults (sequence);
  sequence->size = 0;
}

void
plb_pf_sequence_free (gpointer data)
{
  PfSequence *sequence = data;

  drop_state (sequence);
  g_clear_pointer (&sequence->clocks, g_array_unref);
  g_clear_pointer (&sequence->cores, g_hash_table_unref);
  g_free (sequence);
}

static void
forget_unused (PlbPerfettoReader *self, guint64 since)
{
  GHashTableIter iter;
  PfSequence *sequence;

  g_hash_table_iter_init (&iter, self->sequences);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &sequence))
    if (sequence->used_at < since)
      {
        self->state_size -= sequence->size;
        g_hash_table_iter_remove (&iter);
      }
}

/* A thread that ends takes its sequence along, so those that have long been silent go first. */
static PfSequence *
add_sequence (PlbPerfettoReader *self, guint32 id)
{
  PfSequence *sequence = g_new0 (PfSequence, 1);

  if (g_hash_table_size (self->sequences) >= self->max_sequences)
    {
      forget_unused (self, self->n_sequences_made - self->max_sequences / 2);
      if (g_hash_table_size (self->sequences) > self->max_sequences / 4 * 3)
        forget_unused (self, G_MAXUINT64);
    }
  self->n_sequences_made++;
  sequence->id = id;
  g_hash_table_insert (self->sequences, GUINT_TO_POINTER (id), sequence);
  return sequence;
}

PfSequence *
plb_pf_get_sequence (PlbPerfettoReader *self, guint32 id)
{
  if (self->sequence == NULL || self->sequence->id != id)
    self->sequence = g_hash_table_lookup (self->sequences, GUINT_TO_POINTER (id));
  if (self->sequence == NULL)
    self->sequence = add_sequence (self, id);
  self->sequence->used_at = self->n_sequences_made;
  return self->sequence;
}

gboolean
plb_pf_charge (PlbPerfettoReader *self, PfSequence *sequence, gsize size)
{
  if (self->state_size + size > self->max_state_size)
    {
      plb_builder_skip (self->builder, _ ("interned names and stacks past the limit of 128 MB"), 1);
      return FALSE;
    }
  self->state_size += size + ENTRY_OVERHEAD;
  sequence->size += size + ENTRY_OVERHEAD;
  return TRUE;
}

static guint
hash_interned (gconstpointer key)
{
  return plb_hash_key (key) * 31 + ((const PfInterned *) key)->kind;
}

static gboolean
interned_equal (gconstpointer a, gconstpointer b)
{
  const PfInterned *first = a;
  const PfInterned *second = b;

  return first->iid == second->iid && first->kind == second->kind;
}

static void
interned_free (gpointer entry)
{
  g_free (((PfInterned *) entry)->stack);
  g_free (entry);
}

PfInterned *
plb_pf_find_interned (const PfSequence *sequence, PfInternedKind kind, guint64 iid)
{
  return sequence->interned != NULL ? g_hash_table_lookup (sequence->interned, &(PfInterned){ iid, kind })
                                    : NULL;
}

const char *
plb_pf_find_text (const PfSequence *sequence, PfInternedKind kind, guint64 iid)
{
  const PfInterned *entry = plb_pf_find_interned (sequence, kind, iid);

  return entry != NULL ? entry->data : NULL;
}

static void
intern (PlbPerfettoReader *self, PfSequence *sequence, PfInternedKind kind, PlbCursor in)
{
  gboolean is_text = (TEXT_KINDS >> kind & 1) != 0;
  PlbCursor kept = is_text ? plb_cursor_over ("", 0) : in;
  guint64 iid = 0;

  for (PfField field; plb_pf_next_field (&in, &field);)
    if (field.number == 1)
      iid = field.value;
    else if (field.number == 2 && is_text && field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
      kept = field.bytes;

  const PfInterned *old = plb_pf_find_interned (sequence, kind, iid);
  if (in.failed || (old != NULL && old->size == kept.left && memcmp (old->data, kept.at, kept.left) == 0)
      || !plb_pf_charge (self, sequence, sizeof (PfInterned) + kept.left))
    return;

  PfInterned *entry = g_malloc (sizeof (PfInterned) + kept.left + 1);
  *entry = (PfInterned){ iid, kind, .size = kept.left };
  memcpy (entry->data, kept.at, kept.left);
  entry->data[kept.left] = '\0';
  if (sequence->interned == NULL)
    sequence->interned = g_hash_table_new_full (hash_interned, interned_equal, interned_free, NULL);
  g_hash_table_add (sequence->interned, entry);
}

static void
take_defaults (PlbPerfettoReader *self, PfSequence *sequence, PlbCursor bytes)
{
  gsize used = self->arena.used;
  gboolean had_defaults = sequence->defaults != NULL;

  drop_defaults (sequence);
  /* The first copy tells what keeping one costs. */
  if (bytes.left <= MAX_DEFAULTS_SIZE && PF_UNPACK (self, defaults, bytes) != NULL
      && ((had_defaults && self->arena.used - used < MAX_DEFAULTS_SIZE)
          || plb_pf_charge (self, sequence, self->arena.used - used)))
    sequence->defaults = pf__defaults__unpack (NULL, bytes.left, bytes.at);
}

static void
take_loss (PlbPerfettoReader *self, PfSequence *sequence)
{
  sequence->has_loss = TRUE;
  plb_builder_warn (
      self->builder, "import-packets-lost",
      _ ("The tracer dropped some packets, so events are missing, and slices near them may be too long."),
      _ ("Record with a larger buffer, or fewer data sources."));
}

gboolean
plb_pf_apply_to_sequence (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet)
{
  gboolean clears = (packet->flags & PF_CLEARS_STATE) != 0;
  /* A sequence's first packet always says that it follows a loss. */
  gboolean is_broken = sequence->has_packets && (packet->follows_loss || packet->damage != sequence->damage);
  PlbCursor in = packet->interned;

  if (is_broken && packet->follows_loss)
    take_loss (self, sequence);
  if (clears || is_broken)
    {
      self->state_size -= sequence->size;
      drop_state (sequence);
      sequence->is_valid = clears;
    }
  sequence->has_packets = TRUE;
  sequence->damage = packet->damage;

  if (packet->defaults.at != NULL)
    take_defaults (self, sequence, packet->defaults);
  for (PfField field; plb_pf_next_field (&in, &field);)
    if (field.number < 32 && ((TEXT_KINDS | MESSAGE_KINDS) >> field.number & 1) != 0
        && field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
      intern (self, sequence, (PfInternedKind) field.number, field.bytes);
  return clears || is_broken;
}

PfSequenceClock *
plb_pf_find_sequence_clock (const PfSequence *sequence, guint id)
{
  for (guint i = 0; sequence->clocks != NULL && i < sequence->clocks->len; i++)
    if (g_array_index (sequence->clocks, PfSequenceClock, i).id == id)
      return &g_array_index (sequence->clocks, PfSequenceClock, i);
  return NULL;
}

/* Returns: the clock that the snapshot's others can be measured against, or 0 */
static guint
find_anchor (PlbPerfettoReader *self, const PfSequence *sequence, const Pf__ClockSnapshot *snapshot,
             gint64 *out_ns)
{
  guint anchor = 0;

  for (gsize i = 0;
       i < snapshot->n_clocks && (anchor == 0 || anchor != plb_pf_clocks_get_target (self->clocks)); i++)
    {
      const Pf__Clock *clock = snapshot->clocks[i];

      if (!plb_pf_is_sequence_clock (clock->id)
          && (anchor == 0 || clock->id == plb_pf_clocks_get_target (self->clocks)))
        {
          anchor = clock->id;
          *out_ns = plb_pf_scale (clock->timestamp, clock->unit_ns);
        }
    }
  for (gsize i = 0; i < snapshot->n_clocks && anchor == 0; i++)
    {
      const PfSequenceClock *known = plb_pf_find_sequence_clock (sequence, snapshot->clocks[i]->id);

      if (known != NULL)
        {
          anchor = known->anchor;
          *out_ns = plb_wrapping_add (plb_pf_scale (snapshot->clocks[i]->timestamp, known->unit_ns),
                                      known->offset_ns);
        }
    }
  return anchor;
}

/* Ahead of its turn, a snapshot tells nothing of an incremental clock, and must not move a known one. */
void
plb_pf_add_sequence_clocks (PlbPerfettoReader *self, PfSequence *sequence, const Pf__ClockSnapshot *snapshot,
                            gboolean is_early)
{
  gint64 anchor_ns = 0;
  guint anchor = find_anchor (self, sequence, snapshot, &anchor_ns);

  for (gsize i = 0; i < snapshot->n_clocks && anchor != 0; i++)
    {
      const Pf__Clock *given = snapshot->clocks[i];
      PfSequenceClock *known = plb_pf_find_sequence_clock (sequence, given->id);
      PfSequenceClock clock = { given->id,
                                anchor,
                                plb_wrapping_sub (anchor_ns, plb_pf_scale (given->timestamp, given->unit_ns)),
                                given->unit_ns,
                                given->is_incremental,
                                given->timestamp };

      if (!plb_pf_is_sequence_clock (given->id) || (is_early && (known != NULL || given->is_incremental)))
        continue;
      if (sequence->clocks == NULL)
        sequence->clocks = g_array_new (FALSE, FALSE, sizeof clock);
      if (known != NULL)
        *known = clock;
      else if (sequence->clocks->len < MAX_SEQUENCE_CLOCKS)
        g_array_append_val (sequence->clocks, clock);
    }
}
