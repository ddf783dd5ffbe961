#include "capture/symbol-table.h"

#include <string.h>

/* With these, a part that is not yet full can take any symbol and still fit in a chunk. */
#define PART_SIZE (4u << 20)
#define MAX_TEXT_SIZE 8192
#define MAX_FRAMES 128

typedef struct
{
  guint64 offset;
  guint64 start;
  guint64 size;
  guint32 first_frame;
  guint16 n_frames;
  guint8 return_place;
} Entry;

struct PlbSymbolTable
{
  GArray *entries;
  GArray *frames; /* PlbSourceFrame */
  GStringChunk *strings;
};

PlbSymbolTable *
plb_symbol_table_new (void)
{
  PlbSymbolTable *self = g_new (PlbSymbolTable, 1);

  *self = (PlbSymbolTable){ g_array_new (FALSE, FALSE, sizeof (Entry)),
                            g_array_new (FALSE, FALSE, sizeof (PlbSourceFrame)), g_string_chunk_new (4096) };
  return self;
}

void
plb_symbol_table_free (PlbSymbolTable *self)
{
  g_array_unref (self->entries);
  g_array_unref (self->frames);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static const char *
keep_text (PlbSymbolTable *self, const char *text)
{
  gsize length = strnlen (text, MAX_TEXT_SIZE + 1);
  gboolean is_sound = length <= MAX_TEXT_SIZE && g_utf8_validate_len (text, length, NULL);
  g_autofree char *repaired
      = is_sound ? NULL : g_utf8_make_valid (text, (gssize) MIN (length, MAX_TEXT_SIZE));

  return g_string_chunk_insert_const (self->strings, is_sound ? text : repaired);
}

static gboolean
comes_next (const PlbSymbolTable *self, guint64 offset)
{
  return self->entries->len == 0
         || g_array_index (self->entries, Entry, self->entries->len - 1).offset < offset;
}

void
plb_symbol_table_add (PlbSymbolTable *self, const PlbSymbol *symbol)
{
  Entry entry = {
    symbol->offset,      symbol->start, symbol->size, self->frames->len, MIN (symbol->n_frames, MAX_FRAMES),
    symbol->return_place
  };

  g_assert (comes_next (self, symbol->offset));

  for (guint i = symbol->n_frames - entry.n_frames; i < symbol->n_frames; i++)
    {
      const PlbSourceFrame *given = &symbol->frames[i];
      PlbSourceFrame frame
          = { keep_text (self, given->function), keep_text (self, given->file), given->line };

      g_array_append_val (self->frames, frame);
    }
  g_array_append_val (self->entries, entry);
}

gboolean
plb_symbol_table_get_offset (const PlbSymbolTable *self, guint index, guint64 *out_offset)
{
  if (index >= self->entries->len)
    return FALSE;
  *out_offset = g_array_index (self->entries, Entry, index).offset;
  return TRUE;
}

gboolean
plb_symbol_table_find (const PlbSymbolTable *self, guint64 offset, PlbSymbol *out_symbol)
{
  for (guint low = 0, high = self->entries->len; low < high;)
    {
      guint middle = low + (high - low) / 2;
      const Entry *entry = &g_array_index (self->entries, Entry, middle);

      if (entry->offset == offset)
        {
          *out_symbol = (PlbSymbol){
            offset,
            entry->start,
            entry->size,
            entry->return_place,
            entry->n_frames > 0 ? &g_array_index (self->frames, PlbSourceFrame, entry->first_frame) : NULL,
            entry->n_frames,
          };
          return TRUE;
        }
      if (entry->offset < offset)
        low = middle + 1;
      else
        high = middle;
    }
  return FALSE;
}

typedef struct
{
  GHashTable *numbers; /* of the strings, from 1 */
  PlbBuffer strings;
  PlbBuffer rows;
} Part;

static void
put_text (Part *part, const char *text)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (part->numbers, text));

  if (number == 0)
    {
      g_hash_table_insert (part->numbers, (char *) text,
                           GUINT_TO_POINTER (g_hash_table_size (part->numbers) + 1));
      plb_buffer_put_string (&part->strings, text);
    }
  plb_buffer_put_varint (&part->rows, number);
}

