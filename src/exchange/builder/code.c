/* A builder's images, frames and symbols. Stacks hold addresses, so each 4 GiB of an image that is mentioned
 * gets a window of addresses that no machine uses, mapped for every process. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "capture/symbol-table.h"
#include "exchange/builder/builder-private.h"

#define FIRST_WINDOW (G_GUINT64_CONSTANT (0x40) << 56)
#define MAX_WINDOWS (1u << 18)
#define MAX_SYMBOLS (1u << 22)
#define MAX_INLINED 256

typedef struct
{
  PlbImage image;
  guint32 id;
  /* The window that it used last. */
  guint32 high;
  guint64 address;
  GPtrArray *symbols; /* Symbol */
  gboolean has_lines;
  const char *origin; /* nullable */
} Image;

typedef struct
{
  guint64 key; /* the image's id, and the high half of the offsets */
  guint64 address;
} Window;

typedef struct
{
  guint64 frame;
  PlbSymbol symbol;
  PlbSourceFrame sources[];
} Symbol;

struct PlbBuilderCode
{
  GPtrArray *images;
  GHashTable *images_by_name;
  GPtrArray *windows;
  GHashTable *windows_by_key;
  guint n_written_windows;
  GHashTable *symbols;         /* by frame */
  GHashTable *symbols_by_name; /* of named frames */
};

/* Kept text is interned, so pointers can be compared. */
static guint
hash_image (gconstpointer key)
{
  return g_direct_hash (((const PlbImage *) key)->path) * 31
         + g_direct_hash (((const PlbImage *) key)->build_id);
}

static gboolean
images_equal (gconstpointer a, gconstpointer b)
{
  const PlbImage *first = a;
  const PlbImage *second = b;

  return first->path == second->path && first->build_id == second->build_id;
}

static guint
hash_name (gconstpointer key)
{
  const Symbol *symbol = key;
  const PlbSourceFrame *source = symbol->symbol.frames;

  return g_str_hash (source->function) + source->line * 0x9e3779b1u + (guint) (symbol->frame >> 32);
}

static gboolean
names_equal (gconstpointer a, gconstpointer b)
{
  const PlbSourceFrame *first = ((const Symbol *) a)->symbol.frames;
  const PlbSourceFrame *second = ((const Symbol *) b)->symbol.frames;

  return ((const Symbol *) a)->frame >> 32 == ((const Symbol *) b)->frame >> 32 && first->line == second->line
         && strncmp (first->function, second->function, PLB_BUILDER_MAX_TEXT) == 0
         && strncmp (first->file, second->file, PLB_BUILDER_MAX_TEXT) == 0;
}

static void
image_free (gpointer image)
{
  g_ptr_array_unref (((Image *) image)->symbols);
  g_free (image);
}

PlbBuilderCode *
plb_builder_code_new (void)
{
  PlbBuilderCode *self = g_new0 (PlbBuilderCode, 1);

  self->images = g_ptr_array_new_with_free_func (image_free);
  self->images_by_name = g_hash_table_new (hash_image, images_equal);
  self->windows = g_ptr_array_new_with_free_func (g_free);
  self->windows_by_key = g_hash_table_new (plb_hash_key, g_int64_equal);
  self->symbols = g_hash_table_new (plb_hash_key, g_int64_equal);
  self->symbols_by_name = g_hash_table_new (hash_name, names_equal);
  return self;
}

void
plb_builder_code_free (PlbBuilderCode *self)
{
  g_hash_table_unref (self->symbols_by_name);
  g_hash_table_unref (self->symbols);
  g_hash_table_unref (self->windows_by_key);
  g_ptr_array_unref (self->windows);
  g_hash_table_unref (self->images_by_name);
  g_ptr_array_unref (self->images);
  g_free (self);
}

guint32
plb_builder_get_image (PlbBuilder *self, const char *path, const char *build_id)
{
  PlbImage wanted = { plb_builder_keep (self, path), plb_builder_keep (self, build_id) };
  Image *image = g_hash_table_lookup (self->code->images_by_name, &wanted);

  if (image == NULL && self->code->images->len < MAX_WINDOWS)
    {
      image = g_new (Image, 1);
      *image = (Image){ wanted, self->code->images->len + 1,
                        .symbols = g_ptr_array_new_with_free_func (g_free) };
      g_ptr_array_add (self->code->images, image);
      g_hash_table_add (self->code->images_by_name, image);
    }
  if (image == NULL)
    plb_builder_skip (self, _ ("images past the limit of 262,144"), 1);
  return image != NULL ? image->id : 0;
}

void
plb_builder_set_origin (PlbBuilder *self, guint32 id, const char *origin)
{
  if (id > 0 && id <= self->code->images->len)
    ((Image *) self->code->images->pdata[id - 1])->origin = plb_builder_keep (self, origin);
}

static const Window *
find_window (const PlbBuilderCode *self, guint64 frame)
{
  guint64 index = (frame - FIRST_WINDOW) >> 32;

  return index < self->windows->len ? self->windows->pdata[index] : NULL;
}

static Image *
get_window_image (const PlbBuilderCode *self, const Window *window)
{
  return self->images->pdata[(window->key >> 32) - 1];
}

