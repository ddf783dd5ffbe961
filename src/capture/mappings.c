#include "capture/mappings.h"

#include "capture/keys.h"

typedef struct
{
  PlbMapping mapping;
  guint arrival;
  guint64 reach; /* the highest last address of this and all before it */
} Entry;

typedef struct
{
  guint64 process;
  GArray *entries; /* by address, when sorted */
  gboolean is_sorted;
} Space;

struct PlbMappings
{
  GHashTable *spaces;
};

static void
space_free (gpointer data)
{
  g_array_unref (((Space *) data)->entries);
  g_free (data);
}

PlbMappings *
plb_mappings_new (void)
{
  PlbMappings *self = g_new0 (PlbMappings, 1);

  self->spaces = g_hash_table_new_full (plb_hash_key, g_int64_equal, space_free, NULL);
  return self;
}

void
plb_mappings_free (PlbMappings *self)
{
  g_hash_table_unref (self->spaces);
  g_free (self);
}

void
plb_mappings_add (PlbMappings *self, guint64 process, const PlbMapping *mapping)
{
  Space *space = g_hash_table_lookup (self->spaces, &process);

  if (mapping->length == 0)
    return;
  if (space == NULL)
    {
      space = g_new (Space, 1);
      *space = (Space){ process, g_array_new (FALSE, FALSE, sizeof (Entry)) };
      g_hash_table_add (self->spaces, space);
    }

  Entry entry = { *mapping, space->entries->len };
  entry.mapping.length = MIN (mapping->length - 1, G_MAXUINT64 - mapping->address) + 1;
  g_array_append_val (space->entries, entry);
  space->is_sorted = FALSE;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const Entry *) a)->mapping.address, ((const Entry *) b)->mapping.address);
}

static void
sort_space (Space *space)
{
  guint64 reach = 0;

  g_array_sort (space->entries, compare_entries);
  for (guint i = 0; i < space->entries->len; i++)
    {
      Entry *entry = &g_array_index (space->entries, Entry, i);

      entry->reach = reach = MAX (reach, entry->mapping.address + (entry->mapping.length - 1));
    }
  space->is_sorted = TRUE;
}

static void
narrow (PlbRange *span, gint64 time_ns, gint64 change_ns)
{
  if (change_ns <= time_ns)
    span->start_ns = MAX (span->start_ns, change_ns);
  else
    span->end_ns = MIN (span->end_ns, change_ns);
}

/* A mapping replaces those it covers. Of two records of one mapping, the later knows its end. */
static gboolean
is_newer (const Entry *entry, const Entry *other)
{
  if (entry->mapping.life.start_ns != other->mapping.life.start_ns)
    return entry->mapping.life.start_ns > other->mapping.life.start_ns;
  return entry->arrival > other->arrival;
}

static const PlbMapping *
find (Space *space, gint64 time_ns, guint64 address, PlbRange *span)
{
  if (space == NULL)
    return NULL;
  if (!space->is_sorted)
    sort_space (space);

  const Entry *entries = (const Entry *) space->entries->data;
  const Entry *best = NULL;
  guint end = 0;

  for (guint high = space->entries->len; end < high;)
    {
      guint middle = end + (high - end) / 2;

      if (entries[middle].mapping.address <= address)
        end = middle + 1;
      else
        high = middle;
    }

  for (; end > 0 && entries[end - 1].reach >= address; end--)
    {
      const Entry *entry = &entries[end - 1];

      if (address - entry->mapping.address >= entry->mapping.length)
        continue;
      narrow (span, time_ns, entry->mapping.life.start_ns);
      narrow (span, time_ns, entry->mapping.life.end_ns);
      if (entry->mapping.life.start_ns <= time_ns && (best == NULL || is_newer (entry, best)))
        best = entry;
    }
  return best != NULL && time_ns < best->mapping.life.end_ns ? &best->mapping : NULL;
}

PlbFrame
plb_mappings_resolve (PlbMappings *self, guint64 process, gint64 time_ns, guint64 address, PlbRange *out_span)
{
  guint64 everyone = process >> 32 << 32;

  *out_span = (PlbRange){ G_MININT64, G_MAXINT64 };
  if (address >= PLB_FRAME_FIRST_MARK)
    return (PlbFrame){ NULL, address };

  const PlbMapping *mapping = find (g_hash_table_lookup (self->spaces, &process), time_ns, address, out_span);
  if (mapping == NULL)
    mapping = find (g_hash_table_lookup (self->spaces, &everyone), time_ns, address, out_span);
  if (mapping == NULL)
    return (PlbFrame){ NULL, address };
  return (PlbFrame){ mapping->start.image, mapping->start.offset + (address - mapping->address) };
}