/* Returns: the first entry that did not fit */
static guint
fill_part (const PlbSymbolTable *self, guint next, Part *part)
{
  for (Entry last = { 0 }; next < self->entries->len && part->strings.size + part->rows.size < PART_SIZE;
       next++)
    {
      Entry entry = g_array_index (self->entries, Entry, next);

      plb_buffer_put_varint (&part->rows, entry.offset - last.offset);
      plb_buffer_put_signed (&part->rows, (gint64) (entry.start - last.start));
      plb_buffer_put_signed (&part->rows, (gint64) (entry.size - last.size));
      plb_buffer_put_varint (&part->rows, entry.return_place);
      plb_buffer_put_varint (&part->rows, entry.n_frames);
      for (guint i = 0; i < entry.n_frames; i++)
        {
          const PlbSourceFrame *frame = &g_array_index (self->frames, PlbSourceFrame, entry.first_frame + i);

          put_text (part, frame->function);
          put_text (part, frame->file);
          plb_buffer_put_varint (&part->rows, frame->line);
        }
      last = entry;
    }
  return next;
}

GPtrArray *
plb_symbol_table_encode (const PlbSymbolTable *self, const PlbImage *image)
{
  GPtrArray *payloads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint next = 0; next < self->entries->len || payloads->len == 0;)
    {
      g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
      Part part = { numbers };
      PlbBuffer out = { 0 };

      next = fill_part (self, next, &part);
      plb_buffer_put_string (&out, image->path);
      plb_buffer_put_string (&out, image->build_id);
      plb_buffer_put_varint (&out, payloads->len);
      plb_buffer_put_block (&out, &part.strings);
      plb_buffer_put_block (&out, &part.rows);
      g_ptr_array_add (payloads, g_bytes_new (out.data, out.size));
      plb_buffer_clear (&out);
      plb_buffer_clear (&part.strings);
      plb_buffer_clear (&part.rows);
    }
  return payloads;
}

static const char *
read_text (PlbSymbolTable *self, PlbCursor *rows, PlbCursor *strings, GPtrArray *texts)
{
  guint64 number = plb_cursor_varint (rows);

  if (number == 0)
    g_ptr_array_add (texts, (char *) keep_text (self, plb_cursor_string (strings)));
  if (number <= texts->len && !strings->failed)
    return texts->pdata[(number != 0 ? number : texts->len) - 1];
  plb_cursor_fail (rows);
  return "";
}

gboolean
plb_symbol_table_decode (PlbSymbolTable *self, const guint8 *data, gsize size, PlbSymbolPart *out_part)
{
  PlbCursor in = plb_cursor_over (data, size);
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();

  out_part->path = plb_cursor_string (&in);
  out_part->build_id = plb_cursor_string (&in);
  out_part->number = plb_cursor_varint (&in);

  PlbCursor strings = plb_cursor_block (&in);
  PlbCursor rows = plb_cursor_block (&in);
  for (Entry entry = { 0 }; self != NULL && rows.left > 0;)
    {
      entry.offset += plb_cursor_varint (&rows);
      entry.start += (guint64) plb_cursor_signed (&rows);
      entry.size += (guint64) plb_cursor_signed (&rows);

      guint64 return_place = plb_cursor_varint (&rows);
      guint64 n_frames = plb_cursor_varint (&rows);
      if (n_frames > MAX_FRAMES || !comes_next (self, entry.offset))
        return FALSE;

      entry.return_place = return_place <= PLB_RETURN_SAVED ? (guint8) return_place : PLB_RETURN_UNKNOWN;
      entry.first_frame = self->frames->len;
      entry.n_frames = (guint16) n_frames;
      while (n_frames-- > 0)
        {
          PlbSourceFrame frame;

          frame.function = read_text (self, &rows, &strings, texts);
          frame.file = read_text (self, &rows, &strings, texts);
          frame.line = (guint) plb_cursor_varint (&rows);
          g_array_append_val (self->frames, frame);
        }
      if (!rows.failed)
        g_array_append_val (self->entries, entry);
    }
  return !rows.failed;
}
