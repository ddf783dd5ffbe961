/* The symbols that simpleperf stores for each file that was sampled. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"
#include "exchange/perf/simpleperf.pb-c.h"
#include "exchange/perfetto/wire.h"
#include "symbols/demangle.h"

#define MAX_SYMBOLS (1u << 22)
#define MAX_LISTINGS (1u << 19)
/* Android's linker has it before each of its symbols. */
#define LINKER_PREFIX "__dl_"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PfArena, plb_pf_arena_clear)

void
plb_perf_listing_free (gpointer listing)
{
  g_array_unref (((PlbPerfListing *) listing)->symbols);
  g_free (listing);
}

static PlbPerfListing *
listing_new (guint type, guint64 first_address)
{
  PlbPerfListing listing
      = { type, first_address, PLB_PERF_NO_OFFSET, g_array_new (FALSE, FALSE, sizeof (PlbPerfSymbol)) };

  return g_memdup2 (&listing, sizeof listing);
}

static void
add_symbol (PlbPerf *self, PlbPerfListing *listing, guint64 address, guint32 size, const char *name)
{
  if (self->n_symbols++ >= MAX_SYMBOLS)
    plb_builder_skip (self->builder, _ ("names of code past the limit of 4,194,304"), 1);
  else if (name != NULL && *(name = plb_perf_keep (self, name)) != '\0')
    g_array_append_vals (listing->symbols,
                         &(PlbPerfSymbol){ { address, address + MIN (size, G_MAXUINT64 - address) }, name },
                         1);
}

/* Takes @listing. */
static void
add_listing (PlbPerf *self, const char *path, PlbPerfListing *listing)
{
  if (listing->type == PLB_LISTING_KERNEL)
    path = PLB_PERF_KERNEL_PATH;
  if (g_hash_table_size (self->listings) >= MAX_LISTINGS || g_hash_table_contains (self->listings, path)
      || *(path = plb_perf_keep (self, path)) == '\0')
    {
      plb_builder_skip (self->builder, _ ("repeated or excess lists of symbols"), listing->symbols->len > 0);
      plb_perf_listing_free (listing);
      return;
    }
  plb_spans_sort (listing->symbols);
  g_hash_table_insert (self->listings, (char *) path, listing);
}

static gboolean
take_first_form (PlbPerf *self, PlbCursor in)
{
  const char *path = plb_take_text (&in);
  guint type = plb_take_u32 (&in);
  PlbPerfListing *listing = listing_new (type, plb_take_u64 (&in));

  for (guint32 count = plb_take_u32 (&in); count > 0 && !in.failed; count--)
    {
      guint64 address = plb_take_u64 (&in);
      guint32 size = plb_take_u32 (&in);

      add_symbol (self, listing, address, size, plb_take_text (&in));
    }
  if ((type == PLB_LISTING_ELF || type == PLB_LISTING_MODULE) && in.left >= 8)
    listing->first_offset = plb_take_u64 (&in);
  add_listing (self, path, listing);
  return !in.failed;
}

static gboolean
take_second_form (PlbPerf *self, PlbCursor in)
{
  g_auto (PfArena) arena = { 0 };
  const Plb__Simpleperf__Listing *given
      = plb_pf_arena_unpack (&arena, &plb__simpleperf__listing__descriptor, in);

  if (given == NULL || given->path == NULL)
    return FALSE;

  PlbPerfListing *listing = listing_new (given->type, given->first_address);

  for (gsize i = 0; i < given->n_symbols; i++)
    add_symbol (self, listing, given->symbols[i]->address, given->symbols[i]->size, given->symbols[i]->name);
  if (given->elf != NULL || given->module != NULL)
    listing->first_offset = (given->elf != NULL ? given->elf : given->module)->offset;
  add_listing (self, given->path, listing);
  return TRUE;
}

gboolean
plb_perf_read_listings (PlbPerf *self, PlbPerfFeature feature, guint64 offset, guint64 size)
{
  for (guint64 end = offset + size; offset < end && plb_builder_check (self->builder, NULL);
       offset += 4 + size)
    {
      guint8 head[4];

      if (!plb_perf_read_into (self, head, sizeof head, offset))
        return FALSE;
      size = plb_load_le (head, sizeof head);

      g_autoptr (GBytes) entry = 4 + size <= end - offset ? plb_perf_read (self, offset + 4, size) : NULL;
      PlbCursor in = plb_cursor_over_bytes (entry);

      if (in.left == 0
          || !(feature == PLB_FEATURE_FILES ? take_first_form (self, in) : take_second_form (self, in)))
        return FALSE;
    }
  return TRUE;
}

PlbPerfSymbol *
plb_perf_find_symbol (PlbPerf *self, PlbPerfListing *listing, guint64 address)
{
  PlbPerfSymbol *symbol = listing != NULL ? plb_spans_find (listing->symbols, address) : NULL;

  if (symbol != NULL && symbol->title == NULL)
    {
      gsize skip = g_str_has_prefix (symbol->name, LINKER_PREFIX) ? strlen (LINKER_PREFIX) : 0;
      g_autofree char *title = plb_demangle (symbol->name + skip);

      symbol->title = plb_perf_keep (self, title);
    }
  return symbol;
}
