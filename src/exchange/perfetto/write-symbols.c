/* A frame names only the function that holds it. Those inlined there follow at the end, as a symbolizer's. */
#include "exchange/perfetto/writer-private.h"

#define ADDRESSES_PER_PACKET 256

typedef struct
{
  const PlbImage *image;
  PlbSymbolTable *table;
  GArray *inlined; /* guint64: offsets, some more than once */
} Image;

struct PfSymbols
{
  PlbCapture *capture;
  GPtrArray *images;
  GHashTable *by_image;
};

static void
image_free (gpointer data)
{
  Image *image = data;

  plb_symbol_table_free (image->table);
  g_array_unref (image->inlined);
  g_free (image);
}

PfSymbols *
plb_pf_symbols_new (PlbCapture *capture)
{
  PfSymbols *self = g_new (PfSymbols, 1);

  *self = (PfSymbols){ capture, g_ptr_array_new_with_free_func (image_free), g_hash_table_new (NULL, NULL) };
  return self;
}

void
plb_pf_symbols_free (PfSymbols *self)
{
  g_hash_table_unref (self->by_image);
  g_ptr_array_unref (self->images);
  g_free (self);
}

gboolean
plb_pf_symbols_find (PfSymbols *self, PlbFrame frame, PlbSymbol *out_symbol)
{
  Image *image = g_hash_table_lookup (self->by_image, frame.image);

  if (frame.image == NULL)
    return FALSE;
  if (image == NULL)
    {
      image = g_new (Image, 1);
      *image = (Image){ frame.image, plb_capture_read_symbols (self->capture, frame.image),
                        g_array_new (FALSE, FALSE, sizeof (guint64)) };
      g_ptr_array_add (self->images, image);
      g_hash_table_insert (self->by_image, (PlbImage *) frame.image, image);
    }
  if (!plb_symbol_table_find (image->table, frame.offset, out_symbol) || out_symbol->n_frames == 0)
    return FALSE;
  if (out_symbol->n_frames > 1)
    g_array_append_val (image->inlined, frame.offset);
  return TRUE;
}

gboolean
plb_pf_parse_build_id (PfArena *arena, const char *build_id, ProtobufCBinaryData *out_bytes)
{
  gsize length = strlen (build_id);

  *out_bytes = (ProtobufCBinaryData){ 0 };
  if (length % 2 != 0 || strspn (build_id, "0123456789abcdef") != length)
    return FALSE;
  *out_bytes = (ProtobufCBinaryData){ length / 2, plb_pf_arena_alloc (arena, length / 2) };
  for (gsize i = 0; i < length / 2; i++)
    out_bytes->data[i]
        = (guint8) (g_ascii_xdigit_value (build_id[2 * i]) * 16 + g_ascii_xdigit_value (build_id[2 * i + 1]));
  return TRUE;
}

static Pf__AddressSymbols *
describe_address (PfArena *arena, const Image *image, guint64 offset)
{
  Pf__AddressSymbols *address = plb_pf_arena_alloc (arena, sizeof *address);
  PlbSymbol symbol = { 0 };

  plb_symbol_table_find (image->table, offset, &symbol);
  pf__address_symbols__init (address);
  PF_SET (*address, address, offset);
  address->n_lines = symbol.n_frames;
  address->lines = plb_pf_arena_alloc (arena, symbol.n_frames * sizeof (Pf__Line *));
  for (guint i = 0; i < symbol.n_frames; i++)
    {
      Pf__Line *line = address->lines[i] = plb_pf_arena_alloc (arena, sizeof *line);

      pf__line__init (line);
      line->function = (char *) symbol.frames[i].function;
      line->file = (char *) symbol.frames[i].file;
      PF_SET (*line, line, symbol.frames[i].line);
    }
  return address;
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

static void
write_image (PfWriter *self, const Image *image)
{
  const guint64 *offsets = (const guint64 *) image->inlined->data;
  const char *path = image->image->path;

  g_array_sort (image->inlined, compare_offsets);
  for (guint next = 0; next < image->inlined->len;)
    {
      Pf__AddressSymbols *addresses[ADDRESSES_PER_PACKET];
      Pf__ModuleSymbols module = PF__MODULE_SYMBOLS__INIT;
      Pf__Packet packet = PF__PACKET__INIT;

      for (; next < image->inlined->len && module.n_symbols < ADDRESSES_PER_PACKET; next++)
        if (next == 0 || offsets[next] != offsets[next - 1])
          addresses[module.n_symbols++] = describe_address (&self->arena, image, offsets[next]);
      module.symbols = addresses;
      /* Perfetto begins every mapping's name with a slash. */
      module.path = plb_pf_arena_printf (&self->arena, "/%s", path + (*path == '/'));
      module.has_build_id = plb_pf_parse_build_id (&self->arena, image->image->build_id, &module.build_id);
      packet.module_symbols = &module;
      plb_pf_send (self, &packet);
    }
}

void
plb_pf_write_symbols (PfWriter *self)
{
  for (guint i = 0; i < self->symbols->images->len && self->error == NULL; i++)
    write_image (self, self->symbols->images->pdata[i]);
}