guint64
plb_builder_get_frame (PlbBuilder *self, guint32 id, guint64 offset)
{
  PlbBuilderCode *code = self->code;

  if (id == 0 || id > code->images->len)
    return (offset - FIRST_WINDOW) >> 32 < MAX_WINDOWS || offset >= PLB_FRAME_FIRST_MARK ? 0 : offset;

  Image *image = code->images->pdata[id - 1];
  if (image->address != 0 && image->high == offset >> 32)
    return image->address | (guint32) offset;

  Window wanted = { (guint64) id << 32 | offset >> 32, FIRST_WINDOW + ((guint64) code->windows->len << 32) };
  Window *window = g_hash_table_lookup (code->windows_by_key, &wanted);

  if (window == NULL && code->windows->len >= MAX_WINDOWS)
    {
      plb_builder_skip (self, _ ("frames that lie too far apart"), 1);
      return 0;
    }
  if (window == NULL)
    {
      window = g_memdup2 (&wanted, sizeof wanted);
      g_ptr_array_add (code->windows, window);
      g_hash_table_add (code->windows_by_key, window);
    }
  image->high = (guint32) (offset >> 32);
  image->address = window->address;
  return image->address | (guint32) offset;
}

gboolean
plb_builder_is_named (PlbBuilder *self, guint64 frame)
{
  return g_hash_table_contains (self->code->symbols, &frame);
}

/* Returns: (transfer none) (nullable) */
static Symbol *
add_symbol (PlbBuilder *self, guint64 frame, const PlbSymbol *given)
{
  const Window *window = find_window (self->code, frame);

  if (window == NULL || plb_builder_is_named (self, frame))
    return NULL;
  if (g_hash_table_size (self->code->symbols) >= MAX_SYMBOLS)
    {
      plb_builder_skip (self, _ ("names of code past the limit of 4,194,304"), 1);
      return NULL;
    }

  Image *image = get_window_image (self->code, window);
  guint count = MIN (given->n_frames, MAX_INLINED);
  Symbol *symbol = g_malloc (sizeof (Symbol) + count * sizeof (PlbSourceFrame));

  *symbol = (Symbol){ frame, *given };
  symbol->symbol.offset = window->key << 32 | (guint32) frame;
  symbol->symbol.frames = symbol->sources;
  symbol->symbol.n_frames = count;
  for (guint i = 0; i < count; i++)
    {
      const PlbSourceFrame *source = &given->frames[given->n_frames - count + i];

      symbol->sources[i] = (PlbSourceFrame){ plb_builder_keep (self, source->function),
                                             plb_builder_keep (self, source->file), source->line };
      image->has_lines |= source->line != 0;
    }
  g_ptr_array_add (image->symbols, symbol);
  g_hash_table_add (self->code->symbols, symbol);
  return symbol;
}

void
plb_builder_name_frame (PlbBuilder *self, guint64 frame, const PlbSymbol *symbol)
{
  add_symbol (self, frame, symbol);
}

guint64
plb_builder_get_named_frame (PlbBuilder *self, const char *path, const PlbSourceFrame *given)
{
  guint32 id = plb_builder_get_image (self, path != NULL && *path != '\0' ? path : PLB_IMAGE_NAMES,
                                      PLB_BUILD_ID_NAMES_ONLY);
  PlbSourceFrame source = { given->function != NULL ? given->function : "",
                            given->file != NULL ? given->file : "", given->line };

  if (id == 0)
    return 0;

  const Image *image = self->code->images->pdata[id - 1];
  Symbol wanted
      = { plb_builder_get_frame (self, id, image->symbols->len + 1), { .frames = &source, .n_frames = 1 } };
  Symbol *symbol = g_hash_table_lookup (self->code->symbols_by_name, &wanted);

  if (symbol == NULL && (symbol = add_symbol (self, wanted.frame, &wanted.symbol)) != NULL)
    g_hash_table_add (self->code->symbols_by_name, symbol);
  return symbol != NULL ? symbol->frame : wanted.frame;
}

void
plb_builder_write_mappings (PlbBuilder *self)
{
  PlbBuilderCode *code = self->code;

  for (; code->n_written_windows < code->windows->len; code->n_written_windows++)
    {
      const Window *window = code->windows->pdata[code->n_written_windows];
      const PlbImage *image = &get_window_image (code, window)->image;
      PlbMappingRecord mapping = { .address = (gint64) window->address,
                                   .length = G_GINT64_CONSTANT (1) << 32,
                                   .file_offset = (gint64) (window->key << 32),
                                   .path = image->path,
                                   .build_id = image->build_id };

      plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_MAPPING, .mapping = mapping });
    }
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE ((*(Symbol *const *) a)->symbol.offset, (*(Symbol *const *) b)->symbol.offset);
}

static void
write_image (PlbBuilder *self, Image *image)
{
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  PlbImageRecord record
      = { image->image.path, image->image.build_id, image->has_lines ? PLB_DETAIL_LINES : PLB_DETAIL_NAMES,
          .origin = image->origin != NULL ? image->origin : _ ("the imported file") };

  g_ptr_array_sort (image->symbols, compare_offsets);
  for (guint i = 0; i < image->symbols->len; i++)
    plb_symbol_table_add (table, &((const Symbol *) image->symbols->pdata[i])->symbol);

  g_autoptr (GPtrArray) parts = plb_symbol_table_encode (table, &image->image);
  for (guint i = 0; i < parts->len; i++)
    {
      plb_buffer_put (&self->payload, g_bytes_get_data (parts->pdata[i], NULL),
                      g_bytes_get_size (parts->pdata[i]));
      plb_builder_send (self, PLB_CHUNK_SYMBOLS, (PlbExtent){ 0 });
    }
  plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_IMAGE, .image = record });
}

void
plb_builder_write_symbols (PlbBuilder *self)
{
  for (guint i = 0; i < self->code->images->len; i++)
    if (((Image *) self->code->images->pdata[i])->symbols->len > 0)
      write_image (self, self->code->images->pdata[i]);
}
