#include "exchange/perfetto/clocks.h"

#include "format/bytes.h"

#define MAX_CLOCKS 256
#define MAX_PAIRS 8192
#define MAX_LOOSE 64

typedef struct
{
  gint64 own_ns;
  gint64 target_ns;
} Pair;

typedef struct
{
  guint clock;
  gint64 time_ns;
} Reading;

typedef struct
{
  guint64 unit_ns;
  GArray *pairs; /* by own time */
} Clock;

struct PfClocks
{
  guint target;
  GHashTable *clocks;
  GPtrArray *loose; /* snapshots, as arrays of Reading, that have no known clock yet */
};

static void
clock_free (gpointer clock)
{
  g_array_unref (((Clock *) clock)->pairs);
  g_free (clock);
}

PfClocks *
plb_pf_clocks_new (guint target)
{
  PfClocks *self = g_new (PfClocks, 1);

  *self = (PfClocks){ target, g_hash_table_new_full (NULL, NULL, NULL, clock_free),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  return self;
}

void
plb_pf_clocks_free (PfClocks *self)
{
  g_hash_table_unref (self->clocks);
  g_ptr_array_unref (self->loose);
  g_free (self);
}

void
plb_pf_clocks_propose (PfClocks *self, guint target)
{
  if (self->target == 0)
    self->target = target;
}

guint
plb_pf_clocks_get_target (PfClocks *self)
{
  return self->target;
}

static Clock *
find_clock (PfClocks *self, guint id)
{
  return g_hash_table_lookup (self->clocks, GUINT_TO_POINTER (id));
}

gboolean
plb_pf_clocks_know (PfClocks *self, guint id)
{
  const Clock *clock = id != self->target ? find_clock (self, id) : NULL;

  return id == self->target || (clock != NULL && clock->pairs->len > 0);
}

static guint
count_pairs_until (const GArray *pairs, gint64 own_ns)
{
  guint low = 0;

  for (guint high = pairs->len; low < high;)
    if (g_array_index (pairs, Pair, (low + high) / 2).own_ns <= own_ns)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low;
}

static gint64
convert_ns (PfClocks *self, guint id, gint64 own_ns)
{
  const Clock *clock = id != self->target ? find_clock (self, id) : NULL;

  if (clock == NULL || clock->pairs->len == 0)
    return own_ns;

  guint next = MAX (count_pairs_until (clock->pairs, own_ns), 1);
  const Pair *pair = &g_array_index (clock->pairs, Pair, next - 1);
  gint64 time_ns = plb_wrapping_add (pair->target_ns, plb_wrapping_sub (own_ns, pair->own_ns));

  /* The target may have stood still before the next snapshot, in a suspend. Events keep their order. */
  if (next < clock->pairs->len && pair[1].target_ns >= pair->target_ns)
    return MIN (time_ns, pair[1].target_ns);
  return time_ns;
}

gint64
plb_pf_clocks_convert (PfClocks *self, guint id, gint64 time)
{
  const Clock *clock = id > PF_BOOTTIME ? find_clock (self, id) : NULL;

  return convert_ns (self, id, clock != NULL ? plb_pf_scale ((guint64) time, clock->unit_ns) : time);
}

static void
add_pair (Clock *clock, Pair pair)
{
  guint next = count_pairs_until (clock->pairs, pair.own_ns);
  const Pair *last = next > 0 ? &g_array_index (clock->pairs, Pair, next - 1) : NULL;

  if (last != NULL
      && plb_wrapping_sub (pair.own_ns, last->own_ns) == plb_wrapping_sub (pair.target_ns, last->target_ns))
    return;
  g_array_insert_val (clock->pairs, next, pair);
  if (clock->pairs->len > MAX_PAIRS)
    g_array_remove_range (clock->pairs, 0, MAX_PAIRS / 2);
}

/* Returns: FALSE if none of its clocks is known */
static gboolean
tie (PfClocks *self, const GArray *snapshot)
{
  const Reading *readings = (const Reading *) snapshot->data;
  const Reading *known = NULL;

  for (guint i = 0; i < snapshot->len; i++)
    if (readings[i].clock == self->target || (known == NULL && plb_pf_clocks_know (self, readings[i].clock)))
      known = &readings[i];
  if (known == NULL)
    return FALSE;

  gint64 target_ns = convert_ns (self, known->clock, known->time_ns);
  for (guint i = 0; i < snapshot->len; i++)
    if (readings[i].clock != known->clock)
      add_pair (find_clock (self, readings[i].clock), (Pair){ readings[i].time_ns, target_ns });
  return TRUE;
}

static GArray *
read_snapshot (PfClocks *self, const Pf__ClockSnapshot *snapshot)
{
  GArray *readings = g_array_new (FALSE, FALSE, sizeof (Reading));

  for (gsize i = 0; i < MIN (snapshot->n_clocks, MAX_CLOCKS); i++)
    {
      const Pf__Clock *given = snapshot->clocks[i];
      Clock *clock = find_clock (self, given->id);
      Reading reading = { given->id, plb_pf_scale (given->timestamp, given->unit_ns) };

      if (given->id == 0 || plb_pf_is_sequence_clock (given->id)
          || (clock == NULL && given->id > PF_BOOTTIME && g_hash_table_size (self->clocks) >= MAX_CLOCKS))
        continue;
      if (clock == NULL)
        {
          clock = g_new (Clock, 1);
          *clock = (Clock){ given->unit_ns, g_array_new (FALSE, FALSE, sizeof (Pair)) };
          g_hash_table_insert (self->clocks, GUINT_TO_POINTER (given->id), clock);
        }
      g_array_append_val (readings, reading);
    }
  return readings;
}

void
plb_pf_clocks_add (PfClocks *self, const Pf__ClockSnapshot *snapshot)
{
  g_autoptr (GArray) readings = read_snapshot (self, snapshot);

  if (!plb_pf_is_sequence_clock (snapshot->primary))
    plb_pf_clocks_propose (self, snapshot->primary);
  if (find_clock (self, PF_BOOTTIME) != NULL)
    plb_pf_clocks_propose (self, PF_BOOTTIME);
  if (readings->len > 0)
    plb_pf_clocks_propose (self, g_array_index (readings, Reading, 0).clock);

  if (!tie (self, readings))
    {
      if (readings->len > 1 && self->loose->len < MAX_LOOSE)
        g_ptr_array_add (self->loose, g_steal_pointer (&readings));
      return;
    }
  for (guint i = 0; i < self->loose->len;)
    if (tie (self, self->loose->pdata[i++]))
      {
        g_ptr_array_remove_index (self->loose, i - 1);
        i = 0;
      }
}
